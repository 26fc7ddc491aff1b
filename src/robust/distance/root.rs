//! The root of an increasing function: Newton's method, kept inside a bracket.

const MOST_STEPS: usize = 400;

/// Where `function`, which gives its value and slope, crosses 0 between `low` and `high`.
///
/// The last call is always at the point returned. If no point has a value within `tolerance`, as
/// at a jump, the result is on the upper side.
pub(super) fn root(
    [mut low, mut high]: [f64; 2],
    guess: f64,
    tolerance: f64,
    mut function: impl FnMut(f64) -> (f64, f64),
) -> f64 {
    let (mut at, mut strides) = (guess.max(low).min(high), [f64::INFINITY; 2]);
    for _ in 0..MOST_STEPS {
        let (value, slope) = function(at);
        if value.abs() <= tolerance {
            return at;
        }
        *(if value < 0.0 { &mut low } else { &mut high }) = at;
        let resolution = 2.0 * f64::EPSILON * at.abs();
        let middle = 0.5 * (low + high);
        if high - low <= 2.0 * resolution || middle <= low || middle >= high {
            break;
        }
        // A step too small to change `at` is lengthened, so that the bracket closes around it.
        let newton = at - (value / slope).abs().max(resolution).copysign(value);
        let converging = (newton - at).abs() <= 0.75 * strides[0];
        let next = if slope > 0.0 && newton > low && newton < high && converging {
            newton
        } else {
            middle
        };
        strides = [strides[1], (next - at).abs()];
        at = next;
    }
    function(high);
    high
}
