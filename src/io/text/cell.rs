//! Text in the cells of a CSV file, written so that no spreadsheet runs it as a formula.
//!
//! Following OWASP's advice on CSV injection, text that starts with `=`, `+`, `-` or `@` is put in
//! quotes and behind an apostrophe. A spreadsheet that expects another separator than the comma
//! disregards those quotes, and starts a new cell at each semicolon, tab or line break. So such a
//! sign gets an apostrophe there too.
//!
//! The reader trims cells, so text with padding is written behind an apostrophe as well. Another
//! apostrophe follows if it ends in padding or in one of its own.

use std::borrow::Cow;

/// The characters at which some spreadsheet starts a new cell, even between quotes.
const BREAKS: [char; 4] = [';', '\t', '\r', '\n'];

/// A double quote could hide a sign, and an apostrophe must be told from one that was added.
fn may_start_formula(piece: &str) -> bool {
    piece.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠', '"', '\''])
}

fn needs_prefix(text: &str) -> bool {
    text.trim() != text || text.split(BREAKS).any(may_start_formula)
}

fn needs_suffix(text: &str) -> bool {
    text.ends_with(|last: char| last.is_whitespace() || last == '\'')
}

/// `text` as a whole field, with its quotes. Every CSV that the product writes takes its text from here.
pub(crate) fn field(text: &str) -> Cow<'_, str> {
    let mut inner = String::new();
    if needs_prefix(text) {
        for (at, piece) in text.split_inclusive(BREAKS).enumerate() {
            inner.extend((at == 0 || may_start_formula(piece)).then_some('\''));
            inner.push_str(piece);
        }
        inner.extend(needs_suffix(text).then_some('\''));
    } else if text.contains(BREAKS) || text.contains([',', '"']) {
        inner.push_str(text);
    } else {
        return text.into();
    }
    format!("\"{}\"", inner.replace('"', "\"\"")).into()
}

/// Removes the apostrophes that [`field`] adds, and leaves alone a cell that would have needed none.
#[inline(always)]
pub(in crate::io) fn unescape(cell: &str) -> Cow<'_, str> {
    if !cell.starts_with('\'') {
        return cell.into();
    }
    let inner = cell.strip_suffix('\'').unwrap_or(cell);
    let pieces = inner.split_inclusive(BREAKS);
    let text: String = pieces.map(|piece| piece.strip_prefix('\'').unwrap_or(piece)).collect();
    let is_escaped = needs_prefix(&text) && needs_suffix(&text) == (inner != cell);
    if is_escaped { text.into() } else { cell.into() }
}
