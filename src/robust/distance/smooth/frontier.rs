//! The frontiers of an L2 or KL ball's rows, and Newton's steps along all of them at once.

use std::f64::consts::LN_2;

use super::{Penalty, Row, Smooth};
use crate::robust::distance::frontier::{EXTREME_LOG_RATE, Frontier, Position, Stakes};
use crate::tilt::{LARGEST_RATE, Scale, bent, store};

/// A smaller budget moves no worth by an amount that can be represented.
const LEAST_BUDGET: f64 = 1e-280;

impl<P: Penalty> Frontier for Smooth<P> {
    fn budget(&self, radius: f64) -> f64 {
        if P::budget(radius) > LEAST_BUDGET { P::budget(radius) } else { LEAST_BUDGET }
    }

    fn clear(&mut self) {
        self.rows.clear();
        self.pairs.clear();
    }

    fn add(&mut self, nominal: &[f64], worth: &[f64], stakes: &Stakes) -> (Position, f64) {
        let (at, Stakes { origin, tau, budget, .. }) = (self.rows.len(), *stakes);
        let Row { scale: Scale { top, range }, at_rest, .. } = *self.push(nominal, worth);
        let mut position =
            Position::at_rest(top - origin + range * at_rest.gain, top - origin, range);
        if tau == 0.0 {
            let limit = position.mean + range * (2.0 * budget * P::steepest(&at_rest)).sqrt();
            return (position, if limit < position.top { limit } else { position.top });
        }
        let mut limit = position.top + EXTREME_LOG_RATE * tau;
        // One row's limit is enough to start from, and each costs a search.
        if at == 0
            && range > 0.0
            && let (rate, 0.0) = self.spend(at, budget, LARGEST_RATE)
        {
            (position.rate, position.exponent) = (1.0, rate.ln() - range.ln());
            let tilt = self.rows[at].last;
            (position.worth, position.spent) = (position.top + range * tilt.gain, tilt.spent);
            limit = position.worth + tau * position.exponent;
        }
        (position, limit)
    }

    fn reach(&mut self, level: f64, tau: f64, positions: &mut [Position]) -> f64 {
        let rows = self.rows.iter_mut().zip(positions);
        rows.map(|(row, position)| row.reach(&mut self.pairs, level, tau, position)).sum()
    }

    fn newton_step(&mut self, stakes: &Stakes, positions: &mut [Position]) -> bool {
        if stakes.tau > 0.0 {
            return self.step_log_rates(stakes, positions);
        }
        let level = self.predict_level(positions, stakes.budget, stakes.limit);
        if level.is_nan() {
            return false;
        }
        for (row, position) in self.rows.iter_mut().zip(positions) {
            let step = (level - position.worth) / row.slope();
            let change = 0.5 * step * row.scale.range.powi(3) * row.last.bend;
            let rate = position.rate + (level - position.worth) / bent(row.slope(), change);
            position.rate = if rate > 0.0 { rate } else { 0.0 };
            row.move_to(&mut self.pairs, position.rate, position);
        }
        true
    }

    fn write(&self, row: usize, _: f64, nominal: &[f64], point: &mut [f64]) {
        match &self.rows[row] {
            row if row.rate > 0.0 => store(&self.pairs[row.pairs.clone()], row.last.total, point),
            _ => point.copy_from_slice(nominal),
        }
    }
}

impl<P: Penalty> Smooth<P> {
    /// For τ > 0, Newton's step in each ln t, toward one level and a spending equal to the budget.
    fn step_log_rates(&mut self, stakes: &Stakes, positions: &mut [Position]) -> bool {
        let (Stakes { tau, budget, .. }, leader) = (*stakes, positions[0]);
        if leader.rate == 0.0 {
            return false;
        }
        // For each unit of level, a row's ln t changes by 1 / (rise + τ), and its spending by t · rise
        // times as much.
        let (mut weights, mut levels, mut spent) = (0.0, 0.0, 0.0);
        for (row, position) in self.rows.iter().zip(&mut *positions) {
            if position.rate == 0.0 {
                continue;
            }
            let rate = row.rate / row.scale.range;
            let weight =
                if row.rise() > 0.0 { rate * row.rise() / (row.rise() + tau) } else { 0.0 };
            weights += weight;
            levels += weight * (position.worth + tau * position.exponent);
            spent += position.spent;
        }
        let level = (levels + spent * (budget / spent).ln()) / weights;
        if !level.is_finite() {
            return false;
        }
        for (row, position) in self.rows.iter_mut().zip(positions) {
            if position.rate == 0.0 {
                // Its worth is at least its mean, and it is unlikely to be played as much as the leader.
                let start = ((level - position.mean) / tau).min(leader.exponent - LN_2);
                (position.rate, position.exponent) = (1.0, start);
            } else {
                let shortfall = level - position.worth - tau * position.exponent;
                let mut step = shortfall / (row.rise() + tau);
                if step > 0.5 {
                    // The worth is nearly linear in t, so it would overshoot.
                    step = step.min((shortfall / row.rise()).ln_1p());
                }
                position.exponent += step;
            }
            row.move_to(&mut self.pairs, position.exponent.exp(), position);
        }
        true
    }

    /// The level at which the budget would be spent if every row's slope stayed as it is.
    ///
    /// A row would then have q = base + slope · t and d = constant + slope · t² / 2, so the spending
    /// is a quadratic in the level, summed over the rows whose base is below it.
    fn predict_level(&self, positions: &[Position], budget: f64, mut level: f64) -> f64 {
        for _ in 0..positions.len() {
            let (mut weights, mut first, mut second, mut left) = (0.0, 0.0, 0.0, 2.0 * budget);
            let mut highest = f64::NEG_INFINITY;
            for (row, Position { worth, spent, rate, .. }) in self.rows.iter().zip(positions) {
                let (slope, base) = (row.slope(), worth - row.slope() * rate);
                if base < level {
                    let weight = 1.0 / slope;
                    weights += weight;
                    first += weight * base;
                    second += weight * base * base;
                    left -= 2.0 * spent - slope * rate * rate;
                    highest = if base > highest { base } else { highest };
                }
            }
            let centre = first / weights;
            let square = (left - (second - first * centre)) / weights;
            let next = centre + if square > 0.0 { square.sqrt() } else { 0.0 };
            if next > highest {
                return if next > level { level } else { next };
            }
            // The budget runs out before the highest row is reached.
            level = highest;
        }
        level
    }
}
