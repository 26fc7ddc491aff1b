//! Lemma 5.3, as corrected, and Theorem 5.4.

use rand::RngExt;
use riskgrad::{Cause, Diagnosis, Model, Objective, json};

use crate::common::*;

#[test]
fn the_bounds_hold_on_thousands_of_models() {
    let (random, mut finite, mut all) = (&mut seeded(8), 0, 0);
    for trial in 0..2000 {
        let model = random_model(random);
        // Every other policy is deterministic, where the terms are most often at an edge.
        let policy = match trial % 2 {
            0 => random_policy(&model, random),
            _ => model
                .solve(&cvar(random.random_range(0.05..1.0)), &json!({}))
                .unwrap()
                .policy
                .to_rows(),
        };
        for name in measures(random.random_range(0.05..1.0)) {
            let found = model.certify(&objective(&name), &policy, &json!({})).unwrap();
            let terms = [found.first_order, found.policy_residual, found.constraint_residual];
            assert!(terms.iter().all(|&term| term >= 0.0), "{name}: {found:?}");
            assert!(found.gap <= found.bound + 1e-8, "trial {trial}, {name}: {found:?}");
            assert!(found.gap <= found.bellman_bound + 1e-8, "trial {trial}, {name}: {found:?}");
            let is_optimum = found.diagnosis.cause == Cause::Optimum;
            assert!(
                if is_optimum { found.gap < 1e-5 } else { found.gap > 0.0 },
                "{name}: {found:?}"
            );
            (finite, all) = (finite + usize::from(found.bound.is_finite()), all + 1);
        }
    }
    assert!(2 * finite > all, "only {finite} of {all} bounds say anything");
}

#[test]
fn theorem_5_4_is_tight_under_both_readings() {
    let policy = vec![vec![4.0 / 9.0, 5.0 / 9.0], vec![0.0; 2], vec![0.0; 2]];
    for (kink, split) in [("lower", [0.72, 0.0]), ("upper", [0.0, 0.72])] {
        let found =
            example("tight-bound").certify(&cvar(0.5), &policy, &json!({ "kink": kink })).unwrap();
        assert!(found.kink);
        assert!(distance(&[found.gap, found.bound], &[0.72; 2]) < 1e-12, "{found:?}");
        assert!(distance(&[found.first_order, found.policy_residual], &split) < 1e-12, "{found:?}");
    }
}

#[test]
fn a_state_that_only_the_optimum_visits_makes_the_bound_infinite() {
    let policy = vec![vec![0.0, 1.0], vec![0.0; 2], vec![0.0; 2], vec![0.0; 2]];
    let found = example("bandit").certify(&cvar(0.5), &policy, &json!({})).unwrap();
    assert_eq!((found.mismatch, found.bound), (f64::INFINITY, f64::INFINITY));
    assert_close(found.bellman_bound, 0.9, 1e-9, "a gain of 0.09 over 1 − γ");
}

/// The lemma's bound under the mean, where both residuals are 0, and the gap that it should bound. The
/// first-order term is the most of `sign` · (π̄ − π)ᵀ∇V over all policies π̄. As printed, the sign is 1.
fn lemma_5_3(model: &Model, policy: &PolicyRows, sign: f64) -> (f64, f64) {
    let mean = cvar(1.0);
    let own = model.evaluate(&mean, policy).unwrap();
    let best = model.evaluate(&mean, &model.solve(&mean, &json!({})).unwrap().policy).unwrap();
    let ratios = pairs(&best.occupancy, &own.occupancy).map(|(best, own)| best / own);
    let terms = pairs(policy, &own.gradient.to_rows()).map(|(row, slopes)| {
        let toward = slopes.iter().map(|slope| sign * (slope - dot(&row, &slopes)));
        toward.fold(0.0, f64::max)
    });
    (ratios.fold(0.0, f64::max) * terms.sum::<f64>(), own.value - best.value)
}

