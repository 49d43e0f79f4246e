//! From records to a running world. Everything is matched by name, so the world may have been patched meanwhile.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use loci_genii::{Act, Look, Mind, Op};
use loci_lod::layout::Position;
use loci_lod::{Blueprint, Detail, Observer, Passage};
use loci_rules::expr::Cast;
use loci_rules::ledger::Account;
use loci_rules::state::{Changed, STOCK_MAX};
use loci_rules::{
    ActivityId, Duration, Fact, Geography, GoalId, GoodId, InteractionId, Key, KindId, Location, Place, PropId,
    Reserve, RoleId, SettlementId, SpecialistId, State, ThingId, Time, ValueType,
};

use super::records::*;
use super::save::type_code;
use super::social_records::reopen;
use super::{Content, Snapshot, SnapshotError};
use crate::actors::Actor;
use crate::claims::{Claim, Term};
use crate::cursor::Cursor;
use crate::dormancy::is_kept_up;
use crate::events::Tally;
use crate::reins::{Reins, Ticket};
use crate::shard::{Run, Shard};
use crate::things::Thing;
use crate::travel::{Party, Stamp, Traveller};
use crate::{Barrier, Engine};

pub type Restored<T> = Result<T, SnapshotError>;

impl Snapshot {
    /// `world` must have been loaded from `content`, which may differ from the snapshot's own.
    pub fn restore(&self, world: Arc<Blueprint>, content: &Content) -> Restored<Engine> {
        let (seed, now) = (self.header.seed, Time(self.header.time));
        if !(0..=Duration::MAX.0).contains(&now.0) {
            return Err(SnapshotError::Damaged("its time is out of range".into()));
        }
        let translator = Translator::new(self, &world, content.hash() != self.header.content_hash)?;
        let run = Run { world: &world, seed };
        let mut shards: Vec<_> =
            (0..world.atlas.settlements().len()).map(|id| Shard::vacant(&world, SettlementId::at(id))).collect();
        for ((_, record), natives) in self.shards.iter().zip(&translator.things) {
            let home = home_of(natives).unwrap_or_default();
            for (area, thing) in translator.shard(record, &mut shards[home.index()])? {
                shards[area.home().index()].present.things.insert_all(&world, [(area, thing)]);
            }
        }
        let mut known: Vec<ThingId> = translator.things.concat();
        known.sort_unstable();
        let mut added: Vec<ThingId> =
            world.atlas.all().iter().copied().filter(|thing| known.binary_search(thing).is_err()).collect();
        added.sort_unstable();
        for natives in added.chunk_by(|a, b| a.home() == b.home()) {
            shards[natives[0].home().index()].found(run, natives, now);
        }
        shards.iter_mut().for_each(|shard| shard.present.things.note_absences());
        shards.iter_mut().filter(|_| translator.patched).for_each(|shard| reopen(shard, run, now));
        let mut engine = Engine::assemble(world.clone(), seed, now, shards);
        translator.membrane(&self.header.membrane, &mut engine).ok_or_else(|| translator.broken("an observer"))?;
        engine.texts.clone_from(&translator.extra_texts);
        for id in (0..engine.shards.len()).map(SettlementId::at) {
            let shard = &engine.shards[id.index()];
            let parties = shard.inbox.values().map(|traveller| &traveller.party).chain([&shard.present]);
            let visitors: Vec<ThingId> = parties.flat_map(|party| party.things.visitors()).copied().collect();
            engine.note_whereabouts(&visitors, id);
        }
        let barrier = |&(one, other): &(Id, Option<Id>)| {
            Some(Barrier::new(translator.thing(one)?, translator.cast(&[other])?[0]))
        };
        engine.barriers = self.header.membrane.barriers.iter().filter_map(barrier).collect();
        engine.publish_barriers();
        let whole = engine
            .all_things()
            .all(|thing| engine.party_of(thing).things.place(thing) != Place::Unknown || engine.is_folded(thing));
        if !whole || !engine.ledger_balances() || !engine.shards.iter().all(|shard| shard.is_sound(&world)) {
            return Err(translator.broken("the places of its things, or its ledger"));
        }
        if translator.patched {
            // The patch may have changed what folds and what sleeps, and how.
            engine.allow_rest(false);
            engine.allow_rest(engine.membrane.detail == Detail::Auto);
        }
        Ok(engine)
    }
}

