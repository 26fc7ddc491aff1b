//! The policy and the adversary as two players, with their current gains and bias.
//!
//! An adversary only ever reweights worths. What it is able to do, such as keeping the episode inside a
//! set of states, is therefore found by giving it worths that reward just that.

use std::collections::VecDeque;

use super::{Answer, Caution, Term, Wide};
use crate::interrupt::checkpoint;
use crate::linear::{Chain, component_numbers};
use crate::mdp::{Model, uniform_policy};
use crate::robust::entropy;
use crate::solve::bellman::Bellman;
use crate::solve::predecessors::Predecessors;

/// The search for end components is cut short after this many passes, and then finds sets that hold them.
const MOST_PASSES: usize = 8;

pub(in crate::solve) struct Game<'a> {
    pub(in crate::solve) bellman: &'a mut Bellman,
    pub(in crate::solve) progress: &'a mut dyn FnMut(f64),
    pub(in crate::solve) model: Model,
    /// Whether the policy is to be chosen, and not given.
    pub(in crate::solve) chooses: bool,
    /// Whether the bias must be the total cost, so that a loop that costs nothing is worth 0.
    pub(in crate::solve) is_total: bool,
    pub(in crate::solve) now: Position,
    /// By state. Those that are not finite take no further part.
    pub(in crate::solve) fates: Vec<Fate>,
    /// By choice: whether the adversary can lead it to a state of value +∞.
    pub(in crate::solve) is_banned: Vec<bool>,
    /// Whether to pass over changes in the bias that a double could hardly hold. Among many states, such near
    /// ties take many rounds to settle, and the proof seldom needs that.
    pub(in crate::solve) is_rough: bool,
    /// How many times the policy was improved.
    pub(in crate::solve) rounds: usize,
    /// Whether either player's last iteration was stopped by its limit on rounds.
    pub(in crate::solve) ran_out: bool,
    // The state that was last asked about: by choice, and by outcome.
    pub(in crate::solve) row: Vec<f64>,
    pub(super) weights: Vec<f64>,
    terms: Vec<Term>,
    open: Vec<bool>,
    predecessors: Option<Predecessors>,
}

/// Both players' strategies, and what they are worth.
#[derive(Clone, Default)]
pub(in crate::solve) struct Position {
    /// By choice.
    pub(in crate::solve) policy: Vec<f64>,
    /// By outcome: the adversary's weights. Only those of the choices that are played count.
    pub(super) weights: Vec<f64>,
    /// By state: whether the adversary stays in a free loop from here, which is worth 0.
    pub(super) stops: Vec<bool>,
    pub(in crate::solve) gains: Vec<Wide>,
    pub(in crate::solve) bias: Vec<Wide>,
    /// The strategies' chain, stopped at one state of each closed class.
    pub(in crate::solve) stopped: Chain,
    /// The states of the closed classes whose costs add up to 0, within rounding, without all being 0.
    pub(in crate::solve) cancelling: Vec<usize>,
}

/// What is known of a state's total cost.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(in crate::solve) enum Fate {
    Finite,
    PlusInfinity,
    MinusInfinity,
}

/// What the adversary is to answer.
#[derive(Clone, Copy)]
pub(in crate::solve) enum Play<'a> {
    /// The row that is already being played.
    Row,
    /// The policy's row.
    Policy,
    /// The policy's row, with the weights that the adversary's strategy has for it, best or not.
    Held,
    /// The best row for the worths.
    Best,
    /// The best row of the choices for which this holds.
    BestAmong(&'a dyn Fn(usize) -> bool),
}

impl Play<'_> {
    pub(in crate::solve) fn best_if(picks: bool) -> Self {
        if picks { Self::Best } else { Self::Policy }
    }
}

