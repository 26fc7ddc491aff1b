//! Bindings for the views of robust objectives.

use wasm_bindgen::prelude::*;

use super::convert::{Returned, argument, objective_from, policy_from, send};
use super::model::RawModel;
use crate::views::StateGameOptions;

#[wasm_bindgen]
impl RawModel {
    #[wasm_bindgen(js_name = stateGame, unchecked_return_type = "StateGame")]
    pub fn state_game(&self, objective: &str, policy: &str, options: &str) -> Returned {
        let options: StateGameOptions = argument("options", options)?;
        send(&self.ready()?.state_game(
            &objective_from(objective)?,
            &policy_from(policy)?,
            options,
        )?)
    }

    #[wasm_bindgen(unchecked_return_type = "Ridge")]
    pub fn ridge(&self, objective: &str, state: &str) -> Returned {
        send(&self.ready()?.ridge(&objective_from(objective)?, state)?)
    }
}
