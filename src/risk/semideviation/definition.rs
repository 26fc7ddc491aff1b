//! The measure's parameters, and the deviation that both its risk and its best mix are made of.

use wide::f64x2;

use crate::arrays::sum_in_pairs;
use crate::risk::support;

/// A smaller sum of squares may have lost terms that were too small to represent.
const LEAST_MOMENT: f64 = 1e-280;

pub(super) struct Semideviation {
    pub(super) squared: bool,
    pub(super) weight: f64,
}

impl Semideviation {
    /// The norm of (z − level)₊.
    pub(super) fn excess(&self, level: f64, probability: &[f64], worth: &[f64]) -> f64 {
        let above = |z: f64x2| (z - level).fast_max(f64x2::ZERO);
        if !self.squared {
            return sum_in_pairs(probability, worth, |p, z| p * above(z));
        }
        let moment = sum_in_pairs(probability, worth, |p, z| p * above(z) * above(z));
        if moment > LEAST_MOMENT {
            return moment.sqrt();
        }
        let above = support(probability, worth).filter(|&(z, _)| z > level);
        above.fold(0.0, |norm, (z, p)| (p.sqrt() * (z - level)).hypot(norm))
    }
}