impl<'a> Game<'a> {
    /// A game for the `given` policy, or else for the optimum. The search begins from the `bias`.
    pub(in crate::solve) fn new(
        bellman: &'a mut Bellman,
        bias: &[f64],
        given: Option<&[f64]>,
        progress: &'a mut dyn FnMut(f64),
    ) -> Self {
        let (model, states) = (bellman.model.clone(), bias.len());
        let now = Position {
            policy: given.map_or_else(|| uniform_policy(&model.choices), <[f64]>::to_vec),
            weights: vec![0.0; model.to.len()],
            stops: vec![false; states],
            gains: vec![Wide::default(); states],
            bias: bias.iter().map(|&it| if it.is_finite() { it } else { 0.0 }.into()).collect(),
            ..Position::default()
        };
        Self {
            progress,
            chooses: given.is_none(),
            is_total: model.is_endless(),
            now,
            fates: vec![Fate::Finite; states],
            is_banned: vec![false; model.action.len()],
            is_rough: false,
            rounds: 0,
            ran_out: false,
            row: Vec::new(),
            weights: vec![0.0; bellman.worth.len()],
            terms: vec![Term::default(); bellman.worth.len()],
            open: Vec::new(),
            predecessors: None,
            bellman,
            model,
        }
    }

    pub(in crate::solve) fn states(&self) -> std::ops::Range<usize> {
        0..self.fates.len()
    }

    /// Whether the state has actions, and is not known to be infinite.
    pub(in crate::solve) fn is_open(&self, state: usize) -> bool {
        self.fates[state] == Fate::Finite && !self.model.is_terminal(state)
    }

    pub(in crate::solve) fn open_states(&self) -> Vec<bool> {
        self.states().map(|state| self.is_open(state)).collect()
    }

    /// C(s) + c for one of the state's outcomes.
    #[inline(always)]
    pub(in crate::solve) fn step_cost(&self, state: usize, outcome: usize) -> f64 {
        self.model.state_cost[state] + self.model.cost[outcome]
    }

    #[inline(always)]
    pub(in crate::solve) fn to(&self, outcome: usize) -> usize {
        self.model.to[outcome] as usize
    }

    /// g(s′) − g(s).
    #[inline(always)]
    pub(in crate::solve) fn gain_term(&self, state: usize, outcome: usize) -> Term {
        self.now.gains[self.to(outcome)].above(self.now.gains[state])
    }

    /// C(s) + c + h(s′) − h(s) − g(s). A free step that stays in the state is worth exactly 0.
    #[inline(always)]
    pub(in crate::solve) fn bias_term(&self, state: usize, outcome: usize) -> Term {
        let change = self.now.bias[self.to(outcome)].above(self.now.bias[state]);
        change.plus(self.step_cost(state, outcome)).plus(-self.now.gains[state].high)
    }

    /// The [`bias_term`](Self::bias_term) of an outcome that stays on the level. Others are forbidden.
    #[inline(always)]
    pub(in crate::solve) fn level_term(&self, state: usize, outcome: usize) -> Term {
        match self.gain_term(state, outcome).worth == 0.0 {
            true => self.bias_term(state, outcome),
            false => Term::FORBIDDEN,
        }
    }

    /// Whether any of the state's outcomes leads to another level.
    pub(in crate::solve) fn can_change_level(&self, state: usize) -> bool {
        self.model.state_outcomes(state).any(|at| self.gain_term(state, at).worth != 0.0)
    }

    pub(in crate::solve) fn has_entropy(&self) -> bool {
        self.bellman.adversary.entropy_weight() > 0.0
    }

    /// The entropy term of the row that is played.
    pub(in crate::solve) fn entropy(&self) -> f64 {
        entropy(self.bellman.adversary.entropy_weight(), &self.row)
    }

    pub(in crate::solve) fn play_policy(&mut self, state: usize) {
        self.row.clear();
        self.row.extend_from_slice(&self.now.policy[self.model.choices.get(state)]);
    }

    /// Plays evenly the state's choices that are `wanted`, and says whether there are any.
    pub(in crate::solve) fn play_evenly(
        &mut self,
        state: usize,
        wanted: &dyn Fn(usize) -> bool,
    ) -> bool {
        let choices = self.model.choices.get(state);
        let count = choices.clone().filter(|&choice| wanted(choice)).count();
        self.row.clear();
        self.row
            .extend(choices.map(|choice| if wanted(choice) { 1.0 / count as f64 } else { 0.0 }));
        count > 0
    }

    /// Makes the row that is played the policy's.
    pub(in crate::solve) fn adopt_row(&mut self, state: usize) {
        self.now.policy[self.model.choices.get(state)].copy_from_slice(&self.row);
    }

