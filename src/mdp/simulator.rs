//! The model as a learner meets it: it can be sampled, but its probabilities cannot be read.

use rand::{RngExt, SeedableRng};

use super::Model;
use crate::arrays::Ranges;

/// One generator everywhere, so that a seed means the same on every platform.
pub(crate) type Random = rand_xoshiro::Xoshiro256PlusPlus;

pub(crate) fn seeded(seed: u32) -> Random {
    Random::seed_from_u64(seed.into())
}

/// Rows of probabilities, prepared for drawing from.
pub(crate) struct Sampler {
    rows: Ranges,
    cumulative: Vec<f64>,
}

impl Sampler {
    pub(crate) fn new(rows: &Ranges, probabilities: &[f64]) -> Self {
        let mut cumulative = probabilities.to_vec();
        for row in rows.iter() {
            let mut sum = 0.0;
            for entry in &mut cumulative[row.clone()] {
                sum += *entry;
                *entry = sum;
            }
            // Ending at exactly 1 keeps rounding from ever choosing an impossible entry.
            cumulative[row].iter_mut().for_each(|entry| *entry /= sum);
        }
        Self { rows: rows.clone(), cumulative }
    }

    /// An entry of `row`, as an index into the whole array.
    pub(crate) fn draw(&self, row: usize, random: &mut Random) -> usize {
        let entries = self.rows.get(row);
        if entries.len() == 1 {
            return entries.start;
        }
        let level: f64 = random.random();
        entries.start + self.cumulative[entries].partition_point(|&mass| mass <= level)
    }
}

/// What followed a choice.
pub(crate) struct Transition {
    /// Which of the model's outcomes it was: a label to count by.
    pub(crate) outcome: usize,
    pub(crate) to: usize,
    pub(crate) cost: f64,
}

pub(crate) struct Simulator {
    model: Model,
    start: Sampler,
    outcomes: Sampler,
}

impl Simulator {
    pub(crate) fn new(model: &Model) -> Self {
        let one_row = Ranges([0, model.states.len() as u32].into());
        Self {
            start: Sampler::new(&one_row, &model.start),
            outcomes: Sampler::new(&model.outcomes, &model.probability),
            model: model.clone(),
        }
    }

    pub(crate) fn state_count(&self) -> usize {
        self.model.states.len()
    }

    /// How many outcome labels there are.
    pub(crate) fn outcome_count(&self) -> usize {
        self.model.to.len()
    }

    /// The choices of each state. A terminal state has none.
    pub(crate) fn choices(&self) -> &Ranges {
        &self.model.choices
    }

    /// The action that a choice takes, as its column in a policy.
    pub(crate) fn action(&self, choice: usize) -> usize {
        self.model.action[choice] as usize
    }

    pub(crate) fn state_cost(&self, state: usize) -> f64 {
        self.model.state_cost[state]
    }

    pub(crate) fn discount(&self) -> f64 {
        self.model.discount
    }

    pub(crate) fn reset(&self, random: &mut Random) -> usize {
        self.start.draw(0, random)
    }

    pub(crate) fn step(&self, choice: usize, random: &mut Random) -> Transition {
        let outcome = self.outcomes.draw(choice, random);
        Transition { outcome, to: self.model.to[outcome] as usize, cost: self.model.cost[outcome] }
    }
}
