//! Algorithm 2 of Chen and Huang: Algorithm 1 with Q from averaged TD and D from sampled states.
//!
//! It needs τ > 0. The adversary knows its own kernel and the costs, but nothing is solved. The
//! state at a time H with P(H = h) = (1−γ) γʰ is a draw from (1−γ) D, and the kernel climbs in the
//! states drawn.
//!
//! | | Printed | Improved |
//! |---|---|---|
//! | TD's target | c + τ ln π(a\|s) + γ q(s′,a′), with a′ drawn | c + γ V(s′), the mean over a′ |
//! | The adversary's step | One fixed β | Each state finds its own |
//! | A table's step | One fixed f | It shrinks as one over the root of the iteration |
//! | A table's draws | Independent | In sweeps, and shared by a state's actions |
//! | A table's D | The last state of each walk | Every state of each walk |
//! | The table reported | The last | The average of the later ones |
//!
//! In both, TD and the policy carry on from where the last iteration left them. At γ = 1 there is
//! no geometric time, so both count every state of a walk. With a horizon the critic and the kernel
//! have entries for each period, and the policy steps along Q's mean over the times of the walks' visits.

use std::borrow::Cow;
use std::collections::BTreeMap;

use rand::RngExt;

use super::LoopSettings;
use super::average::Averaging;
use super::critic::Critic;
use super::features::Features;
use super::kernel::Kernel;
use super::policy::LogLinear;
use crate::error::Result;
use crate::learn::{
    self, Algorithm, Form, LONGEST_WALK, Learner, Method, Needs, Progress, Setup, TrainOptions,
    logits,
};
use crate::limits;
use crate::mdp::{Criterion, Model, Random, Sampler, fade};
use crate::settings::{Domain, settings};

const MOST_COUNT: usize = 10_000_000;
const COUNT: Domain = Domain::integer(1, MOST_COUNT);
/// The default T₁ is this, or for a large table this many updates for each pair.
const LEAST_UPDATES: usize = 20_000;
const UPDATES_PER_PAIR: usize = 100;
/// The factor by which older walks count less, for each iteration.
const MEMORY: f64 = 0.8;

settings! {
    pub(super) struct SampledSettings for TrainOptions {
        loops: LoopSettings = LoopSettings::parameters(0.2, 1),
        /// T₁, the TD updates for each step of the policy. By default 20,000, or for a table 100 for
        /// each state-action pair if that is more.
        td_steps: Option<usize> = COUNT.optional().label("TD updates") => td_steps(usize),
        /// The step size of TD.
        td_step: f64 = Domain::interval([0.0, 1.0], [true, false], [0.001, 0.5])
            .default(0.1)
            .label("TD step") => td_step(f64),
        /// N, the states drawn for each step of the adversary.
        samples: usize = COUNT.default(500).label("Samples") => samples(usize),
    }
}

settings! {
    struct TableSettings {
        /// The printed form is the paper's. The improved form averages TD's target over the next
        /// action, spreads its draws, adapts the adversary's step, shrinks the policy's, and reports the average of
        /// its later policies.
        form: Form = Form::parameter(),
        sampled: SampledSettings = SampledSettings::parameters(),
    }
}

pub(in crate::learn) fn register() -> Algorithm {
    let summary =
        "Algorithm 2 of Chen and Huang, the same game from samples: improved, or as printed.";
    let parameters = TableSettings::parameters();
    let entry = learn::entry("robust-npg-sampled", "Robust, from samples", summary, parameters);
    Algorithm { entry, build: Method::Learner(Needs::BallAndEntropy, start) }
}

fn start(setup: Setup) -> Result<Box<dyn Learner>> {
    let TableSettings { form, sampled } = setup.settings.read()?;
    let table = Features::OneHot(setup.model.action.len());
    Ok(Box::new(Sampled::new(setup, form, sampled, table, climb_by_sums)?))
}

/// Moves the kernel in one state, given how many times it was drawn, and each draw's weight.
pub(super) type Climb = fn(&mut Sampled, usize, usize, f64);

pub(super) struct Sampled {
    pub(super) kernel: Kernel,
    pub(super) policy: LogLinear,
    pub(super) critic: Critic,
    pub(super) random: Random,
    climb: Climb,
    start: Sampler,
    policy_step: f64,
    inner_steps: usize,
    samples: usize,
    /// The most moves in a walk.
    moves: usize,
    /// With a horizon, how often the walks have lately visited each period.
    visits: Vec<f64>,
    /// For the original model. It stays the policy in states that cannot be reached in time.
    first_policy: Vec<f64>,
    /// Only for the improved form of a table. With features it would have to visit every state.
    average: Option<Averaging>,
    pub(super) transitions: f64,
}

