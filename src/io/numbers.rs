//! Numbers as people and spreadsheets write them: `0.25`, `0,25`, `1/4`, `25%`, `1 000`, `−3`.
//!
//! Only a number such as `1,234` or `1.234` has two readings. The rest of the file decides
//! between them, and if it cannot, the reader says so.

use std::borrow::Cow;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Mark {
    Point,
    Comma,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Reading {
    /// A number, and the decimal mark that its spelling proves.
    Certain(f64, Option<Mark>),
    /// This value if the mark is the decimal one, and `grouped` if it separates thousands.
    Either { mark: Mark, decimal: f64, grouped: f64 },
}

/// A number typed into one field, where a lone comma is a decimal mark unless it may group thousands.
pub(crate) fn parse_typed(text: &str) -> Option<f64> {
    match read(text.trim())? {
        Reading::Certain(value, _) | Reading::Either { mark: Mark::Point, decimal: value, .. } => {
            Some(value)
        }
        Reading::Either { .. } => None,
    }
}

pub(super) fn read(text: &str) -> Option<Reading> {
    let text: Cow<str> =
        if text.is_ascii() { text.into() } else { text.replace('−', "-").into() };
    let reading = if let Some(percent) = text.strip_suffix('%') {
        // Shifting the exponent rounds once, so that 7% is the same number as 0.07.
        let shift = |value: f64| format!("{value}e-2").parse().unwrap_or(f64::NAN);
        match read_plain(percent.trim_end())? {
            Reading::Certain(value, mark) => Reading::Certain(shift(value), mark),
            Reading::Either { mark, decimal, .. } => Reading::Certain(shift(decimal), Some(mark)),
        }
    } else if let Some((above, below)) = text.split_once('/') {
        Reading::Certain(
            above.trim().parse::<f64>().ok()? / below.trim().parse::<f64>().ok()?,
            None,
        )
    } else {
        read_plain(&text)?
    };
    let (Reading::Certain(value, _) | Reading::Either { decimal: value, .. }) = reading;
    value.is_finite().then_some(reading)
}

fn read_plain(text: &str) -> Option<Reading> {
    let [point, comma] = [Mark::Point, Mark::Comma].map(|mark| read_with(mark, text));
    Some(match (point, comma) {
        (Some(a), Some(b)) if a == b => Reading::Certain(a, None),
        (Some(decimal), Some(grouped)) if text.contains('.') => {
            Reading::Either { mark: Mark::Point, decimal, grouped }
        }
        (Some(grouped), Some(decimal)) => Reading::Either { mark: Mark::Comma, decimal, grouped },
        (Some(value), None) => Reading::Certain(value, Some(Mark::Point)),
        (None, Some(value)) => Reading::Certain(value, Some(Mark::Comma)),
        (None, None) => return None,
    })
}

/// The value if `mark` is the decimal mark, so that the other one can only separate thousands.
fn read_with(mark: Mark, text: &str) -> Option<f64> {
    let (decimal, other) = if mark == Mark::Point { ('.', ',') } else { (',', '.') };
    let separates = |c: char| c == other || c == '\'' || c == '’' || c.is_whitespace();
    let (whole, fraction) = text.split_once(decimal).unwrap_or((text, ""));
    if whole.contains(separates) {
        let mut groups = whole.trim_start_matches(['-', '+']).split(separates);
        let digits = |group: &str| group.bytes().all(|byte| byte.is_ascii_digit());
        let leads = |group: &str| {
            (1..=3).contains(&group.len()) && digits(group) && !group.starts_with('0')
        };
        if !groups.next().is_some_and(leads)
            || !groups.all(|group| group.len() == 3 && digits(group))
        {
            return None;
        }
        return format!("{}.{fraction}", whole.replace(separates, "")).parse().ok();
    }
    if mark == Mark::Comma && whole.len() < text.len() {
        return format!("{whole}.{fraction}").parse().ok();
    }
    text.parse().ok()
}
