//! A model from dense arrays, as pymdptoolbox, QuantEcon and NumPy hold it.

mod array;
#[cfg(feature = "python")]
pub(super) mod dense;
pub(super) mod nested;
pub(super) mod npz;
mod roles;
#[cfg(feature = "python")]
pub(super) mod sparse;

use serde_json::{Value, json};

pub(super) use self::array::Array;
use self::roles::Transitions;
pub(super) use self::roles::{POLICY, prefer};
use super::build::{
    Import, ImportOptions, ImportSettings, import_options, probabilities, read_options,
};
use super::json::is_named;
use super::text::ids::whole_number;
use super::text::json::{after, values_of};
use super::text::{Report, accept, plural};
use crate::error::{Error, Result, quoted, some_of};
use crate::limits;
use crate::mdp::{Builder, Model, Names};
use crate::settings::{Domain, Entry, ToJson, choices, settings};

pub(super) fn read(text: &str, options: &Value, report: Report) -> Result<Import> {
    nested::read(accept(text)?)?.into_import(options, report)
}

/// Whether an object has a three-deep list of numbers under a name. A Gymnasium table's lists are under
/// numbers, or hold names and flags.
pub(super) fn recognises(text: &str) -> bool {
    if after(text, "{").is_none() || is_named(text) {
        return false;
    }
    let within = |text, depth| (0..depth).try_fold(text, |rest, _| after(rest, "["));
    let holds_numbers = |(at, _): (usize, &str)| {
        within(&text[at + 1..], 3).is_some_and(|list| {
            let key = text[..at].rsplit('"').nth(1).unwrap_or_default();
            let (row, rest) = list.split_at(list.find([']', '[', '{']).unwrap_or(list.len()));
            let cells: Vec<&str> = row.split(',').take(5).map(str::trim).collect();
            let is_outcome = matches!(cells[..], [_, next, _, flag]
                if ["true", "false"].contains(&flag) || next.starts_with('"') && !flag.starts_with('"'));
            !rest.starts_with(['[', '{']) && !is_outcome && whole_number(key).is_none() && !["policies", "rules"].contains(&key)
        })
    };
    values_of(text, "\"transitions\"").any(|value| within(value, 2).is_some())
        || text.match_indices(':').any(holds_numbers)
}

choices! {
    /// The order of the axes of an array of transitions.
    pub enum Axes {
        /// P\[a\]\[s\]\[s′\], as in pymdptoolbox.
        ActionFirst = "ass",
        /// P\[s\]\[a\]\[s′\], as in QuantEcon.
        StateFirst = "sas",
    }
}

settings! {
    struct ArraysSettings for ImportOptions {
        import: ImportSettings = ImportSettings::parameters(),
        /// The order of the transitions' axes. It is needed only with as many actions as states.
        axes: Option<Axes> = Domain::choice(Axes::WORDS).optional() => axes(Axes),
        /// The name of the array of transitions, if the reader cannot tell.
        transitions: Option<String> = Domain::data("string").optional() => transitions(&str),
        /// The name of the array of rewards, if the reader cannot tell.
        rewards: Option<String> = Domain::data("string").optional() => rewards(&str),
        /// The name of the array of costs, if the reader cannot tell.
        costs: Option<String> = Domain::data("string").optional() => costs(&str),
    }
}

pub(crate) fn arrays_options() -> Entry {
    Entry { name: "arrays", parameters: ArraysSettings::parameters(), ..import_options() }
}

/// The options that a file may give itself.
const OPTIONS: [&str; 4] = ["discount", "horizon", "start", "axes"];
/// The discount's other names. The second is QuantEcon's.
const DISCOUNTS: [&str; 2] = ["gamma", "beta"];

/// What a file of arrays holds.
pub(super) struct Bundle<'a> {
    pub(super) arrays: Vec<Array<'a>>,
    /// The names of what are not arrays of numbers.
    pub(super) others: Vec<String>,
    /// Those of the others that are arrays of text, as the columns of a log may be.
    pub(super) texts: Vec<Array<'a>>,
    options: Value,
}

