//! Lists a system's states and outcomes, breadth first from its start.
//!
//! A horizon lets a system grow without bound, since no episode acts in a state that it can first
//! reach when time runs out. If the system closes soon after that all the same, it is listed whole,
//! and every state has its true value at every time. Otherwise those last states are left unexpanded
//! and pay their final cost, which leaves every episode from the start as it was.

use indexmap::IndexSet;

use super::compile::{Compiled, Decision, Options};
use super::growth::Growth;
use super::noise::Draws;
use super::program::{Machine, Program, as_whole, fault_in};
use crate::error::{Fault, quoted, readable};
use crate::interrupt::checkpoint;
use crate::limits::{self, LARGEST_COST};
use crate::mdp::{Builder, Names};

/// How many more outcomes are listed beyond the horizon, to see whether the system closes.
const OUTCOMES_PAST_HORIZON: usize = 50_000;
/// Whole numbers up to this size are exact, and so are their sums.
const LARGEST_WHOLE: f64 = 1e15;

type Found<T> = Result<T, Box<Fault>>;
/// States or actions by the values of their parts, numbered as they were found.
type Tuples = IndexSet<Box<[i64]>, foldhash::fast::RandomState>;

struct Expansion<'a> {
    system: &'a Compiled<'a>,
    horizon: Option<usize>,
    machine: Machine,
    growth: Growth,
    states: Tuples,
    actions: Tuples,
    /// Holds the outcomes, and the costs of the states that have been visited.
    model: Builder,
    most_outcomes: usize,
    draws: Vec<Draws>,

    // Where the expansion is, which is also where a fault arose.
    state: usize,
    /// The parts of the action that have been chosen.
    action: Vec<i64>,
    /// The index of each noise's value, while outcomes are being listed.
    drawn: Vec<usize>,
    successor: Vec<i64>,
}

fn within_range(program: &Program, value: f64) -> Found<i64> {
    if value.abs() <= LARGEST_WHOLE {
        return Ok(value as i64);
    }
    Err(program
        .fault(&format!("ran away to {}, and the limit is ±{LARGEST_WHOLE:e}", readable(value))))
}

