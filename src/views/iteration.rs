//! The Bellman iteration V ← T V from zero, one sweep at a time, for the page to step through.

use crate::arrays::Vector;
use crate::error::Result;
use crate::limits;
use crate::mdp::{Model, Policy};
use crate::objective::Objective;
use crate::solve::Solver;

impl Model {
    /// The values of `policy` after 0, 1, … `sweeps` sweeps. With a horizon they begin at the final
    /// costs, each sweep goes one period back, and they stay at those of time 0. Under the average
    /// each is divided by its number of sweeps, so that they tend to the gains.
    pub(crate) fn iterate<'a>(
        &self,
        objective: &Objective,
        policy: impl Into<Policy<'a>>,
        sweeps: usize,
    ) -> Result<Vec<Vector>> {
        limits::POLICY_ENTRIES.check(&[sweeps, self.states.len() + self.to.len()])?;
        let (policy, mut solver) = (self.read_policy(policy)?, Solver::new(self, objective)?);
        let first = |state| if self.horizon().is_some() { self.last_value(state) } else { 0.0 };
        let mut values: Vec<f64> = (0..self.states.len()).map(first).collect();
        let mut history = vec![Vector(values.clone())];
        for sweep in 1..=sweeps.min(self.horizon().unwrap_or(sweeps)) {
            solver.back_up(&mut values, &policy);
            let steps = if self.is_average() { sweep as f64 } else { 1.0 };
            history.push(Vector(values.iter().map(|value| value / steps).collect()));
        }
        history.resize(sweeps + 1, Vector(values));
        Ok(history)
    }
}
