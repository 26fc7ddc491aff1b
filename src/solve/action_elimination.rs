//! A greedy sweep that skips the actions which cannot be best.
//!
//! If V rises by at least δ everywhere, every action's value rises by at least γ δ. So a value from
//! an earlier sweep stays a *floor*, once it is moved by the least change since. An adversary only
//! raises an action's value, so its plain mean is another floor, and a cheap one.

use super::bellman::{Bellman, Residual};
use crate::arrays::{dot, extent, gather, largest_magnitude, position_of_least};
use crate::mdp::Model;

/// Floors are lowered by this share of the largest term, which covers their rounding many times.
const CAUTION: f64 = 1e-9;

pub(super) struct ActionBounds {
    /// By choice: the mean of its outcomes' costs.
    mean_cost: Vec<f64>,
    /// By choice: its floor, less `rise`.
    floors: Vec<f64>,
    /// The least that any action's value has risen since V was 0.
    rise: f64,
    /// V at the last sweep.
    values: Vec<f64>,
    pub(super) largest_cost: f64,
}

impl ActionBounds {
    pub(super) fn new(model: &Model) -> Self {
        let mean =
            |row: std::ops::Range<usize>| dot(&model.probability[row.clone()], &model.cost[row]);
        let mean_cost: Vec<f64> = model.outcomes.iter().map(mean).collect();
        let largest_cost = largest_magnitude(&model.cost);
        let values = vec![0.0; model.states.len()];
        Self { floors: mean_cost.clone(), mean_cost, rise: 0.0, values, largest_cost }
    }

    /// Moves the floors to `values`, and returns what to add to one to read it safely.
    fn follow(&mut self, values: &[f64], discount: f64) -> f64 {
        self.values.iter_mut().zip(values).for_each(|(old, new)| *old = new - *old);
        self.rise += discount * extent(&self.values).0;
        self.values.copy_from_slice(values);
        self.rise - CAUTION * (self.rise.abs() + self.largest_cost + largest_magnitude(values))
    }

    #[inline(always)]
    fn mean(&self, model: &Model, choice: usize) -> f64 {
        let row = model.outcomes.get(choice);
        let onward = gather(&model.probability[row.clone()], &model.to[row], &self.values);
        self.mean_cost[choice] + model.discount() * onward
    }
}

impl Bellman {
    /// As [`improve`](Self::improve), when there is no adversary. One straight pass over all the
    /// outcomes is then quicker than deciding which to skip.
    #[inline(never)]
    pub(super) fn choose_by_mean(&mut self, bounds: &ActionBounds, policy: &mut [f64]) -> Residual {
        let Self { model, values, chain, residual, .. } = self;
        let (probability, to, discount) = (&*model.probability, &*model.to, model.discount());
        let (values, mut rows) = (&values[..], model.outcomes.iter().zip(&bounds.mean_cost));
        chain.clear();
        policy.fill(0.0);
        for (state, choices) in model.choices.iter().enumerate() {
            residual[state] = model.state_cost[state] - values[state];
            if !choices.is_empty() {
                let (mut best, mut least) = (choices.start, f64::INFINITY);
                for (choice, (row, cost)) in choices.zip(&mut rows) {
                    let value =
                        cost + discount * gather(&probability[row.clone()], &to[row], values);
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
    pub(super) fn choose(&mut self, bounds: &mut ActionBounds, policy: &mut [f64]) -> Residual {
        let Self { model, adversary, values, chain, residual, worth, weights, .. } = self;
        let lift = bounds.follow(values, model.discount());
        chain.clear();
        policy.fill(0.0);
        for (state, choices) in model.choices.iter().enumerate() {
            residual[state] = model.state_cost[state] - values[state];
            if !choices.is_empty() {
                let (here, first) = (model.state_choices(state), choices.start);
                let leader = first + position_of_least(&bounds.floors[choices.clone()]);
                let (mut best, mut least) = (leader, f64::INFINITY);
                for choice in (leader..choices.end).chain(first..leader) {
                    if bounds.floors[choice] + lift >= least {
                        continue;
                    }
                    let must_ask = choice == leader;
                    let mut value = if must_ask { 0.0 } else { bounds.mean(model, choice) };
                    if must_ask || value < least {
                        let row = here.outcomes(choice - first);
                        here.write_worths(row.clone(), model.discount(), values, worth);
                        let (alone, worth) = (here.only(choice - first), &worth[row.clone()]);
                        value = adversary.respond(alone, &[1.0], worth, &mut weights[row]);
                    }
                    bounds.floors[choice] = value - bounds.rise;
                    (best, least) = if value < least { (choice, value) } else { (best, least) };
                }
                let row = here.outcomes(best - first);
                chain.extend(&here.to[row.clone()], &weights[row], model.discount());
                residual[state] += least;
                policy[best] = 1.0;
            }
            chain.end_row();
        }
        Residual::of(residual, values)
    }
}
