//! Every move of every batch so far. P(s′|s,a) does not depend on the policy, so old moves still
//! tell what an action does after the policy has given it up.

use super::minibatch::Drawn;
use super::pool::Pool;
use crate::arrays::ratio;
use crate::learn::periods::Periods;
use crate::mdp::{Experience, Model};

pub(super) struct Replay {
    /// By outcome.
    counts: Vec<f64>,
}

impl Replay {
    pub(super) fn new(seen: &Experience) -> Self {
        Self { counts: vec![0.0; seen.counts.len()] }
    }

    pub(super) fn record(&mut self, seen: &Experience) {
        self.counts.iter_mut().zip(&seen.counts).for_each(|(count, more)| *count += more);
    }

    /// The recorded outcomes of a choice, each with its frequency P̂(s′|s,a).
    fn outcomes(&self, outline: &Model, choice: usize) -> impl Iterator<Item = (usize, f64)> {
        let row = outline.outcomes.get(choice);
        let tries: f64 = self.counts[row.clone()].iter().sum();
        row.filter(|&at| self.counts[at] > 0.0).map(move |at| (at, ratio(self.counts[at], tries)))
    }

    /// Stands for moves by `policy` from every recorded state alike. Half of the draws pick their
    /// action uniformly, so that ξ and V are also learned for actions that are seldom played.
    pub(super) fn pool(&self, outline: &Model, policy: &[f64], size: usize) -> Pool {
        let (mut odds, mut masses) = (vec![0.0; self.counts.len()], vec![0.0; self.counts.len()]);
        for choices in outline.choices.iter() {
            let even = 1.0 / choices.len() as f64;
            for choice in choices {
                for (outcome, frequency) in self.outcomes(outline, choice) {
                    odds[outcome] = (policy[choice] + even) * frequency;
                    masses[outcome] = policy[choice] * frequency;
                }
            }
        }
        Pool::of_masses(&odds, &masses, size)
    }

    /// All the recorded moves of the states that `drawn` leaves, at any time, each weighted by P̂(s′|s,a).
    pub(super) fn complete(
        &self,
        outline: &Model,
        periods: &Periods,
        drawn: &[Drawn],
    ) -> Vec<Drawn> {
        let state =
            |drawn: &Drawn| outline.choices.containing(outline.outcomes.containing(drawn.0));
        let mut states: Vec<usize> = drawn.iter().map(state).collect();
        states.dedup();
        let choices =
            periods.with_siblings(states).into_iter().flat_map(|state| outline.choices.get(state));
        let outcomes = choices.flat_map(|choice| self.outcomes(outline, choice));
        outcomes.map(|(outcome, frequency)| (outcome, [frequency; 2])).collect()
    }
}
