//! The least risk of the total, and a plan that attains it.

use super::atoms::Norm;
use super::budget::{Budgets, Planner, Rest};
use super::envelope::Shape;
use super::episode::{Effort, Episode};
use crate::arrays::{Matrix, Vector, excess, expectation};
use crate::error::Result;
use crate::mdp::{Model, Plan, uniform_policy};
use crate::objective::{Objective, SOLVED_TOTALS};
use crate::risk::{Family, Level, Measure};
use crate::settings::list;
use crate::solve::{DEFAULT_TOLERANCE, Shortfall, Solution};

/// The episodes under all policies at once.
pub(super) struct Problem {
    pub(super) episode: Episode,
    /// The policy with the least mean, which a plan follows after a cut.
    pub(super) tail: Vec<f64>,
    /// That mean.
    mean: f64,
}

/// A plan. The optimum and the plan's own risk are both between `low` and `high`.
pub(super) struct Bracket {
    pub(super) low: f64,
    pub(super) high: f64,
    pub(super) plan: Plan,
}

/// A measure whose optimum keeps a budget.
#[derive(Clone, Copy)]
pub(super) enum Tail {
    /// `weight` · CVaR, with the rest of the weight on the mean.
    Cvar(Level),
    Var(f64),
}

impl Tail {
    /// The plan in `budgets`, aimed at the best target for this measure.
    pub(super) fn aim(self, Budgets { curve, plan }: &Budgets) -> Bracket {
        let blur = curve.law.blur;
        let (low, high, target) = match self {
            Self::Cvar(Level { alpha, weight }) => {
                let (value, target) = curve.least(alpha);
                (
                    weight * (value - blur.above / alpha),
                    weight * (value + blur.below / alpha),
                    target,
                )
            }
            Self::Var(alpha) => {
                let value = curve.law.quantile(alpha);
                (value - blur.moved, value, value)
            }
        };
        let target = if target.is_finite() { target } else { f64::MAX };
        Bracket { low, high, plan: Plan { target, ..plan.clone() } }
    }
}

impl Problem {
    pub(super) fn new(model: &Model, effort: Effort) -> Result<Self> {
        let (mut solver, every) = (model.mean_solver()?, vec![1.0; model.action.len()]);
        let tail = model.solve_nested(&Objective::mean(), 1e-12, &mut |_| {})?;
        let (mean, tail) = (tail.value, model.read_policy(&tail.policy)?);
        if model.horizon().is_none() {
            solver.evaluate(&tail);
        }
        let episode = Episode::new(
            model,
            &every,
            (0, &uniform_policy(&model.choices), solver.values()),
            effort,
        );
        Ok(Self { episode, tail, mean })
    }

    /// Gives up exactness from the outset, if there are too many totals for it.
    pub(super) fn count_totals(&mut self) {
        let (episode, policy) = (&self.episode, uniform_policy(&self.episode.model.choices));
        let mut slacks = episode.slacks(Norm::Distance, f64::INFINITY, true);
        slacks.iter_mut().for_each(|slack| slack.atoms = [1.0; 2]);
        let laws = episode.backward(&policy[..].into(), &slacks, &mut |_| {});
        if episode.at_start(&laws, &slacks[0]).blur.is_rough {
            self.episode.few = 0;
        }
    }

    /// The shortfall functions for `tail`, with this `share` of the tolerance.
    fn budgets(
        &self,
        tail: Tail,
        rest: Rest,
        share: f64,
        progress: &mut dyn FnMut(f64),
    ) -> Budgets {
        let error = share * self.episode.tolerance;
        let (shape, kappa, error) = match tail {
            Tail::Cvar(Level { alpha, weight }) => {
                (Shape::Shortfall, alpha * (1.0 - weight) / weight, error * alpha / weight)
            }
            Tail::Var(_) => (Shape::Staircase, 0.0, error),
        };
        Planner::new(&self.episode, shape, kappa).run(error, rest, &self.tail, progress)
    }

