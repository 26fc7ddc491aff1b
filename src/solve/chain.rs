//! The linear system x = b + M x, where M ≥ 0 is sparse and its powers vanish.
//!
//! With the policy and the adversary fixed, M = γ q, and this one system gives both the values
//! and, transposed, the occupancy. It is solved one strongly connected component at a time, so
//! acyclic parts cost a single pass and unreachable states come out as exactly 0. Small components
//! are solved by elimination, and large ones by iteration.

use super::components::Components;
use super::krylov::Krylov;
use super::span::Series;
use crate::arrays::gather;

/// The largest component that is solved by dense elimination.
pub(super) const DENSE_LIMIT: usize = 96;

/// A sparse square matrix, built row by row.
pub(crate) struct Chain {
    ends: Vec<u32>,
    to: Vec<u32>,
    weight: Vec<f64>,
    /// How many entries are in use. The rest are room, so that adding a row need not grow anything.
    filled: usize,
}

impl Default for Chain {
    fn default() -> Self {
        Self { ends: vec![0], to: Vec::new(), weight: Vec::new(), filled: 0 }
    }
}

impl Chain {
    pub(crate) fn clear(&mut self) {
        self.ends.truncate(1);
        self.filled = 0;
    }

    /// Adds an entry to the row being built. Entries for one column add up.
    pub(crate) fn push(&mut self, to: u32, weight: f64) {
        self.extend(&[to], &[weight], 1.0);
    }

    /// Adds several entries, each times `factor`. Zeros are dropped without a branch.
    #[inline(always)]
    pub(super) fn extend(&mut self, to: &[u32], weights: &[f64], factor: f64) {
        let room = self.filled..self.filled + to.len();
        if room.end > self.to.len() {
            self.to.resize(room.end + room.end / 8, 0);
            self.weight.resize(self.to.len(), 0.0);
        }
        let (targets, entries, mut kept) = (&mut self.to[room.clone()], &mut self.weight[room], 0);
        for (&to, weight) in to.iter().zip(weights) {
            (targets[kept], entries[kept]) = (to, factor * weight);
            kept += usize::from(factor * weight > 0.0);
        }
        self.filled += kept;
    }

    pub(super) fn scale(&mut self, factor: f64) {
        self.weight[..self.filled].iter_mut().for_each(|weight| *weight *= factor);
    }

    pub(super) fn scale_open_row(&mut self, factor: f64) {
        let first = self.ends[self.len()] as usize;
        self.weight[first..self.filled].iter_mut().for_each(|weight| *weight *= factor);
    }

    pub(crate) fn end_row(&mut self) {
        self.ends.push(self.filled as u32);
    }

    pub(crate) fn len(&self) -> usize {
        self.ends.len() - 1
    }

    pub(super) fn successors(&self, row: usize) -> &[u32] {
        &self.to[self.ends[row] as usize..self.ends[row + 1] as usize]
    }

    pub(crate) fn row(&self, row: usize) -> impl Iterator<Item = (usize, f64)> {
        let entries = self.ends[row] as usize..self.ends[row + 1] as usize;
        self.to[entries.clone()].iter().zip(&self.weight[entries]).map(|(&to, &w)| (to as usize, w))
    }

    /// One entry of M x.
    #[inline(always)]
    pub(crate) fn apply(&self, row: usize, x: &[f64]) -> f64 {
        let entries = self.ends[row] as usize..self.ends[row + 1] as usize;
        gather(&self.weight[entries.clone()], &self.to[entries], x)
    }

    /// out ← M x.
    #[inline(never)]
    pub(super) fn multiply(&self, x: &[f64], out: &mut [f64]) {
        for (entry, ends) in out.iter_mut().zip(self.ends.windows(2)) {
            let row = ends[0] as usize..ends[1] as usize;
            *entry = gather(&self.weight[row.clone()], &self.to[row], x);
        }
    }

    fn transpose_into(&self, out: &mut Self) {
        out.ends.clear();
        out.ends.resize(self.len() + 2, 0);
        self.to[..self.filled].iter().for_each(|&to| out.ends[to as usize + 2] += 1);
        for at in 1..out.ends.len() {
            out.ends[at] += out.ends[at - 1];
        }
        out.filled = self.filled;
        out.to.resize(self.filled, 0);
        out.weight.resize(self.filled, 0.0);
        for from in 0..self.len() {
            for (to, weight) in self.row(from) {
                let slot = &mut out.ends[to + 1];
                (out.to[*slot as usize], out.weight[*slot as usize]) = (from as u32, weight);
                *slot += 1;
            }
        }
        out.ends.pop();
    }
}

