//! The policy and the adversary as two players, and the questions that can be put to them.
//!
//! An adversary only ever reweights worths. What it is able to do, such as keeping the walker inside a
//! set of states, is therefore found by offering it worths that reward just that.

use std::collections::VecDeque;

use crate::adversary::{BestPolicy, Minimum};
use crate::linear::DENSE_LIMIT;
use crate::mdp::{Criterion, Model, uniform_policy};
use crate::robust::entropy;
use crate::solve::bellman::Bellman;
use crate::solve::discounted;
use crate::solve::predecessors::Predecessors;

/// A weight below this share of its outcome's probability is rounding. Under CVaR, outcomes of mass
/// 0.1 + 0.7 must fill a tail of 0.8, though in doubles they fall short of it.
const LEAST_REWEIGHTING: f64 = 1e-12;

/// A large model is first solved roughly at this discount.
const FIRST_DISCOUNT: f64 = 0.999;

pub(super) struct Game<'a> {
    /// It lends its adversary and scratch space.
    pub(super) bellman: &'a mut Bellman,
    pub(super) progress: &'a mut dyn FnMut(f64),
    pub(super) model: Model,
    pub(super) values: Vec<f64>,
    pub(super) policy: Vec<f64>,
    /// Whether the policy is to be chosen, and not given.
    pub(super) chooses: bool,
    /// The discount that stands for one just below 1.
    pub(super) discount: f64,
    /// The objective, if the start has states of both infinite values.
    pub(super) contested_start: f64,
    pub(super) rounds: usize,
    /// The probabilities that are played in the state being asked about.
    pub(super) row: Vec<f64>,
    predecessors: Option<Predecessors>,
}

/// What the adversary is to answer.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Play {
    /// The row that is already being played.
    Row,
    /// The policy's row.
    Policy,
    /// The best row for the worths.
    Best,
}

impl Play {
    pub(super) fn best_if(picks: bool) -> Self {
        if picks { Self::Best } else { Self::Policy }
    }
}

/// Whether the adversary put any weight on outcomes of negative worth, and on those of positive worth.
#[derive(Clone, Copy, Default)]
pub(super) struct Signs {
    pub(super) negative: bool,
    pub(super) positive: bool,
}

impl<'a> Game<'a> {
    pub(super) fn new(
        bellman: &'a mut Bellman,
        model: &Model,
        mut values: Vec<f64>,
        given: Option<&[f64]>,
        discount: f64,
        progress: &'a mut dyn FnMut(f64),
    ) -> Self {
        values.resize(model.states.len(), 0.0);
        let policy = given.map_or_else(|| uniform_policy(&model.choices), <[f64]>::to_vec);
        let (model, chooses) = (model.clone(), given.is_none());
        Self {
            bellman,
            progress,
            model,
            values,
            policy,
            chooses,
            discount,
            contested_start: 0.0,
            rounds: 0,
            row: Vec::new(),
            predecessors: None,
        }
    }

