//! A system as it is written in a model's file.
//!
//! It is read from a JSON value by hand, so that a number may stand for a formula or a parameter, and
//! each mistake names its field.

use serde_json::{Map, Value, json};

use super::compile::Compiled;
use super::expand::expand;
use crate::error::{Error, Result, excerpt, readable};
use crate::limits::NAMES;
use crate::mdp::{Builder, Layout};
use crate::settings::mismatch;

type Named<T> = Vec<(String, T)>;

/// A model as formulas.
#[derive(Clone)]
pub(crate) struct Formulas {
    pub(crate) name: Option<String>,
    pub(crate) discount: f64,
    pub(crate) average: bool,
    pub(crate) horizon: Option<usize>,
    pub(crate) layout: Option<Layout>,
    pub(crate) system: System,
}

#[derive(Clone)]
pub(crate) struct System {
    pub(super) parameters: Named<Parameter>,
    pub(super) start: Named<String>,
    pub(super) actions: Named<Action>,
    pub(super) noise: Named<String>,
    pub(super) next: Named<String>,
    pub(super) cost: Option<String>,
    pub(super) end: Option<String>,
    pub(super) end_cost: Option<String>,
    pub(super) final_cost: Option<String>,
}

#[derive(Clone, Copy)]
pub(super) struct Parameter {
    pub(super) value: f64,
    min: Option<f64>,
    max: Option<f64>,
    /// How far apart the notches of its slider are.
    step: Option<f64>,
}

#[derive(Clone)]
pub(super) enum Action {
    /// The whole numbers between two formulas.
    Range([String; 2]),
    /// Each choice, with the condition on which it is offered.
    Choices(Named<String>),
}

/// The object `value`, whose keys must be among `known`.
fn fields<'a>(field: &str, value: &'a Value, known: &[&str]) -> Result<&'a Map<String, Value>> {
    let object = value.as_object().ok_or_else(|| mismatch(field, "an object", value))?;
    match object.keys().find(|key| !known.contains(&key.as_str())) {
        None => Ok(object),
        Some(key) => Err(Error::Format(message!(
            UnknownOption,
            "{field} has no field {found:?}; it takes {known}",
            field,
            found = key,
            known = known.join(", ")
        ))),
    }
}

fn named<T>(field: &str, value: &Value, read: fn(&str, &Value) -> Result<T>) -> Result<Named<T>> {
    let object = value.as_object().ok_or_else(|| mismatch(field, "an object", value))?;
    NAMES.check(&[object.len()])?;
    let mut pairs = Vec::new();
    for (name, value) in object {
        pairs.push((name.clone(), read(&format!("{field}.{}", excerpt(name)), value)?));
    }
    Ok(pairs)
}

fn formula(field: &str, value: &Value) -> Result<String> {
    match value {
        Value::String(text) => Ok(text.clone()),
        Value::Number(number) => Ok(number.to_string()),
        _ => Err(mismatch(field, "a formula in quotes", value)),
    }
}

fn number(field: &str, value: &Value) -> Result<f64> {
    value.as_f64().ok_or_else(|| mismatch(field, "a finite number", value))
}

fn object<T>(pairs: &Named<T>, write: fn(&T) -> Value) -> Value {
    let mut object = Map::new();
    for (name, value) in pairs {
        object.insert(name.clone(), write(value));
    }
    object.into()
}

fn texts(pairs: &Named<String>) -> Value {
    object(pairs, |text| text.as_str().into())
}

impl Parameter {
    fn read(field: &str, given: &Value) -> Result<Self> {
        if let Some(value) = given.as_f64() {
            return Ok(Self { value, min: None, max: None, step: None });
        }
        let object = fields(field, given, &["value", "min", "max", "step"])?;
        let part = |key: &str| number(&format!("{field}.{key}"), &given[key]);
        let optional = |key: &str| object.get(key).map(|_| part(key)).transpose();
        let (min, max, step) = (optional("min")?, optional("max")?, optional("step")?);
        Ok(Self { value: part("value")?, min, max, step })
    }

    fn write(&self) -> Value {
        let mut parameter = json!({ "value": self.value });
        for (key, number) in [("min", self.min), ("max", self.max), ("step", self.step)] {
            if let Some(number) = number {
                parameter[key] = number.into();
            }
        }
        parameter
    }

