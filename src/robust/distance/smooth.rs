//! What the L2 and KL balls share: a strictly convex penalty d that adds up over rows.
//!
//! For a rate t, a row's *tilt* x(t) maximises t x · z − d(x). Its gain q and its penalty both
//! rise with t, and d′ = t q′. The worst point tilts each row at a rate in proportion to its
//! share, until the budget is spent. A projection or mirror step is the same search toward the
//! target, stopped at rate 1.

use std::marker::PhantomData;
use std::ops::Range;

use super::equilibrium::{EXTREME_LOG_RATE, Frontier, WorthRange};
use super::root::root;
use super::{Ball, Distance, Response};
use crate::arrays::dot;

/// Rates are held below exp of this, in a row's own units, so that nothing overflows.
const LARGEST_LOG_RATE: f64 = 340.0;

pub(super) struct Tilt {
    /// x · y.
    pub(super) gain: f64,
    /// Its derivative in the rate.
    pub(super) slope: f64,
    /// d(x).
    pub(super) spent: f64,
}

pub(super) trait Penalty: Default + Send {
    /// Whether mass may move onto an outcome of probability 0.
    const OPENS_OUTCOMES: bool;

    /// The radius in units of d.
    fn budget(radius: f64) -> f64;

    fn radius(budget: f64) -> f64;

    /// Writes x(rate) for worths y, whose largest is 0 and least −1.
    fn tilt(nominal: &[f64], worth: &[f64], rate: f64, point: &mut [f64]) -> Tilt;

    /// The worth whose tilt at rate 1 is `point`: the derivative of d.
    fn dual(nominal: f64, point: f64) -> f64;
}

/// A row in its own units, y = (z − top) / range.
struct Row {
    entries: Range<usize>,
    worths: WorthRange,
    range: f64,
    /// ln t, in the caller's units, from the last search.
    log_rate: f64,
}

#[derive(Default)]
pub(super) struct Smooth<P> {
    rows: Vec<Row>,
    nominal: Vec<f64>,
    worth: Vec<f64>,
    point: Vec<f64>,
    target: Vec<f64>,
    penalty: PhantomData<P>,
}

impl<P: Penalty> Smooth<P> {
    /// Tilts a row at the rate exp(`log_rate`). Returns q, d, and dq / d ln t.
    fn tilt(&mut self, row: usize, log_rate: f64) -> (f64, f64, f64) {
        let Row { entries, worths, range, .. } = &self.rows[row];
        if *range == 0.0 {
            return (worths.top, 0.0, 0.0);
        }
        let rate = (log_rate + range.ln()).min(LARGEST_LOG_RATE).exp();
        let (nominal, worth) = (&self.nominal[entries.clone()], &self.worth[entries.clone()]);
        let tilt = P::tilt(nominal, worth, rate, &mut self.point[entries.clone()]);
        (worths.top + range * tilt.gain, tilt.spent, range * rate * tilt.slope)
    }

    /// Tilts each row at exp(scale) times its own `log_rate`, for the largest scale up to `most`
    /// that `budget` pays for. Returns that scale and what is left of the budget.
    fn spend(&mut self, rows: Range<usize>, budget: f64, most: f64) -> (f64, f64) {
        // A tilt spends at most (rate · range)² / 2 for each entry, which bounds the scale below.
        let boldest = self.rows[rows.clone()].iter().map(|row| row.log_rate + row.range.ln());
        let boldest = boldest.fold(f64::NEG_INFINITY, f64::max);
        let low = (0.5 * (2.0 * budget / self.worth.len() as f64).ln() - boldest).min(most);
        // In logarithms the spending is nearly linear in the scale, as long as it is small.
        let mut excess = |scale: f64| {
            let (mut spent, mut slope) = (0.0, 0.0);
            for row in rows.clone() {
                let log_rate = scale + self.rows[row].log_rate;
                let (_, own, rise) = self.tilt(row, log_rate);
                spent += own;
                slope += if rise > 0.0 { (log_rate + rise.ln()).exp() } else { 0.0 };
            }
            ((spent / budget).ln(), slope / spent)
        };
        let at_most = excess(most).0;
        if at_most <= 0.0 {
            return (most, -budget * at_most.exp_m1());
        }
        (root([low, most], low + 2.0, 1e-14, excess), 0.0)
    }

