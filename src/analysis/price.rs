//! The price of robustness: what it costs if the model is right, and what it saves under attack.
//!
//! Many policies can be equally good under one of the two costs, as when the adversary can stop every
//! episode from arriving. Such ties are broken by the other cost, so that neither the price nor the
//! saving comes from an arbitrary choice. In each state the row minimises the attacked cost plus a weight
//! times the written one. That weight is tiny for the robust policy and huge for the nominal one. The
//! written cost is a constant for each action, so the adversary's own minimisation finds the row, also
//! where it must randomise.

use serde::Serialize;
use serde_json::json;

use crate::adversary::Adversary;
use crate::arrays::{Matrix, dot, largest_finite};
use crate::error::Result;
use crate::interrupt::checkpoint;
use crate::mdp::{Model, Policy};
use crate::objective::Objective;

/// The places of the two costs in a pair.
const WRITTEN: usize = 0;
const ATTACKED: usize = 1;
/// The weight of the cost that breaks ties, beside a weight of 1 on the other.
const TIE_WEIGHT: f64 = 1e-8;
/// Costs that differ by less than this share of their size are tied.
const TIED: f64 = 1e-7;
const MOST_ROUNDS: usize = 100;
/// An infinite value is weighed as this, so that differences stay defined.
const LARGEST_VALUE: f64 = 1e150;

/// A policy's expected cost under the model as written, and under the worst kernel for it.
#[derive(Clone, Serialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
pub(crate) struct PolicyCosts {
    /// With a horizon, that of time 0. The costs are those of the whole plan.
    policy: Matrix,
    written: f64,
    attacked: f64,
}

#[derive(Serialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
pub(crate) struct Price {
    /// The best policy for the model as written.
    nominal: PolicyCosts,
    /// The best policy against the objective's set.
    robust: PolicyCosts,
}

impl PolicyCosts {
    /// Whether it is as good as `other` under both costs, apart from ties.
    fn rivals(&self, other: &Self) -> bool {
        let is_within = |own: f64, other: f64| own <= other + TIED * largest_finite(&[other]);
        is_within(self.written, other.written) && is_within(self.attacked, other.attacked)
    }
}

/// Both costs, by state.
type Values = [Vec<f64>; 2];

struct Pricing<'a> {
    model: &'a Model,
    objectives: [Objective; 2],
    /// The model on which the adversary acts.
    prepared: Model,
    adversary: Box<dyn Adversary>,
}

