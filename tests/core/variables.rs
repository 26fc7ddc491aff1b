//! The variables of states and actions, as a model's file keeps them.

use riskgrad::{Model, json};
use serde_json::Value;

use crate::common::*;

#[test]
fn formulas_give_their_variables_and_the_parts_of_their_actions() {
    let system = json!({
        "start": { "y": 10, "x": 0 },
        "actions": { "how": { "stay": "1", "go": "x == 0" }, "by": ["-go", "-go"] },
        "next": { "x": "x + by", "y": "y" },
    });
    let file = document(&model(
        &json!({ "format": "riskgrad-model", "version": 2, "discount": 0.5, "system": system }),
    ));
    let states = json!({ "y=10, x=-1": [10, -1], "y=10, x=0": [10, 0] });
    assert_eq!(file["stateVariables"], json!({ "names": ["y", "x"], "values": states }));
    let actions = json!({ "stay, by=0": ["stay", 0], "go, by=-1": ["go", -1] });
    assert_eq!(file["actionVariables"], json!({ "names": ["how", "by"], "values": actions }));
    assert_eq!(document(&model(&file)), file);
}

#[test]
fn listed_variables_are_kept_unless_a_name_spells_others() {
    let plain =
        listed(0.9, &[("new", "run", "wear=7", 1.0, 0.0), ("wear=7", "run", "end", 1.0, 0.0)]);
    let table = |values: Value| json!({ "names": ["wear"], "values": values });
    let given = table(json!({ "new": [0], "wear=7": [1], "deleted": [2] }));
    let mut file = document(&changed(&plain, json!({ "stateVariables": given })));
    assert_eq!(file["stateVariables"], table(json!({ "new": [0], "wear=7": [7] })));

    for (values, says) in
        [(json!({ "new": [0, 1] }), "2 values"), (json!({ "new": [null] }), "a number or a text")]
    {
        file["stateVariables"] = table(values);
        assert_refused(Model::from_json(&file.to_string()), &[says]);
    }
}
