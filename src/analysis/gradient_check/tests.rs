use serde_json::json;

use super::Standing::{Agrees, Coarse, Differs, Unsettled, Zero};
use super::*;
use crate::mdp::{random_policy, seeded};

type Rows = Vec<Vec<f64>>;

fn cvar(alpha: f64) -> Objective {
    Objective::new(&json!({ "kind": "cvar", "alpha": alpha })).unwrap()
}

fn map(rows: &Rows, change: impl Fn(usize, f64) -> f64) -> Rows {
    let rows = rows.iter().enumerate();
    rows.map(|(state, row)| row.iter().map(|&entry| change(state, entry)).collect()).collect()
}

fn in_full(rows: &Rows) -> Printed {
    Printed { values: rows.clone(), rounding: None }
}

fn to_decimals(rows: &Rows, decimals: i32) -> Printed {
    let scale = 10_f64.powi(decimals);
    let values = map(rows, |_, entry| (entry * scale).round() / scale);
    Printed { values, rounding: Some(map(rows, |_, _| 0.5 / scale)) }
}

fn in_logits(model: &Model, objective: &Objective, policy: &Rows) -> Rows {
    model.evaluate(objective, policy).unwrap().softmax_gradient.to_rows()
}

fn garnet(states: usize, actions: usize) -> Model {
    let options = json!({ "states": states, "actions": actions, "discount": 0.9 });
    Model::example("garnet", &options).unwrap()
}

/// How a row in the logits stands in the bandit, at the chance `theta` of the risky arm.
fn in_bandit(theta: f64, row: [f64; 2], decimals: i32) -> Standing {
    let table = |row: [f64; 2]| [row, [0.0; 2], [0.0; 2], [0.0; 2]].map(Vec::from).to_vec();
    let (policy, given) =
        (in_full(&table([theta, 1.0 - theta])), to_decimals(&table(row), decimals));
    let bandit = Model::example("bandit", &json!({})).unwrap();
    bandit.check_gradient(&cvar(0.5), &policy, &given, true).unwrap().standings[0]
}

/// Twenty states in a row. Swimming left is sure and pays a little, and the far right pays a lot.
fn river_swim() -> Model {
    let mut csv = String::from("from,action,to,probability,cost\n");
    for state in 1..=20 {
        let (left, right) = ((state - 1).max(1), (state + 1).min(20));
        let prize = if state == 20 { -90 } else { 0 };
        csv += &format!("{state},left,{left},1,-5\n{state},right,{left},0.15,0\n");
        csv += &format!("{state},right,{state},0.3,0\n{state},right,{right},0.55,{prize}\n");
    }
    Model::from_csv(&csv, &json!({ "discount": 0.9, "start": "1" })).unwrap()
}

#[test]
fn a_row_is_judged_to_its_digits() {
    // Left of the peak the slope in the logit is 0.9 · 0.2 · θ (1 − θ), here 0.04455.
    assert_eq!(in_bandit(0.55, [0.0446, -0.0446], 4), Agrees);
    assert_eq!(in_bandit(0.55, [0.0448, -0.0448], 4), Differs);
    assert_eq!(in_bandit(0.55, [0.0446, -0.0446], 8), Differs);
    assert_eq!(in_bandit(0.55, [0.0, 0.0], 1), Coarse);
    assert_eq!(in_bandit(0.55, [0.0, 0.0], 4), Differs);
    assert_eq!(in_bandit(1e-8, [0.0, 0.0], 4), Coarse);
}

#[test]
fn either_side_of_a_kink_is_right() {
    // At θ = 0.625 the slope in θ turns from 0.9 · 0.2 to −0.9 · 0.6.
    let at_kink = |slope: f64| {
        let slope = 0.9 * slope * 0.625 * 0.375;
        in_bandit(0.625, [slope, -slope], 6)
    };
    assert_eq!([at_kink(0.2), at_kink(-0.6)], [Agrees; 2]);
    assert_eq!([at_kink(-0.2), at_kink(0.21), at_kink(-0.61)], [Unsettled, Differs, Differs]);
    assert_eq!(in_bandit(0.625, [0.04, 0.04], 6), Differs);
    let beyond = 0.9 * 0.2 * 0.626 * 0.374;
    assert_eq!(in_bandit(0.626, [beyond, -beyond], 6), Differs);
}

#[test]
fn a_rarely_visited_state_counts_like_any_other() {
    let (model, policy) = (river_swim(), vec![vec![0.5; 2]; 20]);
    let exact = in_logits(&model, &cvar(1.0), &policy);
    let check = |given| model.check_gradient(&cvar(1.0), &in_full(&policy), &given, true).unwrap();
    assert_eq!(check(in_full(&exact)).standings, [Agrees; 20]);
    let found = check(in_full(&map(&exact, |state, x| if state < 9 { x } else { -x })));
    assert!(found.cosine > 0.9999);
    assert_eq!(found.standings, [[Agrees; 9].as_slice(), &[Differs; 11]].concat());
    assert!(found.diagnosis.unwrap().contains("sign is reversed"));
    let printed = check(to_decimals(&exact, 4)).standings;
    assert!(printed[0] == Agrees && printed[17] == Coarse && !printed.contains(&Differs));
}

