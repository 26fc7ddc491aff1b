//! A policy's value, and the optimum.

use js_sys::Function;
use wasm_bindgen::prelude::*;

use super::convert::{Returned, objective_from, options_from, reporter, send};
use super::mdp::RawModel;
use super::policy::{PolicyArgument, policy_from};

#[wasm_bindgen]
impl RawModel {
    #[wasm_bindgen(unchecked_return_type = "Evaluation")]
    pub fn evaluate(&self, objective: &str, policy: PolicyArgument) -> Returned {
        send(&self.ready()?.evaluate(&objective_from(objective)?, policy_from(policy)?.view())?)
    }

    #[wasm_bindgen(unchecked_return_type = "Solution")]
    pub fn solve(&self, objective: &str, options: &str, progress: Option<Function>) -> Returned {
        let (objective, options) = (objective_from(objective)?, options_from(options)?);
        send(&self.ready()?.solve_reporting(&objective, &options, &mut reporter(progress))?)
    }
}
