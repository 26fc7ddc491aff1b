//! One state's game, laid out for the page: the ball, a gradient step, and the policy's answer.

use serde::{Deserialize, Serialize};
use tsify::Tsify;

use super::{Bellman, Gradient};
use crate::arrays::{Vector, dot};
use crate::error::{Error, Result};
use crate::mdp::{Model, Stage};
use crate::objective::Objective;
use crate::robust::{Ambiguity, Robust, soft_minimum};

/// How many directions the outline of a ball is found in.
const DIRECTIONS: usize = 120;
/// How many points F is found at between two kernels.
const POINTS: usize = 81;
const SPACING: f64 = 1.0 / (POINTS - 1) as f64;

#[derive(Deserialize, Tsify)]
#[serde(deny_unknown_fields)]
pub(crate) struct DuelOptions {
    state: String,
    action: String,
    /// The adversary's kernel in a run. By default, the worst for the policy.
    #[serde(default)]
    #[tsify(type = "ArrayLike<number>")]
    kernel: Option<Vec<f64>>,
    /// Where the action's row has been dragged to. It is brought back into the set.
    #[serde(default)]
    dragged: Option<Vec<f64>>,
}

/// Every vector but the last two is over one action's outcomes.
#[derive(Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Duel {
    /// Where the action's outcomes begin among the model's.
    first_outcome: usize,
    to: Vec<String>,
    worth: Vector,
    nominal: Vector,
    point: Vector,
    /// The point after a gradient step, and that brought back into the set.
    stepped: Vector,
    projected: Vector,
    /// For up to three outcomes, the edge of what this row can reach with the whole radius.
    outline: Vec<Vector>,
    /// By action: the best policy here against this kernel, and each action's Q without entropy.
    answer: Vector,
    worths: Vector,
    actions: Vec<String>,
    /// F, the least J over policies under this kernel.
    value: f64,
}

/// The best policy's values under `kernel`.
fn answer(model: &Model, robust: &Robust, kernel: &[f64]) -> Bellman {
    let mut solver =
        Bellman::against(&model.with_kernel(kernel), Box::new(Ambiguity::absent(robust)));
    solver.optimise(1e-10, &mut |_| {});
    solver
}

/// The kernel of one state that is worst for `worth` when only `choice` is played.
fn attack(set: &mut Ambiguity, stage: Stage, choice: usize, worth: &[f64]) -> Vec<f64> {
    let (mut policy, mut kernel) = (vec![0.0; stage.choice_count()], stage.probability.to_vec());
    policy[choice] = 1.0;
    set.worst(stage, &policy, worth, &mut kernel);
    kernel
}

fn outline(set: &mut Ambiguity, stage: Stage, choice: usize) -> Vec<Vector> {
    let (row, mut worth) = (stage.outcomes(choice), vec![0.0; stage.to.len()]);
    let corner = |direction: usize| {
        for (outcome, z) in worth[row.clone()].iter_mut().enumerate() {
            let turns = (direction as f64 + 0.5) / DIRECTIONS as f64 - outcome as f64 / 3.0;
            *z = (turns * std::f64::consts::TAU).cos();
        }
        Vector(attack(set, stage, choice, &worth)[row.clone()].to_vec())
    };
    let mut corners: Vec<Vector> =
        (0..if row.len() <= 3 { DIRECTIONS } else { 0 }).map(corner).collect();
    corners.dedup();
    corners
}

impl Model {
    /// The worst kernel for `policy`, and its values.
    fn worst_kernel(&self, objective: &Objective, policy: &[f64]) -> Result<(Vec<f64>, Vec<f64>)> {
        let (mut bellman, mut kernel) = (Bellman::new(self, objective)?, Vec::new());
        bellman.evaluate(policy);
        bellman.differentiate(policy, &mut Gradient::default(), &mut |found| {
            kernel.extend(found.kernel)
        });
        Ok((kernel, bellman.values))
    }

