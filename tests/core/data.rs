//! Logs, counts and intervals, and the guarantee that they give.

use rand::RngExt;
use riskgrad::{Model, Objective, Unseen, json};
use serde_json::Value;

use crate::common::*;

fn guarantee(level: f64, unseen: Unseen) -> Objective {
    Objective::confidence(level, unseen, None).unwrap()
}

fn log(rows: &str, options: Value) -> Model {
    Model::from_log(&format!("state,action,cost,next_state,done\n{rows}"), &options).unwrap()
}

fn with_bounds(original: &Model, width: f64) -> Model {
    let mut fields = document(original);
    for outcome in fields["transitions"].as_array_mut().unwrap() {
        let p = outcome["probability"].as_f64().unwrap();
        (outcome["lower"], outcome["upper"]) =
            (json!((p - width).max(0.0)), json!((p + width).min(1.0)));
    }
    model(&fields)
}

#[test]
fn intervals_around_each_probability_are_a_ball_or_the_mean() {
    let random = &mut seeded(1);
    for round in 0..12 {
        let mut plain = random_model(random);
        if round % 3 == 0 {
            plain = changed(&plain, json!({ "discount": 1, "horizon": 4 }));
        }
        let policy = random_policy(&plain, random);
        for width in [0.0, 0.07, 1.0] {
            let (bounded, ball) =
                (with_bounds(&plain, width), objective(&robust("linf", "sa", width, 0.0)));
            assert_close(
                optimum(&bounded, &Objective::interval()),
                optimum(&plain, &ball),
                1e-8,
                round,
            );
            let [own, other] = [(&bounded, Objective::interval()), (&plain, ball)]
                .map(|(model, goal)| model.evaluate(&goal, &policy).unwrap());
            assert!(
                distance(
                    &own.softmax_gradient.to_rows().concat(),
                    &other.softmax_gradient.to_rows().concat()
                ) < 1e-7
            );
        }
        assert_close(
            optimum(&with_bounds(&plain, 0.0), &Objective::interval()),
            optimum(&plain, &cvar(1.0)),
            1e-8,
            round,
        );
    }
}

#[test]
fn missing_probabilities_come_from_counts_or_bounds() {
    let read = |columns: &str, rows: &str| {
        Model::from_csv(
            &format!("from,action,to,cost,{columns}\n{rows}"),
            &json!({ "discount": 0.9 }),
        )
    };
    let shares = |model: &Model| -> Vec<f64> {
        document(model)["transitions"]
            .as_array()
            .unwrap()
            .iter()
            .map(|each| each["probability"].as_f64().unwrap())
            .collect()
    };
    let counted =
        read("count", "s,a,s,1,1\ns,a,t,1,2\ns,a,s,1,5\ns,b,s,1,0\ns,b,t,1,0\nt,,,0,0").unwrap();
    assert_eq!(shares(&counted), [0.75, 0.25, 0.5, 0.5]);
    assert_eq!(document(&counted)["unexplored"], json!(["t"]));
    let bounded =
        read("lower,upper", "s,a,s,1,0,0.5\ns,a,t,1,0.25,0.75\ns,a,t,1,0.25,0.5").unwrap();
    assert_eq!(shares(&bounded), [0.25, 0.75]);
    assert_eq!(document(&bounded)["transitions"][1]["upper"], 1.0);
    for original in [counted, bounded] {
        assert_eq!(model(&document(&original)).to_json(), original.to_json());
        assert_eq!(
            Model::from_csv(&original.to_csv(), &json!({ "discount": 0.9 })).unwrap().to_json(),
            original.to_json()
        );
    }
    assert_refused(read("lower,upper", "s,a,s,1,0.6,1\ns,a,t,1,0.6,1"), &["\"a\"", "lower", "1.2"]);
    assert_refused(read("lower,upper", "s,a,s,1,0,0.4\ns,a,t,1,0,0.4"), &["upper", "0.8"]);
    assert_refused(read("lower,upper", "s,a,s,1,1,0.5"), &["lower ≤ upper"]);
    assert_refused(
        read("probability,lower,upper", "s,a,s,1,0.9,0,0.8\ns,a,t,1,0.1,0,1"),
        &["0.9", "0.8"],
    );
    assert_refused(read("count", "s,a,s,1,1.5"), &["count", "1.5"]);
    assert_refused(read("probability,count", "s,a,s,1,0.5,1\ns,a,t,1,0.5,"), &["count"]);
    assert_refused(
        example("bandit").solve(&Objective::interval(), &json!({})),
        &["lower", "upper"],
    );
    assert_refused(
        example("bandit").solve(&guarantee(0.9, Unseen::Listed), &json!({})),
        &["count"],
    );
}

