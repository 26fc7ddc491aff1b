//! Where a model's states are drawn. No solver reads this.

use indexmap::IndexMap;
use serde::de::{Error, Unexpected};
use serde::{Deserialize, Deserializer, Serialize};

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
#[serde(deny_unknown_fields, expecting = "a layout")]
pub(crate) struct Layout {
    /// The centre of each named state in the graph, with y pointing down.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "wasm", tsify(type = "Record<string, [number, number]>"))]
    pub(crate) positions: Option<IndexMap<String, [f64; 2]>>,
    /// The grid that the model was built from.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) grid: Option<Grid>,
}

/// A grid world. Each cell but a wall is a state named `row,column`.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
#[serde(deny_unknown_fields, expecting = "a grid")]
pub(crate) struct Grid {
    #[serde(deserialize_with = "whole_number")]
    pub(crate) columns: usize,
    /// Row by row, from the top left.
    pub(crate) cells: Vec<Cell>,
    /// The index of the cell that episodes start in.
    #[serde(deserialize_with = "whole_number")]
    pub(crate) start: usize,
    /// The chance that a move from a slippery cell goes down instead.
    pub(crate) slip: f64,
    /// The chance that a move goes at right angles instead, half of it to each side.
    #[serde(default, skip_serializing_if = "is_zero")]
    #[cfg_attr(feature = "wasm", tsify(optional))]
    pub(crate) sideways: f64,
}

/// JSON has one kind of number, so 4.0 is as whole as 4.
fn whole_number<'a, D: Deserializer<'a>>(given: D) -> Result<usize, D::Error> {
    let number = f64::deserialize(given)?;
    match number as usize {
        whole if whole as f64 == number => Ok(whole),
        _ => Err(D::Error::invalid_value(Unexpected::Float(number), &"a whole number from 0 up")),
    }
}

fn is_zero(number: &f64) -> bool {
    *number == 0.0
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
#[serde(deny_unknown_fields, expecting = "a cell")]
pub(crate) struct Cell {
    pub(crate) terrain: Terrain,
    pub(crate) cost: f64,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
#[serde(rename_all = "lowercase")]
pub(crate) enum Terrain {
    Open,
    Wall,
    /// Every action leads back to the start.
    Cliff,
    Slippery,
    /// An exit. It is terminal, and its cost is its payoff.
    Goal,
    /// An exit that is drawn as a failure.
    Hole,
}
