//! The measure's parameters, and the deviation that both its risk and its best mix are made of.

use crate::risk::support;

pub(super) struct Semideviation {
    pub(super) squared: bool,
    pub(super) weight: f64,
}

impl Semideviation {
    /// The norm of (z − level)₊.
    pub(super) fn excess(&self, level: f64, probability: &[f64], worth: &[f64]) -> f64 {
        let above = support(probability, worth).filter(|&(z, _)| z > level);
        if self.squared {
            // Scaled by the largest, so that tiny costs do not underflow when squared.
            let unit = above.clone().fold(0.0, |most, (z, _)| (z - level).max(most));
            unit * above.map(|(z, p)| p * ((z - level) / unit).powi(2)).sum::<f64>().sqrt()
        } else {
            above.map(|(z, p)| p * (z - level)).sum()
        }
    }
}
