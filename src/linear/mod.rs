//! The linear system x = b + M x, where M ≥ 0 is sparse and its powers vanish.
//!
//! With the policy and the adversary fixed, M = γ q, and this one system gives both the values
//! and, transposed, the occupancy. It is solved one strongly connected component at a time, so
//! acyclic parts cost a single pass and unreachable states come out as exactly 0. Small components
//! are solved by dense elimination, and large ones by sparse elimination or by iteration.

mod chain;
mod components;
mod dense;
mod envelope;
mod krylov;
mod large;
mod ordering;
mod preconditioner;
mod series;
#[cfg(test)]
mod tests;

pub(crate) use self::chain::Chain;
use self::components::Components;
pub(crate) use self::components::{closed_classes, component_numbers};
use self::dense::eliminate;
use self::krylov::Krylov;
use self::large::{Iterate, Large};
use self::preconditioner::Diagonal;
use self::series::Series;
use crate::mdp::Criterion;

/// The largest component that is solved by dense elimination.
pub(crate) const DENSE_LIMIT: usize = 96;
/// With a discount within rounding of 1, a pivot can round to 0. It is raised to this.
const LEAST_PIVOT: f64 = f64::EPSILON / 4.0;

/// Scratch space for solving chains.
#[derive(Default)]
pub(crate) struct Linear {
    components: Components,
    large: Large,
    series: Series,
    transposed: Chain,
    dense: Vec<f64>,
    local: Vec<f64>,
}

impl Linear {
    /// Replaces b by x. Iteration stops once the residual has shrunk by the factor `reduction`. It is
    /// quickest if the chain mostly moves to states of lower `values`.
    pub(crate) fn solve(&mut self, chain: &Chain, x: &mut [f64], values: &[f64], reduction: f64) {
        self.by_component(chain, x, values, &|krylov, component, local, steps| {
            krylov.solve(component, Diagonal::Modified, local, reduction, steps)
        });
    }

    /// Makes the next results independent of the systems that were solved before.
    pub(crate) fn forget(&mut self) {
        self.large.elimination_cost = None;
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
        self.by_component(&transposed, occupancy, &[], &Krylov::solve_nonnegative);
        self.transposed = transposed;
    }

    fn by_component(&mut self, chain: &Chain, x: &mut [f64], values: &[f64], iterate: Iterate) {
        let Self { components, large, dense, local, .. } = self;
        components.find(chain);
        if !values.is_empty() && large.will_iterate() {
            components.sort_large(values);
        }
        for (first, members) in components.iter() {
            if let &[state] = members {
                x[state as usize] = substitute(chain, state as usize, x);
                continue;
            }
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
                    large.chain.clear();
                    for row in rows {
                        row.for_each(|(to, weight)| large.chain.push(to as u32, weight));
                        large.chain.end_row();
                    }
                    large.solve(local, iterate);
                }
            }
            for (&state, &solution) in members.iter().zip(local.iter()) {
                x[state as usize] = solution;
            }
        }
    }
}

/// The solution in a state whose successors, apart from itself, are all solved.
fn substitute(chain: &Chain, state: usize, x: &[f64]) -> f64 {
    let (mut sum, mut pivot) = (x[state], 1.0);
    for (to, weight) in chain.row(state) {
        if to == state {
            pivot -= weight;
        } else {
            sum += weight * x[to];
        }
    }
    sum / LEAST_PIVOT.max(pivot)
}
