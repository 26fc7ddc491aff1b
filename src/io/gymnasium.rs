//! Gymnasium's transition tables: `P[state][action]` lists (probability, next, reward, terminated).
//!
//! A terminated transition ends the episode whatever the table lists for the state it enters, so
//! it leads to an added terminal state instead.

use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

use super::formats::{Format, starts_as_json};
use super::{
    Import, ImportSettings, Pairs, Report, accept, import_options, order_if_integers, parse_json,
    without_position,
};
use crate::error::{Error, Result, excerpt, quoted};
use crate::limits;
use crate::mdp::{Builder, Model, Names};

pub(super) const FORMAT: Format = Format {
    name: "gymnasium",
    is_table: true,
    recognises: starts_as_json,
    read: Model::read_gymnasium,
};

const END: &str = "end";

#[derive(Deserialize)]
#[serde(expecting = "[probability, next state, reward, terminated]")]
struct Listed(f64, Id, f64, Flag);

/// Python writes an id as an integer, but after a trip through NumPy as `3.0`.
#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a state's id")]
enum Id {
    Number(f64),
    Name(String),
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected true or false")]
enum Flag {
    Boolean(bool),
    Number(f64),
}

impl Model {
    /// Reads `text`, which is Gymnasium's `env.unwrapped.P` as JSON. Rewards become negative costs.
    /// `options` are [`ImportOptions`](crate::ImportOptions), or the same as JSON.
    ///
    /// # Errors
    ///
    /// [`Error::Format`](crate::Error::Format) if the text cannot be read, [`Error::Model`](crate::Error::Model)
    /// if the model breaks the rules, and [`Error::Limit`](crate::Error::Limit) if it is too large.
    /// [`Error::Argument`](crate::Error::Argument) for a bad option.
    ///
    /// # Examples
    ///
    /// ```
    /// # use riskgrad::*;
    /// let model = Model::from_gymnasium("[[[[1, 0, 5, true]]]]", &ImportOptions::new(0.9))?;
    /// assert_eq!(model.solve(&Objective::mean(), &SolveOptions::new())?.value, -5.0);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn from_gymnasium(text: &str, options: &Value) -> Result<Self> {
        Ok(Self::read_gymnasium(text, options, &mut |_| {})?.model)
    }

    pub(crate) fn read_gymnasium(text: &str, options: &Value, report: Report) -> Result<Import> {
        let settings: ImportSettings = import_options().read(options)?;
        let mut table = members("P", accept(text)?)?;
        limits::STATES.check(&[table.len()])?;
        if table.is_empty() {
            return Err(Error::Format("the table has no states".into()));
        }
        order_if_integers(&mut table, |(name, _)| name);
        let place = |state: &str| format!("P[{}]", excerpt(state));
        let by_action = |(state, text): &(String, &'_ RawValue)| -> Result<Vec<String>> {
            let choices = members(&place(state), text.get()).map_err(without_position)?;
            Ok(choices.into_iter().map(|(action, _)| action).collect())
        };
        let mut actions = indexmap::IndexSet::new();
        for state in &table {
            actions.extend(by_action(state)?);
        }
        let mut actions: Vec<String> = actions.into_iter().collect();
        order_if_integers(&mut actions, String::as_str);

        let states = Names::declare("states", table.iter().map(|(name, _)| name))?;
        let mut model =
            Builder::new(settings.discount, states, Names::declare("actions", actions)?);
        let end = table.len();
        for (from, (state, text)) in table.iter().enumerate() {
            if from % 4096 == 0 {
                report(from as f64 / table.len() as f64);
            }
            for (action, text) in members(&place(state), text.get())? {
                let place = format!("{}[{}]", place(state), excerpt(&action));
                let outcomes: Vec<Listed> =
                    parse_json(&place, text.get()).map_err(without_position)?;
                limits::OUTCOMES.check(&[model.outcomes.len() + outcomes.len()])?;
                let action = model.actions.intern(&action) as usize;
                for Listed(probability, next, reward, terminated) in outcomes {
                    let to = match terminated {
                        Flag::Boolean(true) | Flag::Number(1.0) => end,
                        Flag::Boolean(false) | Flag::Number(0.0) => {
                            model.state(&place, &next.into_name())?
                        }
                        Flag::Number(other) => {
                            let found = quoted(&other.to_string());
                            return Err(Error::Format(format!(
                                "{place}: terminated must be true or false, but found {found}"
                            )));
                        }
                    };
                    model.add(from, action, to, probability, 0.0 - reward);
                }
            }
        }
        if model.outcomes.iter().any(|outcome| outcome.to as usize == end) {
            let mut name = END.to_string();
            while model.states.find(&name).is_some() {
                name.push('_');
            }
            model.states.intern(&name);
            model.start.push(0.0);
            model.state_cost.push(0.0);
        }
        settings.apply(&mut model, table.len())?;
        Ok(Import::new(model.build()?, true))
    }
}

impl Id {
    fn into_name(self) -> String {
        match self {
            Self::Number(number) => number.to_string(),
            Self::Name(name) => name,
        }
    }
}

/// The entries of a dict, or of a list under their indices.
fn members<'a>(place: &str, text: &'a str) -> Result<Vec<(String, &'a RawValue)>> {
    if text.trim_start().starts_with('[') {
        let list: Vec<&RawValue> = parse_json(place, text)?;
        return Ok(list.into_iter().enumerate().map(|(at, item)| (at.to_string(), item)).collect());
    }
    parse_json(place, text).map(|Pairs(entries)| entries)
}
