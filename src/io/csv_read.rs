//! A model from CSV, one outcome to a row. A row without `action` and `to` declares a state.

use serde_json::Value;

use super::csv_choice::ModelChoice;
use super::csv_header::Layout;
use super::csv_table::Table;
use super::formats::Format;
use super::{
    Import, ImportOptions, ImportSettings, REPORT_EVERY, Report, accept, csv_header, csv_rows,
    import_options, read_options,
};
use crate::error::{Error, Result};
use crate::limits;
use crate::mdp::{Model, to_shares};
use crate::settings::{Domain, Entry, mismatch, settings};

/// CSV has no signature, so it takes whatever no other format recognises.
pub(super) const FORMAT: Format = Format {
    name: "csv",
    is_table: true,
    recognises: |_| true,
    read: |text, options, report| Model::read_table(text, Layout::Outcomes, options, report),
};

settings! {
    struct CsvSettings for ImportOptions {
        import: ImportSettings = ImportSettings::parameters(),
        /// Which model to read, from a file that holds several under this column.
        idoutcome: Option<Value> = Domain::data("string | number").optional() => idoutcome(&str),
    }
}

pub(crate) fn csv_options() -> Entry {
    Entry { name: "csv", parameters: CsvSettings::parameters(), ..import_options() }
}

impl Model {
    /// Reads CSV `text` that has an outcome in each row. Rewards become negative costs. `options` are
    /// [`ImportOptions`](crate::ImportOptions), or the same as JSON.
    ///
    /// # Errors
    ///
    /// [`Error::Format`](crate::Error::Format) if the text cannot be read, [`Error::Model`](crate::Error::Model)
    /// if the model breaks the rules, and [`Error::Limit`](crate::Error::Limit) if it is too large.
    /// [`Error::Argument`](crate::Error::Argument) for a bad option, and
    /// [`Error::Ambiguous`](crate::Error::Ambiguous) if the file holds several models and none is chosen.
    ///
    /// # Examples
    ///
    /// ```
    /// # use riskgrad::*;
    /// let text = "from,action,to,probability,cost\nroad,walk,home,1,3";
    /// let model = Model::from_csv(text, &ImportOptions::new(0.9).start("road"))?;
    /// assert_eq!(model.actions(), ["walk"]);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn from_csv(text: &str, options: &Value) -> Result<Self> {
        Ok(Self::read_table(text, Layout::Outcomes, options, &mut |_| {})?.model)
    }

    pub(super) fn read_table(
        text: &str,
        layout: Layout,
        options: &Value,
        report: Report,
    ) -> Result<Import> {
        let text = accept(text)?;
        // A file of another kind should not first be asked for a discount.
        let (header, reader) = csv_header::find(text, layout)?;
        let CsvSettings { import: settings, idoutcome } = read_options(&csv_options(), options)?;
        let wanted = match idoutcome {
            None => None,
            Some(Value::String(id)) => Some(id),
            Some(Value::Number(id)) => Some(id.to_string()),
            Some(other) => return Err(mismatch("idoutcome", "a name or a number", &other)),
        };
        let mut table = Table::new(header, ModelChoice::new(wanted));
        // Growing by doubling would leave behind as much memory again.
        let lines = csv_rows::count(text, b'\n') + 1;
        table.outcomes.reserve_exact(lines.min(limits::OUTCOMES.allowed()));
        let at_line = |offset: usize, cause| {
            Error::Format(format!("line {}: {cause}", line_at(text, offset)))
        };
        let mut count = 0;
        csv_rows::for_each(text, reader, table.header.separator, &mut |row| {
            if count % REPORT_EVERY == 0 {
                report(row.offset as f64 / text.len() as f64);
                limits::OUTCOMES.check(&[table.outcomes.len()])?;
                limits::STATES.check(&[table.states.len()])?;
            }
            count += 1;
            table.read_row(row).map_err(|cause| at_line(row.offset, cause))
        })?;
        table.settle_doubts().map_err(|(offset, cause)| at_line(offset, cause))?;
        let rewards = table.header.rewards;
        let mut model = table.into_builder(settings.discount, |offset| line_at(text, offset))?;
        let listed = model.states.len();
        settings.apply(&mut model, listed)?;
        if layout == Layout::Log && settings.start.is_none() {
            // No episode of the log began in a state that was never left.
            model.start.fill(0.0);
            model.outcomes.iter().for_each(|step| model.start[step.from as usize] = 1.0);
            to_shares(&mut model.start);
        }
        Ok(Import::table(model.build()?, rewards, false))
    }
}

/// The line of the first row at or after `offset`, whichever line ending the file uses.
pub(super) fn line_at(text: &str, offset: usize) -> usize {
    let bytes = text.as_bytes();
    let blank = bytes[offset..].iter().take_while(|byte| b"\r\n".contains(byte)).count();
    let count = |ending: u8| bytes[..offset + blank].iter().filter(|&&byte| byte == ending).count();
    1 + count(b'\n').max(count(b'\r'))
}
