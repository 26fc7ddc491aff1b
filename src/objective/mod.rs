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
use crate::robust::{self, Ambiguity, Confidence, Robust};
use crate::settings::{self, Domain, Registered, Settings, settings};

/// What is minimised: a nested risk measure, such as [`Objective::cvar`], the same measure
/// [of the total](Objective::of_total), or the expected cost under the worst of a set of models, [`Objective::robust`].
#[derive(Clone)]
pub struct Objective {
    kind: Kind,
    description: Arc<Value>,
}

#[derive(Clone)]
pub(crate) enum Kind {
    /// The measure is applied at every step.
    Risk(Arc<dyn Measure>),
    /// The measure is applied once, to an episode's total.
    Total(Arc<dyn Measure>),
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
    /// It reads the bounds on the model's outcomes.
    Bounds,
    /// It reads the model's counts, and its value is a guarantee.
    Counts,
    /// It is applied at every step, so it has a Bellman equation and an adversary in each state.
    Step,
    /// It is applied to the total of a whole episode.
    Total,
    /// `solve` finds its optimum.
    Optimum,
}

/// The kinds whose total `solve` minimises.
pub(crate) const SOLVED_TOTALS: [&str; 7] =
    ["cvar", "mean-cvar", "var", "evar", "entropic", "mean", "worst-case"];

settings! {
    struct Scope(domain: crate::settings::Parameter) {
        /// What the measure is applied to: each step, which is the nested risk, or the episode's total.
        of: Option<String> = domain,
    }
}

const EACH_STEP: &str = r#"a measure of each step, such as "cvar" with of: "step""#;

type Build = Box<dyn Fn(&Settings) -> Result<Kind> + Send + Sync>;

pub(crate) static OBJECTIVES: LazyLock<Vec<Registered<Build>>> = LazyLock::new(|| {
    let scoped = |Registered { mut entry, build }: risk::Registration, of| {
        entry.parameters.extend(Scope::parameters(of));
        let build: Build =
            Box::new(move |settings| match settings.read::<Scope>()?.of.as_deref() {
                Some("total") => build(settings).map(Kind::Total),
                _ => build(settings).map(Kind::Risk),
            });
        Registered { entry, build }
    };
    let either = |each| scoped(each, Domain::choice(["step", "total"]).optional());
    let only_total = |each| scoped(each, Domain::choice(["total"]).required("total"));
    let mut all: Vec<_> = risk::measures().into_iter().map(either).collect();
    all.extend(risk::total_measures().into_iter().map(only_total));
    for Registered { entry, build } in robust::sets() {
        let build: Build = Box::new(move |settings| build(settings).map(Kind::Robust));
        all.push(Registered { entry, build });
    }
    all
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
        let scope = if self.total().is_some() { " of the total" } else { "" };
        Error::Argument(format!("{user} cannot work with the kind {kind}{scope}: choose {wanted}"))
    }

    pub(crate) fn kind_name(&self) -> &str {
        self.description["kind"].as_str().unwrap_or_default()
    }

    /// The nested risk measure, for `user`, which works with no other kind of objective.
    pub(crate) fn measure(&self, user: &str) -> Result<&Arc<dyn Measure>> {
        match self.total() {
            Some(_) => Err(self.unsuited(user, EACH_STEP)),
            None => self.any_measure(user),
        }
    }

    /// The risk measure, if it is applied to the total.
    pub(crate) fn total(&self) -> Option<&Arc<dyn Measure>> {
        match &self.kind {
            Kind::Total(measure) => Some(measure),
            _ => None,
        }
    }

    /// The risk measure, whatever it is applied to.
    pub(crate) fn any_measure(&self, user: &str) -> Result<&Arc<dyn Measure>> {
        match &self.kind {
            Kind::Risk(measure) | Kind::Total(measure) => Ok(measure),
            Kind::Robust(_) => Err(self.unsuited(user, r#"a risk measure, such as "cvar""#)),
        }
    }

    /// The ambiguity set, for `user`, which works with no other kind of objective.
    pub(crate) fn ambiguity(&self, user: &str) -> Result<&Robust> {
        match &self.kind {
            Kind::Robust(robust) => Ok(robust),
            _ => Err(self.unsuited(user, r#"the kind "robust""#)),
        }
    }

    /// Its settings, if it is a guarantee.
    pub(crate) fn as_guarantee(&self) -> Option<&Confidence> {
        match &self.kind {
            Kind::Robust(robust) => robust.confidence(),
            _ => None,
        }
    }

    pub(crate) fn capabilities(&self) -> Vec<Capability> {
        let is_total = self.total().is_some();
        let all = [
            (Capability::Measure, !self.is_robust()),
            (Capability::Kernel, self.is_robust()),
            (Capability::Entropy, self.with("tau", 0.0).is_ok()),
            (Capability::Bounds, self.kind_name() == "interval"),
            (Capability::Counts, self.as_guarantee().is_some()),
            (Capability::Step, !is_total),
            (Capability::Total, is_total),
            (Capability::Optimum, !is_total || SOLVED_TOTALS.contains(&self.kind_name())),
        ];
        all.into_iter().filter_map(|(capability, has)| has.then_some(capability)).collect()
    }

    pub(crate) fn is_robust(&self) -> bool {
        matches!(self.kind, Kind::Robust(_))
    }

    /// α, if the objective is a nested CVaR or the mean.
    pub(crate) fn tail_mass(&self) -> Option<f64> {
        self.measure("").ok()?.tail_mass()
    }

    /// τ, the weight on entropy.
    pub(crate) fn tau(&self) -> f64 {
        self.number("tau").unwrap_or(0.0)
    }

    /// The model on which the adversary acts. Its outcomes may differ from those of `model`.
    pub(crate) fn prepare(&self, model: &Model) -> Result<Model> {
        match &self.kind {
            Kind::Robust(robust) => robust.prepare(model),
            _ => Ok(model.clone()),
        }
    }

    /// The same objective without an entropy term.
    pub(crate) fn without_entropy(&self) -> Self {
        self.with("tau", 0.0).unwrap_or_else(|_| self.clone())
    }

    /// The adversary on a model that has been [prepared](Self::prepare).
    pub(crate) fn adversary(&self, model: &Model) -> Result<Box<dyn Adversary>> {
        Ok(match &self.kind {
            Kind::Risk(measure) => Box::new(RiskAdversary::new(measure.clone())),
            Kind::Total(_) => return Err(self.unsuited("this analysis", EACH_STEP)),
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
    Risk::of(objective.any_measure("risk")?.as_ref(), probabilities, costs)
}
