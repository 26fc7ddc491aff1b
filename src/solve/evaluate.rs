//! Everything about one policy: its values, gradient, occupancy and the adversary's answer.

use serde::Serialize;

use super::{Bellman, DEFAULT_TOLERANCE, Gradient, Shortfall};
use crate::arrays::{Matrix, Vector};
use crate::error::Result;
use crate::mdp::{Model, Policy};
use crate::objective::Objective;

#[derive(Debug, Clone, Serialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Evaluation {
    /// The objective: the start distribution's mean of `values`.
    pub value: f64,
    pub values: Vector,
    /// A proven bound on the largest error in `values`.
    pub error_bound: f64,
    /// Whether `errorBound` is within 1e-8, the default tolerance of `solve`.
    pub converged: bool,
    /// Why it is not.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shortfall: Option<Shortfall>,
    /// Q(s,a): the value of playing an action once, for sure, with `values` after it. It is +∞ where
    /// a state lacks the action.
    pub action_values: Matrix,
    /// The derivative in each π(a|s), up to a constant in each row. It may be infinite.
    pub gradient: Matrix,
    /// The derivative in the logits of a softmax policy.
    pub softmax_gradient: Matrix,
    /// D: the discounted visits to each state under the adversary's weights, not normalised.
    pub occupancy: Vector,
    /// w: `occupancy` over the occupancy without an adversary, and 0 where that is 0.
    pub correction: Vector,
    /// ξ: the factor on each outcome's probability, in the order of `toJSON().transitions`.
    pub reweighting: Vector,
    /// For a robust objective: the worst-case probability of each outcome, given its action.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub kernel: Option<Vector>,
    /// The indices of the states where the objective has a kink, so the gradient is one-sided.
    pub kinks: Vec<usize>,
}

impl Model {
    /// The values, occupancy and exact gradient of `objective` at `policy`, which has a row for each
    /// state and a column for each action.
    ///
    /// # Errors
    ///
    /// [`Error::Argument`](crate::Error::Argument) if the policy has the wrong shape or a row that is no
    /// distribution, or for an ambiguity set that does not fit the model.
    ///
    /// # Examples
    ///
    /// ```
    /// # use riskgrad::*;
    /// # let bandit = Model::example("bandit", &json!({}))?;
    /// let policy = [vec![0.5, 0.5], vec![0.0; 2], vec![0.0; 2], vec![0.0; 2]];
    /// assert!((bandit.evaluate(&Objective::mean(), &policy)?.value - 0.315).abs() < 1e-9);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn evaluate<'a>(
        &self,
        objective: &Objective,
        policy: impl Into<Policy<'a>>,
    ) -> Result<Evaluation> {
        let policy = self.read_policy(policy)?;
        let mut bellman = Bellman::new(self, objective)?;
        let mut solve = |bellman: &mut Bellman, _| {
            let residual = bellman.sweep(&policy);
            let residual = bellman.settle(&policy, residual, 0.0);
            bellman.error_bound(&policy, residual)
        };
        let bound = solve(&mut bellman, 0.0);
        let error_bound = bellman.refine(bound, DEFAULT_TOLERANCE, &mut solve).unwrap_or(bound);
        let shortfall = bellman.shortfall(error_bound, DEFAULT_TOLERANCE);

        let (mut gradient, mut reweighting) =
            (Gradient::default(), Vec::with_capacity(self.to.len()));
        let mut kernel = Vec::new();
        let mut kinks = bellman.torn_states(&policy);
        bellman.differentiate(&policy, &mut gradient, &mut |found| {
            reweighting.extend(found.reweighting);
            kernel.extend(found.kernel);
            kinks.extend(found.verdict.kink.then_some(found.state));
        });
        kinks.sort_unstable();
        kinks.dedup();

        gradient.apply_entropy(objective.tau(), &policy);
        let correction = Vector(bellman.correction(&policy, &gradient.occupancy));
        Ok(Evaluation {
            value: gradient.value,
            action_values: bellman.action_values(),
            values: Vector(bellman.values),
            error_bound,
            converged: shortfall.is_none(),
            shortfall,
            gradient: self.tabulate(&gradient.direct(&self.choices)),
            softmax_gradient: self.tabulate(&gradient.softmax(&self.choices, &policy)),
            correction,
            occupancy: Vector(gradient.occupancy),
            reweighting: Vector(reweighting),
            kernel: objective.is_robust().then_some(Vector(kernel)),
            kinks,
        })
    }
}
