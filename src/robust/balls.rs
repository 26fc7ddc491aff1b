//! The set of Chen and Huang: a ball of one radius around each state's rows, or around each action's.

use std::sync::Arc;

use super::basis::{self, Basis, Recipe};
use super::distance::{self, distances};
use super::{AmbiguitySet, BoundSet, Registration, Robust};
use crate::error::Result;
use crate::limits;
use crate::mdp::Model;
use crate::settings::{Domain, Entry, Parameter, Settings};

pub(super) fn register() -> Registration {
    let names = Domain::captioned(distances().map(|each| (each.name, each.label)));
    let balls = Domain::captioned([("s", "per state (s)"), ("sa", "per action (s,a)")]);
    let size = |slider| Domain::interval([0.0, 1e100], [false, false], slider);
    let rectangular =
        "With \"sa\" each action has its own ball. With \"s\" a state's actions share one.";
    let basis = "Kernels to mix, in place of free rows. The radius then applies to their weights.";
    let entry = Entry {
        name: "robust",
        label: "Robust",
        summary: "The expected cost under the worst transition probabilities near the model's.",
        parameters: vec![
            Parameter::new("radius", size([0.0, 1.0]), "How far the probabilities may move.")
                .label("Radius")
                .required(0.2),
            Parameter::new("distance", names, "How that is measured.")
                .label("Distance")
                .required("l1"),
            Parameter::new("rectangular", balls, rectangular).label("Budget").required("s"),
            Parameter::new("tau", size([0.0, 0.5]), "The weight on entropy. By default 0.")
                .label("τ")
                .suggest(0.1),
            Parameter::new("basis", Domain::Data { typescript: basis::TYPESCRIPT }, basis),
        ],
    };
    Registration { entry, build }
}

fn build(settings: &Settings) -> Result<Robust> {
    let named = distances().into_iter().find(|each| each.name == settings.word("distance"));
    let balls = Balls {
        distance: named.expect("a declared choice"),
        shared: settings.word("rectangular") == "s",
        radius: settings.number("radius"),
        basis: settings.data("basis")?,
    };
    Ok(Robust { set: Arc::new(balls), tau: settings.optional_number("tau").unwrap_or(0.0) })
}

struct Balls {
    distance: distance::Registration,
    shared: bool,
    radius: f64,
    basis: Option<Recipe>,
}

impl AmbiguitySet for Balls {
    fn bind(&self, model: &Model) -> Result<BoundSet> {
        let basis = self.basis.as_ref().map(|recipe| Basis::new(recipe, model)).transpose()?;
        if basis.is_some() && self.shared {
            let most = model.choices.iter().map(|choices| choices.len()).max().unwrap_or(0);
            limits::BASIS_ACTIONS.check(&[most])?;
        }
        let radii = vec![self.radius; model.action.len()];
        Ok(BoundSet { distance: (self.distance.build)(), shared: self.shared, radii, basis })
    }
}
