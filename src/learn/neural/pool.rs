//! Outcomes to draw minibatches from.

use super::minibatch::Drawn;
use crate::arrays::{ranked, ratio};
use crate::mdp::{Experience, Random, Sampler};

/// A weighted sum over a minibatch estimates the sum over all outcomes, each times its mass.
pub(super) struct Pool {
    sampler: Sampler,
    /// The draws in each half of a minibatch.
    size: usize,
    /// By outcome.
    weights: Vec<f64>,
    /// Whether an outcome has its weight for each time that it is drawn, or only once.
    counts_repeats: bool,
}

impl Pool {
    /// The moves of one batch, drawn in proportion to one of its tallies, which must not be all 0.
    /// The masses are those of an average episode.
    pub(super) fn of_batch(seen: &Experience, tally: &[f64], size: usize) -> Self {
        let each = tally.iter().sum::<f64>() / seen.episodes / size as f64;
        let weights = vec![each; tally.len()];
        Self { sampler: Sampler::single(tally), size, weights, counts_repeats: true }
    }

    /// Outcomes drawn in proportion to `odds`, each weighted by its mass over its chance of being
    /// in the minibatch at all (Horvitz and Thompson). A likely outcome then adds almost no noise.
    pub(super) fn of_masses(odds: &[f64], masses: &[f64], size: usize) -> Self {
        let total: f64 = odds.iter().sum();
        let chance = |odds: f64| -(2.0 * size as f64 * (-odds / total).ln_1p()).exp_m1();
        let weights = masses.iter().zip(odds).map(|(&mass, &odds)| ratio(mass, chance(odds)));
        Self {
            sampler: Sampler::single(odds),
            size,
            weights: weights.collect(),
            counts_repeats: false,
        }
    }

    /// A minibatch, in the order of the outcomes.
    pub(super) fn draw(&self, random: &mut Random) -> Vec<Drawn> {
        let draws = (0..2 * self.size).map(|at| (self.sampler.draw(0, random), at % 2));
        let drawn = ranked(draws, |&(outcome, half)| (2 * outcome + half) as f64);
        let merge = |same: &[(usize, usize)]| {
            let times = |half| match self.counts_repeats {
                true => same.iter().filter(|draw| draw.1 == half).count() as f64,
                false => 1.0,
            };
            let outcome = same[0].0;
            (outcome, [0, 1].map(|half| self.weights[outcome] * times(half)))
        };
        drawn.chunk_by(|a, b| a.0 == b.0).map(merge).collect()
    }
}
