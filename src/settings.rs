//! Named parameters with their ranges and defaults.
//!
//! Each measure, algorithm and example declares its parameters once. That one declaration checks
//! a caller's options, builds the page's controls and generates the TypeScript types.

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};

use crate::error::{Error, Result, excerpt, quoted, readable};

/// Something that can be chosen by name: an objective, an algorithm, an example.
#[derive(Debug, Clone, Serialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
pub(crate) struct Entry {
    pub(crate) name: &'static str,
    pub(crate) label: &'static str,
    pub(crate) summary: &'static str,
    pub(crate) parameters: Vec<Parameter>,
}

#[derive(Debug, Clone, Serialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
pub(crate) struct Parameter {
    name: &'static str,
    /// Empty for a parameter that the page gives no control.
    label: &'static str,
    help: &'static str,
    domain: Domain,
    /// The value that its control starts at.
    #[cfg_attr(feature = "wasm", tsify(type = "unknown"))]
    initial: Option<Value>,
    /// Whether `initial` is also what a caller gets by leaving the parameter out.
    defaults: bool,
    required: bool,
}

#[derive(Debug, Clone, Serialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
#[serde(tag = "type", rename_all = "camelCase")]
pub(crate) enum Domain {
    /// `open` says which of the two `bounds` are excluded; `slider` is the span worth dragging.
    Number {
        bounds: [f64; 2],
        open: [bool; 2],
        slider: [f64; 2],
        logarithmic: bool,
    },
    Integer {
        bounds: [f64; 2],
    },
    Choice {
        #[cfg_attr(feature = "wasm", tsify(type = "(string | number)[]"))]
        options: Vec<Value>,
        /// What the page calls each option. Empty if their own names will do.
        captions: Vec<&'static str>,
    },
    Flag,
    /// Structured data that its owner checks, with its TypeScript type.
    Data {
        typescript: &'static str,
    },
}

impl Domain {
    /// [0, 1].
    pub(crate) const FRACTION: Self = Self::interval([0.0, 1.0], [false, false], [0.0, 1.0]);
    /// (0, 1].
    pub(crate) const TAIL_MASS: Self = Self::interval([0.0, 1.0], [true, false], [0.01, 1.0]);
    /// [0, 1).
    pub(crate) const DISCOUNT: Self = Self::interval([0.0, 1.0], [false, true], [0.0, 0.99]);

    pub(crate) const fn interval(bounds: [f64; 2], open: [bool; 2], slider: [f64; 2]) -> Self {
        Self::Number { bounds, open, slider, logarithmic: false }
    }

    /// Any positive number, with a logarithmic slider.
    pub(crate) const fn positive(slider: [f64; 2]) -> Self {
        Self::Number { bounds: [0.0, 1e100], open: [true, false], slider, logarithmic: true }
    }

    pub(crate) const fn integer(least: usize, most: usize) -> Self {
        Self::Integer { bounds: [least as f64, most as f64] }
    }

    pub(crate) fn choice<T: Into<Value>>(options: impl IntoIterator<Item = T>) -> Self {
        Self::Choice { options: options.into_iter().map(Into::into).collect(), captions: vec![] }
    }

