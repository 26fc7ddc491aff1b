//! The best plan for a budget: the optimum of the total's CVaR, mean-CVaR and VaR.
//!
//! W_t(s, b) is the least of E[κ Z + (Z − b)₊] over all ways to go on, where Z is the rest of the episode
//! and everything is counted from time 0. Then the least (1 − w) · mean + w · CVaR is the least over b of
//! w b + (w/α) W₀(b), with κ = α (1 − w)/w. For VaR, W is the least P(Z > b) instead.
//!
//! A backup moves W by no more than its argument has moved, so the errors of the periods add up. They bound
//! the optimum and the plan's own risk alike.

use super::atoms::{Atom, Blur, Mixer, Norm, Slack, thin};
use super::envelope::{Knot, Shape, lower, simplify, snap};
use super::episode::Episode;
use super::law::Law;
use crate::arrays::{ranked, times};
use crate::mdp::Plan;

/// What stands for the rest after a cut.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Rest {
    /// Its mean, with the error of that.
    Mean,
    /// Something no worse than the truth.
    Hopeful,
    /// Something no better.
    Fearful,
}

/// One state's W. It is `base` beyond the atoms of `law`. For a staircase that is `law.endless`.
#[derive(Clone, Default)]
pub(super) struct Curve {
    pub(super) law: Law,
    pub(super) base: f64,
    /// The least mean of the rest.
    mean: f64,
}

/// W₀ from the start, and the plan that attains it for any target.
pub(super) struct Budgets {
    pub(super) curve: Curve,
    pub(super) plan: Plan,
}

impl Curve {
    /// The least of b + W(b)/α, and the b that has it.
    pub(super) fn least(&self, alpha: f64) -> (f64, f64) {
        let mut knots = Vec::new();
        let left = self.law.atoms.first().map_or(0.0, |atom| atom.cost);
        Shape::Shortfall.trace(&self.law.atoms, self.base, left, 0, &mut knots);
        let values = knots.iter().map(|knot| (knot.budget + knot.value / alpha, knot.budget));
        values.fold((f64::INFINITY, left), |least, own| if own.0 < least.0 { own } else { least })
    }
}

/// The recursion, with its scratch space.
pub(super) struct Planner<'a> {
    episode: &'a Episode,
    shape: Shape,
    kappa: f64,
    mixer: Mixer,
    options: Vec<Curve>,
    best: Vec<Knot>,
    own: Vec<Knot>,
    spare: Vec<Knot>,
}

impl<'a> Planner<'a> {
    pub(super) fn new(episode: &'a Episode, shape: Shape, kappa: f64) -> Self {
        let (mixer, options, [best, own, spare]) = Default::default();
        Self { episode, shape, kappa, mixer, options, best, own, spare }
    }

    /// Runs the recursion, with errors in W that add up to about `error` between the two sides. Without
    /// a horizon, the plan ends in the stationary policy `tail`.
    pub(super) fn run(
        &mut self,
        error: f64,
        rest: Rest,
        tail: &[f64],
        progress: &mut dyn FnMut(f64),
    ) -> Budgets {
        let (episode, model) = (self.episode, &self.episode.model);
        let norm = if self.shape == Shape::Shortfall { Norm::Shortfall } else { Norm::Upward };
        let slacks = episode.slacks(norm, error, true);
        let mut plan = Plan::new(model, episode.periods + usize::from(model.horizon().is_none()));
        for choices in model.choices.iter().filter(|_| model.horizon().is_none()) {
            let played = choices.filter(|&choice| tail[choice] > 0.0).take(1);
            plan.push_row(model, played.map(|choice| (f64::NEG_INFINITY, choice)));
        }
        let mut later: Vec<Curve> =
            (0..model.states.len()).map(|state| self.rest(state, rest)).collect();
        let mut now = later.clone();
        for time in (0..episode.periods).rev() {
            progress(f64::INFINITY);
            let slack = episode.afford(&slacks[time], &self.mixer);
            for (state, curve) in now.iter_mut().enumerate() {
                self.best.clear();
                if model.is_terminal(state) {
                    *curve = self.sure(episode.weights[time] * model.state_cost[state]);
                    plan.push_row(model, std::iter::empty());
                } else {
                    self.choose(state, episode.weights[time], &later, &slack, curve, &mut plan);
                }
            }
            std::mem::swap(&mut now, &mut later);
        }
        let mut curve = Curve::default();
        let starts = later.iter().zip(&*model.start).map(|(curve, &p)| (curve, 0.0, p));
        self.mix(starts, &slacks[0], &mut curve);
        Budgets { curve, plan }
    }

    fn sure(&self, total: f64) -> Curve {
        let base = if total.is_finite() { self.kappa * total } else { total };
        Curve { law: Law::sure(total), base, mean: total }
    }

    fn rest(&self, state: usize, rest: Rest) -> Curve {
        let episode = self.episode;
        let mut curve = self.sure(episode.weights[episode.periods] * episode.last[state]);
        if episode.is_sure[state] {
            return curve;
        }
        match (rest, self.shape) {
            (Rest::Mean, _) => curve.law.blur = episode.rest(state).blur,
            // By Jensen's inequality the shortfall is at least that of the mean.
            (Rest::Hopeful, Shape::Shortfall) => {}
            (Rest::Hopeful, Shape::Staircase) => curve.law = Law::sure(0.0),
            (Rest::Fearful, Shape::Shortfall) => {
                (curve.law, curve.base) = (Law::sure(0.0), curve.base + curve.mean)
            }
            (Rest::Fearful, Shape::Staircase) => curve.law = Law::sure(f64::INFINITY),
        }
        curve.law.blur.is_rough = true;
        curve
    }

