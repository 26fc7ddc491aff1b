//! Everything that can be chosen, with its parameters. The page builds its controls from this, and
//! the build generates the API's option types from it.

use serde::Serialize;
use tsify::Tsify;

use crate::settings::{Entry, Registered};
use crate::{examples, io, learn, mdp, objective, solve};

#[derive(Serialize, Tsify)]
pub(crate) struct Catalogue {
    objectives: Vec<Entry>,
    algorithms: Vec<Entry>,
    examples: Vec<Entry>,
    /// The options of each method that takes some.
    methods: Vec<Entry>,
}

pub(crate) fn catalogue() -> Catalogue {
    fn entries<Build>(registry: &[Registered<Build>]) -> Vec<Entry> {
        registry.iter().map(|member| member.entry.clone()).collect()
    }
    Catalogue {
        objectives: entries(&objective::OBJECTIVES),
        algorithms: entries(&learn::ALGORITHMS),
        examples: entries(&examples::EXAMPLES),
        methods: vec![
            io::import_options(),
            solve::solve_options(),
            solve::landscape_options(),
            mdp::simulate_options(),
        ],
    }
}
