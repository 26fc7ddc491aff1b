//! Exact answers: values, gradients, optima and landscapes.

mod basins;
mod bellman;
mod chain;
mod components;
mod evaluate;
mod inspect;
mod krylov;
mod landscape;
mod optimum;
mod sensitivity;
mod slice;
mod suggest;
mod surface;

pub(crate) use bellman::Bellman;
pub(crate) use chain::{Chain, Linear};
pub use evaluate::Evaluation;
pub use landscape::Landscape;
pub(crate) use landscape::{Survey, landscape_options};
pub use optimum::Solution;
pub(crate) use optimum::solve_options;
pub(crate) use slice::{Axis, Slice};
pub(crate) use surface::{Gradient, PolicySpace, Surface};
