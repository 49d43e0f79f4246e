//! Founding the instances that stand at sites, and giving each family to a shard once it keeps to that settlement.

use loci_rules::plot::InstanceId;
use loci_rules::{KindId, SettlementId, ThingId};

use super::Meetings;
use super::view::RealmView;
use crate::plots::outlook::has_lost_site;
use crate::plots::reach::keeps_to;
use crate::plots::stage::{Bounds, PlotView, Stage};
use crate::plots::state::PlotState;
use crate::realm::Realm;

impl Meetings {
    /// Starts each plot wherever the realm does not have it yet, and gives the shards what is theirs. They must have none.
    pub fn found_the_rest(&mut self, realm: &mut Realm) {
        let (world, now) = (realm.world.clone(), realm.now);
        for (index, plot) in world.rules.repertoire.plots.iter().enumerate() {
            let sites = plot.each.as_ref().map(|sites| sites_in(realm, &world.rules.kind(sites.kind).family));
            for (site, settlement) in sites.unwrap_or(vec![(ThingId::NONE, SettlementId(0))]) {
                let (id, (mut stage, plots)) = (InstanceId::standing_at(index, site), self.stage(realm));
                if plots.get(id).is_none() {
                    stage.admit(plots, id, PlotState::founded(plot, site, settlement, now));
                }
            }
        }
        for family in self.lookout.under_review.clone() {
            self.hand_down(realm, family);
        }
        self.publish_cast(realm);
    }

    /// At a round of news, once all steps have been taken: ends the families whose site is gone, and has the rest follow
    /// theirs. True if that has changed anything.
    pub(super) fn review(&mut self, realm: &mut Realm) -> bool {
        let (world, mut has_changed) = (realm.world.clone(), false);
        for family in self.lookout.under_review.clone() {
            let settlement = realm.settlement_of(family.site);
            let is_superseded = realm.shards.shell(settlement).plots.all().is_some_and(|it| it.get(family).is_some());
            if is_superseded || has_lost_site(&RealmView::new(realm, Bounds::World), family) {
                let (mut stage, plots) = self.stage(realm);
                plots.direct(&world, &mut stage, family, |director| director.abandon());
                has_changed = true;
            } else if self.plots[family].settlement != settlement {
                for id in Vec::from_iter(self.plots.ids(family.family())) {
                    self.plots[id].settlement = settlement;
                    self.plots.waits.wake(id);
                }
                has_changed = true;
            }
        }
        if has_changed {
            self.take_steps(realm);
        }
        let families = self.lookout.under_review.clone();
        families.into_iter().fold(has_changed, |has_changed, family| self.hand_down(realm, family) | has_changed)
    }

    /// False if it does not keep to its site's settlement.
    fn hand_down(&mut self, realm: &mut Realm, family: InstanceId) -> bool {
        let (world, here, now) = (realm.world.clone(), self.plots[family].settlement, realm.now);
        let view = RealmView::new(realm, Bounds::Settlement(here));
        let is_taken = realm.shards.shell(here).plots.all().is_some_and(|plots| plots.get(family).is_some());
        if is_taken || !self.plots.ids(family.family()).all(|id| keeps_to(&view, id, &self.plots[id], here)) {
            return false;
        }
        for (id, progress) in self.plots.take_family(&world, family) {
            self.stage(realm).0.forget(id);
            realm.shards[here.index()].admit_instance(&world, (id, progress), now);
        }
        realm.book(here);
        true
    }
}

/// Each with the settlement that it is in, or bound for.
fn sites_in(realm: &Realm, kinds: &[KindId]) -> Vec<(ThingId, SettlementId)> {
    let mut sites = Vec::new();
    for id in realm.settlements() {
        let travellers = realm.shards.shell(id).roads.inbox.values();
        let on_roads = travellers.flat_map(|traveller| traveller.party.things.of_kinds(&realm.world, kinds));
        let present = RealmView::new(realm, Bounds::World).present_in(id, kinds);
        sites.extend(present.into_iter().chain(on_roads).map(|site| (site, id)));
    }
    sites
}
