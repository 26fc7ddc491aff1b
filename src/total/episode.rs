//! How many periods of an episode must be followed, and what stands for the rest.
//!
//! An episode that need not end is cut, and its rest is replaced by that rest's mean. The cut comes where
//! the discount has made the rest small. If that is too far off, it comes where hardly any mass is left.

use super::atoms::{Blur, Norm, Slack};
use super::law::Law;
use crate::arrays::{extent, largest_finite, median};
use crate::error::{Error, Result, quoted, readable};
use crate::limits;
use crate::mdp::{Criterion, Model, fade};

/// Up to this many different totals, every answer is exact.
pub(super) const FEW_TOTALS: usize = 10_000;
/// The default tolerance, as a share of the spread of the totals.
const DEFAULT_SHARE: f64 = 1e-3;
/// The share of the tolerance that the cut may use.
const CUT_SHARE: f64 = 0.02;
/// Episodes that are cut for their small mass have at most this much.
const CUT_MASS: f64 = 1e-14;
/// If the discount needs more periods than this, the cut may be made by mass.
const LONG: usize = 20_000;

/// How accurate an answer must be, and how much work it may take, counted in atoms mixed.
#[derive(Clone, Copy)]
pub(crate) struct Effort {
    pub(crate) tolerance: Option<f64>,
    /// This much is spent even if the tolerance needs less.
    pub(crate) least: f64,
    pub(crate) most: f64,
}

impl Effort {
    /// For one answer that a caller has asked for.
    pub(crate) const fn full(tolerance: Option<f64>) -> Self {
        Self { tolerance, least: 1e6, most: 1.5e9 }
    }

    /// For a picture that follows a drag.
    pub(crate) const QUICK: Self = Self { tolerance: None, least: 2e5, most: 1e7 };
    /// For one of the many points of a landscape or a descent.
    pub(crate) const PROBE: Self = Self { tolerance: None, least: 1e5, most: 1e6 };
}

#[derive(Clone)]
pub(crate) struct Episode {
    pub(super) model: Model,
    /// The number of decisions that are followed.
    pub(crate) periods: usize,
    /// γᵗ, for each time from 0 to `periods`.
    pub(super) weights: Vec<f64>,
    /// By state: the mean of the rest after those decisions, counted from there.
    pub(super) last: Vec<f64>,
    /// By state: whether that rest is certain.
    pub(super) is_sure: Vec<bool>,
    /// No two rests differ by more. It is infinite if episodes are cut for their small mass.
    pub(super) range: f64,
    /// The distance from the least total to the greatest. If there is none, from 0 to the mean.
    pub(crate) spread: f64,
    pub(crate) tolerance: f64,
    pub(super) effort: Effort,
    /// The number of outcomes that are followed in a period.
    pub(super) breadth: f64,
    pub(super) few: usize,
    grain: f64,
    unit: f64,
}

impl Model {
    /// Refuses a model whose totals cannot be followed.
    pub(super) fn check_totals(&self) -> Result<()> {
        if let Some(horizon) = self.horizon() {
            return limits::TOTAL_OUTCOMES.check(&[self.to.len(), horizon]);
        }
        for state in (0..self.states.len()).filter(|_| self.criterion == Criterion::Undiscounted) {
            let own = self.state_cost[state];
            let least = match self.is_terminal(state) {
                true => own,
                false => own + extent(&self.cost[self.state_outcomes(state)]).0,
            };
            if least < 0.0 {
                let (name, least) = (quoted(&self.states[state]), readable(least));
                return Err(Error::Argument(format!(
                    "at discount 1, the total needs a horizon if any cost is negative, and state {name} \
                     has the cost {least}. Give the model a horizon, or a discount below 1"
                )));
            }
        }
        Ok(())
    }

