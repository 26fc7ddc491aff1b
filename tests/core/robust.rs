//! The experiments and algorithms of Chen and Huang.

use riskgrad::json;

use crate::common::*;

#[test]
fn the_small_experiment_has_their_numbers() {
    let (model, plain) = (example("robust-small"), objective(&robust("l2", "s", 0.03, 0.0)));
    assert!((model.evaluate(&plain, &uniform(&model)).unwrap().value - 16.069378).abs() < 1e-6);
    assert!((optimum(&model, &plain) - 8.3605).abs() < 1e-6);
    let options = json!({ "algorithm": "robust-npg", "stepSize": 0.001, "policyStep": 1 });
    let first = train(&model, &objective(&robust("l2", "s", 0.03, 0.001)), options, 1);
    assert!((model.evaluate(&plain, &first.policy.to_rows()).unwrap().value - 8.3605).abs() < 1e-6);
}

#[test]
fn only_a_shared_budget_needs_a_random_policy() {
    let share = |rectangular| {
        example("two-roads")
            .solve(&objective(&robust("l1", rectangular, 0.4, 0.0)), &json!({}))
            .unwrap()
            .policy[[0, 0]]
    };
    assert!((0.1..0.9).contains(&share("s")) && [0.0, 1.0].contains(&share("sa")));
}

#[test]
fn algorithm_1_closes_the_nash_gap() {
    let random = &mut seeded(12);
    for seed in 0..8 {
        let model = if seed % 2 == 0 { garnet(6, seed) } else { random_model(random) };
        for name in sets([0.1, 0.3, 0.05, 0.8][seed as usize / 2], 0.1) {
            let (best, mut run) = (
                optimum(&model, &objective(&name)),
                model.train(&objective(&name), &json!({ "algorithm": "robust-npg" })).unwrap(),
            );
            let mut plain = name.clone();
            plain["tau"] = json!(0);
            for steps in [0, 3, 997] {
                let now = run.step(steps).unwrap();
                let game = now.game.unwrap();
                assert!(
                    game.lower <= best + 1e-7 && best <= now.value + 1e-7,
                    "{name}: the optimum is not bracketed"
                );
                let unregularised =
                    model.evaluate(&objective(&plain), &now.policy.to_rows()).unwrap().value;
                assert!(
                    unregularised - optimum(&model, &objective(&plain)) <= game.distance_bound,
                    "{name}: Proposition 1"
                );
                assert!(
                    steps < 997 || now.nash_gap.unwrap() < 1e-4,
                    "seed {seed}, {name}: {:?}",
                    now.nash_gap
                );
            }
        }
    }
}

#[test]
fn the_other_algorithms_come_within_two_percent() {
    for (seed, name) in (0..).zip(sets(0.2, 0.1)) {
        let (model, objective) = (garnet(6, seed), objective(&name));
        for algorithm in ["robust-npg-sampled", "robust-npg-linear", "double-loop"] {
            let end =
                train(&model, &objective, json!({ "algorithm": algorithm, "seed": seed }), 200);
            assert_close(
                end.value / optimum(&model, &objective),
                1.0,
                0.02,
                format!("{algorithm}, {name}"),
            );
        }
    }
}

#[test]
fn too_few_features_leave_a_floor() {
    let (model, mut name) = (example("robust-large"), robust("l2", "s", 0.004, 0.1));
    name["basis"] = json!({ "count": 10 });
    let best = optimum(&model, &objective(&name));
    let gaps = [5, 75, 150].map(|features| {
        train(
            &model,
            &objective(&name),
            json!({ "algorithm": "robust-npg-linear", "features": features, "seed": 1 }),
            40,
        )
        .value
            - best
    });
    assert!(gaps[0] > 1.0 && gaps[0] > gaps[1] && gaps[1] > gaps[2] && gaps[2] < 0.01, "{gaps:?}");
}

#[test]
fn a_wrong_objective_says_what_to_choose() {
    let start = |objective, algorithm: &str| {
        example("machine").train(&objective, &json!({ "algorithm": algorithm }))
    };
    assert_refused(start(cvar(0.5), "robust-npg"), &["robust-npg", "cvar", "choose"]);
    assert_refused(
        start(objective(&robust("l1", "s", 0.1, 0.0)), "robust-npg"),
        &["tau", "double-loop"],
    );
    assert_refused(
        start(objective(&robust("l1", "s", 0.1, 0.1)), "mirror-descent"),
        &["robust-npg"],
    );
    assert_refused(start(objective(&measures(0.5)[7]), "neural-actor-critic"), &["evar", "cvar"]);
}

#[test]
fn the_sampled_adversary_takes_the_exact_step_on_average() {
    let (model, objective) = (garnet(4, 3), objective(&robust("l2", "sa", 0.5, 1.0)));
    let moved = |options: serde_json::Value| -> Vec<f64> {
        let kernel = |steps| train(&model, &objective, options.clone(), steps).kernel.unwrap();
        kernel(1).iter().zip(kernel(0).iter()).map(|(to, from)| to - from).collect()
    };
    let exact = moved(json!({ "algorithm": "robust-npg", "stepSize": 0.01, "innerSteps": 20 }));
    let sampled = moved(json!({
        "algorithm": "robust-npg-sampled", "stepSize": 0.01, "innerSteps": 20, "samples": 20_000, "seed": 1,
    }));
    assert!(distance(&exact, &sampled) < 0.1 * distance(&exact, &vec![0.0; exact.len()]));
}
