//! A model from arrays that are already in memory, dense or sparse.

use serde_json::Value;

use super::array::{Array, Bytes, Kind};
use super::{Bundle, numbered};
use crate::error::{Error, Result};
use crate::io::{Import, ImportSettings, Report, import_options, read_options, rows};
use crate::limits;

/// A named array, stored by rows.
pub(crate) struct Dense<'a> {
    pub(crate) name: &'a str,
    pub(crate) shape: &'a [usize],
    pub(crate) entries: &'a [f64],
}

/// Transitions as a matrix in compressed rows, with a row for each state-action pair.
pub(crate) struct Sparse<'a> {
    pub(crate) states: usize,
    pub(crate) actions: usize,
    /// By row.
    pub(crate) state: &'a [u32],
    pub(crate) action: &'a [u32],
    /// Where each row's entries begin, and the last one's end.
    pub(crate) ends: &'a [u32],
    /// By entry.
    pub(crate) to: &'a [u32],
    pub(crate) probability: &'a [f64],
}

/// The costs of a sparse model.
pub(crate) enum Payoffs<'a> {
    ByState(&'a [f64]),
    ByRow(&'a [f64]),
    ByEntry(&'a [f64]),
}

impl Import {
    /// Reads `arrays` as those of a file are read.
    pub(crate) fn from_dense(arrays: &[Dense], options: &Value, report: Report) -> Result<Self> {
        let mut bundle = Bundle::default();
        for &Dense { name, shape, entries } in arrays {
            bundle.add(Array {
                name: name.into(),
                shape: shape.into(),
                kind: Kind { is_big_endian: cfg!(target_endian = "big"), ..Kind::DOUBLE },
                is_by_columns: false,
                bytes: Bytes::Ready(bytemuck::cast_slice(entries).into()),
            })?;
        }
        bundle.into_import(options, report)
    }

    /// The lengths of the arrays must fit each other. `rewards` says whether the costs are negated rewards.
    pub(crate) fn from_sparse(
        kernel: &Sparse,
        (costs, rewards): (Payoffs, bool),
        options: &Value,
    ) -> Result<Self> {
        let settings: ImportSettings = read_options(&import_options(), options)?;
        let &Sparse { states, actions, state, action, ends, to, probability } = kernel;
        limits::OUTCOMES.check(&[to.len()])?;
        let mut model = numbered(settings.discount, states, actions)?;
        let is_within = |indices: &[u32], count| indices.iter().max() < Some(&(count as u32));
        let is_whole = ends.is_sorted() && is_within(ends, to.len() + 1) && is_within(to, states);
        if !(is_whole && is_within(state, states) && is_within(action, actions)) {
            return Err(Error::Format("the sparse transitions have an index out of range".into()));
        }
        model.outcomes.reserve_exact(to.len());
        for (row, bounds) in ends.windows(2).enumerate() {
            let (state, action) = (state[row] as usize, action[row] as usize);
            for at in (bounds[0] as usize..bounds[1] as usize).filter(|&at| probability[at] != 0.0)
            {
                let cost = match costs {
                    Payoffs::ByState(_) => 0.0,
                    Payoffs::ByRow(costs) => costs[row],
                    Payoffs::ByEntry(costs) => costs[at],
                };
                model.add(state, action, to[at] as usize, probability[at], cost);
            }
        }
        if let Payoffs::ByState(costs) = costs {
            model.state_cost.copy_from_slice(costs);
        }
        rows::tidy(&mut model);
        rows::note_terminal(&mut model, std::iter::empty());
        settings.apply(&mut model, states)?;
        Ok(Self::table(model.build()?, rewards, false))
    }
}
