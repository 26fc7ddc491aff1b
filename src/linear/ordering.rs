//! The reverse Cuthill–McKee order, which puts neighbouring states close together.
//!
//! A breadth-first search from one end of the graph numbers the states level by level, so every
//! entry of the matrix lies within two levels of the diagonal. A *hub*, such as the state that every
//! repair leads to, would make all states neighbours. Hubs are left out of the search and put last.

use super::chain::Chain;

const UNSEEN: u32 = u32::MAX;
/// A hub has more neighbours than this many times the average.
const HUB_FACTOR: usize = 10;

#[derive(Default)]
pub(super) struct Ordering {
    /// The state at each place.
    pub(super) states: Vec<u32>,
    /// The place of each state.
    pub(super) places: Vec<u32>,
    transposed: Chain,
}

impl Ordering {
    pub(super) fn find(&mut self, chain: &Chain) {
        let Self { states, places, transposed } = self;
        chain.transpose_into(transposed);
        let neighbours = |state: usize| [chain.successors(state), transposed.successors(state)];
        let most = HUB_FACTOR * 2 * chain.entry_count() / chain.len();
        let is_hub =
            |&state: &usize| neighbours(state).map(<[_]>::len).iter().sum::<usize>() > most;

        states.clear();
        states.extend((0..chain.len()).filter(is_hub).map(|hub| hub as u32));
        places.clear();
        places.resize(chain.len(), UNSEEN);
        states.iter().for_each(|&hub| places[hub as usize] = 0);
        let search = |root: u32, states: &mut Vec<u32>, places: &mut [u32]| {
            let mut next = states.len();
            states.push(root);
            places[root as usize] = 0;
            while let Some(&state) = states.get(next) {
                for &neighbour in neighbours(state as usize).into_iter().flatten() {
                    if std::mem::replace(&mut places[neighbour as usize], 0) == UNSEEN {
                        states.push(neighbour);
                    }
                }
                next += 1;
            }
        };
        for root in 0..chain.len() {
            if places[root] == UNSEEN {
                // The first search only finds an end of the graph, for the second to start from.
                let first = states.len();
                search(root as u32, states, places);
                let end = states[states.len() - 1];
                states.drain(first..).for_each(|state| places[state as usize] = UNSEEN);
                search(end, states, places);
            }
        }
        states.reverse();
        states.iter().enumerate().for_each(|(place, &state)| places[state as usize] = place as u32);
    }
}