    pub(crate) fn duel(
        &self,
        objective: &Objective,
        policy: &[Vec<f64>],
        options: DuelOptions,
    ) -> Result<Duel> {
        let (robust, policy) = (objective.robust("this view")?, self.read_policy(policy)?);
        let (mut set, state) = (Ambiguity::new(robust, self)?, self.find_state(&options.state)?);
        let (stage, choices, outcomes) =
            (self.stage(state), self.choices.get(state), self.state_outcomes(state));
        let choice = self.find_choice(state, &options.action)? - choices.start;
        let row = stage.outcomes(choice);
        let mut kernel = match options.kernel {
            Some(kernel) => self.read_kernel("kernel", &kernel)?,
            None => self.worst_kernel(objective, &policy)?.0,
        };
        if let (Some(dragged), false) = (options.dragged, set.has_basis()) {
            if dragged.len() != row.len() {
                return Err(Error::Argument(format!("dragged needs {} entries", row.len())));
            }
            let own = &mut kernel[outcomes.clone()];
            own[row.clone()]
                .iter_mut()
                .zip(dragged)
                .for_each(|(p, given)| *p = given.clamp(0.0, 1.0));
            set.project(stage, own);
        }

        let (solver, own) = (answer(self, robust, &kernel), &kernel[outcomes]);
        let mut worth = vec![0.0; own.len()];
        stage.price(0..own.len(), self.discount, &solver.values, &mut worth);
        let worths: Vec<f64> = stage
            .rows()
            .map(|row| self.state_cost[state] + dot(&own[row.clone()], &worth[row]))
            .collect();
        let mut best = vec![0.0; worths.len()];
        soft_minimum(robust.tau, &worths, &mut best);
        let (stepped, projected) = set.show_step(stage, row.clone(), &worth, own);
        let part = |entries: &[f64]| Vector(entries[row.clone()].to_vec());
        Ok(Duel {
            first_outcome: stage.first_outcome() + row.start,
            to: stage.to[row.clone()].iter().map(|&to| self.states[to as usize].clone()).collect(),
            worth: part(&worth),
            nominal: part(stage.probability),
            point: part(own),
            stepped: part(&stepped),
            projected: part(&projected),
            outline: outline(&mut set, stage, choice),
            answer: Vector(best),
            worths: Vector(worths),
            actions: choices.map(|choice| self.action_name(choice).into()).collect(),
            value: solver.objective(),
        })
    }

    /// F(p) = min_π J(π, p) as `state`'s kernel moves in a straight line, from the attack on its
    /// best action to the attack on its second best. Other states keep their worst kernel.
    pub(crate) fn ridge(&self, objective: &Objective, state: &str) -> Result<Ridge> {
        let (robust, state) = (objective.robust("this view")?, self.find_state(state)?);
        let (stage, choices, outcomes) =
            (self.stage(state), self.choices.get(state), self.state_outcomes(state));
        if choices.len() < 2 {
            return Err(Error::Argument("choose a state with at least two actions".into()));
        }
        // The ends do not depend on τ, so that curves for several τ share their axis.
        let plain = objective.with("tau", 0.0)?;
        let (optimal, _) = Bellman::new(self, &plain)?.optimise(1e-10, &mut |_| {});
        let (mut kernel, values) = self.worst_kernel(&plain, &optimal)?;
        let (mut worth, mut order) = (vec![0.0; outcomes.len()], Vec::new());
        stage.price(0..outcomes.len(), self.discount, &values, &mut worth);
        let gains: Vec<f64> =
            stage.rows().map(|row| -dot(&stage.probability[row.clone()], &worth[row])).collect();
        crate::arrays::order_descending(&gains, &mut order);
        let mut set = Ambiguity::new(plain.robust("")?, self)?;
        let ends = [order[0], order[1]].map(|choice| attack(&mut set, stage, choice, &worth));
        let mut value = |along: f64| {
            for (at, p) in kernel[outcomes.clone()].iter_mut().enumerate() {
                *p = (1.0 - along) * ends[0][at] + along * ends[1][at];
            }
            answer(self, robust, &kernel).objective()
        };
        let actions =
            [order[0], order[1]].map(|choice| self.action_name(choices.start + choice).into());
        let values: Vec<f64> = (0..POINTS).map(|point| value(point as f64 * SPACING)).collect();
        Ok(Ridge { actions, top: peak(&values, value), values: Vector(values) })
    }
}

/// The top of a curve whose corner may lie between two of its samples.
fn peak(samples: &[f64], mut value: impl FnMut(f64) -> f64) -> f64 {
    let best = (0..POINTS).max_by(|&a, &b| samples[a].total_cmp(&samples[b])).unwrap_or(0);
    let (mut at, mut top, mut reach) = (best as f64 * SPACING, samples[best], SPACING);
    while reach > 1e-7 {
        reach /= 2.0;
        for along in [(at - reach).max(0.0), (at + reach).min(1.0)] {
            let found = value(along);
            if found > top {
                (at, top) = (along, found);
            }
        }
    }
    top
}

#[derive(Serialize, Tsify)]
pub(crate) struct Ridge {
    /// The actions attacked at the two ends.
    actions: [String; 2],
    values: Vector,
    top: f64,
}
