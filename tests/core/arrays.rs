//! Models as dense arrays. NumPy wrote the `.npz` fixtures, from the forest of pymdptoolbox's manual.

use riskgrad::{Axes, Error, ImportOptions, Model, Objective, json};
use serde_json::Value;

use crate::common::*;

/// Compressed, with [s][a][s′] axes, a start, a policy, a discount, and names as text.
const COMPRESSED: &[u8] = include_bytes!("../fixtures/forest-compressed.npz");
/// Without names: 32-bit floats in Fortran's order, and big-endian 16-bit rewards less 1.
const STORED: &[u8] = include_bytes!("../fixtures/forest-stored.npz");

/// At a discount of 0.9 it is best always to wait.
const VALUES: [f64; 3] = [-26.244, -29.484, -33.484];

fn by_action() -> Value {
    json!([[[0.1, 0.9, 0], [0.1, 0, 0.9], [0.1, 0, 0.9]], [[1, 0, 0], [1, 0, 0], [1, 0, 0]]])
}

fn rewards() -> Value {
    json!([[0, 0], [0, 1], [4, 2]])
}

fn read(arrays: Value) -> riskgrad::Result<Model> {
    Model::from_arrays(&arrays.to_string(), &ImportOptions::new(0.9))
}

fn values(model: &Model) -> Vec<f64> {
    model.solve(&cvar(1.0), &json!({})).unwrap().values.to_vec()
}

#[test]
fn every_shape_gives_the_same_forest() {
    let table = |cell: &dyn Fn(usize, usize) -> Value, rows, columns| -> Value {
        (0..rows)
            .map(|row| (0..columns).map(|column| cell(row, column)).collect::<Value>())
            .collect()
    };
    let by_state = table(&|state, action| by_action()[action][state].clone(), 3, 2);
    let spread = |state: usize, action: usize| json!(vec![rewards()[state][action].clone(); 3]);
    for arrays in [
        json!({ "transitions": by_action(), "rewards": rewards() }),
        json!({ "transitions": by_state, "rewards": table(&spread, 3, 2) }),
        json!({ "P": by_action(), "R": table(&|action, state| spread(state, action), 2, 3) }),
        json!({ "R": rewards(), "Q": by_state }),
        json!({ "T": by_action(), "cost": [[0, 0], [0, -1], [-4, -2]] }),
        json!({ "first": by_action(), "r": [0, 0, 4], "mu": [0.5, 0.5, 0] }),
        json!({
            "Q": [[1, 0, 0], [0.1, 0, 0.9], [0.1, 0.9, 0], [1, 0, 0], [0.1, 0, 0.9], [1, 0, 0]],
            "R": [2, 0, 0, 0, 4, 1],
            "s_indices": [2, 1, 0, 0, 2, 1],
            "a_indices": [1, 0, 0, 1, 0, 1],
        }),
    ] {
        let model = read(arrays.clone()).unwrap_or_else(|error| panic!("{arrays}: {error}"));
        assert!(distance(&values(&model), &VALUES) < 1e-7, "{arrays}");
        assert_eq!(document(&model)["transitions"].as_array().unwrap().len(), 9);
        assert_eq!(model.notes().is_empty(), arrays.get("transitions").is_some(), "{arrays}");
    }
}

#[test]
fn numpy_s_files_are_read_in_any_storage() {
    let model = Model::from_npz(COMPRESSED, &json!({})).unwrap();
    assert!(distance(&values(&model), &VALUES) < 1e-7);
    assert_eq!(document(&model)["start"], json!({ "2": 1.0 }));
    assert_eq!(
        model.notes(),
        [
            r#"The model has "tx_mat" as the transitions, "r_mat" as the rewards and "d_0" as the start."#,
            r#""expert_policy" and "labels" are no part of the model."#
        ]
    );
    let given =
        document(&Model::from_npz(COMPRESSED, &ImportOptions::new(0.5).start("1")).unwrap());
    assert_eq!((&given["discount"], &given["start"]), (&json!(0.5), &json!({ "1": 1.0 })));

    let stored = Model::from_npz(STORED, &ImportOptions::new(0.9).rewards("arr_1")).unwrap();
    assert!(distance(&values(&stored), &VALUES.map(|value| value + 10.0)) < 1e-5);
    let unnamed = Model::from_npz(STORED, &ImportOptions::new(0.9));
    assert_refused(unnamed, &["rewards: \"arr_1\"", "costs: \"arr_1\""]);
    assert_refused(Model::from_npz(STORED, &json!({})), &["discount"]);
}

