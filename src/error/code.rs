//! The kinds of error that a program can branch on. `docs/api.md` lists them, and a test keeps the two alike.

use serde::{Deserialize, Serialize};

/// What kind of thing is wrong. A code keeps its name and meaning in later releases, which may add others.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum ErrorCode {
    /// A value of the wrong type, or out of its range.
    BadValue,
    /// A list or an array of the wrong length or shape.
    BadShape,
    /// Something that is needed was not given.
    Missing,
    /// Things were given that exclude each other.
    Conflict,
    /// An option or a field that does not exist.
    UnknownOption,
    /// A state, action, parameter, column, array or sheet that does not exist.
    UnknownName,
    /// A name or a row that is given twice.
    Duplicate,
    /// Numbers that are no distribution.
    BadProbabilities,
    /// Counts or bounds that cannot hold.
    BadEvidence,
    /// A policy or a plan that does not fit the model.
    BadPolicy,
    /// A formula that cannot be read or computed.
    BadFormula,
    /// A name in a formula that nothing defines.
    UndefinedName,
    /// A file that is empty, damaged or in no known format.
    Unreadable,
    /// Text that is not JSON.
    BadJson,
    /// A line of a table that cannot be read.
    BadRow,
    /// Steps of a log that do not form episodes.
    BadLog,
    /// A file from a later release.
    NewerVersion,
    /// An input with several readings, among which an option must choose.
    Ambiguous,
    /// A file that holds no discount, when none was given.
    MissingDiscount,
    /// An objective that the method cannot work with.
    UnsuitedObjective,
    /// A model or a state that lacks what the method needs.
    UnsuitedModel,
    /// A method that needs a discount below 1.
    NeedsDiscount,
    /// A total that needs a horizon, or a discount below 1.
    NeedsHorizon,
    /// A method that needs a model with counts.
    NeedsCounts,
    /// Episodes that can go on for ever, and leave no finite value to work with.
    Endless,
    /// A state that formulas were not expanded to at that time.
    NotExpanded,
    /// A size past a stated limit.
    TooLarge,
    /// Too little memory is left.
    OutOfMemory,
    /// A call that cannot be made in that way or at that time, or a mistyped command.
    Misuse,
    /// Any other failure, such as a file that the command cannot write.
    Failed,
}
