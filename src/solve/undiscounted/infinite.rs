//! The states whose value is infinite.
//!
//! If the costs on loops all have one sign, this is decided on the graph, however rare a costly step
//! is. A *core* is a set in which the player who likes those costs can stay for ever, and from all of
//! which it can force a costly step with some probability. Whatever it can force into a core is
//! infinite too. The other player must then avoid those states, which may make new cores.

use super::Cancelling;
use super::game::Game;
use crate::arrays::Ranges;
use crate::linear::{Chain, component_numbers};
use crate::mdp::Model;

/// The worth that is offered for a second aim, so that the adversary never trades its first for it.
const SECOND: f64 = 1e-6;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Fate {
    Finite,
    /// Costs add up to +∞.
    Pays,
    /// Costs add up to −∞.
    Gains,
}

impl Fate {
    pub(super) fn of_sign(number: f64) -> Self {
        if number > 0.0 { Self::Pays } else { Self::Gains }
    }

    /// The state's value, given what it is if it is finite.
    pub(super) fn value(self, finite: f64) -> f64 {
        match self {
            Self::Finite => finite,
            Self::Pays => f64::INFINITY,
            Self::Gains => f64::NEG_INFINITY,
        }
    }
}

pub(super) struct Fates {
    pub(super) by_state: Vec<Fate>,
    /// By choice: whether the adversary can lead it to a state that pays for ever.
    is_banned: Vec<bool>,
}

impl Fates {
    /// `model` without its infinite states. An adversary is bound to the model's shape, so nothing is
    /// removed. Those states, and the ways into them, lead to a new terminal state, the ways at costs
    /// that keep both players off them. A way to −∞ gains `depth` times the stand-in.
    pub(super) fn restrict(&self, model: &Model, depth: f64) -> Model {
        let (end, stand_in) = (model.states.len(), model.stand_in());
        let (mut to, mut cost) = (model.to.to_vec(), model.cost.to_vec());
        for (state, choices) in model.choices.iter().enumerate() {
            for choice in choices {
                for outcome in model.outcomes.get(choice) {
                    cost[outcome] = match self.by_state[to[outcome] as usize] {
                        _ if self.by_state[state] != Fate::Finite => 0.0,
                        _ if self.is_banned[choice] => stand_in,
                        Fate::Finite => continue,
                        Fate::Pays => 0.0,
                        Fate::Gains => -depth * stand_in,
                    };
                    to[outcome] = end as u32;
                }
            }
        }
        let extended = |numbers: &[f64]| numbers.iter().copied().chain([0.0]).collect();
        Model {
            states: model.states.iter().map(|_| String::new()).chain([String::new()]).collect(),
            start: extended(&model.start),
            state_cost: extended(&model.state_cost),
            choices: Ranges(
                model.choices.0.iter().copied().chain([model.action.len() as u32]).collect(),
            ),
            to: to.into(),
            cost: cost.into(),
            ..model.clone()
        }
    }

    /// Whether the adversary must steer some action of a finite state away from −∞.
    pub(super) fn has_threat(&self, model: &Model) -> bool {
        let is_threat = |at: usize| {
            model.probability[at] > 0.0 && self.by_state[model.to[at] as usize] == Fate::Gains
        };
        let finite =
            model.choices.iter().zip(&self.by_state).filter(|(_, fate)| **fate == Fate::Finite);
        let open =
            finite.flat_map(|(choices, _)| choices).filter(|&choice| !self.is_banned[choice]);
        open.flat_map(|choice| model.outcomes.get(choice)).any(is_threat)
    }

    /// Copies a policy's rows for the finite states.
    pub(super) fn copy_rows(&self, model: &Model, from: &[f64], to: &mut [f64]) {
        for (row, _) in
            model.choices.iter().zip(&self.by_state).filter(|(_, own)| **own == Fate::Finite)
        {
            to[row.clone()].copy_from_slice(&from[row]);
        }
    }
}

