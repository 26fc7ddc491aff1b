//! The constants of Huang et al.'s Theorem 6.3, for a softmax table under CVaR or the mean.
//!
//! Let Z be the span of all discounted costs, with 0 included. Then:
//!
//! - G = √2 bounds the score ∇ ln π of a softmax.
//! - C_max = Z/α bounds V, and h = E(z − λ)₊/α.
//! - L = G C_max / (1−γ), since the gradient is Σ D(s) E(score × h) and D sums to at most 1/(1−γ).
//! - For the mean, β = Z / (1−γ)². That is the proof of their Lemma B.3 with ξ = 1, and with
//!   C₁² = ½ and C₂ = 1 for a softmax. CVaR has kinks, so it has no β.
//!
//! Other measures are left out. EVaR's h, for one, has no bound.

use std::f64::consts::SQRT_2;

use serde::Serialize;

use super::Errors;
use crate::arrays::times;
use crate::mdp::Model;

/// The constants of Assumption 6.2, and the part of Theorem 6.3's bound that more iterations leave.
#[derive(Debug, Clone, Serialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Constants {
    /// G, a bound on the length of ∇ ln π.
    pub score: f64,
    /// C_max, a bound on V and h.
    pub magnitude: f64,
    /// σ_w², the mean square of the exact w at the current policy.
    pub correction_moment: f64,
    /// L, a bound on the length of the gradient.
    pub lipschitz: f64,
    /// β, for the mean. CVaR has none, so the theorem does not cover it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub smoothness: Option<f64>,
    /// The theorem's last term at the current errors: 2L times a bound on the gradient's bias.
    pub floor: f64,
}

impl Constants {
    pub(super) fn new(model: &Model, alpha: f64, correction_moment: f64, errors: &Errors) -> Self {
        let span = |costs: &[f64]| {
            costs.iter().copied().fold(0.0, f64::max) - costs.iter().copied().fold(0.0, f64::min)
        };
        let total = |per_step| model.criterion.total(per_step);
        let span = total(span(&model.state_cost) + span(&model.cost));
        let (magnitude, lipschitz) = (span / alpha, total(SQRT_2 * span / alpha));
        // The root mean square of the estimate of w is at most σ_w + ε_w.
        let (in_w, in_h) = (errors.correction.sqrt(), errors.slope.sqrt());
        let bias = times(in_w, magnitude) + times(in_h, correction_moment.sqrt() + in_w);
        Self {
            score: SQRT_2,
            magnitude,
            correction_moment,
            lipschitz,
            smoothness: (alpha == 1.0).then(|| total(total(span))),
            floor: 2.0 * times(total(SQRT_2 * bias), lipschitz),
        }
    }
}
