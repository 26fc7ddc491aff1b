//! The L1 ball: Σ |x − nominal| ≤ radius, so half the radius of mass may move.
//!
//! The worst point moves mass to its row's worst outcome, first from wherever that gains most.
//! The projection is x = max(0, nominal + soft(y − ν − nominal, μ)), where soft thresholds at μ,
//! each row's ν makes it sum to 1, and μ meets the radius.

use super::equilibrium::{Frontier, WorthRange};
use super::root::root;
use super::{Ball, Distance, Registration, Response};
use crate::arrays::{dot, largest_magnitude, take_largest};

pub(super) fn register() -> Registration {
    Registration { name: "l1", label: "L1", build: || Box::<L1>::default() }
}

#[derive(Default)]
struct L1 {
    /// (gain for each unit of mass moved, (from, to)).
    moves: Vec<(f64, (u32, u32))>,
    offsets: Vec<f64>,
    pieces: Vec<Piece>,
    rows: Vec<(std::ops::Range<usize>, f64)>,
}

/// A stretch of a row's frontier, along which one outcome is emptied.
struct Piece {
    /// q + τ ln t where it begins.
    level: f64,
    /// How much q rises along it.
    gain: f64,
    /// t, in mass for each unit of q.
    rate: f64,
}

/// The outcome to move mass to: the worst, and of those the likeliest.
fn target(nominal: &[f64], worth: &[f64]) -> usize {
    let is_better = |at: usize, best: usize| {
        worth[at] > worth[best] || (worth[at] == worth[best] && nominal[at] > nominal[best])
    };
    (1..worth.len()).fold(0, |best, at| if is_better(at, best) { at } else { best })
}

impl L1 {
    fn list_moves(&mut self, first: usize, share: f64, nominal: &[f64], worth: &[f64]) {
        let to = target(nominal, worth);
        for (from, (&p, &z)) in nominal.iter().zip(worth).enumerate() {
            if p > 0.0 && z < worth[to] {
                let outcomes = ((first + from) as u32, (first + to) as u32);
                self.moves.push((share * (worth[to] - z), outcomes));
            }
        }
    }

    /// Projects one row for the threshold μ. Returns the distance moved, and its slope in −μ.
    fn shrink(nominal: &[f64], offsets: &[f64], threshold: f64, point: &mut [f64]) -> (f64, f64) {
        let reach = largest_magnitude(offsets) + threshold + 1.0;
        let (mut raised, mut lowered) = (0.0, 0.0);
        root([-reach, reach], 0.0, 2.0 * f64::EPSILON, |level| {
            let mut shortfall = 0.0;
            (raised, lowered) = (0.0, 0.0);
            for ((x, &p), offset) in point.iter_mut().zip(nominal).zip(offsets) {
                let offset = offset - level;
                let change = (offset - offset.clamp(-threshold, threshold)).max(-p);
                raised += f64::from(change > 0.0);
                lowered += f64::from(change < 0.0 && change > -p);
                shortfall -= change;
                *x = p + change;
            }
            (shortfall, raised + lowered)
        });
        let moved = point.iter().zip(nominal).map(|(x, p)| (x - p).abs()).sum();
        (moved, 4.0 * raised * lowered / f64::max(raised + lowered, 1.0))
    }
}

impl Distance for L1 {
    fn worst(&mut self, ball: Ball, shares: &[f64], worth: &[f64], point: &mut [f64]) -> Response {
        point.copy_from_slice(ball.nominal);
        self.moves.clear();
        for (row, &share) in ball.rows().zip(shares).filter(|&(_, &share)| share > 0.0) {
            self.list_moves(row.start, share, &ball.nominal[row.clone()], &worth[row]);
        }
        let (mut mass, mut last) = (0.5 * ball.radius, (0.0, 0));
        take_largest(&mut self.moves, |gain, (from, to)| {
            let moved = point[from as usize].min(mass);
            point[from as usize] -= moved;
            point[to as usize] += moved;
            (mass, last) = (mass - moved, (gain, to));
            mass > 0.0
        });
        let rivals = |&(gain, (_, to)): &(f64, (u32, u32))| {
            to != last.1 && (gain - last.0).abs() <= 1e-12 * gain
        };
        let torn = shares.len() > 1 && mass == 0.0 && self.moves.iter().any(rivals);
        Response { spare: 2.0 * mass, torn }
    }

