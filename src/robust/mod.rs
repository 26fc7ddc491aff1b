//! Ambiguity sets: the kernels that an adversary may choose in place of the model's.
//!
//! Robust objectives are V(s) = C(s) + max over x of Σ_a π(a|s) (x_a · z + τ ln π(a|s)), where x
//! ranges over the set. To add a kind of set, write a file like `balls.rs` and list it in [`sets`].

mod ambiguity;
mod ascent;
mod balls;
mod basis;
mod best_policy;
mod confidence;
mod distance;
mod entropy;
mod intervals;
mod saddle;
#[cfg(test)]
mod tests;

use std::sync::Arc;

pub(crate) use self::ambiguity::Ambiguity;
pub use self::balls::Rectangularity;
use self::basis::Basis;
pub(crate) use self::basis::draw_kernels;
pub(crate) use self::confidence::Confidence;
pub use self::confidence::Unseen;
use self::distance::Distance;
pub(crate) use self::entropy::{entropy, soft_minimum};
use crate::capability::Capability;
use crate::error::Result;
use crate::mdp::Model;
use crate::settings::{Entry, Settings};

/// A kind of set: its parameters, what it can do, and how it is made.
pub(crate) struct Registration {
    pub(crate) entry: Entry,
    pub(crate) capabilities: &'static [Capability],
    pub(crate) build: fn(&Settings) -> Result<Robust>,
}

pub(crate) fn sets() -> Vec<Registration> {
    vec![balls::register(), intervals::register(), confidence::register()]
}

/// A robust objective, before it meets a model.
#[derive(Clone)]
pub(crate) struct Robust {
    set: Arc<dyn AmbiguitySet>,
    /// τ, the weight on entropy.
    pub(crate) tau: f64,
}

impl Robust {
    /// The model on which the game is played. It has the states and choices of `model`, and may have
    /// other outcomes.
    pub(crate) fn prepare(&self, model: &Model) -> Result<Model> {
        self.set.prepare(model)
    }

    pub(crate) fn confidence(&self) -> Option<&Confidence> {
        self.set.confidence()
    }
}

/// A set as the caller describes it.
trait AmbiguitySet: Send + Sync {
    /// As [`Robust::prepare`]. A model that has been prepared must come back unchanged.
    fn prepare(&self, model: &Model) -> Result<Model> {
        Ok(model.clone())
    }

    /// The set around each row of a prepared `model`. It is an error if the model lacks what the set needs.
    fn bind(&self, model: &Model) -> Result<BoundSet>;

    /// Its settings, if it is made from counts.
    fn confidence(&self) -> Option<&Confidence> {
        None
    }
}

/// A set on one model. It may differ from row to row: by its radius, or through a distance that
/// keeps data of its own for each outcome.
struct BoundSet {
    distance: Box<dyn Distance>,
    /// Whether one ball covers all of a state's actions: s-rectangularity.
    shared: bool,
    /// By choice. A ball that a state's actions share has the radius of the first.
    radii: Vec<f64>,
    /// Kernels to mix. If there are any, the balls are around their weights.
    basis: Option<Basis>,
}
