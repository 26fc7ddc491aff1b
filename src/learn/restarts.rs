//! Descent that starts again from a random policy whenever it stops, and keeps the best so far.

use std::borrow::Cow;

use super::Learner;
use super::descent::{Descent, Iterate};
use crate::mdp::{Random, random_policy};
use crate::problem::PolicySpace;
use crate::solve::Surface;

pub(super) struct Restarts {
    descent: Descent<PolicySpace>,
    /// The most steps that one start gets.
    patience: usize,
    taken: usize,
    best: Iterate,
    random: Random,
}

impl Restarts {
    pub(super) fn new(descent: Descent<PolicySpace>, patience: usize, random: Random) -> Self {
        let best = descent.current.clone();
        Self { descent, patience, taken: 0, best, random }
    }
}

impl Learner for Restarts {
    fn step(&mut self) {
        if self.descent.stationary || self.taken == self.patience {
            self.descent.restart(random_policy(self.descent.surface.rows(), &mut self.random));
            self.taken = 0;
        }
        self.descent.descend();
        self.taken += 1;
        if self.best.is_above(&self.descent.current, 0.0) {
            self.best = self.descent.current.clone();
        }
    }

    fn policy(&self) -> Cow<'_, [f64]> {
        Cow::from(&self.best.point)
    }
}
