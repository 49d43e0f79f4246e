//! The actors that play a part on one stage, and so cannot be cast for another.

use std::collections::BTreeSet;

use loci_rules::ThingId;
use loci_rules::plot::InstanceId;

/// Each with its instance. One that is taking a step is left out meanwhile, since its cast is changing.
#[derive(Clone, Debug, Default)]
pub struct Playing(BTreeSet<(ThingId, InstanceId)>);

impl Playing {
    pub fn add(&mut self, id: InstanceId, actors: impl Iterator<Item = ThingId>) {
        self.0.extend(actors.map(|actor| (actor, id)));
    }

    pub fn leave_out(&mut self, id: InstanceId, actors: impl Iterator<Item = ThingId>) {
        actors.for_each(|actor| _ = self.0.remove(&(actor, id)));
    }

    pub fn includes(&self, actor: ThingId) -> bool {
        self.0.range((actor, InstanceId::FIRST)..).next().is_some_and(|&(other, _)| other == actor)
    }

    /// In order.
    pub fn actors(&self) -> impl Iterator<Item = ThingId> {
        self.0.iter().map(|&(actor, _)| actor)
    }
}
