//! A model from a log: a CSV file with a row for each step that happened.
//!
//! It is read as a table in which every row has the count 1, so that equal steps merge into one outcome.

use foldhash::HashMap;
use serde_json::Value;

use super::csv_header::{self, Layout};
use super::formats::Format;
use super::gymnasium::end_name;
use super::plural;
use crate::error::{Result, quoted, some_of};
use crate::mdp::{Builder, Model, Names};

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

/// A name without what varies when it is typed again: its case, its width, its spaces and a final stop.
fn as_typed_again(name: &str) -> String {
    const TO_FULL_WIDTH: u32 = 0xfee0;
    let narrow = |letter: char| match letter {
        '！'..='～' => char::from_u32(letter as u32 - TO_FULL_WIDTH).unwrap_or(letter),
        _ => letter,
    };
    let words: Vec<&str> = name.trim_end_matches('.').split_whitespace().collect();
    words.join(" ").chars().map(narrow).flat_map(char::to_lowercase).collect()
}

/// A slip in a name breaks a sum in a table of probabilities. In a log it would pass unnoticed.
fn note_alike(kind: &str, names: &Names) -> Option<String> {
    let mut first = HashMap::default();
    let pairs: Vec<(&str, &str)> = names
        .iter()
        .map(|name| (*first.entry(as_typed_again(name)).or_insert(name), name))
        .filter(|(earlier, name)| earlier != name)
        .collect();
    let pairs =
        pairs.iter().map(|(one, other)| format!("{} beside {}", quoted(one), quoted(other)));
    (pairs.len() > 0).then(|| {
        format!(
            "Some {kind} are spelt almost alike, and are kept apart: {}.",
            some_of(pairs, "and")
        )
    })
}

impl Steps {
    /// Decides where episodes end. A state that is never left is terminal if some step into it was marked
    /// as done, and unexplored otherwise. A last step into any other state leads to a new terminal state.
    pub(super) fn finish(self, model: &mut Builder, line_at: impl Fn(usize) -> usize) {
        let mut is_known = vec![false; model.states.len()];
        model.outcomes.iter().for_each(|step| is_known[step.from as usize] = true);
        let is_left = is_known.clone();
        let alike = [("states", &model.states), ("actions", &model.actions)];
        model.notes.extend(alike.into_iter().filter_map(|(kind, names)| note_alike(kind, names)));
        let end = end_name(&model.states);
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
