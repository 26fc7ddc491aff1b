//! Bindings for certificates, gradient estimates and the views built on them.

use wasm_bindgen::prelude::*;

use super::convert::{Returned, argument, objective_from, options_from, policy_from, send};
use super::model::RawModel;

#[wasm_bindgen]
impl RawModel {
    #[wasm_bindgen(unchecked_return_type = "Certificate")]
    pub fn certify(&self, objective: &str, policy: &str, options: &str) -> Returned {
        send(&self.ready()?.certify(
            &objective_from(objective)?,
            &policy_from(policy)?,
            &options_from(options)?,
        )?)
    }

    #[wasm_bindgen(js_name = estimateGradient, unchecked_return_type = "Estimate")]
    pub fn estimate_gradient(&self, objective: &str, policy: &str, options: &str) -> Returned {
        send(&self.ready()?.estimate_gradient(
            &objective_from(objective)?,
            &policy_from(policy)?,
            &options_from(options)?,
        )?)
    }

    #[wasm_bindgen(js_name = findTraps, unchecked_return_type = "Traps")]
    pub fn find_traps(&self, objective: &str, options: &str) -> Returned {
        send(&self.ready()?.find_traps(&objective_from(objective)?, &options_from(options)?)?)
    }

    #[wasm_bindgen(unchecked_return_type = "Guarantee")]
    pub fn guarantee(&self, objective: &str, policy: &str, steps: usize) -> Returned {
        send(&self.ready()?.guarantee(&objective_from(objective)?, &policy_from(policy)?, steps)?)
    }

    #[wasm_bindgen(js_name = weightMoments, unchecked_return_type = "Vector")]
    pub fn weight_moments(&self, objective: &str, policy: &str, horizon: usize) -> Returned {
        send(&self.ready()?.weight_moments(
            &objective_from(objective)?,
            &policy_from(policy)?,
            horizon,
        )?)
    }

    #[wasm_bindgen(unchecked_return_type = "Vector[]")]
    pub fn iterate(&self, objective: &str, policy: &str, sweeps: usize) -> Returned {
        send(&self.ready()?.iterate(&objective_from(objective)?, &policy_from(policy)?, sweeps)?)
    }

    #[wasm_bindgen(unchecked_return_type = "Episodes")]
    pub fn episodes(&self, policy: &str, walks: usize, seed: u32) -> Returned {
        send(&self.ready()?.episodes(&policy_from(policy)?, walks, seed)?)
    }

    #[wasm_bindgen(js_name = checkGradient, unchecked_return_type = "GradientCheck")]
    pub fn check_gradient(
        &self,
        objective: &str,
        policy: &str,
        gradient: &str,
        softmax: bool,
    ) -> Returned {
        send(&self.ready()?.check_gradient(
            &objective_from(objective)?,
            &argument("policy", policy)?,
            &argument("gradient", gradient)?,
            softmax,
        )?)
    }
}
