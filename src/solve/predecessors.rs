//! The model's graph, reversed.

use crate::arrays::position_of_least;
use crate::linear::Chain;
use crate::mdp::Model;

/// For each state, the states from which some action can lead to it.
pub(super) struct Predecessors(Chain);

impl Predecessors {
    pub(super) fn new(model: &Model) -> Self {
        let (mut successors, mut predecessors) = (Chain::default(), Chain::default());
        let mut last_from = vec![usize::MAX; model.states.len()];
        for state in 0..model.states.len() {
            for &to in &model.to[model.state_outcomes(state)] {
                if std::mem::replace(&mut last_from[to as usize], state) != state {
                    successors.push(to, 1.0);
                }
            }
            successors.end_row();
        }
        successors.transpose_into(&mut predecessors);
        Self(predecessors)
    }

    pub(super) fn of(&self, state: usize) -> impl Iterator<Item = usize> {
        self.0.successors(state).iter().map(|&from| from as usize)
    }

    /// The most steps that any state needs to reach the one with the least of `values`, if it can.
    pub(super) fn depth(&self, values: &[f64]) -> usize {
        let (mut steps, mut found) = (vec![0; values.len()], vec![position_of_least(values)]);
        steps[found[0]] = 1;
        let mut next = 0;
        while let (Some(&state), true) = (found.get(next), found.len() < values.len()) {
            for from in self.of(state) {
                if steps[from] == 0 {
                    steps[from] = steps[state] + 1;
                    found.push(from);
                }
            }
            next += 1;
        }
        steps[found[found.len() - 1]] - 1
    }
}
