//! Built-in models. To add one, write its file and list it in [`EXAMPLES`].

mod bandits;
mod chen_huang;
mod cliffwalk;
mod garnet;
mod grid;
mod inventory;
mod machine;
mod portfolio;
mod routes;

use std::sync::LazyLock;

use serde_json::{Value, json};

use crate::error::Result;
use crate::mdp::{Builder, Model, Names};
use crate::settings::{self, Domain, Entry, Parameter, Registered, Settings, builder, settings};

/// An example is built from the discount and its own settings.
type Example = Registered<fn(f64, &Settings) -> Result<Builder>>;

builder! {
    /// The options of [`Model::example`].
    ///
    /// Every example takes `discount` and `horizon`. `"cliffwalk"` also takes `slip`, `rows` and `columns`, and
    /// `"garnet"` takes `states`, `actions`, `branching` and `seed`.
    ExampleOptions::new()
}

settings! {
    /// What every example takes.
    struct ExampleSettings(default: f64) for ExampleOptions {
        /// The discount γ.
        discount: f64 = Domain::DISCOUNT.default(default) => discount(f64),
        /// The number of decisions. By default it is the example's own, and most have none.
        horizon: Option<usize> = Domain::HORIZON.optional() => horizon(usize),
    }
}

pub(crate) static EXAMPLES: LazyLock<Vec<Example>> = LazyLock::new(|| {
    vec![
        bandits::register_two_armed(),
        bandits::register_tight_bound(),
        portfolio::register(),
        machine::register(),
        inventory::register(),
        cliffwalk::register(),
        garnet::register(),
        routes::register(),
        chen_huang::register_small(),
        chen_huang::register_large(),
    ]
});

/// An example's entry: its own `parameters`, the discount and the horizon.
fn entry(
    name: &'static str,
    label: &'static str,
    summary: &'static str,
    discount: f64,
    mut parameters: Vec<Parameter>,
) -> Entry {
    parameters.extend(ExampleSettings::parameters(discount));
    Entry { name, label, summary, parameters }
}

/// An empty model with the states s0, s1, … and actions a0, a1, …, and a uniform start.
fn numbered(discount: f64, states: usize, actions: usize) -> Result<Builder> {
    let names =
        |what, prefix, count| Names::declare(what, (0..count).map(|at| format!("{prefix}{at}")));
    let (state_names, action_names) =
        (names("states", "s", states)?, names("actions", "a", actions)?);
    let mut model = Builder::new(discount, state_names, action_names);
    model.start.fill(1.0 / states as f64);
    Ok(model)
}

impl Model {
    /// The built-in model that is called `name`, such as `"bandit"`, `"cliffwalk"` or `"garnet"`.
    /// `options` are [`ExampleOptions`], or the same as JSON.
    ///
    /// # Errors
    ///
    /// [`Error::Argument`](crate::Error::Argument) for an unknown name or option, with a list of those
    /// that exist. [`Error::Limit`](crate::Error::Limit) if the model would be too large.
    ///
    /// # Examples
    ///
    /// ```
    /// # use riskgrad::*;
    /// let garnet = Model::example("garnet", &ExampleOptions::new().states(100).seed(7))?;
    /// assert_eq!(garnet.states().len(), 100);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn example(name: &str, options: &Value) -> Result<Self> {
        let Example { entry, build } = settings::find(&EXAMPLES, "example", &json!(name))?;
        let settings = entry.check(options)?;
        let ExampleSettings { discount, horizon } = settings.read()?;
        let builder = build(discount, &settings)?;
        let horizon = horizon.or(builder.horizon);
        Builder { name: Some(entry.label.into()), horizon, ..builder }.build()
    }
}