    /// Each step that `policy` can take from `state`: where it leads, its cost and its probability.
    pub(super) fn steps<'a>(
        &'a self,
        state: usize,
        policy: &'a [f64],
    ) -> impl Iterator<Item = (usize, f64, f64)> + 'a {
        let played = self.choices.get(state).filter(|&choice| policy[choice] > 0.0);
        played.flat_map(move |choice| self.steps_of(state, choice, policy[choice]))
    }

    /// The steps of one choice that is played with the probability `share`.
    pub(super) fn steps_of(
        &self,
        state: usize,
        choice: usize,
        share: f64,
    ) -> impl Iterator<Item = (usize, f64, f64)> {
        let possible = self.outcomes.get(choice).filter(|&at| self.probability[at] > 0.0);
        possible.map(move |at| {
            (
                self.to[at] as usize,
                self.state_cost[state] + self.cost[at],
                share * self.probability[at],
            )
        })
    }
}

impl Episode {
    /// `support` is positive for each choice that is ever played. Without a horizon, the stationary policy
    /// `tail` is played after `lead` periods, and has the mean values `means`.
    pub(super) fn new(
        model: &Model,
        support: &[f64],
        (lead, tail, means): (usize, &[f64], &[f64]),
        effort: Effort,
    ) -> Self {
        let states = 0..model.states.len();
        let breadth =
            states.clone().map(|state| model.steps(state, support).count()).sum::<usize>();
        let costs = || model.cost.iter().chain(&*model.state_cost).chain(&*model.final_cost);
        let sizes = costs().map(|cost| cost.abs()).filter(|&size| size > 0.0);
        let mut episode = Self {
            model: model.clone(),
            periods: model.horizon().unwrap_or(0),
            weights: Vec::new(),
            last: states.clone().map(|state| model.last_value(state)).collect(),
            is_sure: vec![true; states.len()],
            range: 0.0,
            spread: 0.0,
            tolerance: 0.0,
            effort,
            breadth: breadth.max(states.len()) as f64,
            few: FEW_TOTALS,
            grain: 16.0 * median(sizes.take(1000)).unwrap_or(1.0),
            unit: if model.discount() == 1.0 { common_unit(costs()) } else { 0.0 },
        };
        if model.horizon().is_none() {
            episode.last = means.into();
            episode.find_sure(tail);
        }
        episode.spread = episode.find_spread(support, lead);
        let least = 1e-12 * (largest_finite(means) + episode.grain);
        episode.tolerance = effort.tolerance.unwrap_or(least.max(DEFAULT_SHARE * episode.spread));
        let periods = model.horizon().unwrap_or_else(|| episode.find_cut(lead, tail));
        episode.follow_for(periods);
        episode
    }

    pub(super) fn starting_in(&self, state: usize) -> Self {
        let start = (0..self.last.len()).map(|other| f64::from(other == state)).collect();
        Self { model: Model { start, ..self.model.clone() }, ..self.clone() }
    }

    pub(super) fn with_effort(&self, effort: Effort) -> Self {
        Self { effort, ..self.clone() }
    }

    pub(super) fn follow_for(&mut self, periods: usize) {
        let faded = |&weight: &f64| Some(fade(weight, self.model.discount()));
        self.weights = std::iter::successors(Some(1.0), faded).take(periods + 1).collect();
        self.periods = periods;
    }

    /// Amounts spent that are nearer than this differ only by rounding.
    pub(super) fn resolution(&self) -> f64 {
        64.0 * f64::EPSILON * self.grain
    }

    /// The most periods that the effort and the limit on a plan's size allow.
    pub(super) fn most_periods(&self) -> usize {
        let by_size = limits::TIMED_STATES.most / 4 / self.last.len();
        ((self.effort.most / 32.0 / self.breadth) as usize).max(200).min(by_size).clamp(1, 200_000)
    }

