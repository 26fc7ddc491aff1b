//! Values to a horizon, by backward induction: V_t = C + ρ(p, c + γ V_{t+1}).
//!
//! Each period is one sweep of the Bellman operator, so the model is never unrolled. The operator is
//! nonexpansive, so the error at time 0 is at most the discounted sum of the sweeps' own errors.

use super::bellman::{Bellman, Residual};
use crate::arrays::{extent, largest_magnitude};
use crate::error::Result;
use crate::mdp::{Behaviour, Plan};

impl Bellman {
    /// Finds the values of `behaviour`, and returns their error bound. That is only a rough one if it
    /// is within `tolerance`.
    pub(super) fn follow(&mut self, behaviour: &Behaviour, tolerance: f64) -> f64 {
        let (model, mut scratch) = (self.model.clone(), Vec::new());
        let largest_cost = largest_magnitude(&model.cost) + largest_magnitude(&model.state_cost);
        let mut pass = |is_careful: bool| {
            self.backward(&mut |bellman, time| {
                let policy = behaviour.at(&model, time, &mut scratch);
                let found = bellman.sweep(policy);
                bellman.sweep_error(policy, found, (!is_careful).then_some(largest_cost))
            })
        };
        Some(pass(false)).filter(|&bound| bound <= tolerance).unwrap_or_else(|| pass(true))
    }

    /// Finds the optimal values, and returns the policy of time 0 and the error bound. `record` is given
    /// the policy of each period with its time, from the last to the first, and perhaps twice over.
    pub(super) fn induct(
        &mut self,
        tolerance: f64,
        record: &mut dyn FnMut(usize, &[f64]),
    ) -> (Vec<f64>, f64) {
        let model = self.model.clone();
        let mut policy = vec![0.0; model.action.len()];
        let mut bound = f64::INFINITY;
        if let Some(mut bounds) = self.action_bounds() {
            bound = self.backward(&mut |bellman, time| {
                let found = bellman.skipping_sweep(&mut bounds, &mut policy);
                record(time, &policy);
                let magnitude = found.largest + largest_magnitude(&bellman.next);
                bounds.rounding(magnitude, bellman.adversary.accuracy())
            });
        }
        if bound > tolerance {
            bound = self.backward(&mut |bellman, time| {
                let found = bellman.improve(&mut policy);
                record(time, &policy);
                bellman.sweep_error(&policy, found, None)
            });
        }
        (policy, bound)
    }

    /// As [`induct`](Self::induct), with the whole plan. `progress` is called once a period.
    pub(super) fn plan(
        &mut self,
        horizon: usize,
        tolerance: f64,
        progress: &mut dyn FnMut(f64),
    ) -> Result<(Vec<f64>, f64, Plan)> {
        let model = self.model.clone();
        let (mut plan, mut fits) = (Plan::new(&model, horizon), Ok(()));
        let (policy, bound) = self.induct(tolerance, &mut |time, policy| {
            // Nothing is known of time 0 until the last sweep.
            progress(f64::INFINITY);
            if time + 1 == horizon {
                plan.clear();
            }
            if fits.is_ok() {
                fits = plan.prepend(&model, policy);
            }
        });
        plan.values = std::mem::take(&mut self.periods);
        fits.map(|()| (policy, bound, plan))
    }

    /// The error of a period's sweep. It is rough and quick if the `largest_cost` is given.
    fn sweep_error(&mut self, policy: &[f64], found: Residual, largest_cost: Option<f64>) -> f64 {
        self.values.copy_from_slice(&self.residual);
        let rounding = match largest_cost {
            Some(cost) => {
                self.relative_rounding(self.worth.len())
                    * (cost + found.largest + largest_magnitude(&self.next))
            }
            None => self.rounding(policy, 0.0),
        };
        found.gap + rounding
    }

    /// Runs `sweep` for each period from the last, and returns the error bound at time 0. It must leave
    /// T V in `residual`, as any sweep does while `values` are 0, and return its own error.
    ///
    /// Values grow with the time left, and rounding with them. Every objective moves with a constant
    /// that is added to the worths, so what all states have in common is kept apart as an offset.
    fn backward(&mut self, sweep: &mut dyn FnMut(&mut Self, usize) -> f64) -> f64 {
        let model = self.model.clone();
        let (states, horizon) = (model.states.len(), model.horizon().unwrap_or(0));
        let terminals: Vec<usize> = (0..states).filter(|&state| model.is_terminal(state)).collect();
        self.next.clear();
        self.next.extend((0..states).map(|state| model.last_value(state)));
        self.periods.resize(states * (horizon + 1), 0.0);
        self.periods[states * horizon..].copy_from_slice(&self.next);
        let (mut offset, mut bound) = (0.0, 0.0);
        for time in (0..horizon).rev() {
            let (low, high) = extent(&self.next);
            let common = low.max(high.min(0.0));
            if common != 0.0 {
                self.next.iter_mut().for_each(|value| *value -= common);
            }
            offset = model.discount() * (offset + common);
            self.values.fill(0.0);
            let error = sweep(self, time);
            std::mem::swap(&mut self.next, &mut self.residual);
            let period = &mut self.periods[states * time..][..states];
            period.iter_mut().zip(&self.next).for_each(|(value, rest)| *value = offset + rest);
            for &state in &terminals {
                period[state] = model.state_cost[state];
                self.next[state] = model.state_cost[state] - offset;
            }
            bound = model.discount() * bound + error + f64::EPSILON * offset.abs();
        }
        self.seek(0);
        self.ran_out = false;
        self.uncertainty = bound + f64::EPSILON * largest_magnitude(&self.values);
        self.uncertainty
    }

    /// Makes `values` those of `time`, so that worths and slopes are that period's. Callers must go back
    /// to time 0.
    pub(crate) fn seek(&mut self, time: usize) {
        let states = self.values.len();
        let (now, later) = self.periods[states * time..].split_at(states);
        self.values.copy_from_slice(now);
        self.next.copy_from_slice(&later[..states]);
    }
}