/// Scratch space for solving chains.
#[derive(Default)]
pub(crate) struct Linear {
    components: Components,
    krylov: Krylov,
    series: Series,
    transposed: Chain,
    dense: Vec<f64>,
    local: Vec<f64>,
}

impl Linear {
    /// Replaces b by x. Iteration stops once the residual has shrunk by the factor `reduction`.
    pub(crate) fn solve(&mut self, chain: &Chain, x: &mut [f64], reduction: f64) {
        self.by_component(chain, x, |krylov, local| krylov.solve(local, reduction));
    }

    /// As [`solve`](Self::solve) for rows that all sum to `discount`, unless the chain mixes slowly.
    pub(super) fn extrapolate(
        &mut self,
        chain: &Chain,
        x: &mut [f64],
        discount: f64,
        aim: f64,
    ) -> bool {
        self.series.solve(chain, x, discount, aim)
    }

    /// D = startᵀ (I − M)⁻¹, with small entries accurate relative to their own size.
    pub(crate) fn occupancy(&mut self, chain: &Chain, start: &[f64], occupancy: &mut [f64]) {
        let mut transposed = std::mem::take(&mut self.transposed);
        chain.transpose_into(&mut transposed);
        occupancy.copy_from_slice(start);
        self.by_component(&transposed, occupancy, Krylov::solve_nonnegative);
        self.transposed = transposed;
    }

    fn by_component(
        &mut self,
        chain: &Chain,
        x: &mut [f64],
        iterate: impl Fn(&mut Krylov, &mut [f64]),
    ) {
        let Self { components, krylov, dense, local, .. } = self;
        components.find(chain);
        for (first, members) in components.iter() {
            // Every successor is in this component or in one that is already solved.
            let place = |state: usize| components.position(state).checked_sub(first);
            local.clear();
            local.extend(members.iter().map(|&state| {
                let outside = chain.row(state as usize).filter(|&(to, _)| place(to).is_none());
                outside.fold(x[state as usize], |sum, (to, weight)| sum + weight * x[to])
            }));
            if local.iter().any(|&entry| entry != 0.0) {
                let rows = members.iter().map(|&state| {
                    chain.row(state as usize).filter_map(|(to, weight)| Some((place(to)?, weight)))
                });
                if members.len() <= DENSE_LIMIT {
                    eliminate(rows, dense, local);
                } else {
                    krylov.load(rows);
                    iterate(krylov, local);
                }
            }
            for (&state, &solution) in members.iter().zip(local.iter()) {
                x[state as usize] = solution;
            }
        }
    }
}

/// Gaussian elimination on I − M. It is an M-matrix, so it needs no pivoting.
fn eliminate(
    rows: impl Iterator<Item = impl Iterator<Item = (usize, f64)>>,
    matrix: &mut Vec<f64>,
    x: &mut [f64],
) {
    let size = x.len();
    matrix.clear();
    matrix.resize(size * size, 0.0);
    for (at, (entries, row)) in rows.zip(matrix.chunks_exact_mut(size)).enumerate() {
        row[at] = 1.0;
        entries.for_each(|(to, weight)| row[to] -= weight);
    }
    for at in 0..size {
        let (pivot, below) = matrix[at * size..].split_at_mut(size);
        // With a discount within rounding of 1, a pivot can round to 0.
        pivot[at] = pivot[at].max(f64::EPSILON / 4.0);
        for (offset, row) in below.chunks_exact_mut(size).enumerate() {
            if row[at] != 0.0 {
                let factor = row[at] / pivot[at];
                row[at..].iter_mut().zip(&pivot[at..]).for_each(|(entry, p)| *entry -= factor * p);
                x[at + 1 + offset] -= factor * x[at];
            }
        }
    }
    for (at, row) in matrix.chunks_exact(size).enumerate().rev() {
        x[at] = (x[at] - crate::arrays::dot(&row[at + 1..], &x[at + 1..])) / row[at];
    }
}
