//! Reading and writing files.

use js_sys::{Function, JsString};
use serde_json::{Value, json};
use wasm_bindgen::prelude::*;

use super::convert::{Returned, options_from, reporter, send};
use super::mdp::RawModel;
use super::text::{text_from, with_uniform_accents, written};
use crate::error::{Error, quoted};
use crate::formulas::Formulas;
use crate::io::{Format, Import};
use crate::settings::{Domain, Entry, settings};

settings! {
    struct JsonSettings {
        parameters: Value = Domain::data("Record<string, number>").default(json!({})),
    }
}

#[wasm_bindgen]
impl RawModel {
    /// Reads a text in the format that is named, or else in the one that recognises it.
    pub fn read(
        given: &JsString,
        format: Option<String>,
        options: &str,
        progress: Option<Function>,
    ) -> Returned<Self> {
        let (mut text, mut options) = (text_from(given), String::from(options));
        let format = match format {
            Some(name) => Format::named(&name)
                .ok_or_else(|| Error::Argument(format!("there is no format {}", quoted(&name))))?,
            None => Format::of(&text),
        };
        // A table declares no names, so a second spelling would silently become a terminal state.
        if format.is_table
            && !text.is_ascii()
            && let Some(uniform) = with_uniform_accents(given)
        {
            (text, options) = (uniform, JsString::from(options).normalize("NFC").into());
        }
        Ok((format.read)(&text, &options_from(&options)?, &mut reporter(progress))?.into())
    }

    /// Reads the model format, with new values for the `parameters` of its formulas.
    #[wasm_bindgen(js_name = fromJson)]
    pub fn from_json(text: &JsString, options: &str, progress: Option<Function>) -> Returned<Self> {
        let (name, label, summary) = ("fromJSON", "", "");
        let entry = Entry { name, label, summary, parameters: JsonSettings::parameters() };
        let JsonSettings { parameters } = entry.read(&options_from(options)?)?;
        Ok(Import::from_json(&text_from(text), &parameters, &mut reporter(progress))?.into())
    }

    /// The document that the model was expanded from, if it was.
    pub fn formulas(&self) -> Option<String> {
        self.formulas.as_ref().map(Formulas::to_json)
    }

    #[wasm_bindgen(js_name = toJson)]
    pub fn to_json(&self) -> Returned<String> {
        let model = &self.model;
        Ok(written(model, "JSON", (model.to.len(), 70), |most| model.json_within(most, true))?)
    }

    /// The JSON with an empty list of transitions, to be filled from `outcomeRows`.
    #[wasm_bindgen(js_name = toJsonFrame)]
    pub fn to_json_frame(&self) -> Returned<String> {
        let model = &self.model;
        Ok(written(model, "JSON", (0, 70), |most| model.json_within(most, false))?)
    }

    /// Five numbers for each of `count` outcomes: from, action and to as indices, probability and cost.
    #[wasm_bindgen(js_name = outcomeRows)]
    pub fn outcome_rows(&self, first: usize, count: usize) -> Vec<f64> {
        let model = &self.model;
        let row = |at: usize| {
            let choice = model.outcomes.containing(at);
            let from = model.choices.containing(choice) as f64;
            [
                from,
                model.action[choice].into(),
                model.to[at].into(),
                model.probability[at],
                model.cost[at],
            ]
        };
        (first..model.to.len()).take(count).flat_map(row).collect()
    }

    #[wasm_bindgen(js_name = toCsv)]
    pub fn to_csv(&self) -> Returned<String> {
        let model = &self.model;
        Ok(written(model, "CSV", (model.to.len(), 10), |most| model.csv_within(most))?)
    }
}

impl From<Import> for RawModel {
    fn from(Import { model, rewards, formulas }: Import) -> Self {
        Self { model, rewards, formulas }
    }
}

#[wasm_bindgen(unchecked_return_type = "Format")]
pub fn recognise(text: &JsString) -> Returned {
    send(Format::of(&text_from(text)))
}

/// A document of formulas in the one form that the page edits. They may have mistakes.
#[wasm_bindgen(js_name = readFormulas)]
pub fn read_formulas(text: &JsString) -> Returned<String> {
    Ok(Formulas::from_json(&text_from(text))?.to_json())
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
