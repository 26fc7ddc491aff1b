//! Entropic risk: ρ = ln(E exp(β z)) / β, with ξ = exp(β (z − ρ)) and g = ξ / β.
//!
//! It is convex but not coherent, so it is never nested.

use std::sync::Arc;

use super::{Assessment, Family, Measure, Registration, extremes, support};
use crate::capability::TotalMethod;
use crate::settings::{Domain, Entry, settings};

/// A smaller aversion gives the same results, and its products with costs could vanish.
const LEAST_AVERSION: f64 = 1e-150;

settings! {
    struct EntropicSettings {
        /// The aversion β, per unit of cost. Near 0 this is the mean.
        aversion: f64 = Domain::positive([1e-3, 10.0]).required(0.1).label("Aversion"),
    }
}

pub(super) fn register() -> Registration {
    let entry = Entry {
        name: "entropic",
        label: "Entropic",
        summary: "The sure total that an exponential utility rates the same.",
        parameters: EntropicSettings::parameters(),
    };
    Registration {
        entry,
        capabilities: &[],
        total: Some(TotalMethod::Tilt),
        build: |settings| {
            let EntropicSettings { aversion } = settings.read()?;
            Ok(Arc::new(Entropic(aversion.max(LEAST_AVERSION))))
        },
    }
}

/// The entropic risk of a distribution. An infinite `aversion` gives the worst case.
pub(crate) fn entropic(aversion: f64, probability: &[f64], worth: &[f64]) -> f64 {
    let (low, top) = extremes(probability, worth);
    if low == top || aversion.max(top) == f64::INFINITY {
        return top;
    }
    let mean_of = |f: fn(f64) -> f64| -> f64 {
        support(probability, worth).map(|(z, p)| p * f(aversion * (z - top))).sum()
    };
    // Near the mean the sum is near 1, and only its difference from 1 has digits to spare.
    let logarithm = match aversion * (top - low) < 0.5 {
        true => mean_of(f64::exp_m1).ln_1p(),
        false => mean_of(f64::exp).ln(),
    };
    top + logarithm / aversion
}

struct Entropic(f64);

impl Measure for Entropic {
    fn assess(&self, probability: &[f64], worth: &[f64], out: &mut Assessment) -> f64 {
        let value = entropic(self.0, probability, worth);
        for ((xi, slope), z) in out.reweighting.iter_mut().zip(&mut out.slope).zip(worth) {
            *xi = (self.0 * (z - value)).exp().min(f64::MAX);
            *slope = (self.0 * (z - value)).exp_m1() / self.0;
        }
        value
    }

    fn family(&self) -> Family {
        Family::Entropic(self.0)
    }
}
