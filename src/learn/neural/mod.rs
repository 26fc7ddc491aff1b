//! Algorithms 3 and 4 of Huang et al.

use super::Algorithm;

pub(super) fn algorithms() -> Vec<Algorithm> {
    vec![]
}
