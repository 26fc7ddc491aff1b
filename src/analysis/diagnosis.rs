//! What descent meets at a policy, and in which state.
//!
//! The gradient alone cannot tell a minimum from a plateau or a ridge. So the state that has most to
//! gain takes a short step, with the other states' values held, and its own value is compared.
//! With a horizon the step acts in every period, so the whole objective is compared.

use serde::Serialize;

use crate::arrays::{excess, expectation, position_of_least, times};
use crate::solve::{Gradient, Solver};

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
    /// With a horizon: a change would gain at some times, and lose as much or more at others.
    Time,
    /// The value is infinite, so no small change moves it. The state is one of infinite value.
    Infinite,
}

/// `visits` times `gain`, which is 0 if either is, however large the other.
pub(super) fn weigh(visits: f64, gain: f64) -> f64 {
    if gain == 0.0 { 0.0 } else { times(visits, gain) }
}

/// The state with the highest score, and that score.
fn highest(states: usize, score: impl Fn(usize) -> f64) -> (usize, f64) {
    let scored = (0..states).map(|state| (state, score(state)));
    scored.fold((0, 0.0), |best, next| if next.1 > best.1 { next } else { best })
}

/// What the `slopes` say that the best action gains over `row`.
fn first_order_gain(row: &[f64], slopes: &[f64]) -> f64 {
    excess(expectation(row, slopes), slopes.iter().copied().fold(f64::INFINITY, f64::min))
}

/// The row that plays only the action of least slope.
fn steepest_row(slopes: &[f64]) -> Vec<f64> {
    let best = position_of_least(slopes);
    (0..slopes.len()).map(|at| f64::from(at == best)).collect()
}

impl Solver {
    /// Diagnoses `policy`, given its `gradient` and its `gap` to the optimum. The solver must hold
    /// the policy's values. The last argument is the optimal policy, and its occupancy.
    pub(super) fn diagnose(
        &mut self,
        policy: &[f64],
        gradient: &Gradient,
        gap: f64,
        (optimal, optimal_visits): (&[f64], &[f64]),
    ) -> Diagnosis {
        let (model, Gradient { occupancy, slopes, .. }) = (self.model().clone(), gradient);
        let states = model.states.len();
        let negligible = NEGLIGIBLE * if gap.is_finite() { gap } else { gradient.scale };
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

        // Where the policy differs most from the optimal one, among the states that `counts`.
        let astray = |cause, counts: &dyn Fn(usize) -> bool| {
            let (state, score) = highest(states, |state| {
                let change = model.choices.get(state).map(|at| (optimal[at] - policy[at]).abs());
                f64::from(counts(state))
                    * (optimal_visits[state].min(1.0) + STEP)
                    * change.sum::<f64>()
            });
            (score > 0.0).then(|| found(cause, state, &optimal[model.choices.get(state)]))
        };
        if gradient.value == f64::INFINITY {
            let infinite = astray(Cause::Infinite, &|state| self.values()[state] == f64::INFINITY);
            return infinite.unwrap_or(Diagnosis { cause: Cause::Infinite, ..optimum });
        }

        let (state, promise) = highest(states, |state| {
            let row = model.choices.get(state);
            weigh(occupancy[state], first_order_gain(&policy[row.clone()], &slopes[row]))
        });
        if promise > negligible.max(gradient.noise(None)) {
            let steepest = steepest_row(&slopes[model.choices.get(state)]);
            let rises = self.rise(state, policy, &steepest) > gradient.noise(Some(state));
            return found(if rises { Cause::Kink } else { Cause::Slope }, state, &steepest);
        }

        if let Some((state, steepest)) =
            self.timed_promise(policy, negligible.max(gradient.noise(None)))
        {
            return found(Cause::Time, state, &steepest);
        }
        let (gains, best) = self.gains(policy);
        let best_in = |state: usize| &best[model.choices.get(state)];
        let most_under = |visits: &[f64]| {
            let (state, gain) = highest(states, |state| weigh(visits[state], gains[state]));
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
        match state {
            Some(state) => found(Cause::Unvisited, state, best_in(state)),
            // At γ = 1, paying to end an episode ties with standing still for one more free step.
            None if !model.is_discounted() => astray(Cause::Plateau, &|_| true).unwrap_or(optimum),
            None => optimum,
        }
    }

    /// With a horizon, the state and the steepest row of the period whose own gradient promises most,
    /// if that is more than `least`.
    fn timed_promise(&mut self, policy: &[f64], mut least: f64) -> Option<(usize, Vec<f64>)> {
        self.model().horizon()?;
        let mut most = None;
        self.differentiate_forward(&policy.into(), &mut Gradient::default(), &mut |now, found| {
            let promise = weigh(now.weight, first_order_gain(now.policy, found.slopes));
            if promise > least {
                (least, most) = (promise, Some((found.state, steepest_row(found.slopes))));
            }
        });
        most
    }

    /// By state, what the best row would gain with the other values held, and the policy of those rows.
    /// With a horizon it is the period that gains most, weighted by its share of the state's visits.
    fn gains(&mut self, policy: &[f64]) -> (Vec<f64>, Vec<f64>) {
        let (model, mut gradient) = (self.model().clone(), Gradient::default());
        let (states, periods) = (model.states.len(), model.horizon().unwrap_or(1));
        let mut visits = vec![0.0; states * periods];
        if model.horizon().is_some() {
            self.differentiate_forward(&policy.into(), &mut gradient, &mut |now, found| {
                visits[states * now.time + found.state] = now.weight;
            });
        }
        let (mut gains, mut best, mut rows) = (vec![0.0; states], policy.to_vec(), policy.to_vec());
        for time in (0..periods).rev() {
            if model.horizon().is_some() {
                self.seek(time);
            }
            let changes = self.best_rows(&mut rows);
            for (state, choices) in
                model.choices.iter().enumerate().filter(|(_, row)| !row.is_empty())
            {
                let total = gradient.occupancy.get(state).filter(|&&total| total > 0.0);
                let gain = times(
                    total.map_or(1.0, |total| visits[states * time + state] / total),
                    -changes[state],
                );
                if gain > gains[state] {
                    gains[state] = gain;
                    best[choices.clone()].copy_from_slice(&rows[choices]);
                }
            }
        }
        (gains, best)
    }

    /// How much `state`'s value rises when its row of `policy` takes a short step toward `target`.
    fn rise(&mut self, state: usize, policy: &[f64], target: &[f64]) -> f64 {
        let own = &policy[self.model().choices.get(state)];
        let moved: Vec<f64> =
            own.iter().zip(target).map(|(from, to)| (1.0 - STEP) * from + STEP * to).collect();
        if self.model().horizon().is_some() {
            let mut trial = policy.to_vec();
            trial[self.model().choices.get(state)].copy_from_slice(&moved);
            return self.evaluate(&trial) - self.evaluate(policy);
        }
        let mut weights = vec![0.0; self.model().state_outcomes(state).len()];
        self.respond(state, &moved, &mut weights) - self.respond(state, own, &mut weights)
    }
}
