//! The softmax actor of Algorithms 1 and 2, which steps down an estimated gradient.

use std::borrow::Cow;
use std::sync::Arc;

use super::critic::{Critic, Estimator};
use super::{Batches, batch_parameters};
use crate::error::Result;
use crate::learn::adam::Adam;
use crate::learn::{self, Beliefs, Learner, Setup, escape, logits, play};
use crate::risk::{Measure, RiskAdversary, blend};
use crate::settings::{Domain, Entry, Parameter};

pub(super) fn entry(name: &'static str, label: &'static str, summary: &'static str) -> Entry {
    let optimizer = "Adam, plain steps as printed, or natural steps, in which the weights cancel.";
    let mut parameters = vec![
        learn::step_size("The step size. By default 0.1, or 0.01 for natural steps."),
        Parameter::new("optimizer", Domain::choice(["adam", "plain", "natural"]), optimizer)
            .label("Optimiser")
            .default("adam"),
    ];
    parameters.extend(batch_parameters());
    parameters.extend(escape::parameters(&["mix", "anneal"]));
    learn::entry(name, label, summary, parameters)
}

enum Optimiser {
    Adam(Adam),
    Plain,
    Natural,
}

struct Actor {
    critic: Critic,
    estimator: Estimator,
    optimiser: Optimiser,
    step_size: f64,
    logits: Vec<f64>,
    policy: Vec<f64>,
    /// The estimate at `policy`.
    gradient: Vec<f64>,
}

pub(super) fn start(setup: Setup, estimator: Estimator) -> Result<Box<dyn Learner>> {
    let Setup { name, model, objective, settings, policy, random } = setup;
    let (optimiser, step_size) = match settings.word("optimizer") {
        "adam" => (Optimiser::Adam(Adam::new(policy.len())), 0.1),
        "plain" => (Optimiser::Plain, 0.1),
        _ => (Optimiser::Natural, 0.01),
    };
    let mut actor = Actor {
        critic: Critic::new(
            Batches::new(model, settings, random)?,
            objective.measure(name)?.clone(),
        ),
        estimator,
        optimiser,
        step_size: settings.optional_number("stepSize").unwrap_or(step_size),
        logits: logits(&model.choices, &policy),
        policy,
        gradient: Vec::new(),
    };
    actor.play_and_estimate();
    Ok(Box::new(actor))
}

impl Actor {
    fn play_and_estimate(&mut self) {
        play(&self.critic.bellman.model.choices, &mut self.logits, &mut self.policy);
        self.gradient = self.critic.estimate(&self.policy, self.estimator);
    }
}

impl Learner for Actor {
    fn step(&mut self) {
        let plain = |logits: &mut [f64], direction: &[f64]| {
            for (logit, slope) in logits.iter_mut().zip(direction) {
                *logit -= (self.step_size * slope).clamp(-1e300, 1e300);
            }
        };
        match &mut self.optimiser {
            Optimiser::Adam(adam) => adam.descend(&mut self.logits, &self.gradient, self.step_size),
            Optimiser::Plain => plain(&mut self.logits, &self.gradient),
            Optimiser::Natural => plain(&mut self.logits, &self.critic.beliefs.advantages),
        }
        self.play_and_estimate();
    }

    fn policy(&self) -> Cow<'_, [f64]> {
        Cow::from(&self.policy)
    }

    fn beliefs(&self) -> Option<&Beliefs> {
        Some(&self.critic.beliefs)
    }

    fn retarget(&mut self, measure: Arc<dyn Measure>, mean_weight: f64) {
        self.critic.bellman.adversary = Box::new(RiskAdversary::new(blend(measure, mean_weight)));
    }
}
