//! The gradients that the usual mistakes lead to, and which of them a wrong gradient is.

use std::ops::Range;

use serde_json::json;

use super::band::{Band, Standing};
use super::printed::{Claim, Rounded};
use super::{AGREEMENT, explain_visits, size};
use crate::arrays::{expectation, ratio, times};
use crate::error::Result;
use crate::objective::Objective;
use crate::problem::PolicySpace;
use crate::solve::{Gradient, Solver, Surface};

/// A gradient that the given one may be a multiple of.
struct Candidate<'a> {
    name: &'static str,
    entries: Vec<f64>,
    given: &'a Rounded,
}

impl Candidate<'_> {
    /// Whether `factor` times one of its rows is the given row, to the digits given.
    fn matches_in(&self, state: usize, row: Range<usize>, factor: f64, band: &Band) -> bool {
        let Rounded { values, rounding } = self.given;
        let largest = size(row.clone().map(|at| factor * self.entries[at]));
        let slack = (AGREEMENT + band.play(row.clone())) * largest + band.noise(state);
        size(row.map(|at| ((values[at] - factor * self.entries[at]).abs() - rounding[at]).max(0.0)))
            <= slack
    }

    fn matches(&self, factor: f64, band: &Band) -> bool {
        let mut rows = band.claim.rows.iter().enumerate();
        rows.all(|(state, row)| self.matches_in(state, row, factor, band))
    }

    /// The factor that fits best, by least squares.
    fn fitted(&self) -> f64 {
        let pairs = self.entries.iter().zip(&self.given.values).filter(|(x, _)| x.is_finite());
        ratio(pairs.clone().map(|(x, y)| x * y).sum(), pairs.map(|(x, _)| x * x).sum())
    }
}

/// Names the candidate that matches with a factor of 1, or failing that the first with any factor.
pub(super) fn diagnose(
    solver: &mut Solver,
    objective: &Objective,
    pasted: &Rounded,
    band: &Band,
) -> Result<Option<String>> {
    let claim @ &Claim { rows, policy, softmax, .. } = band.claim;
    // A table of zeros is reported as such, since within its rounding it would match any small
    // candidate.
    if claim.given.values.iter().all(|&entry| entry == 0.0) {
        return Ok(Some("Every entry is 0.".into()));
    }
    let otherwise = Claim::new(rows, policy, pasted, !softmax);
    let other = match softmax {
        true => "the gradient in the probabilities, not the logits",
        false => "the gradient in the logits, not the probabilities",
    };
    let slips = slips(solver, objective, policy, band.gradient)?;
    let candidates: Vec<Candidate> =
        [("the exact gradient", band.gradient, claim), (other, band.gradient, &otherwise)]
            .into_iter()
            .chain(slips.iter().map(|(name, slip)| (*name, slip, claim)))
            .map(|(name, gradient, claim)| Candidate {
                name,
                entries: claim.express(gradient, policy),
                given: &claim.given,
            })
            .collect();
    let (exact, discount) = (&candidates[0], solver.model().discount());
    if let Some(slip) = candidates[1..].iter().find(|slip| slip.matches(1.0, band)) {
        return Ok(Some(format!("This is {}.", slip.name)));
    }
    let known = [
        (-1.0, "with the sign reversed, as between costs and rewards"),
        (1.0 - discount, "times 1 − γ: the occupancy should not be normalised"),
        (discount, "times γ: one discount too many"),
        (1.0 / discount, "over γ: one discount too few"),
        (objective.tail_mass().unwrap_or(1.0), "times α: the slope (z − λ)₊ must be divided by α"),
    ];
    for candidate @ Candidate { name, .. } in &candidates {
        let fits = |factor: f64| factor.is_normal() && candidate.matches(factor, band);
        if let Some((_, remark)) = known.iter().find(|&&(factor, _)| factor != 1.0 && fits(factor))
        {
            return Ok(Some(format!("This is {name}, {remark}.")));
        }
        if fits(candidate.fitted()) {
            return Ok(Some(format!("This is {name}, times {:.4}.", candidate.fitted())));
        }
    }
    let is_reversed = rows.iter().zip(band.standings()).enumerate().all(|(state, (row, found))| {
        found != Standing::Differs || exact.matches_in(state, row, -1.0, band)
    });
    Ok(is_reversed.then(|| "Where it differs, its sign is reversed.".into()))
}

fn slips(
    solver: &mut Solver,
    objective: &Objective,
    policy: &[f64],
    exact: &Gradient,
) -> Result<Vec<(&'static str, Gradient)>> {
    let (mut shortcut, mut uncentred) = (vec![0.0; policy.len()], vec![0.0; policy.len()]);
    solver.evaluate(policy);
    let model = solver.model().clone();
    explain_visits(solver, policy, &mut Gradient::default(), &mut |visits, found| {
        let (here, risk) = (found.here, expectation(found.weights, found.worth));
        let share = model.horizon().map_or(1.0, |_| visits / exact.occupancy[found.state]);
        for (choice, row) in model.choices.get(found.state).zip(here.rows()) {
            let weight = |at: usize| share * times(here.probability[at], found.reweighting[at]);
            shortcut[choice] +=
                row.clone().map(|at| times(weight(at), found.worth[at] - risk)).sum::<f64>();
            uncentred[choice] += row.map(|at| times(weight(at), found.worth[at])).sum::<f64>();
        }
    });
    let under = |description| -> Result<Gradient> {
        let mut space = PolicySpace::new(&model, &Objective::new(&description)?)?;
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
            with_occupancy(vec![1.0; model.states.len()]),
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
    Ok(slips)
}
