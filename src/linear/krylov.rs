//! Iteration for one large component: BiCGSTAB, preconditioned by symmetric Gauss–Seidel.
//!
//! With the diagonal scaled out the system is (I − L − U) x = b. It is solved as Â y = b̂, where
//! Â = (I−L)⁻¹ (I−L−U) (I−U)⁻¹, b̂ = (I−L)⁻¹ b and x = (I−U)⁻¹ y. By Eisenstat's identity
//! Â v = t + (I−L)⁻¹ (v − t) with t = (I−U)⁻¹ v, so preconditioning costs no extra pass.
//!
//! BiCGSTAB can break down. A round that does not help is thrown away in favour of plain
//! Gauss–Seidel sweeps, which always converge.

use super::chain::Chain;
use crate::arrays::{dot, largest_magnitude};

const ROUNDS: usize = 20;
const STEPS_PER_ROUND: usize = 300;
const FINEST_REDUCTION: f64 = 1e-14;

#[derive(Default)]
pub(super) struct Krylov {
    system: System,
    vectors: [Vec<f64>; 9],
}

#[derive(Default)]
struct System {
    lower: Chain,
    upper: Chain,
    /// 1 / (1 − M(s,s)).
    scale: Vec<f64>,
    scratch: Vec<f64>,
}

impl System {
    /// x ← (I−L)⁻¹ x.
    fn forward(&self, x: &mut [f64]) {
        (0..x.len()).for_each(|row| x[row] += self.lower.apply(row, x));
    }

    /// x ← (I−U)⁻¹ x.
    fn backward(&self, x: &mut [f64]) {
        (0..x.len()).rev().for_each(|row| x[row] += self.upper.apply(row, x));
    }

    /// out ← Â v.
    fn apply(&mut self, v: &[f64], out: &mut [f64]) {
        let t = &mut self.scratch;
        for row in (0..v.len()).rev() {
            t[row] = v[row] + self.upper.apply(row, t);
        }
        for row in 0..v.len() {
            out[row] = v[row] - t[row] + self.lower.apply(row, out);
        }
        add(out, 1.0, t);
    }

    /// out ← b̂ − Â y, and returns its size, which is NaN if y has broken down.
    fn residual(&mut self, target: &[f64], y: &[f64], out: &mut [f64]) -> f64 {
        self.apply(y, out);
        out.iter_mut().zip(target).for_each(|(entry, target)| *entry = target - *entry);
        if dot(out, out).is_finite() { largest_magnitude(out) } else { f64::NAN }
    }
}

fn add(x: &mut [f64], factor: f64, y: &[f64]) {
    x.iter_mut().zip(y).for_each(|(x, y)| *x += factor * y);
}

impl Krylov {
    pub(super) fn load(&mut self, rows: impl Iterator<Item = impl Iterator<Item = (usize, f64)>>) {
        let System { lower, upper, scale, scratch } = &mut self.system;
        lower.clear();
        upper.clear();
        scale.clear();
        for (row, entries) in rows.enumerate() {
            let mut own = 0.0;
            for (to, weight) in entries {
                match to.cmp(&row) {
                    std::cmp::Ordering::Less => lower.push(to as u32, weight),
                    std::cmp::Ordering::Equal => own += weight,
                    std::cmp::Ordering::Greater => upper.push(to as u32, weight),
                }
            }
            scale.push(1.0 / (1.0 - own).max(f64::EPSILON / 4.0));
            for part in [&mut *lower, &mut *upper] {
                if own > 0.0 {
                    part.scale_open_row(scale[row]);
                }
                part.end_row();
            }
        }
        scratch.resize(scale.len(), 0.0);
        self.vectors.iter_mut().for_each(|vector| vector.resize(scale.len(), 0.0));
    }

    /// Replaces b by x.
    pub(super) fn solve(&mut self, x: &mut [f64], reduction: f64) {
        let system = &mut self.system;
        let [_, target, y, trial, residual, work @ ..] = &mut self.vectors;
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
            bicgstab(system, trial, residual, work, goal);
            let reached = system.residual(target, trial, residual);
            let floor = goal.max(8.0 * f64::EPSILON * largest_magnitude(trial));
            if reached < size {
                std::mem::swap(y, trial);
                if reached <= 2.0 * floor {
                    break;
                }
            }
            size = if reached < 0.5 * size {
                reached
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
    }

    /// Replaces b ≥ 0 by x.
    ///
    /// An entry far below the largest is lost in the iteration's rounding, so those are rebuilt
    /// from 0 by sweeps, which only ever add positive terms.
    pub(super) fn solve_nonnegative(&mut self, x: &mut [f64]) {
        self.vectors[0].copy_from_slice(x);
        self.solve(x, FINEST_REDUCTION);
        let (System { lower, upper, scale, .. }, b) = (&self.system, &self.vectors[0]);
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
    }
}

/// Improves `y` until `residual`, which it keeps up to date, is below `goal`.
fn bicgstab(
    system: &mut System,
    y: &mut [f64],
    residual: &mut [f64],
    work: &mut [Vec<f64>; 4],
    goal: f64,
) {
    let [shadow, direction, image, smoothed] = work;
    shadow.copy_from_slice(residual);
    direction.copy_from_slice(residual);
    let mut alignment = dot(shadow, residual);
    for _ in 0..STEPS_PER_ROUND {
        system.apply(direction, image);
        let stride = alignment / dot(shadow, image);
        if !stride.is_normal() {
            return;
        }
        add(y, stride, direction);
        add(residual, -stride, image);
        if largest_magnitude(residual) <= goal {
            return;
        }
        system.apply(residual, smoothed);
        let damping = dot(smoothed, residual) / dot(smoothed, smoothed);
        if !damping.is_normal() {
            return;
        }
        add(y, damping, residual);
        add(residual, -damping, smoothed);
        if largest_magnitude(residual) <= goal {
            return;
        }
        let previous = std::mem::replace(&mut alignment, dot(shadow, residual));
        let momentum = alignment / previous * stride / damping;
        for ((direction, residual), image) in direction.iter_mut().zip(&*residual).zip(&*image) {
            *direction = residual + momentum * (*direction - damping * image);
        }
    }
}
