//! Machine replacement. In expectation it is cheapest to keep running a worn machine, but a
//! risk-averse owner services it.

use super::{Example, entry};
use crate::error::Result;
use crate::mdp::{Builder, Names};
use crate::settings::Settings;

pub(super) fn register() -> Example {
    let summary = "Run a wearing machine on, or pay to service it before it breaks down.";
    Example { entry: entry("machine", "Machine replacement", summary, 0.9, vec![]), build }
}

fn build(discount: f64, _: &Settings) -> Result<Builder> {
    let states = Names::declare("states", ["new", "worn", "failing", "broken"])?;
    let actions = Names::declare("actions", ["run", "service", "replace"])?;
    let ([new, worn, failing, broken], [run, service, replace]) = ([0, 1, 2, 3], [0, 1, 2]);
    let mut model = Builder::new(discount, states, actions);
    model.start[new] = 1.0;
    model.state_cost[broken] = 10.0;
    model.add(new, run, new, 0.7, 0.0);
    model.add(new, run, worn, 0.3, 0.0);
    model.add(worn, run, worn, 0.75, 0.0);
    model.add(worn, run, failing, 0.2, 0.0);
    model.add(worn, run, broken, 0.05, 0.0);
    model.add(worn, service, new, 1.0, 4.0);
    model.add(failing, run, failing, 0.9, 0.0);
    model.add(failing, run, broken, 0.1, 0.0);
    model.add(failing, service, new, 1.0, 6.0);
    model.add(broken, replace, new, 1.0, 5.0);
    Ok(model)
}
