//! Estimates for a policy that ignores the time, from estimates for each period.

use std::sync::Arc;

use super::GradientSource;
use crate::learn::Beliefs;
use crate::learn::periods::Periods;
use crate::mdp::Experience;
use crate::risk::Measure;

pub(super) struct Stationary {
    periods: Periods,
    source: Box<dyn GradientSource>,
    beliefs: Beliefs,
}

impl Stationary {
    /// `source` samples the model of `periods`.
    pub(super) fn over(
        periods: Periods,
        source: Box<dyn GradientSource>,
    ) -> Box<dyn GradientSource> {
        match periods.are_timed() {
            true => Box::new(Self { periods, source, beliefs: Beliefs::default() }),
            false => source,
        }
    }
}

impl GradientSource for Stationary {
    fn estimate(&mut self, policy: &[f64]) -> Vec<f64> {
        let gradient = self.source.estimate(&self.periods.spread(policy));
        self.beliefs = self.periods.pool(self.source.beliefs().clone(), self.source.seen());
        self.periods.sum(&gradient)
    }

    fn beliefs(&self) -> &Beliefs {
        &self.beliefs
    }

    fn seen(&self) -> &Experience {
        self.source.seen()
    }

    fn retarget(&mut self, measure: Arc<dyn Measure>) {
        self.source.retarget(measure);
    }
}
