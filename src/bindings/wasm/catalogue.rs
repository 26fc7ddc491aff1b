//! The list of everything that can be chosen.

use wasm_bindgen::prelude::*;

use super::convert::{Returned, options_from, send};

#[wasm_bindgen(unchecked_return_type = "Catalogue")]
pub fn catalogue() -> Returned {
    send(&crate::catalogue::catalogue())
}

#[wasm_bindgen(js_name = suitedAlgorithms, unchecked_return_type = "string[]")]
pub fn suited_algorithms(objective: &str) -> Returned {
    send(&crate::catalogue::algorithms_for(&options_from(objective)?))
}
