//! A shard: one settlement's state, which one thread runs without locks.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use loci_genii::Mind;
use loci_genii::stopwatch;
use loci_lod::Blueprint;
use loci_rules::ledger::Account;
use loci_rules::{KindId, Ledger, PersonaId, Place, SettlementId, ThingId, Time};

use crate::actors::{Actor, Actors};
use crate::agenda::Agenda;
use crate::claims::Claims;
use crate::companies::Companies;
use crate::costs::Tab;
use crate::dormancy::Slumber;
use crate::effects::Affair;
use crate::events::Chronicle;
use crate::executor::{After, Turn, Workspace};
use crate::expansion::Expansion;
use crate::news::Bulletin;
use crate::specialists::Specialists;
use crate::stores::Shipment;
use crate::things::{Thing, Things};
use crate::travel::{Party, Stamp, Traveller};
use crate::truth::Truth;

/// What all shards of one run share.
#[derive(Clone, Copy)]
pub struct Run<'a> {
    pub world: &'a Blueprint,
    pub seed: u64,
    pub bulletin: &'a Bulletin,
}

impl<'a> Run<'a> {
    /// For work on a shard in which no rule is read.
    pub fn apart(world: &'a Blueprint, seed: u64) -> Self {
        static BLANK: Bulletin = Bulletin::BLANK;
        Self { world, seed, bulletin: &BLANK }
    }
}

#[derive(Clone, Debug)]
pub struct Shard {
    pub id: SettlementId,
    pub present: Party,
    pub claims: Claims,
    pub specialists: Specialists,
    pub companies: Companies,
    pub agenda: Agenda,
    pub ledger: Ledger,
    pub chronicle: Chronicle,
    pub expansion: Expansion,
    pub inbox: BTreeMap<Stamp, Traveller>,
    pub outbox: Vec<Traveller>,
    pub departures: u64,
    pub deliveries: BTreeMap<Stamp, Shipment>,
    pub shipped: Vec<(Stamp, Shipment)>,
    /// Whether the world's detail is such that clutter may fold, and the settlement fall dormant.
    pub may_rest: bool,
    pub fold_at: Time,
    /// The clutter that the host has touched, which never folds.
    pub kept: BTreeSet<ThingId>,
    pub slumber: Option<Slumber>,
    /// When it next tries to fall dormant, or ends a dormant day.
    pub dormancy_at: Time,
    /// While its time is being measured.
    pub tab: Option<Arc<Tab>>,
}

impl Shard {
    /// With nothing in it yet.
    pub fn vacant(world: &Blueprint, id: SettlementId) -> Self {
        let actors = world.atlas.design(id).natives.iter().filter(|native| native.is_actor).count();
        Self {
            id,
            present: Party { things: Things::vacant(world, id), actors: Actors::with_capacity(actors) },
            claims: Claims::default(),
            specialists: Specialists::default(),
            companies: Companies::default(),
            agenda: Agenda::default(),
            ledger: Ledger::new(world.rules.goods.len()),
            chronicle: Chronicle::default(),
            expansion: Expansion::default(),
            inbox: BTreeMap::new(),
            outbox: Vec::new(),
            departures: 0,
            deliveries: BTreeMap::new(),
            shipped: Vec::new(),
            may_rest: true,
            fold_at: Time::NEVER,
            kept: BTreeSet::new(),
            slumber: None,
            dormancy_at: Time::NEVER,
            tab: None,
        }
    }

    /// As the world begins.
    pub fn new(run @ Run { world, seed, .. }: Run, home: SettlementId) -> Self {
        let (mut shard, now) = (Self::vacant(world, home), Time(0));
        let natives = (0..world.atlas.design(home).natives.len()).map(|local| ThingId::new(home, local));
        shard.present.things.insert_all(world, natives.clone().map(|id| (id, Thing::first(world, id, seed))));
        for id in natives {
            let declaration = world.atlas.declaration(id);
            for &(good, start) in &declaration.goods {
                shard.ledger.enter(good, Account { start, ..Account::default() });
            }
            if let Some(persona) = declaration.persona {
                shard.animate(run, now, id, (declaration.kind, persona));
            }
            if !world.rules.kind(declaration.kind).specialists.is_empty() {
                shard.specialists.review_site(&world.rules, id, Some(declaration.kind), now);
            }
        }
        shard.put_off_rest(run, now);
        shard
    }

    /// Gives a thing a new mind, which thinks at once.
    pub fn animate(
        &mut self,
        Run { world, seed, .. }: Run,
        now: Time,
        id: ThingId,
        (kind, persona): (KindId, PersonaId),
    ) {
        let actor = Actor::new(id, Mind::new(world, id, kind, persona, seed), world.atlas.dice(id, seed));
        self.agenda.nudge(self.present.actors.insert(actor), now);
    }

    /// Nothing happens here before this.
    pub fn next_time(&self) -> Time {
        self.agenda.earliest().min(self.next_chore()).min(self.next_norm())
    }

