//! The realm: all shards of one running world, and what lies between them.

pub mod barriers;
pub mod calendar;
mod changes;
mod facts;
mod footprint;
mod given_names;
mod goods;
pub mod lazy;
mod lookup;
mod marks;
mod membrane;
pub mod news;
mod queue;
mod running;
pub mod shards;
mod sharing;
mod texts;

use std::collections::BTreeMap;
use std::sync::Arc;

use loci_lod::{Blueprint, Membrane};
use loci_rules::{Duration, SettlementId, TextId, ThingId, Time};

use crate::events::{EventKind, Interest};
use crate::executor::Workspace;
use crate::realm::shards::WORKSPACE;
use crate::shard::{Depth, Shard};
use crate::state::Context;
use barriers::Barriers;
use calendar::Calendar;
use given_names::GivenNames;
use marks::Marks;
use news::News;
use queue::EventQueue;
use texts::HostTexts;

pub use barriers::Barrier;
pub use footprint::Footprint;
pub use lazy::LazyShard;
pub use queue::Phase;
pub use shards::{ShardSlot, Shards};

#[derive(Clone, Debug)]
pub struct Realm {
    pub(crate) world: Arc<Blueprint>,
    pub(crate) seed: u64,
    pub(crate) now: Time,
    pub(crate) shards: Shards,
    /// Where each thing that is not at home is, or is bound.
    pub(crate) abroad: BTreeMap<ThingId, SettlementId>,
    pub(crate) calendar: Calendar,
    /// The settlements that may have changed since the plots last looked, and since the membrane last counted.
    pub(crate) unread: Marks,
    uncounted: Marks,
    pub(crate) news: News,
    pub(crate) membrane: Membrane,
    pub(crate) barriers: Barriers,
    pub(crate) events: EventQueue,
    /// Texts that the host has brought in, numbered on from the rulebook's.
    pub(crate) texts: Arc<HostTexts>,
    pub(crate) given_names: Arc<GivenNames>,
    pub(crate) shortest_road: Option<Duration>,
}

impl Realm {
    pub(crate) fn new(world: Arc<Blueprint>, seed: u64, now: Time, shards: Shards) -> Self {
        let (calendar, news, shortest_road) =
            (Calendar::of(shards.iter()), News::new(&world), world.atlas.shortest_road());
        let (abroad, membrane, barriers, events, texts, given_names) = Default::default();
        let (unread, uncounted) = (Marks::none(shards.len()), Marks::none(shards.len()));
        Self {
            world,
            seed,
            now,
            shards,
            abroad,
            calendar,
            unread,
            uncounted,
            news,
            membrane,
            barriers,
            events,
            texts,
            given_names,
            shortest_road,
        }
    }

    pub fn world(&self) -> &Arc<Blueprint> {
        &self.world
    }

    pub fn seed(&self) -> u64 {
        self.seed
    }

    pub fn now(&self) -> Time {
        self.now
    }

    pub fn membrane(&self) -> &Membrane {
        &self.membrane
    }

    /// `None` for one of the rulebook's.
    pub fn host_text(&self, id: usize) -> Option<&Arc<str>> {
        self.texts.get(id.checked_sub(self.world.rules.texts.len())?)
    }

    pub fn text(&self, id: usize) -> &str {
        let own = self.world.rules.texts.get(id).map(String::as_str);
        own.or_else(|| self.host_text(id).map(|text| &**text)).unwrap_or_default()
    }

    pub(crate) fn find_text(&self, text: &str) -> Option<TextId> {
        let own = &self.world.rules.texts;
        let position = own.iter().position(|other| other == text);
        position.or_else(|| self.texts.position(text).map(|nth| own.len() + nth)).map(TextId::at)
    }

    /// They are numbered on from those that it has.
    pub(crate) fn add_texts(&mut self, texts: &[String]) {
        for text in texts {
            Arc::make_mut(&mut self.texts).push(text);
        }
    }

