//! Strategy iteration for the adversary: hold its weights fixed, and solve the plain MDP that they make.
//!
//! If a single action is best, the adversary answers each action by itself, and so the two players may
//! be optimised in either order. Each round's values are then a lower bound that the next round raises.
//! This is quick where the adversary always pushes one way, as up a queue, however slowly the policy settles.

use std::ops::ControlFlow::{self, Continue};

use super::bellman::Bellman;
use super::search::Search;
use crate::adversary::BestPolicy;
use crate::objective::Objective;

/// A round costs a whole solve for the mean, so an adversary that keeps changing its mind gets few.
const ROUNDS: usize = 6;
/// Answering each action in turn takes time in the square of a state's number of them.
const MOST_ACTIONS: usize = 64;
/// The share of its first residual that a round's solve leaves.
const ROUGH: f64 = 1e-6;

impl Bellman {
    /// The weights that are worst for each action, at the current values.
    fn worst_kernel(&mut self) -> Vec<f64> {
        let (mut kernel, mut pure) = (vec![0.0; self.model.to.len()], Vec::new());
        for state in 0..self.values.len() {
            let width = self.write_worths(state);
            let Self { model, adversary, worth, weights, .. } = self;
            let (here, first) = (model.state_choices(state), model.state_outcomes(state).start);
            let choices = model.choices.get(state);
            for choice in choices.clone() {
                pure.clear();
                pure.extend(choices.clone().map(|each| f64::from(each == choice)));
                adversary.respond(here, &pure, &worth[..width], &mut weights[..width]);
                let row = model.outcomes.get(choice);
                kernel[row.clone()].copy_from_slice(&weights[row.start - first..row.end - first]);
            }
        }
        kernel
    }
}

impl Search<'_> {
    /// Breaks with the error bound if it succeeds. Otherwise the values are only a start.
    pub(super) fn adversary_iteration(&mut self) -> ControlFlow<f64> {
        let Bellman { model, adversary, .. } = &*self.bellman;
        let is_wide = model.choices.iter().any(|choices| choices.len() > MOST_ACTIONS);
        if is_wide || adversary.best_policy_kind() != BestPolicy::Deterministic {
            return Continue(());
        }
        let criterion = model.criterion;
        for _ in 0..ROUNDS {
            let residual = self.begin_round()?;
            let kernel = self.bellman.worst_kernel();
            let Ok(mut plain) =
                Bellman::new(&self.bellman.model.with_kernel(&kernel), &Objective::mean())
            else {
                break;
            };
            plain.values.clone_from(&self.bellman.values);
            let aim = (ROUGH * residual.largest).max(0.5 * self.goal(residual));
            plain.search(criterion.total(aim), &mut |_| {});
            self.bellman.values = plain.values;
        }
        Continue(())
    }
}