    fn keep_budget(&mut self, tail: Tail, progress: &mut dyn FnMut(f64)) -> Bracket {
        self.count_totals();
        let episode = &self.episode;
        if !episode.model.is_endless() || episode.few > 0 {
            // The value is the middle of the bracket, so the bracket may be nearly twice the tolerance.
            let mut found = tail.aim(&self.budgets(tail, Rest::Mean, 1.8, progress));
            if let (Tail::Var(_), true) = (tail, episode.few == 0) {
                // A rest that was cut may lie above its mean too.
                found.high += episode.weights[episode.periods] * episode.range;
            }
            return found;
        }
        // Some policy may never end, so no cut leaves little mass under all of them. The optimum lies
        // between those with the most hopeful rest and the most fearful.
        let (most, mut periods) = (episode.most_periods().min(20_000), 32);
        loop {
            self.episode.follow_for(periods);
            let [hopeful, fearful] = [Rest::Hopeful, Rest::Fearful]
                .map(|rest| tail.aim(&self.budgets(tail, rest, 0.5, progress)));
            if excess(fearful.high, hopeful.low) <= 2.0 * self.episode.tolerance || periods >= most
            {
                return Bracket { low: hopeful.low, ..fearful };
            }
            periods = most.min(2 * periods);
        }
    }

    fn solve(&mut self, family: &Family, progress: &mut dyn FnMut(f64)) -> Bracket {
        let tilted = match *family {
            Family::Cvars(ref levels) => return self.keep_budget(Tail::Cvar(levels[0]), progress),
            Family::Var(alpha) => return self.keep_budget(Tail::Var(alpha), progress),
            Family::Evar(alpha) => self.episode.evar(None, alpha, self.mean),
            Family::Entropic(aversion) => self.episode.tilt(None, aversion),
            _ => unreachable!("the other kinds are solved step by step, or refused"),
        };
        Bracket {
            low: tilted.low,
            high: tilted.high,
            plan: self.episode.tilted_plan(&tilted, &self.tail),
        }
    }
}

impl Model {
    /// [`solve`](Self::solve) for `objective`, which applies `measure` to the total.
    pub(crate) fn solve_total(
        &self,
        objective: &Objective,
        measure: &dyn Measure,
        effort: Effort,
        progress: &mut dyn FnMut(f64),
    ) -> Result<Solution> {
        if !SOLVED_TOTALS.contains(&objective.kind_name()) {
            return Err(objective.unsuited("solve", &format!("one of {}", list(SOLVED_TOTALS))));
        }
        let family = measure.family();
        if let Family::Mean | Family::WorstCase = family {
            return self.solve_consistent(&family, effort, progress);
        }
        let mut problem = Problem::new(self, effort)?;
        let Bracket { low, high, mut plan } = problem.solve(&family, progress);
        if plan.floors.iter().all(|floor| floor.is_infinite()) {
            plan.floors.clear();
        }
        let (episode, blurred) = (&problem.episode, 0.5 * excess(high, low));
        let value = if blurred.is_finite() { high - blurred } else { high };
        let size = if value.is_finite() { value.abs() + episode.spread } else { 0.0 };
        let error_bound = blurred + 128.0 * f64::EPSILON * (episode.periods + 1) as f64 * size;
        let shortfall = episode.shortfall(error_bound, blurred);
        Ok(self.solution(value, error_bound, shortfall, plan))
    }

    /// The mean and the worst case are the same step by step as of the total, but for the start.
    fn solve_consistent(
        &self,
        family: &Family,
        effort: Effort,
        progress: &mut dyn FnMut(f64),
    ) -> Result<Solution> {
        let is_mean = matches!(family, Family::Mean);
        let nested = if is_mean { Objective::mean() } else { Objective::worst_case() };
        self.check_totals()?;
        let mut found =
            self.solve_nested(&nested, effort.tolerance.unwrap_or(DEFAULT_TOLERANCE), progress)?;
        let starts = found.values.iter().zip(&*self.start).filter(|(_, p)| **p > 0.0);
        found.value = match is_mean {
            true => expectation(&self.start, &found.values),
            false => starts.fold(f64::NEG_INFINITY, |most, (value, _)| most.max(*value)),
        };
        if found.plan.is_none() {
            let mut plan = Plan::new(self, 1);
            plan.prepend(self, &self.read_policy(&found.policy)?);
            found.plan = Some(plan);
        }
        Ok(Solution { action_values: Matrix::default(), ..found })
    }

    fn solution(
        &self,
        value: f64,
        error_bound: f64,
        shortfall: Option<Shortfall>,
        plan: Plan,
    ) -> Solution {
        let mut policy = vec![0.0; self.action.len()];
        for state in 0..self.states.len() {
            let played = plan.choices_in(self, state, plan.entries_after(state, 0, 0.0));
            played.for_each(|(choice, share)| policy[choice] = share);
        }
        Solution {
            value,
            values: Vector::default(),
            policy: self.tabulate(&policy),
            error_bound,
            converged: shortfall.is_none(),
            shortfall,
            action_values: Matrix::default(),
            method: None,
            rounds: None,
            no_best_action: Vec::new(),
            endless: Vec::new(),
            plan: Some(plan),
        }
    }
}
