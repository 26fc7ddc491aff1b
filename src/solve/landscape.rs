//! The objective and its gradient on a lattice over a slice.

use serde::Serialize;
use serde_json::{Value, json};
use tsify::Tsify;

use super::basins::{self, Lattice};
use super::{Axis, Gradient, Slice, Surface};
use crate::arrays::Vector;
use crate::error::Result;
use crate::limits;
use crate::mdp::{Model, policy_parameter};
use crate::objective::Objective;
use crate::settings::{Domain, Entry, Parameter};

/// Arrays run over the lattice's cells, with the first axis changing fastest. Two axes in one state
/// make a triangle, which has only the cells whose coordinates sum to at most 1.
#[derive(Debug, Clone, Serialize, Tsify)]
#[non_exhaustive]
pub struct Landscape {
    /// The number of points along an axis, from 0 to 1.
    pub resolution: usize,
    /// For each axis, each cell's probability.
    pub coordinates: Vec<Vector>,
    pub values: Vector,
    /// For each axis, the objective's derivative at each cell.
    pub slopes: Vec<Vector>,
    /// The cell of each local minimum, best first.
    pub minima: Vec<usize>,
    /// For each cell, the index in `minima` that lies downhill, or −1 if descent ends on a plateau.
    pub basins: Vector,
}

pub(crate) fn landscape_options() -> Entry {
    let axes = Domain::Data { typescript: "{ state: string; action: string }[]" };
    let resolution = "The points along an axis. By default 201 for one axis and 41 for two.";
    Entry {
        name: "landscape",
        label: "Landscape",
        summary: "Surveys a slice of policy space.",
        parameters: vec![
            Parameter::new("axes", axes, "One or two probabilities to vary.").required(json!([])),
            policy_parameter("The policy that the slice passes through. By default, uniform."),
            Parameter::new(
                "resolution",
                Domain::integer(2, limits::LANDSCAPE_CELLS.most),
                resolution,
            ),
        ],
    }
}

impl Model {
    /// Surveys a slice. The options are `axes`, `policy` and `resolution`.
    pub fn landscape(&self, objective: &Objective, options: &Value) -> Result<Landscape> {
        let mut survey = Survey::new(self, objective, options)?;
        while survey.advance() {}
        Ok(survey.finish())
    }
}

/// A landscape in the making, so that the caller can pause between cells.
pub(crate) struct Survey {
    slice: Slice,
    lattice: Lattice,
    gradient: Gradient,
    coordinates: Vec<Vector>,
    values: Vec<f64>,
    slopes: Vec<Vector>,
}

impl Survey {
    pub(crate) fn new(model: &Model, objective: &Objective, options: &Value) -> Result<Self> {
        let settings = landscape_options().read(options)?;
        let axes: Vec<Axis> = settings.data("axes")?.unwrap_or_default();
        let slice = Slice::new(model, objective, &axes, model.policy_or_uniform(&settings)?)?;
        let planar = slice.dimensions() == 2;
        let default = if planar { 41.0 } else { 201.0 };
        let columns = settings.optional_number("resolution").unwrap_or(default) as usize;
        let rows = if planar { columns } else { 1 };
        limits::LANDSCAPE_CELLS.check(&[columns, rows])?;
        limits::LANDSCAPE_WORK.check(&[columns, rows, model.to.len()])?;
        Ok(Self {
            lattice: Lattice::new(columns, rows, slice.is_triangle()),
            slice,
            gradient: Gradient::default(),
            coordinates: vec![Vector::default(); axes.len()],
            values: Vec::new(),
            slopes: vec![Vector::default(); axes.len()],
        })
    }

    /// Evaluates the next cell, or returns false if none is left.
    pub(crate) fn advance(&mut self) -> bool {
        let Some(cell) = self.lattice.cells.get(self.values.len()) else { return false };
        let at = cell.map(|step| step as f64 / (self.lattice.columns - 1) as f64);
        self.slice.probe(&self.slice.point(&at), &mut self.gradient);
        self.values.push(self.gradient.value);
        for (axis, slope) in self.slice.derivatives(&self.gradient).into_iter().enumerate() {
            self.coordinates[axis].0.push(at[axis]);
            self.slopes[axis].0.push(slope);
        }
        true
    }

    pub(crate) fn finish(&self) -> Landscape {
        let level = |cell: usize| self.slopes.iter().all(|slopes| slopes[cell] == 0.0);
        let (minima, basins) = basins::find(&self.lattice, &self.values, level);
        Landscape {
            resolution: self.lattice.columns,
            coordinates: self.coordinates.clone(),
            values: Vector(self.values.clone()),
            slopes: self.slopes.clone(),
            minima,
            basins: Vector(basins),
        }
    }
}
