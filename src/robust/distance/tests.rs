//! Best responses, projections and best policies against a conic solver.

use clarabel::algebra::CscMatrix;
use clarabel::solver::SupportedConeT::{
    self, ExponentialConeT, NonnegativeConeT, SecondOrderConeT, ZeroConeT,
};
use clarabel::solver::{DefaultSettings, DefaultSolver, IPSolver, SolverStatus};
use rand::RngExt;

use super::{Ball, Equilibrium, distances};
use crate::arrays::dot;
use crate::mdp::{Random, seeded};

/// Rows with ties among their worths, zero probabilities and unplayed actions.
#[derive(Clone)]
pub(super) struct Case {
    pub(super) boundaries: Vec<u32>,
    pub(super) nominal: Vec<f64>,
    pub(super) worth: Vec<f64>,
    pub(super) shares: Vec<f64>,
    pub(super) radius: f64,
}

fn sparse_distribution(size: usize, random: &mut Random) -> Vec<f64> {
    let mass =
        |at| if at > 0 && random.random_bool(0.2) { 0.0 } else { 0.05 + random.random::<f64>() };
    let masses: Vec<f64> = (0..size).map(mass).collect();
    masses.iter().map(|mass| mass / masses.iter().sum::<f64>()).collect()
}

impl Case {
    pub(super) fn new(random: &mut Random) -> Self {
        let (mut boundaries, mut nominal) = (vec![0], Vec::new());
        for _ in 0..random.random_range(1..4) {
            nominal.extend(sparse_distribution(random.random_range(1..12), random));
            boundaries.push(nominal.len() as u32);
        }
        Self {
            worth: nominal.iter().map(|_| f64::from(random.random_range(-6..6)) / 4.0).collect(),
            shares: sparse_distribution(boundaries.len() - 1, random),
            radius: [0.01, 0.1, 0.4, 1.0, 30.0][random.random_range(0..5_usize)],
            boundaries,
            nominal,
        }
    }

    pub(super) fn ball(&self) -> Ball<'_> {
        Ball { boundaries: &self.boundaries, nominal: &self.nominal, radius: self.radius }
    }

    /// The gradient of Σ_a share_a x_a · worth.
    pub(super) fn payoff(&self, shares: &[f64]) -> Vec<f64> {
        self.ball()
            .rows()
            .zip(shares)
            .flat_map(|(row, share)| self.worth[row].iter().map(move |z| share * z))
            .collect()
    }

    pub(super) fn assert_inside(&self, name: &str, point: &[f64]) {
        let gaps = || point.iter().zip(&self.nominal).map(|(x, p)| (x - p).abs());
        let distance = match name {
            "l1" => gaps().sum(),
            "l2" => gaps().fold(0.0, f64::hypot),
            "linf" => gaps().fold(0.0, f64::max),
            _ => divergence(point, &self.nominal),
        };
        assert!(
            distance <= self.radius + 1e-9 && point.iter().all(|&x| x >= 0.0),
            "{name}: {point:?}"
        );
        assert!(self.ball().rows().all(|row| (point[row].iter().sum::<f64>() - 1.0).abs() < 1e-9));
    }
}

fn divergence(point: &[f64], from: &[f64]) -> f64 {
    point.iter().zip(from).filter(|&(&x, _)| x > 0.0).map(|(x, p)| x * (x / p).ln()).sum()
}

/// Variables are the point x, a helper t for each entry, and one more. Each constraint puts a
/// constant plus some terms in a cone.
#[derive(Default)]
struct Programme {
    size: usize,
    rows: Vec<Vec<f64>>,
    constants: Vec<f64>,
    cones: Vec<SupportedConeT<f64>>,
}

impl Programme {
    fn row(&mut self, constant: f64, terms: impl IntoIterator<Item = (usize, f64)>) {
        let mut row = vec![0.0; 2 * self.size + 1];
        terms.into_iter().for_each(|(at, factor)| row[at] = -factor);
        self.rows.push(row);
        self.constants.push(constant);
    }

    fn at_least_zero(&mut self, constant: f64, terms: impl IntoIterator<Item = (usize, f64)>) {
        self.row(constant, terms);
        self.cones.push(NonnegativeConeT(1));
    }

    fn over(name: &str, ball: Ball) -> Self {
        let size = ball.nominal.len();
        let mut programme = Self { size, ..Self::default() };
        for row in ball.rows() {
            programme.row(-1.0, row.map(|at| (at, 1.0)));
            programme.cones.push(ZeroConeT(1));
        }
        for (at, &p) in ball.nominal.iter().enumerate() {
            programme.at_least_zero(0.0, [(at, 1.0)]);
            match name {
                "l1" => [1.0, -1.0].into_iter().for_each(|sign| {
                    programme.at_least_zero(sign * p, [(at, -sign), (size + at, 1.0)])
                }),
                "linf" => [1.0, -1.0].into_iter().for_each(|sign| {
                    programme.at_least_zero(ball.radius + sign * p, [(at, -sign)])
                }),
                "kl" if p > 0.0 => {
                    programme.row(0.0, [(size + at, -1.0)]);
                    programme.row(0.0, [(at, 1.0)]);
                    programme.row(p, []);
                    programme.cones.push(ExponentialConeT());
                }
                "kl" => [at, size + at].into_iter().for_each(|at| {
                    programme.row(0.0, [(at, 1.0)]);
                    programme.cones.push(ZeroConeT(1));
                }),
                _ => {}
            }
        }
        if name == "l2" {
            programme.row(ball.radius, []);
            (0..size).for_each(|at| programme.row(-ball.nominal[at], [(at, 1.0)]));
            programme.cones.push(SecondOrderConeT(size + 1));
        } else if name != "linf" {
            programme.at_least_zero(ball.radius, (size..2 * size).map(|at| (at, -1.0)));
        }
        programme
    }

