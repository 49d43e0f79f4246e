//! Things with the actors among them, and their plans.

use loci_genii::{Act, Look, Mind, Op};
use loci_lod::Passage;
use loci_rules::expr::Cast;
use loci_rules::{Duration, Geography, KindId, Location, Place, SettlementId, State, ThingId, Time};
use loci_save::records::*;
use loci_save::writer::{cast, id, key};
use loci_save::{NameReader, Restored};

use super::Writer;
use super::memories::read_past;
use super::things::{read_state, read_ties};
use crate::state::{Actor, Cursor, HostControl, PartyMut, PartyRef, ShardState, Thing, Ticket};

impl<'a> Writer<'a> {
    pub(super) fn party(self, party: PartyRef<'a>, here: &'a ShardState) -> PartyStream<'a> {
        let settlement = here.id;
        let actor = move |actor: &Actor| ActorRecord {
            id: id(actor.id),
            alarm: actor.alarm.0,
            asleep: actor.asleep.map(|since| since.0),
            cursor: actor.cursor.op().map(|_| self.cursor(actor, settlement)),
            facing: here.eyes.facings.get(&actor.id).copied().unwrap_or_default(),
            mind: actor.mind.save(self.names),
            past: party.pasts.get(&actor.id).map(|past| Box::new(self.past((actor.id, past), settlement))),
            control: actor.control.as_ref().map(|control| ControlRecord {
                patience: control.patience.map(|span| span.0),
                suspended: control.suspended.map(|since| since.0),
                tickets: control.tickets,
                open: control.open.map(|ticket| (ticket.ops, ticket.expires.0)),
                bound_for: control.bound_for.map(id),
            }),
        };
        let things = move || party.things.entries().filter(move |&(id, thing)| self.lists(id, thing));
        PartyRecord {
            things: Stream::new(things, move |(id, thing)| self.thing(id, thing, party.things.ties(id))),
            actors: Stream::new(move || party.actors.iter(), actor),
        }
    }

    fn cursor(self, Actor { cursor, mind, .. }: &Actor, settlement: SettlementId) -> CursorRecord {
        let (activity, cleans_up) = mind.steps_in_hand(&self.realm.world.rules);
        let point = |spot| self.names.point(Location { settlement, spot });
        let ops = cursor.ops.iter().map(|op| {
            let act = match &op.act {
                &Act::Walk { toward, stop } => ActRecord::Walk { toward: point(toward), stop: point(stop) },
                &Act::Cross { passage: Passage::Gate(gate), .. } => {
                    ActRecord::Gate(Id { shard: settlement.0, native: gate })
                }
                &Act::Cross { passage, to } => {
                    let paths = || self.realm.world.atlas.paths(settlement);
                    let from = paths().find(|path| path.0 == passage).map_or(cursor.origin, |path| path.1);
                    let nth = paths()
                        .take_while(|path| path.0 != passage)
                        .filter(|path| (path.1, path.2) == (from, to))
                        .count();
                    ActRecord::Path { from: point(from), to: self.names.point(to), nth: nth as u32 }
                }
                Act::Do { interaction, cast: things } => {
                    ActRecord::Do { interaction: interaction.0.into(), cast: cast(things) }
                }
                Act::Look(Look::Around) => ActRecord::LookAround,
                Act::Look(Look::About) => ActRecord::LookAbout,
                Act::Look(Look::At(fact)) => ActRecord::LookAt { thing: id(fact.thing()), key: key(fact.key()) },
            };
            OpRecord {
                act,
                takes: op.takes.0,
                position: PositionRecord::of(op.step, activity, cleans_up),
                completes: op.completes,
            }
        });
        let (next, begun, recheck) = (cursor.next as u32, cursor.begun, cursor.recheck);
        let (since, origin, pace) = (cursor.since.0, point(cursor.origin), cursor.pace.map(|kind| kind.0.into()));
        CursorRecord { ops: ops.collect(), next, begun, since, origin, recheck, pace }
    }
}

