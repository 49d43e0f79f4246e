//! Committing what is perceived to memory, and finding what on a map would be news.

use loci_genii::{Memory, Surroundings, View};
use loci_lod::layout::Local;
use loci_rules::state::Changed;
use loci_rules::{Fact, Geography, Key, Place, SettlementId, State, Thing, ThingId};
use smallvec::SmallVec;
use thin_vec::ThinVec;

use super::Truth;
use super::senses::{Lessons, Senses};
use crate::state::{ShardState, Things};

/// Commits to memory all objects in view, and lists what was not as believed. Returns the [`surprises`] left.
pub fn take_in(senses: &Senses, view: &View, memory: &mut Memory, news: &mut Lessons) -> ThinVec<ThingId> {
    let (eye, sights) = (Eye::of(senses), &mut Sights::new());
    take_in_areas(senses, view, None, memory, news);
    eye.list_objects(sights);
    let (objects, mut unseen) = (sights.len(), ThinVec::new());
    eye.list(eye.things.contents(view.actor), sights);
    senses.reported.into_iter().for_each(|shown| eye.list(shown, sights));
    for (nth, &sight @ (id, state, sides)) in sights.iter().enumerate() {
        if !note(senses, view, sight, memory, news)
            && nth < objects
            && sides != 0
            && memory.is_behind_on(view, id, state, sides)
        {
            unseen.push(id);
        }
    }
    unseen
}

/// Commits to memory the other actors in view, and what they hold.
pub fn take_in_people(senses: &Senses, memory: &mut Memory, news: &mut Lessons) {
    let (view, eye, sights) = (&senses.view(), Eye::of(senses), &mut Sights::new());
    for &area in &senses.floor.areas {
        let people = eye.things.occupants(ThingId::new(senses.here.settlement, area as usize));
        people.split(|&other| other == view.actor).for_each(|others| eye.list(others, sights));
    }
    sights.iter().for_each(|&sight| _ = note(senses, view, sight, memory, news));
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
type Sights<'a> = SmallVec<[Sight<'a>; 32]>;

/// Commits to memory the areas that the actor is in, but for those around the one that it has `left`.
pub fn take_in_areas(senses: &Senses, view: &View, left: Option<Local>, memory: &mut Memory, news: &mut Lessons) {
    let (layout, eye) = (&senses.design.layout, Eye::of(senses));
    if view.world.publicity.shares_state {
        for (area, state) in senses.truth.shared_areas(senses.here) {
            memory.observe(view, area, state, Changed::ALL & !Changed::PLACE, news);
        }
    }
    let is_new = |&area: &Local| left.is_none_or(|left| !layout.is_within(left, area));
    for area in layout.lineage(layout.area_at(senses.here.spot)).take_while(is_new) {
        let id = ThingId::new(senses.here.settlement, area as usize);
        if let Some((state, sides @ 1..)) = eye.showing(id) {
            memory.observe(view, id, state, sides, news);
        }
    }
}

/// Commits to memory those of these things that are in view and not as believed.
pub fn take_in_news(
    senses: &Senses,
    view: &View,
    things: &mut ThinVec<ThingId>,
    memory: &mut Memory,
    news: &mut Lessons,
) {
    let eye = Eye::of(senses);
    things.retain(|&id| {
        let Some((state, sides)) = eye.showing(id).filter(|&(state, _)| senses.covers(id, state)) else {
            return true;
        };
        if memory.is_behind_on(view, id, state, sides) {
            memory.observe(view, id, state, sides, news);
        }
        false
    });
}

/// The objects on this map that are not as believed.
pub fn surprises(senses: &Senses, memory: &Memory) -> ThinVec<ThingId> {
    let (view, sights, mut found) = (&senses.view(), &mut Sights::new(), ThinVec::new());
    Eye::of(senses).list_objects(sights);
    for &(id, state, sides) in sights.iter() {
        if sides != 0 && memory.is_behind_on(view, id, state, sides) {
            found.push(id);
        }
    }
    found
}