type Test<'a, 'b> = &'a mut dyn FnMut(&mut Game<'b>) -> bool;

impl<'a> Game<'a> {
    /// Decides each state's fate. If the policy is to be chosen, it is set where it gains for ever.
    pub(super) fn fates(&mut self) -> Result<Fates, Cancelling> {
        let by_state = vec![Fate::Finite; self.values.len()];
        let mut fates = Fates { by_state, is_banned: vec![false; self.policy.len()] };
        if !self.model.evidence.doomed.is_empty() {
            self.model
                .evidence
                .doomed
                .iter()
                .for_each(|&state| fates.by_state[state as usize] = Fate::Pays);
            self.attract(&mut fates);
        }
        let Some(loops) = self.loop_costs(&fates) else { return Ok(fates) };
        let [pays, gains] = [1.0, -1.0].map(|sign| loops.cost.iter().any(|cost| sign * cost > 0.0));
        let is_mixed = (pays && gains) || self.has_entropy();
        loop {
            let has_grown = match (is_mixed, pays, gains) {
                (true, ..) => self.seed_by_gain(&loops, &mut fates)?,
                (_, true, _) => self.seed_core(&loops, Fate::Pays, &mut fates),
                (_, _, true) => self.seed_core(&loops, Fate::Gains, &mut fates),
                _ => false,
            };
            if !has_grown {
                return Ok(fates);
            }
            self.attract(&mut fates);
        }
    }

    /// The model with only the costs that could be paid again and again, all of them on outcomes. There
    /// is none if every episode ends.
    fn loop_costs(&mut self, fates: &Fates) -> Option<Model> {
        let (model, mut lasting) = (self.model.clone(), self.ongoing());
        self.shrink(&mut lasting, &mut |game, lasting, state| {
            let is_inside = |outcome: usize| lasting[model.to[outcome] as usize];
            game.any_option(state, fates, &mut |game| game.can_keep_to(state, &is_inside))
        });
        if !lasting.contains(&true) {
            return None;
        }
        let mut graph = Chain::default();
        let outcomes = |state: usize| {
            let choices =
                model.choices.get(state).filter(|&it| self.chooses || self.policy[it] > 0.0);
            choices.flat_map(|choice| model.outcomes.get(choice))
        };
        for (state, &lasts) in lasting.iter().enumerate() {
            outcomes(state)
                .filter(|_| lasts)
                .for_each(|outcome| graph.push(model.to[outcome], 1.0));
            graph.end_row();
        }
        let (component, mut cost) = (component_numbers(&graph), vec![0.0; model.to.len()]);
        for state in (0..lasting.len()).filter(|&state| lasting[state]) {
            for outcome in outcomes(state).filter(|&at| component[self.to(at)] == component[state])
            {
                cost[outcome] = self.step_cost(state, outcome);
            }
        }
        Some(Model { cost: cost.into(), state_cost: vec![0.0; lasting.len()].into(), ..model })
    }

    /// Whether `test` holds for something that the policy may play, which is then the row that is played.
    /// Beside single actions an even mix is tried, since a shared budget may not stretch to all of them.
    fn any_option(&mut self, state: usize, fates: &Fates, test: Test<'_, 'a>) -> bool {
        self.any_among(state, &|choice| !fates.is_banned[choice], test)
    }

    fn any_among(
        &mut self,
        state: usize,
        is_open: &dyn Fn(usize) -> bool,
        test: Test<'_, 'a>,
    ) -> bool {
        if !self.chooses {
            self.play_policy(state);
            return test(self);
        }
        let mut open = self.model.choices.get(state).filter(|&choice| is_open(choice));
        open.any(|choice| self.play_evenly(state, &|other| other == choice) && test(self))
            || (self.may_mix() && self.play_evenly(state, is_open) && test(self))
    }

