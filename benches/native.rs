//! Times the native build. The arguments are a CSV file, the reader's options, a list of objectives and
//! perhaps a list of stages to skip, all but the first in JSON. It prints the median milliseconds, the
//! method, the rounds, the error bound and the values for each objective.

use std::error::Error;
use std::time::Instant;

use riskgrad::{Method, Model, Objective, json};
use serde_json::{Value, from_str};

/// A solve without some of its stages can take far longer, so it is stopped after this many rounds.
const ROUNDS_WHEN_SKIPPING: usize = 1000;

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).filter(|it| it != "--bench").collect();
    let [file, options, objectives, skipped @ ..] = &arguments[..] else {
        eprintln!("Run this through `npm run bench`.");
        return Ok(());
    };
    let model = Model::from_csv(&std::fs::read_to_string(file)?, &from_str::<Value>(options)?)?;
    let skipped: Vec<Method> = from_str(skipped.first().map_or("[]", String::as_str))?;
    let rounds = if skipped.is_empty() { usize::MAX } else { ROUNDS_WHEN_SKIPPING };
    let mut results = Vec::new();
    for objective in from_str::<Vec<Value>>(objectives)? {
        let (objective, mut times) = (Objective::new(&objective)?, Vec::new());
        let best = loop {
            let began = Instant::now();
            let best = model.solve_without(&objective, 1e-6, &skipped, rounds)?;
            times.push(1e3 * began.elapsed().as_secs_f64());
            if times.len() == 7 || times.iter().sum::<f64>() > 200.0 {
                break best;
            }
        };
        times.sort_by(f64::total_cmp);
        results.push(json!({
            "time": times[times.len() / 2], "method": best.method, "rounds": best.rounds,
            "errorBound": best.error_bound, "values": best.values,
        }));
    }
    println!("{}", json!(results));
    Ok(())
}