impl Pricing<'_> {
    /// Writes the best `policy` for one step, by the `first` cost and then by the other, and returns its
    /// values. `onward` are the successors' values.
    fn back_up(
        &mut self,
        first: usize,
        time: usize,
        onward: &Values,
        policy: &mut [f64],
    ) -> Values {
        let (model, prepared, adversary) =
            (self.model.period(time), self.prepared.period(time), &mut self.adversary);
        checkpoint(prepared.to.len());
        let weight = if first == ATTACKED { TIE_WEIGHT } else { TIE_WEIGHT.recip() };
        let mut values = [model.state_cost.to_vec(), prepared.state_cost.to_vec()];
        let widest = model.widest_state().max(prepared.widest_state());
        let [mut worth, mut blended, mut weights] = [(); 3].map(|()| vec![0.0; widest]);
        for state in (0..model.states.len()).filter(|&state| !model.is_terminal(state)) {
            let (here, row) = (model.state_choices(state), &mut policy[model.choices.get(state)]);
            here.write_worths(0..here.to.len(), model.discount(), &onward[WRITTEN], &mut worth);
            let means: Vec<f64> =
                here.rows().map(|at| dot(&here.probability[at.clone()], &worth[at])).collect();
            let offered = here.rows().zip(&means).filter(|(row, _)| !row.is_empty());
            let least = offered.fold(f64::INFINITY, |least, (_, &mean)| least.min(mean));

            let here = prepared.state_choices(state);
            let width = here.to.len();
            here.write_worths(0..width, model.discount(), &onward[ATTACKED], &mut worth);
            for (outcomes, mean) in here.rows().zip(&means) {
                outcomes.for_each(|at| blended[at] = worth[at] + weight * (mean - least));
            }
            adversary.best_policy(here, &blended[..width], row, &mut weights[..width]);
            values[WRITTEN][state] += dot(row, &means);
            values[ATTACKED][state] +=
                adversary.respond(here, row, &worth[..width], &mut weights[..width]);
        }
        values
    }

    fn score(&self, policy: Matrix) -> Result<(PolicyCosts, Values)> {
        let [written, attacked] =
            self.objectives.each_ref().map(|each| self.model.evaluate(each, Policy::from(&policy)));
        let (written, attacked) = (written?, attacked?);
        let costs = PolicyCosts { policy, written: written.value, attacked: attacked.value };
        let finite = |values: &[f64]| {
            values.iter().map(|value| value.clamp(-LARGEST_VALUE, LARGEST_VALUE)).collect()
        };
        Ok((costs, [finite(&written.values), finite(&attacked.values)]))
    }

    /// With a horizon, by backward induction.
    fn best_plan(&mut self, first: usize, horizon: usize) -> PolicyCosts {
        let model = self.model;
        let last = |model: &Model| (0..model.states.len()).map(|at| model.last_value(at)).collect();
        let mut values = [last(model), last(&self.prepared)];
        let mut policy = vec![0.0; model.action.len()];
        for time in (0..horizon).rev() {
            values = self.back_up(first, time, &values, &mut policy);
        }
        let [written, attacked] = values.map(|values| dot(&model.start, &values));
        let mut policy = model.tabulate(&policy);
        model.withhold_rows(&mut policy, 0.0);
        PolicyCosts { policy, written, attacked }
    }

    /// Without a horizon, by policy iteration from an optimum of the `first` cost. At discount 1 a greedy
    /// policy need not be optimal, so each is evaluated before it is accepted.
    fn best_policy(&mut self, first: usize) -> Result<PolicyCosts> {
        let optimum = self.model.solve(&self.objectives[first], &json!({}))?;
        let (mut best, mut values) = self.score(optimum.policy)?;
        let mut policy = vec![0.0; self.model.action.len()];
        for _ in 0..MOST_ROUNDS {
            let promised = self.back_up(first, 0, &values, &mut policy);
            let mut second = values[1 - first].iter().zip(&promised[1 - first]);
            if !second.any(|(now, promised)| now - promised > TIED * now.abs()) {
                break;
            }
            let (costs, own) = self.score(self.model.tabulate(&policy))?;
            if !costs.rivals(&best) || own == values {
                break;
            }
            (best, values) = (costs, own);
        }
        Ok(best)
    }

    fn best(&mut self, first: usize) -> Result<PolicyCosts> {
        match self.model.horizon() {
            Some(horizon) => Ok(self.best_plan(first, horizon)),
            None => self.best_policy(first),
        }
    }
}

impl Model {
    /// Both policies are found and scored without the entropy term.
    pub(crate) fn price(&self, objective: &Objective) -> Result<Price> {
        objective.ambiguity("this view")?;
        let attacked = objective.without_entropy();
        let prepared = attacked.prepare(self)?;
        let adversary = crate::solve::for_periods(&prepared, attacked.adversary(&prepared)?);
        let objectives = [Objective::mean(), attacked];
        let mut pricing = Pricing { model: self, objectives, prepared, adversary };
        let (nominal, robust) = (pricing.best(WRITTEN)?, pricing.best(ATTACKED)?);
        // Where a cost is infinite under every policy, no single step shows which is better by the other.
        Ok(match (nominal.rivals(&robust), robust.rivals(&nominal)) {
            (true, _) => Price { robust: nominal.clone(), nominal },
            (_, true) => Price { nominal: robust.clone(), robust },
            _ => Price { nominal, robust },
        })
    }
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;
    use crate::mdp::seeded;

