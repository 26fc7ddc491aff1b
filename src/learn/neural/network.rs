//! A network with one hidden layer, on sparse inputs, trained by Adam.

use ndarray::{Array1, Array2, ArrayView2, ArrayViewMut2, Axis, s};
use rand::RngExt;

use crate::learn::adam::Adam;
use crate::mdp::Random;

/// The features of one input that are not 0, as (index, value).
pub(super) type Input = Vec<(usize, f64)>;

pub(super) struct Network {
    /// A row for each input, then the hidden biases, then a row for each output. The last column
    /// is used by the outputs alone, for their biases.
    pub(super) weights: Array2<f64>,
    inputs: usize,
    adam: Adam,
}

/// A batch on its way through a network.
pub(super) struct Pass<'a> {
    inputs: &'a [Input],
    /// The softsign x / (1 + |x|) of each hidden unit, and a last column of ones.
    hidden: Array2<f64>,
    /// A row for each input.
    pub(super) outputs: Array2<f64>,
}

impl Network {
    /// Its outputs all start at `bias`.
    pub(super) fn new(
        [inputs, hidden, outputs]: [usize; 3],
        bias: f64,
        random: &mut Random,
    ) -> Self {
        let entry = |(row, column)| match (row <= inputs, column == hidden) {
            (true, false) => 2.0 * random.random::<f64>() - 1.0,
            (false, true) => bias,
            _ => 0.0,
        };
        let weights = Array2::from_shape_fn((inputs + 1 + outputs, hidden + 1), entry);
        Self { adam: Adam::new(weights.len()), weights, inputs }
    }

    fn output_layer(&self) -> ArrayView2<'_, f64> {
        self.weights.slice(s![self.inputs + 1.., ..])
    }

    pub(super) fn forward<'a>(&self, inputs: &'a [Input]) -> Pass<'a> {
        let width = self.weights.ncols();
        let mut hidden = Array2::zeros((inputs.len(), width));
        for (input, mut units) in inputs.iter().zip(hidden.rows_mut()) {
            units.assign(&self.weights.row(self.inputs));
            input.iter().for_each(|&(at, value)| units.scaled_add(value, &self.weights.row(at)));
            units.mapv_inplace(|x| x / (1.0 + x.abs()));
            units[width - 1] = 1.0;
        }
        let layer = self.output_layer();
        let output = |(input, output)| hidden.row(input).dot(&layer.row(output));
        Pass {
            inputs,
            outputs: Array2::from_shape_fn((inputs.len(), layer.nrows()), output),
            hidden,
        }
    }

    /// The gradient in the weights, given the gradient in the outputs of `pass`.
    pub(super) fn backward(&self, pass: &Pass, slopes: ArrayView2<f64>) -> Array2<f64> {
        let mut gradient = Array2::zeros(self.weights.dim());
        let (mut first, mut second): (ArrayViewMut2<f64>, _) =
            gradient.view_mut().split_at(Axis(0), self.inputs + 1);
        let (layer, mut inner) = (self.output_layer(), Array1::zeros(self.weights.ncols()));
        for ((input, units), slopes) in
            pass.inputs.iter().zip(pass.hidden.rows()).zip(slopes.rows())
        {
            inner.fill(0.0);
            for (output, &slope) in slopes.iter().enumerate() {
                second.row_mut(output).scaled_add(slope, &units);
                inner.scaled_add(slope, &layer.row(output));
            }
            // The softsign's derivative, which is also rightly 0 for the column of ones.
            inner.zip_mut_with(&units, |slope, unit| *slope *= (1.0 - unit.abs()).powi(2));
            for &(at, value) in input.iter().chain(&[(self.inputs, 1.0)]) {
                first.row_mut(at).scaled_add(value, &inner);
            }
        }
        gradient
    }

    pub(super) fn descend(&mut self, gradient: &Array2<f64>, step_size: f64) {
        if let (Some(weights), Some(gradient)) = (self.weights.as_slice_mut(), gradient.as_slice())
        {
            self.adam.descend(weights, gradient, step_size);
        }
    }
}