impl Default for Bundle<'_> {
    fn default() -> Self {
        Self { arrays: Vec::new(), others: Vec::new(), texts: Vec::new(), options: json!({}) }
    }
}

impl<'a> Bundle<'a> {
    /// Adds an array. A single number may be one of the file's options.
    fn add(&mut self, array: Array<'a>) -> Result<()> {
        limits::ARRAYS.check(&[self.arrays.len() + 1])?;
        let name = array.name.to_ascii_lowercase();
        let is_discount = DISCOUNTS.contains(&name.as_str());
        let name = if is_discount { "discount" } else { &name };
        let is_number = array.shape.is_empty() || array.shape == [1] && name != "start";
        if !is_number || !OPTIONS.contains(&name) || is_discount && self.options.get(name).is_some()
        {
            self.arrays.push(array);
            return Ok(());
        }
        let number = array.entries()?.at([0; 3]);
        self.options[name] =
            if name == "start" { number.to_string().into() } else { number.to_json() };
        Ok(())
    }

    /// The caller's `options` replace the file's own.
    fn into_import(self, options: &Value, report: Report) -> Result<Import> {
        let mut merged = options.clone();
        if let (Some(fields), Some(own)) = (merged.as_object_mut(), self.options.as_object()) {
            for (name, value) in own {
                fields.entry(name).or_insert(value.clone());
            }
        }
        let mut settings: ArraysSettings = read_options(&arrays_options(), &merged)?;
        let kernel = self.transitions(&settings)?;
        let (payoffs, rewards) = self.payoffs(&settings, &kernel)?;
        // States are named by numbers, so any other name can be an array's.
        let start = match &settings.import.start {
            None => self.start(kernel.states, &[payoffs])?,
            Some(given) => given
                .as_str()
                .filter(|name| whole_number(name).is_none())
                .and_then(|name| self.find(name)),
        };
        if let Some(array) = start {
            let [count] = array.shape[..] else {
                return Err(Error::Format(format!(
                    "start must be one list, but found {}",
                    array.describe()
                )));
            };
            settings.import.start = Some(array.entries()?.row(0, count).to_json());
        }

        let mut model = kernel.outcomes(settings.import.discount, report)?;
        kernel.pay(&mut model, payoffs, rewards)?;
        let sense = if rewards { "rewards" } else { "costs" };
        model.notes = self.notes(&[
            (Some(kernel.array), "transitions"),
            (Some(payoffs), sense),
            (start, "start"),
        ]);
        if !payoffs.is_payoff() && settings.rewards.is_none() && settings.costs.is_none() {
            model.notes.push(format!(
                "If {} holds costs, put \"cost\" in its name.",
                quoted(&payoffs.name)
            ));
        }
        probabilities::tidy(&mut model);
        probabilities::note_terminal(&mut model, std::iter::empty());
        settings.import.apply(&mut model, kernel.states)?;
        let has_start = start.is_some() || self.options.get("start").is_some();
        Ok(Import::table(model.build()?, rewards, has_start))
    }

    /// Which array was taken for each of the `roles`, unless it is named so, and which were left.
    fn notes(&self, roles: &[(Option<&Array>, &str)]) -> Vec<String> {
        let taken = || roles.iter().filter_map(|&(array, role)| Some((&array?.name, role)));
        let guessed: Vec<String> = taken()
            .filter(|(name, role)| name != role)
            .map(|(name, role)| format!("{} as the {role}", quoted(name)))
            .collect();
        let names = self.arrays.iter().map(|array| &array.name).chain(&self.others);
        let left: Vec<&String> =
            names.filter(|name| taken().all(|(used, _)| used != *name)).collect();
        let mut notes = Vec::new();
        if !guessed.is_empty() {
            notes.push(format!("The model has {}.", some_of(guessed.into_iter(), "and")));
        }
        if let count @ 1.. = left.len() {
            let names = some_of(left.into_iter().map(|name| quoted(name)), "and");
            notes.push(format!("{names} {} no part of the model.", plural(count, "is", "are")));
        }
        notes
    }
}

