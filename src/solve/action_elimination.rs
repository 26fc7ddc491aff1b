//! A greedy sweep that skips the actions which cannot be best.
//!
//! If V rises by at least δ everywhere, every action's value rises by at least γ δ. So a value from
//! an earlier sweep stays a *floor*, once it is moved by the least change since. The mean under any
//! weights that the adversary could choose is another floor, and a cheap one. Its last answer to the
//! action makes that floor tight, and until it has given one, the model's own probabilities serve.

use super::bellman::{Bellman, Residual, onward};
use crate::adversary::BestPolicy;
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
    fn follow(&mut self, values: &[f64], discount: f64) -> f64 {
        self.values.iter_mut().zip(values).for_each(|(old, new)| *old = new - *old);
        self.rise += discount * extent(&self.values).0;
        self.values.copy_from_slice(values);
        CAUTION * (self.rise.abs() + self.largest_cost + largest_magnitude(values))
    }

    #[inline(always)]
    fn mean(&self, model: &Model, choice: usize) -> f64 {
        let row = model.outcomes.get(choice);
        let onward = gather(&self.weights[row.clone()], &model.to[row], &self.values);
        self.mean_cost[choice] + model.discount() * onward
    }
}

impl Bellman {
    /// Bounds for [`skipping_sweep`](Self::skipping_sweep), if it suits the model and the adversary.
    pub(super) fn action_bounds(&self) -> Option<ActionBounds> {
        let is_large = self.values.len() > DENSE_LIMIT;
        let can_skip = is_large && self.adversary.best_policy_kind() != BestPolicy::Randomised;
        can_skip.then(|| ActionBounds::new(&self.model))
    }

    /// As [`improve`](Self::improve), but quicker. Its rounding is bounded by [`ActionBounds::rounding`].
    pub(super) fn skipping_sweep(
        &mut self,
        bounds: &mut ActionBounds,
        policy: &mut [f64],
    ) -> Residual {
        match self.adversary.best_policy_kind() {
            BestPolicy::ByMean => self.choose_by_mean(bounds, policy),
            _ => self.choose(bounds, policy),
        }
    }

    /// As [`improve`](Self::improve), when there is no adversary. One straight pass over all the
    /// outcomes is then quicker than deciding which to skip.
    #[inline(never)]
    fn choose_by_mean(&mut self, bounds: &ActionBounds, policy: &mut [f64]) -> Residual {
        let Self { model, values, next, chain, residual, .. } = self;
        let (probability, to, discount) = (&*model.probability, &*model.to, model.discount());
        let (onward, mut rows) =
            (onward(next, values), model.outcomes.iter().zip(&bounds.mean_cost));
        chain.clear();
        policy.fill(0.0);
        for (state, choices) in model.choices.iter().enumerate() {
            residual[state] = model.state_cost[state] - values[state];
            if !choices.is_empty() {
                let (mut best, mut least) = (choices.start, f64::INFINITY);
                for (choice, (row, cost)) in choices.zip(&mut rows) {
                    let value =
                        cost + discount * gather(&probability[row.clone()], &to[row], onward);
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
    fn choose(&mut self, bounds: &mut ActionBounds, policy: &mut [f64]) -> Residual {
        let Self { model, adversary, values, next, chain, residual, worth, .. } = self;
        let onward = onward(next, values);
        if bounds.weights.is_empty() {
            bounds.weights.extend_from_slice(&model.probability);
        }
        let caution = bounds.follow(onward, model.discount());
        chain.clear();
        policy.fill(0.0);
        for (state, choices) in model.choices.iter().enumerate() {
            residual[state] = model.state_cost[state] - values[state];
            if !choices.is_empty() {
                let (here, first) = (model.state_choices(state), choices.start);
                let leader = first + position_of_least(&bounds.floors[choices.clone()]);
                let (mut best, mut least) = (leader, f64::INFINITY);
                for choice in (leader..choices.end).chain(first..leader) {
                    if bounds.floors[choice] + bounds.rise - caution >= least {
                        continue;
                    }
                    let must_ask = choice == leader;
                    let mut value = if must_ask { 0.0 } else { bounds.mean(model, choice) };
                    if must_ask || value - caution < least {
                        let alone = here.only(choice - first);
                        let (worth, weights) = (
                            &mut worth[..alone.to.len()],
                            &mut bounds.weights[model.outcomes.get(choice)],
                        );
                        alone.write_worths(0..worth.len(), model.discount(), onward, worth);
                        value = adversary.respond(alone, &[1.0], worth, weights);
                        bounds.mean_cost[choice] = dot(weights, alone.cost);
                    }
                    bounds.floors[choice] = value - bounds.rise;
                    (best, least) = if value < least { (choice, value) } else { (best, least) };
                }
                let row = model.outcomes.get(best);
                chain.extend(&model.to[row.clone()], &bounds.weights[row], model.discount());
                residual[state] += least;
                policy[best] = 1.0;
            }
            chain.end_row();
        }
        Residual::of(residual, values)
    }
}
