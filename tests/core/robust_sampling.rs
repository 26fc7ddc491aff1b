//! Algorithms 2 and 3 of Chen and Huang, as printed and improved.

use std::f64::consts::TAU;

use riskgrad::{Model, json};
use serde_json::Value;

use crate::common::*;

const FORMS: [&str; 2] = ["improved", "printed"];

/// The share of the first gap that is left after `steps`.
fn gap_left(model: &Model, name: &Value, options: &Value, steps: usize) -> f64 {
    let objective = objective(name);
    let [first, last] =
        [0, steps].map(|steps| train(model, &objective, options.clone(), steps).value);
    let best = optimum(model, &objective);
    (last - best) / (first - best)
}

fn with_basis(mut name: Value, count: usize) -> Value {
    name["basis"] = json!({ "count": count });
    name
}

#[test]
fn the_printed_forms_close_nine_tenths_of_the_gap_on_a_garnet() {
    for (seed, name) in (0..).zip(sets(0.2, 0.1)) {
        let (algorithm, name) = match seed % 4 {
            0 | 3 => ("robust-npg-sampled", name),
            1 => ("robust-npg-linear", name),
            _ => ("robust-npg-linear", with_basis(name, 4)),
        };
        let options = json!({ "algorithm": algorithm, "form": "printed", "seed": seed });
        let left = gap_left(&garnet(6, seed), &name, &options, 300);
        assert!(left < 0.1, "{algorithm}, {name}: {left}");
    }
}

#[test]
fn the_sampled_adversary_takes_the_exact_step_on_average() {
    let model =
        Model::example("garnet", &json!({ "states": 4, "seed": 3, "discount": 0.7 })).unwrap();
    let ball = robust("l2", "sa", 0.5, 0.5);
    for (algorithm, name, samples) in [
        ("robust-npg-sampled", ball.clone(), 20_000),
        ("robust-npg-linear", with_basis(ball, 3), 500_000),
    ] {
        let moved = |options: Value| -> Vec<f64> {
            let kernel =
                |steps| train(&model, &objective(&name), options.clone(), steps).kernel.unwrap();
            pairs(&kernel(1), &kernel(0)).map(|(to, from)| to - from).collect()
        };
        let exact = moved(json!({ "algorithm": "robust-npg", "stepSize": 0.01, "innerSteps": 20 }));
        for form in FORMS {
            let sampled = moved(json!({
                "algorithm": algorithm, "form": form, "stepSize": 0.01, "innerSteps": 20,
                "samples": samples, "seed": 1,
            }));
            let miss = distance(&exact, &sampled) / distance(&exact, &vec![0.0; exact.len()]);
            assert!(miss < 0.1, "{algorithm}, {form}: {miss}");
        }
    }
}

#[test]
fn subtracting_q_steadies_the_kernels_gradient() {
    let (model, name) = (garnet(4, 3), with_basis(robust("l2", "s", 0.5, 0.1), 3));
    let [improved, printed] = FORMS.map(|form| {
        let kernel = |seed: u32| {
            let options = json!({
                "algorithm": "robust-npg-linear", "form": form, "stepSize": 0.01, "seed": seed,
            });
            train(&model, &objective(&name), options, 1).kernel.unwrap()
        };
        (0..20).map(|pair| distance(&kernel(2 * pair), &kernel(2 * pair + 1)).powi(2)).sum::<f64>()
    });
    assert!(printed > 20.0 * improved, "variances of {printed} and {improved}");
}

/// A walker on a ring of `size` states goes left, stays or goes right, and pays for being far from 0.
fn ring(size: usize) -> Model {
    let mut text = String::from("from,action,to,probability,cost\n");
    for (state, action) in (0..size).flat_map(|state| (0..3).map(move |action| (state, action))) {
        let far = (1.0 - (TAU * state as f64 / size as f64).cos()) / 2.0;
        let cost = far + if action == 1 { 0.0 } else { 0.1 };
        for (drift, probability) in [0.25, 0.5, 0.25].into_iter().enumerate() {
            let to = (size + state + 2 * action + drift - 3) % size;
            text += &format!("{state},{action},{to},{probability},{cost}\n");
        }
    }
    Model::from_csv(&text, &json!({ "discount": 0.9 })).unwrap()
}

#[test]
fn algorithm_3_learns_120_pairs_from_nine_features() {
    let (model, name) = (ring(40), with_basis(robust("l2", "s", 0.2, 0.1), 4));
    // Each action has its own copy of the first `count` of 1, the cosine and the sine.
    let features = |count: usize| -> Vec<PolicyRows> {
        let vector = |state: u32, action: usize| {
            let (angle, mut vector) = (TAU * f64::from(state) / 40.0, vec![0.0; 3 * count]);
            vector[action * count..][..count]
                .copy_from_slice(&[1.0, angle.cos(), angle.sin()][..count]);
            vector
        };
        (0..40).map(|state| (0..3).map(|action| vector(state, action)).collect()).collect()
    };
    for form in FORMS {
        let [blind, waves] = [1, 3].map(|count| {
            let options = json!({
                "algorithm": "robust-npg-linear", "form": form, "featureVectors": features(count), "seed": 1,
            });
            gap_left(&model, &name, &options, 100)
        });
        assert!(waves < 0.1 && blind > 0.9, "{form}: {waves} with waves, {blind} without");
    }
}

