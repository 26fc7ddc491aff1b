//! Numerical corners, where the answer is known by hand.

use riskgrad::{Model, json};

use crate::common::*;

/// Solves, evaluates, certifies and trains, and checks that no number is NaN.
fn exercise(model: &Model, name: &serde_json::Value) -> f64 {
    let (objective, policy) = (objective(name), uniform(model));
    let best = model.solve(&objective, &json!({})).unwrap();
    let mut text = format!("{best:?}");
    for policy in [&policy, &best.policy.to_rows()] {
        text += &format!(
            "{:?}",
            (
                model.evaluate(&objective, policy).unwrap(),
                model.certify(&objective, policy, &json!({})).unwrap()
            )
        );
    }
    // A learner may refuse only an objective that it is documented not to take.
    let is_robust = name["kind"] == "robust";
    let has_entropy = name["tau"].as_f64().is_some_and(|tau| tau > 0.0);
    let is_cvar = name["kind"] == "cvar" || name["kind"] == "mean";
    let batches = json!({ "trajectories": 5 });
    let printed = json!({ "trajectories": 5, "form": "printed" });
    let samples = json!({ "tdSteps": 50, "samples": 3 });
    for (algorithm, mut options, steps, takes_it) in [
        ("projected-gradient", json!({}), 3, true),
        ("softmax-gradient", json!({}), 3, true),
        ("natural-gradient", json!({}), 3, true),
        ("mirror-descent", json!({}), 3, !is_robust),
        ("robust-npg", json!({}), 3, has_entropy),
        ("double-loop", json!({}), 3, is_robust),
        ("importance-sampling", batches.clone(), 2, !is_robust),
        ("reweighted-actor-critic", batches.clone(), 2, !is_robust),
        ("importance-sampling", printed.clone(), 2, !is_robust),
        ("reweighted-actor-critic", printed.clone(), 2, !is_robust),
        ("neural-actor-critic", printed, 2, is_cvar),
        ("neural-actor-critic", batches, 2, is_cvar),
        ("robust-npg-sampled", samples.clone(), 2, has_entropy),
        ("robust-npg-linear", samples, 2, has_entropy),
    ] {
        (options["algorithm"], options["seed"]) = (algorithm.into(), 1.into());
        let progress = model.train(&objective, &options).and_then(|mut run| run.step(steps));
        assert_eq!(progress.is_ok(), takes_it, "{algorithm} on {name}: {progress:?}");
        text += &format!("{progress:?}");
    }
    assert!(!text.contains("NaN"), "{name}: {text}");
    best.value
}

#[test]
fn tied_outcomes_at_any_scale_and_discount() {
    for (discount, cost) in
        [(0.0, 1.0), (0.9999, 1.0), (0.9, 1e12), (0.9, -1e12), (0.9, 1e-12), (0.9, 0.0)]
    {
        let model = listed(
            discount,
            &[
                ("x", "a", "x", 0.3, cost),
                ("x", "a", "y", 0.7, cost),
                ("x", "b", "y", 1.0, cost),
                ("y", "a", "x", 1.0, cost),
                ("unreachable", "a", "x", 1.0, cost),
            ],
        );
        for name in all_objectives(1e-9, 0.3) {
            let (value, truth) = (exercise(&model, &name), cost / (1.0 - discount));
            assert!(
                name["tau"] == 0.1 || (value - truth).abs() <= 1e-8 * truth.abs(),
                "{name}: {value} is not {truth}"
            );
        }
    }
}

#[test]
fn values_scale_with_the_costs() {
    let scaled = |unit: f64| {
        listed(
            0.999,
            &[
                ("x", "a", "x", 0.3, unit),
                ("x", "a", "y", 0.7, 3.0 * unit),
                ("x", "b", "y", 0.5, 2.5 * unit),
                ("x", "b", "x", 0.5, 2.0 * unit),
                ("y", "a", "x", 0.9, -unit),
                ("y", "a", "y", 0.1, 4.0 * unit),
            ],
        )
    };
    for name in [measures(0.4), sets(0.2, 0.0)].concat() {
        for unit in [1e-12, 1e12] {
            assert_close(
                exercise(&scaled(unit), &name) / unit,
                exercise(&scaled(1.0), &name),
                1e-8,
                &name,
            );
        }
    }
}

#[test]
fn a_probability_of_1e_300_counts_only_in_the_worst_case() {
    let model = listed(
        0.5,
        &[
            ("s", "a", "end", 1.0, 1.0),
            ("s", "a", "end", 1e-300, 9.0),
            ("s", "b", "end", 1.0, 20.0),
        ],
    );
    let values: Vec<f64> =
        all_objectives(1e-9, 0.2).iter().map(|name| exercise(&model, name)).collect();
    assert!(distance(&values[..7], &[1.0, 9.0, 1.0, 1.0, 1.0, 1.0, 1.0]) < 1e-9, "{values:?}");
    assert!(values[7] > 1.0 && values[7] < 9.0);
}

#[test]
fn a_single_state() {
    let terminal = model(&json!({
        "format": "riskgrad-model", "version": 1, "discount": 0.9, "states": ["only"], "actions": [],
        "start": { "only": 1 }, "stateCosts": { "only": 2 }, "transitions": [],
    }));
    for name in all_objectives(0.3, 5.0) {
        assert_eq!(exercise(&terminal, &name), 2.0);
        assert_close(exercise(&listed(0.5, &[("s", "a", "s", 1.0, 1.0)]), &name), 2.0, 1e-8, name);
    }
}

#[test]
fn an_unreachable_tolerance_is_reported_and_not_claimed() {
    let model = listed(0.9999, &[("s", "a", "s", 0.5, 1e12), ("s", "a", "s", 0.5, 3e12)]);
    let found = model.solve(&cvar(1.0), &json!({})).unwrap();
    assert!(
        found.error_bound > 1e-8
            && (found.value - 2e12 / (1.0 - 0.9999)).abs() <= found.error_bound
    );
}

#[test]
fn a_huge_cost_that_is_avoided_does_not_stop_descent() {
    let loops =
        [("s", "a", "s", 1.0, 1.0), ("s", "b", "s", 1.0, 2.0), ("pit", "a", "pit", 1.0, 1e12)];
    let beside_a_pit = [&loops[..], &[("s", "c", "pit", 1.0, 0.0)]].concat();
    for model in [listed(0.9, &loops), listed(0.9, &beside_a_pit)] {
        for algorithm in ["projected-gradient", "natural-gradient", "mirror-descent"] {
            let reached = train(&model, &cvar(1.0), json!({ "algorithm": algorithm }), 1000);
            assert_close(reached.value, 10.0, 1e-3, algorithm);
        }
    }
}

#[test]
fn a_small_difference_between_huge_costs_is_not_lost() {
    let shifted = |discount, cost| {
        listed(discount, &[("s", "a", "s", 1.0, cost), ("s", "b", "s", 1.0, cost + 1.0)])
    };
    let even = [vec![0.5, 0.5]];
    let slopes = shifted(0.9, 1e12).evaluate(&cvar(1.0), &even).unwrap().gradient.to_rows();
    assert_close(slopes[0][1] - slopes[0][0], 10.0, 1e-2, "the slope");
    let found = shifted(0.9999, 1e9).certify(&cvar(1.0), &even, &json!({})).unwrap();
    assert!(found.gap > 4000.0 && found.bound >= found.gap, "{found:?}");
}
