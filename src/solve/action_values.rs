//! Q(s,a): the value of playing one action for sure, with the current values after it.

use super::Solver;
use super::bellman::Bellman;
use super::solved::Successors;
use crate::adversary::BestPolicy;
use crate::arrays::{Matrix, dot};

impl Solver {
    /// Q by state and action, with +∞ where a state lacks the action.
    pub(crate) fn action_values(&mut self) -> Matrix {
        let found = match &self.solved.successors {
            Successors::LongRun(long_run) if long_run.has_levels() => {
                long_run.action_values(&mut self.bellman)
            }
            _ => self.finite_action_values(),
        };
        self.model().tabulate_or(f64::INFINITY, &found)
    }

    /// By choice, if no action changes the gain.
    fn finite_action_values(&mut self) -> Vec<f64> {
        let is_mean = self.adversary().best_policy_kind() == BestPolicy::ByMean;
        let mut found = Vec::with_capacity(self.model().action.len());
        for state in 0..self.values().len() {
            self.bellman.write_worths(state, self.solved.onward());
            let own = self.model().state_cost[state] - self.gain(state);
            let Bellman { model, adversary, worth, weights, .. } = &mut self.bellman;
            let here = model.state_choices(state);
            for (choice, row) in here.rows().enumerate() {
                let (worth, weights) = (&worth[row.clone()], &mut weights[row.clone()]);
                found.push(match is_mean {
                    _ if row.is_empty() => f64::INFINITY,
                    true => own + dot(&here.probability[row], worth),
                    false => own + adversary.respond(here.only(choice), &[1.0], worth, weights),
                });
            }
        }
        found
    }
}
