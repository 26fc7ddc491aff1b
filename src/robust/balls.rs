//! The set of Chen and Huang: a ball of one radius around each state's rows, or around each action's.

use std::sync::Arc;

use super::basis::{self, Basis, Recipe};
use super::distance::{self, distances};
use super::{AmbiguitySet, BoundSet, Registration, Robust};
use crate::capability::Capability;
use crate::error::Result;
use crate::limits;
use crate::mdp::Model;
use crate::settings::{Domain, Entry, Settings, choices, settings};

choices! {
    /// Which rows of probabilities share the radius of an ambiguity set.
    pub enum Rectangularity {
        /// s-rectangular: one ball covers all of a state's actions.
        State = "s",
        /// (s,a)-rectangular: each action has a ball of its own.
        StateAction = "sa",
    }
}

const fn size(slider: [f64; 2]) -> Domain {
    Domain::interval([0.0, 1e100], [false, false], slider)
}

settings! {
    struct BallSettings {
        /// How far the probabilities may move.
        radius: f64 = size([0.0, 1.0]).required(0.2).label("Radius"),
        /// How that is measured.
        distance: distance::Registration =
            Domain::captioned(distances().map(|each| (each.name, each.label)))
                .required("l1")
                .label("Distance"),
        /// With "sa" each action has its own ball. With "s" a state's actions share one.
        rectangular: Rectangularity =
            Domain::captioned([("s", "per state (s)"), ("sa", "per action (s,a)")])
                .required("s")
                .label("Budget"),
        /// The weight on entropy. By default 0.
        tau: Option<f64> = size([0.0, 0.5]).optional().suggest(0.1).label("τ"),
        /// Kernels to mix, in place of free rows. The radius then applies to their weights.
        basis: Option<Recipe> = Domain::data(basis::TYPESCRIPT).optional(),
    }
}

pub(super) fn register() -> Registration {
    let entry = Entry {
        name: "robust",
        label: "Robust",
        summary: "The expected cost under the worst transition probabilities near the model's.",
        parameters: BallSettings::parameters(),
    };
    Registration { entry, capabilities: &[Capability::Ball, Capability::Entropy], build }
}

fn build(settings: &Settings) -> Result<Robust> {
    let BallSettings { radius, distance, rectangular, tau, basis } = settings.read()?;
    let balls = Balls { distance, shared: rectangular == Rectangularity::State, radius, basis };
    Ok(Robust { set: Arc::new(balls), tau: tau.unwrap_or(0.0) })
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
