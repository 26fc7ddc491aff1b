//! The L2 ball, with the penalty ½ ‖x − nominal‖². A tilt projects nominal + t z onto the simplex.

use super::Registration;
use super::smooth::{Penalty, Smooth, Tilt};
use crate::arrays::dot;
use crate::mdp::project_onto_simplex;

pub(super) fn register() -> Registration {
    Registration { name: "l2", label: "L2", build: || Box::<Smooth<L2>>::default() }
}

#[derive(Default)]
struct L2;

impl Penalty for L2 {
    const OPENS_OUTCOMES: bool = true;

    fn budget(radius: f64) -> f64 {
        0.5 * radius * radius
    }

    fn radius(budget: f64) -> f64 {
        (2.0 * budget).sqrt()
    }

    fn tilt(nominal: &[f64], worth: &[f64], rate: f64, point: &mut [f64]) -> Tilt {
        for ((x, p), y) in point.iter_mut().zip(nominal).zip(worth) {
            *x = p + rate * y;
        }
        project_onto_simplex(point);
        // The entries above 0 move in proportion to their worth less its mean among them.
        let free = || worth.iter().zip(&*point).filter(|&(_, &x)| x > 0.0).map(|(y, _)| y);
        let mean = free().sum::<f64>() / free().count() as f64;
        let slope = free().map(|y| (y - mean) * (y - mean)).sum();
        let spent = 0.5 * point.iter().zip(nominal).map(|(x, p)| (x - p) * (x - p)).sum::<f64>();
        Tilt { gain: dot(point, worth), slope, spent }
    }

    fn dual(nominal: f64, point: f64) -> f64 {
        point - nominal
    }
}
