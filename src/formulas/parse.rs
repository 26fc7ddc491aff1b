//! The grammar of a formula, for winnow's precedence parser.
//!
//! From the loosest to the tightest: `||`, `&&`, comparisons, `+ -`, `* /`, a sign, `^`. So `-2^2`
//! is −4, and `2^3^2` is 512.

use winnow::ascii::{digit0, digit1};
use winnow::combinator::{Infix, Prefix, alt, expression, opt, peek};
use winnow::error::{ErrMode, ParserError};
use winnow::stream::{Location, Stream};
use winnow::token::{one_of, take_while};
use winnow::{LocatingSlice, Parser, Stateful};

use super::graph::{Formula, Graph, Id};
use super::noise;
use super::operation::Operation;
use super::scope::{Declared, continues_name, starts_name};
use super::source::{Found, Source, Span};
use crate::error::{ErrorCode, Fault, quoted};

const LONGEST_FORMULA: usize = 10_000;
/// The most operations and numbers in all of a system's formulas.
const MOST_NODES: usize = 200_000;
/// The parser recurses for each bracket, sign and power that is open.
const DEEPEST: usize = 100;
const OF_ONE_ARGUMENT: [(&str, Operation); 10] = [
    ("abs", Operation::Abs),
    ("floor", Operation::Floor),
    ("ceil", Operation::Ceil),
    ("round", Operation::Round),
    ("sqrt", Operation::Sqrt),
    ("exp", Operation::Exp),
    ("ln", Operation::Ln),
    ("sin", Operation::Sin),
    ("cos", Operation::Cos),
    ("not", Operation::Not),
];

/// Adds the formula in the graph's last source to the graph.
struct Context<'a> {
    graph: &'a mut Graph,
    names: &'a Declared,
    /// The formula may use this many of the names.
    known: usize,
    depth: usize,
}

impl std::fmt::Debug for Context<'_> {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str(&self.source().field)
    }
}

impl Context<'_> {
    fn source(&self) -> &Source {
        &self.graph.sources[self.graph.sources.len() - 1]
    }

    fn at(&self, node: Id, span: Span) -> Formula {
        Formula { node, source: self.graph.sources.len() - 1, span }
    }

    fn number(&mut self, value: f64, span: Span) -> Part {
        Part::new(self.graph.given(value, 0, self.at(0, span)).node, span)
    }

    /// `operation` on `parts`, which is written at `span`.
    fn apply(&mut self, operation: Operation, parts: &[Part], span: Span) -> Parsed<Part> {
        let depth = |part: &Part| self.graph.nodes[part.node].depth;
        let numbers = match operation {
            Operation::Index if depth(&parts[0]) == 0 => {
                return stop(self.source().fault_of(parts[0].span, "is a number, and not a list"));
            }
            Operation::Index => &parts[1..],
            Operation::If if depth(&parts[1]) == depth(&parts[2]) => &parts[..1],
            _ => parts,
        };
        for part in numbers {
            require_number(self.graph, self.at(part.node, part.span)).or_else(stop)?;
        }
        let operands: Vec<Id> = parts.iter().map(|part| part.node).collect();
        Ok(Part::new(self.graph.apply(operation, &operands, self.at(0, span)).node, span))
    }
}

/// Refuses a list where a number is needed.
pub(super) fn require_number(graph: &Graph, formula: Formula) -> Found<()> {
    match graph.nodes[formula.node].depth {
        0 => Ok(()),
        depth => {
            let cause = format!("is a list; add {} to take one entry", "[…]".repeat(depth));
            Err(graph.fault_of(formula, &cause))
        }
    }
}

type Input<'a> = Stateful<LocatingSlice<&'a str>, Context<'a>>;
type Parsed<T> = Result<T, ErrMode<Failure>>;

/// Without a fault, this only says that something else stands here, and another rule may match it.
#[derive(Debug)]
struct Failure(Option<Box<Fault>>);

impl<I: Stream> ParserError<I> for Failure {
    type Inner = Self;

    fn from_input(_: &I) -> Self {
        Self(None)
    }

    fn into_inner(self) -> Result<Self, Self> {
        Ok(self)
    }
}

const NO_MATCH: ErrMode<Failure> = ErrMode::Backtrack(Failure(None));