impl Sampled {
    pub(super) fn new(
        setup: Setup,
        form: Form,
        settings: SampledSettings,
        features: Features,
        climb: Climb,
    ) -> Result<Self> {
        let tau = super::positive_tau(&setup)?;
        let Setup { name, model, objective, policy, random, .. } = setup;
        let SampledSettings { loops, td_steps, td_step, samples } = settings;
        let LoopSettings { step_size, policy_step, inner_steps } = loops;
        let is_printed = form == Form::Printed;
        let step_size = step_size.or(is_printed.then(|| printed_step(model, tau)));
        let kernel = Kernel::new(model, objective.ambiguity(name)?, step_size)?;
        let (periods, pairs) = (&kernel.periods, kernel.model.action.len());
        let features = features.over(periods)?;
        let is_table = matches!(features, Features::OneHot(_));
        let wanted = if is_table { pairs.saturating_mul(UPDATES_PER_PAIR) } else { 0 };
        let td_steps = td_steps.unwrap_or(wanted.clamp(LEAST_UPDATES, MOST_COUNT));
        limits::SIMULATED_STEPS.check(&[inner_steps + usize::from(is_printed), td_steps])?;
        model.require_episodes("learning from samples")?;
        let moves = if model.criterion == Criterion::Undiscounted {
            LONGEST_WALK
        } else {
            model.longest_episode()
        };
        limits::SIMULATED_STEPS.check(&[samples, moves])?;
        let average = (is_table && !is_printed).then(|| Averaging::new(policy.len()));
        let steps = if pairs == 0 { 0 } else { td_steps };
        let logits = periods.spread(&logits(&model.choices, &policy)).into();
        Ok(Self {
            critic: Critic::new(form, features.zeros(), steps, td_step),
            policy: LogLinear::new(features, &kernel.model.choices, tau, logits),
            random,
            climb,
            start: Sampler::single(&kernel.model.start),
            visits: vec![0.0; if periods.are_timed() { kernel.model.states.len() } else { 0 }],
            kernel,
            moves,
            first_policy: policy,
            policy_step,
            inner_steps,
            samples,
            average,
            transitions: 0.0,
        })
    }

    fn evaluate(&mut self) {
        self.critic.learn(&self.kernel, &mut self.policy, &mut self.random);
        self.transitions += self.critic.steps as f64;
    }

    /// The policy's step. A table's periods all take the same one.
    fn improve(&mut self, step: f64) {
        let (periods, Critic { weights, form, .. }) = (&self.kernel.periods, &self.critic);
        if !(periods.are_timed() && matches!(self.policy.features, Features::OneHot(_))) {
            return self.policy.improve(step, weights, *form);
        }
        let mean = periods.mean(weights.to_vec(), &self.visits);
        self.policy.improve(step, &periods.spread(&mean).into_owned().into(), *form);
    }

    /// The latest policy, for the original model.
    fn table(&self) -> Vec<f64> {
        self.kernel.periods.earliest(&self.policy.table(), &self.first_policy)
    }

    /// Walks until a geometric time, and counts the state reached, unless the episode has ended by
    /// then. With `on_the_way`, it counts every state that it passes too.
    fn walk(&mut self, on_the_way: bool, counts: &mut BTreeMap<usize, usize>) {
        let (model, random) = (&self.kernel.model, &mut self.random);
        let mut state = self.start.draw(0, random);
        for _ in 0..self.moves {
            if model.is_terminal(state) || !random.random_bool(model.discount()) {
                break;
            }
            let Some(choice) = self.policy.draw(state, random) else { return };
            if on_the_way {
                *counts.entry(state).or_default() += 1;
            }
            state = model.to[self.kernel.draw(choice, random.random())] as usize;
            self.transitions += 1.0;
        }
        if !model.is_terminal(state) {
            *counts.entry(state).or_default() += 1;
        }
    }
}

/// The printed form's β, unless one is given. It is τ for costs that span 1, and the same step for
/// the same problem in any other unit of cost.
fn printed_step(model: &Model, tau: f64) -> f64 {
    let span = |costs: &[f64]| {
        let most = costs.iter().copied().fold(f64::NEG_INFINITY, f64::max);
        costs.iter().fold(0.0, |span: f64, cost| span.max(most - cost))
    };
    let span = span(&model.cost) + span(&model.state_cost);
    if span > 0.0 { (tau / span / span).min(f64::MAX) } else { tau }
}

/// The gradient's sum over all of the state's outcomes. The term τ ln π(a|s) is the same for all
/// of an action's outcomes, so the projection would remove it.
pub(super) fn climb_by_sums(learner: &mut Sampled, state: usize, draws: usize, weight: f64) {
    let Sampled { kernel, policy, critic, .. } = learner;
    let model = &kernel.model;
    let price = |at: usize| {
        model.cost[at] + model.discount() * critic.value(kernel, policy, model.to[at] as usize)
    };
    let worth: Vec<f64> = model.state_outcomes(state).map(price).collect();
    kernel.climb(state, draws as f64 * weight, policy.row(state), &worth, true);
}

impl Learner for Sampled {
    fn step(&mut self) {
        let policy_step =
            self.policy_step * self.average.as_ref().map_or(1.0, Averaging::step_factor);
        for _ in 0..self.inner_steps {
            self.evaluate();
            self.improve(policy_step);
        }
        // The printed critic's Q includes τ ln π, so it must follow the policy's last step.
        if self.critic.form == Form::Printed {
            self.evaluate();
        }
        // A walk's last state is a draw from (1−γ) D, and its visits to a state average D.
        let on_the_way = self.average.is_some() || self.kernel.model.discount() == 1.0;
        let mut counts = BTreeMap::new();
        (0..self.samples).for_each(|_| self.walk(on_the_way, &mut counts));
        let each = 1.0 / self.samples as f64;
        let weight = if on_the_way { each } else { self.kernel.model.criterion.total(each) };
        self.visits.iter_mut().for_each(|visits| *visits = fade(*visits, MEMORY));
        for (state, count) in counts {
            if let Some(visits) = self.visits.get_mut(state) {
                *visits += count as f64;
            }
            (self.climb)(self, state, count, weight);
        }
        if let Some(mut average) = self.average.take() {
            average.add(&self.table());
            self.average = Some(average);
        }
    }

    fn policy(&self) -> Cow<'_, [f64]> {
        let average = self.average.as_ref().and_then(Averaging::mean);
        Cow::from(average.unwrap_or_else(|| self.table()))
    }

    fn report(&self, progress: &mut Progress) {
        self.kernel.report(&self.policy(), self.transitions, progress);
    }
}
