//! Everything that can be chosen, with its parameters. The page builds its controls from this, and
//! the build generates the API's option types from it.

use serde::Serialize;

use crate::settings::{Entry, Registered};
use crate::{analysis, examples, io, landscape, learn, mdp, objective, solve};

#[derive(Serialize)]
#[cfg_attr(feature = "wasm", derive(tsify::Tsify))]
pub(crate) struct Catalogue {
    objectives: Vec<Entry>,
    algorithms: Vec<Entry>,
    examples: Vec<Entry>,
    /// For each kind of objective, the algorithms that take it. The first is the one to offer.
    suited: Vec<(&'static str, Vec<&'static str>)>,
    /// The options of each method that takes some.
    methods: Vec<Entry>,
}

fn suited(entry: &Entry) -> Option<(&'static str, Vec<&'static str>)> {
    let objective = objective::Objective::new(&entry.suggestion("kind")).ok()?;
    Some((entry.name, learn::suited_to(&objective)))
}

pub(crate) fn catalogue() -> Catalogue {
    fn entries<Build>(registry: &[Registered<Build>]) -> Vec<Entry> {
        registry.iter().map(|member| member.entry.clone()).collect()
    }
    Catalogue {
        objectives: entries(&objective::OBJECTIVES),
        algorithms: entries(&learn::ALGORITHMS),
        examples: entries(&examples::EXAMPLES),
        suited: objective::OBJECTIVES.iter().filter_map(|member| suited(&member.entry)).collect(),
        methods: vec![
            io::import_options(),
            solve::solve_options(),
            landscape::landscape_options(),
            mdp::simulate_options(),
            analysis::certify_options(),
            learn::estimate_options(),
            analysis::trap_options(),
        ],
    }
}
