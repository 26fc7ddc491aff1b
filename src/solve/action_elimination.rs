//! A greedy sweep that skips the actions which cannot be best.
//!
//! If V rises by at least δ everywhere, every action's value rises by at least γ δ. So a value from
//! an earlier sweep stays a *floor*, once it is moved by the least change since. The mean under any
//! weights that the adversary could choose is another floor, and a cheap one. Its last answer to the
//! action makes that floor tight, and until it has given one, the model's own probabilities serve.

use std::ops::Range;

use super::bellman::{Bellman, Residual};
use crate::adversary::{Adversary, BestPolicy};
use crate::arrays::{dot, extent, gather, largest_magnitude, position_of_least};
use crate::linear::DENSE_LIMIT;
use crate::mdp::Model;

/// Floors are lowered by this share of the largest term, which covers their rounding many times.
const CAUTION: f64 = 1e-9;

pub(super) struct ActionBounds {
    /// By outcome: the adversary's last weights for its action. It is empty if there is no adversary.
    weights: Vec<f64>,
    /// By choice: the mean of its outcomes' costs under those weights.
    mean_cost: Vec<f64>,
    /// By choice: its floor, less `rise`.
    floors: Vec<f64>,
    /// The least that any action's value has risen since V was 0.
    rise: f64,
    /// V at the last sweep.
    values: Vec<f64>,
    /// The largest cost of an outcome, plus the largest of a state.
    largest_cost: f64,
    /// The most outcomes that any choice has.
    widest: usize,
}

impl ActionBounds {
    fn new(model: &Model) -> Self {
        let mean =
            |row: std::ops::Range<usize>| dot(&model.probability[row.clone()], &model.cost[row]);
        let mean_cost: Vec<f64> = model.outcomes.iter().map(mean).collect();
        let largest_cost = largest_magnitude(&model.cost) + largest_magnitude(&model.state_cost);
        let widest = model.outcomes.iter().map(|row| row.len()).max().unwrap_or(0);
        let values = vec![0.0; model.states.len()];
        Self {
            weights: Vec::new(),
            floors: mean_cost.clone(),
            mean_cost,
            rise: 0.0,
            values,
            largest_cost,
            widest,
        }
    }

    /// The most that rounding can have changed a residual, if no value is above `magnitude`. The mean
    /// of an action's costs, the mean of its successors' values and the total of its probabilities each
    /// err by half an ulp a term. The adversary may add its `accuracy`.
    pub(super) fn rounding(&self, magnitude: f64, accuracy: f64) -> f64 {
        let relative = (2 * self.widest + 8) as f64 * f64::EPSILON + accuracy;
        relative * (self.largest_cost + magnitude)
    }

    /// Moves the floors to `values`, and returns how far to lower one to read it safely.
    fn follow(&mut self, model: &Model, values: &[f64], has_adversary: bool) -> f64 {
        if has_adversary && self.weights.is_empty() {
            self.weights.extend_from_slice(&model.probability);
        }
        self.values.iter_mut().zip(values).for_each(|(old, new)| *old = new - *old);
        self.rise += model.discount() * extent(&self.values).0;
        self.values.copy_from_slice(values);
        CAUTION * (self.rise.abs() + self.largest_cost + largest_magnitude(values))
    }

    #[inline(always)]
    fn mean(&self, model: &Model, weights: &[f64], choice: usize) -> f64 {
        let row = model.outcomes.get(choice);
        let onward = gather(&weights[row.clone()], &model.to[row], &self.values);
        self.mean_cost[choice] + model.discount() * onward
    }

    /// The best of `choices` when there is no adversary, and its value.
    #[inline(always)]
    fn least_mean(&mut self, model: &Model, choices: Range<usize>, caution: f64) -> (usize, f64) {
        let leader = choices.start + position_of_least(&self.floors[choices.clone()]);
        let (mut best, mut least) = (leader, self.mean(model, &model.probability, leader));
        self.floors[leader] = least - self.rise;
        for choice in choices {
            if self.floors[choice] + self.rise - caution < least && choice != leader {
                let value = self.mean(model, &model.probability, choice);
                self.floors[choice] = value - self.rise;
                (best, least) = if value < least { (choice, value) } else { (best, least) };
            }
        }
        (best, least)
    }

    /// The state's best choice against `adversary`, and its value. `worth` is scratch space.
    #[inline(always)]
    fn least(
        &mut self,
        model: &Model,
        state: usize,
        caution: f64,
        adversary: &mut dyn Adversary,
        worth: &mut [f64],
    ) -> (usize, f64) {
        let (here, choices) = (model.state_choices(state), model.choices.get(state));
        let leader = choices.start + position_of_least(&self.floors[choices.clone()]);
        let (mut best, mut least) = (leader, f64::INFINITY);
        for choice in (leader..choices.end).chain(choices.start..leader) {
            if self.floors[choice] + self.rise - caution >= least {
                continue;
            }
            let must_ask = choice == leader;
            let mut value = if must_ask { 0.0 } else { self.mean(model, &self.weights, choice) };
            if must_ask || value - caution < least {
                let alone = here.only(choice - choices.start);
                let (worth, weights) =
                    (&mut worth[..alone.to.len()], &mut self.weights[model.outcomes.get(choice)]);
                alone.write_worths(0..worth.len(), model.discount(), &self.values, worth);
                value = adversary.respond(alone, &[1.0], worth, weights);
                self.mean_cost[choice] = dot(weights, alone.cost);
            }
            self.floors[choice] = value - self.rise;
            (best, least) = if value < least { (choice, value) } else { (best, least) };
        }
        (best, least)
    }
}

