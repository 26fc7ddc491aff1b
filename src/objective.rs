//! What is minimised, chosen by `kind` from the registered objectives.

use std::sync::{Arc, LazyLock};

use serde_json::Value;

use crate::adversary::Adversary;
use crate::error::{Error, Result};
use crate::risk::{self, Measure, Risk, RiskAdversary};
use crate::settings::{self, Registered, Settings};

/// A nested risk measure, such as `{"kind": "cvar", "alpha": 0.25}`.
#[derive(Clone)]
pub struct Objective(Arc<dyn Measure>);

type Build = Box<dyn Fn(&Settings) -> Result<Objective> + Send + Sync>;

pub(crate) static OBJECTIVES: LazyLock<Vec<Registered<Build>>> = LazyLock::new(|| {
    let nest = |Registered { entry, build }: risk::Registration| {
        let build: Build = Box::new(move |settings| build(settings).map(Objective));
        Registered { entry, build }
    };
    risk::measures().into_iter().map(nest).collect()
});

impl Objective {
    pub fn new(description: &Value) -> Result<Self> {
        if !description.is_object() {
            let example = r#"an object such as {"kind":"cvar","alpha":0.5}"#;
            return Err(settings::mismatch("objective", example, description));
        }
        let (member, settings) = settings::select(&OBJECTIVES, "kind", description)?;
        (member.build)(&settings)
    }

    /// The risk measure, for `user`, which works with no other kind of objective.
    pub(crate) fn measure(&self, _user: &str) -> Result<&Arc<dyn Measure>> {
        Ok(&self.0)
    }

    pub(crate) fn adversary(&self) -> Box<dyn Adversary> {
        Box::new(RiskAdversary::new(self.0.clone()))
    }
}

/// The risk of one distribution of costs.
///
/// ```
/// use riskgrad::{Objective, json, risk};
///
/// let cvar = Objective::new(&json!({ "kind": "cvar", "alpha": 0.5 }))?;
/// assert_eq!(risk(&cvar, &[0.75, 0.25], &[0.0, 1.0])?.value, 0.5);
/// # Ok::<(), riskgrad::Error>(())
/// ```
pub fn risk(objective: &Objective, probabilities: &[f64], costs: &[f64]) -> Result<Risk> {
    if probabilities.len() != costs.len() {
        let (left, right) = (probabilities.len(), costs.len());
        let message = format!("probabilities has {left} entries, but costs has {right}");
        return Err(Error::Argument(message));
    }
    Risk::of(objective.measure("risk")?.as_ref(), probabilities, costs)
}
