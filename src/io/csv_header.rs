//! Finding a CSV file's header, and with it the separator and the columns.

use csv::{Reader, ReaderBuilder, StringRecord};

use super::csv_columns::{ACTION, COST, Column, DONE, FROM, PROBABILITY, TO, is_reward, position};
use super::{foreign, plural};
use crate::error::{Error, Result, quoted, some_of};

/// A space is what NumPy's `savetxt` writes by default.
const SEPARATORS: [u8; 5] = *b",;\t| ";
/// How many rows of titles and notes may stand above the header.
const PREAMBLE: usize = 50;
/// A longer row is no header. This spares the search from working through a file that has no lines.
const LONGEST_HEADER: usize = 1 << 22;

static COLUMNS: [Column; 5] = [FROM, ACTION, TO, PROBABILITY, COST];

/// A row that was taken for the header, and a reader that stands just after it.
pub(super) struct Found<'a> {
    pub(super) separator: u8,
    pub(super) cells: StringRecord,
    pub(super) reader: Reader<&'a [u8]>,
}

/// The first row near the top that `is_header`, under any separator. A row behind `#` counts only if
/// no other does, since a comment may describe the header below it.
pub(super) fn search<'a>(
    text: &'a str,
    is_header: &mut dyn FnMut(&StringRecord, u8) -> bool,
) -> Option<Found<'a>> {
    for (is_marked, separator) in
        [false, true].into_iter().flat_map(|is| SEPARATORS.map(|each| (is, each)))
    {
        let mut reader = ReaderBuilder::new()
            .delimiter(separator)
            .has_headers(false)
            .flexible(true)
            .from_reader(text.as_bytes());
        let mut row = StringRecord::new();
        for _ in 0..PREAMBLE {
            if !reader.read_record(&mut row).unwrap_or(false)
                || row.as_slice().len() > LONGEST_HEADER
            {
                break;
            }
            let mark = clean(&row[0]).strip_prefix('#');
            let cells: StringRecord = match (mark, is_marked) {
                (Some(""), true) if separator == b' ' => row.iter().skip(1).collect(),
                (Some(first), true) => [first].into_iter().chain(row.iter().skip(1)).collect(),
                (Some(_), false) if separator == b' ' => continue,
                (_, false) => row.clone(),
                (None, true) => continue,
            };
            // Columns that are lined up with spaces cannot be told from empty cells.
            let is_padded = separator == b' ' && cells.iter().any(str::is_empty);
            if !is_padded && is_header(&cells, separator) {
                return Some(Found { separator, cells, reader });
            }
        }
    }
    None
}

/// What each row of a table is.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Layout {
    /// An outcome, with its probability, its count or its bounds.
    Outcomes,
    /// A step that happened.
    Log,
}

/// The place of a column that the file lacks. Its cells are all empty.
pub(super) const ABSENT: usize = usize::MAX;
/// The headings of what may be known about an outcome, in place of its probability or beside it.
pub(super) const OBSERVED: [&str; 3] = ["count", "lower", "upper"];

pub(super) struct Header {
    pub(super) layout: Layout,
    pub(super) separator: u8,
    /// Where from, action, to, probability and cost are. The probability may be absent.
    pub(super) columns: [usize; 5],
    /// Where each of [`OBSERVED`] is.
    pub(super) observed: [usize; 3],
    pub(super) done_column: usize,
    /// Where `idoutcome` is, which tells the models of a file apart.
    pub(super) model_column: Option<usize>,
    pub(super) twin_column: Option<usize>,
    pub(super) rewards: bool,
    pub(super) cells: StringRecord,
}

/// The columns that `row` lacks, for a header.
fn missing(row: &StringRecord, layout: Layout) -> impl Iterator<Item = &'static Column> {
    let [count, lower, upper] = OBSERVED.map(|name| position(row, name).is_some());
    let needs_probability = layout == Layout::Outcomes && !count && !(lower && upper);
    let needed =
        COLUMNS.iter().filter(move |column| needs_probability || column.own != PROBABILITY.own);
    needed.filter(|column| column.claims(row).is_empty())
}

