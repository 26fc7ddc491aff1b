//! Algorithm 2 of Huang et al.: weights each sample by w(s), in place of a product of ξ.
//!
//! It needs only a simulator. Theorem 6.1's equation for w is solved in its tabular form:
//! D̂ = start + γ (p̂ ξ)ᵀ D̂ from the batch's counts, and w = D̂ over the same without ξ. Each of a
//! state's n samples then adds D̂(s)/n · ∇log π · g.

use super::actor;
use super::critic::Critic;
use crate::learn::{Algorithm, Method, Needs};
use crate::solve::Gradient;

pub(in crate::learn) fn register() -> Algorithm {
    let summary = "Algorithm 2 of Huang et al.: weights each step by the state's correction w.";
    Algorithm {
        entry: actor::entry("reweighted-actor-critic", "Reweighted actor-critic", summary),
        build: Method::Learner(Needs::Risk, |setup| actor::start(setup, estimate)),
    }
}

pub(super) fn estimate(critic: &mut Critic, _: &[f64]) -> Vec<f64> {
    let Critic { bellman, frequencies, gradient, beliefs, .. } = critic;
    beliefs.correction = bellman.correction(frequencies, &gradient.occupancy);
    let seen = Gradient { slopes: beliefs.advantages.clone(), ..gradient.clone() };
    seen.softmax(&bellman.model.choices, frequencies)
}
