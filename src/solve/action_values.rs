//! Q(s,a): the value of playing one action for sure, with the current values after it.

use super::Solver;
use crate::adversary::BestPolicy;
use crate::arrays::{Matrix, dot, times};

impl Solver {
    /// Q by state and action, with +∞ where a state lacks the action.
    pub(crate) fn action_values(&mut self) -> Matrix {
        let is_mean = self.bellman.adversary.best_policy_kind() == BestPolicy::ByMean;
        let has_infinite = self.solved.values.iter().any(|value| value.is_infinite());
        let mut found = Vec::with_capacity(self.bellman.model.action.len());
        for state in 0..self.solved.values.len() {
            self.write_worths(state);
            let here = self.bellman.model.state_choices(state);
            for (choice, row) in here.rows().enumerate() {
                let (worth, weights) =
                    (&self.bellman.worth[row.clone()], &mut self.bellman.weights[row.clone()]);
                let onward = match is_mean {
                    true if !has_infinite => dot(&here.probability[row.clone()], worth),
                    _ => self.bellman.adversary.respond(here.only(choice), &[1.0], worth, weights),
                };
                // However small its weight, an infinite successor makes the action infinite.
                let weighted = weights.iter().zip(&here.to[row]).filter(|_| has_infinite);
                let is_unbounded = |(&weight, &to): (&f64, &u32)| {
                    times(weight, self.solved.values[to as usize]).is_infinite()
                };
                found.push(match weighted.clone().any(is_unbounded) {
                    true => f64::INFINITY.copysign(onward),
                    false => self.bellman.model.state_cost[state] + onward,
                });
            }
        }
        self.bellman.model.tabulate_or(f64::INFINITY, &found)
    }
}
