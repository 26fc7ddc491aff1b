//! The file formats that can be opened, each with how to recognise it and how to read it.
//!
//! A format is recognised from the text alone, since a file's name is often missing or wrong.

use serde::Serialize;
use serde_json::Value;

use super::{Import, Report, arrays, csv_read, experiment, formulas, gymnasium, json, log, policy};
use crate::error::Result;

/// A kind of file.
#[derive(Serialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub(crate) struct Format {
    pub(crate) name: &'static str,
    /// Whether the file lists only outcomes, so that the discount and the start may be options.
    pub(crate) is_table: bool,
    /// Whether a text is meant to be in this format, even if it has mistakes.
    #[serde(skip)]
    pub(super) recognises: fn(&str) -> bool,
    /// Reads a text, given the options of an import.
    #[serde(skip)]
    pub(crate) read: fn(&str, &Value, Report) -> Result<Import>,
}

/// The formats in the order that they are tried, from the most distinctive to the least.
static FORMATS: &[Format] = &[
    experiment::FORMAT,
    formulas::FORMAT,
    arrays::FORMAT,
    json::MODEL_FORMAT,
    policy::FORMAT,
    gymnasium::FORMAT,
    log::FORMAT,
    csv_read::FORMAT,
];

impl Format {
    /// The first format that recognises `text`, or else the last, which explains what is wrong.
    pub(crate) fn of(text: &str) -> &'static Self {
        FORMATS
            .iter()
            .find(|format| (format.recognises)(text))
            .unwrap_or(&FORMATS[FORMATS.len() - 1])
    }

    pub(crate) fn named(name: &str) -> Option<&'static Self> {
        FORMATS.iter().find(|format| format.name == name)
    }
}

/// The start of `text`, in which a format's marks are looked for.
pub(super) fn head(text: &str) -> &str {
    text.char_indices().nth(1000).map_or(text, |(end, _)| &text[..end])
}

/// What follows `token`, if `text` starts with it after any spaces or byte-order marks.
pub(super) fn after<'a>(text: &'a str, token: &str) -> Option<&'a str> {
    text.trim_start_matches(|next: char| next.is_whitespace() || next == '\u{feff}')
        .strip_prefix(token)
}

/// Whether `text` starts as a JSON object, or as an array of arrays or objects, does. A bracket is
/// not enough, since a CSV file may start with a note such as `[draft]`.
pub(super) fn starts_as_json(text: &str) -> bool {
    let nests = |rest| ["[", "{", "]"].iter().any(|token| after(rest, token).is_some());
    after(text, "{").is_some() || after(text, "[").is_some_and(nests)
}

/// The text that follows each use of `key`, which includes its quotation marks, at any depth. The
/// JSON is not parsed, so that a damaged file still reaches the reader that can explain the damage.
pub(super) fn values_of<'a>(text: &'a str, key: &'a str) -> impl Iterator<Item = &'a str> {
    text.match_indices(key).filter_map(move |(at, _)| after(&text[at + key.len()..], ":"))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::mdp::Model;

    #[test]
    fn a_format_is_recognised_from_the_text() {
        for (text, name) in [
            ("", "csv"),
            ("from,action,to,probability", "csv"),
            ("[draft] \"format\": \"riskgrad-experiment\"", "csv"),
            ("\u{feff} {\"version\": 1, \"format\"\n: \"riskgrad-experiment\"}", "experiment"),
            (
                r#"{"model": {"format": "riskgrad-model"}, "format": "riskgrad-experiment"}"#,
                "experiment",
            ),
            (r#"{"format": "riskgrad-model", "name": "riskgrad-experiment"}"#, "model"),
            (r#"{"format": "riskgrad-model", "system": {"start": "#, "formulas"),
            (r#"{"start": {"system": 1}, "transitions": []}"#, "model"),
            ("// A note.\n{\"format\": \"riskgrad-model\"}", "model"),
            (r#"{"transitions" : [{"from": "#, "model"),
            (r#"{"0": {"0": [[1, "format", 0, true]]}}"#, "gymnasium"),
            ("[ [[[1, 0, 0, true]]]]", "gymnasium"),
            ("[]", "gymnasium"),
            (r#"{"0": [[[1, 0, 0, 1]]]}"#, "gymnasium"),
            (r#"{"home": [[[1, "home", 0, 1]]]}"#, "gymnasium"),
            (r#"{"start": [1], "shape": [1, 1], "P": [[[[1, 0, 0, 1]]]]}"#, "gymnasium"),
            (r#"{"shape": [1, 1], "P": {"0": [[[1, 0, 0, 1]]]}}"#, "gymnasium"),
            (r#"{"R": [0], "P": [ [[1e0]]]}"#, "arrays"),
            (r#"{"P": [[["n/a", 1]]], "R": [[0, -Infinity]]}"#, "arrays"),
            (r#"{"transitions": [[1]]"#, "arrays"),
            ("time,state,to,r,value", "policy"),
            ("State;Action", "policy"),
            ("state,action,nxt,p,r", "csv"),
            ("s,a,sp,p,r,value", "csv"),
            (r#"{"home": "walk"}"#, "policy"),
            (r#"{"0": {"1": 0.5"#, "policy"),
            (r#"{"horizon": 1, "policies": [[[1]]]}"#, "policy"),
            (r#"{"value": 0, "policy": [[1]], "plan": {"policies": [[[1]]]}}"#, "policy"),
            ("[[1, 0]]", "policy"),
        ] {
            assert_eq!(Format::of(text).name, name, "{text}");
        }
    }

    #[test]
    fn only_a_table_needs_the_options_of_an_import() {
        let model = Model::example("machine", &json!({})).unwrap();
        for text in [model.to_json(), model.to_csv(), "[[[[1, 0, 0, true]]]]".into()] {
            let format = Format::of(&text);
            let read = |options| (format.read)(&text, &options, &mut |_| {});
            assert_eq!(read(json!({})).is_err(), format.is_table, "{}", format.name);
            let discount = read(json!({ "discount": 0.25 })).unwrap().model.discount();
            assert_eq!(discount, if format.is_table { 0.25 } else { model.discount() });
        }
    }
}
