//! Strongly connected components, by Tarjan's algorithm without recursion.

use super::chain::Chain;

const UNSEEN: u32 = 0;
const PLACED: u32 = u32::MAX;

#[derive(Default)]
pub(super) struct Components {
    /// The states, component by component. A component comes after all those that it leads to.
    order: Vec<u32>,
    ends: Vec<u32>,
    position: Vec<u32>,
    /// The least depth in `pending` that each state is known to reach, counted from 1.
    reach: Vec<u32>,
    pending: Vec<u32>,
    path: Vec<Visit>,
}

struct Visit {
    state: u32,
    depth: u32,
    explored: usize,
}

impl Components {
    pub(super) fn find(&mut self, chain: &Chain) {
        self.order.clear();
        self.ends.clear();
        self.ends.push(0);
        self.position.resize(chain.len(), 0);
        self.reach.clear();
        self.reach.resize(chain.len(), UNSEEN);
        for root in 0..chain.len() {
            if self.reach[root] == UNSEEN {
                self.enter(root as u32);
                self.explore(chain);
            }
        }
    }

    fn enter(&mut self, state: u32) {
        self.pending.push(state);
        let depth = self.pending.len() as u32;
        self.reach[state as usize] = depth;
        self.path.push(Visit { state, depth, explored: 0 });
    }

    fn explore(&mut self, chain: &Chain) {
        'path: while let Some(visit) = self.path.last_mut() {
            let (state, depth) = (visit.state as usize, visit.depth);
            for &to in &chain.successors(state)[visit.explored..] {
                if self.reach[to as usize] == UNSEEN {
                    // This edge is looked at again on the way back.
                    self.enter(to);
                    continue 'path;
                }
                self.reach[state] = self.reach[state].min(self.reach[to as usize]);
                visit.explored += 1;
            }
            self.path.pop();
            if self.reach[state] == depth {
                for member in self.pending.drain(depth as usize - 1..).rev() {
                    self.reach[member as usize] = PLACED;
                    self.position[member as usize] = self.order.len() as u32;
                    self.order.push(member);
                }
                self.ends.push(self.order.len() as u32);
            }
        }
    }

    /// Puts the members of each large component in order of falling `values`.
    pub(super) fn sort_large(&mut self, values: &[f64]) {
        for ends in
            self.ends.windows(2).filter(|ends| (ends[1] - ends[0]) as usize > super::DENSE_LIMIT)
        {
            let members = &mut self.order[ends[0] as usize..ends[1] as usize];
            let sorted =
                crate::arrays::ranked(members.iter().copied(), |&state| -values[state as usize]);
            members.copy_from_slice(&sorted);
            for (position, &state) in (ends[0]..).zip(&sorted) {
                self.position[state as usize] = position;
            }
        }
    }

    /// Each component's first position and its members.
    pub(super) fn iter(&self) -> impl Iterator<Item = (usize, &[u32])> {
        let ranges = self.ends.windows(2).map(|ends| ends[0] as usize..ends[1] as usize);
        ranges.map(|range| (range.start, &self.order[range]))
    }

    pub(super) fn position(&self, state: usize) -> usize {
        self.position[state] as usize
    }
}

/// By state: a number below the count of states, which it shares with the rest of its component.
pub(crate) fn component_numbers(chain: &Chain) -> Vec<usize> {
    let (mut components, mut numbers) = (Components::default(), vec![0; chain.len()]);
    components.find(chain);
    for (first, members) in components.iter() {
        members.iter().for_each(|&state| numbers[state as usize] = first);
    }
    numbers
}

/// The components that are never left, apart from states without successors.
pub(crate) fn closed_classes(chain: &Chain) -> Vec<Vec<usize>> {
    let mut components = Components::default();
    components.find(chain);
    let is_closed = |&(first, members): &(usize, &[u32])| {
        let successors = || members.iter().flat_map(|&state| chain.successors(state as usize));
        successors().next().is_some()
            && successors().all(|&to| components.position(to as usize) >= first)
    };
    let states =
        |(_, members): (usize, &[u32])| members.iter().map(|&state| state as usize).collect();
    components.iter().filter(is_closed).map(states).collect()
}

/// Widens each state's range of numbers to hold the ranges of all the states that it can reach.
pub(crate) fn widen_to_successors(chain: &Chain, ranges: &mut [(f64, f64)]) {
    let mut components = Components::default();
    components.find(chain);
    for (_, members) in components.iter() {
        let reached =
            members.iter().flat_map(|&state| chain.successors(state as usize)).chain(members);
        let hull = reached.fold((f64::INFINITY, f64::NEG_INFINITY), |(low, high), &state| {
            (low.min(ranges[state as usize].0), high.max(ranges[state as usize].1))
        });
        members.iter().for_each(|&state| ranges[state as usize] = hull);
    }
}
