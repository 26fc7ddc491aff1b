//! What the counts say of each action, and where more data would tighten a guarantee most.
//!
//! The gain from more tries of a row is found by adding them and solving again. In a model too large to do
//! that for every row, a first-order estimate chooses the rows. It is never reported, because on a model with
//! cycles it can be many times too large.

use std::sync::Arc;

use serde::Serialize;

use crate::arrays::{Vector, excess, expectation, ranked, times};
use crate::error::Result;
use crate::mdp::{Bounds, Model, RowBounds, Tally};
use crate::objective::Objective;
use crate::solve::{DEFAULT_TOLERANCE, Gradient, Solver};

/// An action that was tried less often than this can have missed an outcome of probability 0.1, in one
/// log of twenty.
const FEW_TRIES: f64 = 29.0;
/// Roughly how many outcomes are solved again in all, and the fewest rows that are.
const EFFORT: usize = 1_000_000;
const FEWEST_SOLVED: usize = 4;

/// One action in one state.
#[derive(Serialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub(crate) struct SupportRow {
    state: usize,
    action: u32,
    tries: f64,
    is_thin: bool,
    /// How far the guarantee falls after `moreTries` more that go as the others did. It is absent if the
    /// row was not solved again.
    #[serde(skip_serializing_if = "Option::is_none")]
    gain: Option<f64>,
    /// The most probability that all the states which it never reached can have, if it may lead anywhere.
    #[serde(skip_serializing_if = "Option::is_none")]
    elsewhere: Option<f64>,
    /// Its range among the successors.
    first: usize,
    end: usize,
}

/// Each row's successors, row by row. Outcomes that differ only in cost are one successor.
#[derive(Default, Serialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub(crate) struct SupportSuccessors {
    to: Vector,
    count: Vector,
    /// The interval for its probability.
    lower: Vector,
    upper: Vector,
    /// Of the costs that were seen. With a count of 0 they are the declared cost.
    least_cost: Vector,
    mean_cost: Vector,
    most_cost: Vector,
    /// The largest cost that is listed with a count of 0, or −∞.
    declared_cost: Vector,
}

#[derive(Serialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub(crate) struct Support {
    /// The actions that have counts, by falling `gain`.
    rows: Vec<SupportRow>,
    successors: SupportSuccessors,
    /// As many as an average row has had.
    more_tries: f64,
    /// The ceiling on a step's cost, and the largest cost that the model lists.
    worst_cost: f64,
    largest_cost: f64,
    /// How many episodes the start is estimated from, or 0 if it is known.
    episodes: f64,
    /// How far the guarantee would fall if the start were known to be as estimated. It is 0 unless rows are ranked.
    start_gain: f64,
    /// How many states an episode may start in as estimated, and the first of them.
    starts: usize,
    first_start: usize,
    /// How many actions have no counts, and are taken as known.
    known_rows: usize,
    unexplored: Vec<u32>,
}

impl SupportSuccessors {
    fn add(&mut self, tally: &Tally, bounds: &RowBounds) {
        let listed = bounds.successors.iter().filter(|each| each.to.is_some());
        for (each, bounds) in tally.successors.iter().zip(listed) {
            let seen = &tally.costs[each.seen.clone()];
            let extreme = |pick| seen.iter().map(|it| it.0).reduce(pick).unwrap_or(each.declared);
            let [least, most] = [f64::min as fn(_, _) -> _, f64::max].map(extreme);
            let above: f64 =
                seen.iter().map(|(cost, count)| (cost - least) * count / each.count).sum();
            for (column, number) in [
                (&mut self.to, f64::from(each.to)),
                (&mut self.count, each.count),
                (&mut self.lower, bounds.lower),
                (&mut self.upper, bounds.upper),
                (&mut self.least_cost, least),
                (&mut self.mean_cost, least + above),
                (&mut self.most_cost, most),
                (&mut self.declared_cost, each.declared),
            ] {
                column.0.push(number);
            }
        }
    }
}

