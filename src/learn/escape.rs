//! Ways off a plateau that work by relaxing the objective at first.
//!
//! While a policy gives mass α to moves that avoid the goal, the adversary never lets it arrive and
//! the gradient says nothing. With `mix`, a weight on the mean falls in a straight line from 0.5 to
//! 0. With `anneal`, α falls geometrically from 1. Reported values are always the true objective's.

use std::borrow::Cow;
use std::sync::Arc;

use super::{Beliefs, Learner, Progress};
use crate::error::Result;
use crate::objective::Objective;
use crate::risk::Measure;
use crate::settings::{Domain, Parameter, Settings};

const FIRST_MEAN_WEIGHT: f64 = 0.5;

pub(super) fn parameters(ways: &[&str]) -> [Parameter; 2] {
    let ways = Domain::choice(["none"].iter().chain(ways).copied());
    let help =
        "A way off a plateau: a falling mix of the mean, α annealed from 1, or random restarts.";
    let steps = "How many iterations the mix or the annealing lasts, or each restart may take.";
    [
        Parameter::new("escape", ways, help).label("Escape").default("none"),
        Parameter::new("escapeSteps", Domain::integer(1, 1_000_000), steps)
            .label("Escape steps")
            .default(500),
    ]
}

/// Puts `learner` on the schedule that `settings` ask for, if any.
pub(super) fn apply(
    learner: Box<dyn Learner>,
    objective: &Objective,
    settings: &Settings,
) -> Result<Box<dyn Learner>> {
    let alpha = match settings.get("escape").and_then(|way| way.as_str()) {
        Some("mix") => None,
        Some("anneal") => Some(objective.number("alpha").ok_or_else(|| {
            objective.unsuited(
                r#"the escape "anneal""#,
                r#"a measure with an alpha, or the escape "mix""#,
            )
        })?),
        _ => return Ok(learner),
    };
    let measure = objective.measure("this escape")?.clone();
    let (objective, steps) = (objective.clone(), settings.count("escapeSteps"));
    Ok(Box::new(Relaxed { learner, objective, measure, alpha, steps, taken: 0 }))
}

struct Relaxed {
    learner: Box<dyn Learner>,
    objective: Objective,
    measure: Arc<dyn Measure>,
    /// Where annealing ends. Without it the mean is mixed in.
    alpha: Option<f64>,
    steps: usize,
    taken: usize,
}

impl Learner for Relaxed {
    fn step(&mut self) {
        if self.taken <= self.steps {
            let done = self.taken as f64 / self.steps as f64;
            let annealed =
                self.alpha.and_then(|alpha| self.objective.with("alpha", alpha.powf(done)).ok());
            match annealed.as_ref().and_then(|objective| objective.measure("").ok()) {
                Some(measure) => self.learner.retarget(measure.clone(), 0.0),
                None => {
                    self.learner.retarget(self.measure.clone(), FIRST_MEAN_WEIGHT * (1.0 - done))
                }
            }
            self.taken += 1;
        }
        self.learner.step();
    }

    fn policy(&self) -> Cow<'_, [f64]> {
        self.learner.policy()
    }

    fn report(&self, progress: &mut Progress) {
        self.learner.report(progress);
        progress.stationary &= self.taken > self.steps;
    }

    fn beliefs(&self) -> Option<&Beliefs> {
        self.learner.beliefs()
    }
}
