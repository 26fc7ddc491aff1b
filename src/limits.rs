//! The stated limits on every size that costs memory or time. `docs/formats.md` lists them.

use crate::error::{Error, Result, readable};

pub(crate) struct Limit {
    pub(crate) what: &'static str,
    pub(crate) most: usize,
}

pub(crate) const FILE_BYTES: Limit = Limit { what: "bytes of text", most: 500_000_000 };
pub(crate) const ARRAY_BYTES: Limit = Limit { what: "bytes in one array", most: 1_000_000_000 };
pub(crate) const ARRAYS: Limit = Limit { what: "arrays in a file", most: 1000 };
pub(crate) const STATES: Limit = Limit { what: "states", most: 2_000_000 };
pub(crate) const OUTCOMES: Limit = Limit { what: "outcomes", most: 8_000_000 };
pub(crate) const POLICY_ENTRIES: Limit = Limit { what: "states × actions", most: 20_000_000 };
pub(crate) const HORIZON: Limit = Limit { what: "decisions in the horizon", most: 1_000_000 };
pub(crate) const TIMED_STATES: Limit = Limit { what: "states × horizon", most: 30_000_000 };
pub(crate) const TIMED_OUTCOMES: Limit = Limit { what: "outcomes × horizon", most: 4_000_000_000 };
pub(crate) const PLAN_ENTRIES: Limit =
    Limit { what: "state-action pairs × horizon for a plan that may randomise", most: 60_000_000 };
pub(crate) const TOTAL_OUTCOMES: Limit =
    Limit { what: "outcomes × horizon for the risk of the total", most: 200_000_000 };
pub(crate) const UNSEEN_OUTCOMES: Limit = Limit {
    what: r#"state-action pairs × states for unseen: "anywhere" ("listed" has no such limit)"#,
    most: 8_000_000,
};
pub(crate) const NAMES: Limit = Limit { what: "names in the formulas", most: 200 };
pub(crate) const VARIABLE_VALUES: Limit =
    Limit { what: "values of an action or a noise", most: 100_000 };
// Formulas can go on for ever, and are refused only when they get this far. That should take a second.
pub(crate) const FORMULA_STATES: Limit = Limit { what: "states", most: 500_000 };
pub(crate) const FORMULA_OUTCOMES: Limit = Limit { what: "outcomes", most: 4_000_000 };
pub(crate) const FORMULA_WORK: Limit = Limit { what: "operations to compute", most: 250_000_000 };
pub(crate) const LANDSCAPE_CELLS: Limit = Limit { what: "landscape cells", most: 251_001 };
pub(crate) const LANDSCAPE_WORK: Limit =
    Limit { what: "landscape cells × outcomes", most: 500_000_000 };
pub(crate) const SIMULATED_STEPS: Limit = Limit { what: "episodes × horizon", most: 500_000_000 };
pub(crate) const BASIS_KERNELS: Limit = Limit { what: "basis kernels", most: 1000 };
pub(crate) const BASIS_ENTRIES: Limit =
    Limit { what: "basis kernels × outcomes", most: 40_000_000 };
pub(crate) const BASIS_ACTIONS: Limit =
    Limit { what: "actions in a state for an s-rectangular basis", most: 32 };
pub(crate) const FEATURE_ENTRIES: Limit =
    Limit { what: "features × state-action pairs", most: 40_000_000 };
pub(crate) const NEURAL_STATES: Limit = Limit { what: "states for the networks", most: 20_000 };
pub(crate) const PERIOD_OUTCOMES: Limit =
    Limit { what: "outcomes over all periods for this learner", most: 4_000_000 };
pub(crate) const SEARCH_WORK: Limit =
    Limit { what: "starts × iterations × outcomes", most: 2_000_000_000 };
pub(crate) const ITERATIONS: Limit = Limit { what: "iterations in one call", most: 1_000_000 };

/// The longest text that is written for JavaScript. Node and Chrome hold no longer string.
#[cfg(feature = "wasm")]
pub(crate) const WRITTEN_BYTES: usize = (1 << 29) - 24;

/// Costs up to this size can be summed over any horizon and squared without overflow.
pub(crate) const LARGEST_COST: f64 = 1e100;

impl Limit {
    /// Refuses the product of `factors` if it is past the limit.
    pub(crate) fn check(&self, factors: &[usize]) -> Result<()> {
        let size: f64 = factors.iter().map(|&factor| factor as f64).product();
        if size <= self.most as f64 {
            return Ok(());
        }
        let (what, most) = (self.what, self.most);
        Err(Error::Limit(format!("too many {what}: {}, and the limit is {most}", readable(size))))
    }
}
