//! A log-linear policy: the logit of a choice is its first logit less φ · u / τ.
//!
//! A state's probabilities are worked out when a trajectory first meets it after a change of u, so
//! no step has to visit every state.

use ndarray::Array1;

use super::features::Features;
use crate::arrays::Ranges;
use crate::learn::Form;
use crate::mdp::{Random, draw, fade, softmax};

/// A logit that overflows under a tiny τ is held here, so that τ ln π stays finite.
const LEAST_LOGIT: f64 = -1e300;

pub(super) struct LogLinear {
    pub(super) features: Features,
    choices: Ranges,
    tau: f64,
    /// u.
    weights: Array1<f64>,
    /// The logits that the run began with, and the factor on them.
    first_logits: Vec<f64>,
    first_factor: f64,
    /// How many times u has changed, and by state the count at which its row was worked out.
    version: u64,
    versions: Vec<u64>,
    // By choice: π and τ ln π.
    probability: Vec<f64>,
    entropy_cost: Vec<f64>,
    logits: Vec<f64>,
}

impl LogLinear {
    pub(super) fn new(features: Features, choices: &Ranges, tau: f64, logits: Vec<f64>) -> Self {
        Self {
            weights: features.zeros(),
            features,
            choices: choices.clone(),
            tau,
            first_factor: 1.0,
            version: 1,
            versions: vec![0; choices.iter().count()],
            probability: vec![0.0; logits.len()],
            entropy_cost: vec![0.0; logits.len()],
            first_logits: logits,
            logits: Vec::new(),
        }
    }

    fn write_logits(&self, state: usize, logits: &mut Vec<f64>) {
        let choices = self.choices.get(state);
        logits.clear();
        logits.extend(choices.clone().map(|choice| self.features.dot(choice, &self.weights)));
        let least = logits.iter().copied().fold(f64::INFINITY, f64::min);
        for (logit, first) in logits.iter_mut().zip(&self.first_logits[choices]) {
            *logit = (self.first_factor * first - (*logit - least) / self.tau).max(LEAST_LOGIT);
        }
    }

    /// The probabilities of the choices of `state`.
    pub(super) fn row(&mut self, state: usize) -> &[f64] {
        let choices = self.choices.get(state);
        if self.versions[state] != self.version {
            self.versions[state] = self.version;
            let mut logits = std::mem::take(&mut self.logits);
            self.write_logits(state, &mut logits);
            // The softmax puts a floor under the logits. Here ln π is kept exact below that floor,
            // since it is what stops the printed form from pushing a bad action down for ever.
            let entropy_cost = &mut self.entropy_cost[choices.clone()];
            entropy_cost.copy_from_slice(&logits);
            let probability = &mut self.probability[choices.clone()];
            softmax(&mut logits, probability);
            let top = entropy_cost.iter().copied().fold(f64::NEG_INFINITY, f64::max);
            let offset = probability.iter().copied().fold(0.0, f64::max).ln();
            entropy_cost.iter_mut().for_each(|entry| *entry = self.tau * (*entry - top + offset));
            self.logits = logits;
        }
        &self.probability[choices]
    }

    /// A choice of `state`, unless it is terminal.
    pub(super) fn draw(&mut self, state: usize, random: &mut Random) -> Option<usize> {
        let (first, row) = (self.choices.get(state).start, self.row(state));
        (!row.is_empty()).then(|| first + draw(row, random))
    }

    /// τ ln π of one choice of `state`.
    pub(super) fn entropy_cost(&mut self, state: usize, choice: usize) -> f64 {
        self.row(state);
        self.entropy_cost[choice]
    }

    /// The mean of Q over the choices of `state`. The printed `critic` is Q, and the improved one
    /// is Q − τ ln π.
    pub(super) fn value(&mut self, state: usize, critic: &Array1<f64>, form: Form) -> f64 {
        self.row(state);
        let term = |choice: usize| {
            let rest = if form == Form::Printed { 0.0 } else { self.entropy_cost[choice] };
            self.probability[choice] * (self.features.dot(choice, critic) + rest)
        };
        self.choices.get(state).map(term).sum()
    }

    /// The natural step π ← π exp(−f Q / τ), where f is `step`. The improved `critic` leaves τ ln π
    /// out of Q, and that term scales the logits by 1 − f.
    pub(super) fn improve(&mut self, step: f64, critic: &Array1<f64>, form: Form) {
        if form == Form::Printed {
            self.weights.scaled_add(step, critic);
        } else {
            self.weights.zip_mut_with(critic, |old, new| *old += step * (new - *old));
            self.first_factor = fade(self.first_factor, 1.0 - step);
        }
        self.version += 1;
    }

    /// Every choice's probability.
    pub(super) fn table(&self) -> Vec<f64> {
        let (mut probability, mut logits) = (vec![0.0; self.first_logits.len()], Vec::new());
        for (state, choices) in self.choices.iter().enumerate() {
            self.write_logits(state, &mut logits);
            softmax(&mut logits, &mut probability[choices]);
        }
        probability
    }
}

#[cfg(test)]
mod tests {
    use ndarray::array;

    use super::*;

    const TAU: f64 = 0.1;

    fn one_to_three() -> LogLinear {
        LogLinear::new(Features::OneHot(2), &Ranges([0, 2].into()), TAU, vec![0.0, 3f64.ln()])
    }

    #[test]
    fn a_value_counts_the_entropy() {
        let entropy = -(0.25 * 0.25f64.ln() + 0.75 * 0.75f64.ln());
        let value = one_to_three().value(0, &array![0.0, 0.0], Form::Improved);
        assert!((value + TAU * entropy).abs() < 1e-12);
    }

    #[test]
    fn both_forms_take_the_same_step_from_the_same_q() {
        let q = array![0.3, 0.7];
        let known = array![TAU * 0.25f64.ln(), TAU * 0.75f64.ln()];
        let odds = 3.0 * (-0.5 * (0.7 - 0.3) / TAU).exp();
        for (form, critic) in [(Form::Improved, &q - known), (Form::Printed, q)] {
            let mut policy = one_to_three();
            assert!((policy.row(0)[1] - 0.75).abs() < 1e-12);
            policy.improve(0.5, &critic, form);
            assert!((policy.row(0)[1] - odds / (1.0 + odds)).abs() < 1e-12, "{form:?}");
        }
    }

    #[test]
    fn the_logarithm_is_exact_below_the_least_probability() {
        let mut policy = one_to_three();
        policy.improve(1.0, &array![0.0, 1e6], Form::Printed);
        assert!((policy.entropy_cost(0, 1) - (TAU * 3f64.ln() - 1e6)).abs() < 1e-6);
    }
}
