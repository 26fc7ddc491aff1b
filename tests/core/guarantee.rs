//! The guarantee that counts give. `tests/api/guarantee.test.js` tries to break it with whole logs.

use rand::RngExt;
use riskgrad::{Model, Objective, Unseen, json};
use serde_json::Value;

use crate::common::*;
use crate::data::{guarantee, log};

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

fn counted(rows: &str, options: Value) -> Model {
    Model::from_csv(&format!("from,action,to,cost,count\n{rows}"), &options).unwrap()
}

fn with_worst(unseen: Unseen, worst_cost: f64) -> Objective {
    Objective::confidence(0.95, unseen, Some(worst_cost)).unwrap()
}

#[test]
fn what_was_never_seen_may_happen_at_the_worst_cost() {
    // Ten tries all end for nothing in one log of twenty if each has this chance to cost 7 and go on.
    let model = counted("s,go,end,0,10", json!({ "discount": 0.5, "start": "s" }));
    let chance = 1.0 - 0.05_f64.powf(0.1);
    let found = model.evaluate(&with_worst(Unseen::Anywhere, 7.0), &uniform(&model)).unwrap();
    assert!(found.value > 7.0 * chance / (1.0 - 0.5 * chance) && found.value < 7.0);
    assert!((0.3..1.0 - chance).contains(&found.kernel.unwrap()[0]));
    assert_eq!(optimum(&model, &with_worst(Unseen::Listed, 7.0)), 0.0);
}

#[test]
fn a_declared_cost_and_the_worst_cost_count_where_every_successor_was_seen() {
    // A thousand tries miss an outcome of this chance in one log of twenty.
    let (missed, options) = (1.0 - 0.05_f64.powf(1e-3), json!({ "discount": 0.5 }));
    let plain = counted("s,go,s,1,1000", options.clone());
    let declared = counted("s,go,s,1,1000\ns,go,s,1e4,0", options);
    for (model, goal) in [
        (&plain, with_worst(Unseen::Anywhere, 1e4)),
        (&declared, guarantee(0.95, Unseen::Listed)),
        (&declared, guarantee(0.95, Unseen::Anywhere)),
        (&declared, with_worst(Unseen::Anywhere, 1.0)),
    ] {
        let least = 2.0 * (1.0 + missed * 9999.0);
        assert!((least..3.0 * least).contains(&optimum(model, &goal)), "{}", optimum(model, &goal));
    }
    assert_close(optimum(&plain, &guarantee(0.95, Unseen::Listed)), 2.0, 1e-9, "exact costs");
}

#[test]
fn noise_in_the_costs_raises_a_guarantee() {
    let value = |rows| {
        optimum(
            &counted(rows, json!({ "discount": 0.9, "start": "s" })),
            &with_worst(Unseen::Anywhere, 10.0),
        )
    };
    let [clean, noisy] = ["s,go,end,5,10000", "s,go,end,0,5000\ns,go,end,10,5000"].map(value);
    // The standard error of the noisy mean is 0.05.
    assert!(clean < 5.02 && (5.0 + 1.65 * 0.05..5.25).contains(&noisy), "{clean} and {noisy}");
}

#[test]
fn a_cost_that_its_successor_makes_up_for_adds_no_doubt() {
    let rows = "s,go,end,10,50000\ns,go,late,0,50000\nlate,pay,end,10,50000";
    let model = counted(rows, json!({ "discount": 1, "start": "s" }));
    // Bounds on the mean cost and on the chances, taken apart, would add about 0.15.
    assert!((10.0..10.01).contains(&optimum(&model, &guarantee(0.95, Unseen::Anywhere))));
}

