//! A training run, as callers see it.

use serde::Serialize;
use serde_json::Value;
use tsify::Tsify;

use super::descent::Descent;
use super::robust::Game;
use super::{ALGORITHMS, Learner, Method, Setup};
use crate::arrays::{Matrix, Vector};
use crate::error::Result;
use crate::limits;
use crate::mdp::{Model, seeded};
use crate::objective::Objective;
use crate::settings;
use crate::solve::{Bellman, PolicySpace};

/// Where a run has got to.
#[derive(Debug, Clone, Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Progress {
    pub iteration: usize,
    /// The exact objective of `policy`, never an estimate.
    pub value: f64,
    pub policy: Matrix,
    /// Whether the run has come to rest, so that further steps change nothing.
    pub stationary: bool,
    pub seed: u32,
    /// For learners that estimate w: their estimate for each state.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub correction: Option<Vector>,
    /// For learners that estimate ξ: their estimate for each outcome.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reweighting: Option<Vector>,
    /// For robust algorithms: max over kernels minus min over policies, at the current pair.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub nash_gap: Option<f64>,
    /// For robust algorithms: the adversary's probability for each outcome.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub kernel: Option<Vector>,
    /// For robust algorithms: how the game stands.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub game: Option<Game>,
}

/// An algorithm at work on one model and objective.
pub struct Run {
    model: Model,
    objective: Objective,
    learner: Box<dyn Learner>,
    iteration: usize,
    seed: u32,
}

impl Model {
    /// Starts a run. The options are `algorithm`, `policy`, `seed` and the algorithm's own.
    pub fn train(&self, objective: &Objective, options: &Value) -> Result<Run> {
        let (algorithm, settings) = settings::select(&ALGORITHMS, "algorithm", options)?;
        let seed = settings.seed()?;
        let policy = self.policy_or_uniform(&settings)?;
        let setup =
            Setup { model: self, objective, settings: &settings, policy, random: seeded(seed) };
        let learner = match algorithm.build {
            Method::Descent(rule) => {
                let space = PolicySpace::new(setup.model, setup.objective);
                Box::new(Descent::new(space, rule, setup.settings, setup.policy))
            }
            Method::Learner(start) => start(setup)?,
        };
        Ok(Run { model: self.clone(), objective: objective.clone(), learner, iteration: 0, seed })
    }
}

impl Run {
    /// Takes `count` more iterations. Splitting them over several calls changes nothing.
    pub fn step(&mut self, count: usize) -> Result<Progress> {
        self.advance(count, &mut || true)?;
        Ok(self.progress())
    }

    /// Takes up to `count` iterations, asking `go_on` after each. Returns the iteration reached.
    pub(crate) fn advance(
        &mut self,
        count: usize,
        go_on: &mut dyn FnMut() -> bool,
    ) -> Result<usize> {
        limits::ITERATIONS.check(&[count])?;
        for _ in 0..count {
            self.learner.step();
            self.iteration = self.iteration.saturating_add(1);
            if !go_on() {
                break;
            }
        }
        Ok(self.iteration)
    }

    pub(crate) fn model(&self) -> &Model {
        &self.model
    }

    pub(crate) fn progress(&self) -> Progress {
        let policy = self.learner.policy();
        let mut progress = Progress {
            iteration: self.iteration,
            // From a cold start, so that the value does not depend on when it was last asked for.
            value: Bellman::new(&self.model, &self.objective).evaluate(policy),
            policy: self.model.tabulate(policy),
            stationary: false,
            seed: self.seed,
            correction: None,
            reweighting: None,
            nash_gap: None,
            kernel: None,
            game: None,
        };
        self.learner.report(&mut progress);
        progress
    }
}
