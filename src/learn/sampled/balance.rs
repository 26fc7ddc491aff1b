//! Eq. 12 of Huang et al. on one batch: the w for which L(w, f) = 0 for every test function f.
//!
//! It is enough to take for f the indicator of each state j. With a sample at time t weighted by
//! γᵗ, so that the samples follow the discounted distribution, that gives one linear equation each:
//!
//! γ Σ γᵗ (w(s) ξ − w(j)) + starts(j) (1 − w(j)) = 0, summed over the moves s → j.
//!
//! Padding a finished episode with self-loops adds only terms that are 0.

use crate::arrays::ratio;
use crate::learn::surrogate;
use crate::linear::{Chain, Linear};
use crate::mdp::Experience;

/// ŵ by state, and 0 where no episode went. `reweighting` is ξ̂ by outcome. It must average 1 over
/// each state's weighted samples, which makes the solution unique and not negative.
pub(super) fn solve(seen: &Experience, reweighting: &[f64]) -> Vec<f64> {
    let (outline, visits) = (seen.outline(), seen.visits());
    // At γ = 1 the adversary may keep the samples in a loop for ever, and then no w solves eq. 12.
    let discount = if outline.discount() < 1.0 { outline.discount() } else { surrogate::DISCOUNT };
    // In the unknowns u = visits · w, the equations are those of an occupancy: u = starts + Mᵀ u.
    let mut chain = Chain::default();
    for (state, &visits) in visits.iter().enumerate() {
        for outcome in outline.state_outcomes(state) {
            let share = ratio(seen.discounted[outcome], visits);
            chain.push(seen.to[outcome], discount * share * reweighting[outcome]);
        }
        chain.end_row();
    }
    let mut reweighted = vec![0.0; visits.len()];
    Linear::default().occupancy(&chain, &seen.starts, &mut reweighted);
    reweighted.iter().zip(visits).map(|(&reweighted, visits)| ratio(reweighted, visits)).collect()
}
