//! The best policy in one state against any convex set of worths, known only by its best responses.
//!
//! f(π) = max over q of π · q + τ Σ π ln π is convex. Answering each other in turn usually finds
//! its minimum in a few rounds, and proves it by closing the duality gap. Otherwise the ellipsoid
//! method does, which needs nothing of f but a subgradient.

use ndarray::{Array1, Array2};

use super::entropy::{entropy, soft_minimum};
use crate::arrays::{dot, largest_magnitude};

const ROUNDS: usize = 12;
const ACCURACY: f64 = 4e-15;

/// Writes the best policy, and returns a lower bound on the minimum of f.
///
/// `respond` writes each action's worth under the adversary's best response to a policy.
pub(super) fn best_policy(
    tau: f64,
    policy: &mut [f64],
    mut respond: impl FnMut(&[f64], &mut [f64]),
) -> f64 {
    let mut worths = vec![0.0; policy.len()];
    policy.fill(1.0 / policy.len() as f64);
    let mut floor = f64::NEG_INFINITY;
    for _ in 0..ROUNDS {
        respond(policy, &mut worths);
        let gap = dot(policy, &worths) + entropy(tau, policy) - floor;
        if gap <= ACCURACY * (largest_magnitude(&worths) + tau) {
            return floor;
        }
        floor = floor.max(soft_minimum(tau, &worths, policy));
    }
    if policy.len() > 1 {
        floor = floor.max(by_ellipsoids(tau, policy, &mut worths, respond));
    }
    floor
}

/// The unknowns are all shares but the last. The ellipsoid is {centre + shape · u : ‖u‖ ≤ 1}.
fn by_ellipsoids(
    tau: f64,
    best: &mut [f64],
    worths: &mut [f64],
    mut respond: impl FnMut(&[f64], &mut [f64]),
) -> f64 {
    let free = best.len() - 1;
    let size = free as f64;
    let (mut centre, mut shape) = (Array1::from_elem(free, 1.0 / (size + 1.0)), Array2::eye(free));
    let swell = if free > 1 { size / (size * size - 1.0).sqrt() } else { 1.0 };
    let squeeze = size / (size + 1.0) - swell;
    let (mut policy, mut least, mut floor) = (best.to_vec(), f64::INFINITY, f64::NEG_INFINITY);
    // The volume shrinks by exp(−1/(2n + 2)) a step, so this many reach rounding.
    for _ in 0..80 * free * (free + 1) {
        policy.iter_mut().zip(&centre).for_each(|(share, x)| *share = *x);
        policy[free] = 1.0 - centre.sum();
        let outside = policy.iter().position(|&share| share <= 0.0);
        let mut value = f64::INFINITY;
        if let Some(choice) = outside {
            worths.fill(0.0);
            worths[choice] = -1.0;
        } else {
            respond(&policy, worths);
            value = dot(&policy, worths) + entropy(tau, &policy);
            worths.iter_mut().zip(&policy).for_each(|(slope, share)| *slope += tau * share.ln());
        }
        if value < least {
            least = value;
            best.copy_from_slice(&policy);
        }
        // The cut is scaled to about 1, so that its square neither overflows nor vanishes.
        let unit = largest_magnitude(worths).max(f64::MIN_POSITIVE);
        let cut: Array1<f64> =
            worths[..free].iter().map(|slope| (slope - worths[free]) / unit).collect();
        let mut direction: Array1<f64> = shape.t().dot(&cut);
        let depth = direction.dot(&direction).sqrt();
        if outside.is_none() {
            // The minimum is inside the ellipsoid, where f is above its tangent plane.
            floor = floor.max(value - unit * depth);
        }
        if !depth.is_normal() || least - floor <= ACCURACY * (least.abs() + tau) {
            break;
        }
        direction /= depth;
        let axis = shape.dot(&direction);
        centre.scaled_add(-1.0 / (size + 1.0), &axis);
        for ((row, column), entry) in shape.indexed_iter_mut() {
            *entry = swell * *entry + squeeze * axis[row] * direction[column];
        }
    }
    floor
}
