//! Logs of episodes, and the choice of a table's columns.

use std::collections::BTreeMap;

use rand::RngExt;
use rand::seq::SliceRandom;
use riskgrad::{ImportOptions, LastStep, Model, json};
use serde_json::Value;

use crate::common::*;

fn with_discount(mut options: Value) -> Value {
    options["discount"] = json!(1);
    options
}

fn log(text: &str, options: Value) -> riskgrad::Result<Model> {
    Model::from_log(text, &with_discount(options))
}

fn table(text: &str, options: Value) -> riskgrad::Result<Model> {
    Model::from_csv(text, &with_discount(options))
}

fn mean(model: riskgrad::Result<Model>) -> f64 {
    optimum(&model.unwrap(), &cvar(1.0))
}

/// How often each step occurs, as `from action to cost`.
fn counts(model: &Model) -> BTreeMap<String, f64> {
    let fields = document(model);
    let entry = |each: &Value| {
        let [from, action, to] =
            ["from", "action", "to"].map(|field| each[field].as_str().unwrap());
        let cost = each["cost"].as_f64().unwrap();
        (format!("{from} {action} {to} {cost}"), each["count"].as_f64().unwrap())
    };
    fields["transitions"].as_array().unwrap().iter().map(entry).collect()
}

fn steps(model: riskgrad::Result<Model>) -> Vec<String> {
    counts(&model.unwrap()).into_keys().collect()
}

#[test]
fn logs_that_users_bring_have_their_values() {
    let cases: Vec<Value> = serde_json::from_str(include_str!("../fixtures/logs.json")).unwrap();
    for case in cases {
        let read = if case["reader"] == "fromLog" { Model::from_log } else { Model::from_csv };
        let model = read(case["csv"].as_str().unwrap(), &case["options"]);
        match case["value"].as_f64() {
            Some(value) => assert_close(mean(model), value, 1e-7, &case["case"]),
            None => assert_refused(model, &[case["errorMentions"][0].as_str().unwrap()]),
        }
    }
}

#[test]
fn shuffled_episodes_give_the_steps_and_starts_that_made_them() {
    let random = &mut seeded(1);
    for round in 0..40 {
        let (has_next, has_last_row) = (round % 4 == 1, round % 4 == 2);
        let (mut rows, mut expected, mut starts) = (Vec::new(), BTreeMap::new(), [0.0; 3]);
        for episode in 0..30 {
            let (mut state, length) = (random.random_range(0..3), random.random_range(1..15));
            let is_cut = random.random_bool(0.3);
            starts[state] += 1.0;
            for time in 1..=length {
                let (action, next) = (random.random_range(0..2), random.random_range(0..3));
                let (cost, is_last) = (random.random_range(-1..2), time == length);
                let (ends, stops) = (is_last && !is_cut, is_last && is_cut);
                let shown = if has_next && !is_last { format!("s{next}") } else { String::new() };
                rows.push(format!(
                    "e{episode},{time},s{state},{action},{cost},{ends},{stops},{shown}"
                ));
                if is_last && has_last_row {
                    rows.push(format!("e{episode},{},s{next},,,,,", time + 1));
                }
                if !stops || has_last_row {
                    let to = if ends { "end".into() } else { format!("s{next}") };
                    *expected.entry(format!("s{state} {action} {to} {cost}")).or_default() += 1.0;
                }
                state = next;
            }
        }
        rows.shuffle(random);
        let last = if has_next { "next_state" } else { "remark" };
        let text =
            format!("episode,t,state,action,cost,terminated,truncated,{last}\n{}", rows.join("\n"));
        let model = log(&text, json!({})).unwrap();
        assert_eq!(counts(&model), expected, "round {round}");
        let fields = document(&model);
        for (state, count) in starts.into_iter().enumerate() {
            let name = format!("s{state}");
            assert_close(fields["start"][&name].as_f64().unwrap(), count / 30.0, 1e-12, round);
            assert_eq!(fields["startCounts"][&name], count);
        }
    }
}

#[test]
fn a_last_step_ends_its_episode_or_is_left_out() {
    let text = "episode,state,action,cost\n1,a,go,1\n1,b,mend,5\n2,c,go,1";
    assert_refused(log(text, json!({})), &["line 3", "lastStep", "ended", "cut"]);
    let ended = Model::from_log(text, &ImportOptions::new(1.0).last_step(LastStep::Ended));
    assert_eq!(steps(ended), ["a go b 1", "b mend end 5", "c go end 1"]);
    let cut = log(text, json!({ "lastStep": "cut" })).unwrap();
    assert_eq!(cut.actions(), ["go"]);
    assert_eq!(document(&cut)["unexplored"], json!(["b", "c"]));
    assert_eq!(document(&cut)["start"], json!({ "a": 0.5, "c": 0.5 }));

    let blank = "state,action,cost,next_state\na,go,1,a\na,go,9,";
    assert_refused(log(blank, json!({})), &["line 3", "lastStep"]);
    assert_close(mean(log(blank, json!({ "lastStep": "ended" }))), 10.0, 1e-7, "it is kept");
}

