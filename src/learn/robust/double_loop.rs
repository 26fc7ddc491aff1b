//! The baseline of Chen and Huang: projected policy gradient around an inner adversary.
//!
//! It needs the model, and works at τ = 0 too. For each policy the kernel climbs until J stops
//! rising. The policy then steps down the gradient of J under that kernel.
//!
//! By default each state has its own step size, as it has for the adversary. The size cancels D(s),
//! and shrinks with the state's least probability, where the entropy curves most.

use std::borrow::Cow;

use super::kernel::Kernel;
use crate::arrays::Ranges;
use crate::error::Result;
use crate::learn::descent::Descent;
use crate::learn::projected_gradient::Projected;
use crate::learn::{self, Algorithm, Learner, Method, Needs, Progress, Setup};
use crate::settings::{Domain, Parameter};
use crate::solve::{Bellman, Gradient, Surface};

/// The most that a default step moves any probability.
const LONGEST_REACH: f64 = 0.25;

pub(in crate::learn) fn register() -> Algorithm {
    let adversary = "The adversary's step β. By default each state finds its own.";
    let parameters = vec![
        learn::step_size("The policy's step η. By default it adapts."),
        Parameter::new("adversaryStep", Domain::positive([1e-4, 100.0]), adversary)
            .label("Adversary step"),
        Parameter::new(
            "innerSteps",
            Domain::integer(1, 10_000),
            "The most steps of the adversary for each policy.",
        )
        .label("Inner steps")
        .default(20),
    ];
    let summary = "The baseline: the adversary climbs to the top, then the policy takes one step.";
    let entry = learn::entry("double-loop", "Double loop", summary, parameters);
    Algorithm { entry, build: Method::Learner(Needs::Robust, start) }
}

/// max_p J(π, p), as far as the inner loop finds it.
struct InnerLoop {
    kernel: Kernel,
    solver: Bellman,
    steps: usize,
    paced: bool,
    evaluations: f64,
}

fn start(setup: Setup) -> Result<Box<dyn Learner>> {
    let Setup { name, model, objective, settings, policy, .. } = setup;
    let kernel =
        Kernel::new(model, objective.robust(name)?, settings.optional_number("adversaryStep"))?;
    let inner = InnerLoop {
        solver: kernel.solver(),
        kernel,
        steps: settings.count("innerSteps"),
        paced: settings.optional_number("stepSize").is_none(),
        evaluations: 0.0,
    };
    let mut descent = Descent::new(inner, &Projected, settings.optional_number("stepSize"), policy);
    descent.longest_reach = LONGEST_REACH;
    Ok(Box::new(descent))
}

impl Surface for InnerLoop {
    fn rows(&self) -> &Ranges {
        &self.kernel.model.choices
    }

    fn probe(&mut self, policy: &[f64], gradient: &mut Gradient) {
        let mut value = self.solver.evaluate(policy);
        self.evaluations += 1.0;
        for _ in 0..self.steps {
            self.kernel.climb_everywhere(&mut self.solver, policy, false);
            let before = std::mem::replace(&mut value, self.solver.evaluate(policy));
            self.evaluations += 1.0;
            if value - before <= 1e-12 * value.abs() {
                break;
            }
        }
        self.solver.differentiate(policy, gradient, &mut |_| {});
        if self.paced {
            let tau = self.kernel.set.tau;
            for (weight, row) in gradient.occupancy.iter_mut().zip(self.kernel.model.choices.iter())
            {
                let least =
                    policy[row].iter().copied().filter(|&share| share > 0.0).fold(1.0, f64::min);
                *weight = if tau > 0.0 { least } else { 1.0 };
            }
        }
    }
}

impl Learner for Descent<InnerLoop> {
    fn step(&mut self) {
        self.descend();
    }

    fn policy(&self) -> Cow<'_, [f64]> {
        Cow::from(&self.current.point)
    }

    fn report(&self, progress: &mut Progress) {
        progress.stationary = self.stationary;
        self.surface.kernel.report(&self.current.point, self.surface.evaluations, progress);
    }
}