impl Bellman {
    /// Bounds for [`skipping_sweep`](Self::skipping_sweep), if it suits the model and the adversary.
    pub(super) fn action_bounds(&self) -> Option<ActionBounds> {
        let is_large = self.model.states.len() > DENSE_LIMIT;
        let can_skip = is_large && self.adversary.best_policy_kind() != BestPolicy::Randomised;
        can_skip.then(|| ActionBounds::new(&self.model))
    }

    /// As [`improve`](Self::improve), but quicker. Its rounding is bounded by [`ActionBounds::rounding`].
    pub(super) fn skipping_sweep(
        &mut self,
        values: &[f64],
        bounds: &mut ActionBounds,
        policy: &mut [f64],
    ) -> Residual {
        match self.adversary.best_policy_kind() {
            BestPolicy::ByMean => self.choose_by_mean(values, bounds, policy),
            _ => self.choose(values, bounds, policy),
        }
    }

    /// As [`improve`](Self::improve), when there is no adversary. One straight pass over all the
    /// outcomes is then quicker than deciding which to skip.
    #[inline(never)]
    fn choose_by_mean(
        &mut self,
        values: &[f64],
        bounds: &ActionBounds,
        policy: &mut [f64],
    ) -> Residual {
        let Self { model, chain, residual, .. } = self;
        let (probability, to, discount) = (&*model.probability, &*model.to, model.discount());
        // A search starts from values of 0, whose mean need not be gathered.
        let is_first = values.iter().all(|&value| value == 0.0);
        let mut rows = model.outcomes.iter().zip(&bounds.mean_cost);
        chain.clear();
        policy.fill(0.0);
        for (state, choices) in model.choices.iter().enumerate() {
            residual[state] = model.state_cost[state] - values[state];
            if !choices.is_empty() {
                let (mut best, mut least) = (choices.start, f64::INFINITY);
                for (choice, (row, cost)) in choices.zip(&mut rows) {
                    let onward = || gather(&probability[row.clone()], &to[row], values);
                    let value = if is_first { *cost } else { cost + discount * onward() };
                    best = std::hint::select_unpredictable(value < least, choice, best);
                    least = std::hint::select_unpredictable(value < least, value, least);
                }
                let row = model.outcomes.get(best);
                chain.extend(&to[row.clone()], &probability[row], discount);
                residual[state] += least;
                policy[best] = 1.0;
            }
            chain.end_row();
        }
        Residual::of(residual, values)
    }

    /// As [`improve`](Self::improve), for an adversary against whom one action is best.
    // A wasm engine optimises a function between calls, so a first solve needs it to be one.
    #[inline(never)]
    fn choose(
        &mut self,
        values: &[f64],
        bounds: &mut ActionBounds,
        policy: &mut [f64],
    ) -> Residual {
        let Self { model, adversary, chain, residual, worth, .. } = self;
        let caution = bounds.follow(model, values, true);
        chain.clear();
        policy.fill(0.0);
        for (state, choices) in model.choices.iter().enumerate() {
            residual[state] = model.state_cost[state] - values[state];
            if !choices.is_empty() {
                let (best, least) = bounds.least(model, state, caution, &mut **adversary, worth);
                let row = model.outcomes.get(best);
                chain.extend(&model.to[row.clone()], &bounds.weights[row], model.discount());
                residual[state] += least;
                policy[best] = 1.0;
            }
            chain.end_row();
        }
        Residual::of(residual, values)
    }

    /// One period of backward induction. Writes T V in `residual`, and in `chosen` the best choice of each
    /// state that has any. Successive periods differ little, so even for the mean most actions are skipped.
    #[inline(never)]
    pub(super) fn choose_in_period(
        &mut self,
        values: &[f64],
        bounds: &mut ActionBounds,
        chosen: &mut Vec<u32>,
    ) {
        let Self { model, adversary, residual, worth, .. } = self;
        let is_mean = adversary.best_policy_kind() == BestPolicy::ByMean;
        let caution = bounds.follow(model, values, !is_mean);
        chosen.clear();
        for (state, choices) in model.choices.iter().enumerate() {
            residual[state] = model.state_cost[state];
            if !choices.is_empty() {
                let (best, least) = match is_mean {
                    true => bounds.least_mean(model, choices, caution),
                    false => bounds.least(model, state, caution, &mut **adversary, worth),
                };
                residual[state] += least;
                chosen.push(best as u32);
            }
        }
    }
}
