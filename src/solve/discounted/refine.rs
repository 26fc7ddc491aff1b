//! Iterative refinement, for values too large for their residual to be computed accurately.
//!
//! A residual is rounded in proportion to the values, and the error bound multiplies it by
//! 1 / (1 − γ). At γ = 0.9999, values near a million cannot be proven to six decimals in that way.
//! But every objective moves with a constant that is added to a state's worths. So if V₀ is nearly
//! right, V − V₀ is the value of the same model with the costs c + γ V₀(s′) − V₀(s). Those costs are
//! small, and can be computed almost exactly.

use crate::arrays::largest_magnitude;
use crate::mdp::Model;
use crate::solve::bellman::Bellman;
use crate::solve::solved::{Solved, Stop};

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

/// Corrects values whose error bound is above `tolerance`, if that lowers the bound. `solve` finds values
/// from a start, to a tolerance.
pub(super) fn refine(
    bellman: &mut Bellman,
    solved: Solved,
    tolerance: f64,
    solve: impl FnOnce(&mut Bellman, Vec<f64>, f64) -> Solved,
) -> Solved {
    // The new costs are rounded three times in proportion to (1 − γ) V₀, and the sum V₀ + V once.
    let rounding = 2.0 * f64::EPSILON * largest_magnitude(&solved.values);
    if solved.bound <= tolerance.max(2.0 * rounding) || matches!(solved.stop, Stop::OutOfRounds) {
        return solved;
    }
    let (relative, start) =
        (bellman.model.relative_to(&solved.values), vec![0.0; solved.values.len()]);
    let mut refined =
        bellman.on(relative, |bellman| solve(bellman, start, (tolerance - rounding).max(0.0)));
    let (bound, rounds) = (refined.bound + rounding, solved.rounds + refined.rounds);
    if bound >= solved.bound {
        return Solved { rounds, ..solved };
    }
    refined.values.iter_mut().zip(solved.values).for_each(|(value, base)| *value += base);
    Solved { bound, rounds, method: solved.method, ..refined }
}
