//! Answers from an independent solver: primal definitions, finite differences and a conic solver.

use riskgrad::{Model, Objective, json};
use serde_json::{Value, from_str, from_value};

use crate::common::*;

fn check(file: &str) {
    for entry in from_str::<Vec<Value>>(file).unwrap() {
        let (model, policy): (_, PolicyRows) =
            (model(&entry["model"]), from_value(entry["policy"].clone()).unwrap());
        for case in entry["cases"].as_array().unwrap() {
            let (name, objective) = (&case["objective"], objective(&case["objective"]));
            let found = model.evaluate(&objective, &policy).unwrap();
            let best = model.solve(&objective, &json!({})).unwrap();
            for state in 0..policy.len() {
                assert_close(
                    found.values[state],
                    case["values"][state].as_f64().unwrap(),
                    1e-6,
                    name,
                );
                assert_close(
                    best.values[state],
                    case["optimalValues"][state].as_f64().unwrap(),
                    1e-6,
                    name,
                );
            }
            for slope in case["slopes"].as_array().into_iter().flatten() {
                let [state, action] =
                    ["state", "action"].map(|field| slope[field].as_u64().unwrap() as usize);
                let row = &found.gradient.to_rows()[state];
                assert_close(
                    row[action] - dot(&policy[state], row),
                    slope["slope"].as_f64().unwrap(),
                    1e-4,
                    name,
                );
            }
        }
    }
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
fn edge_cases() {
    for case in from_str::<Vec<Value>>(include_str!("../reference/edge-cases.json")).unwrap() {
        let solved = Model::from_json(&case["model"].to_string())
            .and_then(|model| model.solve(&Objective::new(&case["objective"])?, &json!({})));
        match case["errorMentions"].as_array() {
            Some(words) => {
                assert_refused(solved, &words.iter().flat_map(Value::as_str).collect::<Vec<_>>())
            }
            None => assert_close(
                solved.unwrap().value,
                case["value"].as_f64().unwrap(),
                1e-8,
                &case["case"],
            ),
        }
    }
}
