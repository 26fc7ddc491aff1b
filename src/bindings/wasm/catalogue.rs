//! The list of everything that can be chosen.

use wasm_bindgen::prelude::*;

use super::convert::{Returned, send};

#[wasm_bindgen(unchecked_return_type = "Catalogue")]
pub fn catalogue() -> Returned {
    send(&crate::catalogue::catalogue())
}
