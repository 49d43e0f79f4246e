//! Committing what is perceived to memory, and finding what on a map would be news.

use loci_genii::{Memory, Surroundings};
use loci_lod::layout::Local;
use loci_rules::state::Changed;
use loci_rules::{Fact, Geography, Key, Place, State, ThingId};
use smallvec::SmallVec;

use super::Truth;
use super::senses::{Lessons, Senses};
use crate::state::ShardState;

/// Commits to memory all objects in view, and lists what was not as believed. Returns the [`surprises`] left.
pub fn take_in(senses: &Senses, memory: &mut Memory, news: &mut Lessons) -> SmallVec<[ThingId; 8]> {
    let view = &senses.view();
    let id = |local: u32| ThingId::new(senses.here.settlement, local as usize);
    take_in_areas(senses, None, memory, news);
    let mut note = |memory: &mut Memory, id, state: &State, sides: u32| {
        // Seeing a movable thing where it has always been still dates the belief.
        let sides = sides | (u32::from(view.world.rules.kind(state.kind).moves) * Changed::PLACE);
        (sides != 0 && senses.covers(id, state)).then(|| memory.observe(view, id, state, sides, news)).is_some()
    };
    let mut unseen = SmallVec::new();
    visit_objects(senses, &mut |id, state: &State, sides| {
        if !note(memory, id, state, sides) && sides != 0 && memory.is_behind_on(view, id, state, sides) {
            unseen.push(id);
        }
    });
    let mut note = |id, state: &State, sides| _ = note(memory, id, state, sides);
    let close = senses.truth.state.things.contents(view.actor).iter().chain(senses.reported.unwrap_or_default());
    close.for_each(|&thing| visit_thing(senses, thing, &mut note));
    if senses.looking {
        let people = senses.floor.areas.iter().flat_map(|&area| senses.truth.state.things.occupants(id(area))).copied();
        let people = people.filter(|&other| other != view.actor);
        people.for_each(|other| visit_thing(senses, other, &mut note));
    }
    unseen
}

/// Commits to memory the areas that the actor is in, but for those around the one that it has `left`.
pub fn take_in_areas(senses: &Senses, left: Option<Local>, memory: &mut Memory, news: &mut Lessons) {
    let (view, layout) = (&senses.view(), &senses.design.layout);
    for (area, state) in senses.truth.shared_areas(senses.here) {
        memory.observe(view, area, state, Changed::ALL & !Changed::PLACE, news);
    }
    let is_new = |&area: &Local| left.is_none_or(|left| layout.lineage(left).all(|around| around != area));
    for area in layout.lineage(layout.area_at(senses.here.spot)).take_while(is_new) {
        let id = ThingId::new(senses.here.settlement, area as usize);
        if let Some((state, sides @ 1..)) = showing(senses, id) {
            memory.observe(view, id, state, sides, news);
        }
    }
}

/// Commits to memory those of these things that are in view and not as believed.
pub fn take_in_news(senses: &Senses, things: &mut SmallVec<[ThingId; 8]>, memory: &mut Memory, news: &mut Lessons) {
    things.retain(|&mut id| {
        let Some((state, sides)) = showing(senses, id).filter(|&(state, _)| senses.covers(id, state)) else {
            return true;
        };
        if memory.is_behind_on(&senses.view(), id, state, sides) {
            memory.observe(&senses.view(), id, state, sides, news);
        }
        false
    });
}

/// The objects on this map that are not as believed.
pub fn surprises(senses: &Senses, memory: &Memory) -> SmallVec<[ThingId; 8]> {
    let (view, mut found) = (&senses.view(), SmallVec::new());
    visit_objects(senses, &mut |id, state: &State, sides| {
        if sides != 0 && memory.is_behind_on(view, id, state, sides) {
            found.push(id);
        }
    });
    found
}

/// Whether one of the [`surprises`] still is one.
pub fn is_surprise(senses: &Senses, id: ThingId, memory: &Memory) -> bool {
    showing(senses, id).is_some_and(|(state, sides)| memory.is_behind_on(&senses.view(), id, state, sides))
}

/// A thing that is here, with the sides of it that could be news.
#[inline]
fn showing<'a>(senses: &Senses<'a>, id: ThingId) -> Option<(&'a State, u32)> {
    let entry = senses.truth.state.things.entry(id).filter(|thing| thing.is_present());
    let changes = entry.map_or(Changed::PLACE | Changed::GOODS, |thing| thing.changes);
    Some((senses.truth.state_here(id)?, sides_of(senses, id, changes)))
}

/// Goes over the objects on this map. Folded clutter is seen as if it were there, or a stranger could never come
/// to need it.
#[inline(always)]
fn visit_objects(senses: &Senses, visit: &mut impl FnMut(ThingId, &State, u32)) {
    let Truth { world, state: ShardState { things, .. }, seed, .. } = senses.truth;
    for &area in &senses.floor.areas {
        let objects = things.contents(ThingId::new(senses.here.settlement, area as usize));
        objects.iter().for_each(|&object| visit_thing(senses, object, visit));
    }
    for (&id, folded) in things.folded.iter().filter(|(_, folded)| senses.floor.contains(folded.spot)) {
        let is_no_news = || knows_from_the_start(senses, id) && folded.is_as_declared(world, id);
        if !world.atlas.is_actor(id) && !is_no_news() {
            visit(id, folded.state(world, id, seed), sides_of(senses, id, Changed::PLACE | Changed::GOODS));
        }
    }
}

/// Passes on a thing and all in it, each with the sides of it that could be news.
#[inline(always)]
fn visit_thing(senses: &Senses, id: ThingId, visit: &mut impl FnMut(ThingId, &State, u32)) {
    let Some(thing) = senses.truth.state.things.entry(id).filter(|thing| thing.is_present()) else { return };
    visit(id, &thing.state, sides_of(senses, id, thing.changes));
    if !thing.contents().is_empty() {
        visit_all(senses, thing.contents(), visit);
    }
}

fn visit_all(senses: &Senses, things: &[ThingId], visit: &mut impl FnMut(ThingId, &State, u32)) {
    things.iter().for_each(|&thing| visit_thing(senses, thing, visit));
}

/// Of a familiar thing, only what has changed can be news. What has been spawned counts as changed in every way.
#[inline(always)]
fn sides_of(senses: &Senses, id: ThingId, changes: u32) -> u32 {
    if knows_from_the_start(senses, id) { changes } else { Changed::ALL }
}

#[inline(always)]
fn knows_from_the_start(senses: &Senses, id: ThingId) -> bool {
    senses.kind.knows_home && id.home() == senses.truth.actor.home()
}

/// Notes a thing as lost if the place where the actor believes it to be is in view, and it is not there.
pub fn miss(senses: &Senses, thing: ThingId, memory: &mut Memory, news: &mut Lessons) {
    let view = senses.view();
    if senses.unchanged(thing, Changed::PLACE).is_none()
        && senses.perceived(thing).is_none()
        && senses.in_view(thing, memory.place(&view, thing))
    {
        let (fact, place) =
            (Fact::new(thing, Key::Place), if senses.is_gone(thing) { Place::Gone } else { Place::Unknown });
        news.extend(memory.take_note(&view, fact, place.to_bits()).map(|learned| (fact, learned)));
    }
}
