//! A large component's system, preconditioned by an incomplete factorisation.
//!
//! Write I − M = A − L − U, with A diagonal and L and U the parts below and above it. The
//! preconditioner is (D − L) D⁻¹ (D − U), for a diagonal D. Once each row is divided by its D, the
//! system becomes Â y = b̂, where Â = (I−L)⁻¹ (A−L−U) (I−U)⁻¹, b̂ = (I−L)⁻¹ b and x = (I−U)⁻¹ y. By
//! Eisenstat's identity Â v = t + (I−L)⁻¹ (v − (2−A) t) with t = (I−U)⁻¹ v, so preconditioning costs
//! no extra pass.

use super::LEAST_PIVOT;
use super::chain::Chain;
use crate::arrays::{dot, largest_magnitude};

/// How D is chosen.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Diagonal {
    /// D = A, which is symmetric Gauss–Seidel. Repeating it always converges.
    Plain,
    /// A step back through L and then on through U is counted as staying put, as in modified incomplete
    /// LU. If the chain mostly moves to later states, as toward a goal, that is close to the truth.
    Modified,
}

#[derive(Default)]
pub(super) struct Preconditioned {
    pub(super) lower: Chain,
    pub(super) upper: Chain,
    /// 1 / D.
    pub(super) scale: Vec<f64>,
    /// 2 − A / D.
    excess: Vec<f64>,
    scratch: Vec<f64>,
}

impl Preconditioned {
    pub(super) fn load(&mut self, chain: &Chain, diagonal: Diagonal) {
        let Self { lower, upper, scale, excess, scratch: onward_shares } = self;
        lower.clear();
        upper.clear();
        scale.clear();
        excess.clear();
        onward_shares.clear();
        for row in 0..chain.len() {
            let (mut own, mut returning, mut onward) = (1.0, 0.0, 0.0);
            for (to, weight) in chain.row(row) {
                if to < row {
                    lower.push(to as u32, weight);
                    returning += weight * onward_shares[to];
                } else if to > row {
                    upper.push(to as u32, weight);
                    onward += weight;
                } else {
                    own -= weight;
                }
            }
            // In an order that does not suit the chain, D could otherwise come close to 0.
            let modification = match diagonal {
                Diagonal::Plain => 0.0,
                Diagonal::Modified => returning.min(0.5 * own),
            };
            let factor = 1.0 / (own - modification).max(LEAST_PIVOT);
            scale.push(factor);
            excess.push(1.0 - modification * factor);
            onward_shares.push(onward * factor);
            for part in [&mut *lower, &mut *upper] {
                part.scale_open_row(factor);
                part.end_row();
            }
        }
    }

    /// x ← (I−L)⁻¹ x.
    pub(super) fn forward(&self, x: &mut [f64]) {
        (0..x.len()).for_each(|row| x[row] += self.lower.apply(row, x));
    }

    /// x ← (I−U)⁻¹ x.
    pub(super) fn backward(&self, x: &mut [f64]) {
        (0..x.len()).rev().for_each(|row| x[row] += self.upper.apply(row, x));
    }

    /// out ← Â v.
    pub(super) fn apply(&mut self, v: &[f64], out: &mut [f64]) {
        let t = &mut self.scratch;
        for row in (0..v.len()).rev() {
            t[row] = v[row] + self.upper.apply(row, t);
        }
        for row in 0..v.len() {
            out[row] = v[row] - self.excess[row] * t[row] + self.lower.apply(row, out);
        }
        out.iter_mut().zip(t).for_each(|(entry, t)| *entry += *t);
    }

    /// out ← b̂ − Â y, and returns its size, which is NaN if y has broken down.
    pub(super) fn residual(&mut self, target: &[f64], y: &[f64], out: &mut [f64]) -> f64 {
        self.apply(y, out);
        out.iter_mut().zip(target).for_each(|(entry, target)| *entry = target - *entry);
        if dot(out, out).is_finite() { largest_magnitude(out) } else { f64::NAN }
    }
}
