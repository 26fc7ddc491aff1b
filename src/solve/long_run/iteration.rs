//! Policy iteration on the gains and the bias, for the adversary and around that for the policy.
//!
//! A player changes a choice only for an improvement that rounding cannot explain. So a tie never closes
//! a loop, and standing still never takes the place of progress. While the adversary answers one policy,
//! each closed class keeps the bias that it had under the policy before. Without that rule the policy's
//! iteration can cycle (Akian, Cochet-Terrasson, Detournay and Gaubert, 2012).

use super::evaluation::Layer;
use super::response::LEAST_SHARE;
use super::{Answer, Caution, Game, Play, Start, Term, Wide};
use crate::arrays::largest_magnitude;
use crate::mdp::to_shares;

/// A policy that randomises may approach its limit ever more slowly. It gets this many rounds at a time.
const MIXED_ROUNDS: usize = 30;

/// How a new policy compares with the last.
#[derive(PartialEq)]
pub(in crate::solve) enum Change {
    Better,
    Same,
    Worse,
}

impl Game<'_> {
    /// Chooses a first policy for the open states, from the one that is `suggested` if any, and evaluates it.
    pub(in crate::solve) fn start(&mut self, suggested: Option<&Start>) {
        if let Some(Start { values, policy, .. }) = suggested {
            for state in self.states() {
                let row = self.model.choices.get(state);
                if self.is_open(state) {
                    // A share that vanishes as the discount rises would only blur the levels.
                    let own = &mut self.now.policy[row.clone()];
                    own.iter_mut()
                        .zip(&policy[row])
                        .for_each(|(own, &share)| *own = share * f64::from(share > 1e-12));
                    to_shares(own);
                    self.now.bias[state] = values[state].into();
                }
            }
        }
        for state in self.states() {
            let is_ruled_out =
                |choice: usize| self.is_banned[choice] && self.now.policy[choice] > 0.0;
            let needs_row = suggested.is_none() || self.model.choices.get(state).any(is_ruled_out);
            if self.chooses && self.is_open(state) && needs_row {
                self.answer(state, Play::Best, Caution::Neither, |game, at| {
                    game.bias_term(state, at)
                });
                self.adopt_row(state);
            }
        }
        self.evaluate(&[]);
    }

    /// Finds the adversary's best strategy against the policy, and its gains and bias. The adversary
    /// begins with its last weights in each state whose row is the same as in the `earlier` policy.
    pub(in crate::solve) fn evaluate(&mut self, earlier: &[f64]) {
        let [gains, pinned] = [&self.now.gains, &self.now.bias].map(|layer| Wide::rounded(layer));
        let can_stop = match self.is_total {
            true => self.hold(self.open_states(), true),
            false => vec![false; pinned.len()],
        };
        for state in self.states() {
            let row = self.model.choices.get(state);
            self.now.stops[state] &= can_stop[state];
            if self.is_open(state) && earlier.get(row.clone()) != Some(&self.now.policy[row]) {
                self.answer_afresh(state);
                self.hold_weights(state);
            }
        }
        self.ran_out = !(0..200 + 2 * pinned.len()).any(|_| {
            self.evaluate_chain(&gains, &pinned);
            self.states().filter(|&state| self.improve_adversary(state, can_stop[state])).count()
                == 0
        });
    }

    /// Answers the policy by the bias, on the level if the adversary can stay there, and else by the gains.
    fn answer_afresh(&mut self, state: usize) {
        let on_level = |game: &Self, at| game.level_term(state, at);
        if !self.answer(state, Play::Policy, Caution::Neither, on_level).value.is_finite() {
            self.answer(state, Play::Policy, Caution::Neither, |game, at| {
                game.gain_term(state, at)
            });
        }
    }

    fn hold_weights(&mut self, state: usize) {
        let outcomes = self.model.state_outcomes(state);
        self.now.weights[outcomes.clone()].copy_from_slice(&self.weights[..outcomes.len()]);
        self.now.stops[state] = false;
    }

    /// Whether `found` improves on the strategies in the layer: upward for `sign` 1, and downward for −1.
    fn improves(&self, state: usize, layer: Layer, found: Answer, sign: f64) -> bool {
        let held = self.residual(state, layer);
        let entropy = if matches!(layer, Layer::Bias) { self.entropy() } else { 0.0 };
        let doubt = if held.value == 0.0 { 0.0 } else { held.noise } - 8.0 * f64::EPSILON * entropy;
        sign * (found.value + entropy - held.value) > doubt + self.slack(state, layer)
    }

    /// Gives the adversary a better answer in `state`, and says whether there is one.
    fn improve_adversary(&mut self, state: usize, can_stop: bool) -> bool {
        if !self.is_open(state) {
            return false;
        }
        let (gain, bias) = (self.now.gains[state].high, self.now.bias[state].high);
        if can_stop && (gain < 0.0 || gain == 0.0 && bias < 0.0) {
            self.now.stops[state] = true;
            return true;
        }
        let caution = Caution::Leaning(-1.0);
        let is_better = self.can_change_level(state) && {
            let found =
                self.answer(state, Play::Policy, caution, |game, at| game.gain_term(state, at));
            self.improves(state, Layer::Gain, found, 1.0)
        } || {
            let found =
                self.answer(state, Play::Policy, caution, |game, at| game.level_term(state, at));
            self.improves(state, Layer::Bias, found, 1.0)
        };
        if is_better {
            self.hold_weights(state);
        }
        is_better
    }

    /// The policy's best row by the gains alone.
    pub(in crate::solve) fn best_by_gain(
        &mut self,
        state: usize,
        caution: Caution,
        term: impl Fn(&Self, usize) -> Term,
    ) -> Answer {
        // An entropy term is a cost of the step, so it counts only toward the bias.
        let tau = self.bellman.adversary.entropy_weight();
        self.bellman.adversary.set_entropy_weight(0.0);
        let found = self.answer(state, Play::Best, caution, term);
        self.bellman.adversary.set_entropy_weight(tau);
        found
    }

    /// By the state's choice: whether the adversary can keep it on the level, and cannot do better.
    pub(in crate::solve) fn level_choices(&mut self, state: usize) -> Vec<bool> {
        let choices = self.model.choices.get(state);
        let keeps_level = |choice: usize| {
            let term = |game: &Self, at| game.gain_term(state, at);
            self.model.outcomes.get(choice).all(|at| term(self, at).worth == 0.0)
                || self.play_evenly(state, &|it| it == choice)
                    && self.answer(state, Play::Row, Caution::Leaning(-1.0), term).value <= 0.0
                    && self.can_keep_to(state, &|game, at| term(game, at).worth == 0.0)
        };
        choices.map(keeps_level).collect()
    }

    /// The policy's best row by the bias, of the choices that stay on the level.
    pub(in crate::solve) fn best_on_level(&mut self, state: usize, caution: Caution) -> Answer {
        if !self.can_change_level(state) {
            return self.answer(state, Play::Best, caution, |game, at| game.bias_term(state, at));
        }
        let (first, allowed) = (self.model.choices.get(state).start, self.level_choices(state));
        let play = Play::BestAmong(&|choice| allowed[choice - first]);
        self.answer(state, play, caution, |game, at| game.level_term(state, at))
    }

    /// Whether some row improves on the policy's. It is then the row that is played.
    fn finds_better_row(&mut self, state: usize) -> bool {
        let caution = Caution::Leaning(1.0);
        let gain_term = |game: &Self, at| game.gain_term(state, at);
        self.can_change_level(state) && {
            let found = self.best_by_gain(state, caution, gain_term);
            let found = self.confirm(state, found, gain_term);
            self.improves(state, Layer::Gain, found, -1.0)
        } || {
            let found = self.best_on_level(state, caution);
            let found = self.confirm(state, found, |game, at| game.level_term(state, at));
            self.improves(state, Layer::Bias, found, -1.0)
        }
    }

    /// A best mix is known only within its gap, so it is answered again. Any share of it that is too small
    /// to be evaluated accurately is first raised to the least share.
    fn confirm(
        &mut self,
        state: usize,
        found: Answer,
        term: impl Fn(&Self, usize) -> Term,
    ) -> Answer {
        if !self.bellman.may_mix() || !found.value.is_finite() {
            return found;
        }
        let is_tiny = |share: &&mut f64| **share > 0.0 && **share < 0.5 * LEAST_SHARE;
        if !self.has_entropy() {
            self.row.iter_mut().filter(is_tiny).for_each(|share| *share = LEAST_SHARE);
            to_shares(&mut self.row);
        }
        self.answer(state, Play::Row, Caution::Leaning(1.0), term)
    }

    /// Improves the policy, which must have been evaluated, while that gains anything. Says no if the
    /// rounds ran out.
    pub(in crate::solve) fn improve_until_settled(&mut self) -> bool {
        let rounds = if self.bellman.may_mix() { MIXED_ROUNDS } else { self.bellman.most_rounds };
        let is_settled = (0..rounds).any(|_| {
            (self.progress)(f64::INFINITY);
            self.rounds += 1;
            let mut next = self.now.policy.clone();
            for state in self.states() {
                let row = self.model.choices.get(state);
                if row.len() > 1 && self.is_open(state) && self.finds_better_row(state) {
                    next[row].copy_from_slice(&self.row);
                }
            }
            let change = self.try_policy(next);
            // An improvement that turns out worse leaves it unknown whether the policy is optimal.
            self.ran_out |= change == Change::Worse && !self.bellman.may_mix();
            change != Change::Better
        });
        self.ran_out |= !is_settled;
        is_settled
    }

    /// A share that only tends to 0 can keep a closed class from forming. Tries the policy without small
    /// shares, and keeps it if that lowers a gain.
    pub(in crate::solve) fn drop_small_shares(&mut self) -> bool {
        self.bellman.may_mix()
            && !self.has_entropy()
            && [1e-6, 1e-3, 0.1].into_iter().any(|least| {
                let mut next = self.now.policy.clone();
                for state in self.states().filter(|&state| self.is_open(state)) {
                    let row = &mut next[self.model.choices.get(state)];
                    let least = least * row.iter().copied().fold(0.0, f64::max);
                    if row.iter().any(|&share| share > 0.0 && share < least) {
                        row.iter_mut()
                            .filter(|share| **share < least)
                            .for_each(|share| *share = 0.0);
                        to_shares(row);
                    }
                }
                let old = self.now.clone();
                let is_better = self.try_policy(next) == Change::Better
                    && (self.now.gains.iter().zip(&old.gains))
                        .any(|(new, old)| new.high < old.high - 1e-13 * old.high.abs());
                if !is_better {
                    self.now = old;
                }
                is_better
            })
    }

    /// Evaluates `policy`, and keeps it unless it is worse in some state.
    pub(in crate::solve) fn try_policy(&mut self, policy: Vec<f64>) -> Change {
        if policy == self.now.policy {
            return Change::Same;
        }
        let (old, ran_out) = (self.now.clone(), self.ran_out);
        self.now.policy = policy;
        self.evaluate(&old.policy);
        let (mut is_better, mut is_worse) = (false, false);
        // Rounding within each step adds up over an episode, so a small rise is not taken for a loss.
        let scale = |layer: &[Wide]| layer.iter().fold(0.0, |most, it| it.high.abs().max(most));
        let (gain_noise, bias_noise) =
            (1e-13 * largest_magnitude(&self.model.cost), 1e-10 * scale(&old.bias));
        for state in self.states().filter(|&state| self.is_open(state)) {
            let gain = self.now.gains[state].above(old.gains[state]).worth;
            let bias = self.now.bias[state].above(old.bias[state]).worth;
            let before = old.gains[state].high;
            let is_total = self.is_total && gain == 0.0 && before == 0.0;
            is_better |= gain < 0.0 || bias < 0.0;
            is_worse |= gain > 1e-10 * before.abs() + f64::from(before != 0.0) * gain_noise
                || is_total && bias > bias_noise;
        }
        if is_worse {
            (self.now, self.ran_out) = (old, ran_out);
            return Change::Worse;
        }
        if is_better { Change::Better } else { Change::Same }
    }
}
