//! When a guarantee says nothing that was not known before the log, and why.

use crate::arrays::{expectation, extent, median};
use crate::error::{quoted, readable, some_of};
use crate::mdp::{Model, Policy};
use crate::objective::Objective;
use crate::robust::Confidence;
use crate::solve::Solution;

/// A guarantee promises nothing if it gets less than this share of the way from the worst total to the estimate.
const LEAST_PROGRESS: f64 = 0.01;
/// If this share of a log's steps begin in a state that occurs once, its other steps decide little.
const MOST_STEPS_ALONE: f64 = 0.8;

impl Model {
    /// The sentences that say that the guarantee of `solution` promises nothing, if that is so. They read the
    /// same in costs and in rewards.
    pub(super) fn promises_nothing(
        &self,
        confidence: &Confidence,
        solution: &Solution,
    ) -> Option<String> {
        let say = |why: &str| Some(format!("This log promises nothing. {why}"));
        let singles = self.single_states();
        if let Some(singles) = singles.as_ref().filter(|it| it.share_of_steps >= MOST_STEPS_ALONE) {
            return say(&singles.to_string());
        }
        let unexplored =
            self.evidence.unexplored.iter().map(|&at| quoted(&self.states[at as usize]));
        let unknown = match unexplored.len() {
            0 => String::new(),
            _ => format!(" Nothing is known of what follows {}.", some_of(unexplored, "and")),
        };
        if solution.value == f64::INFINITY {
            return say(&format!(
                "It cannot rule out that an episode never ends, so the total has no bound.{unknown} A discount \
                 or a horizon would give a bound."
            ));
        }

        let ends = (0..self.states.len()).filter(|&state| self.is_terminal(state));
        let last = ends.map(|state| self.state_cost[state]).reduce(f64::max);
        let worst = self.worst_total(confidence.ceiling(self), last.is_some())
            + last.map_or(0.0, |cost| cost.max(0.0));
        let progress = worst - solution.value - solution.error_bound - 1e-12 * worst.abs();
        // No estimate is below this, so most guarantees need none.
        let [step, own, at_end] =
            [&self.cost, &self.state_cost, &self.final_cost].map(|costs| extent(costs).0.min(0.0));
        let best = self.criterion.total(step + own) + own + at_end;
        if worst.is_infinite() || progress > LEAST_PROGRESS * (worst - best) {
            return None;
        }
        let policy = solution.plan.as_ref().map_or(Policy::from(&solution.policy), Policy::from);
        let possible = worst - self.evaluate(&Objective::mean(), policy).ok()?.value;
        if progress > LEAST_PROGRESS * possible {
            return None;
        }
        let why = if let Some(singles) = singles {
            singles.to_string()
        } else if worst - expectation(&self.start, &solution.values)
            > LEAST_PROGRESS * possible + 1e-9 * worst.abs()
            && !self.evidence.start_counts.is_empty()
        {
            format!(
                "Too few episodes were recorded ({}) to rule out a start in the worst state. Give the \
                 start, if you know it.",
                readable(self.evidence.start_counts.iter().sum())
            )
        } else if possible <= 1e-9 * worst.abs() {
            "Even as estimated, the advised policy does no better.".into()
        } else {
            let tries = median((0..self.action.len()).filter_map(|choice| self.tries(choice)));
            format!(
                "The tries are too few to rule that out: half of the actions have at most {} in their \
                 state. Collect more steps, or group the states into fewer.",
                readable(tries.unwrap_or(0.0))
            )
        };
        say(&format!(
            "Its guarantee is about as bad as the worst step taken every time. {why}{unknown}"
        ))
    }
}
