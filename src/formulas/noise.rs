//! The distributions of a system's noise, as lists of values with their probabilities.

use super::graph::{Formula, Graph, Machine};
use super::grid::Grid;
use super::operation::as_whole;
use super::parse::require_number;
use super::source::Found;
use crate::error::readable;
use crate::limits::VARIABLE_VALUES;
use crate::mdp::normalise;

/// The mass of a Poisson distribution's upper tail that joins its last value.
const POISSON_TAIL: f64 = 1e-12;
/// How far outside [0, 1] rounding may leave a probability, as in `1 - 0.9 - 0.1`.
const ROUNDING: f64 = 1e-12;
/// A normal distribution's values reach this many standard deviations from its mean.
const NORMAL_REACH: f64 = 4.0;
const NORMAL_POINTS: f64 = 25.0;

#[derive(Clone, Copy)]
pub(super) enum Kind {
    Bernoulli,
    Binomial,
    Uniform,
    Poisson,
    Normal,
    Choice,
    Pick,
    /// Takes a real variable's next value to a point of its grid, and gives that point's index.
    Rounding(Grid),
}

pub(super) const KINDS: [(&str, Kind); 7] = [
    ("bernoulli", Kind::Bernoulli),
    ("binomial", Kind::Binomial),
    ("uniform", Kind::Uniform),
    ("poisson", Kind::Poisson),
    ("normal", Kind::Normal),
    ("choice", Kind::Choice),
    ("pick", Kind::Pick),
];

impl Kind {
    pub(super) fn named(name: &str) -> Option<Self> {
        KINDS.iter().find(|(own, _)| *own == name).map(|&(_, kind)| kind)
    }
}

pub(super) struct Noise {
    pub(super) name: String,
    /// The node of its value, and all of its text.
    pub(super) whole: Formula,
    pub(super) kind: Kind,
    pub(super) arguments: Vec<Formula>,
}

/// A noise's distribution, given all that it depends on.
#[derive(Default)]
pub(super) struct Draws {
    /// The arguments that it was listed for. Most noises have the same ones in every state.
    arguments: Vec<f64>,
    /// Each value that can happen, with its probability.
    pub(super) list: Vec<(f64, f64)>,
}

impl Noise {
    fn picks_from_list(&self, graph: &Graph) -> bool {
        let is_list = |formula: &Formula| graph.nodes[formula.node].depth == 1;
        matches!((self.kind, &self.arguments[..]), (Kind::Pick, [only]) if is_list(only))
    }

    /// Checks that it has the arguments that its kind takes.
    pub(super) fn check(&self, graph: &Graph) -> Found<()> {
        if self.picks_from_list(graph) {
            return Ok(());
        }
        self.arguments.iter().try_for_each(|&argument| require_number(graph, argument))?;
        let cause = match (self.kind, self.arguments.len()) {
            (Kind::Bernoulli, 2..) => "bernoulli takes 1 argument, its probability",
            (Kind::Binomial, 1 | 3..) => {
                "binomial takes 2 arguments, the number of trials and their probability"
            }
            (Kind::Uniform, 1 | 3..) => "uniform takes 2 arguments, its least and greatest value",
            (Kind::Poisson, 2..) => "poisson takes 1 argument, its mean",
            (Kind::Normal, 1 | 4..) => {
                "normal takes its mean, its standard deviation and optionally a number of points"
            }
            (Kind::Choice, count) if count % 2 == 1 => {
                "choice takes a probability after each value"
            }
            (Kind::Pick, 1) => "pick takes a list of probabilities, or two or more of them",
            _ => return Ok(()),
        };
        Err(graph.fault(self.whole, cause))
    }

    /// Brings `draws` up to date with the values in `machine`.
    pub(super) fn update(&self, draws: &mut Draws, machine: &mut Machine) -> Found<()> {
        if let Kind::Rounding(grid) = self.kind {
            draws.list.clear();
            draws.list.extend(grid.shares(machine.values[self.arguments[0].node]));
            return Ok(());
        }
        machine.work += self.arguments.len();
        let given = self.arguments.iter().map(|argument| machine.values[argument.node]);
        if given.eq(draws.arguments.iter().copied()) {
            return Ok(());
        }
        let given = self.arguments.iter().map(|&argument| machine.value(argument));
        let given = given.collect::<Found<Vec<_>>>()?;
        (draws.list, draws.arguments) = (self.list(&given, machine)?, given);
        machine.work += 10 * draws.list.len();
        draws.list.retain(|&(_, probability)| probability >= f64::MIN_POSITIVE);
        Ok(())
    }

