//! A formula as instructions for a stack, so that running one needs no recursion.

use crate::error::{Fault, Place, quoted};

/// A stretch of a formula's text, in bytes.
pub(super) type Span = [usize; 2];

#[derive(Clone, Copy)]
pub(super) enum Unary {
    Negate,
    Truth,
    Abs,
    Floor,
    Exp,
    Ln,
}

#[derive(Clone, Copy)]
pub(super) enum Binary {
    Add,
    Subtract,
    Multiply,
    Divide,
    Power,
    Less,
    AtMost,
    Greater,
    AtLeast,
    Equal,
    Unequal,
    Min,
    Max,
}

#[derive(Clone, Copy)]
pub(super) enum Instruction {
    Number(f64),
    /// The value of the name in this slot.
    Load(usize),
    Unary(Unary),
    Binary(Binary),
    /// Skips this many instructions.
    Skip(usize),
    /// Takes a condition from the stack, and skips this many instructions if it is 0.
    SkipUnless(usize),
}

/// A field of a system and the text that it holds.
#[derive(Clone)]
pub(super) struct Source<'a> {
    pub(super) field: String,
    pub(super) text: &'a str,
}

impl Source<'_> {
    /// A mistake at `span`. Places count UTF-16 units, as the text fields of a browser do.
    pub(super) fn fault(&self, span: Span, cause: &str) -> Fault {
        let span = span.map(|at| self.text[..at].encode_utf16().count());
        let (field, character) = (&self.field, span[0] + 1);
        let message =
            message!(BadFormula, "{field}, character {character}: {cause}", field, character);
        Fault {
            place: Some(Box::new(Place { field: field.clone(), span, cause: cause.into() })),
            ..Fault::new(message)
        }
    }

    /// A mistake whose `cause` goes on from a quotation of the text at `span`.
    pub(super) fn fault_of(&self, span: Span, cause: &str) -> Fault {
        let found = &self.text[span[0]..span[1]];
        let mut fault = self.fault(span, &format!("{} {cause}", quoted(found)));
        fault.context.insert("found".into(), found.into());
        fault
    }
}

/// A mistake in a field as a whole, such as a name that cannot be used.
pub(super) fn fault_in(field: &str, cause: &str) -> Fault {
    let place = Some(Box::new(Place { field: field.into(), span: [0, 0], cause: cause.into() }));
    Fault { place, ..Fault::new(message!(BadFormula, "{field}: {cause}", field)) }
}

pub(super) struct Program<'a> {
    pub(super) source: Source<'a>,
    /// The part of the source that this computes: all of it, or one argument of a noise.
    pub(super) span: Span,
    /// Each instruction, with the part of the text whose value it gives.
    code: Vec<(Instruction, Span)>,
    /// About how many additions would take as long as one run.
    work: usize,
}

/// What programs run on.
pub(super) struct Machine {
    /// The value of each name.
    pub(super) slots: Vec<f64>,
    /// The work of all the programs that have been run.
    pub(super) work: usize,
    stack: Vec<f64>,
}

/// How far from a whole number rounding may leave one, as in `0.1 * 30`.
const ROUNDING: f64 = 1e-9;

/// `value` as a whole number, if it is one but for rounding.
#[inline(always)]
pub(super) fn as_whole(value: f64) -> Option<f64> {
    let nearest = (value + 0.5).floor();
    ((value - nearest).abs() <= ROUNDING).then_some(nearest)
}

impl<'a> Program<'a> {
    pub(super) fn new(source: Source<'a>, span: Span, code: Vec<(Instruction, Span)>) -> Self {
        let work = code.iter().map(|(instruction, _)| match instruction {
            Instruction::Binary(Binary::Power) => 30,
            Instruction::Unary(Unary::Exp | Unary::Ln) => 8,
            _ => 1,
        });
        Self { source, span, work: work.sum(), code }
    }

    pub(super) fn fault(&self, cause: &str) -> Box<Fault> {
        self.source.fault_of(self.span, cause).into()
    }
}

impl Machine {
    pub(super) fn new(slots: Vec<f64>) -> Self {
        Self { slots, work: 0, stack: Vec::new() }
    }

    /// The value of `program`, which is finite.
    pub(super) fn run(&mut self, program: &Program) -> Result<f64, Box<Fault>> {
        let (code, stack) = (&program.code, &mut self.stack);
        self.work += program.work;
        if stack.len() <= code.len() {
            stack.resize(code.len() + 1, 0.0);
        }
        // The top of the stack stays in a local, where most instructions need no memory at all.
        let (mut top, mut depth, mut at) = (0.0, 0, 0);
        while let Some((instruction, span)) = code.get(at) {
            at += 1;
            let operand = top;
            match *instruction {
                Instruction::Number(number) => {
                    (stack[depth], depth, top) = (top, depth + 1, number)
                }
                Instruction::Load(slot) => {
                    (stack[depth], depth, top) = (top, depth + 1, self.slots[slot]);
                }
                Instruction::Unary(operator) => top = operator.apply(top),
                Instruction::Binary(operator) => {
                    depth -= 1;
                    top = operator.apply(stack[depth], top);
                }
                Instruction::Skip(count) => at += count,
                Instruction::SkipUnless(count) => {
                    at += if top == 0.0 { count } else { 0 };
                    depth -= 1;
                    top = stack[depth];
                }
            }
            if !top.is_finite() {
                return Err(program
                    .source
                    .fault_of(*span, explain(*instruction, operand, top))
                    .into());
            }
        }
        Ok(top)
    }
}

/// Why `instruction`, whose last operand was `operand`, gave a `result` that is not finite.
fn explain(instruction: Instruction, operand: f64, result: f64) -> &'static str {
    match instruction {
        Instruction::Binary(Binary::Divide) if operand == 0.0 => "divides by zero",
        Instruction::Unary(Unary::Ln) => "takes the logarithm of a number that is not positive",
        _ if result.is_nan() => "is not a real number",
        _ => "is infinite, or too large to compute",
    }
}

impl Unary {
    #[inline(always)]
    fn apply(self, value: f64) -> f64 {
        match self {
            Self::Negate => -value,
            Self::Truth => f64::from(value != 0.0),
            Self::Abs => value.abs(),
            Self::Floor => value.floor(),
            Self::Exp => value.exp(),
            Self::Ln => value.ln(),
        }
    }
}

impl Binary {
    #[inline(always)]
    fn apply(self, left: f64, right: f64) -> f64 {
        match self {
            Self::Add => left + right,
            Self::Subtract => left - right,
            Self::Multiply => left * right,
            Self::Divide => left / right,
            Self::Power => left.powf(right),
            Self::Less => f64::from(left < right),
            Self::AtMost => f64::from(left <= right),
            Self::Greater => f64::from(left > right),
            Self::AtLeast => f64::from(left >= right),
            Self::Equal => f64::from(left == right),
            Self::Unequal => f64::from(left != right),
            // Neither is NaN, and `f64::min` is a call in wasm.
            Self::Min if left < right => left,
            Self::Max if left > right => left,
            Self::Min | Self::Max => right,
        }
    }
}
