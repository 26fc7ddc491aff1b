//! The states whose value is infinite.
//!
//! If the costs on loops all have one sign, this is decided on the graph, however rare a costly step
//! is. The adversary wants positive costs, and the policy negative ones. A *core* is a set in which that
//! player can stay for ever, and from all of which it can force a costly step with some probability. Any
//! state from which it can force its way into a core with some probability is infinite too. The other
//! player must then avoid those states, which may make new cores.
//!
//! If the costs have both signs, a value is infinite where the gain is not 0.

use super::Failure;
use crate::linear::{Chain, component_numbers};
use crate::solve::long_run::{Caution, Fate, Game, Play, Term, Wide};

/// A gain that is below this share of the gains that it is the mean of has no known sign.
const CANCELLED: f64 = 1e-13;

impl Game<'_> {
    /// Marks the infinite states that the graph shows, and says whether those are all. If the policy is to
    /// be chosen, it is set where the value is −∞.
    pub(super) fn decide_on_graph(&mut self) -> bool {
        let doomed = self.model.evidence.doomed.clone();
        if !doomed.is_empty() {
            doomed.iter().for_each(|&state| self.fates[state as usize] = Fate::PlusInfinity);
            self.attract();
        }
        let Some(costs) = self.loop_costs() else { return true };
        let fate = match [1.0, -1.0].map(|sign| costs.iter().any(|cost| sign * cost > 0.0)) {
            _ if self.has_entropy() => return false,
            [true, true] => return false,
            [false, false] => return true,
            [true, false] => Fate::PlusInfinity,
            [false, true] => Fate::MinusInfinity,
        };
        while self.mark_core(&costs, fate) {
            self.attract();
        }
        true
    }

    /// By outcome: its cost if that could be paid again and again, and else 0. There is nothing if every
    /// episode ends.
    fn loop_costs(&mut self) -> Option<Vec<f64>> {
        let (model, mut lasting) = (self.model.clone(), self.open_states());
        self.shrink(&mut lasting, &mut |game, lasting, state| {
            let is_inside = |game: &Self, at| lasting[game.to(at)];
            game.any_row(state, &|_| true, &mut |game| game.can_keep_to(state, &is_inside))
        });
        if !lasting.contains(&true) {
            return None;
        }
        let mut graph = Chain::default();
        let outcomes = |state: usize| {
            let choices =
                model.choices.get(state).filter(|&it| self.chooses || self.now.policy[it] > 0.0);
            choices.flat_map(|choice| model.outcomes.get(choice))
        };
        for (state, &lasts) in lasting.iter().enumerate() {
            outcomes(state)
                .filter(|_| lasts)
                .for_each(|outcome| graph.push(model.to[outcome], 1.0));
            graph.end_row();
        }
        let (component, mut costs) = (component_numbers(&graph), vec![0.0; model.to.len()]);
        for state in self.states().filter(|&state| lasting[state]) {
            for outcome in outcomes(state).filter(|&at| component[self.to(at)] == component[state])
            {
                costs[outcome] = self.step_cost(state, outcome);
            }
        }
        Some(costs)
    }

    /// Gives `fate` to the largest core, and says whether there is one.
    fn mark_core(&mut self, costs: &[f64], fate: Fate) -> bool {
        let mut core = self.open_states();
        loop {
            self.shrink(&mut core, &mut |game, core, state| game.forces(state, fate, core, None));
            // These are the states from which no costly step can be forced.
            let mut idle = core.clone();
            self.shrink(&mut idle, &mut |game, idle, state| {
                let is_progress = |game: &Self, at: usize| costs[at] != 0.0 || !idle[game.to(at)];
                !game.forces(state, fate, &core, Some(&is_progress))
            });
            if !idle.contains(&true) {
                break;
            }
            core.iter_mut().zip(idle).for_each(|(is_in, is_idle)| *is_in &= !is_idle);
        }
        self.fates
            .iter_mut()
            .zip(&core)
            .filter(|(_, is_in)| **is_in)
            .for_each(|(own, _)| *own = fate);
        core.contains(&true)
    }

    /// Whether the player who wants `fate` can stay in `core` for one step, and with some probability
    /// take an outcome that `is_progress`, if that is asked.
    fn forces(
        &mut self,
        state: usize,
        fate: Fate,
        core: &[bool],
        is_progress: Option<Test<Self>>,
    ) -> bool {
        let is_aim = |game: &Self, at| is_progress.is_some_and(|is_progress| is_progress(game, at));
        if fate == Fate::PlusInfinity {
            let aim = |game: &Self, at| core[game.to(at)].then(|| is_aim(game, at));
            let wanted = Some(is_progress.is_some());
            return !self
                .any_row(state, &|_| true, &mut |game| game.can_reach(state, &aim) != wanted);
        }
        // Above all, the adversary avoids the states that are already known to be −∞.
        let is_finite = |game: &Self, at| game.fates[game.to(at)] == Fate::Finite;
        let is_safe = |game: &mut Self| {
            let leaves = |game: &Self, at| is_finite(game, at).then(|| !core[game.to(at)]);
            game.can_reach(state, &leaves) != Some(true)
        };
        let choices = self.model.choices.get(state);
        let safe: Vec<bool> = (choices.clone())
            .map(|choice| {
                self.chooses && self.play_evenly(state, &|it| it == choice) && is_safe(self)
            })
            .collect();
        let found = self.any_row(state, &|choice| safe[choice - choices.start], &mut |game| {
            let is_idle = |game: &Self, at| is_finite(game, at) && !is_aim(game, at);
            is_safe(game) && (is_progress.is_none() || !game.can_keep_to(state, &is_idle))
        });
        if found && is_progress.is_some() {
            self.adopt_row(state);
        }
        found
    }

    /// Extends each infinity to the states from which its player can force it with some probability.
    fn attract(&mut self) {
        let mut open = self.open_states();
        for fate in [Fate::PlusInfinity, Fate::MinusInfinity] {
            let is_there = |game: &Self, at| game.fates[game.to(at)] == fate;
            self.shrink(&mut open, &mut |game, _, state| {
                if !game.model.state_outcomes(state).any(|at| is_there(game, at)) {
                    return true;
                }
                let can_reach = |game: &mut Self| {
                    game.can_reach(state, &|game, at| Some(is_there(game, at))) == Some(true)
                };
                let is_forced = match fate {
                    Fate::PlusInfinity if game.chooses => {
                        for choice in game.model.choices.get(state) {
                            game.play_evenly(state, &|other| other == choice);
                            game.is_banned[choice] = game.is_banned[choice] || can_reach(game);
                        }
                        !game.is_banned[game.model.choices.get(state)].contains(&false)
                    }
                    Fate::PlusInfinity => game.any_row(state, &|_| true, &mut { can_reach }),
                    _ => {
                        let must_go = &mut |game: &mut Self| {
                            !game.can_keep_to(state, &|game, at| !is_there(game, at))
                        };
                        game.any_row(state, &|_| true, must_go)
                            .then(|| game.adopt_row(state))
                            .is_some()
                    }
                };
                if is_forced {
                    game.fates[state] = fate;
                }
                !is_forced
            });
        }
    }

    /// Marks the open states whose optimal gain is not 0, writes their `gains`, and says whether there are any.
    pub(super) fn decide_by_gain(&mut self, gains: &mut [f64]) -> Result<bool, Failure> {
        let own = Wide::rounded(&self.now.gains);
        let gaining: Vec<usize> = self.states().filter(|&state| own[state] != 0.0).collect();
        if gaining.is_empty() {
            return Ok(false);
        }
        // A negative gain is attained by the policy. A positive one is proven if no policy improves on it,
        // which for one that randomises takes a bound.
        let recurrent =
            gaining.iter().filter(|&&state| self.now.stopped.successors(state).is_empty());
        let least = recurrent
            .map(|&state| own[state])
            .filter(|&gain| gain > 0.0)
            .fold(f64::INFINITY, f64::min);
        let is_proven = match self.chooses && self.bellman.may_mix() {
            true => least == f64::INFINITY || self.gain_bound().is_ok_and(|bound| bound < least),
            false => !self.ran_out,
        };
        let checked = self.check_forks(&own);
        for &state in &gaining {
            gains[state] = own[state];
            self.fates[state] =
                if own[state] > 0.0 { Fate::PlusInfinity } else { Fate::MinusInfinity };
        }
        self.attract();
        checked?;
        if !is_proven && !self.now.cancelling.is_empty() {
            return Err(Failure::Cancelling(self.now.cancelling.clone()));
        }
        if is_proven { Ok(true) } else { Err(Failure::Unproven(gaining)) }
    }

    /// Fails if some state leads to gains of both signs that cancel, by an action that it might take.
    fn check_forks(&mut self, gains: &[f64]) -> Result<(), Failure> {
        if !(gains.iter().any(|&gain| gain > 0.0) && gains.iter().any(|&gain| gain < 0.0)) {
            return Ok(());
        }
        // By state: the mean size of the gains of the classes that it ends in.
        let ends = self.states().map(|state| self.now.stopped.successors(state).is_empty());
        let mut sizes: Vec<f64> =
            ends.zip(gains).map(|(ends, gain)| f64::from(ends) * gain.abs()).collect();
        self.bellman.linear.solve_stochastic(&self.now.stopped, &mut sizes, gains, 1e-6);
        let cancels = |&state: &usize| {
            let term =
                |game: &Self, at| Term { worth: gains[game.to(at)], size: sizes[game.to(at)] };
            let mut is_even = |game: &mut Self| {
                let (value, mut size) =
                    (game.answer(state, Play::Row, Caution::Neither, term).value, 0.0);
                game.for_each_weight(state, |at, weight| size += weight * sizes[game.to(at)]);
                size > 0.0 && value.abs() <= CANCELLED * size
            };
            match sizes[state] > 0.0 {
                true => gains[state].abs() <= CANCELLED * sizes[state],
                false => self.is_open(state) && self.any_row(state, &|_| true, &mut is_even),
            }
        };
        let cancelling: Vec<usize> = (0..gains.len()).filter(cancels).collect();
        if cancelling.is_empty() { Ok(()) } else { Err(Failure::Cancelling(cancelling)) }
    }
}

/// A question about an outcome.
type Test<'a, G> = &'a dyn Fn(&G, usize) -> bool;
