//! What makes a risk measure coherent, and its dual form.

use rand::RngExt;
use riskgrad::{json, risk};

use crate::common::*;

#[test]
fn every_measure_is_coherent() {
    let random = &mut seeded(1);
    for _ in 0..400 {
        let odds = distribution(random.random_range(1..14), random);
        // Rounding makes ties.
        let mut costs = || -> Vec<f64> {
            odds.iter().map(|_| random.random_range(-20.0..20.0_f64).round() / 4.0).collect()
        };
        let (first, second) = (costs(), costs());
        for measure in measures(random.random_range(0.01..1.0)) {
            let of = |combine: fn(f64, f64) -> f64| {
                let costs: Vec<f64> =
                    first.iter().zip(&second).map(|(&a, &b)| combine(a, b)).collect();
                risk(&objective(&measure), &odds, &costs).unwrap().value
            };
            let own = of(|a, _| a);
            assert!(of(|a, b| a + b.abs()) >= own - 1e-10, "{measure} is not monotone");
            assert!(of(|a, b| a + b) <= own + of(|_, b| b) + 1e-10, "{measure} is not subadditive");
            assert_close(of(|a, _| a + 7.0), own + 7.0, 1e-10, &measure);
            assert_close(of(|a, _| 3.0 * a), 3.0 * own, 1e-10, &measure);

            let found = risk(&objective(&measure), &odds, &first).unwrap();
            let weights: Vec<f64> =
                odds.iter().zip(found.reweighting.iter()).map(|(p, xi)| p * xi).collect();
            assert!(weights.iter().all(|&weight| weight >= 0.0));
            assert_close(weights.iter().sum(), 1.0, 1e-9, &measure);
            assert_close(dot(&weights, &first), own, 1e-9, &measure);
            assert!(
                dot(&weights, &second) <= of(|_, b| b) + 1e-9,
                "ξ is outside the envelope of {measure}"
            );
        }
    }
}

#[test]
fn a_full_tail_or_an_empty_ball_is_the_mean() {
    let random = &mut seeded(2);
    let tails = ["cvar", "evar"].map(|kind| json!({ "kind": kind, "alpha": 1 }));
    for _ in 0..30 {
        let model = random_model(random);
        let policy = random_policy(&model, random);
        let mean = model.evaluate(&objective(&json!({ "kind": "mean" })), &policy).unwrap();
        for same in tails.iter().chain(&sets(0.0, 0.0)) {
            let found = model.evaluate(&objective(same), &policy).unwrap();
            assert_close(found.value, mean.value, 1e-12, same);
            assert!(
                distance(
                    &found.softmax_gradient.to_rows().concat(),
                    &mean.softmax_gradient.to_rows().concat()
                ) < 1e-9
            );
        }
    }
}

#[test]
fn nested_risk_does_not_bound_the_risk_of_the_total() {
    let model = listed(
        0.9,
        &[
            ("start", "go", "sure", 0.5, 0.0),
            ("start", "go", "gamble", 0.5, 0.0),
            ("sure", "go", "end", 1.0, 0.6),
            ("gamble", "go", "end", 0.1, 1.0),
            ("gamble", "go", "end", 0.9, 0.0),
        ],
    );
    assert_close(optimum(&model, &cvar(0.5)) / 0.9, 0.6, 1e-12, "nested");
    assert_close(
        risk(&cvar(0.5), &[0.5, 0.05, 0.45], &[0.6, 1.0, 0.0]).unwrap().value,
        0.64,
        1e-12,
        "total",
    );
}
