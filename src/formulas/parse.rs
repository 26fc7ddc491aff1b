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

use super::program::{Binary, Instruction, Program, Source, Span, Unary};
use super::scope::{Scope, continues_name, starts_name};
use crate::error::{Fault, quoted};

const LONGEST_FORMULA: usize = 10_000;
/// The parser recurses for each bracket, sign and power that is open.
const DEEPEST: usize = 100;
const FUNCTIONS: &str = "if, min, max, abs, floor, exp and ln";

struct Context<'a> {
    source: &'a Source<'a>,
    scope: Scope<'a>,
    depth: usize,
}

impl std::fmt::Debug for Context<'_> {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str(&self.source.field)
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

fn stop<T>(fault: Fault) -> Parsed<T> {
    Err(ErrMode::Cut(Failure(Some(fault.into()))))
}

/// The code of a part of a formula.
struct Part {
    code: Vec<(Instruction, Span)>,
    span: Span,
    /// Whether it is a comparison without brackets around it.
    is_comparison: bool,
}

impl Part {
    fn of(instruction: Instruction, span: Span) -> Self {
        Self { code: Vec::new(), span, is_comparison: false }.then(instruction)
    }

    fn then(mut self, instruction: Instruction) -> Self {
        self.code.push((instruction, self.span));
        self
    }

    fn before(mut self, next: Self) -> Self {
        self.code.extend(next.code);
        Self { code: self.code, span: [self.span[0], next.span[1]], is_comparison: false }
    }

    fn join(self, operator: Binary, right: Self) -> Self {
        self.before(right).then(Instruction::Binary(operator))
    }

    /// Runs only the branch that this condition picks, so that the other one cannot fail.
    fn pick(self, yes: Self, no: Self) -> Self {
        let yes = yes.then(Instruction::Skip(no.code.len()));
        self.then(Instruction::SkipUnless(yes.code.len())).before(yes).before(no)
    }

    fn truth(self) -> Self {
        self.then(Instruction::Unary(Unary::Truth))
    }

    fn into_program<'a>(self, source: &Source<'a>) -> Program<'a> {
        Program::new(source.clone(), self.span, self.code)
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
    let (at, source) = (next_place(input), input.state.source);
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
    stop(input.state.source.fault([input.current_token_start(); 2], &cause))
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
            let before = &input.state.source.text[..part.span[0]];
            let span = [before.rfind(['-', '−', '–']).unwrap_or(0), part.span[1]];
            ascend(input, Part { span, ..part }.then(Instruction::Unary(Unary::Negate)))
        }))
    } else {
        unexpected(input, "a number, a name or a bracket")
    }
}

fn compare(input: &mut Input, left: Part, operator: Binary, right: Part) -> Parsed<Part> {
    let (is_chained, part) = (left.is_comparison, left.join(operator, right));
    if is_chained {
        // Programs read `0 < x < 5` one way, and books another.
        let cause = "chains two comparisons; join them with &&";
        return stop(input.state.source.fault_of(part.span, cause));
    }
    Ok(Part { is_comparison: true, ..part })
}

