//! A saved experiment. The lab reads these itself, so the core only tells them from models.

use super::formats::{Format, after, starts_as_json, values_of};
use super::json::MODEL_FORMAT;

pub(super) const FORMAT: Format = Format {
    name: "experiment",
    is_table: false,
    recognises: |text| {
        starts_as_json(text)
            && values_of(text, "\"format\"")
                .any(|value| after(value, "\"riskgrad-experiment\"").is_some())
    },
    // The model reader refuses it, and says which format it found.
    read: MODEL_FORMAT.read,
};
