//! From records to a running world.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use loci_genii::{Act, Look, Mind, Op};
use loci_lod::{Blueprint, Detail, Observer, Passage};
use loci_rules::expr::Cast;
use loci_rules::ledger::Account;
use loci_rules::state::{Changed, STOCK_MAX};
use loci_rules::{Duration, Geography, KindId, Location, Place, Reserve, SettlementId, State, ThingId, Time};

use super::patch::regroup::regroup;
use super::records::*;
use super::social_records::reopen;
use super::translator::Translator;
use super::{Content, Report, Snapshot, SnapshotError};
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
    pub fn restore(&self, world: Arc<Blueprint>, content: &Content) -> Restored<(Engine, Report)> {
        let (seed, now, mut report) = (self.header.seed, Time(self.header.time), Report::default());
        if !(0..=Duration::MAX.0).contains(&now.0) {
            return Err(SnapshotError::Damaged("its time is out of range".into()));
        }
        let translator = Translator::new(self, &world, content.hash() != self.header.content_hash)?;
        let records: Vec<(Cow<ShardRecord>, SettlementId)> = if translator.patched {
            regroup(self, &translator, &mut report).into_iter().map(Cow::Owned).zip((0..).map(SettlementId)).collect()
        } else {
            let homes = translator.counterparts.homes.iter().flatten().copied();
            self.shards.iter().map(|(_, record)| Cow::Borrowed(record)).zip(homes).collect()
        };
        let mut shards: Vec<_> =
            (0..world.atlas.settlements().len()).map(|id| Shard::vacant(&world, SettlementId::at(id))).collect();
        records.into_iter().try_for_each(|(record, home)| translator.shard(&record, &mut shards[home.index()]))?;
        shards.iter_mut().for_each(|shard| shard.present.things.note_absences());
        let run = Run { world: &world, seed };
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
            report.sources(&self.content, content);
            report.rules(self, &translator);
            report.losses(self, &translator, &engine);
            // The patch may have changed what folds and what sleeps, and how.
            engine.allow_rest(false);
            engine.allow_rest(engine.membrane.detail == Detail::Auto);
        }
        Ok((engine, report))
    }
}

impl Translator<'_> {
    /// Under a patch, what was in an area that is gone is left out.
    fn membrane(&self, record: &MembraneRecord, engine: &mut Engine) -> Option<()> {
        let (atlas, membrane) = (&self.world.atlas, &mut engine.membrane);

        membrane.detail = match record.detail {
            DetailRecord::Auto => Detail::Auto,
            DetailRecord::Full => Detail::Full,
            DetailRecord::Abstract => Detail::Abstract,
        };
        let areas = |ids: &Vec<Id>| {
            ids.iter()
                .map(|&id| self.area(id))
                .filter(|area| area.is_some() || !self.patched)
                .collect::<Option<Vec<_>>>()
        };
        for saved in record.observers.iter().filter(|saved| !self.patched || self.area(saved.area).is_some()) {
            let area = self.area(saved.area)?;
            let middle = Location { settlement: area.home(), spot: atlas.native(area).spot };
            let at = self.location(saved.at).filter(|&at| !self.patched || atlas.area_contains(area, at));
            let reach = (at.or(self.patched.then_some(middle))?, saved.radius);
            membrane.observers.push(Observer::new(
                atlas,
                &self.world.tension,
                area,
                reach,
                Time(saved.since).min(self.now),
            ));
        }
        (membrane.pins, membrane.over_budget) = (areas(&record.pins)?, record.over_budget);
        membrane.lingering = record.lingering.iter().map(areas).collect::<Option<_>>()?;
        membrane.lingering.retain(|areas| !self.patched || !areas.is_empty());
        membrane.survey(atlas, &self.world.tension, self.now);
        let may_rest = membrane.detail == Detail::Auto;
        engine.shards.iter_mut().for_each(|shard| shard.may_rest = may_rest);
        for (area, expanded) in membrane.reshape(atlas) {
            engine.shards[area.home().index()].expansion.set(atlas.layout(area.home()), area.local(), expanded);
        }
        Some(())
    }

    fn shard(&self, record: &ShardRecord, shard: &mut Shard) -> Restored<()> {
        (0..record.spawned).for_each(|_| shard.present.things.add_entry(self.world));
        self.party(&record.present, &mut shard.present, shard.id, record.rest.slumber.is_some())?;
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
                    Term::Activity => actor.mind.genius.stack.all().next().is_some(),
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
        for (word, &[start, made, used]) in (0..).zip(&record.ledger) {
            self.good(word).into_iter().for_each(|good| shard.ledger.enter(good, Account { start, made, used }));
        }
        for &(activity, kind, [done, failed, interrupted, rounds]) in &record.tallies {
            if let Some((activity, kind)) = self.activity(activity).zip(self.kind(kind)) {
                shard.chronicle.tally(activity, kind).add(Tally { done, failed, interrupted, rounds });
            }
        }
        (shard.chronicle.decisions, shard.departures) = (record.decisions, record.departures);
        Ok(())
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
    ) -> Restored<()> {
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
            self.stocks(&saved.stocks).into_iter().for_each(|(good, amount)| thing.state.set_stock(good, amount));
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

        party.things.insert_all(self.world, things);
        Ok(())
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
        if !self.patched {
            actor.cursor =
                record.cursor.as_ref().map_or(Some(Cursor::default()), |saved| self.cursor(saved, settlement))?;
            return Some(());
        }
        // Only the operation in hand has to make sense in the patched world.
        let cursor = record.cursor.as_ref().and_then(|saved| {
            let ops = saved.ops.get(..=saved.next as usize)?.to_vec();
            self.cursor(&CursorRecord { ops, ..saved.clone() }, settlement)
        });
        let has_frames = actor.mind.genius.stack.all().next().is_some() || self.world.rules.kind(kind).player;
        let goes_on = |cursor: &Cursor| {
            has_frames && cursor.begun && cursor.op().is_some_and(|op| matches!(op.act, Act::Do { .. }))
        };
        if let Some(cursor) = cursor.filter(goes_on) {
            actor.cursor = cursor;
            actor.cursor.recheck = true;
        } else if let Some(reins) = &mut actor.reins {
            reins.open = None;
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
        let kind_id = self.kind_of(record, id)?;
        let kind = self.world.rules.kind(kind_id);
        let mut state = State::new(kind_id, kind.cells, place);
        let mut changes = u32::from(record.moved) * Changed::PLACE + u32::from(record.traded) * Changed::GOODS;
        for prop in &kind.props {
            let saved = self.saved_prop(record, kind, prop.id).map(|nth| &record.props[nth]);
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
            let is_as_new = || {
                !prop.drift.moves()
                    && prop.role.is_none()
                    && value.to_bits() == self.world.atlas.first_value(id, prop, self.seed).to_bits()
            };
            changes |= u32::from(saved.is_some_and(|saved| saved.written) || self.patched && !is_as_new())
                * Changed::prop(prop);
        }
        Some(Thing::new(state, if self.patched { changes | Changed::PLACE | Changed::GOODS } else { changes }))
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
