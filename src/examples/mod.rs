//! Built-in models. To add one, write its file and list it in [`EXAMPLES`].

mod bandits;
mod cliffwalk;
mod garnet;
mod grid;
mod inventory;
mod machine;
mod portfolio;

use std::sync::LazyLock;

use serde_json::{Value, json};

use crate::error::Result;
use crate::mdp::{Builder, Model};
use crate::settings::{self, Domain, Entry, Parameter, Registered, Settings};

type Example = Registered<fn(&Settings) -> Result<Builder>>;

pub(crate) static EXAMPLES: LazyLock<Vec<Example>> = LazyLock::new(|| {
    vec![
        bandits::register_two_armed(),
        bandits::register_tight_bound(),
        portfolio::register(),
        machine::register(),
        inventory::register(),
        cliffwalk::register(),
        garnet::register(),
    ]
});

/// An example's entry: its own `parameters`, and the discount.
fn entry(
    name: &'static str,
    label: &'static str,
    summary: &'static str,
    discount: f64,
    mut parameters: Vec<Parameter>,
) -> Entry {
    parameters
        .push(Parameter::new("discount", Domain::DISCOUNT, "The discount γ.").default(discount));
    Entry { name, label, summary, parameters }
}

impl Model {
    /// A built-in model, such as `"bandit"`, `"cliffwalk"` or `"garnet"`.
    pub fn example(name: &str, options: &Value) -> Result<Self> {
        let Example { entry, build } = settings::find(&EXAMPLES, "example", &json!(name))?;
        let builder = build(&entry.read(options)?)?;
        Builder { name: Some(entry.label.into()), ..builder }.build()
    }
}
