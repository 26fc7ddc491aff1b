//! The risk of one distribution.

use wasm_bindgen::prelude::*;

use super::convert::{Returned, send};
use crate::bindings::arguments::risk_from;

#[wasm_bindgen(unchecked_return_type = "Risk")]
pub fn risk(objective: &str, probabilities: &str, costs: &str) -> Returned {
    send(&risk_from(objective, probabilities, costs)?)
}