impl Expansion<'_> {
    fn whole(&mut self, program: &Program) -> Found<i64> {
        let value = self.machine.run(program)?;
        match as_whole(value) {
            Some(whole) => within_range(program, whole),
            None => Err(program.fault(&format!(
                "is {}, but a state's variables must be whole numbers; round it with floor",
                readable(value)
            ))),
        }
    }

    fn cost(&mut self, program: &Program) -> Found<f64> {
        match self.machine.run(program)? {
            // Adding 0 turns −0 into 0.
            cost if cost.abs() <= LARGEST_COST => Ok(cost + 0.0),
            cost => Err(program.fault(&format!(
                "is {}, but a cost must be within ±{LARGEST_COST:e}",
                readable(cost)
            ))),
        }
    }

    /// The number of the state in `self.successor`.
    fn find_successor(&mut self) -> usize {
        self.states.get_index_of(&self.successor[..]).unwrap_or_else(|| {
            self.growth.note_state(&self.successor);
            // Counting its name as work keeps many long names from filling the memory.
            let lengths = self.system.variables.iter().map(|variable| variable.name.len() + 20);
            self.machine.work += lengths.sum::<usize>();
            self.states.insert_full(self.successor[..].into()).0
        })
    }

    /// Refuses a system that has passed a limit, or would with `more` outcomes.
    fn check_limits(&self, more: usize) -> Found<()> {
        let (states, outcomes) =
            (self.states.len(), self.model.outcomes.len().saturating_add(more));
        let periods = self.horizon.unwrap_or(1);
        let limit = if states > limits::FORMULA_STATES.allowed() {
            limits::FORMULA_STATES
        } else if outcomes > self.most_outcomes {
            limits::FORMULA_OUTCOMES
        } else if states.saturating_mul(self.actions.len()) > limits::POLICY_ENTRIES.allowed() {
            limits::POLICY_ENTRIES
        } else if states.saturating_mul(periods) > limits::TIMED_STATES.allowed() {
            limits::TIMED_STATES
        } else if outcomes.saturating_mul(periods) > limits::TIMED_OUTCOMES.allowed() {
            limits::TIMED_OUTCOMES
        } else if self.machine.work > limits::FORMULA_WORK.allowed() {
            limits::FORMULA_WORK
        } else {
            return Ok(());
        };
        Err(self.growth.refusal(self.system, &limit))
    }

    /// Lists the next state. If it `is_last`, no episode has time to act in it.
    fn visit(&mut self, is_last: bool) -> Found<()> {
        checkpoint(100);
        let system = self.system;
        let slots = &mut self.machine.slots[system.first_state_slot..];
        for (slot, &value) in slots.iter_mut().zip(&self.states[self.state]) {
            *slot = value as f64;
        }
        let has_ended = self.machine.run(&system.end)? != 0.0;
        let (mut cost, mut final_cost) = (0.0, 0.0);
        if has_ended {
            cost = self.cost(&system.end_cost)?;
        } else if is_last {
            cost = self.cost(&system.final_cost)?;
            self.model.unexpanded.push(self.state as u32);
        } else {
            if self.horizon.is_some() {
                final_cost = self.cost(&system.final_cost)?;
            }
            self.choose(&system.decisions)?;
        }
        self.model.state_cost.push(cost);
        self.model.final_cost.push(final_cost);
        self.state += 1;
        self.check_limits(0)
    }

    /// Lists the outcomes of every way to make the `remaining` decisions.
    fn choose(&mut self, remaining: &[Decision]) -> Found<()> {
        let [Decision { name, slot, options }, later @ ..] = remaining else {
            return self.list_outcomes();
        };
        let values = match options {
            Options::Range(ends) => self.range(name, ends)?,
            Options::Choices(choices) => {
                let mut offered = Vec::new();
                for (index, (_, condition)) in choices.iter().enumerate() {
                    if self.machine.run(condition)? != 0.0 {
                        offered.push(index as i64);
                    }
                }
                offered
            }
        };
        if values.is_empty() {
            let cause = "no choice is offered; a state without actions must meet the end condition";
            return Err(fault_in(&format!("actions.{name}"), cause).into());
        }
        self.growth.note_values("actions", name, values.len());
        for value in values {
            let slots = &mut self.machine.slots[*slot..];
            slots[0] = value as f64;
            if let Options::Choices(choices) = options {
                slots[1..=choices.len()].fill(0.0);
                slots[1 + value as usize] = 1.0;
            }
            self.action.push(value);
            self.choose(later)?;
            self.action.pop();
        }
        Ok(())
    }

    fn range(&mut self, name: &str, [from, to]: &[Program; 2]) -> Found<Vec<i64>> {
        let (low, high) = (self.machine.run(from)?, self.machine.run(to)?);
        let (first, last) =
            (as_whole(low).unwrap_or(low.ceil()), as_whole(high).unwrap_or(high.floor()));
        let most = limits::VARIABLE_VALUES.allowed();
        let cause = if last < first {
            "has no whole number; a state without actions must meet the end condition".into()
        } else if last - first >= most as f64 {
            format!("has too many values, and the limit is {most}")
        } else {
            return Ok((within_range(from, first)?..=within_range(to, last)?).collect());
        };
        let (low, high) = (readable(low), readable(high));
        Err(to
            .source
            .fault(to.span, &format!("the range of {name}, from {low} to {high}, {cause}"))
            .into())
    }

    fn list_outcomes(&mut self) -> Found<()> {
        let system = self.system;
        let action = self.actions.get_index_of(&self.action[..]).unwrap_or_else(|| {
            self.machine.work += system.action_name(&self.action).len();
            self.actions.insert_full(self.action[..].into()).0
        });
        let mut count = 1_usize;
        for ((name, noise), draws) in system.noises.iter().zip(&mut self.draws) {
            noise.update(draws, &mut self.machine)?;
            self.growth.note_values("noise", name, draws.list.len());
            count = count.saturating_mul(draws.list.len());
        }
        self.drawn.resize(self.draws.len(), 0);
        for left in (1..=count).rev() {
            self.check_limits(left)?;
            let mut probability = 1.0;
            let slots = &mut self.machine.slots[system.first_noise_slot..];
            for ((slot, draws), &index) in slots.iter_mut().zip(&self.draws).zip(&self.drawn) {
                *slot = draws.list[index].0;
                probability *= draws.list[index].1;
            }
            self.machine.work += 1 + self.draws.len();
            if probability >= f64::MIN_POSITIVE {
                for (at, variable) in system.variables.iter().enumerate() {
                    self.successor[at] = self.whole(&variable.next)?;
                }
                let (cost, to) = (self.cost(&system.cost)?, self.find_successor());
                self.model.add(self.state, action, to, probability, cost);
            }
            // The indices count up like the digits of a number.
            for (index, draws) in self.drawn.iter_mut().zip(&self.draws).rev() {
                *index = if *index + 1 < draws.list.len() { *index + 1 } else { 0 };
                if *index > 0 {
                    break;
                }
            }
        }
        self.drawn.clear();
        Ok(())
    }

    /// Visits the states that have been found so far, which are those of one more step.
    fn visit_layer(&mut self, is_last: bool) -> Found<()> {
        (self.state..self.states.len()).try_for_each(|_| self.visit(is_last))
    }

    /// Visits the states that are up to `steps` further from the start. Gives whether that is all.
    fn advance(&mut self, steps: usize) -> Found<bool> {
        for _ in 0..steps {
            self.visit_layer(false)?;
            if self.state == self.states.len() {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn explore(&mut self) -> Found<()> {
        if self.advance(self.horizon.unwrap_or(usize::MAX))? {
            return Ok(());
        }
        let (visited, states, actions) = (self.state, self.states.len(), self.actions.len());
        let (outcomes, work) = (self.model.outcomes.len(), self.machine.work);
        self.most_outcomes = self.most_outcomes.min(outcomes + OUTCOMES_PAST_HORIZON);
        // A mistake out there is none, since no episode meets it.
        if self.advance(usize::MAX).is_ok() {
            return Ok(());
        }
        (self.state, self.machine.work) = (visited, work);
        self.states.truncate(states);
        self.actions.truncate(actions);
        self.model.outcomes.truncate(outcomes);
        self.model.state_cost.truncate(visited);
        self.model.final_cost.truncate(visited);
        self.action.clear();
        self.drawn.clear();
        self.visit_layer(true)
    }

    /// Adds the state, the action and the noise at which `fault` arose.
    fn locate(&self, mut fault: Box<Fault>) -> Box<Fault> {
        let system = self.system;
        fault.state = self.states.get_index(self.state).map(|values| system.state_name(values));
        fault.action = (!self.action.is_empty()).then(|| system.action_name(&self.action));
        let mut parts = Vec::new();
        parts.extend(fault.state.iter().map(|name| format!("state {}", quoted(name))));
        parts.extend(fault.action.iter().map(|name| format!("action {}", quoted(name))));
        for (((name, _), draws), &index) in system.noises.iter().zip(&self.draws).zip(&self.drawn) {
            parts.push(format!("{name}={}", readable(draws.list[index].0)));
        }
        for (key, name) in [("state", &fault.state), ("action", &fault.action)] {
            fault.context.extend(name.as_deref().map(|name| (key.into(), name.into())));
        }
        let case = format!(" (in {})", parts.join(", "));
        fault.message += &case;
        if let Some(place) = &mut fault.place {
            place.cause += &case;
        }
        fault
    }

    /// Puts the states and the actions in numeric order, and names them.
    fn finish(self) -> crate::error::Result<Builder> {
        let Self { system, model: listed, .. } = self;
        let [(states, state_rank), (actions, action_rank)] =
            [&self.states, &self.actions].map(ranked);
        let mut model = Builder::new(
            listed.discount,
            Names::declare("states", states.iter().map(|values| system.state_name(values)))?,
            Names::declare("actions", actions.iter().map(|values| system.action_name(values)))?,
        );
        model.variables = system.model_variables(&states, &actions);
        model.start[state_rank[0] as usize] = 1.0;
        for (found, &state) in state_rank.iter().enumerate() {
            model.state_cost[state as usize] = listed.state_cost[found];
            model.set_final_cost(state as usize, listed.final_cost[found]);
        }
        model.unexpanded =
            listed.unexpanded.iter().map(|&found| state_rank[found as usize]).collect();
        model.outcomes = listed.outcomes;
        for outcome in &mut model.outcomes {
            outcome.from = state_rank[outcome.from as usize];
            outcome.action = action_rank[outcome.action as usize];
            outcome.to = state_rank[outcome.to as usize];
        }
        Ok(model)
    }
}

/// The `tuples` in numeric order, and each one's place in that order.
fn ranked(tuples: &Tuples) -> (Vec<&[i64]>, Vec<u32>) {
    let mut order: Vec<(&[i64], usize)> =
        tuples.iter().map(|values| &values[..]).zip(0..).collect();
    order.sort_unstable();
    let mut rank = vec![0; order.len()];
    for (&(_, found), place) in order.iter().zip(0..) {
        rank[found] = place;
    }
    (order.into_iter().map(|(values, _)| values).collect(), rank)
}

pub(super) fn expand(
    system: &Compiled,
    discount: f64,
    horizon: Option<usize>,
) -> crate::error::Result<Builder> {
    limits::HORIZON.check(&[horizon.unwrap_or(0)])?;
    let mut expansion = Expansion {
        system,
        horizon,
        machine: Machine::new(system.slots.clone()),
        growth: Growth::new(system.variables.len()),
        states: Tuples::default(),
        actions: Tuples::default(),
        model: Builder::new(discount, Names::default(), Names::default()),
        most_outcomes: limits::FORMULA_OUTCOMES.allowed(),
        draws: system.noises.iter().map(|_| Draws::default()).collect(),
        state: 0,
        action: Vec::new(),
        drawn: Vec::new(),
        successor: Vec::new(),
    };
    for variable in &system.variables {
        let value = expansion.whole(&variable.start).map_err(|fault| *fault)?;
        expansion.successor.push(value);
    }
    expansion.find_successor();
    expansion.explore().map_err(|fault| *expansion.locate(fault))?;
    Ok(Builder { horizon, ..expansion.finish()? })
}
