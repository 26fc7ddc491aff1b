//! The distributions of a system's noise, as lists of values with their probabilities.

use super::parse::parse_distribution;
use super::program::{Machine, Program, Source, as_whole};
use super::scope::Scope;
use crate::error::{Fault, readable};
use crate::limits::VARIABLE_VALUES;
use crate::mdp::normalise;

pub(super) const NAMES: [&str; 5] = ["bernoulli", "binomial", "uniform", "poisson", "choice"];
/// The mass of a Poisson distribution's upper tail that joins its last value.
const POISSON_TAIL: f64 = 1e-12;
/// How far outside [0, 1] rounding may leave a probability, as in `1 - 0.9 - 0.1`.
const ROUNDING: f64 = 1e-12;

pub(super) struct Noise<'a> {
    source: Source<'a>,
    name: &'static str,
    arguments: Vec<Program<'a>>,
}

/// A noise's distribution in one state under one action.
#[derive(Default)]
pub(super) struct Draws {
    /// The arguments that it was listed for. Most noises have the same ones in every state.
    arguments: Vec<f64>,
    /// Each value that can happen, with its probability.
    pub(super) list: Vec<(f64, f64)>,
}

impl<'a> Noise<'a> {
    pub(super) fn parse(source: Source<'a>, scope: Scope) -> Result<Self, Box<Fault>> {
        let (kind, arguments) = parse_distribution(&source, scope)?;
        let (name, count) = (NAMES[kind], arguments.len());
        let (fits, wanted) = match name {
            "bernoulli" => (count == 1, "1 argument, its probability"),
            "binomial" => (count == 2, "2 arguments, the number of trials and their probability"),
            "uniform" => (count == 2, "2 arguments, its least and greatest value"),
            "poisson" => (count == 1, "1 argument, its mean"),
            _ => (count % 2 == 0, "a probability after each value"),
        };
        let noise = Self { source, name, arguments };
        if fits { Ok(noise) } else { Err(noise.fault(&format!("{name} takes {wanted}"))) }
    }

    pub(super) fn fault(&self, cause: &str) -> Box<Fault> {
        self.source.fault([0, self.source.text.len()], cause).into()
    }

    /// Brings `draws` up to date with the state and the action that are in `machine`.
    pub(super) fn update(
        &self,
        draws: &mut Draws,
        machine: &mut Machine,
    ) -> Result<(), Box<Fault>> {
        draws.arguments.resize(self.arguments.len(), f64::NAN);
        let mut is_changed = false;
        for (program, kept) in self.arguments.iter().zip(&mut draws.arguments) {
            let value = machine.run(program)?;
            is_changed |= value != std::mem::replace(kept, value);
        }
        if is_changed {
            draws.list = self.list(&draws.arguments)?;
            machine.work += 10 * draws.list.len();
            draws.list.retain(|&(_, probability)| probability >= f64::MIN_POSITIVE);
        }
        Ok(())
    }

    fn list(&self, given: &[f64]) -> Result<Vec<(f64, f64)>, Box<Fault>> {
        let wrong = |at: usize, wanted: &str| {
            self.arguments[at].fault(&format!("is {}, but must be {wanted}", readable(given[at])))
        };
        let probability = |at: usize| match given[at] {
            value if (-ROUNDING..=1.0 + ROUNDING).contains(&value) => Ok(value.clamp(0.0, 1.0)),
            _ => Err(wrong(at, "a probability, from 0 to 1")),
        };
        let whole = |at: usize, least: f64, wanted: &str| {
            as_whole(given[at]).filter(|&value| value >= least).ok_or_else(|| wrong(at, wanted))
        };
        let list = match self.name {
            "bernoulli" => probability(0).map(|p| Some(vec![(0.0, 1.0 - p), (1.0, p)]))?,
            "binomial" => binomial(whole(0, 0.0, "a whole number of trials")?, probability(1)?),
            "uniform" => {
                let least = whole(0, f64::MIN, "a whole number")?;
                let wanted = format!("a whole number, and at least {}", readable(least));
                uniform(least, whole(1, least, &wanted)?)
            }
            "poisson" if given[0] < 0.0 => return Err(wrong(0, "a mean of at least 0")),
            "poisson" => poisson(given[0]),
            _ => {
                let odd_places = (1..given.len()).step_by(2);
                let mut shares = odd_places.map(probability).collect::<Result<Vec<_>, _>>()?;
                normalise(&mut shares)
                    .map_err(|cause| self.fault(&format!("the probabilities {cause}")))?;
                Some(given.iter().copied().step_by(2).zip(shares).collect())
            }
        };
        let most = VARIABLE_VALUES.allowed();
        list.ok_or_else(|| self.fault(&format!("it has too many values, and the limit is {most}")))
    }
}

fn uniform(least: f64, most: f64) -> Option<Vec<(f64, f64)>> {
    let count = most - least + 1.0;
    (count <= VARIABLE_VALUES.allowed() as f64)
        .then(|| (0..count as usize).map(|at| (least + at as f64, 1.0 / count)).collect())
}

fn binomial(trials: f64, p: f64) -> Option<Vec<(f64, f64)>> {
    if p == 1.0 {
        return Some(vec![(trials, 1.0)]);
    }
    let mode = ((trials + 1.0) * p).floor().min(trials);
    from_mode(mode, &|count| (trials - count) / (count + 1.0) * (p / (1.0 - p)))
}

fn poisson(mean: f64) -> Option<Vec<(f64, f64)>> {
    let mut list = from_mode(mean.floor(), &|count| mean / (count + 1.0))?;
    while let [.., (_, before), (_, tail)] = &mut list[..]
        && *tail <= POISSON_TAIL
    {
        *before += *tail;
        list.pop();
    }
    Some(list)
}

/// A distribution on 0, 1, 2, … from `ratio(k)`, which is P(k + 1) / P(k). Going outward from the
/// mode needs no factorials, and can stop where the probabilities underflow.
fn from_mode(mode: f64, ratio: &dyn Fn(f64) -> f64) -> Option<Vec<(f64, f64)>> {
    let mut list = vec![(mode, 1.0)];
    for is_upward in [false, true] {
        loop {
            let (count, weight) = list[list.len() - 1];
            let next = match is_upward {
                true => (count + 1.0, weight * ratio(count)),
                false => (count - 1.0, weight / ratio(count - 1.0)),
            };
            if next.0 < 0.0 || next.1 < f64::MIN_POSITIVE {
                break;
            }
            if list.len() == VARIABLE_VALUES.allowed() {
                return None;
            }
            list.push(next);
        }
        if !is_upward {
            list.reverse();
        }
    }
    let total: f64 = list.iter().map(|&(_, weight)| weight).sum();
    Some(list.into_iter().map(|(count, weight)| (count, weight / total)).collect())
}
