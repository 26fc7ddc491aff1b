//! An ambiguity set on one model, as an adversary who always answers best.

use super::basis::Basis;
use super::distance::{Ball, Distance, Response, distances, equilibrium};
use super::entropy::{entropy, soft_minimum};
use super::{BoundSet, Robust, saddle};
use crate::adversary::{Adversary, BestPolicy, Explanation, Minimum, Verdict};
use crate::arrays::{dot, largest_magnitude, position_of_least};
use crate::error::Result;
use crate::mdp::{Model, StateChoices};

/// Entropy's slope is −∞ at an unplayed action. Descent is given its slope at this share instead.
const LEAST_SHARE: f64 = 1e-9;

pub(crate) struct Ambiguity {
    pub(super) distance: Box<dyn Distance>,
    pub(super) shared: bool,
    /// By choice.
    radii: Vec<f64>,
    pub(super) largest_radius: f64,
    pub(crate) tau: f64,
    pub(super) basis: Option<Basis>,
    // Scratch space for one state.
    by_choice: Vec<f64>,
    pub(super) by_outcome: Vec<f64>,
    by_kernel: [Vec<f64>; 3],
    contenders: Vec<usize>,
}

pub(super) fn zeroed(scratch: &mut Vec<f64>, size: usize) -> &mut [f64] {
    scratch.clear();
    scratch.resize(size, 0.0);
    scratch
}

impl Ambiguity {
    pub(crate) fn new(objective: &Robust, model: &Model) -> Result<Self> {
        Ok(Self::bound(objective.set.bind(model)?, objective.tau))
    }

    /// No adversary at all: the expected cost, with the weight `tau` on entropy.
    pub(crate) fn absent(model: &Model, tau: f64) -> Self {
        let (distance, radii) = ((distances()[0].build)(), vec![0.0; model.action.len()]);
        Self::bound(BoundSet { distance, shared: false, radii, basis: None }, tau)
    }

    fn bound(BoundSet { mut distance, shared, radii, basis }: BoundSet, tau: f64) -> Self {
        let largest_radius = largest_magnitude(&radii);
        let compete = basis.is_some() || (largest_radius > 0.0 && distance.frontier().is_some());
        Self {
            distance,
            shared: shared && compete,
            radii,
            largest_radius,
            tau,
            basis,
            by_choice: Vec::new(),
            by_outcome: Vec::new(),
            by_kernel: Default::default(),
            contenders: Vec::new(),
        }
    }

    /// Whether a state's actions share one ball, so that the adversary must weigh them.
    pub(crate) fn is_shared(&self) -> bool {
        self.shared
    }

    /// The radius of one of a state's choices.
    pub(super) fn radius(&self, here: StateChoices, choice: usize) -> f64 {
        self.radii[here.first_choice + choice]
    }

    /// The ball that all of a state's choices share.
    pub(super) fn ball<'a>(&self, here: StateChoices<'a>) -> Ball<'a> {
        Ball {
            boundaries: here.boundaries,
            nominal: here.probability,
            radius: self.radius(here, 0),
        }
    }

    /// Whether the adversary must divide one radius among this state's actions.
    pub(super) fn shares_ball(&self, here: StateChoices) -> bool {
        self.shared && (self.basis.is_some() || self.radius(here, 0) > 0.0)
    }

    /// Writes the worst kernel for `policy`. An unplayed action with its own ball is skipped.
    pub(crate) fn worst(
        &mut self,
        here: StateChoices,
        policy: &[f64],
        worth: &[f64],
        kernel: &mut [f64],
    ) -> Response {
        if self.shares_ball(here) && self.basis.is_none() {
            return self.distance.worst(self.ball(here), policy, worth, kernel);
        }
        if let (true, Some(basis)) = (self.shared, &self.basis) {
            let radius = self.radius(here, 0);
            let [payoff, weights, _] = &mut self.by_kernel;
            let payoff = zeroed(payoff, basis.weights.len());
            for (row, &share) in here.rows().zip(policy).filter(|&(_, &share)| share > 0.0) {
                basis.gather(here.first_outcome() + row.start, share, &worth[row], payoff);
            }
            worst_weights(&mut *self.distance, basis, radius, payoff, weights);
            basis.mix(here.first_outcome(), weights, kernel);
        } else {
            for choice in (0..policy.len()).filter(|&choice| policy[choice] > 0.0) {
                self.worst_row(here, choice, self.radius(here, choice), worth, kernel);
            }
        }
        Response::default()
    }

    /// Writes one action's worst row within its own `radius`, and returns its mean worth.
    fn worst_row(
        &mut self,
        here: StateChoices,
        choice: usize,
        radius: f64,
        worth: &[f64],
        kernel: &mut [f64],
    ) -> f64 {
        let (row, ball) = (here.outcomes(choice), Ball { radius, ..self.ball(here).only(choice) });
        let (first, worth, kernel) =
            (here.first_outcome() + row.start, &worth[row.clone()], &mut kernel[row]);
        if let Some(basis) = &self.basis {
            let [payoff, weights, _] = &mut self.by_kernel;
            basis.gather(first, 1.0, worth, zeroed(payoff, basis.weights.len()));
            worst_weights(&mut *self.distance, basis, radius, payoff, weights);
            basis.mix(first, weights, kernel);
        } else if radius > 0.0 {
            self.distance.worst(ball, &[1.0], worth, kernel);
        } else {
            kernel.copy_from_slice(ball.nominal);
        }
        dot(kernel, worth)
    }

    /// The best policy when each action has its own ball.
    fn best_apart(&mut self, here: StateChoices, worth: &[f64], policy: &mut [f64]) {
        let (mut worths, mut kernel) =
            (std::mem::take(&mut self.by_choice), std::mem::take(&mut self.by_outcome));
        kernel.resize(worth.len(), 0.0);
        worths.clear();
        worths.extend(here.rows().map(|row| dot(&here.probability[row.clone()], &worth[row])));
        // The adversary only raises a worth, so an action that starts above the best is out.
        let (leader, prune) = (position_of_least(&worths), self.tau == 0.0 && self.basis.is_none());
        let mut least = f64::INFINITY;
        for choice in (leader..worths.len()).chain(0..leader) {
            worths[choice] = match prune && worths[choice] >= least {
                true => f64::INFINITY,
                false => {
                    self.worst_row(here, choice, self.radius(here, choice), worth, &mut kernel)
                }
            };
            least = least.min(worths[choice]);
        }
        soft_minimum(self.tau, &worths, policy);
        (self.by_choice, self.by_outcome) = (worths, kernel);
    }
}