#[test]
fn too_few_features_leave_a_floor() {
    let (model, name) = (example("robust-large"), with_basis(robust("l2", "s", 0.004, 0.1), 10));
    for form in FORMS {
        // The model has 150 pairs, so none of these is a table.
        let [few, half, most] = [5, 75, 140].map(|features| {
            let options =
                json!({ "algorithm": "robust-npg-linear", "form": form, "features": features, "seed": 1 });
            gap_left(&model, &name, &options, 40)
        });
        assert!(
            few > 0.8 && (0.1..0.5).contains(&half) && most < 0.01,
            "{form}: {few} {half} {most}"
        );
    }
}

#[test]
fn the_improved_table_settles_where_noise_is_larger_than_tau() {
    // The optimum mixes two alike bets evenly, so that the adversary must split its budget.
    let bets = ["a", "b"].map(|bet| [("s", bet, "won", 0.5, 0.0), ("s", bet, "lost", 0.5, 100.0)]);
    let (model, ball) = (listed(0.9, &bets.concat()), objective(&robust("l1", "s", 0.4, 0.01)));
    let worst_late_gap = |algorithm: &str, form: &str| {
        let options = json!({ "algorithm": algorithm, "form": form, "tdSteps": 1000, "seed": 1 });
        let mut run = model.train(&ball, &options).unwrap();
        run.step(500).unwrap();
        let values = (0..50).map(|_| run.step(10).unwrap().value);
        values.fold(f64::NEG_INFINITY, f64::max) - optimum(&model, &ball)
    };
    for algorithm in ["robust-npg-sampled", "robust-npg-linear"] {
        // The printed form reports its last policy, and playing either bet alone costs 10 more.
        let [settled, swinging] = FORMS.map(|form| worst_late_gap(algorithm, form));
        assert!(settled < 1.0 && swinging > 9.0, "{algorithm}: {settled} against {swinging}");
    }
}

/// One state with 25 even bets, of which the first few cost `extras` more. The adversary spends a
/// shared budget on the likeliest bet, so the objective has a kink where they are played evenly.
fn alike_bets(extras: &[f64]) -> Model {
    let mut text = String::from("from,action,to,probability,cost\n");
    for action in 0..25 {
        let extra = extras.get(action).unwrap_or(&0.0);
        text += &format!("s,{action},won,0.5,{extra}\ns,{action},lost,0.5,{}\n", 1.0 + extra);
    }
    Model::from_csv(&text, &json!({ "discount": 0.9 })).unwrap()
}

/// Noise that tells the bets apart costs in proportion to the step, just as the true differences
/// gain, so no step is small enough.
#[test]
fn independent_draws_lose_at_a_kink_however_small_the_step() {
    let left = |form: &str, step: f64, steps| {
        let options = json!({
            "algorithm": "robust-npg-sampled", "form": form, "policyStep": step, "tdSteps": 2500, "seed": 1,
        });
        gap_left(&alike_bets(&[0.01]), &robust("l1", "s", 0.2, 0.1), &options, steps)
    };
    for (step, steps) in [(1e-5, 10), (1e-4, 10), (1e-3, 10), (1e-2, 10), (0.2, 100)] {
        let [improved, printed] = FORMS.map(|form| left(form, step, steps));
        assert!(improved < 1.0 && printed > 1.0, "step {step}: {improved} and {printed}");
    }
}

/// What is lost falls only as the root of T₁, so the samples needed depend on the unknown gap.
#[test]
fn enough_independent_draws_gain_at_a_kink() {
    let [few, many] = [2500, 250_000].map(|updates| {
        let options = json!({
            "algorithm": "robust-npg-sampled", "form": "printed", "tdSteps": updates, "seed": 1,
        });
        gap_left(&alike_bets(&[0.05]), &robust("l1", "s", 0.2, 0.1), &options, 10)
    });
    assert!(few > 2.0 && many < 0.5, "{few} and {many}");
}

/// The policy answers the current kernel, which is nearly the nominal one until the adversary has
/// climbed. So Algorithm 1 itself, with no noise at all, can lose ground before it converges.
#[test]
fn a_slow_adversary_lets_the_exact_policy_stray_from_a_kink() {
    let options =
        json!({ "algorithm": "robust-npg", "stepSize": 0.1, "policyStep": 0.2, "innerSteps": 1 });
    let (model, ball) = (alike_bets(&[0.05, -0.05]), robust("l1", "s", 0.2, 0.1));
    let [early, late] = [10, 1000].map(|steps| gap_left(&model, &ball, &options, steps));
    assert!(early > 2.0 && late < 0.01, "{early} and {late}");
}
