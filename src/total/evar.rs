//! The EVaR of the total: the least, over u = 1/β, of f(u) = h(u) + u ln(1/α), where h is the entropic risk.
//!
//! For one policy f is convex. After minimising over policies it is not, so the optimum is found by
//! branch and bound. Two facts bound f on an interval. First, h falls with u. Second, β h is the least of
//! functions whose second derivative in β is a variance, and so is at most a quarter of the squared spread.

use super::entropic::Tilted;
use super::episode::Episode;
use crate::arrays::expectation;
use crate::mdp::Behaviour;

const GOLDEN: f64 = 0.618_033_988_749_894_9;

struct Search<'a> {
    episode: &'a Episode,
    behaviour: Option<&'a Behaviour<'a>>,
    /// ln(1/α).
    radius: f64,
    /// The point with the least f so far. Its `high` is that f.
    best: Tilted,
    /// Each u that was tried, ascending, with a lower bound on h there.
    tried: Vec<(f64, f64)>,
    work: f64,
}

impl Search<'_> {
    fn try_at(&mut self, u: f64) -> f64 {
        let mut found = self.episode.tilt(self.behaviour, 1.0 / u);
        self.tried.insert(self.tried.partition_point(|point| point.0 < u), (u, found.low));
        (self.work, found.high) = (self.work + found.work + 100.0, found.high + self.radius * u);
        let value = found.high;
        if value < self.best.high {
            self.best = found;
        }
        value
    }

    /// A lower bound on f between two neighbours among the points tried.
    fn floor(&self, (near, at_near): (f64, f64), (far, at_far): (f64, f64)) -> f64 {
        let by_order = at_far + self.radius * near;
        if near == 0.0 || self.episode.model.is_endless() {
            return by_order;
        }
        // The spread is found to a thousandth, and may lack the rest after a cut.
        let spread = 1.01 * self.episode.spread + 2e-3 * self.episode.range;
        let sag = (spread * (1.0 / near - 1.0 / far)).powi(2) / 32.0;
        by_order.max((at_near + (self.radius - sag) * near).min(at_far + (self.radius - sag) * far))
    }

    /// The interval with the lowest floor, and that floor.
    fn lowest(&self) -> (f64, [f64; 2]) {
        let floors = self
            .tried
            .windows(2)
            .map(|pair| (self.floor(pair[0], pair[1]), [pair[0].0, pair[1].0]));
        floors.fold(
            (self.best.high, [0.0; 2]),
            |least, own| if own.0 < least.0 { own } else { least },
        )
    }
}

impl Episode {
    /// The EVaR under `behaviour`, or else the least there is, between the result's `low` and `high`.
    /// `mean` is the mean total that goes with that.
    pub(super) fn evar(&self, behaviour: Option<&Behaviour>, alpha: f64, mean: f64) -> Tilted {
        let (radius, best) = (-alpha.ln(), self.tilt(behaviour, f64::INFINITY));
        let tried = vec![(0.0, best.low)];
        let mut search = Search { episode: self, behaviour, radius, best, tried, work: 0.0 };
        let mut u = expectation(&self.model.start, &self.last).abs().max(self.spread) / radius;
        for _ in 0..60 {
            if search.best.high.is_finite() || mean.is_infinite() {
                break;
            }
            search.try_at(u);
            u *= 2.0;
        }
        // Beyond this, f is above the best value, since h is at least the mean.
        let end = (search.best.high - mean) / radius;
        if !(end > 0.0 && end.is_finite()) {
            return Tilted { low: search.best.high.min(mean), ..search.best };
        }
        search.try_at(end);
        let low = match behaviour {
            Some(_) => golden_section(&mut search, end),
            None => branch_and_bound(&mut search),
        };
        Tilted { low, ..search.best }
    }
}

/// Minimises a convex f, and returns a lower bound.
fn golden_section(search: &mut Search, end: f64) -> f64 {
    let (mut left, mut right) = (0.0, end);
    let mut inner = [1.0 - GOLDEN, GOLDEN].map(|share| (share * end, search.try_at(share * end)));
    let rounds = if search.episode.effort.most < 1e7 { 28 } else { 52 };
    for _ in 0..rounds {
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
    let at_right = search.tried.iter().find(|point| point.0 >= right);
    at_right.map_or(f64::NEG_INFINITY, |point| point.1 + search.radius * left).min(search.best.high)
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
