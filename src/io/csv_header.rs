//! Finding a CSV file's header, and with it the separator and the columns.

use csv::{Reader, ReaderBuilder, StringRecord};

use crate::error::{Error, Result, quoted};

const SEPARATORS: [u8; 4] = *b",;\t|";
/// How many rows of titles and notes may stand above the header.
const PREAMBLE: usize = 50;

/// Each column's names: riskgrad's own, then that of CRAAM2 and MDPs.jl.
const COLUMNS: [[&str; 2]; 5] = [
    ["from", "idstatefrom"],
    ["action", "idaction"],
    ["to", "idstateto"],
    ["probability", "probability"],
    ["cost", "reward"],
];

pub(super) struct Header {
    pub(super) separator: u8,
    /// Where from, action, to, probability and cost are.
    pub(super) columns: [usize; 5],
    /// Where `idoutcome` is, which tells the models of a file apart.
    pub(super) model_column: Option<usize>,
    pub(super) rewards: bool,
    pub(super) cells: StringRecord,
}

/// The header, and a reader that stands just after it.
pub(super) fn find(text: &str) -> Result<(Header, Reader<&[u8]>)> {
    let mut nearest: Option<(usize, StringRecord)> = None;
    for separator in SEPARATORS {
        let mut reader = ReaderBuilder::new()
            .delimiter(separator)
            .has_headers(false)
            .flexible(true)
            .from_reader(text.as_bytes());
        let mut row = StringRecord::new();
        for _ in 0..PREAMBLE {
            if !reader.read_record(&mut row).unwrap_or(false) {
                break;
            }
            let found =
                COLUMNS.iter().filter(|names| matching(&row, *names).next().is_some()).count();
            if found == COLUMNS.len() {
                return Ok((Header::new(separator, row)?, reader));
            }
            if nearest.as_ref().is_none_or(|(most, _)| found > *most) {
                nearest = Some((found, row.clone()));
            }
        }
    }
    let (found, row) = nearest.unwrap_or_default();
    let missing = COLUMNS.iter().filter(|names| matching(&row, *names).next().is_none());
    let spell = |[own, other]: &[&str; 2]| {
        if own == other { own.to_string() } else { format!("{own} (or {other})") }
    };
    let missing = missing.map(spell).collect::<Vec<_>>().join(", ");
    let cells = quoted(&row.iter().collect::<Vec<_>>().join(","));
    let place = if found == 0 { "no header was found: the first row" } else { "the header" };
    Err(Error::Format(format!("{place}, {cells}, has no column named {missing}")))
}

fn matching(row: &StringRecord, names: &[&str]) -> impl Iterator<Item = usize> {
    let matches = move |cell: &str| names.iter().any(|name| clean(cell).eq_ignore_ascii_case(name));
    row.iter().enumerate().filter(move |(_, cell)| matches(cell)).map(|(at, _)| at)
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
    fn new(separator: u8, cells: StringRecord) -> Result<Self> {
        let mut columns = [0; 5];
        for (column, names) in columns.iter_mut().zip(&COLUMNS) {
            let found: Vec<usize> = matching(&cells, names).collect();
            if let [first, second, ..] = found[..] {
                let (first, second) = (quoted(clean(&cells[first])), quoted(clean(&cells[second])));
                let message = format!(
                    "the header has both {first} and {second}; remove or rename the one not to use"
                );
                return Err(Error::Format(message));
            }
            *column = found[0];
        }
        let rewards = matching(&cells, &["reward"]).next().is_some();
        let model_column = matching(&cells, &["idoutcome"]).next();
        Ok(Self { separator, columns, model_column, rewards, cells })
    }
}
