//! The raw bindings under `www/api`: convert, call, convert back.
//!
//! Arguments arrive as JSON text, so that JavaScript and Rust callers pass through the same checks.
//! Results leave as objects, typed by the `unchecked_return_type` beside each function.

mod arrays;
mod coherent;
mod convert;
mod memory;
mod model;
mod robust;
mod stepping;
mod surveys;

use wasm_bindgen::prelude::*;

use self::convert::{Returned, argument, objective_from, send};

#[wasm_bindgen(unchecked_return_type = "Risk")]
pub fn risk(objective: &str, probabilities: &str, costs: &str) -> Returned {
    let probabilities: Vec<f64> = argument("probabilities", probabilities)?;
    let costs: Vec<f64> = argument("costs", costs)?;
    send(&crate::risk(&objective_from(objective)?, &probabilities, &costs)?)
}

#[wasm_bindgen(unchecked_return_type = "Catalogue")]
pub fn catalogue() -> Returned {
    send(&crate::catalogue::catalogue())
}

/// A number as someone typed it, such as `0.25`, `1/4` or `25%`.
#[wasm_bindgen(js_name = parseNumber)]
pub fn parse_number(text: &str) -> Option<f64> {
    crate::io::parse_typed(text)
}

/// Text as a CSV cell that no spreadsheet runs as a formula.
#[wasm_bindgen(js_name = escapeCell)]
pub fn escape_cell(text: &str) -> String {
    crate::io::escape_cell(text).into()
}
