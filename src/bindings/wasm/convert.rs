//! Between Rust values and JavaScript ones.

use js_sys::{Function, Reflect};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use wasm_bindgen::prelude::*;

use super::arrays::to_javascript;
use crate::error::{Error, Result};
use crate::objective::Objective;
use crate::settings::FromJson;

pub(super) type Returned<T = JsValue> = std::result::Result<T, JsValue>;

/// An `Error`. One about a model also lists its `faults`, for the editor to mark, and one
/// about an ambiguous file has the `question` to ask.
impl From<Error> for JsValue {
    fn from(error: Error) -> Self {
        let thrown = js_sys::Error::new(&error.to_string());
        let detail = match &error {
            Error::Model(faults) => Some(("faults", send(faults))),
            Error::Ambiguous(question) => Some(("question", send(question))),
            _ => None,
        };
        if let Some((name, Ok(detail))) = detail {
            // Setting a property on a fresh error cannot fail.
            let _ = Reflect::set(&thrown, &name.into(), &detail);
        }
        thrown.into()
    }
}

pub(super) fn send(value: &impl Serialize) -> Returned {
    Ok(to_javascript(value)?)
}

pub(super) fn argument<'a, T: Deserialize<'a>>(name: &str, json: &'a str) -> Result<T> {
    crate::io::parse_json(name, json).map_err(crate::io::without_position)
}

pub(super) fn options_from(json: &str) -> Result<Value> {
    argument("options", json)
}

/// One of the `options` of a call that only the page makes, and so has no entry in the catalogue.
pub(super) fn option<T: FromJson>(options: &Value, name: &str) -> Result<T> {
    T::from_json(name, &options[name])
}

pub(super) fn objective_from(json: &str) -> Result<Objective> {
    Objective::new(&argument("objective", json)?)
}

/// A progress callback as a closure. Progress is only advice, so an exception from it is ignored.
pub(super) fn reporter(callback: Option<Function>) -> impl FnMut(f64) {
    move |progress| {
        if let Some(callback) = &callback {
            let _ = callback.call1(&JsValue::NULL, &progress.into());
        }
    }
}
