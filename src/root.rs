//! The root of an increasing function: Newton's method, kept inside a bracket.

/// Enough to halve any bracket down to rounding, with Newton steps in between.
const MOST_STEPS: usize = 200;

/// Where `function`, which gives its value and slope, crosses 0 between `low` and `high`.
///
/// The last call is always at the point returned. If no point has a value within `tolerance`, as
/// at a jump, the result is on the upper side. If the function stays below 0, the result is `high`.
pub(crate) fn root(
    [mut low, mut high]: [f64; 2],
    guess: f64,
    tolerance: f64,
    mut function: impl FnMut(f64) -> (f64, f64),
) -> f64 {
    let (mut at, mut strides) = (guess.max(low).min(high), [f64::INFINITY; 2]);
    let mut has_crossed = false;
    for step in 0.. {
        let (value, slope) = function(at);
        if value.abs() <= tolerance || step > MOST_STEPS {
            break;
        }
        if value < 0.0 {
            low = at;
        } else {
            (high, has_crossed) = (at, true);
        }
        // A step too small to change `at` is lengthened, so that the bracket closes around it.
        let resolution = 2.0 * f64::EPSILON * at.abs();
        let stride = (value / slope).abs();
        let newton = at - if stride < resolution { resolution } else { stride }.copysign(value);
        let is_closed = high - low <= 2.0 * resolution || step == MOST_STEPS;
        let next = if is_closed {
            high
        } else if slope > 0.0 && newton > low && newton < high && stride <= 0.75 * strides[0] {
            newton
        } else if !has_crossed {
            high
        } else if low > 0.0 && high > 4.0 * low {
            // A bracket that spans many powers of ten is halved in its logarithm.
            low.sqrt() * high.sqrt()
        } else {
            0.5 * (low + high)
        };
        if next == at {
            break;
        }
        strides = [strides[1], (next - at).abs()];
        at = next;
    }
    at
}
