//! The total at discount 1 and the average, on tiny awkward models, against exact rational arithmetic.
//!
//! The truth is strategy iteration in whole numbers at the discount 1 − 2⁻⁴⁰⁰. `RISKGRAD_EXACT_MODELS` sets
//! the number of models, each of which is solved for six objectives under both criteria.

use num_bigint::{BigInt, Sign};
use rand::RngExt;
use rand::seq::IndexedRandom;
use riskgrad::{Model, json};
use serde_json::Value;

use crate::common::*;

/// Probabilities are whole numbers of this many parts.
const ONE: i128 = 1_000_000_000_000;
const TENTH: i128 = ONE / 10;
/// 1 − γ is 2 to the minus this.
const BITS: u32 = 400;

#[derive(Clone, Copy)]
struct Outcome {
    /// The state after the last is terminal.
    to: usize,
    mass: i128,
    cost: i128,
    bounds: [i128; 2],
}

/// By state and action.
type Table = Vec<Vec<Vec<Outcome>>>;

#[derive(Clone, Copy)]
enum Kind {
    Cvar(i128),
    /// With equal weights.
    MeanCvar(i128),
    WorstCase,
    /// With half of its radius.
    L1(i128),
    Interval,
}

fn decimal(mass: i128) -> f64 {
    mass as f64 / ONE as f64
}

impl Kind {
    fn describe(self) -> Value {
        match self {
            Self::Cvar(ONE) => json!({ "kind": "mean" }),
            Self::Cvar(alpha) => json!({ "kind": "cvar", "alpha": decimal(alpha) }),
            Self::MeanCvar(alpha) => {
                json!({ "kind": "mean-cvar", "alpha": decimal(alpha), "weight": 0.5 })
            }
            Self::WorstCase => json!({ "kind": "worst-case" }),
            Self::L1(half) => robust("l1", "sa", decimal(2 * half), 0.0),
            Self::Interval => json!({ "kind": "interval" }),
        }
    }

    /// The adversary's weights, up to a factor, for outcomes that are listed worst first.
    fn weights(self, row: &[Outcome]) -> Vec<i128> {
        let fill = |mut left: i128, room: &dyn Fn(usize) -> i128| -> Vec<i128> {
            let take = |at| {
                let taken = room(at).min(left);
                left -= taken;
                taken
            };
            (0..row.len()).map(take).collect()
        };
        match self {
            Self::Cvar(alpha) => fill(alpha, &|at| row[at].mass),
            Self::MeanCvar(alpha) => {
                let tail = Self::Cvar(alpha).weights(row);
                tail.iter().zip(row).map(|(tail, it)| tail * ONE + it.mass * alpha).collect()
            }
            Self::WorstCase => fill(1, &|_| 1),
            Self::L1(half) => fill(ONE, &|at| row[at].mass + if at == 0 { half } else { 0 }),
            Self::Interval => {
                let free = ONE - row.iter().map(|it| it.bounds[0]).sum::<i128>();
                let added = fill(free, &|at| row[at].bounds[1] - row[at].bounds[0]);
                added.iter().zip(row).map(|(added, it)| added + it.bounds[0]).collect()
            }
        }
    }
}

/// Masses are tenths, so that they often add up to α exactly, and some are one part in 10¹².
fn awkward_table(random: &mut Random) -> Table {
    let states = random.random_range(1..=4_usize);
    let costs: &[i128] =
        [&[1, 2][..], &[-1, -3], &[-7, -2, 1, 3, 11], &[-1, 1, 100_000]].choose(random).unwrap();
    let (free, rare) = (random.random::<f64>(), *[0.0, 0.0, 0.3].choose(random).unwrap());
    let row = |random: &mut Random| {
        let mut cuts: Vec<i128> =
            (0..random.random_range(0..3)).map(|_| TENTH * random.random_range(1..10)).collect();
        if random.random_bool(rare) {
            cuts.push(1);
        }
        cuts.extend([0, ONE]);
        cuts.sort_unstable();
        cuts.dedup();
        let mut row: Vec<Outcome> = Vec::new();
        for mass in cuts.windows(2).map(|pair| pair[1] - pair[0]) {
            let to = random.random_range(0..=states);
            let cost = match to == states {
                true => random.random_range(-3..=3),
                false if random.random_bool(free) => 0,
                false => *costs.choose(random).unwrap(),
            };
            match row.iter_mut().find(|it| (it.to, it.cost) == (to, cost)) {
                Some(twin) => twin.mass += mass,
                None => row.push(Outcome { to, mass, cost, bounds: [0; 2] }),
            }
        }
        for it in &mut row {
            let [below, above] = [(); 2].map(|()| TENTH * random.random_range(0..4));
            it.bounds = [(it.mass - below).max(0), (it.mass + above).min(ONE)];
        }
        row
    };
    (0..states).map(|_| (0..random.random_range(1..=3)).map(|_| row(random)).collect()).collect()
}

