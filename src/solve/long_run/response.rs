//! The adversary's answer in one state when some outcomes are forbidden, with its rounding error.
//!
//! An outcome is forbidden by giving it the worth −∞. The adversary only takes finite worths, so it is
//! first asked whether it can avoid those outcomes at all. If it can, they are given a penalty that is
//! raised until it does. An answer that is best under a penalty and never pays it is also the best of
//! those that avoid the outcomes, so the penalty's size leaves no trace in the value.

use crate::adversary::BestPolicy;
use crate::arrays::{dot, larger};
use crate::mdp::StateChoices;
use crate::robust::{entropy, soft_minimum};
use crate::solve::bellman::Bellman;

/// The penalties that are tried, in units of the largest other worth.
const PENALTIES: [f64; 6] = [8.0, 1e3, 1e6, 1e9, 1e12, 1e18];
/// Where the best value needs an action's share to tend to 0, a share of x misses it by about x, and
/// rounding adds about ε / x. This share balances the two.
pub(super) const LEAST_SHARE: f64 = 1e-8;
/// A weight this small can be left over from subtracting masses. Under CVaR, outcomes of mass 0.1 and
/// 0.7 must fill a tail of 0.8, though in doubles they fall short of it.
const LEFTOVER: f64 = 4e-15;

/// The worth of an outcome.
#[derive(Debug, Clone, Copy, Default)]
pub(in crate::solve) struct Term {
    pub(in crate::solve) worth: f64,
    /// The sum of the magnitudes that went into it, to which its rounding is in proportion.
    pub(in crate::solve) size: f64,
}

impl Term {
    pub(in crate::solve) const FORBIDDEN: Self = Self { worth: f64::NEG_INFINITY, size: 0.0 };

    #[inline(always)]
    pub(in crate::solve) fn plus(self, number: f64) -> Self {
        Self { worth: self.worth + number, size: self.size + number.abs() }
    }

    #[inline(always)]
    fn is_forbidden(self) -> bool {
        self.worth == f64::NEG_INFINITY
    }
}

impl From<f64> for Term {
    #[inline(always)]
    fn from(worth: f64) -> Self {
        Self::default().plus(worth)
    }
}

/// Which way an answer errs.
#[derive(Clone, Copy)]
pub(in crate::solve) enum Caution {
    /// It is as accurate as can be.
    Neither,
    /// It errs upward for 1 and downward for −1, whatever the rounding of the worths.
    Leaning(f64),
    /// The same, and whatever the rounding of the weights too.
    Proving(f64),
}

#[derive(Debug, Clone, Copy, Default)]
pub(in crate::solve) struct Answer {
    /// Σ weight · worth, without any entropy term. It is −∞ if the forbidden outcomes cannot be avoided,
    /// and +∞ if the policy is to be chosen and has no action left.
    pub(in crate::solve) value: f64,
    /// How far rounding may have moved it.
    pub(in crate::solve) noise: f64,
    /// How far below it the best row's value may be.
    pub(in crate::solve) gap: f64,
}

impl From<f64> for Answer {
    fn from(value: f64) -> Self {
        Self { value, ..Self::default() }
    }
}

impl Bellman {
    pub(in crate::solve) fn may_mix(&self) -> bool {
        self.adversary.best_policy_kind() == BestPolicy::Randomised
    }

    /// Writes the adversary's `weights` against `row`.
    pub(in crate::solve) fn respond_to(
        &mut self,
        here: StateChoices,
        (row, terms): (&[f64], &[Term]),
        caution: Caution,
        weights: &mut [f64],
    ) -> Answer {
        let rounding = self.relative_rounding(here.played(row).map(|range| range.len()).sum());
        let (mut unit, mut forbids) = (0.0, false);
        for at in here.played(row).flatten() {
            forbids |= terms[at].is_forbidden();
            self.worth[at] =
                if terms[at].is_forbidden() { 0.0 } else { caution.lean(terms[at], rounding) };
            unit = larger(unit, self.worth[at].abs());
        }
        if !forbids {
            self.ask(here, row, weights);
        } else if !self.avoids(here, (row, terms), |_| 0.0, 1.0, weights) {
            return f64::NEG_INFINITY.into();
        } else if unit > 0.0 {
            let worth = |term| caution.lean(term, rounding);
            PENALTIES
                .iter()
                .any(|times| self.avoids(here, (row, terms), worth, times * unit, weights));
        }
        self.weigh(here, (row, terms), caution, weights)
    }

