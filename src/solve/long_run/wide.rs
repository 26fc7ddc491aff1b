//! Numbers of about 32 digits, as the sum of two doubles.
//!
//! Beside a way out of probability 1e-12, neighbouring states' values agree to twelve digits or more.
//! The players choose by the differences, so those need digits of their own.

use super::Term;

/// Numbers that differ by less than this share of their size count as equal.
const RESOLUTION: f64 = 1e-29;

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(in crate::solve) struct Wide {
    /// The nearest double.
    pub(in crate::solve) high: f64,
    pub(in crate::solve) low: f64,
}

/// Knuth's two-sum: the rounded sum, and what the rounding lost.
#[inline(always)]
fn two_sum(left: f64, right: f64) -> Wide {
    let high = left + right;
    let rebuilt = high - left;
    Wide { high, low: (left - (high - rebuilt)) + (right - rebuilt) }
}

impl From<f64> for Wide {
    fn from(high: f64) -> Self {
        Self { high, low: 0.0 }
    }
}

impl Wide {
    pub(in crate::solve) fn rounded(numbers: &[Self]) -> Vec<f64> {
        numbers.iter().map(|number| number.high).collect()
    }

    pub(in crate::solve) fn plus(self, step: f64) -> Self {
        let sum = two_sum(self.high, step);
        two_sum(sum.high, sum.low + self.low)
    }

    #[inline(always)]
    pub(in crate::solve) fn minus(self, other: Self) -> f64 {
        (self.high - other.high) + (self.low - other.low)
    }

    /// `self` − `other`, which is exactly 0 if they are too close to tell apart.
    #[inline(always)]
    pub(in crate::solve) fn above(self, other: Self) -> Term {
        let difference = self.minus(other);
        let unit = if difference == 0.0 { 0.0 } else { RESOLUTION * self.high.abs() };
        Term {
            worth: if difference.abs() <= unit { 0.0 } else { difference },
            size: difference.abs() + unit / f64::EPSILON,
        }
    }
}
