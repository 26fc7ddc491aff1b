//! Everything that can be chosen, with its parameters. The page builds its controls from this, and
//! the build generates the API's option types from it.

use serde::Serialize;

use crate::objective::{Capability, Objective};
use crate::settings::{Entry, Registered};
use crate::{analysis, examples, io, landscape, learn, mdp, objective, problem, total};

#[derive(Serialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub(crate) struct Catalogue {
    objectives: Vec<Entry>,
    algorithms: Vec<Entry>,
    examples: Vec<Entry>,
    /// For each kind of objective, the algorithms that take it. The first is the one to offer.
    suited: Vec<(&'static str, Vec<&'static str>)>,
    /// The options of each method that takes some.
    methods: Vec<Entry>,
    /// For each kind of objective, what it can do.
    capabilities: Vec<(&'static str, Vec<Capability>)>,
    /// `suited` and `capabilities` for each kind that can be applied to the total, when it is.
    totals: Vec<(&'static str, Vec<&'static str>, Vec<Capability>)>,
    /// The methods that refuse a model with discount 1 or a horizon.
    needs_discount: Vec<&'static str>,
}

/// Each kind of objective, with the parameters that its controls start at.
fn objectives() -> impl Iterator<Item = (&'static str, Objective)> {
    objective::OBJECTIVES.iter().filter_map(|Registered { entry, .. }| {
        Some((entry.name, Objective::new(&entry.suggestion("kind")).ok()?))
    })
}

pub(crate) fn catalogue() -> Catalogue {
    fn entries<Build>(registry: &[Registered<Build>]) -> Vec<Entry> {
        registry.iter().map(|member| member.entry.clone()).collect()
    }
    Catalogue {
        objectives: entries(&objective::OBJECTIVES),
        algorithms: entries(&learn::ALGORITHMS),
        examples: entries(&examples::EXAMPLES),
        suited: objectives().map(|(kind, each)| (kind, learn::suited_to(&each))).collect(),
        methods: vec![
            io::import_options(),
            problem::solve_options(),
            total::distribution_options(),
            io::csv_options(),
            io::log_options(),
            io::arrays_options(),
            landscape::landscape_options(),
            mdp::simulate_options(),
            analysis::certify_options(),
            learn::estimate_options(),
            analysis::trap_options(),
        ],
        capabilities: objectives().map(|(kind, each)| (kind, each.capabilities())).collect(),
        totals: objectives()
            .filter_map(|(kind, each)| Some((kind, each.of_total().ok()?)))
            .map(|(kind, each)| (kind, learn::suited_to(&each), each.capabilities()))
            .collect(),
        needs_discount: analysis::NEED_DISCOUNT.into(),
    }
}

#[cfg(test)]
mod tests {
    use super::Capability::*;
    use super::*;

    #[test]
    fn every_objective_lists_what_it_can_do() {
        let Catalogue { objectives, capabilities, .. } = catalogue();
        assert_eq!(capabilities.len(), objectives.len());
        let of = |name| &capabilities.iter().find(|(kind, _)| *kind == name).unwrap().1;
        assert_eq!(of("cvar"), &[Measure, Step, Optimum]);
        assert_eq!(of("robust"), &[Kernel, Entropy, Step, Optimum]);
        assert_eq!(of("var"), &[Measure, Total, Optimum]);
    }
}
