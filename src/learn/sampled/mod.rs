//! Learning from episodes (Huang et al., §6). These learners hold a simulator, never a model.

mod actor;
mod critic;
mod estimate;
mod explorer;
pub(super) mod importance_sampling;
pub(super) mod reweighted;

pub use estimate::Estimate;
pub(crate) use estimate::estimate_options;
pub(super) use explorer::Explorer;

use crate::error::Result;
use crate::limits;
use crate::mdp::{Experience, Model, Random, Simulator};
use crate::settings::{Domain, Parameter, Settings};

/// Huang et al. cut their episodes here.
const DEFAULT_HORIZON: usize = 500;

/// The options that [`Batches::new`] reads.
pub(super) fn batch_parameters() -> [Parameter; 2] {
    let most = Domain::integer(1, limits::SIMULATED_STEPS.most);
    let horizon = "The most moves in an episode. By default 500, or fewer if the discount allows.";
    [
        Parameter::new("trajectories", most.clone(), "How many episodes make a batch.")
            .label("Episodes")
            .default(200),
        Parameter::new("horizon", most, horizon).label("Horizon"),
    ]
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
    pub(super) fn new(model: &Model, settings: &Settings, random: Random) -> Result<Self> {
        let episodes = settings.count("trajectories");
        let horizon =
            settings.optional_count("horizon").unwrap_or(model.horizon().min(DEFAULT_HORIZON));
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