    /// What is wrong with it, if anything is.
    pub(super) fn flaw(&self) -> Option<String> {
        let (wanted, bound, found) = match *self {
            Self { min: Some(min), max: Some(max), .. } if max < min => {
                ("max must be at least", min, max)
            }
            Self { value, min: Some(min), .. } if value < min => {
                ("it must be at least its min,", min, value)
            }
            Self { value, max: Some(max), .. } if value > max => {
                ("it must be at most its max,", max, value)
            }
            Self { step: Some(step), .. } if step <= 0.0 => ("step must be above", 0.0, step),
            _ => return None,
        };
        Some(format!("{wanted} {}, but found {}", readable(bound), readable(found)))
    }
}

impl Action {
    fn read(field: &str, value: &Value) -> Result<Self> {
        match value {
            Value::Array(ends) if ends.len() == 2 => {
                let end = |at: usize| formula(&format!("{field}[{at}]"), &ends[at]);
                Ok(Self::Range([end(0)?, end(1)?]))
            }
            Value::Object(_) => Ok(Self::Choices(named(field, value, formula)?)),
            _ => {
                let wanted = "two formulas, as in [\"0\", \"5\"], or choices with their conditions, \
                              as in {\"stop\": \"1\", \"go\": \"x < 5\"}";
                Err(mismatch(field, wanted, value))
            }
        }
    }
}

impl System {
    pub(crate) fn read(given: &Value) -> Result<Self> {
        const FIELDS: [&str; 9] = [
            "parameters",
            "start",
            "actions",
            "noise",
            "next",
            "cost",
            "end",
            "endCost",
            "finalCost",
        ];
        let (object, empty) = (fields("system", given, &FIELDS)?, Value::Object(Map::new()));
        let or_empty = |key: &str| object.get(key).unwrap_or(&empty);
        let optional = |key: &str| object.get(key).map(|value| formula(key, value)).transpose();
        let system = Self {
            parameters: named("parameters", or_empty("parameters"), Parameter::read)?,
            start: named("start", &given["start"], formula)?,
            actions: named("actions", &given["actions"], Action::read)?,
            noise: named("noise", or_empty("noise"), formula)?,
            next: named("next", &given["next"], formula)?,
            cost: optional("cost")?,
            end: optional("end")?,
            end_cost: optional("endCost")?,
            final_cost: optional("finalCost")?,
        };
        let in_actions = system.actions.iter().map(|(_, action)| match action {
            Action::Range(_) => 1,
            Action::Choices(choices) => 1 + choices.len(),
        });
        let others = system.parameters.len() + system.start.len() + system.noise.len();
        NAMES.check(&[others + in_actions.sum::<usize>()])?;
        Ok(system)
    }

    pub(crate) fn write(&self) -> Value {
        let mut system = json!({
            "parameters": object(&self.parameters, Parameter::write),
            "start": texts(&self.start),
            "actions": object(&self.actions, |action| match action {
                Action::Range(ends) => json!(ends),
                Action::Choices(choices) => texts(choices),
            }),
            "noise": texts(&self.noise),
            "next": texts(&self.next),
        });
        let optional = [&self.cost, &self.end, &self.end_cost, &self.final_cost];
        for (key, text) in ["cost", "end", "endCost", "finalCost"].into_iter().zip(optional) {
            if let Some(text) = text {
                system[key] = text.as_str().into();
            }
        }
        system
    }
}

impl Formulas {
    pub(crate) fn set(&mut self, name: &str, value: f64) -> Result<()> {
        let parameters = &mut self.system.parameters;
        if let Some((_, parameter)) = parameters.iter_mut().find(|(other, _)| other == name) {
            parameter.value = value;
            return Ok(());
        }
        let names: Vec<&str> = parameters.iter().map(|(name, _)| name.as_str()).collect();
        let has = if names.is_empty() { "none".into() } else { excerpt(&names.join(", ")) };
        Err(Error::Argument(message!(
            UnknownName,
            "the model has no parameter {found:?}; it has {has}",
            found = name,
            field = "parameters"
        )))
    }

    /// Sets each parameter that the object `values` names.
    pub(crate) fn set_all(&mut self, values: &Value) -> Result<()> {
        named("parameters", values, number)?
            .iter()
            .try_for_each(|(name, value)| self.set(name, *value))
    }

    pub(crate) fn expand(&self) -> Result<Builder> {
        let compiled = Compiled::new(&self.system)?;
        let model = expand(&compiled, self.discount, self.horizon)?;
        Ok(Builder {
            average: self.average,
            name: self.name.clone(),
            layout: self.layout.clone(),
            ..model
        })
    }
}
