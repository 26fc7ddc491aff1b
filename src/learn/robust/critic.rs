//! A linear critic φ · w, learnt by temporal differences (TD) and averaged over their iterates.

use ndarray::Array1;
use rand::RngExt;

use super::features::Features;
use super::kernel::Kernel;
use super::policy::LogLinear;
use crate::learn::{Form, LONGEST_WALK};
use crate::mdp::{Model, Random};

/// In the improved form, the share of a trajectory's actions that are uniform, so that an action
/// that the policy has dropped is still rated.
const EXPLORATION: f64 = 0.3;
/// TD with features can diverge. Its errors are clipped here, so that it stays finite.
const LARGEST_ERROR: f64 = 1e150;

/// The multiples of this number spread over [0, 1) as evenly as those of any other, modulo 1.
const GOLDEN: f64 = 0.618_033_988_749_894_9;

/// The printed critic learns Q. The improved one learns Q − τ ln π, since the second term is known.
pub(super) struct Critic {
    pub(super) form: Form,
    /// w.
    pub(super) weights: Array1<f64>,
    /// T₁ and α.
    pub(super) steps: usize,
    pub(super) step_size: f64,
    /// How many updates an improved table has had, which says whose turn it is.
    updates: u64,
}

/// One transition drawn from a state and an action.
pub(super) struct Backup {
    pub(super) outcome: usize,
    /// What the critic's rating of the action is moved toward.
    pub(super) target: f64,
    /// The next action, if the target drew one.
    next: Option<usize>,
}

impl Critic {
    pub(super) fn new(form: Form, weights: Array1<f64>, steps: usize, step_size: f64) -> Self {
        Self { form, weights, steps, step_size, updates: 0 }
    }

    /// The critic's estimate of V(s).
    pub(super) fn value(&self, kernel: &Kernel, policy: &mut LogLinear, state: usize) -> f64 {
        match kernel.model.is_terminal(state) {
            true => kernel.model.state_cost[state],
            false => policy.value(state, &self.weights, self.form),
        }
    }

    /// Draws s′ after `choice` in `state`. The printed target also draws a′, and is
    /// c + τ ln π(a|s) + γ φ(s′,a′) · w. The improved target is c + γ V(s′).
    pub(super) fn back_up(
        &self,
        kernel: &Kernel,
        policy: &mut LogLinear,
        (state, choice): (usize, usize),
        random: &mut Random,
    ) -> Backup {
        let (model, outcome) = (&kernel.model, kernel.draw(choice, random.random()));
        let (to, mut cost) =
            (model.to[outcome] as usize, model.state_cost[state] + model.cost[outcome]);
        let mut next = None;
        if self.form == Form::Printed {
            cost += policy.entropy_cost(state, choice);
            next = policy.draw(to, random);
        }
        let onward = match next {
            Some(next) => policy.features.dot(next, &self.weights),
            None => self.value(kernel, policy, to),
        };
        Backup { outcome, target: cost + model.discount() * onward, next }
    }

    /// Runs T₁ updates from the last weights, under `kernel`, and keeps their average.
    ///
    /// The slides leave open which pairs are updated. A printed table draws each pair uniformly, so
    /// that every one is rated. With features that could diverge, so TD follows trajectories, which
    /// begin at a uniform pair and end after each step with probability 1 − γ, or now and then
    /// if that is 0.
    pub(super) fn learn(&mut self, kernel: &Kernel, policy: &mut LogLinear, random: &mut Random) {
        let follows = matches!(policy.features, Features::Dense(_));
        if !follows && self.form == Form::Improved {
            return self.learn_in_sweeps(kernel, policy, random);
        }
        let (model, mut average, mut onward) = (&kernel.model, self.weights.clone(), None);
        let going_on =
            if model.discount() < 1.0 { model.discount() } else { 1.0 - 1.0 / LONGEST_WALK as f64 };
        for remaining in (1..=self.steps).rev() {
            let (state, choice) = onward.unwrap_or_else(|| {
                let choice = random.random_range(0..model.action.len() as u32) as usize;
                (model.choices.containing(choice), choice)
            });
            let Backup { outcome, target, next } =
                self.back_up(kernel, policy, (state, choice), random);
            let error = target - policy.features.dot(choice, &self.weights);
            let change = self.step_size * error.clamp(-LARGEST_ERROR, LARGEST_ERROR);
            policy.features.add(choice, change, &mut self.weights);
            // A change counts in every later term of the average.
            policy.features.add(
                choice,
                change * remaining as f64 / self.steps as f64,
                &mut average,
            );

            let to = model.to[outcome] as usize;
            onward = None;
            if follows && !model.is_terminal(to) && random.random_bool(going_on) {
                let next = next.or_else(|| explore(model, policy, to, random));
                onward = next.map(|next| (to, next));
            }
        }
        self.weights = average;
    }