/// The signs of print are read too, since formulas are pasted from books.
fn operator<'a>(input: &mut Input<'a>) -> Parsed<Infix<Input<'a>, Part, ErrMode<Failure>>> {
    use Binary::*;
    use Infix::{Left, Right};
    const SYMBOLS: &str = "|| && <= >= == != ≤ ≥ ≠ < > + - − – * × · / ^";
    fn constant(value: f64, beside: &Part) -> Part {
        Part::of(Instruction::Number(value), beside.span)
    }
    Ok(match SYMBOLS.split(' ').find(|symbol| takes(input, symbol)).ok_or(NO_MATCH)? {
        "||" => Left(2, |_, a, b| Ok(a.pick(constant(1.0, &b), b.truth()))),
        "&&" => Left(4, |_, a, b| {
            let no = constant(0.0, &b);
            Ok(a.pick(b.truth(), no))
        }),
        "<" => Left(6, |input, a, b| compare(input, a, Less, b)),
        ">" => Left(6, |input, a, b| compare(input, a, Greater, b)),
        "<=" | "≤" => Left(6, |input, a, b| compare(input, a, AtMost, b)),
        ">=" | "≥" => Left(6, |input, a, b| compare(input, a, AtLeast, b)),
        "==" => Left(6, |input, a, b| compare(input, a, Equal, b)),
        "!=" | "≠" => Left(6, |input, a, b| compare(input, a, Unequal, b)),
        "+" => Left(8, |_, a, b| Ok(a.join(Add, b))),
        "-" | "−" | "–" => Left(8, |_, a, b| Ok(a.join(Subtract, b))),
        "*" | "×" | "·" => Left(10, |_, a, b| Ok(a.join(Multiply, b))),
        "/" => Left(10, |_, a, b| Ok(a.join(Divide, b))),
        _ => {
            descend(input)?;
            Right(14, |input, a, b| ascend(input, a.join(Power, b)))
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

fn close(input: &mut Input, expected: &str) -> Parsed<usize> {
    if takes(input, ")") { Ok(input.current_token_start()) } else { unexpected(input, expected) }
}

/// What follows an opening bracket, and the place after the closing one.
fn arguments(input: &mut Input) -> Parsed<(Vec<Part>, usize)> {
    let mut parts = vec![formula(input)?];
    while takes(input, ",") {
        parts.push(formula(input)?);
    }
    Ok((parts, close(input, "an operator, a comma or a closing bracket")?))
}

fn operand(input: &mut Input) -> Parsed<Part> {
    let start = next_place(input);
    if takes(input, "(") {
        let code = formula(input)?.code;
        let span = [start, close(input, "an operator or a closing bracket")?];
        return Ok(Part { code, span, is_comparison: false });
    }
    if let Some(value) = opt(number).parse_next(input)? {
        return Ok(Part::of(Instruction::Number(value), [start, input.current_token_start()]));
    }
    let word = name(input)?;
    let (span, source) = ([start, start + word.len()], input.state.source);
    if takes(input, "(") {
        return call(input, word, span);
    }
    match input.state.scope.slot(word) {
        Ok(slot) => Ok(Part::of(Instruction::Load(slot), span)),
        Err(cause) => stop(Fault { code: cause.code, ..source.fault_of(span, &cause) }),
    }
}

fn call(input: &mut Input, function: &str, name_span: Span) -> Parsed<Part> {
    let source = input.state.source;
    let (counts, wanted) = match function {
        "if" => (3..=3, "3 arguments: a condition and two values"),
        "min" | "max" => (2..=usize::MAX, "2 or more arguments"),
        "abs" | "floor" | "exp" | "ln" => (1..=1, "1 argument"),
        _ => {
            let cause = format!("is not a function; there are {FUNCTIONS}");
            return stop(source.fault_of(name_span, &cause));
        }
    };
    let (parts, end) = arguments(input)?;
    let span = [name_span[0], end];
    if !counts.contains(&parts.len()) {
        return stop(
            source.fault(span, &format!("{function} takes {wanted}, but has {}", parts.len())),
        );
    }
    let mut parts = parts.into_iter();
    let mut next = || parts.next().expect("the arguments were counted");
    let first = Part { span, ..next() };
    let whole = match function {
        "if" => first.pick(next(), next()),
        "min" => parts.fold(first, |least, part| least.join(Binary::Min, part)),
        "max" => parts.fold(first, |most, part| most.join(Binary::Max, part)),
        "abs" => first.then(Instruction::Unary(Unary::Abs)),
        "floor" => first.then(Instruction::Unary(Unary::Floor)),
        "exp" => first.then(Instruction::Unary(Unary::Exp)),
        _ => first.then(Instruction::Unary(Unary::Ln)),
    };
    Ok(Part { code: whole.code, span, is_comparison: false })
}

/// Reads all of `source` by `rule`. `ending` says what else might have followed it.
fn read<T>(
    source: &Source,
    scope: Scope,
    rule: fn(&mut Input) -> Parsed<T>,
    ending: &str,
) -> Result<T, Box<Fault>> {
    if source.text.chars().count() > LONGEST_FORMULA {
        let cause =
            format!("the formula is too long, and the limit is {LONGEST_FORMULA} characters");
        return Err(source.fault([0, 0], &cause).into());
    }
    let state = Context { source, scope, depth: 0 };
    let input = &mut Stateful { input: LocatingSlice::new(source.text), state };
    let parsed = rule(input).and_then(|parsed| {
        if input.trim().is_empty() { Ok(parsed) } else { unexpected(input, ending) }
    });
    parsed.map_err(|error| match error {
        ErrMode::Cut(Failure(Some(fault))) => fault,
        _ => source.fault([0, source.text.len()], "the formula cannot be read").into(),
    })
}

pub(super) fn parse_formula<'a>(
    source: &Source<'a>,
    scope: Scope,
) -> Result<Program<'a>, Box<Fault>> {
    Ok(read(source, scope, formula, "an operator")?.into_program(source))
}

/// Reads a noise, such as `binomial(n, p)`. Gives the index of its name, and its arguments.
pub(super) fn parse_distribution<'a>(
    source: &Source<'a>,
    scope: Scope,
) -> Result<(usize, Vec<Program<'a>>), Box<Fault>> {
    let rule = |input: &mut Input| {
        next_place(input);
        let word = opt(peek(name)).parse_next(input)?;
        let Some(kind) = super::noise::NAMES.iter().position(|&each| Some(each) == word) else {
            return unexpected(input, "one of bernoulli, binomial, uniform, poisson and choice");
        };
        name(input)?;
        if !takes(input, "(") {
            return unexpected(input, "an opening bracket");
        }
        Ok((kind, arguments(input)?.0))
    };
    let (kind, parts) = read(source, scope, rule, "nothing after the distribution")?;
    Ok((kind, parts.into_iter().map(|part| part.into_program(source)).collect()))
}
