//! The Bellman iteration V ← T V from zero, one sweep at a time, for the page to step through.

use crate::arrays::Vector;
use crate::error::Result;
use crate::limits;
use crate::mdp::{Model, Policy};
use crate::objective::Objective;
use crate::solve::Bellman;

impl Model {
    /// The values of `policy` after 0, 1, … `sweeps` sweeps. With a horizon they begin at the final
    /// costs, each sweep goes one period back, and they stay at those of time 0.
    pub(crate) fn iterate<'a>(
        &self,
        objective: &Objective,
        policy: impl Into<Policy<'a>>,
        sweeps: usize,
    ) -> Result<Vec<Vector>> {
        limits::POLICY_ENTRIES.check(&[sweeps, self.states.len() + self.to.len()])?;
        let (policy, mut bellman) = (self.read_policy(policy)?, Bellman::new(self, objective)?);
        if self.horizon().is_some() {
            bellman.values = (0..self.states.len()).map(|state| self.last_value(state)).collect();
        }
        let mut history = vec![Vector(bellman.values.clone())];
        for _ in 0..sweeps.min(self.horizon().unwrap_or(sweeps)) {
            bellman.sweep(&policy);
            bellman
                .values
                .iter_mut()
                .zip(&bellman.residual)
                .for_each(|(value, step)| *value += step);
            history.push(Vector(bellman.values.clone()));
        }
        history.resize(sweeps + 1, Vector(bellman.values));
        Ok(history)
    }
}