pub(super) fn weight_ball<'a>(
    basis: &'a Basis,
    boundaries: &'a mut [u32; 2],
    radius: f64,
) -> Ball<'a> {
    *boundaries = [0, basis.weights.len() as u32];
    Ball { boundaries, nominal: &basis.weights, radius }
}

fn worst_weights(
    distance: &mut dyn Distance,
    basis: &Basis,
    radius: f64,
    payoff: &[f64],
    weights: &mut Vec<f64>,
) {
    weights.clone_from(&basis.weights);
    if radius > 0.0 {
        distance.worst(weight_ball(basis, &mut [0; 2], radius), &[1.0], payoff, weights);
    }
}

impl Adversary for Ambiguity {
    fn respond(
        &mut self,
        here: StateChoices,
        policy: &[f64],
        worth: &[f64],
        weights: &mut [f64],
    ) -> f64 {
        self.worst(here, policy, worth, weights);
        let mut value = entropy(self.tau, policy);
        for (row, &share) in here.rows().zip(policy).filter(|&(_, &share)| share > 0.0) {
            value += share * dot(&weights[row.clone()], &worth[row.clone()]);
            weights[row].iter_mut().for_each(|weight| *weight *= share);
        }
        value
    }

    fn best_policy(
        &mut self,
        here: StateChoices,
        worth: &[f64],
        policy: &mut [f64],
        weights: &mut [f64],
    ) -> Minimum {
        let (ball, mut floor) = (self.ball(here), f64::INFINITY);
        if let (true, Some(basis)) = (self.shared, &self.basis) {
            let [payoff, weights, entries] = &mut self.by_kernel;
            let payoffs = basis.payoffs(here, worth, entries);
            floor = saddle::best_policy(self.tau, policy, |policy, worths| {
                payoff.clear();
                payoff.extend(
                    payoffs
                        .columns()
                        .into_iter()
                        .map(|column| column.dot(&ndarray::aview1(policy))),
                );
                worst_weights(&mut *self.distance, basis, ball.radius, payoff, weights);
                for (worth, row) in worths.iter_mut().zip(payoffs.rows()) {
                    *worth = row.dot(&ndarray::aview1(weights));
                }
            });
        } else if let (true, Some(frontier)) = (self.shares_ball(here), self.distance.frontier()) {
            equilibrium::best_policy(
                frontier,
                (ball, worth),
                self.tau,
                &mut self.contenders,
                policy,
            );
        } else {
            self.best_apart(here, worth, policy);
        }
        let value = self.respond(here, policy, worth, weights);
        Minimum { value, gap: (value - floor).max(0.0) }
    }

    fn explain(
        &mut self,
        here: StateChoices,
        policy: &[f64],
        worth: &[f64],
        out: Explanation,
    ) -> Verdict {
        let kernel = zeroed(out.kernel, worth.len());
        let Response { spare, torn } = self.worst(here, policy, worth, kernel);
        let mut unplayed = 0;
        for (choice, row) in here.rows().enumerate() {
            let share = policy[choice];
            let mean = if share == 0.0 && !self.shares_ball(here) {
                self.worst_row(here, choice, self.radius(here, choice), worth, kernel)
            } else if share == 0.0 && spare > 0.0 {
                // Whichever action is taken up next meets all that is left of the radius.
                unplayed += 1;
                self.worst_row(here, choice, spare, worth, out.weights)
            } else {
                dot(&kernel[row.clone()], &worth[row.clone()])
            };
            out.slopes[choice] =
                mean + self.tau * if share > 0.0 { share } else { LEAST_SHARE }.ln();
            for at in row {
                out.weights[at] = share * kernel[at];
                out.reweighting[at] =
                    if kernel[at] > 0.0 { kernel[at] / here.probability[at] } else { 0.0 };
            }
        }
        Verdict { kink: torn || unplayed > 1, threshold: None }
    }

    fn best_policy_kind(&self) -> BestPolicy {
        match self.shared || self.tau > 0.0 || self.basis.is_some() {
            true => BestPolicy::Randomised,
            false if self.largest_radius == 0.0 => BestPolicy::ByMean,
            false => BestPolicy::Deterministic,
        }
    }

    fn accuracy(&self) -> f64 {
        if self.largest_radius > 0.0 { 2e-14 } else { 0.0 }
    }
}
