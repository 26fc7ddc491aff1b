//! Bounds from both sides on values at γ = 1.
//!
//! The test is that of Everett's recursive games. If T u ≤ u in every state, and strictly so where u is
//! negative, then u bounds the values from above at every discount near 1, and so in the limit. With the
//! signs turned round, the same test gives a lower bound. Each worth is first moved by the most that
//! rounding could have changed it, so the test holds in exact arithmetic too.
//!
//! Newton's method finds such a u next to the values. It lies off them by the rounding of a step, times
//! the expected number of steps. In a free loop there is no room for that, since T u = u at best. So u is
//! given one value on each *plateau*, a set of states of equal value that free steps join. Those steps
//! are then worth exactly 0.

use super::game::{Game, Play};
use super::iteration::{LEAST_GAIN, Patience};
use super::newton::Newton;
use crate::arrays::{extent, largest_magnitude, ranked, ratio};
use crate::linear::{Chain, component_numbers};

/// How close two values must be to count as equal, as a share of the largest. Each is tried in turn.
const TIES: [f64; 3] = [1e-12, 1e-15, 1e-9];
/// For this many rounds both players move at once. That is quick, but can go round in circles.
const JOINT_ROUNDS: usize = 60;

/// Why there is no bound.
pub(super) struct Stuck {
    /// Where the test fails.
    pub(super) states: Vec<usize>,
    /// Whether those states form loops in which the players lose nothing.
    pub(super) is_loop: bool,
    /// The policy that was being tested.
    pub(super) policy: Vec<f64>,
}

/// A candidate for one side's bound: u = base + sign · shift.
struct Side {
    /// 1 for the upper bound and −1 for the lower.
    sign: f64,
    /// The values, made level on each plateau.
    base: Vec<f64>,
    shift: Vec<f64>,
    /// By state: the first state of its plateau, if it is on one.
    plateau: Vec<Option<u32>>,
    /// The largest value.
    scale: f64,
    /// The margin allows for the rounding of a term that is this share of `scale`.
    least_term: f64,
}

/// How one state stands in the test.
#[derive(Clone, Copy)]
struct Standing {
    /// sign · (T u − u), which must be negative.
    excess: f64,
    /// How far below 0 Newton's method aims the excess. It is 0 if the players stay on the plateau.
    margin: f64,
    /// The weight that goes to other states than this one and its plateau.
    leaving: f64,
}

impl Side {
    fn node(&self, state: usize) -> usize {
        self.plateau[state].map_or(state, |first| first as usize)
    }

    /// u − V in one state.
    fn offset(&self, values: &[f64], state: usize) -> f64 {
        (self.base[state] - values[state]) + self.sign * self.shift[state]
    }
}

