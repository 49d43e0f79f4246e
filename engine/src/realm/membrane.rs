//! Moving the membrane, and refining and coarsening to match.

use loci_lod::{Atlas, Detail, Membrane, Observer};
use loci_rules::{Location, SettlementId, ThingId};

use super::Realm;
use crate::events::EventKind;

impl Realm {
    /// Changes who is watching, and refines and coarsens to match.
    pub(crate) fn move_membrane(&mut self, change: impl FnOnce(&mut Membrane, &Atlas)) {
        let (world, was_within_budget) = (self.world.clone(), self.membrane.over_budget.is_none());
        let (atlas, settings) = (&world.atlas, &world.membrane);
        change(&mut self.membrane, atlas);
        self.membrane.survey(atlas, settings, self.now);
        if self.membrane.needs_counting(settings) {
            self.count_heads();
        }
        self.membrane.shed(atlas, settings);
        if let Some((actors, budget)) = self.membrane.over_budget.zip(settings.budget).filter(|_| was_within_budget) {
            self.announce(SettlementId(0), EventKind::OverBudget { actors, budget });
        }
        let changes = self.membrane.reshape(atlas);
        let mut by_shard = changes.clone();
        by_shard.sort_unstable();
        for areas in by_shard.chunk_by(|a, b| a.0.home() == b.0.home()) {
            self.with_shard(areas[0].0.home(), |shard, cx, work| shard.reshape(cx, areas, work));
        }
        for (area, expanded) in changes {
            self.announce(area.home(), if expanded { EventKind::Refined(area) } else { EventKind::Coarsened(area) });
        }
        debug_assert!(by_shard.is_empty() || self.ledger_balances());
    }

    /// Tells the membrane how many actors there are, where that may have changed.
    fn count_heads(&mut self) {
        self.settle_watched(None);
        while let Some(id) = self.uncounted.pop() {
            self.membrane.forget_counts_in(id);
        }
        for area in self.membrane.take_uncounted() {
            self.settle_shard(area.home());
            self.membrane.count(area, self.shards[area.home().index()].state.head_count(&self.world, area));
        }
    }

    /// Only what follows the observers may fold or fall dormant.
    pub(crate) fn set_detail(&mut self, detail: Detail) {
        if (detail == Detail::Auto) != (self.membrane.detail == Detail::Auto) {
            self.allow_rest(detail == Detail::Auto);
        }
        self.move_membrane(|membrane, _| membrane.detail = detail);
    }

    /// Whether clutter may fold, and settlements fall dormant.
    pub(crate) fn allow_rest(&mut self, allowed: bool) {
        self.settle(None);
        for id in self.settlements() {
            self.with_shard(id, |shard, cx, work| shard.allow_rest(cx, allowed, work));
        }
    }

    pub(crate) fn observe(&mut self, area: ThingId, at: Location, radius_tiles: u32) {
        let observer = Observer::new(&self.world.atlas, &self.world.membrane, area, (at, radius_tiles), self.now);
        self.move_membrane(|membrane, atlas| membrane.enter(atlas, observer));
    }
}
