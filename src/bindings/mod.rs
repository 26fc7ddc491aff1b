//! The core in other languages. Each binding converts its arguments, calls, and converts back.

mod wasm;
