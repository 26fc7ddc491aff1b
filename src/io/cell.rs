//! Names in spreadsheet cells.
//!
//! A spreadsheet runs a cell that starts with `=`, `+`, `-` or `@`, and the reader trims cells. So
//! such a name, or one with padding, is written behind an apostrophe, and another apostrophe
//! follows if the name ends in padding or in one of its own.

use std::borrow::Cow;

pub(crate) fn escape(name: &str) -> Cow<'_, str> {
    let padded_end = name.ends_with(char::is_whitespace);
    if !padded_end
        && !name.starts_with(|first: char| "=+-@'".contains(first) || first.is_whitespace())
    {
        return name.into();
    }
    format!("'{name}{}", if padded_end || name.ends_with('\'') { "'" } else { "" }).into()
}

/// Undoes [`escape`], and leaves alone any cell that it would not have written.
#[inline]
pub(super) fn unescape(cell: &str) -> &str {
    let Some(rest) = cell.strip_prefix('\'') else { return cell };
    let name = rest.strip_suffix('\'').unwrap_or(rest);
    if escape(name) == cell { name } else { cell }
}
