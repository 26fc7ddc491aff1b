//! Theorem 4.1's gradient against finite differences.

use rand::RngExt;
use riskgrad::{Model, json};
use serde_json::Value;

use crate::common::*;

/// Checks every slope that is the same from both sides, and returns how many were.
fn check(model: &Model, name: &Value, policy: &PolicyRows) -> (usize, usize) {
    let (objective, step) = (objective(name), 1e-6);
    let found = model.evaluate(&objective, policy).unwrap();
    let (mut smooth, mut all) = (0, 0);
    for (state, (row, slopes)) in pairs(policy, &found.gradient.to_rows()).enumerate() {
        for action in (0..row.len()).filter(|&action| row[action] > 0.0) {
            let [ahead, behind] = [step, -step].map(|step| {
                let mut moved = policy.clone();
                moved[state].iter_mut().for_each(|share| *share *= 1.0 - step);
                moved[state][action] += step;
                (model.evaluate(&objective, &moved).unwrap().value - found.value) / step
            });
            all += 1;
            if (ahead - behind).abs() < 1e-4 {
                smooth += 1;
                let slope = 0.5 * (ahead + behind);
                assert_close(slopes[action] - dot(&row, &slopes), slope, 1e-6, name);
                assert_close(
                    found.softmax_gradient[[state, action]],
                    row[action] * slope,
                    1e-6,
                    name,
                );
            }
        }
    }
    (smooth, all)
}

#[test]
fn matches_finite_differences() {
    let (random, mut smooth, mut all) = (&mut seeded(3), 0, 0);
    for _ in 0..25 {
        let model = random_model(random);
        let mut names =
            all_objectives(random.random_range(0.05..1.0), random.random_range(0.01..0.8));
        names.extend(sets(0.1, 0.05).into_iter().map(|mut set| {
            set["basis"] = json!({ "count": 3 });
            set
        }));
        for name in names {
            let counts = check(&model, &name, &random_policy(&model, random));
            (smooth, all) = (smooth + counts.0, all + counts.1);
        }
    }
    assert!(smooth as f64 > 0.99 * all as f64, "only {smooth} of {all} slopes were checked");
}

#[test]
fn slopes_into_a_deterministic_policy_are_one_sided_differences() {
    let random = &mut seeded(4);
    for _ in 0..20 {
        let model = random_model(random);
        let policy = model.solve(&cvar(1.0), &json!({})).unwrap().policy.to_rows();
        for name in [measures(0.37), sets(0.2, 0.0)].concat() {
            let found = model.evaluate(&objective(&name), &policy).unwrap();
            let slopes = &found.gradient.to_rows()[0];
            for action in (0..slopes.len()).filter(|&action| uniform(&model)[0][action] > 0.0) {
                let mut moved = policy.clone();
                moved[0].iter_mut().for_each(|share| *share *= 1.0 - 1e-8);
                moved[0][action] += 1e-8;
                let rise =
                    (model.evaluate(&objective(&name), &moved).unwrap().value - found.value) / 1e-8;
                match slopes[action] - dot(&policy[0], slopes) {
                    f64::INFINITY => assert!(rise > 100.0, "{name}: {rise} is not steep"),
                    // Order 2, EVaR and KL approach their slopes too slowly for a difference.
                    slope
                        if slope.abs() < 50.0 && name["order"] != 2 && name["distance"] != "kl" =>
                    {
                        assert_close(slope, rise, 2e-3, &name)
                    }
                    slope => assert!(!slope.is_nan()),
                }
            }
        }
    }
}

#[test]
fn flags_a_kink_and_only_there() {
    let kinks = |theta: f64| {
        let policy = vec![vec![theta, 1.0 - theta], vec![0.0; 2], vec![0.0; 2], vec![0.0; 2]];
        example("bandit").evaluate(&cvar(0.5), &policy).unwrap().kinks
    };
    assert_eq!((kinks(0.625), kinks(0.6)), (vec![0], vec![]));
}

#[test]
fn the_correction_is_the_ratio_of_occupancies() {
    let policy = vec![vec![1.0, 0.0], vec![0.0; 2], vec![0.0; 2], vec![0.0; 2]];
    let found = example("bandit").evaluate(&cvar(0.5), &policy).unwrap();
    assert!(distance(&found.occupancy, &[1.0, 0.54, 0.0, 0.36]) < 1e-12);
    assert!(distance(&found.correction, &[1.0, 0.75, 0.0, 2.0]) < 1e-12);
}
