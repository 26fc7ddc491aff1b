//! The stationary entropic risk: the least solution of V = T V, where T V = ρ(c + γ V(s′)).
//!
//! At discount 1 without a horizon that is the risk of the total, and it may be infinite. Below 1 it is
//! an upper bound, because the true aversion falls with the discount.
//!
//! The mean is a lower bound with T V ≥ V, so value iteration from it rises toward the solution. Any V
//! with T V ≤ V is an upper bound. One is found by iterating again with every cost raised a little,
//! which also makes the greedy policy leave loops that cost nothing.

use super::entropic::Backup;
use super::episode::Episode;
use crate::arrays::{excess, largest_finite, times};
use crate::mdp::Model;
use crate::objective::Objective;

/// A Newton step follows this many sweeps.
const SWEEPS_PER_STEP: usize = 16;
const MOST_STEPS: usize = 60;
/// A Newton step takes about as long as this many sweeps.
const STEP_WORK: f64 = 100.0;

pub(super) struct Limit {
    /// They are at least the true values, and the `choices` attain them.
    pub(super) values: Vec<f64>,
    pub(super) choices: Vec<u32>,
    /// The true values are at least these.
    pub(super) lower: Vec<f64>,
    pub(super) work: f64,
}

/// The iteration at one aversion.
struct Iteration<'a> {
    episode: &'a Episode,
    /// Without one, the best choices are made.
    policy: Option<&'a [f64]>,
    backup: Backup<'a>,
    values: Vec<f64>,
    /// What is added to every cost.
    raise: f64,
    work: f64,
}

impl Episode {
    pub(super) fn entropic_limit(&self, policy: Option<&[f64]>, aversion: f64) -> Limit {
        let (backup, values) = (Backup::new(&self.model, aversion), self.last.clone());
        let mut own = Iteration { episode: self, policy, backup, values, raise: 0.0, work: 0.0 };
        own.converge();
        let (lower, states) = (own.values.clone(), 0..self.last.len());
        own.raise = 1e-13 * largest_finite(&lower).max(largest_finite(&self.last));
        if !own.converge() {
            for state in states.clone().filter(|&state| !self.is_sure[state]) {
                own.values[state] = f64::INFINITY;
            }
        }
        let acting = states.filter(|&state| !self.model.is_terminal(state));
        let choices = acting.map(|state| own.apply(state).1 as u32).collect();
        Limit { values: own.values, choices, lower, work: own.work }
    }
}

