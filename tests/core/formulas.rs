//! Models from formulas and the textbooks' examples, against the books and against plain recursions.

use riskgrad::{ExampleOptions, Model, Objective, Solution, json};
use serde_json::Value;

use crate::common::{assert_close, objective, pairs};

const INVENTORY: &str = include_str!("../fixtures/formulas-2.json");

fn best(model: &Model, objective: &Objective) -> Solution {
    model.solve(objective, &json!({})).unwrap()
}

fn least_mean(name: &str, options: &Value) -> f64 {
    best(&Model::example(name, options).unwrap(), &Objective::mean()).value
}

#[test]
fn the_classic_problems_have_their_reference_optima() {
    let all: Vec<Value> = serde_json::from_str(include_str!("../reference/classics.json")).unwrap();
    for problem in all {
        let model = Model::from_json(&problem["model"].to_string()).unwrap();
        for case in problem["cases"].as_array().unwrap() {
            let found = best(&model, &objective(&case["objective"])).value;
            let name = json!([problem["model"]["name"], case["objective"]]);
            assert_close(found, case["optimum"].as_f64().unwrap(), 1e-8, &name);
        }
    }
}

#[test]
fn the_new_examples_are_the_classic_problems() {
    let five_steps = ExampleOptions::new().parameter("steps", 5.0);
    for (name, options, optimum) in [
        ("car-rental", &json!({}), -421.4140633965118),
        ("taxicab", &json!({}), -13.344537815075967),
        ("american-put", &five_steps, -4.488458534725913),
        ("seasons", &json!({}), -247.18915625049658),
        ("retirement", &json!({}), 0.13408142822080585),
    ] {
        assert_close(least_mean(name, options), optimum, 1e-8, name);
    }
    assert!(!Model::example("taxicab", &json!({ "horizon": 3 })).unwrap().is_average());
}

/// The inventory's values at time 0, by backward induction on its definition.
fn inventory_values(p: f64) -> Vec<f64> {
    let mut demand = vec![1.0];
    for _ in 0..15 {
        let (fewer, more) = ([&demand[..], &[0.0]].concat(), [&[0.0], &demand[..]].concat());
        demand = fewer.iter().zip(more).map(|(fewer, more)| (1.0 - p) * fewer + p * more).collect();
    }
    (0..12).fold((0..=30).map(|stock| -f64::from(stock)).collect(), |later: Vec<f64>, _| {
        let cost = |stock: usize, shelf: usize| {
            let after = demand.iter().enumerate().map(|(wanted, share)| {
                let left = shelf.saturating_sub(wanted);
                share * ((left + 10 * wanted.saturating_sub(shelf)) as f64 + later[left])
            });
            (5 * usize::from(shelf > stock) + 2 * (shelf - stock)) as f64 + after.sum::<f64>()
        };
        let least = |stock| (stock..=30).map(|shelf| cost(stock, shelf)).fold(f64::MAX, f64::min);
        (0..=30).map(least).collect()
    })
}

#[test]
fn the_inventory_matches_its_recursion_and_orders_by_an_s_s_rule() {
    for p in [0.4, 0.75] {
        let model = Model::from_json_with(INVENTORY, &[("p", p)]).unwrap();
        let example =
            Model::example("seasonal-inventory", &ExampleOptions::new().parameter("p", p));
        let expanded = Model::from_json(&model.to_json()).unwrap();
        for model in [model, example.unwrap(), expanded] {
            let Solution { values, plan, .. } = best(&model, &Objective::mean());
            assert!(pairs(&values, &inventory_values(p)).all(|(a, b)| (a - b).abs() < 1e-9));
            let plan = plan.unwrap();
            for time in 0..12 {
                let row = |stock| plan.policy(stock, time, 0.0).unwrap();
                let order = |stock| row(stock).iter().position(|&share| share == 1.0).unwrap();
                let low = (0..=30).position(|stock| order(stock) == 0).unwrap();
                assert!((0..=30).all(|at| order(at) == if at < low { order(0) - at } else { 0 }));
            }
        }
    }
}

