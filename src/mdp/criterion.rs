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

    /// What an amount adds up to if it is met at every step. In particular, this turns a Bellman
    /// residual into a bound on the error of the values.
    #[inline(always)]
    pub(crate) fn total(self, per_step: f64) -> f64 {
        per_step / (1.0 - self.discount())
    }

    /// The amount at every step that adds up to `total`.
    #[inline(always)]
    pub(crate) fn per_step(self, total: f64) -> f64 {
        total * (1.0 - self.discount())
    }

    /// After this many steps, a step counts for at most `share` of the first.
    pub(crate) fn steps_until(self, share: f64) -> f64 {
        (share.ln() / self.discount().ln()).ceil()
    }
}