fn model_of(table: &Table, criterion: &str) -> Model {
    let states: Vec<String> = (0..=table.len()).map(|state| format!("s{state}")).collect();
    let mut transitions = Vec::new();
    for (from, rows) in states.iter().zip(table) {
        for (action, row) in ["a", "b", "c"].iter().zip(rows) {
            transitions.extend(row.iter().map(|it| json!({
                "from": from, "action": action, "to": states[it.to], "probability": decimal(it.mass),
                "cost": it.cost as f64, "lower": decimal(it.bounds[0]), "upper": decimal(it.bounds[1]),
            })));
        }
    }
    let setting = if criterion == "average" { json!(true) } else { json!(1) };
    model(&json!({
        "format": "riskgrad-model", "version": 3, criterion: setting, "states": states,
        "actions": ["a", "b", "c"], "start": { "s0": 1 }, "transitions": transitions,
    }))
}

/// Discounted values, as numerators over one positive denominator.
struct Values(Vec<BigInt>, BigInt);

/// An action's outcomes with the adversary's weights.
type Weighted = Vec<(Outcome, i128)>;

impl Values {
    /// The values of these rows, by Bareiss's elimination, which needs no fractions.
    fn of(rows: &[Weighted]) -> Self {
        let (size, scale) = (rows.len(), BigInt::from(1) << BITS);
        let mut matrix = vec![vec![BigInt::ZERO; size + 1]; size];
        for (state, row) in rows.iter().enumerate() {
            for &(it, weight) in row {
                matrix[state][state] += &scale * weight;
                matrix[state][size] += &scale * weight * it.cost;
                if it.to < size {
                    matrix[state][it.to] -= (&scale - 1) * weight;
                }
            }
        }
        let mut divisor = BigInt::from(1);
        for at in 0..size {
            let pivot = matrix[at].clone();
            for (_, row) in matrix.iter_mut().enumerate().filter(|&(other, _)| other != at) {
                let factor = row[at].clone();
                for (entry, above) in row.iter_mut().zip(&pivot) {
                    *entry = (&*entry * &pivot[at] - &factor * above) / &divisor;
                }
            }
            divisor = pivot[at].clone();
        }
        Self(matrix.iter().map(|row| row[size].clone()).chain([BigInt::ZERO]).collect(), divisor)
    }

    /// The adversary's answer to an action, and the sign of what it changes the state's value by.
    fn answer(&self, kind: Kind, state: usize, row: &[Outcome]) -> (Weighted, Sign) {
        let rise = |it: &Outcome| {
            ((&self.1 * it.cost + &self.0[it.to] - &self.0[state]) << BITS) - &self.0[it.to]
        };
        let mut row = row.to_vec();
        row.sort_by_cached_key(|it| -rise(it));
        let weighted: Weighted = row.iter().copied().zip(kind.weights(&row)).collect();
        let change: BigInt = weighted.iter().map(|(it, weight)| rise(it) * *weight).sum();
        (weighted, change.sign())
    }

    fn evaluate(table: &Table, kind: Kind, policy: &[usize]) -> Self {
        let played = |state: usize| &table[state][policy[state]];
        let zero = Self(vec![BigInt::ZERO; table.len() + 1], 1.into());
        let mut rows: Vec<Weighted> =
            (0..table.len()).map(|state| zero.answer(kind, state, played(state)).0).collect();
        loop {
            let (values, mut is_settled) = (Self::of(&rows), true);
            for (state, row) in rows.iter_mut().enumerate() {
                if let (better, Sign::Plus) = values.answer(kind, state, played(state)) {
                    (*row, is_settled) = (better, false);
                }
            }
            if is_settled {
                return values;
            }
        }
    }

