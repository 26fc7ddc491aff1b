//! Compares someone's gradient with the exact one, and with what the usual slips would give.

use serde::Serialize;
use serde_json::json;
use tsify::Tsify;

use super::{Bellman, Gradient, PolicySpace, Surface};
use crate::arrays::{Matrix, distance, dot, expectation, ratio, times};
use crate::error::{Error, Result};
use crate::mdp::Model;
use crate::objective::Objective;

/// A relative error below this counts as agreement.
const AGREEMENT: f64 = 1e-3;

#[derive(Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub(crate) struct GradientCheck {
    /// Both gradients. Direct ones have each row shifted so that its mean under the policy is 0.
    exact: Matrix,
    given: Matrix,
    /// The norm of their difference over the exact one's, or the norm alone if that is 0.
    error: f64,
    cosine: f64,
    agrees: bool,
    /// What the given gradient is, if it matches a known slip.
    diagnosis: Option<String>,
    /// A state whose kink means that another one-sided gradient may be right too.
    kink: Option<String>,
}

/// What a gradient is compared with.
struct References {
    exact: Gradient,
    /// The gradients that known mistakes lead to.
    slips: Vec<(&'static str, Gradient)>,
    /// A visited state with a kink.
    kink: Option<usize>,
}

fn norm(vector: &[f64]) -> f64 {
    dot(vector, vector).sqrt()
}

/// The factor that makes `candidate` into `given`, if there is one.
fn factor(given: &[f64], candidate: &[f64]) -> Option<f64> {
    let factor = ratio(dot(given, candidate), dot(candidate, candidate));
    let scaled: Vec<f64> = candidate.iter().map(|entry| factor * entry).collect();
    (factor != 0.0 && distance(given, &scaled) <= AGREEMENT * norm(given)).then_some(factor)
}

impl Model {
    pub(crate) fn check_gradient(
        &self,
        objective: &Objective,
        rows: &[Vec<f64>],
        given: &[Vec<f64>],
        softmax: bool,
    ) -> Result<GradientCheck> {
        let policy = self.read_policy(rows)?;
        let (states, actions) = (self.states.len(), self.actions.len());
        if given.len() != states || given.iter().any(|row| row.len() != actions) {
            let message =
                format!("gradient needs {states} rows of {actions} numbers, like the policy");
            return Err(Error::Argument(message));
        }
        let by_choice = |(state, choices): (usize, std::ops::Range<usize>)| {
            choices.map(move |choice| given[state][self.action[choice] as usize])
        };
        let pasted: Vec<f64> = self.choices.iter().enumerate().flat_map(by_choice).collect();
        let centred = Gradient { slopes: pasted.clone(), ..Gradient::default() }
            .advantages(&self.choices, &policy);
        let (given, read_otherwise) = if softmax { (pasted, centred) } else { (centred, pasted) };
        let express = |gradient: &Gradient, softmax: bool| match softmax {
            true => gradient.softmax(&self.choices, &policy),
            false => {
                Gradient { slopes: gradient.advantages(&self.choices, &policy), ..gradient.clone() }
                    .direct(&self.choices)
            }
        };
        let References { exact: mut gradient, slips, kink } =
            self.references(objective, &policy)?;
        gradient.apply_entropy(objective.tau(), &policy);
        let exact = express(&gradient, softmax);

        // An infinite slope can be matched by no number, so it is left out of the norms.
        let finite = |entries: &[f64]| -> Vec<f64> {
            entries
                .iter()
                .zip(&exact)
                .map(|(&x, exact)| if exact.is_finite() { x } else { 0.0 })
                .collect()
        };
        let (ours, theirs) = (finite(&exact), finite(&given));
        let size = if norm(&ours) > gradient.noise(None) { norm(&ours) } else { 1.0 };
        let error = distance(&ours, &theirs) / size;
        let other = if softmax {
            "the gradient in the probabilities, not the logits"
        } else {
            "the gradient in the logits, not the probabilities"
        };
        let mut matches = vec![
            ("the exact gradient", factor(&theirs, &ours)),
            (other, factor(&finite(&read_otherwise), &finite(&express(&gradient, !softmax)))),
        ];
        for (name, slip) in &slips {
            matches.push((name, factor(&theirs, &finite(&express(slip, softmax)))));
        }
        let diagnosis =
            describe(&matches, self.discount, objective.tail_mass()).filter(|_| error > AGREEMENT);
        Ok(GradientCheck {
            cosine: ratio(dot(&ours, &theirs), norm(&ours) * norm(&theirs)),
            exact: self.tabulate(&exact),
            given: self.tabulate(&given),
            error,
            agrees: error <= AGREEMENT,
            diagnosis,
            kink: kink.map(|state| self.states[state].to_string()),
        })
    }