pub fn read_party(
    reader: &NameReader,
    record: &PartyRecord,
    unchanged: &[ThingId],
    party: PartyMut,
    settlement: SettlementId,
    is_dormant: bool,
) -> Restored<()> {
    let mut minds: Vec<_> = record.actors.iter().filter_map(|actor| Some((reader.thing(actor.id)?, actor))).collect();
    minds.sort_by_key(|&(id, _)| id);
    let mut all = Vec::with_capacity(unchanged.len() + record.things.len());
    all.extend(unchanged.iter().map(|&id| (id, None)));
    for saved in &record.things {
        all.push((reader.thing(saved.id).ok_or_else(|| reader.broken("a thing"))?, Some(saved)));
    }
    all.sort_by_key(|&(id, _)| id);
    if all.windows(2).any(|pair| pair[0].0 == pair[1].0) {
        return Err(reader.broken("a thing"));
    }
    let (mut things, mut tales, mut stocks) = (Vec::with_capacity(all.len()), Vec::new(), Vec::new());
    for (id, saved) in all {
        let broken = || reader.broken(&format!("`{}`", reader.world.atlas.name(id)));
        let place = match saved.filter(|saved| saved.place != PlaceRecord::Declared && !reader.world.atlas.is_area(id))
        {
            Some(saved) => reader.place(saved.place).ok_or_else(broken)?,
            None => reader.world.atlas.first_place(id),
        };
        if place == Place::Gone {
            party.things.bury(reader.world, id);
            continue;
        }
        let mut thing = match saved {
            Some(saved) => read_state(reader, saved, id, place, is_dormant && id.home() == settlement, &mut stocks)
                .ok_or_else(broken)?,
            None => Thing::new(reader.world.first_state(id, reader.seed), 0),
        };
        let kind = thing.state.kind;
        if let Some(ties) = saved.map(|saved| read_ties(reader, saved, kind)).filter(|ties| !ties.is_empty()) {
            party.things.change_ties(id, |own| *own = ties);
        }
        if let Some(persona) = reader.world.persona_of(id, kind) {
            let mut actor = Actor::new(reader.world, id, (kind, persona), reader.seed);
            if let Ok(found) = minds.binary_search_by_key(&id, |&(id, _)| id) {
                let saved = minds[found].1;
                read_actor(reader, saved, kind, &mut actor, settlement).ok_or_else(broken)?;
                saved
                    .past
                    .iter()
                    .for_each(|past| read_past(reader, past, saved.id, (party.pasts, party.things.home()), &mut tales));
            }
            fit_role_props(reader, &actor, &mut thing.state);
            party.actors.insert(actor);
        }
        things.push((id, thing));
    }

    party.things.insert_all(reader.world, things);
    Ok(())
}

/// Under a patched world only an interaction that is under way goes on. The rest is planned again.
fn read_actor(
    reader: &NameReader,
    record: &ActorRecord,
    kind: KindId,
    actor: &mut Actor,
    settlement: SettlementId,
) -> Option<()> {
    actor.mind.restore(reader, &record.mind, kind)?;
    actor.alarm = Time(record.alarm);
    actor.asleep = record.asleep.map(Time);
    actor.control = record.control.as_ref().map(|saved| {
        Box::new(HostControl {
            patience: saved.patience.map(|span| Duration(span.clamp(1, Duration::MAX.0))),
            suspended: saved.suspended.map(|since| reader.moment(since)),
            tickets: saved.tickets,
            open: saved.open.map(|(ops, expires)| Ticket { ops, expires: Time(expires) }),
            answer: None,
            bound_for: saved.bound_for.and_then(|to| reader.thing(to)),
        })
    });
    if !reader.patched {
        actor.cursor = record
            .cursor
            .as_ref()
            .map_or(Some(Cursor::default()), |saved| read_cursor(reader, saved, &actor.mind, settlement))?;
        return Some(());
    }
    // Only the operation in hand has to make sense in the patched world.
    let cursor = record.cursor.as_ref().and_then(|saved| {
        let ops = saved.ops.get(..=saved.next as usize)?.to_vec();
        read_cursor(reader, &CursorRecord { ops, ..saved.clone() }, &actor.mind, settlement)
    });
    let has_frames = actor.mind.status().doing().next().is_some() || reader.world.rules.kind(kind).player;
    let goes_on =
        |cursor: &Cursor| has_frames && cursor.begun && cursor.op().is_some_and(|op| matches!(op.act, Act::Do { .. }));
    if let Some(cursor) = cursor.filter(goes_on) {
        actor.cursor = cursor;
        actor.cursor.recheck = true;
    } else if let Some(control) = &mut actor.control {
        control.open = None;
    }
    Some(())
}

