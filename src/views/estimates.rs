//! Many estimates of one gradient, and their error.

use serde::Serialize;
use serde_json::Value;

use crate::arrays::{Matrix, Vector, distance, dot};
use crate::error::Result;
use crate::mdp::{Model, Policy};
use crate::objective::Objective;

const REPEATS: u32 = 40;

/// Each gradient has its rows one after another.
#[derive(Serialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
pub(crate) struct Estimates {
    exact: Vector,
    estimates: Vec<Vector>,
    /// The mean squared distance from the exact gradient. It is divided by that gradient's squared
    /// norm, unless the norm is 0 or infinite.
    error: f64,
}

impl Model {
    /// `options` are those of [`estimate_gradient`](Self::estimate_gradient). Each estimate takes
    /// the seed after that of the one before.
    pub(crate) fn estimates(
        &self,
        objective: &Objective,
        policy: Policy,
        options: &Value,
    ) -> Result<Estimates> {
        let flatten = |matrix: Matrix| Vector(matrix.0.into_raw_vec_and_offset().0);
        let exact = flatten(self.evaluate(objective, policy)?.softmax_gradient);
        let (mut options, mut estimates, mut miss) = (options.clone(), Vec::new(), 0.0);
        for _ in 0..REPEATS {
            let found = self.estimate_gradient(objective, policy, &options)?;
            options["seed"] = found.seed.wrapping_add(1).into();
            let estimate = flatten(found.gradient);
            miss += distance(&estimate, &exact).powi(2) / f64::from(REPEATS);
            estimates.push(estimate);
        }
        let size = dot(&exact, &exact);
        Ok(Estimates {
            exact,
            estimates,
            error: if size > 1e-20 && size.is_finite() { miss / size } else { miss },
        })
    }
}
