//! The quick way to the optimum of a large model whose gain is the same in every state.
//!
//! For any h, every optimal gain lies between the least and the greatest entry of T h − h, and so does
//! every gain of the greedy policy. Newton's method on both players at once narrows that range. It need
//! not converge, and cannot if the gains differ, so it gives up when the range stops shrinking.

use super::found;
use crate::arrays::extent;
use crate::mdp::Criterion;
use crate::solve::bellman::Bellman;
use crate::solve::solved::{Method, Solved, Stop};

/// The share of the range that a round's linear solve leaves, while the players still move.
const ROUGH: f64 = 0.03;
/// How many rounds in a row may fail to halve the range.
const PATIENCE: usize = 12;
/// The equation of a step is singular, so its matrix is scaled by this. That changes the step slightly,
/// which the next round corrects, and does not change the bound.
const DAMPING: f64 = 1.0 - 1e-9;

/// What is left of a search that gave up.
pub(super) struct Attempt {
    pub(super) bias: Vec<f64>,
    /// The last policy, if only rounding stood in the way.
    pub(super) policy: Option<Vec<f64>>,
    pub(super) rounds: usize,
}

pub(super) fn optimise(
    bellman: &mut Bellman,
    tolerance: f64,
    progress: &mut dyn FnMut(f64),
) -> Result<Solved, Attempt> {
    let (model, mut bounds) = (bellman.model.clone(), bellman.action_bounds());
    let (states, ends) = (model.states.len(), model.has_terminal_state());
    // A terminal state keeps its cost as its bias, so that its residual is its gain of 0.
    let own = |state| if model.is_terminal(state) { model.state_cost[state] } else { 0.0 };
    let (mut bias, mut policy): (Vec<f64>, _) =
        ((0..states).map(own).collect(), vec![0.0; model.action.len()]);
    let (mut least, mut idle, mut rounds) = (f64::INFINITY, 0, 0);
    let (mut aim, mut reduction, mut mixes_quickly) = (0.0, ROUGH, !ends);
    while idle < PATIENCE && !(0..states).any(|state| model.pays_for_ever(state)) {
        rounds += 1;
        let (residual, rounding) = match &mut bounds {
            Some(bounds) => {
                let residual = bellman.skipping_sweep(&bias, bounds, &mut policy);
                (residual, bounds.rounding(residual.magnitude, bellman.adversary.accuracy()))
            }
            None => {
                let residual = bellman.improve(&bias, &mut policy);
                (residual, bellman.rounding(&bias, &bias, &policy, residual.largest))
            }
        };
        let (low, high) = extent(&bellman.residual);
        let gain = if ends { 0.0 } else { 0.5 * (low + high) };
        let error = (high - gain).max(gain - low);
        let (bound, goal) =
            (error + residual.gap + rounding, residual.goal(tolerance, Criterion::Average));
        progress(bound);
        if error <= goal && bound <= tolerance {
            let (stop, method) = (Stop::Settled, Method::JointNewton);
            return Ok(Solved {
                policy,
                bound,
                stop,
                rounds,
                method,
                ..found(&model, vec![gain; states], bias)
            });
        }
        if error <= rounding + residual.gap && rounding < 1e-6 * gain.abs() {
            return Err(Attempt { bias, policy: Some(policy), rounds });
        }
        (idle, least) = if error < 0.5 * least { (0, error) } else { (idle + 1, least) };
        // If the range shrank as far as predicted, the players have settled, and the solve is made finer.
        reduction = if error <= 3.0 * aim { reduction * reduction } else { ROUGH };
        aim = (reduction * error).max(0.5 * goal);

        let Bellman { linear, chain, residual: step, .. } = bellman;
        step.iter_mut().for_each(|entry| *entry -= gain);
        mixes_quickly = mixes_quickly && linear.extrapolate(chain, step, model.criterion, aim);
        if !mixes_quickly {
            chain.scale(DAMPING);
            linear.solve(chain, step, &bias, aim / error);
        }
        let common = if ends { 0.0 } else { step[0] };
        bias.iter_mut().zip(&*step).for_each(|(bias, step)| *bias += step - common);
        let lowest = if ends { 0.0 } else { extent(&bias).0 };
        bias.iter_mut().for_each(|bias| *bias -= lowest);
    }
    Err(Attempt { bias: vec![0.0; states], policy: None, rounds })
}