/// A model without outcomes, whose states and actions are named by their index.
fn numbered(discount: f64, states: usize, actions: usize) -> Result<Builder> {
    limits::STATES.check(&[states])?;
    limits::POLICY_ENTRIES.check(&[states, actions])?;
    let names = |what, count: usize| Names::declare(what, (0..count).map(|at| at.to_string()));
    Ok(Builder::new(discount, names("states", states)?, names("actions", actions)?))
}

impl Transitions<'_> {
    fn place(&self, state: usize, action: usize, to: usize) -> [usize; 3] {
        if self.axes == Axes::ActionFirst { [action, state, to] } else { [state, action, to] }
    }

    /// A model with an outcome for each entry that is not 0, as yet without costs.
    fn outcomes(&self, discount: f64, report: Report) -> Result<Builder> {
        let Self { states, actions, .. } = *self;
        let mut model = numbered(discount, states, actions)?;
        let entries = self.array.entries()?;
        for state in 0..states {
            if state % 64 == 0 {
                report(state as f64 / states as f64);
            }
            for action in 0..actions {
                for to in 0..states {
                    let probability = entries.at(self.place(state, action, to));
                    if probability != 0.0 {
                        model.add(state, action, to, probability, 0.0);
                    }
                }
                limits::OUTCOMES.check(&[model.outcomes.len()])?;
            }
        }
        Ok(model)
    }

    /// Gives the outcomes their costs. An array over the states alone gives those their own.
    fn pay(&self, model: &mut Builder, payoffs: &Array, rewards: bool) -> Result<()> {
        let entries = payoffs.entries()?;
        let cost = |place| if rewards { 0.0 - entries.at(place) } else { entries.at(place) };
        if payoffs.shape.len() == 1 {
            model.state_cost = (0..self.states).map(|state| cost([state, 0, 0])).collect();
            return Ok(());
        }
        for outcome in &mut model.outcomes {
            let [state, action, to] =
                [outcome.from, outcome.action, outcome.to].map(|at| at as usize);
            outcome.cost = cost(match payoffs.shape.len() {
                2 => [state, action, 0],
                _ => self.place(state, action, to),
            });
        }
        Ok(())
    }
}

impl Model {
    /// Reads arrays from `text`, a JSON object with `transitions` and `rewards` or `costs` as nested
    /// lists. Arrays under other names are found by their shapes. `options` are
    /// [`ImportOptions`](crate::ImportOptions), or the same as JSON.
    ///
    /// # Errors
    ///
    /// As [`from_csv`](Self::from_csv). [`Error::Ambiguous`](crate::Error::Ambiguous) if the order of the
    /// axes or the role of an array is needed.
    ///
    /// # Examples
    ///
    /// ```
    /// # use riskgrad::*;
    /// let model = Model::from_arrays(r#"{ "transitions": [[[1]]], "costs": [3] }"#, &ImportOptions::new(0.5))?;
    /// assert!((model.solve(&Objective::mean(), &SolveOptions::new())?.value - 6.0).abs() < 1e-8);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn from_arrays(text: &str, options: &Value) -> Result<Self> {
        Ok(read(text, options, &mut |_| {})?.model)
    }

    /// As [`from_arrays`](Self::from_arrays), from the `bytes` of NumPy's `.npz` file.
    ///
    /// # Errors
    ///
    /// As [`from_arrays`](Self::from_arrays).
    ///
    /// # Examples
    ///
    /// ```no_run
    /// # use riskgrad::*;
    /// let model = Model::from_npz(&std::fs::read("dynamics.npz")?, &ImportOptions::new(1.0))?;
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn from_npz(bytes: &[u8], options: &Value) -> Result<Self> {
        Ok(Import::from_npz(bytes, options, &mut |_| {})?.model)
    }
}

impl Import {
    pub(crate) fn from_npz(bytes: &[u8], options: &Value, report: Report) -> Result<Self> {
        npz::read(bytes)?.into_import(options, report)
    }
}
