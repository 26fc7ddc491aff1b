//! Answers from an independent solver: primal definitions, finite differences and a conic solver.

use riskgrad::{Model, Objective, json};
use serde_json::{Value, from_str, from_value};

use crate::common::*;

/// A number, or an infinity written as text.
fn number(value: &Value) -> f64 {
    value.as_f64().unwrap_or_else(|| value.as_str().unwrap().parse().unwrap())
}

fn assert_all_close(found: &[f64], expected: &Value, name: &Value) {
    for (found, expected) in pairs(found, expected.as_array().expect("the list is missing")) {
        assert_close(found, number(&expected), 1e-6, name);
    }
}

#[test]
fn a_list_that_is_wrong_short_or_missing_fails_the_comparison() {
    let passes = |found: &[f64], expected: Value| {
        std::panic::catch_unwind(|| assert_all_close(found, &expected, &json!("control"))).is_ok()
    };
    assert!(passes(&[1.0, 2.0], json!([1, 2])));
    for found in [&[][..], &[1.0], &[1.0, 2.1], &[1.0, 2.0, 3.0]] {
        assert!(!passes(found, json!([1, 2])), "{found:?}");
    }
    assert!(!passes(&[1.0], Value::Null) && !passes(&[], json!([])));
}

/// Returns how many cases had optimal values, a policy's values, its objective and its slopes.
fn check(file: &str) -> [usize; 4] {
    let mut compared = [0; 4];
    for entry in from_str::<Vec<Value>>(file).unwrap() {
        let (model, policy): (_, Option<PolicyRows>) =
            (model(&entry["model"]), from_value(entry["policy"].clone()).unwrap());
        for case in entry["cases"].as_array().unwrap() {
            let (name, objective) = (&case["objective"], objective(&case["objective"]));
            let best = model.solve(&objective, &json!({})).unwrap();
            assert!(best.converged, "{name}");
            assert_all_close(&best.values, &case["optimalValues"], name);
            let attained = match &best.plan {
                Some(plan) => model.evaluate(&objective, plan),
                None => model.evaluate(&objective, &best.policy),
            };
            assert_all_close(&attained.unwrap().values, &case["optimalValues"], name);
            let fields = ["optimalValues", "values", "value", "slopes"];
            for (count, field) in compared.iter_mut().zip(fields) {
                *count += usize::from(case.get(field).is_some());
            }

            let Some(policy) = &policy else { continue };
            let found = model.evaluate(&objective, policy).unwrap();
            if let Some(values) = case.get("values") {
                assert_all_close(&found.values, values, name);
            }
            if let Some(value) = case.get("value") {
                assert_close(found.value, number(value), 1e-6, name);
            }
            for slope in case["slopes"].as_array().into_iter().flatten() {
                let [state, action] =
                    ["state", "action"].map(|field| slope[field].as_u64().unwrap() as usize);
                let row = &found.gradient.to_rows()[state];
                let toward = row[action] - dot(&policy[state], row);
                assert_close(toward, number(&slope["slope"]), 1e-4, name);
            }
        }
    }
    compared
}

#[test]
fn horizons_and_no_discounting() {
    assert_eq!(check(include_str!("../reference/episodes.json")), [45, 0, 9, 9]);
}

#[test]
fn average_cost() {
    check(include_str!("../reference/average.json"));
}

#[test]
fn awkward_models_at_discount_one() {
    for case in from_str::<Vec<Value>>(include_str!("../reference/undiscounted.json")).unwrap() {
        let model = Model::from_csv(case["csv"].as_str().unwrap(), &case["options"]).unwrap();
        let (name, objective) = (&case["case"], objective(&case["objective"]));
        let best = model.solve(&objective, &json!({})).unwrap();
        let attained = model.evaluate(&objective, &best.policy).unwrap();
        assert!(best.converged && attained.converged, "{name}: {best:?}");
        assert_close(best.value, number(&case["value"]), 1e-12, name);
        assert_close(attained.value, number(&case["value"]), 1e-12, name);
    }
}

#[test]
fn risk_measures() {
    assert_eq!(check(include_str!("../reference/risk.json")), [30, 30, 0, 30]);
}

#[test]
fn ambiguity_sets() {
    assert_eq!(check(include_str!("../reference/robust.json")), [24, 24, 0, 0]);
}

#[test]
fn intervals() {
    assert_eq!(check(include_str!("../reference/intervals.json")), [5, 0, 0, 0]);
}

#[test]
fn edge_cases() {
    for case in from_str::<Vec<Value>>(include_str!("../reference/edge-cases.json")).unwrap() {
        let solved = Model::from_json(&case["model"].to_string())
            .and_then(|model| model.solve(&Objective::new(&case["objective"])?, &json!({})));
        match case["errorMentions"].as_array() {
            Some(words) => {
                assert_refused(solved, &words.iter().flat_map(Value::as_str).collect::<Vec<_>>())
            }
            None => {
                assert_close(solved.unwrap().value, number(&case["value"]), 1e-8, &case["case"])
            }
        }
    }
}
