//! The names that people give the columns of a table.

use csv::StringRecord;

use super::csv_header::clean;
use crate::error::{Error, Result, quoted};

/// A column's names. Its `own` are riskgrad's and those of CRAAM2 and MDPs.jl. One of its `kin` counts
/// only if the header has none of those, since a file may also have an unrelated `state` or `r`.
pub(super) struct Column {
    pub(super) own: &'static [&'static str],
    kin: &'static str,
}

pub(super) const FROM: Column = Column {
    own: &["from", "idstatefrom"],
    kin: "state s s0 st fromstate statefrom currentstate current source sourcestate src origin idstate stateid obs observation",
};
pub(super) const ACTION: Column =
    Column { own: &["action", "idaction"], kin: "a at act actionid decision choice control u" };
pub(super) const TO: Column = Column {
    own: &["to", "idstateto"],
    kin: "nextstate sp s' s′ s’ s1 s2 st+1 sprime snext nexts ns next statenext state' stateprime newstate \
          tostate stateto successor target targetstate destination dest dst nextobs nextobservation",
};
pub(super) const PROBABILITY: Column = Column {
    own: &["probability"],
    kin: "p prob pr proba probs probabilities chance transitionprobability transitionprob transprob",
};
pub(super) const COST: Column =
    Column { own: &["cost", "reward"], kin: "c costs loss r rewards rew payoff" };
pub(super) const DONE: Column =
    Column { own: &["done"], kin: "terminated terminal isdone isterminal dones terminals" };
const REWARDS: [&str; 5] = ["reward", "r", "rewards", "rew", "payoff"];

/// A heading in lower case and without the marks between its words, as in `Next State` and `next_state`.
pub(super) fn key(heading: &str) -> String {
    let letters = clean(heading).chars().filter(|letter| !" _-.".contains(*letter));
    letters.map(|letter| letter.to_ascii_lowercase()).collect()
}

pub(super) fn is_reward(heading: &str) -> bool {
    REWARDS.contains(&key(heading).as_str())
}

/// Where the heading `name` is, spelled in any case.
pub(super) fn position(row: &StringRecord, name: &str) -> Option<usize> {
    row.iter().position(|cell| clean(cell).eq_ignore_ascii_case(name))
}

impl Column {
    pub(super) fn is_named(&self, heading: &str) -> bool {
        // Most rows that are searched hold numbers.
        clean(heading).starts_with(char::is_alphabetic) && {
            let key = key(heading);
            self.own.iter().copied().chain(self.kin.split(' ')).any(|name| name == key)
        }
    }

    /// The cells of `row` that have the best claim to be this column.
    pub(super) fn claims(&self, row: &StringRecord) -> Vec<usize> {
        let is_own = |cell: &str| self.own.iter().any(|own| clean(cell).eq_ignore_ascii_case(own));
        let has_own = row.iter().any(is_own);
        let claims = |cell| if has_own { is_own(cell) } else { self.is_named(cell) };
        (0..row.len()).filter(|&at| claims(&row[at])).collect()
    }

    /// Where the column is, if `row` has it. It is an error if two cells claim it.
    pub(super) fn find(&self, row: &StringRecord) -> Result<Option<usize>> {
        let found = self.claims(row);
        if let [first, second, ..] = found[..] {
            let (first, second) = (quoted(clean(&row[first])), quoted(clean(&row[second])));
            return Err(Error::Format(format!(
                "the header has both {first} and {second}; remove or rename the one not to use"
            )));
        }
        Ok(found.first().copied())
    }
}
