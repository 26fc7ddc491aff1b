//! What the methods for the optimum share: the greedy sweep that begins a round, and when to stop.

use std::ops::ControlFlow::{self, Break, Continue};

use super::action_elimination::ActionBounds;
use super::bellman::{Bellman, Residual, Stall};
use super::outward::{Predecessors, Unvisited};
use crate::linear::DENSE_LIMIT;

/// A search for the optimum. Whatever method moves the values, the error bound rests on the last
/// sweep alone.
pub(super) struct Search<'a> {
    pub(super) bellman: &'a mut Bellman,
    /// The policy that is greedy for the values, by choice.
    pub(super) policy: Vec<f64>,
    /// How many rounds in a row have failed to halve the least residual so far.
    pub(super) idle_rounds: usize,
    /// Made when it is first needed.
    pub(super) predecessors: Option<Predecessors>,
    pub(super) rounds: usize,
    tolerance: f64,
    progress: &'a mut dyn FnMut(f64),
    /// Present while the quick sweeps that skip actions are accurate enough.
    bounds: Option<ActionBounds>,
    least: f64,
    stall: Stall,
}

impl Bellman {
    /// [`optimise`](Self::optimise) under a discount.
    pub(super) fn search(
        &mut self,
        tolerance: f64,
        progress: &mut dyn FnMut(f64),
    ) -> (Vec<f64>, f64) {
        let is_large = self.values.len() > DENSE_LIMIT;
        let mut search = Search {
            policy: vec![0.0; self.model.action.len()],
            bounds: self.action_bounds(),
            bellman: self,
            idle_rounds: 0,
            predecessors: None,
            rounds: 0,
            tolerance,
            progress,
            least: f64::INFINITY,
            stall: Stall::new(),
        };
        let quick = if is_large { search.joint_newton() } else { Continue(()) };
        let bound = quick.break_value().unwrap_or_else(|| search.policy_iteration(is_large));
        (search.policy, bound)
    }
}

impl Search<'_> {
    /// The residual at which the search may stop.
    pub(super) fn goal(&self, residual: Residual) -> f64 {
        residual.goal(self.tolerance, self.bellman.model.criterion)
    }

    /// Makes the policy greedy. Breaks with the error bound if the search is over.
    pub(super) fn begin_round(&mut self) -> ControlFlow<f64, Residual> {
        let residual = match self.quick_sweep()? {
            Some(residual) => residual,
            None => self.bellman.improve(&mut self.policy),
        };
        (self.progress)(self.bellman.model.criterion.total(residual.largest));
        self.idle_rounds =
            if residual.largest < 0.5 * self.least { 0 } else { self.idle_rounds + 1 };
        self.least = self.least.min(residual.largest);
        self.rounds += 1;

        // A quick sweep that stalls gives way to the full one, whose bound can be returned.
        let is_stalled = self.stall.reached(residual) && self.bounds.take().is_none();
        self.bellman.ran_out = !is_stalled && self.rounds > self.bellman.most_rounds();
        let must_stop = is_stalled || self.bellman.ran_out;
        if must_stop || residual.largest <= self.goal(residual) {
            let bound = self.bellman.error_bound(&self.policy, residual);
            if must_stop || bound <= self.tolerance {
                return Break(bound);
            }
        }
        Continue(residual)
    }

    /// A sweep that skips actions. It bounds its rounding only roughly, so once that matters it gives
    /// nothing, now and in later rounds. The last round that is allowed is not left to it either.
    fn quick_sweep(&mut self) -> ControlFlow<f64, Option<Residual>> {
        if let Some(bounds) = &mut self.bounds {
            let residual = self.bellman.skipping_sweep(bounds, &mut self.policy);
            let rounding = bounds.rounding(residual.magnitude, self.bellman.adversary.accuracy());
            let (goal, criterion) = (self.goal(residual), self.bellman.model.criterion);
            let bound = criterion.total(residual.largest + rounding);
            if residual.largest <= goal && bound <= self.tolerance {
                self.bellman.ran_out = false;
                return Break(bound);
            }
            if residual.largest > goal.max(rounding) && self.rounds < self.bellman.most_rounds() {
                return Continue(Some(residual));
            }
        }
        self.bounds = None;
        Continue(None)
    }

    pub(super) fn sweep_outward(&mut self, unvisited: Unvisited) {
        let model = &self.bellman.model;
        let predecessors = self.predecessors.get_or_insert_with(|| Predecessors::new(model));
        self.bellman.sweep_outward(predecessors, unvisited, &mut self.policy);
    }
}
