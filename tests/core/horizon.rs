//! Horizons, against the unrolled model and the discounted limit.

use riskgrad::{Model, Objective, json};
use serde_json::{Map, Value};

use crate::common::*;

/// A random model with a horizon, final costs and state costs.
fn timed_model(random: &mut Random, horizon: usize, discount: f64) -> Model {
    let plain = random_model(random);
    let mut costs = || -> Map<String, Value> {
        let numbers = distribution(plain.states().len(), random);
        plain.states().iter().cloned().zip(numbers.iter().map(|x| json!(9.0 * x - 1.0))).collect()
    };
    let (finals, own) = (costs(), costs());
    let fields = json!({ "horizon": horizon, "discount": discount, "finalCosts": finals, "stateCosts": own });
    changed(&plain, fields)
}

/// The model with a copy of each state for each time, and no horizon.
fn unrolled(timed: &Model) -> Model {
    let (given, horizon) = (document(timed), timed.horizon().unwrap());
    let at = |state: &Value, time: usize| format!("{}@{time}", state.as_str().unwrap());
    let (mut states, mut costs, mut transitions) = (Vec::new(), Map::new(), Vec::new());
    let outcomes = given["transitions"].as_array().unwrap();
    for time in 0..=horizon {
        for state in given["states"].as_array().unwrap() {
            let is_cut = time == horizon && outcomes.iter().any(|each| &each["from"] == state);
            let cost =
                &given[if is_cut { "finalCosts" } else { "stateCosts" }][state.as_str().unwrap()];
            costs.insert(at(state, time), cost.clone());
            states.push(at(state, time));
        }
        for outcome in outcomes.iter().filter(|_| time < horizon) {
            let mut copy = outcome.clone();
            copy["from"] = at(&outcome["from"], time).into();
            copy["to"] = at(&outcome["to"], time + 1).into();
            transitions.push(copy);
        }
    }
    model(&json!({
        "format": "riskgrad-model", "version": 1, "discount": given["discount"], "start": { &states[0]: 1 },
        "states": states, "actions": given["actions"], "stateCosts": costs, "transitions": transitions,
    }))
}

#[test]
fn a_horizon_equals_the_unrolled_model() {
    let mut random = seeded(1);
    for horizon in [1, 2, 5] {
        let timed = timed_model(&mut random, horizon, 0.9);
        let (long, states) = (unrolled(&timed), timed.states().len());
        let policy = random_policy(&timed, &mut random);
        let mut repeated: PolicyRows =
            policy.iter().cycle().take(states * horizon).cloned().collect();
        repeated.resize(long.states().len(), vec![0.0; timed.actions().len()]);
        for name in all_objectives(0.37, 0.2) {
            let goal = objective(&name);
            let [best, long_best] =
                [&timed, &long].map(|each| each.solve(&goal, &json!({})).unwrap());
            let (found, long_found) =
                (timed.evaluate(&goal, &policy).unwrap(), long.evaluate(&goal, &repeated).unwrap());
            let attained = timed.evaluate(&goal, best.plan.as_ref().unwrap()).unwrap();
            assert!(best.converged && found.converged, "{name}");
            for state in 0..states {
                assert_close(best.values[state], long_best.values[state], 1e-8, &name);
                assert_close(attained.values[state], best.values[state], 1e-8, &name);
                assert_close(found.values[state], long_found.values[state], 1e-9, &name);
                let sum = |entry: &dyn Fn(usize) -> f64| {
                    (0..horizon).map(|t| entry(t * states + state)).sum()
                };
                for action in 0..timed.actions().len() {
                    let expected = sum(&|row| long_found.softmax_gradient[[row, action]]);
                    assert_close(found.softmax_gradient[[state, action]], expected, 1e-7, &name);
                    let (own, other) = (&best.action_values, &long_best.action_values);
                    assert_close(own[[state, action]], other[[state, action]], 1e-8, &name);
                }
            }
        }
    }
}

#[test]
fn a_long_horizon_approaches_the_discounted_answer() {
    // The larger model takes the sweeps that skip actions.
    for endless in [garnet(8, 1), garnet(120, 2)] {
        let timed = changed(&endless, json!({ "horizon": 250 }));
        for name in [measures(0.3), vec![robust("l1", "sa", 0.2, 0.0)]].concat().iter().step_by(2) {
            let goal = objective(name);
            assert_close(optimum(&timed, &goal), optimum(&endless, &goal), 1e-8, name);
        }
    }
}

