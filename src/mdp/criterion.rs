//! How the costs of an episode's steps add up to its total.
//!
//! Whatever depends on how long an episode lasts, such as an error bound, asks the criterion.

use crate::arrays::times;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Criterion {
    /// Each step counts γ times as much as the one before, for some γ below 1, and there is no last step.
    Discounted(f64),
    /// Every step counts in full, and there is no last step. A value is the limit of the discounted
    /// one as γ rises to 1, and may be infinite.
    Undiscounted,
    /// An episode ends after at most `horizon` decisions. The discount may be 1.
    Finite { discount: f64, horizon: usize },
    /// The long-run average cost of a step: the limit of (1 − γ) times the discounted value as γ rises to 1.
    Average,
}

impl Criterion {
    pub(crate) fn new(discount: f64, horizon: Option<usize>) -> Self {
        match horizon {
            Some(horizon) => Self::Finite { discount, horizon },
            None if discount < 1.0 => Self::Discounted(discount),
            None => Self::Undiscounted,
        }
    }

    /// γ, the factor on the value of the next state.
    #[inline(always)]
    pub(crate) fn discount(self) -> f64 {
        match self {
            Self::Discounted(discount) | Self::Finite { discount, .. } => discount,
            Self::Undiscounted | Self::Average => 1.0,
        }
    }

    /// The number of decisions, if it is limited.
    pub(crate) fn horizon(self) -> Option<usize> {
        match self {
            Self::Finite { horizon, .. } => Some(horizon),
            Self::Discounted(_) | Self::Undiscounted | Self::Average => None,
        }
    }

    /// The value of paying `per_step` in every step. In particular, this turns a Bellman
    /// residual into a bound on the error of the values. Without a discount or a horizon it is infinite.
    #[inline(always)]
    pub(crate) fn total(self, per_step: f64) -> f64 {
        match self {
            Self::Discounted(discount) => per_step / (1.0 - discount),
            Self::Undiscounted => times(per_step, f64::INFINITY),
            Self::Average => per_step,
            Self::Finite { discount: 1.0, horizon } => per_step * horizon as f64,
            Self::Finite { discount, horizon } => {
                per_step * (1.0 - discount.powi(horizon as i32)) / (1.0 - discount)
            }
        }
    }

    /// The inverse of [`total`](Self::total).
    #[inline(always)]
    pub(crate) fn per_step(self, total: f64) -> f64 {
        match self {
            Self::Finite { .. } | Self::Average => total / self.total(1.0),
            Self::Discounted(_) | Self::Undiscounted => times(total, 1.0 - self.discount()),
        }
    }

    /// The number of steps after which the discount factor γᵗ is at most `share`, or time has run out.
    pub(crate) fn steps_until(self, share: f64) -> f64 {
        let faded = match self.discount() {
            1.0 => f64::INFINITY,
            discount => (share.ln() / discount.ln()).ceil(),
        };
        self.horizon().map_or(faded, |horizon| faded.min(horizon as f64))
    }
}