#[test]
fn a_rounded_policy_never_fails_its_own_gradient() {
    let robust = |distance, tau| json!({ "kind": "robust", "distance": distance, "rectangular": "s", "radius": 0.2, "tau": tau });
    let objectives = [
        json!({ "kind": "mean" }),
        json!({ "kind": "cvar", "alpha": 0.3 }),
        json!({ "kind": "evar", "alpha": 0.5 }),
        robust("l1", 0.0),
        robust("kl", 0.1),
    ];
    let mut random = seeded(1);
    for (model, description) in [garnet(6, 3), garnet(4, 2), river_swim()]
        .iter()
        .flat_map(|m| objectives.iter().map(move |o| (m, o)))
    {
        let objective = Objective::new(description).unwrap();
        for trial in 0..8 {
            let policy = model.tabulate(&random_policy(&model.choices, &mut random)).to_rows();
            let (found, softmax) = (model.evaluate(&objective, &policy).unwrap(), trial % 2 == 0);
            let exact = if softmax { found.softmax_gradient } else { found.gradient }.to_rows();
            let check = |given: &Rows| {
                let (policy, given) = (to_decimals(&policy, 4), to_decimals(given, 2 + trial));
                model.check_gradient(&objective, &policy, &given, softmax).unwrap().standings
            };
            assert!(!check(&exact).contains(&Differs), "{description}, trial {trial}");
            let short = (to_decimals(&policy, 2), in_full(&exact));
            let found = model.check_gradient(&objective, &short.0, &short.1, softmax).unwrap();
            assert!(!found.standings.contains(&Differs), "{description}, trial {trial}");
            // On a plateau the gradient is 0, and so is any multiple of it.
            let slopes = in_logits(model, &objective, &policy).concat();
            let is_caught = check(&map(&exact, |_, x| 1.2 * x)).contains(&Differs);
            assert_eq!(is_caught, size(slopes) > 1e-12, "{description}, trial {trial}");
        }
    }
}

#[test]
fn a_policy_may_miss_a_sum_of_1_by_its_rounding() {
    let (model, thirds) = (garnet(4, 3), vec![vec![1.0 / 3.0; 3]; 4]);
    let exact = in_logits(&model, &cvar(1.0), &thirds);
    let check = |policy: &Rows, decimals, given: &Rows| {
        model.check_gradient(&cvar(1.0), &to_decimals(policy, decimals), &in_full(given), true)
    };
    assert_eq!(check(&thirds, 4, &exact).unwrap().standings, [Agrees; 4]);
    let refusal = check(&map(&thirds, |_, _| 0.333), 4, &exact).err().unwrap().to_string();
    assert!(refusal.contains("0.999"), "{refusal}");
    assert!(check(&map(&thirds, |_, _| 0.0), 0, &exact).is_err());
    assert!(check(&thirds[1..].to_vec(), 4, &exact).is_err());
}

#[test]
fn a_policy_of_two_decimals_confirms_only_its_own_gradient() {
    let (model, typed) = (garnet(4, 3), vec![vec![0.2, 0.3, 0.5]; 4]);
    let exact = in_logits(&model, &cvar(1.0), &typed);
    let check = |decimals, factor: f64| {
        let (policy, given) = (to_decimals(&typed, decimals), map(&exact, |_, x| factor * x));
        model.check_gradient(&cvar(1.0), &policy, &in_full(&given), true).unwrap().standings
    };
    assert_eq!(check(2, 1.0), [Agrees; 4]);
    assert_eq!(check(2, 1.01), [Unsettled; 4]);
    assert_eq!(check(5, 1.01), [Differs; 4]);
    assert!(check(2, 1.5).contains(&Differs));
}

#[test]
fn a_slip_is_named_from_four_decimals_too() {
    let (model, policy) = (garnet(3, 2), vec![vec![0.45, 0.55]; 3]);
    let gradient =
        |alpha, factor| map(&in_logits(&model, &cvar(alpha), &policy), |_, x| factor * x);
    for (given, verdict) in [
        (gradient(0.5, -1.0), "sign reversed"),
        (gradient(0.5, 0.1), "should not be normalised"),
        (gradient(0.5, 0.5), "divided by α"),
        (gradient(0.5, 3.0), "exact gradient, times"),
        (gradient(1.0, 1.0), "no risk in it"),
        (model.evaluate(&cvar(0.5), &policy).unwrap().gradient.to_rows(), "not the logits"),
    ] {
        for given in [in_full(&given), to_decimals(&given, 4)] {
            let found = model.check_gradient(&cvar(0.5), &in_full(&policy), &given, true).unwrap();
            assert!(found.diagnosis.is_some_and(|text| text.contains(verdict)), "{verdict}");
        }
    }
}

#[test]
fn a_kink_is_blamed_only_where_there_is_a_choice() {
    let check = |rows: &str, policy: Rows| {
        let text = format!("from,action,to,probability,cost\n{rows}");
        let model = Model::from_csv(&text, &json!({ "discount": 0.9, "start": "s" })).unwrap();
        let zeros = in_full(&map(&policy, |_, _| 0.0));
        model.check_gradient(&cvar(0.5), &in_full(&policy), &zeros, true).unwrap()
    };
    assert_eq!(check("s,a,s,1,0\ns,b,s,1,1", vec![vec![0.5, 0.5]]).kink.unwrap(), "s");
    let forced = check("s,a,s,0.5,0\ns,a,s,0.5,1", vec![vec![1.0]]);
    assert_eq!((forced.kink, forced.standings), (None, vec![Zero]));
}
