//! The quick way to a large model's optimum: Newton's method on both players at once.
//!
//! Each round takes one greedy sweep, holds the policy and the adversary fixed, and solves the
//! linear system roughly. On a chain that mixes quickly that converges in a handful of rounds.
//! Otherwise two things can go wrong, and each has its cure:
//!
//! - An improvement advances by one state a round. The sweep of `outward.rs` carries it across.
//! - The players overshoot each other. The step is then *damped*: its linear system has a lower
//!   discount, so that it looks less far ahead. With heavy damping it is value iteration.
//!
//! The method need not converge, so it gives up when the residuals stop falling.

use std::ops::ControlFlow::{self, Continue};

use super::bellman::Residual;
use super::outward::{Predecessors, Unvisited};
use super::search::Search;
use crate::adversary::BestPolicy;
use crate::arrays::extent;
use crate::mdp::Criterion;

/// The share of the residual that a round's linear solve leaves, while the players still move.
const ROUGH: f64 = 0.03;
/// How many rounds in a row may fail to set a new least total of the residuals.
const PATIENCE: usize = 16;
/// The same for a first attempt against an adversary, which has others to fall back on.
const FIRST_PATIENCE: usize = 5;
/// What an outward sweep adds to the patience, since it starts the search afresh.
const EXTRA_PATIENCE: usize = 3;
/// How many idle rounds of policy iteration are allowed before the first attempt's values are given up.
const FINISHING_PATIENCE: usize = 12;
/// The most damping: the share that is taken off the discount.
const MOST_DAMPING: f64 = 0.3;
/// An outward sweep pays only if some state is at least this many steps from the best one.
const DEEP: usize = 16;

/// How the damping changes from round to round.
#[derive(Clone, Copy)]
enum Damping {
    /// Without an adversary this is policy iteration, which does not overshoot.
    None,
    /// It rises sharply after a round in which the players overshot, and otherwise falls.
    Reactive,
    /// It starts high and falls by this factor a round, so that the values follow those of an ever
    /// longer horizon.
    Annealed(f64),
}

impl Damping {
    /// The next share to take off the discount, after one that multiplied the residuals by `growth`.
    fn next(self, share: f64, growth: f64, criterion: Criterion) -> f64 {
        // If neither player changes its choices, a damped step removes at least this part of the
        // residuals. They have overshot if it removes much less, or if the residuals clearly grow.
        let leak = criterion.per_step(1.0);
        let expected = if share > 0.0 { leak / (leak + share) } else { 0.0 };
        let has_overshot = growth > 1.03 - 0.4 * expected;
        match self {
            Self::None => 0.0,
            // Damping does nothing until it shortens the horizon that the discount sets.
            Self::Reactive if has_overshot => {
                (10.0 * share).max(criterion.per_step(4.0)).clamp(0.01, MOST_DAMPING)
            }
            Self::Reactive => 0.8 * share,
            Self::Annealed(factor) => factor * share,
        }
    }
}

impl Search<'_> {
    /// Breaks with the error bound if it succeeds. Otherwise the values are only a start.
    pub(super) fn joint_newton(&mut self) -> ControlFlow<f64> {
        if self.bellman.adversary.best_policy_kind() == BestPolicy::ByMean {
            return self.attempt(Damping::None, PATIENCE);
        }
        self.attempt(Damping::Reactive, FIRST_PATIENCE)?;
        self.adversary_iteration()?;
        // Often only a few states are still contested, and evaluating each policy settles them.
        let mut slack = f64::INFINITY;
        self.idle_rounds = 0;
        while self.idle_rounds < FINISHING_PATIENCE {
            self.improve_and_evaluate(&mut slack)?;
        }
        for factor in [0.8, 0.93] {
            self.bellman.values.fill(0.0);
            self.attempt(Damping::Annealed(factor), PATIENCE)?;
        }
        Continue(())
    }

    fn attempt(&mut self, damping: Damping, mut patience: usize) -> ControlFlow<f64> {
        let criterion = self.bellman.model.criterion;
        let is_annealed = matches!(damping, Damping::Annealed(_));
        // The series of `Linear::extrapolate` needs rows that all sum to the discount. Once it has
        // failed it is not used again, since on a slow chain a rough sum can be far from the solution.
        let mut mixes_quickly =
            !is_annealed && self.bellman.model.choices.iter().all(|choices| !choices.is_empty());
        let mut share = if is_annealed { MOST_DAMPING } else { 0.0 };
        let (mut last, mut least, mut idle) = (f64::INFINITY, f64::INFINITY, 0);
        let (mut aim, mut reduction) = (0.0, ROUGH);
        while idle < patience {
            let residual = self.begin_round()?;
            let total: f64 = self.bellman.residual.iter().map(|entry| entry.abs()).sum();
            if !is_annealed && self.is_first_front(residual, total) {
                self.sweep_outward(Unvisited::Alike);
                (last, least, idle) = (f64::INFINITY, f64::INFINITY, 0);
                patience += EXTRA_PATIENCE;
                (share, mixes_quickly) = (0.0, false);
                continue;
            }
            let is_still_annealing = is_annealed && share > criterion.per_step(0.1);
            idle = if total < 0.99 * least || is_still_annealing { 0 } else { idle + 1 };
            // If the residual fell as far as predicted, the policy and the adversary have settled, so
            // the next system is solved more accurately.
            reduction = if residual.largest <= 3.0 * aim { reduction * reduction } else { ROUGH };
            aim = (reduction * residual.largest).max(0.5 * self.goal(residual));

            let bellman = &mut *self.bellman;
            mixes_quickly = mixes_quickly
                && bellman.linear.extrapolate(
                    &bellman.chain,
                    &mut bellman.residual,
                    criterion,
                    aim,
                );
            if mixes_quickly {
                bellman.take_step();
            } else {
                share = damping.next(share, total / last, criterion);
                bellman.chain.scale(1.0 - share);
                bellman.newton_step(aim / residual.largest);
            }
            (last, least) = (total, least.min(total));
        }
        Continue(())
    }

    /// Whether the search has, for the first time, met a *front*: a residual that does not fall,
    /// in a few states, with far to go. A low front is given longer to show that it is one.
    /// `total` is the sum of the residuals' sizes.
    fn is_first_front(&mut self, residual: Residual, total: f64) -> bool {
        let values = &self.bellman.values;
        let (low, high) = extent(values);
        self.predecessors.is_none()
            && self.idle_rounds >= 2
            && total < 4.0 * (values.len() as f64).sqrt() * residual.largest
            && (residual.largest > 0.01 * (high - low) || self.idle_rounds >= 4)
            && self.predecessors.insert(Predecessors::new(&self.bellman.model)).depth(values)
                >= DEEP
    }
}
