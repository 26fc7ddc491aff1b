//! Lemma 5.3, as corrected, and Theorem 5.4.

use rand::RngExt;
use riskgrad::json;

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

#[test]
fn lemma_5_3_fails_with_the_printed_sign() {
    // On this model's slope the whole gap is first order, so the sign decides.
    let policy = vec![vec![0.2, 0.8], vec![0.0; 2], vec![0.0; 2]];
    let found = example("tight-bound").certify(&cvar(0.5), &policy, &json!({})).unwrap();
    assert!(found.gap > 0.3 && found.gap <= found.bound + 1e-12, "{found:?}");
    assert!(found.mismatch * (found.policy_residual - found.first_order) < 0.0, "{found:?}");
}
