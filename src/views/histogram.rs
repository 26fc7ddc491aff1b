//! The total costs of simulated episodes, in bars.

use serde::Serialize;
use serde_json::{Value, json};

use crate::arrays::extent;
use crate::error::Result;
use crate::mdp::{Model, Policy, Simulation};
use crate::objective::Objective;
use crate::risk::Risk;

/// The least cost is in the middle of the first bar, and the greatest in the middle of the last.
const BARS: usize = 31;
/// The length of an episode at a discount of 0.97.
const LONG_EPISODE: usize = 454;

#[derive(Serialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
pub(crate) struct HistogramBar {
    from: f64,
    to: f64,
    share: f64,
}

#[derive(Serialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
pub(crate) struct Histogram {
    /// Empty bars are left out.
    bars: Vec<HistogramBar>,
    episodes: usize,
    /// How many of them were cut short, after `horizon` steps.
    truncated: usize,
    horizon: usize,
    mean: f64,
    /// The objective's risk measure, if it has one, applied once to the total.
    risk: Option<f64>,
}

impl Model {
    /// Simulates `policy`, and bins the total costs. The only option is `seed`. A discount near 1
    /// makes episodes long, so fewer are sampled then.
    pub(crate) fn histogram(
        &self,
        objective: &Objective,
        policy: Policy,
        options: &Value,
    ) -> Result<Histogram> {
        self.require_episodes("the total")?;
        let episodes = if self.longest_episode() > LONG_EPISODE { 500 } else { 4000 };
        let options = json!({ "episodes": episodes, "seed": options["seed"] });
        let Simulation { costs, truncated, horizon, .. } = self.simulate(policy, &options)?;
        let (least, most) = extent(&costs);
        let size = if least == 0.0 && most == 0.0 { 1.0 } else { most.max(-least) };
        let is_spread = most - least > 1e-4 * size;
        let width = if is_spread { (most - least) / (BARS - 1) as f64 } else { size / 100.0 };
        let mut counts = [0.0; BARS];
        for cost in costs.iter() {
            counts[(((cost - least) / width + 0.5) as usize).min(BARS - 1)] += 1.0;
        }
        let bar = |(at, count): (usize, f64)| HistogramBar {
            from: least + (at as f64 - 0.5) * width,
            to: least + (at as f64 + 0.5) * width,
            share: count / episodes as f64,
        };
        let shares = vec![1.0 / episodes as f64; episodes];
        let risk = objective.measure("").ok().map(|measure| Risk::of(&**measure, &shares, &costs));
        Ok(Histogram {
            bars: counts
                .into_iter()
                .enumerate()
                .filter(|&(_, count)| count > 0.0)
                .map(bar)
                .collect(),
            episodes,
            truncated,
            horizon,
            mean: costs.iter().sum::<f64>() / episodes as f64,
            risk: risk.transpose()?.map(|risk| risk.value),
        })
    }
}
