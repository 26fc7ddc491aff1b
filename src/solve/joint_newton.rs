//! The quick way to a large model's optimum: Newton's method on both players at once.
//!
//! Each round takes one greedy sweep, holds the policy and the adversary fixed, and solves the
//! linear system roughly. That usually converges in a handful of rounds. On a chain that mixes
//! slowly the players can overshoot each other, and the step then looks less far ahead. It gives
//! up when the residual stops falling. Either way the error bound rests on the last sweep alone.

use super::action_elimination::ActionBounds;
use super::bellman::Bellman;
use crate::adversary::BestPolicy;
use crate::arrays::largest_magnitude;

/// How many rounds in a row may fail to set a new least residual.
const PATIENCE: usize = 12;
/// The share of the residual that a round's linear solve leaves, while the players still move.
const ROUGH: f64 = 0.03;
/// The least and the most that is taken off the discount after a round in which the residual rose.
const BRAKE: [f64; 2] = [0.1, 0.3];
/// What is left of the brake after a round in which it fell.
const RELEASE: f64 = 0.6;

impl Bellman {
    /// Returns the error bound if it reached `tolerance`. Otherwise the values are only a start.
    pub(super) fn joint_newton(
        &mut self,
        policy: &mut [f64],
        tolerance: f64,
        progress: &mut dyn FnMut(f64),
    ) -> Option<f64> {
        let (criterion, mut bounds) = (self.model.criterion, ActionBounds::new(&self.model));
        let kind = self.adversary.best_policy_kind();
        let is_endless = self.model.choices.iter().all(|choices| !choices.is_empty());
        // Each of the sums in a state's value, and its row's own total, errs by an ulp a term.
        let relative = (3 * self.worth.len() + 8) as f64 * f64::EPSILON + self.adversary.accuracy();
        let costs = bounds.largest_cost + largest_magnitude(&self.model.state_cost);
        let (mut least, mut idle, mut aim, mut reduction) = (f64::INFINITY, 0, 0.0, ROUGH);
        let (mut brake, mut last) = (0.0_f64, f64::INFINITY);
        while idle < PATIENCE {
            let residual = match kind {
                BestPolicy::Randomised => self.improve(policy),
                BestPolicy::ByMean => self.choose_by_mean(&bounds, policy),
                _ => self.choose(&mut bounds, policy),
            };
            progress(criterion.total(residual.largest));
            let rounding = relative * (costs + residual.magnitude) + residual.gap;
            let goal = residual.goal(tolerance, criterion);
            if residual.largest <= goal.max(rounding) {
                let bound = criterion.total(residual.largest + rounding);
                return (rounding <= goal).then_some(bound);
            }
            idle = if residual.largest < 0.9 * least { 0 } else { idle + 1 };
            least = least.min(residual.largest);
            // A round that reached its aim had players who stood still, so the next aims further.
            reduction = if residual.largest <= 3.0 * aim { reduction * reduction } else { ROUGH };
            aim = (reduction * residual.largest).max(0.5 * goal);
            if !(is_endless
                && self.linear.extrapolate(&self.chain, &mut self.residual, criterion, aim))
            {
                let overshot = residual.largest > last && kind != BestPolicy::ByMean;
                brake = if overshot {
                    (2.0 * brake).clamp(BRAKE[0], BRAKE[1])
                } else {
                    RELEASE * brake
                };
                self.chain.scale(1.0 - brake);
                self.linear.solve(&self.chain, &mut self.residual, aim / residual.largest);
            }
            last = residual.largest;
            self.values.iter_mut().zip(&self.residual).for_each(|(value, step)| *value += step);
        }
        None
    }
}
