//! Counts of the transitions that a learner has sampled, and the empirical model that they give.

use std::sync::Arc;

use super::{Model, Random, Sampler, Simulator, fade};
use crate::arrays::Ranges;

pub(crate) struct Experience {
    /// The simulator's outline, with an extra terminal state that untried choices lead to.
    outline: Model,
    pub(crate) episodes: f64,
    /// By state: how many episodes began there.
    pub(crate) starts: Vec<f64>,

    // By outcome.
    pub(crate) counts: Vec<f64>,
    /// The counts, with a sample at time t weighted by γᵗ.
    pub(crate) discounted: Vec<f64>,
    pub(crate) to: Vec<u32>,
    pub(crate) cost: Vec<f64>,
}

fn extended<T: Clone>(entries: &[T], last: T) -> Arc<[T]> {
    entries.iter().cloned().chain([last]).collect()
}

impl Experience {
    pub(crate) fn new(simulator: &Simulator) -> Self {
        let known = simulator.outline();
        let (states, outcomes) = (known.states.len(), known.to.len());
        let outline = Model {
            states: vec![String::new(); states + 1].into(),
            start: extended(&known.start, 0.0),
            state_cost: extended(&known.state_cost, 0.0),
            choices: Ranges(extended(&known.choices.0, known.action.len() as u32)),
            ..known
        };
        Self {
            outline,
            episodes: 0.0,
            starts: vec![0.0; states],
            counts: vec![0.0; outcomes],
            discounted: vec![0.0; outcomes],
            to: vec![0; outcomes],
            cost: vec![0.0; outcomes],
        }
    }

    /// The states, choices and outcome labels, without any probabilities.
    pub(crate) fn outline(&self) -> &Model {
        &self.outline
    }

    pub(crate) fn forget(&mut self) {
        self.episodes = 0.0;
        [&mut self.starts, &mut self.counts, &mut self.discounted]
            .into_iter()
            .for_each(|tally| tally.fill(0.0));
    }

    /// Samples `episodes` more under `policy`, of at most `horizon` moves each.
    pub(crate) fn gather(
        &mut self,
        simulator: &Simulator,
        policy: &[f64],
        (episodes, horizon): (usize, usize),
        random: &mut Random,
    ) {
        let actor = Sampler::new(&self.outline.choices, policy);
        for _ in 0..episodes {
            let mut weight = 1.0;
            let (first, _) = simulator.walk(&actor, horizon, random, |step| {
                self.counts[step.outcome] += 1.0;
                self.discounted[step.outcome] += weight;
                (self.to[step.outcome], self.cost[step.outcome]) = (step.to as u32, step.cost);
                weight = fade(weight, self.outline.discount());
            });
            self.starts[first] += 1.0;
        }
        self.episodes += episodes as f64;
    }

    /// By state: how often it was reached, with an arrival at time t weighted by γᵗ.
    pub(crate) fn visits(&self) -> Vec<f64> {
        let mut visits = self.starts.clone();
        for (&to, weight) in self.to.iter().zip(&self.discounted) {
            visits[to as usize] += self.outline.discount() * weight;
        }
        visits
    }

    /// How often `choice` was tried.
    pub(crate) fn tries(&self, choice: usize) -> f64 {
        self.counts[self.outline.outcomes.get(choice)].iter().sum()
    }

    /// How often each choice was taken in its state, or `policy` in a state that was never left.
    pub(crate) fn frequencies(&self, policy: &[f64]) -> Vec<f64> {
        let mut shares: Vec<f64> = (0..policy.len()).map(|choice| self.tries(choice)).collect();
        for row in self.outline.choices.iter() {
            match shares[row.clone()].iter().sum::<f64>() {
                0.0 => shares[row.clone()].copy_from_slice(&policy[row]),
                visits => shares[row].iter_mut().for_each(|share| *share /= visits),
            }
        }
        shares
    }

    /// The model whose probabilities are the frequencies seen. It has one state more than the
    /// simulator. A choice that was never tried ends the episode, at the cost `untried(state)`.
    pub(crate) fn model(&self, untried: impl Fn(usize) -> f64) -> Model {
        let (mut probability, mut to, mut cost) =
            (self.counts.clone(), self.to.clone(), self.cost.clone());
        for (state, choices) in self.outline.choices.iter().enumerate() {
            for choice in choices {
                let (row, tries) = (self.outline.outcomes.get(choice), self.tries(choice));
                if tries > 0.0 {
                    probability[row].iter_mut().for_each(|count| *count /= tries);
                } else {
                    let (first, end) = (row.start, self.starts.len() as u32);
                    (probability[first], to[first], cost[first]) = (1.0, end, untried(state));
                }
            }
        }
        let start = self.starts.iter().map(|count| count / self.episodes.max(1.0)).chain([0.0]);
        Model {
            start: start.collect(),
            probability: probability.into(),
            to: to.into(),
            cost: cost.into(),
            ..self.outline.clone()
        }
    }
}
