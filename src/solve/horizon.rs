//! Values to a horizon, by backward induction: V_t = C + ρ(p, c + γ V_{t+1}).
//!
//! Each period is one sweep of the Bellman operator, so the model is never unrolled. The operator is
//! nonexpansive, so the error at time 0 is at most the discounted sum of the sweeps' own errors.

use super::bellman::{Bellman, Residual};
use crate::adversary::BestPolicy;
use crate::arrays::{extent, largest_magnitude};
use crate::error::Result;
use crate::interrupt::checkpoint;
use crate::limits;
use crate::mdp::{Behaviour, Plan};

/// The last period that was swept. Far from the horizon, the values of one period come to differ from
/// the next one's by a constant. The policy then stays the same, and no sweep is needed.
#[derive(Default)]
struct Turnpike {
    before: Vec<f64>,
    after: Vec<f64>,
}

impl Turnpike {
    fn remember(&mut self, bellman: &Bellman) {
        self.before.clone_from(&bellman.next);
        self.after.clone_from(&bellman.residual);
    }

    /// Writes T V from that sweep and returns its error, if such errors add up to little of `tolerance`.
    fn repeat(&self, bellman: &mut Bellman, tolerance: f64) -> Option<f64> {
        let Bellman { model, next, residual, .. } = bellman;
        for (change, (now, before)) in residual.iter_mut().zip(next.iter().zip(&self.before)) {
            *change = now - before;
        }
        let (low, high) = extent(residual);
        let allowed = model.criterion.per_step(0.25 * tolerance) * largest_magnitude(next).min(1.0);
        (!self.before.is_empty() && high - low <= allowed).then(|| {
            let rise = model.discount() * 0.5 * (low + high);
            residual.iter_mut().zip(&self.after).for_each(|(value, after)| *value = after + rise);
            high - low
        })
    }
}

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

    /// Finds the optimal values, and returns the policy of time 0 and the error bound. Every period's policy
    /// goes into `plan`, if there is one. `progress` is called once a period.
    pub(super) fn induct(
        &mut self,
        tolerance: f64,
        mut plan: Option<&mut Plan>,
        progress: &mut dyn FnMut(f64),
    ) -> (Vec<f64>, f64) {
        let model = self.model.clone();
        let (mut policy, mut chosen) = (vec![0.0; model.action.len()], Vec::new());
        if let Some(mut bounds) = self.action_bounds() {
            let mut settled = Turnpike::default();
            let bound = self.backward(&mut |bellman, _| {
                // Nothing is known of time 0 until the last sweep.
                progress(f64::INFINITY);
                let drift = settled.repeat(bellman, tolerance).unwrap_or_else(|| {
                    bellman.choose_in_period(&mut bounds, &mut chosen);
                    settled.remember(bellman);
                    0.0
                });
                plan.iter_mut().for_each(|plan| plan.prepend_choices(&model, &chosen));
                let magnitude =
                    largest_magnitude(&bellman.residual) + largest_magnitude(&bellman.next);
                drift + bounds.rounding(magnitude, bellman.adversary.accuracy())
            });
            if bound <= tolerance {
                chosen.iter().for_each(|&choice| policy[choice as usize] = 1.0);
                return (policy, bound);
            }
            plan.iter_mut().for_each(|plan| plan.clear());
        }
        let bound = self.backward(&mut |bellman, _| {
            progress(f64::INFINITY);
            let found = bellman.improve(&mut policy);
            plan.iter_mut().for_each(|plan| plan.prepend(&model, &policy));
            bellman.sweep_error(&policy, found, None)
        });
        (policy, bound)
    }

    /// As [`induct`](Self::induct), with the whole plan.
    pub(super) fn plan(
        &mut self,
        horizon: usize,
        tolerance: f64,
        progress: &mut dyn FnMut(f64),
    ) -> Result<(Vec<f64>, f64, Plan)> {
        if self.adversary.best_policy_kind() == BestPolicy::Randomised {
            limits::PLAN_ENTRIES.check(&[self.model.action.len(), horizon])?;
        }
        let mut plan = Plan::new(&self.model, horizon);
        let (policy, bound) = self.induct(tolerance, Some(&mut plan), progress);
        plan.values = std::mem::take(&mut self.periods);
        Ok((policy, bound, plan))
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
            checkpoint(model.to.len());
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
