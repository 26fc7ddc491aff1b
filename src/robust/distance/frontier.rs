//! How much of a shared budget each of a state's actions needs to have its worth raised.
//!
//! Spending b on an action raises its worth to q(b), a concave function: its *frontier*. The *rate*
//! t = db/dq is the budget that one more unit of worth costs there.

use super::Distance;

/// Beyond this, a logarithm of a rate means "nothing is spent" or "all that can be is spent".
pub(super) const EXTREME_LOG_RATE: f64 = 1000.0;

/// What is the same for all of a state's actions.
#[derive(Clone, Copy)]
pub(in crate::robust) struct Stakes {
    /// Worths and levels are measured from here, so that small differences keep their digits.
    pub(super) origin: f64,
    pub(super) tau: f64,
    pub(super) budget: f64,
    /// The equilibrium's level is known to be no higher than this.
    pub(super) limit: f64,
}

/// A point on one action's frontier.
#[derive(Clone, Copy)]
pub(in crate::robust) struct Position {
    /// q when nothing is spent.
    pub(super) mean: f64,
    /// The most that q can be.
    pub(super) top: f64,
    /// How far the least of the outcomes' worths is below `top`.
    pub(super) range: f64,
    /// q.
    pub(super) worth: f64,
    /// b.
    pub(super) spent: f64,
    /// t is `rate` · exp(`exponent`). The exponent holds rates that would overflow, and is left at 0
    /// where that saves a logarithm.
    pub(super) rate: f64,
    pub(super) exponent: f64,
}

impl Position {
    pub(super) fn at_rest(mean: f64, top: f64, range: f64) -> Self {
        Self { mean, top, range, worth: mean, spent: 0.0, rate: 0.0, exponent: 0.0 }
    }

    pub(super) fn log_rate(&self) -> f64 {
        if self.rate == 1.0 { self.exponent } else { self.exponent + self.rate.ln() }
    }
}

/// The frontiers of some of a state's actions. Whatever else happens, a position's rate must be a
/// true slope of the frontier at that position: the proof of the duality gap rests on it.
pub(in crate::robust) trait Frontier: Distance {
    /// The radius in the units that add up over rows.
    fn budget(&self, radius: f64) -> f64;

    /// Forgets all rows.
    fn clear(&mut self);

    /// Takes in the next row, which is numbered from 0. Returns its position, and a level by which
    /// it alone has spent the budget or can be raised no further.
    fn add(&mut self, nominal: &[f64], worth: &[f64], stakes: &Stakes) -> (Position, f64);

    /// Moves each row to where q + τ ln t is `level`. Returns the derivative of their spending.
    fn reach(&mut self, level: f64, tau: f64, positions: &mut [Position]) -> f64;

    /// Moves all rows at once toward the equilibrium. It is quick, but need not converge.
    /// Returns false if there is no such step.
    fn newton_step(&mut self, _stakes: &Stakes, _positions: &mut [Position]) -> bool {
        false
    }

    /// Writes the probabilities of `row` at its last position, where it had `spent` so much.
    fn write(&self, row: usize, spent: f64, nominal: &[f64], point: &mut [f64]);
}