#[test]
fn a_log_says_where_episodes_end_and_what_is_unexplored() {
    let model = log(
        "1,none,2,2.0,False\n2,go,1,3,True\n2,go,1,1,TRUE\n2,go,4,,1\n1,none,2,4,0\n4,,,,\n1,none,2,2,",
        json!({ "discount": 0.5 }),
    );
    let fields = document(&model);
    assert_eq!(model.states(), ["1", "2", "3", "4", "end"]);
    assert_eq!(
        (&fields["unexplored"], &fields["start"]),
        (&json!(["4"]), &json!({ "1": 0.5, "2": 0.5 }))
    );
    let steps = fields["transitions"].as_array().unwrap().iter();
    let steps: Vec<_> =
        steps.map(|each| (each["to"].as_str().unwrap(), each["count"].as_f64().unwrap())).collect();
    assert_eq!(steps, [("2", 2.0), ("4", 1.0), ("3", 1.0), ("end", 1.0), ("end", 1.0)]);
    assert!(
        model.notes().concat().contains("line 7")
            && model.notes().concat().contains("follows \"4\"")
    );
    assert_refused(
        Model::from_log("s,a,r,sp,done\n1,a,1,1,perhaps", &json!({ "discount": 0.5 })),
        &["line 2", "perhaps"],
    );
    assert_refused(
        Model::from_csv("s,a,r,sp\n1,a,1,1", &json!({ "discount": 0.5 })),
        &["probability", "log"],
    );
}

#[test]
fn the_counts_of_the_start_are_kept_while_the_start_is_their_shares() {
    let plain = log("a,go,1,b,0\nb,go,1,a,0", json!({ "discount": 0.5, "start": "a" }));
    let counts = json!({ "a": 3.0, "b": 1.0 });
    let counted = changed(&plain, json!({ "start": {}, "startCounts": counts }));
    let fields = document(&counted);
    assert_eq!(
        (&fields["start"], &fields["startCounts"]),
        (&json!({ "a": 0.75, "b": 0.25 }), &counts)
    );
    assert_eq!(model(&fields).to_json(), counted.to_json());
    let stated = changed(&counted, json!({ "start": { "a": 1 } }));
    assert_eq!(stated.to_json(), plain.to_json());
    assert!(stated.notes().concat().contains("startCounts"));
    let mut broken = fields;
    broken["startCounts"]["a"] = json!(2.5);
    assert_refused(Model::from_json(&broken.to_string()), &["startCounts", "\"a\"", "2.5"]);
}

#[test]
fn an_unexplored_state_is_worth_the_worst_cost_for_ever() {
    let rows = "home,stay,3,end,1\nhome,roam,1,wild,0";
    let (roam, listed) =
        ([vec![0.0, 1.0], vec![0.0; 2], vec![0.0; 2]], guarantee(0.9, Unseen::Listed));
    for (discount, horizon, expected) in
        [(0.5, None, 4.0), (1.0, Some(4), 13.0), (1.0, None, f64::INFINITY)]
    {
        let mut options = json!({ "discount": discount, "start": "home" });
        horizon.into_iter().for_each(|horizon: usize| options["horizon"] = json!(horizon));
        let model = log(rows, options);
        assert_close(model.evaluate(&listed, &roam).unwrap().value, expected, 1e-9, discount);
        assert_close(optimum(&model, &listed), 3.0, 1e-9, discount);
        assert_close(optimum(&model, &cvar(1.0)), 1.0, 1e-9, discount);
        assert_eq!(
            optimum(&model, &guarantee(0.9, Unseen::Anywhere)).is_infinite(),
            expected.is_infinite()
        );
    }
    let gains = log("home,roam,-2,wild,0", json!({ "discount": 0.5, "start": "home" }));
    assert_close(optimum(&gains, &listed), -3.0, 1e-9, "a gain counts once");
}

