//! Sampled episodes, with all their steps if those are wanted.

use numpy::IntoPyArray;
use pyo3::prelude::*;
use pyo3::types::PyDict;

use super::call::{Callback, call, send, stop};
use super::model::RawModel;
use super::plan::with_policy;
use crate::bindings::arguments::options_from;
use crate::limits::KEPT_STEPS;
use crate::mdp::Event;

#[derive(Default)]
struct Record {
    /// By episode: its first state, where its steps end, and its last cost, which is NaN if it was cut short.
    first: Vec<u32>,
    ends: Vec<usize>,
    last_cost: Vec<f64>,
    /// By step.
    outcomes: Vec<u32>,
}

impl Record {
    fn add(&mut self, event: Event) {
        match event {
            Event::Start(state) => self.first.push(state as u32),
            Event::Outcome(outcome) => self.outcomes.push(outcome as u32),
            Event::End(cost) => {
                self.ends.push(self.outcomes.len());
                self.last_cost.push(cost.unwrap_or(f64::NAN));
            }
        }
        KEPT_STEPS.check(&[self.outcomes.len()]).unwrap_or_else(|error| stop(error));
    }
}

pub(super) fn simulate<'py>(
    RawModel { model, .. }: &RawModel,
    policy: &Bound<'py, PyAny>,
    options: &str,
    keeps_steps: bool,
    progress: Callback,
) -> PyResult<(Py<PyAny>, Bound<'py, PyDict>)> {
    let (py, mut record) = (policy.py(), Record::default());
    let mut see = |event| record.add(event);
    let found = with_policy(policy, |policy| {
        call(py, progress, || {
            let watcher = keeps_steps.then_some(&mut see as &mut dyn FnMut(Event));
            model.simulate_seeing(policy, &options_from(options)?, watcher)
        })
    })?;
    let steps = PyDict::new(py);
    steps.set_item("first", record.first.into_pyarray(py))?;
    steps.set_item("ends", record.ends.into_pyarray(py))?;
    steps.set_item("last_cost", record.last_cost.into_pyarray(py))?;
    steps.set_item("outcomes", record.outcomes.into_pyarray(py))?;
    Ok((send(py, &found)?, steps))
}
