//! The states in which an episode never ends, and who keeps it going.

use serde::Serialize;

use super::game::Game;
use crate::error::quoted;
use crate::mdp::{Criterion, Model};
use crate::objective::Objective;
use crate::solve::Solver;

/// How many states a sentence names.
const MOST_NAMED: usize = 5;

/// States in which an episode goes on for ever, when there is no discount and no horizon.
#[derive(Debug, Clone, Serialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Endless {
    pub kept_by: KeptBy,
    /// Their indices. Other states are infinite only because they can lead to these.
    pub states: Vec<usize>,
    /// The same in words, with what would cure it.
    pub message: String,
}

/// Who keeps an episode going.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum KeptBy {
    /// It would not end under the model's own probabilities either.
    Policy,
    /// It would end under the model's own probabilities, but the adversary's weights shut every way out.
    Adversary,
}

/// The first few of `states` by name.
pub(super) fn name_states(model: &Model, states: &[usize]) -> String {
    let mut names: Vec<_> =
        states.iter().take(MOST_NAMED).map(|&at| quoted(&model.states[at])).collect();
    names
        .extend((states.len() > MOST_NAMED).then(|| format!("{} more", states.len() - MOST_NAMED)));
    match names.split_last() {
        Some((last, [])) => format!("state {last}"),
        Some((last, others)) => format!("states {} and {last}", others.join(", ")),
        None => "some states".into(),
    }
}

impl Solver {
    /// Where `policy`, whose values must be current, never ends. A state that can only stay where it is,
    /// for free, is a goal and counts as an end. `objective` chooses the cure that is offered.
    pub(crate) fn endless(&mut self, policy: &[f64], objective: &Objective) -> Vec<Endless> {
        if self.model().criterion != Criterion::Undiscounted {
            return Vec::new();
        }
        let (model, mut progress) = (self.model().clone(), |_| {});
        let mut game = Game::new(
            &mut self.bellman,
            &model,
            self.solved.values.clone(),
            Some(policy),
            1.0,
            &mut progress,
        );
        let is_goal = |state: usize| {
            let stays = |at: usize| game.to(at) == state && game.step_cost(state, at) == 0.0;
            game.values[state].is_finite() && model.state_outcomes(state).all(stays)
        };
        let mut others: Vec<bool> = (0..model.states.len()).map(|state| !is_goal(state)).collect();
        let mut by_policy = others.clone();
        game.shrink(&mut by_policy, &mut |_, set, state| {
            let here = model.state_choices(state);
            let mut outcomes = here.played(&policy[model.choices.get(state)]).flatten();
            outcomes.all(|at| here.probability[at] == 0.0 || set[here.to[at] as usize])
        });
        // The adversary holds the walker only where that is the worst it can do.
        others.iter_mut().zip(&by_policy).for_each(|(is_in, is_taken)| *is_in &= !is_taken);
        let worth = |value: f64| {
            others.iter().zip(&game.values).map(|(&is_in, &own)| is_in && own == value).collect()
        };
        let (paying, free) = (worth(f64::INFINITY), worth(0.0));
        let (paying, free) = (game.hold(paying, false), game.hold(free, true));
        let by_adversary =
            paying.iter().zip(free).map(|(pays, is_free)| *pays || is_free).collect();

        let milder = if objective.is_robust() { "A smaller radius" } else { "A larger α" };
        let describe = |(kept_by, set): (KeptBy, Vec<bool>)| {
            let states: Vec<usize> = (0..set.len()).filter(|&state| set[state]).collect();
            let names = name_states(&model, &states);
            let is_infinite = states.iter().any(|&state| game.values[state].is_infinite());
            let message = match (kept_by, is_infinite) {
                (KeptBy::Policy, true) => format!(
                    "From {names} the policy never ends the episode, so the total has no bound. \
                     A discount below 1 or a horizon cures that."
                ),
                (KeptBy::Policy, false) => {
                    format!("From {names} the policy never ends the episode. Going on is worth 0.")
                }
                (KeptBy::Adversary, _) => format!(
                    "In {names} the adversary can keep the episode going for ever, {}. {milder}, \
                     a discount below 1 or a horizon cures that.",
                    if is_infinite { "so the total has no bound" } else { "which is worth 0" }
                ),
            };
            (!states.is_empty()).then_some(Endless { kept_by, states, message })
        };
        [(KeptBy::Policy, by_policy), (KeptBy::Adversary, by_adversary)]
            .into_iter()
            .filter_map(describe)
            .collect()
    }
}
