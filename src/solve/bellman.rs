//! The Bellman operator T of Huang et al., eq. 4, and Newton's method for its fixed point.
//!
//! A sweep finds the residual T V − V and the adversary's weights q. Holding q fixed makes T
//! linear, and solving that system is one Newton step. T is convex in V, so the steps converge
//! from any start, and their number hardly depends on the discount.
//!
//! The other criteria are built on these sweeps, in `horizon.rs` and `undiscounted/`.

use super::undiscounted::Limit;
use crate::adversary::Adversary;
use crate::arrays::{expectation, larger, largest_magnitude};
use crate::error::Result;
use crate::interrupt::checkpoint;
use crate::linear::{Chain, Linear};
use crate::mdp::{Criterion, Model};
use crate::objective::Objective;

/// A model and an objective, with the current values and all scratch space.
pub(crate) struct Bellman {
    /// It may be replaced by one with the same states, choices and number of outcomes.
    pub(crate) model: Model,
    pub(crate) adversary: Box<dyn Adversary>,
    /// V, at time 0 if there is a horizon. Each solve starts from what the last one left here.
    pub(crate) values: Vec<f64>,
    /// The values that successors are worth, if those are not `values`. With a horizon they are the
    /// values of the next period. At γ = 1 they have huge numbers in place of infinite ones. Read them with [`onward`](Self::onward).
    pub(super) next: Vec<f64>,
    /// With a horizon: V at each time from 0 to the horizon.
    pub(super) periods: Vec<f64>,
    pub(super) limit: Limit,
    /// γ q, from the last sweep.
    pub(crate) chain: Chain,
    pub(crate) linear: Linear,
    /// T V − V, from the last sweep.
    pub(crate) residual: Vec<f64>,
    /// How far off the values may be, if they have been settled since the last sweep began.
    pub(crate) uncertainty: f64,
    /// Whether the last solve was stopped by the limit on its rounds.
    pub(super) ran_out: bool,
    // For one state at a time.
    pub(crate) worth: Vec<f64>,
    pub(crate) weights: Vec<f64>,
}

/// What a sweep found.
#[derive(Clone, Copy)]
pub(crate) struct Residual {
    /// The largest |T V − V|.
    pub(crate) largest: f64,
    /// The largest duality gap of any state's best policy, by which T V itself may be off.
    pub(crate) gap: f64,
    /// The largest term that went into any state's value.
    pub(crate) magnitude: f64,
    /// Whether each state's residual is at the rounding level of its own terms.
    exact: bool,
}

impl Residual {
    /// From the residuals alone, taking the values as the largest terms.
    pub(crate) fn of(residuals: &[f64], values: &[f64]) -> Self {
        let (largest, magnitude) = (largest_magnitude(residuals), largest_magnitude(values));
        Self { largest, gap: 0.0, magnitude, exact: largest == 0.0 }
    }

    /// The residual at which the error is within half of `tolerance`. A model whose values are
    /// all far below 1 is solved to the same relative accuracy.
    pub(crate) fn goal(&self, tolerance: f64, criterion: Criterion) -> f64 {
        criterion.per_step(0.5 * tolerance) * self.magnitude.min(1.0)
    }
}

/// Notices when rounding is all that is left of a residual.
pub(crate) struct Stall {
    least: f64,
    idle_rounds: usize,
}

impl Stall {
    pub(crate) fn new() -> Self {
        Self { least: f64::INFINITY, idle_rounds: 0 }
    }

    pub(crate) fn reached(&mut self, residual: Residual) -> bool {
        let idle = residual.largest >= 0.5 * self.least;
        let tiny = residual.largest <= 1e-12 * residual.magnitude;
        self.idle_rounds = if idle && tiny { self.idle_rounds + 1 } else { 0 };
        self.least = self.least.min(residual.largest);
        residual.exact || self.idle_rounds >= 3
    }
}

impl Bellman {
    pub(crate) fn new(model: &Model, objective: &Objective) -> Result<Self> {
        let model = objective.prepare(model)?;
        Ok(Self::against(&model, objective.adversary(&model)?))
    }

    pub(crate) fn against(model: &Model, adversary: Box<dyn Adversary>) -> Self {
        let (states, widest) = (model.states.len(), model.widest_state());
        Self {
            model: model.clone(),
            adversary,
            values: vec![0.0; states],
            next: Vec::new(),
            periods: Vec::new(),
            limit: Limit::default(),
            chain: Chain::default(),
            linear: Linear::default(),
            residual: vec![0.0; states],
            uncertainty: f64::INFINITY,
            ran_out: false,
            worth: vec![0.0; widest],
            weights: vec![0.0; widest],
        }
    }

