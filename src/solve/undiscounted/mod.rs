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
mod ties;

pub use self::endless::{Endless, KeptBy};
use self::game::Game;
use self::infinite::{Fate, Fates};
use super::Solver;
use super::bellman::Bellman;
use super::solved::{Solved, Stop, Successors};
use crate::arrays::largest_magnitude;
use crate::error::Error;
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
pub(super) struct Limit {
    /// The objective, if the start has states of both infinite values.
    pub(super) contested_start: f64,
    /// The values, with huge numbers in place of infinite ones.
    pub(super) onward: Vec<f64>,
}

impl Model {
    /// The cost that stands in for +∞.
    fn stand_in(&self) -> f64 {
        STAND_IN * (largest_magnitude(&self.cost) + largest_magnitude(&self.state_cost)).max(1e-100)
    }
}

/// Finds the values of the `given` policy, or else the optimal ones. They are proven if a `tolerance`
/// asks for that.
pub(super) fn solve(
    bellman: &mut Bellman,
    mut start: Vec<f64>,
    given: Option<&[f64]>,
    tolerance: Option<f64>,
    progress: &mut dyn FnMut(f64),
) -> Solved {
    let model = bellman.model.clone();
    start.iter_mut().filter(|value| !value.is_finite()).for_each(|value| *value = 0.0);
    let mut game = Game::new(bellman, &model, start.clone(), given, NEAR_ONE[0], progress);
    let mut found = game.solve(tolerance);
    if found.is_err() {
        game = Game::new(bellman, &model, start, given, NEAR_ONE[1], progress);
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
    let Game { values, policy, contested_start, rounds, .. } = game;
    let (bound, stop) = match found {
        Ok(f64::INFINITY) => (f64::INFINITY, Stop::Unproven),
        Ok(bound) => (bound, Stop::Settled),
        Err(Cancelling(states)) => {
            let error = Error::Argument(format!(
                "at discount 1, an episode can loop through {} for ever {cause}. Use {cure} or a horizon",
                endless::name_states(&model, &states)
            ));
            (f64::INFINITY, Stop::Refused(error))
        }
    };
    let stand_in = model.stand_in();
    let onward = values.iter().map(|value| value.clamp(-stand_in, stand_in)).collect();
    let successors = Successors::Limit(Limit { contested_start, onward });
    Solved { policy, bound, stop, rounds, successors, ..Solved::start(values) }
}

impl Solver {
    /// A number that was computed from [`onward`](Self::onward), or ±∞ if a stand-in went into it.
    pub(crate) fn restore_infinity(&self) -> impl Fn(f64) -> f64 + use<> {
        let has_stand_ins = self.values().iter().any(|value| value.is_infinite());
        let least = if has_stand_ins { 1e-10 * self.model().stand_in() } else { f64::INFINITY };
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
        let Game { values, policy, rounds, .. } = rest;
        self.rounds += rounds;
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