    /// Whether the adversary gives the forbidden outcomes no weight, if they have this `penalty`.
    fn avoids(
        &mut self,
        here: StateChoices,
        (row, terms): (&[f64], &[Term]),
        worth: impl Fn(Term) -> f64,
        penalty: f64,
        weights: &mut [f64],
    ) -> bool {
        for (range, &share) in here.rows().zip(row).filter(|&(_, &share)| share > 0.0) {
            // With a shared budget, the adversary would otherwise neglect an action of tiny share.
            let penalty = if self.may_mix() { penalty / share.max(1e-100) } else { penalty };
            for at in range {
                self.worth[at] = if terms[at].is_forbidden() { -penalty } else { worth(terms[at]) };
            }
        }
        self.ask(here, row, weights);
        here.played(row).flatten().all(|at| weights[at] == 0.0 || !terms[at].is_forbidden())
    }

    fn ask(&mut self, here: StateChoices, row: &[f64], weights: &mut [f64]) {
        self.adversary.respond(here, row, &self.worth[..here.to.len()], weights);
        self.drop_leftovers(here, row, weights);
    }

    /// Sets to 0 the weights that are only the rounding of an attempt to make them 0.
    fn drop_leftovers(&self, here: StateChoices, row: &[f64], weights: &mut [f64]) {
        if self.adversary.weighs_every_outcome() {
            return;
        }
        for (range, &share) in here.rows().zip(row).filter(|&(_, &share)| share > 0.0) {
            let least = share * larger(LEFTOVER, self.relative_rounding(range.len()));
            for (weight, &p) in weights[range.clone()].iter_mut().zip(&here.probability[range]) {
                if *weight <= least && (*weight < 0.5 * share * p || p == 0.0) {
                    *weight = 0.0;
                }
            }
        }
    }

    /// The value of `terms` under these `weights`. Any weight that is left on a forbidden outcome is dropped.
    pub(in crate::solve) fn weigh(
        &self,
        here: StateChoices,
        (row, terms): (&[f64], &[Term]),
        caution: Caution,
        weights: &mut [f64],
    ) -> Answer {
        let (mut value, mut size, mut count) = (0.0, 0.0, 0);
        for at in here.played(row).flatten() {
            count += 1;
            if terms[at].is_forbidden() {
                weights[at] = 0.0;
            } else {
                value += weights[at] * terms[at].worth;
                size += weights[at] * terms[at].size;
            }
        }
        if matches!(caution, Caution::Proving(_))
            && self.adversary.best_policy_kind() != BestPolicy::ByMean
        {
            size += self.size_of_doubtful(here, (row, terms), weights);
        }
        let rounding = self.relative_rounding(count);
        let value = caution.lean(Term { worth: value, size }, rounding);
        Answer { value, noise: rounding * size, gap: 0.0 }
    }

    /// A weight may be a difference of masses, and its error is then absolute and not relative. Returns the
    /// largest size among the outcomes whose weights may be so. Two kinds of weight cannot: one that is its
    /// probability, and under a risk measure one whose reweighting is clearly the largest.
    fn size_of_doubtful(
        &self,
        here: StateChoices,
        (row, terms): (&[f64], &[Term]),
        weights: &[f64],
    ) -> f64 {
        let is_measure = self.adversary.accuracy() == 0.0;
        let in_action = |(range, &share): (std::ops::Range<usize>, &f64)| {
            let weighted = range.filter(|&at| weights[at] > 0.0);
            let factor = |at: usize| weights[at] / (share * here.probability[at]);
            let near =
                |at: usize, other: f64, within: f64| (factor(at) / other - 1.0).abs() <= within;
            let (most, exact) =
                (weighted.clone().map(factor).fold(0.0, larger), 4.0 * f64::EPSILON);
            let is_clear = is_measure
                && weighted.clone().all(|at| near(at, most, exact) || !near(at, most, 0.01));
            let doubtful =
                weighted.filter(|&at| !(near(at, 1.0, exact) || is_clear && near(at, most, exact)));
            let size = doubtful.map(|at| terms[at].size).fold(0.0, larger);
            if self.may_mix() { share * size } else { size }
        };
        here.rows().zip(row).filter(|&(_, &share)| share > 0.0).map(in_action).fold(0.0, larger)
    }

