//! The softmax actor of Algorithms 1 and 2, which steps down an estimated gradient.

use std::borrow::Cow;
use std::sync::Arc;

use super::critic::{Critic, Estimator};
use super::{BatchSettings, Batches};
use crate::error::Result;
use crate::learn::adam::Adam;
use crate::learn::escape::{Escape, EscapeSettings};
use crate::learn::{self, Beliefs, Learner, Setup, TrainOptions, logits, play};
use crate::risk::{Measure, RiskAdversary, blend};
use crate::settings::{Domain, Entry, choices, settings};

choices! {
    /// How an actor that learns from episodes turns an estimate of the gradient into a step.
    pub enum Optimizer {
        /// Adam (Kingma and Ba).
        Adam = "adam",
        /// The step size times the estimate, as Huang et al. print it.
        Plain = "plain",
        /// A natural gradient step, in which the states' weights cancel.
        Natural = "natural",
    }
}

settings! {
    struct ActorSettings for TrainOptions {
        /// The step size. By default 0.1, or 0.01 for natural steps.
        step_size: Option<f64> = learn::step_size(),
        /// Adam, plain steps as printed, or natural steps, in which the weights cancel.
        optimizer: Optimizer = Domain::choice(Optimizer::WORDS)
            .default(Optimizer::Adam.word())
            .label("Optimiser") => optimizer(Optimizer),
        batch: BatchSettings = BatchSettings::parameters(),
    }
}

pub(super) fn entry(name: &'static str, label: &'static str, summary: &'static str) -> Entry {
    let mut parameters = ActorSettings::parameters();
    parameters.extend(EscapeSettings::parameters(&[Escape::Mix, Escape::Anneal]));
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
    let ActorSettings { step_size, optimizer, batch } = settings.read()?;
    let (optimiser, default_step) = match optimizer {
        Optimizer::Adam => (Optimiser::Adam(Adam::new(policy.len())), 0.1),
        Optimizer::Plain => (Optimiser::Plain, 0.1),
        Optimizer::Natural => (Optimiser::Natural, 0.01),
    };
    let mut actor = Actor {
        critic: Critic::new(Batches::new(model, &batch, random)?, objective.measure(name)?.clone()),
        estimator,
        optimiser,
        step_size: step_size.unwrap_or(default_step),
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
