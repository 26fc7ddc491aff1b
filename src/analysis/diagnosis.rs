//! What descent meets at a policy, and in which state.
//!
//! The gradient alone cannot tell a minimum from a plateau or a ridge. So the state that has most to
//! gain takes a short step, with the other states' values held, and its own value is compared.

use serde::Serialize;

use crate::arrays::{expectation, position_of_least, times};
use crate::solve::{Bellman, Gradient};

/// A gap below this share of the values' size counts as 0.
const OPTIMAL: f64 = 1e-8;
/// A gain below this share of the gap is too small to explain it, and is ignored.
const NEGLIGIBLE: f64 = 1e-6;
/// The length of the short step, as a fraction of the way to the target policy.
const STEP: f64 = 1e-3;

#[derive(Debug, Clone, Serialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
#[non_exhaustive]
pub struct Diagnosis {
    pub cause: Cause,
    /// The state where it shows most, unless the policy is optimal.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub state: Option<String>,
    /// The action that should be played more in `state`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub action: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum Cause {
    /// Nothing is left to gain.
    Optimum,
    /// A step down the gradient lowers the value.
    Slope,
    /// A step down the gradient raises the value, because it crosses a kink or a narrow valley.
    Kink,
    /// The gradient promises nothing, and a step toward a better policy raises the value.
    Minimum,
    /// The gradient promises nothing, and a step toward a better policy changes nothing.
    Plateau,
    /// The gradient promises nothing, and yet a step toward a better policy lowers the value.
    Ridge,
    /// The gain is in a state that the policy reaches, but that the adversary gives no weight.
    Unweighted,
    /// The gain is in a state that the policy does not reach.
    Unvisited,
}

/// The state with the highest score, and that score.
fn highest(states: usize, score: impl Fn(usize) -> f64) -> (usize, f64) {
    let scored = (0..states).map(|state| (state, score(state)));
    scored.fold((0, 0.0), |best, next| if next.1 > best.1 { next } else { best })
}

impl Bellman {
    /// Diagnoses `policy`, given its `gradient` and its `gap` to the optimum. The solver must hold
    /// the policy's values. `optimal_visits` is the optimal policy's occupancy.
    pub(super) fn diagnose(
        &mut self,
        policy: &[f64],
        gradient: &Gradient,
        gap: f64,
        optimal_visits: &[f64],
    ) -> Diagnosis {
        let (model, Gradient { occupancy, slopes, .. }) = (self.model.clone(), gradient);
        let (states, negligible) = (model.states.len(), NEGLIGIBLE * gap);
        let optimum = Diagnosis { cause: Cause::Optimum, state: None, action: None };
        if gap <= OPTIMAL * gradient.scale {
            return optimum;
        }
        let found = |cause, state: usize, target: &[f64]| {
            let choices = model.choices.get(state);
            let own = &policy[choices.clone()];
            let (action, _) = highest(own.len(), |at| target[at] - own[at]);
            let action = model.action_name(choices.start + action).into();
            Diagnosis { cause, state: Some(model.states[state].clone()), action: Some(action) }
        };

        let (state, promise) = highest(states, |state| {
            let row = model.choices.get(state);
            let least = slopes[row.clone()].iter().copied().fold(f64::INFINITY, f64::min);
            times(
                occupancy[state],
                (expectation(&policy[row.clone()], &slopes[row]) - least).max(0.0),
            )
        });
        if promise > negligible.max(gradient.noise(None)) {
            let row = model.choices.get(state);
            let mut steepest = vec![0.0; row.len()];
            steepest[position_of_least(&slopes[row])] = 1.0;
            let rises = self.rise(state, policy, &steepest) > gradient.noise(Some(state));
            return found(if rises { Cause::Kink } else { Cause::Slope }, state, &steepest);
        }

        let mut best = policy.to_vec();
        self.improve(&mut best);
        let gain = |(state, change): (usize, &f64)| match model.is_terminal(state) {
            true => 0.0,
            false => (-change).max(0.0),
        };
        let gains: Vec<f64> = self.residual.iter().enumerate().map(gain).collect();
        let best_in = |state: usize| &best[model.choices.get(state)];
        let most_under = |visits: &[f64]| {
            let (state, gain) = highest(states, |state| times(visits[state], gains[state]));
            (gain > negligible).then_some(state)
        };
        if let Some(state) = most_under(occupancy) {
            let cause = match self.rise(state, policy, best_in(state)) {
                rise if rise.abs() <= gradient.noise(Some(state)) => Cause::Plateau,
                rise if rise > 0.0 => Cause::Minimum,
                _ => Cause::Ridge,
            };
            return found(cause, state, best_in(state));
        }
        if let Some(state) = most_under(&self.nominal_occupancy(policy)) {
            return found(Cause::Unweighted, state, best_in(state));
        }
        let (anywhere, gain) = highest(states, |state| gains[state]);
        let state = most_under(optimal_visits).or((gain > 0.0).then_some(anywhere));
        state.map_or(optimum, |state| found(Cause::Unvisited, state, best_in(state)))
    }

    /// How much `state`'s value rises when its row of `policy` takes a short step toward `target`.
    fn rise(&mut self, state: usize, policy: &[f64], target: &[f64]) -> f64 {
        let (width, own) = (self.write_worths(state), &policy[self.model.choices.get(state)]);
        let moved: Vec<f64> =
            own.iter().zip(target).map(|(from, to)| (1.0 - STEP) * from + STEP * to).collect();
        let Self { model, adversary, worth, weights, .. } = self;
        let mut value = |row: &[f64]| {
            adversary.respond(
                model.state_choices(state),
                row,
                &worth[..width],
                &mut weights[..width],
            )
        };
        value(&moved) - value(own)
    }
}
