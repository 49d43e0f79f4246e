//! The whole running world: its shards, and the windows of time in which they run side by side.
//!
//! No traveller arrives sooner than the shortest road takes, so for that long no shard can affect another.
//! Where the windows fall therefore changes nothing.

use std::cell::RefCell;
use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};
use std::sync::Arc;

use loci_lod::{Blueprint, Detail, Membrane, Observer};
use loci_rules::{Duration, Location, SettlementId, ThingId, Time};
use rayon::ThreadPool;
use rayon::prelude::*;

use crate::events::{Event, EventKind};
use crate::executor::Workspace;
use crate::shard::{Run, Shard};

/// How often the actors that linger in detail are counted against the world's `keep`.
const SHED_PERIOD: Duration = Duration::HOUR;
/// Roughly how often an actor has a turn, atomic and expanded. These only decide whether the pool is woken.
const ATOMIC_TURN: Duration = Duration(15 * Duration::MINUTE.0);
const EXPANDED_TURN: Duration = Duration::MINUTE;
const TURNS_WORTH_THREADS: i64 = 64;

thread_local! {
    static WORKSPACE: RefCell<Workspace> = RefCell::default();
}

#[derive(Clone, Debug)]
pub struct Engine {
    pub(crate) world: Arc<Blueprint>,
    pub(crate) seed: u64,
    pub(crate) now: Time,
    pub(crate) shards: Vec<Shard>,
    pub(crate) membrane: Membrane,
    /// Where each thing that is not at home is, or is bound.
    pub(crate) abroad: BTreeMap<ThingId, SettlementId>,
    /// Texts that the host has brought in, numbered on from the rulebook's.
    pub(crate) texts: Vec<String>,
    events: Vec<Event>,
    calendar: Calendar,
    shortest_road: Option<Duration>,
}

/// Some shards as they were, and how many events there had been.
pub(crate) struct Checkpoint {
    shards: Vec<Shard>,
    abroad: Option<BTreeMap<ThingId, SettlementId>>,
    events: usize,
}

/// When each shard is next due. An entry of the heap counts only while it matches `times`.
#[derive(Clone, Debug, Default)]
struct Calendar {
    times: Vec<Time>,
    heap: BinaryHeap<Reverse<(Time, SettlementId)>>,
}

impl Calendar {
    fn book(&mut self, shard: &Shard) {
        let time = shard.next_time();
        if std::mem::replace(&mut self.times[shard.id.index()], time) != time && time != Time::NEVER {
            self.heap.push(Reverse((time, shard.id)));
        }
    }

    fn earliest(&self) -> Time {
        self.heap.peek().map_or(Time::NEVER, |Reverse((time, _))| *time)
    }

    /// Takes the shards that are due before `end`, in order of id.
    fn take(&mut self, end: Time) -> Vec<SettlementId> {
        let mut due = Vec::new();
        while let Some(Reverse((time, id))) = (self.earliest() < end).then(|| self.heap.pop()).flatten() {
            if self.times[id.index()] == time {
                self.times[id.index()] = Time::NEVER;
                due.push(id);
            }
        }
        due.sort_unstable();
        due
    }
}

impl Engine {
    pub fn new(world: Arc<Blueprint>, seed: u64) -> Self {
        let run = Run { world: &world, seed };
        let shards = (0..world.atlas.settlements().len()).map(|id| Shard::new(run, SettlementId::at(id))).collect();
        let pins = world.tension.pins.clone();
        let mut engine = Self::assemble(world, seed, Time(0), shards);
        engine.move_membrane(|membrane| membrane.pins = pins);
        engine
    }

