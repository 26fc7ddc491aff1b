//! The discounted total cost of sampled episodes.

use serde::Serialize;
use serde_json::Value;

use super::{Model, Sampler, Simulator, fade, seeded};
use crate::arrays::Vector;
use crate::error::Result;
use crate::limits;
use crate::mdp::Policy;
use crate::settings::{Domain, Entry, builder, seed_or_drawn, settings};

#[derive(Debug, Clone, Serialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
#[non_exhaustive]
pub struct Simulation {
    /// The discounted total cost of each episode.
    pub costs: Vector,
    /// How many episodes the horizon cut short.
    pub truncated: usize,
    pub horizon: usize,
    pub seed: u32,
}

builder! {
    /// The options of [`Model::simulate`].
    SimulateOptions::new()
}

settings! {
    struct SimulateSettings for SimulateOptions {
        /// How many to sample.
        episodes: usize = Domain::integer(1, 10_000_000).default(1000) => episodes(usize),
        /// The most states an episode visits. By default, enough for the discount to fall to 1e-6,
        /// and at most 10,000.
        horizon: Option<usize> =
            Domain::integer(1, limits::SIMULATED_STEPS.most).optional() => horizon(usize),
        /// A probability for each outcome to use in place of the model's, such as the worst-case
        /// `kernel` from `evaluate`.
        kernel: Option<Vec<f64>> = Domain::KERNEL.optional() => kernel(&[f64]),
        /// Seeds the random numbers. Without it one is drawn and reported.
        seed: Option<u32> = Domain::SEED.optional() => seed(u32),
    }
}

pub(crate) fn simulate_options() -> Entry {
    let (summary, parameters) =
        ("Samples episodes under a policy.", SimulateSettings::parameters());
    Entry { name: "simulate", label: "Simulate", summary, parameters }
}

impl Model {
    /// Samples episodes under `policy`, and gives the discounted total cost of each. `options` are
    /// [`SimulateOptions`], or the same as JSON.
    ///
    /// # Errors
    ///
    /// [`Error::Argument`](crate::Error::Argument) for a bad policy, kernel or option.
    /// [`Error::Limit`](crate::Error::Limit) if the episodes would take too many steps.
    ///
    /// # Examples
    ///
    /// ```
    /// # use riskgrad::*;
    /// # let bandit = Model::example("bandit", &json!({}))?;
    /// let policy = [vec![0.5, 0.5], vec![0.0; 2], vec![0.0; 2], vec![0.0; 2]];
    /// let sampled = bandit.simulate(&policy, &SimulateOptions::new().episodes(50).seed(1))?;
    /// assert_eq!(sampled.costs.len(), 50);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn simulate<'a>(
        &self,
        policy: impl Into<Policy<'a>>,
        options: &Value,
    ) -> Result<Simulation> {
        let SimulateSettings { episodes, horizon, kernel, seed } =
            simulate_options().read(options)?;
        let horizon = horizon.unwrap_or(self.horizon());
        limits::SIMULATED_STEPS.check(&[episodes, horizon])?;
        let actor = Sampler::new(&self.choices, &self.read_policy(policy)?);
        let simulator = match kernel {
            Some(kernel) => {
                Simulator::new(&self.with_kernel(&self.read_kernel("kernel", &kernel)?))
            }
            None => Simulator::new(self),
        };
        let seed = seed_or_drawn(seed)?;
        let mut random = seeded(seed);

        let mut truncated = 0;
        let mut episode = || {
            let (mut total, mut weight) = (0.0, 1.0);
            let (_, last) = simulator.walk(&actor, horizon - 1, &mut random, |step| {
                total += weight * (self.state_cost[step.from] + step.cost);
                weight = fade(weight, self.discount());
            });
            // The last state visited pays its own cost, and for its move if it has one.
            total += weight * self.state_cost[last];
            if !self.is_terminal(last) {
                total += weight * simulator.step(last, &actor, &mut random).cost;
                truncated += 1;
            }
            total
        };
        let costs = Vector((0..episodes).map(|_| episode()).collect());
        Ok(Simulation { costs, truncated, horizon, seed })
    }

    /// A horizon beyond which costs hardly count.
    pub(crate) fn horizon(&self) -> usize {
        self.criterion.steps_until(1e-6).clamp(2.0, 10_000.0) as usize
    }
}