fn stop<T>(fault: Box<Fault>) -> Parsed<T> {
    Err(ErrMode::Cut(Failure(Some(fault))))
}

/// A part of a formula.
#[derive(Clone, Copy)]
struct Part {
    node: Id,
    span: Span,
    /// Whether it is a comparison without brackets around it.
    is_comparison: bool,
}

impl Part {
    fn new(node: Id, span: Span) -> Self {
        Self { node, span, is_comparison: false }
    }
}

/// Skips spaces, and gives the place of what follows them.
fn next_place(input: &mut Input) -> usize {
    let spaces = input.len() - input.trim_start().len();
    input.next_slice(spaces);
    input.current_token_start()
}

/// Takes `symbol` if it comes next.
fn takes(input: &mut Input, symbol: &str) -> bool {
    next_place(input);
    input.starts_with(symbol) && !input.next_slice(symbol.len()).is_empty()
}

/// Stops at whatever comes next, which is not what was `expected`.
fn unexpected<T>(input: &mut Input, expected: &str) -> Parsed<T> {
    let (at, source) = (next_place(input), input.state.source());
    let Some(first) = input.chars().next() else {
        return stop(
            source.fault([at, at], &format!("the formula ends where it needs {expected}")),
        );
    };
    let word = input.find(|letter| !continues_name(letter)).unwrap_or(input.len());
    let found = &input[..word.max(first.len_utf8())];
    let advice = match found {
        "=" => "; compare with ==",
        "&" | "and" => "; write && for and",
        "|" | "or" => "; write || for or",
        "!" => "; write not(…) for not",
        "%" => "; write mod(a, b) for a remainder, or a share as in 0.05",
        "[" => "; make a list a parameter, and use its name",
        "," => "; write decimals with a point",
        _ => "",
    };
    let cause = format!("expected {expected}, but found {}{advice}", quoted(found));
    stop(source.fault([at, at + found.len()], &cause))
}

fn descend(input: &mut Input) -> Parsed<()> {
    input.state.depth += 1;
    if input.state.depth <= DEEPEST {
        return Ok(());
    }
    let cause = format!("the formula is nested too deeply, and the limit is {DEEPEST} levels");
    stop(input.state.source().fault([input.current_token_start(); 2], &cause))
}

fn ascend(input: &mut Input, part: Part) -> Parsed<Part> {
    input.state.depth -= 1;
    Ok(part)
}

fn formula(input: &mut Input) -> Parsed<Part> {
    descend(input)?;
    let part = expression(operand).prefix(sign).infix(operator).parse_next(input)?;
    ascend(input, part)
}

/// The parser tries this where it has found no operand, so nothing else can stand here.
fn sign<'a>(input: &mut Input<'a>) -> Parsed<Prefix<Input<'a>, Part, ErrMode<Failure>>> {
    descend(input)?;
    if takes(input, "+") {
        Ok(Prefix(12, ascend))
    } else if ["-", "−", "–"].iter().any(|minus| takes(input, minus)) {
        Ok(Prefix(12, |input, part| {
            let before = &input.state.source().text[..part.span[0]];
            let span = [before.rfind(['-', '−', '–']).unwrap_or(0), part.span[1]];
            let negative = input.state.apply(Operation::Negate, &[part], span)?;
            ascend(input, negative)
        }))
    } else {
        unexpected(input, "a number, a name or a bracket")
    }
}

fn join(input: &mut Input, left: Part, operation: Operation, right: Part) -> Parsed<Part> {
    input.state.apply(operation, &[left, right], [left.span[0], right.span[1]])
}

fn compare(input: &mut Input, left: Part, operation: Operation, right: Part) -> Parsed<Part> {
    let part = join(input, left, operation, right)?;
    if left.is_comparison {
        // Programs read `0 < x < 5` one way, and books another.
        let cause = "chains two comparisons; join them with &&";
        return stop(input.state.source().fault_of(part.span, cause));
    }
    Ok(Part { is_comparison: true, ..part })
}