/// Turns the snapshot's names into the world's ids. `None` is a name that the world lacks.
pub struct Translator<'a> {
    pub world: &'a Blueprint,
    pub patched: bool,
    seed: u64,
    pub now: Time,
    glossary: &'a Glossary,
    things: Vec<Vec<ThingId>>,
    goods: Vec<Option<usize>>,
    props: Vec<Option<usize>>,
    kinds: Vec<Option<usize>>,
    interactions: Vec<Option<usize>>,
    goals: Vec<Option<usize>>,
    activities: Vec<Option<usize>>,
    specialists: Vec<Option<usize>>,
    roles: Vec<Option<usize>>,
    texts: Vec<usize>,
    extra_texts: Vec<String>,
}

fn positions<T: Eq + std::hash::Hash>(
    saved: impl IntoIterator<Item = T>,
    present: impl IntoIterator<Item = T>,
) -> Vec<Option<usize>> {
    let present: HashMap<T, usize> = present.into_iter().zip(0..).collect();
    saved.into_iter().map(|name| present.get(&name).copied()).collect()
}

/// The settlement that a saved shard has become. Its things come after its areas.
fn home_of(natives: &[ThingId]) -> Option<SettlementId> {
    natives.last().map(|last| last.home())
}

fn look_up(table: &[Option<usize>], word: Word) -> Option<usize> {
    *table.get(word as usize)?
}

impl<'a> Translator<'a> {
    fn new(snapshot: &'a Snapshot, world: &'a Blueprint, patched: bool) -> Restored<Self> {
        let (glossary, rules) = (&snapshot.glossary, &world.rules);
        let mut taken = vec![false; world.atlas.settlements().len()];
        let parties = snapshot
            .shards
            .iter()
            .flat_map(|(_, shard)| shard.inbox.iter().map(|traveller| &traveller.party).chain([&shard.present]));
        let records: usize = parties.map(|party| party.things.len()).sum();
        let mut things = Vec::new();
        for (names, record) in &snapshot.shards {
            let find = |name: &String| {
                world.atlas.find(name).ok_or_else(|| SnapshotError::Misfit(format!("the world has no `{name}`")))
            };
            let mut natives: Vec<ThingId> = names.iter().map(find).collect::<Restored<_>>()?;
            let home = home_of(&natives).ok_or(SnapshotError::Damaged("a shard is empty".into()))?;
            // An area around the settlement leaves it when a patch puts a second one there.
            let strays = |&thing: &ThingId| {
                thing.home() != home
                    && !(world.atlas.is_area(thing) && world.atlas.design(thing.home()).natives.len() == 1)
            };
            if std::mem::replace(&mut taken[home.index()], true) || natives.iter().any(strays) {
                return Err(SnapshotError::Misfit(format!(
                    "the settlement of `{}` has been split or joined to another",
                    names[0]
                )));
            }
            // Each spawned thing has a record somewhere, so the count cannot be blown up.
            let spawned = (0..record.spawned as usize)
                .map(|serial| world.atlas.spawned(home, serial).filter(|_| serial < records));
            natives.extend(
                spawned
                    .collect::<Option<Vec<_>>>()
                    .ok_or(SnapshotError::Damaged("it has spawned too many things".into()))?,
            );
            things.push(natives);
        }
        let mut extra_texts = Vec::new();
        let texts = glossary.texts.iter().zip(positions(&glossary.texts, &rules.texts)).map(|(text, position)| {
            position.unwrap_or_else(|| {
                extra_texts.push(text.clone());
                rules.texts.len() + extra_texts.len() - 1
            })
        });
        let saved_props = glossary.props.iter().map(|(name, code)| (name, *code));
        Ok(Self {
            world,
            patched,
            seed: snapshot.header.seed,
            now: Time(snapshot.header.time),
            glossary,
            things,
            goods: positions(&glossary.goods, &rules.goods),
            props: positions(saved_props, rules.props.iter().map(|prop| (&prop.name, type_code(prop.value_type)))),
            kinds: positions(&glossary.kinds, rules.kinds.iter().map(|kind| &kind.name)),
            interactions: positions(&glossary.interactions, rules.interactions.iter().map(|rule| &rule.name)),
            goals: positions(&glossary.goals, rules.goals.iter().map(|goal| &goal.name)),
            activities: positions(
                glossary.activities.iter().map(|(name, _)| name),
                rules.activities.iter().map(|activity| &activity.name),
            ),
            specialists: positions(&glossary.specialists, rules.specialists.iter().map(|specialist| &specialist.name)),
            roles: positions(&glossary.roles, rules.roles.iter().map(|role| &role.name)),
            texts: texts.collect(),
            extra_texts,
        })
    }