#[test]
fn episodes_can_end_in_just_the_states_that_have_no_action() {
    // The first loan was closed, and the second was still open when the log was written.
    let text = "episode,state,action,cost\n1,late,call,3\n1,closed,,\n2,late,call,5\n2,late,,";
    let unsettled = log(text, json!({})).unwrap();
    assert_eq!(document(&unsettled)["unexplored"], json!(["closed"]));
    assert!(unsettled.notes().iter().any(|note| note.contains(r#"lastStep: "terminal""#)));
    let options = json!({ "lastStep": "terminal" });
    let cut_in_a_step = format!("{text}\n3,late,call,9");
    assert_refused(log(&cut_in_a_step, json!({})), &["ended", "cut", "terminal"]);
    let with_next = "state,action,cost,next_state\nlate,call,3,closed\nlate,call,5,late";
    for text in [text, &cut_in_a_step, with_next] {
        let model = log(text, options.clone()).unwrap();
        assert!(document(&model)["unexplored"].is_null());
        assert_eq!(steps(Ok(model)), ["late call closed 3", "late call late 5"]);
    }
}

#[test]
fn a_time_limit_ends_nothing() {
    for (headings, limit) in
        [("done,terminated", "1,0"), ("done,truncated", "1,1"), ("terminals,timeouts", "0,1")]
    {
        let end = if headings == "done,terminated" { "1,1" } else { "1,0" };
        let text =
            format!("state,action,cost,{headings}\na,go,1,0,0\nb,go,7,{limit}\na,go,2,{end}");
        let model = log(&text, json!({})).unwrap();
        assert_eq!(document(&model)["start"], json!({ "a": 1.0 }));
        assert_eq!(steps(Ok(model)), ["a go b 1", "a go end 2"], "{headings}");
    }
}

#[test]
fn times_put_rows_in_order_or_say_why_they_cannot() {
    let read = |later: &str, earlier: &str| {
        let text =
            format!("episode;date;state;action;cost;done\n1;{later};b;go;1;1\n1;{earlier};a;go;1;");
        log(&text, json!({}))
    };
    for (later, earlier) in [
        ("10", "9"),
        ("2,5", "0,75"),
        ("2025-01-02", "2024-12-31 23:59"),
        ("2025-01-01T09:00Z", "2025-01-01T10:00+02:00"),
        ("01.02.2025", "31.01.2025"),
        ("2/1/2025", "1/31/2025"),
        ("03/03/2025", "01/02/2025"),
    ] {
        assert_eq!(steps(read(later, earlier)), ["a go b 1", "b go end 1"], "{later}");
    }
    assert_refused(read("01/02/2025", "02/01/2025"), &["lines 3 and 2", "either order"]);
    let tied = "episode,date,state,action,cost,done\n1,5,a,go,1,\n1,5,b,go,1,";
    assert_eq!(steps(log(tied, json!({}))), ["a go b 1"]);
    for (text, columns) in
        [(tied, json!({ "time": "date" })), (&format!("{tied}\n1,4,c,go,1,"), json!({}))]
    {
        assert_refused(
            log(text, json!({ "columns": columns })),
            &["lines 2 and 3", "same episode and time"],
        );
    }
    assert_refused(read("soon", "1"), &["line 2", "date", "soon"]);
    let untimed = "episode,state,action,cost,done\n1,b,go,1,1\n1,a,go,1,";
    assert_refused(log(untimed, json!({})), &["line 3", "columns.time"]);
}

#[test]
fn columns_settle_a_table_whatever_else_it_holds() {
    let text = "id,n,wear,job,price,state,to,target,count,reward,prob,action\n\
        1,2,b,x,5,Ohio,me,9,3,0,0.5,-\n1,1,a,x,1,Ohio,me,9,3,0,0.5,-";
    let columns =
        json!({ "episode": "id", "time": "n", "state": "wear", "action": "job", "cost": "price" });
    let model = log(text, json!({ "columns": columns, "lastStep": "ended" })).unwrap();
    assert_eq!(counts(&model), [("a x b 1".into(), 1.0), ("b x end 5".into(), 1.0)].into());

    let parts = "x,y,u,v,next_x,next_y,gain\n0,1,l,2,1.0,1.0,3\n1,1,r,2,,,4";
    let columns = json!({ "state": ["x", "y"], "action": ["u", "v"], "reward": "gain" });
    assert_eq!(
        steps(log(parts, json!({ "columns": columns, "lastStep": "ended" }))),
        ["x=0, y=1 u=l, v=2 x=1, y=1 -3", "x=1, y=1 u=r, v=2 end -4"]
    );
    let columns = json!({ "state": "von", "next": "nach", "probability": "w", "cost": "kosten" });
    let chain = "Titel\nvon;nach;w;kosten\na;a;0,5;1\na;b;0,5;1";
    assert_close(
        mean(table(chain, json!({ "columns": columns, "start": "a" }))),
        2.0,
        1e-7,
        "a chain",
    );

    for (columns, words) in [
        (json!({ "state": "nowhere" }), &["columns.state", "nowhere", "next_x"][..]),
        (json!({ "stat": "x" }), &["columns", "stat", "episode"]),
        (json!({ "state": ["x", "y"], "next": "next_x", "cost": "gain" }), &["2 columns", "has 1"]),
        (json!({ "state": "x", "cost": "gain", "reward": "v" }), &["both"]),
        (json!({ "state": "x", "cost": ["gain", "v"] }), &["columns.cost", "a heading"]),
    ] {
        assert_refused(log(parts, json!({ "columns": columns })), words);
    }
}

#[test]
fn usual_headings_are_found_among_strays() {
    for header in [
        "# episode_id,step,state,action,cost_usd,done,source,prob",
        "Episodes,Timestep,States,Actions,Cost (€),Dones,origin,p",
        "trajectory,t,obs,act,costs,is_terminal,current,choice",
    ] {
        let model = log(&format!("{header}\n1,1,b,go,5,1,web,0.5\n1,0,a,go,1,,app,0.5"), json!({}));
        assert_eq!(steps(model), ["a go b 1", "b go end 5"], "{header}");
    }
}

#[test]
fn a_guess_that_could_change_the_answer_is_asked_about() {
    for (text, option) in [
        ("episode,wear,action,cost,source,done\n1,a,x,1,web,1", "columns.state"),
        ("state,job,cost,next_state\na,x,1,a", "columns.action"),
        ("unit,state,action,cost,done\n1,a,x,1,1", "columns.episode"),
        ("state,action,cost_so_far,next_state\na,x,1,a", "columns.cost"),
        ("state,action,cost,reward,next_state\na,x,1,2,a", "columns.reward"),
        ("episode,state,action,cost,target\n1,a,x,1,9\n1,b,x,1,9\n1,a,x,1,9", "columns.next"),
        ("episode,state,action,cost,next\n1,b,x,1,c\n1,a,x,1,b", "columns.time"),
        ("state,action,cost,next_state\nWorn,x,1,worn", "similarNames"),
        ("episode,state,action,cost,done\n1,a,,,\n1,b,x,1,1", "state after its action"),
        ("episode,state,action,cost,done\n1,a,x,1,\n1,b,,9,1", "no action"),
    ] {
        assert_refused(log(text, json!({})), &[option]);
    }
    let slip = "from,action,to,probability,cost\na,go,Work,1,1\nwork,go,home,1,5";
    assert_refused(table(slip, json!({})), &["\"work\" beside \"Work\"", "similarNames"]);
    assert_close(
        mean(table(slip, json!({ "similarNames": "same", "start": "a" }))),
        6.0,
        1e-9,
        "joined",
    );
    assert_eq!(table(&format!("{slip}\nWork,,,,0"), json!({})).unwrap().states().len(), 4);

    let timed = "time,from,action,to,count,cost\n0,a,go,b,1,1\n1,a,go,b,1,3";
    assert_refused(table(timed, json!({})), &["needs a horizon", "horizon: 2", "columns.time"]);
    assert_close(
        mean(table(timed, json!({ "columns": { "time": null }, "start": "a" }))),
        2.0,
        1e-9,
        "pooled",
    );
}

#[test]
fn an_id_may_have_several_episodes_but_padding_is_refused() {
    let text = "episode,t,state,action,cost,done\n1,0,a,go,1,1\n1,1,b,go,1,\n1,2,a,go,1,1";
    let model = log(text, json!({})).unwrap();
    assert_eq!(document(&model)["startCounts"], json!({ "a": 1.0, "b": 1.0 }));
    assert_refused(log(&text.replace("go,1,\n", "go,1,1\n"), json!({})), &["line 3", "pad"]);
}

#[test]
fn a_cost_may_be_written_as_money() {
    let read = |one: &str, other: &str| {
        log(&format!("s\ta\tcost\tsp\nx\tgo\t{one}\ty\nx\tgo\t{other}\tz"), json!({}))
    };
    for (one, other) in [
        ("$1,200.50", "($4.5)"),
        ("1.200,50 €", "4,5- €"),
        ("£1200.5", "-£4.5"),
        ("1200.5", "(4.5)"),
    ] {
        assert_eq!(steps(read(one, other)), ["x go y 1200.5", "x go z -4.5"], "{one}");
    }
    for other in ["€4", "4$5", "(-4)", "$"] {
        assert_refused(read("$1", other), &["line 3", other]);
    }
}

#[test]
fn a_table_honours_done() {
    let start = || json!({ "start": "a" });
    let counted = "from,action,to,count,cost,done\na,go,a,2,1,0\na,go,a,1,1,1\na,go,,1,1,1";
    assert_close(mean(table(counted, start())), 2.0, 1e-7, "half of the steps end");
    let entering = "from,action,to,p,cost,done\na,go,a,0.5,1,yes\na,go,b,0.25,1,yes\na,go,c,0.25,1,yes\nb,go,b,1,9,";
    let model = table(entering, start()).unwrap();
    let fields = document(&model);
    let to = |at: usize| fields["transitions"][at]["to"].as_str().unwrap();
    assert_eq!([0, 1, 2].map(to), ["end", "end", "c"]);
    assert_eq!(model.notes(), [""; 0]);
}
