//! Everything about one policy: its values, gradient, occupancy and the adversary's answer.

use serde::Serialize;
use tsify::Tsify;

use super::{Bellman, Chain, Gradient, Linear};
use crate::arrays::{Matrix, Vector};
use crate::error::Result;
use crate::mdp::Model;
use crate::objective::Objective;

#[derive(Debug, Clone, Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Evaluation {
    /// The objective: the start distribution's mean of `values`.
    pub value: f64,
    pub values: Vector,
    /// A proven bound on the largest error in `values`.
    pub error_bound: f64,
    /// The derivative in each π(a|s), up to a constant in each row. It may be +∞.
    pub gradient: Matrix,
    /// The derivative in the logits of a softmax policy.
    pub softmax_gradient: Matrix,
    /// D: the discounted visits to each state under the adversary's weights, not normalised.
    pub occupancy: Vector,
    /// w: `occupancy` over the occupancy without an adversary, and 0 where that is 0.
    pub correction: Vector,
    /// ξ: the factor on each outcome's probability, in the order of `toJSON().transitions`.
    pub reweighting: Vector,
    /// The indices of the states where the objective has a kink, so the gradient is one-sided.
    pub kinks: Vec<usize>,
}

impl Model {
    /// Evaluates `policy`, which has a row for each state and a column for each action.
    pub fn evaluate(&self, objective: &Objective, policy: &[Vec<f64>]) -> Result<Evaluation> {
        let policy = self.read_policy(policy)?;
        let mut bellman = Bellman::new(self, objective);
        let residual = bellman.sweep(&policy);
        let residual = bellman.settle(&policy, residual, 0.0);
        let error_bound = bellman.error_bound(&policy, residual);

        let (mut gradient, mut reweighting) =
            (Gradient::default(), Vec::with_capacity(self.to.len()));
        let mut kinks = bellman.torn_states(&policy);
        bellman.differentiate(&policy, &mut gradient, &mut |found| {
            reweighting.extend(found.reweighting);
            kinks.extend(found.verdict.kink.then_some(found.state));
        });
        kinks.sort_unstable();
        kinks.dedup();

        let nominal = self.nominal_occupancy(&policy, &mut bellman.chain, &mut bellman.linear);
        let ratio = |(reweighted, &nominal): (&f64, &f64)| {
            if nominal > 0.0 { reweighted / nominal } else { 0.0 }
        };
        Ok(Evaluation {
            value: gradient.value,
            values: Vector(bellman.values),
            error_bound,
            gradient: self.tabulate(&gradient.direct(&self.choices)),
            softmax_gradient: self.tabulate(&gradient.softmax(&self.choices, &policy)),
            correction: Vector(gradient.occupancy.iter().zip(&nominal).map(ratio).collect()),
            occupancy: Vector(gradient.occupancy),
            reweighting: Vector(reweighting),
            kinks,
        })
    }

    /// The discounted visits to each state when there is no adversary.
    fn nominal_occupancy(
        &self,
        policy: &[f64],
        chain: &mut Chain,
        linear: &mut Linear,
    ) -> Vec<f64> {
        chain.clear();
        for choices in self.choices.iter() {
            for choice in choices {
                for outcome in self.outcomes.get(choice) {
                    let weight = self.discount * (policy[choice] * self.probability[outcome]);
                    chain.push(self.to[outcome], weight);
                }
            }
            chain.end_row();
        }
        let mut occupancy = vec![0.0; self.states.len()];
        linear.occupancy(chain, &self.start, &mut occupancy);
        occupancy
    }
}