#[test]
fn a_damaged_archive_is_refused_or_is_the_same_model() {
    let options = ImportOptions::new(0.9).transitions("arr_0").rewards("arr_1");
    for (bytes, options) in [(STORED, &*options), (COMPRESSED, &json!({}))] {
        let outcomes = |model: Model| document(&model)["transitions"].clone();
        let whole = outcomes(Model::from_npz(bytes, options).unwrap());
        for at in 0..bytes.len() {
            assert!(Model::from_npz(&bytes[..at], options).is_err());
            let mut changed = bytes.to_vec();
            changed[at] ^= 4;
            // A changed name may give an array another role, and the notes then say so.
            match Model::from_npz(&changed, options) {
                Ok(model) if bytes == STORED => assert_eq!(outcomes(model), whole, "byte {at}"),
                Ok(model) => assert!(!model.notes().is_empty()),
                Err(error) => assert!(error.to_string().len() < 1000),
            }
        }
    }
}

#[test]
fn what_the_shapes_leave_open_is_asked() {
    // Action 0 stays, and action 1 leads to state 0.
    let square = json!({ "P": [[[1, 0], [0, 1]], [[1, 0], [1, 0]]], "C": [[0, 0], [1, 5]] });
    assert!(matches!(read(square.clone()), Err(Error::Ambiguous(_))));
    assert_refused(read(square.clone()), &["axes", "\"ass\"", "\"sas\""]);
    for (axes, value) in [(Axes::ActionFirst, 5.0), (Axes::StateFirst, 1.0)] {
        let model = Model::from_arrays(&square.to_string(), &ImportOptions::new(0.9).axes(axes));
        assert_close(values(&model.unwrap())[1], value, 1e-8, "the second state");
    }

    let both = json!({ "P": by_action(), "rewards": rewards(), "costs": [1, 1, 1] });
    assert_refused(read(both.clone()), &["several", "rewards: \"rewards\"", "costs: \"costs\""]);
    let model = Model::from_arrays(&both.to_string(), &ImportOptions::new(0.9).costs("costs"));
    assert!(distance(&values(&model.unwrap()), &[10.0; 3]) < 1e-7);
    let two = json!({ "old": by_action(), "new": by_action(), "R": rewards() });
    assert_refused(read(two), &["transitions: \"old\"", "transitions: \"new\""]);
    let starts = json!({ "P": by_action(), "R": rewards(), "x": [1, 0, 0], "y": [0, 1, 0] });
    assert_refused(read(starts.clone()), &["start: \"x\""]);
    let model = Model::from_arrays(&starts.to_string(), &ImportOptions::new(0.9).start("y"));
    assert_eq!(document(&model.unwrap())["start"], json!({ "1": 1.0 }));
}

/// The forest, with more arrays beside it.
fn forest_with(others: Value, options: Value) -> riskgrad::Result<Model> {
    let mut arrays = json!({ "P": by_action(), "R": rewards(), "discount": 0.9 });
    arrays.as_object_mut().unwrap().extend(others.as_object().unwrap().clone());
    Model::from_arrays(&arrays.to_string(), &options)
}

#[test]
fn an_array_is_the_start_only_if_its_name_or_the_user_says_so() {
    for (name, array) in [("goal", json!([0, 0, 1])), ("initial_state", json!(2))] {
        let start = |options| Ok(document(&forest_with(json!({ name: array }), options)?));
        assert_refused(start(json!({})), &[name, "start: \"uniform\""]);
        assert_eq!(start(json!({ "start": name })).unwrap()["start"], json!({ "2": 1.0 }));
        assert_eq!(start(json!({ "start": "uniform" })).unwrap()["start"]["0"], 1.0 / 3.0);
    }
}

