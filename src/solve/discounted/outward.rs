//! Gauss–Seidel sweeps outward from the best states, in the order of Dijkstra's algorithm.
//!
//! Where no action seems to lead anywhere, a round of policy iteration finds the way for only one
//! more state, and a corridor takes as many rounds as it is long. These sweeps visit the states in
//! order of rising value, and use each new value at once, so that a better route crosses the whole
//! model.

use std::collections::BinaryHeap;

use super::search::Search;
use crate::solve::bellman::Bellman;
use crate::solve::predecessors::Predecessors;

/// What a sweep assumes about a successor that it has not visited yet.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Unvisited {
    /// It keeps its value. Values that are upper bounds stay so, but where steps can slip back, an
    /// improvement fades after some hundred states.
    Unchanged,
    /// It is as good as the state itself, since a slip can be made up for. An improvement then does
    /// not fade, but the values are only a guess, and an optimistic one.
    Alike,
}

/// An entry for a heap that gives the least value first.
fn queued(value: f64, state: usize) -> (i64, usize) {
    // This is the order of `f64::total_cmp`: the bits of a negative number count backward.
    let bits = (-value).to_bits() as i64;
    (if bits < 0 { bits ^ i64::MAX } else { bits }, state)
}

impl Search<'_> {
    /// Lowers the values. The policy is used as scratch space.
    pub(super) fn sweep_outward(&mut self, unvisited: Unvisited) {
        let predecessors =
            self.predecessors.take().unwrap_or_else(|| Predecessors::new(&self.bellman.model));
        let mut visited = vec![false; self.values.len()];
        // The value of the successor through which each state was queued, or else its own.
        let mut floors = self.values.clone();
        let mut queue = BinaryHeap::new();
        floors.iter().enumerate().for_each(|(state, &value)| queue.push(queued(value, state)));
        while let Some((_, state)) = queue.pop() {
            if visited[state] {
                continue;
            }
            let is_led_here = floors[state] < self.values[state];
            if is_led_here && unvisited == Unvisited::Unchanged {
                self.values[state] = self.values[state].min(self.back_up(state));
            } else if is_led_here {
                let guess = self.guess(state, &visited, floors[state]);
                if guess >= self.values[state] {
                    // The value would not fall, so the state is left for a later visit.
                    floors[state] = self.values[state];
                    continue;
                }
                self.values[state] = guess;
            }
            visited[state] = true;
            let value = self.values[state];
            for from in predecessors.of(state) {
                if !visited[from] && value < floors[from] {
                    floors[from] = value;
                    queue.push(queued(value, from));
                }
            }
        }
        self.predecessors = Some(predecessors);
    }

    /// T V in a state that has actions.
    fn back_up(&mut self, state: usize) -> f64 {
        let width = self.bellman.write_worths(state, &self.values);
        let Bellman { model, adversary, worth, weights, .. } = self.bellman;
        let (here, policy) =
            (model.state_choices(state), &mut self.policy[model.choices.get(state)]);
        let best = adversary.best_policy(here, &worth[..width], policy, &mut weights[..width]);
        model.state_cost[state] + best.value
    }

    /// The state's value if each successor that has not been visited has that same value, by two
    /// Newton steps. It is kept between `floor` and the current value.
    fn guess(&mut self, state: usize, visited: &[bool], floor: f64) -> f64 {
        let (Bellman { model, adversary, worth, weights, .. }, values) =
            (&mut *self.bellman, &self.values);
        let (here, policy) =
            (model.state_choices(state), &mut self.policy[model.choices.get(state)]);
        let (worth, weights) = (&mut worth[..here.to.len()], &mut weights[..here.to.len()]);
        let is_visited = |outcome: usize| visited[here.to[outcome] as usize];
        let mut guess = values[state];
        for _ in 0..2 {
            for (outcome, z) in worth.iter_mut().enumerate() {
                let next =
                    if is_visited(outcome) { values[here.to[outcome] as usize] } else { guess };
                *z = here.cost[outcome] + model.discount() * next;
            }
            let best = adversary.best_policy(here, worth, policy, weights);
            let staying = here.played(policy).flatten().filter(|&outcome| !is_visited(outcome));
            let staying: f64 = staying.map(|outcome| weights[outcome]).sum();
            let residual = model.state_cost[state] + best.value - guess;
            guess += residual / (1.0 - model.discount() * staying.min(1.0));
            guess = guess.max(floor).min(values[state]);
        }
        guess
    }
}
