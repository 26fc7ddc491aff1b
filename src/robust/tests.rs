//! A set that differs from row to row, against answers worked by hand.

use std::sync::Arc;

use serde_json::json;

use super::distance::distances;
use super::{Ambiguity, AmbiguitySet, BoundSet, Robust};
use crate::error::Result;
use crate::mdp::Model;
use crate::solve::Solver;

/// L1 balls with the given radius for each choice.
struct Uneven(bool, Vec<f64>);

impl AmbiguitySet for Uneven {
    fn bind(&self, _: &Model) -> Result<BoundSet> {
        let (distance, radii) = ((distances()[0].build)(), self.1.clone());
        Ok(BoundSet { distance, shared: self.0, radii, basis: None })
    }
}

#[test]
fn each_row_has_its_own_radius() {
    // In both states, action a costs 1 with chance 0.2, and action b with chance 0.3.
    let rows = ["s", "t"].map(|state| {
        format!(
            "{state},a,end,0.8,0\n{state},a,end,0.2,1\n{state},b,end,0.7,0\n{state},b,end,0.3,1"
        )
    });
    let csv = format!("from,action,to,probability,cost\n{}", rows.join("\n"));
    let model = Model::from_csv(&csv, &json!({ "discount": 0.9 })).unwrap();
    // An L1 radius r moves a mass of r / 2. A shared ball raises a to b, and then both together.
    for (set, expected) in [
        (Uneven(false, vec![0.8, 0.1, 0.0, 1.0]), [0.35, 0.2]),
        (Uneven(true, vec![0.6, 0.6, 0.0, 0.0]), [0.4, 0.2]),
    ] {
        let ambiguity = Ambiguity::new(&Robust { set: Arc::new(set), tau: 0.0 }, &model).unwrap();
        let mut solver = Solver::against(&model, Box::new(ambiguity));
        solver.optimise(1e-10, &mut |_| {});
        for (state, expected) in ["s", "t"].into_iter().zip(expected) {
            let found = solver.values()[model.find_state(state).unwrap()];
            assert!((found - expected).abs() < 1e-9, "{state}: {found} is not {expected}");
        }
    }
}
