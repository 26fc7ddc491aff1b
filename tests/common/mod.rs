//! Helpers shared by the integration tests.
#![allow(dead_code, reason = "each test crate uses some of them")]

use riskgrad::{Model, Objective, json};
use serde_json::Value;

pub fn objective(description: Value) -> Objective {
    Objective::new(&description).unwrap()
}

pub fn cvar(alpha: f64) -> Objective {
    objective(json!({ "kind": "cvar", "alpha": alpha }))
}

pub fn example(name: &str) -> Model {
    Model::example(name, &json!({})).unwrap()
}

pub fn model(document: &Value) -> Model {
    Model::from_json(&document.to_string()).unwrap()
}

/// Asserts agreement within `tolerance`, which is relative for numbers above 1.
#[track_caller]
pub fn assert_close(found: f64, expected: f64, tolerance: f64) {
    let allowed = tolerance * expected.abs().max(1.0);
    assert!((found - expected).abs() <= allowed, "found {found}, expected {expected} ± {allowed:e}");
}