/// Whether one of the [`surprises`] still is one.
pub fn is_surprise(senses: &Senses, view: &View, id: ThingId, memory: &Memory) -> bool {
    Eye::of(senses).showing(id).is_some_and(|(state, sides)| memory.is_behind_on(view, id, state, sides))
}

/// Lists things, each with the sides of it that could be news to one actor.
#[derive(Clone, Copy)]
struct Eye<'a> {
    senses: &'a Senses<'a>,
    things: &'a Things,
    /// The settlement whose things the actor has known from the start.
    familiar: Option<SettlementId>,
}

impl<'a> Eye<'a> {
    #[inline(always)]
    fn of(senses: &'a Senses<'a>) -> Self {
        let Truth { state: ShardState { things, .. }, actor, .. } = senses.truth;
        Self { senses, things, familiar: senses.kind.knows_home.then(|| actor.home()) }
    }

    /// Of a familiar thing, only what has changed can be news. What has been spawned counts as changed in every way.
    #[inline(always)]
    fn sides_of(self, id: ThingId, state: &State, changes: u32) -> u32 {
        match if self.familiar == Some(id.home()) { changes } else { Changed::ALL } {
            0 => 0,
            changes => changes & self.senses.interests[state.kind.index()].sides,
        }
    }

    /// For a thing that is here, folded or not.
    #[inline(always)]
    fn showing(self, id: ThingId) -> Option<(&'a State, u32)> {
        let (state, changes) = match self.things.present(id) {
            Some(Thing { state, changes, .. }) => (state, *changes),
            None => (self.senses.truth.folded_state(id)?, Changed::PLACE | Changed::GOODS),
        };
        Some((state, self.sides_of(id, state, changes)))
    }

    /// The objects on this map.
    #[inline(never)]
    fn list_objects(&self, sights: &mut Sights<'a>) {
        let (things, floor) = (self.things, self.senses.floor);
        match things.noticeable_on(floor).filter(|_| self.familiar == Some(things.home())) {
            Some(objects) => self.list(objects, sights),
            None => things.lists_of(floor).flatten().for_each(|&id| self.list_one(id, sights)),
        }
        if !things.folded.is_empty() {
            self.list_folded(sights);
        }
    }

    /// Folded clutter is seen as if it were there, or a stranger could never come to need it.
    #[inline(never)]
    fn list_folded(&self, sights: &mut Sights<'a>) {
        let Truth { world, seed, .. } = self.senses.truth;
        for (&id, folded) in self.things.folded.iter().filter(|(_, folded)| self.senses.floor.contains(folded.spot)) {
            let is_no_news = || self.familiar == Some(id.home()) && folded.is_as_declared(world, id);
            if !world.atlas.is_actor(id) && !is_no_news() {
                let state = folded.state(world, id, seed);
                sights.push((id, state, self.sides_of(id, state, Changed::PLACE | Changed::GOODS)));
            }
        }
    }

    /// A thing, and all in it. Furniture that can bring no news is passed over.
    #[inline(always)]
    fn list_one(self, id: ThingId, sights: &mut Sights<'a>) {
        let Some(thing) = self.things.present(id) else { return };
        let sides = self.sides_of(id, &thing.state, thing.changes);
        if sides != 0 || thing.is_tracked {
            sights.push((id, &thing.state, sides));
        }
        if thing.may_hold {
            self.list(self.things.contents(id), sights);
        }
    }

    #[inline(never)]
    fn list(&self, things: &[ThingId], sights: &mut Sights<'a>) {
        things.iter().for_each(|&thing| self.list_one(thing, sights));
    }
}

/// Notes a thing as lost if the place where the actor believes it to be is in view, and it is not there.
pub fn miss(senses: &Senses, view: &View, thing: ThingId, memory: &mut Memory, news: &mut Lessons) {
    if view.unchanged(thing, Changed::PLACE).is_none()
        && senses.perceived(thing).is_none()
        && senses.in_view(thing, memory.place(view, thing))
    {
        let (fact, place) =
            (Fact::new(thing, Key::Place), if view.is_gone(thing) { Place::Gone } else { Place::Unknown });
        news.extend(memory.take_note(view, fact, place.to_bits()).map(|learned| (fact, learned)));
    }
}
