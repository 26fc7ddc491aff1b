//! Bindings for certificates and gradient estimates.