    fn ball(rectangular: &str, radius: f64) -> Objective {
        let ball = json!({ "kind": "robust", "distance": "l1", "rectangular": rectangular, "radius": radius });
        Objective::new(&ball).unwrap()
    }

    fn read(rows: &str, options: serde_json::Value) -> Model {
        Model::from_csv(&format!("from,action,to,probability,cost\n{rows}"), &options).unwrap()
    }

    /// The adversary can stop `walk` from arriving, so under attack it ties with `wait`.
    const TIED_ROWS: &str = "s,wait,s,1,1\ns,walk,s,0.75,1\ns,walk,end,0.25,1\n";

    #[test]
    fn a_tie_under_attack_has_no_price() {
        for options in [
            json!({ "discount": 0.9, "start": "s" }),
            json!({ "discount": 1, "start": "s" }),
            json!({ "discount": 1, "start": "s", "horizon": 5 }),
        ] {
            for rectangular in ["s", "sa"] {
                let model = read(TIED_ROWS, options.clone());
                let Price { nominal, robust } = model.price(&ball(rectangular, 0.8)).unwrap();
                assert_eq!(robust.written, nominal.written, "{options}, {rectangular}");
            }
        }
    }

    #[test]
    fn a_real_price_is_that_of_the_cheapest_robust_policy() {
        let rows = format!("{TIED_ROWS}s,leap,end,0.99,1\ns,leap,end,0.01,50");
        for rectangular in ["s", "sa"] {
            let model = read(&rows, json!({ "discount": 0.9, "start": "s" }));
            let Price { nominal, robust } = model.price(&ball(rectangular, 2.0)).unwrap();
            let found = [nominal.written, nominal.attacked, robust.written, robust.attacked];
            for (found, expected) in found.into_iter().zip([1.49, 50.0, 1.0 / 0.325, 10.0]) {
                assert!(
                    (found - expected).abs() < 1e-6,
                    "{rectangular}: {found} is not {expected}"
                );
            }
        }
    }

    #[test]
    fn ties_are_broken_as_a_search_of_all_policies_breaks_them() {
        let (random, mut with_ties) = (&mut seeded(3), 0);
        let objectives = [Objective::mean(), ball("sa", 1.0)];
        for _ in 0..100 {
            let mut rows = String::new();
            for (state, action) in (0..12).map(|at| (at / 4, at / 2 % 2)) {
                let (to, cost) = (random.random_range(0..4), random.random_range(0..2));
                rows += &format!("{state},{action},{to},0.5,{cost}\n");
            }
            let model = read(&rows, json!({ "discount": 0.5 }));
            let costs_of = |bits: usize| {
                let policy: Vec<f64> =
                    (0..6).map(|at| f64::from(bits >> (at / 2) & 1 == at % 2)).collect();
                let policy = model.tabulate(&policy);
                objectives.each_ref().map(|each| model.evaluate(each, &policy).unwrap().value)
            };
            let all: Vec<[f64; 2]> = (0..8).map(costs_of).collect();
            let Price { nominal, robust } = model.price(&objectives[ATTACKED]).unwrap();
            for (first, found) in [(WRITTEN, nominal), (ATTACKED, robust)] {
                let least = all.iter().map(|costs| costs[first]).fold(f64::INFINITY, f64::min);
                let tied = all.iter().filter(|costs| costs[first] < least + 1e-9);
                let seconds: Vec<f64> = tied.map(|costs| costs[1 - first]).collect();
                let (second, worst) = crate::arrays::extent(&seconds);
                with_ties += usize::from(worst > second + 1e-6);
                let found = [found.written, found.attacked];
                assert!(
                    (found[first] - least).abs() + (found[1 - first] - second).abs() < 1e-7,
                    "{rows}"
                );
            }
        }
        assert!(with_ties > 20, "only {with_ties} cases have a tie that matters");
    }
}
