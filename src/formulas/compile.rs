//! A system's formulas as programs. All the mistakes that need no numbers are found here, together.

use super::noise::Noise;
use super::parse::parse_formula;
use super::program::{Instruction, Program, Source, fault_in};
use super::scope::{Declared, Role};
use super::system::{Action, System};
use crate::error::{Error, Fault, Result, excerpt, quoted};
use crate::mdp::variables::{VariableValue, Variables, columns};

/// A part of the state.
pub(super) struct Variable<'a> {
    pub(super) name: &'a str,
    pub(super) start: Program<'a>,
    pub(super) next: Program<'a>,
}

/// A part of the action.
pub(super) struct Decision<'a> {
    pub(super) name: &'a str,
    /// The slot of its value. For a list, its choices' slots follow.
    pub(super) slot: usize,
    pub(super) options: Options<'a>,
}

pub(super) enum Options<'a> {
    Range([Program<'a>; 2]),
    Choices(Vec<(&'a str, Program<'a>)>),
}

pub(super) struct Compiled<'a> {
    /// A value for each name: the parameters' own, then zeros.
    pub(super) slots: Vec<f64>,
    pub(super) first_state_slot: usize,
    pub(super) first_noise_slot: usize,
    pub(super) variables: Vec<Variable<'a>>,
    pub(super) decisions: Vec<Decision<'a>>,
    pub(super) noises: Vec<(&'a str, Noise<'a>)>,
    pub(super) cost: Program<'a>,
    pub(super) end: Program<'a>,
    pub(super) end_cost: Program<'a>,
    pub(super) final_cost: Program<'a>,
}

#[derive(Default)]
struct Compiler<'a> {
    names: Declared<'a>,
    faults: Vec<Fault>,
}

fn within(field: &str, name: &str) -> String {
    format!("{field}.{}", excerpt(name))
}

impl<'a> Compiler<'a> {
    /// Gives the slot of the name.
    fn declare(&mut self, field: &str, name: &'a str, role: Role) -> usize {
        self.faults.extend(self.names.add(field, name, role));
        self.names.len() - 1
    }

    /// A formula that may use the first `known` names. One that is absent or at fault gives 0.
    fn formula(&mut self, field: String, text: Option<&'a String>, known: usize) -> Program<'a> {
        let source = Source { field, text: text.map_or("0", String::as_str) };
        parse_formula(&source, self.names.scope(known)).unwrap_or_else(|fault| {
            self.faults.push(*fault);
            Program::new(source, [0, 0], vec![(Instruction::Number(0.0), [0, 0])])
        })
    }

    fn require(&mut self, is_met: bool, field: &str, cause: &str) {
        if !is_met {
            self.faults.push(fault_in(field, cause));
        }
    }

    /// A later part of the action may depend on an earlier one, and so sees the names before its slot.
    fn decision(&mut self, name: &'a str, action: &'a Action, slot: usize) -> Decision<'a> {
        let field = within("actions", name);
        let options = match action {
            Action::Range(ends) => Options::Range(
                [0, 1].map(|at| self.formula(format!("{field}[{at}]"), Some(&ends[at]), slot)),
            ),
            Action::Choices(choices) => {
                self.require(!choices.is_empty(), &field, "the list needs at least one choice");
                let mut offered = Vec::new();
                for (choice, text) in choices {
                    offered
                        .push((&**choice, self.formula(within(&field, choice), Some(text), slot)));
                }
                Options::Choices(offered)
            }
        };
        Decision { name, slot, options }
    }
}

