//! From records to a running world.

use std::sync::Arc;

use loci_genii::{Act, Look, Mind, Op};
use loci_lod::{Blueprint, Detail, Observer, Passage};
use loci_rules::expr::Cast;
use loci_rules::state::STOCK_MAX;
use loci_rules::{Duration, Geography, KindId, Location, Place, Reserve, SettlementId, State, TextId, ThingId, Time};
use rayon::ThreadPool;

use super::patch::regroup::regroup;
use super::patch::renames::Renames;
use super::patch::unabridged::Unabridged;
use super::records::*;
use super::social_records::reopen;
use super::translator::Translator;
use super::{Content, Report, Snapshot, SnapshotError, for_each_shard};
use crate::actors::Actor;
use crate::claims::{Claim, Term};
use crate::cursor::Cursor;
use crate::engine::shards::{Berth, Shards};
use crate::events::Tally;
use crate::reins::{Reins, Ticket};
use crate::shard::{Run, Shard};
use crate::things::Thing;
use crate::travel::{Party, Stamp, Traveller};
use crate::{Barrier, Engine};

pub type Restored<T> = Result<T, SnapshotError>;

impl Snapshot<'_> {
    /// `world` must have been loaded from `content`, which may differ from the snapshot's own.
    pub fn restore(
        &self,
        world: Arc<Blueprint>,
        content: &Content,
        pool: Option<&ThreadPool>,
    ) -> Restored<(Engine, Report)> {
        if !(0..=Duration::MAX.0).contains(&self.header.time) {
            return Err(SnapshotError::Damaged("its time is out of range".into()));
        }
        if content.hash() != self.header.content_hash {
            return self.migrate(&world, content);
        }
        let has_tiled_files = content.files.iter().any(|(name, _)| !name.ends_with(".toml"));
        match self.resume(&world, pool) {
            // Format 1 was written on Tiled maps as they were then misread. To such a save, the true map is a patch.
            Err(_) if self.format == 1 && has_tiled_files => self.migrate(&world, content),
            resumed => Ok((resumed?, Report::default())),
        }
    }

    fn resume(&self, world: &Arc<Blueprint>, pool: Option<&ThreadPool>) -> Restored<Engine> {
        let translator = Translator::own(self, world)?;
        let names = self.gazetteer.spawned_names(|shard| translator.homes[shard].id, |id| translator.area(id))?;
        let world = &world.with_names(names);
        let (translator, mut shards) = (translator.in_world(world), Shards::none(world.clone(), self.header.seed));
        let mut saved_as = vec![0; self.shards.len()];
        translator.homes.iter().enumerate().for_each(|(saved, home)| saved_as[home.id.index()] = saved);
        let berths = for_each_shard(saved_as.len(), pool, |index| {
            let home = &translator.homes[saved_as[index]];
            match self.shard(saved_as[index])? {
                ShardChunk::Untouched(record) => translator.untouched(&record, home, &shards),
                ShardChunk::Played(record) if record.spawned != home.spawned => Err(translator.broken("a settlement")),
                ShardChunk::Played(record) => {
                    let away = record.away.iter().filter_map(|&native| home.thing(native));
                    translator.berth(&record, home.id, translator.unchanged(&record, home.id, away))
                }
            }
        });
        shards.berths = berths.into_iter().collect::<Restored<_>>()?;
        let mut engine = translator.engine(world.clone(), &self.header, shards)?;
        match self.header.bulletin.as_ref().filter(|_| world.publicity.period.is_some()) {
            Some(saved) => {
                translator.bulletin(saved, &mut engine.news.bulletin).ok_or_else(|| translator.broken("the news"))?
            }
            None => engine.start_news(),
        }
        translator.resume_plots(&self.header.plots, &mut engine)?;
        Ok(engine)
    }

    fn migrate(&self, world: &Arc<Blueprint>, content: &Content) -> Restored<(Engine, Report)> {
        let (snapshot, mut report) = (Unabridged::of(self)?, Report::default());
        let translator = Translator::patched(&snapshot, world)?;
        let world = &world.with_names(translator.counterparts.spawned_names.clone());
        let translator = translator.in_world(world);
        let (records, mut shards) =
            (regroup(&snapshot, &translator, &mut report), Shards::none(world.clone(), self.header.seed));
        let berth = |(record, home)| translator.berth(&record, SettlementId(home), Vec::new());
        shards.berths = records.into_iter().zip(0..).map(berth).collect::<Restored<_>>()?;
        let mut engine = translator.engine(world.clone(), &self.header, shards)?;
        report.sources(&self.content, content);
        report.rules(&snapshot, &translator);
        report.losses(&snapshot, &translator, &engine);
        engine.start_news();
        // The patch may have changed what folds and what sleeps, and how.
        engine.allow_rest(false);
        translator.migrate_plots(&self.header.plots, &Renames::new(&self.glossary, world), &mut engine, &mut report);
        engine.allow_rest(engine.membrane.detail == Detail::Auto);
        Ok((engine, report))
    }
}