#[test]
fn an_estimated_start_is_bounded_too() {
    let rows = "good,go,end,0,80\nbad,go,end,100,20";
    let known = counted(rows, json!({ "discount": 0.9, "start": { "good": 0.8, "bad": 0.2 } }));
    let estimated = changed(&known, json!({ "startCounts": { "good": 80, "bad": 20 } }));
    let goal = guarantee(0.95, Unseen::Listed);
    assert_close(optimum(&known, &goal), 20.0, 1e-9, "known");
    // Twenty or fewer of a hundred are seen in one log of twenty if the chance is 0.277.
    let promise = optimum(&estimated, &goal);
    assert!((27.7..42.0).contains(&promise), "{promise}");
    let found = estimated.evaluate(&goal, &uniform(&estimated)).unwrap();
    assert_close(found.value, promise, 1e-9, "evaluate");
    assert_close(found.occupancy[0], 1.0 - promise / 100.0, 1e-9, "occupancy");
    let run = train(&estimated, &goal, json!({ "algorithm": "projected-gradient" }), 1);
    assert_close(run.value, promise, 1e-9, "train");
    assert_close(optimum(&estimated, &cvar(1.0)), 20.0, 1e-9, "mean");
}

#[test]
fn anywhere_has_no_limit_on_size() {
    // A ring has the same values at any length, but for the share of each row.
    let ring = |states: usize| {
        let rows: String =
            (0..states).map(|at| format!("{at},go,{},1,500\n", (at + 1) % states)).collect();
        counted(&format!("{rows}pit,go,pit,5,500"), json!({ "discount": 0.9, "start": "0" }))
    };
    let (large, goal) = (ring(20_000), guarantee(0.95, Unseen::Anywhere));
    let [few, many] = [optimum(&ring(3), &goal), optimum(&large, &goal)];
    assert!(12.0 < few && few < many && many < 30.0, "{few} and {many}");
    let run = train(&large, &goal, json!({ "algorithm": "projected-gradient" }), 1);
    assert_close(run.value, many, 1e-8, "train");
}

#[test]
fn a_log_that_promises_nothing_says_why() {
    let why = |rows: &str, discount: f64, unseen| {
        let model = counted(rows, json!({ "discount": discount, "start": "0" }));
        model
            .solve(&guarantee(0.95, unseen), &json!({}))
            .unwrap()
            .promises_nothing
            .unwrap_or_default()
    };
    let pair =
        |tries: u32, [low, high]: [i32; 2]| format!("0,go,1,{low},{tries}\n1,go,0,{high},{tries}");
    for costs in [[0, 9], [-9, -1]] {
        assert!(why(&pair(1, costs), 0.9, Unseen::Anywhere).contains("too few"));
        assert_eq!(why(&pair(100, costs), 0.9, Unseen::Anywhere), "");
    }
    assert!(why(&pair(100, [3, 3]), 0.9, Unseen::Anywhere).contains("Even as estimated"));
    assert!(why(&pair(100, [0, 9]), 1.0, Unseen::Anywhere).contains("never ends"));
    // A single sure gain is all that an episode is promised if it might end at once.
    assert!(why("0,go,0,-1,1\n0,go,1,-1,0", 0.9, Unseen::Anywhere).contains("too few"));
    assert_eq!(why("0,go,0,-1,900\n0,go,1,-1,9", 0.9, Unseen::Anywhere), "");

    let walk = counted(
        "0,go,0,1,5000\n0,go,lost,1,1\nlost,,,0,0\n1,go,0,9,5000",
        json!({ "discount": 0.9 }),
    );
    let walk = changed(&walk, json!({ "start": {}, "startCounts": { "0": 1 } }));
    let found = walk
        .solve(&guarantee(0.95, Unseen::Anywhere), &json!({}))
        .unwrap()
        .promises_nothing
        .unwrap();
    assert!(
        found.contains("Too few episodes were recorded (1)") && found.contains("follows \"lost\"")
    );

    let raw: String = (0..50).map(|at| format!("{at},go,{},{},1\n", at + 1, at % 7)).collect();
    for unseen in [Unseen::Anywhere, Unseen::Listed] {
        assert!(
            why(&raw, 0.9, unseen)
                .starts_with("This log promises nothing. Nearly every state occurs once (50 of 50")
        );
    }
    assert!(counted(&raw, json!({ "discount": 0.9 })).notes().concat().contains("occurs once"));
    assert_eq!(why(&format!("{raw}0,stay,0,0,5000"), 0.9, Unseen::Anywhere), "");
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
