//! The best policy in one state when its actions share a budget, with a proof of how good it is.
//!
//! In the terms of `frontier.rs`, the adversary has no better split of the budget when π_a / t_a is
//! the same for all actions, and the policy has no better mix when q_a + τ ln π_a is. So at the
//! equilibrium π ∝ t and
//!
//! q_a + τ ln t_a = level, for every action,
//!
//! at the one level where the budget is just spent. With τ = 0, an action whose nominal worth is
//! above the level has t = 0 and is not played.
//!
//! Any positions on the frontiers bound the state's value from both sides, and the search stops
//! when the bounds meet:
//!
//! - The *ceiling* is Σ π (q + τ ln π) + (budget − Σ b) / Σ t, for π ∝ t. By Lagrangian duality no
//!   adversary gets more against that policy.
//! - The *floor* is the soft minimum of q, once the spending is cut back to the budget. No policy
//!   pays less against that adversary.

use super::Ball;
use super::frontier::{EXTREME_LOG_RATE, Frontier, Position, Stakes};
use crate::arrays::{dot_in_pairs, largest_magnitude, position_of_least};
use crate::robust::entropy::{entropy, soft_minimum};
use crate::root::root;

/// Newton's method on all rows at once gets this many steps, before the slower search takes over.
const NEWTON_STEPS: usize = 10;
/// A state whose worths are all below this is solved in smaller units, so that rates stay finite.
const TINY: f64 = 1e-100;

/// Scratch space, with an entry for each action that may be played.
#[derive(Default)]
pub(in crate::robust) struct Equilibrium {
    choices: Vec<usize>,
    positions: Vec<Position>,
    shares: Vec<f64>,
    worths: Vec<f64>,
}

impl Equilibrium {
    /// Writes the best policy, and the worst kernel of the actions that it plays. Returns the
    /// duality gap.
    pub(in crate::robust) fn find(
        &mut self,
        frontier: &mut dyn Frontier,
        (ball, worth): (Ball, &[f64]),
        tau: f64,
        policy: &mut [f64],
        kernel: &mut [f64],
    ) -> f64 {
        // `policy` first holds each action's nominal worth.
        for (mean, row) in policy.iter_mut().zip(ball.rows()) {
            *mean = dot_in_pairs(&ball.nominal[row.clone()], &worth[row]);
        }
        let leader = position_of_least(policy);
        let origin = policy[leader];
        if origin.abs() < TINY {
            let size = largest_magnitude(worth) + tau;
            if size > 0.0 && size < TINY {
                let (factor, mut worth) = (2.0_f64.powi(600), worth.to_vec());
                worth.iter_mut().for_each(|z| *z *= factor);
                return self.find(frontier, (ball, &worth), tau * factor, policy, kernel) / factor;
            }
        }
        let budget = frontier.budget(ball.radius);
        frontier.clear();
        self.choices.clear();
        self.positions.clear();
        let mut search = Search {
            frontier,
            ball,
            stakes: Stakes { origin, tau, budget, limit: f64::INFINITY },
            safest: 0,
            bounds: [f64::NEG_INFINITY, f64::INFINITY],
            scratch: self,
            policy,
            kernel,
        };
        search.admit(leader, worth);
        let Position { mean, range, .. } = search.scratch.positions[0];
        let tolerance = f64::EPSILON * (2.0 * origin.abs() + 16.0 * (range + tau));
        let mut gap = 0.0;
        if tau == 0.0 && search.stakes.limit - mean <= tolerance {
            gap = search.stakes.limit - mean;
        } else {
            for choice in (0..search.policy.len()).filter(|&choice| choice != leader) {
                if search.policy[choice] - origin < search.stakes.limit + EXTREME_LOG_RATE * tau {
                    search.admit(choice, worth);
                }
            }
        }
        search.policy.fill(0.0);
        if search.scratch.choices.len() > 1 {
            return search.run(tolerance);
        }
        let row = ball.row(leader);
        let (nominal, worth) = (&ball.nominal[row.clone()], &worth[row.clone()]);
        frontier.worst_row(nominal, ball.radius, worth, &mut kernel[row]);
        policy[leader] = 1.0;
        gap
    }
}

struct Search<'a> {
    frontier: &'a mut dyn Frontier,
    ball: Ball<'a>,
    stakes: Stakes,
    /// The row that set the limit. With τ = 0, playing it alone costs no more than that.
    safest: usize,
    /// The floor of `kernel` and the ceiling of `policy`, which are the best found so far.
    bounds: [f64; 2],
    scratch: &'a mut Equilibrium,
    policy: &'a mut [f64],
    kernel: &'a mut [f64],
}

