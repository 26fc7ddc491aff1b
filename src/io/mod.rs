//! Readers and writers. Each reader resolves names and hands its numbers to the builder to check.

mod arrays;
mod cell;
mod csv_choice;
mod csv_columns;
mod csv_header;
mod csv_read;
mod csv_rows;
mod csv_table;
mod csv_write;
mod experiment;
mod foreign;
mod formats;
mod formulas;
mod gymnasium;
mod ids;
mod json;
mod log;
mod numbers;
mod policy;
mod rows;
mod start;
mod text;

use std::fmt;
use std::marker::PhantomData;

use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::Value;

pub use self::arrays::Axes;
pub(crate) use self::arrays::arrays_options;
#[cfg(feature = "python")]
pub(crate) use self::arrays::{dense::Dense, sparse::Payoffs, sparse::Sparse};
pub(crate) use self::cell::field as csv_field;
pub(crate) use self::csv_read::csv_options;
pub(crate) use self::foreign::is_numpy;
pub(crate) use self::formats::Format;
pub(crate) use self::numbers::parse_typed;
pub(crate) use self::policy::{FilePolicy, Followed};
use crate::error::{Error, Question, Result, quoted};
use crate::formulas::Formulas;
use crate::limits;
use crate::mdp::Model;
use crate::settings::{self, Domain, Entry, Field, ToJson, builder, set, settings};

/// Told now and then what fraction of a long read is done.
pub(crate) type Report<'a> = &'a mut dyn FnMut(f64);

/// How many rows pass between reports.
const REPORT_EVERY: usize = 1 << 16;

/// A model read from a file, and what the reader had to assume about it.
pub(crate) struct Import {
    pub(crate) model: Model,
    /// Whether the file gave rewards, which were negated.
    pub(crate) rewards: bool,
    /// Whether the start is the file's, and not an option or the default.
    pub(crate) has_start: bool,
    /// What the model was expanded from.
    pub(crate) formulas: Option<Formulas>,
}

impl Import {
    pub(crate) fn new(model: Model, rewards: bool) -> Self {
        Self { model, rewards, has_start: true, formulas: None }
    }

    fn table(model: Model, rewards: bool, has_start: bool) -> Self {
        Self { has_start, ..Self::new(model, rewards) }
    }

    pub(crate) fn expanding(formulas: Formulas) -> Result<Self> {
        Ok(Self {
            model: formulas.expand()?.build()?,
            rewards: false,
            has_start: true,
            formulas: Some(formulas),
        })
    }
}

builder! {
    /// What a table of outcomes does not say, for [`Model::from_csv`](crate::Model::from_csv),
    /// [`Model::from_gymnasium`](crate::Model::from_gymnasium) and the readers of arrays.
    ImportOptions
}

impl ImportOptions {
    /// Sets the discount γ, in [0, 1]. The start is uniform over the file's states until it is set.
    pub fn new(discount: f64) -> Self {
        Self(set(serde_json::json!({}), "discount", discount))
    }

    /// Ends every episode after at most `horizon` decisions.
    pub fn horizon(self, horizon: usize) -> Self {
        Self(set(self.0, "horizon", horizon))
    }

    /// Starts in the state that is called `state`.
    pub fn start(self, state: &str) -> Self {
        Self(set(self.0, "start", state))
    }

    /// Starts in each named state with the probability beside it.
    pub fn start_distribution(self, shares: &[(&str, f64)]) -> Self {
        let shares: Value = shares.iter().map(|(state, share)| (*state, share.to_json())).collect();
        Self(set(self.0, "start", shares))
    }
}

settings! {
    struct ImportSettings {
        /// The discount γ.
        discount: f64 = Domain::DISCOUNT.required(0.9),
        /// The number of decisions. By default there is no limit.
        horizon: Option<usize> = Domain::HORIZON.optional(),
        /// A state's name, or a distribution by name or in the states' order. By default, the
        /// file's own, or else uniform over its states.
        start: Option<Value> =
            Domain::data("string | Record<string, number> | ArrayLike<number>").optional(),
    }
}

pub(crate) fn import_options() -> Entry {
    let parameters = ImportSettings::parameters();
    Entry { name: "import", label: "Import", summary: "Reads a table of outcomes.", parameters }
}

/// Reads the options of an import. The lab and the command each have their own way to get a discount
/// that is missing, so that error has a question without answers.
fn read_options<T: Field>(entry: &Entry, options: &Value) -> Result<T> {
    entry.read(options).map_err(|error| match error {
        Error::Argument(message) if options.is_object() && options.get("discount").is_none() => {
            let text = "this file has no discount".into();
            Error::Ambiguous(Question { message, text, answers: Vec::new() })
        }
        other => other,
    })
}

/// Refuses text that is too long or empty, and drops a byte-order mark.
fn accept(text: &str) -> Result<&str> {
    limits::FILE_BYTES.check(&[text.len()])?;
    let text = text.trim_start_matches('\u{feff}');
    if text.trim_start().is_empty() {
        return Err(Error::Format("the file is empty".into()));
    }
    Ok(text)
}

/// Parses JSON. An error gives the path, from `name`, to the part that is wrong.
pub(crate) fn parse_json<'a, T: Deserialize<'a>>(
    name: impl fmt::Display,
    text: &'a str,
) -> Result<T> {
    serde_json::from_str(text).map_err(|cause| {
        // Tracking the path is slow, so it is done only after a failure.
        let tracked =
            serde_path_to_error::deserialize(&mut serde_json::Deserializer::from_str(text));
        Error::Format(match tracked.map(|_: T| ()) {
            Err(error) if cause.is_data() => settings::explain(&name.to_string(), &error),
            _ => format!("{name} is not valid JSON: {cause}"),
        })
    })
}

/// A JSON object's entries in order. A repeated key is an error, since one value would be lost.
struct Pairs<T>(Vec<(String, T)>);

impl<T> Default for Pairs<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Pairs<T> {
    fn deserialize<D: Deserializer<'de>>(input: D) -> std::result::Result<Self, D::Error> {
        struct Collector<T>(PhantomData<T>);

        impl<'de, T: Deserialize<'de>> Visitor<'de> for Collector<T> {
            type Value = Pairs<T>;

            fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
                out.write_str("an object")
            }

            fn visit_map<A: MapAccess<'de>>(
                self,
                mut map: A,
            ) -> std::result::Result<Pairs<T>, A::Error> {
                let mut pairs = indexmap::IndexMap::<String, T>::new();
                while let Some((key, value)) = map.next_entry::<String, T>()? {
                    if pairs.contains_key(&key) {
                        return Err(serde::de::Error::custom(format!(
                            "{} is given twice",
                            quoted(&key)
                        )));
                    }
                    pairs.insert(key, value);
                }
                Ok(Pairs(pairs.into_iter().collect()))
            }
        }

        input.deserialize_map(Collector(PhantomData))
    }
}

/// The form of a sentence that suits `count` things.
fn plural<'a>(count: usize, one: &'a str, several: &'a str) -> &'a str {
    if count == 1 { one } else { several }
}

/// Drops the line and column from an error in a fragment, since they do not count from the file's start.
pub(crate) fn without_position(error: Error) -> Error {
    let message = error.to_string();
    Error::Format(message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause).into())
}
