//! Exact values, gradients and optima for risk-averse and robust Markov decision processes, and the policy
//! gradient methods that descend them.
//!
//! Costs are minimised. Objectives and options are JSON values with the same fields as in the
//! JavaScript API, so one reference covers both.
//!
//! ```
//! use riskgrad::{Model, Objective, json};
//!
//! let bandit = Model::example("bandit", &json!({}))?;
//! let cvar = Objective::new(&json!({ "kind": "cvar", "alpha": 0.5 }))?;
//!
//! let optimum = bandit.solve(&cvar, &json!({}))?;
//! assert!((optimum.value - 0.36).abs() < 1e-9);
//!
//! // From the uniform policy, descent falls into the other minimum.
//! let mut run = bandit.train(&cvar, &json!({ "algorithm": "projected-gradient" }))?;
//! assert!((run.step(100)?.value - 0.45).abs() < 1e-9);
//! # Ok::<(), riskgrad::Error>(())
//! ```

// Much of the crate is there for the page, and only the bindings call it.
#![cfg_attr(not(feature = "wasm"), allow(dead_code, unused_imports))]

// From the bottom layer up: a module imports only those above it in this list.
mod error;

mod arrays;
mod limits;
mod settings;

mod mdp;

mod adversary;

mod risk;
mod robust;

mod objective;

mod linear;

mod solve;

mod landscape;

mod learn;

mod analysis;

mod views;

mod examples;
mod io;

mod catalogue;

// The bindings are public only so that their tests can call them.
#[doc(hidden)]
pub mod bindings;

pub use analysis::{Cause, Certificate, CertifyOptions, Diagnosis, Kink, Trap, TrapOptions, Traps};
pub use arrays::{Matrix, Vector};
pub use error::{Error, Fault, Result};
pub use io::ImportOptions;
pub use landscape::{Landscape, LandscapeOptions};
pub use learn::{
    AlgorithmName as Algorithm, Errors, Escape, Estimate, EstimateOptions, Estimator, Game,
    LossKernel, NetworkFeatures, Optimizer, Progress, Run, TrainOptions,
};
pub use mdp::{Model, Policy, SimulateOptions, Simulation};
pub use objective::{Objective, risk};
pub use risk::Risk;
pub use robust::Rectangularity;
pub use serde_json::json;
pub use solve::{Evaluation, Solution, SolveOptions};
