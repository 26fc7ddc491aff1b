//! Policy iteration at γ = 1, for a model whose values are all finite.
//!
//! Worths are taken relative to the state's own value, as C + c + V(s′) − V(s). The adversary's answer is
//! then the residual itself, and standing still gives exactly 0.

use super::Cancelling;
use super::bound::Stuck;
use super::game::{Game, Play};
use super::newton::Newton;
use crate::adversary::Minimum;
use crate::arrays::{largest_magnitude, position_of_least, ratio};
use crate::solve::bellman::{Residual, Stall};

/// The residual to which the discounted model is solved, when it only suggests a policy.
const ROUGH: f64 = 1e-10;
/// A change of policy must gain this share of the state's value.
pub(super) const LEAST_GAIN: f64 = 2e-14;
/// Where the limit needs an action's share to tend to 0, a share of x misses it by about x, and rounding
/// adds about ε / x. This share balances the two.
const LEAST_SHARE: f64 = 1e-8;
/// A policy that randomises may approach its limit ever more slowly. It gets this many rounds.
const MIXED_ROUNDS: usize = 30;
/// The number of times that such a policy may start those rounds again.
const MIXED_TRIES: usize = 10;

impl Game<'_> {
    /// Finds the values of the policy, starting from the current ones.
    ///
    /// They are the least fixed point that is not negative where the adversary can go on for free. So the
    /// first step finds the values of stopping there, and the others only raise them.
    pub(super) fn evaluate(&mut self) -> Result<(), Cancelling> {
        let can_stop = self.hold(self.ongoing(), true);
        let mut newton = Newton::default();
        self.reach_an_end(&can_stop, &mut newton)?;
        let mut stall = Stall::new(self.bellman);
        for _ in 0..self.bellman.most_rounds {
            newton.begin();
            let mut unsettled = 0.0_f64;
            for state in 0..self.values.len() {
                match (!self.model.is_terminal(state)).then(|| self.significant_residual(state)) {
                    Some(Some(residual)) => {
                        newton.replace(self, state, residual, &|to| to);
                        unsettled = unsettled.max(newton.step[state].abs()).max(residual.abs());
                    }
                    _ => newton.keep(),
                }
            }
            if stall.after(Residual::of(&[unsettled], &self.values)).is_some() {
                break;
            }
            // Only rounding can close a free loop. Any other one would be paying for ever.
            let mut classes = newton.cut_closed_classes().into_iter();
            if let Some(class) = classes.find(|class| class.iter().any(|&state| !can_stop[state])) {
                return Err(Cancelling(class));
            }
            let needed = f64::EPSILON * largest_magnitude(&self.values) / unsettled;
            self.take_step(&mut newton, needed.clamp(1e-14, 0.01));
        }
        Ok(())
    }

    /// Finds the values of an adversary who stops where it `can_stop`, and otherwise ends the episode.
    fn reach_an_end(&mut self, can_stop: &[bool], newton: &mut Newton) -> Result<(), Cancelling> {
        let mut patience = Patience::new();
        loop {
            for (state, value) in self.values.iter_mut().enumerate() {
                if can_stop[state] || self.model.is_terminal(state) {
                    *value = if can_stop[state] { 0.0 } else { self.model.state_cost[state] };
                }
            }
            newton.begin();
            for (state, &stops) in can_stop.iter().enumerate() {
                if stops || self.model.is_terminal(state) {
                    newton.fix(0.0);
                } else {
                    let residual = self.residual(state, Play::Policy).value;
                    newton.replace(self, state, residual, &|to| to);
                }
            }
            let (size, step) = (largest_magnitude(&self.values), largest_magnitude(&newton.step));
            let closed = newton.cut_closed_classes().concat();
            if !closed.is_empty() && patience.runs_out(closed.len()) {
                return Err(Cancelling(closed));
            }
            // A loop that is left is one that the adversary loses by. A low value drives it out.
            let drop = (size + step) * 100.0_f64.powi(patience.idle_rounds);
            closed.iter().for_each(|&state| newton.step[state] = -drop.min(1e200));
            self.take_step(newton, ratio(f64::EPSILON * size, step).clamp(1e-14, 0.01));
            if closed.is_empty() {
                return Ok(());
            }
        }
    }

    fn take_step(&mut self, newton: &mut Newton, reduction: f64) {
        newton.solve(self, reduction);
        let stepped = self.values.iter_mut().zip(&newton.step);
        for (value, step) in stepped {
            let moved = *value + step;
            *value = if moved.is_nan() { -1e200 } else { moved.clamp(-1e200, 1e200) };
        }
    }

    /// T V − V in one state.
    fn residual(&mut self, state: usize, play: Play) -> Minimum {
        let values = std::mem::take(&mut self.values);
        let (to, cost, own) =
            (self.model.to.clone(), self.model.cost.clone(), self.model.state_cost[state]);
        let worth = |at: usize| (own + cost[at]) + (values[to[at] as usize] - values[state]);
        let found = self.answer(state, play, worth);
        self.values = values;
        found
    }

    /// The policy's residual, unless rounding explains it.
    fn significant_residual(&mut self, state: usize) -> Option<f64> {
        let residual = self.residual(state, Play::Policy).value;
        Some(residual).filter(|residual| residual.abs() > self.noise(state, 2.0 * f64::EPSILON))
    }

    /// How far off the last answer may be, if the values are off by this `share` of themselves.
    fn noise(&self, state: usize, share: f64) -> f64 {
        let (value, mut sizes, mut terms, mut leaving) = (self.values[state], 0.0, 0, 0.0);
        self.for_each_weight(state, |outcome, weight| {
            let there = self.values[self.to(outcome)];
            sizes += weight * (self.step_cost(state, outcome).abs() + (there - value).abs());
            leaving += if self.to(outcome) == state { 0.0 } else { weight };
            terms += 1;
        });
        // A weight that was dropped as rounding may have left its trace in the answer.
        let trace = if sizes == 0.0 && self.entropy() == 0.0 { f64::INFINITY } else { 0.0 };
        self.bellman.relative_rounding(terms) * sizes + share * leaving * value.abs() + trace
    }

    /// Finds the optimal values and a policy that attains them, and returns the error bound.
    pub(super) fn optimise(&mut self, tolerance: f64) -> Result<f64, Cancelling> {
        // A discount favours progress toward a prize over standing still, so its policy is a sound start.
        let model = self.model.clone();
        self.solve_discounted(&model, ROUGH);
        self.evaluate()?;
        // There are finitely many policies that do not randomise, so their improvement ends by itself.
        let mut tries = if self.may_mix() { MIXED_TRIES } else { usize::MAX };
        loop {
            if !self.improve_until_settled()? && !self.has_entropy() {
                self.approach_limit();
            }
            let stuck = match self.bound(tolerance) {
                // Entropy on a free loop lowers the values only as the logarithm of the way out. The search
                // then stops at an arbitrary depth, with a bound as large as the values.
                Ok(bound)
                    if self.has_entropy()
                        && bound > tolerance.max(0.01 * largest_magnitude(&self.values)) =>
                {
                    return Err(Cancelling(vec![position_of_least(&self.values)]));
                }
                Ok(bound) => return Ok(bound),
                Err(stuck) => stuck,
            };
            tries -= 1;
            if tries == 0 || self.has_entropy() {
                return self.give_up(stuck);
            }
            // Where the values are positive, a free loop is better, though no single change shows it.
            let mut stalling = self.policy.clone();
            for row in stuck.states.iter().map(|&state| model.choices.get(state)) {
                stalling[row.clone()].copy_from_slice(&stuck.policy[row]);
            }
            if self.try_policy(stalling)? != Change::Better {
                return self.give_up(stuck);
            }
        }
    }

    /// The result when no bound can be proven.
    pub(super) fn give_up(&self, stuck: Stuck) -> Result<f64, Cancelling> {
        // Beside an entropy term a free loop gains without bound too, though ever more slowly.
        match stuck.is_loop || self.has_entropy() {
            true => Err(Cancelling(stuck.states)),
            false => Ok(f64::INFINITY),
        }
    }

    /// Improves the policy while that gains anything. Says no if the rounds ran out.
    fn improve_until_settled(&mut self) -> Result<bool, Cancelling> {
        let mut least_gain = LEAST_GAIN;
        for _ in 0..if self.may_mix() { MIXED_ROUNDS } else { self.bellman.most_rounds } {
            (self.progress)(f64::INFINITY);
            self.rounds += 1;
            let mut next = self.policy.clone();
            for state in 0..self.values.len() {
                let row = self.model.choices.get(state);
                if row.len() > 1 && self.finds_better_row(state, least_gain) {
                    next[row].copy_from_slice(&self.row);
                }
            }
            if next == self.policy {
                return Ok(true);
            }
            match self.try_policy(next)? {
                Change::Better => {}
                Change::Same => return Ok(true),
                // Rounding has passed for a gain, and closed a loop.
                Change::Worse => least_gain *= 100.0,
            }
        }
        Ok(false)
    }

    /// Whether some row gains this `share` of the state's value. It is then the row that is played.
    fn finds_better_row(&mut self, state: usize, share: f64) -> bool {
        let mut residual = self.residual(state, Play::Best).value;
        if self.widen_slivers() {
            residual = self.residual(state, Play::Row).value;
        }
        residual < -self.noise(state, share)
    }

    /// Raises any share of the row that is played to [`LEAST_SHARE`], and says whether one was below it.
    fn widen_slivers(&mut self) -> bool {
        let is_sliver = |share: f64| share > 0.0 && share < 0.5 * LEAST_SHARE;
        let has_sliver = self.entropy() == 0.0 && self.row.iter().any(|&share| is_sliver(share));
        if has_sliver {
            self.row
                .iter_mut()
                .filter(|share| is_sliver(**share))
                .for_each(|share| *share = LEAST_SHARE);
            let total: f64 = self.row.iter().sum();
            self.row.iter_mut().for_each(|share| *share /= total);
        }
        has_sliver
    }

    /// Evaluates `policy`, and keeps it unless it is worse in some state.
    pub(super) fn try_policy(&mut self, policy: Vec<f64>) -> Result<Change, Cancelling> {
        let (old_policy, old) = (std::mem::replace(&mut self.policy, policy), self.values.clone());
        self.evaluate()?;
        let scale = largest_magnitude(&old);
        let changes = || self.values.iter().zip(&old).map(|(new, old)| new - old);
        if changes().any(|change| change > 1e-10 * scale) {
            (self.policy, self.values) = (old_policy, old);
            return Ok(Change::Worse);
        }
        Ok(if changes().any(|change| change < -1e-13 * scale) {
            Change::Better
        } else {
            Change::Same
        })
    }
}

#[derive(PartialEq)]
pub(super) enum Change {
    Better,
    Same,
    Worse,
}

/// Notices when a count has stopped falling.
pub(super) struct Patience {
    least: usize,
    pub(super) idle_rounds: i32,
}

impl Patience {
    pub(super) fn new() -> Self {
        Self { least: usize::MAX, idle_rounds: 0 }
    }

    pub(super) fn runs_out(&mut self, count: usize) -> bool {
        self.idle_rounds = if count < self.least { 0 } else { self.idle_rounds + 1 };
        self.least = self.least.min(count);
        self.idle_rounds > 5
    }
}
