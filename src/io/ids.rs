//! Names that are whole numbers. pandas writes 1 as `1.0` in a column that has gaps, R writes 100000
//! as `1e+05`, and NumPy writes 1 as `1.000e+00`. Each is the same id as the plain integer.

use std::cell::OnceCell;

use foldhash::HashMap;

use super::plural;
use crate::error::{quoted, some_of};
use crate::mdp::Names;

/// The whole number that `name` spells. No float is involved, so long ids keep all their digits.
pub(super) fn whole_number(name: &str) -> Option<i128> {
    if let Ok(number) = name.parse() {
        return Some(number);
    }
    let (digits, exponent) = name.split_once(['e', 'E']).unwrap_or((name, "0"));
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    if !whole.ends_with(|last: char| last.is_ascii_digit()) {
        return None;
    }
    let fraction = fraction.trim_end_matches('0');
    let number: i128 = format!("{whole}{fraction}").parse().ok()?;
    let shift = i64::from(exponent.parse::<i32>().ok()?) - fraction.len() as i64;
    number.checked_mul(10_i128.checked_pow(shift.try_into().ok()?)?)
}

/// As [`whole_number`], in a file that may have decimal commas. There `1.000` may be a thousand.
pub(super) fn whole_number_with_commas(name: &str) -> Option<i128> {
    match name.as_bytes() {
        [.., b'.' | b',', b'0'..=b'9', b'0'..=b'9', b'0'..=b'9'] => None,
        _ => whole_number(&name.replace(',', ".")),
    }
}

/// Sorts named items by number, if every name is a whole number.
pub(super) fn order_if_numbers<T>(items: &mut [T], name: impl Fn(&T) -> &str) {
    if items.iter().all(|item| whole_number(name(item)).is_some()) {
        items.sort_by_cached_key(|item| whole_number(name(item)));
    }
}

type Number = fn(&str) -> Option<i128>;

/// Each group of names that spell one number, by their indices.
fn namesakes<'a>(
    names: impl Iterator<Item = &'a str> + Clone,
    number: Number,
) -> Vec<(i128, Vec<u32>)> {
    let is_plain = |name: &str| {
        name == "0" || !name.starts_with('0') && name.bytes().all(|byte| byte.is_ascii_digit())
    };
    if names.clone().all(is_plain) {
        return Vec::new();
    }
    let mut numbered: Vec<(i128, u32)> =
        names.zip(0..).filter_map(|(name, at)| Some((number(name)?, at))).collect();
    numbered.sort_unstable();
    let groups = numbered.chunk_by(|a, b| a.0 == b.0).filter(|group| group.len() > 1);
    groups.map(|group| (group[0].0, group.iter().map(|&(_, at)| at).collect())).collect()
}

pub(super) fn have_namesakes(names: &[String]) -> bool {
    !namesakes(names.iter().map(String::as_str), whole_number).is_empty()
}

/// A row that belongs to a name. For a state it is an outcome of one of its actions, and for an
/// action one of its outcomes in a state.
pub(super) struct OwnRow {
    pub(super) name: u32,
    /// That action or state.
    pub(super) partner: u32,
    pub(super) probability: f64,
}

/// The states or the actions of a table, as they were met.
pub(super) struct Spellings<'a> {
    pub(super) noun: &'static str,
    pub(super) names: &'a Names,
    pub(super) number: Number,
}