#[test]
fn marks_of_the_end_are_asked_about_if_they_change_the_answer() {
    // The oldest forest ends the episode and pays nothing, so it is best to cut the one before it.
    let cut = 1.0 / (1.0 - 0.9 * 0.81 / 0.91);
    let entering = json!([[[0, 0, 1], [0, 0, 1], [0, 0, 1]], [[0, 0, 1], [0, 0, 1], [0, 0, 1]]]);
    for marks in [json!([0, 0, 1]), json!([2]), json!(2), entering] {
        let read = |options| forest_with(json!({ "done": marks }), options);
        assert_refused(read(json!({})), &["terminal: \"done\"", "terminal: \"none\""]);
        let ended = values(&read(json!({ "terminal": "done" })).unwrap());
        assert!(distance(&ended[..2], &[-cut * 0.81 / 0.91, -cut]) < 1e-7, "{marks}");
        assert!(distance(&values(&read(json!({ "terminal": "none" })).unwrap()), &VALUES) < 1e-7);
    }
    let absorbing = json!({ "P": [[[0, 1], [0, 1]]], "C": [3, 0], "terminal": [0, 1] });
    assert_eq!(document(&read(absorbing).unwrap())["start"], json!({ "0": 0.5, "1": 0.5 }));
}

#[test]
fn a_mask_of_actions_is_followed() {
    // The oldest forest must be cut, for 2, and is worth waiting for.
    let young = 2.0 * 0.81 * 0.81 / (0.91 - 0.81 * 0.09 - 0.81 * 0.81 * 0.9);
    for mask in [
        json!({ "valid_actions": [[1, 1], [1, 0], [0, 1]] }),
        json!({ "invalid_actions": [[0, 0], [0, 1], [1, 0]] }),
        json!({ "valid": [[1, 1, 0], [1, 0, 1]] }),
    ] {
        assert_close(values(&forest_with(mask, json!({})).unwrap())[0], -young, 1e-7, "the value");
    }
    let unclear = json!({ "mask": [[1, 1], [1, 0], [0, 1]] });
    assert_refused(forest_with(unclear, json!({})), &["\"mask\"", "available or unavailable"]);
}

#[test]
fn a_single_number_called_h_is_the_horizon() {
    assert_eq!(forest_with(json!({ "H": 4 }), json!({})).unwrap().horizon(), Some(4));
}

#[test]
fn no_array_stands_in_for_one_that_cannot_be_used() {
    let turned = json!({ "R": [[0, 0, 4], [0, 1, 2]], "c": [1, 1, 1] });
    assert_refused(forest_with(turned, json!({})), &["several"]);
    let text = json!({ "R": ["a", "b", "c"], "c": [1, 1, 1] });
    assert_refused(forest_with(text, json!({})), &["\"R\" (not plain numbers)"]);
    let two = json!({ "P": by_action(), "R": rewards(), "beta": 0.1, "gamma": 0.9 });
    assert_refused(Model::from_arrays(&two.to_string(), &json!({})), &["discount"]);
}

#[test]
fn rows_may_miss_1_by_the_rounding_of_their_type() {
    let read_with = |share: f64| {
        let rows = vec![vec![share; 100]; 100];
        read(json!({ "P": [rows], "C": vec![1; 100], "start": vec![share; 100] }))
    };
    let single = f64::from(0.010_000_02_f32);
    assert_close(values(&read_with(single).unwrap())[0], 10.0, 1e-7, "the value");
    assert_refused(read_with(0.010_000_02), &["sum to 1.000002"]);
    assert_refused(read_with(0.010_001_f32.into()), &["sum to 1.0001"]);
}

