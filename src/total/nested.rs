//! The nested risk of a plan with memory, so that a plan for the total can be scored step by step too.
//!
//! Its values depend on the amount spent. They are found backward, at the amounts that can be reached.

use super::atoms::{Atom, Norm};
use super::episode::Effort;
use crate::arrays::{Vector, expectation, largest_finite};
use crate::error::Result;
use crate::mdp::{Behaviour, Model, Plan};
use crate::objective::Objective;
use crate::solve::{DEFAULT_TOLERANCE, Evaluation, Shortfall, Solver};

impl Model {
    pub(crate) fn evaluate_with_memory(
        &self,
        objective: &Objective,
        plan: &Plan,
    ) -> Result<Evaluation> {
        let (mut solver, behaviour, states) =
            (Solver::new(self, objective)?, Behaviour::Planned(plan), self.states.len());
        let mut episode = self.episode_under(&behaviour, Effort::QUICK)?;
        let (mut policy, mut bound) = (Vec::new(), 0.0);
        let mut last: Vec<f64> = (0..states).map(|state| self.last_value(state)).collect();
        if plan.repeats {
            episode.follow_for(plan.horizon - 1);
            bound =
                solver.evaluate_behaviour(&behaviour.at(self, plan.horizon, &mut policy).into())?;
            last.copy_from_slice(solver.values());
        }
        // Every state is a start, so that each has a value.
        let (slacks, mut amounts) = (episode.slacks(Norm::Distance, 0.0, false), Vec::new());
        let (start, mut is_exact) = (vec![1.0 / states as f64; states], true);
        if behaviour.keeps_budget() {
            episode.is_sure.fill(true);
            let keep = &mut |_, spent: &[Vec<Atom>]| amounts.push(spent.to_vec());
            is_exact = !episode.forward(&behaviour, &start, &slacks, keep).bounds.is_rough;
        }
        let [mut worth, mut weights] = [(); 2].map(|()| vec![0.0; self.widest_state()]);
        let nothing = [Atom::default()];
        let spent = |time: usize, state: usize| match amounts.get(time) {
            Some(period) if !period[state].is_empty() => &period[state][..],
            _ => &nothing[..],
        };
        let mut later: Vec<Vec<f64>> = (0..states)
            .map(|state| vec![last[state]; spent(episode.periods, state).len()])
            .collect();
        for time in (0..episode.periods).rev() {
            let period = self.period(time);
            let mut value = |state: usize, paid: f64| {
                let (here, own) = (period.state_choices(state), self.state_cost[state]);
                if self.is_terminal(state) {
                    return own;
                }
                policy.clear();
                policy.resize(here.choice_count(), 0.0);
                for (choice, share) in
                    plan.choices_in(self, state, plan.entries_after(state, time, paid))
                {
                    policy[choice - here.first_choice] = share;
                }
                let (worth, weights) = (&mut worth[..here.to.len()], &mut weights[..here.to.len()]);
                for at in here.played(&policy).flatten() {
                    let (to, paid) = (
                        here.to[at] as usize,
                        paid + episode.weights[time] * (own + here.cost[at]),
                    );
                    worth[at] = here.cost[at]
                        + self.discount() * later[to][nearest(spent(time + 1, to), paid)];
                }
                match here
                    .played(&policy)
                    .flatten()
                    .any(|at| worth[at] == f64::INFINITY && here.probability[at] > 0.0)
                {
                    true => f64::INFINITY,
                    false => own + solver.adversary().respond(here, &policy, worth, weights),
                }
            };
            let now = (0..states).map(|state| {
                spent(time, state).iter().map(|atom| value(state, atom.cost)).collect()
            });
            later = now.collect();
        }
        let values: Vec<f64> = later.iter().map(|values| values[0]).collect();
        let rounding = (64.0 * f64::EPSILON + solver.adversary().accuracy())
            * episode.periods as f64
            * largest_finite(&values);
        // The nested risk jumps with the amount spent, so nothing is proven once amounts have been merged.
        let (bound, cause) = if is_exact {
            (bound + rounding, Shortfall::Rounding)
        } else {
            (f64::INFINITY, Shortfall::Work)
        };
        let found = Evaluation::bare(
            expectation(&self.start, &values),
            bound,
            (bound > DEFAULT_TOLERANCE).then_some(cause),
        );
        Ok(Evaluation { values: Vector(values), ..found })
    }
}

/// The place of the atom that is nearest to `cost`.
fn nearest(atoms: &[Atom], cost: f64) -> usize {
    let above = atoms.partition_point(|atom| atom.cost < cost).min(atoms.len() - 1);
    let below = above.saturating_sub(1);
    if cost - atoms[below].cost < atoms[above].cost - cost { below } else { above }
}