    /// Marks the states from which every episode has the same total.
    fn find_sure(&mut self, tail: &[f64]) {
        let (model, last) = (&self.model, &self.last);
        let is_uneven = |state: usize| {
            let off = |(to, cost, _): (usize, f64, f64)| {
                let worth = cost + model.discount() * last[to];
                let size = last[state].abs() + cost.abs();
                worth != last[state]
                    && (size.is_infinite() || (worth - last[state]).abs() > 1e-13 * size)
            };
            model.steps(state, tail).any(off)
        };
        let mut is_open: Vec<bool> = (0..last.len()).map(is_uneven).collect();
        let mut sources = vec![Vec::new(); last.len()];
        for state in 0..last.len() {
            model.steps(state, tail).for_each(|(to, ..)| sources[to].push(state));
        }
        let mut pending: Vec<usize> = (0..last.len()).filter(|&state| is_open[state]).collect();
        while let Some(state) = pending.pop() {
            for &source in &sources[state] {
                pending.extend((!std::mem::replace(&mut is_open[source], true)).then_some(source));
            }
        }
        self.is_sure = is_open.into_iter().map(|is_open| !is_open).collect();
    }

    fn find_spread(&self, support: &[f64], lead: usize) -> f64 {
        let model = &self.model;
        let needed = model.criterion.steps_until(1e-3).max(lead as f64);
        let rounds = model.horizon().unwrap_or(needed.min(self.most_periods() as f64) as usize);
        let rounds = if needed.is_finite() { rounds } else { rounds.min(2 * self.last.len()) };
        let mut ends: Vec<[f64; 2]> = self.last.iter().map(|&last| [last; 2]).collect();
        let widen =
            |[low, high]: [f64; 2], [least, most]: [f64; 2]| [low.min(least), high.max(most)];
        let (none, mut has_settled) = ([f64::INFINITY, f64::NEG_INFINITY], false);
        for _ in 0..rounds {
            let step = |(to, cost, _): (usize, f64, f64)| {
                ends[to].map(|end| cost + model.discount() * end)
            };
            let earlier = (0..ends.len()).map(|state| match model.is_terminal(state) {
                true => ends[state],
                false => model.steps(state, support).map(step).fold(none, widen),
            });
            let earlier: Vec<[f64; 2]> = earlier.collect();
            has_settled = earlier == ends;
            if has_settled {
                break;
            }
            ends = earlier;
        }
        let starts = || (0..ends.len()).filter(|&state| model.start[state] > 0.0);
        let [low, high] = starts().map(|state| ends[state]).fold(none, widen);
        let means = starts().map(|state| self.last[state].abs()).filter(|mean| mean.is_finite());
        match (has_settled || needed <= rounds as f64) && (high - low).is_finite() {
            true => high - low,
            false => means.reduce(f64::max).unwrap_or(self.grain),
        }
    }

    /// The number of periods to follow without a horizon.
    fn find_cut(&mut self, lead: usize, tail: &[f64]) -> usize {
        let model = self.model.clone();
        let (low, high) = extent(&model.cost);
        let (least, most) = extent(&model.state_cost);
        let per_step = (high + most).max(most).max(0.0) - (low + least).min(least).min(0.0);
        self.range = model.criterion.total(per_step);
        let steps =
            |error: f64| model.criterion.steps_until((error / self.range).clamp(1e-300, 1.0));
        let cheap = (self.effort.least / 64.0 / self.breadth).min(steps(1e-13 * self.spread));
        let by_discount = steps(CUT_SHARE * self.tolerance).max(cheap).max(lead as f64) as usize;
        // For each state: the chance that its rest is still uncertain after so many steps.
        let mut open: Vec<f64> = self.is_sure.iter().map(|&is_sure| f64::from(!is_sure)).collect();
        let (mut has_thinned, most) = (true, self.most_periods().max(lead));
        for periods in lead.max(1)..most {
            // Without loops every state closes within as many steps as there are states.
            if periods >= by_discount && !has_thinned {
                return periods;
            }
            let earlier = (0..open.len()).map(|state| {
                let chance = |choice| {
                    let steps = model.steps_of(state, choice, 1.0);
                    tail[choice] * steps.map(|(to, _, p)| p * open[to]).sum::<f64>()
                };
                let chance: f64 = model.choices.get(state).map(chance).sum();
                if chance > 0.0 { chance.clamp(1e-250, 1.0) } else { 0.0 }
            });
            let earlier: Vec<f64> = earlier.collect();
            has_thinned = earlier.iter().zip(&open).any(|(&now, &was)| now == 0.0 && was > 0.0);
            open = earlier;
            let left = extent(&open).1;
            if left == 0.0 || (by_discount > LONG && left <= CUT_MASS && !has_thinned) {
                self.range = if left == 0.0 { self.range } else { f64::INFINITY };
                return periods + 1;
            }
        }
        most
    }