/// The signs of print are read too, since formulas are pasted from books.
fn operator<'a>(input: &mut Input<'a>) -> Parsed<Infix<Input<'a>, Part, ErrMode<Failure>>> {
    use Infix::{Left, Right};
    use Operation::*;
    const SYMBOLS: &str = "|| && <= >= == != ≤ ≥ ≠ < > + - − – * × · / ^";
    Ok(match SYMBOLS.split(' ').find(|symbol| takes(input, symbol)).ok_or(NO_MATCH)? {
        "||" => Left(2, |input, a, b| join(input, a, Or, b)),
        "&&" => Left(4, |input, a, b| join(input, a, And, b)),
        "<" => Left(6, |input, a, b| compare(input, a, Less, b)),
        ">" => Left(6, |input, a, b| compare(input, a, Greater, b)),
        "<=" | "≤" => Left(6, |input, a, b| compare(input, a, AtMost, b)),
        ">=" | "≥" => Left(6, |input, a, b| compare(input, a, AtLeast, b)),
        "==" => Left(6, |input, a, b| compare(input, a, Equal, b)),
        "!=" | "≠" => Left(6, |input, a, b| compare(input, a, Unequal, b)),
        "+" => Left(8, |input, a, b| join(input, a, Add, b)),
        "-" | "−" | "–" => Left(8, |input, a, b| join(input, a, Subtract, b)),
        "*" | "×" | "·" => Left(10, |input, a, b| join(input, a, Multiply, b)),
        "/" => Left(10, |input, a, b| join(input, a, Divide, b)),
        _ => {
            descend(input)?;
            Right(14, |input, a, b| {
                let power = join(input, a, Power, b)?;
                ascend(input, power)
            })
        }
    })
}

fn number(input: &mut Input) -> Parsed<f64> {
    let digits = alt(((digit1, opt(('.', digit0))).void(), ('.', digit1).void()));
    let exponent = (one_of(['e', 'E']), opt(one_of(['+', '-'])), digit1);
    (digits, opt(exponent)).take().parse_to().parse_next(input)
}

fn name<'a>(input: &mut Input<'a>) -> Parsed<&'a str> {
    (one_of(starts_name), take_while(0.., continues_name)).take().parse_next(input)
}

fn close(input: &mut Input, bracket: &str, expected: &str) -> Parsed<usize> {
    if takes(input, bracket) {
        Ok(input.current_token_start())
    } else {
        unexpected(input, expected)
    }
}

/// What follows an opening bracket, and the place after the closing `bracket`.
fn arguments(input: &mut Input, bracket: &str) -> Parsed<(Vec<Part>, usize)> {
    let mut parts = vec![formula(input)?];
    while takes(input, ",") {
        parts.push(formula(input)?);
    }
    Ok((parts, close(input, bracket, "an operator, a comma or a closing bracket")?))
}

/// A value with its indices. `P[i, j]` is the same as `P[i][j]`.
fn operand(input: &mut Input) -> Parsed<Part> {
    let mut part = atom(input)?;
    while takes(input, "[") {
        let (indices, end) = arguments(input, "]")?;
        for index in indices {
            part = input.state.apply(Operation::Index, &[part, index], [part.span[0], end])?;
        }
    }
    Ok(part)
}

fn atom(input: &mut Input) -> Parsed<Part> {
    let start = next_place(input);
    if takes(input, "(") {
        let node = formula(input)?.node;
        return Ok(Part::new(
            node,
            [start, close(input, ")", "an operator or a closing bracket")?],
        ));
    }
    if let Some(value) = opt(number).parse_next(input)? {
        let span = [start, input.current_token_start()];
        return Ok(input.state.number(value, span));
    }
    let word = name(input)?;
    let span = [start, start + word.len()];
    if takes(input, "(") {
        return call(input, word, span);
    }
    let Context { graph, names, known, .. } = &input.state;
    let (code, cause) = match names.node(word, *known, graph) {
        Ok(Some(node)) => return Ok(Part::new(node, span)),
        Ok(None) if matches!(word, "pi" | "π") => {
            return Ok(input.state.number(std::f64::consts::PI, span));
        }
        Ok(None) => {
            let usable = names.usable(*known, graph);
            (ErrorCode::UndefinedName, format!("is not defined; this formula can use {usable}"))
        }
        Err(cause) => (ErrorCode::BadFormula, cause),
    };
    stop(Fault { code, ..*input.state.source().fault_of(span, &cause) }.into())
}

