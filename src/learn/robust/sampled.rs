//! Algorithm 2 of Chen and Huang: Algorithm 1 with Q from averaged TD and D from sampled states.
//!
//! It needs τ > 0. The adversary knows its own kernel and the costs, but nothing is solved. The
//! state at a time H with P(H = h) = (1−γ) γʰ is a draw from (1−γ) D, and the kernel climbs in the
//! states drawn.

use std::borrow::Cow;

use rand::RngExt;

use super::critic::{Critic, Shares};
use super::features::Features;
use super::kernel::Kernel;
use crate::error::Result;
use crate::learn::{self, Algorithm, Learner, Method, Needs, Progress, Setup, logits};
use crate::limits;
use crate::mdp::{Random, Sampler, draw};
use crate::settings::{Domain, Parameter};

pub(in crate::learn) fn register() -> Algorithm {
    let summary = "Algorithm 2 of Chen and Huang: the same game, played from samples.";
    let entry = learn::entry("robust-npg-sampled", "Robust, from samples", summary, parameters());
    let start = |setup: Setup| {
        let table = Features::OneHot(setup.model.action.len());
        Sampled::start(setup, table, climb_by_sums)
    };
    Algorithm { entry, build: Method::Learner(Needs::Robust, start) }
}

pub(super) fn parameters() -> Vec<Parameter> {
    let (count, fraction) =
        (Domain::integer(1, 10_000_000), Domain::interval([0.0, 1.0], [true, false], [0.001, 0.5]));
    let mut parameters = super::loop_parameters(0.2, 1);
    parameters.extend([
        Parameter::new("tdSteps", count.clone(), "T₁, the TD updates for each step of the policy.")
            .label("TD updates")
            .default(20_000),
        Parameter::new("tdStep", fraction, "The step size of TD.").label("TD step").default(0.1),
        Parameter::new("samples", count, "N, the states drawn for each step of the adversary.")
            .label("Samples")
            .default(500),
    ]);
    parameters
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
        let (inner_steps, td_steps) = (settings.count("innerSteps"), settings.count("tdSteps"));
        limits::SIMULATED_STEPS.check(&[inner_steps, td_steps])?;
        limits::SIMULATED_STEPS.check(&[settings.count("samples"), model.horizon()])?;
        Ok(Box::new(Self {
            kernel: Kernel::new(
                model,
                objective.robust(name)?,
                settings.optional_number("stepSize"),
            )?,
            critic: Critic::new(features, tau, logits(&model.choices, &policy)),
            random,
            climb,
            start: Sampler::single(&model.start),
            policy_step: settings.number("policyStep"),
            inner_steps,
            td: (if model.action.is_empty() { 0 } else { td_steps }, settings.number("tdStep")),
            samples: settings.count("samples"),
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