    /// Loads the rows that have a share, spends the budget on them and writes the result.
    fn solve(
        &mut self,
        ball: Ball,
        share: impl Fn(usize) -> f64,
        worth: &[f64],
        most: f64,
        point: &mut [f64],
    ) -> f64 {
        let played = || ball.rows().enumerate().filter(|&(choice, _)| share(choice) > 0.0);
        self.clear();
        for (at, (choice, row)) in played().enumerate() {
            self.add(&ball.nominal[row.clone()], &worth[row], 0.0, 0.0);
            self.rows[at].log_rate = share(choice).ln();
        }
        let (_, spare) = self.spend(0..self.rows.len(), self.budget(ball.radius), most);
        point.copy_from_slice(ball.nominal);
        for ((_, row), loaded) in played().zip(&self.rows) {
            point[row].copy_from_slice(&self.point[loaded.entries.clone()]);
        }
        P::radius(spare)
    }
}

impl<P: Penalty> Distance for Smooth<P> {
    fn worst(&mut self, ball: Ball, shares: &[f64], worth: &[f64], point: &mut [f64]) -> Response {
        let spare = self.solve(ball, |row| shares[row], worth, 2.0 * EXTREME_LOG_RATE, point);
        Response { spare, torn: false }
    }

    fn ascend(&mut self, ball: Ball, step: &[f64], point: &mut [f64]) {
        let mut target = std::mem::take(&mut self.target);
        target.clear();
        target.extend((0..point.len()).map(|at| P::dual(ball.nominal[at], point[at]) + step[at]));
        self.solve(ball, |_| 1.0, &target, 0.0, point);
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
        P::budget(radius).max(1e-280)
    }

    fn clear(&mut self) {
        self.rows.clear();
        [&mut self.nominal, &mut self.worth, &mut self.point].into_iter().for_each(Vec::clear);
    }

    fn add(&mut self, nominal: &[f64], worth: &[f64], _: f64, _: f64) -> WorthRange {
        let open = worth.iter().zip(nominal).filter(|&(_, &p)| P::OPENS_OUTCOMES || p > 0.0);
        let (least, top) = open
            .fold((f64::INFINITY, f64::NEG_INFINITY), |(least, top), (&z, _)| {
                (least.min(z), top.max(z))
            });
        let range = if top - least > 1e-290 { top - least } else { 0.0 };
        let worths = WorthRange { mean: dot(nominal, worth).clamp(least, top), top };
        let entries = self.worth.len()..self.worth.len() + worth.len();
        self.worth.extend(worth.iter().map(|z| ((z - top) / range.max(1e-290)).clamp(-1.0, 0.0)));
        self.nominal.extend(nominal);
        self.point.extend(nominal);
        self.rows.push(Row { entries, worths, range, log_rate: f64::NAN });
        worths
    }

    fn exhaust(&mut self, row: usize, budget: f64, tau: f64) -> Option<f64> {
        self.rows[row].log_rate = 0.0;
        let (log_rate, spare) = self.spend(row..row + 1, budget, EXTREME_LOG_RATE);
        self.rows[row].log_rate = log_rate.min(-self.rows[row].range.ln());
        (spare == 0.0).then(|| self.tilt(row, log_rate).0 + tau * log_rate)
    }

    fn reach(&mut self, row: usize, level: f64, tau: f64) -> (f64, f64) {
        let Row { worths: WorthRange { mean, top }, range, log_rate: last, .. } = self.rows[row];
        // q lies between the mean and the top, which brackets ln t.
        let bound = |worth: f64| match level - worth {
            _ if tau > 0.0 => ((level - worth) / tau).clamp(-1e300, 1e300),
            rise if rise > 0.0 || (rise == 0.0 && worth == top) => f64::INFINITY,
            _ => f64::NEG_INFINITY,
        };
        let (low, high) = (bound(top), bound(mean));
        let log_rate = if low > EXTREME_LOG_RATE || range == 0.0 {
            low
        } else if high < -EXTREME_LOG_RATE {
            high
        } else {
            let bracket = [low.max(-EXTREME_LOG_RATE), high.min(EXTREME_LOG_RATE)];
            let guess = if last.is_finite() { last } else { -range.ln() };
            let tolerance = 2.0 * f64::EPSILON * (level.abs() + top.abs() + mean.abs());
            root(bracket, guess, tolerance, |log_rate| {
                let (worth, _, rise) = self.tilt(row, log_rate);
                (worth + tau * log_rate - level, rise + tau)
            })
        };
        self.rows[row].log_rate = log_rate;
        let (_, spent, rise) = self.tilt(row, log_rate);
        (spent, if rise > 0.0 { log_rate.exp() * (rise / (rise + tau)) } else { 0.0 })
    }

    fn log_rate(&self, row: usize, _: f64, _: f64) -> f64 {
        self.rows[row].log_rate
    }
}