impl<'a> Compiled<'a> {
    pub(super) fn new(system: &'a System) -> Result<Self> {
        let mut compiler = Compiler::default();
        let mut slots = Vec::new();
        for (name, parameter) in &system.parameters {
            compiler.declare("parameters", name, Role::Parameter);
            let flaw = parameter.flaw().map(|cause| fault_in(&within("parameters", name), &cause));
            compiler.faults.extend(flaw);
            slots.push(parameter.value);
        }
        let first_state_slot = compiler.names.len();
        for (name, _) in &system.start {
            compiler.declare("start", name, Role::State);
        }
        let (first_action_slot, mut action_slots) = (compiler.names.len(), Vec::new());
        for (name, action) in &system.actions {
            let Action::Choices(choices) = action else {
                action_slots.push(compiler.declare("actions", name, Role::Action));
                continue;
            };
            action_slots.push(compiler.declare("actions", name, Role::Choices));
            for (choice, _) in choices {
                compiler.declare(&within("actions", name), choice, Role::Action);
            }
        }
        let first_noise_slot = compiler.names.len();
        for (name, _) in &system.noise {
            compiler.declare("noise", name, Role::Noise);
        }
        let all = compiler.names.len();
        slots.resize(all, 0.0);

        compiler.require(
            !system.start.is_empty(),
            "start",
            "the state needs at least one variable",
        );
        compiler.require(!system.actions.is_empty(), "actions", "there must be at least one");
        let (mut variables, mut decisions, mut noises) = (Vec::new(), Vec::new(), Vec::new());
        for (name, text) in &system.start {
            let start = compiler.formula(within("start", name), Some(text), first_state_slot);
            let text = system.next.iter().find(|(other, _)| other == name).map(|(_, text)| text);
            let cause = format!("{} needs a formula for its next value", quoted(name));
            compiler.require(text.is_some(), &within("next", name), &cause);
            let next = compiler.formula(within("next", name), text, all);
            variables.push(Variable { name, start, next });
        }
        for (name, _) in &system.next {
            let is_known = variables.iter().any(|variable| variable.name == name);
            let cause = format!("{} is not one of the variables in start", quoted(name));
            compiler.require(is_known, &within("next", name), &cause);
        }
        for ((name, action), slot) in system.actions.iter().zip(action_slots) {
            decisions.push(compiler.decision(name, action, slot));
        }
        for (name, text) in &system.noise {
            let source = Source { field: within("noise", name), text };
            match Noise::parse(source, compiler.names.scope(first_noise_slot)) {
                Ok(noise) => noises.push((name.as_str(), noise)),
                Err(fault) => compiler.faults.push(*fault),
            }
        }
        let compiled = Self {
            slots,
            first_state_slot,
            first_noise_slot,
            variables,
            decisions,
            noises,
            cost: compiler.formula("cost".into(), system.cost.as_ref(), all),
            end: compiler.formula("end".into(), system.end.as_ref(), first_action_slot),
            end_cost: compiler.formula(
                "endCost".into(),
                system.end_cost.as_ref(),
                first_action_slot,
            ),
            final_cost: compiler.formula(
                "finalCost".into(),
                system.final_cost.as_ref(),
                first_action_slot,
            ),
        };
        if compiler.faults.is_empty() { Ok(compiled) } else { Err(Error::Model(compiler.faults)) }
    }

    /// The variables of these `states` and the parts of these `actions`, as the model keeps them.
    pub(super) fn model_variables(&self, states: &[&[i64]], actions: &[&[i64]]) -> Variables {
        let number = |&value: &i64| VariableValue::Number(value as f64);
        let part = |(decision, value): (&Decision, &i64)| match &decision.options {
            Options::Range(_) => number(value),
            Options::Choices(choices) => VariableValue::Text(choices[*value as usize].0.into()),
        };
        let of_states = states.iter().map(|values| Some(values.iter().map(number).collect()));
        let of_actions = actions
            .iter()
            .map(|&values| Some(self.decisions.iter().zip(values).map(part).collect()));
        let mut variables = Variables::default();
        variables.states =
            columns(&Vec::from_iter(self.variables.iter().map(|each| each.name)), of_states);
        variables.actions =
            columns(&Vec::from_iter(self.decisions.iter().map(|each| each.name)), of_actions);
        variables
    }

    /// `stock=3`, or `x=1, y=2`.
    pub(super) fn state_name(&self, values: &[i64]) -> String {
        let pairs = self.variables.iter().zip(values);
        pairs.map(|(each, value)| format!("{}={value}", each.name)).collect::<Vec<_>>().join(", ")
    }

    /// As a state is named, but a choice from a list goes by its own name alone.
    pub(super) fn action_name(&self, values: &[i64]) -> String {
        let part = |(decision, &value): (&Decision, &i64)| match &decision.options {
            Options::Range(_) => format!("{}={value}", decision.name),
            Options::Choices(choices) => choices[value as usize].0.into(),
        };
        self.decisions.iter().zip(values).map(part).collect::<Vec<_>>().join(", ")
    }
}
