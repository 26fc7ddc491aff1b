//! Work that is done a piece at a time: runs and landscapes.

use serde_json::Value;
use wasm_bindgen::prelude::*;

use super::convert::{Returned, argument, send};
use super::memory;
use crate::landscape::Survey;
use crate::learn::Run;
use crate::limits;
use crate::settings::Domain;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(thread_local_v2, js_name = performance)]
    static CLOCK: web_sys::Performance;
}

/// Says whether there is time left. It bounds how much is done in one call, never what comes out.
fn time_left(milliseconds: f64) -> impl FnMut() -> bool {
    let now = || CLOCK.with(web_sys::Performance::now);
    let deadline = now() + milliseconds;
    move || milliseconds == f64::INFINITY || now() < deadline
}

#[wasm_bindgen]
pub struct RawRun(Run);

impl From<Run> for RawRun {
    fn from(run: Run) -> Self {
        Self(run)
    }
}

#[wasm_bindgen]
impl RawRun {
    /// Takes `count` iterations, or as many as fit in the time. Returns the iteration reached.
    pub fn advance(&mut self, count: &str, milliseconds: f64) -> Returned<usize> {
        let count: Value = argument("count", count)?;
        Domain::integer(0, limits::ITERATIONS.most).check("count", &count)?;
        memory::check_for(self.0.model())?;
        Ok(self.0.advance(count.as_f64().unwrap_or(0.0) as usize, &mut time_left(milliseconds))?)
    }

    #[wasm_bindgen(unchecked_return_type = "Progress")]
    pub fn progress(&mut self) -> Returned {
        send(&self.0.progress())
    }
}

#[wasm_bindgen]
pub struct RawSurvey(Survey);

impl From<Survey> for RawSurvey {
    fn from(survey: Survey) -> Self {
        Self(survey)
    }
}

#[wasm_bindgen]
impl RawSurvey {
    pub fn tiles(&self) -> usize {
        self.0.tiles()
    }

    pub fn tile(&mut self, tile: usize) -> Vec<f64> {
        self.0.tile(tile)
    }

    #[wasm_bindgen(unchecked_return_type = "Landscape")]
    pub fn assemble(&self, samples: &[f64]) -> Returned {
        send(&self.0.assemble(samples)?)
    }
}