    fn ascend(&mut self, ball: Ball, step: &[f64], point: &mut [f64]) {
        self.offsets.clear();
        self.offsets.extend(point.iter().zip(step).zip(ball.nominal).map(|((x, g), p)| x - p + g));
        let offsets = &self.offsets;
        let mut slack = |threshold: f64| {
            ball.rows().fold((ball.radius, 0.0), |(slack, slope), row| {
                let (nominal, offsets) = (&ball.nominal[row.clone()], &offsets[row.clone()]);
                let (moved, rate) = Self::shrink(nominal, offsets, threshold, &mut point[row]);
                (slack - moved, slope + rate)
            })
        };
        if slack(0.0).0 < 0.0 {
            root([0.0, largest_magnitude(offsets)], 0.0, 1e-14 * ball.radius, slack);
        }
    }

    fn frontier(&mut self) -> Option<&mut dyn Frontier> {
        Some(self)
    }
}

impl L1 {
    fn pieces(&self, row: usize) -> &[Piece] {
        &self.pieces[self.rows[row].0.clone()]
    }
}

impl Frontier for L1 {
    fn budget(&self, radius: f64) -> f64 {
        0.5 * radius
    }

    fn clear(&mut self) {
        self.pieces.clear();
        self.rows.clear();
    }

    fn add(&mut self, nominal: &[f64], worth: &[f64], tau: f64, budget: f64) -> WorthRange {
        let (mean, top) = (dot(nominal, worth), worth[target(nominal, worth)]);
        self.moves.clear();
        self.list_moves(0, 1.0, nominal, worth);
        let (first, mut reached, mut spent) = (self.pieces.len(), mean, 0.0);
        take_largest(&mut self.moves, |rise, (from, _)| {
            let (gain, rate) = (rise * nominal[from as usize], 1.0 / rise.max(1e-300));
            let level = if tau > 0.0 { reached + tau * rate.ln() } else { reached };
            self.pieces.push(Piece { level, gain, rate });
            (reached, spent) = (reached + gain, spent + nominal[from as usize]);
            // The row can never spend more than the budget, so later pieces are not needed.
            spent <= 1.001 * budget
        });
        self.rows.push((first..self.pieces.len(), mean));
        WorthRange { mean, top }
    }

    fn exhaust(&mut self, row: usize, mut budget: f64, _: f64) -> Option<f64> {
        self.pieces(row).iter().find_map(|Piece { level, gain, rate }| {
            let within = budget / rate;
            budget -= gain * rate;
            (budget < 0.0).then_some(level + within)
        })
    }

    fn reach(&mut self, row: usize, level: f64, _: f64) -> (f64, f64) {
        let begun = self.pieces(row).iter().take_while(|piece| piece.level < level);
        begun.fold((0.0, 0.0), |(spent, _), piece| match level - piece.level {
            along if along <= piece.gain => (spent + along * piece.rate, piece.rate),
            _ => (spent + piece.gain * piece.rate, 0.0),
        })
    }

    fn log_rate(&self, row: usize, level: f64, tau: f64) -> f64 {
        let begun = || self.pieces(row).iter().take_while(|piece| piece.level < level);
        match begun().last() {
            Some(piece) if tau == 0.0 || level - piece.level <= piece.gain => piece.rate.ln(),
            // A row without pieces cannot be raised, so any rate suits it once it is reached.
            None if tau == 0.0 && self.pieces(row).is_empty() && level >= self.rows[row].1 => {
                f64::INFINITY
            }
            None if tau == 0.0 => f64::NEG_INFINITY,
            _ => (level - self.rows[row].1 - begun().map(|piece| piece.gain).sum::<f64>()) / tau,
        }
    }
}