    pub fn broken(&self, what: &str) -> SnapshotError {
        let cause = format!("{what} cannot be restored");
        if self.patched { SnapshotError::Misfit(cause) } else { SnapshotError::Damaged(cause) }
    }

    pub fn thing(&self, id: Id) -> Option<ThingId> {
        self.things.get(id.shard as usize)?.get(id.native as usize).copied()
    }

    pub fn cast(&self, ids: &[Option<Id>]) -> Option<Cast> {
        ids.iter().map(|id| id.map_or(Some(ThingId::NONE), |id| self.thing(id))).collect()
    }

    fn good(&self, word: Word) -> Option<GoodId> {
        look_up(&self.goods, word).map(GoodId::at)
    }

    pub fn needed_good(&self, word: Word) -> Restored<GoodId> {
        let name = self.glossary.goods.get(word as usize).ok_or_else(|| self.broken("a good"))?;
        self.good(word).ok_or_else(|| SnapshotError::Misfit(format!("the world has no good `{name}`")))
    }

    pub fn interaction(&self, word: Word) -> Option<InteractionId> {
        look_up(&self.interactions, word).map(InteractionId::at)
    }

    pub fn goal(&self, word: Word) -> Option<GoalId> {
        look_up(&self.goals, word).map(GoalId::at)
    }

    pub fn activity(&self, word: Word) -> Option<ActivityId> {
        look_up(&self.activities, word).map(ActivityId::at)
    }

    /// The activity, if a place in it still means what it did.
    pub fn unchanged_activity(&self, word: Word) -> Option<ActivityId> {
        self.activity(word)
            .filter(|&id| self.world.rules.activity(id).fingerprint == self.glossary.activities[word as usize].1)
    }

    pub fn specialist(&self, word: Word) -> Option<SpecialistId> {
        look_up(&self.specialists, word).map(SpecialistId::at)
    }

    pub fn role(&self, word: Word) -> Option<RoleId> {
        look_up(&self.roles, word).map(RoleId::at)
    }

    pub fn fact(&self, thing: Id, key: KeyRecord) -> Option<Fact> {
        let key = match key {
            KeyRecord::Place => Key::Place,
            KeyRecord::Prop(prop) => Key::Prop(PropId::at(look_up(&self.props, prop)?)),
            KeyRecord::Stock(good) => Key::Stock(self.good(good)?),
        };
        Some(Fact::new(self.thing(thing)?, key))
    }

    /// Whatever a patch has built a wall over comes to stand at its area's anchor.
    pub fn location(&self, point: Point) -> Option<Location> {
        let area = self.thing(point.area)?;
        let locate = |tile| self.world.atlas.layout(area.home()).locate(Position { area: area.local() as u32, tile });
        let spot = locate(point.tile).or_else(|| locate(None).filter(|_| self.patched))?;
        Some(Location { settlement: area.home(), spot })
    }

    pub fn place(&self, record: PlaceRecord) -> Option<Place> {
        Some(match record {
            PlaceRecord::At(point) => Place::At(self.location(point)?),
            PlaceRecord::In(holder) => {
                Place::In(self.thing(holder).filter(|&holder| !self.world.atlas.is_area(holder))?)
            }
            PlaceRecord::Unknown => Place::Unknown,
            PlaceRecord::Gone => Place::Gone,
        })
    }

    pub fn value(&self, prop: PropId, value: Value) -> Option<f64> {
        match (self.world.rules.prop(prop).value_type, value) {
            (ValueType::Truth | ValueType::Number, Value::Number(number)) => Some(number),
            (ValueType::Text, Value::Number(missing)) if missing.is_nan() => Some(missing),
            (ValueType::Text, Value::Text(word)) => self.texts.get(word as usize).map(|&text| text as f64),
            (ValueType::Thing, Value::Thing(id)) => Some(self.cast(&[id])?[0].to_value()),
            _ => None,
        }
    }

