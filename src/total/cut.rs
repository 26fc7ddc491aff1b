//! Where an episode without a horizon is truncated, and what replaces its remaining cost.
//!
//! The remaining cost after the cut, called the rest, is replaced by its mean. The cut comes where the
//! discount has made the rest small. If that takes too many periods, it comes where the probability
//! that the rest is still uncertain has become negligible.

use super::atoms::Bounds;
use super::episode::Episode;
use super::law::Law;
use crate::arrays::{extent, times};
use crate::mdp::Model;

/// The share of the tolerance that the cut may use.
pub(super) const CUT_SHARE: f64 = 0.02;
/// The probability that is negligible, as a share of the measure's tail mass.
const CUT_MASS: f64 = 1e-14;
/// Smaller probabilities are rounded up to this, so that they cannot underflow to 0.
const LEAST_MASS: f64 = 1e-250;
/// If the discount needs more periods than this, the cut may be made by probability.
const LONG: usize = 20_000;

impl Model {
    /// By state: whether every episode from there has the same total under `policy`, whose mean values
    /// are `means`. The states that are `known` count as such, whatever `policy` does in them.
    pub(super) fn sure_states(&self, policy: &[f64], means: &[f64], known: &[bool]) -> Vec<bool> {
        let (mut sources, mut pending) = (vec![Vec::new(); means.len()], Vec::new());
        for state in (0..means.len()).filter(|&state| known.get(state) != Some(&true)) {
            let differs = |(to, cost, _): (usize, f64, f64)| {
                let worth = cost + times(self.discount(), means[to]);
                let size = means[state].abs() + cost.abs();
                worth != means[state]
                    && (size.is_infinite() || (worth - means[state]).abs() > 1e-13 * size)
            };
            pending.extend(self.steps(state, 0, policy).any(differs).then_some(state));
            self.steps(state, 0, policy).for_each(|(to, ..)| sources[to].push(state));
        }
        let mut is_sure = vec![true; means.len()];
        while let Some(state) = pending.pop() {
            if std::mem::take(&mut is_sure[state]) {
                pending.append(&mut sources[state]);
            }
        }
        is_sure
    }

    /// By state: a choice with which an episode is sure to pay nothing from there on, if it has one.
    pub(super) fn free_choices(&self) -> Vec<Option<usize>> {
        let mut is_free = vec![true; self.action.len()];
        let (mut sources, mut pending) = (vec![Vec::new(); self.states.len()], Vec::new());
        for (state, choices) in self.choices.iter().enumerate() {
            for choice in choices {
                for (to, cost, _) in self.steps_of(state, 0, choice, 1.0) {
                    let pays_at_end = self.is_terminal(to) && self.state_cost[to] != 0.0;
                    pending.extend((cost != 0.0 || pays_at_end).then_some((state, choice)));
                    sources[to].push((state, choice));
                }
            }
        }
        let mut left: Vec<usize> = self.choices.iter().map(|choices| choices.len()).collect();
        while let Some((state, choice)) = pending.pop() {
            left[state] -= usize::from(std::mem::take(&mut is_free[choice]));
            if left[state] == 0 {
                pending.append(&mut sources[state]);
            }
        }
        self.choices.iter().map(|mut choices| choices.find(|&choice| is_free[choice])).collect()
    }

    /// Bounds on the total from any state under any policy, without a horizon.
    pub(super) fn total_limits(&self) -> [f64; 2] {
        let ((low, high), (least, most)) = (extent(&self.cost), extent(&self.state_cost));
        [(low + least).min(least).min(0.0), (high + most).max(most).max(0.0)]
            .map(|per_step| self.criterion.total(per_step))
    }
}

impl Episode {
    /// The number of periods to follow without a horizon, if `tail` is played after `lead` periods.
    pub(super) fn find_cut(&mut self, lead: usize, tail: &[f64]) -> usize {
        let model = &self.model;
        let steps =
            |error: f64| model.criterion.steps_until((error / self.range).clamp(1e-300, 1.0));
        let cheap = (self.effort.least / 64.0 / self.outcome_count).min(steps(1e-13 * self.spread));
        let by_discount = steps(CUT_SHARE * self.tolerance).max(cheap).max(lead as f64) as usize;
        let negligible = LEAST_MASS.max(CUT_MASS * self.effort.tail_mass);
        // For each state: the probability that its rest is still uncertain after so many steps.
        let mut open: Vec<f64> = self.is_sure.iter().map(|&is_sure| f64::from(!is_sure)).collect();
        let (mut is_shrinking, most) = (true, self.most_periods().max(lead));
        for periods in lead.max(1)..most {
            // While more states reach 0 in each period, all may do so, and then the answer is exact.
            if periods >= by_discount && !is_shrinking {
                return periods;
            }
            let earlier = (0..open.len()).map(|state| {
                let steps = model.steps(state, 0, tail).filter(|&(to, ..)| open[to] > 0.0);
                let chance = steps.map(|(to, _, p)| p * open[to]).reduce(|sum, own| sum + own);
                chance.filter(|_| open[state] > 0.0).map_or(0.0, |sum| sum.clamp(LEAST_MASS, 1.0))
            });
            let earlier: Vec<f64> = earlier.collect();
            is_shrinking = earlier.iter().zip(&open).any(|(&now, &was)| now == 0.0 && was > 0.0);
            open = earlier;
            let left = extent(&open).1;
            if left == 0.0 || (by_discount > LONG && left <= negligible && !is_shrinking) {
                self.is_complete = left == 0.0;
                return periods + 1;
            }
        }
        most
    }

    /// The most that the cut changes the total of an episode. At discount 1 it may be infinite.
    pub(super) fn cut_distance(&self) -> f64 {
        if self.is_complete { 0.0 } else { times(self.weights[self.periods], self.range) }
    }

    /// The law that replaces the rest from `state` after the last period, discounted to time 0.
    pub(super) fn rest(&self, state: usize) -> Law {
        let (weight, mean) = (self.weights[self.periods], self.last[state]);
        if self.is_sure[state] {
            return Law::sure(weight * mean);
        }
        let distance = times(weight, self.range);
        // Replacing Z by its mean m lowers E(Z − b)₊ by at most E(m − Z)₊. That is at most a quarter of
        // Z's range, and at discount 1 at most m₊ plus the expected sum of the negative costs' sizes.
        let below = match self.model.is_endless() {
            true => (mean.max(0.0) + self.gains.get(state).unwrap_or(&0.0)).min(f64::MAX),
            false => 0.25 * distance,
        };
        let bounds =
            Bounds { below, cut: 1.0, cut_distance: distance, is_rough: true, ..Bounds::default() };
        Law { bounds, ..Law::sure(if mean.is_finite() { weight * mean } else { 0.0 }) }
    }
}
