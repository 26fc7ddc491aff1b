//! Models in the form that textbooks give them: next state = f(state, action, noise).
//!
//! A [`System`] is the text of the formulas. It is compiled, which finds the mistakes that need no
//! numbers, and then expanded outward from its start into the outcomes of an ordinary model.

mod compile;
mod expand;
mod growth;
mod noise;
mod parse;
mod program;
mod scope;
mod system;
#[cfg(test)]
mod tests;

pub(crate) use system::{Formulas, System};
