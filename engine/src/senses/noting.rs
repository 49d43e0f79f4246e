//! Committing what is perceived to memory, and finding what on a map would be news.

use loci_genii::{Memory, Surroundings};
use loci_lod::layout::Local;
use loci_rules::state::Changed;
use loci_rules::{Fact, Geography, Key, Place, State, ThingId};
use smallvec::SmallVec;

use super::{News, Senses};
use crate::truth::Truth;

impl<'a> Senses<'a> {
    /// Commits to memory all objects in view, and lists what was not as believed. Returns the [`Senses::surprises`] left.
    pub fn take_in(&self, memory: &mut Memory, news: &mut News) -> SmallVec<[ThingId; 8]> {
        let view = &self.view();
        let id = |local: u32| ThingId::new(self.here.settlement, local as usize);
        self.take_in_areas(None, memory, news);
        let mut note = |memory: &mut Memory, id, state: &State, sides: u32| {
            // Seeing a movable thing where it has always been still dates the belief.
            let sides = sides | (u32::from(view.world.rules.kind(state.kind).moves) * Changed::PLACE);
            (sides != 0 && self.covers(id, state)).then(|| memory.observe(view, id, state, sides, news)).is_some()
        };
        let mut unseen = SmallVec::new();
        self.visit_objects(&mut |id, state: &State, sides| {
            if !note(memory, id, state, sides) && sides != 0 && memory.is_behind_on(view, id, state, sides) {
                unseen.push(id);
            }
        });
        let mut note = |id, state: &State, sides| _ = note(memory, id, state, sides);
        let close = self.truth.things.contents(view.actor).iter().chain(self.reported.unwrap_or_default());
        close.for_each(|&thing| self.visit(thing, &mut note));
        if self.looking {
            let people = self.floor.areas.iter().flat_map(|&area| self.truth.things.occupants(id(area))).copied();
            let people = people.filter(|&other| other != view.actor);
            people.for_each(|other| self.visit(other, &mut note));
        }
        unseen
    }

    /// Commits to memory the areas that the actor is in, but for those around the one that it has `left`.
    pub fn take_in_areas(&self, left: Option<Local>, memory: &mut Memory, news: &mut News) {
        let (view, layout) = (&self.view(), &self.design.layout);
        for (area, state) in self.truth.shared_areas(self.here) {
            memory.observe(view, area, state, Changed::ALL & !Changed::PLACE, news);
        }
        let is_new = |&area: &Local| left.is_none_or(|left| layout.lineage(left).all(|around| around != area));
        for area in layout.lineage(layout.area_at(self.here.spot)).take_while(is_new) {
            let id = ThingId::new(self.here.settlement, area as usize);
            if let Some((state, sides @ 1..)) = self.showing(id) {
                memory.observe(view, id, state, sides, news);
            }
        }
    }

    /// Commits to memory those of these things that are in view and not as believed.
    pub fn take_in_news(&self, things: &mut SmallVec<[ThingId; 8]>, memory: &mut Memory, news: &mut News) {
        things.retain(|&mut id| {
            let Some((state, sides)) = self.showing(id).filter(|&(state, _)| self.covers(id, state)) else {
                return true;
            };
            if memory.is_behind_on(&self.view(), id, state, sides) {
                memory.observe(&self.view(), id, state, sides, news);
            }
            false
        });
    }

    /// The objects on this map that are not as believed.
    pub fn surprises(&self, memory: &Memory) -> SmallVec<[ThingId; 8]> {
        let (view, mut found) = (&self.view(), SmallVec::new());
        self.visit_objects(&mut |id, state: &State, sides| {
            if sides != 0 && memory.is_behind_on(view, id, state, sides) {
                found.push(id);
            }
        });
        found
    }

    /// Whether one of the [`Senses::surprises`] still is one.
    pub fn is_surprise(&self, id: ThingId, memory: &Memory) -> bool {
        self.showing(id).is_some_and(|(state, sides)| memory.is_behind_on(&self.view(), id, state, sides))
    }

    /// A thing that is here, with the sides of it that could be news.
    #[inline]
    fn showing(&self, id: ThingId) -> Option<(&'a State, u32)> {
        let entry = self.truth.things.entry(id).filter(|thing| thing.is_present());
        let changes = entry.map_or(Changed::PLACE | Changed::GOODS, |thing| thing.changes);
        Some((self.truth.state_here(id)?, self.sides_of(id, changes)))
    }

    /// Goes over the objects on this map. Folded clutter is seen as if it were there, or a stranger could never come
    /// to need it.
    #[inline(always)]
    fn visit_objects(&self, visit: &mut impl FnMut(ThingId, &State, u32)) {
        let Truth { world, things, seed, .. } = self.truth;
        for &area in &self.floor.areas {
            let objects = things.contents(ThingId::new(self.here.settlement, area as usize));
            objects.iter().for_each(|&object| self.visit(object, visit));
        }
        for (&id, folded) in things.folded.iter().filter(|(_, folded)| self.floor.contains(folded.spot)) {
            let is_no_news = || self.knows_from_the_start(id) && folded.is_as_declared(world, id);
            if !world.atlas.is_actor(id) && !is_no_news() {
                visit(id, folded.state(world, id, seed), self.sides_of(id, Changed::PLACE | Changed::GOODS));
            }
        }
    }

    /// Passes on a thing and all in it, each with the sides of it that could be news.
    #[inline(always)]
    fn visit(&self, id: ThingId, visit: &mut impl FnMut(ThingId, &State, u32)) {
        let Some(thing) = self.truth.things.entry(id).filter(|thing| thing.is_present()) else { return };
        visit(id, &thing.state, self.sides_of(id, thing.changes));
        if !thing.contents().is_empty() {
            self.visit_all(thing.contents(), visit);
        }
    }

    fn visit_all(&self, things: &[ThingId], visit: &mut impl FnMut(ThingId, &State, u32)) {
        things.iter().for_each(|&thing| self.visit(thing, visit));
    }

    /// Of a familiar thing, only what has changed can be news. What has been spawned counts as changed in every way.
    #[inline(always)]
    fn sides_of(&self, id: ThingId, changes: u32) -> u32 {
        if self.knows_from_the_start(id) { changes } else { Changed::ALL }
    }

    #[inline(always)]
    fn knows_from_the_start(&self, id: ThingId) -> bool {
        self.kind.knows_home && id.home() == self.truth.actor.home()
    }

    /// Notes a thing as lost if the place where the actor believes it to be is in view, and it is not there.
    pub fn miss(&self, thing: ThingId, memory: &mut Memory, news: &mut News) {
        let view = self.view();
        if self.unchanged(thing, Changed::PLACE).is_none()
            && self.perceived(thing).is_none()
            && self.in_view(thing, memory.place(&view, thing))
        {
            let (fact, place) =
                (Fact::new(thing, Key::Place), if self.is_gone(thing) { Place::Gone } else { Place::Unknown });
            news.extend(memory.take_note(&view, fact, place.to_bits()).map(|learned| (fact, learned)));
        }
    }
}
