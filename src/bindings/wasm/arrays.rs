//! Serialising results, with a `Vector` as a `Float64Array` and a `Matrix` as a `number[][]`.

use js_sys::Float64Array;
use serde::ser::{Error as _, Serialize, Serializer};
use serde_wasm_bindgen::preserve;
use wasm_bindgen::prelude::*;

use crate::bindings::binary::{Host, Part};

#[wasm_bindgen(typescript_custom_section)]
const ARRAYS: &str = "export type Vector = Float64Array;\nexport type Matrix = number[][];";

#[wasm_bindgen(inline_js = "export function rows([count, entries]) {
    const width = entries.length / count;
    const table = [];
    for (let at = 0; table.length < count; ) {
        const row = new Array(width);
        for (let column = 0; column < width; column++) row[column] = entries[at++];
        table.push(row);
    }
    return table;
}")]
extern "C" {
    fn rows(count_and_entries: JsValue) -> JsValue;
}

// A `Map` would be written to a saved experiment as `{}`.
const PLAIN: serde_wasm_bindgen::Serializer =
    serde_wasm_bindgen::Serializer::new().serialize_maps_as_objects(true);

pub(super) fn to_javascript(
    value: &(impl Serialize + ?Sized),
) -> Result<JsValue, serde_wasm_bindgen::Error> {
    Part(value, JavaScript).serialize(&PLAIN)
}

#[derive(Clone, Copy)]
struct JavaScript;

impl Host for JavaScript {
    fn vector<S: Serializer>(self, bytes: &[u8], out: S) -> Result<S::Ok, S::Error> {
        let numbers: &[f64] = bytemuck::try_cast_slice(bytes)
            .map_err(|_| S::Error::custom("these bytes are not an array of numbers"))?;
        preserve::serialize(&Float64Array::from(numbers), out)
    }

    fn matrix<S: Serializer>(self, pair: &impl Serialize, out: S) -> Result<S::Ok, S::Error> {
        let packed = pair.serialize(&PLAIN).map_err(|_| S::Error::custom("a malformed matrix"))?;
        preserve::serialize(&rows(packed), out)
    }
}
