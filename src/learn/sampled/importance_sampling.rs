//! Algorithm 1 of Huang et al.: (1/N) Σ_n Σ_t γᵗ (Π_{j≤t} ξ_j) ∇log π(a_t|s_t) h(s_t, a_t).
//!
//! It needs only a simulator. The product of ξ is 0 on most long episodes and huge on a few, so
//! its variance can grow geometrically with the horizon.

use super::actor;
use super::critic::Critic;
use crate::arrays::ratio;
use crate::learn::{Algorithm, Method, Needs};
use crate::mdp::{Sampler, fade};

/// Weights are held below this, so that sums of them stay finite.
const HEAVIEST: f64 = 1e150;

pub(in crate::learn) fn register() -> Algorithm {
    let summary = "Algorithm 1 of Huang et al.: weights each step by the product of ξ so far.";
    Algorithm {
        entry: actor::entry("importance-sampling", "Importance sampling", summary),
        build: Method::Learner(Needs::Risk, |setup| actor::start(setup, estimate)),
    }
}

pub(super) fn estimate(critic: &mut Critic, policy: &[f64]) -> Vec<f64> {
    let Critic { batches, replay, beliefs, .. } = critic;
    let outline = batches.seen.outline();
    let actor = Sampler::new(&outline.choices, policy);
    let mut by_choice = vec![0.0; policy.len()];
    // By state: the sums of γᵗ Π ξ and of γᵗ.
    let mut by_state = vec![(0.0, 0.0); outline.states.len()];
    let mut visit = |state: usize, (weight, plain): (f64, f64)| {
        by_state[state] = (by_state[state].0 + weight, by_state[state].1 + plain);
    };
    for _ in 0..batches.episodes {
        let (mut weight, mut plain) = (1.0, 1.0);
        let (_, last) = batches.simulator.walk(&actor, batches.horizon, replay, |step| {
            by_choice[step.choice] += weight;
            visit(step.from, (weight, plain));
            weight = (fade(weight, outline.discount()) * beliefs.reweighting[step.outcome])
                .min(HEAVIEST);
            plain = fade(plain, outline.discount());
        });
        visit(last, (weight, plain));
    }
    beliefs.correction = by_state.iter().map(|&(weight, plain)| ratio(weight, plain)).collect();

    for row in outline.choices.iter() {
        row.clone().for_each(|choice| {
            by_choice[choice] *= beliefs.advantages[choice] / batches.episodes as f64
        });
        let total: f64 = by_choice[row.clone()].iter().sum();
        row.for_each(|choice| by_choice[choice] -= policy[choice] * total);
    }
    by_choice
}