    /// The improved table's TD. The policy uses only the differences between a state's actions, so
    /// the updates are arranged for errors to cancel in those:
    ///
    /// - The pairs take turns, and a sweep's targets all use V from before it. While V is still far
    ///   from its level, every pair then lags by the same amount.
    /// - In a sweep, one uniform number draws the outcomes of all of a state's actions.
    /// - Over the sweeps those numbers are evenly spread. Each draw still follows the kernel.
    fn learn_in_sweeps(&mut self, kernel: &Kernel, policy: &mut LogLinear, random: &mut Random) {
        let (model, mut average) = (&kernel.model, self.weights.clone());
        let (states, pairs) = (0..model.states.len(), model.action.len() as u64);
        let offsets: Vec<f64> = states.clone().map(|_| random.random()).collect();
        let mut values = Vec::new();
        for remaining in (1..=self.steps).rev() {
            let (sweep, choice) = (self.updates / pairs, (self.updates % pairs) as usize);
            self.updates += 1;
            if choice == 0 || values.is_empty() {
                values = states.clone().map(|state| self.value(kernel, policy, state)).collect();
            }
            let state = model.choices.containing(choice);
            let outcome = kernel.draw(choice, (offsets[state] + GOLDEN * sweep as f64).fract());
            let onward = model.discount() * values[model.to[outcome] as usize];
            let target = model.state_cost[state] + model.cost[outcome] + onward;
            let change = self.step_size * (target - self.weights[choice]);
            self.weights[choice] += change;
            average[choice] += change * remaining as f64 / self.steps as f64;
        }
        self.weights = average;
    }
}

/// A choice of `state` that is the policy's, or now and then uniform.
fn explore(
    model: &Model,
    policy: &mut LogLinear,
    state: usize,
    random: &mut Random,
) -> Option<usize> {
    let choices = model.choices.get(state);
    let uniform = choices.start + random.random_range(0..choices.len() as u32) as usize;
    if random.random_bool(EXPLORATION) { Some(uniform) } else { policy.draw(state, random) }
}

#[cfg(test)]
mod tests {
    use ndarray::array;
    use serde_json::json;

    use super::*;
    use crate::mdp::seeded;
    use crate::objective::Objective;

    const TAU: f64 = 0.5;

    /// One state, whose two actions cost 1 and 3 and are played one time in four and three in four.
    fn game() -> (Kernel, LogLinear) {
        let text = "from,action,to,probability,cost\ns,a,s,1,1\ns,b,s,1,3";
        let model = Model::from_csv(text, &json!({ "discount": 0.5 })).unwrap();
        let ball = json!({ "kind": "robust", "distance": "l1", "rectangular": "s", "radius": 0, "tau": TAU });
        let objective = Objective::new(&ball).unwrap();
        let kernel = Kernel::new(&model, objective.ambiguity("").unwrap(), None).unwrap();
        (kernel, LogLinear::new(Features::OneHot(2), &model.choices, TAU, vec![0.0, 3f64.ln()]))
    }

    #[test]
    fn the_printed_target_draws_the_next_action() {
        let ((kernel, mut policy), random) = (game(), &mut seeded(1));
        let critic = Critic::new(Form::Printed, array![10.0, 20.0], 0, 0.0);
        let mut counts = [0; 2];
        for _ in 0..4000 {
            let Backup { target, next, .. } = critic.back_up(&kernel, &mut policy, (0, 0), random);
            let next = next.unwrap();
            assert!(
                (target - (1.0 + TAU * 0.25f64.ln() + 0.5 * critic.weights[next])).abs() < 1e-12
            );
            counts[next] += 1;
        }
        assert!((900..1100).contains(&counts[0]), "{counts:?}");
    }

    #[test]
    fn the_printed_critic_learns_q_and_the_improved_one_leaves_out_the_logarithm() {
        let entropy_cost = array![0.25f64, 0.75].mapv(|share| TAU * share.ln());
        let value = 2.0 * array![0.25, 0.75].dot(&(array![1.0, 3.0] + &entropy_cost));
        let rest = array![1.0, 3.0] + 0.5 * value;
        for (form, exact) in [(Form::Printed, &rest + &entropy_cost), (Form::Improved, rest)] {
            let (kernel, mut policy) = game();
            let mut critic = Critic::new(form, array![0.0, 0.0], 200_000, 0.05);
            critic.learn(&kernel, &mut policy, &mut seeded(1));
            assert!((critic.weights - exact).iter().all(|miss| miss.abs() < 0.02), "{form:?}");
        }
    }
}