#[test]
fn a_walk_without_bounds_has_its_exact_value_within_a_horizon() {
    // After n fair steps the mean square of the position is n.
    let walk = json!({
        "format": "riskgrad-model", "version": 2, "discount": 0.5, "horizon": 9,
        "system": {
            "start": { "x": 0 },
            "actions": { "wait": [0, 0] },
            "noise": { "step": "choice(-1, 0.5, 1, 0.5)" },
            "next": { "x": "x + step" },
            "finalCost": "x^2",
        },
    });
    let model = Model::from_json(&walk.to_string()).unwrap();
    assert_eq!(model.states().len(), 19);
    assert!((best(&model, &Objective::mean()).value - 9.0 / 512.0).abs() < 1e-12);
}

#[test]
fn a_parameter_or_a_key_that_is_amiss_is_named() {
    let with = |name, value| Model::from_json_with(INVENTORY, &[(name, value)]);
    let twice = INVENTORY.replace(r#""stock": "0""#, r#""stock": "0", "stock": "1""#);
    let plain = Model::example("bandit", &json!({})).unwrap().to_json();
    for (read, says) in [
        (with("q", 1.0), r#"no parameter "q"; it has room, p"#),
        (with("p", f64::NAN), "parameters.p must be a finite number"),
        (Model::from_json(&twice), r#""stock" is given twice"#),
        (Model::from_json(&INVENTORY.replace("finalCost", "final")), r#"no field "final""#),
        (Model::from_json_with(&plain, &[("p", 1.0)]), "has no formulas"),
    ] {
        let message = read.unwrap_err().to_string();
        assert!(message.contains(says), "{message}");
    }
}

#[test]
fn the_betting_game_has_its_known_optima() {
    let game = Model::example("betting", &json!({})).unwrap();
    assert!((best(&game, &Objective::mean()).value - 58.3814).abs() < 5e-5);
    assert!((best(&game, &Objective::cvar(0.2).unwrap()).value - 95.0).abs() < 1e-9);
}

#[test]
fn the_problems_without_discounting_have_their_books_answers() {
    let gambler = Model::example("gambler", &json!({})).unwrap();
    let values = best(&gambler, &Objective::mean()).values;
    for (capital, wins) in [(25, 0.16), (50, 0.4), (75, 0.64)] {
        assert_eq!(gambler.states()[capital], format!("capital={capital}"));
        assert!((values[capital] + wins).abs() < 1e-8);
    }
    for (name, reward) in
        [("four-by-three", 0.7053), ("secretary", 0.3842), ("frozen-lake", 14.0 / 17.0)]
    {
        assert!((least_mean(name, &json!({})) + reward).abs() < 5e-5, "{name}");
    }
    // Gymnasium's larger lake can be crossed for certain, by keeping to its edges.
    assert!((least_mean("frozen-lake", &ExampleOptions::new().size(8)) + 1.0).abs() < 1e-6);
}

#[test]
fn the_queue_is_served_fast_once_it_is_long() {
    let queue = Model::example("queue", &json!({})).unwrap();
    let policy = best(&queue, &Objective::mean()).policy.to_rows();
    let fast: Vec<f64> = policy.iter().map(|row| row[1]).collect();
    assert_eq!(queue.actions(), ["slow", "fast"]);
    assert!(fast.is_sorted() && (fast[0], fast[20]) == (0.0, 1.0), "{fast:?}");
}

#[test]
fn a_grid_is_written_in_the_current_version_and_reads_back() {
    for name in ["cliffwalk", "four-by-three", "frozen-lake"] {
        let text = Model::example(name, &json!({ "discount": 0.9 })).unwrap().to_json();
        assert_eq!(Model::from_json(&text).unwrap().to_json(), text);
        assert_eq!(serde_json::from_str::<Value>(&text).unwrap()["version"], 3);
    }
}
