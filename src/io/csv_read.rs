//! A model from CSV, one outcome to a row. A row without `action` and `to` declares a state.

use serde_json::Value;

use super::cell::unescape;
use super::csv_header::{self, Header, clean};
use super::csv_rows::{self, Row};
use super::formats::Format;
use super::numbers::{Mark, Numbers, Reading};
use super::{
    Import, ImportSettings, REPORT_EVERY, Report, accept, import_options, order_if_integers,
    set_start,
};
use crate::error::{Error, Result, quoted, readable};
use crate::limits;
use crate::mdp::{Builder, Model, Names, Outcome};

/// CSV has no signature, so it takes whatever no other format recognises.
pub(super) const FORMAT: Format =
    Format { name: "csv", is_table: true, recognises: |_| true, read: Model::read_csv };

impl Model {
    /// Reads CSV `text` that has an outcome in each row. Rewards become negative costs. `options` are
    /// [`ImportOptions`](crate::ImportOptions), or the same as JSON.
    ///
    /// # Errors
    ///
    /// [`Error::Format`](crate::Error::Format) if the text cannot be read, [`Error::Model`](crate::Error::Model)
    /// if the model breaks the rules, and [`Error::Limit`](crate::Error::Limit) if it is too large.
    /// [`Error::Argument`](crate::Error::Argument) for a bad option.
    ///
    /// # Examples
    ///
    /// ```
    /// # use riskgrad::*;
    /// let text = "from,action,to,probability,cost\nroad,walk,home,1,3";
    /// let model = Model::from_csv(text, &ImportOptions::new(0.9).start("road"))?;
    /// assert_eq!(model.actions(), ["walk"]);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn from_csv(text: &str, options: &Value) -> Result<Self> {
        Ok(Self::read_csv(text, options, &mut |_| {})?.model)
    }

    pub(crate) fn read_csv(text: &str, options: &Value, report: Report) -> Result<Import> {
        let settings: ImportSettings = import_options().read(options)?;
        let text = accept(text)?;
        let (header, reader) = csv_header::find(text)?;
        let mut table = Table::new(header);
        // Growing by doubling would leave behind as much memory again.
        let lines = csv_rows::count(text, b'\n') + 1;
        table.outcomes.reserve_exact(lines.min(limits::OUTCOMES.most));
        let at_line = |offset: usize, cause| {
            Error::Format(format!("line {}: {cause}", line_at(text, offset)))
        };
        let mut count = 0;
        csv_rows::for_each(text, reader, table.header.separator, &mut |row| {
            if count % REPORT_EVERY == 0 {
                report(row.offset as f64 / text.len() as f64);
                limits::OUTCOMES.check(&[table.outcomes.len()])?;
                limits::STATES.check(&[table.states.len()])?;
            }
            count += 1;
            table.read_row(row).map_err(|cause| at_line(row.offset, cause))
        })?;
        table.settle_doubts().map_err(|(offset, cause)| at_line(offset, cause))?;
        let rewards = table.header.rewards;
        let mut model = table.into_builder(settings.discount)?;
        let listed = model.states.len();
        set_start(&mut model, &settings, listed)?;
        Ok(Import { model: model.build()?, rewards })
    }
}

/// The line of the first row at or after `offset`, whichever line ending the file uses.
fn line_at(text: &str, offset: usize) -> usize {
    let bytes = text.as_bytes();
    let blank = bytes[offset..].iter().take_while(|byte| b"\r\n".contains(byte)).count();
    let count = |ending: u8| bytes[..offset + blank].iter().filter(|&&byte| byte == ending).count();
    1 + count(b'\n').max(count(b'\r'))
}

