//! The algorithms of Huang et al. as printed, and what their paper says about them.

use rand::RngExt;
use riskgrad::{Model, json};
use serde_json::Value;

use crate::common::*;

fn small_cliffwalk() -> Model {
    Model::example("cliffwalk", &json!({ "rows": 2, "columns": 4, "discount": 0.9 })).unwrap()
}

/// The share of the first policy's gap to the optimum that a run closes.
pub fn share_closed(model: &Model, alpha: f64, options: Value, steps: usize) -> f64 {
    let mut run = model.train(&cvar(alpha), &options).unwrap();
    let [first, last] = [0, steps].map(|count| run.step(count).unwrap().value);
    (first - last) / (first - optimum(model, &cvar(alpha)))
}

#[test]
fn theorem_6_1_holds_as_printed() {
    let random = &mut seeded(12);
    for _ in 0..20 {
        let model = random_model(random);
        let (policy, file) = (random_policy(&model, random), document(&model));
        let [found, plain] = [0.4, 1.0].map(|alpha| model.evaluate(&cvar(alpha), &policy).unwrap());
        let discount = file["discount"].as_f64().unwrap();
        let index =
            |names: &[String], name: &Value| names.iter().position(|each| name == each).unwrap();
        let test: Vec<f64> = model.states().iter().map(|_| random.random()).collect();
        // Eq. 12. A random model starts in its first state, and a terminal state's loops add 0.
        let loss = |w: &[f64]| {
            let moves =
                file["transitions"].as_array().unwrap().iter().zip(found.reweighting.iter());
            let terms = moves.map(|(outcome, xi)| {
                let [from, to] = ["from", "to"].map(|end| index(model.states(), &outcome[end]));
                let chance = policy[from][index(model.actions(), &outcome["action"])]
                    * outcome["probability"].as_f64().unwrap();
                (1.0 - discount)
                    * plain.occupancy[from]
                    * chance
                    * (w[from] * xi - w[to])
                    * test[to]
            });
            discount * terms.sum::<f64>() + (1.0 - discount) * (1.0 - w[0]) * test[0]
        };
        assert_close(loss(&found.correction), 0.0, 1e-10, "L at the true w");
        for state in (0..test.len()).filter(|&state| plain.occupancy[state] > 0.0) {
            let mut wrong = found.correction.to_vec();
            wrong[state] += 1.0;
            assert!(loss(&wrong).abs() > 1e-7, "L is 0 at a wrong w");
        }
    }
}

#[test]
fn printed_algorithm_2_closes_the_gap_on_a_small_grid() {
    for seed in 1..=3 {
        let options =
            json!({ "algorithm": "reweighted-actor-critic", "form": "printed", "seed": seed });
        let closed = share_closed(&small_cliffwalk(), 0.9, options, 2000);
        assert!(closed > 0.95, "seed {seed}: {closed}");
    }
}
