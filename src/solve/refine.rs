//! Iterative refinement, for values too large for their residual to be computed accurately.
//!
//! A residual is rounded in proportion to the values, and the error bound multiplies it by
//! 1 / (1 − γ). At γ = 0.9999, values near a million cannot be proven to six decimals in that way.
//! But every objective moves with a constant that is added to a state's worths. So if V₀ is nearly
//! right, V − V₀ is the value of the same model with the costs c + γ V₀(s′) − V₀(s). Those costs are
//! small, and can be computed almost exactly.

use serde::Serialize;

use super::bellman::Bellman;
use crate::arrays::largest_magnitude;
use crate::mdp::Model;

/// Why a result's error bound is above the tolerance.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum Shortfall {
    /// The values are as accurate as can be proven in double precision.
    Rounding,
    /// The solver stopped after as many rounds as it is allowed.
    Rounds,
    /// A smaller error in the total's risk would take more work or memory than is allowed.
    Work,
}

impl Model {
    /// The model whose values are this one's less `base`.
    fn relative_to(&self, base: &[f64]) -> Self {
        let (mut cost, mut state_cost) = (self.cost.to_vec(), self.state_cost.to_vec());
        for (state, &here) in base.iter().enumerate() {
            if self.is_terminal(state) {
                state_cost[state] -= here;
            }
            for outcome in self.state_outcomes(state) {
                let there = base[self.to[outcome] as usize];
                // Knuth's two-sum gives what the difference loses to rounding.
                let difference = there - here;
                let rebuilt = difference - there;
                let lost = (there - (difference - rebuilt)) - (here + rebuilt);
                cost[outcome] = cost[outcome] + difference - self.criterion.per_step(there) + lost;
            }
        }
        Self { cost: cost.into(), state_cost: state_cost.into(), ..self.clone() }
    }
}

impl Bellman {
    /// Corrects values whose error `bound` is above `tolerance`, and returns the new bound if it is
    /// lower. `solve` must find the values from 0 to a given tolerance, and return their bound.
    pub(super) fn refine(
        &mut self,
        bound: f64,
        tolerance: f64,
        solve: &mut dyn FnMut(&mut Self, f64) -> f64,
    ) -> Option<f64> {
        // The new costs are rounded three times in proportion to (1 − γ) V₀, and the sum V₀ + V once.
        let rounding = 2.0 * f64::EPSILON * largest_magnitude(&self.values);
        if bound <= tolerance.max(2.0 * rounding) || self.ran_out {
            return None;
        }
        let relative = self.model.relative_to(&self.values);
        let model = std::mem::replace(&mut self.model, relative);
        let base = std::mem::replace(&mut self.values, vec![0.0; model.states.len()]);
        let uncertainty = self.uncertainty;
        let refined = solve(self, (tolerance - rounding).max(0.0)) + rounding;
        let correction = std::mem::replace(&mut self.values, base);
        (self.model, self.uncertainty) = (model, uncertainty);
        (refined < bound).then(|| {
            self.values.iter_mut().zip(correction).for_each(|(value, step)| *value += step);
            refined
        })
    }

    pub(super) fn shortfall(&self, bound: f64, tolerance: f64) -> Option<Shortfall> {
        let cause = if self.ran_out { Shortfall::Rounds } else { Shortfall::Rounding };
        (bound > tolerance).then_some(cause)
    }
}
