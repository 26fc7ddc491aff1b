//! Infinite values when the costs on loops have both signs.
//!
//! The graph cannot tell whether such a loop pays or gains in the long run. Its *gain*, the average cost
//! of a step, is read from the values at a discount just below 1, which are the gain over 1 − γ.

use super::Cancelling;
use super::game::{Game, Play};
use super::infinite::{Fate, Fates};
use crate::arrays::{dot, extent};
use crate::linear::{Chain, closed_classes};
use crate::mdp::Model;

/// Gains that cancel to within this share of their size have no known sign.
const CANCELLED: f64 = 1e-5;
/// A loop that goes on for ever is worth at least this many of its steps at a discount near 1.
const LASTING: f64 = 1e3;

impl Game<'_> {
    /// Gives their fate to the loops that the players end in, and says whether any has one.
    pub(super) fn seed_by_gain(
        &mut self,
        loops: &Model,
        fates: &mut Fates,
    ) -> Result<bool, Cancelling> {
        let (model, rest) = (self.model.clone(), fates.restrict(loops, 1.0));
        let mut near = self.on(&rest);
        near.solve_discounted(&rest, 0.0);
        let (chain, costs) = near.equilibrium();
        let Game { values, policy, .. } = near;

        // By state: the least and the greatest value among the loops that it leads to.
        let mut reach = vec![(0.0_f64, 0.0_f64); values.len()];
        let mut seeds = Vec::new();
        for class in closed_classes(&chain) {
            let over = |number: &dyn Fn(usize) -> f64| {
                extent(&class.iter().map(|&state| number(state)).collect::<Vec<_>>())
            };
            let (least, most) = (over(&|state| costs[state].0).0, over(&|state| costs[state].1).1);
            let (low, high) = over(&|state| values[state]);
            // A share that was dropped may be what holds the adversary off this loop.
            if self.chooses && self.may_mix() && high.max(-low) < LASTING * most.max(-least) {
                continue;
            }
            // The gain is the stationary mean of the values, times 1 − γ.
            let value = match (least < 0.0, most > 0.0) {
                (false, false) => continue,
                (false, true) => high.max(f64::MIN_POSITIVE),
                (true, false) => low.min(-f64::MIN_POSITIVE),
                _ if low > CANCELLED * most => high,
                _ if high < CANCELLED * least => low,
                _ => return Err(Cancelling(class)),
            };
            for state in class {
                reach[state] = (value.min(0.0), value.max(0.0));
                seeds.push((state, value));
            }
        }
        spread(&chain, &mut reach);
        // Where both kinds occur, sizes matter, so the graph cannot be left to extend the fates.
        let has_both =
            [1.0, -1.0].iter().all(|sign| seeds.iter().any(|(_, value)| sign * value > 0.0));
        for (state, &(low, high)) in reach.iter().enumerate().filter(|_| has_both) {
            let value = if low < 0.0 && high > 0.0 { values[state] } else { low + high };
            if value.abs() < CANCELLED * high.min(-low) {
                return Err(Cancelling(vec![state]));
            }
            // The same dropped shares can make a finite state seem to lead to a loop.
            let is_borne_out =
                !(self.chooses && self.may_mix()) || values[state] / value > 1.0 / LASTING;
            seeds.extend((value != 0.0 && is_borne_out).then_some((state, value)));
        }
        if self.contested_start == 0.0 {
            self.contested_start = f64::INFINITY.copysign(dot(&model.start, &values));
        }
        for &(state, value) in &seeds {
            let row = model.choices.get(state);
            self.policy[row.clone()].copy_from_slice(&policy[row]);
            fates.by_state[state] = Fate::of_sign(value);
        }
        Ok(!seeds.is_empty())
    }

    /// The chain that both players' choices make, with the least and greatest cost of each state's steps.
    fn equilibrium(&mut self) -> (Chain, Vec<(f64, f64)>) {
        let (model, values, discount) = (self.model.clone(), self.values.clone(), self.discount);
        let (mut chain, mut costs) = (Chain::default(), vec![(0.0_f64, 0.0_f64); values.len()]);
        for (state, (least, most)) in costs.iter_mut().enumerate() {
            if !model.is_terminal(state) {
                let worth = |at: usize| model.cost[at] + discount * values[model.to[at] as usize];
                self.answer(state, Play::best_if(self.chooses), worth);
                // A share that vanishes with 1 − γ is no way out of a loop.
                if self.chooses && self.row.iter().any(|&share| share > 0.0 && share < CANCELLED) {
                    self.row
                        .iter_mut()
                        .filter(|share| **share < CANCELLED)
                        .for_each(|share| *share = 0.0);
                    let total: f64 = self.row.iter().sum();
                    self.row.iter_mut().for_each(|share| *share /= total);
                    self.answer(state, Play::Row, worth);
                    self.adopt_row(state);
                }
                self.for_each_weight(state, |outcome, weight| {
                    let cost = model.cost[outcome] + self.entropy();
                    (*least, *most) = (least.min(cost), most.max(cost));
                    chain.push(model.to[outcome], weight);
                });
            }
            chain.end_row();
        }
        (chain, costs)
    }
}

/// Passes each sign in `reach` back to the states that lead to it.
fn spread(chain: &Chain, reach: &mut [(f64, f64)]) {
    let mut predecessors = Chain::default();
    chain.transpose_into(&mut predecessors);
    let mut pending: Vec<usize> =
        (0..reach.len()).filter(|&state| reach[state] != (0.0, 0.0)).collect();
    while let Some(state) = pending.pop() {
        let (low, high) = reach[state];
        for (from, _) in predecessors.row(state) {
            let own = reach[from];
            reach[from] =
                (if own.0 < 0.0 { own.0 } else { low }, if own.1 > 0.0 { own.1 } else { high });
            pending.extend((reach[from] != own).then_some(from));
        }
    }
}
