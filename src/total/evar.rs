//! The EVaR of the total: the least, over u = 1/β, of f(u) = h(u) + u ln(1/α), where h is the entropic risk.
//!
//! For one policy f is convex. After minimising over policies it is not, so the optimum is found by
//! branch and bound. Two facts bound f on an interval. First, h falls with u. Second, β h is the least of
//! functions whose second derivative in β is a variance, and so is at most a quarter of the squared spread.

use super::entropic::Tilted;
use super::episode::Episode;
use crate::arrays::{excess, expectation};
use crate::mdp::Behaviour;

const GOLDEN: f64 = 0.618_033_988_749_894_9;

struct Search<'a> {
    episode: &'a Episode,
    behaviour: Option<&'a Behaviour<'a>>,
    /// ln(1/α).
    radius: f64,
    /// The point with the least f so far. Its `high` is that f.
    best: Tilted,
    /// Each u that was tried, ascending.
    tried: Vec<Point>,
    work: f64,
}

/// Bounds on f at one u.
#[derive(Clone, Copy)]
struct Point {
    u: f64,
    low: f64,
    high: f64,
}

impl Search<'_> {
    fn try_at(&mut self, u: f64) -> f64 {
        let mut found = self.episode.tilt(self.behaviour, 1.0 / u);
        (self.work, found.high) = (self.work + found.work + 100.0, found.high + self.radius * u);
        let (value, place) = (found.high, self.tried.partition_point(|point| point.u < u));
        self.tried.insert(place, Point { u, low: found.low + self.radius * u, high: value });
        if value < self.best.high {
            self.best = found;
        }
        value
    }

    /// A lower bound on f between the points tried at `place` and after it.
    fn floor(&self, place: usize) -> f64 {
        let (near, far, spread) =
            (self.tried[place], self.tried[place + 1], self.episode.most_spread);
        let width = far.u - near.u;
        let by_order = far.low - self.radius * width;
        if self.behaviour.is_some() {
            // A convex function lies above its secants outside their intervals.
            let beyond = |end: Point, outer: Option<&Point>| match outer {
                Some(outer) if outer.u != end.u => {
                    end.low - excess(outer.high, end.low) / (outer.u - end.u).abs() * width
                }
                _ => f64::NEG_INFINITY,
            };
            let [before, after] = [place.wrapping_sub(1), place + 2].map(|at| self.tried.get(at));
            return by_order.max(beyond(near, before)).max(beyond(far, after));
        }
        if near.u == 0.0 || spread.is_infinite() {
            return by_order;
        }
        let curvature = (spread * (1.0 / near.u - 1.0 / far.u)).powi(2) / 32.0;
        by_order.max((near.low - curvature * near.u).min(far.low - curvature * far.u))
    }

    /// The least lower bound on f, and the interval that has it.
    fn lowest(&self) -> (f64, [f64; 2]) {
        let places = 0..self.tried.len() - 1;
        let floors = places.map(|at| (self.floor(at), [self.tried[at].u, self.tried[at + 1].u]));
        floors.fold(
            (self.best.high, [0.0; 2]),
            |least, own| if own.0 < least.0 { own } else { least },
        )
    }
}

impl Episode {
    /// The EVaR under `behaviour`, or else the least there is, between the result's `low` and `high`.
    /// `mean` is the mean total under `behaviour`, or else the least mean.
    pub(super) fn evar(&self, behaviour: Option<&Behaviour>, alpha: f64, mean: f64) -> Tilted {
        let (radius, best) = (-alpha.ln(), self.tilt(behaviour, f64::INFINITY));
        let tried = vec![Point { u: 0.0, low: best.low, high: best.high }];
        let mut search = Search { episode: self, behaviour, radius, best, tried, work: 0.0 };
        let mut u = expectation(&self.model.start, &self.last).abs().max(self.spread) / radius;
        // Beyond the end, f is above the best value, since h is at least the mean.
        let end_of = |search: &Search| (search.best.high - mean) / radius;
        // Where h has only just become finite it can be huge, so a finite value does not stop the doubling.
        for _ in 0..60 {
            if end_of(&search) <= 8.0 * u || mean.is_infinite() {
                break;
            }
            search.try_at(u);
            u *= 2.0;
        }
        let end = end_of(&search);
        if !(end > 0.0 && end.is_finite()) {
            search.best.low = search.best.high.min(mean);
            return search.best;
        }
        search.try_at(end);
        let low = match behaviour {
            Some(_) => golden_section(&mut search, end),
            None => branch_and_bound(&mut search),
        };
        search.best.low = low;
        search.best.work = search.work;
        search.best
    }
}

/// Minimises a convex f, and returns a lower bound.
fn golden_section(search: &mut Search, end: f64) -> f64 {
    let (mut left, mut right) = (0.0, end);
    let mut inner = [1.0 - GOLDEN, GOLDEN].map(|share| (share * end, search.try_at(share * end)));
    let rounds = if search.episode.effort.most < 1e7 { 28 } else { 52 };
    for round in 0..rounds {
        if round >= 12 && search.work > (0.1 * search.episode.effort.most).max(1e7) {
            break;
        }
        if inner[0].1 < inner[1].1 {
            right = inner[1].0;
            let u = right - GOLDEN * (right - left);
            inner = [(u, search.try_at(u)), inner[0]];
        } else {
            left = inner[0].0;
            let u = left + GOLDEN * (right - left);
            inner = [inner[1], (u, search.try_at(u))];
        }
    }
    search.lowest().0
}

/// Halves the interval that could hold the least f until none can be much lower, and returns a lower bound.
fn branch_and_bound(search: &mut Search) -> f64 {
    let Episode { tolerance, spread, effort, .. } = *search.episode;
    loop {
        let (floor, [near, far]) = search.lowest();
        let goal = if search.work < 3.0 * effort.least {
            tolerance.min(1e-12 * spread)
        } else {
            tolerance
        };
        let is_spent = search.work > 0.05 * effort.most || search.tried.len() > 4000;
        if search.best.high - floor <= goal || is_spent || far - near <= 1e-13 * far {
            return floor;
        }
        search.try_at(0.5 * (near + far));
    }
}
