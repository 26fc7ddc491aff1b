//! The range of gradients that a rounded policy may have, and how each given row compares with it.
//!
//! A rounded policy stands for a small box of policies. The gradient is found at some corners of
//! that box, and each entry may lie anywhere between its least and its greatest value there. The
//! box is never a point, so at a kink the corners fall on both sides.

use std::ops::Range;

use rand::RngExt;
use serde::Serialize;

use super::printed::{Claim, Rounded};
use super::{AGREEMENT, size};
use crate::mdp::seeded;
use crate::objective::Objective;
use crate::solve::{Gradient, Solver};

/// How many pairs of opposite corners of the box are tried.
const PAIRS: usize = 8;
/// Only some corners are tried, so the box is this many times as wide as the rounding.
const WIDENING: f64 = 3.0;
/// The relative error of single precision, in which most learning code works, after a few steps.
const SINGLE_PRECISION: f64 = 1e-6;
/// The error that a linear solve leaves even in a rarely visited state, relative to the values.
const SOLVE_NOISE: f64 = 1e-14;
/// A row whose rounding is above this share of its size has too few digits to confirm anything.
const RESOLUTION: f64 = 0.05;
/// The policy's rounding excuses a difference of at most this share of a row's size. A larger one
/// could as well be a mistake.
const EXCUSED: f64 = 0.005;

/// A change of more than this share of a gradient's size within the box is taken for a kink.
const JUMP: f64 = 0.25;
/// A policy with more rounding than this has a box that can hold many kinks.
const NARROW: f64 = 1e-3;

/// How one state's row compares with the exact gradient.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub(crate) enum Standing {
    /// Both are 0, as in a state that is never reached or has no choice.
    Zero,
    Agrees,
    /// It is not wrong, but has too few digits to tell.
    Coarse,
    /// It is not the gradient at the policy given, but may be that of a policy which rounds to it.
    Unsettled,
    Differs,
}

pub(super) struct Band<'a> {
    pub(super) claim: &'a Claim<'a>,
    /// The gradient at the policy itself. `exact` is the same in the form of the claim.
    pub(super) gradient: &'a Gradient,
    pub(super) exact: Vec<f64>,
    low: Vec<f64>,
    high: Vec<f64>,
    /// By state, whether the given row is the gradient at the policy, or on some side of its kink.
    confirmed: Vec<bool>,
    /// How far outside the corners' range a gradient in the box may be. The corners of a wide box
    /// miss the sides of some kinks, so they rule out only what is far off.
    margin: f64,
    /// The size of the values, or of the costs if that is more, since the values may all be 0.
    scale: f64,
}

impl<'a> Band<'a> {
    pub(super) fn around(
        solver: &mut Solver,
        objective: &Objective,
        policy: &Rounded,
        gradient: &'a Gradient,
        claim: &'a Claim,
        has_kink: bool,
    ) -> Self {
        let exact = claim.express(gradient, &policy.values);
        let (low, high) = (exact.clone(), exact.clone());
        let confirmed = vec![false; gradient.occupancy.len()];
        let scale = gradient.scale.max(size(solver.model().cost.iter().copied()));
        let mut band = Self { claim, gradient, exact, low, high, confirmed, margin: 0.0, scale };
        band.confirm(&band.exact.clone());
        let (mut random, mut there) = (seeded(0), Gradient::default());
        for pair in 0..PAIRS {
            // The first two pairs move the same action in every state, because equal rows have
            // equal rounding errors. The other pairs are random.
            let places = claim.rows.iter().flat_map(|row| 0..row.len());
            let rises: Vec<bool> =
                places.map(|at| if pair < 2 { at == pair } else { random.random() }).collect();
            for side in [true, false] {
                let point = corner(claim, policy, |at| rises[at] == side);
                solver.evaluate(&point);
                solver.differentiate(&point, &mut there, &mut |_| {});
                there.apply_entropy(objective.tau(), &point);
                let found = claim.express(&there, &point);
                band.include(&found);
                if has_kink {
                    band.confirm(&found);
                }
            }
        }
        if policy.rounding.iter().any(|&rounding| rounding > NARROW) {
            band.margin = JUMP * size(band.low.iter().chain(&band.high).copied());
        }
        band
    }

