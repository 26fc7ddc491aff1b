//! Algorithms 3 and 4 of Huang et al.: an actor-critic for CVaR with five small networks.
//!
//! It needs only a simulator. Each iteration samples a batch. Minibatches of it then train w, the
//! critic, ξ and λ, and the actor takes one step. The paper reports no experiment with it, so the
//! step sizes and everything that `losses.rs` adds to keep it stable are this project's.

mod inputs;
mod losses;
mod minibatch;
mod network;
#[cfg(test)]
mod tests;

use std::borrow::Cow;
use std::sync::Arc;

use ndarray::Array2;

use self::inputs::Inputs;
use self::losses::{Frame, ROLES, Reading, Role, rbf_kernel};
use self::minibatch::Minibatch;
use self::network::{Network, Pass};
use super::escape::{Escape, EscapeSettings};
use super::sampled::{BatchSettings, Batches};
use super::{Algorithm, Beliefs, Learner, Method, Needs, Setup, TrainOptions, logits, play};
use crate::arrays::{median, ratio};
use crate::error::Result;
use crate::limits;
use crate::mdp::{Sampler, fade};
use crate::risk::Measure;
use crate::settings::{Domain, choices, settings};

/// The step sizes of the critic, w, ξ and λ.
const STEP_SIZES: [f64; 4] = [0.003, 0.003, 0.01, 0.003];
/// The actor is held near its first policy while the critic learns. Otherwise it would give up
/// an action everywhere because that action is bad in the first states it sees.
const FIRST_ANCHOR: f64 = 2.0;
const ANCHOR_DECAY: f64 = 0.99;

choices! {
    /// What the networks of the neural actor-critic see of a state.
    pub enum NetworkFeatures {
        /// Which state it is.
        OneHot = "one-hot",
        /// Its place in the model's layout.
        Coordinates = "coordinates",
    }
}

choices! {
    /// The kernel in the neural actor-critic's loss for the correction w.
    pub enum LossKernel {
        /// 1 for a state and itself, and 0 otherwise.
        Delta = "delta",
        /// A radial basis function of the states' features.
        Rbf = "rbf",
    }
}

settings! {
    struct NeuralSettings for TrainOptions {
        /// The actor's step size.
        step_size: f64 = super::STEP.default(0.02).label("Step"),
        /// What the networks see of a state: its identity, or its place in the layout.
        features: NetworkFeatures = Domain::choice(NetworkFeatures::WORDS)
            .default(NetworkFeatures::OneHot.word())
            .label("Features") => network_features(NetworkFeatures),
        /// The kernel in the loss for w.
        kernel: LossKernel = Domain::choice(LossKernel::WORDS)
            .default(LossKernel::Delta.word())
            .label("Kernel") => loss_kernel(LossKernel),
        /// The hidden units in each network.
        hidden: usize = Domain::integer(1, 256).default(32).label("Hidden units") => hidden(usize),
        /// The moves in each half of a minibatch.
        minibatch: usize = Domain::integer(1, 512).default(128).label("Minibatch") => minibatch(usize),
        /// The minibatches for each step of the actor.
        updates: usize = Domain::integer(1, 1000).default(10).label("Updates") => updates(usize),
        batch: BatchSettings = BatchSettings::parameters(),
    }
}

pub(super) fn register() -> Algorithm {
    let mut parameters = NeuralSettings::parameters();
    parameters.extend(EscapeSettings::parameters(&[Escape::Mix, Escape::Anneal]));
    let summary =
        "Algorithms 3 and 4 of Huang et al.: networks for the actor, the critic, w, ξ and λ.";
    let entry = super::entry("neural-actor-critic", "Neural actor-critic", summary, parameters);
    Algorithm {
        entry,
        build: Method::Learner(Needs::Cvar, |setup| Ok(Box::new(Neural::new(setup)?))),
    }
}

struct Neural {
    batches: Batches,
    inputs: Inputs,
    /// In the order of [`ROLES`].
    networks: [Network; 5],
    frame: Frame,
    rbf: bool,
    minibatch: usize,
    updates: usize,
    actor_step: f64,
    /// The actor's outputs are added to these, so that it can start from any policy.
    first_logits: Vec<f64>,
    policy: Vec<f64>,
    beliefs: Beliefs,
}

impl Neural {
    fn new(setup: Setup) -> Result<Self> {
        let Setup { model, objective, settings, policy, mut random, .. } = setup;
        let settings: NeuralSettings = settings.read()?;
        limits::NEURAL_STATES.check(&[model.states.len().max(model.actions.len())])?;
        let inputs = match settings.features {
            NetworkFeatures::OneHot => Inputs::one_hot(model),
            NetworkFeatures::Coordinates => Inputs::coordinates(model)?,
        };
        let (alpha, hidden) = (objective.tail_mass().unwrap_or(1.0).max(1e-50), settings.hidden);
        // w and ξ start at 1, and the critic, λ and the actor at 0.
        let networks = ROLES.map(|role| {
            let (shape, bias) = match role {
                Role::Actor => ([inputs.width, hidden, model.actions.len()], 0.0),
                Role::Correction => ([inputs.width, hidden, 1], 1f64.exp_m1().ln()),
                Role::Reweighting => {
                    ([2 * inputs.width + 1, hidden, 1], (alpha / (1.001 - alpha)).ln())
                }
                Role::Critic | Role::Threshold => ([inputs.width, hidden, 1], 0.0),
            };
            Network::new(shape, bias, &mut random)
        });
        let mut learner = Self {
            batches: Batches::new(model, &settings.batch, random)?,
            inputs,
            networks,
            frame: Frame { alpha, mean_weight: 0.0, unit: 1.0, anchor: FIRST_ANCHOR },
            rbf: settings.kernel == LossKernel::Rbf,
            minibatch: settings.minibatch,
            updates: settings.updates,
            actor_step: settings.step_size,
            first_logits: logits(&model.choices, &policy),
            policy,
            beliefs: Beliefs::default(),
        };
        learner.play_and_sample();
        learner.frame.unit = learner.typical_cost();
        learner.believe();
        Ok(learner)
    }

