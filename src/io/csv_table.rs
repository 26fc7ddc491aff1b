//! What the rows of a CSV file mean: their names, their numbers, and the model that they add up to.

use super::cell::unescape;
use super::csv_choice::ModelChoice;
use super::csv_header::{ABSENT, Header, Layout, OBSERVED, clean};
use super::csv_rows::Row;
use super::ids::{OwnRow, Spellings, whole_number, whole_number_with_commas};
use super::log::{Steps, is_done};
use super::numbers::{Mark, Numbers, Reading, infinity, is_missing, places};
use super::rows;
use crate::error::{Error, Result, quoted, readable};
use crate::mdp::{Builder, Names, Observation, Outcome};

/// The rows read so far, with names numbered as they were met.
pub(super) struct Table {
    pub(super) header: Header,
    pub(super) states: Names,
    actions: Names,
    /// The state of each row's `from`, without repeats in succession.
    sources: Vec<u32>,
    pub(super) outcomes: Vec<Outcome>,
    state_costs: indexmap::IndexMap<u32, f64>,
    observations: Vec<Observation>,
    /// The states that are declared with a count of 0.
    unexplored: Vec<u32>,
    steps: Steps,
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
            // The steps of a log share one observation.
            observations: Vec::from_iter(
                (header.layout == Layout::Log).then(|| Observation::new(Some(1.0), None, None)),
            ),
            unexplored: Vec::new(),
            steps: Steps::default(),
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
        let cells @ [from, action, mut to, probability, cost] = self.header.columns.map(cell);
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
        if self.header.layout == Layout::Log {
            let is_done = is_done(cell(self.header.done_column))?;
            // An action may well be called "none", and so may a state.
            let is_blank =
                |cell: &str| matches!(cell, "" | "NA" | "NaN" | "nan" | "<NA>" | "NULL" | "#N/A");
            if is_blank(action) || is_blank(to) && !is_done {
                self.steps.skipped =
                    (self.steps.skipped.0.or(Some(offset)), self.steps.skipped.1 + 1);
                return Ok(());
            }
            to = if is_blank(to) { from } else { to };
            self.steps.done.push(is_done);
        }
        let (from, observation) = (self.states.intern(&unescape(from)), self.observe(row)?);
        if self.sources.last() != Some(&from) {
            self.sources.push(from);
        }
        // With a probability beside them, NA and None are names like any other.
        let is_absent = |cell: &str| is_missing(cell) || cell.eq_ignore_ascii_case("nan");
        if self.header.layout == Layout::Outcomes
            && is_absent(probability)
            && is_absent(action)
            && is_absent(to)
        {
            self.unexplored.extend(
                (observation > 0 && self.observations[observation as usize - 1].count == 0.0)
                    .then_some(from),
            );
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
        if let Some(empty) = [action, to, probability]
            .iter()
            .take(if observation > 0 { 2 } else { 3 })
            .position(|cell| cell.is_empty())
        {
            return Err(format!("{} is empty", self.header.name(empty + 1)));
        }
        let outcome = Outcome {
            from,
            action: self.actions.intern(&unescape(action)),
            to: self.states.intern(&unescape(to)),
            probability: if observation > 0 && is_absent(probability) {
                f64::NAN
            } else {
                self.probability("probability", probability)?
            },
            observation,
            cost: self.cost(cost, offset, Slot::Outcome(self.outcomes.len()))?,
            twin: self.header.twin_column.map_or(Ok(0), |column| twin(cell(column)))?,
            places: places(probability),
        };
        self.outcomes.push(outcome);
        Ok(())
    }

    /// Reads a row's count and bounds, and gives their place among the observations as [`Outcome`] does.
    #[inline(always)]
    fn observe(&mut self, row: &Row) -> RowResult<u32> {
        let plain = u32::from(self.header.layout == Layout::Log);
        if self.header.observed == [ABSENT; 3] {
            return Ok(plain);
        }
        let cells = self.header.observed.map(|column| row.get(column).map(clean));
        let [count, lower, upper] = cells
            .map(|cell| cell.filter(|cell| !is_missing(cell) && !cell.eq_ignore_ascii_case("nan")));
        if count.or(lower).or(upper).is_none() {
            return Ok(plain);
        }
        let count = count.map(|text| self.count(text)).transpose()?;
        let lower = lower.map(|text| self.probability(OBSERVED[1], text)).transpose()?;
        let upper = upper.map(|text| self.probability(OBSERVED[2], text)).transpose()?;
        self.observations.push(Observation::new(count, lower, upper));
        Ok(self.observations.len() as u32)
    }

    fn count(&mut self, text: &str) -> RowResult<f64> {
        match self.numbers.read(text) {
            Some(Reading::Certain(count, _)) => Ok(count),
            // A count is whole, so only a number such as 1.000 has two readings.
            Some(Reading::Either { decimal, grouped, .. }) if decimal.fract() != 0.0 => Ok(grouped),
            Some(_) => {
                Err(format!("the count {} is ambiguous; write it without a mark", quoted(text)))
            }
            None => Err(format!("count must be a whole number, but found {}", quoted(text))),
        }
    }

    /// Whether a row is a comment, or the header again, as in files that were joined.
    fn is_aside(&self, row: &Row, probability: &str) -> bool {
        let is_marked = row.get(0).is_some_and(|first| first.starts_with('#'));
        fn is_own(cell: &str) -> &str {
            cell.trim_start_matches(['#', ' ', '\u{feff}'])
        }
        let is_header = || row.cells(0).map(is_own).eq(self.header.cells.iter().map(is_own));
        // A state's name may start with #, but then its row has all the cells.
        is_marked
            && (row.len() < self.header.cells.len().min(self.header.columns.len())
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
        if let Some(cut) =
            (0..5).find(|&column| (row.len()..ABSENT).contains(&self.header.columns[column]))
        {
            return Err(format!(
                "{} ends before the column {}",
                quoted(&row.cells(0).collect::<String>()),
                self.header.name(cut)
            ));
        }
        Ok(())
    }

    /// Without a `name`, the number is the cost.
    #[inline(always)]
    fn number(&mut self, name: Option<&str>, text: &str) -> RowResult<Reading> {
        let reading = self.numbers.read(text).ok_or_else(|| {
            let name = name.unwrap_or(self.header.name(4));
            format!("{name} must be a finite number, but found {}", quoted(text))
        })?;
        if let Reading::Certain(_, Some(mark)) = reading {
            self.proven[mark as usize] = true;
        }
        Ok(reading)
    }

    fn probability(&mut self, name: &str, text: &str) -> RowResult<f64> {
        let value = match self.number(Some(name), text)? {
            Reading::Certain(value, _) => value,
            // A probability is never in the thousands.
            Reading::Either { mark, decimal, .. } => {
                self.proven[mark as usize] = true;
                decimal
            }
        };
        if !(0.0..=1.0 + 1e-6).contains(&value) {
            return Err(format!("{name} must be between 0 and 1, but found {}", quoted(text)));
        }
        Ok(value)
    }

    #[inline(always)]
    fn cost(&mut self, text: &str, offset: usize, slot: Slot) -> RowResult<f64> {
        let reading = match self.number(None, text) {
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
        if self.states.len() == 0 && self.steps.skipped.1 > 0 {
            return Err(Error::Format(
                "no row of the log has both an action and a next state".into(),
            ));
        }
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
        model.observations = self.observations;
        if self.header.layout == Layout::Log {
            self.steps.finish(&mut model, line_at);
            return Ok(model);
        }
        model.unexplored =
            self.unexplored.iter().map(|&state| state_number[state as usize]).collect();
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
