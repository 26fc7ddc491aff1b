//! The optimum as one of the objective's parameters varies, and where each state's best action switches.
//!
//! The model is solved on an even grid. Each stretch of the grid across which some state's likeliest
//! action changes is then bisected. A switch that is undone within one stretch is missed.

use serde::{Deserialize, Serialize};

use crate::arrays::dot;
use crate::error::Result;
use crate::mdp::Model;
use crate::objective::Objective;
use crate::solve::{Bellman, DEFAULT_TOLERANCE};

const STRETCHES: usize = 40;
/// The relative precision of the parameter at which a switch is reported.
const PRECISION: f64 = 2e-5;
const MOST_SWITCHES: usize = 500;

#[derive(Deserialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
#[serde(deny_unknown_fields)]
pub(crate) struct SweepOptions {
    parameter: String,
    range: [f64; 2],
}

/// One state's likeliest action changes, from one column of the policy to another.
#[derive(Serialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
pub(crate) struct Switch {
    at: f64,
    state: usize,
    from: u32,
    to: u32,
}

/// What has been found so far.
#[derive(Serialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub(crate) struct Sweep {
    /// The parameter and the optimum, by rising parameter.
    points: Vec<[f64; 2]>,
    switches: Vec<Switch>,
    /// How far the search for switches has come.
    searched: f64,
    /// Whether some optimum randomises.
    is_mixed: bool,
}

/// The optimum at one setting of the parameter.
#[derive(Clone)]
struct Optimum {
    at: f64,
    values: Vec<f64>,
    policy: Vec<f64>,
    error_bound: f64,
}

/// A sweep under way. The caller takes it a step at a time, and each step solves about once.
pub(crate) struct Sweeper {
    model: Model,
    objective: Objective,
    options: SweepOptions,
    pub(crate) found: Sweep,
    /// The policy that is best at `found.searched`.
    held: Vec<f64>,
    /// The stretch that is being searched, counted from 1, and the optimum at its end.
    stretch: usize,
    end: Option<Optimum>,
    /// During a bisection, the nearest optimum that is known to be past a switch.
    beyond: Option<Optimum>,
}

/// The index of the most probable action, or of the first if several are tied.
fn likeliest(row: &[f64]) -> usize {
    (1..row.len()).fold(0, |best, at| if row[at] > row[best] { at } else { best })
}

impl Sweeper {
    pub(crate) fn new(model: &Model, objective: &Objective, options: SweepOptions) -> Self {
        let searched = options.range[0];
        Self {
            model: model.clone(),
            objective: objective.clone(),
            options,
            found: Sweep { points: Vec::new(), switches: Vec::new(), searched, is_mixed: false },
            held: Vec::new(),
            stretch: 1,
            end: None,
            beyond: None,
        }
    }

    fn solver(&self, at: f64) -> Result<Bellman> {
        Bellman::new(&self.model, &self.objective.with(&self.options.parameter, at)?)
    }

    fn solve(&self, at: f64) -> Result<Optimum> {
        let mut bellman = self.solver(at)?;
        let (policy, error_bound) = bellman.optimise(DEFAULT_TOLERANCE, &mut |_| {});
        Ok(Optimum { at, values: bellman.values, policy, error_bound })
    }

    fn grid(&self, index: usize) -> f64 {
        let [first, last] = self.options.range;
        match index {
            STRETCHES => last,
            _ => first + (last - first) * index as f64 / STRETCHES as f64,
        }
    }

