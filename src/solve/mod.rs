//! Exact answers: values, gradients, optima and landscapes.

mod basins;
mod bellman;
mod certificate;
mod chain;
mod check;
mod components;
mod diagnosis;
mod duel;
mod evaluate;
mod inspect;
mod iteration;
mod krylov;
mod landscape;
mod moments;
mod optimum;
mod screen;
mod sensitivity;
mod slice;
mod span;
mod sprint;
mod suggest;
mod surface;
#[cfg(test)]
mod tests;

pub(crate) use bellman::Bellman;
pub use certificate::Certificate;
pub(crate) use certificate::{Certifier, certify_options};
pub use diagnosis::{Cause, Diagnosis};
pub(crate) use duel::DuelOptions;
pub use evaluate::Evaluation;
pub use landscape::Landscape;
pub(crate) use landscape::{Survey, landscape_options};
pub use optimum::Solution;
pub(crate) use optimum::solve_options;
pub(crate) use slice::{Axis, Slice};
pub(crate) use surface::{Gradient, PolicySpace, Surface};
