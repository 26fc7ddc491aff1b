//! What the L2 and KL balls share: a strictly convex penalty d that adds up over rows.
//!
//! The worst point tilts each row at a rate in proportion to its share, until the budget is spent.
//! A projection or mirror step is the same search toward the target, stopped at rate 1.

use std::ops::Range;

use super::frontier::{EXTREME_LOG_RATE, Frontier, Position, Stakes};
use super::{Ball, Distance, Response};
use crate::root::root;
use crate::tilt::{LARGEST_RATE, Pair, Scale, Tilt, affordable_rate, load, store};

/// A smaller budget moves no worth by an amount that can be represented.
const LEAST_BUDGET: f64 = 1e-280;

/// Each row has its own value of this type, in which a tilt may leave hints for the next.
pub(super) trait Penalty: Default + Send {
    /// Whether mass may move onto an outcome of probability 0.
    const OPENS_OUTCOMES: bool;

    /// The radius in units of d.
    fn budget(radius: f64) -> f64;

    fn radius(budget: f64) -> f64;

    /// The tilt at rate 0, of a row that has just been loaded.
    fn at_rest(&mut self, pairs: &mut [Pair]) -> Tilt;

    fn tilt(&mut self, pairs: &mut [Pair], rate: f64) -> Tilt;

    /// An upper bound on the row's slope at any rate.
    fn steepest(at_rest: &Tilt) -> f64;

    /// The worth whose tilt at rate 1 is `point`: the derivative of d.
    fn dual(nominal: f64, point: f64) -> f64;
}

struct Row<P> {
    penalty: P,
    pairs: Range<usize>,
    scale: Scale,
    at_rest: Tilt,
    last: Tilt,
    /// Whether the last tilt was at a rate above 0.
    has_moved: bool,
    /// The row's rate for each unit of a rate that it shares with others.
    pull: f64,
}

impl<P: Penalty> Row<P> {
    /// `rate` is in the row's own units.
    fn tilt(&mut self, pairs: &mut [Pair], rate: f64) -> Tilt {
        self.has_moved = rate > 0.0;
        self.last = match self.has_moved {
            true => self.penalty.tilt(&mut pairs[self.pairs.clone()], rate),
            false => self.at_rest,
        };
        self.last
    }

    /// Tilts the row at `rate`, which is in the state's units and may be infinite.
    fn move_to(&mut self, pairs: &mut [Pair], rate: f64, position: &mut Position) {
        let (range, own) = (self.scale.range, rate * self.scale.range);
        let tilt = self.tilt(pairs, if own > LARGEST_RATE { LARGEST_RATE } else { own });
        (position.worth, position.spent) = (position.top + range * tilt.gain, tilt.spent);
    }

    /// dq/dt at the last tilt, in the state's units.
    fn slope(&self) -> f64 {
        self.scale.range * self.scale.range * self.last.slope
    }

    /// Moves to where q + τ ln t is `level`. Returns the derivative of the spending in the level.
    fn reach(&mut self, pairs: &mut [Pair], level: f64, tau: f64, position: &mut Position) -> f64 {
        let Position { mean, top, range, .. } = *position;
        let guess = match position.log_rate() {
            last if last.abs() < EXTREME_LOG_RATE => last,
            _ => -range.ln(),
        };
        // q lies between the mean and the top, which brackets ln t.
        let bound = |worth: f64| match level - worth {
            rise if tau > 0.0 => (rise / tau).clamp(-1e300, 1e300),
            rise if rise > 0.0 || (rise == 0.0 && worth == top) => f64::INFINITY,
            _ => f64::NEG_INFINITY,
        };
        let (low, high) = (bound(top), bound(mean));
        position.rate = 1.0;
        if low > EXTREME_LOG_RATE || high < -EXTREME_LOG_RATE || range == 0.0 {
            position.exponent = if low > 0.0 { low } else { high };
            self.move_to(pairs, position.exponent.exp(), position);
            return 0.0;
        }
        let bracket = [low.max(-EXTREME_LOG_RATE), high.min(EXTREME_LOG_RATE)];
        let tolerance = 2.0 * f64::EPSILON * (level.abs() + top.abs() + range);
        let (mut rate, mut rise) = (0.0, 0.0);
        position.exponent = root(bracket, guess, tolerance, |log_rate| {
            rate = log_rate.exp();
            self.move_to(pairs, rate, position);
            rise = (rate * range).min(LARGEST_RATE) * self.last.slope * range;
            (position.worth + tau * log_rate - level, rise + tau)
        });
        if rise > 0.0 { rate * (rise / (rise + tau)) } else { 0.0 }
    }
}

#[derive(Default)]
pub(super) struct Smooth<P> {
    rows: Vec<Row<P>>,
    pairs: Vec<Pair>,
    target: Vec<f64>,
}