    pub(crate) fn assemble(world: Arc<Blueprint>, seed: u64, now: Time, shards: Vec<Shard>) -> Self {
        let mut calendar = Calendar { times: vec![Time::NEVER; shards.len()], heap: BinaryHeap::new() };
        shards.iter().for_each(|shard| calendar.book(shard));
        let shortest_road = world.atlas.shortest_road();
        let (membrane, abroad, texts, events) = Default::default();
        Self { world, seed, now, shards, membrane, abroad, texts, events, calendar, shortest_road }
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

    pub fn listen(&mut self, listening: bool) {
        self.shards.iter_mut().for_each(|shard| shard.chronicle.listening = listening);
    }

    pub fn listen_to_minds(&mut self, listening: bool) {
        self.shards.iter_mut().for_each(|shard| shard.chronicle.listening_to_minds = listening);
    }

    /// In order of time.
    pub fn take_events(&mut self) -> Vec<Event> {
        std::mem::take(&mut self.events)
    }

    /// Runs everything before `until`. With no pool it all happens on this thread.
    pub fn advance(&mut self, until: Time, pool: Option<&ThreadPool>) {
        match pool {
            // From inside the pool, its threads stay awake from one window to the next.
            Some(pool) if until - self.now >= Duration::HOUR => pool.install(|| self.run_windows(until, Some(pool))),
            _ => self.run_windows(until, pool),
        }
    }

    fn run_windows(&mut self, until: Time, pool: Option<&ThreadPool>) {
        while self.now < until {
            let (tension, next_hour) = (&self.world.tension, Time((self.now.0 / SHED_PERIOD.0 + 1) * SHED_PERIOD.0));
            let count_at = if self.membrane.needs_counting(tension) { next_hour } else { Time::NEVER };
            let barrier = count_at.min(self.membrane.next_time(tension, self.now));
            let start = self.calendar.earliest().max(self.now);
            let end = until.min(barrier).min(self.shortest_road.map_or(Time::NEVER, |road| start + road));
            if start < end {
                self.run_window(end - start, end, pool);
            }
            self.now = end;
            if end == barrier {
                self.move_membrane(|_| {});
            }
        }
    }

    fn run_window(&mut self, span: Duration, end: Time, pool: Option<&ThreadPool>) {
        let due = self.calendar.take(end);
        let run = Run { world: &self.world, seed: self.seed };
        let (mut rest, mut passed) = (self.shards.iter_mut(), 0);
        let skip_to = |id: &SettlementId| rest.nth(id.index() - std::mem::replace(&mut passed, id.index() + 1));
        let mut shards: Vec<&mut Shard> = due.iter().filter_map(skip_to).collect();
        let turns = |shard: &&mut Shard| {
            let period = if shard.expansion.any() { EXPANDED_TURN } else { ATOMIC_TURN };
            let awake = if shard.slumber.is_some() { 0 } else { shard.present.actors.len() };
            1 + span.min(Duration::DAY).0 * awake as i64 / period.0
        };
        let run_one = |shard: &mut &mut Shard| WORKSPACE.with_borrow_mut(|work| shard.run(run, end, work));
        match pool.filter(|_| shards.len() > 1 && shards.iter().map(turns).sum::<i64>() >= TURNS_WORTH_THREADS) {
            Some(pool) => pool.install(|| shards.par_iter_mut().for_each(run_one)),
            None => shards.iter_mut().for_each(run_one),
        }
        let first_event = self.events.len();
        due.into_iter().for_each(|id| self.collect_from(id));
        self.events[first_event..].sort_by_key(|event| event.time);
    }

    /// Takes a shard's events, delivers its travellers and books its next turn.
    fn collect_from(&mut self, id: SettlementId) {
        let shard = &mut self.shards[id.index()];
        self.events.append(&mut shard.chronicle.events);
        self.calendar.book(shard);
        while let Some(traveller) = self.shards[id.index()].outbox.pop() {
            self.note_whereabouts(traveller.party.things.visitors(), traveller.to.settlement);
            let destination = &mut self.shards[traveller.to.settlement.index()];
            destination.inbox.insert(traveller.stamp, traveller);
            self.calendar.book(destination);
        }
        while let Some((stamp, shipment)) = self.shards[id.index()].shipped.pop() {
            let destination = &mut self.shards[shipment.to.index()];
            destination.deliveries.insert(stamp, shipment);
            self.calendar.book(destination);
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

    /// Works on one shard between two windows.
    pub(crate) fn with_shard<T>(
        &mut self,
        id: SettlementId,
        work: impl FnOnce(&mut Shard, Run, &mut Workspace) -> T,
    ) -> T {
        let run = Run { world: &self.world, seed: self.seed };
        let result = WORKSPACE.with_borrow_mut(|workspace| work(&mut self.shards[id.index()], run, workspace));
        self.collect_from(id);
        result
    }

    /// Lands every step that fits before the present, everywhere.
    pub fn catch_up(&mut self) {
        let now = self.now;
        for id in (0..self.shards.len()).map(SettlementId::at) {
            self.with_shard(id, |shard, run, work| shard.catch_up(run, now, work));
        }
    }

    /// Takes over the listeners of the engine that this one replaces.
    pub fn succeed(&mut self, earlier: &Self) {
        if let Some(chronicle) = earlier.shards.first().map(|shard| &shard.chronicle) {
            self.listen(chronicle.listening);
            self.listen_to_minds(chronicle.listening_to_minds);
        }
    }

    pub(crate) fn checkpoint(&self, settlements: &[SettlementId]) -> Checkpoint {
        // Waking a settlement can put its travellers on the road.
        let dormant = settlements.iter().filter(|id| self.shards[id.index()].slumber.is_some());
        let beyond: Vec<_> =
            dormant.flat_map(|&id| &self.world.atlas.settlement(id).roads).map(|road| road.to.settlement).collect();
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
        self.move_membrane(|membrane| membrane.observers.push(observer));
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
        let result = change(&mut self.membrane);
        let (atlas, now) = (&self.world.atlas, self.now);
        let (tension, was_within_budget) = (&self.world.tension, self.membrane.over_budget.is_none());
        self.membrane.survey(atlas, tension, now);
        self.membrane
            .shed(atlas, tension, |area| self.shards[area.home().index()].present.things.occupants(area).len() as u64);
        if let Some((actors, budget)) = self.membrane.over_budget.zip(tension.budget).filter(|_| was_within_budget) {
            let is_heard = self.shards.iter().any(|shard| shard.chronicle.listening);
            self.events.extend(is_heard.then_some(Event { time: now, kind: EventKind::OverBudget { actors, budget } }));
        }
        let changes = self.membrane.reshape(atlas);
        let mut by_shard = changes.clone();
        by_shard.sort_unstable();
        for areas in by_shard.chunk_by(|a, b| a.0.home() == b.0.home()) {
            self.with_shard(areas[0].0.home(), |shard, run, work| shard.reshape(run, now, areas, work));
        }
        let heard = changes.into_iter().filter(|(area, _)| self.shards[area.home().index()].chronicle.listening);
        let kinds =
            heard.map(|(area, expanded)| if expanded { EventKind::Refined(area) } else { EventKind::Coarsened(area) });
        self.events.extend(kinds.map(|kind| Event { time: now, kind }));
        debug_assert!(by_shard.is_empty() || self.ledger_balances());
        result
    }
}
