//! What the page asks about a model's counts.

use wasm_bindgen::prelude::*;

use super::convert::{Returned, objective_from, send};
use super::mdp::RawModel;
use super::policy::{PolicyArgument, policy_from};

#[wasm_bindgen]
impl RawModel {
    #[wasm_bindgen(js_name = hasCounts)]
    pub fn has_counts(&self) -> bool {
        self.model.has_counts()
    }

    #[wasm_bindgen(js_name = hasBounds)]
    pub fn has_bounds(&self) -> bool {
        self.model.has_bounds()
    }

    /// The policy that plays each action as often as it was tried.
    #[wasm_bindgen(js_name = loggedPolicy, unchecked_return_type = "Matrix")]
    pub fn logged_policy(&self) -> Returned {
        send(&self.ready()?.tabulate(&self.model.logged_policy()))
    }

    #[wasm_bindgen(unchecked_return_type = "Support")]
    pub fn support(&self, objective: &str, ranks: bool) -> Returned {
        send(&self.ready()?.support(&objective_from(objective)?, ranks)?)
    }

    #[wasm_bindgen(unchecked_return_type = "Odds")]
    pub fn odds(&self, first: PolicyArgument, second: PolicyArgument, seed: u32) -> Returned {
        send(&self.ready()?.odds([policy_from(first)?.view(), policy_from(second)?.view()], seed)?)
    }
}
