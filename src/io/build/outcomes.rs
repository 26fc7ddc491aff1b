//! A model from a table that lists outcomes, with their probabilities, counts or bounds.

use foldhash::HashMap;

use super::episodes::Ending;
use super::listing::Listing;
use super::{ImportSettings, probabilities};
use crate::error::Result;
use crate::mdp::Builder;

impl Listing {
    pub(in crate::io) fn into_outcomes(mut self, settings: &ImportSettings) -> Result<Builder> {
        let listed = self.states.len();
        let entered: Vec<u32> =
            self.outcomes.iter().take(self.endings.len()).map(|each| each.to).collect();
        let mut declared = self.end_episodes();
        if self.has_probabilities {
            self.keep_ends_apart(&entered);
        }
        declared.extend(self.state_costs.keys());
        let mut model = self.into_builder(settings.discount());
        probabilities::tidy(&mut model);
        probabilities::note_terminal(&mut model, declared.into_iter());
        settings.apply(&mut model, listed)?;
        Ok(model)
    }

    /// Outcomes that `entered` different states stay apart as twins when they are led to the one end,
    /// since an L2 or L∞ ball around their sum is another set.
    fn keep_ends_apart(&mut self, entered: &[u32]) {
        let (mut twins, mut counts) = (HashMap::default(), HashMap::<_, u16>::default());
        for ((outcome, &state), &ending) in self.outcomes.iter_mut().zip(entered).zip(&self.endings)
        {
            if ending == Ending::Ended && outcome.to != state {
                let alike = (outcome.row(), outcome.cost.to_bits());
                outcome.twin = *twins.entry((alike, state, outcome.twin)).or_insert_with(|| {
                    let count = counts.entry(alike).or_default();
                    std::mem::replace(count, count.saturating_add(1))
                });
            }
        }
    }
}
