//! Polynomials of degree at most 4, and their real roots in an interval.

use std::ops::{Add, Mul};

const TERMS: usize = 5;

/// Coefficients, the constant first.
#[derive(Clone, Copy)]
pub(super) struct Polynomial([f64; TERMS]);

impl Polynomial {
    pub(super) fn line(constant: f64, slope: f64) -> Self {
        Self([constant, slope, 0.0, 0.0, 0.0])
    }

    pub(super) fn at(&self, x: f64) -> f64 {
        self.0.iter().rev().fold(0.0, |sum, coefficient| sum * x + coefficient)
    }

    pub(super) fn derivative(&self) -> Self {
        Self(std::array::from_fn(|k| self.0.get(k + 1).map_or(0.0, |c| c * (k + 1) as f64)))
    }

    /// Visits, in ascending order, both ends and every root of this polynomial and its derivatives.
    ///
    /// It is monotone between its derivative's landmarks, so bisection there finds each simple
    /// root, and a repeated root is a root of the derivative.
    pub(super) fn for_each_landmark(&self, from: f64, to: f64, visit: &mut dyn FnMut(f64)) {
        if self.0[1..].iter().all(|&coefficient| coefficient == 0.0) {
            visit(from);
            return visit(to);
        }
        let mut previous = from;
        self.derivative().for_each_landmark(from, to, &mut |next| {
            if (self.at(previous) < 0.0) != (self.at(next) < 0.0) {
                visit(self.bisect(previous, next));
            }
            visit(next);
            previous = next;
        });
    }

    fn bisect(&self, mut low: f64, mut high: f64) -> f64 {
        let negative_first = self.at(low) < 0.0;
        for _ in 0..56 {
            let middle = 0.5 * (low + high);
            *(if (self.at(middle) < 0.0) == negative_first { &mut low } else { &mut high }) =
                middle;
        }
        low
    }
}

impl Add for Polynomial {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(std::array::from_fn(|k| self.0[k] + other.0[k]))
    }
}

impl Mul<f64> for Polynomial {
    type Output = Self;

    fn mul(self, factor: f64) -> Self {
        Self(self.0.map(|coefficient| coefficient * factor))
    }
}

/// The factors' degrees must sum to at most 4.
impl Mul for Polynomial {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        Self(std::array::from_fn(|k| (0..=k).map(|j| self.0[j] * other.0[k - j]).sum()))
    }
}
