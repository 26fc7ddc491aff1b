//! The path that descent would take if it could move only within a slice.

use serde::Serialize;
use serde_json::Value;
use tsify::Tsify;

use super::descent::Descent;
use super::{ALGORITHMS, Method};
use crate::error::Result;
use crate::mdp::Model;
use crate::objective::Objective;
use crate::settings;
use crate::solve::{Axis, Gradient, Slice, Surface};

const MOST_STEPS: usize = 200;
/// Roughly how many outcomes may be evaluated for one path.
const EFFORT: usize = 400_000;

#[derive(Serialize, Tsify)]
pub(crate) struct SlicePath {
    /// The first point is the policy that descent starts from.
    points: Vec<PathPoint>,
    /// The objective's derivative along each axis at the first point.
    tangent: Vec<f64>,
}

#[derive(Serialize, Tsify)]
pub(crate) struct PathPoint {
    at: Vec<f64>,
    value: f64,
}

impl Model {
    /// `options` are those of [`train`](Self::train). An algorithm that does not follow the exact
    /// gradient has no path within a slice, and gives the first point alone.
    pub(crate) fn slice_path(
        &self,
        objective: &Objective,
        axes: &[Axis],
        options: &Value,
    ) -> Result<SlicePath> {
        let (algorithm, settings) = settings::select(&ALGORITHMS, "algorithm", options)?;
        let mut slice = Slice::new(self, objective, axes, self.policy_or_uniform(&settings)?)?;
        let (start, mut gradient) = (slice.base(), Gradient::default());
        slice.probe(&start, &mut gradient);
        let tangent = slice.derivatives(&gradient);
        let mut points = vec![PathPoint { at: slice.coordinates(&start), value: gradient.value }];

        if let Method::Descent(rule) = algorithm.build {
            let mut descent =
                Descent::new(slice, rule, settings.optional_number("stepSize"), start);
            for _ in 0..MOST_STEPS.min(EFFORT / self.to.len()) {
                descent.descend();
                if descent.stationary {
                    break;
                }
                let at = descent.surface.coordinates(&descent.current.point);
                points.push(PathPoint { at, value: descent.current.gradient.value });
            }
        }
        Ok(SlicePath { points, tangent })
    }
}
