//! Committing what is perceived to memory, and finding what on a map would be news.

use loci_genii::{Memory, Surroundings, View};
use loci_lod::layout::Local;
use loci_rules::state::Changed;
use loci_rules::{Fact, Geography, Key, Place, State, Thing, ThingId};
use thin_vec::ThinVec;

use super::Truth;
use super::senses::{Lessons, Senses};
use crate::state::ShardState;

/// Commits to memory all objects in view, and lists what was not as believed. Returns the [`surprises`] left.
pub fn take_in(senses: &Senses, memory: &mut Memory, news: &mut Lessons) -> ThinVec<ThingId> {
    let (view, eye) = (&senses.view(), &Eye::of(senses));
    take_in_areas(senses, None, memory, news);
    let mut unseen = ThinVec::new();
    eye.visit_objects(&mut |id, state: &State, sides| {
        if !note(senses, view, (id, state, sides), memory, news)
            && sides != 0
            && memory.is_behind_on(view, id, state, sides)
        {
            unseen.push(id);
        }
    });
    let mut close = |id, state: &State, sides| _ = note(senses, view, (id, state, sides), memory, news);
    eye.visit_all(senses.truth.state.things.contents(view.actor), &mut close);
    eye.visit_all(senses.reported.unwrap_or_default(), &mut close);
    unseen
}

/// Commits to memory the other actors in view, and what they hold.
pub fn take_in_people(senses: &Senses, memory: &mut Memory, news: &mut Lessons) {
    let (view, eye) = (&senses.view(), &Eye::of(senses));
    for &area in &senses.floor.areas {
        let people = senses.truth.state.things.occupants(ThingId::new(senses.here.settlement, area as usize));
        for &other in people.iter().filter(|&&other| other != view.actor) {
            eye.visit(other, &mut |id, state: &State, sides| _ = note(senses, view, (id, state, sides), memory, news));
        }
    }
}

/// False if it is not in view, or has nothing to show.
#[inline(always)]
fn note(senses: &Senses, view: &View, (id, state, sides): Sight, memory: &mut Memory, news: &mut Lessons) -> bool {
    // Seeing a movable thing where it has always been still dates the belief.
    let sides = sides | (u32::from(view.world.rules.kind(state.kind).moves) * Changed::PLACE);
    (sides != 0 && senses.covers(id, state)).then(|| memory.observe(view, id, state, sides, news)).is_some()
}

/// A thing, with the sides of it that could be news.
type Sight<'a> = (ThingId, &'a State, u32);

/// Commits to memory the areas that the actor is in, but for those around the one that it has `left`.
pub fn take_in_areas(senses: &Senses, left: Option<Local>, memory: &mut Memory, news: &mut Lessons) {
    let (layout, eye) = (&senses.design.layout, Eye::of(senses));
    for (area, state) in senses.truth.shared_areas(senses.here) {
        memory.observe(&senses.view(), area, state, Changed::ALL & !Changed::PLACE, news);
    }
    let is_new = |&area: &Local| left.is_none_or(|left| !layout.is_within(left, area));
    for area in layout.lineage(layout.area_at(senses.here.spot)).take_while(is_new) {
        let id = ThingId::new(senses.here.settlement, area as usize);
        if let Some((state, sides @ 1..)) = eye.showing(id) {
            memory.observe(&senses.view(), id, state, sides, news);
        }
    }
}

/// Commits to memory those of these things that are in view and not as believed.
pub fn take_in_news(senses: &Senses, things: &mut ThinVec<ThingId>, memory: &mut Memory, news: &mut Lessons) {
    let eye = Eye::of(senses);
    things.retain(|&id| {
        let Some((state, sides)) = eye.showing(id).filter(|&(state, _)| senses.covers(id, state)) else {
            return true;
        };
        if memory.is_behind_on(&senses.view(), id, state, sides) {
            memory.observe(&senses.view(), id, state, sides, news);
        }
        false
    });
}

/// The objects on this map that are not as believed.
pub fn surprises(senses: &Senses, memory: &Memory) -> ThinVec<ThingId> {
    let (view, mut found) = (&senses.view(), ThinVec::new());
    Eye::of(senses).visit_objects(&mut |id, state: &State, sides| {
        if sides != 0 && memory.is_behind_on(view, id, state, sides) {
            found.push(id);
        }
    });
    found
}

