//! The tabular critic of Algorithms 1 and 2: V, ξ and h of one batch's frequencies.
//!
//! It solves the Bellman equation of the frequencies exactly. A state that the batch never left
//! keeps the value that it had before.

use std::sync::Arc;

use super::Batches;
use crate::learn::Beliefs;
use crate::mdp::Random;
use crate::risk::{Measure, RiskAdversary};
use crate::solve::{Bellman, Gradient};

pub(super) struct Critic {
    pub(super) batches: Batches,
    pub(super) bellman: Bellman,
    /// The random numbers as they were before the batch, so that it can be walked again.
    pub(super) replay: Random,
    /// How often each choice was taken in its state.
    pub(super) frequencies: Vec<f64>,
    /// D̂ and ĥ.
    pub(super) gradient: Gradient,
    pub(super) beliefs: Beliefs,
}

/// Turns a critic's view of a batch under a policy into a softmax gradient, and sets its ŵ.
pub(super) type Estimator = fn(&mut Critic, &[f64]) -> Vec<f64>;

impl Critic {
    pub(super) fn new(batches: Batches, measure: Arc<dyn Measure>) -> Self {
        Self {
            bellman: Bellman::against(
                batches.seen.outline(),
                Box::new(RiskAdversary::new(measure)),
            ),
            replay: batches.random.clone(),
            batches,
            frequencies: Vec::new(),
            gradient: Gradient::default(),
            beliefs: Beliefs::default(),
        }
    }

    /// Samples a batch under `policy`, and estimates the gradient from it.
    pub(super) fn estimate(&mut self, policy: &[f64], estimator: Estimator) -> Vec<f64> {
        self.replay = self.batches.random.clone();
        self.batches.renew(policy);
        let (seen, bellman, beliefs) = (&self.batches.seen, &mut self.bellman, &mut self.beliefs);
        bellman.model = seen.model(|state| bellman.values[state] - bellman.model.state_cost[state]);
        self.frequencies = seen.frequencies(policy);
        bellman.evaluate(&self.frequencies);
        beliefs.reweighting.clear();
        bellman.differentiate(&self.frequencies, &mut self.gradient, &mut |found| {
            beliefs.reweighting.extend(found.reweighting);
        });
        beliefs.advantages = self.gradient.advantages(&bellman.model.choices, &self.frequencies);

        // Nothing is known about what never happened.
        for (xi, _) in
            beliefs.reweighting.iter_mut().zip(&seen.counts).filter(|&(_, &count)| count == 0.0)
        {
            *xi = 0.0;
        }
        for choice in (0..policy.len()).filter(|&choice| seen.tries(choice) == 0.0) {
            beliefs.advantages[choice] = 0.0;
        }
        let gradient = estimator(self, policy);
        self.beliefs.correction.truncate(self.batches.seen.starts.len());
        gradient
    }
}