impl Translator<'_> {
    fn engine(&self, world: Arc<Blueprint>, header: &Header, shards: Shards) -> Restored<Engine> {
        let mut engine = Engine::assemble(world, self.seed, self.now, shards);
        self.membrane(&header.membrane, &mut engine).ok_or_else(|| self.broken("an observer"))?;
        engine.texts.clone_from(&self.extra_texts);
        let homes = || (0..self.world.atlas.settlements().len()).map(SettlementId::at);
        for id in homes() {
            let visitors = engine.shards.shell(id).parties().flat_map(|party| party.things.visitors());
            engine.note_whereabouts(&visitors.copied().collect::<Vec<_>>(), id);
        }
        let barrier =
            |&(one, other): &(Id, Option<Id>)| Some(Barrier::new(self.thing(one)?, self.thing_or_none(other)?));
        engine.barriers = header.membrane.barriers.iter().filter_map(barrier).collect();
        engine.publish_barriers();
        let is_whole = |home: SettlementId| {
            let count = self.world.atlas.design(home).natives.len() + engine.shards.spawned(home);
            let here = &engine.shards.shell(home).present.things;
            let mut away =
                (0..count).map(|local| ThingId::new(home, local)).filter(|&id| here.place(id) == Place::Unknown);
            away.all(|thing| engine.party_of(thing).things.place(thing) != Place::Unknown || engine.is_folded(thing))
        };
        if !homes().all(|home| engine.shards.is_hollow(home) || is_whole(home)) || !engine.ledger_balances() {
            return Err(self.broken("the places of its things, or its ledger"));
        }
        Ok(engine)
    }

    /// The natives that a shard's record leaves out because they are as the world declares them.
    fn unchanged(&self, record: &ShardRecord, home: SettlementId, away: impl Iterator<Item = ThingId>) -> Vec<ThingId> {
        let mut is_unchanged = vec![true; self.world.atlas.design(home).natives.len()];
        let listed = record.present.things.iter().filter_map(|saved| self.thing(saved.id));
        for thing in listed.chain(away).filter(|thing| thing.home() == home) {
            is_unchanged.get_mut(thing.local()).into_iter().for_each(|is_unchanged| *is_unchanged = false);
        }
        (0..is_unchanged.len()).filter(|&local| is_unchanged[local]).map(|local| ThingId::new(home, local)).collect()
    }

    fn berth(&self, record: &ShardRecord, home: SettlementId, unchanged: Vec<ThingId>) -> Restored<Berth> {
        let mut shard = Shard::vacant(self.world, home);
        self.shard(record, &unchanged, &mut shard)?;
        shard.present.things.note_absences();
        if self.patched {
            reopen(&mut shard, Run::apart(self.world, self.seed), self.now);
        }
        let is_sound = shard.is_sound(self.world);
        is_sound.then(|| Berth::new(shard, None)).ok_or_else(|| self.broken("the places of its things"))
    }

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

    fn shard(&self, record: &ShardRecord, unchanged: &[ThingId], shard: &mut Shard) -> Restored<()> {
        (0..record.spawned).for_each(|_| shard.present.things.add_entry(self.world));
        self.party(&record.present, unchanged, &mut shard.present, shard.id, record.rest.slumber.is_some())?;
        shard.present.things.diary = self.diary(&record.diary, shard.id);
        for (actor, map) in record.lookouts.iter().filter_map(|&(actor, map)| self.thing(actor).zip(self.thing(map))) {
            shard.present.things.lookouts.post(actor, Some(map.local() as u32));
        }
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
            shard.register_watches(position);
        }
        shard.agenda.rebuild(&shard.present.actors);
        self.rest(&record.rest, shard)?;
        for saved in &record.inbox {
            let mut party = Party::empty();
            self.party(&saved.party, &[], &mut party, shard.id, false)?;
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
        shard.ledger = self.ledger(&record.ledger);
        for &(activity, kind, [done, failed, interrupted, rounds]) in &record.tallies {
            if let Some((activity, kind)) = self.activity(activity).zip(self.kind(kind)) {
                shard.chronicle.tally(activity, kind).add(Tally { done, failed, interrupted, rounds });
            }
        }
        let outgoing = self.outgoing(&record.outgoing).ok_or_else(|| self.broken("the news"))?;
        shard.present.things.outgoing = (!outgoing.is_empty()).then(|| Box::new(outgoing));
        for &(what, count) in &record.emitted {
            let what = self.text(what).ok_or_else(|| self.broken("a count of events"))?;
            shard.chronicle.count_emitted(TextId::at(what), count);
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
        unchanged: &[ThingId],
        party: &mut Party,
        settlement: SettlementId,
        is_dormant: bool,
    ) -> Restored<()> {
        let mut minds: Vec<_> = record.actors.iter().filter_map(|actor| Some((self.thing(actor.id)?, actor))).collect();
        minds.sort_by_key(|&(id, _)| id);
        let mut all: Vec<_> = unchanged.iter().map(|&id| (id, None)).collect();
        for saved in &record.things {
            all.push((self.thing(saved.id).ok_or_else(|| self.broken("a thing"))?, Some(saved)));
        }
        all.sort_by_key(|&(id, _)| id);
        if all.windows(2).any(|pair| pair[0].0 == pair[1].0) {
            return Err(self.broken("a thing"));
        }
        let (mut things, mut tales) = (Vec::with_capacity(all.len()), Vec::new());
        for (id, saved) in all {
            let broken = || self.broken(&format!("`{}`", self.world.atlas.name(id)));
            let place = match saved.filter(|_| !self.world.atlas.is_area(id)) {
                Some(saved) => self.place(saved.place).ok_or_else(broken)?,
                None => self.world.atlas.first_place(id),
            };
            if place == Place::Gone {
                party.things.bury(self.world, id);
                continue;
            }
            let mut thing = match saved {
                Some(saved) => {
                    self.state(saved, id, place, is_dormant && id.home() == settlement).ok_or_else(broken)?
                }
                None => Thing::first(self.world, id, self.seed),
            };
            let kind = thing.state.kind;
            if let Some(persona) = self.world.persona_of(id, kind) {
                let mind = Mind::new(self.world, id, kind, persona, self.seed);
                let mut actor = Actor::new(id, mind, self.world.atlas.dice(id, self.seed));
                if let Ok(found) = minds.binary_search_by_key(&id, |&(id, _)| id) {
                    let saved = minds[found].1;
                    self.actor(saved, kind, &mut actor, settlement).ok_or_else(broken)?;
                    party.things.facings.extend((saved.facing != [0, 0]).then_some((id, saved.facing)));
                    saved.past.iter().for_each(|past| self.past(past, saved.id, &mut party.things, &mut tales));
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
        actor.alarm = Time(record.alarm);
        actor.asleep = record.asleep.map(Time);
        actor.reins = record.reins.as_ref().map(|saved| {
            Box::new(Reins {
                patience: saved.patience.map(|span| Duration(span.clamp(1, Duration::MAX.0))),
                suspended: saved.suspended.map(|since| self.moment(since)),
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

    fn cursor(&self, record: &CursorRecord, settlement: SettlementId) -> Option<Cursor> {
        let atlas = &self.world.atlas;
        let spot = |point| self.location(point).filter(|at| at.settlement == settlement).map(|at| at.spot);
        let mut ops = Vec::with_capacity(record.ops.len());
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
        // Whoever has set out on a road is a traveller, and has no cursor.
        let is_on_a_road = cursor.op()?.leaves_settlement() && cursor.begun;
        let is_astray = cursor.begun && !cursor.keeps_to_one_map(atlas.layout(settlement));
        (!is_on_a_road && !is_astray).then_some(cursor)
    }
}