    fn optimum(table: &Table, kind: Kind) -> Self {
        let mut policy = vec![0; table.len()];
        loop {
            let (values, before) = (Self::evaluate(table, kind, &policy), policy.clone());
            for (state, rows) in table.iter().enumerate() {
                let better =
                    rows.iter().position(|row| values.answer(kind, state, row).1 == Sign::Minus);
                policy[state] = better.unwrap_or(policy[state]);
            }
            if policy == before {
                return values;
            }
        }
    }

    /// The limit of each state's value, or of 1 − γ times that.
    fn limits(&self, criterion: &str) -> Vec<f64> {
        let limit = |top: &BigInt| {
            let scaled: f64 = ((top << 256_u32) / &self.1).to_string().parse().unwrap();
            match scaled / 2.0_f64.powi(256) {
                value if criterion == "average" => value / 2.0_f64.powi(BITS as i32),
                value if value.abs() > 2.0_f64.powi(BITS as i32 / 2 + 10) => value * f64::INFINITY,
                value => value,
            }
        };
        self.0.iter().map(limit).collect()
    }
}

/// What is wrong with `values`, if they are not within `bound` of the `truth`.
fn fault(what: &str, values: &[f64], bound: f64, truth: &[f64]) -> Option<String> {
    let is_near = |(value, truth): (&f64, &f64)| {
        value == truth
            || truth.is_finite()
                && (value - truth).abs() <= bound + 2.0 * f64::EPSILON * truth.abs() + 1e-50
    };
    let is_right = values.iter().zip(truth).all(is_near) && bound.is_finite();
    (!is_right).then(|| format!("{what}: {values:?} ± {bound:e}, but the truth is {truth:?}"))
}

fn models() -> u64 {
    std::env::var("RISKGRAD_EXACT_MODELS").map_or(400, |count| count.parse().unwrap())
}

#[test]
fn values_bounds_and_policies_agree_with_exact_arithmetic() {
    let (mut faults, mut solves, mut refused, mut loose) = (Vec::new(), 0, 0, 0);
    // The last seeds have a tie beside a very long episode, or a loop that cancels and is met on the way.
    for seed in (0..models()).chain([1757, 2944, 5345, 24361, 27504]) {
        let random = &mut seeded(seed);
        let (table, tenths) = (awkward_table(random), TENTH * random.random_range(1..10));
        let has_cost = |sign: i128| {
            table.iter().flatten().flatten().any(|it| it.to < table.len() && it.cost * sign > 0)
        };
        let problems =
            ["discount", "average"].map(|criterion| (criterion, model_of(&table, criterion)));
        let kinds = [
            Kind::Cvar(ONE),
            Kind::Cvar(tenths),
            Kind::MeanCvar(tenths),
            Kind::WorstCase,
            Kind::L1(tenths / 2),
            Kind::Interval,
        ];
        for kind in kinds {
            let (goal, truth) = (objective(&kind.describe()), Values::optimum(&table, kind));
            for (criterion, model) in &problems {
                let mut note = |fault: String| {
                    faults.push(format!(
                        "{seed} {criterion} {} {fault}\n{}",
                        kind.describe(),
                        model.to_csv()
                    ))
                };
                solves += 1;
                let best = match model.solve(&goal, &json!({})) {
                    Ok(best) => best,
                    Err(_) if *criterion == "discount" && has_cost(1) && has_cost(-1) => {
                        refused += 1;
                        continue;
                    }
                    Err(error) => {
                        note(error.to_string());
                        continue;
                    }
                };
                let rows = best.policy.to_rows();
                let action = |row: &Vec<f64>| row.iter().position(|&share| share > 0.0).unwrap();
                let policy: Vec<usize> = rows[..table.len()].iter().map(action).collect();
                let attained = Values::evaluate(&table, kind, &policy).limits(criterion);
                let largest = best
                    .values
                    .iter()
                    .filter(|it| it.is_finite())
                    .fold(1.0, |most, it| it.abs().max(most));
                loose += usize::from(best.error_bound > 1e-6 * largest);
                let optimum =
                    fault("optimum", &best.values, best.error_bound, &truth.limits(criterion));
                optimum
                    .or_else(|| fault("policy", &best.values, best.error_bound, &attained))
                    .map(note);
            }
        }
    }
    println!(
        "{solves} solves: {refused} refused, and {loose} bounds above a millionth of the values"
    );
    assert!(
        faults.is_empty(),
        "{} faults:\n{}",
        faults.len(),
        faults[..faults.len().min(5)].join("\n")
    );
    // Some models have costs that cancel, and in some a way out of 1e-12 leaves a double only four digits.
    assert!(refused * 200 < solves && loose * 200 < solves);
}

