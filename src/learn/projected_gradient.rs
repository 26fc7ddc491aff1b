//! Projected gradient descent (Huang et al., eq. 10): π ← Proj(π − η D h).
//!
//! It needs the model. It reaches deterministic policies in finitely many steps, and stays out of
//! any action whose slope is +∞.

use super::Algorithm;
use super::descent::{self, Rule};
use crate::arrays::Ranges;
use crate::solve::Gradient;

pub(super) fn register() -> Algorithm {
    let summary = "Steps down the exact gradient, then projects back onto the probabilities.";
    descent::register("projected-gradient", "Projected gradient", summary, &Projected)
}

pub(crate) struct Projected;

impl Rule for Projected {
    fn in_log_space(&self) -> bool {
        false
    }

    fn direction(&self, rows: &Ranges, _: &[f64], gradient: &Gradient) -> Vec<f64> {
        gradient.direct(rows)
    }
}