/// A patch may have ended a role, or given one a new prop.
fn fit_role_props(reader: &NameReader, actor: &Actor, state: &mut State) {
    for spec in reader.world.rules.kind(state.kind).props.iter().filter(|_| reader.patched) {
        match spec.role.map(|role| actor.mind.status().role(role).is_some()) {
            Some(false) => state.write(spec, reader.world.atlas.first_value(actor.id, spec, reader.seed), reader.now),
            Some(true) if state.read(spec).value.is_nan() => state.write(spec, spec.start.typical(), reader.now),
            _ => {}
        }
    }
}

fn read_cursor(reader: &NameReader, record: &CursorRecord, mind: &Mind, settlement: SettlementId) -> Option<Cursor> {
    let (atlas, (activity, cleans_up)) = (&reader.world.atlas, mind.steps_in_hand(&reader.world.rules));
    let spot = |point| reader.location(point).filter(|at| at.settlement == settlement).map(|at| at.spot);
    let mut ops = Vec::with_capacity(record.ops.len());
    for op in &record.ops {
        let act = match op.act {
            ActRecord::Walk { toward, stop } => Act::Walk { toward: spot(toward)?, stop: spot(stop)? },
            ActRecord::Gate(gate) => {
                let gate = reader.thing(gate).filter(|gate| gate.home() == settlement)?;
                Act::Cross {
                    passage: Passage::Gate(gate.local() as u32),
                    to: Location { settlement, spot: atlas.native(gate).spot },
                }
            }
            ActRecord::Path { from, to, nth } => {
                let ends = (spot(from)?, reader.location(to)?);
                Act::Cross {
                    passage: atlas.paths(settlement).filter(|path| (path.1, path.2) == ends).nth(nth as usize)?.0,
                    to: ends.1,
                }
            }
            ActRecord::Do { interaction, ref cast } => {
                let interaction = reader.interaction(interaction)?;
                let complete = |cast: &Cast| {
                    cast.len() == 1 + reader.world.rules.interaction(interaction).with.len()
                        && !cast.contains(&ThingId::NONE)
                };
                Act::Do { interaction, cast: reader.cast(cast).filter(complete)? }
            }
            ActRecord::LookAround => Act::Look(Look::Around),
            ActRecord::LookAbout => Act::Look(Look::About),
            ActRecord::LookAt { thing, key } => Act::Look(Look::At(reader.fact(thing, key)?)),
        };
        ops.push(Op {
            act,
            takes: Duration(op.takes.max(0)),
            step: op.position.step(activity, cleans_up)?,
            completes: op.completes,
        });
    }
    let mut cursor = Cursor::default();
    cursor.follow(&mut ops, Time(record.since), spot(record.origin)?);
    (cursor.next, cursor.begun, cursor.recheck) = (record.next as usize, record.begun, record.recheck);
    cursor.pace = record.pace.and_then(|kind| reader.kind(kind));
    // Whoever has set out on a road is a traveller, and has no cursor.
    let is_on_a_road = cursor.op()?.leaves_settlement() && cursor.begun;
    let is_astray = cursor.begun && !cursor.keeps_to(atlas.layout(settlement).floor_at(cursor.origin));
    (!is_on_a_road && !is_astray).then_some(cursor)
}
