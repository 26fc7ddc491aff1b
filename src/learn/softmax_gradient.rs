//! Gradient descent on softmax logits: θ ← θ − η D π (h − Σ π h).
//!
//! It needs the model. The factor π slows it near any deterministic policy, good or bad.

use super::Algorithm;
use super::descent::{self, Rule};
use crate::arrays::Ranges;
use crate::solve::Gradient;

pub(super) fn register() -> Algorithm {
    let summary = "Steps down the exact gradient in the logits of a softmax policy.";
    descent::register("softmax-gradient", "Softmax gradient", summary, &Softmax)
}

struct Softmax;

impl Rule for Softmax {
    fn in_log_space(&self) -> bool {
        true
    }

    fn direction(&self, rows: &Ranges, point: &[f64], gradient: &Gradient) -> Vec<f64> {
        gradient.softmax(rows, point)
    }
}
