//! Algorithm 2 of Chen and Huang: Algorithm 1 with Q from averaged TD and D from sampled states.
//!
//! It needs τ > 0. The adversary knows its own kernel and the costs, but nothing is solved. The
//! state at a time H with P(H = h) = (1−γ) γʰ is a draw from (1−γ) D, and the kernel climbs in the
//! states drawn.

use std::borrow::Cow;

use rand::RngExt;

use super::LoopSettings;
use super::critic::{Critic, Shares};
use super::features::Features;
use super::kernel::Kernel;
use crate::error::Result;
use crate::learn::{
    self, Algorithm, Learner, Method, Needs, Progress, Setup, TrainOptions, logits,
};
use crate::limits;
use crate::mdp::{Random, Sampler, draw};
use crate::settings::{Domain, settings};

const COUNT: Domain = Domain::integer(1, 10_000_000);

settings! {
    pub(super) struct SampledSettings for TrainOptions {
        loops: LoopSettings = LoopSettings::parameters(0.2, 1),
        /// T₁, the TD updates for each step of the policy.
        td_steps: usize = COUNT.default(20_000).label("TD updates") => td_steps(usize),
        /// The step size of TD.
        td_step: f64 = Domain::interval([0.0, 1.0], [true, false], [0.001, 0.5])
            .default(0.1)
            .label("TD step") => td_step(f64),
        /// N, the states drawn for each step of the adversary.
        samples: usize = COUNT.default(500).label("Samples") => samples(usize),
    }
}

pub(in crate::learn) fn register() -> Algorithm {
    let summary = "Algorithm 2 of Chen and Huang: the same game, played from samples.";
    let entry = learn::entry(
        "robust-npg-sampled",
        "Robust, from samples",
        summary,
        SampledSettings::parameters(),
    );
    let start = |setup: Setup| {
        let table = Features::OneHot(setup.model.action.len());
        Sampled::start(setup, table, climb_by_sums)
    };
    Algorithm { entry, build: Method::Learner(Needs::Robust, start) }
}

/// Moves the kernel in one state, given how many times it was drawn, and each draw's weight.
pub(super) type Climb = fn(&mut Sampled, usize, usize, f64);

pub(super) struct Sampled {
    pub(super) kernel: Kernel,
    pub(super) critic: Critic,
    pub(super) random: Random,
    climb: Climb,
    start: Sampler,
    policy_step: f64,
    inner_steps: usize,
    td: (usize, f64),
    samples: usize,
    transitions: f64,
}

impl Sampled {
    pub(super) fn start(
        setup: Setup,
        features: Features,
        climb: Climb,
    ) -> Result<Box<dyn Learner>> {
        let tau = super::positive_tau(&setup)?;
        let Setup { name, model, objective, settings, policy, random } = setup;
        let SampledSettings { loops, td_steps, td_step, samples } = settings.read()?;
        let LoopSettings { step_size, policy_step, inner_steps } = loops;
        limits::SIMULATED_STEPS.check(&[inner_steps, td_steps])?;
        limits::SIMULATED_STEPS.check(&[samples, model.horizon()])?;
        Ok(Box::new(Self {
            kernel: Kernel::new(model, objective.ambiguity(name)?, step_size)?,
            critic: Critic::new(features, tau, logits(&model.choices, &policy)),
            random,
            climb,
            start: Sampler::single(&model.start),
            policy_step,
            inner_steps,
            td: (if model.action.is_empty() { 0 } else { td_steps }, td_step),
            samples,
            transitions: 0.0,
        }))
    }

    /// The state at a geometric time, unless the episode has ended by then.
    fn draw_state(&mut self, shares: &mut Shares) -> Option<usize> {
        let (model, random) = (&self.kernel.model, &mut self.random);
        let mut state = self.start.draw(0, random);
        for _ in 0..model.horizon() {
            if model.is_terminal(state) || !random.random_bool(model.discount()) {
                break;
            }
            let choice = model.choices.get(state).start
                + draw(self.critic.play(model, state, shares), random);
            state = model.to[self.kernel.draw(choice, random)] as usize;
            self.transitions += 1.0;
        }
        (!model.is_terminal(state)).then_some(state)
    }
}

/// The gradient's sum over all of the state's outcomes.
pub(super) fn climb_by_sums(learner: &mut Sampled, state: usize, draws: usize, weight: f64) {
    let (model, critic, mut shares) = (&learner.kernel.model, &learner.critic, Shares::default());
    let price = |at: usize| {
        model.cost[at] + model.discount() * critic.value(model, model.to[at] as usize, &mut shares)
    };
    let worth: Vec<f64> = model.state_outcomes(state).map(price).collect();
    critic.play(model, state, &mut shares);
    learner.kernel.climb(state, draws as f64 * weight, &shares.policy, &worth, true);
}

impl Learner for Sampled {
    fn step(&mut self) {
        for _ in 0..self.inner_steps {
            self.critic.learn(&self.kernel, self.td.0, self.td.1, &mut self.random);
            self.critic.improve(self.policy_step);
            self.transitions += self.td.0 as f64;
        }
        let mut shares = Shares::default();
        let mut drawn: Vec<usize> =
            (0..self.samples).filter_map(|_| self.draw_state(&mut shares)).collect();
        drawn.sort_unstable();
        let weight = self.kernel.model.criterion.total(1.0 / self.samples as f64);
        for same in drawn.chunk_by(|a, b| a == b) {
            (self.climb)(self, same[0], same.len(), weight);
        }
    }

    fn policy(&self) -> Cow<'_, [f64]> {
        let (model, mut shares, mut policy) = (&self.kernel.model, Shares::default(), Vec::new());
        (0..model.states.len())
            .for_each(|state| policy.extend(self.critic.play(model, state, &mut shares)));
        Cow::from(policy)
    }

    fn report(&self, progress: &mut Progress) {
        self.kernel.report(&self.policy(), self.transitions, progress);
    }
}
