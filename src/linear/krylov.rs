//! Iteration for one large component: BiCGSTAB on the system of `preconditioner.rs`.
//!
//! BiCGSTAB can break down. A round that does not help is thrown away in favour of plain
//! Gauss–Seidel sweeps, which always converge.

use super::chain::Chain;
use super::preconditioner::{Diagonal, Preconditioned};
use crate::arrays::{dot, largest_magnitude};
use crate::interrupt::checkpoint;

const ROUNDS: usize = 20;
const STEPS_PER_ROUND: usize = 300;
const FINEST_REDUCTION: f64 = 1e-14;

#[derive(Default)]
pub(super) struct Krylov {
    system: Preconditioned,
    vectors: [Vec<f64>; 8],
}

fn add(x: &mut [f64], factor: f64, y: &[f64]) {
    x.iter_mut().zip(y).for_each(|(x, y)| *x += factor * y);
}

impl Krylov {
    /// Replaces b by x. If that takes more than `steps`, it leaves b and says no.
    pub(super) fn solve(
        &mut self,
        chain: &Chain,
        diagonal: Diagonal,
        x: &mut [f64],
        reduction: f64,
        mut steps: usize,
    ) -> bool {
        let system = &mut self.system;
        system.load(chain, diagonal);
        self.vectors.iter_mut().for_each(|vector| vector.resize(x.len(), 0.0));
        let [target, y, trial, residual, work @ ..] = &mut self.vectors;
        // In units of the largest entry, inner products neither overflow nor underflow.
        let unit = largest_magnitude(x);
        for ((target, b), scale) in target.iter_mut().zip(&*x).zip(&system.scale) {
            *target = b / unit * scale;
        }
        system.forward(target);
        y.fill(0.0);
        residual.copy_from_slice(target);
        let mut size = largest_magnitude(residual);
        let goal = reduction.max(FINEST_REDUCTION);

        for _ in 0..ROUNDS {
            trial.copy_from_slice(y);
            steps -= bicgstab(system, trial, residual, work, goal, steps.min(STEPS_PER_ROUND));
            let reached = system.residual(target, trial, residual);
            let floor = goal.max(8.0 * f64::EPSILON * largest_magnitude(trial));
            if reached < size {
                std::mem::swap(y, trial);
                if reached <= 2.0 * floor {
                    break;
                }
            }
            if steps == 0 {
                return false;
            }
            size = if reached < 0.5 * size {
                reached
            } else if diagonal == Diagonal::Modified {
                return self.solve(chain, Diagonal::Plain, x, reduction, steps);
            } else {
                for _ in 0..STEPS_PER_ROUND {
                    system.residual(target, y, residual);
                    add(y, 1.0, residual);
                }
                system.residual(target, y, residual)
            };
            if size <= 2.0 * goal.max(8.0 * f64::EPSILON * largest_magnitude(y)) {
                break;
            }
        }
        system.backward(y);
        x.iter_mut().zip(y).for_each(|(x, y)| *x = *y * unit);
        true
    }

    /// As [`solve`](Self::solve), for b ≥ 0.
    ///
    /// An entry far below the largest is lost in the iteration's rounding, so those are rebuilt
    /// from 0 by sweeps, which only ever add positive terms.
    pub(super) fn solve_nonnegative(&mut self, chain: &Chain, x: &mut [f64], steps: usize) -> bool {
        let b = x.to_vec();
        if !self.solve(chain, Diagonal::Plain, x, FINEST_REDUCTION, steps) {
            return false;
        }
        let Preconditioned { lower, upper, scale, .. } = &self.system;
        let reliable = 1e-7 * largest_magnitude(x);
        let small: Vec<usize> = (0..x.len()).filter(|&row| x[row] < reliable).collect();
        small.iter().for_each(|&row| x[row] = 0.0);
        for _ in 0..ROUNDS * STEPS_PER_ROUND / 4 {
            let mut settled = true;
            for &row in small.iter().chain(small.iter().rev()) {
                let next = b[row] * scale[row] + lower.apply(row, x) + upper.apply(row, x);
                let next = if next < 1e-280 { 0.0 } else { next };
                settled &= next - x[row] <= 1e-11 * next;
                x[row] = next;
            }
            if settled {
                break;
            }
        }
        true
    }
}

/// Improves `y` until `residual`, which it keeps up to date, is below `goal`. Returns how many of
/// `steps` that took.
fn bicgstab(
    system: &mut Preconditioned,
    y: &mut [f64],
    residual: &mut [f64],
    work: &mut [Vec<f64>; 4],
    goal: f64,
    steps: usize,
) -> usize {
    let [shadow, direction, image, smoothed] = work;
    shadow.copy_from_slice(residual);
    direction.copy_from_slice(residual);
    let mut alignment = dot(shadow, residual);
    for step in 1..=steps {
        checkpoint(y.len());
        system.apply(direction, image);
        let stride = alignment / dot(shadow, image);
        if !stride.is_normal() {
            return step;
        }
        add(y, stride, direction);
        add(residual, -stride, image);
        if largest_magnitude(residual) <= goal {
            return step;
        }
        system.apply(residual, smoothed);
        let damping = dot(smoothed, residual) / dot(smoothed, smoothed);
        if !damping.is_normal() {
            return step;
        }
        add(y, damping, residual);
        add(residual, -damping, smoothed);
        if largest_magnitude(residual) <= goal {
            return step;
        }
        let previous = std::mem::replace(&mut alignment, dot(shadow, residual));
        let momentum = alignment / previous * stride / damping;
        for ((direction, residual), image) in direction.iter_mut().zip(&*residual).zip(&*image) {
            *direction = residual + momentum * (*direction - damping * image);
        }
    }
    steps
}
