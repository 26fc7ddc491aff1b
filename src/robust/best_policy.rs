//! The best policy in one state, by the method that suits how the set ties its actions together.

use super::ambiguity::{Ambiguity, worst_weights};
use super::entropy::soft_minimum;
use super::saddle;
use crate::adversary::{Adversary, Minimum};
use crate::arrays::{dot_in_pairs, position_of_least};
use crate::mdp::StateChoices;

/// An action that is this many times τ above the best has a share that rounds to 0.
const NEGLIGIBLE: f64 = 750.0;

impl Ambiguity {
    /// This is [`Adversary::best_policy`].
    pub(super) fn minimise(
        &mut self,
        here: StateChoices,
        worth: &[f64],
        policy: &mut [f64],
        weights: &mut [f64],
    ) -> Minimum {
        if let [only] = policy {
            *only = 1.0;
            return Minimum { value: self.respond(here, policy, worth, weights), gap: 0.0 };
        }
        if self.shared && self.basis.is_some() {
            let floor = self.best_against_basis(here, worth, policy);
            let value = self.respond(here, policy, worth, weights);
            return Minimum { value, gap: (value - floor).max(0.0) };
        }
        let ball = self.ball(here);
        if let (true, Some(frontier)) = (self.shares_ball(here), self.distance.frontier()) {
            // Against L1 many kernels are worst for the best policy. Only the equilibrium's gives
            // the derivative of the state's value, which Newton's method on the values needs.
            let gap = self.equilibrium.find(frontier, (ball, worth), self.tau, policy, weights);
            return Minimum { value: self.weigh(here, policy, worth, weights), gap };
        }
        Minimum { value: self.best_apart(here, worth, policy, weights), gap: 0.0 }
    }

    /// The best policy when each action has its own ball. Returns the state's value.
    fn best_apart(
        &mut self,
        here: StateChoices,
        worth: &[f64],
        policy: &mut [f64],
        weights: &mut [f64],
    ) -> f64 {
        let mut worths = std::mem::take(&mut self.by_choice);
        worths.clear();
        worths.extend(
            here.rows().map(|row| dot_in_pairs(&here.probability[row.clone()], &worth[row])),
        );
        // Without a basis the adversary only raises a worth, so an action that starts too far above
        // the best is out.
        let (leader, mut least) = (position_of_least(&worths), f64::INFINITY);
        for choice in (leader..worths.len()).chain(0..leader) {
            let is_out = self.basis.is_none() && worths[choice] - least >= NEGLIGIBLE * self.tau;
            worths[choice] = match is_out {
                true => f64::INFINITY,
                false => self.worst_row(here, choice, self.radius(here, choice), worth, weights),
            };
            least = if worths[choice] < least { worths[choice] } else { least };
        }
        soft_minimum(self.tau, &worths, policy);
        self.by_choice = worths;
        if self.tau == 0.0 { least } else { self.weigh(here, policy, worth, weights) }
    }

    /// The best policy when one mix of the basis serves all actions. Returns a lower bound on the
    /// state's value.
    fn best_against_basis(&mut self, here: StateChoices, worth: &[f64], policy: &mut [f64]) -> f64 {
        let (radius, basis) = (self.radius(here, 0), self.basis.as_ref().expect("a basis"));
        let [payoff, weights, entries] = &mut self.by_kernel;
        let payoffs = basis.payoffs(here, worth, entries);
        saddle::best_policy(self.tau, policy, |policy, worths| {
            payoff.clear();
            payoff.extend(
                payoffs.columns().into_iter().map(|column| column.dot(&ndarray::aview1(policy))),
            );
            worst_weights(&mut *self.distance, basis, radius, payoff, weights);
            for (worth, row) in worths.iter_mut().zip(payoffs.rows()) {
                *worth = row.dot(&ndarray::aview1(weights));
            }
        })
    }
}