/// The rows read so far, with names numbered as they were met.
struct Table {
    header: Header,
    states: Names,
    actions: Names,
    /// The state of each row's `from`, without repeats in succession.
    sources: Vec<u32>,
    outcomes: Vec<Outcome>,
    state_costs: indexmap::IndexMap<u32, f64>,
    model_id: Option<String>,
    numbers: Numbers,
    /// Whether some number proves that the decimal mark is a point, and a comma.
    proven: [bool; 2],
    doubts: Vec<Doubt>,
}

/// A cost such as `1,234`. It is read as a decimal until the whole file has been seen.
struct Doubt {
    offset: usize,
    mark: Mark,
    grouped: f64,
    slot: Slot,
}

#[derive(Clone, Copy)]
enum Slot {
    Outcome(usize),
    State(u32),
}

type RowResult<T> = std::result::Result<T, String>;

impl Table {
    fn new(header: Header) -> Self {
        Self {
            header,
            states: Names::default(),
            actions: Names::default(),
            sources: Vec::new(),
            outcomes: Vec::new(),
            state_costs: indexmap::IndexMap::new(),
            model_id: None,
            numbers: Numbers::default(),
            proven: [false; 2],
            doubts: Vec::new(),
        }
    }

    fn read_row(&mut self, row: &Row) -> RowResult<()> {
        let offset = row.offset;
        let cell = |column: usize| row.get(column).map_or("", clean);
        let cells @ [from, action, to, probability, cost] = self.header.columns.map(cell);
        if cells.iter().all(|cell| cell.is_empty()) || row.cells(0).eq(&self.header.cells) {
            return Ok(());
        }
        self.check_shape(row)?;
        if from.is_empty() {
            return Err(format!("{} is empty", self.column_name(0)));
        }
        let from = self.states.intern(unescape(from));
        if self.sources.last() != Some(&from) {
            self.sources.push(from);
        }
        if action.is_empty() && to.is_empty() {
            if !probability.is_empty() {
                return Err(format!(
                    "the probability {} has no action and no successor",
                    quoted(probability)
                ));
            }
            let cost = self.cost(cost, offset, Slot::State(from))?;
            return match self.state_costs.insert(from, cost) {
                Some(earlier) if earlier != cost => {
                    Err(format!("state {} is given a second cost", quoted(self.states.name(from))))
                }
                _ => Ok(()),
            };
        }
        if let Some(empty) = (1..4).find(|&column| cells[column].is_empty()) {
            return Err(format!("{} is empty", self.column_name(empty)));
        }
        let outcome = Outcome {
            from,
            action: self.actions.intern(unescape(action)),
            to: self.states.intern(unescape(to)),
            probability: self.probability(probability)?,
            cost: self.cost(cost, offset, Slot::Outcome(self.outcomes.len()))?,
        };
        self.outcomes.push(outcome);
        Ok(())
    }

    fn check_shape(&mut self, row: &Row) -> RowResult<()> {
        let width = self.header.cells.len();
        if row.cells(width).any(|cell| !clean(cell).is_empty()) {
            return Err(format!(
                "it has {} cells, but the header has {width}; put quotation marks around any name \
                 or number that holds the separator",
                row.len()
            ));
        }
        if let Some(cut) = (0..5).find(|&column| self.header.columns[column] >= row.len()) {
            return Err(format!(
                "{} ends before the column {}",
                quoted(&row.cells(0).collect::<String>()),
                self.column_name(cut)
            ));
        }
        if let Some(id) = self.header.model_column.and_then(|column| row.get(column)).map(clean) {
            let first = self.model_id.get_or_insert_with(|| id.into());
            if first != id {
                let (first, id) = (quoted(first), quoted(id));
                return Err(format!(
                    "idoutcome is {id} here and {first} above, so the file holds several models; keep the rows of one"
                ));
            }
        }
        Ok(())
    }

    fn column_name(&self, column: usize) -> &str {
        clean(&self.header.cells[self.header.columns[column]])
    }