/// By choice: how far the optimum of `solver` falls if that choice alone has its bounds in `grown`.
fn gains(
    solver: &mut Solver,
    objective: &Objective,
    grown: Vec<RowBounds>,
) -> Result<Vec<Option<f64>>> {
    let ((policy, error), mut gradient) =
        (solver.optimise(DEFAULT_TOLERANCE, &mut |_| {}), Gradient::default());
    solver.differentiate(&policy, &mut gradient, &mut |_| {});
    let bounded = solver.model().evidence.bounded.as_ref().expect("the objective is a guarantee");
    let with_rows = |rows| {
        Arc::new(Bounds { rows, ..(*bounded.bounds).clone() }).model(bounded.targets.clone())
    };

    // How far each state's value would fall by each action, with the other values held.
    let model = with_rows(grown.clone());
    let (mut adversary, mut falls) = (objective.adversary(&model)?, Vec::new());
    let (mut worth, mut weights) =
        (vec![0.0; model.widest_state()], vec![0.0; model.widest_state()]);
    for (state, choices) in model.choices.iter().enumerate() {
        for choice in 0..choices.len() {
            let here = model.state_choices(state).only(choice);
            let (worth, weights) = (&mut worth[..here.to.len()], &mut weights[..here.to.len()]);
            here.write_worths(0..worth.len(), model.discount(), solver.onward(), worth);
            // This only orders the actions that are solved again, so an infinite worth may be cut short.
            worth.iter_mut().for_each(|z| *z = z.clamp(-1e150, 1e150));
            let later = model.state_cost[state] + adversary.respond(here, &[1.0], worth, weights);
            let fall = excess(solver.backed_up(state), later);
            falls.push((fall, times(gradient.occupancy[state], fall)));
        }
    }

    // Under a discount, values that no action improves on are still the optimum.
    let can_help = |&choice: &usize| falls[choice].0 > 0.0 || !model.is_discounted();
    let by_fall = ranked((0..falls.len()).filter(can_help), |&choice| -falls[choice].0);
    let candidates = ranked(by_fall, |&choice| -falls[choice].1);
    let affordable = (EFFORT / model.to.len() / model.horizon().map_or(1, |it| it.div_ceil(10)))
        .max(FEWEST_SOLVED);
    let mut gains = vec![Some(0.0); falls.len()];
    for (rank, choice) in candidates.into_iter().enumerate() {
        if rank >= affordable {
            gains[choice] = None;
            continue;
        }
        let mut rows = bounded.bounds.rows.clone();
        rows[choice] = grown[choice].clone();
        let mut again = Solver::new(&with_rows(rows), objective)?;
        let (_, own_error) = again.optimise(DEFAULT_TOLERANCE, &mut |_| {});
        let gain = excess(solver.objective(), again.objective());
        gains[choice] = Some(if gain < error + own_error && gain.is_finite() { 0.0 } else { gain });
    }
    Ok(gains)
}

