//! Ambiguity sets, one to a file.
