//! The risk of one distribution.

use wasm_bindgen::prelude::*;

use super::convert::{Returned, argument, objective_from, send};

#[wasm_bindgen(unchecked_return_type = "Risk")]
pub fn risk(objective: &str, probabilities: &str, costs: &str) -> Returned {
    let probabilities: Vec<f64> = argument("probabilities", probabilities)?;
    let costs: Vec<f64> = argument("costs", costs)?;
    send(&crate::risk(&objective_from(objective)?, &probabilities, &costs)?)
}