    /// Each option comes with its caption.
    pub(crate) fn captioned<'a>(pairs: impl IntoIterator<Item = (&'a str, &'static str)>) -> Self {
        let (options, captions) = pairs
            .into_iter()
            .map(|(name, caption)| (name.into(), caption))
            .unzip::<Value, _, _, _>();
        Self::Choice { options, captions }
    }

    fn admits(&self, value: &Value) -> bool {
        match self {
            Self::Number { bounds: [low, high], open, .. } => value.as_f64().is_some_and(|x| {
                (*low..=*high).contains(&x) && !(open[0] && x == *low) && !(open[1] && x == *high)
            }),
            Self::Integer { bounds: [low, high] } => {
                value.as_f64().is_some_and(|x| x.fract() == 0.0 && (*low..=*high).contains(&x))
            }
            Self::Choice { options, .. } => options.contains(value),
            Self::Flag => value.is_boolean(),
            Self::Data { .. } => true,
        }
    }

    fn describe(&self) -> String {
        match self {
            Self::Number { bounds, open, .. } => format!(
                "a number in {}{}, {}{}",
                if open[0] { '(' } else { '[' },
                readable(bounds[0]),
                readable(bounds[1]),
                if open[1] { ')' } else { ']' },
            ),
            Self::Integer { bounds: [low, high] } => format!("a whole number from {low} to {high}"),
            Self::Choice { options, .. } => format!("one of {}", list(options)),
            Self::Flag => "true or false".into(),
            Self::Data { typescript } => (*typescript).into(),
        }
    }

    pub(crate) fn check(&self, name: &str, value: &Value) -> Result<()> {
        if self.admits(value) { Ok(()) } else { Err(mismatch(name, &self.describe(), value)) }
    }
}

impl Parameter {
    /// An optional parameter with no default: its owner decides what its absence means.
    pub(crate) fn new(name: &'static str, domain: Domain, help: &'static str) -> Self {
        Self { name, label: "", help, domain, initial: None, defaults: false, required: false }
    }

    /// Gives the parameter a control on the page.
    pub(crate) fn label(self, label: &'static str) -> Self {
        Self { label, ..self }
    }

    pub(crate) fn default(self, value: impl Into<Value>) -> Self {
        Self { defaults: true, ..self.suggest(value) }
    }

    /// Starts the parameter's control at `value`, without making that the default.
    pub(crate) fn suggest(self, value: impl Into<Value>) -> Self {
        Self { initial: Some(value.into()), ..self }
    }

    /// Callers must give the parameter; its control starts at `suggestion`.
    pub(crate) fn required(self, suggestion: impl Into<Value>) -> Self {
        Self { required: true, ..self.suggest(suggestion) }
    }

    pub(crate) fn seed() -> Self {
        let help = "Seeds the random numbers. Without it one is drawn and reported.";
        Self::new("seed", Domain::integer(0, u32::MAX as usize), help)
    }
}

impl Entry {
    /// The options that the entry's controls start at, with its name under `tag`.
    pub(crate) fn suggestion(&self, tag: &str) -> Value {
        let initial =
            |parameter: &Parameter| Some((parameter.name.into(), parameter.initial.clone()?));
        let named = [(tag.to_owned(), self.name.into())];
        Value::Object(named.into_iter().chain(self.parameters.iter().filter_map(initial)).collect())
    }

    /// Checks `options` against the parameters and fills in the defaults.
    pub(crate) fn read(&self, options: &Value) -> Result<Settings> {
        self.read_apart_from(options, "")
    }

    fn read_apart_from(&self, options: &Value, tag: &str) -> Result<Settings> {
        let owner = self.name;
        let given = options
            .as_object()
            .ok_or_else(|| mismatch(&format!("the options of {owner}"), "an object", options))?;
        let names = || self.parameters.iter().map(|parameter| parameter.name);
        let known = |key: &str| (key == tag && !tag.is_empty()) || names().any(|name| name == key);
        if let Some(key) = given.keys().find(|key| !known(key)) {
            let takes = if self.parameters.is_empty() { "none".into() } else { list(names()) };
            let key = quoted(key);
            return Err(Error::Argument(format!("{owner} has no option {key}; it takes {takes}")));
        }
        let mut settings = Map::new();
        for Parameter { name, domain, initial, defaults, required, .. } in &self.parameters {
            if let Some(value) = given.get(*name) {
                domain.check(name, value)?;
                settings.insert((*name).into(), value.clone());
            } else if *required {
                return Err(Error::Argument(format!(
                    "{owner} needs {name}, {}",
                    domain.describe()
                )));
            } else if let (true, Some(value)) = (defaults, initial) {
                settings.insert((*name).into(), value.clone());
            }
        }
        Ok(Settings(settings))
    }
}

