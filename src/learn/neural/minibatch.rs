//! A minibatch of moves, with repeats merged so that the networks see each only once.

use super::inputs::Inputs;
use super::network::Input;
use crate::arrays::ranked;
use crate::mdp::{Experience, Random, Sampler};

pub(super) struct Move {
    pub(super) outcome: usize,
    pub(super) choice: usize,
    /// Places in the minibatch's `states`.
    pub(super) from: usize,
    pub(super) to: usize,
    pub(super) cost: f64,
    /// Its weight in each of two independent halves. A half's weights sum to the discounted
    /// number of moves in an episode, so that sums over it estimate sums under the occupancy.
    pub(super) weights: [f64; 2],
}

impl Move {
    pub(super) fn weight(&self) -> f64 {
        0.5 * (self.weights[0] + self.weights[1])
    }
}

pub(super) struct Minibatch {
    pub(super) moves: Vec<Move>,
    pub(super) states: Vec<usize>,
    /// For each of `states`, the share of episodes that began there.
    pub(super) starts: Vec<f64>,
    pub(super) state_inputs: Vec<Input>,
    pub(super) move_inputs: Vec<Input>,
}

impl Minibatch {
    /// Draws `size` moves twice over from `sampler`, which gives a move at time t the weight γᵗ.
    pub(super) fn draw(
        seen: &Experience,
        sampler: &Sampler,
        size: usize,
        random: &mut Random,
    ) -> Vec<(usize, [f64; 2])> {
        let each = seen.discounted.iter().sum::<f64>() / seen.episodes / size as f64;
        let draws = (0..2 * size).map(|at| (sampler.draw(0, random), at % 2));
        let drawn = ranked(draws, |&(outcome, half)| (2 * outcome + half) as f64);
        let merge = |same: &[(usize, usize)]| {
            (
                same[0].0,
                [0, 1].map(|half| each * same.iter().filter(|draw| draw.1 == half).count() as f64),
            )
        };
        drawn.chunk_by(|a, b| a.0 == b.0).map(merge).collect()
    }

    /// Every move of the batch, with its exact weight.
    pub(super) fn everything(seen: &Experience) -> Vec<(usize, [f64; 2])> {
        let happened = (0..seen.counts.len()).filter(|&outcome| seen.counts[outcome] > 0.0);
        happened.map(|outcome| (outcome, [seen.discounted[outcome] / seen.episodes; 2])).collect()
    }

    /// `unit` is the size of a typical cost.
    pub(super) fn new(
        seen: &Experience,
        inputs: &Inputs,
        unit: f64,
        drawn: &[(usize, [f64; 2])],
    ) -> Self {
        let outline = seen.outline();
        let ends = |outcome: usize| {
            [
                outline.choices.containing(outline.outcomes.containing(outcome)),
                seen.to[outcome] as usize,
            ]
        };
        let mut states: Vec<usize> = drawn.iter().flat_map(|&(outcome, _)| ends(outcome)).collect();
        states.sort_unstable();
        states.dedup();
        let to_move = |&(outcome, weights): &(usize, [f64; 2])| {
            let [from, to] =
                ends(outcome).map(|state| states.partition_point(|&other| other < state));
            Move {
                outcome,
                choice: outline.outcomes.containing(outcome),
                from,
                to,
                cost: seen.cost[outcome],
                weights,
            }
        };
        let moves: Vec<Move> = drawn.iter().map(to_move).collect();
        let input = |step: &Move| {
            inputs.outcome(states[step.from], states[step.to], (step.cost / unit).asinh())
        };
        Self {
            move_inputs: moves.iter().map(input).collect(),
            state_inputs: inputs.states(&states),
            starts: states.iter().map(|&state| seen.starts[state] / seen.episodes).collect(),
            moves,
            states,
        }
    }
}
