//! Times the native build for `solve.js`. The arguments are a CSV file, a discount and a JSON list
//! of objectives. It prints the median milliseconds and the values for each.

use std::error::Error;
use std::time::Instant;

use riskgrad::{Model, Objective, json};
use serde_json::Value;

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [file, discount, objectives, ..] = &arguments[..] else {
        eprintln!("Run this through `npm run bench`.");
        return Ok(());
    };
    let options = json!({ "discount": discount.parse::<f64>()? });
    let model = Model::from_csv(&std::fs::read_to_string(file)?, &options)?;
    let mut results = Vec::new();
    for objective in serde_json::from_str::<Vec<Value>>(objectives)? {
        let (objective, mut times, mut values) = (Objective::new(&objective)?, vec![], vec![]);
        while times.len() < 7 && times.iter().sum::<f64>() < 2000.0 {
            let began = Instant::now();
            values = model.solve(&objective, &json!({ "tolerance": 1e-6 }))?.values.to_vec();
            times.push(1e3 * began.elapsed().as_secs_f64());
        }
        times.sort_by(f64::total_cmp);
        results.push(json!({ "time": times[times.len() / 2], "values": values }));
    }
    println!("{}", json!(results));
    Ok(())
}
