//! The KL ball, with the penalty KL(x ‖ nominal). A tilt is x ∝ nominal · exp(t z), and so the
//! step toward a target is a mirror step.

use super::Registration;
use super::smooth::{Penalty, Smooth};
use crate::tilt::{Pair, Tilt, exponential_at_rest, exponential_tilt};

pub(super) fn register() -> Registration {
    Registration { name: "kl", label: "KL", build: || Box::<Smooth<Kl>>::default() }
}

#[derive(Default)]
struct Kl;

impl Penalty for Kl {
    const OPENS_OUTCOMES: bool = false;

    fn budget(radius: f64) -> f64 {
        radius
    }

    fn radius(budget: f64) -> f64 {
        budget
    }

    fn at_rest(&mut self, pairs: &mut [Pair]) -> Tilt {
        exponential_at_rest(pairs)
    }

    fn tilt(&mut self, pairs: &mut [Pair], rate: f64) -> Tilt {
        exponential_tilt(pairs, rate)
    }

    /// The slope is a variance, and that of numbers in [−1, 0] is at most 1/4.
    fn steepest(_: &Tilt) -> f64 {
        0.25
    }

    fn dual(nominal: f64, point: f64) -> f64 {
        if nominal > 0.0 { point.max(1e-300).ln() - nominal.ln() } else { 0.0 }
    }
}
