//! Where a distribution's tail begins, without sorting it.

use wide::{CmpEq, CmpGt, CmpLt, f64x2};

use super::support;
use crate::arrays::larger;

/// Up to this many outcomes, comparing every pair beats selection: it has no branch to mispredict.
const FEW: usize = 16;

/// The least possible worth that has less than `alpha` of the mass above it.
pub(super) fn quantile(
    alpha: f64,
    probability: &[f64],
    worth: &[f64],
    scratch: &mut Vec<(f64, f64)>,
) -> f64 {
    match worth.len() {
        0..=4 => return by_pairs::<2>(alpha, probability, worth),
        5..=10 => return by_pairs::<5>(alpha, probability, worth),
        11..=FEW => return by_pairs::<{ FEW / 2 }>(alpha, probability, worth),
        _ => {}
    }
    scratch.clear();
    scratch.extend(support(probability, worth));
    let (mut rest, mut above) = (&mut scratch[..], 0.0);
    while rest.len() > 1 {
        let half = rest.len() / 2;
        rest.select_nth_unstable_by(half, |a, b| b.0.total_cmp(&a.0));
        let (worse, better) = rest.split_at_mut(half);
        let reached = worse.iter().fold(above, |mass, &(_, p)| mass + p);
        (rest, above) = if reached < alpha { (better, reached) } else { (worse, above) };
    }
    rest[0].0
}

/// `N` pairs of outcomes are compared with each outcome, two at a time.
#[inline(always)]
fn by_pairs<const N: usize>(alpha: f64, probability: &[f64], worth: &[f64]) -> f64 {
    let pairs = |values: &[f64]| -> [f64x2; N] {
        let entry = |at: usize| values.get(at).copied().unwrap_or(0.0);
        std::array::from_fn(|at| f64x2::new([entry(2 * at), entry(2 * at + 1)]))
    };
    let (worths, mut above) = (pairs(worth), [f64x2::ZERO; N]);
    for (&p, &z) in probability.iter().zip(worth) {
        for (mass, &other) in above.iter_mut().zip(&worths) {
            *mass += f64x2::splat(z).cmp_gt(other) & f64x2::splat(p);
        }
    }
    let mut least = f64x2::splat(f64::INFINITY);
    for ((p, z), mass) in pairs(probability).into_iter().zip(worths).zip(above) {
        let is_in_tail = p.cmp_gt(f64x2::ZERO) & mass.cmp_lt(f64x2::splat(alpha));
        least = is_in_tail.blend(least.fast_min(z), least);
    }
    let [first, second] = least.to_array();
    if first < second { first } else { second }
}

/// Turns the probabilities in `weights` into those of the worst `alpha`, and returns their mean.
pub(crate) fn keep_tail(
    alpha: f64,
    weights: &mut [f64],
    worth: &[f64],
    scratch: &mut Vec<(f64, f64)>,
) -> f64 {
    // Queues and grids have short rows. With the length known, their loops are unrolled.
    match worth.len() {
        2 => keep_short_tail::<2, 1>(alpha, weights, worth),
        3 => keep_short_tail::<3, 2>(alpha, weights, worth),
        4 => keep_short_tail::<4, 2>(alpha, weights, worth),
        _ => fill_tail(alpha, quantile(alpha, weights, worth, scratch), weights, worth),
    }
}

fn keep_short_tail<const N: usize, const PAIRS: usize>(
    alpha: f64,
    weights: &mut [f64],
    worth: &[f64],
) -> f64 {
    let (weights, worth) = (&mut weights[..N], &worth[..N]);
    fill_tail(alpha, by_pairs::<PAIRS>(alpha, weights, worth), weights, worth)
}

/// As [`keep_tail`], given the [`quantile`] as `threshold`. Masks take the place of branches.
#[inline(always)]
fn fill_tail(alpha: f64, threshold: f64, weights: &mut [f64], worth: &[f64]) -> f64 {
    let alpha = larger(alpha, f64::MIN_POSITIVE);
    let edge = f64x2::splat(threshold);
    // One lane asks whether a worth is above the threshold, and the other whether it is at it.
    let masks = |z: f64| {
        let z = f64x2::splat(z);
        f64x2::new([1.0, 0.0]).cmp_gt(f64x2::ZERO).blend(z.cmp_gt(edge), z.cmp_eq(edge))
    };
    let (mut masses, mut excess) = (f64x2::ZERO, 0.0);
    for (&p, &z) in weights.iter().zip(worth) {
        let mass = masks(z) & f64x2::splat(p);
        masses += mass;
        excess += mass.to_array()[0] * (z - threshold);
    }
    let [above, at] = masses.to_array();
    let factors =
        f64x2::new([1.0 / alpha, if above < alpha { (1.0 - above / alpha) / at } else { 0.0 }]);
    for (weight, &z) in weights.iter_mut().zip(worth) {
        let [full, partial] = (masks(z) & factors).to_array();
        *weight *= full + partial;
    }
    threshold + excess / alpha
}