    /// The least of ½ `curvature` ‖x‖² + `linear` · variables.
    fn minimum(&self, curvature: f64, mut linear: Vec<f64>) -> f64 {
        let count = 2 * self.size + 1;
        linear.resize(count, 0.0);
        let square = |row: usize| {
            (0..count).map(|at| if at == row && at < self.size { curvature } else { 0.0 }).collect()
        };
        let squares: Vec<Vec<f64>> = (0..count).map(square).collect();
        let settings = DefaultSettings { verbose: false, ..DefaultSettings::default() };
        let mut solver = DefaultSolver::new(
            &CscMatrix::from(&squares),
            &linear,
            &CscMatrix::from(&self.rows),
            &self.constants,
            &self.cones,
            settings,
        )
        .unwrap();
        solver.solve();
        assert!(
            [SolverStatus::Solved, SolverStatus::AlmostSolved].contains(&solver.solution.status),
            "{:?}",
            solver.solution.status
        );
        solver.solution.obj_val
    }
}

fn negated(entries: &[f64]) -> Vec<f64> {
    entries.iter().map(|entry| -entry).collect()
}

fn for_each_case(check: impl Fn(&str, &mut dyn super::Distance, &Case)) {
    let random = &mut seeded(1);
    for case in (0..200).map(|_| Case::new(random)) {
        distances().iter().for_each(|each| check(each.name, &mut *(each.build)(), &case));
    }
}

#[test]
fn best_responses_are_optimal() {
    for_each_case(|name, distance, case| {
        let (mut point, payoff) = (case.nominal.clone(), case.payoff(&case.shares));
        distance.worst(case.ball(), &case.shares, &case.worth, &mut point);
        case.assert_inside(name, &point);
        let (found, truth) = (
            dot(&payoff, &point),
            -Programme::over(name, case.ball()).minimum(0.0, negated(&payoff)),
        );
        assert!((found - truth).abs() < 1e-6, "{name}: {found} is not {truth}");
    });
}

#[test]
fn projections_are_nearest() {
    for_each_case(|name, distance, case| {
        let (mut point, step) = (case.nominal.clone(), case.payoff(&case.shares));
        distance.ascend(case.ball(), &step, &mut point);
        case.assert_inside(name, &point);
        let programme = Programme::over(name, case.ball());
        let (found, truth) = if name == "kl" {
            // A mirror step minimises KL − step · x, and the helpers sum to KL.
            let linear = [negated(&step), vec![1.0; step.len()]].concat();
            (divergence(&point, &case.nominal) - dot(&step, &point), programme.minimum(0.0, linear))
        } else {
            let target: Vec<f64> =
                case.nominal.iter().zip(&step).map(|(p, step)| p + step).collect();
            (
                0.5 * dot(&point, &point) - dot(&target, &point),
                programme.minimum(1.0, negated(&target)),
            )
        };
        assert!((found - truth).abs() < 1e-6, "{name}: {found} is not {truth}");
    });
}

#[test]
fn best_policies_attain_the_value_of_the_game_at_any_scale() {
    for_each_case(|name, distance, case| {
        if distance.frontier().is_none() {
            return;
        }
        let (mut programme, size) = (Programme::over(name, case.ball()), case.nominal.len());
        for row in case.ball().rows() {
            programme
                .at_least_zero(0.0, row.map(|at| (at, case.worth[at])).chain([(2 * size, -1.0)]));
        }
        let truth = -programme.minimum(0.0, [vec![0.0; 2 * size], vec![-1.0]].concat());

        // Neither a unit, nor an offset, nor a τ this small changes the game.
        for (unit, offset) in [(1.0, 0.0), (8e6, 0.0), (1e-300, 0.0), (1e100, 0.0), (1.0, 1e7)] {
            for tau in [0.0, 1e-9, 1e-13, 1e-16, 1e-19, 1e-100] {
                let worth: Vec<f64> = case.worth.iter().map(|z| unit * (z + offset)).collect();
                let (mut policy, mut point) = (case.shares.clone(), case.nominal.clone());
                let (frontier, state) = (distance.frontier().unwrap(), (case.ball(), &worth[..]));
                let gap = Equilibrium::default().find(
                    frontier,
                    state,
                    unit * tau,
                    &mut policy,
                    &mut point,
                );
                case.assert_inside(name, &point);
                distance.worst(case.ball(), &policy, &worth, &mut point);
                let found = dot(&case.payoff(&policy), &point);
                assert!(
                    (found - truth).abs() < 1e-6 && gap < 5e-13 * unit * (1.0 + offset),
                    "{name}, unit {unit:e}, τ {tau:e}: {found} ± {gap:e} is not {truth}"
                );
            }
        }
    });
}
