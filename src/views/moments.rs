//! The exact second moment of the importance weights in Algorithm 1 of Huang et al. Samples
//! understate it, since the largest weights are rare.
//!
//! The weight at time t is γᵗ Π ξ. Its mean square in each state follows m ← γ² (p ξ²)ᵀ m.

use crate::arrays::{Vector, times};
use crate::error::Result;
use crate::limits;
use crate::linear::Chain;
use crate::mdp::{Model, Policy};
use crate::objective::Objective;
use crate::solve::{Gradient, Solver};

impl Model {
    /// For each horizon up to `horizon`, the sum over earlier times of the mean square weight.
    pub(crate) fn weight_moments<'a>(
        &self,
        objective: &Objective,
        policy: impl Into<Policy<'a>>,
        horizon: usize,
    ) -> Result<Vector> {
        limits::SIMULATED_STEPS.check(&[horizon, self.period_size()])?;
        let (policy, mut solver) = (self.read_policy(policy)?, Solver::new(self, objective)?);
        solver.evaluate(&policy);
        if self.horizon().is_some() {
            return Ok(timed_moments(&mut solver, &policy, horizon));
        }
        let mut squares = Chain::default();
        solver.differentiate(&policy, &mut Gradient::default(), &mut |found| {
            (squares.len()..found.state).for_each(|_| squares.end_row());
            for ((&to, &weight), &xi) in
                found.here.to.iter().zip(found.weights).zip(found.reweighting)
            {
                squares.push(to, self.discount() * self.discount() * times(weight, xi));
            }
            squares.end_row();
        });
        let (mut present, mut total) = (self.start.to_vec(), 0.0);
        let step = |_| {
            let mut next = vec![0.0; present.len()];
            for (state, &moment) in present.iter().enumerate().take(squares.len()) {
                total += if self.is_terminal(state) { 0.0 } else { moment };
                squares.row(state).for_each(|(to, factor)| next[to] += times(moment, factor));
            }
            present = next;
            total
        };
        Ok(Vector((0..horizon).map(step).collect()))
    }
}

/// The same for a model with a horizon, where ξ depends on the time.
fn timed_moments(solver: &mut Solver, policy: &[f64], length: usize) -> Vector {
    let (model, mut by_time) = (solver.model().clone(), vec![0.0; length]);
    let (mut present, mut next, mut time) =
        (model.start.to_vec(), vec![0.0; model.states.len()], 0);
    solver.differentiate_forward(&policy.into(), &mut Gradient::default(), &mut |now, found| {
        if std::mem::replace(&mut time, now.time) != now.time {
            present = std::mem::replace(&mut next, vec![0.0; present.len()]);
        }
        let Some(sum) = by_time.get_mut(time) else { return };
        *sum += present[found.state];
        let outcomes = found.here.to.iter().zip(found.weights);
        for ((&to, &weight), &xi) in outcomes.zip(found.reweighting).filter(|((_, q), _)| **q > 0.0)
        {
            next[to as usize] +=
                times(model.discount().powi(2) * weight * xi, present[found.state]);
        }
    });
    (1..length).for_each(|time| by_time[time] += by_time[time - 1]);
    Vector(by_time)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn the_weights_second_moment_grows_geometrically() {
        // The costly half of the outcomes has ξ = 2, so a step multiplies the moment by 2 γ².
        let csv = "from,action,to,probability,cost\ns,a,s,0.5,0\ns,a,s,0.5,1";
        let model = Model::from_csv(csv, &json!({ "discount": 0.9 })).unwrap();
        let objective = Objective::new(&json!({ "kind": "cvar", "alpha": 0.5 })).unwrap();
        let moments = model.weight_moments(&objective, &[vec![1.0]], 30).unwrap();
        for (steps, moment) in (1..).zip(moments.iter()) {
            let sum = (1.62_f64.powi(steps) - 1.0) / 0.62;
            assert!((moment / sum - 1.0).abs() < 1e-12, "{moment} is not {sum}");
        }
    }
}