impl Game<'_> {
    /// Returns a bound on the error of the values, which also holds for the policy's own. It corrects
    /// values that the bounds show to be off.
    pub(super) fn bound(&mut self, tolerance: f64) -> Result<f64, Stuck> {
        let upper = self.best_side(1.0, false, tolerance)?;
        let lower = self.best_side(-1.0, self.chooses, tolerance)?;
        let mut bound = 0.0_f64;
        for state in 0..self.values.len() {
            let (high, low) =
                (upper.offset(&self.values, state), lower.offset(&self.values, state));
            let is_off = low > 0.0 || high < 0.0 || high.max(-low) > tolerance;
            let correction = if is_off { 0.5 * (high + low) } else { 0.0 };
            self.values[state] += correction;
            let rounding = f64::from(is_off) * f64::EPSILON * self.values[state].abs();
            // The policy's own value and the optimum both lie between the two.
            bound = bound.max((high - correction).max(correction - low) + rounding);
        }
        Ok(bound * (1.0 + 1e-9))
    }

    /// Replaces a policy that only creeps toward its limit by the one that an upper bound guarantees.
    pub(super) fn approach_limit(&mut self) {
        let (policy, mut side) = (self.policy.clone(), self.side(1.0, TIES[0]));
        let is_proven = self.prove(&mut side, true).is_ok();
        let found = std::mem::replace(&mut self.policy, policy.clone());
        let values = self.values.clone();
        if is_proven && self.try_policy(found).is_err() {
            (self.policy, self.values) = (policy, values);
        }
    }

    /// The closest bound from one side. With `picks` the policy is free, and otherwise it is held.
    fn best_side(&mut self, sign: f64, picks: bool, tolerance: f64) -> Result<Side, Stuck> {
        let (policy, mut tried) = (self.policy.clone(), Vec::new());
        let (mut best, mut stuck): (Option<(f64, Side)>, _) = (None, None);
        for (attempt, &tie) in TIES.iter().chain(&TIES[..1]).enumerate() {
            let mut side = self.side(sign, tie);
            if attempt == TIES.len()
                && best.is_none()
                && !matches!(stuck, Some(Stuck { is_loop: true, .. }))
            {
                // At a kink, the rounding of an outcome that gets no weight can outweigh the usual margin.
                side.least_term = 4.0;
            } else if tried.contains(&side.plateau) {
                continue;
            }
            tried.push(side.plateau.clone());
            self.guess_shift(&mut side, tolerance);
            let proof = self.prove(&mut side, picks);
            self.policy.copy_from_slice(&policy);
            let offsets = (0..side.base.len()).map(|state| side.offset(&self.values, state).abs());
            let distance = offsets.fold(0.0, f64::max);
            match proof {
                Ok(()) if distance <= tolerance => return Ok(side),
                Ok(()) if best.as_ref().is_some_and(|(least, _)| *least < distance) => {}
                Ok(()) => best = Some((distance, side)),
                Err(found) => stuck = Some(found),
            }
        }
        best.map(|(_, side)| side).ok_or_else(|| stuck.expect("one tie was tried"))
    }

    /// The candidate that is level on the plateaus, where values within `tie` count as equal.
    fn side(&self, sign: f64, tie: f64) -> Side {
        let values = &self.values;
        let scale = Some(largest_magnitude(values)).filter(|&size| size > 0.0).unwrap_or(1.0);
        let mut free_steps = Chain::default();
        for (state, &value) in values.iter().enumerate() {
            // Where the test must hold strictly, a plateau is of no use.
            for outcome in self.model.state_outcomes(state).filter(|_| sign * value >= -tie * scale)
            {
                let is_level = (values[self.to(outcome)] - value).abs() <= tie * scale;
                if is_level && self.step_cost(state, outcome) == 0.0 {
                    free_steps.push(self.model.to[outcome], 1.0);
                }
            }
            free_steps.end_row();
        }
        let component = component_numbers(&free_steps);
        let (mut first, mut level) = (vec![None; values.len()], vec![0.0_f64; values.len()]);
        for (state, &own) in component.iter().enumerate() {
            if free_steps.successors(state).iter().any(|&to| component[to as usize] == own) {
                first[own].get_or_insert(state as u32);
                level[own] = level[own].max(sign * values[state]);
            }
        }
        let base = (component.iter().zip(values))
            .map(|(&own, &value)| first[own].map_or(value, |_| sign * level[own]))
            .collect();
        let plateau = component.iter().map(|&own| first[own]).collect();
        Side { sign, base, shift: vec![0.0; values.len()], plateau, scale, least_term: 1e-6 }
    }

    /// Where every step costs something, the value itself bounds the number of steps. A shift in
    /// proportion to it then passes the test at once.
    fn guess_shift(&self, side: &mut Side, tolerance: f64) {
        let costs = (0..side.base.len()).flat_map(|state| {
            self.model.state_outcomes(state).map(move |outcome| self.step_cost(state, outcome))
        });
        let least_cost =
            costs.fold(
                f64::INFINITY,
                |least, cost| if cost > 0.0 && cost < least { cost } else { least },
            );
        let ((low, high), slope) = (extent(&side.base), 2.0 * LEAST_GAIN * side.scale / least_cost);
        if slope * (high - low) < 0.25 * tolerance {
            side.shift
                .iter_mut()
                .zip(&side.base)
                .for_each(|(shift, value)| *shift = slope * (value - low));
        }
    }

    /// Moves the candidate until it passes the test.
    fn prove(&mut self, side: &mut Side, picks: bool) -> Result<(), Stuck> {
        let on_plateaus = (0..side.base.len()).filter(|&state| side.plateau[state].is_some());
        let members = ranked(on_plateaus, |&state| side.node(state) as f64);
        let (mut newton, mut patience, mut is_picking) =
            (Newton::default(), Patience::new(), picks);
        let (mut failing, mut closed, mut is_changing) = (Vec::new(), Vec::new(), 0);
        for round in 0..self.bellman.most_rounds {
            (self.progress)(f64::INFINITY);
            failing = self.test(side, &members, is_picking, &mut newton);
            if failing.is_empty() && is_picking == picks {
                return Ok(());
            }
            is_picking = picks && (round < JOINT_ROUNDS || failing.is_empty());
            closed = newton.cut_closed_classes().concat();
            is_changing += usize::from(closed.is_empty());
            if is_changing > 5 * JOINT_ROUNDS
                || (!closed.is_empty() && patience.runs_out(closed.len()))
            {
                break;
            }
            // The adversary may be staying in a loop that it could as well leave. A push makes it leave.
            let push = 1e-14 * side.scale * 10.0_f64.powi(patience.idle_rounds);
            closed.iter().for_each(|&state| newton.step[state] = push);
            newton.solve(self, 1e-4);
            for (state, shift) in side.shift.iter_mut().enumerate() {
                *shift += newton.step[side.plateau[state].map_or(state, |first| first as usize)];
                // The test allows equality on a plateau only while u keeps its sign.
                *shift = if side.plateau[state].is_some() { shift.max(0.0) } else { *shift };
            }
            if !side.shift.iter().all(|shift| shift.abs() < 1e200) {
                break;
            }
        }
        let is_loop = !closed.is_empty();
        Err(Stuck {
            states: if is_loop { closed } else { failing },
            is_loop,
            policy: self.policy.clone(),
        })
    }

    /// Returns the states that fail the test, and sets up the step that would mend them. `members` has
    /// the states on plateaus, one plateau after another.
    fn test(
        &mut self,
        side: &Side,
        members: &[usize],
        picks: bool,
        newton: &mut Newton,
    ) -> Vec<usize> {
        let mut plateaus = members.chunk_by(|&a, &b| side.plateau[a] == side.plateau[b]);
        let (mut failing, node) = (Vec::new(), |state: usize| side.node(state));
        newton.begin();
        for state in 0..side.base.len() {
            if self.model.is_terminal(state) {
                newton.fix(0.0);
            } else if side.plateau[state].is_none() {
                let Standing { excess, margin, leaving } = self.stand(side, state, picks);
                failing.extend((excess >= 0.0).then_some(state));
                match excess < 0.0 && leaving == 0.0 {
                    true => newton.keep(),
                    false => newton.replace(self, state, excess + margin, &node),
                }
            } else if node(state) != state {
                newton.follow(node(state));
            } else {
                // The plateau moves as far as its neediest state asks.
                let (mut neediest, mut most) = (None, 0.0);
                for &member in plateaus.next().unwrap_or_default() {
                    let Standing { excess, margin, leaving } = self.stand(side, member, picks);
                    failing.extend((excess > 0.0).then_some(member));
                    let need = ratio(excess + 0.5 * margin, leaving.max(f64::MIN_POSITIVE));
                    (neediest, most) =
                        if need > most { (Some(member), need) } else { (neediest, most) };
                }
                match neediest.map(|member| (member, self.stand(side, member, picks))) {
                    Some((member, it)) => {
                        newton.replace(self, member, it.excess + it.margin, &node)
                    }
                    None => newton.keep(),
                }
            }
        }
        failing
    }

    fn stand(&mut self, side: &Side, state: usize, picks: bool) -> Standing {
        let Side { sign, base, shift, .. } = side;
        let (to, cost, own) =
            (self.model.to.clone(), self.model.cost.clone(), self.model.state_cost[state]);
        let terms = |at: usize| {
            let there = to[at] as usize;
            [own + cost[at], base[there] - base[state], sign * (shift[there] - shift[state])]
        };
        let size = |terms: [f64; 3]| terms[0].abs() + terms[1].abs() + terms[2].abs();
        let here = self.model.state_choices(state);
        let widest =
            here.rows().map(|row| row.len()).max().filter(|_| self.chooses && !self.may_mix());
        let rounding = self.bellman.relative_rounding(widest.unwrap_or(here.to.len()));
        let found = self.answer(state, Play::best_if(picks), |outcome| {
            let terms = terms(outcome);
            (terms[0] + terms[1]) + terms[2] + sign * rounding * size(terms)
        });
        self.adopt_row(state);

        let (mut sizes, mut moving, mut leaving) = (self.entropy().abs(), 0.0, 0.0);
        self.for_each_weight(state, |outcome, weight| {
            let leaves = side.node(to[outcome] as usize) != side.node(state);
            let is_level = side.plateau[state].is_some() && !leaves && own + cost[outcome] == 0.0;
            sizes += weight * size(terms(outcome));
            moving += if is_level { 0.0 } else { weight };
            leaving += if leaves { weight } else { 0.0 };
        });
        if moving == 0.0 && sizes == 0.0 {
            return Standing { excess: 0.0, margin: 0.0, leaving };
        }
        let margin = rounding * (sizes + moving * (side.least_term * side.scale + 1e-250));
        let excess = sign * found.value + found.gap + rounding * self.entropy().abs();
        Standing { excess, margin: margin + found.gap, leaving }
    }
}
