//! Reading and writing files.

use js_sys::Function;
use wasm_bindgen::prelude::*;

use super::convert::{Returned, options_from, reporter, send};
use super::mdp::RawModel;
use super::memory;
use crate::error::{Error, quoted};
use crate::io::{Format, Import};

#[wasm_bindgen]
impl RawModel {
    /// Reads a text in the format that is named, or else in the one that recognises it.
    pub fn read(
        text: &str,
        format: Option<String>,
        options: &str,
        progress: Option<Function>,
    ) -> Returned<Self> {
        let format = match format {
            Some(name) => Format::named(&name)
                .ok_or_else(|| Error::Argument(format!("there is no format {}", quoted(&name))))?,
            None => Format::of(text),
        };
        Ok((format.read)(text, &options_from(options)?, &mut reporter(progress))?.into())
    }

    #[wasm_bindgen(js_name = toJson)]
    pub fn to_json(&self) -> Returned<String> {
        Ok(memory::check_for_text(&self.model, 70).map(|()| self.model.to_json())?)
    }

    #[wasm_bindgen(js_name = toCsv)]
    pub fn to_csv(&self) -> Returned<String> {
        Ok(memory::check_for_text(&self.model, 10).map(|()| self.model.to_csv())?)
    }
}

impl From<Import> for RawModel {
    fn from(Import { model, rewards }: Import) -> Self {
        Self { model, rewards }
    }
}

#[wasm_bindgen(unchecked_return_type = "Format")]
pub fn recognise(text: &str) -> Returned {
    send(Format::of(text))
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