    #[inline]
    pub fn truth<'a>(&'a self, Run { world, seed, bulletin }: Run<'a>, now: Time, actor: ThingId) -> Truth<'a> {
        Truth {
            world,
            things: &self.present.things,
            actors: self.present.actors.all(),
            claims: &self.claims,
            specialists: &self.specialists,
            expansion: &self.expansion,
            decides_sight: false,
            actor,
            now,
            seed,
            bulletin,
        }
    }

    fn next_arrival(&self) -> Time {
        self.inbox.first_key_value().map_or(Time::NEVER, |(stamp, _)| stamp.arrives)
    }

    /// A dormant settlement's specialists are dormant too.
    #[inline]
    fn next_norm(&self) -> Time {
        if self.slumber.is_none() { self.specialists.next_time() } else { Time::NEVER }
    }

    pub fn next_delivery(&self) -> Time {
        self.deliveries.first_key_value().map_or(Time::NEVER, |(stamp, _)| stamp.arrives)
    }

    /// The next of all that is neither a turn nor a norm.
    fn next_chore(&self) -> Time {
        let fold_at = if self.slumber.is_none() { self.fold_at } else { Time::NEVER };
        self.next_arrival().min(self.next_delivery()).min(fold_at).min(self.dormancy_at)
    }

    /// Runs all that is due before `end`. At one instant, arrivals and other chores come first, then norms, then turns.
    pub fn run(&mut self, run: Run, end: Time, work: &mut Workspace) {
        self.run_while(run, end, work, || true);
    }

    /// Stopping early changes nothing, if the rest is run before anything else happens to the shard.
    pub fn run_while(&mut self, run: Run, end: Time, work: &mut Workspace, has_time: impl Fn() -> bool) {
        // It is taken out so that the replay of a day, on waking, does not count twice.
        let Some(tab) = self.tab.take() else { return self.work_through(run, end, work, &has_time) };
        tab.charge(self.id, end, work, |work| self.work_through(run, end, work, &has_time));
        self.tab = Some(tab);
    }

    fn work_through(&mut self, run: Run, end: Time, work: &mut Workspace, has_time: &impl Fn() -> bool) {
        let has_habits = run.world.rules.has_habits;
        loop {
            let chore = self.next_chore();
            while let bound = end.min(chore).min(self.next_norm())
                && let Some((now, position)) = self.agenda.take(&mut self.present.actors, bound)
            {
                work.charge(|| self.present.actors[position].account());
                if !has_habits || self.keep_habits(run, now, position).is_none() {
                    self.take_turn(run, now, position, work);
                }
                if !has_time() {
                    return;
                }
            }
            let (chore, norm) = (self.next_chore(), self.next_norm());
            let now = chore.min(norm);
            work.charge(|| {
                self.specialists
                    .next_specialist()
                    .filter(|_| norm < chore && now < end)
                    .map_or(stopwatch::Account::Other, stopwatch::Account::Specialist)
            });
            if now >= end {
                return;
            } else if norm < chore {
                self.check_norms(run, &mut work.aftermath);
            } else if let Some((_, traveller)) = (now == self.next_arrival()).then(|| self.inbox.pop_first()).flatten()
            {
                self.welcome(run, now, traveller, work);
            } else if now == self.next_delivery() {
                self.receive(run, &mut work.aftermath);
            } else if now == self.fold_at && self.slumber.is_none() {
                let is_worth_repeating = self.fold(run, now, &mut work.aftermath);
                self.fold_at = if is_worth_repeating { now + run.world.tension.fold_after } else { Time::NEVER };
            } else {
                self.see_to_dormancy(run, work);
            }
            self.spread(run, now, ThingId::NONE, work);
            if !has_time() {
                return;
            }
        }
    }

    #[inline(never)]
    pub fn take_turn(&mut self, run: Run, now: Time, position: usize, work: &mut Workspace) {
        let id = self.present.actors[position].id;
        match self.turn(run, now, position, work).play() {
            After::Wake(alarm) => self.agenda.set(&mut self.present.actors[position], alarm),
            After::TakeRoad { to, takes } => {
                if !work.aftermath.affairs.is_empty() {
                    self.spread(run, now, id, work);
                }
                self.depart(run, now, id, to, takes, &mut work.aftermath);
            }
            After::Removed => {}
        }
        if run.world.rules.has_watchful {
            self.post_lookout(run, now, id);
        }
        // A trader that wants serving needs the residents after all.
        if self.slumber.is_some() && work.aftermath.affairs.iter().any(|affair| matches!(affair, Affair::Asks(..))) {
            let pending = std::mem::take(&mut work.aftermath);
            self.wake(run, now, work);
            work.aftermath = pending;
        }
        self.spread(run, now, id, work);
    }

