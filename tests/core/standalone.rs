//! The core stands alone: it needs nothing from JavaScript, and its results are plain data.

use std::process::Command;

use riskgrad::{Model, Objective, json};

/// Which of the crates for JavaScript a native build with `features` depends on.
fn javascript_crates(features: &str) -> Vec<&'static str> {
    let tree = Command::new(env!("CARGO"))
        .args(["tree", "--edges", "normal,build", "--prefix", "none", "--features", features])
        .current_dir(env!("CARGO_MANIFEST_DIR"))
        .output()
        .unwrap();
    assert!(tree.status.success(), "{}", String::from_utf8_lossy(&tree.stderr));
    let listed = String::from_utf8(tree.stdout).unwrap();
    ["wasm-bindgen", "js-sys", "web-sys", "tsify"]
        .into_iter()
        .filter(|name| listed.lines().any(|line| line.starts_with(name)))
        .collect()
}

#[test]
fn only_the_wasm_feature_brings_in_crates_for_javascript() {
    assert_eq!(javascript_crates(""), [""; 0]);
    assert_eq!(javascript_crates("wasm"), ["wasm-bindgen", "js-sys", "web-sys", "tsify"]);
}

#[test]
fn arrays_are_written_to_json_as_lists() {
    let model = Model::example("bandit", &json!({})).unwrap();
    let mean = Objective::new(&json!({ "kind": "mean" })).unwrap();
    let best = model.solve(&mean, &json!({})).unwrap();
    assert_eq!(json!(best.values), json!(best.values.to_vec()));
    assert_eq!(json!(best.policy), json!(best.policy.to_rows()));
}