    /// Up to `most` of the states whose likeliest action in `best` is not the one in `self.held`. A
    /// state is left out if its held action is still optimal, to within the solver's error.
    fn switches(&self, best: &Optimum, most: usize) -> Result<Vec<Switch>> {
        let mut switches = Vec::new();
        for (state, choices) in self.model.choices.iter().enumerate() {
            let (held, row) = (&self.held[choices.clone()], &best.policy[choices.clone()]);
            let (from, to) = (likeliest(held), likeliest(row));
            if switches.len() == most || row.is_empty() || row[to] - row[from] < 1e-6 {
                continue;
            }
            let (mut kept, mut bellman) = (best.policy.clone(), self.solver(best.at)?);
            kept[choices.clone()].copy_from_slice(held);
            bellman.evaluate(&kept);
            let value = best.values[state];
            if bellman.values[state] - value > 2.0 * best.error_bound + 1e-12 * value.abs() {
                let [from, to] = [from, to].map(|choice| self.model.action[choices.start + choice]);
                switches.push(Switch { at: best.at, state, from, to });
            }
        }
        Ok(switches)
    }

    fn add_point(&mut self, best: &Optimum) {
        let place = self.found.points.partition_point(|&[at, _]| at <= best.at);
        self.found.points.insert(place, [best.at, dot(&self.model.start, &best.values)]);
    }

    /// Takes the next step. Returns whether there are more.
    pub(crate) fn step(&mut self) -> Result<bool> {
        if self.found.points.len() <= STRETCHES {
            let best = self.solve(self.grid(self.found.points.len()))?;
            self.found.is_mixed |= best.policy.iter().any(|&share| share > 1e-3 && share < 0.999);
            self.add_point(&best);
            if self.found.points.len() == 1 {
                self.held = best.policy;
            }
        } else if let Some(beyond) = self.beyond.take() {
            self.bisect(beyond)?;
        } else {
            // The grid is solved again, since a large model's policies would not all fit in memory.
            let end = self.end.take().map_or_else(|| self.solve(self.grid(self.stretch)), Ok)?;
            if self.switches(&end, 1)?.is_empty() {
                (self.found.searched, self.stretch) = (end.at, self.stretch + 1);
                return Ok(self.stretch <= STRETCHES);
            }
            (self.beyond, self.end) = (Some(end.clone()), Some(end));
            return Ok(self.found.switches.len() < MOST_SWITCHES);
        }
        Ok(true)
    }

    /// Halves the interval from `found.searched` to `beyond`, or records the switches in it once it
    /// is narrow enough.
    fn bisect(&mut self, beyond: Optimum) -> Result<()> {
        let [first, last] = self.options.range;
        if beyond.at - self.found.searched > PRECISION * beyond.at.abs() + 1e-9 * (last - first) {
            let middle = self.solve(0.5 * (self.found.searched + beyond.at))?;
            let is_past = !self.switches(&middle, 1)?.is_empty();
            if !is_past {
                self.found.searched = middle.at;
            }
            self.beyond = Some(if is_past { middle } else { beyond });
            return Ok(());
        }
        for switch in self.switches(&beyond, usize::MAX)? {
            let choices = self.model.choices.get(switch.state);
            self.held[choices.clone()].copy_from_slice(&beyond.policy[choices]);
            self.found.switches.push(switch);
        }
        self.add_point(&beyond);
        self.found.searched = beyond.at;
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn the_bandit_switches_arms_where_their_risks_cross() {
        // The risky arm scores 0.2 / α, and the safe one 0.5.
        let model = Model::example("bandit", &json!({})).unwrap();
        let cvar = Objective::new(&json!({ "kind": "cvar", "alpha": 1 })).unwrap();
        let options = SweepOptions { parameter: "alpha".into(), range: [0.01, 1.0] };
        let mut sweeper = Sweeper::new(&model, &cvar, options);
        while sweeper.step().unwrap() {}
        let Sweep { points, switches, searched, is_mixed } = sweeper.found;
        let [Switch { at, state: 0, from: 1, to: 0 }] = switches[..] else { panic!("one switch") };
        assert!((at - 0.4).abs() < 1e-5 && searched == 1.0 && !is_mixed);
        for [alpha, value] in points {
            assert!((value - 0.9 * f64::min(0.5, 0.2 / alpha)).abs() < 1e-9, "{alpha}");
        }
    }
}