#[test]
fn a_given_policy_agrees_with_exact_arithmetic() {
    for seed in 0..models() / 2 {
        let random = &mut seeded(seed);
        let (table, tenths) = (awkward_table(random), TENTH * random.random_range(1..10));
        let policy: Vec<usize> =
            table.iter().map(|rows| random.random_range(0..rows.len())).collect();
        let row = |action: usize| (0..3).map(|each| f64::from(each == action)).collect();
        let rows: PolicyRows = policy.iter().copied().chain([3]).map(row).collect();
        for kind in [Kind::Cvar(ONE), Kind::Cvar(tenths), Kind::L1(tenths / 2), Kind::Interval] {
            let truth = Values::evaluate(&table, kind, &policy);
            for criterion in ["discount", "average"] {
                let case = format!("{seed} {criterion} {}", kind.describe());
                match model_of(&table, criterion).evaluate(&objective(&kind.describe()), &rows) {
                    Ok(found) => {
                        assert_eq!(
                            fault(
                                &case,
                                &found.values,
                                found.error_bound,
                                &truth.limits(criterion)
                            ),
                            None
                        );
                        assert!(!format!("{found:?}").contains("NaN"), "{case}: {found:?}");
                    }
                    Err(error) => {
                        assert!(criterion == "discount" && error.to_string().contains("cancel"))
                    }
                }
            }
        }
    }
}

/// These objectives have irrational values, but each lies between two whose values are known exactly.
#[test]
fn curved_and_randomised_objectives_lie_between_exact_ones() {
    let (mut faults, mut solves, mut unproven) = (Vec::new(), 0, 0);
    for seed in 0..models() / 4 {
        let random = &mut seeded(seed);
        let (table, tenths) = (awkward_table(random), TENTH * random.random_range(1..10));
        let (mean, worst, share) = (Kind::Cvar(ONE), Kind::WorstCase, decimal(tenths));
        let cases = [
            (json!({ "kind": "evar", "alpha": share }), [Kind::Cvar(tenths), worst]),
            (json!({ "kind": "semideviation", "order": 1, "weight": 1 }), [mean, worst]),
            (robust("l1", "s", share, 0.0), [mean, Kind::L1(tenths / 2)]),
            (robust("l2", "sa", share / 2.0, 0.0), [Kind::L1(tenths / 4), worst]),
            (robust("kl", "s", -share.ln(), 0.0), [mean, worst]),
        ];
        for (name, ends) in cases {
            let ends = ends.map(|kind| Values::optimum(&table, kind));
            for criterion in ["discount", "average"] {
                let model = model_of(&table, criterion);
                let Ok(best) = model.solve(&objective(&name), &json!({})) else { continue };
                solves += 1;
                unproven += usize::from(best.error_bound.is_infinite());
                let [low, high] = [0, 1].map(|end| ends[end].limits(criterion));
                let is_between = |(state, &value): (usize, &f64)| {
                    let slack = best.error_bound
                        + if value.is_finite() { 1e-12 * value.abs() + 1e-50 } else { 0.0 };
                    slack == f64::INFINITY
                        || low[state] <= value + slack && value - slack <= high[state]
                };
                if !best.values.iter().enumerate().all(is_between)
                    || format!("{best:?}").contains("NaN")
                {
                    faults.push(format!(
                        "{seed} {criterion} {name}: {:?} ± {}, {low:?} to {high:?}\n{}",
                        best.values,
                        best.error_bound,
                        model.to_csv()
                    ));
                }
            }
        }
    }
    println!("{solves} solves: {unproven} without a bound");
    assert!(
        faults.is_empty(),
        "{} faults:\n{}",
        faults.len(),
        faults[..faults.len().min(5)].join("\n")
    );
    assert!(unproven * 50 < solves);
}
