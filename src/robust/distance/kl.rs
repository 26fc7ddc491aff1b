//! The KL ball, with the penalty KL(x ‖ nominal). A tilt is x ∝ nominal · exp(t z), and so the
//! step toward a target is a mirror step.

use super::Registration;
use super::smooth::{Penalty, Smooth, Tilt};
use crate::arrays::dot;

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

    fn tilt(nominal: &[f64], worth: &[f64], rate: f64, point: &mut [f64]) -> Tilt {
        for ((x, p), y) in point.iter_mut().zip(nominal).zip(worth) {
            *x = p * (rate * y).exp();
        }
        let total: f64 = point.iter().sum();
        point.iter_mut().for_each(|x| *x /= total);
        let gain = dot(point, worth);
        let slope = point.iter().zip(worth).map(|(x, y)| x * (y - gain) * (y - gain)).sum();
        // The short form loses the digits of a small divergence.
        let spent = match rate * gain - total.ln() {
            spent if spent > 0.02 => spent,
            _ => divergence(nominal, point),
        };
        Tilt { gain, slope, spent }
    }

    fn dual(nominal: f64, point: f64) -> f64 {
        if nominal > 0.0 { point.max(1e-300).ln() - nominal.ln() } else { 0.0 }
    }
}

fn divergence(nominal: &[f64], point: &[f64]) -> f64 {
    // x ln(x/p) − x + p sums to the same, and no term is negative or cancels another.
    let term = |(&x, &p): (&f64, &f64)| match (x - p) / p {
        _ if x == 0.0 => p,
        change if change.abs() < 0.5 => x * change.ln_1p() - (x - p),
        _ => x * (x.ln() - p.ln()) - (x - p),
    };
    point.iter().zip(nominal).map(term).sum::<f64>().max(0.0)
}