    fn membrane(&self, record: &MembraneRecord, engine: &mut Engine) -> Option<()> {
        let (atlas, membrane) = (&self.world.atlas, &mut engine.membrane);
        let area = |id| self.thing(id).filter(|&area| atlas.is_area(area));
        membrane.detail = match record.detail {
            DetailRecord::Auto => Detail::Auto,
            DetailRecord::Full => Detail::Full,
            DetailRecord::Abstract => Detail::Abstract,
        };
        let areas = |ids: &Vec<Id>| ids.iter().map(|&id| area(id)).collect::<Option<Vec<_>>>();
        for saved in &record.observers {
            let reach = (self.location(saved.at)?, saved.radius);
            membrane.observers.push(Observer::new(
                atlas,
                &self.world.tension,
                area(saved.area)?,
                reach,
                Time(saved.since).min(self.now),
            ));
        }
        (membrane.pins, membrane.over_budget) = (areas(&record.pins)?, record.over_budget);
        membrane.lingering = record.lingering.iter().map(areas).collect::<Option<_>>()?;
        membrane.survey(atlas, &self.world.tension, self.now);
        let may_rest = membrane.detail == Detail::Auto;
        engine.shards.iter_mut().for_each(|shard| shard.may_rest = may_rest);
        for (area, expanded) in membrane.reshape(atlas) {
            engine.shards[area.home().index()].expansion.set(atlas.layout(area.home()), area.local(), expanded);
        }
        Some(())
    }

    /// Returns the areas that now belong to another settlement.
    fn shard(&self, record: &ShardRecord, shard: &mut Shard) -> Restored<Vec<(ThingId, Thing)>> {
        (0..record.spawned).for_each(|_| shard.present.things.add_entry(self.world));
        let strays = self.party(&record.present, &mut shard.present, shard.id, record.rest.slumber.is_some())?;
        for (actor, seen) in &record.sights {
            let mut seen: Vec<_> = seen.iter().filter_map(|&thing| self.thing(thing)).collect();
            seen.sort_unstable();
            shard.present.things.sights.extend(self.thing(*actor).map(|actor| (actor, seen)));
        }
        for position in 0..shard.present.actors.len() {
            let actor = &mut shard.present.actors[position];
            if actor.asleep.is_none() {
                actor.alarm = if self.patched { self.now } else { actor.alarm.max(self.now) };
            }
            shard.enlist(position);
        }
        shard.agenda.rebuild(&shard.present.actors);
        self.rest(&record.rest, shard)?;
        for saved in &record.inbox {
            let mut party = Party::empty();
            self.party(&saved.party, &mut party, shard.id, false)?;
            let ends = self.location(saved.from).zip(self.location(saved.to).filter(|to| to.settlement == shard.id));
            let ((from, to), id) = ends.zip(self.thing(saved.id)).ok_or_else(|| self.broken("a traveller"))?;
            let stamp =
                Stamp { arrives: Time(saved.arrives).max(self.now), sender: from.settlement, sequence: saved.sequence };
            shard.inbox.insert(stamp, Traveller { id, stamp, departed: Time(saved.departed), from, to, party });
        }
        for saved in &record.claims {
            let still_holds = |claim: &Claim| {
                shard.present.actors.get(claim.actor).is_some_and(|actor| match claim.term {
                    Term::Op(position) => (position as usize) < actor.cursor.ops.len(),
                    Term::Activity => true,
                    // These are taken anew for the roles that are left.
                    Term::Role(_) => false,
                })
            };
            match self.claim(saved).filter(|claim| !self.patched || still_holds(claim)) {
                Some(claim) => shard.claims.add(claim),
                None if self.patched => {}
                None => return Err(self.broken("a claim")),
            }
        }
        self.specialists(&record.specialists, shard)?;
        self.companies(record, shard);
        for (word, &[start, made, used]) in (0..).zip(&record.ledger).filter(|(_, account)| **account != [0; 3]) {
            shard.ledger.enter(self.needed_good(word)?, Account { start, made, used });
        }
        for &(activity, kind, [done, failed, interrupted, rounds]) in &record.tallies {
            if let Some((activity, kind)) = self.activity(activity).zip(look_up(&self.kinds, kind)) {
                shard.chronicle.tally(activity, KindId::at(kind)).add(Tally { done, failed, interrupted, rounds });
            }
        }
        (shard.chronicle.decisions, shard.departures) = (record.decisions, record.departures);
        Ok(strays)
    }

