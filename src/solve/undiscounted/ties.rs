//! Chooses among equally good actions at discount 1, where rounding would otherwise choose.
//!
//! The books print the first such action, as in the gambler's least stake. Without a discount a greedy
//! policy need not be optimal, so the policy of first actions is evaluated before it is returned.

use crate::adversary::BestPolicy;
use crate::objective::Objective;
use crate::solve::Solver;

/// Nobody reads a policy of more states than this, so its ties are not worth an evaluation.
const MOST_STATES: usize = 2_000;

impl Solver {
    /// Replaces the optimal policy by that of first actions, if that is within the `tolerance` too.
    pub(in crate::solve) fn settle_ties(&mut self, objective: &Objective, tolerance: f64) {
        let may_mix = self.adversary().best_policy_kind() == BestPolicy::Randomised;
        let is_read = self.model().is_endless() && self.values().len() <= MOST_STATES;
        if may_mix || !is_read || self.solved.bound > tolerance {
            return;
        }
        let first = self.first_actions();
        if first == self.solved.policy {
            return;
        }
        let Ok(mut trial) = Self::new(self.model(), objective) else { return };
        let Ok(own_bound) = trial.evaluate_behaviour(&first[..].into()) else { return };
        let pairs = trial.values().iter().zip(self.values());
        let change = pairs.filter(|(new, old)| new != old).map(|(new, old)| (new - old).abs());
        let bound = self.solved.bound.max(own_bound + change.fold(0.0, f64::max));
        if bound <= tolerance {
            (self.solved.policy, self.solved.bound) = (first, bound);
        }
    }

    /// In each state of finite value, plays the first action that can leave it and is as good as any.
    fn first_actions(&mut self) -> Vec<f64> {
        let (action_values, model) = (self.action_values(), self.model());
        let (mut first, bound) = (self.solved.policy.clone(), self.solved.bound);
        for (state, &value) in self.values().iter().enumerate() {
            let most = value + 2.0 * bound + 8.0 * f64::EPSILON * value.abs();
            let leaves = |at: usize| model.to[at] as usize != state && model.probability[at] > 0.0;
            let found = model.choices.get(state).find(|&choice| {
                action_values[[state, model.action[choice] as usize]] <= most
                    && model.outcomes.get(choice).any(leaves)
            });
            if let Some(choice) = found.filter(|_| value.is_finite()) {
                first[model.choices.get(state)].fill(0.0);
                first[choice] = 1.0;
            }
        }
        first
    }
}
