//! The price of robustness: what it costs if the model is right, and what it saves under attack.

use serde::Serialize;

use crate::arrays::Matrix;
use crate::error::Result;
use crate::mdp::Model;
use crate::objective::Objective;
use crate::solve::{Bellman, DEFAULT_TOLERANCE};

/// A policy's expected cost under the model as written, and under the worst kernel for it.
#[derive(Serialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
pub(crate) struct PolicyCosts {
    policy: Matrix,
    written: f64,
    attacked: f64,
}

#[derive(Serialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
pub(crate) struct Price {
    /// The best policy for the model as written.
    nominal: PolicyCosts,
    /// The best policy against the objective's set.
    robust: PolicyCosts,
}

impl Model {
    /// Both policies are found and scored without the entropy term.
    pub(crate) fn price(&self, objective: &Objective) -> Result<Price> {
        objective.ambiguity("this view")?;
        let attacked = objective.with("tau", 0.0)?;
        let written = attacked.with("radius", 0.0)?;
        let costs_of_best = |goal: &Objective| -> Result<PolicyCosts> {
            let (policy, _) = Bellman::new(self, goal)?.optimise(DEFAULT_TOLERANCE, &mut |_| {});
            Ok(PolicyCosts {
                written: Bellman::new(self, &written)?.evaluate(&policy),
                attacked: Bellman::new(self, &attacked)?.evaluate(&policy),
                policy: self.tabulate(&policy),
            })
        };
        Ok(Price { nominal: costs_of_best(&written)?, robust: costs_of_best(&attacked)? })
    }
}
