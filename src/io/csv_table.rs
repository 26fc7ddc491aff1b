//! What the rows of a CSV file mean: their names, their numbers, and the model that they add up to.

use super::cell::unescape;
use super::csv_header::{Header, clean};
use super::csv_rows::Row;
use super::numbers::{Mark, Numbers, Reading};
use super::order_if_integers;
use crate::error::{Error, Result, quoted, readable};
use crate::mdp::{Builder, Names, Outcome};

/// The rows read so far, with names numbered as they were met.
pub(super) struct Table {
    pub(super) header: Header,
    pub(super) states: Names,
    actions: Names,
    /// The state of each row's `from`, without repeats in succession.
    sources: Vec<u32>,
    pub(super) outcomes: Vec<Outcome>,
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
    pub(super) fn new(header: Header) -> Self {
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

    pub(super) fn read_row(&mut self, row: &Row) -> RowResult<()> {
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

    pub(super) fn settle_doubts(&mut self) -> std::result::Result<(), (usize, String)> {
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

    /// pandas writes 1 as `1.0` in a column that has gaps. If only one of the two has rows of its own,
    /// the other would silently be a terminal state.
    pub(super) fn check_spelling(&self) -> Result<()> {
        let mut has_rows = vec![false; self.states.len()];
        self.sources.iter().for_each(|&state| has_rows[state as usize] = true);
        for (state, &is_listed) in has_rows.iter().enumerate() {
            let name = self.states.name(state as u32);
            if let Some(whole) = name.strip_suffix(".0")
                && whole.parse::<i128>().is_ok()
                && self.states.find(whole).is_some_and(|twin| has_rows[twin as usize] != is_listed)
            {
                let (whole, name) = (quoted(whole), quoted(name));
                return Err(Error::Format(format!(
                    "{whole} and {name} look like one state; write it the same way in every column"
                )));
            }
        }
        Ok(())
    }

    pub(super) fn into_builder(self, discount: f64) -> Result<Builder> {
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
