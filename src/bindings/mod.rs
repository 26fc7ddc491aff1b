//! The core in other languages. Each binding converts its arguments, calls, and converts back.

#[cfg(feature = "wasm")]
pub mod wasm;
