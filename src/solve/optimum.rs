//! The optimal values and a policy that attains them, as callers see them.

use serde::Serialize;

use super::{Bellman, Endless, Shortfall};
use crate::arrays::{Matrix, Vector};
use crate::error::Result;
use crate::mdp::{Criterion, Model, Plan};
use crate::objective::Objective;

pub(crate) const DEFAULT_TOLERANCE: f64 = 1e-8;

#[derive(Debug, Clone, Serialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Solution {
    /// The optimal objective: the start distribution's mean of `values`, or the least risk of the total.
    pub value: f64,
    /// They may be left out for the risk of the total.
    #[serde(skip_serializing_if = "Vector::is_absent")]
    pub values: Vector,
    /// A policy whose own values are within `errorBound` of `values`.
    pub policy: Matrix,
    /// A proven bound on the largest error in `values`. For the risk of the total, it bounds the error
    /// in `value`, and the plan's own risk is within it of `value`.
    pub error_bound: f64,
    /// Whether `errorBound` is within the tolerance.
    pub converged: bool,
    /// Why it is not.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shortfall: Option<Shortfall>,
    /// Q(s,a): the value of playing an action once, for sure, with `values` after it. It is +∞ where
    /// a state lacks the action. It is left out for the risk of the total.
    #[serde(skip_serializing_if = "Matrix::is_absent")]
    pub action_values: Matrix,
    /// At discount 1 without a horizon: where an episode never ends under `policy`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub endless: Vec<Endless>,
    /// With a horizon or for the risk of the total, the optimum in every period. The other fields are then those of time 0.
    #[serde(skip)]
    pub plan: Option<Plan>,
}

impl Model {
    /// [`solve`](Self::solve) for an objective of each step.
    pub(crate) fn solve_nested(
        &self,
        objective: &Objective,
        tolerance: f64,
        progress: &mut dyn FnMut(f64),
    ) -> Result<Solution> {
        let mut bellman = Bellman::new(self, objective)?;
        let (policy, error_bound, plan) = match self.criterion {
            Criterion::Finite { horizon, .. } => {
                let (policy, bound, plan) = bellman.plan(horizon, tolerance, progress)?;
                (policy, bound, Some(plan))
            }
            Criterion::Undiscounted => {
                let (policy, bound) = bellman.optimise(tolerance, progress);
                bellman.check_limit()?;
                let settled = bellman.settle_ties(objective, (&policy, bound), tolerance);
                let (policy, bound) = settled.unwrap_or((policy, bound));
                (policy, bound, None)
            }
            Criterion::Discounted(_) => {
                let (policy, bound) = bellman.search_and_refine(tolerance, progress);
                (policy, bound, None)
            }
        };
        let shortfall = bellman.shortfall(error_bound, tolerance);
        Ok(Solution {
            value: bellman.objective(),
            policy: self.tabulate(&policy),
            error_bound,
            converged: shortfall.is_none(),
            shortfall,
            action_values: bellman.action_values(),
            endless: bellman.endless(&policy, objective.is_robust()),
            values: Vector(bellman.values),
            plan,
        })
    }
}

impl Bellman {
    /// Leaves the optimal values in `self`, and returns an optimal policy and the error bound. With a
    /// horizon that is the policy of time 0, which is not optimal if it is kept up. `progress` is told the
    /// error that remains in each round.
    pub(crate) fn optimise(
        &mut self,
        tolerance: f64,
        progress: &mut dyn FnMut(f64),
    ) -> (Vec<f64>, f64) {
        match self.model.criterion {
            Criterion::Finite { .. } => self.induct(tolerance, None, progress),
            Criterion::Undiscounted => self.find_limit(None, Some(tolerance), progress),
            Criterion::Discounted(_) => self.search(tolerance, progress),
        }
    }

    fn search_and_refine(
        &mut self,
        tolerance: f64,
        progress: &mut dyn FnMut(f64),
    ) -> (Vec<f64>, f64) {
        let (policy, bound) = self.search(tolerance, progress);
        let mut refined_policy = Vec::new();
        let refined = self.refine(bound, tolerance, &mut |relative, tolerance| {
            let bound;
            (refined_policy, bound) = relative.search(tolerance, progress);
            bound
        });
        refined.map_or((policy, bound), |bound| (refined_policy, bound))
    }
}
