//! The operators and functions of formulas.

/// How far from a whole number rounding may leave one, as in `0.1 * 30`.
const ROUNDING: f64 = 1e-9;

/// `value` as a whole number, if it is one but for rounding.
#[inline(always)]
pub(super) fn as_whole(value: f64) -> Option<f64> {
    let nearest = (value + 0.5).floor();
    ((value - nearest).abs() <= ROUNDING).then_some(nearest)
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Operation {
    /// A number or a name, whose value is not computed from others.
    Given,
    Negate,
    Not,
    Abs,
    Floor,
    Ceil,
    Round,
    Sqrt,
    Exp,
    Ln,
    Sin,
    Cos,
    Add,
    Subtract,
    Multiply,
    Divide,
    Power,
    Mod,
    Less,
    AtMost,
    Greater,
    AtLeast,
    Equal,
    Unequal,
    And,
    Or,
    Min,
    Max,
    /// An entry of a list. A list's value is its place among all the lists.
    Index,
    If,
}

impl Operation {
    /// The result, which is NaN if an operand that it needs is not finite. So a mistake spreads to
    /// whatever uses it, and one in a branch that is not taken does no harm. It is never −0.
    /// An operation with fewer than three operands is given its last one again.
    #[inline(always)]
    pub(super) fn apply(self, [first, second, third]: [f64; 3], lists: &[Vec<f64>]) -> f64 {
        let result = match self {
            Self::Given => first,
            Self::Negate => -first,
            Self::Not => f64::from(first == 0.0),
            Self::Abs => first.abs(),
            Self::Floor => first.floor(),
            Self::Ceil => first.ceil(),
            Self::Round => first.round(),
            Self::Sqrt => first.sqrt(),
            Self::Exp => first.exp(),
            Self::Ln => first.ln(),
            Self::Sin => first.sin(),
            Self::Cos => first.cos(),
            Self::Add => first + second,
            Self::Subtract => first - second,
            Self::Multiply => first * second,
            Self::Divide => first / second,
            Self::Power => first.powf(second),
            Self::Mod => match first % second {
                rest if rest != 0.0 && (rest < 0.0) != (second < 0.0) => rest + second,
                rest => rest,
            },
            Self::Less => f64::from(first < second),
            Self::AtMost => f64::from(first <= second),
            Self::Greater => f64::from(first > second),
            Self::AtLeast => f64::from(first >= second),
            Self::Equal => f64::from(first == second),
            Self::Unequal => f64::from(first != second),
            Self::And if first == 0.0 => return 0.0,
            Self::Or if first != 0.0 => return 1.0 + flaw(first),
            Self::And | Self::Or => f64::from(second != 0.0),
            // `f64::min` is a call in wasm.
            Self::Min if first < second => first,
            Self::Max if first > second => first,
            Self::Min | Self::Max => second,
            Self::Index => {
                let at = as_whole(second).filter(|&at| at >= 0.0);
                at.and_then(|at| lists[first as usize].get(at as usize)).map_or(f64::NAN, |&x| x)
            }
            Self::If => return flaw(first) + if first == 0.0 { third } else { second },
        };
        result + (flaw(first) + flaw(second))
    }

    /// About how many additions take as long.
    pub(super) fn work(self) -> usize {
        match self {
            Self::Power => 30,
            Self::Exp | Self::Ln | Self::Sin | Self::Cos | Self::Mod => 8,
            _ => 1,
        }
    }
}

/// 0 for a finite number, and NaN for any other.
#[inline(always)]
#[expect(clippy::eq_op)]
fn flaw(value: f64) -> f64 {
    value - value
}
