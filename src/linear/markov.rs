//! The long run of a Markov chain: its closed classes and their stationary distributions.

use super::{Chain, Linear, closed_classes};

/// An anchor is moved if another state of its class is visited more than this many times as often.
const MOST_VISITS: f64 = 16.0;
const MOST_MOVES: usize = 3;
/// Visits between returns to a very unlikely anchor overflow. A chain that is cut short by this factor
/// a step then shows where a likelier state is.
const FADING: f64 = 1.0 - 1e-9;

pub(crate) struct Recurrence {
    /// The closed classes. A state whose row is empty is in none.
    pub(crate) classes: Vec<Vec<usize>>,
    /// By class: one of its likeliest states.
    pub(crate) anchors: Vec<usize>,
    /// By state: its share of its class's stationary distribution, or 0.
    pub(crate) shares: Vec<f64>,
    /// The chain with the anchors' rows emptied, so that every path ends.
    pub(crate) stopped: Chain,
}

impl Linear {
    /// Each row of `chain` sums to 1 or is empty. The states of least `values` are tried first as anchors.
    ///
    /// A state's stationary share is in proportion to its expected visits between two visits to the anchor.
    pub(crate) fn recurrence(&mut self, chain: &Chain, values: &[f64]) -> Recurrence {
        let classes = closed_classes(chain);
        let greatest = |class: &Vec<usize>, key: &dyn Fn(usize) -> f64| {
            let best = class.iter().max_by(|&&a, &&b| key(a).total_cmp(&key(b)).then(b.cmp(&a)));
            *best.expect("a class has a state")
        };
        let mut anchors: Vec<usize> =
            classes.iter().map(|class| greatest(class, &|state| -values[state])).collect();
        let (mut stopped, mut shares) = (chain.stopped_at(&anchors), vec![0.0; chain.len()]);
        let has_larger_class = classes.iter().any(|class| class.len() > 1);
        for moves in (0..=MOST_MOVES).take_while(|_| has_larger_class) {
            let mut start = vec![0.0; chain.len()];
            let exits = anchors.iter().flat_map(|&anchor| chain.row(anchor));
            exits.for_each(|(to, weight)| start[to] += weight);
            self.visits(&stopped, &start, &mut shares);
            if moves == MOST_MOVES || shares.iter().all(|&visits| visits <= MOST_VISITS) {
                break;
            }
            if !shares.iter().all(|visits| visits.is_finite()) {
                stopped.scale(FADING);
                start.fill(1.0);
                self.occupancy(&stopped, &start, &mut shares);
            }
            anchors = classes.iter().map(|class| greatest(class, &|state| shares[state])).collect();
            stopped = chain.stopped_at(&anchors);
        }
        for (class, &anchor) in classes.iter().zip(&anchors) {
            shares[anchor] = 1.0;
            for &state in class {
                shares[state] = if shares[state] > 0.0 { shares[state].min(1e290) } else { 0.0 };
            }
            let total: f64 = class.iter().map(|&state| shares[state]).sum();
            class.iter().for_each(|&state| shares[state] /= total);
        }
        Recurrence { classes, anchors, shares, stopped }
    }
}