    /// The adversary's answer to `play`, which becomes the row that is played. `term` is given each
    /// outcome's index in the model. The outcomes that lead to infinite states are forbidden: the adversary
    /// avoids −∞, and cannot reach +∞ from a choice that is not banned.
    #[inline(always)]
    pub(in crate::solve) fn answer(
        &mut self,
        state: usize,
        play: Play,
        caution: Caution,
        term: impl Fn(&Self, usize) -> Term,
    ) -> Answer {
        self.answer_anywhere(state, play, caution, |game, at| match game.fates[game.to(at)] {
            Fate::Finite => term(game, at),
            _ => Term::FORBIDDEN,
        })
    }

    /// As [`answer`](Self::answer), with only the outcomes forbidden that `term` forbids.
    #[inline(always)]
    pub(in crate::solve) fn answer_anywhere(
        &mut self,
        state: usize,
        play: Play,
        caution: Caution,
        term: impl Fn(&Self, usize) -> Term,
    ) -> Answer {
        self.prepare(state, play);
        let first = self.model.state_outcomes(state).start;
        for (choice, place) in self.model.choices.get(state).zip(0..) {
            if self.open[place] {
                for outcome in self.model.outcomes.get(choice) {
                    self.terms[outcome - first] = term(self, outcome);
                }
            }
        }
        self.ask(state, play, caution)
    }

    /// Marks the choices whose worths are needed.
    fn prepare(&mut self, state: usize, play: Play) {
        if !matches!(play, Play::Row) {
            self.play_policy(state);
        }
        self.open.clear();
        let choices = self.model.choices.get(state).zip(&self.row);
        self.open.extend(choices.map(|(choice, &share)| match play {
            Play::Row | Play::Policy | Play::Held => share > 0.0,
            Play::Best => !self.is_banned[choice],
            Play::BestAmong(is_allowed) => !self.is_banned[choice] && is_allowed(choice),
        }));
    }

    fn ask(&mut self, state: usize, play: Play, caution: Caution) -> Answer {
        let here = self.model.state_choices(state);
        checkpoint(here.to.len());
        let (terms, weights) = (&self.terms[..here.to.len()], &mut self.weights[..here.to.len()]);
        match play {
            Play::Best | Play::BestAmong(_) => {
                self.bellman.best_for(here, (&self.open, terms), caution, (&mut self.row, weights))
            }
            Play::Held if !self.now.stops[state] => {
                weights.copy_from_slice(&self.now.weights[self.model.state_outcomes(state)]);
                self.bellman.weigh(here, (&self.row, terms), caution, weights)
            }
            Play::Row | Play::Policy | Play::Held => {
                self.bellman.respond_to(here, (&self.row, terms), caution, weights)
            }
        }
    }

    /// Calls `visit` with each outcome that the last answer gave weight to, and that weight.
    #[inline(always)]
    pub(in crate::solve) fn for_each_weight(
        &self,
        state: usize,
        mut visit: impl FnMut(usize, f64),
    ) {
        let here = self.model.state_choices(state);
        for at in here.played(&self.row).flatten().filter(|&at| self.weights[at] > 0.0) {
            visit(here.first_outcome() + at, self.weights[at]);
        }
    }

    /// Against the row that is played: nothing if the adversary cannot keep to the outcomes that `aim` has
    /// a verdict on, and otherwise whether it can then give weight to one whose verdict is true.
    pub(in crate::solve) fn can_reach(
        &mut self,
        state: usize,
        aim: &dyn Fn(&Self, usize) -> Option<bool>,
    ) -> Option<bool> {
        let term =
            |game: &Self, at| aim(game, at).map_or(Term::FORBIDDEN, |it| f64::from(it).into());
        let value = self.answer_anywhere(state, Play::Row, Caution::Neither, term).value;
        value.is_finite().then_some(value > 0.0)
    }

    /// Whether the adversary can put all the weight on outcomes that are `allowed`.
    pub(in crate::solve) fn can_keep_to(
        &mut self,
        state: usize,
        allowed: &dyn Fn(&Self, usize) -> bool,
    ) -> bool {
        self.can_reach(state, &|game, at| allowed(game, at).then_some(false)).is_some()
    }