#[test]
fn python_s_infinity_marks_an_unavailable_action() {
    let text = r#"{"beta": 0.5, "about": "NaN \" -Infinity", "R": [[5, 10, -Infinity], [-1, -Infinity, 7]],
        "Q": [[[0.5, 0.5], [0, 1], [NaN, NaN]], [[0, 1], [0.5, 0.5], [0, 0]]]}"#;
    let model = Model::from_arrays(text, &json!({})).unwrap();
    assert!(distance(&values(&model), &[-9.0, 2.0]) < 1e-7);
    assert_eq!(document(&model)["transitions"].as_array().unwrap().len(), 4);
}

#[test]
fn bad_arrays_name_the_cause() {
    let with = |transitions: Value| read(json!({ "transitions": transitions, "rewards": [0, 0] }));
    assert_refused(with(json!([[[1, 0], [1]]])), &["transitions[0][1]", "1 entries", "2"]);
    assert_refused(with(json!([[[1, 0], 1]])), &["transitions[0][1]", "list"]);
    assert_refused(with(json!([[[1, 0], [1, [0]]]])), &["transitions[0][1][1]", "number"]);
    assert_refused(with(json!([[[1, 0], [1, "x"]]])), &["transitions[0][1][1]", "\"x\""]);
    assert_refused(with(json!([[1, 0], [0, 1]])), &["[a][s][s′]", "2 × 2"]);
    assert_refused(with(json!([[[]]])), &["1 × 1 × 0"]);
    assert_refused(with(json!([[[1, 0], [0.5, 0.4]]])), &["state \"1\"", "action \"0\"", "0.9"]);
    assert_refused(with(json!([[[1, 0], [1.5, -0.5]]])), &["-0.5"]);
    assert_refused(with(by_action()), &["[3][2]", "\"rewards\" (2)"]);
    for (states, words) in [([0, 0], "two rows for state 0"), ([0, 2], "from 0 to 1, but has 2")] {
        let pairs =
            json!({ "Q": [[1, 0], [0, 1]], "R": [0, 0], "s_indices": states, "a_indices": [0, 0] });
        assert_refused(read(pairs), &[words]);
    }
    assert_refused(read(json!({ "P": by_action() })), &["rewards or costs"]);
    assert_refused(
        read(json!({ "P": by_action(), "R": rewards(), "axes": "sas" })),
        &["axes", "2 × 3 × 3"],
    );
}

#[test]
fn the_layout_of_r_and_final_costs_give_the_forest_of_its_manual() {
    // Waiting lets a forest grow unless it burns, and cutting starts it again.
    let text = |last: &str| {
        format!(
            r#"{{ "P": [[[0.1, 1], [0.9, 0], [0, 0]], [[0.1, 1], [0, 0], [0.9, 0]], [[0.1, 1], [0, 0], [0.9, 0]]],
        "R": [[0, 0], [0, 1], [4, 2]] {last} }}"#
        )
    };
    let values = |text: &str, options: Value| {
        Model::from_arrays(text, &options)
            .map(|model| model.solve(&Objective::mean(), &json!({})).unwrap().values.to_vec())
    };
    let found = values(&text(""), json!({ "discount": 0.9, "horizon": 3 })).unwrap();
    assert!(distance(&found, &[-2.6973, -5.9373, -9.9373]) < 1e-9, "{found:?}");

    let once =
        |last: Value| json!({ "discount": 1, "horizon": 1, "axes": "ssa", "finalCosts": last });
    let named = json!({ "discount": 1, "horizon": 1 });
    for found in [
        values(&text(""), once(json!([0, 0, -10]))),
        values(&text(r#", "h": [0, 0, -10]"#), once(json!("h"))),
        values(&text(r#", "final_costs": [0, 0, -10]"#), named.clone()),
        values(&text(r#", "terminalReward": [[0], [0], [10]]"#), named),
    ] {
        assert!(distance(&found.unwrap(), &[0.0, -9.0, -13.0]) < 1e-12);
    }
    assert_refused(values(&text(""), once(json!([0, 1]))), &["finalCosts", "3 states"]);
}
