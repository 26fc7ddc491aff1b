//! Logs, counts and intervals.

use riskgrad::{Model, Objective, Unseen, json};
use serde_json::Value;

use crate::common::*;

pub fn guarantee(level: f64, unseen: Unseen) -> Objective {
    Objective::confidence(level, unseen, None).unwrap()
}

pub fn log(rows: &str, options: Value) -> Model {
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
