//! How much a model's optimum owes to the grids of its real variables.

use serde::Serialize;
use serde_json::json;

use super::Formulas;
use super::compile::Compiled;
use super::graph::Id;
use super::operation::Operation;
use super::system::Start;
use crate::Objective;
use crate::error::Result;
use crate::mdp::Model;

/// The optimal value on a model's own grids, and on grids of half as many points.
#[derive(Serialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub(crate) struct GridCheck {
    pub(super) value: f64,
    pub(super) coarse_value: f64,
    pub(super) variables: Vec<GridUse>,
}

/// A real variable's grid, and how often the best policy meets its ends.
#[derive(Serialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub(super) struct GridUse {
    name: String,
    min: f64,
    max: f64,
    points: usize,
    pub(super) coarse_points: usize,
    /// The shares of the steps, discounted as costs are, whose next value is beyond each end.
    pub(super) below: f64,
    pub(super) above: f64,
}

/// A value that is past an end by less than this share of the range is there but for rounding.
const ROUNDING: f64 = 1e-9;

impl Formulas {
    /// The model with the same states and actions, in which a step costs 1 if it takes `passes.0`
    /// past the bound `passes.2`, or always if there is no such test. Nothing else is paid.
    fn counting(&self, passes: Option<(Id, Operation, f64)>) -> Result<Model> {
        let mut system = Compiled::new(self)?;
        let (graph, written) = (&mut system.graph, system.cost);
        let [zero, one] = [0.0, 1.0].map(|number| graph.given(number, 0, written));
        system.cost = match passes {
            None => one,
            Some((next, comparison, bound)) => {
                let bound = graph.given(bound, 0, written).node;
                let passes = graph.apply(comparison, &[next, bound], written).node;
                graph.apply(Operation::If, &[system.stop.node, zero.node, passes], written)
            }
        };
        (system.end_cost.node, system.final_cost.node) = (zero.node, zero.node);
        self.listed(system, true)?.build()
    }

    /// `model` is what these formulas expand to.
    pub(crate) fn check_grid(&self, model: &Model, objective: &Objective) -> Result<GridCheck> {
        let (mean, options) = (Objective::mean(), json!({}));
        let best = model.solve(objective, &options)?;
        let value = best.value;
        // A plan for the total reads what has been paid, which counting changes.
        let best = if objective.total().is_some() { model.solve(&mean, &options)? } else { best };
        let count = |passes| -> Result<f64> {
            let model = self.counting(passes)?;
            Ok(match &best.plan {
                Some(plan) => model.evaluate(&mean, plan)?.value,
                None => model.evaluate(&mean, &best.policy)?.value,
            })
        };
        let steps = count(None)?.max(f64::MIN_POSITIVE);
        let (mut coarse, mut variables) = (self.clone(), Vec::new());
        let system = Compiled::new(self)?;
        for (variable, (name, start)) in system.variables.iter().zip(&mut coarse.system.start) {
            let (Some((grid, _)), Start::Real([.., points])) = (&variable.grid, start) else {
                continue;
            };
            let coarse_points = grid.points.div_ceil(2).max(2);
            *points = coarse_points.to_string();
            let (next, margin) = (variable.next.node, ROUNDING * (grid.max - grid.min));
            variables.push(GridUse {
                name: name.clone(),
                min: grid.min,
                max: grid.max,
                points: grid.points,
                coarse_points,
                below: count(Some((next, Operation::Less, grid.min - margin)))? / steps,
                above: count(Some((next, Operation::Greater, grid.max + margin)))? / steps,
            });
        }
        let coarse_value = coarse.expand()?.build()?.solve(objective, &options)?.value;
        Ok(GridCheck { value, coarse_value, variables })
    }
}
