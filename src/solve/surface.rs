//! The objective as a function over a product of simplices: all of policy space, or a slice of it.

use crate::arrays::{Ranges, expectation, times};

/// The objective and its gradient D(s) h(s,a) at one point.
#[derive(Debug, Clone, Default)]
pub(crate) struct Gradient {
    pub(crate) value: f64,
    /// The largest |V(s)|, counting a state only as far as it is visited.
    pub(crate) scale: f64,
    /// By row, the largest term in the state's own value.
    pub(crate) row_scales: Vec<f64>,
    /// D, by row.
    pub(crate) occupancy: Vec<f64>,
    /// h, by entry. It is finite wherever the probability is positive.
    pub(crate) slopes: Vec<f64>,
}

impl Gradient {
    /// ∂V/∂π(a|s) = D(s) h(s,a).
    pub(crate) fn direct(&self, rows: &Ranges) -> Vec<f64> {
        let row = |(row, &weight): (std::ops::Range<usize>, &f64)| {
            self.slopes[row].iter().map(move |&slope| times(weight, slope))
        };
        rows.iter().zip(&self.occupancy).flat_map(row).collect()
    }

    /// h(s,a) − Σ_b π(b|s) h(s,b).
    pub(crate) fn advantages(&self, rows: &Ranges, point: &[f64]) -> Vec<f64> {
        let mut advantages = self.slopes.clone();
        for row in rows.iter() {
            let mean = expectation(&point[row.clone()], &self.slopes[row.clone()]);
            // An overflowing mean means that a played action's slope has overflowed.
            let mean = mean.min(f64::MAX);
            advantages[row].iter_mut().for_each(|slope| *slope -= mean);
        }
        advantages
    }

    /// ∂V/∂θ(s,a) = D(s) π(a|s) times the advantage, for softmax logits θ.
    pub(crate) fn softmax(&self, rows: &Ranges, point: &[f64]) -> Vec<f64> {
        let mut gradient = self.advantages(rows, point);
        for (row, occupancy) in rows.iter().zip(&self.occupancy) {
            for entry in row {
                gradient[entry] = times(times(*occupancy, point[entry]), gradient[entry]);
            }
        }
        gradient
    }

    /// Gives each unplayed action the slope that an entropy term truly has there.
    pub(crate) fn apply_entropy(&mut self, tau: f64, point: &[f64]) {
        let unplayed =
            self.slopes.iter_mut().zip(point).filter(|&(_, &share)| tau > 0.0 && share == 0.0);
        unplayed.for_each(|(slope, _)| *slope = f64::NEG_INFINITY);
    }

    /// Differences smaller than this are rounding: in one row's slopes, or else in the objective.
    pub(crate) fn noise(&self, row: Option<usize>) -> f64 {
        1e-11 * row.map_or(self.scale, |row| self.scale.max(self.row_scales[row]))
    }
}

pub(crate) trait Surface {
    /// Which entries of a point make up each simplex.
    fn rows(&self) -> &Ranges;

    /// Evaluates `point`, starting from the values of the last point probed.
    fn probe(&mut self, point: &[f64], gradient: &mut Gradient);
}
