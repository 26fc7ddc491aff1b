//! Entropic risk at discount 1 without a horizon. It is the least solution of V = T V, and may be infinite.
//!
//! No cost is negative, so sweeps that start from the mean rise toward that solution. Any V with T V ≤ V
//! lies above it. Such a V is found by sweeping again with every cost raised a little, which also makes
//! the policy prefer progress to standing still.

use super::entropic::Backup;
use super::episode::Episode;
use crate::arrays::{excess, largest_finite, times};

pub(super) struct Limit {
    /// They are at least the true values, and the `choices` attain them.
    pub(super) values: Vec<f64>,
    pub(super) choices: Vec<u32>,
    /// How far the true values can be below these, and how far above.
    pub(super) doubt: [f64; 2],
    pub(super) work: f64,
}

impl Episode {
    pub(super) fn tilt_without_end(&self, policy: Option<&[f64]>, backup: &mut Backup) -> Limit {
        let (mut low, mut work) = (self.last.clone(), 0.0);
        let scale = largest_finite(&low);
        self.rise(&mut low, policy, 0.0, backup, &mut work);
        let (mut high, raise) = (low.clone(), 1e-13 * scale.max(largest_finite(&low)));
        if !self.rise(&mut high, policy, raise, backup, &mut work) {
            (0..high.len())
                .filter(|&state| self.can_rise(state, &low))
                .for_each(|state| high[state] = f64::INFINITY);
        }
        let choose = |state: usize| {
            let raise = if self.last[state] == 0.0 { 0.0 } else { raise };
            backup.apply(state, policy, |to, cost| cost + raise + high[to]).1 as u32
        };
        let choices =
            (0..high.len()).filter(|&state| !self.model.is_terminal(state)).map(choose).collect();
        let doubt =
            high.iter().zip(&low).fold(0.0_f64, |most, (&high, &low)| most.max(excess(high, low)));
        Limit { values: high, choices, doubt: [doubt, 0.0], work }
    }

    /// A state whose mean is 0 never pays, at any aversion.
    fn can_rise(&self, state: usize, values: &[f64]) -> bool {
        !self.model.is_terminal(state) && self.last[state] > 0.0 && values[state].is_finite()
    }

    /// Sweeps with each cost raised by `raise`, and says whether the values came to rest.
    fn rise(
        &self,
        values: &mut [f64],
        policy: Option<&[f64]>,
        raise: f64,
        backup: &mut Backup,
        work: &mut f64,
    ) -> bool {
        for round in 1..=self.most_periods().min(20_000) {
            let mut change = 0.0_f64;
            for state in 0..values.len() {
                if self.can_rise(state, values) {
                    let (risk, _) =
                        backup.apply(state, policy, |to, cost| cost + raise + values[to]);
                    change = change.max(risk - values[state]);
                    // Half steps keep the values around a cycle from rising in turns.
                    values[state] +=
                        if round < 64 { 1.0 } else { 0.5 } * (risk - values[state]).max(0.0);
                }
            }
            *work += self.breadth;
            if change <= (0.5 * raise).max(8.0 * f64::EPSILON * largest_finite(values)) {
                return true;
            }
            if round.is_power_of_two() {
                self.mark_runaways(values, policy, backup);
            }
        }
        false
    }

    /// Gives +∞ to each set of states that keeps up its values by the steps within it alone. The sum
    /// E exp(β Z) then grows without bound there (the Collatz–Wielandt bound).
    fn mark_runaways(&self, values: &mut [f64], policy: Option<&[f64]>, backup: &mut Backup) {
        let mut is_member: Vec<bool> =
            (0..values.len()).map(|state| self.can_rise(state, values)).collect();
        let (model, aversion, mut has_shrunk) = (&self.model, backup.aversion, true);
        while std::mem::take(&mut has_shrunk) {
            for state in 0..values.len() {
                let kept = |choice: usize| {
                    let within = model
                        .steps_of(state, choice, 1.0)
                        .filter(|&(to, ..)| is_member[to] || values[to].is_infinite());
                    let tilt = |rise: f64| times(aversion, rise).exp();
                    within
                        .map(|(to, cost, p)| p * tilt(cost + values[to] - values[state]))
                        .sum::<f64>()
                };
                let choices = model.choices.get(state);
                let is_kept = |choices: std::ops::Range<usize>| match policy {
                    Some(policy) => choices.filter(|&at| policy[at] > 0.0).map(|at| policy[at] * kept(at)).sum(),
                    None => choices.map(kept).fold(f64::INFINITY, f64::min),
                } > 1.0 + 1e-12;
                if is_member[state] && !is_kept(choices) {
                    (is_member[state], has_shrunk) = (false, true);
                }
            }
        }
        values
            .iter_mut()
            .zip(is_member)
            .filter(|(_, is)| *is)
            .for_each(|(value, _)| *value = f64::INFINITY);
    }
}
