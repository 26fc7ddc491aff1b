//! Which variable to blame when a system outgrows a limit.

use super::compile::Compiled;
use super::program::fault_in;
use crate::error::Fault;
use crate::limits::Limit;

/// The values that a part of the state has had.
#[derive(Clone)]
struct Extent {
    least: i64,
    most: i64,
    /// How often it went beyond all its earlier values. One that runs away never stops doing so.
    records: usize,
}

pub(super) struct Growth {
    extents: Vec<Extent>,
    /// The part of the action or the noise with the most values in one state: its field, its name
    /// and that number.
    widest: (&'static str, String, usize),
}

impl Growth {
    pub(super) fn new(variables: usize) -> Self {
        let unseen = Extent { least: i64::MAX, most: i64::MIN, records: 0 };
        Self { extents: vec![unseen; variables], widest: ("", String::new(), 0) }
    }

    pub(super) fn note_state(&mut self, values: &[i64]) {
        for (extent, &value) in self.extents.iter_mut().zip(values) {
            extent.records += usize::from(value < extent.least || value > extent.most);
            (extent.least, extent.most) = (extent.least.min(value), extent.most.max(value));
        }
    }

    pub(super) fn note_values(&mut self, field: &'static str, name: &str, count: usize) {
        if count > self.widest.2 {
            self.widest = (field, name.into(), count);
        }
    }

    pub(super) fn refusal(&self, system: &Compiled, limit: &Limit) -> Box<Fault> {
        let excess =
            format!("there are too many {}, and the limit is {}", limit.what, limit.allowed());
        let pairs = system.variables.iter().zip(&self.extents);
        let runaway = pairs.max_by_key(|(_, extent)| extent.records);
        let (field, name, count) = &self.widest;
        // A state that runs away often takes the range of an action with it, so it is blamed first.
        match runaway.filter(|(_, extent)| 20 * extent.records > *count && extent.records > 1) {
            Some((variable, Extent { least, most, .. })) => {
                let cause = format!(
                    "{} ran from {least} to {most}, so {excess}; bound it with min or max, an \
                     end or a short horizon",
                    variable.name,
                );
                variable.next.source.fault(variable.next.span, &cause).into()
            }
            None if *count < 2 => fault_in("start", &excess).into(),
            None => {
                let cause = format!("{name} has {count} values in one state, so {excess}");
                fault_in(&format!("{field}.{name}"), &cause).into()
            }
        }
    }
}
