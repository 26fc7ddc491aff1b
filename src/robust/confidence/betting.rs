//! A lower bound on the mean of draws that are not negative, which holds at every number of draws at once.
//!
//! If the draws x have the mean m, then for a stake λ in (0, 1) the product of 1 + λ (x/m − 1) is a
//! martingale that starts at 1 and is never negative. So is W(m), a weighted mean of such products over
//! fixed stakes. By Ville's inequality, the chance that W(m) ever reaches 1/δ is at most δ. W falls as m
//! rises, so the bound is the m at which W(m) = 1/δ. It does not depend on the order of the draws.
//!
//! This is the betting construction of Waudby-Smith and Ramdas, with constant stakes.

use foldhash::HashMap;

use crate::root::root;

/// The best stake falls as one over the square root of the number of draws. Large ones have more weight,
/// because a bound from few draws has the most to lose. The weights sum to 1.
const STAKES: [f64; 14] =
    [0.999, 0.85, 0.65, 0.42, 0.24, 0.12, 0.055, 0.022, 0.008, 0.0025, 6e-4, 1e-4, 1.5e-5, 2e-6];
const WEIGHTS: [f64; 14] =
    [0.18, 0.15, 0.14, 0.13, 0.11, 0.09, 0.07, 0.05, 0.03, 0.02, 0.012, 0.008, 0.006, 0.004];

/// How closely ln W is matched. The bound is asked to pass its level by as much.
const TOLERANCE: f64 = 1e-6;
/// A bound below the draws' mean times e to the minus this is given as 0.
const FARTHEST: f64 = 60.0;
/// Up to this many equal draws, multiplying is quicker than a logarithm.
const FEW: f64 = 12.0;

/// The chance that a bound may ever be wrong.
#[derive(Clone, Copy)]
pub(super) enum Allowance {
    Fixed(f64),
    /// This times the true mean. The probabilities of a row can share one allowance so, however many they are.
    TimesMean(f64),
}

/// ln W(1 / `scale`), and its slope in ln `scale`. Each draw comes with how often it was seen.
fn log_wealth(draws: &[(f64, f64)], scale: f64) -> (f64, f64) {
    // A stake's wealth is its product times e to its log, and both parts have a slope. The products are
    // moved into the logs before `spread`, which bounds them and their inverses, gets large.
    let (mut products, mut product_slopes) = (WEIGHTS, [0.0; 14]);
    let (mut logs, mut log_slopes, mut spread) = ([0.0; 14], [0.0; 14], 1.0);
    for &(draw, count) in draws {
        let ratio = draw * scale;
        if count > FEW || count != f64::from(count as u32) {
            for (at, stake) in STAKES.iter().enumerate() {
                let gain = stake * (ratio - 1.0);
                logs[at] += count * gain.ln_1p();
                log_slopes[at] += count * stake * ratio / (1.0 + gain);
            }
            continue;
        }
        for _ in 0..count as u32 {
            for (at, stake) in STAKES.iter().enumerate() {
                let factor = 1.0 - stake + stake * ratio;
                product_slopes[at] = product_slopes[at] * factor + products[at] * stake * ratio;
                products[at] *= factor;
            }
            spread *= if ratio > 1.0 { ratio } else { 1.0 / (1.0 - STAKES[0] * (1.0 - ratio)) };
            if spread > 1e100 {
                for (at, product) in products.iter().enumerate() {
                    logs[at] += product.ln();
                    log_slopes[at] += product_slopes[at] / product;
                }
                (products, product_slopes, spread) = ([1.0; 14], [0.0; 14], 1.0);
            }
        }
    }
    let top = logs.iter().fold(logs[0], |top, &log| if log > top { log } else { top });
    let (mut wealth, mut slope) = (0.0, 0.0);
    for (at, &log) in logs.iter().enumerate() {
        let factor = if log == top { 1.0 } else { (log - top).exp() };
        wealth += factor * products[at];
        slope += factor * (products[at] * log_slopes[at] + product_slopes[at]);
    }
    (top + wealth.ln(), slope / wealth)
}

/// The least mean that `draws` leave possible.
fn least_mean(draws: &[(f64, f64)], allowance: Allowance) -> f64 {
    let tries: f64 = draws.iter().map(|&(_, count)| count).sum();
    let mean = draws.iter().map(|&(draw, count)| draw * count).sum::<f64>() / tries;
    if tries == 0.0 || mean < 1e-250 {
        return 0.0;
    }
    // The bound is mean · exp(−s). ln W is convex in s and at most 0 at s = 0, so with either allowance
    // the test changes sign once.
    let (needed, power) = match allowance {
        Allowance::Fixed(chance) => (TOLERANCE - chance.ln(), 0.0),
        Allowance::TimesMean(chance) => (TOLERANCE - (chance * mean).ln(), 1.0),
    };
    let variation: f64 =
        draws.iter().map(|&(draw, count)| count * (draw / mean - 1.0).powi(2)).sum();
    let guess = ((2.0 * (needed + 2.0) * variation).sqrt() + needed + 2.0) / tries;
    let found = root([0.0, FARTHEST], guess, TOLERANCE, |s| {
        let (log, slope) = log_wealth(draws, s.exp() / mean);
        (log - power * s - needed, slope - power)
    });
    if found < FARTHEST { mean * (-found).exp() } else { 0.0 }
}

