//! Bindings for the views that solve or sample many times.

use wasm_bindgen::prelude::*;

use super::convert::{Returned, argument, objective_from, options_from, policy_from, send};
use super::model::RawModel;
use crate::analysis::Sweeper;

#[wasm_bindgen]
impl RawModel {
    #[wasm_bindgen(unchecked_return_type = "Price")]
    pub fn price(&self, objective: &str) -> Returned {
        send(&self.ready()?.price(&objective_from(objective)?)?)
    }

    #[wasm_bindgen(unchecked_return_type = "Estimates")]
    pub fn estimates(&self, objective: &str, policy: &str, options: &str) -> Returned {
        let (objective, policy) = (objective_from(objective)?, policy_from(policy)?);
        send(&self.ready()?.estimates(&objective, (&policy).into(), &options_from(options)?)?)
    }

    #[wasm_bindgen(unchecked_return_type = "Histogram")]
    pub fn histogram(&self, objective: &str, policy: &str, options: &str) -> Returned {
        let (objective, policy) = (objective_from(objective)?, policy_from(policy)?);
        send(&self.ready()?.histogram(&objective, (&policy).into(), &options_from(options)?)?)
    }

    pub fn sweep(&self, objective: &str, options: &str) -> Returned<RawSweep> {
        let (objective, options) = (objective_from(objective)?, argument("options", options)?);
        Ok(RawSweep(Sweeper::new(self.ready()?, &objective, options)))
    }
}

#[wasm_bindgen]
pub struct RawSweep(Sweeper);

#[wasm_bindgen]
impl RawSweep {
    /// Returns whether there are more steps to take.
    pub fn step(&mut self) -> Returned<bool> {
        Ok(self.0.step()?)
    }

    #[wasm_bindgen(unchecked_return_type = "Sweep")]
    pub fn found(&self) -> Returned {
        send(&self.0.found)
    }
}
