//! Ambiguity sets: the kernels within some distance of the model's, one distance to a file.
//!
//! Robust objectives are V(s) = C(s) + max over x of Σ_a π(a|s) (x_a · z + τ ln π(a|s)), where x
//! ranges over the set. To add a distance, write its file and list it in [`DISTANCES`].

mod ambiguity;
mod ascent;
mod basis;
mod entropy;
mod equilibrium;
mod kl;
mod l1;
mod l2;
mod linf;
mod root;
mod saddle;
mod smooth;
#[cfg(all(test, not(target_arch = "wasm32")))]
mod tests;

use std::ops::Range;
use std::sync::Arc;

pub(crate) use self::ambiguity::Ambiguity;
use self::basis::Recipe;
pub(crate) use self::basis::draw_kernels;
pub(crate) use self::entropy::{entropy, soft_minimum};
use crate::error::Result;
use crate::settings::{Domain, Entry, Parameter, Settings};

type NewDistance = fn() -> Box<dyn Distance>;

const DISTANCES: [(&str, &str, NewDistance); 4] = [
    ("l1", "L1", || Box::<l1::L1>::default()),
    ("l2", "L2", || Box::<smooth::Smooth<l2::L2>>::default()),
    ("linf", "L∞", || Box::<linf::Linf>::default()),
    ("kl", "KL", || Box::<smooth::Smooth<kl::Kl>>::default()),
];

/// Rows of probabilities that may move from `nominal` by `radius` in all. The radius is positive.
#[derive(Clone, Copy)]
struct Ball<'a> {
    /// Where each row begins, and the last one ends, from any origin.
    boundaries: &'a [u32],
    nominal: &'a [f64],
    radius: f64,
}

impl Ball<'_> {
    fn row(&self, row: usize) -> Range<usize> {
        let first = self.boundaries[0];
        (self.boundaries[row] - first) as usize..(self.boundaries[row + 1] - first) as usize
    }

    fn rows(&self) -> impl ExactSizeIterator<Item = Range<usize>> + Clone {
        (0..self.boundaries.len() - 1).map(|row| self.row(row))
    }

    /// The ball of the same radius around one of the rows.
    fn only(&self, row: usize) -> Self {
        let (boundaries, nominal) = (&self.boundaries[row..row + 2], &self.nominal[self.row(row)]);
        Self { boundaries, nominal, radius: self.radius }
    }
}

/// What is left over from a best response.
#[derive(Clone, Copy, Default)]
pub(crate) struct Response {
    /// The radius that the played rows had no use for.
    spare: f64,
    /// Whether another split of the radius among the rows does just as well.
    torn: bool,
}

/// Implementations own their scratch space.
trait Distance {
    /// Writes the point of `ball` that maximises Σ_a share_a x_a · worth. A row whose share is 0
    /// stays nominal, and its worths are not read.
    fn worst(&mut self, ball: Ball, shares: &[f64], worth: &[f64], point: &mut [f64]) -> Response;

    /// Replaces `point` by the point of `ball` nearest to `point + step`, or by its mirror step.
    fn ascend(&mut self, ball: Ball, step: &[f64], point: &mut [f64]);

    /// How gain trades against distance in each row. There is none if the rows do not compete.
    fn frontier(&mut self) -> Option<&mut dyn equilibrium::Frontier>;

    /// About how long a step must be to cross a ball of this radius.
    fn stride(&self, radius: f64) -> f64 {
        radius
    }
}

/// A robust objective, before it meets a model.
#[derive(Clone)]
pub(crate) struct Robust {
    distance: NewDistance,
    /// Whether one ball covers all of a state's actions: s-rectangularity.
    shared: bool,
    radius: f64,
    /// τ, the weight on entropy.
    pub(crate) tau: f64,
    basis: Option<Arc<Recipe>>,
}

pub(crate) fn entry() -> Entry {
    let names = Domain::captioned(DISTANCES.map(|(name, caption, _)| (name, caption)));
    let balls = Domain::captioned([("s", "per state (s)"), ("sa", "per action (s,a)")]);
    let size = |slider| Domain::interval([0.0, 1e100], [false, false], slider);
    let rectangular =
        "With \"sa\" each action has its own ball. With \"s\" a state's actions share one.";
    let basis = "Kernels to mix, in place of free rows. The radius then applies to their weights.";
    Entry {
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
    }
}

impl Robust {
    pub(crate) fn new(settings: &Settings) -> Result<Self> {
        let named = DISTANCES.iter().find(|(name, ..)| *name == settings.word("distance"));
        Ok(Self {
            distance: named.expect("a declared choice").2,
            shared: settings.word("rectangular") == "s",
            radius: settings.number("radius"),
            tau: settings.optional_number("tau").unwrap_or(0.0),
            basis: settings.data("basis")?.map(Arc::new),
        })
    }
}
