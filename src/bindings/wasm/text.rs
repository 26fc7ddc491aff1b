//! Long text on its way in and out.

use js_sys::JsString;
use wasm_bindgen::prelude::*;

use super::memory;
use crate::error::{Error, Result};
use crate::limits::WRITTEN_BYTES;
use crate::mdp::Model;

#[wasm_bindgen(inline_js = "export function encode(text, bytes) {
    const { read, written } = new TextEncoder().encodeInto(text, bytes);
    return read === text.length ? written : undefined;
}")]
extern "C" {
    /// Writes `text` as UTF-8, and gives its length if all of it fits.
    fn encode(text: &JsString, bytes: &mut [u8]) -> Option<usize>;
}

/// A file's text. The generated bindings would copy it a character at a time, which takes half as
/// long as reading a model from it.
pub(super) fn text_from(text: &JsString) -> String {
    // Most files are nearly all ASCII, and a UTF-16 unit never takes more than three bytes.
    let units = text.length() as usize;
    let encoded = [units + units / 16, 3 * units].into_iter().find_map(|room| {
        let mut bytes = vec![0; room];
        let length = encode(text, &mut bytes)?;
        bytes.truncate(length);
        bytes.shrink_to_fit();
        String::from_utf8(bytes).ok()
    });
    encoded.expect("there is room for any text")
}

/// An accented letter is one character (Unicode's form NFC) or a letter and a mark (NFD), and both
/// look alike. If `text` has some of each, this gives it all in the first form.
pub(super) fn with_uniform_accents(text: &JsString) -> Option<String> {
    let composed = text.normalize("NFC");
    (composed != *text && text.normalize("NFD") != *text).then(|| text_from(&composed))
}

/// The text that `write` makes within the limit that it is given. It has `markup` bytes around each
/// of `rows` outcomes' fields.
pub(super) fn written(
    model: &Model,
    format: &str,
    (rows, markup): (usize, usize),
    write: impl FnOnce(usize) -> Option<String>,
) -> Result<String> {
    let length = |names: &[String]| names.iter().map(String::len).max().unwrap_or(0);
    let row = 2 * length(&model.states) + length(&model.actions) + markup + 40;
    let estimate = row as f64 * (rows + model.states.len()) as f64;
    // A growing buffer holds up to twice its text.
    memory::check(2.0 * estimate.min(WRITTEN_BYTES as f64))?;
    write(WRITTEN_BYTES).ok_or_else(|| {
        let advice = if format == "CSV" { "shorter names" } else { "CSV or shorter names" };
        Error::Limit(message!(
            TooLarge,
            "as {format}, this model takes more than the limit of {megabytes} MB of text; use \
             {advice}",
            format,
            megabytes = WRITTEN_BYTES / 1_000_000
        ))
    })
}
