//! The Bellman iteration V ← T V from zero, one sweep at a time, for the page to step through.

use crate::arrays::Vector;
use crate::error::Result;
use crate::limits;
use crate::mdp::{Model, Policy};
use crate::objective::Objective;
use crate::solve::Solver;

impl Model {
    /// The values of `policy` after 0, 1, … `sweeps` sweeps. Without a policy this is value iteration,
    /// in which each sweep takes the best actions. With a horizon the values begin at the final costs,
    /// each sweep goes one period back, and they stay at those of time 0. Under the average each is
    /// divided by its number of sweeps, so that they tend to the gains.
    pub(crate) fn iterate(
        &self,
        objective: &Objective,
        policy: Option<Policy>,
        sweeps: usize,
    ) -> Result<Vec<Vector>> {
        limits::POLICY_ENTRIES.check(&[sweeps, self.states.len() + self.period_size()])?;
        let behaviour = policy.map(|policy| self.read_markov(policy)).transpose()?;
        let (mut solver, mut scratch) = (Solver::new(self, objective)?, Vec::new());
        let first = |state| if self.horizon().is_some() { self.last_value(state) } else { 0.0 };
        let mut values: Vec<f64> = (0..self.states.len()).map(first).collect();
        let mut history = vec![Vector(values.clone())];
        let times = (0..self.horizon().unwrap_or(sweeps)).rev().take(sweeps);
        for (time, sweep) in times.zip(1..) {
            let policy = behaviour.as_ref().map(|each| each.at(self, time, &mut scratch));
            solver.back_up(&mut values, policy, time);
            let steps = if self.is_average() { f64::from(sweep) } else { 1.0 };
            history.push(Vector(values.iter().map(|value| value / steps).collect()));
        }
        history.resize(sweeps + 1, Vector(values));
        Ok(history)
    }
}
