//! The settings of the neural actor-critic.

use crate::learn::sampled::BatchSettings;
use crate::learn::{self, Form, TrainOptions};
use crate::settings::{Domain, choices, settings};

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
    pub(super) struct NeuralSettings for TrainOptions {
        /// As printed, ξ ascends the Lagrangian, λ descends it, and w weights the policy gradient. The
        /// default differs: it replays old moves, and fits ξ and the policy to their best answers.
        form: Form = Form::parameter(),
        /// Adam's step size for the actor. By default it falls from 0.02. As printed it is 0.003, or
        /// less where episodes are long.
        step_size: Option<f64> = learn::step_size(),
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
