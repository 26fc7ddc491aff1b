//! Formulas with an unbounded variable, which are listed only as far as the horizon.

use riskgrad::{Model, Objective, json};

use crate::common::*;

const DEMANDS: [(i64, f64); 3] = [(0, 0.1), (1, 0.7), (2, 0.2)];

fn backlog(horizon: usize) -> Model {
    model(&json!({
        "format": "riskgrad-model", "version": 2, "discount": 1, "horizon": horizon,
        "system": {
            "start": { "x": "0" },
            "actions": { "u": ["0", "4"] },
            "noise": { "w": "choice(0, 0.1, 1, 0.7, 2, 0.2)" },
            "next": { "x": "x + u - w" },
            "cost": "u + max(x + u - w, 0) + 3 * max(w - x - u, 0)",
        },
    }))
}

/// Q by a plain recursion, which knows no bounds on the stock.
fn action_value(stock: i64, order: i64, left: usize) -> f64 {
    let term = |(demand, share): (i64, f64)| {
        let next = stock + order - demand;
        share * ((order + next.max(0) + 3 * (-next).max(0)) as f64 + value(next, left - 1))
    };
    DEMANDS.into_iter().map(term).sum()
}

fn value(stock: i64, left: usize) -> f64 {
    let each = (0..=4).filter(|_| left > 0).map(|order| action_value(stock, order, left));
    each.reduce(f64::min).unwrap_or(0.0)
}

#[test]
fn a_state_has_the_right_action_and_value_or_none() {
    let formulas = backlog(4);
    for model in [Model::from_json(&formulas.to_json()).unwrap(), formulas] {
        let best = model.solve(&Objective::mean(), &json!({})).unwrap();
        let plan = best.plan.as_ref().unwrap();
        let followed = model.evaluate(&Objective::mean(), plan).unwrap();
        assert_close(followed.value, value(0, 4), 1e-12, "the plan's value");
        for (state, (name, first)) in pairs(model.states(), &model.known_from()).enumerate() {
            let stock: i64 = name[2..].parse().unwrap();
            for time in 0..4 {
                let row = plan.policy(state, time, 0.0).unwrap();
                let can_be_there = (-2 * time as i64..=4 * time as i64).contains(&stock);
                assert_eq!(time >= first, can_be_there, "{name} at {time}");
                match row.iter().position(|&share| share > 0.0) {
                    Some(order) => {
                        let own = action_value(stock, order as i64, 4 - time);
                        assert_close(
                            own,
                            value(stock, 4 - time),
                            1e-12,
                            format!("{name} at {time}"),
                        );
                    }
                    None => assert!(!can_be_there, "{name} at {time}"),
                }
            }
            let expected = if first == 0 { value(stock, 4) } else { f64::INFINITY };
            let least =
                best.action_values.to_rows()[state].iter().copied().fold(f64::INFINITY, f64::min);
            for found in [best.values[state], followed.values[state], least] {
                assert_close(found, expected, 1e-12, &name);
            }
            assert_eq!(best.policy.to_rows()[state], plan.policy(state, 0, 0.0).unwrap());
        }
        assert_refused(model.evaluate(&Objective::mean(), &best.policy), &["x=-6", "plan"]);
    }
}

#[test]
fn every_objective_withholds_the_same_and_its_plan_can_be_followed() {
    let model = backlog(3);
    let total = json!({ "kind": "cvar", "alpha": 0.3, "of": "total" });
    for name in [total, robust("l2", "s", 0.2, 0.1), json!({ "kind": "evar", "alpha": 0.5 })] {
        let best = model.solve(&objective(&name), &json!({})).unwrap();
        let plan = best.plan.unwrap();
        assert_close(
            model.evaluate(&objective(&name), &plan).unwrap().value,
            best.value,
            1e-7,
            &name,
        );
        model.simulate(&plan, &json!({ "episodes": 50, "seed": 1 })).unwrap();
        for (state, first) in model.known_from().into_iter().enumerate() {
            for time in 0..3 {
                let mass: f64 = plan.policy(state, time, 0.0).unwrap().iter().sum();
                assert_close(mass, f64::from(time >= first), 1e-9, &name);
            }
        }
    }
}

#[test]
fn the_table_refuses_to_go_further_than_it_was_listed() {
    let table = backlog(4);
    for (change, says) in [
        (json!({ "horizon": 5 }), "at most 4"),
        (json!({ "horizon": null, "discount": 0.9 }), "at most 4"),
        (json!({ "start": { "x=10": 1 } }), "at most 1"),
    ] {
        let mut file = document(&table);
        file.as_object_mut().unwrap().extend(change.as_object().unwrap().clone());
        assert_refused(Model::from_json(&file.to_string()), &["not listed", says]);
    }
    let from_csv = |horizon: usize| {
        Model::from_csv(
            &table.to_csv(),
            &json!({ "discount": 1, "horizon": horizon, "start": "x=0" }),
        )
    };
    assert_refused(from_csv(5), &["not listed", "at most 4"]);
    assert_eq!(from_csv(4).unwrap().known_from(), table.known_from());
    let shorter = changed(&table, json!({ "horizon": 3 }));
    assert_close(optimum(&shorter, &Objective::mean()), value(0, 3), 1e-12, "a shorter horizon");
}
