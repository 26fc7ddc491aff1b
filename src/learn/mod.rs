//! Policy gradient methods, one to a file. To add one, write its file and list it in [`ALGORITHMS`].
//!
//! A learner takes one step and returns, so the caller owns the loop.

mod adam;
mod descent;
mod natural_gradient;
mod neural;
mod path;
mod projected_gradient;
mod robust;
mod run;
mod softmax_gradient;

use std::sync::LazyLock;

pub use robust::Game;
pub use run::{Progress, Run};

use crate::error::Result;
use crate::mdp::{Model, Random, policy_parameter};
use crate::objective::Objective;
use crate::settings::{Entry, Parameter, Registered, Settings};

pub(crate) static ALGORITHMS: LazyLock<Vec<Algorithm>> = LazyLock::new(|| {
    let mut all = vec![
        projected_gradient::register(),
        softmax_gradient::register(),
        natural_gradient::register(),
    ];
    all.extend(neural::algorithms());
    all.extend(robust::algorithms());
    all
});

pub(crate) type Algorithm = Registered<Method>;

pub(crate) enum Method {
    /// A rule for following the exact gradient, which also works within a slice.
    Descent(&'static dyn descent::Rule),
    /// Any other learner.
    Learner(fn(Setup) -> Result<Box<dyn Learner>>),
}

/// What a learner starts from.
pub(crate) struct Setup<'a> {
    model: &'a Model,
    objective: &'a Objective,
    settings: &'a Settings,
    /// By choice.
    policy: Vec<f64>,
    random: Random,
}

pub(crate) trait Learner {
    /// One iteration. It depends only on the set-up and on how many came before.
    fn step(&mut self);

    /// By choice.
    fn policy(&self) -> &[f64];

    /// Fills in what only this learner knows.
    fn report(&self, _progress: &mut Progress) {}
}

/// An algorithm's entry: its own `parameters`, and those that every algorithm takes.
fn entry(
    name: &'static str,
    label: &'static str,
    summary: &'static str,
    mut parameters: Vec<Parameter>,
) -> Entry {
    parameters.push(policy_parameter("The policy to start from. By default, uniform."));
    parameters.push(Parameter::seed());
    Entry { name, label, summary, parameters }
}

/// The logits of a policy. A row with a zero, which has no logit, is first mixed with 1e-6 of uniform.
fn logits(rows: &crate::arrays::Ranges, policy: &[f64]) -> Vec<f64> {
    let row_logits = |row: std::ops::Range<usize>| {
        let mix = if policy[row.clone()].contains(&0.0) { 1e-6 } else { 0.0 };
        let even = 1.0 / row.len() as f64;
        policy[row].iter().map(move |share| ((1.0 - mix) * share + mix * even).ln())
    };
    rows.iter().flat_map(row_logits).collect()
}
