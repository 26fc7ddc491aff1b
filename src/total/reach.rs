//! Which choices a plan makes in the episodes that can happen, and how often.

use super::atoms::Norm;
use super::episode::{Effort, Episode};
use crate::mdp::{Behaviour, Model, Plan};

impl Model {
    /// By choice: the share of its state's discounted visits in which `plan` makes it. A state that is
    /// never reached has only 0s.
    pub(crate) fn action_shares(&self, plan: &Plan) -> Vec<f64> {
        let behaviour = Behaviour::Planned(plan);
        let mut episode = Episode::under(&mut self.mean_solver(), &behaviour, Effort::QUICK);
        if self.horizon().is_none() {
            // Every state that can be reached is reached within this many periods.
            let periods = (plan.horizon + self.states.len()).min(episode.most_periods());
            episode.follow_for(episode.periods.max(periods));
        }
        let (slacks, mut shares) = (
            episode.slacks(Norm::Distance, episode.tolerance, false),
            vec![0.0; self.action.len()],
        );
        episode.forward(&behaviour, &self.start, &slacks, &mut |time, spent| {
            for (state, atoms) in spent.iter().enumerate().filter(|_| time < episode.periods) {
                episode.split(&behaviour, state, time, atoms, &mut |atoms, choice, share| {
                    let mass: f64 = atoms.iter().map(|atom| atom.mass).sum();
                    shares[choice] += episode.weights[time] * mass * share;
                });
            }
        });
        for row in self.choices.iter() {
            let visits: f64 = shares[row.clone()].iter().sum();
            shares[row].iter_mut().filter(|_| visits > 0.0).for_each(|share| *share /= visits);
        }
        shares
    }
}
