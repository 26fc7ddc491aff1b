//! Where a model's states are drawn. No solver reads this.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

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
    pub(crate) columns: usize,
    /// Row by row, from the top left.
    pub(crate) cells: Vec<Cell>,
    /// The index of the cell that episodes start in.
    pub(crate) start: usize,
    /// The chance that a move from a slippery cell goes down instead.
    pub(crate) slip: f64,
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
    /// Terminal.
    Goal,
}