    /// The same players on a model that has the same choices and outcomes, and perhaps more states.
    pub(super) fn on(&mut self, model: &Model) -> Game<'_> {
        let given = (!self.chooses).then_some(&self.policy[..]);
        Game::new(self.bellman, model, self.values.clone(), given, self.discount, self.progress)
    }

    /// C(s) + c for one of the state's outcomes.
    #[inline(always)]
    pub(super) fn step_cost(&self, state: usize, outcome: usize) -> f64 {
        self.model.state_cost[state] + self.model.cost[outcome]
    }

    pub(super) fn to(&self, outcome: usize) -> usize {
        self.model.to[outcome] as usize
    }

    /// Whether a mix of actions can do what no single action can.
    pub(super) fn may_mix(&self) -> bool {
        self.bellman.adversary.best_policy_kind() == BestPolicy::Randomised
    }

    pub(super) fn has_entropy(&self) -> bool {
        self.bellman.adversary.entropy_weight() > 0.0
    }

    /// The entropy term of the row that is played.
    pub(super) fn entropy(&self) -> f64 {
        entropy(self.bellman.adversary.entropy_weight(), &self.row)
    }

    pub(super) fn play_policy(&mut self, state: usize) {
        self.row.clear();
        self.row.extend_from_slice(&self.policy[self.model.choices.get(state)]);
    }

    /// Plays evenly the state's choices that are `wanted`, and says whether there are any.
    pub(super) fn play_evenly(&mut self, state: usize, wanted: &dyn Fn(usize) -> bool) -> bool {
        let choices = self.model.choices.get(state);
        let count = choices.clone().filter(|&choice| wanted(choice)).count();
        self.row.clear();
        self.row
            .extend(choices.map(|choice| if wanted(choice) { 1.0 / count as f64 } else { 0.0 }));
        count > 0
    }

    /// Makes the row that is played the policy's.
    pub(super) fn adopt_row(&mut self, state: usize) {
        self.policy[self.model.choices.get(state)].copy_from_slice(&self.row);
    }

    /// The adversary's answer to `play`, which becomes the row that is played. `worth` is given each outcome's index in the model.
    #[inline(always)]
    pub(super) fn answer(
        &mut self,
        state: usize,
        play: Play,
        worth: impl Fn(usize) -> f64,
    ) -> Minimum {
        if play != Play::Row {
            self.play_policy(state);
        }
        let (here, picks) = (self.model.state_choices(state), play == Play::Best);
        for (row, _) in here.rows().zip(&self.row).filter(|&(_, &share)| picks || share > 0.0) {
            let first = here.first_outcome() + row.start;
            for (z, outcome) in self.bellman.worth[row].iter_mut().zip(first..) {
                *z = worth(outcome);
            }
        }
        self.ask(state, picks)
    }

    fn ask(&mut self, state: usize, picks: bool) -> Minimum {
        let here = self.model.state_choices(state);
        let Bellman { adversary, worth, weights, .. } = &mut *self.bellman;
        let (worth, weights) = (&worth[..here.to.len()], &mut weights[..here.to.len()]);
        let found = match picks {
            true => adversary.best_policy(here, worth, &mut self.row, weights),
            false => {
                Minimum { value: adversary.respond(here, &self.row, worth, weights), gap: 0.0 }
            }
        };
        for (row, share) in here.rows().zip(&self.row).filter(|&(_, &share)| share > 0.0) {
            for (weight, p) in weights[row.clone()].iter_mut().zip(&here.probability[row]) {
                *weight = if *weight > LEAST_REWEIGHTING * share * p { *weight } else { 0.0 };
            }
        }
        found
    }

    /// Calls `visit` with each outcome that the last answer gave weight to, and that weight.
    #[inline(always)]
    pub(super) fn for_each_weight(&self, state: usize, mut visit: impl FnMut(usize, f64)) {
        let here = self.model.state_choices(state);
        for row in here.played(&self.row) {
            let first = here.first_outcome() + row.start;
            for (&weight, outcome) in self.bellman.weights[row].iter().zip(first..) {
                if weight > 0.0 {
                    visit(outcome, weight);
                }
            }
        }
    }

    /// Offers the adversary these worths against the row that is played, and tells what it takes. A
    /// worth of ±1 marks its first aim.
    pub(super) fn offer(&mut self, state: usize, worth: &dyn Fn(usize) -> f64) -> Signs {
        let here = self.model.state_choices(state);
        for (row, &share) in here.rows().zip(&self.row).filter(|&(_, &share)| share > 0.0) {
            for at in row {
                // With a shared budget, the adversary would otherwise neglect an action of tiny share.
                let z = worth(here.first_outcome() + at);
                self.bellman.worth[at] = if z.abs() == 1.0 { z / share.max(1e-100) } else { z };
            }
        }
        self.ask(state, false);
        let (first, mut signs) = (self.model.state_outcomes(state).start, Signs::default());
        self.for_each_weight(state, |outcome, _| {
            signs.negative |= self.bellman.worth[outcome - first] < 0.0;
            signs.positive |= self.bellman.worth[outcome - first] > 0.0;
        });
        signs
    }

    /// Whether the adversary can put all the weight on outcomes that are `allowed`.
    pub(super) fn can_keep_to(&mut self, state: usize, allowed: &dyn Fn(usize) -> bool) -> bool {
        !self.offer(state, &|outcome| if allowed(outcome) { 0.0 } else { -1.0 }).negative
    }

    /// The states that have actions.
    pub(super) fn ongoing(&self) -> Vec<bool> {
        self.model.choices.iter().map(|choices| !choices.is_empty()).collect()
    }

    /// Shrinks `set` to its largest part in which each state `stays`. That may depend only on which of
    /// the state's successors are in the set.
    pub(super) fn shrink(
        &mut self,
        set: &mut [bool],
        stays: &mut dyn FnMut(&mut Self, &[bool], usize) -> bool,
    ) {
        let predecessors =
            self.predecessors.take().unwrap_or_else(|| Predecessors::new(&self.model));
        let mut queue: VecDeque<usize> = (0..set.len()).filter(|&state| set[state]).collect();
        let mut is_queued = set.to_vec();
        while let Some(state) = queue.pop_front() {
            is_queued[state] = false;
            if stays(self, set, state) {
                continue;
            }
            set[state] = false;
            for from in predecessors.of(state) {
                if set[from] && !std::mem::replace(&mut is_queued[from], true) {
                    queue.push_back(from);
                }
            }
        }
        self.predecessors = Some(predecessors);
    }

    /// The largest part of `set` in which the adversary can hold the policy for ever, by steps that are
    /// free if `for_free`.
    pub(super) fn hold(&mut self, mut set: Vec<bool>, for_free: bool) -> Vec<bool> {
        let model = self.model.clone();
        self.shrink(&mut set, &mut |game, set, state| {
            let is_free = |outcome: usize| model.state_cost[state] + model.cost[outcome] == 0.0;
            let is_allowed =
                |outcome: usize| set[model.to[outcome] as usize] && (!for_free || is_free(outcome));
            game.play_policy(state);
            (!for_free || game.entropy() == 0.0) && game.can_keep_to(state, &is_allowed)
        });
        set
    }

    /// Takes the values, and the policy if it is to be chosen, from `model` at the discount near 1.
    /// The solver may leave this `residual`.
    pub(super) fn solve_discounted(&mut self, model: &Model, residual: f64) {
        let states = model.states.len();
        let at = |discount| Model { criterion: Criterion::Discounted(discount), ..model.clone() };
        let (bellman, mut values) = (&mut *self.bellman, vec![0.0; states]);
        bellman.residual.resize(states, 0.0);
        if self.chooses {
            let progress = &mut |_| (self.progress)(f64::INFINITY);
            let mut search = |start, discount: f64, residual: f64| {
                let (stages, tolerance) = (discounted::stages(), residual / (1.0 - discount));
                bellman.on(at(discount), |it| {
                    discounted::search(it, start, &stages, tolerance, progress)
                })
            };
            // Near 1, a policy that loops has values so large that the search takes long to recover.
            if states > DENSE_LIMIT {
                values = search(values, FIRST_DISCOUNT, 0.01).values;
            }
            let solved = search(values, self.discount, residual);
            (self.values, self.policy) = (solved.values, solved.policy);
        } else {
            let evaluate = |it: &mut Bellman| discounted::evaluate(it, values, &self.policy, None);
            self.values = bellman.on(at(self.discount), evaluate).values;
        }
        bellman.residual.resize(bellman.model.states.len(), 0.0);
    }
}
