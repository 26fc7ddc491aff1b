//! The optimal values and a policy that attains them, by partial policy iteration.
//!
//! Each round improves the policy and then evaluates it against the adversary, only as finely as
//! the residual warrants. The evaluation's tolerance at least halves every round, so the method
//! turns into exact policy iteration, which cannot cycle. A large model tries `joint_newton.rs` first.

use serde::Serialize;
use serde_json::Value;

use super::bellman::{Bellman, MOST_ROUNDS, Stall};
use crate::arrays::{Matrix, Vector};
use crate::error::Result;
use crate::linear::DENSE_LIMIT;
use crate::mdp::Model;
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
    /// fit the model.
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
        let (policy, error_bound) = bellman.optimise(tolerance, progress);
        Ok(Solution {
            value: bellman.objective(),
            values: Vector(bellman.values),
            policy: self.tabulate(&policy),
            error_bound,
        })
    }
}

impl Bellman {
    /// Leaves the optimal values in `self`, and returns an optimal policy and the error bound.
    pub(crate) fn optimise(
        &mut self,
        tolerance: f64,
        progress: &mut dyn FnMut(f64),
    ) -> (Vec<f64>, f64) {
        let criterion = self.model.criterion;
        let mut policy = vec![0.0; self.model.action.len()];
        if self.values.len() > DENSE_LIMIT
            && let Some(bound) = self.joint_newton(&mut policy, tolerance, progress)
        {
            return (policy, bound);
        }
        let (mut stall, mut slack) = (Stall::new(), f64::INFINITY);
        let mut residual = self.improve(&mut policy);
        for _ in 0..MOST_ROUNDS {
            progress(criterion.total(residual.largest));
            if stall.reached(residual) {
                break;
            }
            if residual.largest <= residual.goal(tolerance, criterion) {
                let bound = self.error_bound(&policy, residual);
                if bound <= tolerance {
                    return (policy, bound);
                }
            }
            slack = (0.5 * slack).min(0.02 * residual.largest);
            self.settle(&policy, residual, slack);
            residual = self.improve(&mut policy);
        }
        let bound = self.error_bound(&policy, residual);
        (policy, bound)
    }
}
