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

use std::ops::ControlFlow::Continue;

use super::outward::Unvisited;
use super::search::{Flow, Search};
use crate::adversary::BestPolicy;
use crate::arrays::extent;
use crate::mdp::Criterion;
use crate::solve::bellman::Residual;
use crate::solve::predecessors::Predecessors;

/// The share of the residual that a round's linear solve leaves, while the players still move.
const ROUGH: f64 = 0.03;
/// How many rounds in a row may fail to set a new least total of the residuals.
const PATIENCE: usize = 16;
/// The same for a first attempt against an adversary, which has others to fall back on.
const FIRST_PATIENCE: usize = 5;
/// What an outward sweep adds to the patience, since it starts the search afresh.
const EXTRA_PATIENCE: usize = 3;
/// The most damping: the share that is taken off the discount.
const MOST_DAMPING: f64 = 0.3;
/// The factor by which annealing lowers the damping in each round.
const ANNEALING: f64 = 0.93;
/// An outward sweep pays only if some state is at least this many steps from the best one.
const DEEP: usize = 16;

/// How the damping changes from round to round.
#[derive(Clone, Copy)]
enum Damping {
    /// Without an adversary this is policy iteration, which does not overshoot.
    None,
    /// It rises sharply after a round in which the players overshot, and otherwise falls.
    Reactive,
    /// It starts high and falls by [`ANNEALING`] a round, so that the values follow those of an ever
    /// longer horizon.
    Annealed,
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
            Self::Annealed => ANNEALING * share,
        }
    }
}

impl Search<'_> {
    pub(super) fn joint_newton(&mut self) -> Flow {
        match self.bellman.adversary.best_policy_kind() {
            BestPolicy::ByMean => self.attempt(Damping::None, PATIENCE),
            _ => self.attempt(Damping::Reactive, FIRST_PATIENCE),
        }
    }

    /// Starts again from values of 0, with heavy damping that falls slowly.
    pub(super) fn annealed_newton(&mut self) -> Flow {
        if self.bellman.adversary.best_policy_kind() == BestPolicy::ByMean {
            return Continue(());
        }
        self.values.fill(0.0);
        self.attempt(Damping::Annealed, PATIENCE)
    }

    fn attempt(&mut self, damping: Damping, mut patience: usize) -> Flow {
        let criterion = self.bellman.model.criterion;
        let is_annealed = matches!(damping, Damping::Annealed);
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
            if !is_annealed && self.needs_outward_sweep(residual, total) {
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
                bellman.add_residual(&mut self.values);
            } else {
                share = damping.next(share, total / last, criterion);
                bellman.chain.scale(1.0 - share);
                bellman.newton_step(&mut self.values, aim / residual.largest);
            }
            (last, least) = (total, least.min(total));
        }
        Continue(())
    }

    /// Whether an improvement is advancing by one state a round, and no outward sweep has been made yet.
    /// The sign is a residual that has not halved for two rounds and is concentrated in a few states, in
    /// a deep graph. If the residual is small, four such rounds are needed. `total` is the sum of the
    /// residuals' sizes.
    fn needs_outward_sweep(&mut self, residual: Residual, total: f64) -> bool {
        let values = &self.values;
        let (low, high) = extent(values);
        self.predecessors.is_none()
            && self.stall.idle_rounds >= 2
            && total < 4.0 * (values.len() as f64).sqrt() * residual.largest
            && (residual.largest > 0.01 * (high - low) || self.stall.idle_rounds >= 4)
            && self.predecessors.insert(Predecessors::new(&self.bellman.model)).depth(values)
                >= DEEP
    }
}
