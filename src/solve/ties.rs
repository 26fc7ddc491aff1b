//! Chooses among equally good actions at discount 1, where rounding would otherwise choose.
//!
//! The books print the first such action, as in the gambler's least stake. Without a discount a greedy
//! policy need not be optimal, so the policy of first actions is evaluated before it is returned.

use super::Bellman;
use crate::adversary::BestPolicy;
use crate::objective::Objective;

/// Nobody reads a policy of more states than this, so its ties are not worth an evaluation.
const MOST_STATES: usize = 2_000;

impl Bellman {
    /// Given an optimal `policy` and its `bound`, gives the policy of first actions and its bound, if that
    /// is another policy and is within the `tolerance` too.
    pub(super) fn settle_ties(
        &mut self,
        objective: &Objective,
        (policy, bound): (&[f64], f64),
        tolerance: f64,
    ) -> Option<(Vec<f64>, f64)> {
        let may_mix = self.adversary.best_policy_kind() == BestPolicy::Randomised;
        if may_mix || bound > tolerance || self.values.len() > MOST_STATES {
            return None;
        }
        let first = Some(self.first_actions(policy, bound)).filter(|first| first != policy)?;
        let mut trial = Bellman::new(&self.model, objective).ok()?;
        let (_, own_bound) = trial.find_limit(Some(&first), Some(tolerance), &mut |_| {});
        let pairs = trial.values.iter().zip(&self.values);
        let change = pairs.filter(|(new, old)| new != old).map(|(new, old)| (new - old).abs());
        let bound = bound.max(own_bound + change.fold(0.0, f64::max));
        (bound <= tolerance).then_some((first, bound))
    }

    /// In each state of finite value, plays the first action that can leave it and is as good as any.
    fn first_actions(&mut self, policy: &[f64], bound: f64) -> Vec<f64> {
        let (action_values, model) = (self.action_values(), &self.model);
        let mut first = policy.to_vec();
        for (state, &value) in self.values.iter().enumerate() {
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
