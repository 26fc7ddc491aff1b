//! The price of robustness: what it costs if the model is right, and what it saves under attack.

use serde::Serialize;
use serde_json::json;

use crate::arrays::Matrix;
use crate::error::Result;
use crate::mdp::{Model, Policy};
use crate::objective::Objective;

/// A policy's expected cost under the model as written, and under the worst kernel for it.
#[derive(Serialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
pub(crate) struct PolicyCosts {
    /// With a horizon, that of time 0. The costs are those of the whole plan.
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
        let (attacked, written) = (objective.without_entropy(), Objective::mean());
        let costs_of_best = |goal: &Objective| -> Result<PolicyCosts> {
            let best = self.solve(goal, &json!({}))?;
            let played = best.plan.as_ref().map_or(Policy::from(&best.policy), Policy::from);
            Ok(PolicyCosts {
                written: self.evaluate(&written, played)?.value,
                attacked: self.evaluate(&attacked, played)?.value,
                policy: best.policy,
            })
        };
        Ok(Price { nominal: costs_of_best(&written)?, robust: costs_of_best(&attacked)? })
    }
}
