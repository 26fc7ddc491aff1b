//! Questions about a policy or about descent: how far it is from optimal, why it stopped, where it
//! ends, and whether someone else's gradient is right.

mod certificate;
mod diagnosis;
mod gradient_check;
mod guarantee;
mod path;
mod traps;

pub use certificate::Certificate;
pub(crate) use certificate::certify_options;
pub use diagnosis::{Cause, Diagnosis};
pub(crate) use traps::trap_options;
pub use traps::{Trap, Traps};
