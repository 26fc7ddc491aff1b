//! What the rows of a CSV file mean: their names, their numbers, and the model that they add up to.

use super::cell::unescape;
use super::csv_choice::ModelChoice;
use super::csv_header::{Header, clean};
use super::csv_rows::Row;
use super::ids::{OwnRow, Spellings, whole_number, whole_number_with_commas};
use super::numbers::{Mark, Numbers, Reading, infinity, is_missing, places};
use super::rows;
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
    choice: ModelChoice,
    first_row: Vec<String>,
    /// The offset of the first outcome whose cost is blank, and how many are.
    blanks: (Option<usize>, usize),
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

fn twin(cell: &str) -> RowResult<u16> {
    let number = if is_missing(cell) { Some(0) } else { whole_number(cell) };
    number.and_then(|number| number.try_into().ok()).ok_or_else(|| {
        format!("twin must be a whole number from 0 to {}, but found {}", u16::MAX, quoted(cell))
    })
}

impl Table {
    pub(super) fn new(header: Header, choice: ModelChoice) -> Self {
        Self {
            header,
            states: Names::default(),
            actions: Names::default(),
            sources: Vec::new(),
            outcomes: Vec::new(),
            state_costs: indexmap::IndexMap::new(),
            choice,
            first_row: Vec::new(),
            blanks: (None, 0),
            numbers: Numbers::default(),
            proven: [false; 2],
            doubts: Vec::new(),
        }
    }

    pub(super) fn read_row(&mut self, row: &Row) -> RowResult<()> {
        let offset = row.offset;
        let cell = |column: usize| row.get(column).map_or("", clean);
        let cells @ [from, action, to, probability, cost] = self.header.columns.map(cell);
        if cells.iter().all(|cell| cell.is_empty()) || self.is_aside(row, probability) {
            return Ok(());
        }
        self.check_shape(row)?;
        if self.header.model_column.is_some_and(|column| !self.choice.takes(cell(column))) {
            return Ok(());
        }
        if self.first_row.is_empty() {
            self.first_row = row.cells(0).map(|cell| clean(cell).into()).collect();
        }
        if from.is_empty() {
            return Err(format!("{} is empty", self.header.name(0)));
        }
        let from = self.states.intern(unescape(from));
        if self.sources.last() != Some(&from) {
            self.sources.push(from);
        }
        // With a probability beside them, NA and None are names like any other.
        let is_absent = |cell: &str| is_missing(cell) || cell.eq_ignore_ascii_case("nan");
        if is_absent(probability) && is_absent(action) && is_absent(to) {
            let cost =
                if is_absent(cost) { 0.0 } else { self.cost(cost, offset, Slot::State(from))? };
            return match self.state_costs.insert(from, cost) {
                Some(earlier) if earlier != cost => {
                    Err(format!("state {} is given a second cost", quoted(self.states.name(from))))
                }
                _ => Ok(()),
            };
        }
        if action.is_empty() && to.is_empty() {
            let found = quoted(probability);
            return Err(format!("the probability {found} has no action and no successor"));
        }
        if let Some(empty) = (1..4).find(|&column| cells[column].is_empty()) {
            return Err(format!("{} is empty", self.header.name(empty)));
        }
        let outcome = Outcome {
            from,
            action: self.actions.intern(unescape(action)),
            to: self.states.intern(unescape(to)),
            probability: self.probability(probability)?,
            cost: self.cost(cost, offset, Slot::Outcome(self.outcomes.len()))?,
            twin: self.header.twin_column.map_or(Ok(0), |column| twin(cell(column)))?,
            places: places(probability),
        };
        self.outcomes.push(outcome);
        Ok(())
    }

    /// Whether a row is a comment, or the header again, as in files that were joined.
    fn is_aside(&self, row: &Row, probability: &str) -> bool {
        let is_marked = row.get(0).is_some_and(|first| first.starts_with('#'));
        let is_own = |cell: &str| cell.trim_start_matches(['#', ' ', '\u{feff}']).to_owned();
        let is_header = || row.cells(0).map(is_own).eq(self.header.cells.iter().map(is_own));
        // A state's name may start with #, but then its row has all the cells.
        is_marked
            && (row.len() < self.header.columns.len()
                || row.get(0) == Some("#") && self.header.separator == b' ')
            || !probability.starts_with(|first: char| first.is_ascii_digit()) && is_header()
    }

