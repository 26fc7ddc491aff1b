//! A model's methods.

use js_sys::Function;
use wasm_bindgen::prelude::*;

use super::convert::{
    Returned, argument, objective_from, options_from, policy_from, reporter, send,
};
use super::memory;
use super::stepping::{RawRun, RawSurvey};
use crate::error::{Error, Result, quoted};
use crate::io::{Format, Import};
use crate::landscape::{Axis, Survey};
use crate::mdp::{Grid, Model};

#[wasm_bindgen]
pub struct RawModel {
    model: Model,
    /// Whether the file gave rewards, which were negated.
    #[wasm_bindgen(readonly)]
    pub rewards: bool,
}

impl From<Model> for RawModel {
    fn from(model: Model) -> Self {
        Self { model, rewards: false }
    }
}

impl From<Import> for RawModel {
    fn from(Import { model, rewards }: Import) -> Self {
        Self { model, rewards }
    }
}

impl RawModel {
    /// The model, once it is known that there is memory to work on it.
    pub(super) fn ready(&self) -> Result<&Model> {
        memory::check_for(&self.model).map(|()| &self.model)
    }
}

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

    #[wasm_bindgen(js_name = fromGrid)]
    pub fn from_grid(grid: &str, discount: f64) -> Returned<Self> {
        Ok(argument::<Grid>("grid", grid)?.compile(discount)?.build()?.into())
    }

    pub fn example(name: &str, options: &str) -> Returned<Self> {
        // Room for the largest example allowed.
        memory::check(6e8)?;
        Ok(Model::example(name, &options_from(options)?)?.into())
    }

    #[wasm_bindgen(unchecked_return_type = "string[]")]
    pub fn states(&self) -> Returned {
        send(&self.model.states)
    }

    #[wasm_bindgen(unchecked_return_type = "string[]")]
    pub fn actions(&self) -> Returned {
        send(&self.model.actions)
    }

    pub fn discount(&self) -> f64 {
        self.model.discount()
    }

    #[wasm_bindgen(js_name = outcomeCount)]
    pub fn outcome_count(&self) -> usize {
        self.model.to.len()
    }

    #[wasm_bindgen(unchecked_return_type = "Transition[]")]
    pub fn transitions(&self, first: usize, count: usize) -> Returned {
        send(&self.model.transitions(first).take(count).collect::<Vec<_>>())
    }

    #[wasm_bindgen(js_name = uniformPolicy, unchecked_return_type = "Matrix")]
    pub fn uniform_policy(&self) -> Returned {
        send(&self.ready()?.tabulate(&crate::mdp::uniform_policy(&self.model.choices)))
    }

    #[wasm_bindgen(js_name = toJson)]
    pub fn to_json(&self) -> Returned<String> {
        Ok(memory::check_for_text(&self.model, 70).map(|()| self.model.to_json())?)
    }

    #[wasm_bindgen(js_name = toCsv)]
    pub fn to_csv(&self) -> Returned<String> {
        Ok(memory::check_for_text(&self.model, 10).map(|()| self.model.to_csv())?)
    }

    #[wasm_bindgen(unchecked_return_type = "Evaluation")]
    pub fn evaluate(&self, objective: &str, policy: &str) -> Returned {
        send(&self.ready()?.evaluate(&objective_from(objective)?, &policy_from(policy)?)?)
    }

    #[wasm_bindgen(unchecked_return_type = "Solution")]
    pub fn solve(&self, objective: &str, options: &str, progress: Option<Function>) -> Returned {
        let (objective, options) = (objective_from(objective)?, options_from(options)?);
        send(&self.ready()?.solve_reporting(&objective, &options, &mut reporter(progress))?)
    }

    #[wasm_bindgen(unchecked_return_type = "Simulation")]
    pub fn simulate(&self, policy: &str, options: &str) -> Returned {
        // Room for the costs of the most episodes allowed.
        memory::check(1e8)?;
        send(&self.ready()?.simulate(&policy_from(policy)?, &options_from(options)?)?)
    }

    #[wasm_bindgen(unchecked_return_type = "Landscape")]
    pub fn landscape(&self, objective: &str, options: &str) -> Returned {
        send(&self.ready()?.landscape(&objective_from(objective)?, &options_from(options)?)?)
    }

    pub fn survey(&self, objective: &str, options: &str) -> Returned<RawSurvey> {
        Ok(Survey::new(self.ready()?, &objective_from(objective)?, &options_from(options)?)?.into())
    }

    pub fn train(&self, objective: &str, options: &str) -> Returned<RawRun> {
        Ok(self.ready()?.train(&objective_from(objective)?, &options_from(options)?)?.into())
    }

    #[wasm_bindgen(unchecked_return_type = "StateDetail")]
    pub fn inspect(&self, objective: &str, policy: &str, state: &str) -> Returned {
        send(&self.ready()?.inspect(&objective_from(objective)?, &policy_from(policy)?, state)?)
    }

    #[wasm_bindgen(js_name = suggestAxes, unchecked_return_type = "Axis[]")]
    pub fn suggest_axes(&self, objective: &str, policy: &str) -> Returned {
        send(&self.ready()?.suggest_axes(&objective_from(objective)?, &policy_from(policy)?)?)
    }

    #[wasm_bindgen(js_name = slicePath, unchecked_return_type = "SlicePath")]
    pub fn slice_path(&self, objective: &str, axes: &str, options: &str) -> Returned {
        let axes: Vec<Axis> = argument("axes", axes)?;
        send(&self.ready()?.slice_path(
            &objective_from(objective)?,
            &axes,
            &options_from(options)?,
        )?)
    }
}

#[wasm_bindgen(unchecked_return_type = "Format")]
pub fn recognise(text: &str) -> Returned {
    send(Format::of(text))
}
