//! Learning from episodes (Huang et al., §6). These learners hold a simulator, never a model.

mod actor;
mod critic;
mod estimate;
mod explorer;
pub(super) mod importance_sampling;
pub(super) mod reweighted;

pub use actor::Optimizer;
pub(crate) use estimate::estimate_options;
pub use estimate::{Estimate, EstimateOptions, Estimator};
pub(super) use explorer::Explorer;

use crate::error::Result;
use crate::learn::TrainOptions;
use crate::limits;
use crate::mdp::{Experience, Model, Random, Simulator};
use crate::settings::{Domain, settings};

/// Huang et al. cut their episodes here.
const DEFAULT_HORIZON: usize = 500;

const STEPS: Domain = Domain::integer(1, limits::SIMULATED_STEPS.most);

settings! {
    pub(super) struct BatchSettings for TrainOptions, EstimateOptions {
        /// How many episodes make a batch.
        trajectories: usize = STEPS.default(200).label("Episodes") => trajectories(usize),
        /// The most moves in an episode. By default 500, or fewer if the discount allows.
        horizon: Option<usize> = STEPS.optional().label("Horizon") => horizon(usize),
    }
}

/// A simulator, and what has been seen of it.
pub(super) struct Batches {
    simulator: Simulator,
    pub(super) seen: Experience,
    episodes: usize,
    horizon: usize,
    pub(super) random: Random,
}

impl Batches {
    pub(super) fn new(model: &Model, settings: &BatchSettings, random: Random) -> Result<Self> {
        let episodes = settings.trajectories;
        let horizon = settings.horizon.unwrap_or(model.horizon().min(DEFAULT_HORIZON));
        limits::SIMULATED_STEPS.check(&[episodes, horizon])?;
        let simulator = Simulator::new(model);
        Ok(Self { seen: Experience::new(&simulator), simulator, episodes, horizon, random })
    }

    fn gather(&mut self, policy: &[f64], episodes: usize) {
        self.seen.gather(&self.simulator, policy, (episodes, self.horizon), &mut self.random);
    }

    /// Replaces what has been seen by one new batch.
    pub(super) fn renew(&mut self, policy: &[f64]) {
        self.seen.forget();
        self.gather(policy, self.episodes);
    }
}
