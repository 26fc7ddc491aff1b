//! One investment with three choices, so that the whole landscape is a triangle. Gains are
//! negative costs.

use super::{Example, entry};
use crate::error::Result;
use crate::mdp::{Builder, Names};
use crate::settings::Settings;

pub(super) fn register() -> Example {
    let summary = "Cash, bonds or stocks. The whole landscape is one triangle.";
    Example { entry: entry("portfolio", "Portfolio", summary, 0.9, vec![]), build }
}

fn build(discount: f64, _: &Settings) -> Result<Builder> {
    let states = Names::declare("states", ["invest", "boom", "gain", "flat", "dip", "crash"])?;
    let actions = Names::declare("actions", ["stocks", "bonds", "cash"])?;
    let ([invest, boom, gain, flat, dip, crash], [stocks, bonds, cash]) =
        ([0, 1, 2, 3, 4, 5], [0, 1, 2]);
    let mut model = Builder::new(discount, states, actions);
    model.start[invest] = 1.0;
    model.state_cost = vec![0.0, -10.0, -4.0, -1.0, 3.0, 20.0];
    model.add(invest, stocks, boom, 0.85, 0.0);
    model.add(invest, stocks, crash, 0.15, 0.0);
    model.add(invest, bonds, gain, 0.85, 0.0);
    model.add(invest, bonds, dip, 0.15, 0.0);
    model.add(invest, cash, flat, 1.0, 0.0);
    Ok(model)
}