    pub(crate) fn context(&self) -> Context<'_> {
        Context { world: &self.world, seed: self.seed, bulletin: &self.news.bulletin, now: self.now }
    }

    /// The same, with the shards to change.
    pub(crate) fn split(&mut self) -> (Context<'_>, &mut Shards) {
        (
            Context { world: &self.world, seed: self.seed, bulletin: &self.news.bulletin, now: self.now },
            &mut self.shards,
        )
    }

    pub(crate) fn settlements(&self) -> impl Iterator<Item = SettlementId> + use<> {
        (0..self.shards.len()).map(SettlementId::at)
    }

    /// Works on one shard, once it has run all that was due.
    pub(crate) fn with_shard<T>(
        &mut self,
        id: SettlementId,
        work: impl FnOnce(&mut Shard, Context, &mut Workspace) -> T,
    ) -> T {
        self.settle_shard(id);
        let (cx, shards) = self.split();
        let result = WORKSPACE.with_borrow_mut(|workspace| work(&mut shards[id.index()], cx, workspace));
        shards[id.index()].heed_plots(cx);
        self.collect_from(id, Phase::BeforeTurns);
        result
    }

    pub(crate) fn catch_up(&mut self, id: SettlementId, depth: Depth) {
        match depth {
            Depth::Due => self.settle_shard(id),
            _ => self.with_shard(id, |shard, cx, work| shard.catch_up(cx, depth, work)),
        }
    }

    /// Unfolds a thing for good.
    pub(crate) fn keep(&mut self, thing: ThingId) {
        self.with_shard(thing.home(), |shard, cx, work| shard.keep(cx, thing, work));
    }

    /// Takes a shard's events, delivers its travellers and books its next turn.
    pub(crate) fn collect_from(&mut self, id: SettlementId, phase: Phase) {
        self.news.stir(id, &self.shards);
        let shard = self.shards.shell_mut(id);
        self.events.collect(&mut shard.log, phase);
        let (outbox, shipped) = (std::mem::take(&mut shard.roads.outbox), std::mem::take(&mut shard.roads.shipped));
        self.book(id);
        for traveller in outbox.into_iter().rev() {
            let to = traveller.to.settlement;
            self.note_whereabouts(traveller.party.things.visitors(), to);
            self.shards[to.index()].roads.inbox.insert(traveller.stamp, Box::new(traveller));
            self.book(to);
            self.news.stir(to, &self.shards);
        }
        for (stamp, shipment) in shipped {
            self.shards.send(stamp, shipment);
            self.book(shipment.to);
        }
    }

    /// For a shard that may have changed.
    pub(crate) fn book(&mut self, id: SettlementId) {
        self.calendar.book(self.shards.shell(id));
        self.news.drafts.remove(&id);
        self.unread.mark(id);
        self.uncounted.mark(id);
    }

    pub(crate) fn note_whereabouts(&mut self, things: &[ThingId], settlement: SettlementId) {
        for &thing in things {
            if thing.home() == settlement {
                self.abroad.remove(&thing)
            } else {
                self.abroad.insert(thing, settlement)
            };
        }
    }

    pub(crate) fn announce(&mut self, settlement: SettlementId, kind: EventKind) {
        let log = &mut self.shards.shell_mut(settlement).log;
        log.emit(self.now, || kind);
        self.events.collect(log, Phase::BeforeTurns);
    }

    pub(crate) fn publish_barriers(&mut self) {
        self.news.bulletin_mut().blocked = self.barriers.iter().flat_map(|it| it.passages(&self.world.atlas)).collect();
    }

    /// Tells every shard what is listened for, and what a time skip is to stop at.
    pub(crate) fn listen(&mut self, awaited: Option<Interest>) {
        self.shards.iter_mut().for_each(|shard| shard.log.listen(shard.state.id, &self.events.interests, awaited));
    }
}
