//! The actors that play a part in any plot, and so cannot be cast for another.

use std::collections::BTreeSet;

use loci_rules::ThingId;

use super::state::PlotState;

/// Each with its plot. One that is taking a step is left out meanwhile, since its cast is changing.
#[derive(Clone, Debug, Default)]
pub struct Playing(BTreeSet<(ThingId, usize)>);

impl Playing {
    pub fn add(&mut self, plot: usize, progress: &PlotState) {
        self.0.extend(progress.actors().map(|actor| (actor, plot)));
    }

    pub fn leave_out(&mut self, plot: usize, progress: &PlotState) {
        progress.actors().for_each(|actor| _ = self.0.remove(&(actor, plot)));
    }

    pub fn includes(&self, actor: ThingId) -> bool {
        self.0.range((actor, 0)..=(actor, usize::MAX)).next().is_some()
    }
}
