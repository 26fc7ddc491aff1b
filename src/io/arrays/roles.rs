//! Which of a file's arrays is which. The shapes decide first, then the names, then the entries. What
//! is still open is put to the user.

use super::array::Array;
use super::{ArraysSettings, Axes, Bundle};
use crate::error::{Answer, Error, Result, quoted, some_of};

/// Words in an array's name. QuantEcon calls its transitions Q.
const TRANSITIONS: &str = "p t q tx trans prob kernel dynamics";
const REWARDS: &str = "r rew reward payoff";
const COSTS: &str = "c cost loss";
const START: &str = "start init d0 p0 s0 mu mu0 rho isd d_0 p_0 s_0";
pub(in crate::io) const POLICY: &str = "pi policy";

/// The transitions, with their size and the order of their axes.
pub(super) struct Transitions<'a> {
    pub(super) array: &'a Array<'a>,
    pub(super) axes: Axes,
    pub(super) states: usize,
    pub(super) actions: usize,
}

/// Keeps those of several `arrays` that pass `test`, unless none does.
pub(in crate::io) fn prefer(arrays: &mut Vec<&Array>, test: &dyn Fn(&Array) -> bool) {
    if arrays.len() > 1 {
        let passed: Vec<&Array> = arrays.iter().copied().filter(|array| test(array)).collect();
        if !passed.is_empty() {
            *arrays = passed;
        }
    }
}

fn offer(array: &Array, option: &'static str) -> Answer {
    Answer {
        label: format!("{} as the {option}", array.describe()),
        option,
        value: array.name.clone(),
    }
}

/// Whether an array holds rewards or costs, if its name says so.
fn sense(array: &Array) -> Option<&'static str> {
    match [REWARDS, COSTS].map(|words| array.is_called(words)) {
        [true, false] => Some("rewards"),
        [false, true] => Some("costs"),
        _ => None,
    }
}

impl<'a> Bundle<'a> {
    /// The arrays, for a message about one that is missing.
    pub(in crate::io) fn contents(&self) -> String {
        let others = self.others.iter().map(|name| format!("{} (not plain numbers)", quoted(name)));
        let all: Vec<String> = self.arrays.iter().map(Array::describe).chain(others).collect();
        if all.is_empty() { "none".into() } else { some_of(all.into_iter(), "and") }
    }