    /// Writes the best `row` of the choices that are `open`, and the adversary's `weights` against it.
    pub(in crate::solve) fn best_for(
        &mut self,
        here: StateChoices,
        (open, terms): (&[bool], &[Term]),
        caution: Caution,
        (row, weights): (&mut [f64], &mut [f64]),
    ) -> Answer {
        if self.may_mix() && open.iter().filter(|&&is_open| is_open).count() > 1 {
            return self.best_mix(here, (open, terms), caution, (row, weights));
        }
        let (mut best, mut least) = (0, Answer::from(f64::INFINITY));
        for (choice, range) in here.rows().enumerate().filter(|&(choice, _)| open[choice]) {
            let (alone, terms) = (here.only(choice), &terms[range.clone()]);
            // No action is worth less than its mean. The margin is far wider than any rounding.
            let floor = |(p, term): (&f64, &Term)| p * term.worth - 1e-9 * term.size;
            if alone.probability.iter().zip(terms).map(floor).sum::<f64>() > least.value {
                continue;
            }
            let found = self.respond_to(alone, (&[1.0], terms), caution, &mut weights[range]);
            (best, least) = if found.value < least.value { (choice, found) } else { (best, least) };
        }
        row.fill(0.0);
        row[best] = 1.0;
        least
    }

    fn best_mix(
        &mut self,
        here: StateChoices,
        (open, terms): (&[bool], &[Term]),
        caution: Caution,
        (row, weights): (&mut [f64], &mut [f64]),
    ) -> Answer {
        let (rounding, tau) =
            (self.relative_rounding(terms.len()), self.adversary.entropy_weight());
        let offered =
            || here.rows().zip(open).filter(|&(_, &is_open)| is_open).flat_map(|(range, _)| range);
        let allowed = offered().filter(|&at| !terms[at].is_forbidden());
        let unit = allowed.map(|at| caution.lean(terms[at], rounding).abs()).fold(0.0, larger);
        let unit = if unit > 0.0 { unit } else { 1.0 };
        // The slightest share of an action that has a forbidden outcome makes the adversary spend its
        // budget on avoiding that. Under this penalty, the best such share is about the least share.
        let must_steer = offered().any(|at| terms[at].is_forbidden() && here.probability[at] > 0.0);
        let penalty = if must_steer { unit / LEAST_SHARE } else { 2.0 * unit };
        for (range, &is_open) in here.rows().zip(open) {
            for at in range {
                self.worth[at] = match terms[at].is_forbidden() {
                    _ if !is_open => 2.0 * unit + 1e3 * tau,
                    true => -penalty,
                    false => caution.lean(terms[at], rounding),
                };
            }
        }
        let gap = self.adversary.best_policy(here, &self.worth[..terms.len()], row, weights).gap;
        row.iter_mut().zip(open).for_each(|(share, &is_open)| *share *= f64::from(is_open));
        self.drop_leftovers(here, row, weights);
        if !must_steer {
            // The equilibrium's weights suit Newton's method, but a single action's own answer is more exact.
            let found = match here.played(row).count() {
                1 => self.respond_to(here, (row, terms), caution, weights),
                _ => self.weigh(here, (row, terms), caution, weights),
            };
            return Answer { gap, ..found };
        }
        // The gap under a penalty says nothing of the gap without one. But any kernel that avoids the
        // forbidden outcomes of all actions gives a floor: the value of the best row against that kernel.
        let mut all: Vec<f64> = row
            .iter()
            .zip(open)
            .map(|(&share, &is_open)| share.max(LEAST_SHARE * f64::from(is_open)))
            .collect();
        crate::mdp::to_shares(&mut all);
        let found = self.respond_to(here, (&all, terms), caution, weights);
        if found.value == f64::NEG_INFINITY {
            row.copy_from_slice(&all);
            return found;
        }
        let worth: Vec<f64> =
            terms.iter().map(|&term| caution.lean(term, rounding).max(f64::MIN)).collect();
        let mean = |(range, &share): (std::ops::Range<usize>, &f64)| match share > 0.0 {
            true => dot(&weights[range.clone()], &worth[range]) / share,
            false => f64::INFINITY,
        };
        let means: Vec<f64> = here.rows().zip(&all).map(mean).collect();
        let floor = soft_minimum(tau, &means, &mut all);
        let found = self.respond_to(here, (row, terms), caution, weights);
        Answer { gap: (found.value + entropy(tau, row) - floor).max(0.0), ..found }
    }
}

impl Caution {
    /// The worth, moved by the most that a relative error of `rounding` could have changed it.
    #[inline(always)]
    fn lean(self, term: Term, rounding: f64) -> f64 {
        match self {
            Self::Neither => term.worth,
            Self::Leaning(sign) | Self::Proving(sign) => term.worth + sign * rounding * term.size,
        }
    }
}