    /// Whether `test` holds for something that the policy may play of the choices that are `wanted`, which
    /// is then the row that is played. Beside single actions an even mix is tried, since a shared budget may
    /// not stretch to all of them.
    pub(in crate::solve) fn any_row(
        &mut self,
        state: usize,
        wanted: &dyn Fn(usize) -> bool,
        test: &mut dyn FnMut(&mut Self) -> bool,
    ) -> bool {
        if !self.chooses {
            self.play_policy(state);
            return test(self);
        }
        for choice in self.model.choices.get(state).filter(|&choice| wanted(choice)) {
            if !self.is_banned[choice] && self.play_evenly(state, &|it| it == choice) && test(self)
            {
                return true;
            }
        }
        let choices = self.model.choices.get(state);
        self.bellman.may_mix() && {
            let open: Vec<bool> =
                choices.clone().map(|it| wanted(it) && !self.is_banned[it]).collect();
            self.play_evenly(state, &|choice| open[choice - choices.start]) && test(self)
        }
    }

    /// Shrinks `set` to its largest part in which each state `stays`. That may depend only on which of
    /// the state's successors are in the set.
    pub(in crate::solve) fn shrink(
        &mut self,
        set: &mut [bool],
        stays: &mut dyn FnMut(&mut Self, &[bool], usize) -> bool,
    ) {
        let mut queue: VecDeque<usize> = (0..set.len()).filter(|&state| set[state]).collect();
        let mut is_queued = set.to_vec();
        while let Some(state) = queue.pop_front() {
            is_queued[state] = false;
            if stays(self, set, state) {
                continue;
            }
            set[state] = false;
            let predecessors =
                self.predecessors.get_or_insert_with(|| Predecessors::new(&self.model));
            for from in predecessors.of(state) {
                if set[from] && !std::mem::replace(&mut is_queued[from], true) {
                    queue.push_back(from);
                }
            }
        }
    }

    /// The largest part of `set` in which the adversary can hold the policy for ever, by steps that are
    /// free if `for_free`.
    pub(in crate::solve) fn hold(&mut self, mut set: Vec<bool>, for_free: bool) -> Vec<bool> {
        for state in self.states().filter(|_| for_free) {
            set[state] &=
                self.model.state_outcomes(state).any(|at| self.step_cost(state, at) == 0.0);
        }
        self.shrink(&mut set, &mut |game, set, state| {
            let is_allowed = |game: &Self, at| {
                set[game.to(at)] && (!for_free || game.step_cost(state, at) == 0.0)
            };
            game.play_policy(state);
            (!for_free || game.entropy() == 0.0) && game.can_keep_to(state, &is_allowed)
        });
        set
    }

    /// Finds the *end components*: the largest strongly connected sets in which the players can stay for
    /// ever, by these `choices` and by outcomes that are a `step` from their state. Leaves only the choices
    /// that can stay in one, and returns each state's number for its component. With `picks` each choice is
    /// played alone, and otherwise the policy is played.
    pub(in crate::solve) fn end_components(
        &mut self,
        choices: &mut [bool],
        picks: bool,
        step: &dyn Fn(&Self, usize, usize) -> bool,
    ) -> Vec<usize> {
        let mut component = Vec::new();
        for _ in 0..MOST_PASSES {
            let mut graph = Chain::default();
            for state in self.states() {
                let played = self.model.choices.get(state).filter(|&choice| choices[choice]);
                let outcomes = played.flat_map(|choice| self.model.outcomes.get(choice));
                outcomes
                    .filter(|&at| step(self, state, at))
                    .for_each(|at| graph.push(self.model.to[at], 1.0));
                graph.end_row();
            }
            component = component_numbers(&graph);
            let before = choices.to_vec();
            for state in self.states() {
                let stays = |game: &Self, at| {
                    component[game.to(at)] == component[state] && step(game, state, at)
                };
                for choice in self.model.choices.get(state).filter(|&choice| before[choice]) {
                    let count =
                        self.model.outcomes.get(choice).filter(|&at| stays(self, at)).count();
                    if count < self.model.outcomes.get(choice).len() {
                        self.play_policy(state);
                        if picks {
                            self.play_evenly(state, &|it| it == choice);
                        }
                        choices[choice] = count > 0 && self.can_keep_to(state, &stays);
                    }
                }
            }
            if choices == before {
                break;
            }
        }
        component
    }
}
