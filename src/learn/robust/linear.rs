//! Algorithm 3 of Chen and Huang: Algorithm 2 with linear Q, a log-linear policy and a linear kernel.
//!
//! A step costs time in the features and the samples, whatever the number of states. With a
//! `basis`, p = ψ · ξ, and each drawn move adds (ψ/p) × TD's target to the gradient in ξ. The improved
//! form subtracts Q(s,a) from the target, which changes nothing on the simplex and removes most of
//! the variance. Its other differences are those of Algorithm 2.
//!
//! Without a basis each outcome is its own ψ. The adversary can then set p to 0, where dividing by p
//! fails, so in both forms the kernel climbs as in Algorithm 2.

use super::features::{FeatureSettings, Features};
use super::sampled::{self, Sampled, SampledSettings};
use crate::error::Result;
use crate::learn::{self, Algorithm, Form, Learner, Method, Needs, Setup};
use crate::robust::Ambiguity;
use crate::settings::settings;

settings! {
    struct LinearSettings {
        /// The printed form is the paper's. The improved form averages TD's target over the next
        /// action, explores, adapts the adversary's step, and subtracts Q in its gradient. If the
        /// features are a table, it also shrinks the policy's step and averages its later policies.
        form: Form = Form::parameter(),
        features: FeatureSettings = FeatureSettings::parameters(),
        sampled: SampledSettings = SampledSettings::parameters(),
    }
}

pub(in crate::learn) fn register() -> Algorithm {
    let summary =
        "Algorithm 3 of Chen and Huang, with features for large models: improved, or as printed.";
    let parameters = LinearSettings::parameters();
    let entry = learn::entry("robust-npg-linear", "Robust, with features", summary, parameters);
    Algorithm { entry, build: Method::Learner(Needs::BallAndEntropy, start) }
}

fn start(mut setup: Setup) -> Result<Box<dyn Learner>> {
    let set = Ambiguity::new(setup.objective.ambiguity(setup.name)?, setup.model)?;
    set.check_common_support(setup.model, setup.name)?;
    let climb = if set.has_basis() { climb_by_scores } else { sampled::climb_by_sums };
    drop(set);
    let LinearSettings { form, features, sampled } = setup.settings.read()?;
    let features = Features::new(setup.model, features, &mut setup.random)?;
    Ok(Box::new(Sampled::new(setup, form, sampled, features, climb)?))
}

fn climb_by_scores(learner: &mut Sampled, state: usize, draws: usize, weight: f64) {
    let Sampled { kernel, policy, critic, random, transitions, .. } = learner;
    let outcomes = kernel.model.state_outcomes(state);
    let mut gradient = vec![0.0; outcomes.len()];
    for _ in 0..draws {
        let Some(choice) = policy.draw(state, random) else { return };
        let drawn = critic.back_up(kernel, policy, (state, choice), random);
        let baseline = match critic.form {
            Form::Printed => 0.0,
            Form::Improved => policy.features.dot(choice, &critic.weights),
        };
        gradient[drawn.outcome - outcomes.start] +=
            weight * (drawn.target - baseline) / kernel.probability[drawn.outcome];
    }
    *transitions += draws as f64;
    kernel.climb_noisily(state, &gradient);
}
