//! The best mix of actions under semideviation, which is not concave in the probabilities.
//!
//! Two actions suffice: for a fixed mean the problem is a linear programme with two equalities.
//! Along the mix t of a pair the mean m(t) is linear. Between the points where it crosses a worth,
//! the moment M(t) = E (z − m)₊ᵏ is a polynomial of degree k + 1, so the minimum is at a crossing
//! or at a root of a polynomial of degree at most 4. The search is therefore exact.

use super::definition::Semideviation;
use super::polynomial::Polynomial;
use crate::arrays::position_of_least;
use crate::mdp::StateChoices;
use crate::risk::{Mix, support};

#[derive(Clone, Copy)]
struct Arm<'a> {
    choice: usize,
    probability: &'a [f64],
    worth: &'a [f64],
    mean: f64,
}

pub(super) fn search(
    measure: &Semideviation,
    here: StateChoices,
    worth: &[f64],
    means: &[f64],
    to_beat: f64,
) -> Option<Mix> {
    let arms = || {
        here.rows().enumerate().map(|(choice, row)| {
            let (probability, worth) = (&here.probability[row.clone()], &worth[row]);
            Arm { choice, probability, worth, mean: means[choice] }
        })
    };
    // level + c ‖(z − level)₊‖ rises with the level, and a mix scores at least the lesser of its
    // arms' scores at its own mean. So only an arm that scores well at a lower mean can help.
    let score = |arm: &Arm, level: f64| {
        level + measure.weight * measure.excess(level, arm.probability, arm.worth)
    };
    let lowest_mean = means[position_of_least(means)];
    // A mix must win by more than rounding, or ties would give needlessly random policies.
    let mut least = to_beat - 2.0 * f64::EPSILON * to_beat.abs();
    let mut best = None;
    for high in arms() {
        // The norm is at least the mean, which rules out most arms at once.
        let rise = high.mean - lowest_mean;
        if rise == 0.0
            || lowest_mean + measure.weight * rise >= least
            || score(&high, lowest_mean) >= least
        {
            continue;
        }
        for low in arms().filter(|low| low.mean < high.mean) {
            if score(&high, low.mean) >= least {
                continue;
            }
            let (share, value) = best_share(measure, low, high);
            if value < least && share > 0.0 && share < 1.0 {
                least = value;
                best = Some(Mix { first: low.choice, second: high.choice, share });
            }
        }
    }
    best
}

/// The share of `high` with the least risk, and that risk.
fn best_share(measure: &Semideviation, low: Arm, high: Arm) -> (f64, f64) {
    // In units where the mean goes from 0 to `rise` and no worth is above 1.
    let outcomes = |arm: Arm<'_>, weight: Polynomial| {
        support(arm.probability, arm.worth).map(move |(z, p)| (z, weight * p)).collect::<Vec<_>>()
    };
    let mut above = outcomes(low, Polynomial::line(1.0, -1.0));
    above.extend(outcomes(high, Polynomial::line(0.0, 1.0)));
    above.retain(|&(z, _)| z > low.mean);
    above.sort_unstable_by(|a, b| b.0.total_cmp(&a.0));
    let Some(unit) = above.first().map(|(top, _)| top - low.mean) else {
        return (0.0, f64::INFINITY);
    };
    let rise = (high.mean - low.mean) / unit;
    let weight = measure.weight;

    // As t falls from 1 to 0, ever more outcomes are above the mean.
    let mut moment = Polynomial::line(0.0, 0.0);
    let mut best = (0.0, f64::INFINITY);
    for (at, &(z, mass)) in above.iter().enumerate() {
        let height = (z - low.mean) / unit;
        let excess = Polynomial::line(height, -rise);
        moment = moment + mass * if measure.squared { excess * excess } else { excess };
        let from = above.get(at + 1).map_or(0.0, |(next, _)| (next - low.mean) / unit / rise);
        let to = (height / rise).min(1.0);
        if from >= to {
            continue;
        }
        let change = moment.derivative() * weight;
        let stationary = if measure.squared {
            change * change + moment * (-4.0 * rise * rise)
        } else {
            change + Polynomial::line(rise, 0.0)
        };
        stationary.for_each_landmark(from, to, &mut |share| {
            let moment = moment.at(share).max(0.0);
            let value =
                rise * share + weight * if measure.squared { moment.sqrt() } else { moment };
            if value < best.1 {
                best = (share, value);
            }
        });
    }

    // The polynomials locate the mix; its risk is taken from the definition, which rounds less.
    let share = best.0;
    let mean = low.mean + share * (high.mean - low.mean);
    let [first, second] = [low, high].map(|arm| measure.excess(mean, arm.probability, arm.worth));
    let excess = if measure.squared {
        ((1.0 - share).sqrt() * first).hypot(share.sqrt() * second)
    } else {
        (1.0 - share) * first + share * second
    };
    (share, mean + weight * excess)
}
