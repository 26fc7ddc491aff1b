//! The discounted total cost of sampled episodes.

use serde::Serialize;
use serde_json::Value;
use tsify::Tsify;

use super::{Model, Sampler, Simulator, seeded};
use crate::arrays::Vector;
use crate::error::Result;
use crate::limits;
use crate::settings::{Domain, Entry, Parameter};

#[derive(Debug, Clone, Serialize, Tsify)]
#[non_exhaustive]
pub struct Simulation {
    /// The discounted total cost of each episode.
    pub costs: Vector,
    /// How many episodes the horizon cut short.
    pub truncated: usize,
    pub horizon: usize,
    pub seed: u32,
}

pub(crate) fn simulate_options() -> Entry {
    let horizon = "The most states an episode visits. By default, enough for the discount to fall \
                   to 1e-6, and at most 10,000.";
    Entry {
        name: "simulate",
        label: "Simulate",
        summary: "Samples episodes under a policy.",
        parameters: vec![
            Parameter::new("episodes", Domain::integer(1, 10_000_000), "How many to sample.")
                .default(1000),
            Parameter::new("horizon", Domain::integer(1, limits::SIMULATED_STEPS.most), horizon),
            Parameter::seed(),
        ],
    }
}

impl Model {
    /// Samples episodes under `policy`. The options are `episodes`, `horizon` and `seed`.
    pub fn simulate(&self, policy: &[Vec<f64>], options: &Value) -> Result<Simulation> {
        let settings = simulate_options().read(options)?;
        let episodes = settings.count("episodes");
        let horizon = settings.optional_number("horizon").map_or(self.horizon(), |h| h as usize);
        limits::SIMULATED_STEPS.check(&[episodes, horizon])?;
        let actor = Sampler::new(&self.choices, &self.read_policy(policy)?);
        let simulator = Simulator::new(self);
        let seed = settings.seed()?;
        let mut random = seeded(seed);

        let mut truncated = 0;
        let mut episode = || {
            let (mut state, mut total, mut weight) = (simulator.reset(&mut random), 0.0, 1.0);
            for _ in 0..horizon {
                total += weight * simulator.state_cost(state);
                if self.is_terminal(state) {
                    return total;
                }
                let step = simulator.step(actor.draw(state, &mut random), &mut random);
                total += weight * step.cost;
                weight = if weight < 1e-290 { 0.0 } else { weight * self.discount };
                state = step.to;
            }
            truncated += 1;
            total
        };
        let costs = Vector((0..episodes).map(|_| episode()).collect());
        Ok(Simulation { costs, truncated, horizon, seed })
    }

    /// A horizon beyond which costs hardly count.
    pub(crate) fn horizon(&self) -> usize {
        (1e-6_f64.ln() / self.discount.ln()).ceil().clamp(2.0, 10_000.0) as usize
    }
}