/// An entry with the function that builds what it names.
pub(crate) struct Registered<Build> {
    pub(crate) entry: Entry,
    pub(crate) build: Build,
}

/// The member of `registry` that is called `name`. `field` says where the name came from.
pub(crate) fn find<'a, Build>(
    registry: &'a [Registered<Build>],
    field: &str,
    name: &Value,
) -> Result<&'a Registered<Build>> {
    registry.iter().find(|member| name == member.entry.name).ok_or_else(|| {
        let names = list(registry.iter().map(|member| member.entry.name));
        mismatch(field, &format!("one of {names}"), name)
    })
}

/// The member that the field `tag` of `options` names, with the other fields as its settings.
pub(crate) fn select<'a, Build>(
    registry: &'a [Registered<Build>],
    tag: &str,
    options: &Value,
) -> Result<(&'a Registered<Build>, Settings)> {
    let member = find(registry, tag, &options[tag])?;
    Ok((member, member.entry.read_apart_from(options, tag)?))
}

/// Options that have passed their entry's checks.
///
/// The accessors without an `Option` are for parameters that are required or have a default.
#[derive(Debug, Clone, Serialize)]
pub(crate) struct Settings(Map<String, Value>);

impl Settings {
    pub(crate) fn get(&self, name: &str) -> Option<&Value> {
        self.0.get(name)
    }

    pub(crate) fn optional_number(&self, name: &str) -> Option<f64> {
        self.get(name)?.as_f64()
    }

    pub(crate) fn number(&self, name: &str) -> f64 {
        self.optional_number(name).expect("a declared number with a default")
    }

    pub(crate) fn optional_count(&self, name: &str) -> Option<usize> {
        self.optional_number(name).map(|count| count as usize)
    }

    pub(crate) fn count(&self, name: &str) -> usize {
        self.number(name) as usize
    }

    pub(crate) fn flag(&self, name: &str) -> bool {
        self.get(name).is_some_and(|value| value == true)
    }

    /// A `Domain::Choice` among words.
    pub(crate) fn word(&self, name: &str) -> &str {
        self.get(name).and_then(Value::as_str).expect("a declared choice with a default")
    }

    /// A `Domain::Data` parameter, if it was given.
    pub(crate) fn data<T: DeserializeOwned>(&self, name: &str) -> Result<Option<T>> {
        self.get(name).map(|value| read_data(name, value)).transpose()
    }

    /// The seed that was given, or a fresh one.
    pub(crate) fn seed(&self) -> Result<u32> {
        match self.optional_number("seed") {
            Some(seed) => Ok(seed as u32),
            None => getrandom::u32().map_err(|cause| {
                Error::Argument(format!("seed is needed, since none can be drawn here: {cause}"))
            }),
        }
    }
}

/// Reads the structured argument `name`. An error gives the path to the part that is wrong.
pub(crate) fn read_data<T: DeserializeOwned>(name: &str, value: &Value) -> Result<T> {
    serde_path_to_error::deserialize(value).map_err(|error| Error::Argument(explain(name, &error)))
}

/// A deserialiser's complaint about something inside `name`, in the words of JSON.
pub(crate) fn explain(name: &str, error: &serde_path_to_error::Error<serde_json::Error>) -> String {
    let path = match error.path().to_string().as_str() {
        "." | "?" => name.into(),
        path if path.starts_with('[') => format!("{name}{path}"),
        path => format!("{name}.{}", path.trim_end_matches(".?")),
    };
    let cause: String = error.inner().to_string().chars().take(300).collect();
    let cause = cause.replace("expected f64", "expected a finite number");
    format!("{}: {}", excerpt(&path), cause.replace("expected a sequence", "expected an array"))
}

pub(crate) fn mismatch(name: &str, expected: &str, found: &Value) -> Error {
    let found = if *found == json!(null) { "nothing".into() } else { excerpt(&found.to_string()) };
    Error::Argument(format!("{name} must be {expected}, but found {found}"))
}

fn list<T: ToString>(items: impl IntoIterator<Item = T>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}
