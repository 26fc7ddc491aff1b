//! A policy with memory.

use std::ops::Range;

use super::Model;
use crate::error::{Error, Result, quoted, readable};

/// A policy whose choice depends on the time. [`Model::solve`] gives one for a model with a horizon.
///
/// # Examples
///
/// ```
/// # use riskgrad::*;
/// let machine = Model::example("machine", &ExampleOptions::new().horizon(12))?;
/// let best = machine.solve(&Objective::mean(), &SolveOptions::new())?;
/// let plan = best.plan.expect("the model has a horizon");
/// assert_eq!(plan.policy(0, 0, 0.0)?, best.policy.to_rows()[0]);
/// assert!((machine.evaluate(&Objective::mean(), &plan)?.value - best.value).abs() < 1e-9);
/// # Ok::<(), Error>(())
/// ```
#[derive(Debug, Clone, PartialEq)]
pub struct Plan {
    pub(crate) states: usize,
    pub(crate) actions: usize,
    pub(crate) horizon: usize,
    /// Where each row's entries begin, and the last one's end. There is a row for each state in each
    /// period, and the last period comes first, because plans are made backward.
    pub(crate) ends: Vec<u32>,
    /// By entry: an action that is played.
    pub(crate) action: Vec<u32>,
    /// By entry: its probability. It is empty if no row has more than one entry.
    pub(crate) share: Vec<f64>,
    /// The value of each state at each time from 0 to the horizon. It is empty if it is not known.
    pub(crate) values: Vec<f64>,
}

impl Plan {
    /// A plan without rows, to which [`prepend`](Self::prepend) adds them.
    pub(crate) fn new(model: &Model, horizon: usize) -> Self {
        let (states, actions) = (model.states.len(), model.actions.len());
        let mut ends = Vec::with_capacity(states * horizon + 1);
        ends.push(0);
        let action = Vec::with_capacity(states * horizon);
        Self { states, actions, horizon, ends, action, share: Vec::new(), values: Vec::new() }
    }

    pub(crate) fn clear(&mut self) {
        self.ends.truncate(1);
        self.action.clear();
        self.share.clear();
    }

    /// Adds the period before those that the plan has, from a probability for each choice.
    pub(crate) fn prepend(&mut self, model: &Model, policy: &[f64]) {
        for choices in model.choices.iter() {
            for (&action, &share) in model.action[choices.clone()].iter().zip(&policy[choices]) {
                if share > 0.0 {
                    if share < 1.0 || !self.share.is_empty() {
                        self.share.resize(self.action.len(), 1.0);
                        self.share.push(share);
                    }
                    self.action.push(action);
                }
            }
            self.ends.push(self.action.len() as u32);
        }
    }

    /// As [`prepend`](Self::prepend) for a plan that never randomises, from the choice of each state that
    /// has any.
    pub(crate) fn prepend_choices(&mut self, model: &Model, chosen: &[u32]) {
        let mut end = self.action.len() as u32;
        self.ends.extend(model.choices.iter().map(|choices| {
            end += u32::from(!choices.is_empty());
            end
        }));
        self.action.extend(chosen.iter().map(|&choice| model.action[choice as usize]));
    }

    /// The number of decisions that the plan is for.
    ///
    /// # Examples
    ///
    /// See [`Plan`].
    pub fn horizon(&self) -> usize {
        self.horizon
    }

    /// The probability of each action in the `state` with this index, at a `time` that counts from 0.
    /// `spent` is the discounted cost paid before this step.
    ///
    /// # Errors
    ///
    /// [`Error::Argument`](crate::Error::Argument) if the state or the time is out of range.
    ///
    /// # Examples
    ///
    /// See [`Plan`].
    pub fn policy(&self, state: usize, time: usize, spent: f64) -> Result<Vec<f64>> {
        for (name, found, count) in [("state", state, self.states), ("time", time, self.horizon)] {
            if found >= count {
                let last = count - 1;
                let message = format!("{name} must be from 0 to {last}, but found {found}");
                return Err(Error::Argument(message));
            }
        }
        if spent.is_nan() {
            return Err(Error::Argument("spent must be a number, but found NaN".into()));
        }
        let mut row = vec![0.0; self.actions];
        self.played(state, time).for_each(|(action, share)| row[action as usize] = share);
        Ok(row)
    }

    fn entries(&self, state: usize, time: usize) -> Range<usize> {
        let row = (self.horizon - 1 - time) * self.states + state;
        self.ends[row] as usize..self.ends[row + 1] as usize
    }

    /// Each action that is played, with its probability.
    fn played(&self, state: usize, time: usize) -> impl Iterator<Item = (u32, f64)> {
        let entry = |at: usize| (self.action[at], self.share.get(at).copied().unwrap_or(1.0));
        self.entries(state, time).map(entry)
    }

    /// Each choice of `model` that is played, with its probability. The plan must have been checked.
    pub(crate) fn choices(
        &self,
        model: &Model,
        state: usize,
        time: usize,
    ) -> impl Iterator<Item = (usize, f64)> {
        let played = self.played(state, time);
        played.filter_map(move |(action, share)| Some((model.choice(state, action)?, share)))
    }

    /// Writes one period's probability for each choice.
    pub(crate) fn write_period(&self, model: &Model, time: usize, policy: &mut [f64]) {
        policy.fill(0.0);
        for state in 0..self.states {
            self.choices(model, state, time).for_each(|(choice, share)| policy[choice] += share);
        }
    }

    /// Refuses a plan that cannot be followed in `model`. It may have been made for another one, or
    /// have come from JavaScript.
    pub(crate) fn check(&self, model: &Model) -> Result<()> {
        let refuse = |cause: String| Err(Error::Argument(format!("the plan {cause}")));
        let (states, actions) = (model.states.len(), model.actions.len());
        if (self.states, self.actions) != (states, actions) {
            return refuse(format!(
                "is for {} states and {} actions, but the model has {states} and {actions}",
                self.states, self.actions
            ));
        }
        if model.horizon() != Some(self.horizon) {
            let found = model.horizon().map_or("none".into(), |horizon| horizon.to_string());
            return refuse(format!("has the horizon {}, but the model has {found}", self.horizon));
        }
        let is_whole = self.ends.len() == states * self.horizon + 1
            && self.ends.is_sorted()
            && self.ends.last() == Some(&(self.action.len() as u32))
            && [0, self.action.len()].contains(&self.share.len())
            && self.share.iter().all(|share| (0.0..=1.0).contains(share));
        if !is_whole {
            return refuse("is damaged; use one that solve returned".into());
        }
        for time in 0..self.horizon {
            for state in (0..states).filter(|&state| !model.is_terminal(state)) {
                let total: f64 = self.choices(model, state, time).map(|(_, share)| share).sum();
                if (total - 1.0).abs() > 1e-9 {
                    let (state, total) = (quoted(&model.states[state]), readable(total.abs()));
                    return refuse(format!(
                        "gives the actions of state {state} the probability {total} at time {time}, not 1"
                    ));
                }
            }
        }
        Ok(())
    }
}
