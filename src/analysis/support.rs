//! How well the counts support each action, and where more data would tighten a guarantee most.

use serde::Serialize;

use crate::arrays::{Vector, dot, excess, ranked, times};
use crate::error::Result;
use crate::mdp::{Model, Observation};
use crate::objective::Objective;
use crate::risk::keep_tail;
use crate::robust::ClopperPearson;
use crate::solve::{DEFAULT_TOLERANCE, Gradient, Solver};

/// An action that was tried less often than this can have missed an outcome of probability 0.1, in one
/// log of twenty.
const FEW_TRIES: f64 = 29.0;

/// One action in one state.
#[derive(Serialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub(crate) struct SupportRow {
    state: usize,
    action: u32,
    tries: f64,
    is_thin: bool,
    /// About how far the guarantee would fall after `moreTries` more, if they went as the others did.
    /// It holds the other rows' values fixed.
    gain: f64,
}

#[derive(Serialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub(crate) struct Support {
    /// The actions that have counts, by falling `gain`.
    rows: Vec<SupportRow>,
    /// As many as an average row has had.
    more_tries: f64,
    /// By outcome: the interval for its successor, which it shares with those that differ only in cost.
    lower: Vector,
    upper: Vector,
    /// The cost that is assumed for a step that was never seen.
    worst_cost: f64,
}

/// The worst mean of `worth` once the tries that were `seen` have grown to `tries`.
fn after_more(
    seen: &[Observation],
    (shares, worth): (&[f64], &[f64]),
    tries: f64,
    intervals: &mut ClopperPearson,
) -> f64 {
    let ends = |share: &f64| {
        if seen.len() == 1 { [1.0; 2] } else { intervals.interval(share * tries, tries) }
    };
    let (lower, mut room): (Vec<f64>, Vec<f64>) =
        shares.iter().map(ends).map(|[low, high]| (low, high - low)).unzip();
    let free = 1.0 - lower.iter().sum::<f64>();
    dot(&lower, worth)
        + if free > 0.0 { free * keep_tail(free, &mut room, worth, &mut Vec::new()) } else { 0.0 }
}

impl Model {
    /// The support for the optimum of `objective`, which is a guarantee.
    pub(crate) fn support(&self, objective: &Objective) -> Result<Support> {
        let confidence = objective.ambiguity("this view").ok().and_then(|set| set.confidence());
        let confidence =
            confidence.ok_or_else(|| objective.unsuited("this view", r#""confidence""#))?;
        let (mut solver, mut gradient) = (Solver::new(self, objective)?, Gradient::default());
        let (policy, _) = solver.optimise(DEFAULT_TOLERANCE, &mut |_| {});
        let (model, values, onward) =
            (solver.model().clone(), solver.values().to_vec(), solver.onward().to_vec());
        solver.evaluate(&policy);
        solver.differentiate(&policy, &mut gradient, &mut |_| {});

        let counted =
            || (0..self.action.len()).filter_map(|choice| Some((choice, self.tries(choice)?)));
        let more_tries = (counted().map(|(_, tries)| tries).sum::<f64>()
            / counted().count() as f64)
            .round()
            .max(10.0);
        let mut intervals = confidence.intervals(self);
        let rate = |(choice, tries): (usize, f64)| {
            let (state, row) = (model.choices.containing(choice), model.outcomes.get(choice));
            let worth: Vec<f64> = row
                .clone()
                .map(|at| model.cost[at] + model.discount() * onward[model.to[at] as usize])
                .collect();
            let (seen, shares) = (&model.evidence.outcomes[row.clone()], &model.probability[row]);
            let later = model.state_cost[state]
                + after_more(seen, (shares, &worth), tries + more_tries, &mut intervals);
            let gain = if values[state].is_finite() {
                times(gradient.occupancy[state], excess(values[state], later))
            } else {
                0.0
            };
            SupportRow {
                state,
                action: model.action[choice],
                tries,
                is_thin: tries < FEW_TRIES,
                gain,
            }
        };
        let rows = ranked(counted().map(rate), |row| -row.gain);
        let pooled = model.evidence.pooled.iter().flatten().enumerate();
        let ends = pooled.map(|(at, &(pool, _))| {
            let (own, p) = (model.observation(pool as usize), self.probability[at]);
            if own.has_bounds() { (own.lower, own.upper) } else { (p, p) }
        });
        let (lower, upper) = ends.unzip();
        Ok(Support {
            rows,
            more_tries,
            lower: Vector(lower),
            upper: Vector(upper),
            worst_cost: confidence.worst_cost(self),
        })
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::robust::Unseen;

    #[test]
    fn the_rows_are_ranked_as_more_data_would_really_help() {
        let model = |scale: [f64; 3]| {
            let row = |name: &str, to: &str, tries: f64, loss: f64| {
                format!("{name},go,{to},{},1\n{name},go,lost,{},{loss}\n", 0.8 * tries, 0.2 * tries)
            };
            let rows = [
                row("a", "b", 20.0 + scale[0], 9.0),
                row("b", "c", 880.0 + scale[1], 9.0),
                row("c", "won", 60.0 + scale[2], 5.0),
            ];
            Model::from_csv(
                &format!("from,action,to,count,cost\n{}", rows.concat()),
                &json!({ "discount": 0.9, "start": "a" }),
            )
            .unwrap()
        };
        let objective = Objective::confidence(0.95, Unseen::Listed, None).unwrap();
        let value = |more| model(more).solve(&objective, &json!({})).unwrap().value;
        let Support { rows, more_tries, .. } = model([0.0; 3]).support(&objective).unwrap();
        assert_eq!(
            rows.iter().map(|row| (row.state, row.is_thin)).collect::<Vec<_>>(),
            [(0, true), (2, false), (1, false)]
        );
        for row in rows {
            let fall = value([0.0; 3])
                - value(std::array::from_fn(
                    |state| if state == row.state { more_tries } else { 0.0 },
                ));
            assert!((row.gain - fall).abs() < 1e-9, "{} for {fall}", row.gain);
        }
    }
}
