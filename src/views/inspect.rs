//! One state's Bellman equation, term by term, for the page to show.

use serde::Serialize;

use crate::arrays::times;
use crate::error::{Error, Result};
use crate::mdp::{Model, Policy};
use crate::objective::Objective;
use crate::robust::entropy;
use crate::solve::Scratch;
use crate::solve::Solver;

/// V(s) = `stateCost` + Σ `weight` · `worth` over `outcomes` + `entropy`. With a horizon this is at time 0,
/// and the successors' values are those of time 1.
#[derive(Serialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub(crate) struct StateDetail {
    state: String,
    value: f64,
    /// Under the average, values are the bias, and `value` + `gain` is the left side.
    #[serde(skip_serializing_if = "Option::is_none")]
    gain: Option<f64>,
    state_cost: f64,
    discount: f64,
    /// The mean worth, without the adversary.
    mean: f64,
    /// The mean worth under the adversary's weights.
    risk: f64,
    /// τ Σ π ln π.
    entropy: f64,
    /// λ, the worth at which the tail begins.
    threshold: Option<f64>,
    kink: bool,
    outcomes: Vec<OutcomeDetail>,
}

#[derive(Serialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub(crate) struct OutcomeDetail {
    action: String,
    to: String,
    cost: f64,
    /// V(s′).
    next_value: f64,
    /// z = c + γ V(s′).
    worth: f64,
    /// p = π(a|s) P(s′|s,a).
    probability: f64,
    /// ξ.
    reweighting: f64,
    /// q = p ξ.
    weight: f64,
}

impl Model {
    pub(crate) fn inspect<'a>(
        &self,
        objective: &Objective,
        policy: impl Into<Policy<'a>>,
        state: &str,
    ) -> Result<StateDetail> {
        let (policy, mut solver) = (self.read_policy(policy)?, Solver::new(self, objective)?);
        solver.evaluate(&policy);
        solver.model().clone().detail(solver, objective, &policy, state)
    }

    /// `solver` acts on this model, and has the values of `policy`.
    fn detail(
        &self,
        mut solver: Solver,
        objective: &Objective,
        policy: &[f64],
        state: &str,
    ) -> Result<StateDetail> {
        let index = self.find_state(state)?;
        if let first @ 1.. = self.known_from()[index] {
            return Err(Error::Argument(message!(
                NotExpanded,
                "state {state:?} has no value at time 0, since no episode is there before time {first}",
                state
            )));
        }
        let onward = solver.onward().to_vec();
        let own = if self.is_average() { onward[index] } else { solver.values()[index] };
        let mut detail = StateDetail {
            state: state.into(),
            value: own,
            gain: self.is_average().then(|| solver.gain(index)),
            state_cost: self.state_cost[index],
            discount: self.discount(),
            mean: 0.0,
            risk: 0.0,
            entropy: entropy(objective.tau(), &policy[self.choices.get(index)]),
            threshold: None,
            kink: false,
            outcomes: Vec::new(),
        };
        if self.is_terminal(index) {
            return Ok(detail);
        }
        let (here, choices, mut scratch) =
            (self.state_choices(index), self.choices.get(index), Scratch::default());
        let found = solver.explain(index, &policy[choices.clone()], &mut scratch);
        (detail.threshold, detail.kink) = (found.verdict.threshold, found.verdict.kink);
        for (choice, row) in choices.zip(here.rows()) {
            for at in row {
                let (to, probability) =
                    (here.to[at] as usize, policy[choice] * here.probability[at]);
                detail.mean += times(probability, found.worth[at]);
                detail.risk += times(found.weights[at], found.worth[at]);
                detail.outcomes.push(OutcomeDetail {
                    action: self.action_name(choice).into(),
                    to: self.states[to].clone(),
                    cost: here.cost[at],
                    next_value: onward[to],
                    worth: found.worth[at],
                    probability,
                    reweighting: found.reweighting[at],
                    weight: found.weights[at],
                });
            }
        }
        // Where both infinities have weight, the state's own gain decides.
        for sum in [&mut detail.mean, &mut detail.risk].into_iter().filter(|sum| sum.is_nan()) {
            *sum = own;
        }
        Ok(detail)
    }
}
