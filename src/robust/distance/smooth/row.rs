//! One row of an L2 or KL ball, and its last tilt.

use std::ops::Range;

use super::Penalty;
use crate::robust::distance::frontier::{EXTREME_LOG_RATE, Position};
use crate::root::root;
use crate::tilt::{LARGEST_RATE, Pair, Scale, Tilt};

pub(super) struct Row<P> {
    pub(super) penalty: P,
    pub(super) pairs: Range<usize>,
    pub(super) scale: Scale,
    pub(super) at_rest: Tilt,
    pub(super) last: Tilt,
    /// The rate of the last tilt, in the row's own units.
    pub(super) rate: f64,
    /// The row's rate for each unit of a rate that it shares with others.
    pub(super) pull: f64,
}

impl<P: Penalty> Row<P> {
    /// `rate` is in the row's own units.
    pub(super) fn tilt(&mut self, pairs: &mut [Pair], rate: f64) -> Tilt {
        self.rate = rate;
        self.last = match rate > 0.0 {
            true => self.penalty.tilt(&mut pairs[self.pairs.clone()], rate),
            false => self.at_rest,
        };
        self.last
    }

    /// Tilts the row at `rate`, which is in the state's units and may be infinite.
    pub(super) fn move_to(&mut self, pairs: &mut [Pair], rate: f64, position: &mut Position) {
        let (range, own) = (self.scale.range, rate * self.scale.range);
        let tilt = self.tilt(pairs, if own > LARGEST_RATE { LARGEST_RATE } else { own });
        (position.worth, position.spent) = (position.top + range * tilt.gain, tilt.spent);
    }

    /// dq/dt at the last tilt, in the state's units.
    pub(super) fn slope(&self) -> f64 {
        self.scale.range * self.scale.range * self.last.slope
    }

    /// dq / d ln t at the last tilt.
    pub(super) fn rise(&self) -> f64 {
        self.rate * self.last.slope * self.scale.range
    }

    /// Moves to where q + τ ln t is `level`. Returns the derivative of the spending in the level.
    pub(super) fn reach(
        &mut self,
        pairs: &mut [Pair],
        level: f64,
        tau: f64,
        position: &mut Position,
    ) -> f64 {
        let Position { mean, top, range, .. } = *position;
        let guess = match position.log_rate() {
            last if last.abs() < EXTREME_LOG_RATE => last,
            _ => -range.ln(),
        };
        // q lies between the mean and the top, which brackets ln t.
        let bound = |worth: f64| match level - worth {
            rise if tau > 0.0 => (rise / tau).clamp(-1e300, 1e300),
            rise if rise > 0.0 || (rise == 0.0 && worth == top) => f64::INFINITY,
            _ => f64::NEG_INFINITY,
        };
        let (low, high) = (bound(top), bound(mean));
        position.rate = 1.0;
        if low > EXTREME_LOG_RATE || high < -EXTREME_LOG_RATE || range == 0.0 {
            position.exponent = if low > 0.0 { low } else { high };
            self.move_to(pairs, position.exponent.exp(), position);
            return 0.0;
        }
        let bracket = [low.max(-EXTREME_LOG_RATE), high.min(EXTREME_LOG_RATE)];
        let tolerance = 2.0 * f64::EPSILON * (level.abs() + top.abs() + range);
        let (mut rate, mut rise) = (0.0, 0.0);
        position.exponent = root(bracket, guess, tolerance, |log_rate| {
            rate = log_rate.exp();
            self.move_to(pairs, rate, position);
            rise = self.rise();
            (position.worth + tau * log_rate - level, rise + tau)
        });
        if rise > 0.0 { rate * (rise / (rise + tau)) } else { 0.0 }
    }
}
