//! The linear system x = b + M x, where M ≥ 0 is sparse and its powers vanish.
//!
//! With the policy and the adversary fixed, M = γ q, and this one system gives both the values
//! and, transposed, the occupancy. It is solved one strongly connected component at a time, so
//! acyclic parts cost a single pass and unreachable states come out as exactly 0. Small components
//! are solved by elimination, and large ones by iteration.

mod chain;
mod components;
mod dense;
mod krylov;
mod series;

pub(crate) use self::chain::Chain;
use self::components::Components;
use self::dense::eliminate;
use self::krylov::Krylov;
use self::series::Series;
use crate::mdp::Criterion;

/// The largest component that is solved by dense elimination.
pub(crate) const DENSE_LIMIT: usize = 96;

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

    /// As [`solve`](Self::solve) for rows that all sum to the discount, unless the chain mixes slowly.
    pub(crate) fn extrapolate(
        &mut self,
        chain: &Chain,
        x: &mut [f64],
        criterion: Criterion,
        aim: f64,
    ) -> bool {
        self.series.solve(chain, x, criterion, aim)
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