    fn claim(&self, record: &ClaimRecord) -> Option<Claim> {
        let what = match record.what {
            ReserveRecord::Goods(good) => Reserve::Goods(self.good(good)?),
            ReserveRecord::Room(good) => Reserve::Room(self.good(good)?),
            ReserveRecord::Whole => Reserve::Whole,
            ReserveRecord::Slot => Reserve::Slot,
        };
        let term = match record.term {
            TermRecord::Op(position) => Term::Op(position),
            TermRecord::Activity => Term::Activity,
            TermRecord::Role(role) => Term::Role(self.role(role)?),
        };
        let amount = record.amount.min(STOCK_MAX);
        Some(Claim { thing: self.thing(record.thing)?, what, actor: self.thing(record.actor)?, term, amount })
    }

    fn party(
        &self,
        record: &PartyRecord,
        party: &mut Party,
        settlement: SettlementId,
        is_dormant: bool,
    ) -> Restored<Vec<(ThingId, Thing)>> {
        let mut minds: HashMap<ThingId, &ActorRecord> =
            record.actors.iter().filter_map(|actor| Some((self.thing(actor.id)?, actor))).collect();
        let (mut things, mut seen) = (Vec::new(), HashSet::new());
        for saved in &record.things {
            let id = self.thing(saved.id).filter(|&id| seen.insert(id)).ok_or_else(|| self.broken("a thing"))?;
            let broken = || self.broken(&format!("`{}`", self.world.atlas.name(id)));
            let place = if self.world.atlas.is_area(id) {
                self.world.atlas.first_place(id)
            } else {
                self.place(saved.place).ok_or_else(broken)?
            };
            if place == Place::Gone {
                party.things.bury(self.world, id);
                continue;
            }
            let mut thing = self.state(saved, id, place, is_dormant && id.home() == settlement).ok_or_else(broken)?;
            for &(good, amount) in &saved.stocks {
                thing.state.set_stock(self.needed_good(good)?, amount.min(STOCK_MAX));
            }
            let kind = thing.state.kind;
            if let Some(persona) = self.world.persona_of(id, kind) {
                let mut actor = Actor::new(id, Mind::new(self.world, id, kind, persona, self.seed));
                if let Some(saved) = minds.remove(&id) {
                    self.actor(saved, kind, &mut actor, settlement).ok_or_else(broken)?;
                }
                self.fit_role_props(&actor, &mut thing.state);
                party.actors.insert(actor);
            }
            things.push((id, thing));
        }
        let (strays, things): (Vec<_>, Vec<_>) =
            things.into_iter().partition(|(id, _)| self.world.atlas.is_area(*id) && id.home() != settlement);
        party.things.insert_all(self.world, things);
        Ok(strays)
    }

    /// Under a patched world only an interaction that is under way goes on. The rest is planned again.
    fn actor(&self, record: &ActorRecord, kind: KindId, actor: &mut Actor, settlement: SettlementId) -> Option<()> {
        self.mind(&record.mind, kind, &mut actor.mind)?;
        (actor.alarm, actor.facing) = (Time(record.alarm), record.facing);
        actor.asleep = record.asleep.map(Time);
        actor.reins = record.reins.as_ref().map(|saved| {
            Box::new(Reins {
                patience: saved.patience.map(|span| Duration(span.clamp(1, Duration::MAX.0))),
                suspended: saved.suspended.map(|since| Time(since.clamp(0, self.now.0))),
                tickets: saved.tickets,
                open: saved.open.map(|(ops, expires)| Ticket { ops, expires: Time(expires) }),
                answer: None,
            })
        });
        let Some(saved) = &record.cursor else { return Some(()) };
        let cursor = self.cursor(saved, settlement);
        if !self.patched {
            actor.cursor = cursor?;
            return Some(());
        }
        let has_frames = actor.mind.genius.stack.all().next().is_some() || self.world.rules.kind(kind).player;
        let goes_on = |cursor: &Cursor| {
            has_frames && cursor.begun && cursor.op().is_some_and(|op| matches!(op.act, Act::Do { .. }))
        };
        if let Some(cursor) = cursor.filter(goes_on) {
            actor.cursor = cursor;
            actor.cursor.ops.truncate(actor.cursor.next + 1);
            actor.cursor.recheck = true;
        }
        Some(())
    }

