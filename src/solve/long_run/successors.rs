//! What each outcome is worth, given the gains and the bias that a solve found.
//!
//! An outcome that leads to another level is infinitely better or worse than one that does not. The
//! adversary can only explain finite worths, so the difference in gain enters them times a large factor.
//! A slope is infinite if it changes with that factor.

use super::{Caution, Term};
use crate::arrays::{expectation, extent, larger};
use crate::mdp::Model;
use crate::solve::bellman::Bellman;

/// The least factor on a difference in gain, in units of the largest other worth.
const GAIN_FACTOR: f64 = 1e9;

pub(in crate::solve) struct LongRun {
    /// By state. For the total, an infinite value that was decided on the graph has the gain ±1.
    pub(in crate::solve) gains: Vec<f64>,
    /// By state. For the total it is the value, and so may be infinite.
    pub(in crate::solve) bias: Vec<f64>,
}

impl LongRun {
    /// Whether the gains differ, or some value is infinite.
    pub(in crate::solve) fn has_levels(&self) -> bool {
        self.gains
            .iter()
            .zip(&self.bias)
            .any(|(&gain, bias)| gain != self.gains[0] || bias.is_infinite())
    }

    /// The bias of the states whose gain is the largest, and −∞ for the others.
    pub(in crate::solve) fn bias_on_top_level(&self) -> Vec<f64> {
        let top = extent(&self.gains).1;
        let own = |(&bias, state): (&f64, u32)| {
            if self.rise(top, state) == 0.0 { bias } else { f64::NEG_INFINITY }
        };
        self.bias.iter().zip(0..).map(own).collect()
    }

    /// The gain that a state's outcomes are compared with. For the total that is 0.
    fn level(&self, model: &Model, state: usize) -> f64 {
        if model.is_endless() { 0.0 } else { self.gains[state] }
    }

    /// How far the gain of `to` is above `level`. Two classes' equal gains may differ by rounding.
    fn rise(&self, level: f64, to: u32) -> f64 {
        let rise = self.gains[to as usize] - level;
        if rise.abs() > 1e-13 * level.abs() { rise } else { 0.0 }
    }

    /// c + h(s′), with an infinite h left out.
    fn finite_worth(&self, cost: f64, to: u32) -> f64 {
        cost + Some(self.bias[to as usize]).filter(|bias| bias.is_finite()).unwrap_or(0.0)
    }

    /// Writes finite worths for a state's outcomes, with the factor on differences in gain multiplied by
    /// `emphasis`. Returns that factor before the emphasis, or 0 if all outcomes stay on the level.
    pub(in crate::solve) fn write_worths(
        &self,
        bellman: &mut Bellman,
        state: usize,
        emphasis: f64,
    ) -> f64 {
        let (here, level) = (bellman.model.state_choices(state), self.level(&bellman.model, state));
        let (mut unit, mut widest) = (0.0, 0.0);
        for (z, (&cost, &to)) in bellman.worth.iter_mut().zip(here.cost.iter().zip(here.to)) {
            *z = self.finite_worth(cost, to);
            (unit, widest) = (larger(unit, z.abs()), larger(widest, self.rise(level, to).abs()));
        }
        if widest == 0.0 {
            return 0.0;
        }
        let reach = GAIN_FACTOR * if unit > 0.0 { unit } else { 1.0 };
        for (z, &to) in bellman.worth.iter_mut().zip(here.to) {
            // However small a difference in gain is beside the others, it outweighs the bias.
            let rise = self.rise(level, to) / widest;
            *z += if rise == 0.0 {
                0.0
            } else {
                emphasis * reach * rise.abs().max(1e-6).copysign(rise)
            };
        }
        reach / widest
    }

    /// Makes the worth of each outcome that changes the gain infinite.
    pub(in crate::solve) fn restore_worths(&self, model: &Model, state: usize, worth: &mut [f64]) {
        for (z, &to) in worth.iter_mut().zip(model.state_choices(state).to) {
            let rise = self.rise(self.level(model, state), to);
            *z = if rise == 0.0 { *z } else { rise * f64::INFINITY };
        }
    }

    /// By choice: the limit of the discounted Q(s,a), less the state's level over 1 − γ.
    pub(in crate::solve) fn action_values(&self, bellman: &mut Bellman) -> Vec<f64> {
        let (model, mut terms) = (bellman.model.clone(), Vec::new());
        let mut weights = vec![0.0; bellman.worth.len()];
        let mut value = |state: usize, place: usize| {
            let (alone, level) =
                (model.state_choices(state).only(place), self.level(&model, state));
            let weights = &mut weights[..alone.to.len()];
            let mut ask = |term: &dyn Fn(f64, u32) -> Term, weights: &mut [f64]| {
                terms.clear();
                terms.extend(alone.cost.iter().zip(alone.to).map(|(&cost, &to)| term(cost, to)));
                bellman.respond_to(alone, (&[1.0], &terms), Caution::Neither, weights)
            };
            let (own, mut mixed) = (model.state_cost[state] - level, f64::NEG_INFINITY);
            if alone.to.iter().any(|&to| self.rise(level, to) != 0.0) {
                let rise = ask(&|_, to| self.rise(level, to).into(), weights);
                if rise.value.abs() > rise.noise + 1e-13 * level.abs() {
                    return f64::INFINITY.copysign(rise.value);
                }
                let worths =
                    alone.cost.iter().zip(alone.to).map(|(&cost, &to)| self.finite_worth(cost, to));
                mixed = expectation(weights, &worths.collect::<Vec<_>>());
            }
            let on_level = |cost, to| match self.rise(level, to) == 0.0 {
                true => self.finite_worth(cost, to).into(),
                false => Term::FORBIDDEN,
            };
            own + ask(&on_level, weights).value.max(mixed)
        };
        let places = model
            .choices
            .iter()
            .enumerate()
            .flat_map(|(state, row)| (0..row.len()).map(move |at| (state, at)));
        places.map(|(state, place)| value(state, place)).collect()
    }
}