    /// Finds the values of `policy` to rounding, and returns the objective.
    pub(crate) fn evaluate(&mut self, policy: &[f64]) -> f64 {
        match self.model.criterion {
            Criterion::Finite { .. } => _ = self.follow(&policy.into(), f64::INFINITY),
            Criterion::Undiscounted => _ = self.find_limit(Some(policy), None, &mut |_| {}),
            Criterion::Discounted(_) => {
                let residual = self.sweep(policy);
                self.settle(policy, residual, 0.0);
            }
        }
        self.objective()
    }

    /// The value of each state as a successor. With a horizon that is its value at time 1.
    pub(crate) fn onward(&self) -> &[f64] {
        onward(&self.next, &self.values)
    }

    /// As [`evaluate`](Self::evaluate), with a result that no earlier call can have touched.
    pub(crate) fn evaluate_afresh(&mut self, policy: &[f64]) -> f64 {
        self.values.fill(0.0);
        self.linear.forget();
        self.evaluate(policy)
    }

    pub(crate) fn objective(&self) -> f64 {
        let mean = expectation(&self.model.start, &self.values);
        if mean.is_nan() { self.limit.contested_start } else { mean }
    }

    /// Past this many rounds a result is returned with the error bound that it has. A change may need
    /// a round for each state that it crosses.
    pub(super) fn most_rounds(&self) -> usize {
        5000 + 2 * self.values.len()
    }

    /// Takes Newton steps, from the sweep that gave `residual`, until it is within `tolerance`.
    pub(crate) fn settle(
        &mut self,
        policy: &[f64],
        mut residual: Residual,
        tolerance: f64,
    ) -> Residual {
        let (mut stall, mut accuracy) = (Stall::new(), 1.0_f64);
        self.ran_out = true;
        for _ in 0..self.most_rounds() {
            if residual.largest <= tolerance || stall.reached(residual) {
                self.ran_out = false;
                break;
            }
            // While the adversary is still changing its mind, a rough solve is enough.
            accuracy *= 1e-3;
            let needed = tolerance.max(f64::EPSILON * residual.magnitude) / residual.largest;
            self.newton_step(accuracy.max(0.3 * needed).min(0.1));
            residual = self.sweep(policy);
        }
        let rounding = self.relative_rounding(self.worth.len()) * residual.magnitude;
        self.uncertainty = self.model.criterion.total(residual.largest + rounding);
        residual
    }

    /// Solves the last sweep's linear system, until its residual has shrunk by the factor `reduction`.
    pub(super) fn newton_step(&mut self, reduction: f64) {
        self.linear.solve(&self.chain, &mut self.residual, &self.values, reduction);
        self.take_step();
    }

    /// Adds to the values the step that has taken the residual's place.
    pub(super) fn take_step(&mut self) {
        self.values.iter_mut().zip(&self.residual).for_each(|(value, step)| *value += step);
    }

    pub(crate) fn sweep(&mut self, policy: &[f64]) -> Residual {
        let mut found = self.begin_sweep();
        for state in 0..self.values.len() {
            let (here, policy) =
                (self.model.state_choices(state), &policy[self.model.choices.get(state)]);
            for row in here.played(policy) {
                let onward = onward(&self.next, &self.values);
                here.write_worths(row, self.model.discount(), onward, &mut self.worth);
            }
            let mut value = 0.0;
            if !policy.is_empty() {
                let (worth, weights) =
                    (&self.worth[..here.to.len()], &mut self.weights[..here.to.len()]);
                value = self.adversary.respond(here, policy, worth, weights);
            }
            self.record(state, policy, value, &mut found);
        }
        found
    }

    /// A sweep that also replaces `policy` by the best one for the current values.
    pub(crate) fn improve(&mut self, policy: &mut [f64]) -> Residual {
        let mut found = self.begin_sweep();
        for state in 0..self.values.len() {
            let policy = &mut policy[self.model.choices.get(state)];
            let mut value = 0.0;
            if !policy.is_empty() {
                let width = self.write_worths(state);
                let (worth, weights) = (&self.worth[..width], &mut self.weights[..width]);
                let here = self.model.state_choices(state);
                let best = self.adversary.best_policy(here, worth, policy, weights);
                (value, found.gap) = (best.value, larger(found.gap, best.gap));
            }
            self.record(state, policy, value, &mut found);
        }
        found
    }

