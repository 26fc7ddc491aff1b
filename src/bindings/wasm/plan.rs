//! Plans, which JavaScript holds as plain arrays so that they need not be freed.

use js_sys::{Float64Array, Object, Reflect, Uint32Array};
use wasm_bindgen::prelude::*;

use super::convert::Returned;
use crate::mdp::Plan;

#[wasm_bindgen(typescript_custom_section)]
const FLAT_PLAN: &str =
    "/** A plan's arrays, as `src/mdp/plan.rs` describes them. `www/api/plan.ts` reads them. */
export interface FlatPlan {
  states: number; actions: number; horizon: number; repeats: boolean;
  floors: Float64Array; target: number;
  ends: Uint32Array; action: Uint32Array; share: Float64Array; values: Float64Array;
}
export type RawSolution = Solution & { plan?: FlatPlan };";

#[wasm_bindgen]
extern "C" {
    pub type FlatPlan;

    #[wasm_bindgen(method, getter)]
    fn states(this: &FlatPlan) -> usize;

    #[wasm_bindgen(method, getter)]
    fn actions(this: &FlatPlan) -> usize;

    #[wasm_bindgen(method, getter)]
    fn horizon(this: &FlatPlan) -> usize;

    #[wasm_bindgen(method, getter)]
    fn repeats(this: &FlatPlan) -> bool;

    #[wasm_bindgen(method, getter)]
    fn floors(this: &FlatPlan) -> Vec<f64>;

    #[wasm_bindgen(method, getter)]
    fn target(this: &FlatPlan) -> f64;

    #[wasm_bindgen(method, getter)]
    fn ends(this: &FlatPlan) -> Vec<u32>;

    #[wasm_bindgen(method, getter)]
    fn action(this: &FlatPlan) -> Vec<u32>;

    #[wasm_bindgen(method, getter)]
    fn share(this: &FlatPlan) -> Vec<f64>;
}

impl From<FlatPlan> for Plan {
    fn from(given: FlatPlan) -> Self {
        Self {
            states: given.states(),
            actions: given.actions(),
            horizon: given.horizon(),
            repeats: given.repeats(),
            floors: given.floors(),
            target: given.target(),
            ends: given.ends(),
            action: given.action(),
            share: given.share(),
            values: Vec::new(),
        }
    }
}

pub(super) fn send_plan(plan: &Plan) -> Returned {
    let fields: [(&str, JsValue); 10] = [
        ("states", plan.states.into()),
        ("actions", plan.actions.into()),
        ("horizon", plan.horizon.into()),
        ("repeats", plan.repeats.into()),
        ("floors", Float64Array::from(&plan.floors[..]).into()),
        ("target", plan.target.into()),
        ("ends", Uint32Array::from(&plan.ends[..]).into()),
        ("action", Uint32Array::from(&plan.action[..]).into()),
        ("share", Float64Array::from(&plan.share[..]).into()),
        ("values", Float64Array::from(&plan.values[..]).into()),
    ];
    let flat = Object::new();
    for (name, value) in fields {
        Reflect::set(&flat, &name.into(), &value)?;
    }
    Ok(flat.into())
}