    /// Says whether the settlement may fold its clutter, and fall dormant. What it may not do is undone at once.
    pub fn allow_rest(&mut self, run: Run, now: Time, may_rest: bool, work: &mut Workspace) {
        self.wake(run, now, work);
        self.may_rest = may_rest;
        self.put_off_rest(run, now);
        self.unfold(run, now, |_, _, _| !may_rest, &mut work.aftermath);
        self.spread(run, now, ThingId::NONE, work);
    }

    fn put_off_rest(&mut self, run: Run, now: Time) {
        let folds = self.may_rest && !run.world.atlas.design(self.id).foldable.is_empty();
        self.fold_at = if !folds {
            Time::NEVER
        } else if now == Time(0) {
            now
        } else {
            now + run.world.tension.fold_after
        };
        self.put_off_dormancy(run, now);
    }

    #[inline]
    pub fn turn<'a>(
        &'a mut self,
        Run { world, seed, bulletin }: Run<'a>,
        now: Time,
        position: usize,
        work: &'a mut Workspace,
    ) -> Turn<'a> {
        let Self { id, present: Party { things, actors }, claims, specialists, ledger, chronicle, expansion, .. } =
            self;
        let (actor, others) = actors.single_out(position);
        Turn {
            world,
            seed,
            bulletin,
            now,
            settlement: *id,
            actor,
            others,
            things,
            claims,
            specialists,
            ledger,
            chronicle,
            expansion,
            work,
        }
    }

    pub fn register_watches(&mut self, position: usize) {
        let actor = &self.present.actors[position];
        actor.mind.genius.goals.watches.iter().for_each(|watch| self.present.things.watch(watch.fact, actor.id));
    }

    /// Lands every step that fits before `now`, so that the state is as it would be in full detail.
    pub fn catch_up(&mut self, run: Run, now: Time, work: &mut Workspace) {
        self.wake(run, now, work);
        for id in self.present.actors.ids() {
            let Some(position) = self.present.actors.position(id) else { continue };
            let mut turn = self.turn(run, now, position, work);
            if turn.actor.cursor.op().is_some() {
                let alarm = if turn.catch_up() { now } else { turn.alarm() };
                self.agenda.set(&mut self.present.actors[position], alarm);
                self.spread(run, now, id, work);
            }
        }
    }

    /// Refines and coarsens areas. Each round goes on from its cursor, and keeps its end time.
    pub fn reshape(&mut self, run: Run, now: Time, areas: &[(ThingId, bool)], work: &mut Workspace) {
        self.catch_up(run, now, work);
        let ids = self.present.actors.ids();
        let layout = run.world.atlas.layout(self.id);
        let positions: Vec<usize> = ids.iter().filter_map(|&id| self.present.actors.position(id)).collect();
        // Before the first turn there is nothing that an actor has seen and could lose.
        for &position in positions.iter().filter(|_| now > Time(0)) {
            self.turn(run, now, position, work).look_around();
        }
        areas.iter().for_each(|&(area, expanded)| self.expansion.set(layout, area.local(), expanded));
        for position in positions {
            let mut turn = self.turn(run, now, position, work);
            turn.actor.mind.coarsen();
            let review_at = turn.actor.mind.genius.goals.review_at.max(now);
            let busy = turn.actor.cursor.op().is_some() && turn.actor.alarm > now;
            let alarm = if busy { turn.alarm() } else { turn.actor.alarm.min(review_at) };
            self.agenda.set(&mut self.present.actors[position], alarm);
        }
        self.unfold(run, now, |shard, _, spot| shard.expansion.at(layout, spot), &mut work.aftermath);
        self.spread(run, now, ThingId::NONE, work);
        let fold_was_due = self.fold_at.max(now);
        self.put_off_rest(run, now);
        // An observer who keeps moving elsewhere in the settlement must not put folding off for ever.
        if !areas.iter().any(|&(area, expanded)| !expanded && self.has_foldable(run.world, area)) {
            self.fold_at = self.fold_at.min(fold_was_due);
        }
        debug_assert!(self.is_sound(run.world));
    }

    /// Whether each thing is in exactly one place here, and each claim and role has a living holder.
    pub fn is_sound(&self, world: &Blueprint) -> bool {
        let Party { things, actors } = &self.present;
        let placed = things.entries().all(|(id, thing)| match thing.state.place {
            Place::Gone => true,
            Place::In(holder) if !things.contents(holder).contains(&id) => false,
            _ => {
                things.location(id).is_some_and(|at| at.settlement == self.id)
                    && things.is_actor(world, id) == actors.position(id).is_some()
            }
        });
        let holds = |(actor, role, site)| {
            let held = actors.get(actor).and_then(|actor| actor.mind.genius.goals.held(role));
            held.is_some_and(|held| held.membership.site == site)
        };
        let is_together = |Party { things, .. }: &Party| {
            things.entries().all(|(id, thing)| thing.state.place == Place::Gone || things.location(id).is_some())
        };
        placed
            && self.inbox.values().all(|traveller| is_together(&traveller.party))
            && self.specialists.all_members().all(holds)
            && self.claims.iter().all(|claim| actors.position(claim.actor).is_some())
    }
}
