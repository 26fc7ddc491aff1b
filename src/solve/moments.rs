//! The exact second moment of Algorithm 1's weights, which samples understate.
//!
//! The weight at time t is γᵗ Π ξ. Its mean square in each state follows m ← γ² (p ξ²)ᵀ m.

use super::chain::Chain;
use super::{Bellman, Gradient};
use crate::arrays::{Vector, times};
use crate::error::Result;
use crate::limits;
use crate::mdp::Model;
use crate::objective::Objective;

impl Model {
    /// For each horizon up to `horizon`, the sum over earlier times of the mean square weight.
    pub(crate) fn weight_moments(
        &self,
        objective: &Objective,
        policy: &[Vec<f64>],
        horizon: usize,
    ) -> Result<Vector> {
        limits::SIMULATED_STEPS.check(&[horizon, self.to.len()])?;
        let (policy, mut bellman) = (self.read_policy(policy)?, Bellman::new(self, objective)?);
        bellman.evaluate(&policy);
        let mut squares = Chain::default();
        bellman.differentiate(&policy, &mut Gradient::default(), &mut |found| {
            (squares.len()..found.state).for_each(|_| squares.end_row());
            for ((&to, &weight), &xi) in
                self.stage(found.state).to.iter().zip(found.weights).zip(found.reweighting)
            {
                squares.push(to, self.discount * self.discount * times(weight, xi));
            }
            squares.end_row();
        });
        let (mut present, mut total) = (self.start.to_vec(), 0.0);
        let step = |_| {
            let mut next = vec![0.0; present.len()];
            for (state, &moment) in present.iter().enumerate().take(squares.len()) {
                total += if self.is_terminal(state) { 0.0 } else { moment };
                squares.row(state).for_each(|(to, factor)| next[to] += times(moment, factor));
            }
            present = next;
            total
        };
        Ok(Vector((0..horizon).map(step).collect()))
    }
}
