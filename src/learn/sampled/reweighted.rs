//! Algorithm 2 of Huang et al.: weights each sample by w(s), in place of a product of ξ.
//!
//! `printed.rs` has the paper's estimate, and `counted.rs` the default one.

use super::{Estimator, actor};
use crate::learn::{Algorithm, Method, Needs};

pub(in crate::learn) fn register() -> Algorithm {
    let summary = "After Algorithm 2 of Huang et al. As printed, it weights each step by the state's \
        correction w. By default it follows the exact gradient of the batch's counts.";
    Algorithm {
        entry: actor::entry("reweighted-actor-critic", "Reweighted actor-critic", summary),
        build: Method::Learner(Needs::Risk, |setup| actor::start(setup, Estimator::Reweighted)),
    }
}
