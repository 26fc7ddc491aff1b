//! The optimal values and a policy that attains them, as callers see them.

use serde::Serialize;
use serde_json::Value;

use super::{Bellman, Endless, Shortfall};
use crate::arrays::{Matrix, Vector};
use crate::error::Result;
use crate::mdp::{Criterion, Model, Plan};
use crate::objective::Objective;
use crate::settings::{Domain, Entry, builder, settings};

pub(crate) const DEFAULT_TOLERANCE: f64 = 1e-8;

#[derive(Debug, Clone, Serialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Solution {
    /// The optimal objective: the start distribution's mean of `values`.
    pub value: f64,
    pub values: Vector,
    /// A policy whose own values are within `errorBound` of `values`.
    pub policy: Matrix,
    /// A proven bound on the largest error in `values`.
    pub error_bound: f64,
    /// Whether `errorBound` is within the tolerance.
    pub converged: bool,
    /// Why it is not.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shortfall: Option<Shortfall>,
    /// Q(s,a): the value of playing an action once, for sure, with `values` after it. It is +∞ where
    /// a state lacks the action.
    pub action_values: Matrix,
    /// At discount 1 without a horizon: where an episode never ends under `policy`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub endless: Vec<Endless>,
    /// With a horizon, the optimum in every period. The other fields are then those of time 0.
    #[serde(skip)]
    pub plan: Option<Plan>,
}

builder! {
    /// The options of [`Model::solve`].
    SolveOptions::new()
}

settings! {
    struct SolveSettings for SolveOptions {
        /// The largest error allowed in any state's value.
        tolerance: f64 = Domain::positive([1e-12, 1e-2]).default(DEFAULT_TOLERANCE) => tolerance(f64),
    }
}

pub(crate) fn solve_options() -> Entry {
    let parameters = SolveSettings::parameters();
    Entry { name: "solve", label: "Solve", summary: "Finds the optimum.", parameters }
}

impl Model {
    /// The optimal values of `objective`, a policy that attains them, and a bound on their error.
    /// `options` are [`SolveOptions`], or the same as JSON.
    ///
    /// # Errors
    ///
    /// [`Error::Argument`](crate::Error::Argument) for a bad option, or an ambiguity set that does not
    /// fit the model. At discount 1 without a horizon, also for a loop whose costs cancel.
    ///
    /// # Examples
    ///
    /// ```
    /// # use riskgrad::*;
    /// # let bandit = Model::example("bandit", &json!({}))?;
    /// let best = bandit.solve(&Objective::cvar(0.5)?, &SolveOptions::new().tolerance(1e-10))?;
    /// assert!((best.value - 0.36).abs() < 1e-9);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn solve(&self, objective: &Objective, options: &Value) -> Result<Solution> {
        self.solve_reporting(objective, options, &mut |_| {})
    }

    /// As [`solve`](Self::solve), and tells `progress` the error that remains after each round.
    pub(crate) fn solve_reporting(
        &self,
        objective: &Objective,
        options: &Value,
        progress: &mut dyn FnMut(f64),
    ) -> Result<Solution> {
        let SolveSettings { tolerance } = solve_options().read(options)?;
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
