//! Values without a discount or a horizon: the limit of the discounted values as γ rises to 1.
//!
//! The Bellman operator is then no contraction. It may have many fixed points or none, and a small
//! residual proves nothing. So the work has three parts.
//!
//! 1. `infinite.rs` finds the states whose value is infinite, and takes them out of the model.
//! 2. `iteration.rs` finds the other values by policy iteration. It changes a choice only for a strict
//!    gain, so standing still never takes the place of progress.
//! 3. `bound.rs` proves bounds on those values from both sides.

mod bound;
mod endless;
mod gain;
mod game;
mod infinite;
mod iteration;
mod newton;

pub use self::endless::{Endless, KeptBy};
use self::game::Game;
use self::infinite::{Fate, Fates};
use super::Bellman;
use crate::arrays::largest_magnitude;
use crate::error::{Error, Result};
use crate::mdp::Model;

/// A finite number stands in for infinity wherever an adversary must weigh it. It is this many times
/// the largest cost.
const STAND_IN: f64 = 1e24;

/// The discounts that suggest a first policy and the signs of gains. The second is for models in which
/// the first overlooks something rare. It is not tried first, because it leaves fewer digits.
const NEAR_ONE: [f64; 2] = [1.0 - 1e-7, 1.0 - 1e-12];

/// States in a loop whose costs cancel, or so nearly that their sum has no known sign.
struct Cancelling(Vec<usize>);

/// What a solve without a discount found, beside the values.
#[derive(Default)]
pub(super) struct Limit {
    /// The objective, if the start has states of both infinite values.
    pub(super) contested_start: f64,
    /// Why the values are only those of a discount near 1.
    fault: Option<Error>,
}

impl Model {
    /// The cost that stands in for +∞.
    fn stand_in(&self) -> f64 {
        STAND_IN * (largest_magnitude(&self.cost) + largest_magnitude(&self.state_cost)).max(1e-100)
    }
}

impl Bellman {
    /// Finds the values of the `given` policy, or else the optimal ones. Returns the policy, and the
    /// error bound if a `tolerance` asks for one.
    pub(super) fn find_limit(
        &mut self,
        given: Option<&[f64]>,
        tolerance: Option<f64>,
        progress: &mut dyn FnMut(f64),
    ) -> (Vec<f64>, f64) {
        let model = self.model.clone();
        self.next.clear();
        self.values.iter_mut().filter(|value| !value.is_finite()).for_each(|value| *value = 0.0);
        self.limit = Limit::default();
        let mut game = Game::new(self, &model, given, NEAR_ONE[0], progress);
        let mut found = game.solve(tolerance);
        if found.is_err() {
            game = Game::new(self, &model, given, NEAR_ONE[1], progress);
            found = game.solve(tolerance);
        }
        if found.is_err() {
            game.discount = NEAR_ONE[0];
            game.solve_discounted(&model, 0.0);
        }
        let (cause, cure) = match game.has_entropy() {
            true => ("and the entropy term gains without bound there", "tau 0, a discount below 1"),
            false => ("at costs that cancel, or too nearly so to tell", "a discount below 1"),
        };
        let Game { values, policy, .. } = game;
        let bound = found.unwrap_or_else(|Cancelling(states)| {
            self.limit.fault = Some(Error::Argument(format!(
                "at discount 1, an episode can loop through {} for ever {cause}. Use {cure} or a horizon",
                endless::name_states(&model, &states)
            )));
            f64::INFINITY
        });
        if values.iter().any(|value| value.is_infinite()) {
            let stand_in = model.stand_in();
            self.next.extend(values.iter().map(|value| value.clamp(-stand_in, stand_in)));
        }
        (self.values, self.ran_out, self.uncertainty) = (values, false, bound);
        (policy, bound)
    }

    /// Refuses the last solve if it found no limit. Its values are then those of a discount near 1,
    /// which is good enough for drawing and for descent.
    pub(crate) fn check_limit(&self) -> Result<()> {
        self.limit.fault.clone().map_or(Ok(()), Err)
    }

    /// A number that was computed from [`onward`](Self::onward), or ±∞ if a stand-in went into it.
    pub(crate) fn restore_infinity(&self) -> impl Fn(f64) -> f64 + use<> {
        let has_stand_ins = self.model.horizon().is_none() && !self.next.is_empty();
        let least = if has_stand_ins { 1e-10 * self.model.stand_in() } else { f64::INFINITY };
        move |number| if number.abs() > least { number * f64::INFINITY } else { number }
    }
}

impl Game<'_> {
    /// Finds the values, and the policy if it is to be chosen. Returns the error bound.
    fn solve(&mut self, tolerance: Option<f64>) -> std::result::Result<f64, Cancelling> {
        // A bound proves that every value is finite, as is usual. If there is none, the policy that was
        // tried is still of use where every policy is infinitely bad.
        let may_be_finite = self.chooses && self.model.evidence.doomed.is_empty();
        let attempt = may_be_finite.then(|| self.solve_finite(tolerance));
        if let Some(Ok(bound @ ..f64::INFINITY)) = attempt {
            return Ok(bound);
        }
        let (model, fates) = (self.model.clone(), self.fates()?);
        if fates.by_state.iter().all(|&fate| fate == Fate::Finite) {
            return attempt.unwrap_or_else(|| self.solve_finite(tolerance));
        }
        if !(self.chooses && self.may_mix() && fates.has_threat(&model)) {
            return self.solve_rest(&fates, 1.0, tolerance);
        }
        // The slightest share of an action that threatens −∞ makes the adversary spend its budget there.
        // That share must be one that doubles can hold, so the limit is approached with milder threats,
        // and the last change is added to the bound.
        self.solve_rest(&fates, 1e5 / STAND_IN, tolerance)?;
        let milder = self.values.clone();
        let bound = self.solve_rest(&fates, 1e8 / STAND_IN, tolerance)?;
        // A value that grows with the threat has no finite limit.
        let runaway = 1e4 / STAND_IN * model.stand_in();
        let mut change = 0.0_f64;
        for (value, old) in self.values.iter_mut().zip(milder) {
            match old - *value > runaway {
                true => *value = f64::NEG_INFINITY,
                false => change = change.max((old - *value).abs()),
            }
        }
        Ok(bound + change)
    }

    /// Solves the states whose fate is finite.
    fn solve_rest(
        &mut self,
        fates: &Fates,
        depth: f64,
        tolerance: Option<f64>,
    ) -> std::result::Result<f64, Cancelling> {
        let mut rest = self.on(&fates.restrict(&self.model, depth));
        let bound = rest.solve_finite(tolerance)?;
        let Game { values, policy, .. } = rest;
        fates.copy_rows(&self.model, &policy, &mut self.policy);
        self.values =
            fates.by_state.iter().zip(values).map(|(fate, value)| fate.value(value)).collect();
        Ok(bound)
    }

    /// As [`solve`](Self::solve), for a model whose values are all finite.
    fn solve_finite(&mut self, tolerance: Option<f64>) -> std::result::Result<f64, Cancelling> {
        match self.chooses {
            true => self.optimise(tolerance.unwrap_or(0.0)),
            false => {
                self.evaluate()?;
                let bounded =
                    |tolerance| self.bound(tolerance).or_else(|stuck| self.give_up(stuck));
                tolerance.map_or(Ok(f64::INFINITY), bounded)
            }
        }
    }
}