impl Model {
    /// The support for the optimum of `objective`, which is a guarantee. Gains are found only if it `ranks`.
    pub(crate) fn support(&self, objective: &Objective, ranks: bool) -> Result<Support> {
        let confidence = objective
            .as_guarantee()
            .ok_or_else(|| objective.unsuited("this view", r#"`kind:"confidence"`"#))?;
        let mut solver = Solver::new(self, objective)?;
        let counted: Vec<(usize, f64)> = (0..self.action.len())
            .filter_map(|choice| Some((choice, self.tries(choice)?)))
            .collect();
        let steps: f64 = counted.iter().map(|(_, tries)| tries).sum();
        let more_tries = (steps / counted.len() as f64).round().max(10.0);
        let mut bounder = confidence.bounder(self);
        let grown = (0..self.action.len()).map(|choice| bounder.action(self, choice, more_tries));
        let gains =
            if ranks { gains(&mut solver, objective, grown.collect())? } else { Vec::new() };

        let bounded =
            solver.model().evidence.bounded.as_ref().expect("the objective is a guarantee");
        let mut successors = SupportSuccessors::default();
        let row = |&(choice, tries): &(usize, f64)| {
            let (bounds, first) = (&bounded.bounds.rows[choice], successors.to.len());
            let outcomes = self.outcomes.get(choice);
            let seen = outcomes.map(|at| (self.to[at], self.cost[at], self.observation(at).count));
            successors.add(&Tally::of(seen), bounds);
            SupportRow {
                state: self.choices.containing(choice),
                action: self.action[choice],
                tries,
                is_thin: tries < FEW_TRIES,
                gain: gains.get(choice).copied().flatten(),
                elsewhere: bounds.successors.iter().find(|it| it.to.is_none()).map(|it| it.upper),
                first,
                end: successors.to.len(),
            }
        };
        // Rows that were not solved again come after those that gain, and before those that do not.
        let rows = ranked(counted.iter().map(row), |row| -row.gain.unwrap_or(f64::MIN_POSITIVE));
        let starts = || (0..self.states.len()).filter(|&state| self.start[state] > 0.0);
        Ok(Support {
            rows,
            successors,
            more_tries,
            worst_cost: confidence.worst_cost(self),
            largest_cost: self.cost.iter().copied().fold(f64::NEG_INFINITY, f64::max),
            episodes: self.evidence.start_counts.iter().fold(0.0, |sum, count| sum + count),
            start_gain: excess(solver.objective(), expectation(&self.start, solver.values())),
            starts: starts().count(),
            first_start: starts().next().unwrap_or(0),
            known_rows: self.action.len() - counted.len(),
            unexplored: self.evidence.unexplored.clone(),
        })
    }
}

#[cfg(test)]
mod tests {
    use rand::RngExt;
    use serde_json::{Value, json};

    use super::*;
    use crate::mdp::seeded;
    use crate::robust::Unseen;

    /// Five states in cycles, with two actions each. Every row has had 40 tries, and the `doubled` one 80.
    fn model(seed: u32, doubled: Option<(usize, u32)>, options: &Value) -> Model {
        let (mut random, mut text) = (seeded(seed), String::from("from,action,to,count,cost\n"));
        for (state, action) in (0..10).map(|row| (row / 2, row as u32 % 2)) {
            let (factor, rare) =
                (1 + usize::from(doubled == Some((state, action))), random.random_range(0..9));
            for count in [30, 10 - rare, rare] {
                let (to, cost) = (random.random_range(0..5), random.random_range(-3..9));
                text += &format!("{state},{action},{to},{},{cost}\n", factor * count);
            }
        }
        Model::from_csv(&text, options).unwrap()
    }

    #[test]
    fn a_gain_is_what_the_guarantee_falls_by_when_the_tries_are_added() {
        let mut helpful = 0;
        for seed in 0..6 {
            let mut options = json!({ "discount": 0.95, "start": "0" });
            if seed >= 4 {
                options["horizon"] = json!(6);
            }
            let unseen = [Unseen::Anywhere, Unseen::Listed][seed as usize % 2];
            let objective = Objective::confidence(0.95, unseen, Some(20.0)).unwrap();
            let value = |doubled| {
                model(seed, doubled, &options).solve(&objective, &json!({})).unwrap().value
            };
            let Support { rows, more_tries, .. } =
                model(seed, None, &options).support(&objective, true).unwrap();
            assert!(more_tries == 40.0 && rows.is_sorted_by(|a, b| a.gain >= b.gain));
            for row in rows {
                let fall = value(None) - value(Some((row.state, row.action)));
                assert!(
                    (row.gain.unwrap() - fall).abs() < 1e-6,
                    "{seed}: {:?} for {fall}",
                    row.gain
                );
                helpful += usize::from(fall > 0.1);
            }
        }
        assert!(helpful > 20, "{helpful}");
    }

    #[test]
    fn each_successor_is_listed_once_with_its_costs() {
        let text =
            "from,action,to,count,cost\ns,a,t,0,7\ns,a,s,3,1\ns,a,u,2,4\ns,a,s,1,5\ns,a,s,0,90";
        let model = Model::from_csv(text, &json!({ "discount": 0.5 })).unwrap();
        let objective = Objective::confidence(0.9, Unseen::Anywhere, None).unwrap();
        let SupportSuccessors { count, least_cost, mean_cost, most_cost, declared_cost, .. } =
            model.support(&objective, false).unwrap().successors;
        assert_eq!(
            [count.0, least_cost.0, mean_cost.0, most_cost.0, declared_cost.0],
            [
                [4.0, 2.0, 0.0],
                [1.0, 4.0, 7.0],
                [2.0, 4.0, 7.0],
                [5.0, 4.0, 7.0],
                [90.0, f64::NEG_INFINITY, 7.0]
            ]
        );
    }
}