    fn list(&self, given: &[f64], machine: &mut Machine) -> Found<Vec<(f64, f64)>> {
        let graph = machine.graph;
        let wrong = |at: usize, wanted: &str| {
            let cause = format!("is {}, but must be {wanted}", readable(given[at]));
            graph.fault_of(self.arguments[at], &cause)
        };
        let probability = |at: usize| match given[at] {
            value if (-ROUNDING..=1.0 + ROUNDING).contains(&value) => Ok(value.clamp(0.0, 1.0)),
            _ => Err(wrong(at, "a probability, from 0 to 1")),
        };
        let whole = |at: usize, least: f64, wanted: &str| {
            as_whole(given[at]).filter(|&value| value >= least).ok_or_else(|| wrong(at, wanted))
        };
        let normalised = |mut shares: Vec<f64>| match normalise(&mut shares) {
            Ok(()) => Ok(shares),
            Err(cause) => Err(graph.fault(self.whole, &format!("the probabilities {cause}"))),
        };
        let list = match self.kind {
            Kind::Bernoulli => probability(0).map(|p| Some(vec![(0.0, 1.0 - p), (1.0, p)]))?,
            Kind::Binomial => binomial(whole(0, 0.0, "a whole number of trials")?, probability(1)?),
            Kind::Uniform => {
                let least = whole(0, f64::MIN, "a whole number")?;
                let wanted = format!("a whole number, and at least {}", readable(least));
                uniform(least, whole(1, least, &wanted)?)
            }
            Kind::Poisson if given[0] < 0.0 => return Err(wrong(0, "a mean of at least 0")),
            Kind::Poisson => poisson(given[0], &mut machine.work),
            Kind::Normal if given[1] < 0.0 => {
                return Err(wrong(1, "a standard deviation of at least 0"));
            }
            Kind::Normal if given.len() == 2 => normal(given[0], given[1], NORMAL_POINTS),
            Kind::Normal => normal(given[0], given[1], whole(2, 2.0, "2 or more whole points")?),
            Kind::Choice => {
                let shares = (1..given.len()).step_by(2).map(probability).collect::<Found<_>>()?;
                Some(given.iter().copied().step_by(2).zip(normalised(shares)?).collect())
            }
            Kind::Pick | Kind::Rounding(_) => {
                let shares = match self.picks_from_list(graph) {
                    true => graph.lists[given[0] as usize].clone(),
                    false => (0..given.len()).map(probability).collect::<Found<_>>()?,
                };
                Some((0..).map(f64::from).zip(normalised(shares)?).collect())
            }
        };
        let most = VARIABLE_VALUES.allowed();
        let cause = || format!("it has too many values, and the limit is {most}");
        list.ok_or_else(|| graph.fault(self.whole, &cause()))
    }
}

fn normal(mean: f64, deviation: f64, points: f64) -> Option<Vec<(f64, f64)>> {
    let at = |(index, _): (f64, f64)| {
        let score = NORMAL_REACH * (2.0 * index / (points - 1.0) - 1.0);
        (mean + deviation * score, (-score * score / 2.0).exp())
    };
    Some(scaled(uniform(0.0, points - 1.0)?.into_iter().map(at).collect()))
}

/// Scales the weights in `list` to sum to 1.
fn scaled(mut list: Vec<(f64, f64)>) -> Vec<(f64, f64)> {
    let total: f64 = list.iter().map(|&(_, weight)| weight).sum();
    list.iter_mut().for_each(|(_, weight)| *weight /= total);
    list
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

fn poisson(mean: f64, work: &mut usize) -> Option<Vec<(f64, f64)>> {
    let mut list = from_mode(mean.floor(), &|count| mean / (count + 1.0))?;
    *work += 5 * list.len();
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
    Some(scaled(list))
}