    /// Writes the mixture of `terms`: curves, each with a cost before it and a probability.
    fn mix<'b>(
        &mut self,
        terms: impl Iterator<Item = (&'b Curve, f64, f64)>,
        slack: &Slack,
        out: &mut Curve,
    ) -> Blur {
        let (mut base, mut mean) = (0.0, 0.0);
        let parts = out.law.blend(terms.map(|(curve, cost, p)| {
            base += times(p, self.kappa * cost + curve.base);
            mean += times(p, cost + curve.mean);
            (&curve.law, cost, p)
        }));
        let (error, _) =
            self.mixer.gather(&parts, slack, out.law.blur.is_rough, &mut out.law.atoms);
        out.law.blur.add(&error);
        (out.base, out.mean) = (base, mean);
        error
    }

    /// Finds W in one state that has actions, and adds its row to the plan.
    fn choose(
        &mut self,
        state: usize,
        weight: f64,
        later: &[Curve],
        slack: &Slack,
        out: &mut Curve,
        plan: &mut Plan,
    ) {
        let (model, shape) = (&self.episode.model, self.shape);
        let (choices, mut options) = (model.choices.get(state), std::mem::take(&mut self.options));
        options.resize_with(options.len().max(choices.len()), Curve::default);
        let (mut blur, mut used, mut low, mut high) =
            (Blur::default(), Blur::default(), f64::INFINITY, f64::NEG_INFINITY);
        for (choice, option) in choices.clone().zip(&mut options) {
            let steps = model
                .steps_of(state, choice, 1.0)
                .map(|(to, cost, p)| (&later[to], weight * cost, p));
            used.widen(&self.mix(steps, slack, option));
            if let (Some(first), Some(last)) = (option.law.atoms.first(), option.law.atoms.last()) {
                (low, high) = (low.min(first.cost), high.max(last.cost));
            }
        }
        (low, high) = if low <= high { (low, high) } else { (0.0, 0.0) };
        let left = low
            - (slack.unit + 1e-3 * (high - low) + 1e3 * slack.resolution(low))
                .max(f64::MIN_POSITIVE);
        // The action with the least mean wins ties, also those that only the slack has broken.
        let order = ranked(choices.clone(), |choice| options[choice - choices.start].mean);
        let is_rough = options[..choices.len()].iter().any(|option| option.law.blur.is_rough);
        let margin = match is_rough {
            true => 0.05 * slack.over(high - low),
            false => 0.25 * slack.resolution(high.max(-low)),
        };
        for &choice in &order {
            let option = &options[choice - choices.start];
            let (base, share) = match shape {
                Shape::Shortfall if choice == order[0] => (option.base, 0.0),
                Shape::Shortfall => (option.base + margin, 0.0),
                Shape::Staircase => (option.law.endless, 1e-14),
            };
            if base.is_infinite() && choice != order[0] {
                continue;
            }
            blur.widen(&option.law.blur);
            shape.trace(&option.law.atoms, base, left, choice, &mut self.own);
            if self.best.is_empty() {
                std::mem::swap(&mut self.best, &mut self.own);
            } else {
                lower(&self.best, &self.own, share, &mut self.spare);
                std::mem::swap(&mut self.best, &mut self.spare);
            }
        }
        let runs = || self.best.chunk_by(|a, b| a.choice == b.choice).map(|run| run[0]);
        // A budget that falls short only by rounding counts as enough.
        let floor = |knot: Knot| {
            knot.budget - 16.0 * (slack.resolution(knot.budget) + self.episode.resolution())
        };
        plan.push_row(
            model,
            runs().map(|knot| {
                (if knot.budget == left { f64::NEG_INFINITY } else { floor(knot) }, knot.choice)
            }),
        );
        if runs().any(|knot| knot.choice != order[0]) && shape == Shape::Shortfall {
            blur.above += margin;
        }
        out.mean = options[order[0] - choices.start].mean;
        self.options = options;
        self.store(slack, blur, used, out);
    }

    /// Writes the envelope to `out`, with as few atoms as the slack allows. The mixtures have `used` some.
    fn store(&mut self, slack: &Slack, mut blur: Blur, used: Blur, out: &mut Curve) {
        let is_many = |count: usize| blur.is_rough || count > 4 * slack.few;
        if self.shape == Shape::Staircase {
            out.law.endless = self.shape.atoms(&self.best, &mut out.law.atoms);
            if let [Atom { cost: low, .. }, .., Atom { cost: high, .. }] = out.law.atoms[..]
                && is_many(out.law.atoms.len())
            {
                blur.add(&thin(
                    &mut out.law.atoms,
                    Norm::Upward,
                    slack.over(high - low) - used.moved,
                ));
            }
        } else if self.best[0].value.is_infinite() {
            *out = self.sure(f64::INFINITY);
        } else {
            // Only budgets on the lattice are ever left, so the crossings between them need no knots.
            if !blur.is_rough && slack.unit > 0.0 {
                snap(&self.best, slack.unit, &mut self.spare);
                std::mem::swap(&mut self.best, &mut self.spare);
            }
            if is_many(self.best.len()) {
                blur.add(&simplify(&self.best, slack, used.below + used.above, &mut self.spare));
                std::mem::swap(&mut self.best, &mut self.spare);
            }
            out.base = self.shape.atoms(&self.best, &mut out.law.atoms);
        }
        out.law.blur = blur;
    }
}
