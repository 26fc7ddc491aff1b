//! One estimate of the gradient, by either algorithm's estimator.

use serde::Serialize;
use serde_json::Value;

use super::critic::Critic;
use super::{Batches, batch_parameters, importance_sampling, reweighted};
use crate::arrays::{Matrix, Vector};
use crate::error::Result;
use crate::mdp::{Model, Policy, seeded};
use crate::objective::Objective;
use crate::settings::{Domain, Entry, Parameter};

#[derive(Debug, Clone, Serialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
#[non_exhaustive]
pub struct Estimate {
    /// The estimated derivative in the logits of a softmax policy.
    pub gradient: Matrix,
    /// The estimate of w, and 0 where no episode went.
    pub correction: Vector,
    /// The estimate of ξ, and 0 for outcomes that never happened.
    pub reweighting: Vector,
    pub horizon: usize,
    pub seed: u32,
}

pub(crate) fn estimate_options() -> Entry {
    let estimators = Domain::choice(["importance-sampling", "reweighted"]);
    let mut parameters = vec![
        Parameter::new("estimator", estimators, "Algorithm 1's estimator, or Algorithm 2's.")
            .default("reweighted"),
        Parameter::seed(),
    ];
    parameters.extend(batch_parameters());
    let summary = "Estimates the gradient from episodes.";
    Entry { name: "estimateGradient", label: "Estimate", summary, parameters }
}

impl Model {
    /// Estimates the softmax gradient from episodes alone. The options are `estimator`,
    /// `trajectories`, `horizon` and `seed`.
    pub fn estimate_gradient<'a>(
        &self,
        objective: &Objective,
        policy: impl Into<Policy<'a>>,
        options: &Value,
    ) -> Result<Estimate> {
        let (settings, policy) = (estimate_options().read(options)?, self.read_policy(policy)?);
        let (seed, measure) = (settings.seed()?, objective.measure("estimateGradient")?.clone());
        let mut critic = Critic::new(Batches::new(self, &settings, seeded(seed))?, measure);
        let gradient = match settings.word("estimator") {
            "reweighted" => critic.estimate(&policy, reweighted::estimate),
            _ => critic.estimate(&policy, importance_sampling::estimate),
        };
        Ok(Estimate {
            gradient: self.tabulate(&gradient),
            correction: Vector(critic.beliefs.correction),
            reweighting: Vector(critic.beliefs.reweighting),
            horizon: critic.batches.horizon,
            seed,
        })
    }
}