impl<P: Penalty> Smooth<P> {
    fn push(&mut self, nominal: &[f64], worth: &[f64]) -> &mut Row<P> {
        let (first, at, mut penalty) = (self.pairs.len(), self.rows.len(), P::default());
        let scale = load(nominal, worth, P::OPENS_OUTCOMES, &mut self.pairs);
        let (at_rest, pairs) = (penalty.at_rest(&mut self.pairs[first..]), first..self.pairs.len());
        let (last, has_moved) = (at_rest, false);
        self.rows.push(Row { penalty, pairs, scale, at_rest, last, has_moved, pull: 1.0 });
        &mut self.rows[at]
    }

    /// Tilts the rows from `first` on, each at its `pull` times the largest rate up to `most` that
    /// `budget` pays for. Returns that rate and what is left of the budget.
    fn spend(&mut self, first: usize, budget: f64, most: f64) -> (f64, f64) {
        let (rows, pairs) = (&mut self.rows[first..], &mut self.pairs[..]);
        let slope = rows.iter().map(|row| row.pull * row.pull * row.at_rest.slope).sum();
        affordable_rate(budget, most, (pairs.len(), slope), |rate| {
            rows.iter_mut().fold((0.0, 0.0), |(spent, slope), row| {
                let tilt = row.tilt(pairs, rate * row.pull);
                (spent + tilt.spent, slope + row.pull * row.pull * tilt.slope)
            })
        })
    }

    /// Tilts each row at its share of a rate up to `most`. Returns what is left of the radius.
    fn solve(
        &mut self,
        ball: Ball,
        shares: Option<&[f64]>,
        worth: &[f64],
        most: f64,
        point: &mut [f64],
    ) -> f64 {
        let share = |choice: usize| shares.map_or(1.0, |shares| shares[choice]);
        let mut strongest = 0.0;
        self.clear();
        for (choice, row) in ball.rows().enumerate().filter(|&(choice, _)| share(choice) > 0.0) {
            let row = self.push(&ball.nominal[row.clone()], &worth[row]);
            row.pull = share(choice) * row.scale.range;
            strongest = if row.pull > strongest { row.pull } else { strongest };
        }
        let mut spare = self.budget(ball.radius);
        if strongest > 0.0 {
            self.rows.iter_mut().for_each(|row| row.pull /= strongest);
            spare = self.spend(0, spare, (most * strongest).min(LARGEST_RATE)).1;
        }
        let mut loaded = 0;
        for (choice, row) in ball.rows().enumerate() {
            let (nominal, point) = (&ball.nominal[row.clone()], &mut point[row]);
            if share(choice) > 0.0 {
                self.write(loaded, 0.0, nominal, point);
                loaded += 1;
            } else {
                point.copy_from_slice(nominal);
            }
        }
        P::radius(spare)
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
            level = if next > level { level } else { next };
            if level > highest {
                break;
            }
        }
        level
    }
}

impl<P: Penalty> Distance for Smooth<P> {
    fn worst(&mut self, ball: Ball, shares: &[f64], worth: &[f64], point: &mut [f64]) -> Response {
        Response { spare: self.solve(ball, Some(shares), worth, f64::INFINITY, point), torn: false }
    }

    fn ascend(&mut self, ball: Ball, step: &[f64], point: &mut [f64]) {
        let mut target = std::mem::take(&mut self.target);
        target.clear();
        target.extend((0..point.len()).map(|at| P::dual(ball.nominal[at], point[at]) + step[at]));
        self.solve(ball, None, &target, 1.0, point);
        self.target = target;
    }

    fn frontier(&mut self) -> Option<&mut dyn Frontier> {
        Some(self)
    }

    fn stride(&self, radius: f64) -> f64 {
        (2.0 * P::budget(radius)).sqrt()
    }
}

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
        if range > 0.0
            && let (rate, 0.0) = self.spend(at, budget, LARGEST_RATE)
        {
            (position.rate, position.exponent) = (1.0, rate.ln() - range.ln());
            limit = position.top + range * self.rows[at].last.gain + tau * position.exponent;
        }
        (position, limit)
    }

    fn reach(&mut self, level: f64, tau: f64, positions: &mut [Position]) -> f64 {
        let rows = self.rows.iter_mut().zip(positions);
        rows.map(|(row, position)| row.reach(&mut self.pairs, level, tau, position)).sum()
    }

    fn newton_step(&mut self, stakes: &Stakes, positions: &mut [Position]) -> bool {
        let level = self.predict_level(positions, stakes.budget, stakes.limit);
        if level.is_nan() {
            return false;
        }
        for (row, position) in self.rows.iter_mut().zip(positions) {
            let rate = position.rate + (level - position.worth) / row.slope();
            position.rate = if rate > 0.0 { rate } else { 0.0 };
            row.move_to(&mut self.pairs, position.rate, position);
        }
        true
    }

    fn write(&self, row: usize, _: f64, nominal: &[f64], point: &mut [f64]) {
        match &self.rows[row] {
            row if row.has_moved => store(&self.pairs[row.pairs.clone()], row.last.total, point),
            _ => point.copy_from_slice(nominal),
        }
    }
}