    fn include(&mut self, gradient: &[f64]) {
        for (at, &slope) in gradient.iter().enumerate() {
            self.low[at] = self.low[at].min(slope);
            self.high[at] = self.high[at].max(slope);
        }
    }

    fn confirm(&mut self, gradient: &[f64]) {
        let Rounded { values, rounding } = &self.claim.given;
        for (state, row) in self.claim.rows.iter().enumerate() {
            let miss =
                row.clone().map(|at| ((values[at] - gradient[at]).abs() - rounding[at]).max(0.0));
            let allowed = EXCUSED * size(row.map(|at| gradient[at])) + self.noise(state);
            self.confirmed[state] |= size(miss) <= allowed;
        }
    }

    /// The size of the terms whose differences make up a state's row.
    fn terms(&self, state: usize) -> f64 {
        size([self.gradient.occupancy[state] * self.gradient.row_scales[state]])
    }

    /// The rounding error that a correct program may make in this state.
    pub(super) fn noise(&self, state: usize) -> f64 {
        SINGLE_PRECISION * self.terms(state) + SOLVE_NOISE * self.scale
    }

    /// The relative change in a row that the policy's rounding can cause. It is 0 if the change is
    /// large, as it is across a kink.
    pub(super) fn play(&self, row: Range<usize>) -> f64 {
        let width = size(row.clone().map(|at| self.high[at] - self.low[at]));
        let share = width / size(row.map(|at| self.exact[at]));
        if share < JUMP { 0.5 * share } else { 0.0 }
    }

    pub(super) fn standings(&self) -> Vec<Standing> {
        self.claim.rows.iter().enumerate().map(|(state, row)| self.standing(state, row)).collect()
    }

    fn standing(&self, state: usize, row: Range<usize>) -> Standing {
        let Rounded { values, rounding } = &self.claim.given;
        let largest = size(row.clone().flat_map(|at| [self.low[at], self.high[at]]));
        let slack = |at: usize| rounding[at] + self.noise(state) + AGREEMENT * largest;
        let fits = |at: usize| {
            let reach = slack(at) + self.margin;
            let range = self.low[at] - reach..=self.high[at] + reach;
            range.contains(&values[at]) || !self.exact[at].is_finite()
        };
        // A gradient in the logits sums to 0 in each state, on every side of a kink.
        let sum: f64 = values[row.clone()].iter().sum();
        let is_balanced = !self.claim.softmax || sum.abs() <= row.clone().map(slack).sum();
        let exact = size(row.clone().map(|at| self.exact[at]));
        let blur = size(row.clone().map(|at| rounding[at])) + self.noise(state);
        if !is_balanced || !row.clone().all(fits) {
            Standing::Differs
        } else if !self.confirmed[state] {
            Standing::Unsettled
        } else if exact <= 1e-11 * self.terms(state) + SOLVE_NOISE * self.scale {
            Standing::Zero
        } else if blur <= RESOLUTION * exact {
            Standing::Agrees
        } else {
            Standing::Coarse
        }
    }

    pub(super) fn errors(&self) -> Vec<f64> {
        let error = |row: Range<usize>| {
            let miss = size(row.clone().map(|at| self.claim.given.values[at] - self.exact[at]));
            if miss == 0.0 { 0.0 } else { miss / size(row.map(|at| self.exact[at])) }
        };
        self.claim.rows.iter().map(error).collect()
    }
}

/// The policy with each probability raised or lowered as far as the box allows.
fn corner(claim: &Claim, policy: &Rounded, rises: impl Fn(usize) -> bool) -> Vec<f64> {
    let mut point = policy.values.clone();
    for row in claim.rows.iter() {
        for at in row.clone() {
            let step = WIDENING * policy.rounding[at] + SINGLE_PRECISION * point[at];
            // A positive probability is never lowered to 0, where its slope may be infinite.
            point[at] += if rises(at) { step } else { -step.min(0.999 * point[at]) };
        }
        let sum: f64 = point[row.clone()].iter().sum();
        point[row].iter_mut().for_each(|share| *share /= sum);
    }
    point
}