    /// What stands for the rest from `state` after the last period, counted from time 0.
    pub(super) fn rest(&self, state: usize) -> Law {
        let (weight, mean) = (self.weights[self.periods], self.last[state]);
        if self.is_sure[state] {
            return Law::sure(weight * mean);
        }
        let blur = match weight * self.range {
            range if range.is_finite() => {
                Blur { moved: range, below: 0.25 * range, ..Blur::default() }
            }
            // A rest that is never negative has E|Z − mean| / 2 ≤ mean.
            _ if self.model.discount() == 1.0 => Blur { below: mean, cut: 1.0, ..Blur::default() },
            _ => {
                let largest =
                    largest_finite(&self.model.cost) + largest_finite(&self.model.state_cost);
                Blur {
                    below: weight * self.model.criterion.total(largest),
                    cut: 1.0,
                    ..Blur::default()
                }
            }
        };
        let blur = Blur { is_rough: true, below: blur.below.min(f64::MAX), ..blur };
        Law { blur, ..Law::sure(if mean.is_finite() { weight * mean } else { 0.0 }) }
    }

    /// The slack of each time from 0 to `periods`, if their errors may add up to `error`.
    ///
    /// The range of a rest falls as γᵗ. The work is then least if the slack falls as γ^(t/2) for a
    /// distance, and as γ^(t/3) for a shortfall. The range of the cost so far does not fall.
    pub(super) fn slacks(&self, norm: Norm, error: f64, is_backward: bool) -> Vec<Slack> {
        let share = |&weight: &f64| match (is_backward, norm) {
            (false, _) => 1.0,
            (true, Norm::Shortfall) => weight.cbrt(),
            (true, _) => weight.sqrt(),
        };
        let sum: f64 = self.weights.iter().map(share).sum::<f64>() + 1.0;
        // All states of two periods are held at once.
        let roomy = 4e6 / self.last.len() as f64;
        let slack = |weight: &f64| Slack {
            norm,
            wanted: (1.0 - 2.0 * CUT_SHARE) * error * share(weight) / sum,
            atoms: [self.effort.least, self.effort.most]
                .map(|work| (work / self.breadth * share(weight) / sum).min(roomy).max(2.0)),
            few: self.few,
            grain: self.grain * if is_backward { *weight } else { 1.0 },
            unit: self.unit,
        };
        self.weights.iter().map(slack).collect()
    }
}

/// The greatest number of which all `costs` are whole multiples, or 0 if it is small.
fn common_unit<'a>(costs: impl Iterator<Item = &'a f64> + Clone) -> f64 {
    let (mut unit, largest) =
        (0.0_f64, costs.clone().fold(0.0_f64, |most, cost| most.max(cost.abs())));
    for cost in costs.clone() {
        let mut rest = cost.abs();
        while rest > 1e-9 * largest {
            (unit, rest) = (rest, (unit - (unit / rest).round() * rest).abs());
        }
    }
    // Euclid's steps lose digits, which the largest cost gives back.
    let unit = largest / (largest / unit).round();
    let is_whole = |cost: &f64| (cost - (cost / unit).round() * unit).abs() <= 4e-15 * cost.abs();
    if unit > 1e-7 * largest && costs.into_iter().all(is_whole) { unit } else { 0.0 }
}