#[test]
fn lemma_5_3_fails_with_the_printed_sign() {
    // At the worst policy no direction leads uphill, so the printed bound is 0 beside a gap of 2.
    let arms = listed(0.5, &[("s", "good", "s", 1.0, 0.0), ("s", "bad", "s", 1.0, 1.0)]);
    let worst = vec![vec![0.0, 1.0]];
    assert_eq!([1.0, -1.0].map(|sign| lemma_5_3(&arms, &worst, sign)), [(0.0, 2.0), (2.0, 2.0)]);

    let (random, mut failures) = (&mut seeded(5), 0);
    for seed in 0..300 {
        let model = garnet(5, seed);
        let policy = random_policy(&model, random);
        let [(printed, gap), (corrected, _)] =
            [1.0, -1.0].map(|sign| lemma_5_3(&model, &policy, sign));
        failures += usize::from(printed < gap - 1e-9);
        // The control: with the proof's sign the same formula holds, and is the certificate's bound.
        assert!(gap <= corrected + 1e-9, "seed {seed}");
        let found = model.certify(&cvar(1.0), &policy, &json!({})).unwrap();
        assert_close(found.bound, corrected, 1e-6, seed);
    }
    assert!(failures > 0, "the printed form held on every random model");
}

#[test]
fn the_diagnosis_names_what_descent_meets_and_where() {
    let diagnose = |model: &Model, objective: &Objective, rows: &[[f64; 2]]| {
        let mut policy: Vec<Vec<f64>> = rows.iter().map(|row| row.to_vec()).collect();
        policy.extend(uniform(model).into_iter().skip(rows.len()));
        let found = model.certify(objective, &policy, &json!({})).unwrap().diagnosis;
        (found.cause, [found.action, found.state].map(Option::unwrap_or_default).join(" in "))
    };
    let (bandit, tight, half) = (example("bandit"), example("tight-bound"), cvar(0.5));
    let found = |cause, place: &str| (cause, place.to_owned());
    assert_eq!(diagnose(&bandit, &half, &[[1.0, 0.0]]).0, Cause::Optimum);
    assert_eq!(diagnose(&bandit, &half, &[[0.3, 0.7]]), found(Cause::Slope, "safe in choose"));
    assert_eq!(diagnose(&bandit, &half, &[[0.0, 1.0]]), found(Cause::Minimum, "risky in choose"));
    assert_eq!(diagnose(&tight, &half, &[[0.8, 0.2]]), found(Cause::Plateau, "a2 in s0"));
    let ball = objective(&robust("l1", "s", 0.4, 0.0));
    assert_eq!(diagnose(&example("two-roads"), &ball, &[[0.5001, 0.4999]]).0, Cause::Kink);

    // EVaR is smooth and concave in θ, so its gradient vanishes at the top between the two arms.
    let evar = objective(&json!({ "kind": "evar", "alpha": 0.9 }));
    let spread = listed(
        0.9,
        &[("s", "a", "t", 0.8, 0.0), ("s", "a", "t", 0.2, 1.0), ("s", "b", "t", 1.0, 0.4)],
    );
    let mut ends = [0.0, 1.0];
    for _ in 0..50 {
        let share = 0.5 * (ends[0] + ends[1]);
        let policy = [vec![share, 1.0 - share], vec![0.0; 2]];
        let slopes = spread.evaluate(&evar, &policy).unwrap().gradient;
        ends[usize::from(slopes[[0, 0]] < slopes[[0, 1]])] = share;
    }
    assert_eq!(diagnose(&spread, &evar, &[[ends[0], 1.0 - ends[0]]]).0, Cause::Ridge);

    // The detour is worth taking only if its own choice is made well.
    let detour = listed(
        0.9,
        &[
            ("s", "a", "t", 1.0, 0.0),
            ("s", "b", "end", 1.0, 1.0),
            ("t", "a", "end", 1.0, 5.0),
            ("t", "b", "end", 1.0, 0.0),
        ],
    );
    let rows = [[0.0, 1.0], [1.0, 0.0]];
    assert_eq!(diagnose(&detour, &cvar(1.0), &rows), found(Cause::Unvisited, "b in t"));

    // Half of the walks meet the choice in `t`, but the tail is full without them.
    let aside = listed(
        0.9,
        &[
            ("s", "a", "t", 0.5, 0.0),
            ("s", "a", "end", 0.5, 2.0),
            ("s", "b", "t", 1.0, 1.2),
            ("t", "a", "end", 1.0, 1.0),
            ("t", "b", "end", 1.0, 0.0),
        ],
    );
    let rows = [[1.0, 0.0], [1.0, 0.0]];
    assert_eq!(diagnose(&aside, &cvar(0.4), &rows), found(Cause::Unweighted, "b in t"));
}

