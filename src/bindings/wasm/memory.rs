//! Running out of memory as an ordinary error.
//!
//! A failed allocation would abort the module. So before each computation, its binding tries to
//! allocate a generous estimate of what it will need, and throws if that fails.

use wasm_bindgen::prelude::*;

use super::convert::Returned;
use crate::error::{Error, Result};
use crate::mdp::Model;

/// While the memory would stay below this, nothing is checked, since checking makes it grow.
const SURELY_AVAILABLE: f64 = 2e9;

/// Throws unless `bytes` more can be allocated.
#[wasm_bindgen]
pub fn reserve(bytes: f64) -> Returned<()> {
    Ok(check(bytes)?)
}

pub(super) fn check(bytes: f64) -> Result<()> {
    #[cfg(target_arch = "wasm32")]
    let in_use = core::arch::wasm32::memory_size(0) as f64 * 65536.0;
    #[cfg(not(target_arch = "wasm32"))]
    let in_use = 0.0;
    let mut probe = Vec::<u8>::new();
    if in_use + bytes < SURELY_AVAILABLE || probe.try_reserve_exact(bytes as usize).is_ok() {
        std::hint::black_box(probe);
        return Ok(());
    }
    Err(Error::Limit(message!(
        OutOfMemory,
        "out of memory: this needs about {megabytes} MB more; call dispose() on models and runs that \
         are no longer needed",
        megabytes = (bytes / 1e6).ceil()
    )))
}

/// Checks that there is room to evaluate, solve or train on `model`.
pub(super) fn check_for(model: &Model) -> Result<()> {
    let (states, actions) = (model.states.len() as f64, model.actions.len() as f64);
    let periods = model.horizon().unwrap_or(0) as f64;
    check(1e6 + 100.0 * model.to.len() as f64 + states * (300.0 + 32.0 * (actions + periods)))
}