#[test]
fn the_sweeps_that_skip_actions_and_periods_keep_their_bound() {
    let grid = Model::example("cliffwalk", &json!({ "rows": 8, "columns": 14 })).unwrap();
    for (plain, discount) in [(garnet(120, 3), 1.0), (garnet(120, 4), 0.9), (grid, 1.0)] {
        let timed = changed(&plain, json!({ "horizon": 80, "discount": discount }));
        for goal in [Objective::mean(), cvar(0.6)] {
            // No quick sweep can prove the second tolerance, so that solve looks at every action.
            let [quick, full] =
                [1e-4, 1e-300].map(|it| timed.solve(&goal, &json!({ "tolerance": it })).unwrap());
            let attained = timed.evaluate(&goal, quick.plan.as_ref().unwrap()).unwrap();
            assert!(quick.converged);
            for (state, value) in quick.values.iter().enumerate() {
                assert!((value - full.values[state]).abs() <= quick.error_bound + full.error_bound);
                assert!(
                    (value - attained.values[state]).abs()
                        <= quick.error_bound + attained.error_bound
                );
            }
        }
    }
}

#[test]
fn large_values_over_a_long_horizon_are_still_proven() {
    let timed = changed(
        &listed(0.5, &[("s", "a", "s", 1.0, 0.1)]),
        json!({ "horizon": 20_000, "discount": 1 }),
    );
    let best = timed.solve(&cvar(0.5), &json!({})).unwrap();
    assert!(
        best.converged && (best.value - 2000.0).abs() <= best.error_bound,
        "{}",
        best.error_bound
    );
}

#[test]
fn sampled_episodes_follow_the_plan_and_pay_the_final_cost() {
    let timed = timed_model(&mut seeded(5), 4, 1.0);
    let plan =
        timed.solve(&objective(&robust("l1", "s", 0.3, 0.5)), &json!({})).unwrap().plan.unwrap();
    let sampled = timed.simulate(&plan, &json!({ "episodes": 40_000, "seed": 1 })).unwrap();
    let mean = sampled.costs.iter().sum::<f64>() / 40_000.0;
    assert_close(mean, timed.evaluate(&Objective::mean(), &plan).unwrap().value, 0.02, "mean");
    assert_eq!((sampled.truncated, sampled.horizon), (0, 4));
    assert!(timed.simulate(&plan, &json!({ "horizon": 1 })).unwrap().truncated > 0);
}

#[test]
fn a_plan_is_refused_where_it_cannot_be_followed() {
    let timed =
        |outcomes: &[_], horizon| changed(&listed(0.9, outcomes), json!({ "horizon": horizon }));
    let (cheap, dear, other) =
        (("s", "a", "t", 1.0, 0.0), ("s", "b", "t", 1.0, 1.0), ("t", "b", "s", 1.0, 0.0));
    let plan =
        timed(&[cheap, dear], 3).solve(&Objective::mean(), &json!({})).unwrap().plan.unwrap();
    let follow = |model: Model| model.evaluate(&Objective::mean(), &plan);
    assert_refused(follow(timed(&[cheap, dear], 4)), &["horizon 3", "4"]);
    assert_refused(follow(timed(&[cheap], 3)), &["2 actions"]);
    assert_refused(follow(timed(&[cheap, other], 3)), &["state \"t\"", "time 1"]);
    assert_refused(plan.policy(0, 3, 0.0), &["time", "3"]);
    assert_refused(
        timed(&[cheap, dear], 3).certify(&Objective::mean(), &plan, &json!({})),
        &["stationary"],
    );
}

#[test]
fn a_horizon_and_final_costs_are_written_and_read() {
    let plain = example("machine");
    let state = &plain.states()[0];
    for fields in
        [json!({ "discount": 1 }), json!({ "horizon": 3 }), json!({ "finalCosts": { state: 2 } })]
    {
        let newer = changed(&plain, fields);
        assert_eq!(model(&document(&newer)).to_json(), newer.to_json());
    }
    let read = |field: &str, value: Value| {
        let mut given = document(&plain);
        given[field] = value;
        Model::from_json(&given.to_string())
    };
    for horizon in [json!(0), json!(2.5), json!("3"), json!(-1)] {
        assert_refused(read("horizon", horizon), &["horizon", "whole number"]);
    }
    assert_refused(read("horizon", json!(1e12)), &["horizon", "limit"]);
    assert_refused(read("finalCosts", json!({ "nowhere": 1 })), &["finalCosts", "nowhere"]);
    assert_refused(read("start", json!([1])), &["start", "entry for each"]);
    let mut last = vec![0; plain.states().len() - 1];
    last.push(1);
    let start = document(&read("start", json!(last)).unwrap())["start"].clone();
    assert_eq!(start, json!({ plain.states().last().unwrap(): 1.0 }));
}