    pub(super) fn find(&self, name: &str) -> Option<&Array<'a>> {
        self.arrays.iter().find(|array| array.name == name)
    }

    fn named(&self, option: &str, name: &str) -> Result<&Array<'a>> {
        self.find(name).ok_or_else(|| {
            let (name, found) = (quoted(name), self.contents());
            Error::Argument(format!("{option} names {name}, but the arrays are {found}"))
        })
    }

    pub(super) fn transitions(&self, settings: &ArraysSettings) -> Result<Transitions<'_>> {
        let fits = |array: &Array| matches!(array.shape[..], [first, second, last] if first.min(second) > 0 && [first, second].contains(&last));
        let is_taken = |array: &Array| {
            [&settings.rewards, &settings.costs].contains(&&Some(array.name.clone()))
                || sense(array).is_some()
        };
        let mut found: Vec<&Array> = match &settings.transitions {
            Some(name) => vec![self.named("transitions", name)?],
            None => self.arrays.iter().filter(|array| !is_taken(array)).collect(),
        };
        found.retain(|array| fits(array));
        prefer(&mut found, &|array| array.is_called(TRANSITIONS));
        prefer(&mut found, &|array| array.is_stochastic());
        let array = match found[..] {
            [only] => only,
            [] => {
                return Err(Error::Format(format!(
                    "the transitions must be shaped [a][s][s′] or [s][a][s′], and be saved together with the \
                     rewards or costs, but the arrays are {}",
                    self.contents()
                )));
            }
            _ => {
                let answers = found.iter().map(|array| offer(array, "transitions")).collect();
                return Err(Error::asking(
                    "several arrays could be the transitions".into(),
                    answers,
                ));
            }
        };
        let (states, described) = (array.shape[2], array.describe());
        let suits = |axes: &Axes| array.shape[usize::from(*axes == Axes::ActionFirst)] == states;
        let axes = match settings.axes {
            Some(axes) if suits(&axes) => axes,
            Some(axes) => {
                let axes = quoted(axes.word());
                return Err(Error::Argument(format!(
                    "axes is {axes}, which does not fit {described}"
                )));
            }
            None if states > 1 && array.shape[0] == array.shape[1] => {
                let answer = |label: &str, axes: Axes| Answer {
                    label: label.into(),
                    option: "axes",
                    value: axes.word().into(),
                };
                return Err(Error::asking(
                    format!(
                        "{described} has as many actions as states, so the order of its axes is unknown"
                    ),
                    vec![
                        answer("[action][state][next], as in pymdptoolbox", Axes::ActionFirst),
                        answer("[state][action][next], as in QuantEcon", Axes::StateFirst),
                    ],
                ));
            }
            None => Some(Axes::ActionFirst).filter(suits).unwrap_or(Axes::StateFirst),
        };
        let actions = array.shape[usize::from(axes == Axes::StateFirst)];
        Ok(Transitions { array, axes, states, actions })
    }

    /// The array of rewards or costs, and whether it is the first.
    pub(super) fn payoffs(
        &self,
        settings: &ArraysSettings,
        kernel: &Transitions,
    ) -> Result<(&Array<'a>, bool)> {
        let &Transitions { states, actions, .. } = kernel;
        let shapes = [&[states][..], &[states, actions], &kernel.array.shape];
        let fits = |array: &Array| shapes.contains(&&array.shape[..]);
        let misfit = |found: String| {
            Error::Format(format!(
                "rewards or costs must be shaped [{states}], [{states}][{actions}] or like {}, but found {found}",
                kernel.array.describe()
            ))
        };
        let (array, option) = match (&settings.rewards, &settings.costs) {
            (Some(_), Some(_)) => {
                return Err(Error::Argument("give rewards or costs, and not both".into()));
            }
            (Some(name), None) => (self.named("rewards", name)?, "rewards"),
            (None, Some(name)) => (self.named("costs", name)?, "costs"),
            (None, None) => {
                let mut found: Vec<&Array> = self.arrays.iter().collect();
                found.retain(|array| {
                    let is_other = array.is_called(START) || array.is_called(POLICY);
                    array.name != kernel.array.name
                        && (sense(array).is_some() || fits(array) && !is_other)
                });
                prefer(&mut found, &|array| sense(array).is_some());
                prefer(&mut found, &fits);
                prefer(&mut found, &|array| sense(array).is_some() || !array.is_stochastic());
                match found[..] {
                    [] => return Err(misfit(format!("only {}", self.contents()))),
                    [only] => (only, sense(only).unwrap_or("rewards")),
                    _ => {
                        let offers = |array: &&Array| match sense(array) {
                            Some(option) => vec![offer(array, option)],
                            None => vec![offer(array, "rewards"), offer(array, "costs")],
                        };
                        let text = "several arrays could be the rewards or costs".into();
                        return Err(Error::asking(text, found.iter().flat_map(offers).collect()));
                    }
                }
            }
        };
        if fits(array) { Ok((array, option == "rewards")) } else { Err(misfit(array.describe())) }
    }

    /// The distribution of the start, if the file has one among the arrays that are not `used`.
    pub(super) fn start(&self, states: usize, used: &[&Array]) -> Result<Option<&Array<'a>>> {
        if let Some(own) = self.find("start") {
            return Ok(Some(own));
        }
        let mut found: Vec<&Array> = self.arrays.iter().collect();
        found.retain(|array| {
            array.shape == [states]
                && used.iter().all(|other| other.name != array.name)
                && (array.is_called(START) || array.is_stochastic() && !array.is_called(POLICY))
        });
        prefer(&mut found, &|array| array.is_called(START));
        prefer(&mut found, &|array| array.is_stochastic());
        if found.len() > 1 {
            let answers = found.iter().map(|array| offer(array, "start")).collect();
            return Err(Error::asking("several arrays could be the start".into(), answers));
        }
        Ok(found.pop())
    }
}

impl Array<'_> {
    /// Whether its name says that it holds rewards, or costs.
    pub(in crate::io) fn is_payoff(&self) -> bool {
        sense(self).is_some()
    }
}
