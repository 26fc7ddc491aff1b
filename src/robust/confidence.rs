//! The set that holds the true kernel with a stated confidence, given the model's counts.
//!
//! Each successor of each action gets a Clopper–Pearson interval, and they share the chance of being
//! wrong. So the set is one of intervals, on a model that has one outcome for each successor.

use std::sync::Arc;

use indexmap::IndexMap;

use super::binomial::ClopperPearson;
use super::intervals::Intervals;
use super::{AmbiguitySet, BoundSet, Registration, Robust};
use crate::arrays::{Ranges, extent};
use crate::error::{Error, Result};
use crate::limits::{self, LARGEST_COST};
use crate::mdp::{Evidence, Model, Observation, to_shares};
use crate::settings::{Domain, Entry, choices, settings};

choices! {
    /// What a guarantee assumes about outcomes that were never seen.
    pub enum Unseen {
        /// An action may lead to any state, at the worst cost.
        Anywhere = "anywhere",
        /// The model lists all that can happen, with a count of 0 if need be.
        Listed = "listed",
    }
}

settings! {
    pub(crate) struct Confidence {
        /// The chance, over logs like this one, that the true expected cost is at most the value.
        level: f64 = Domain::interval([0.0, 1.0], [true, true], [0.5, 0.999]).required(0.95).label("Level"),
        /// With "anywhere", an action may lead to any state. With "listed", only where the model says.
        unseen: Unseen = Domain::captioned([("anywhere", "may lead anywhere"), ("listed", "only what is listed")])
            .default("anywhere")
            .label("Unseen"),
        /// The cost of a step that was never seen. By default it is the largest in the model.
        worst_cost: Option<f64> = Domain::interval([-LARGEST_COST, LARGEST_COST], [false, false], [0.0, 1000.0])
            .optional()
            .label("Worst cost"),
    }
}

pub(super) fn register() -> Registration {
    let entry = Entry {
        name: "confidence",
        label: "Guarantee",
        summary: "An expected cost that is not exceeded, at this confidence, given the model's counts.",
        parameters: Confidence::parameters(),
    };
    Registration {
        entry,
        build: |settings| Ok(Robust { set: Arc::new(settings.read::<Confidence>()?), tau: 0.0 }),
    }
}

/// The outcomes of one action that lead to one state.
#[derive(Default)]
struct Pool {
    count: f64,
    /// The sum of their costs, each as often as it was seen.
    paid: f64,
    costliest: Option<f64>,
    members: f64,
}

impl Pool {
    /// One that was never seen keeps the worst cost that is listed for it.
    fn cost(&self) -> Option<f64> {
        if self.members > 1.0 && self.count > 0.0 {
            Some(self.paid / self.count)
        } else {
            self.costliest
        }
    }
}

impl Model {
    /// The outcomes of a choice that has counts, by successor.
    fn pools(&self, choice: usize) -> IndexMap<u32, Pool, foldhash::fast::RandomState> {
        let mut pools: IndexMap<u32, Pool, _> = IndexMap::default();
        for at in self.outcomes.get(choice) {
            let (pool, count, cost) =
                (pools.entry(self.to[at]).or_default(), self.observation(at).count, self.cost[at]);
            (pool.count, pool.paid, pool.members) =
                (pool.count + count, pool.paid + count * cost, pool.members + 1.0);
            pool.costliest = Some(pool.costliest.map_or(cost, |most| most.max(cost)));
        }
        pools
    }
}

impl Confidence {
    /// The intervals for `model`. All of them hold at once with the chance `level`.
    pub(crate) fn intervals(&self, model: &Model) -> ClopperPearson {
        let needed = |choice: usize| match self.unseen {
            Unseen::Anywhere => model.states.len(),
            Unseen::Listed => model.pools(choice).len(),
        };
        let tried = (0..model.action.len()).filter(|&choice| model.tries(choice) > Some(0.0));
        // One successor is certain, and the intervals of two are right or wrong together.
        let count: usize =
            tried.map(needed).map(|count| if count > 2 { count } else { count - 1 }).sum();
        ClopperPearson::new(0.5 * (1.0 - self.level) / count.max(1) as f64)
    }

