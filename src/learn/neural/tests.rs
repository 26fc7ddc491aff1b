//! Each network's gradient against finite differences of its loss.

use ndarray::{Array1, Array2};
use rand::RngExt;
use serde_json::json;

use super::losses::{LEAST_WEIGHT, ROLES, Reading, Role, TEMPERATURE, rbf_kernel};
use super::minibatch::Minibatch;
use super::{Neural, register};
use crate::learn::Setup;
use crate::mdp::{Model, Sampler, seeded, uniform_policy};
use crate::objective::Objective;

/// The loss of `role` when its outputs are those of `moved`, and all else is as in `fixed`.
fn loss(role: Role, learner: &Neural, fixed: &Reading, moved: &Reading) -> f64 {
    let (batch, outline) = (fixed.batch, fixed.outline);
    if role == Role::Correction {
        let kernel = if learner.rbf {
            rbf_kernel(&learner.inputs, &batch.states)
        } else {
            Array2::eye(batch.states.len())
        };
        return Array1::from(moved.imbalance(0))
            .dot(&kernel.dot(&Array1::from(moved.imbalance(1))));
    }
    let (advantages, shares) = (fixed.advantages(), fixed.shares());
    let softplus = |x: f64| x.max(0.0) + (-x.abs()).exp().ln_1p();
    let term = |(at, step): (usize, &super::minibatch::Move)| {
        let (state, threshold) =
            (batch.states[step.from], fixed.output(Role::Threshold, step.from));
        match role {
            Role::Actor => {
                let policy = moved.policy(step.from, &learner.first_logits);
                let share = policy[step.choice - outline.choices.get(state).start];
                step.weight()
                    * (fixed.correction(step.from) + LEAST_WEIGHT)
                    * share.ln()
                    * advantages[at]
            }
            Role::Critic => {
                let target = outline.state_cost[state] / fixed.frame.unit
                    + threshold.sinh()
                    + fixed.slope(at);
                let miss = (moved.value(step.from) - target) / fixed.output(role, step.from).cosh();
                0.5 * shares[at] * miss * miss
            }
            Role::Reweighting => {
                softplus(moved.output(role, at)) - fixed.best_tail(step) * moved.output(role, at)
            }
            _ => {
                let excess = moved.slope(at) / moved.reweighting(at) / threshold.cosh();
                let tail = TEMPERATURE * softplus(excess / TEMPERATURE) / fixed.frame.alpha;
                shares[at] * (moved.output(role, step.from).sinh() / threshold.cosh() + tail)
            }
        }
    };
    batch.moves.iter().enumerate().map(term).sum()
}

#[test]
fn gradients_match_finite_differences() {
    let model = &Model::example(
        "cliffwalk",
        &json!({ "rows": 2, "columns": 3, "slip": 0.2, "discount": 0.8 }),
    )
    .unwrap();
    let objective = &Objective::new(&json!({ "kind": "cvar", "alpha": 0.4 })).unwrap();
    for (features, kernel) in [("one-hot", "delta"), ("coordinates", "rbf")] {
        let options = json!({ "features": features, "kernel": kernel, "hidden": 4 });
        let entry = register().entry;
        let settings = &entry.check(&options).unwrap();
        let (policy, random) = (uniform_policy(&model.choices), &mut seeded(1));
        let mut learner =
            Neural::new(Setup { name: "", model, objective, settings, policy, random: seeded(2) })
                .unwrap();
        for network in &mut learner.networks {
            network.weights.mapv_inplace(|_| random.random_range(-0.7..0.7));
        }
        let seen = &learner.batches.seen;
        let batch =
            learner.batch(&Minibatch::draw(seen, &Sampler::single(&seen.discounted), 40, random));
        let (before, gradients) = (learner.forward(&batch), learner.gradients(&batch, &ROLES));
        for (role, gradient) in ROLES.into_iter().zip(gradients) {
            assert!(gradient.iter().any(|slope| slope.abs() > 1e-3));
            for (at, slope) in gradient.indexed_iter() {
                let [ahead, behind] = [1e-6, -1e-6].map(|step| {
                    learner.networks[role as usize].weights[at] += step;
                    let after = learner.forward(&batch);
                    learner.networks[role as usize].weights[at] -= step;
                    loss(
                        role,
                        &learner,
                        &learner.read(&batch, &before),
                        &learner.read(&batch, &after),
                    )
                });
                let truth = (ahead - behind) / 2e-6;
                assert!(
                    (slope - truth).abs() < 1e-5 * truth.abs().max(1.0),
                    "role {}: {slope} is not {truth}",
                    role as usize
                );
            }
        }
    }
}
