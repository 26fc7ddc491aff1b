//! How the costs of an episode's steps add up to its total.
//!
//! Whatever depends on how long an episode lasts, such as an error bound, asks the criterion.

#[derive(Debug, Clone, Copy)]
pub(crate) enum Criterion {
    /// Each step counts γ times as much as the one before, for some γ below 1, and there is no last step.
    Discounted(f64),
}

impl Criterion {
    /// γ, the factor on the value of the next state.
    #[inline(always)]
    pub(crate) fn discount(self) -> f64 {
        let Self::Discounted(discount) = self;
        discount
    }

    /// The discounted sum of `per_step` over all steps. In particular, this turns a Bellman
    /// residual into a bound on the error of the values.
    #[inline(always)]
    pub(crate) fn total(self, per_step: f64) -> f64 {
        per_step / (1.0 - self.discount())
    }

    /// The inverse of [`total`](Self::total).
    #[inline(always)]
    pub(crate) fn per_step(self, total: f64) -> f64 {
        total * (1.0 - self.discount())
    }

    /// The number of steps after which the discount factor γᵗ is at most `share`.
    pub(crate) fn steps_until(self, share: f64) -> f64 {
        (share.ln() / self.discount().ln()).ceil()
    }
}
