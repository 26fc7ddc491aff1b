//! One policy's distribution of total cost, with its score both ways.

use serde::Serialize;

use crate::arrays::Vector;
use crate::error::Result;
use crate::mdp::{Model, Policy};
use crate::objective::Objective;
use crate::total::Effort;

/// No picture can show more different totals.
const ATOMS: usize = 2000;

#[derive(Serialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub(crate) struct Score {
    value: f64,
    error_bound: f64,
}

#[derive(Serialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub(crate) struct Totals {
    /// Ascending. The last is +∞ if an episode can pay for ever.
    costs: Vector,
    probabilities: Vector,
    /// If the measure has an α: the part of each probability that is among the worst α.
    tail: Option<Vector>,
    /// Whether near totals have been merged, or episodes cut.
    is_rough: bool,
    mean: f64,
    /// The objective's measure of the total, if it has a measure.
    total: Option<Score>,
    /// The objective applied at each step, if it can be.
    step: Option<Score>,
}

impl Model {
    pub(crate) fn totals(&self, objective: &Objective, policy: Policy) -> Result<Totals> {
        let law = self.rough_law(&self.read_behaviour(policy)?, ATOMS)?;
        let (probabilities, costs) = law.columns();
        let tail = objective.alpha().map(|mut left| {
            let mut tail = probabilities.clone();
            for mass in tail.iter_mut().rev() {
                *mass = mass.min(left);
                left -= *mass;
            }
            Vector(tail)
        });
        let score = |objective: Option<Objective>| -> Result<Option<Score>> {
            let Some(objective) = objective else { return Ok(None) };
            let (value, error_bound) = self.score(&objective, policy, Effort::QUICK)?;
            Ok(Some(Score { value, error_bound }))
        };
        let step = match objective.total() {
            Some(_) => objective.with("of", "step").ok(),
            None => Some(objective.clone()),
        };
        Ok(Totals {
            costs: Vector(costs),
            probabilities: Vector(probabilities),
            tail,
            is_rough: law.bounds.is_rough,
            mean: law.mean(),
            total: score(objective.clone().of_total().ok())?,
            step: score(step)?,
        })
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn the_betting_games_two_optima_are_scored_both_ways() {
        let (betting, nested) =
            (Model::example("betting", &json!({})).unwrap(), Objective::cvar(0.2).unwrap());
        let whole = nested.clone().of_total().unwrap();
        let [timid, bold] = [&nested, &whole].map(|objective| {
            let plan = betting.solve(objective, &json!({})).unwrap().plan.unwrap();
            betting.totals(&whole, (&plan).into()).unwrap()
        });
        let scores = |totals: &Totals| {
            [&totals.step, &totals.total].map(|score| score.as_ref().unwrap().value)
        };
        assert!(scores(&timid).iter().all(|score| (score - 95.0).abs() < 1e-9));
        assert!(scores(&bold)[0] > 95.0 && (scores(&bold)[1] - 91.3376).abs() < 1e-4);
        let tail = crate::arrays::dot(bold.tail.as_ref().unwrap(), &bold.costs);
        assert!((tail / 0.2 - scores(&bold)[1]).abs() < 1e-9);
    }
}