impl Iteration<'_> {
    /// A state whose total is certain keeps its mean at any aversion.
    fn can_rise(&self, state: usize) -> bool {
        !self.episode.is_sure[state] && self.values[state].is_finite()
    }

    fn apply(&mut self, state: usize) -> (f64, usize) {
        let raise = if self.episode.is_sure[state] { 0.0 } else { self.raise };
        let (discount, values) = (self.episode.model.discount(), &self.values);
        self.backup
            .apply(state, 0, self.policy, |to, cost| cost + raise + times(discount, values[to]))
    }

    /// Iterates, and says whether the values have converged.
    fn converge(&mut self) -> bool {
        let count = self.episode.outcome_count;
        // The worst case has no Newton step, and a change may need a sweep for each state that it crosses.
        let most =
            (SWEEPS_PER_STEP * MOST_STEPS + self.values.len()).min(self.episode.most_periods());
        for round in 1..=most {
            let mut change = 0.0_f64;
            for state in 0..self.values.len() {
                if self.can_rise(state) {
                    let rise = excess(self.apply(state).0, self.values[state]);
                    change = change.max(rise);
                    // With full steps the values around a cycle can rise in turns, which hides divergence.
                    self.values[state] += if round < 64 { rise } else { 0.5 * rise };
                }
            }
            self.work += count;
            if change <= (0.5 * self.raise).max(8.0 * f64::EPSILON * largest_finite(&self.values)) {
                return true;
            }
            if round % SWEEPS_PER_STEP == 0 && round <= SWEEPS_PER_STEP * MOST_STEPS {
                self.mark_divergent();
                if self.backup.aversion.is_finite() {
                    self.newton_step();
                    self.work += STEP_WORK * (count + 20.0);
                }
            }
        }
        false
    }

    /// Raises the values by the mean total of the residuals T V − V, under the probabilities that are
    /// tilted by exp(β (c + γ V)). Since T is convex in V, they remain lower bounds. Where episodes end
    /// rarely, this saves thousands of sweeps.
    fn newton_step(&mut self) {
        let model = &self.episode.model;
        let (mut to, mut probability) = (model.to.to_vec(), model.probability.to_vec());
        let (mut cost, mut policy) = (vec![0.0; to.len()], self.policy.map(<[f64]>::to_vec));
        let aversion = self.backup.aversion;
        for state in 0..self.values.len() {
            if !self.can_rise(state) {
                continue;
            }
            let (own, value) = (self.apply(state).0, self.values[state]);
            let worth = |next: usize, cost: f64| {
                cost + self.raise + times(model.discount(), self.values[next])
            };
            for choice in model.choices.get(state) {
                let (row, risk) = (
                    model.outcomes.get(choice),
                    self.backup.risk(model.steps_of(state, 0, choice, 1.0), &worth),
                );
                if risk.is_infinite() {
                    // A loop with a large cost stands for the infinite risk, and is a lower bound on it.
                    to[row.clone()].fill(state as u32);
                    cost[row].fill(1e3 * largest_finite(&self.values));
                    continue;
                }
                for at in row {
                    let worth = worth(to[at] as usize, model.state_cost[state] + model.cost[at]);
                    probability[at] = times(probability[at], (aversion * (worth - risk)).exp());
                    cost[at] = excess(if policy.is_some() { own } else { risk }, value).min(1e100);
                }
                rescale(&mut probability[model.outcomes.get(choice)]);
                if let Some(policy) = policy.as_mut().filter(|_| own.is_finite()) {
                    policy[choice] = times(policy[choice], (aversion * (risk - own)).exp());
                }
            }
            policy.iter_mut().for_each(|policy| rescale(&mut policy[model.choices.get(state)]));
        }
        let tilted = Model {
            to: to.into(),
            probability: probability.into(),
            cost: cost.into(),
            state_cost: vec![0.0; self.values.len()].into(),
            ..model.clone()
        };
        let rises = match policy {
            Some(policy) => tilted.means(&policy),
            None => (tilted.solve_nested(&Objective::mean(), self.raise, &mut |_| {}))
                .map_or(Vec::new(), |found| found.values.0),
        };
        for (state, rise) in rises.into_iter().enumerate() {
            if self.can_rise(state) {
                self.values[state] += rise.max(0.0);
            }
        }
    }

    /// At discount 1, gives +∞ to each set of states on which the steps within the set alone make T V
    /// exceed V. E exp(β Z) then grows without bound there, by the Collatz–Wielandt formula.
    fn mark_divergent(&mut self) {
        let (model, values, aversion) = (&self.episode.model, &self.values, self.backup.aversion);
        let mut is_member: Vec<bool> =
            (0..values.len()).map(|state| model.is_endless() && self.can_rise(state)).collect();
        let mut has_shrunk = true;
        while std::mem::take(&mut has_shrunk) {
            for state in 0..values.len() {
                let growth = |choice: usize| {
                    let within = model
                        .steps_of(state, 0, choice, 1.0)
                        .filter(|&(to, ..)| is_member[to] || values[to].is_infinite());
                    let tilt = |rise: f64| times(aversion, rise).exp();
                    within
                        .map(|(to, cost, p)| p * tilt(cost + values[to] - values[state]))
                        .sum::<f64>()
                };
                let least_growth = |choices: std::ops::Range<usize>| match self.policy {
                    Some(policy) => choices.map(|at| times(policy[at], growth(at))).sum(),
                    None => choices.map(growth).fold(f64::INFINITY, f64::min),
                };
                if is_member[state] && least_growth(model.choices.get(state)) <= 1.0 + 1e-12 {
                    (is_member[state], has_shrunk) = (false, true);
                }
            }
        }
        for (value, _) in self.values.iter_mut().zip(is_member).filter(|(_, is)| *is) {
            *value = f64::INFINITY;
        }
    }
}

/// Scales `row` to sum to 1, and drops what is too small to have a reciprocal.
fn rescale(row: &mut [f64]) {
    let sum: f64 = row.iter().sum();
    row.iter_mut().for_each(|p| *p = if *p < f64::MIN_POSITIVE { 0.0 } else { *p / sum });
}
