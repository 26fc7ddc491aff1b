//! Corollary 5.7 of Huang et al.: a β for which the value is β-smooth at every policy.
//!
//! Their Lemma B.3 gives β in terms of bounds on the derivatives of ξ and λ. For the mean, ξ = 1 and
//! λ = 0 at every policy, and its proof leaves β = 2γ |A| Z / (1−γ)², where Z bounds every worth
//! c + γ V. When only states carry costs, that is 2γ² |A| C_max / (1−γ)³.
//!
//! No such bounds are known for the other measures. CVaR has none, since its λ is a quantile of
//! finitely many worths, and jumps when the policy moves the tail from one outcome to the next.

use crate::arrays::largest_magnitude;
use crate::mdp::Model;
use crate::objective::Objective;

/// β, if the corollary's constants are known for `objective`.
pub(super) fn global_smoothness(model: &Model, objective: &Objective) -> Option<f64> {
    let (criterion, discount) = (model.criterion, model.discount());
    let on_outcomes = largest_magnitude(&model.cost);
    let value = criterion.total(largest_magnitude(&model.state_cost) + on_outcomes);
    let worth = on_outcomes + discount * value;
    let actions = model.choices.iter().map(|choices| choices.len()).max().unwrap_or(0);
    let smoothness = criterion.total(criterion.total(2.0 * discount * actions as f64 * worth));
    (objective.tail_mass() == Some(1.0)).then_some(smoothness)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::arrays::distance;
    use crate::mdp::{random_policy, seeded};
    use crate::problem::PolicySpace;
    use crate::solve::{Gradient, Surface};

    /// The change in the gradient between two policies, over the distance between them.
    fn curvature(model: &Model, objective: &Objective, ends: [&[f64]; 2]) -> f64 {
        let mut space = PolicySpace::new(model, objective).unwrap();
        let [from, to] = ends.map(|policy| {
            let mut gradient = Gradient::default();
            space.probe(policy, &mut gradient);
            // A constant added to a state's slopes does not move a policy.
            let mut slopes = gradient.direct(&model.choices);
            for row in model.choices.iter() {
                let mean = slopes[row.clone()].iter().sum::<f64>() / row.len() as f64;
                slopes[row].iter_mut().for_each(|slope| *slope -= mean);
            }
            slopes
        });
        distance(&from, &to) / distance(ends[0], ends[1])
    }

    fn cvar(alpha: f64) -> Objective {
        Objective::new(&json!({ "kind": "cvar", "alpha": alpha })).unwrap()
    }

    #[test]
    fn corollary_5_7_bounds_the_curvature_of_the_mean() {
        let (mean, random) = (cvar(1.0), &mut seeded(1));
        for seed in 0..200 {
            let discount = [0.1, 0.5, 0.9][seed % 3];
            let options =
                json!({ "states": 3, "branching": 1, "discount": discount, "seed": seed });
            let model = Model::example("garnet", &options).unwrap();
            let ends = [(); 2].map(|()| random_policy(&model.choices, random));
            let found = curvature(&model, &mean, [&ends[0], &ends[1]]);
            assert!(found <= global_smoothness(&model, &mean).unwrap(), "seed {seed}");
        }

        // With probability θ of staying, V = θ / (1 − γθ). Its second derivative at θ = 1 is
        // 2γ / (1−γ)³, and half of that along a unit vector. So β has the right order in 1 − γ.
        let text = "from,action,to,probability,cost\ns,stay,s,1,1\ns,leave,end,1,0";
        for discount in [0.5, 0.9, 0.99] {
            let model =
                Model::from_csv(text, &json!({ "discount": discount, "start": "s" })).unwrap();
            let found = curvature(&model, &mean, [&[1.0, 0.0], &[1.0 - 1e-6, 1e-6]]);
            let ratio = global_smoothness(&model, &mean).unwrap() / found;
            assert!((ratio - 4.0).abs() < 0.01, "γ {discount}: {ratio}");
        }
    }

    #[test]
    fn corollary_5_7_does_not_cover_a_kink_of_cvar() {
        // At α = 0.5 the bandit's quantile jumps where the risky arm has probability 0.625.
        let model = Model::example("bandit", &json!({})).unwrap();
        let across = |alpha: f64, width: f64| {
            let ends = [0.625 - width, 0.625 + width].map(|risky| [risky, 1.0 - risky]);
            curvature(&model, &cvar(alpha), [&ends[0], &ends[1]])
        };
        assert!((across(0.5, 1e-6) / across(0.5, 1e-3) - 1000.0).abs() < 1e-3);
        assert!(across(1.0, 1e-6) < 1e-6);
        assert_eq!(global_smoothness(&model, &cvar(0.5)), None);
    }
}
