//! Between Rust values and JavaScript ones.

use js_sys::{Float64Array, Function, Reflect};
use serde::{Deserialize, Serialize, Serializer};
use serde_json::Value;
use wasm_bindgen::prelude::*;

use crate::arrays::{Matrix, Vector};
use crate::error::{Error, Result};
use crate::objective::Objective;

pub(super) type Returned<T = JsValue> = std::result::Result<T, JsValue>;

#[wasm_bindgen(typescript_custom_section)]
const ARRAYS: &str = "export type Vector = Float64Array;\nexport type Matrix = number[][];";

// A call across the boundary for each entry would cost more than solving the model.
#[wasm_bindgen(inline_js = "export function rows(entries, count) {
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
    fn rows(entries: &[f64], count: usize) -> JsValue;
}

impl Serialize for Vector {
    fn serialize<S: Serializer>(&self, out: S) -> std::result::Result<S::Ok, S::Error> {
        if cfg!(target_arch = "wasm32") && is_for_javascript::<S>() {
            return serde_wasm_bindgen::preserve::serialize(&Float64Array::from(&self[..]), out);
        }
        self.0.serialize(out)
    }
}

impl Serialize for Matrix {
    fn serialize<S: Serializer>(&self, out: S) -> std::result::Result<S::Ok, S::Error> {
        match self.0.as_slice() {
            Some(entries) if cfg!(target_arch = "wasm32") && is_for_javascript::<S>() => {
                serde_wasm_bindgen::preserve::serialize(&rows(entries, self.0.nrows()), out)
            }
            _ => self.to_rows().serialize(out),
        }
    }
}

/// Whether `S` builds JavaScript values. Any other serialiser gets plain sequences.
fn is_for_javascript<S: Serializer>() -> bool {
    std::any::type_name::<S::Ok>() == std::any::type_name::<JsValue>()
}

/// An `Error`. One about a model also lists its `faults`, for the editor to mark.
impl From<Error> for JsValue {
    fn from(error: Error) -> Self {
        let thrown = js_sys::Error::new(&error.to_string());
        if let Error::Model(faults) = &error
            && let Ok(faults) = send(faults)
        {
            // Setting a property on a fresh error cannot fail.
            let _ = Reflect::set(&thrown, &"faults".into(), &faults);
        }
        thrown.into()
    }
}

pub(super) fn send(value: &impl Serialize) -> Returned {
    // A `Map` would be written to a saved experiment as `{}`.
    Ok(value.serialize(&serde_wasm_bindgen::Serializer::new().serialize_maps_as_objects(true))?)
}

pub(super) fn argument<'a, T: Deserialize<'a>>(name: &str, json: &'a str) -> Result<T> {
    crate::io::parse_json(name, json).map_err(crate::io::without_position)
}

pub(super) fn options_from(json: &str) -> Result<Value> {
    argument("options", json)
}

pub(super) fn objective_from(json: &str) -> Result<Objective> {
    Objective::new(&argument("objective", json)?)
}

pub(super) fn policy_from(json: &str) -> Result<Vec<Vec<f64>>> {
    argument("policy", json)
}

/// A progress callback as a closure. It is only told things, so what it throws is dropped.
pub(super) fn reporter(callback: Option<Function>) -> impl FnMut(f64) {
    move |progress| {
        if let Some(callback) = &callback {
            let _ = callback.call1(&JsValue::NULL, &progress.into());
        }
    }
}
