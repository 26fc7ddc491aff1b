//! Clopper–Pearson intervals for the probability of an outcome that was seen some number of times.

use foldhash::HashMap;
use special::Beta;

use crate::root::root;

/// Intervals whose ends are each wrong with a chance of at most `tail`. They are remembered, since many
/// outcomes have the same counts.
pub(crate) struct ClopperPearson {
    tail: f64,
    known: HashMap<[u64; 2], [f64; 2]>,
}

impl ClopperPearson {
    pub(super) fn new(tail: f64) -> Self {
        Self { tail, known: HashMap::default() }
    }

    pub(crate) fn interval(&mut self, count: f64, tries: f64) -> [f64; 2] {
        let tail = self.tail;
        let find = || [lower_end(count, tries, tail), 1.0 - lower_end(tries - count, tries, tail)];
        *self.known.entry([count, tries].map(f64::to_bits)).or_insert_with(find)
    }
}

/// Past this many on both sides, the series for the beta function is slow and loses digits.
const MANY: f64 = 1e7;

/// The p at which `count` or more successes in `tries` have the chance `tail`, which is below 1/2.
fn lower_end(count: f64, tries: f64, tail: f64) -> f64 {
    if count <= 0.0 {
        return 0.0;
    }
    let (share, others) = (count / tries, tries - count + 1.0);
    let reach = (-2.0 * tail.ln() * share * (others / tries) / tries).sqrt();
    if tries > MANY {
        // Chernoff's bound gives an interval that is valid, and a little wider.
        let divergence = |p: f64| {
            let misses =
                if share < 1.0 { (1.0 - share) * ((p - share) / (1.0 - p)).ln_1p() } else { 0.0 };
            share * ((share - p) / p).ln_1p() + misses
        };
        return root([0.0, share], (share - reach).max(0.5 * share), 1e-6, |p| {
            (-tail.ln() - tries * divergence(p), tries * (share - p) / (p * (1.0 - p)))
        });
    }
    let scale = count.ln_beta(others);
    root([0.0, share], (share - reach).max(0.1 * share), 1e-10, |p| {
        let chance = p.inc_beta(count, others, scale);
        let density = ((count - 1.0) * p.ln() + (others - 1.0) * (-p).ln_1p() - scale).exp();
        ((chance / tail).ln(), density / chance)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The chance of `count` or more successes, term by term.
    fn at_least(count: u32, tries: u32, p: f64) -> f64 {
        let mut log_term = f64::from(tries) * (-p).ln_1p();
        let mut sum = 0.0;
        for k in 1..=tries {
            log_term += (f64::from(tries - k + 1) / f64::from(k) * p / (1.0 - p)).ln();
            sum += if k >= count { log_term.exp() } else { 0.0 };
        }
        sum
    }

    #[test]
    fn each_end_has_its_tail_of_the_binomial() {
        for (count, tries) in
            [(1, 1), (1, 2), (3, 10), (1, 800), (799, 800), (800, 800), (40_000, 100_000)]
        {
            for tail in [0.4, 0.025, 1e-9] {
                let [lower, upper] = ClopperPearson::new(tail).interval(count.into(), tries.into());
                assert!(
                    (at_least(count, tries, lower) / tail - 1.0).abs() < 1e-5,
                    "{count} of {tries}"
                );
                assert_eq!(upper == 1.0, count == tries);
            }
        }
        assert_eq!(ClopperPearson::new(0.025).interval(0.0, 0.0), [0.0, 1.0]);
    }

    #[test]
    fn a_huge_count_gets_a_slightly_wider_interval() {
        for share in [0.0, 1e-6, 0.3, 1.0] {
            let [exact, wider] = [MANY, MANY + 1.0]
                .map(|tries| ClopperPearson::new(1e-4).interval(share * tries, tries));
            assert!(wider[0] <= exact[0] + 1e-12 && exact[1] <= wider[1] + 1e-12, "{share}");
            assert!(wider[1] - wider[0] < 1.3 * (exact[1] - exact[0]), "{share}");
        }
    }
}