/// The header of a table, and a reader that stands just after it.
pub(super) fn find(text: &str, layout: Layout) -> Result<(Header, Reader<&[u8]>)> {
    let mut nearest: Option<(usize, StringRecord)> = None;
    let found = search(text, &mut |row, separator| {
        let count = COLUMNS.iter().filter(|column| !column.claims(row).is_empty()).count();
        if separator != b' ' && nearest.as_ref().is_none_or(|(most, _)| count > *most) {
            nearest = Some((count, row.clone()));
        }
        missing(row, layout).next().is_none()
    });
    if let Some(Found { separator, cells, reader }) = found {
        return Ok((Header::new(layout, separator, cells)?, reader));
    }
    foreign::refuse_text(text)?;
    let (count, row) = nearest.unwrap_or_default();
    let cells = quoted(&row.iter().collect::<Vec<_>>().join(","));
    if count < 2 {
        return Err(foreign::unread(&format!("the row {cells} is no table's header")));
    }
    let spell = |column: &Column| match column.own {
        [own, other] => format!("{own} (or {other})"),
        names => names.concat(),
    };
    let names = missing(&row, layout).map(spell).collect::<Vec<_>>().join(", ");
    let is_log = missing(&row, Layout::Log).next().is_none();
    let lacks = |layout| missing(&row, layout).count();
    let hint = if is_log {
        ". If each row is a step that happened, read it as a log"
    } else if lacks(Layout::Log) < lacks(layout) {
        ". A log of steps needs no probability"
    } else {
        ""
    };
    Err(Error::Format(format!("the header, {cells}, has no column named {names}{hint}")))
}

/// A cell without its padding. Padding also hides quotation marks from the parser, as in `a, "b"`.
#[inline]
pub(super) fn clean(cell: &str) -> &str {
    let is_solid = |end: Option<&u8>| end.is_some_and(u8::is_ascii_graphic);
    let bytes = cell.as_bytes();
    if is_solid(bytes.first()) && is_solid(bytes.last()) { cell } else { without_padding(cell) }
}

fn without_padding(cell: &str) -> &str {
    let trimmed = cell.trim();
    let unquoted = trimmed.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
    unquoted.filter(|_| !cell.starts_with('"')).map_or(trimmed, str::trim)
}

impl Header {
    fn new(layout: Layout, separator: u8, cells: StringRecord) -> Result<Self> {
        let (mut columns, is_log) = ([ABSENT; 5], layout == Layout::Log);
        for (place, column) in columns.iter_mut().zip(&COLUMNS) {
            if !is_log || column.own != PROBABILITY.own {
                *place = column.find(&cells)?.unwrap_or(ABSENT);
            }
        }
        let observed = OBSERVED.map(|name| {
            position(&cells, name).filter(|_| !is_log || name == "count").unwrap_or(ABSENT)
        });
        let done_column = if is_log { DONE.find(&cells)?.unwrap_or(ABSENT) } else { ABSENT };
        let rewards = is_reward(&cells[columns[4]]);
        let [model_column, twin_column] = ["idoutcome", "twin"].map(|name| position(&cells, name));
        Ok(Self {
            layout,
            separator,
            columns,
            observed,
            done_column,
            model_column,
            twin_column,
            rewards,
            cells,
        })
    }

    /// The heading of one of the five `columns`.
    pub(super) fn name(&self, column: usize) -> &str {
        self.cells.get(self.columns[column]).map_or("probability", clean)
    }

    /// What was guessed from the headings. `first` is the first row, which shows whether a column
    /// without a heading holds anything.
    pub(super) fn notes(&self, first: &[String]) -> Vec<String> {
        let mut notes = Vec::new();
        let payoff = self.name(4);
        if !["cost", "reward"].iter().any(|word| payoff.to_ascii_lowercase().starts_with(word)) {
            let sense = if self.rewards { "rewards" } else { "costs" };
            notes.push(format!("The column {} was read as {sense}.", quoted(payoff)));
        }
        let is_used = |at: &usize| {
            self.columns.contains(at)
                || self.observed.contains(at)
                || [self.model_column, self.twin_column, Some(self.done_column)]
                    .contains(&Some(*at))
        };
        let describe = |at: usize| match clean(&self.cells[at]) {
            "" => {
                first.get(at).filter(|cell| !cell.is_empty()).map(|_| format!("number {}", at + 1))
            }
            heading => Some(quoted(heading)),
        };
        let ignored: Vec<String> =
            (0..self.cells.len()).filter(|at| !is_used(at)).filter_map(describe).collect();
        if let count @ 1.. = ignored.len() {
            let (noun, verb) = (plural(count, "column", "columns"), plural(count, "was", "were"));
            notes.push(format!(
                "The {noun} {} {verb} ignored.",
                some_of(ignored.into_iter(), "and")
            ));
        }
        notes
    }
}
