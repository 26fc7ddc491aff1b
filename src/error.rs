//! What can go wrong. Every message names the field, state, action or line, and the value found.

use serde::Serialize;

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, Clone, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A model that was read but breaks the rules, in one place or several.
    #[error("{}", summarise(.0))]
    Model(Vec<Fault>),
    /// Text that is not in the format it was read as.
    #[error("{0}")]
    Format(String),
    /// A bad objective, policy or option.
    #[error("{0}")]
    Argument(String),
    /// A size past one of the stated limits.
    #[error("{0}")]
    Limit(String),
    /// A file that can be read in several ways. The message names the option that decides.
    #[error("{}", .0.message)]
    Ambiguous(Question),
}

/// What a reader cannot decide, and the answers that it would take.
#[derive(Debug, Clone, Serialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
pub struct Question {
    #[serde(skip)]
    pub(crate) message: String,
    /// The question itself, without the names of options.
    pub(crate) text: String,
    pub(crate) answers: Vec<Answer>,
}

/// An answer sets one of the reader's options to a value.
#[derive(Debug, Clone, Serialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
pub(crate) struct Answer {
    pub(crate) label: String,
    pub(crate) option: &'static str,
    pub(crate) value: String,
}

impl Error {
    pub(crate) fn asking(text: String, answers: Vec<Answer>) -> Self {
        let spell = |each: &Answer| format!("{}: {}", each.option, quoted(&each.value));
        let options = some_of(answers.iter().map(spell), "or");
        Self::Ambiguous(Question { message: format!("{text}; give {options}"), text, answers })
    }
}

/// One thing wrong with a model, and where it is.
#[derive(Debug, Clone, Serialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
pub struct Fault {
    pub(crate) message: String,
    pub(crate) state: Option<String>,
    pub(crate) action: Option<String>,
    /// Whether scaling the probabilities to sum to 1 would mend it.
    pub(crate) normalisable: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) place: Option<Place>,
}

/// Where a mistake is in a model's formulas.
#[derive(Debug, Clone, Serialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
pub(crate) struct Place {
    /// Such as `cost`, `next.stock` or `actions.order[1]`.
    pub(crate) field: String,
    /// The first character, from 0, and the one after the last, as JavaScript counts them.
    pub(crate) span: [usize; 2],
}

impl Fault {
    pub(crate) fn new(message: String) -> Self {
        Self { message, state: None, action: None, normalisable: false, place: None }
    }
}

impl std::fmt::Display for Fault {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str(&self.message)
    }
}

impl From<Fault> for Error {
    fn from(fault: Fault) -> Self {
        Self::Model(vec![fault])
    }
}

fn summarise(faults: &[Fault]) -> String {
    match faults {
        [] => "the model is not valid".into(),
        [only] => only.message.clone(),
        [first, ..] => format!("{first} (and there are more faults)"),
    }
}

/// The start of a user's text, short enough for a message.
pub(crate) fn excerpt(text: &str) -> String {
    match text.char_indices().nth(80) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.into(),
    }
}

/// A user's text in quotation marks.
pub(crate) fn quoted(text: &str) -> String {
    format!("\"{}\"", excerpt(text))
}

/// A list in words, such as "a, b and c". A long one gives its first few, and counts the rest.
pub(crate) fn some_of(items: impl ExactSizeIterator<Item = String>, joint: &str) -> String {
    const MOST: usize = 5;
    let count = items.len();
    let mut shown: Vec<String> = items.take(if count > MOST { MOST - 1 } else { MOST }).collect();
    let last = match count - shown.len() {
        0 => shown.pop().unwrap_or_default(),
        rest => format!("{rest} more"),
    };
    if shown.is_empty() { last } else { format!("{} {joint} {last}", shown.join(", ")) }
}

/// A number as a person would write it: a sum of 1.8 is not shown as 1.7999999999999998.
pub(crate) fn readable(number: f64) -> String {
    let rounded: f64 = format!("{number:.11e}").parse().unwrap_or(number);
    if rounded == 0.0 || (1e-6..1e15).contains(&rounded.abs()) {
        rounded.to_string()
    } else {
        format!("{rounded:e}")
    }
}
