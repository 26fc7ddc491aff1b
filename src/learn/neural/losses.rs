//! What each of the five networks descends, as a gradient in that network's own outputs.
//!
//! With z = c + γ V(s′), the Lagrangian of one state's CVaR is E[λ + ξ (z − λ)]. ξ climbs it and λ
//! descends it (Lemma C.2), the critic moves toward C(s) plus it, and the actor's slope is
//! ξ (z − λ). Each loss treats the other networks as fixed.

use ndarray::Array2;

use super::inputs::Inputs;
use super::minibatch::{Minibatch, Move};
use crate::arrays::{median, ratio};
use crate::mdp::{Model, softmax};

/// The weight of ξ's entropy, relative to the size of λ. Without it ξ and λ circle their saddle.
pub(super) const TEMPERATURE: f64 = 0.03;
/// Added to w where it weights the actor, so that it also learns in states the adversary avoids.
pub(super) const LEAST_WEIGHT: f64 = 0.3;
/// λ takes α to be at most this, since at 1 it would fall without end.
pub(super) const WIDEST_TAIL: f64 = 0.99;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    Actor,
    Critic,
    Correction,
    Reweighting,
    Threshold,
}

pub(super) const ROLES: [Role; 5] =
    [Role::Actor, Role::Critic, Role::Correction, Role::Reweighting, Role::Threshold];

/// What the outputs mean: the objective, and the units of the values.
#[derive(Clone, Copy)]
pub(super) struct Frame {
    pub(super) alpha: f64,
    pub(super) mean_weight: f64,
    /// V and λ are this times the sinh of an output, which spans many scales with one step size.
    pub(super) unit: f64,
    /// The weight of the divergence from the first policy π₀ in the actor's loss.
    pub(super) anchor: f64,
}

/// The networks' outputs on a minibatch, in the order of [`ROLES`].
pub(super) struct Reading<'a> {
    pub(super) outline: &'a Model,
    pub(super) batch: &'a Minibatch,
    pub(super) frame: Frame,
    pub(super) outputs: [&'a Array2<f64>; 5],
}

pub(super) fn sigmoid(x: f64) -> f64 {
    1.0 / (1.0 + (-x).exp())
}

