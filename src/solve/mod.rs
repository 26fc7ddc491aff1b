//! Exact answers: a policy's values and gradient, and the optimum.

mod action_elimination;
mod action_values;
mod adversary_iteration;
mod bellman;
mod evaluate;
mod forward;
mod gradient;
mod horizon;
mod joint_newton;
mod optimum;
mod outward;
mod policy_iteration;
mod refine;
mod search;
mod surface;
mod ties;
mod undiscounted;

pub(crate) use bellman::Bellman;
pub use evaluate::Evaluation;
pub(crate) use gradient::{Explained, Scratch};
pub(crate) use optimum::DEFAULT_TOLERANCE;
pub use optimum::Solution;
pub use refine::Shortfall;
pub(crate) use surface::{Gradient, Surface};
pub use undiscounted::{Endless, KeptBy};
