//! Entropic value at risk: ρ = min over t > 0 of t ln(E exp(z/t) / α).
//!
//! It is the worst mean within a KL divergence of ln(1/α). The maximiser is the exponential tilt
//! ξ = exp(z/t) / E exp(z/t) whose divergence is exactly that, and g = t ξ. If the worst outcome
//! has mass α or more, no tilt diverges that far, and EVaR is the worst case.

use std::sync::Arc;

use super::mean::Mean;
use super::worst_case::{WorstCase, mass_at};
use super::{Assessment, Measure, Registration, Tail, extremes, support};
use crate::settings::Entry;

pub(super) fn register() -> Registration {
    let entry = Entry {
        name: "evar",
        label: "EVaR",
        summary: "The worst mean within a KL divergence of ln(1/α): smooth, and above CVaR.",
        parameters: Tail::parameters(),
    };
    Registration { entry, build: |settings| Ok(Arc::new(Evar(settings.read::<Tail>()?.alpha))) }
}

struct Evar(f64);

impl Measure for Evar {
    fn assess(&self, probability: &[f64], worth: &[f64], out: &mut Assessment) -> f64 {
        let alpha = self.0;
        if alpha == 1.0 {
            return Mean.assess(probability, worth, out);
        }
        let (low, top) = extremes(probability, worth);
        if low == top || mass_at(top, probability, worth) >= alpha {
            return WorstCase.assess(probability, worth, out);
        }
        // In units where the worths fill [−1, 0], nothing can overflow.
        let range = top - low;
        out.sorted.clear();
        out.sorted.extend(support(probability, worth).map(|(z, p)| ((z - top) / range, p)));
        let radius = -alpha.ln();
        let tilt = Tilt::with_divergence(radius, &out.sorted);
        for ((xi, slope), z) in out.reweighting.iter_mut().zip(&mut out.slope).zip(worth) {
            let factor = (tilt.rate * ((z - top) / range) - tilt.log_normaliser).exp();
            *xi = factor.min(f64::MAX);
            *slope = factor / tilt.rate * range;
        }
        top + range * ((tilt.log_normaliser + radius) / tilt.rate).min(0.0)
    }
}

/// The distribution proportional to p exp(rate · y).
struct Tilt {
    rate: f64,
    log_normaliser: f64,
    divergence: f64,
    variance: f64,
}

impl Tilt {
    fn at(rate: f64, outcomes: &[(f64, f64)]) -> Self {
        let (mut total, mut first, mut second) = (0.0, 0.0, 0.0);
        for &(y, p) in outcomes {
            let mass = p * (rate * y).exp();
            total += mass;
            first += mass * y;
            second += mass * y * y;
        }
        // Near 1 the total has lost the digits that the value, divided by a small rate, needs.
        let log_normaliser = if total > 0.9 {
            outcomes.iter().map(|(y, p)| p * (rate * y).exp_m1()).sum::<f64>().ln_1p()
        } else {
            total.ln()
        };
        let mean = first / total;
        let variance = second / total - mean * mean;
        Self { rate, log_normaliser, divergence: rate * mean - log_normaliser, variance }
    }

    /// Newton's method on the divergence, which rises with the rate, kept inside a bracket.
    fn with_divergence(radius: f64, outcomes: &[(f64, f64)]) -> Self {
        // A variance is at most 1/4 here, so the divergence is at most rate²/8.
        let (mut low, mut high) = ((8.0 * radius).sqrt(), f64::INFINITY);
        let mut tilt = Self::at(low, outcomes);
        for _ in 0..200 {
            let miss = tilt.divergence - radius;
            *(if miss < 0.0 { &mut low } else { &mut high }) = tilt.rate;
            let newton = tilt.rate - miss / (tilt.rate * tilt.variance);
            if (newton - tilt.rate).abs() <= 1e-13 * tilt.rate || high - low <= 1e-13 * low {
                break;
            }
            let next = if newton > low && newton < high.min(16.0 * low) {
                newton
            } else {
                (low * high).sqrt().min(16.0 * low)
            };
            tilt = Self::at(next, outcomes);
        }
        tilt
    }
}
