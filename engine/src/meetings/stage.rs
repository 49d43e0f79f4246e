//! The whole realm as the stage of a plot. Its effects go the way of the game's commands.

use loci_genii::Message;
use loci_rules::plot::{InstanceId, Transition};
use loci_rules::{Bindings, Change, Changes, Duration, Effect, Geography, RoleId, SettlementId, ThingId, Time};

use super::view::RealmView;
use super::{PlotLookout, Reading};
use crate::commands::{host_effects, routing};
use crate::events::EventKind;
use crate::plots::Plots;
use crate::plots::outlook::{Outlook, PlotStep};
use crate::plots::reach::is_too_wide;
use crate::plots::stage::{Bounds, Stage};
use crate::plots::state::PlotState;
use crate::realm::Realm;
use crate::shard::Depth;
use crate::state::Context;

pub struct RealmStage<'a> {
    pub(super) realm: &'a mut Realm,
    pub(super) lookout: &'a mut PlotLookout,
    /// Steps are being taken, and so no shard is behind.
    pub(super) is_in_session: bool,
}

impl RealmStage<'_> {
    /// Ends the waits of the instances that what has happened may concern.
    pub(super) fn heed(&mut self, plots: &mut Plots) {
        self.take_cues(plots, ThingId::NONE);
        while let Some(id) = self.realm.unread.pop() {
            std::iter::from_fn(|| self.lookout.readers.pop(id, id)).for_each(|reader| plots.waits.wake(reader));
            self.lookout
                .handing_up
                .extend((self.realm.shards.shell(id).plots.next_leaving() != Time::NEVER).then_some(id));
        }
        // Their casts must be known before any other is chosen, so they are taken over even before their time.
        while let Some(id) = self.is_in_session.then(|| self.lookout.handing_up.pop_first()).flatten() {
            self.take_over(plots, id);
        }
    }

    fn take_over(&mut self, plots: &mut Plots, from: SettlementId) {
        let (world, now) = (self.realm.world.clone(), self.realm.now);
        while let Some(family) = self.realm.shards.shell_mut(from).give_up_family(&world, now) {
            for (id, mut progress) in family {
                // Its site has ceased to be one and become one again, while the older family was away.
                if id.serial == 0 && plots.get(id).is_some() {
                    plots.direct(&world, self, id, |director| director.abandon());
                }
                progress.settlement = self.realm.settlement_of(id.site);
                self.admit(plots, id, progress);
            }
        }
        self.realm.book(from);
    }

    /// Takes in an instance, which is looked at in the next meeting.
    pub fn admit(&mut self, plots: &mut Plots, id: InstanceId, progress: PlotState) {
        let world = &self.realm.world;
        let is_settled = |site| world.atlas.is_area(site) && is_too_wide(world, id, site.home());
        self.lookout.under_review.extend(id.site.some().filter(|&site| !is_settled(site)).map(|_| id.standing()));
        plots.insert(world, id, progress);
    }
}

impl Stage for RealmStage<'_> {
    type View<'a>
        = RealmView<'a>
    where
        Self: 'a;

    fn cx(&self) -> Context<'_> {
        self.realm.context()
    }

    fn view(&self, bounds: Bounds) -> RealmView<'_> {
        RealmView::new(self.realm, bounds)
    }

    fn confines(&self) -> Option<SettlementId> {
        None
    }

    /// What it reads catches up first.
    fn look_at(&mut self, plots: &mut Plots, id: InstanceId) -> Option<PlotStep> {
        self.lookout.readers.sources_of(id).iter().for_each(|&source| self.realm.settle_shard(source));
        loop {
            self.heed(plots);
            let view = self.view(Bounds::of(&self.realm.world, id, plots.get(id)?));
            let mut outlook = Outlook::new(&view, plots, id);
            let (step, settlements) = (outlook.next_step(false), view.settlements());
            let turn =
                settlements.iter().map(|&id| self.realm.shards.shell(id).next_time()).min().unwrap_or(Time::NEVER);
            if turn < self.realm.now {
                settlements.into_iter().for_each(|id| self.realm.settle_shard(id));
                continue;
            }
            if step.is_none() {
                let (until, awaits_news) = (outlook.until(turn + Duration(1)), view.awaits_news());
                let reading = Reading { until: outlook.until(Time::NEVER), facts: view.into_facts() };
                self.lookout.readings.insert(id, reading);
                plots.waits.enter(id, until);
                self.lookout.readers.enter(id, settlements);
                _ = if awaits_news { self.lookout.for_news.insert(id) } else { self.lookout.for_news.remove(&id) };
            }
            return step;
        }
    }

    fn take_cues(&mut self, plots: &mut Plots, origin: ThingId) {
        self.lookout.listeners.pass_on(self.realm, plots, origin);
    }

    fn forget(&mut self, id: InstanceId) {
        self.lookout.readers.forget(id);
        self.lookout.readings.remove(&id);
        self.lookout.for_news.remove(&id);
        self.lookout.under_review.remove(&id);
    }

    /// Nothing lies beyond it.
    fn hand_up(&mut self, _: &mut Plots, _: InstanceId) {}

    fn wakes_for(&mut self, _: &Transition) -> bool {
        false
    }

    fn wake(&mut self, settlement: SettlementId) {
        self.realm.catch_up(settlement, Depth::Awake);
    }

    fn keep_awake(&mut self, settlement: SettlementId) {
        let tomorrow = (self.realm.now + Duration(1)).round_up(Duration::DAY);
        self.wake(settlement);
        self.realm.with_shard(settlement, |shard, _, _| shard.rest.dormancy_at = shard.rest.dormancy_at.max(tomorrow));
    }

    fn keep(&mut self, thing: ThingId) {
        self.realm.keep(thing);
    }

    fn prepare(&mut self, effects: &[(&Effect, Bindings)]) -> Result<Changes, String> {
        host_effects::prepare(self.realm, effects)
    }

    fn apply_all(&mut self, changes: Changes) {
        routing::apply_all(self.realm, changes);
    }

    fn apply_one(&mut self, change: Change) {
        routing::apply_one(self.realm, change);
    }

    fn appoint(&mut self, actor: ThingId, post @ (_, site): (RoleId, ThingId)) -> Result<(), &'static str> {
        self.realm.with_shard(self.realm.settlement_of(site), |shard, cx, work| shard.appoint(cx, actor, post, work))
    }

    fn oust(&mut self, actor: ThingId, role: RoleId) {
        self.realm.with_shard(self.realm.settlement_of(actor), |shard, cx, work| {
            shard.change(cx, work, |shard| shard.tell(actor, Message::Ousted(role)))
        });
    }

    fn move_pins(&mut self, lifted: &[ThingId], added: &[ThingId]) {
        self.realm.move_membrane(|membrane, atlas| {
            lifted.iter().for_each(|&area| membrane.unpin(atlas, area));
            added.iter().for_each(|&area| membrane.pin(atlas, area));
        });
    }

    fn announce(&mut self, settlement: SettlementId, event: EventKind) {
        self.realm.announce(settlement, event);
    }
}
