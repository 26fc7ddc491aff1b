//! Bindings for the views of robust objectives.
