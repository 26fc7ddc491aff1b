//! Natural gradient descent on softmax logits: θ ← θ − η (h − Σ π h).
//!
//! It needs the model. The Fisher matrix under the occupancy D cancels the softmax gradient's
//! factor D π, so every state improves at its own pace, however seldom it is visited.

use super::Algorithm;
use super::descent::{self, Rule};
use crate::arrays::Ranges;
use crate::solve::Gradient;

pub(super) fn register() -> Algorithm {
    let summary = "The softmax gradient without its weights on states and actions.";
    descent::register("natural-gradient", "Natural gradient", summary, &Natural)
}

struct Natural;

impl Rule for Natural {
    fn in_log_space(&self) -> bool {
        true
    }

    fn direction(&self, rows: &Ranges, point: &[f64], gradient: &Gradient) -> Vec<f64> {
        gradient.advantages(rows, point)
    }
}