    fn check_shape(&self, row: &Row) -> RowResult<()> {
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
                self.header.name(cut)
            ));
        }
        Ok(())
    }

    #[inline(always)]
    fn number(&mut self, column: usize, text: &str) -> RowResult<Reading> {
        let reading = self.numbers.read(text).ok_or_else(|| {
            format!(
                "{} must be a finite number, but found {}",
                self.header.name(column),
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
        let reading = match self.number(4, text) {
            Ok(reading) => reading,
            Err(_) if is_missing(text) => {
                self.blanks = (self.blanks.0.or(Some(offset)), self.blanks.1 + 1);
                return Ok(0.0);
            }
            // An infinite loss marks an action that is unavailable.
            Err(cause) => {
                let is_loss = |&size: &f64| (size < 0.0) == self.header.rewards;
                let loss = infinity(text).filter(is_loss);
                return loss.filter(|_| matches!(slot, Slot::Outcome(_))).ok_or(cause);
            }
        };
        Ok(match reading {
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
                            self.header.name(4)
                        ),
                    ));
                }
            }
        }
        Ok(())
    }

    /// The model, with a note on each guess. `line_at` gives the line of a row's offset.
    pub(super) fn into_builder(
        self,
        discount: f64,
        line_at: impl Fn(usize) -> usize,
    ) -> Result<Builder> {
        let mut notes: Vec<String> = self.choice.finish()?.into_iter().collect();
        if self.states.len() == 0 {
            return Err(Error::Format("the file has a header but no rows".into()));
        }
        notes.extend(self.header.notes(&self.first_row));
        if let (Some(first), count) = self.blanks {
            let (name, line) = (self.header.name(4), line_at(first));
            let others = match count - 1 {
                0 => String::new(),
                others => format!(" and on {others} more"),
            };
            notes.push(format!(
                "The column {} is blank on line {line}{others}, and was taken as 0.",
                quoted(name)
            ));
        }
        let [(states, state_number), (actions, action_number)] = self.settle_names(&mut notes);

        let as_cost = |number: f64| if self.header.rewards { 0.0 - number } else { number };
        let mut model = Builder::new(discount, states, actions);
        model.notes = notes;
        for (&state, &number) in &self.state_costs {
            model.state_cost[state_number[state as usize] as usize] = as_cost(number);
        }
        model.outcomes = self.outcomes;
        for outcome in &mut model.outcomes {
            outcome.from = state_number[outcome.from as usize];
            outcome.action = action_number[outcome.action as usize];
            outcome.to = state_number[outcome.to as usize];
            outcome.cost = as_cost(outcome.cost);
        }
        rows::tidy(&mut model);
        let declared = self.state_costs.keys().map(|&state| state_number[state as usize]);
        rows::note_terminal(&mut model, declared);
        Ok(model)
    }

    /// The final states and actions, each with the new index of every name that was met.
    fn settle_names(&self, notes: &mut Vec<String>) -> [(Names, Vec<u32>); 2] {
        let number =
            if self.header.separator == b';' { whole_number_with_commas } else { whole_number };
        let own = |name, partner, probability| OwnRow { name, partner, probability };
        // A state's declaration counts as one more action.
        let declared = self.state_costs.keys().map(|&state| own(state, u32::MAX, 1.0));
        let listed = self.outcomes.iter().map(|each| own(each.from, each.action, each.probability));
        let states = Spellings { noun: "state", names: &self.states, number };
        let states = states.settle(&self.sources, &mut listed.chain(declared), notes);
        let mut played =
            self.outcomes.iter().map(|each| own(each.action, each.from, each.probability));
        let actions = Spellings { noun: "action", names: &self.actions, number };
        [states, actions.settle(&[], &mut played, notes)]
    }
}
