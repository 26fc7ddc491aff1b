//! The distribution of the rest of an episode from each state, for a policy that ignores the cost so far.

use super::atoms::{Mixer, Slack};
use super::episode::Episode;
use super::law::Law;
use crate::mdp::Behaviour;

impl Episode {
    /// The law of the total from each state at time 0. `keep` is given those of each later time, from the
    /// last one down, discounted to time 0.
    pub(super) fn backward(
        &self,
        behaviour: &Behaviour,
        slacks: &[Slack],
        keep: &mut dyn FnMut(&[Law]),
    ) -> Vec<Law> {
        let (model, mut mixer, mut scratch) = (&self.model, Mixer::default(), Vec::new());
        let mut later: Vec<Law> = (0..model.states.len()).map(|state| self.rest(state)).collect();
        let mut now = later.clone();
        for time in (0..self.periods).rev() {
            keep(&later);
            let (policy, weight) = (behaviour.at(model, time, &mut scratch), self.weights[time]);
            let slack = self.afford(&slacks[time], &mixer);
            for (state, law) in now.iter_mut().enumerate() {
                if model.is_terminal(state) {
                    *law = Law::sure(weight * model.state_cost[state]);
                } else {
                    let steps = model.steps(state, time, policy);
                    law.mix(
                        steps.map(|(to, cost, p)| (&later[to], weight * cost, p)),
                        &slack,
                        &mut mixer,
                    );
                }
            }
            std::mem::swap(&mut now, &mut later);
        }
        later
    }

    /// `slack`, changed to allow merging if `mixer` has used up the effort or memory is short.
    pub(super) fn afford(&self, slack: &Slack, mixer: &Mixer) -> Slack {
        let by_memory = 20_000_000 / self.last.len();
        // Totals that are not multiples of one unit must be sorted, which takes several times as long.
        let most = if self.unit > 0.0 { self.effort.most } else { self.effort.most.min(2e8) };
        Slack { few: if mixer.work < most { slack.few.min(by_memory) } else { 0 }, ..*slack }
    }

    /// The mixture of `laws` over the start.
    pub(super) fn at_start(&self, laws: &[Law], slack: &Slack) -> Law {
        let mut total = Law::default();
        let terms = laws.iter().zip(&*self.model.start).map(|(law, &p)| (law, 0.0, p));
        total.mix(terms, slack, &mut Mixer::default());
        total
    }
}
