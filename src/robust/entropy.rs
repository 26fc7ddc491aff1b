//! The entropy term τ Σ π ln π of Chen and Huang, and the policy that it makes best.

use crate::arrays::position_of_least;

/// τ Σ π ln π, which is at most 0.
pub(crate) fn entropy(tau: f64, policy: &[f64]) -> f64 {
    let played = policy.iter().filter(|&&share| share > 0.0 && tau > 0.0);
    played.fold(0.0, |sum, share| sum + tau * share * share.ln())
}

/// Writes the policy that minimises π · worths + τ Σ π ln π, and returns that minimum.
pub(crate) fn soft_minimum(tau: f64, worths: &[f64], policy: &mut [f64]) -> f64 {
    let best = position_of_least(worths);
    if tau == 0.0 {
        policy.fill(0.0);
        policy[best] = 1.0;
        return worths[best];
    }
    for (share, worth) in policy.iter_mut().zip(worths) {
        *share = ((worths[best] - worth) / tau).exp();
    }
    let total: f64 = policy.iter().sum();
    policy.iter_mut().for_each(|share| *share /= total);
    worths[best] - tau * total.ln()
}