impl Search<'_> {
    fn admit(&mut self, choice: usize, worth: &[f64]) {
        let row = self.ball.row(choice);
        let (position, mut limit) =
            self.frontier.add(&self.ball.nominal[row.clone()], &worth[row], &self.stakes);
        if self.stakes.tau > 0.0 {
            // A tiny τ is lost in the rounding of a level, so the limit is put safely past that.
            limit += 8.0 * f64::EPSILON * (limit.abs() + position.top.abs() + position.range);
        }
        if limit < self.stakes.limit {
            (self.stakes.limit, self.safest) = (limit, self.scratch.choices.len());
        }
        self.scratch.choices.push(choice);
        self.scratch.positions.push(position);
    }

    /// Writes the equilibrium, and returns its duality gap.
    fn run(&mut self, tolerance: f64) -> f64 {
        let Equilibrium { choices, shares, worths, .. } = self.scratch;
        shares.resize(choices.len(), 0.0);
        worths.resize(choices.len(), 0.0);
        if !self.by_newton(tolerance) {
            self.by_level(tolerance);
        }
        // Rounding may hide some of the gap, since a row's worth is a sum of terms up to its range.
        let rows = self.scratch.choices.iter().zip(&self.scratch.positions);
        let terms = rows.fold(0.0, |sum, (&choice, position)| {
            sum + self.policy[choice] * position.range * (self.ball.row(choice).len() + 2) as f64
        });
        let [floor, ceiling] = self.bounds;
        f64::EPSILON * terms + if ceiling > floor { ceiling - floor } else { 0.0 }
    }

    /// Whether Newton's method on all rows at once closes the gap.
    fn by_newton(&mut self, tolerance: f64) -> bool {
        for _ in 0..NEWTON_STEPS {
            if !self.frontier.newton_step(&self.stakes, &mut self.scratch.positions) {
                break;
            }
            let floor = self.floor();
            let ceiling = self.ceiling(floor + tolerance);
            if ceiling - floor <= tolerance {
                self.keep(floor, ceiling);
                return true;
            }
        }
        false
    }

    /// Searches for the level. The spending may jump past the budget between two levels that
    /// rounding cannot tell apart. The policy then comes from above the jump, and the kernel from
    /// below it.
    fn by_level(&mut self, tolerance: f64) {
        let Stakes { tau, budget, limit, .. } = self.stakes;
        let Position { mean, range, .. } = self.scratch.positions[0];
        let resolution = f64::EPSILON * (range + tau);
        let lowest = self.scratch.positions.iter().fold(mean, |lowest, position| {
            if position.mean < lowest { position.mean } else { lowest }
        });
        let mut bracket = [lowest - EXTREME_LOG_RATE * tau - resolution, limit];
        root(bracket, limit, 0.0, |level| {
            let slope = self.frontier.reach(level, tau, &mut self.scratch.positions);
            let (excess, floor) = (self.spent() - budget, self.floor());
            let ceiling = self.ceiling(floor + tolerance);
            self.keep(floor, ceiling);
            bracket[usize::from(excess > 0.0)] = level;
            let is_over = self.bounds[1] - self.bounds[0] <= tolerance
                || bracket[1] - bracket[0] <= resolution;
            (if is_over { 0.0 } else { excess }, slope)
        });
    }

    /// Writes the current kernel and policy, each if its bound is the best so far.
    fn keep(&mut self, floor: f64, ceiling: f64) {
        if floor >= self.bounds[0] {
            self.bounds[0] = floor;
            self.write_kernel();
        }
        if ceiling <= self.bounds[1] {
            self.bounds[1] = ceiling;
            for (&choice, &share) in self.scratch.choices.iter().zip(&self.scratch.shares) {
                self.policy[choice] = share;
            }
        }
    }

    fn spent(&self) -> f64 {
        self.scratch.positions.iter().fold(0.0, |sum, position| sum + position.spent)
    }

    /// The share of each row's move that the budget pays for. Every distance is convex, so moving
    /// only that share of the way is within the budget.
    fn affordable(&self) -> f64 {
        let spent = self.spent();
        if spent > self.stakes.budget { self.stakes.budget / spent } else { 1.0 }
    }

    /// A lower bound on the state's value. It overwrites `shares`.
    fn floor(&mut self) -> f64 {
        let affordable = self.affordable();
        let Equilibrium { positions, shares, worths, .. } = self.scratch;
        let mut least = f64::INFINITY;
        for (worth, position) in worths.iter_mut().zip(&*positions) {
            *worth = position.mean + affordable * (position.worth - position.mean);
            least = if *worth < least { *worth } else { least };
        }
        if self.stakes.tau > 0.0 { soft_minimum(self.stakes.tau, worths, shares) } else { least }
    }

    /// Writes a policy in `shares`, and returns an upper bound on its value. A single action is
    /// preferred if its bound is no more than `enough`.
    fn ceiling(&mut self, enough: f64) -> f64 {
        let Stakes { tau, budget, limit, .. } = self.stakes;
        let Equilibrium { positions, shares, .. } = self.scratch;
        let largest = positions.iter().fold(f64::NEG_INFINITY, |largest, position| {
            if position.exponent > largest { position.exponent } else { largest }
        });
        let (mut total, mut worth, mut top, mut left) = (0.0, 0.0, 0.0, budget);
        for (share, position) in shares.iter_mut().zip(&*positions) {
            *share = position.rate;
            if position.exponent != largest {
                *share *= (position.exponent - largest).exp();
            }
            total += *share;
            left -= position.spent;
        }
        let each = 1.0 / total;
        for (share, position) in shares.iter_mut().zip(&*positions) {
            *share *= each;
            worth += *share * position.worth;
            top += *share * position.top;
        }
        worth += left * if largest == 0.0 { each } else { each * (-largest).exp() };
        let ceiling = if worth < top { worth } else { top };
        if tau > 0.0 {
            return ceiling + entropy(tau, shares);
        }
        if ceiling < limit && limit > enough {
            return ceiling;
        }
        shares.fill(0.0);
        shares[self.safest] = 1.0;
        limit
    }

    fn write_kernel(&mut self) {
        let (affordable, Equilibrium { choices, positions, .. }) =
            (self.affordable(), &*self.scratch);
        for (at, (&choice, position)) in choices.iter().zip(positions).enumerate() {
            let row = self.ball.row(choice);
            let (nominal, point) = (&self.ball.nominal[row.clone()], &mut self.kernel[row]);
            self.frontier.write(at, position.spent, nominal, point);
            if affordable < 1.0 {
                point.iter_mut().zip(nominal).for_each(|(x, p)| *x = p + affordable * (*x - p));
            }
        }
    }
}
