//! An ambiguity set as the adversary of a gradient method sees it: a place to climb in.
//!
//! The adversary's *parameters* in a state are its outcomes' probabilities, or with a basis the
//! weights of the kernels: one set for the state, or one for each action.

use std::ops::Range;

use super::ambiguity::{Ambiguity, weight_ball, zeroed};
use super::basis::Basis;
use super::distance::{Ball, Distance};
use crate::arrays::largest_magnitude;
use crate::error::Result;
use crate::mdp::{Model, StateChoices};

/// A longer step would gain nothing, and the projection would lose the probabilities' digits.
const LONGEST_STEP: f64 = 1e3;
/// The length of the step that the page draws.
const SHOWN_STEP: f64 = 0.15;

impl Ambiguity {
    /// Where `state`'s parameters are among the model's.
    pub(crate) fn parameters(&self, model: &Model, state: usize) -> Range<usize> {
        let Some(basis) = &self.basis else { return model.state_outcomes(state) };
        let balls = if self.shared { state..state + 1 } else { model.choices.get(state) };
        balls.start * basis.weights.len()..balls.end * basis.weights.len()
    }

    pub(crate) fn nominal_parameters(&self, model: &Model) -> Vec<f64> {
        match &self.basis {
            Some(basis) if self.shared => basis.weights.repeat(model.states.len()),
            Some(basis) => basis.weights.repeat(model.action.len()),
            None => model.probability.to_vec(),
        }
    }

    /// Where the weights that govern `choice` are among its state's parameters.
    fn weights_of(&self, basis: &Basis, choice: usize) -> Range<usize> {
        let first = if self.shared { 0 } else { choice * basis.weights.len() };
        first..first + basis.weights.len()
    }

    /// Writes the kernel that one state's `parameters` stand for.
    pub(crate) fn kernel(&self, here: StateChoices, parameters: &[f64], kernel: &mut [f64]) {
        let Some(basis) = &self.basis else { return kernel.copy_from_slice(parameters) };
        for (choice, row) in here.rows().enumerate() {
            let weights = &parameters[self.weights_of(basis, choice)];
            basis.mix(here.first_outcome() + row.start, weights, &mut kernel[row]);
        }
    }

    /// About how long a step must be to cross the set.
    pub(crate) fn stride(&self) -> f64 {
        self.distance.stride(self.largest_radius).min(1.0)
    }

    /// Moves one state's `parameters` along a gradient in its outcomes' probabilities, and back
    /// into the set. `size` is told how far a step of size 1 would go, and gives the step size.
    pub(crate) fn ascend(
        &mut self,
        here: StateChoices,
        gradient: &[f64],
        size: impl FnOnce(f64) -> f64,
        parameters: &mut [f64],
    ) {
        let mut step = std::mem::take(&mut self.by_outcome);
        zeroed(&mut step, parameters.len());
        if let Some(basis) = &self.basis {
            for (choice, row) in here.rows().enumerate() {
                let sums = &mut step[self.weights_of(basis, choice)];
                basis.gather(here.first_outcome() + row.start, 1.0, &gradient[row], sums);
            }
            step.chunks_exact_mut(basis.weights.len()).for_each(level);
        } else {
            step.copy_from_slice(gradient);
            here.rows().for_each(|row| level(&mut step[row]));
        }
        let length = largest_magnitude(&step);
        if length > 1e-290 && self.largest_radius > 0.0 {
            let size = size(length).min(LONGEST_STEP / length);
            step.iter_mut().for_each(|entry| *entry *= size);
            self.take_step(here, &step, parameters);
        }
        self.by_outcome = step;
    }

    fn take_step(&mut self, here: StateChoices, step: &[f64], parameters: &mut [f64]) {
        let ball = self.ball(here);
        if let Some(basis) = &self.basis {
            let count = basis.weights.len();
            let balls = step.chunks(count).zip(parameters.chunks_mut(count));
            for (choice, (step, weights)) in balls.enumerate() {
                let radius = self.radius(here, choice);
                climb(&mut *self.distance, weight_ball(basis, &mut [0; 2], radius), step, weights);
            }
        } else if self.shared {
            climb(&mut *self.distance, ball, step, parameters);
        } else {
            for (choice, row) in here.rows().enumerate() {
                let own = Ball { radius: self.radius(here, choice), ..ball.only(choice) };
                climb(&mut *self.distance, own, &step[row.clone()], &mut parameters[row]);
            }
        }
    }

    /// Brings one state's kernel back into a set that has no basis.
    pub(crate) fn project(&mut self, here: StateChoices, kernel: &mut [f64]) {
        self.take_step(here, &vec![0.0; kernel.len()], kernel);
    }

    /// One state's `kernel` after a visible step up `worth` in `row`, and that back in the set.
    /// With a basis the step is in the weights, which a kernel does not reveal, so none is shown.
    pub(crate) fn show_step(
        &mut self,
        here: StateChoices,
        row: Range<usize>,
        worth: &[f64],
        kernel: &[f64],
    ) -> (Vec<f64>, Vec<f64>) {
        let (mut stepped, mut projected) = (kernel.to_vec(), kernel.to_vec());
        let mean = worth[row.clone()].iter().sum::<f64>() / row.len() as f64;
        let length = worth[row.clone()].iter().fold(0.0, |length: f64, z| length.hypot(z - mean));
        if length > 1e-12 * mean.abs() && !self.has_basis() {
            row.for_each(|at| stepped[at] += SHOWN_STEP * (worth[at] - mean) / length);
            projected.copy_from_slice(&stepped);
            self.project(here, &mut projected);
        }
        (stepped, projected)
    }

    pub(crate) fn has_basis(&self) -> bool {
        self.basis.is_some()
    }

    /// Refuses a basis that `user` cannot divide by.
    pub(crate) fn check_common_support(&self, model: &Model, user: &str) -> Result<()> {
        self.basis.as_ref().map_or(Ok(()), |basis| basis.check_common_support(model, user))
    }
}

/// A constant added to a row of a step changes nothing, and would only cost digits.
fn level(row: &mut [f64]) {
    let top = row.iter().copied().fold(f64::NEG_INFINITY, f64::max);
    row.iter_mut().for_each(|entry| *entry -= top);
}

fn climb(distance: &mut dyn Distance, ball: Ball, step: &[f64], point: &mut [f64]) {
    if ball.radius == 0.0 {
        return point.copy_from_slice(ball.nominal);
    }
    distance.ascend(ball, step, point);
    for row in ball.rows() {
        let total: f64 = point[row.clone()].iter().sum();
        point[row].iter_mut().for_each(|entry| *entry /= total);
    }
}