    #[inline(always)]
    fn number(&mut self, column: usize, text: &str) -> RowResult<Reading> {
        let reading = self.numbers.read(text).ok_or_else(|| {
            format!(
                "{} must be a finite number, but found {}",
                self.column_name(column),
                quoted(text)
            )
        })?;
        if let Reading::Certain(_, Some(mark)) = reading {
            self.proven[mark as usize] = true;
        }
        Ok(reading)
    }

    fn probability(&mut self, text: &str) -> RowResult<f64> {
        let value = match self.number(3, text)? {
            Reading::Certain(value, _) => value,
            // A probability is never in the thousands.
            Reading::Either { mark, decimal, .. } => {
                self.proven[mark as usize] = true;
                decimal
            }
        };
        if !(0.0..=1.0 + 1e-6).contains(&value) {
            return Err(format!("probability must be between 0 and 1, but found {}", quoted(text)));
        }
        Ok(value)
    }

    #[inline(always)]
    fn cost(&mut self, text: &str, offset: usize, slot: Slot) -> RowResult<f64> {
        if text.is_empty() {
            return Ok(0.0);
        }
        Ok(match self.number(4, text)? {
            Reading::Certain(value, _) => value,
            Reading::Either { mark, decimal, grouped } => {
                self.doubts.push(Doubt { offset, mark, grouped, slot });
                decimal
            }
        })
    }

    fn settle_doubts(&mut self) -> std::result::Result<(), (usize, String)> {
        for Doubt { offset, mark, grouped, slot } in std::mem::take(&mut self.doubts) {
            let cost = match slot {
                Slot::Outcome(at) => &mut self.outcomes[at].cost,
                Slot::State(state) => &mut self.state_costs[&state],
            };
            // Spreadsheets that write decimal commas separate cells with semicolons.
            let plain_file = mark == Mark::Point && self.header.separator != b';';
            match (self.proven[mark as usize], self.proven[1 - mark as usize]) {
                (true, false) => {}
                (false, true) => *cost = grouped,
                (false, false) if plain_file => {}
                _ => {
                    let decimal = readable(*cost);
                    return Err((
                        offset,
                        format!(
                            "{} is ambiguous: it may mean {decimal} or {grouped}. Use one decimal mark \
                         throughout and no thousands separators, or add a fourth decimal place",
                            self.column_name(4)
                        ),
                    ));
                }
            }
        }
        Ok(())
    }

    fn into_builder(self, discount: f64) -> Result<Builder> {
        if self.states.len() == 0 {
            return Err(Error::Format("the file has a header but no rows".into()));
        }
        let (states, state_number) = renumber(&self.states, &self.sources)?;
        let (actions, action_number) = renumber(&self.actions, &[])?;
        let as_cost = |number: f64| if self.header.rewards { 0.0 - number } else { number };
        let mut model = Builder::new(discount, states, actions);
        for (state, number) in self.state_costs {
            model.state_cost[state_number[state as usize] as usize] = as_cost(number);
        }
        model.outcomes = self.outcomes;
        for outcome in &mut model.outcomes {
            outcome.from = state_number[outcome.from as usize];
            outcome.action = action_number[outcome.action as usize];
            outcome.to = state_number[outcome.to as usize];
            outcome.cost = as_cost(outcome.cost);
        }
        Ok(model)
    }
}

/// The names in their final order, and each one's new number. Integers go by value; otherwise those
/// in `leading` come first.
fn renumber(names: &Names, leading: &[u32]) -> Result<(Names, Vec<u32>)> {
    let order: indexmap::IndexSet<u32> =
        leading.iter().copied().chain(0..names.len() as u32).collect();
    let mut order: Vec<(u32, &str)> = order.into_iter().map(|old| (old, names.name(old))).collect();
    order_if_integers(&mut order, |(_, name)| name);
    let mut numbers = vec![0; names.len()];
    order.iter().zip(0..).for_each(|(&(old, _), new)| numbers[old as usize] = new);
    Ok((Names::declare("names", order.into_iter().map(|(_, name)| name))?, numbers))
}