/// Whether one of the [`surprises`] still is one.
pub fn is_surprise(senses: &Senses, id: ThingId, memory: &Memory) -> bool {
    Eye::of(senses).showing(id).is_some_and(|(state, sides)| memory.is_behind_on(&senses.view(), id, state, sides))
}

/// Goes over things, each with the sides of it that could be news to one actor.
struct Eye<'a> {
    senses: &'a Senses<'a>,
}

impl<'a> Eye<'a> {
    #[inline(always)]
    fn of(senses: &'a Senses<'a>) -> Self {
        Self { senses }
    }

    /// Of a familiar thing, only what has changed can be news. What has been spawned counts as changed in every way.
    #[inline(always)]
    fn sides_of(&self, id: ThingId, state: &State, changes: u32) -> u32 {
        match if self.knows_from_the_start(id) { changes } else { Changed::ALL } {
            0 => 0,
            changes => changes & self.senses.interests[state.kind.index()].sides,
        }
    }

    #[inline(always)]
    fn knows_from_the_start(&self, id: ThingId) -> bool {
        self.senses.kind.knows_home && id.home() == self.senses.truth.actor.home()
    }

    /// For a thing that is here, folded or not.
    #[inline(always)]
    fn showing(&self, id: ThingId) -> Option<(&'a State, u32)> {
        let (state, changes) = match self.senses.truth.state.things.present(id) {
            Some(Thing { state, changes, .. }) => (state, *changes),
            None => (self.senses.truth.state_here(id)?, Changed::PLACE | Changed::GOODS),
        };
        Some((state, self.sides_of(id, state, changes)))
    }

    /// The objects on this map. Folded clutter is seen as if it were there, or a stranger could never come to need it.
    #[inline(always)]
    fn visit_objects(&self, visit: &mut impl FnMut(ThingId, &State, u32)) {
        let (senses, Truth { world, state: ShardState { things, .. }, seed, .. }) = (self.senses, self.senses.truth);
        let is_at_home = self.knows_from_the_start(ThingId::new(things.home(), 0));
        for area in senses.floor.areas.iter().map(|&area| ThingId::new(senses.here.settlement, area as usize)) {
            match is_at_home {
                true => things.noticeable_in(area).for_each(|object| self.visit(object, visit)),
                false => self.visit_all(things.contents(area), visit),
            }
        }
        if things.folded.is_empty() {
            return;
        }
        for (&id, folded) in things.folded.iter().filter(|(_, folded)| senses.floor.contains(folded.spot)) {
            let is_no_news = || self.knows_from_the_start(id) && folded.is_as_declared(world, id);
            if !world.atlas.is_actor(id) && !is_no_news() {
                let state = folded.state(world, id, seed);
                visit(id, state, self.sides_of(id, state, Changed::PLACE | Changed::GOODS));
            }
        }
    }

    /// A thing, and all in it. Furniture that can bring no news is passed over.
    #[inline(never)]
    fn visit(&self, id: ThingId, visit: &mut impl FnMut(ThingId, &State, u32)) {
        let Some(thing) = self.senses.truth.state.things.present(id) else { return };
        let sides = self.sides_of(id, &thing.state, thing.changes);
        if sides != 0 || thing.is_tracked {
            visit(id, &thing.state, sides);
        }
        if thing.may_hold {
            self.visit_all(self.senses.truth.state.things.contents(id), visit);
        }
    }

    fn visit_all(&self, things: &[ThingId], visit: &mut impl FnMut(ThingId, &State, u32)) {
        things.iter().for_each(|&thing| self.visit(thing, visit));
    }
}

/// Notes a thing as lost if the place where the actor believes it to be is in view, and it is not there.
pub fn miss(senses: &Senses, thing: ThingId, memory: &mut Memory, news: &mut Lessons) {
    let view = senses.view();
    if view.unchanged(thing, Changed::PLACE).is_none()
        && senses.perceived(thing).is_none()
        && senses.in_view(thing, memory.place(&view, thing))
    {
        let (fact, place) =
            (Fact::new(thing, Key::Place), if view.is_gone(thing) { Place::Gone } else { Place::Unknown });
        news.extend(memory.take_note(&view, fact, place.to_bits()).map(|learned| (fact, learned)));
    }
}