#[test]
fn what_was_never_seen_may_happen_at_the_worst_cost() {
    // Ten tries all ended for nothing. With two states, the other has a chance of at most 1 − 0.05^(1/10).
    let model = log(&"s,go,0,end,1\n".repeat(10), json!({ "discount": 0.5, "start": "s" }));
    let (goal, unseen) = (
        Objective::confidence(0.9, Unseen::Anywhere, Some(7.0)).unwrap(),
        1.0 - 0.05_f64.powf(0.1),
    );
    let found = model.evaluate(&goal, &uniform(&model)).unwrap();
    assert_close(found.value, 7.0 * unseen / (1.0 - 0.5 * unseen), 1e-8, "value");
    assert_close(found.kernel.unwrap()[0], 1.0 - unseen, 1e-8, "kernel");
    assert_eq!(optimum(&model, &guarantee(0.9, Unseen::Listed)), 0.0);
}

#[test]
fn noisy_costs_are_pooled_for_a_guarantee_and_kept_apart_for_a_risk_measure() {
    let options = || json!({ "discount": 0.9, "start": "s" });
    let noisy =
        log("s,go,1,s,0\ns,go,3,s,0\ns,go,10,end,1\ns,go,30,end,1\ns,go,20,end,1", options());
    let clean =
        log("s,go,2,s,0\ns,go,2,s,0\ns,go,20,end,1\ns,go,20,end,1\ns,go,20,end,1", options());
    let listed = guarantee(0.8, Unseen::Listed);
    assert_close(optimum(&noisy, &listed), optimum(&clean, &listed), 1e-9, "guarantee");
    assert!(optimum(&noisy, &cvar(0.2)) > optimum(&clean, &cvar(0.2)) + 5.0);
}

/// A machine that wears in three stages, and rarely fails. The same stages cost the same in every log.
fn machine() -> Model {
    listed(
        0.9,
        &[
            ("new", "run", "new", 0.7, 0.0),
            ("new", "run", "worn", 0.3, 0.0),
            ("new", "mend", "new", 1.0, 4.0),
            ("worn", "run", "worn", 0.69, 1.0),
            ("worn", "run", "bad", 0.3, 1.0),
            ("worn", "run", "new", 0.01, 100.0),
            ("worn", "mend", "new", 1.0, 6.0),
            ("bad", "run", "bad", 0.92, 1.0),
            ("bad", "run", "new", 0.08, 100.0),
            ("bad", "mend", "new", 1.0, 12.0),
        ],
    )
}

/// A log in which each action of `truth` is tried `tries` times.
fn sample(truth: &Model, tries: usize, random: &mut Random) -> Model {
    let (fields, mut rows) = (document(truth), String::new());
    let outcomes = fields["transitions"].as_array().unwrap();
    for action in outcomes.chunk_by(|a, b| (&a["from"], &a["action"]) == (&b["from"], &b["action"]))
    {
        for _ in 0..tries {
            let mut level: f64 = random.random();
            let step = action
                .iter()
                .find(|each| {
                    level -= each["probability"].as_f64().unwrap();
                    level < 0.0
                })
                .unwrap_or(&action[0]);
            rows +=
                &format!("{},{},{},{},0\n", step["from"], step["action"], step["cost"], step["to"])
                    .replace('"', "");
        }
    }
    log(&rows, json!({ "discount": 0.9, "start": "new" }))
}

#[test]
fn the_guarantee_is_kept_as_often_as_its_level_and_tightens_with_data() {
    let (truth, random, mean) = (machine(), &mut seeded(2), cvar(1.0));
    let goal = Objective::confidence(0.8, Unseen::Anywhere, Some(100.0)).unwrap();
    let (mut broken, mut promises) = ([0, 0], Vec::new());
    for (tries, logs) in [(10, 150), (60, 150), (400, 30), (20_000, 2)] {
        let mut promised = 0.0;
        for _ in 0..logs {
            let model = sample(&truth, tries, random);
            assert_eq!(model.states(), truth.states());
            for (count, goal) in broken.iter_mut().zip([&goal, &mean]) {
                let best = model.solve(goal, &json!({})).unwrap();
                *count +=
                    usize::from(truth.evaluate(&mean, &best.policy).unwrap().value > best.value);
            }
            promised += optimum(&model, &goal) / f64::from(logs);
        }
        promises.push(promised);
    }
    // The control is the plain estimate, which promises too much about half of the time.
    assert!(broken[0] <= 332 / 5 && broken[1] > 332 / 3, "{broken:?}");
    assert!(
        promises.is_sorted_by(|a, b| a > b) && promises[3] < 1.1 * optimum(&truth, &mean),
        "{promises:?}"
    );
}