    fn references(&self, objective: &Objective, policy: &[f64]) -> Result<References> {
        let (mut bellman, mut exact) = (Bellman::new(self, objective)?, Gradient::default());
        let (mut shortcut, mut uncentred) = (Vec::new(), Vec::new());
        bellman.evaluate(policy);
        let mut kinks = bellman.torn_states(policy);
        bellman.differentiate(policy, &mut exact, &mut |found| {
            // Where there is one action, the tail's threshold plays no part.
            kinks.extend((found.verdict.kink && found.slopes.len() > 1).then_some(found.state));
            let (stage, risk) = (self.stage(found.state), expectation(found.weights, found.worth));
            for row in stage.rows() {
                let weight = |at: usize| times(stage.probability[at], found.reweighting[at]);
                shortcut.push(row.clone().map(|at| weight(at) * (found.worth[at] - risk)).sum());
                uncentred.push(row.map(|at| weight(at) * found.worth[at]).sum());
            }
        });
        let under = |description| -> Result<Gradient> {
            let mut space = PolicySpace(Bellman::new(self, &Objective::new(&description)?)?);
            let mut gradient = Gradient::default();
            space.probe(policy, &mut gradient);
            Ok(gradient)
        };
        let neutral = under(json!({ "kind": "mean" }))?;
        let with_occupancy = |occupancy| Gradient { occupancy, ..exact.clone() };
        let with_slopes = |slopes| Gradient { slopes, ..exact.clone() };
        let mut slips = vec![
            (
                "the gradient with states weighted by the plain occupancy, which leaves out the adversary's reweighting ξ",
                with_occupancy(neutral.occupancy.clone()),
            ),
            (
                "the gradient with every state weighted alike, so the occupancy is missing",
                with_occupancy(vec![1.0; self.states.len()]),
            ),
            (
                "the gradient with ξ (z − ρ) as each outcome's slope, where CVaR has (z − λ)₊ / α",
                with_slopes(shortcut),
            ),
            (
                "the gradient with ξ z as each outcome's slope, so the threshold λ is missing",
                with_slopes(uncentred),
            ),
            ("the gradient of the expected cost, with no risk in it", neutral.clone()),
            (
                "the gradient with the expected cost's Q in place of the risk's slope",
                with_slopes(neutral.slopes),
            ),
        ];
        if let Some(alpha) = objective.tail_mass().filter(|&alpha| alpha < 1.0) {
            let mirrored = under(json!({ "kind": "cvar", "alpha": 1.0 - alpha }))?;
            slips.push(("the gradient for 1 − α: here α is the mass of the tail", mirrored));
        }
        let kink = kinks.into_iter().find(|&state| exact.occupancy[state] > 0.0);
        Ok(References { exact, slips, kink })
    }
}

/// Names the candidate that matches with a factor of 1, or failing that the first with any factor.
fn describe(matches: &[(&str, Option<f64>)], discount: f64, alpha: Option<f64>) -> Option<String> {
    let matches = matches.iter().filter_map(|&(name, factor)| Some((name, factor?)));
    let near = |factor: f64, known: f64| (factor - known).abs() <= AGREEMENT * known.abs();
    let (name, factor) = matches.min_by_key(|&(_, factor)| !near(factor, 1.0))?;
    let known = [
        (1.0, ""),
        (-1.0, ", with the sign reversed: costs are minimised here"),
        (1.0 - discount, ", times 1 − γ: the occupancy should not be normalised"),
        (discount, ", times γ: one discount too many"),
        (1.0 / discount, ", over γ: one discount too few"),
        (alpha.unwrap_or(1.0), ", times α: the slope (z − λ)₊ must be divided by α"),
    ];
    Some(match known.iter().find(|(known, _)| known.is_finite() && near(factor, *known)) {
        Some((_, remark)) => format!("This is {name}{remark}."),
        None => format!("This is {name}, times {factor:.4}."),
    })
}
