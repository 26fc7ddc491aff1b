//! The distribution of a total, and its risk.

use super::atoms::{Atom, Bounds, Mixer, Part, Slack};
use crate::arrays::{excess, times};
use crate::risk::{Assessment, Family, MASS_TOLERANCE, Measure};

#[derive(Debug, Clone, Default)]
pub(crate) struct Law {
    /// The finite totals, ascending.
    pub(crate) atoms: Vec<Atom>,
    /// The mass of the episodes whose total is +∞.
    pub(crate) endless: f64,
    pub(crate) bounds: Bounds,
}

/// A risk, with a bound on its error.
#[derive(Clone, Copy, Default)]
pub(super) struct Rated {
    pub(super) value: f64,
    pub(super) bound: f64,
    pub(super) is_kink: bool,
}

impl Law {
    pub(super) fn sure(cost: f64) -> Self {
        match cost.is_finite() {
            true => Self { atoms: vec![Atom { cost, mass: 1.0 }], ..Self::default() },
            false => Self { endless: 1.0, ..Self::default() },
        }
    }

    /// Becomes the mixture of `terms`: laws, each with a shift and a weight.
    pub(super) fn mix<'a>(
        &mut self,
        terms: impl Iterator<Item = (&'a Self, f64, f64)>,
        slack: &Slack,
        mixer: &mut Mixer,
    ) {
        let parts = self.blend(terms);
        let error = mixer.mix(&parts, slack, self.bounds.is_rough, &mut self.atoms);
        self.bounds.add(&error);
    }

    /// Sets the error bounds and the endless mass to those of a mixture, and returns its parts.
    pub(super) fn blend<'a>(
        &mut self,
        terms: impl Iterator<Item = (&'a Self, f64, f64)>,
    ) -> Vec<Part<'a>> {
        let mut parts: Vec<Part> = Vec::new();
        (self.endless, self.bounds) = Default::default();
        for (law, shift, weight) in terms.filter(|term| term.2 > 0.0) {
            self.endless += weight * law.endless;
            self.bounds.blend(&law.bounds, weight);
            // Several actions often lead to one state at one cost.
            let is_twin =
                |part: &&mut Part| std::ptr::eq(part.atoms, &*law.atoms) && part.shift == shift;
            match parts.iter_mut().rev().take(16).find(is_twin) {
                Some(twin) => twin.weight += weight,
                None => parts.push(Part { atoms: &law.atoms, shift, weight }),
            }
        }
        parts
    }

    /// The probabilities and the costs, with the endless mass at +∞.
    pub(crate) fn columns(&self) -> (Vec<f64>, Vec<f64>) {
        let endless = (self.endless > 0.0).then_some((self.endless, f64::INFINITY));
        self.atoms.iter().map(|atom| (atom.mass, atom.cost)).chain(endless).unzip()
    }

    pub(crate) fn mean(&self) -> f64 {
        let finite: f64 = self.atoms.iter().map(|atom| atom.mass * atom.cost).sum();
        finite + times(self.endless, f64::INFINITY)
    }

    /// The least x with P(Z > x) ≤ `alpha`.
    pub(crate) fn quantile(&self, alpha: f64) -> f64 {
        let (mut value, mut above) = (f64::INFINITY, self.endless);
        for atom in self.atoms.iter().rev() {
            if above > alpha * (1.0 + MASS_TOLERANCE) {
                break;
            }
            (value, above) = (atom.cost, above + atom.mass);
        }
        value
    }

    /// The quantile at `alpha`, between the least and the greatest that it could be without the cut.
    pub(super) fn quantiles(&self, alpha: f64) -> [f64; 3] {
        let Bounds { cut, cut_distance, .. } = self.bounds;
        let [low, value, high] = [cut, 0.0, -cut].map(|off| self.quantile(alpha + off));
        let low = if alpha + cut < 1.0 { low } else { f64::NEG_INFINITY };
        // `max` passes over the NaN of ∞ − ∞.
        [low.max(value - cut_distance), value, high.min(value + cut_distance)]
    }

    /// The error that rounding can have made in a risk, over this many `periods`.
    pub(super) fn rounding(&self, periods: usize) -> f64 {
        let size = |atom: Option<&Atom>| atom.map_or(0.0, |atom| atom.cost.abs());
        let largest = size(self.atoms.first()).max(size(self.atoms.last()));
        128.0 * f64::EPSILON * (periods + 1) as f64 * largest
    }

    pub(super) fn rate(&self, measure: &dyn Measure) -> Rated {
        let (Bounds { moved, below, cut, cut_distance, .. }, family) =
            (self.bounds, measure.family());
        if let Family::Var(alpha) = family {
            let [low, value, high] = self.quantiles(alpha);
            let bound = moved + excess(value, low).max(excess(high, value));
            return Rated { value, bound, is_kink: false };
        }
        if self.endless > 0.0 {
            return Rated { value: f64::INFINITY, ..Rated::default() };
        }
        let ((probability, worth), mut found) = (self.columns(), Assessment::default());
        let value = found.run(measure, &probability, &worth);
        // Every measure here is monotone and translation-equivariant, so moving mass by d changes it by at most d.
        let by_distance = moved + cut_distance;
        let by_shortfall = match family {
            // E(Z − m)₊² is twice the integral of the shortfall from the mean up.
            Family::Semideviation { squared: true, weight } if cut > 0.0 => {
                let range = worth[worth.len() - 1] - worth[0];
                weight * (2.0 * below * range).sqrt() + moved
            }
            _ => family.steepness().map_or(f64::INFINITY, |steepness| steepness * below),
        };
        Rated { value, bound: by_distance.min(by_shortfall), is_kink: found.verdict.kink }
    }
}
