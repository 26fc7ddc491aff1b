//! Answers from an independent solver: primal definitions, finite differences and a conic solver.

use riskgrad::{Model, Objective, json};
use serde_json::{Value, from_str, from_value};

use crate::common::*;

/// A number, or an infinity written as text.
fn number(value: &Value) -> f64 {
    value.as_f64().unwrap_or_else(|| value.as_str().unwrap().parse().unwrap())
}

fn assert_all_close(found: &[f64], expected: &Value, name: &Value) {
    for (found, expected) in found.iter().zip(expected.as_array().into_iter().flatten()) {
        assert_close(*found, number(expected), 1e-6, name);
    }
}

fn check(file: &str) {
    for entry in from_str::<Vec<Value>>(file).unwrap() {
        let (model, policy): (_, Option<PolicyRows>) =
            (model(&entry["model"]), from_value(entry["policy"].clone()).unwrap());
        for case in entry["cases"].as_array().unwrap() {
            let (name, objective) = (&case["objective"], objective(&case["objective"]));
            let best = model.solve(&objective, &json!({})).unwrap();
            assert!(best.converged && case["optimalValues"].is_array(), "{name}");
            assert_all_close(&best.values, &case["optimalValues"], name);
            let attained = match &best.plan {
                Some(plan) => model.evaluate(&objective, plan),
                None => model.evaluate(&objective, &best.policy),
            };
            assert_all_close(&attained.unwrap().values, &case["optimalValues"], name);

            let Some(policy) = &policy else { continue };
            let found = model.evaluate(&objective, policy).unwrap();
            assert_all_close(&found.values, &case["values"], name);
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
}

#[test]
fn horizons_and_no_discounting() {
    check(include_str!("../reference/episodes.json"));
}

#[test]
fn risk_measures() {
    check(include_str!("../reference/risk.json"));
}

#[test]
fn ambiguity_sets() {
    check(include_str!("../reference/robust.json"));
}

#[test]
fn intervals() {
    check(include_str!("../reference/intervals.json"));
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
