//! The best policy in one state when its actions share a budget.
//!
//! Spending b_a of the budget on action a raises its worth to q_a(b_a), a concave function. Let
//! t_a = db_a/dq_a be the *rate*: the budget that one more unit of worth costs there. The
//! adversary is content when π_a / t_a is the same for all actions, and the policy when
//! q_a + τ ln π_a is. So both are content when π ∝ t and
//!
//! q_a + τ ln t_a = level, for every action,
//!
//! at the one level where the budget is just spent. With τ = 0, an action whose nominal worth is
//! above the level has t = 0 and is not played.

use super::Ball;
use super::root::root;
use crate::arrays::dot;

/// Beyond this, a logarithm of a rate means "nothing is spent" or "all that can be is spent".
pub(super) const EXTREME_LOG_RATE: f64 = 1000.0;

/// A row's nominal worth, and its greatest.
#[derive(Clone, Copy)]
pub(in crate::robust) struct WorthRange {
    pub(super) mean: f64,
    pub(super) top: f64,
}

pub(in crate::robust) trait Frontier {
    /// The radius in the units that add up over rows.
    fn budget(&self, radius: f64) -> f64;

    /// Forgets all rows.
    fn clear(&mut self);

    /// Takes in the next row, which is numbered from 0 and may spend up to `budget`.
    fn add(&mut self, nominal: &[f64], worth: &[f64], tau: f64, budget: f64) -> WorthRange;

    /// The level at which `row` alone spends `budget`, if it can spend that much.
    fn exhaust(&mut self, row: usize, budget: f64, tau: f64) -> Option<f64>;

    /// What `row` spends to reach `level`, and the derivative of that.
    fn reach(&mut self, row: usize, level: f64, tau: f64) -> (f64, f64);

    /// ln t for `row`, at the level that it last reached.
    fn log_rate(&self, row: usize, level: f64, tau: f64) -> f64;
}

/// Writes the best policy. `contenders` is scratch space.
pub(in crate::robust) fn best_policy(
    frontier: &mut dyn Frontier,
    (ball, worth): (Ball, &[f64]),
    tau: f64,
    contenders: &mut Vec<usize>,
    policy: &mut [f64],
) {
    // `policy` first holds each action's nominal worth.
    for (mean, row) in policy.iter_mut().zip(ball.rows()) {
        *mean = dot(&ball.nominal[row.clone()], &worth[row]);
    }
    let leader = crate::arrays::position_of_least(policy);
    let (budget, margin) = (frontier.budget(ball.radius), EXTREME_LOG_RATE * tau);
    let add = |frontier: &mut dyn Frontier, choice: usize| {
        frontier.add(&ball.nominal[ball.row(choice)], &worth[ball.row(choice)], tau, budget)
    };
    frontier.clear();
    let worths = add(frontier, leader);
    let exhausted = frontier.exhaust(0, budget, tau);
    let mut high = exhausted.unwrap_or(worths.top + margin);
    let mut safest = (worths.top, leader);

    contenders.clear();
    contenders.push(leader);
    for choice in (0..policy.len()).filter(|&choice| choice != leader) {
        if policy[choice] < high + margin {
            contenders.push(choice);
            let top = add(frontier, choice).top;
            if top < safest.0 {
                safest = (top, choice);
            }
        }
    }
    policy.fill(0.0);
    if contenders.len() == 1 {
        policy[leader] = 1.0;
        return;
    }
    let mut overspent = |level: f64| {
        let spend = |(total, slope): (f64, f64), row: usize| {
            let (spent, rate) = frontier.reach(row, level, tau);
            (total + spent, slope + rate)
        };
        (0..contenders.len()).fold((-budget, 0.0), spend)
    };
    if tau == 0.0 && safest.0 <= high {
        // No action can be raised above its top. If there is budget to spare then, play it.
        high = safest.0;
        if overspent(high).0 <= 0.0 {
            policy[safest.1] = 1.0;
            return;
        }
    }
    let level = root([worths.mean.min(high) - margin, high], high, 1e-14 * budget, overspent);

    let log_rates = || (0..contenders.len()).map(|row| frontier.log_rate(row, level, tau));
    let largest = log_rates().fold(f64::NEG_INFINITY, f64::max);
    if largest == f64::NEG_INFINITY {
        // The budget is too small to raise any worth by an amount that can be represented.
        policy[leader] = 1.0;
        return;
    }
    for (&choice, log_rate) in contenders.iter().zip(log_rates()) {
        policy[choice] = if log_rate == largest { 1.0 } else { (log_rate - largest).exp() };
    }
    let total: f64 = policy.iter().sum();
    policy.iter_mut().for_each(|share| *share /= total);
}