    /// A patch may have ended a role, or given one a new prop.
    fn fit_role_props(&self, actor: &Actor, state: &mut State) {
        for spec in self.world.rules.kind(state.kind).props.iter().filter(|_| self.patched) {
            match spec.role.map(|role| actor.mind.genius.goals.held(role).is_some()) {
                Some(false) => state.write(spec, self.world.atlas.first_value(actor.id, spec, self.seed), self.now),
                Some(true) if state.read(spec).value.is_nan() => state.write(spec, spec.start.typical(), self.now),
                _ => {}
            }
        }
    }

    /// A prop that the patch has added starts now, and one that it has dropped is left out.
    fn state(&self, record: &ThingRecord, id: ThingId, place: Place, is_dormant: bool) -> Option<Thing> {
        let kind_id = record
            .kind
            .map_or(Some(self.world.atlas.kind_of(id)), |word| look_up(&self.kinds, word).map(KindId::at))?;
        let kind = self.world.rules.kind(kind_id);
        let mut state = State::new(kind_id, kind.cells, place);
        let mut changes = u32::from(record.moved) * Changed::PLACE + u32::from(record.traded) * Changed::GOODS;
        for prop in &kind.props {
            let saved = record.props.iter().find(|saved| look_up(&self.props, saved.prop) == Some(prop.id.index()));
            let stands_still = is_dormant && is_kept_up(&self.world.rules, prop);
            let (value, since) = match saved {
                None => (self.world.atlas.first_value(id, prop, self.seed), self.now),
                Some(&PropRecord { drift: Some((_, present)), .. }) if self.patched && !stands_still => {
                    (present, self.now)
                }
                Some(saved) => {
                    (self.value(prop.id, saved.value)?, saved.drift.map_or(self.now, |(since, _)| Time(since)))
                }
            };
            state.write(prop, value, since);
            changes |= u32::from(saved.is_some_and(|saved| saved.written)) * Changed::prop(prop);
        }
        Some(Thing::new(state, if self.patched { Changed::ALL } else { changes }))
    }

    fn cursor(&self, record: &CursorRecord, settlement: SettlementId) -> Option<Cursor> {
        let atlas = &self.world.atlas;
        let spot = |point| self.location(point).filter(|at| at.settlement == settlement).map(|at| at.spot);
        let mut ops = Vec::new();
        for op in &record.ops {
            let act = match op.act {
                ActRecord::Walk { toward, stop } => Act::Walk { toward: spot(toward)?, stop: spot(stop)? },
                ActRecord::Gate(gate) => {
                    let gate = self.thing(gate).filter(|gate| gate.home() == settlement)?;
                    Act::Cross {
                        passage: Passage::Gate(gate.local() as u32),
                        to: Location { settlement, spot: atlas.native(gate).spot },
                    }
                }
                ActRecord::Path { from, to, nth } => {
                    let ends = (spot(from)?, self.location(to)?);
                    Act::Cross {
                        passage: atlas.paths(settlement).filter(|path| (path.1, path.2) == ends).nth(nth as usize)?.0,
                        to: ends.1,
                    }
                }
                ActRecord::Do { interaction, ref cast } => {
                    let interaction = self.interaction(interaction)?;
                    let complete = |cast: &Cast| {
                        cast.len() == 1 + self.world.rules.interaction(interaction).with.len()
                            && !cast.contains(&ThingId::NONE)
                    };
                    Act::Do { interaction, cast: self.cast(cast).filter(complete)? }
                }
                ActRecord::LookAround => Act::Look(Look::Around),
                ActRecord::LookAbout => Act::Look(Look::About),
                ActRecord::LookAt(thing, key) => Act::Look(Look::At(self.fact(thing, key)?)),
            };
            ops.push(Op { act, takes: Duration(op.takes.max(0)), step: op.step, completes: op.completes });
        }
        let mut cursor = Cursor::default();
        cursor.follow(&mut ops, Time(record.since), spot(record.origin)?);
        (cursor.next, cursor.begun, cursor.recheck) = (record.next as usize, record.begun, record.recheck);
        cursor.op().is_some().then_some(cursor)
    }
}