/// Finds bounds. Those on probabilities are remembered, since many outcomes have the same counts.
#[derive(Default)]
pub(super) struct Betting(HashMap<[u64; 3], f64>);

impl Betting {
    /// The least probability of an outcome that was seen `count` times in `tries`.
    pub(super) fn least_chance(&mut self, count: f64, tries: f64, allowance: Allowance) -> f64 {
        let (Allowance::Fixed(chance) | Allowance::TimesMean(chance)) = allowance;
        let signed = if matches!(allowance, Allowance::Fixed(_)) { chance } else { -chance };
        let find = || least_mean(&[(1.0, count), (0.0, tries - count)], allowance);
        *self.0.entry([count, tries, signed].map(f64::to_bits)).or_insert_with(find)
    }

    /// The greatest probability of such an outcome.
    pub(super) fn most_chance(&mut self, count: f64, tries: f64, allowance: Allowance) -> f64 {
        let mut at =
            |chance| 1.0 - self.least_chance(tries - count, tries, Allowance::Fixed(chance));
        match allowance {
            Allowance::Fixed(chance) => at(chance),
            // A probability above the result is above `least` too, so it is allowed at least this much.
            Allowance::TimesMean(chance) => {
                let least = at(chance);
                at(chance * least)
            }
        }
    }

    /// The greatest mean of `costs`, none of which can be above `ceiling`. Each comes with how often it was
    /// seen. The bound is wrong with at most this `chance`.
    pub(super) fn most_cost(&mut self, costs: &[(f64, f64)], ceiling: f64, chance: f64) -> f64 {
        let allowance = Allowance::Fixed(chance);
        if let &[(cost, count)] = costs {
            return ceiling - (ceiling - cost) * self.least_chance(count, count, allowance);
        }
        let savings: Vec<_> = costs.iter().map(|&(cost, count)| (ceiling - cost, count)).collect();
        ceiling - least_mean(&savings, allowance)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// W(m), term by term.
    fn wealth(draws: &[(f64, f64)], mean: f64) -> f64 {
        let product = |stake: f64| -> f64 {
            let logs = draws.iter().map(|(x, count)| count * (stake * (x / mean - 1.0)).ln_1p());
            logs.sum::<f64>().exp()
        };
        STAKES.iter().zip(WEIGHTS).map(|(&stake, weight)| weight * product(stake)).sum()
    }

    #[test]
    fn the_wealth_at_the_bound_is_one_over_the_allowance() {
        assert!((WEIGHTS.iter().sum::<f64>() - 1.0).abs() < 1e-12);
        let distinct: Vec<_> = (0..3000).map(|at| (f64::from(at % 997).powi(3), 1.0)).collect();
        for draws in [
            &[(3.0, 1.0)][..],
            &[(1.0, 3.0), (0.0, 7.0)],
            &[(1e-90, 799.5), (0.0, 1.0)],
            &[(1.0, 4e11), (0.0, 6e11)],
            &[(1e90, 2.0), (5.0, 12.0), (0.0, 13.0)],
            &distinct,
        ] {
            for chance in [0.4, 1e-9] {
                let found = wealth(draws, least_mean(draws, Allowance::Fixed(chance))) * chance;
                assert!((1.0 - 1e-9..1.001).contains(&found), "{:?}: {found}", draws[0]);
            }
        }
        let draws = [(1.0, 30.0), (0.0, 70.0)];
        let least = least_mean(&draws, Allowance::TimesMean(0.01));
        assert!((wealth(&draws, least) * 0.01 * least - 1.0).abs() < 1e-5);
        assert_eq!(least_mean(&[(1.0, 1.0), (0.0, 9.0)], Allowance::TimesMean(0.01)), 0.0);
        assert_eq!(least_mean(&[(1.0, 0.0)], Allowance::Fixed(0.01)), 0.0);
    }

    /// The exact chance that a bound is wrong at any of the first 300 tries, by following every count.
    #[test]
    fn a_bound_that_is_watched_after_every_try_is_seldom_wrong() {
        let mut betting = Betting::default();
        for p in [0.06, 0.3, 0.9] {
            for (allowance, allowed) in
                [(Allowance::Fixed(0.2), 0.2), (Allowance::TimesMean(0.2), 0.2 * p)]
            {
                for is_upper in [false, true] {
                    let mut alive = vec![1.0];
                    for tries in 1..=300 {
                        let before = |count: usize| alive.get(count).copied().unwrap_or(0.0);
                        let next = (0..=tries).map(|count| {
                            let mass =
                                (1.0 - p) * before(count) + p * before(count.wrapping_sub(1));
                            let (count, tries) = (count as f64, tries as f64);
                            let holds = mass > 1e-12
                                && match is_upper {
                                    true => p <= betting.most_chance(count, tries, allowance),
                                    false => p >= betting.least_chance(count, tries, allowance),
                                };
                            if holds { mass } else { 0.0 }
                        });
                        alive = next.collect();
                    }
                    let wrong = 1.0 - alive.iter().sum::<f64>();
                    assert!(wrong <= allowed && wrong > 0.02 * allowed, "{p} {is_upper}: {wrong}");
                }
            }
        }
    }
}
