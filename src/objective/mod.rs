//! What is minimised, chosen by `kind` from the registered objectives.

mod constructors;

use std::sync::{Arc, LazyLock};

use serde::Serialize;
use serde_json::Value;

pub use self::constructors::Distance;
use crate::adversary::Adversary;
use crate::error::{Error, Result};
use crate::mdp::Model;
use crate::risk::{self, Measure, Risk, RiskAdversary};
use crate::robust::{self, Ambiguity, Robust};
use crate::settings::{self, Registered, Settings};

/// What is minimised: a nested risk measure, such as [`Objective::cvar`], or the expected cost under
/// the worst of a set of models, [`Objective::robust`].
#[derive(Clone)]
pub struct Objective {
    kind: Kind,
    description: Arc<Value>,
}

#[derive(Clone)]
pub(crate) enum Kind {
    Risk(Arc<dyn Measure>),
    Robust(Robust),
}

/// What an objective can do. The page offers a view to every objective that can do what it needs.
#[derive(Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub(crate) enum Capability {
    /// It has a risk measure, which also applies to a single distribution.
    Measure,
    /// Its adversary chooses a kernel from an ambiguity set.
    Kernel,
    /// It takes `tau`, a weight on the policy's entropy.
    Entropy,
}

type Build = Box<dyn Fn(&Settings) -> Result<Kind> + Send + Sync>;

pub(crate) static OBJECTIVES: LazyLock<Vec<Registered<Build>>> = LazyLock::new(|| {
    fn as_objective<Part: 'static>(
        Registered { entry, build }: Registered<fn(&Settings) -> Result<Part>>,
        kind: fn(Part) -> Kind,
    ) -> Registered<Build> {
        Registered { entry, build: Box::new(move |settings| build(settings).map(kind)) }
    }
    let measures = risk::measures().into_iter().map(|each| as_objective(each, Kind::Risk));
    measures
        .chain(robust::sets().into_iter().map(|each| as_objective(each, Kind::Robust)))
        .collect()
});

impl Objective {
    /// Reads an objective from JSON: its `kind`, and that kind's parameters as in the JavaScript API.
    ///
    /// # Errors
    ///
    /// [`Error::Argument`](crate::Error::Argument) for an unknown kind, or a parameter that is unknown,
    /// missing or out of range.
    ///
    /// # Examples
    ///
    /// ```
    /// # use riskgrad::*;
    /// let cvar = Objective::new(&json!({ "kind": "cvar", "alpha": 0.25 }))?;
    /// # Ok::<(), Error>(())
    /// ```
    pub fn new(description: &Value) -> Result<Self> {
        if !description.is_object() {
            let example = r#"an object such as {"kind":"cvar","alpha":0.5}"#;
            return Err(settings::mismatch("objective", example, description));
        }
        let (member, settings) = settings::select(&OBJECTIVES, "kind", description)?;
        Ok(Self { kind: (member.build)(&settings)?, description: Arc::new(description.clone()) })
    }

    /// One of the numbers that the objective was described with.
    pub(crate) fn number(&self, name: &str) -> Option<f64> {
        self.description[name].as_f64()
    }

    /// The error for `user`, which was given this objective but needs what is `wanted`.
    pub(crate) fn unsuited(&self, user: &str, wanted: &str) -> Error {
        let kind = &self.description["kind"];
        Error::Argument(format!("{user} cannot work with the kind {kind}: choose {wanted}"))
    }

    /// The risk measure, for `user`, which works with no other kind of objective.
    pub(crate) fn measure(&self, user: &str) -> Result<&Arc<dyn Measure>> {
        match &self.kind {
            Kind::Risk(measure) => Ok(measure),
            Kind::Robust(_) => Err(self.unsuited(user, r#"a risk measure, such as "cvar""#)),
        }
    }

    /// The ambiguity set, for `user`, which works with no other kind of objective.
    pub(crate) fn ambiguity(&self, user: &str) -> Result<&Robust> {
        match &self.kind {
            Kind::Robust(robust) => Ok(robust),
            Kind::Risk(_) => Err(self.unsuited(user, r#"the kind "robust""#)),
        }
    }

    pub(crate) fn capabilities(&self) -> Vec<Capability> {
        let mut capabilities = vec![match self.kind {
            Kind::Risk(_) => Capability::Measure,
            Kind::Robust(_) => Capability::Kernel,
        }];
        capabilities.extend(self.with("tau", 0.0).is_ok().then_some(Capability::Entropy));
        capabilities
    }

    pub(crate) fn is_robust(&self) -> bool {
        matches!(self.kind, Kind::Robust(_))
    }

    /// α, if the objective is a CVaR or the mean.
    pub(crate) fn tail_mass(&self) -> Option<f64> {
        self.measure("").ok()?.tail_mass()
    }

    /// τ, the weight on entropy.
    pub(crate) fn tau(&self) -> f64 {
        self.number("tau").unwrap_or(0.0)
    }

    pub(crate) fn adversary(&self, model: &Model) -> Result<Box<dyn Adversary>> {
        Ok(match &self.kind {
            Kind::Risk(measure) => Box::new(RiskAdversary::new(measure.clone())),
            Kind::Robust(robust) => Box::new(Ambiguity::new(robust, model)?),
        })
    }
}

/// The risk of one distribution, which has each of `costs` with the matching one of `probabilities`.
///
/// # Errors
///
/// [`Error::Argument`](crate::Error::Argument) if `objective` is not a risk measure, the lengths differ,
/// the probabilities are no distribution, or a cost is out of range.
///
/// # Examples
///
/// ```
/// # use riskgrad::*;
/// assert_eq!(risk(&Objective::cvar(0.5)?, &[0.75, 0.25], &[0.0, 1.0])?.value, 0.5);
/// # Ok::<(), Error>(())
/// ```
pub fn risk(objective: &Objective, probabilities: &[f64], costs: &[f64]) -> Result<Risk> {
    if probabilities.len() != costs.len() {
        let (left, right) = (probabilities.len(), costs.len());
        let message = format!("probabilities has {left} entries, but costs has {right}");
        return Err(Error::Argument(message));
    }
    Risk::of(objective.measure("risk")?.as_ref(), probabilities, costs)
}