fn call(input: &mut Input, function: &str, name_span: Span) -> Parsed<Part> {
    let of_one = OF_ONE_ARGUMENT.iter().find(|(name, _)| *name == function);
    let (operation, counts, wanted) = match (function, of_one) {
        (_, Some(&(_, operation))) => (operation, 1..=1, "1 argument"),
        ("if", _) => (Operation::If, 3..=3, "3 arguments: a condition and two values"),
        ("mod", _) => (Operation::Mod, 2..=2, "2 arguments"),
        ("min", _) => (Operation::Min, 2..=usize::MAX, "2 or more arguments"),
        ("max", _) => (Operation::Max, 2..=usize::MAX, "2 or more arguments"),
        ("clamp", _) => (Operation::Max, 3..=3, "3 arguments: a value, its least and its most"),
        _ => {
            let others = OF_ONE_ARGUMENT.map(|(name, _)| name).join(", ");
            let cause = match noise::Kind::named(function) {
                Some(_) => "is a distribution; give it a name under noise, and use that".into(),
                None => format!("is not a function; there are if, min, max, clamp, mod, {others}"),
            };
            return stop(input.state.source().fault_of(name_span, &cause));
        }
    };
    let (parts, end) = arguments(input, ")")?;
    let (span, context) = ([name_span[0], end], &mut input.state);
    if !counts.contains(&parts.len()) {
        let cause = format!("{function} takes {wanted}, but has {}", parts.len());
        return stop(context.source().fault(span, &cause));
    }
    match function {
        "min" | "max" => parts[1..]
            .iter()
            .try_fold(parts[0], |so_far, &part| context.apply(operation, &[so_far, part], span)),
        "clamp" => {
            let raised = context.apply(operation, &parts[..2], span)?;
            context.apply(Operation::Min, &[raised, parts[2]], span)
        }
        _ => context.apply(operation, &parts, span),
    }
}

/// Reads all of `source` by `rule`. `ending` says what else might have followed it.
fn read<T>(
    (graph, names, known): (&mut Graph, &Declared, usize),
    source: Source,
    rule: fn(&mut Input) -> Parsed<T>,
    ending: &str,
) -> Found<T> {
    if source.text.chars().count() > LONGEST_FORMULA {
        let cause =
            format!("the formula is too long, and the limit is {LONGEST_FORMULA} characters");
        return Err(source.fault([0, 0], &cause));
    }
    if graph.nodes.len() > MOST_NODES {
        let cause = format!("the formulas are too long, and the limit is {MOST_NODES} operations");
        return Err(source.fault([0, 0], &cause));
    }
    let text = source.text.clone();
    graph.sources.push(source);
    let state = Context { graph, names, known, depth: 0 };
    let input = &mut Stateful { input: LocatingSlice::new(text.as_str()), state };
    let parsed = rule(input).and_then(|parsed| {
        if input.trim().is_empty() { Ok(parsed) } else { unexpected(input, ending) }
    });
    parsed.map_err(|error| match error {
        ErrMode::Cut(Failure(Some(fault))) => fault,
        _ => input.state.source().fault([0, text.len()], "the formula cannot be read"),
    })
}

/// Adds `source` to `graph`. It may use the first `known` of `names`, and may be a list.
pub(super) fn parse_formula(
    graph: &mut Graph,
    names: &Declared,
    known: usize,
    source: Source,
) -> Found<Formula> {
    let rule = |input: &mut Input| formula(input).map(|part| input.state.at(part.node, part.span));
    read((graph, names, known), source, rule, "an operator")
}

/// Reads a noise, such as `binomial(n, p)`. Gives its kind and its arguments.
pub(super) fn parse_distribution(
    graph: &mut Graph,
    names: &Declared,
    known: usize,
    source: Source,
) -> Found<(noise::Kind, Vec<Formula>)> {
    let rule = |input: &mut Input| {
        next_place(input);
        let Some(kind) = opt(peek(name)).parse_next(input)?.and_then(noise::Kind::named) else {
            let kinds = noise::KINDS.map(|(name, _)| name).join(", ");
            return unexpected(input, &format!("one of {kinds}"));
        };
        name(input)?;
        if !takes(input, "(") {
            return unexpected(input, "an opening bracket");
        }
        let parts = arguments(input, ")")?.0;
        Ok((kind, parts.iter().map(|part| input.state.at(part.node, part.span)).collect()))
    };
    read((graph, names, known), source, rule, "nothing after the distribution")
}