impl Spellings<'_> {
    /// The final names, and the new index of each old one. Spellings of one number are joined. Numbers
    /// go by value, and otherwise those in `leading` come first.
    pub(super) fn settle(
        &self,
        leading: &[u32],
        rows: &mut dyn Iterator<Item = OwnRow>,
        notes: &mut Vec<String>,
    ) -> (Names, Vec<u32>) {
        let groups = namesakes(self.names.iter(), self.number);
        let is_apart = self.apart(&groups, rows);
        let mut plain = HashMap::default();
        for verdict in [false, true] {
            let found: Vec<_> =
                groups.iter().zip(&is_apart).filter(|&(_, &is)| is == verdict).collect();
            for ((number, members), _) in found.iter().filter(|_| !verdict) {
                plain.extend(members.iter().map(|&old| (old, number.to_string())));
            }
            if let Some(((_, first), _)) = found.first() {
                notes.push(self.note(first, found.len() - 1, verdict));
            }
        }

        let name = |old: u32| plain.get(&old).map_or(self.names.name(old), String::as_str);
        let order: indexmap::IndexSet<u32> =
            leading.iter().copied().chain(0..self.names.len() as u32).collect();
        let mut order: Vec<(u32, &str)> = order.into_iter().map(|old| (old, name(old))).collect();
        order_if_numbers(&mut order, |(_, name)| name);
        let (mut names, mut numbers) = (Names::default(), vec![0; self.names.len()]);
        order.into_iter().for_each(|(old, name)| numbers[old as usize] = names.intern(name));
        (names, numbers)
    }

    /// Whether each group is of different names after all. It is if two of them have rows of their
    /// own, and either those hold two whole distributions for one action, or one is a code such as `007`.
    fn apart(
        &self,
        groups: &[(i128, Vec<u32>)],
        rows: &mut dyn Iterator<Item = OwnRow>,
    ) -> Vec<bool> {
        if groups.is_empty() {
            return Vec::new();
        }
        let mut group_of = vec![None; self.names.len()];
        for (group, (_, members)) in groups.iter().enumerate() {
            members.iter().for_each(|&name| group_of[name as usize] = Some(group));
        }
        let (mut has_rows, mut clashes) = (vec![false; group_of.len()], vec![false; groups.len()]);
        let mut sums = HashMap::<(usize, u32), f64>::default();
        for OwnRow { name, partner, probability } in rows {
            if let Some(group) = group_of[name as usize] {
                has_rows[name as usize] = true;
                let sum = sums.entry((group, partner)).or_default();
                *sum += probability;
                clashes[group] |= *sum > 1.5;
            }
        }
        let is_code = |name: &u32| {
            matches!(self.names.name(*name).as_bytes(), [b'+', ..] | [b'0', b'0'..=b'9', ..])
        };
        let judge = |((_, members), clashes): (&(i128, Vec<u32>), bool)| {
            let owners = members.iter().filter(|&&name| has_rows[name as usize]);
            owners.clone().count() > 1 && (clashes || owners.clone().any(is_code))
        };
        let mut is_apart: Vec<bool> = groups.iter().zip(clashes).map(judge).collect();
        // A file that tells one code from its number tells them all.
        let has_code = |group: &usize| groups[*group].1.iter().any(is_code);
        let coded: Vec<usize> = (0..groups.len()).filter(has_code).collect();
        if coded.iter().any(|&group| is_apart[group]) {
            coded.into_iter().for_each(|group| is_apart[group] = true);
        }
        is_apart
    }

    fn note(&self, members: &[u32], others: usize, is_apart: bool) -> String {
        let names = some_of(members.iter().map(|&name| quoted(self.names.name(name))), "and");
        let noun = self.noun;
        let note = match is_apart {
            true => format!(
                "{names} are different {noun}s, since the file gives such spellings their own rows."
            ),
            false => format!("{names} are the same number, so they are one {noun}."),
        };
        match others {
            0 => note,
            _ => format!("{note} So it is with {others} more {}.", plural(others, "id", "ids")),
        }
    }
}

/// Finds names as they are spelled, or else as the numbers that they spell.
pub(super) struct Lookup<'a> {
    by_name: HashMap<&'a str, usize>,
    /// A number that several names spell has no entry to give.
    by_number: OnceCell<HashMap<i128, Option<usize>>>,
}

impl<'a> Lookup<'a> {
    pub(super) fn new(names: impl Iterator<Item = &'a str>) -> Self {
        Self { by_name: names.zip(0..).collect(), by_number: OnceCell::new() }
    }

    pub(super) fn find(&self, name: &str) -> Option<usize> {
        self.by_name.get(name).copied().or_else(|| {
            let number = whole_number(name).or_else(|| whole_number_with_commas(name))?;
            *self.by_number.get_or_init(|| self.number_all()).get(&number)?
        })
    }

    fn number_all(&self) -> HashMap<i128, Option<usize>> {
        let mut by_number = HashMap::default();
        for (name, &at) in &self.by_name {
            if let Some(number) = whole_number(name) {
                by_number.entry(number).and_modify(|only| *only = None).or_insert(Some(at));
            }
        }
        by_number
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_whole_number_is_read_exactly() {
        for (name, number) in [
            ("1.0", 1),
            ("1.", 1),
            ("1e+05", 100_000),
            ("1.230000000000000000e+02", 123),
            ("-0.0", 0),
            ("-2.5E1", -25),
            ("9007199254740993.0", 9_007_199_254_740_993),
        ] {
            assert_eq!(whole_number(name), Some(number), "{name}");
        }
        for name in
            ["1.5", "1e-1", "e5", ".0", "-.0", "1.-0", "1e", "1e99", "1.0.0", "1,0", "inf", ""]
        {
            assert_eq!(whole_number(name), None, "{name}");
        }
    }
}
