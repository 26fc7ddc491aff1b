//! The linear system x = b + M x when every row of M sums to γ, by the series b + M b + M² b + ….
//!
//! A constant c in a term adds c / (1 − γ) to the whole sum, so it is taken out at each step. What
//! is left shrinks as fast as the chain mixes, whatever the discount.

use super::chain::Chain;
use crate::arrays::extent;
use crate::mdp::Criterion;

/// The series is abandoned once a term is wider than this rate allows, after a short grace.
const SLOWEST_RATE: f64 = 0.8;
const GRACE: f64 = 1.5;

#[derive(Default)]
pub(super) struct Series {
    sum: Vec<f64>,
    term: Vec<f64>,
    next: Vec<f64>,
}

impl Series {
    /// Replaces b by x, to a residual of `aim`. If the chain mixes slowly, leaves b and says no.
    pub(super) fn solve(
        &mut self,
        chain: &Chain,
        x: &mut [f64],
        criterion: Criterion,
        aim: f64,
    ) -> bool {
        let Self { sum, term, next } = self;
        term.clear();
        term.extend(&*x);
        next.resize(x.len(), 0.0);
        sum.clear();
        sum.resize(x.len(), 0.0);
        let mut allowed = f64::INFINITY;
        loop {
            let (low, high) = extent(term);
            let (middle, reach) = (0.5 * (low + high), 0.5 * (high - low));
            if reach > allowed {
                return false;
            }
            // The average asks for the bias, which a constant does not change.
            let shift = if criterion == Criterion::Average { 0.0 } else { criterion.total(middle) };
            for (sum, term) in sum.iter_mut().zip(term.iter_mut()) {
                *term -= middle;
                *sum += *term + shift;
            }
            if reach <= aim {
                x.copy_from_slice(sum);
                return true;
            }
            allowed = SLOWEST_RATE * allowed.min(GRACE * reach);
            chain.multiply(term, next);
            std::mem::swap(term, next);
        }
    }
}
