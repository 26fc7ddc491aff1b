//! Rounding and extreme scales, which are beyond a conic solver's accuracy.

use rand::RngExt;

use super::tests::Case;
use super::{Equilibrium, distances};
use crate::arrays::{dot, largest_magnitude};
use crate::mdp::{Random, normalise, seeded};
use crate::robust::entropy::{entropy, soft_minimum};

fn pick(choices: &[f64], random: &mut Random) -> f64 {
    choices[random.random_range(0..choices.len())]
}

/// A case whose worths, probabilities and radius each have any scale, and a τ for it.
fn extreme_case(random: &mut Random) -> (Case, f64) {
    let mut case = Case::new(random);
    let unit = pick(&[1.0, 1.0, 8e6, 1e-9, 1e-150, 1e-300, 1e-320, 1e100], random);
    let offset = pick(&[0.0, 0.0, 1.0, -1e4, 1e12], random);
    let noise = pick(&[0.0, 1e-15, 1e-9, 1.0, 1.0], random);
    for row in case.clone().ball().rows() {
        let spread = pick(&[1.0, 1.0, 1.0, 1.0, 0.0, 1e-8, 1e-200, 1e6], random);
        for at in row.clone() {
            case.worth[at] += noise * random.random::<f64>();
            case.worth[at] = unit * (offset + spread * case.worth[at]);
            if at > row.start && random.random_bool(0.1) {
                let kept = case.nominal[at] * pick(&[1e-6, 1e-17, 1e-300], random);
                case.nominal[row.start] += case.nominal[at] - kept;
                case.nominal[at] = kept;
            }
        }
        normalise(&mut case.nominal[row]).unwrap();
    }
    case.radius =
        pick(&[case.radius, 0.2, 0.5, 2.0, 1e3, 1e100, 1e-6, 1e-14, 1e-30, 5e-324], random);
    let tau =
        unit * pick(&[0.0, 0.0, 0.0, 1e3, 0.1, 1e-4, 1e-9, 1e-13, 1e-16, 1e-20, 1e-200], random);
    (case, tau)
}

/// Any kernel in the set bounds the game's value from below, and any policy's worst case bounds it
/// from above. So if the two meet, both are right.
#[test]
fn the_gap_is_true_and_small_at_any_scale() {
    let random = &mut seeded(2);
    for at in 0..40_000 {
        let (case, tau) = extreme_case(random);
        for each in distances() {
            let (name, mut distance) = (each.name, (each.build)());
            let accuracy = distance.accuracy(case.radius, case.nominal.len());
            let Some(frontier) = distance.frontier() else { continue };
            let (mut policy, mut point) = (case.shares.clone(), case.nominal.clone());
            let state = (case.ball(), &case.worth[..]);
            let gap = Equilibrium::default().find(frontier, state, tau, &mut policy, &mut point);
            let worth_of = |point: &[f64]| -> Vec<f64> {
                case.ball().rows().map(|row| dot(&point[row.clone()], &case.worth[row])).collect()
            };
            case.assert_inside(name, &point);
            assert!((policy.iter().sum::<f64>() - 1.0).abs() < 1e-15, "case {at}, {name}");
            let floor = soft_minimum(tau, &worth_of(&point), &mut policy.clone());
            distance.worst(case.ball(), &policy, &case.worth, &mut point);
            case.assert_inside(name, &point);
            let ceiling = dot(&policy, &worth_of(&point)) + entropy(tau, &policy);

            // Below the normal numbers, rounding is no longer relative.
            let size = (largest_magnitude(&case.worth) + tau).max(f64::MIN_POSITIVE);
            let rounding = (accuracy + (case.nominal.len() + 4) as f64 * f64::EPSILON) * size;
            assert!(
                (ceiling - floor).abs() <= gap + rounding && gap <= 1e-12 * size,
                "case {at}, {name}: a gap of {gap:e} from {floor:e} to {ceiling:e}"
            );
        }
    }
}

/// 2⁶⁰. Probabilities that are whole multiples of its inverse can be moved exactly, as integers.
const WHOLE: i128 = 1 << 60;

fn whole(probability: f64) -> i128 {
    (probability * WHOLE as f64) as i128
}

/// The worst row of an L1 or L∞ ball: every probability is lowered as far as it may go, and the
/// mass that this frees is handed to the worst outcomes.
fn exact_worst_row(name: &str, nominal: &[i128], radius: i128, worth: &[f64]) -> Vec<i128> {
    let mut order: Vec<usize> = (0..worth.len()).collect();
    order.sort_by(|&a, &b| worth[a].total_cmp(&worth[b]));
    let (mut point, mut freed) = (nominal.to_vec(), 0);
    for &at in &order {
        let taken = point[at].min(if name == "l1" { radius / 2 - freed } else { radius });
        (point[at], freed) = (point[at] - taken, freed + taken);
    }
    for &at in order.iter().rev() {
        let given = if name == "l1" { freed } else { freed.min(nominal[at] + radius - point[at]) };
        (point[at], freed) = (point[at] + given, freed - given);
    }
    point
}

#[test]
fn sorted_rows_are_as_accurate_as_they_claim() {
    let (random, mut closest) = (&mut seeded(3), 0.0_f64);
    for _ in 0..20_000 {
        let size = pick(&[2.0, 3.0, 4.0, 10.0, 40.0], random) as usize;
        let masses: Vec<f64> = (0..size).map(|_| random.random_range(0.4..1.0)).collect();
        let nominal: Vec<f64> =
            masses.iter().map(|mass| mass / masses.iter().sum::<f64>()).collect();
        let worth: Vec<f64> =
            (0..size).map(|_| f64::from(random.random_range(-999..1000))).collect();
        let radius = random.random_range(0.01..1.0) * pick(&[1.0, 2.5], random);
        let exact: Vec<i128> = nominal.iter().map(|&p| whole(p)).collect();
        for each in distances().iter().filter(|each| ["l1", "linf"].contains(&each.name)) {
            let (mut distance, mut point) = ((each.build)(), vec![0.0; size]);
            distance.worst_row(&nominal, radius, &worth, &mut point);
            let truth = exact_worst_row(each.name, &exact, whole(radius), &worth);
            let errors = point.iter().zip(truth).map(|(&x, exact)| whole(x) - exact);
            let error: i128 = errors.zip(&worth).map(|(error, &z)| error * z as i128).sum();
            let allowed = distance.accuracy(radius, size) * largest_magnitude(&worth);
            closest = closest.max(error.abs() as f64 / WHOLE as f64 / allowed);
        }
    }
    assert!((0.1..=1.0).contains(&closest), "the error reaches {closest} of the allowance");
}
