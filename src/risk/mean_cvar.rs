//! Mean-CVaR: (1 − weight) · mean + weight · CVaR, which is spectral with two levels.

use std::sync::Arc;

use super::spectral::{Level, Spectral};
use super::{Registration, alpha_parameter};
use crate::settings::{Domain, Entry, Parameter};

pub(super) fn register() -> Registration {
    let entry = Entry {
        name: "mean-cvar",
        label: "Mean-CVaR",
        summary: "A blend of the mean and CVaR, so that every outcome keeps some weight.",
        parameters: vec![
            alpha_parameter(),
            Parameter::new("weight", Domain::FRACTION, "The weight on CVaR.")
                .label("Weight")
                .required(0.5),
        ],
    };
    Registration {
        entry,
        build: |settings| {
            let tail = Level { alpha: settings.number("alpha"), weight: settings.number("weight") };
            Ok(Arc::new(Spectral::new([tail, Level { alpha: 1.0, weight: 1.0 - tail.weight }])))
        },
    }
}
