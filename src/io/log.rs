//! A model from a log: a CSV file with a row for each step that happened.
//!
//! It is read as a table in which every row has the count 1, so that equal steps merge into one outcome.

use serde_json::Value;

use super::csv_header::{self, Layout};
use super::formats::Format;
use super::gymnasium::END;
use super::plural;
use crate::error::{Result, quoted};
use crate::mdp::{Builder, Model};

pub(super) const FORMAT: Format = Format {
    name: "log",
    is_table: true,
    recognises: |text| {
        csv_header::find(text, Layout::Log).is_ok()
            && csv_header::find(text, Layout::Outcomes).is_err()
    },
    read: |text, options, report| Model::read_table(text, Layout::Log, options, report),
};

/// What a log's rows say, beyond their steps.
#[derive(Default)]
pub(super) struct Steps {
    /// By step: whether it ended its episode.
    pub(super) done: Vec<bool>,
    /// The offset of the first row that has no action or no next state, and how many there are.
    pub(super) skipped: (Option<usize>, usize),
}

/// A cell of the column `done`, as Python, R, spreadsheets and databases write it.
pub(super) fn is_done(cell: &str) -> std::result::Result<bool, String> {
    let is_among = |words: &str| words.split(' ').any(|word| cell.eq_ignore_ascii_case(word));
    match cell {
        _ if is_among("0 false  0.0 0,0 f no n na nan") => Ok(false),
        _ if is_among("1 true 1.0 1,0 t yes y") => Ok(true),
        _ => Err(format!("done must be true or false, or 1 or 0, but found {}", quoted(cell))),
    }
}

impl Steps {
    /// Decides where episodes end. A state that is never left is terminal if some step into it was marked
    /// as done, and unexplored otherwise. A last step into any other state leads to a new terminal state.
    pub(super) fn finish(self, model: &mut Builder, line_at: impl Fn(usize) -> usize) {
        let mut is_known = vec![false; model.states.len()];
        model.outcomes.iter().for_each(|step| is_known[step.from as usize] = true);
        let is_left = is_known.clone();
        let mut names =
            std::iter::successors(Some(END.to_owned()), |name| Some(format!("{name}′")));
        let end = names.find(|name| model.states.find(name).is_none()).unwrap_or_default();
        for (step, _) in model.outcomes.iter_mut().zip(self.done).filter(|&(_, is_done)| is_done) {
            match is_left[step.to as usize] {
                true => step.to = model.states.intern(&end),
                false => is_known[step.to as usize] = true,
            }
        }
        model.start.resize(model.states.len(), 0.0);
        model.state_cost.resize(model.states.len(), 0.0);
        model.unexplored = (0..)
            .zip(is_known)
            .filter(|&(_, is_known)| !is_known)
            .map(|(state, _)| state)
            .collect();
        if let (Some(first), count) = self.skipped {
            let (rows, line) = (plural(count, "row has", "rows have"), line_at(first));
            model.notes.push(format!("{count} {rows} no action or no next state, and so no step. The first is on line {line}."));
        }
    }
}

impl Model {
    /// Reads a log: CSV `text` with the columns state, action, cost or reward, next state, and optionally
    /// done. The model has counts. `options` are [`ImportOptions`](crate::ImportOptions), or the same as JSON.
    ///
    /// # Errors
    ///
    /// As [`from_csv`](Self::from_csv).
    ///
    /// # Examples
    ///
    /// ```
    /// # use riskgrad::*;
    /// let text = "state,action,cost,next_state\nnew,run,0,new\nnew,run,0,worn\nworn,mend,5,new";
    /// let model = Model::from_log(text, &ImportOptions::new(0.9).start("new"))?;
    /// let guarantee = model.solve(&Objective::confidence(0.95, Unseen::Anywhere, None)?, &SolveOptions::new())?;
    /// assert!(guarantee.value > model.solve(&Objective::mean(), &SolveOptions::new())?.value);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn from_log(text: &str, options: &Value) -> Result<Self> {
        Ok(Self::read_table(text, Layout::Log, options, &mut |_| {})?.model)
    }
}
