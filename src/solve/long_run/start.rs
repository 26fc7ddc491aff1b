//! A first policy, from discounted optima. It only saves rounds: no result or bound rests on it.
//!
//! An improvement of the gain can need a round for each state that it crosses, and a policy that
//! randomises can stall. The discounted search has cures for both.

use crate::linear::DENSE_LIMIT;
use crate::mdp::{Criterion, Model};
use crate::solve::bellman::Bellman;
use crate::solve::discounted;

/// The discounts that are solved in turn, each with the residual that it is solved to. Near 1, a policy that
/// loops has values so large that the search takes long to recover, so a large model needs the first.
const DISCOUNTS: [(f64, f64); 2] = [(0.999, 0.01), (1.0 - 1e-7, 1e-10)];

#[derive(Default)]
pub(in crate::solve) struct Start {
    pub(in crate::solve) values: Vec<f64>,
    pub(in crate::solve) policy: Vec<f64>,
    pub(in crate::solve) rounds: usize,
}

impl Start {
    /// There is none for a small model whose best policy does not randomise, since any start will do.
    pub(in crate::solve) fn discounted(
        bellman: &mut Bellman,
        progress: &mut dyn FnMut(f64),
    ) -> Option<Self> {
        let states = bellman.model.states.len();
        let first = if states > DENSE_LIMIT { 0 } else { bellman.may_mix().then_some(1)? };
        let mut start = Self { values: vec![0.0; states], ..Self::default() };
        for &(discount, residual) in &DISCOUNTS[first..] {
            let model =
                Model { criterion: Criterion::Discounted(discount), ..bellman.model.clone() };
            let (stages, tolerance) = (discounted::stages(), residual / (1.0 - discount));
            let progress = &mut |_| progress(f64::INFINITY);
            let solved = bellman
                .on(model, |it| discounted::search(it, start.values, &stages, tolerance, progress));
            start = Self {
                values: solved.values,
                policy: solved.policy,
                rounds: start.rounds + solved.rounds,
            };
        }
        Some(start)
    }
}
