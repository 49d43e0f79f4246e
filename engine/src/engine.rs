//! The whole running world: its shards, and the membrane that runs through them.

pub mod hollow;
pub mod shards;

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use loci_lod::{Blueprint, Detail, Membrane, Observer};
use loci_rules::{Duration, Location, SettlementId, ThingId, Time};

use crate::Barrier;
use crate::drama::Progress;
use crate::events::{Event, EventKind};
use crate::executor::Workspace;
use crate::interest::Interest;
use crate::news::News;
use crate::pacing::Calendar;
use crate::reins::Withdrawal;
use crate::shard::{Run, Shard};
use shards::Shards;

thread_local! {
    pub(crate) static WORKSPACE: RefCell<Workspace> = RefCell::default();
}

#[derive(Clone, Debug)]
pub struct Engine {
    pub(crate) world: Arc<Blueprint>,
    pub(crate) seed: u64,
    pub(crate) now: Time,
    pub(crate) shards: Shards,
    pub(crate) membrane: Membrane,
    /// Where each thing that is not at home is, or is bound.
    pub(crate) abroad: BTreeMap<ThingId, SettlementId>,
    /// Texts that the host has brought in, numbered on from the rulebook's.
    pub(crate) texts: Vec<String>,
    pub(crate) barriers: BTreeSet<Barrier>,
    pub(crate) interests: Vec<Interest>,
    pub(crate) events: Vec<Event>,
    /// While some shards have yet to reach the present: the first event since they all stood together.
    pub(crate) held_from: Option<usize>,
    pub(crate) calendar: Calendar,
    pub(crate) news: News,
    pub(crate) shortest_road: Option<Duration>,
    /// In step with the world's plots.
    pub(crate) plots: Vec<Progress>,
}

/// Some shards as they were, and how many events there had been.
pub(crate) struct Checkpoint {
    shards: Vec<Shard>,
    abroad: Option<BTreeMap<ThingId, SettlementId>>,
    events: usize,
}

impl Engine {
    pub fn new(world: Arc<Blueprint>, seed: u64) -> Self {
        let (shards, pins) = (Shards::new(world.clone(), seed), world.tension.pins.clone());
        let mut engine = Self::assemble(world, seed, Time(0), shards);
        engine.start_news();
        engine.move_membrane(|membrane| membrane.pins = pins);
        engine
    }

    pub(crate) fn assemble(world: Arc<Blueprint>, seed: u64, now: Time, shards: Shards) -> Self {
        let calendar = Calendar::of(shards.iter());
        let shortest_road = world.atlas.shortest_road();
        let plots = world.rules.repertoire.plots.iter().map(|plot| Progress::start(plot, now)).collect();
        let (membrane, abroad, texts, barriers, interests, events, held_from) = Default::default();
        Self {
            news: News::new(&world),
            world,
            seed,
            now,
            shards,
            membrane,
            abroad,
            texts,
            barriers,
            interests,
            events,
            held_from,
            calendar,
            shortest_road,
            plots,
        }
    }

    pub fn world(&self) -> &Arc<Blueprint> {
        &self.world
    }

    pub fn seed(&self) -> u64 {
        self.seed
    }

