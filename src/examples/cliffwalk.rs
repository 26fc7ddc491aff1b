//! Cliffwalk, with the slippery row of Huang et al., §7.

use super::{Example, entry};
use crate::error::Result;
use crate::mdp::{Builder, Cell, Grid, Terrain};
use crate::settings::{Domain, Parameter, Settings};

pub(super) fn register() -> Example {
    let summary = "The short way to the goal runs along a slippery cliff edge.";
    let parameters = vec![
        Parameter::new(
            "slip",
            Domain::FRACTION,
            "The chance of falling from a cell beside the cliff.",
        )
        .default(0.0015),
        Parameter::new("rows", Domain::integer(2, 10_000), "The height of the grid.").default(4),
        Parameter::new("columns", Domain::integer(2, 10_000), "The width of the grid.").default(12),
    ];
    Example { entry: entry("cliffwalk", "Cliffwalk", summary, 0.99, parameters), build }
}

fn build(settings: &Settings) -> Result<Builder> {
    let (rows, columns) = (settings.count("rows"), settings.count("columns"));
    Grid::check_size(rows * columns)?;
    let cell = |at: usize| {
        let (height, column) = (rows - 1 - at / columns, at % columns);
        let inner = column > 0 && column < columns - 1;
        let (terrain, cost) = match height {
            0 if column == columns - 1 => (Terrain::Goal, 0.0),
            0 if inner => (Terrain::Cliff, 100.0),
            1 if inner => (Terrain::Slippery, 1.0),
            _ => (Terrain::Open, 1.0),
        };
        Cell { terrain, cost }
    };
    let cells = (0..rows * columns).map(cell).collect();
    Grid { columns, cells, start: (rows - 1) * columns, slip: settings.number("slip") }
        .compile(settings.number("discount"))
}
