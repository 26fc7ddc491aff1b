//! What the page derives from a policy in order to draw it. These take plain lists, because the model
//! that is drawn may be a draft that is not valid.

use indexmap::IndexMap;
use serde::Serialize;

/// A step of the Markov chain that a policy induces.
#[derive(Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
pub(crate) struct ChainStep {
    /// The first of the outcomes that make this step.
    outcome: usize,
    probability: f64,
    /// The mean factor that the adversary puts on it.
    reweighting: f64,
}

/// Each outcome is given by its state, its successor, π(a|s), P(s′|s,a) and ξ. Steps that cannot happen
/// are left out.
pub(crate) fn induced_chain(outcomes: &[[f64; 5]]) -> Vec<ChainStep> {
    let mut steps = IndexMap::new();
    for (outcome, &[from, to, share, probability, reweighting]) in outcomes.iter().enumerate() {
        let none = ChainStep { outcome, probability: 0.0, reweighting: 0.0 };
        let (step, chance) =
            (steps.entry([from, to].map(f64::to_bits)).or_insert(none), share * probability);
        if chance > 0.0 {
            step.probability += chance;
            step.reweighting += chance * reweighting;
        }
    }
    let possible = steps.into_values().filter(|step| step.probability > 0.0);
    possible
        .map(|step| ChainStep { reweighting: step.reweighting / step.probability, ..step })
        .collect()
}

/// An (s, S) rule: at `s` or below, the action tops the state's variable up to `S`. Above, it is 0.
#[derive(Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
pub(crate) struct Threshold {
    #[serde(rename = "s")]
    reorder_at: f64,
    #[serde(rename = "S")]
    target: f64,
}

/// The (s, S) rule of each row of `amounts`, if every row follows one or never acts. A row has the
/// action at each level from `first` up, or NaN where there is none.
pub(crate) fn thresholds(
    first: f64,
    amounts: &[f64],
    width: usize,
) -> Option<Vec<Option<Threshold>>> {
    let of_row = |row: &[f64]| {
        let levels = row.iter().enumerate().map(|(at, &amount)| (first + at as f64, amount));
        let points: Vec<(f64, f64)> = levels.filter(|(_, amount)| !amount.is_nan()).collect();
        let (acting, idle) = points.split_at(points.iter().position(|point| point.1 == 0.0)?);
        let rule = acting
            .last()
            .map(|&(level, amount)| Threshold { reorder_at: level, target: level + amount });
        let tops_up = |&(level, amount): &(f64, f64)| {
            amount > 0.0 && rule.as_ref().is_some_and(|rule| level + amount == rule.target)
        };
        (acting.iter().all(tops_up) && idle.iter().all(|point| point.1 == 0.0)).then_some(rule)
    };
    let rules: Vec<_> = amounts.chunks(width.max(1)).map(of_row).collect::<Option<_>>()?;
    // Acting at a single level is no evidence of a rule.
    rules.iter().flatten().any(|rule| rule.reorder_at > first).then_some(rules)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_step_sums_its_actions_and_averages_their_reweighting() {
        let outcomes =
            [[0.0, 1.0, 0.25, 1.0, 3.0], [0.0, 2.0, 0.0, 1.0, 1.0], [0.0, 1.0, 0.5, 0.5, 1.0]];
        let step = ChainStep { outcome: 0, probability: 0.5, reweighting: 2.0 };
        assert_eq!(induced_chain(&outcomes), [step]);
    }

    #[test]
    fn a_rule_must_hold_in_every_row() {
        let rule = Threshold { reorder_at: 0.0, target: 3.0 };
        let rows = [4.0, 3.0, 0.0, 0.0, f64::NAN, 0.0, 0.0, 0.0];
        assert_eq!(thresholds(-1.0, &rows, 4), Some(vec![Some(rule), None]));
        for row in
            [[4.0, 2.0, 0.0, 0.0], [4.0, 3.0, 0.0, 1.0], [4.0, 0.0, 0.0, 0.0], [4.0, 3.0, 2.0, 1.0]]
        {
            assert_eq!(thresholds(-1.0, &row, 4), None);
        }
    }
}