    pub(crate) fn run(&self) -> Run<'_> {
        Run { world: &self.world, seed: self.seed, bulletin: &self.news.bulletin }
    }

    pub fn now(&self) -> Time {
        self.now
    }

    pub fn membrane(&self) -> &Membrane {
        &self.membrane
    }

    /// Replaces all that is listened for.
    pub fn listen(&mut self, interests: Vec<Interest>) {
        self.shards.iter_mut().for_each(|shard| shard.chronicle.listen(shard.id, &interests, None));
        self.interests = interests;
    }

    /// In order of time. Those of a window that some shard is still in are held back.
    pub fn take_events(&mut self) -> Vec<Event> {
        let held = self.events.split_off(self.held_from.unwrap_or(self.events.len()));
        self.held_from = self.held_from.map(|_| 0);
        std::mem::replace(&mut self.events, held)
    }

    /// Takes a shard's events, delivers its travellers and books its next turn.
    pub(crate) fn collect_from(&mut self, id: SettlementId) {
        self.news.stir(id, &self.shards);
        let shard = self.shards.shell_mut(id);
        self.events.append(&mut shard.chronicle.events);
        self.calendar.book(shard);
        if let Some(cues) = shard.chronicle.cues.take() {
            self.take_cues(*cues);
        }
        while let Some(traveller) = self.shards.shell_mut(id).outbox.pop() {
            self.note_whereabouts(traveller.party.things.visitors(), traveller.to.settlement);
            let to = traveller.to.settlement;
            let destination = &mut self.shards[to.index()];
            destination.inbox.insert(traveller.stamp, traveller);
            self.calendar.book(destination);
            self.news.stir(to, &self.shards);
        }
        while let Some((stamp, shipment)) = self.shards.shell_mut(id).shipped.pop() {
            self.calendar.book(self.shards.send(stamp, shipment));
        }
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

    /// Works on one shard, which has run up to the present.
    pub(crate) fn with_shard<T>(
        &mut self,
        id: SettlementId,
        work: impl FnOnce(&mut Shard, Run, &mut Workspace) -> T,
    ) -> T {
        let run = Run { world: &self.world, seed: self.seed, bulletin: &self.news.bulletin };
        let (shard, behind) = (&mut self.shards[id.index()], self.held_from.map(|_| self.now));
        let result = WORKSPACE.with_borrow_mut(|workspace| {
            behind.into_iter().for_each(|now| shard.run(run, now, workspace));
            work(shard, run, workspace)
        });
        self.collect_from(id);
        result
    }

    /// Runs a shard that a budget has left behind up to the present.
    pub(crate) fn finish_window_in(&mut self, id: SettlementId) {
        self.with_shard(id, |_, _, _| ());
    }

    pub(crate) fn wake(&mut self, id: SettlementId) {
        let now = self.now;
        self.with_shard(id, |shard, run, work| shard.wake(run, now, work));
    }

    /// Lands every step that fits before the present, in one settlement.
    pub(crate) fn catch_up_in(&mut self, id: SettlementId) {
        let now = self.now;
        self.with_shard(id, |shard, run, work| shard.catch_up(run, now, work));
    }

    /// Unfolds a thing for good.
    pub(crate) fn keep(&mut self, thing: ThingId) {
        let now = self.now;
        self.with_shard(thing.home(), |shard, run, work| shard.keep(run, now, thing, work));
    }

    /// Lands every step that fits before the present, everywhere.
    pub fn catch_up(&mut self) {
        (0..self.shards.len()).map(SettlementId::at).for_each(|id| self.catch_up_in(id));
    }

    /// Wakes settlements for a command that must meet them as they really are. If it is refused, that is taken back.
    pub(crate) fn awake<T>(
        &mut self,
        settlements: &[SettlementId],
        command: impl FnOnce(&mut Self) -> Result<T, String>,
    ) -> Result<T, String> {
        let checkpoint = self.checkpoint(settlements);
        settlements.iter().for_each(|&id| self.wake(id));
        command(self).inspect_err(|_| self.roll_back(checkpoint))
    }

    pub(crate) fn checkpoint(&mut self, settlements: &[SettlementId]) -> Checkpoint {
        // Waking a settlement can put its travellers on the road.
        let dormant = settlements.iter().filter(|&&id| self.is_dormant(id));
        let beyond: Vec<_> =
            dormant.flat_map(|&id| &self.world.atlas.settlement(id).roads).map(|road| road.to.settlement).collect();
        // One that is behind must not run the same turns again after a roll-back.
        settlements.iter().chain(&beyond).for_each(|&id| self.finish_window_in(id));
        Checkpoint {
            shards: settlements.iter().chain(&beyond).map(|id| self.shards[id.index()].clone()).collect(),
            abroad: (!beyond.is_empty()).then(|| self.abroad.clone()),
            events: self.events.len(),
        }
    }

    pub(crate) fn roll_back(&mut self, checkpoint: Checkpoint) {
        self.events.truncate(checkpoint.events);
        checkpoint.abroad.into_iter().for_each(|abroad| self.abroad = abroad);
        for saved in checkpoint.shards {
            self.with_shard(saved.id, |shard, _, _| *shard = saved);
        }
    }

    pub fn observe(&mut self, area: ThingId, at: Location, radius_tiles: u32) {
        let observer = Observer::new(&self.world.atlas, &self.world.tension, area, (at, radius_tiles), self.now);
        self.move_membrane(|membrane| membrane.enter(observer));
    }

    /// Only what follows the observers may fold or fall dormant.
    pub fn set_detail(&mut self, detail: Detail) {
        if (detail == Detail::Auto) != (self.membrane.detail == Detail::Auto) {
            self.allow_rest(detail == Detail::Auto);
        }
        self.move_membrane(|membrane| membrane.detail = detail);
    }

    /// Whether clutter may fold, and settlements fall dormant.
    pub(crate) fn allow_rest(&mut self, allowed: bool) {
        let now = self.now;
        for id in (0..self.shards.len()).map(SettlementId::at) {
            self.with_shard(id, |shard, run, work| shard.allow_rest(run, now, allowed, work));
        }
    }

    /// Changes who is watching, and refines and coarsens to match.
    pub fn move_membrane<T>(&mut self, change: impl FnOnce(&mut Membrane) -> T) -> T {
        let (result, world, now) = (change(&mut self.membrane), self.world.clone(), self.now);
        let (atlas, tension, was_within_budget) = (&world.atlas, &world.tension, self.membrane.over_budget.is_none());
        self.membrane.survey(atlas, tension, now);
        if self.held_from.is_some() {
            let counted: BTreeSet<_> = self.membrane.counted(atlas).map(ThingId::home).collect();
            counted.into_iter().for_each(|id| self.finish_window_in(id));
        }
        self.membrane.shed(atlas, tension, |area| self.shards[area.home().index()].head_count(&self.world, area));
        if let Some((actors, budget)) = self.membrane.over_budget.zip(tension.budget).filter(|_| was_within_budget) {
            self.announce(SettlementId(0), EventKind::OverBudget { actors, budget });
        }
        let changes = self.membrane.reshape(atlas);
        let mut by_shard = changes.clone();
        by_shard.sort_unstable();
        for areas in by_shard.chunk_by(|a, b| a.0.home() == b.0.home()) {
            self.with_shard(areas[0].0.home(), |shard, run, work| shard.reshape(run, now, areas, work));
        }
        for (area, expanded) in changes {
            self.announce(area.home(), if expanded { EventKind::Refined(area) } else { EventKind::Coarsened(area) });
        }
        debug_assert!(by_shard.is_empty() || self.ledger_balances());
        result
    }

    /// Cancels the tickets that are no longer open in the same simulation under a patch.
    pub fn withdraw_tickets_lost_in(&mut self, patched: &Self, renamed: impl Fn(String) -> String) {
        let (world, now) = (self.world.clone(), self.now);
        for shard in self.shards.iter_mut() {
            for actor in shard.present.actors.iter_mut().filter(|actor| actor.ticket().is_some()) {
                let namesake =
                    patched.world.atlas.find(&renamed(world.atlas.name(actor.id))).and_then(|id| patched.actor(id));
                if namesake.is_none_or(|namesake| namesake.ticket().is_none()) {
                    let why = if namesake.is_some() { Withdrawal::ChangedMind } else { Withdrawal::Gone };
                    actor.withdraw_ticket(why, now, &mut shard.chronicle);
                }
            }
            self.events.append(&mut shard.chronicle.events);
        }
    }

    pub(crate) fn announce(&mut self, settlement: SettlementId, kind: EventKind) {
        let chronicle = &mut self.shards.shell_mut(settlement).chronicle;
        chronicle.emit(self.now, || kind);
        self.events.append(&mut chronicle.events);
    }
}
