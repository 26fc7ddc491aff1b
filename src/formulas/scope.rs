//! The names in a system, and which formulas may use each.

use super::program::fault_in;
use crate::error::{Fault, Message, excerpt, quoted};

const LONGEST_NAME: usize = 60;

pub(super) fn starts_name(letter: char) -> bool {
    letter.is_alphabetic() || letter == '_'
}

pub(super) fn continues_name(letter: char) -> bool {
    starts_name(letter) || letter.is_ascii_digit()
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    Parameter,
    State,
    Action,
    /// The name of a list of choices. It has no value, since each choice has its own.
    Choices,
    Noise,
}

/// The names in the order that their values become known in a step. A name's index is its slot.
#[derive(Default)]
pub(super) struct Declared<'a>(Vec<(&'a str, Role)>);

impl<'a> Declared<'a> {
    /// Gives `name` the next slot, even if it is at fault.
    pub(super) fn add(&mut self, field: &str, name: &'a str, role: Role) -> Option<Fault> {
        let is_taken = self.0.iter().any(|&(other, _)| other == name);
        self.0.push((name, role));
        let cause = if !name.starts_with(starts_name) || !name.chars().all(continues_name) {
            "cannot be a name; use letters, digits and _, and start with a letter".into()
        } else if name.chars().count() > LONGEST_NAME {
            format!("is too long for a name, and the limit is {LONGEST_NAME} characters")
        } else if is_taken {
            "is already the name of something else".into()
        } else {
            return None;
        };
        Some(fault_in(&format!("{field}.{}", excerpt(name)), &format!("{} {cause}", quoted(name))))
    }

    pub(super) fn len(&self) -> usize {
        self.0.len()
    }

    /// What a formula sees when only the first `known` names have values.
    pub(super) fn scope(&self, known: usize) -> Scope<'_> {
        Scope { names: &self.0, known }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Scope<'a> {
    names: &'a [(&'a str, Role)],
    known: usize,
}

impl Scope<'_> {
    /// The slot of `name`, or the rest of a sentence about why it has none.
    pub(super) fn slot(&self, name: &str) -> Result<usize, Message> {
        let Some(slot) = self.names.iter().position(|&(other, _)| other == name) else {
            let usable = self.names[..self.known].iter().filter(|(_, role)| *role != Role::Choices);
            let list = usable.map(|&(name, _)| name).collect::<Vec<_>>().join(", ");
            let list = if list.is_empty() { "only numbers".into() } else { excerpt(&list) };
            return Err(message!(UndefinedName, "is not defined; this formula can use {list}"));
        };
        let role = match self.names[slot].1 {
            Role::Choices => {
                return Err(message!(
                    BadFormula,
                    "is a list of choices; use a choice's own name, which is 1 when it is \
                            taken and 0 otherwise"
                ));
            }
            _ if slot < self.known => return Ok(slot),
            Role::Parameter | Role::State => "part of the state",
            Role::Action => "an action",
            Role::Noise => "a noise",
        };
        Err(message!(BadFormula, "is {role}, which this formula cannot depend on"))
    }
}
