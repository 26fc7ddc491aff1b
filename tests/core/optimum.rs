//! `solve`, against other policies and against plain value iteration.

use rand::RngExt;
use riskgrad::{Model, Shortfall, json};

use crate::common::*;
use crate::textbook::value_iteration;

#[test]
fn no_policy_beats_it_and_its_own_attains_it() {
    let random = &mut seeded(5);
    for _ in 0..40 {
        let model = random_model(random);
        let mut names =
            all_objectives(random.random_range(0.05..1.0), random.random_range(0.01..1.5));
        names.extend([sets(0.2, 0.0), sets(0.2, 0.05)].concat().into_iter().map(|mut set| {
            set["basis"] = json!({ "count": 4 });
            set
        }));
        for name in names {
            let objective = objective(&name);
            let best = model.solve(&objective, &json!({})).unwrap();
            assert!(best.error_bound <= 1e-8, "{name}: the bound is {}", best.error_bound);
            let own = best.policy.to_rows();
            assert!(
                distance(&model.evaluate(&objective, &own).unwrap().values, &best.values) < 3e-8,
                "{name}"
            );
            for share in [1.0, 0.3, 0.03, 1e-3] {
                let mut rival = random_policy(&model, random);
                for (entry, own) in rival.iter_mut().flatten().zip(own.iter().flatten()) {
                    *entry = share * *entry + (1.0 - share) * own;
                }
                let values = model.evaluate(&objective, &rival).unwrap().values;
                assert!(
                    pairs(&values, &best.values).all(|(rival, best)| rival >= best - 2e-8),
                    "{name}"
                );
            }
        }
    }
}

fn ring(states: usize, random: &mut Random) -> Model {
    let names: Vec<String> = (0..states).map(|state| state.to_string()).collect();
    let mut outcomes = Vec::new();
    for (from, action) in (0..states).flat_map(|from| [(from, "a"), (from, "b")]) {
        for (ahead, probability) in distribution(3, random).into_iter().enumerate() {
            let to = &names[(from + states - 1 + ahead) % states];
            outcomes.push((
                names[from].as_str(),
                action,
                to.as_str(),
                probability,
                random.random(),
            ));
        }
    }
    listed(0.97, &outcomes)
}

#[test]
fn its_error_bound_holds_against_plain_value_iteration() {
    let random = &mut seeded(6);
    let wide =
        Model::example("garnet", &json!({ "states": 150, "branching": 20, "discount": 0.8 }))
            .unwrap();
    let grid =
        Model::example("cliffwalk", &json!({ "rows": 10, "slip": 0.05, "discount": 0.9 })).unwrap();
    let small: Vec<Model> = (0..20).map(|_| random_model(random)).collect();
    for model in [garnet(300, 1), ring(200, random), wide, grid].iter().chain(&small) {
        for name in measures(0.4)[..4].iter().chain([&robust("l1", "sa", 0.3, 0.0)]) {
            let truth = value_iteration(model, name);
            for tolerance in [1e-2, 1e-6, 1e-9] {
                let found =
                    model.solve(&objective(name), &json!({ "tolerance": tolerance })).unwrap();
                let attained = model.evaluate(&objective(name), &found.policy.to_rows()).unwrap();
                assert!(
                    found.error_bound <= tolerance,
                    "{name}: {} > {tolerance}",
                    found.error_bound
                );
                for ((value, truth), (_, attained)) in
                    pairs(&found.values, &truth).zip(pairs(&truth, &attained.values))
                {
                    assert!(
                        (value - truth).abs() <= found.error_bound + 1e-10,
                        "{name}: {value} is not {truth}"
                    );
                    assert!(
                        (value - attained).abs() <= found.error_bound + 1e-10,
                        "{name}: {attained} is not {value}"
                    );
                }
            }
        }
    }
}

#[test]
fn the_optimum_of_a_large_model_leaves_nothing_to_gain() {
    for model in [garnet(120, 2), ring(120, &mut seeded(7))] {
        for name in [all_objectives(0.4, 0.2), sets(0.2, 0.05)].concat() {
            let best = model.solve(&objective(&name), &json!({})).unwrap();
            let policy = best.policy.to_rows();
            let attained = model.evaluate(&objective(&name), &policy).unwrap();
            assert!(best.error_bound <= 1e-8, "{name}: the bound is {}", best.error_bound);
            for (attained, value) in pairs(&attained.values, &best.values) {
                assert!((attained - value).abs() <= best.error_bound + 1e-12, "{name}");
            }
            let gain = model.certify(&objective(&name), &policy, &json!({})).unwrap().bellman_bound;
            assert!(gain < 1e-6, "{name}: {gain}");
        }
    }
}

