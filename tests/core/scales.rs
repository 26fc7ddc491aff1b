//! Ambiguity sets where τ, the costs or the radius are extremely small or large.

use riskgrad::{Model, json};

use crate::common::*;

/// The root of an increasing function, by bisection.
fn bisect(mut low: f64, mut high: f64, function: impl Fn(f64) -> f64) -> f64 {
    for _ in 0..100 {
        let middle = 0.5 * (low + high);
        *(if function(middle) < 0.0 { &mut low } else { &mut high }) = middle;
    }
    low
}

/// Action a costs 0 or 8 units, and b costs 2 or 4, each with even odds.
fn two_gambles(unit: f64) -> Model {
    let outcomes = [("a", 0.0), ("a", 8.0), ("b", 2.0), ("b", 4.0)];
    listed(0.9, &outcomes.map(|(action, cost)| ("s", action, "end", 0.5, cost * unit)))
}

#[test]
fn a_tiny_tau_does_not_hide_the_safe_action() {
    for tau in [1e-9, 1e-12, 1e-20, 1e-300, 5e-324, 0.0] {
        // Each radius is just enough, or more than enough, to make b cost 4 for sure.
        for name in [sets(1.0, tau), sets(1000.0, tau)].concat() {
            let found = two_gambles(1e6).solve(&objective(&name), &json!({})).unwrap();
            assert!((found.value - 4e6).abs() <= found.error_bound, "{name}: {found:?}");
            assert!(found.error_bound < 3e-6, "{name}: {found:?}");
            let own =
                two_gambles(1e6).evaluate(&objective(&name), &found.policy.to_rows()).unwrap();
            assert!((own.value - 4e6).abs() <= found.error_bound, "{name}: {found:?}");
        }
    }
}

#[test]
fn a_tiny_tau_leaves_the_right_mix() {
    // Action a costs 0 or 8 units, and b costs 3 or 6. To raise them both to v, the adversary must
    // move a mass of v/8 − 1/2 and of (v − 3)/3 − 1/2. The best mix follows the costs of doing so.
    let outcomes = [("a", 0.0), ("a", 8.0), ("b", 3.0), ("b", 6.0)];
    let moved = |value: f64| [value / 8.0 - 0.5, (value - 3.0) / 3.0 - 0.5];
    let divergence = |m: f64| (0.5 + m) * (2.0 * m).ln_1p() + (0.5 - m) * (-2.0 * m).ln_1p();
    type Curve<'a> = &'a dyn Fn(f64) -> f64;
    let balls: [(&str, f64, f64, Curve, Curve); 3] = [
        ("l1", 0.6, 0.6, &|m| 2.0 * m, &|_| 1.0),
        ("l2", 0.4, 0.16, &|m| 2.0 * m * m, &|m| m),
        ("kl", 0.2, 0.2, &divergence, &|m| (2.0 * m).atanh()),
    ];
    for (distance, radius, budget, spent, slope) in balls {
        let value = bisect(4.5, 6.0, |value| moved(value).map(spent).iter().sum::<f64>() - budget);
        let [a, b] = moved(value).map(slope);
        let share = (a / 8.0) / (a / 8.0 + b / 3.0);
        for unit in [1e-305, 1e-150, 1.0, 1e6, 1e12, 1e99] {
            let scaled = outcomes.map(|(action, cost)| ("s", action, "end", 0.5, cost * unit));
            for tau in [1e-15, 1e-16, 1e-18, 1e-30, 0.0] {
                let name = robust(distance, "s", radius, tau * unit);
                let found = listed(0.9, &scaled).solve(&objective(&name), &json!({})).unwrap();
                let error = (found.value - value * unit).abs();
                assert!(error <= found.error_bound, "{name}, unit {unit:e}: {found:?}");
                assert!(
                    found.error_bound < 1e-8 + 3e-12 * unit,
                    "{name}, unit {unit:e}: {found:?}"
                );
                assert_close(found.value / unit, value, 1e-8, &name);
                assert_close(found.policy[[0, 0]], share, 1e-9, &name);
            }
        }
    }
}

/// Gymnasium's slippery FrozenLake. Reaching the goal gives `reward`, and each other step `step`.
fn frozen_lake(reward: f64, step: f64) -> Model {
    let names: Vec<String> = (0..16).map(|cell| cell.to_string()).collect();
    let mut outcomes = Vec::new();
    for cell in (0..16_usize).filter(|cell| ![5, 7, 11, 12, 15].contains(cell)) {
        let (row, column) = (cell / 4, cell % 4);
        let neighbours = [
            4 * row + column.saturating_sub(1),
            4 * (row + 1).min(3) + column,
            4 * row + (column + 1).min(3),
            4 * row.saturating_sub(1) + column,
        ];
        for (at, action) in ["left", "down", "right", "up"].into_iter().enumerate() {
            for to in [3, 0, 1].map(|turn| neighbours[(at + turn) % 4]) {
                let cost = if to == 15 { -reward } else { -step };
                outcomes.push((&*names[cell], action, &*names[to], 1.0 / 3.0, cost));
            }
        }
    }
    listed(0.9, &outcomes)
}

#[test]
fn frozen_lake_is_solved_for_any_reward_and_radius() {
    let solve = |model: Model, name: &serde_json::Value| {
        model.solve(&objective(name), &json!({ "tolerance": 1e-12 })).unwrap()
    };
    let plain = solve(frozen_lake(1.0, 0.0), &json!({ "kind": "mean" }));
    let worst = solve(frozen_lake(1.0, 0.0), &json!({ "kind": "worst-case" }));
    for (radius, known) in [
        (5e-324, Some(&plain)),
        (1e-40, Some(&plain)),
        (0.05, None),
        (1000.0, Some(&worst)),
        (1e100, Some(&worst)),
    ] {
        for name in sets(radius, 0.0) {
            let at_one = solve(frozen_lake(1.0, 0.0), &name);
            let truth = &known.unwrap_or(&at_one).values;
            for (reward, step) in [(1e-310, 0.0), (1e-300, 0.0), (1e100, 0.0), (1.0, 1e-300)] {
                let found = solve(frozen_lake(reward, step), &name);
                let scaled: Vec<f64> = found.values.iter().map(|value| value / reward).collect();
                assert!(distance(&scaled, truth) < 1e-9, "{name}, {reward:e}: {scaled:?}");
            }
        }
    }
}

#[test]
fn sorted_sets_add_little_to_the_bound() {
    let bound = |name: &serde_json::Value| {
        let solution = two_gambles(1e9).solve(&objective(name), &json!({ "tolerance": 1e-12 }));
        solution.unwrap().error_bound
    };
    for distance in ["l1", "linf"] {
        let (sorted, mean) = (robust(distance, "sa", 0.2, 0.0), json!({ "kind": "mean" }));
        assert!(bound(&sorted) < 1.5 * bound(&mean), "{distance}");
    }
}
