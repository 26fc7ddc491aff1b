//! The core inside a browser: the same numbers as anywhere, and randomness without a seed.
#![cfg(target_arch = "wasm32")]

use riskgrad::{Model, Objective, json};
use serde_json::Value;
use wasm_bindgen_test::*;

wasm_bindgen_test_configure!(run_in_browser);

/// `tests/api/determinism.test.js` checks the same file in Node.
#[wasm_bindgen_test]
fn a_seed_gives_the_same_bits_everywhere() {
    for case in
        serde_json::from_str::<Vec<Value>>(include_str!("fixtures/seeded-runs.json")).unwrap()
    {
        let model = Model::example("machine", &json!({})).unwrap();
        let mut run =
            model.train(&Objective::new(&case["objective"]).unwrap(), &case["options"]).unwrap();
        assert_eq!(Some(run.step(5).unwrap().value), case["value"].as_f64(), "{case}");
    }
}

#[wasm_bindgen_test]
fn a_seed_is_drawn_and_reported() {
    let model = Model::example("machine", &json!({})).unwrap();
    let policy = model
        .solve(&Objective::new(&json!({ "kind": "mean" })).unwrap(), &json!({}))
        .unwrap()
        .policy
        .to_rows();
    let [first, second] = [(); 2].map(|()| model.simulate(&policy, &json!({})).unwrap());
    assert_ne!(first.seed, second.seed);
    assert_eq!(first.costs, model.simulate(&policy, &json!({ "seed": first.seed })).unwrap().costs);
}
