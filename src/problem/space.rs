//! Any objective as a function of the stationary policies.

use std::sync::Arc;

use crate::arrays::Ranges;
use crate::error::Result;
use crate::mdp::Model;
use crate::objective::Objective;
use crate::risk::{Measure, RiskAdversary, blend};
use crate::solve::{Gradient, Solver, Surface};
use crate::total::TotalRisk;

/// Every stationary policy of a model: a row is a state, and an entry is a choice.
pub(crate) enum PolicySpace {
    Nested(Solver),
    Total(TotalRisk),
}

impl PolicySpace {
    /// For probing many policies.
    pub(crate) fn new(model: &Model, objective: &Objective) -> Result<Self> {
        match objective.total() {
            Some(measure) => TotalRisk::for_probes(model, measure).map(Self::Total),
            None => Solver::new(model, objective).map(Self::Nested),
        }
    }

    /// For the values that are reported to a caller.
    pub(crate) fn for_reports(model: &Model, objective: &Objective) -> Result<Self> {
        match objective.total() {
            Some(measure) => TotalRisk::for_reports(model, measure).map(Self::Total),
            None => Self::new(model, objective),
        }
    }

    pub(crate) fn model(&self) -> &Model {
        match self {
            Self::Nested(solver) => solver.model(),
            Self::Total(risk) => risk.mean.model(),
        }
    }

    /// Roughly the work of one probe, as a number of outcomes that a nested objective would have.
    pub(crate) fn work(&self) -> usize {
        match self {
            Self::Nested(solver) => solver.model().to.len(),
            Self::Total(risk) => risk.work.max(risk.mean.model().to.len()),
        }
    }

    /// The objective at `policy`, with a result that no earlier call can have touched.
    pub(crate) fn value_afresh(&mut self, policy: &[f64]) -> f64 {
        match self {
            Self::Nested(solver) => solver.evaluate_afresh(policy),
            Self::Total(risk) => risk.score(&policy.into()).0,
        }
    }

    /// The objective at `policy`, starting from what earlier calls found.
    pub(crate) fn value(&mut self, policy: &[f64]) -> f64 {
        match self {
            Self::Nested(solver) => solver.evaluate(policy),
            Self::Total(_) => self.value_afresh(policy),
        }
    }

    /// Clears the warm start, so that the next probe does not depend on the earlier ones.
    pub(crate) fn forget(&mut self) {
        if let Self::Nested(solver) = self {
            solver.forget();
        }
    }

    /// From now on, is `mean_weight` · mean + (1 − `mean_weight`) · `measure` instead.
    pub(crate) fn relax(&mut self, measure: Arc<dyn Measure>, mean_weight: f64) {
        match self {
            Self::Nested(solver) => {
                solver.set_adversary(Box::new(RiskAdversary::new(blend(measure, mean_weight))));
            }
            Self::Total(risk) => risk.relax(measure, mean_weight),
        }
    }
}

impl AsMut<Self> for PolicySpace {
    fn as_mut(&mut self) -> &mut Self {
        self
    }
}

impl Surface for PolicySpace {
    fn rows(&self) -> &Ranges {
        &self.model().choices
    }

    fn probe(&mut self, policy: &[f64], gradient: &mut Gradient) {
        match self {
            Self::Nested(solver) => {
                solver.evaluate(policy);
                solver.differentiate(policy, gradient, &mut |_| {});
            }
            Self::Total(risk) => risk.probe(policy, gradient),
        }
    }
}
