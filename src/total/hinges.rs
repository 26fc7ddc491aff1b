//! The gradient of a measure whose influence function is a sum of hinge functions.
//!
//! With the influence function g held fixed, the risk has the derivative of E g(Z).
//! For CVaR, g(z) = (z − λ)₊/α with λ at the
//! VaR. So the derivative in π(a|s) is the sum, over all times and all amounts spent on the way to s, of
//! the probability of being there times the mean of g(spent + rest) after playing a.

use super::atoms::{Atom, Norm, Slack, thin};
use super::episode::Episode;
use super::law::Law;
use crate::arrays::expectation;
use crate::risk::Family;

/// The most atoms that are kept for all states and periods together.
const KEPT_ATOMS: usize = 30_000_000;

/// One term of g: `slope` · u + `bend` · u², where u = (z − `at`)₊.
struct Hinge {
    at: f64,
    slope: f64,
    bend: f64,
}

/// g, up to a constant.
pub(super) struct Influence {
    /// The slope of its linear term.
    linear: f64,
    hinges: Vec<Hinge>,
}

impl Influence {
    pub(super) fn new(family: &Family, law: &Law) -> Self {
        let (mut linear, mut hinges) = (0.0, Vec::new());
        match *family {
            Family::Cvars(ref levels) => {
                for level in levels {
                    let (at, slope) = (law.quantile(level.alpha), level.weight / level.alpha);
                    match level.alpha < 1.0 {
                        true => hinges.push(Hinge { at, slope, bend: 0.0 }),
                        false => linear += level.weight,
                    }
                }
            }
            Family::Semideviation { squared, weight } => {
                let at = law.mean();
                let above = law.atoms.iter().filter(|atom| atom.cost > at);
                let moment = |power| {
                    above.clone().map(|atom| atom.mass * (atom.cost - at).powi(power)).sum::<f64>()
                };
                let deviation = moment(2).sqrt().max(f64::MIN_POSITIVE.sqrt());
                linear = 1.0 - weight * if squared { moment(1) / deviation } else { moment(0) };
                hinges.push(match squared {
                    true => Hinge { at, slope: 0.0, bend: 0.5 * weight / deviation },
                    false => Hinge { at, slope: weight, bend: 0.0 },
                });
            }
            _ => {}
        }
        Self { linear, hinges }
    }

    /// The sum of mass × g(spent + `shift` + `scale` · rest) over all pairs, less what `spent` alone adds.
    fn sum(&self, spent: &[Atom], mass: f64, shift: f64, scale: f64, rest: (&Law, f64)) -> f64 {
        let mut sum = match self.linear {
            0.0 => 0.0,
            linear => linear * mass * (shift + scale * rest.1),
        };
        for &Hinge { at, slope, bend } in &self.hinges {
            // The more has been spent, the more of the rest lies beyond the hinge.
            let (mut tail, mut moments) = (rest.0.atoms.iter().rev().peekable(), [0.0; 3]);
            let top = tail.peek().map_or(0.0, |atom| scale * atom.cost);
            for own in &spent[spent.partition_point(|own| own.cost + shift + top <= at)..] {
                let over = own.cost + shift + top - at;
                while let Some(atom) = tail.next_if(|atom| over + (scale * atom.cost - top) > 0.0) {
                    let (p, z) = (atom.mass, scale * atom.cost - top);
                    moments = [moments[0] + p, moments[1] + p * z, moments[2] + p * z * z];
                }
                let first = over * moments[0] + moments[1];
                let second = over * (first + moments[1]) + moments[2];
                sum += own.mass * (slope * first + bend * second);
            }
        }
        if rest.0.endless > 0.0 { f64::INFINITY } else { sum }
    }
}

impl Episode {
    /// A copy of one period's `laws`, thinned if the copies of all periods would not fit in memory.
    pub(super) fn for_slopes(&self, laws: &[Law]) -> Vec<Law> {
        let room = (KEPT_ATOMS / (laws.len() * self.periods)).max(8);
        let copy = |law: &Law| {
            let mut law = law.clone();
            if law.atoms.len() > room {
                let range = law.atoms[law.atoms.len() - 1].cost - law.atoms[0].cost;
                thin(&mut law.atoms, Norm::Shortfall, range / (room as f64).powi(2));
                law.atoms.shrink_to_fit();
            }
            law
        };
        laws.iter().map(copy).collect()
    }

    /// For each choice, the derivative less its state's mean, and for each state the discounted visits.
    ///
    /// `rests` has the laws of each time from the last down to 1. Without a horizon it has only those
    /// of time 0, since a later rest is the same but for the discount.
    pub(super) fn differentiate(
        &self,
        policy: &[f64],
        influence: &Influence,
        rests: &[Vec<Law>],
        slacks: &[Slack],
    ) -> (Vec<f64>, Vec<f64>) {
        let model = &self.model;
        let (mut direct, mut visits) = (vec![0.0; policy.len()], vec![0.0; model.states.len()]);
        let means: Vec<Vec<f64>> =
            rests.iter().map(|laws| laws.iter().map(Law::mean).collect()).collect();
        let mut row = Vec::new();
        self.forward(&policy.into(), &model.start, slacks, &mut |time, spent| {
            let weight = self.weights[time];
            let (period, scale) = match model.horizon() {
                Some(horizon) => (horizon.saturating_sub(time + 1), 1.0),
                None => (0, weight * model.discount()),
            };
            for (state, spent) in spent.iter().enumerate().filter(|(_, spent)| !spent.is_empty()) {
                let (mass, choices) =
                    (spent.iter().map(|atom| atom.mass).sum(), model.choices.get(state));
                if model.horizon() == Some(time) {
                    continue;
                }
                visits[state] += weight * mass;
                if choices.len() < 2 {
                    continue;
                }
                let after = |(to, cost, p): (usize, f64, f64)| {
                    p * influence.sum(
                        spent,
                        mass,
                        weight * cost,
                        scale,
                        (&rests[period][to], means[period][to]),
                    )
                };
                row.clear();
                row.extend(choices.clone().map(|choice| {
                    model.steps_of(state, time, choice, 1.0).map(after).sum::<f64>()
                }));
                model.lift_slopes(state, time, &policy[choices.clone()], &mut row);
                let mean = expectation(&policy[choices.clone()], &row);
                direct[choices].iter_mut().zip(&row).for_each(|(sum, own)| *sum += own - mean);
            }
        });
        (direct, visits)
    }
}
