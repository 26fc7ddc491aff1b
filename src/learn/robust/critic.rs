//! A log-linear policy and its linear critic, learnt by averaged temporal differences.
//!
//! The critic learns Q − τ ln π, since the second term is known. The natural step is then
//! u ← (1 − f) u + f w, where the policy's logits are −φ · u / τ. Nothing here visits every state.

use ndarray::Array1;
use rand::RngExt;

use super::features::Features;
use super::kernel::Kernel;
use crate::mdp::{Model, Random, draw, softmax};

/// The share of a TD trajectory's actions that are uniform, so that none is dismissed for good.
const EXPLORATION: f64 = 0.3;
/// TD with features can diverge. Its errors are clipped here, so that it stays finite.
const LARGEST_ERROR: f64 = 1e150;

pub(super) struct Critic {
    features: Features,
    tau: f64,
    /// w.
    weights: Array1<f64>,
    /// u.
    policy: Array1<f64>,
    /// The logits that the run began with, and how much of them is left.
    first_logits: (Vec<f64>, f64),
}

/// The policy in one state.
#[derive(Default)]
pub(super) struct Shares {
    logits: Vec<f64>,
    pub(super) policy: Vec<f64>,
}

impl Critic {
    pub(super) fn new(features: Features, tau: f64, logits: Vec<f64>) -> Self {
        Self {
            weights: features.zeros(),
            policy: features.zeros(),
            features,
            tau,
            first_logits: (logits, 1.0),
        }
    }

    pub(super) fn play<'a>(
        &self,
        model: &Model,
        state: usize,
        shares: &'a mut Shares,
    ) -> &'a [f64] {
        let (choices, (first, left)) = (model.choices.get(state), &self.first_logits);
        shares.logits.clear();
        shares.logits.extend(choices.clone().map(|choice| self.features.dot(choice, &self.policy)));
        let least = shares.logits.iter().copied().fold(f64::INFINITY, f64::min);
        for (logit, first) in shares.logits.iter_mut().zip(&first[choices.clone()]) {
            *logit = left * first - (*logit - least) / self.tau;
        }
        shares.policy.resize(choices.len(), 0.0);
        softmax(&mut shares.logits, &mut shares.policy);
        &shares.policy
    }

    /// Q(s,a) − τ ln π(a|s).
    pub(super) fn worth(&self, choice: usize) -> f64 {
        self.features.dot(choice, &self.weights)
    }

    /// V(s). It leaves the state's policy in `shares`.
    pub(super) fn value(&self, model: &Model, state: usize, shares: &mut Shares) -> f64 {
        if self.play(model, state, shares).is_empty() {
            return model.state_cost[state];
        }
        // The largest logit is 0, so ln π is the logit plus the logarithm of the largest share.
        let offset = shares.policy.iter().copied().fold(0.0, f64::max).ln();
        let terms = model.choices.get(state).zip(&shares.policy).zip(&shares.logits);
        terms
            .map(|((choice, share), logit)| {
                share * (self.worth(choice) + self.tau * (logit + offset))
            })
            .sum()
    }

    /// Runs `steps` of TD from the last weights, under `kernel`, and keeps their average.
    ///
    /// A table draws its choices uniformly. With features that could diverge, so they follow
    /// trajectories, which start again from a uniform state with probability 1 − γ.
    pub(super) fn learn(
        &mut self,
        kernel: &Kernel,
        steps: usize,
        step_size: f64,
        random: &mut Random,
    ) {
        let (model, mut shares) = (&kernel.model, Shares::default());
        let (mut average, mut onward) = (self.weights.clone(), None);
        for remaining in (1..=steps).rev() {
            let choice = onward
                .unwrap_or_else(|| random.random_range(0..model.action.len() as u32) as usize);
            let outcome = kernel.draw(choice, random);
            let (from, to) = (model.choices.containing(choice), model.to[outcome] as usize);
            let target = model.state_cost[from]
                + model.cost[outcome]
                + model.discount() * self.value(model, to, &mut shares);
            let change =
                step_size * (target - self.worth(choice)).clamp(-LARGEST_ERROR, LARGEST_ERROR);
            self.features.add(choice, change, &mut self.weights);
            // A change counts in every later term of the average.
            self.features.add(choice, change * remaining as f64 / steps as f64, &mut average);

            let follows = matches!(self.features, Features::Dense(_)) && !model.is_terminal(to);
            onward = (follows && random.random_bool(model.discount())).then(|| {
                let uniform = random.random_range(0..shares.policy.len() as u32) as usize;
                let action = if random.random_bool(EXPLORATION) {
                    uniform
                } else {
                    draw(&shares.policy, random)
                };
                model.choices.get(to).start + action
            });
        }
        self.weights = average;
    }

    /// The natural step of size f.
    pub(super) fn improve(&mut self, step: f64) {
        self.policy.zip_mut_with(&self.weights, |old, new| *old += step * (new - *old));
        self.first_logits.1 = crate::mdp::fade(self.first_logits.1, 1.0 - step);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_counts_the_entropy() {
        let model = Model::example("bandit", &serde_json::json!({})).unwrap();
        let critic = Critic::new(Features::OneHot(2), 0.1, vec![0.0, 3f64.ln()]);
        let entropy = -(0.25 * 0.25f64.ln() + 0.75 * 0.75f64.ln());
        assert!((critic.value(&model, 0, &mut Shares::default()) + 0.1 * entropy).abs() < 1e-12);
    }
}