#[test]
fn descent_on_cliffwalk_ends_with_the_goal_out_of_its_way() {
    let (model, cautious) = (example("cliffwalk"), cvar(0.25));
    let end = train(&model, &cautious, json!({ "algorithm": "projected-gradient" }), 300);
    let found = model.certify(&cautious, &end.policy.to_rows(), &json!({})).unwrap();
    assert!(end.stationary && found.gap > 50.0, "{found:?}");
    assert_eq!(found.diagnosis.cause, Cause::Unvisited);
    assert_eq!(found.diagnosis.state.as_deref(), Some("2,11"));
    let visits = model.evaluate(&cvar(1.0), &end.policy.to_rows()).unwrap().occupancy;
    assert_eq!(visits[2 * 12 + 11], 0.0);
}

/// The `policy` with the diagnosed state playing only the diagnosed action, and the place of that entry.
fn follow(model: &Model, policy: &PolicyRows, found: &Diagnosis) -> (PolicyRows, [usize; 2]) {
    let place = |names: &[String], name: &Option<String>| {
        names.iter().position(|each| Some(each) == name.as_ref()).unwrap()
    };
    let (state, action) =
        (place(model.states(), &found.state), place(model.actions(), &found.action));
    let mut followed = policy.clone();
    followed[state] = (0..model.actions().len()).map(|at| f64::from(at == action)).collect();
    (followed, [state, action])
}

#[test]
fn the_commonest_trap_of_machine_is_a_minimum_in_worn() {
    let (model, half) = (example("machine"), cvar(0.5));
    let traps = model.find_traps(&half, &json!({ "seed": 1 })).unwrap();
    let trap = traps.groups.iter().max_by(|a, b| a.share.total_cmp(&b.share)).unwrap();
    assert_close(trap.value, 14.026, 1e-4, "the commonest trap");
    // The trap never reaches `failing`, so what it plays there is arbitrary.
    for run in [0.0, 0.4, 1.0] {
        let mut policy = trap.policy.to_rows();
        policy[2] = vec![run, 1.0 - run, 0.0];
        let found = model.certify(&half, &policy, &json!({})).unwrap().diagnosis;
        let (followed, place) = follow(&model, &policy, &found);
        assert_eq!((found.cause, place), (Cause::Minimum, [1, 0]), "{found:?}");
        assert!((model.evaluate(&half, &followed).unwrap().value - trap.value).abs() > 0.1);
    }
}

#[test]
fn following_the_diagnoses_of_a_trap_changes_something_each_time_and_ends_at_the_optimum() {
    let (random, mut causes) = (&mut seeded(21), Vec::new());
    for trial in 0..300 {
        let (model, objective) = (random_model(random), cvar(random.random_range(0.1..0.9)));
        let best = model.solve(&objective, &json!({})).unwrap();
        let options = json!({ "starts": 3, "iterations": 100, "seed": trial });
        let traps = model.find_traps(&objective, &options).unwrap();
        let mut policy = traps.groups.last().unwrap().policy.to_rows();
        let is_optimal = |_| {
            let found = model.certify(&objective, &policy, &json!({})).unwrap().diagnosis;
            if found.cause == Cause::Optimum {
                return true;
            }
            let (followed, [state, action]) = follow(&model, &policy, &found);
            let [before, after] =
                [&policy, &followed].map(|each| model.evaluate(&objective, each).unwrap());
            match found.cause {
                // These cannot move the start's value, but they must gain where they are.
                Cause::Unvisited | Cause::Unweighted => {
                    assert!(after.values[state] < before.values[state], "{trial}: {found:?}")
                }
                _ => assert_ne!(after.value, before.value, "{trial}: {found:?}"),
            }
            if found.cause == Cause::Unvisited {
                assert_eq!(best.policy[[state, action]], 1.0, "{trial}: {found:?}");
            }
            causes.push(found.cause);
            policy = followed;
            false
        };
        assert!((0..30).any(is_optimal), "trial {trial} goes round in circles");
    }
    for cause in [Cause::Minimum, Cause::Unvisited] {
        assert!(causes.contains(&cause), "{cause:?} never came up");
    }
}