impl Reading<'_> {
    pub(super) fn output(&self, role: Role, row: usize) -> f64 {
        self.outputs[role as usize][[row, 0]].clamp(-200.0, 200.0)
    }

    /// V, in units.
    pub(super) fn value(&self, place: usize) -> f64 {
        match self.batch.states[place] {
            state if self.outline.is_terminal(state) => {
                self.outline.state_cost[state] / self.frame.unit
            }
            _ => self.output(Role::Critic, place).sinh(),
        }
    }

    /// w, the softplus of its output.
    pub(super) fn correction(&self, place: usize) -> f64 {
        self.output(Role::Correction, place).exp().ln_1p()
    }

    /// CVaR's own ξ, a sigmoid over α.
    fn tail(&self, at: usize) -> f64 {
        if self.frame.alpha < 1.0 {
            sigmoid(self.output(Role::Reweighting, at)) / self.frame.alpha
        } else {
            1.0
        }
    }

    /// ξ, with any share of the mean.
    pub(super) fn reweighting(&self, at: usize) -> f64 {
        self.frame.mean_weight + (1.0 - self.frame.mean_weight) * self.tail(at)
    }

    /// ξ scaled to a mean of 1 in each state. Any slack in that mean would compound in w.
    pub(super) fn balanced(&self) -> Vec<f64> {
        let means = self.state_means(|at| self.reweighting(at));
        let moves = self.batch.moves.iter().enumerate();
        moves.map(|(at, step)| ratio(self.reweighting(at), means[step.from])).collect()
    }

    /// z − λ, in units.
    fn excess(&self, step: &Move) -> f64 {
        let worth = step.cost / self.frame.unit + self.outline.discount() * self.value(step.to);
        worth - self.output(Role::Threshold, step.from).sinh()
    }

    /// g = ξ (z − λ), in units.
    pub(super) fn slope(&self, at: usize) -> f64 {
        self.reweighting(at) * self.excess(&self.batch.moves[at])
    }

    /// The policy in one of the minibatch's states, by choice.
    pub(super) fn policy(&self, place: usize, first_logits: &[f64]) -> Vec<f64> {
        let choices = self.outline.choices.get(self.batch.states[place]);
        let logit = |choice: usize| {
            first_logits[choice]
                + self.outputs[Role::Actor as usize][[place, self.outline.action[choice] as usize]]
        };
        let (mut logits, mut policy): (Vec<f64>, _) =
            (choices.clone().map(logit).collect(), vec![0.0; choices.len()]);
        softmax(&mut logits, &mut policy);
        policy
    }

    /// For each state, the weighted mean of `term` over its moves.
    pub(super) fn state_means(&self, term: impl Fn(usize) -> f64) -> Vec<f64> {
        let mut sums = vec![(0.0, 0.0); self.batch.states.len()];
        for (at, step) in self.batch.moves.iter().enumerate() {
            sums[step.from] =
                (sums[step.from].0 + step.weight() * term(at), sums[step.from].1 + step.weight());
        }
        sums.into_iter().map(|(sum, weight)| ratio(sum, weight)).collect()
    }

    fn zeros(&self, role: Role) -> Array2<f64> {
        Array2::zeros(self.outputs[role as usize].dim())
    }

    /// For each move: g less its state's mean, relative to the size of V, and the anchor's pull.
    pub(super) fn advantages(&self) -> Vec<f64> {
        let term = |at: usize| {
            let Move { from, choice, .. } = self.batch.moves[at];
            // The actor's output is ln(π / π₀), up to a constant in each state.
            let drift =
                self.outputs[Role::Actor as usize][[from, self.outline.action[choice] as usize]];
            self.slope(at) / self.output(Role::Critic, from).cosh() + self.frame.anchor * drift
        };
        let means = self.state_means(term);
        self.batch.moves.iter().enumerate().map(|(at, step)| term(at) - means[step.from]).collect()
    }

    /// Of E w(s) log π(a|s) times the advantage.
    pub(super) fn actor_slopes(&self, first_logits: &[f64]) -> Array2<f64> {
        let mut slopes = self.zeros(Role::Actor);
        for (step, advantage) in self.batch.moves.iter().zip(self.advantages()) {
            let push = step.weight() * (self.correction(step.from) + LEAST_WEIGHT) * advantage;
            let choices = self.outline.choices.get(self.batch.states[step.from]);
            for (choice, share) in choices.zip(self.policy(step.from, first_logits)) {
                slopes[[step.from, self.outline.action[choice] as usize]] +=
                    push * (f64::from(choice == step.choice) - share);
            }
        }
        slopes
    }

    /// Of ½ E (V(s) − target)² in each state, each term divided by cosh² of the output to make it relative.
    pub(super) fn critic_slopes(&self) -> Array2<f64> {
        let mut slopes = self.zeros(Role::Critic);
        for ((at, step), share) in self.batch.moves.iter().enumerate().zip(self.shares()) {
            let own_cost = self.outline.state_cost[self.batch.states[step.from]] / self.frame.unit;
            let target = own_cost + self.output(Role::Threshold, step.from).sinh() + self.slope(at);
            let miss = self.value(step.from) - target;
            slopes[[step.from, 0]] += share * miss / self.output(Role::Critic, step.from).cosh();
        }
        slopes
    }

    /// Each move's share of its state's weight, so that a rare state is learnt like a common one.
    pub(super) fn shares(&self) -> Vec<f64> {
        let mut totals = vec![0.0; self.batch.states.len()];
        self.batch.moves.iter().for_each(|step| totals[step.from] += step.weight());
        self.batch.moves.iter().map(|step| ratio(step.weight(), totals[step.from])).collect()
    }

    /// α ξ at the top of the Lagrangian, with its entropy.
    pub(super) fn best_tail(&self, step: &Move) -> f64 {
        let scale = self.output(Role::Threshold, step.from).cosh();
        sigmoid(self.excess(step) / (TEMPERATURE * scale))
    }

    /// Of the cross-entropy from that best answer. Its slope has the sign of the Lagrangian's,
    /// and does not vanish when the sigmoid saturates.
    pub(super) fn reweighting_slopes(&self) -> Array2<f64> {
        let mut slopes = self.zeros(Role::Reweighting);
        for (at, step) in self.batch.moves.iter().enumerate() {
            slopes[[at, 0]] = sigmoid(self.output(Role::Reweighting, at)) - self.best_tail(step);
        }
        slopes
    }

    /// Of E λ (1 − ξ), relative to the size of λ, with ξ at its best.
    pub(super) fn threshold_slopes(&self) -> Array2<f64> {
        let mut slopes = self.zeros(Role::Threshold);
        for (step, share) in self.batch.moves.iter().zip(self.shares()) {
            slopes[[step.from, 0]] +=
                share * (1.0 - self.best_tail(step) / self.frame.alpha.min(WIDEST_TAIL));
        }
        slopes
    }

    /// Algorithm 4's residual in each state, from one half of the minibatch:
    /// r(j) = γ Σ (w(s) ξ − w(s′)) 1{s′ = j} + start(j) (1 − w(j)).
    pub(super) fn imbalance(&self, half: usize) -> Vec<f64> {
        let (starts, reweighting) = (self.batch.starts.iter().enumerate(), self.balanced());
        let mut residuals: Vec<f64> =
            starts.map(|(place, start)| start * (1.0 - self.correction(place))).collect();
        for (at, step) in self.batch.moves.iter().enumerate() {
            let flow = self.correction(step.from) * reweighting[at] - self.correction(step.to);
            residuals[step.to] += self.outline.discount() * step.weights[half] * flow;
        }
        residuals
    }

    /// Of r₀ᵀ K r₁. The two halves are independent, so the square of their noise does not bias it.
    pub(super) fn correction_slopes(&self, kernel: Option<&Array2<f64>>) -> Array2<f64> {
        let (mut slopes, reweighting) = (self.zeros(Role::Correction), self.balanced());
        for half in [0, 1] {
            let other = ndarray::Array1::from(self.imbalance(1 - half));
            let other = kernel.map_or_else(|| other.clone(), |kernel| kernel.dot(&other));
            for (place, start) in self.batch.starts.iter().enumerate() {
                slopes[[place, 0]] -= other[place] * start;
            }
            for (at, step) in self.batch.moves.iter().enumerate() {
                let push = other[step.to] * self.outline.discount() * step.weights[half];
                slopes[[step.from, 0]] += push * reweighting[at];
                slopes[[step.to, 0]] -= push;
            }
        }
        for ((place, _), slope) in slopes.indexed_iter_mut() {
            *slope *= sigmoid(self.output(Role::Correction, place));
        }
        slopes
    }
}

/// The RBF kernel between `states`, whose radius is the median of their distances.
pub(super) fn rbf_kernel(inputs: &Inputs, states: &[usize]) -> Array2<f64> {
    let distances = Array2::from_shape_fn((states.len(), states.len()), |(a, b)| {
        inputs.distance(states[a], states[b])
    });
    let radius =
        median(distances.iter().copied().filter(|&distance| distance > 0.0)).unwrap_or(1.0);
    distances.mapv(|distance| (-0.5 * (distance / radius).powi(2)).exp())
}
