//! The algorithms of Chen and Huang.

use serde::Serialize;
use tsify::Tsify;

use super::Algorithm;

pub(super) fn algorithms() -> Vec<Algorithm> {
    vec![]
}

/// How the game between the policy and the adversary stands.
#[derive(Debug, Clone, Serialize, Tsify)]
#[non_exhaustive]
pub struct Game {}
