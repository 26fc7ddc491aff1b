//! The distribution of an episode's total cost, its risk, and the plans that minimise that risk.
//!
//! All costs here are discounted to time 0. `docs/total.md` describes the methods and their bounds.

mod admit;
mod atoms;
mod backward;
mod budget;
mod cut;
mod distribution;
mod entropic;
mod entropic_limit;
mod envelope;
mod episode;
mod evaluate;
mod evar;
mod forward;
mod frontier;
mod hinges;
mod law;
mod nested;
mod optimum;
mod reach;

pub(crate) use distribution::distribution_options;
pub use distribution::{Distribution, DistributionOptions};
pub(crate) use episode::Effort;
pub(crate) use evaluate::TotalRisk;
pub(crate) use frontier::Frontier;