#[test]
fn semideviation_can_need_a_mix() {
    let model = listed(
        0.9,
        &[
            ("s", "a", "end", 0.8, 3.0),
            ("s", "a", "end", 0.2, 4.0),
            ("s", "b", "end", 0.2, 0.0),
            ("s", "b", "end", 0.4, 3.0),
            ("s", "b", "end", 0.4, 4.0),
        ],
    );
    let measure = objective(&json!({ "kind": "semideviation", "order": 1, "weight": 1 }));
    let at = |share: f64| {
        model.evaluate(&measure, &[vec![share, 1.0 - share], vec![0.0; 2]]).unwrap().value
    };
    assert!(distance(&[at(0.0), at(0.5), at(1.0)], &[3.36, 3.3, 3.36]) < 1e-12);
    assert_close(optimum(&model, &measure), 3.3, 1e-9, "the optimum");
}

#[test]
fn cliffwalk_has_the_known_optima() {
    for (slip, neutral, cautious) in
        [(0.0, 12.2479, 12.2479), (0.0015, 13.7434, 13.9942), (0.002, 13.9942, 13.9942)]
    {
        let model = Model::example("cliffwalk", &json!({ "slip": slip })).unwrap();
        assert!(
            distance(&[1.0, 0.25].map(|alpha| optimum(&model, &cvar(alpha))), &[neutral, cautious])
                < 1e-4
        );
    }
}

#[test]
fn action_values_are_those_of_playing_an_action_for_sure() {
    let model = listed(
        0.5,
        &[
            ("s", "safe", "t", 1.0, 3.0),
            ("s", "risky", "t", 0.9, 0.0),
            ("s", "risky", "end", 0.1, 10.0),
            ("t", "safe", "end", 1.0, 2.0),
        ],
    );
    // The risky action is worth 1 with probability 0.9, and otherwise 10.
    let cases = [
        (json!({ "kind": "mean" }), 1.9),
        (json!({ "kind": "cvar", "alpha": 0.2 }), 5.5),
        (robust("l1", "s", 0.4, 0.0), 3.7),
    ];
    let policy = [vec![0.5, 0.5], vec![1.0, 0.0], vec![0.0; 2]];
    for (name, risky) in cases {
        let best = model.solve(&objective(&name), &json!({})).unwrap();
        let found = model.evaluate(&objective(&name), &policy).unwrap();
        for rows in [best.action_values.to_rows(), found.action_values.to_rows()] {
            assert!(distance(&rows[0], &[4.0, risky]) < 1e-9, "{name}: {rows:?}");
            assert_eq!(rows[1..], [[2.0, f64::INFINITY], [f64::INFINITY; 2]], "{name}");
        }
    }
}

#[test]
fn large_values_are_proven_to_the_tolerance_or_say_why_not() {
    // The discount is 1 − 2⁻¹³, so that the values below are exact.
    let outcomes = [("s", "a", "s", 0.5, 100.0), ("s", "a", "s", 0.5, 300.0)];
    let model = listed(1.0 - 1.0 / 8192.0, &outcomes);
    for (alpha, truth) in [(1.0, 200.0 * 8192.0), (0.5, 300.0 * 8192.0)] {
        let solve =
            |tolerance| model.solve(&cvar(alpha), &json!({ "tolerance": tolerance })).unwrap();
        let (reached, missed) = (solve(1e-8), solve(1e-12));
        assert!(reached.converged && reached.error_bound <= 1e-8, "{reached:?}");
        assert!(!missed.converged && missed.error_bound > 1e-12, "{missed:?}");
        assert_eq!((reached.shortfall, missed.shortfall), (None, Some(Shortfall::Rounding)));
        for found in [reached, missed] {
            assert!((found.value - truth).abs() <= found.error_bound, "{found:?}");
        }
        let found = model.evaluate(&cvar(alpha), &[vec![1.0]]).unwrap();
        assert!(found.converged && (found.value - truth).abs() <= found.error_bound, "{found:?}");
    }
}
