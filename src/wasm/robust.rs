//! Bindings for the views of robust objectives.

use wasm_bindgen::prelude::*;

use super::convert::{Returned, argument, objective_from, policy_from, send};
use super::model::RawModel;
use crate::solve::DuelOptions;

#[wasm_bindgen]
impl RawModel {
    #[wasm_bindgen(unchecked_return_type = "Duel")]
    pub fn duel(&self, objective: &str, policy: &str, options: &str) -> Returned {
        let options: DuelOptions = argument("options", options)?;
        send(&self.ready()?.duel(&objective_from(objective)?, &policy_from(policy)?, options)?)
    }

    #[wasm_bindgen(unchecked_return_type = "Ridge")]
    pub fn ridge(&self, objective: &str, state: &str) -> Returned {
        send(&self.ready()?.ridge(&objective_from(objective)?, state)?)
    }
}
