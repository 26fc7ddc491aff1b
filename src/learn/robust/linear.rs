//! Algorithm 3 of Chen and Huang: Algorithm 2 with linear Q, a log-linear policy and a linear kernel.
//!
//! A step costs time in the features and the samples, whatever the number of states. With a
//! `basis`, p = ψ · ξ, and each drawn move adds (ψ/p) (c + γ V(s′) − Q(s,a)) to the gradient in ξ.
//! Subtracting Q changes nothing on the simplex, and removes most of the variance. Without a basis
//! each outcome is its own ψ, and the kernel climbs as in Algorithm 2.

use super::critic::Shares;
use super::features::{FeatureSettings, Features};
use super::sampled::{self, Sampled, SampledSettings};
use crate::error::Result;
use crate::learn::{self, Algorithm, Learner, Method, Needs, Setup};
use crate::mdp::draw;
use crate::robust::Ambiguity;

pub(in crate::learn) fn register() -> Algorithm {
    let mut parameters = FeatureSettings::parameters();
    parameters.extend(SampledSettings::parameters());
    let summary = "Algorithm 3 of Chen and Huang: samples and features, for large models.";
    let entry = learn::entry("robust-npg-linear", "Robust, with features", summary, parameters);
    Algorithm { entry, build: Method::Learner(Needs::Robust, start) }
}

fn start(mut setup: Setup) -> Result<Box<dyn Learner>> {
    let set = Ambiguity::new(setup.objective.ambiguity(setup.name)?, setup.model)?;
    set.check_common_support(setup.model, setup.name)?;
    let climb = if set.has_basis() { climb_by_scores } else { sampled::climb_by_sums };
    drop(set);
    let features = Features::new(setup.model, setup.settings.read()?, &mut setup.random)?;
    Sampled::start(setup, features, climb)
}

fn climb_by_scores(learner: &mut Sampled, state: usize, draws: usize, weight: f64) {
    let Sampled { kernel, critic, random, .. } = learner;
    let (model, mut here, mut there) = (&kernel.model, Shares::default(), Shares::default());
    let (policy, outcomes) = (critic.play(model, state, &mut here), model.state_outcomes(state));
    let mut gradient = vec![0.0; outcomes.len()];
    for _ in 0..draws {
        let choice = model.choices.get(state).start + draw(policy, random);
        let outcome = kernel.draw(choice, random);
        let onward = model.discount() * critic.value(model, model.to[outcome] as usize, &mut there);
        let surprise =
            model.state_cost[state] + model.cost[outcome] + onward - critic.worth(choice);
        gradient[outcome - outcomes.start] += weight * surprise / kernel.probability[outcome];
    }
    kernel.climb_noisily(state, &gradient);
}
