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
const WAYS: [(&str, &str); 4] =
    [("none", "none"), ("mix", "falling mix"), ("anneal", "annealed α"), ("restart", "restarts")];

pub(super) fn parameters(ways: &[&str]) -> [Parameter; 2] {
    let ways =
        Domain::captioned(WAYS.into_iter().filter(|(way, _)| *way == "none" || ways.contains(way)));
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
    Ok(match Schedule::new(objective, settings)? {
        Some(schedule) => Box::new(Relaxed { learner, schedule }),
        None => learner,
    })
}

/// For each iteration, a measure and a weight on the mean. The last is the true objective.
pub(crate) struct Schedule {
    objective: Objective,
    measure: Arc<dyn Measure>,
    /// Where annealing ends. Without it the mean is mixed in.
    alpha: Option<f64>,
    pub(crate) steps: usize,
    taken: usize,
}

impl Schedule {
    pub(crate) fn new(objective: &Objective, settings: &Settings) -> Result<Option<Self>> {
        let alpha = match settings.get("escape").and_then(|way| way.as_str()) {
            Some("mix") => None,
            Some("anneal") => Some(objective.number("alpha").ok_or_else(|| {
                objective.unsuited(
                    r#"the escape "anneal""#,
                    match objective.is_robust() {
                        true => r#"a measure with an alpha, or the escape "restart""#,
                        false => r#"a measure with an alpha, or the escape "mix""#,
                    },
                )
            })?),
            _ => return Ok(None),
        };
        let measure = objective.measure(r#"the escape "mix""#)?.clone();
        let (objective, steps) = (objective.clone(), settings.count("escapeSteps"));
        Ok(Some(Self { objective, measure, alpha, steps, taken: 0 }))
    }

    fn is_over(&self) -> bool {
        self.taken > self.steps
    }
}

impl Iterator for Schedule {
    type Item = (Arc<dyn Measure>, f64);

    fn next(&mut self) -> Option<Self::Item> {
        if self.is_over() {
            return None;
        }
        let done = self.taken as f64 / self.steps as f64;
        self.taken += 1;
        let annealed =
            self.alpha.and_then(|alpha| self.objective.with("alpha", alpha.powf(done)).ok());
        Some(match annealed.as_ref().and_then(|objective| objective.measure("").ok()) {
            Some(measure) => (measure.clone(), 0.0),
            None => (self.measure.clone(), FIRST_MEAN_WEIGHT * (1.0 - done)),
        })
    }
}

struct Relaxed {
    learner: Box<dyn Learner>,
    schedule: Schedule,
}

impl Learner for Relaxed {
    fn step(&mut self) {
        if let Some((measure, mean_weight)) = self.schedule.next() {
            self.learner.retarget(measure, mean_weight);
        }
        self.learner.step();
    }

    fn policy(&self) -> Cow<'_, [f64]> {
        self.learner.policy()
    }

    fn report(&self, progress: &mut Progress) {
        self.learner.report(progress);
        progress.stationary &= self.schedule.is_over();
    }

    fn beliefs(&self) -> Option<&Beliefs> {
        self.learner.beliefs()
    }
}