/// The least p at which `count` or more of `tries` have the chance `tail`, by bisection on the sum.
fn lower_end(count: i32, tries: i32, tail: f64) -> f64 {
    let at_least = |p: f64| -> f64 {
        let ways =
            |k: i32| (0..k).map(|at| f64::from(tries - at) / f64::from(at + 1)).product::<f64>();
        (count..=tries).map(|k| ways(k) * p.powi(k) * (1.0 - p).powi(tries - k)).sum()
    };
    (0..50).fold([0.0, 1.0], |[low, high], _| {
        let middle = 0.5 * (low + high);
        if at_least(middle) < tail { [middle, high] } else { [low, middle] }
    })[0]
}

#[test]
fn the_guarantee_is_no_looser_than_plain_clopper_pearson_intervals() {
    let random = &mut seeded(3);
    for round in 0..5 {
        let logged = sample(&machine(), 40, random);
        for (unseen, is_anywhere) in [(Unseen::Listed, false), (Unseen::Anywhere, true)] {
            let mut fields = document(&logged);
            let mut outcomes = fields["transitions"].as_array().unwrap().clone();
            let worst =
                outcomes.iter().map(|each| each["cost"].as_f64().unwrap()).fold(0.0, f64::max);
            for (from, to) in logged
                .states()
                .iter()
                .flat_map(|from| logged.states().iter().map(move |to| (from, to)))
                .filter(|_| is_anywhere)
            {
                for action in logged.actions() {
                    if !outcomes.iter().any(|each| {
                        each["from"] == **from && each["action"] == **action && each["to"] == **to
                    }) {
                        outcomes.push(json!({ "from": from, "action": action, "to": to, "cost": worst, "count": 0, "probability": 0 }));
                    }
                }
            }
            let tail = 0.025 / outcomes.len() as f64;
            for outcome in &mut outcomes {
                let count = outcome["count"].as_f64().unwrap() as i32;
                (outcome["lower"], outcome["upper"]) = (
                    json!(lower_end(count, 40, tail)),
                    json!(1.0 - lower_end(40 - count, 40, tail)),
                );
            }
            fields["transitions"] = json!(outcomes);
            let (plain, own) = (
                optimum(&model(&fields), &Objective::interval()),
                optimum(&logged, &guarantee(0.95, unseen)),
            );
            assert!(
                own <= plain + 1e-7 && (!is_anywhere || own >= plain - 1e-6),
                "{round}: {own} for {plain}"
            );
        }
    }
}

#[test]
fn a_guarantee_works_wherever_a_ball_does() {
    let logged = sample(&machine(), 200, &mut seeded(4));
    let goal = guarantee(0.9, Unseen::Anywhere);
    let end = train(&logged, &goal, json!({ "algorithm": "projected-gradient" }), 300);
    assert_close(end.value, optimum(&logged, &goal), 1e-6, "descent");
    assert!(logged.certify(&goal, &uniform(&logged), &json!({})).unwrap().gap > 0.1);
    assert_refused(
        logged.train(&goal, &json!({ "algorithm": "double-loop" })),
        &["confidence", "projected-gradient"],
    );
    let long = changed(&logged, json!({ "horizon": 300 }));
    assert_close(optimum(&long, &goal), optimum(&logged, &goal), 1e-8, "a long horizon");

    let rows =
        ["s,try,1,s,0\n".repeat(30), "s,try,1,end,1\n".repeat(50), "s,pay,9,end,1\n".repeat(40)]
            .concat();
    let [near, limit] = [1.0 - 1e-9, 1.0]
        .map(|discount| optimum(&log(&rows, json!({ "discount": discount, "start": "s" })), &goal));
    assert_close(limit, near, 1e-6, "discount 1");
}