    /// The median size of the costs seen, leaving out zeros.
    fn typical_cost(&self) -> f64 {
        let seen = &self.batches.seen;
        let sizes = seen.cost.iter().chain(&*seen.outline().state_cost).map(|cost| cost.abs());
        median(sizes.filter(|&size| size > 1e-50)).unwrap_or(1.0)
    }

    fn play_and_sample(&mut self) {
        let outline = self.batches.seen.outline();
        let states: Vec<usize> = (0..self.batches.seen.starts.len()).collect();
        let outputs =
            self.networks[Role::Actor as usize].forward(&self.inputs.states(&states)).outputs;
        let mut logits = self.first_logits.clone();
        for state in states {
            outline
                .choices
                .get(state)
                .for_each(|at| logits[at] += outputs[[state, outline.action[at] as usize]]);
        }
        play(&outline.choices, &mut logits, &mut self.policy);
        self.batches.renew(&self.policy);
    }

    fn batch(&self, drawn: &[(usize, [f64; 2])]) -> Minibatch {
        Minibatch::new(&self.batches.seen, &self.inputs, self.frame.unit, drawn)
    }

    fn forward<'a>(&self, batch: &'a Minibatch) -> [Pass<'a>; 5] {
        ROLES.map(|role| {
            let inputs =
                if role == Role::Reweighting { &batch.move_inputs } else { &batch.state_inputs };
            self.networks[role as usize].forward(inputs)
        })
    }

    fn read<'a>(&'a self, batch: &'a Minibatch, passes: &'a [Pass; 5]) -> Reading<'a> {
        let outputs = passes.each_ref().map(|pass| &pass.outputs);
        Reading { outline: self.batches.seen.outline(), batch, frame: self.frame, outputs }
    }

    /// The gradient of each role's loss in its network's weights.
    fn gradients(&self, batch: &Minibatch, roles: &[Role]) -> Vec<Array2<f64>> {
        let passes = self.forward(batch);
        let reading = self.read(batch, &passes);
        let gradient = |&role: &Role| {
            let slopes = match role {
                Role::Actor => reading.actor_slopes(&self.first_logits),
                Role::Critic => reading.critic_slopes(),
                Role::Correction => reading.correction_slopes(
                    self.rbf.then(|| rbf_kernel(&self.inputs, &batch.states)).as_ref(),
                ),
                Role::Reweighting => reading.reweighting_slopes(),
                Role::Threshold => reading.threshold_slopes(),
            };
            let bounded =
                slopes.mapv(|slope| if slope.is_nan() { 0.0 } else { slope.clamp(-1e100, 1e100) });
            self.networks[role as usize].backward(&passes[role as usize], bounded.view())
        };
        roles.iter().map(gradient).collect()
    }

    /// Notes what the networks say about the current batch.
    fn believe(&mut self) {
        let seen = &self.batches.seen;
        let batch = self.batch(&Minibatch::everything(seen));
        let passes = self.forward(&batch);
        let reading = self.read(&batch, &passes);
        let mut beliefs = Beliefs {
            correction: vec![0.0; seen.starts.len()],
            reweighting: vec![0.0; seen.counts.len()],
            advantages: vec![0.0; self.policy.len()],
        };
        for (place, &state) in batch.states.iter().enumerate() {
            beliefs.correction[state] = reading.correction(place);
        }
        let (means, reweighting) =
            (reading.state_means(|at| reading.slope(at)), reading.balanced());
        for (at, step) in batch.moves.iter().enumerate() {
            beliefs.reweighting[step.outcome] = reweighting[at];
            let share = ratio(seen.counts[step.outcome], seen.tries(step.choice));
            beliefs.advantages[step.choice] +=
                share * self.frame.unit * (reading.slope(at) - means[step.from]);
        }
        self.beliefs = beliefs;
    }
}

impl Learner for Neural {
    fn step(&mut self) {
        if self.batches.seen.discounted.iter().any(|&weight| weight > 0.0) {
            let sampler = Sampler::single(&self.batches.seen.discounted);
            for _ in 0..self.updates {
                let drawn = Minibatch::draw(
                    &self.batches.seen,
                    &sampler,
                    self.minibatch,
                    &mut self.batches.random,
                );
                let gradients = self.gradients(&self.batch(&drawn), &ROLES[1..]);
                for ((network, gradient), size) in
                    self.networks[1..].iter_mut().zip(&gradients).zip(STEP_SIZES)
                {
                    network.descend(gradient, size);
                }
            }
            let gradients = self
                .gradients(&self.batch(&Minibatch::everything(&self.batches.seen)), &[Role::Actor]);
            self.networks[Role::Actor as usize].descend(&gradients[0], self.actor_step);
        }
        self.frame.anchor = fade(self.frame.anchor, ANCHOR_DECAY);
        self.play_and_sample();
        self.believe();
    }

    fn policy(&self) -> Cow<'_, [f64]> {
        Cow::from(&self.policy)
    }

    fn beliefs(&self) -> Option<&Beliefs> {
        Some(&self.beliefs)
    }

    fn retarget(&mut self, measure: Arc<dyn Measure>, mean_weight: f64) {
        self.frame.alpha = measure.tail_mass().unwrap_or(1.0).max(1e-50);
        self.frame.mean_weight = mean_weight;
    }
}