    pub(crate) fn worst_cost(&self, model: &Model) -> f64 {
        self.worst_cost.unwrap_or_else(|| extent(&model.cost).1)
    }

    /// What an unexplored state is worth: the worst step once, or for ever if that is more.
    fn unexplored_worth(&self, model: &Model) -> f64 {
        let acting = (0..model.states.len()).filter(|&state| !model.is_terminal(state));
        let step = self.worst_cost(model)
            + acting.map(|state| model.state_cost[state]).fold(0.0, f64::max);
        step.max(model.criterion.total(step)) + model.final_cost.iter().copied().fold(0.0, f64::max)
    }
}

impl AmbiguitySet for Confidence {
    fn prepare(&self, model: &Model) -> Result<Model> {
        if model.evidence.pooled.is_some() {
            return Ok(model.clone());
        }
        if !model.has_counts() {
            let cause = r#"the kind "confidence" needs counts: read a log, or give each transition a count"#;
            return Err(Error::Argument(cause.into()));
        }
        let everywhere = if self.unseen == Unseen::Anywhere { model.states.len() } else { 0 };
        limits::UNSEEN_OUTCOMES.check(&[model.action.len(), everywhere])?;
        limits::TIMED_OUTCOMES.check(&[
            model.action.len(),
            everywhere,
            model.horizon().unwrap_or(0),
        ])?;
        let (mut intervals, worst) = (self.intervals(model), self.worst_cost(model));
        let (mut to, mut probability, mut cost, mut seen) =
            (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        let (mut ends, mut pooled) = (vec![0], Vec::with_capacity(model.to.len()));
        for (choice, row) in model.outcomes.iter().enumerate() {
            let first = to.len();
            if let Some(tries) = model.tries(choice) {
                let mut pools = model.pools(choice);
                pooled.extend(row.map(|at| {
                    let (place, _, pool) =
                        pools.get_full(&model.to[at]).expect("each outcome has its pool");
                    let share = if pool.count > 0.0 {
                        model.observation(at).count / pool.count
                    } else {
                        1.0 / pool.members
                    };
                    ((first + place) as u32, share)
                }));
                probability.extend(pools.values().map(|pool| pool.count));
                to_shares(&mut probability[first..]);
                (0..everywhere as u32).for_each(|state| _ = pools.entry(state).or_default());
                let never = intervals.interval(0.0, tries);
                for (&state, pool) in &pools {
                    let [lower, upper] = match pool.count {
                        _ if pools.len() == 1 => [1.0; 2],
                        0.0 => never,
                        count => intervals.interval(count, tries),
                    };
                    to.push(state);
                    cost.push(pool.cost().unwrap_or(worst));
                    seen.push(Observation { count: pool.count, lower, upper });
                }
                probability.resize(to.len(), 0.0);
            } else {
                // An action without counts is known, exactly or within its own bounds.
                pooled.extend((first as u32..).take(row.len()).map(|place| (place, 1.0)));
                seen.extend(row.clone().map(|at| model.observation(at)));
                to.extend(&model.to[row.clone()]);
                probability.extend(&model.probability[row.clone()]);
                cost.extend(&model.cost[row]);
            }
            ends.push(to.len() as u32);
        }
        let (unexplored, worth) = (model.evidence.unexplored.clone(), self.unexplored_worth(model));
        let (mut state_cost, doomed) = (
            model.state_cost.to_vec(),
            if worth.is_finite() { vec![] } else { unexplored.clone() },
        );
        unexplored
            .iter()
            .filter(|_| worth.is_finite())
            .for_each(|&state| state_cost[state as usize] += worth);
        Ok(Model {
            evidence: Arc::new(Evidence {
                outcomes: seen,
                start_counts: model.evidence.start_counts.clone(),
                unexplored,
                pooled: Some(pooled),
                doomed,
            }),
            state_cost: state_cost.into(),
            outcomes: Ranges(ends.into()),
            to: to.into(),
            probability: probability.into(),
            cost: cost.into(),
            twin: Arc::default(),
            ..model.clone()
        })
    }

    fn bind(&self, model: &Model) -> Result<BoundSet> {
        Intervals::WHOLE.bind(model)
    }

    fn confidence(&self) -> Option<&Confidence> {
        Some(self)
    }
}