    /// The most that `policy`, whose values must be current, can be from optimal in any state.
    pub(crate) fn gap_bound(&mut self, policy: &[f64]) -> f64 {
        if let Criterion::Discounted(_) = self.model.criterion {
            let residual = self.improve(&mut policy.to_vec());
            return self.model.criterion.total(residual.largest + residual.gap);
        }
        // A residual bounds the gap only under a discount, so the optimum itself is found.
        let own = self.values.clone();
        let (_, bound) = self.optimise(super::DEFAULT_TOLERANCE, &mut |_| {});
        let gaps = own.iter().zip(&self.values).map(|(own, best)| own - best);
        let gap = gaps.fold(0.0, f64::max);
        self.evaluate(policy);
        gap + bound
    }

    /// Writes the worth of each of a state's outcomes, and returns how many there are.
    pub(crate) fn write_worths(&mut self, state: usize) -> usize {
        let here = self.model.state_choices(state);
        let onward = onward(&self.next, &self.values);
        here.write_worths(0..here.to.len(), self.model.discount(), onward, &mut self.worth);
        here.to.len()
    }

    fn begin_sweep(&mut self) -> Residual {
        checkpoint(self.model.to.len());
        self.chain.clear();
        self.uncertainty = f64::INFINITY;
        Residual { largest: 0.0, gap: 0.0, magnitude: 0.0, exact: true }
    }

    /// Records the adversary's answer in one state: its `weights`, and the `value` without C(s).
    fn record(&mut self, state: usize, policy: &[f64], value: f64, found: &mut Residual) {
        let own_cost = self.model.state_cost[state];
        let mut magnitude = larger(own_cost.abs(), self.values[state].abs());
        if !policy.is_empty() {
            let (here, worth, weights) =
                (self.model.state_choices(state), &self.worth, &self.weights);
            let mut terms = 0.0;
            for row in here.played(policy) {
                let weights = &weights[row.clone()];
                self.chain.extend(&here.to[row.clone()], weights, self.model.discount());
                terms += weights.iter().zip(&worth[row]).map(|(q, z)| q * z.abs()).sum::<f64>();
            }
            magnitude = larger(magnitude, terms);
        }
        self.chain.end_row();
        self.residual[state] = own_cost + value - self.values[state];
        let size = self.residual[state].abs();
        found.largest = larger(found.largest, size);
        found.magnitude = larger(found.magnitude, magnitude);
        found.exact &= size <= 4.0 * f64::EPSILON * magnitude;
    }

    pub(super) fn relative_rounding(&self, terms: usize) -> f64 {
        (terms + 4) as f64 * f64::EPSILON + self.adversary.accuracy()
    }

    /// A bound on the sup-norm error of the values, given the last sweep's residual.
    ///
    /// T is a γ-contraction, so the error is at most |T V − V| / (1 − γ).
    pub(crate) fn error_bound(&mut self, policy: &[f64], residual: Residual) -> f64 {
        let rounding = self.rounding(policy, residual.largest);
        self.model.criterion.total(residual.largest + residual.gap + rounding)
    }

    /// The most that rounding can have changed T V in any state, if T V is within `slack` of V.
    ///
    /// Summing n terms errs by at most n half-ulps of the largest, the row's probabilities sum to 1
    /// within as much again, and a few more operations follow. An action that is not played, and
    /// whose every outcome is worse than the state's value, cannot matter.
    pub(super) fn rounding(&mut self, policy: &[f64], slack: f64) -> f64 {
        let mut rounding: f64 = 0.0;
        for state in 0..self.values.len() {
            self.write_worths(state);
            let (here, policy) =
                (self.model.state_choices(state), &policy[self.model.choices.get(state)]);
            let (value, own_cost) = (self.values[state], self.model.state_cost[state]);
            let (mut played, mut widest, mut magnitude) = (0, 0, value.abs().max(own_cost.abs()));
            for (row, &share) in here.rows().zip(policy) {
                let (mut least, mut size) = (f64::INFINITY, 0.0_f64);
                for (&z, cost) in self.worth[row.clone()].iter().zip(&here.cost[row.clone()]) {
                    least = -larger(-least, -z);
                    size = larger(size, larger(z.abs(), (z - cost).abs()));
                }
                if share > 0.0 || own_cost + least <= value + slack {
                    played += if share > 0.0 { row.len() } else { 0 };
                    (widest, magnitude) = (widest.max(row.len()), magnitude.max(size));
                }
            }
            rounding = rounding.max(self.relative_rounding(played.max(widest)) * magnitude);
        }
        rounding
    }
}

/// [`Bellman::onward`], for callers that borrow other fields at the same time.
#[inline(always)]
pub(super) fn onward<'a>(next: &'a [f64], values: &'a [f64]) -> &'a [f64] {
    if next.is_empty() { values } else { next }
}
