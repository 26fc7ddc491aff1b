//! Textbook problems that are written as formulas. Each system is a file in `systems/`.

use serde_json::Value;

use super::{ExampleOptions, Form, Listed, Recipe, entry};
use crate::error::Result;
use crate::formulas::{Formulas, System};
use crate::io::parse_json;
use crate::settings::{Domain, Settings, ToJson, settings};

settings! {
    struct FormulaSettings {
        /// New values for the parameters of its formulas, by name.
        parameters: Option<Value> = Domain::data("Record<string, number>").optional(),
    }
}

impl ExampleOptions {
    /// Sets a parameter of an example that is written as formulas.
    pub fn parameter(mut self, name: &str, value: f64) -> Self {
        self.0["parameters"][name] = value.to_json();
        self
    }
}

pub(crate) struct Problem {
    system: &'static str,
    horizon: Option<usize>,
}

impl Problem {
    pub(super) fn formulas(&self, discount: f64, settings: &Settings) -> Result<Formulas> {
        let system = System::read(&parse_json("system", self.system)?)?;
        let mut formulas = Formulas {
            name: None,
            discount,
            average: false,
            horizon: self.horizon,
            layout: None,
            system,
        };
        let FormulaSettings { parameters } = settings.read()?;
        parameters.iter().try_for_each(|values| formulas.set_all(values))?;
        Ok(formulas)
    }
}

fn register([name, label, summary]: [&'static str; 3], discount: f64, problem: Problem) -> Listed {
    let entry = entry(name, label, summary, discount, FormulaSettings::parameters());
    Listed { entry, build: Recipe { form: Form::Formulas(problem), rewards: false } }
}

/// Sutton and Barto, *Reinforcement Learning*, Example 4.3. A stake of 0 is allowed, as it is there.
pub(super) fn register_gambler() -> Listed {
    let summary = "Stake on a biased coin until you reach the goal or are ruined.";
    let problem = Problem { system: include_str!("systems/gambler.json"), horizon: None };
    register(["gambler", "Gambler", summary], 1.0, problem).in_rewards()
}

/// `best` says whether the latest of the `seen` candidates is the best so far. Stopping sets `seen`
/// to 0, and earns 1 if that candidate turns out to be the best of all.
pub(super) fn register_secretary() -> Listed {
    let summary = "Interview candidates one by one, and stop at the best of all.";
    let problem = Problem { system: include_str!("systems/secretary.json"), horizon: None };
    register(["secretary", "Secretary", summary], 1.0, problem).in_rewards()
}

/// A fixed cost for each order makes an (s, S) rule optimal in every period.
pub(super) fn register_inventory() -> Listed {
    let summary = "Stock a shop for a season of 12 weeks. The best rule is (s, S) in each.";
    let problem = Problem { system: include_str!("systems/inventory.json"), horizon: Some(12) };
    register(["seasonal-inventory", "Seasonal inventory", summary], 1.0, problem)
}

/// Control of the service rate. A customer who finds the queue full is turned away.
pub(super) fn register_queue() -> Listed {
    let summary = "Serve slowly, or pay to serve fast once the queue is long.";
    let problem = Problem { system: include_str!("systems/queue.json"), horizon: None };
    register(["queue", "Queue", summary], 0.95, problem)
}

/// The cost is the cap less the money that is left after ten bets.
pub(super) fn register_betting() -> Listed {
    let summary = "Ten bets at good odds. The more cautious the player, the smaller the stakes.";
    let problem = Problem { system: include_str!("systems/betting.json"), horizon: Some(10) };
    register(["betting", "Betting game", summary], 1.0, problem)
}