    /// Gives `fate` to the largest core, and says whether there is one.
    fn seed_core(&mut self, loops: &Model, fate: Fate, fates: &mut Fates) -> bool {
        let mut core = self.ongoing();
        core.iter_mut()
            .zip(&fates.by_state)
            .for_each(|(is_in, &own)| *is_in &= own == Fate::Finite);
        loop {
            self.shrink(&mut core, &mut |game, core, state| {
                game.forces(state, fate, fates, core, None)
            });
            // These are the states from which no costly step can be forced.
            let mut idle = core.clone();
            self.shrink(&mut idle, &mut |game, idle, state| {
                let is_progress = |at: usize| loops.cost[at] != 0.0 || !idle[loops.to[at] as usize];
                !game.forces(state, fate, fates, &core, Some(&is_progress))
            });
            if !idle.contains(&true) {
                break;
            }
            core.iter_mut().zip(idle).for_each(|(is_in, is_idle)| *is_in &= !is_idle);
        }
        fates
            .by_state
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
        fates: &Fates,
        core: &[bool],
        is_progress: Option<&dyn Fn(usize) -> bool>,
    ) -> bool {
        let to = self.model.to.clone();
        let is_aim = |outcome: usize| is_progress.is_some_and(|is_progress| is_progress(outcome));
        if fate == Fate::Pays {
            let worth = |outcome: usize| match core[to[outcome] as usize] {
                true => f64::from(is_aim(outcome)) * SECOND,
                false => -1.0,
            };
            return !self.any_option(state, fates, &mut |game| {
                let taken = game.offer(state, &worth);
                taken.negative || (is_progress.is_some() && !taken.positive)
            });
        }
        // The adversary's first aim is to avoid the states that already gain for ever.
        let offer = |game: &mut Self, second: &dyn Fn(usize) -> f64| {
            let is_lost = |outcome: usize| fates.by_state[to[outcome] as usize] == Fate::Gains;
            game.offer(state, &|outcome| {
                if is_lost(outcome) { -1.0 } else { SECOND * second(outcome) }
            })
        };
        let is_safe =
            |game: &mut Self| !offer(game, &|at| f64::from(!core[to[at] as usize])).positive;
        let choices = self.model.choices.get(state);
        let safe: Vec<bool> = (choices.clone())
            .map(|choice| {
                self.chooses && self.play_evenly(state, &|it| it == choice) && is_safe(self)
            })
            .collect();
        let found = self.any_among(state, &|choice| safe[choice - choices.start], &mut |game| {
            is_safe(game)
                && (is_progress.is_none() || offer(game, &|at| -f64::from(is_aim(at))).negative)
        });
        if found && is_progress.is_some() {
            self.adopt_row(state);
        }
        found
    }

    /// Extends each fate to the states from which its player can force it with some probability.
    fn attract(&mut self, fates: &mut Fates) {
        let (model, mut open) = (self.model.clone(), self.ongoing());
        open.iter_mut()
            .zip(&fates.by_state)
            .for_each(|(is_in, &own)| *is_in &= own == Fate::Finite);
        for (fate, sign) in [(Fate::Pays, 1.0), (Fate::Gains, -1.0)] {
            self.shrink(&mut open, &mut |game, _, state| {
                let Fates { by_state, is_banned } = &mut *fates;
                let is_led_there = &mut |game: &mut Self| {
                    let worth =
                        |at: usize| sign * f64::from(by_state[model.to[at] as usize] == fate);
                    let taken = game.offer(state, &worth);
                    taken.negative || taken.positive
                };
                let is_forced = if fate == Fate::Pays && game.chooses {
                    for choice in model.choices.get(state) {
                        game.play_evenly(state, &|other| other == choice);
                        is_banned[choice] = is_banned[choice] || is_led_there(game);
                    }
                    !is_banned[model.choices.get(state)].contains(&false)
                } else {
                    let found = game.any_among(state, &|choice| !is_banned[choice], is_led_there);
                    found.then(|| game.adopt_row(state)).is_some()
                };
                if is_forced {
                    by_state[state] = fate;
                }
                !is_forced
            });
        }
    }
}
