//! What the engine shows a mind: its actor's body, and its surroundings at one instant.

use loci_lod::design::Design;
use loci_lod::interests::Interest;
use loci_lod::layout::Spots;
use loci_lod::{Blueprint, Passage};
use loci_rules::facts::Things;
use loci_rules::rumours::Rumour;
use loci_rules::thing::Natives;
use loci_rules::{
    Fact, Key, Kind, KindId, Location, Place, PropId, Reserve, RoleId, SettlementId, State, Thing, ThingId, Tie, Time,
};

use super::Note;

/// How an actor stands with the claims that have been made at this very instant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Race {
    /// There are none, so every claim is firm.
    None,
    Open,
    /// It has lost something to one who can be there sooner.
    Lost,
}

/// The engine's side of perception, for one actor at one instant.
pub trait Surroundings {
    /// The true state of a thing that the actor perceives.
    fn perceived(&self, thing: ThingId) -> Option<&State>;
    /// Whether the actor would perceive a thing if it were at this place.
    fn in_view(&self, thing: ThingId, place: Place) -> bool;
    /// The entry of a thing that is here or was removed here, and that the settlement did not begin with.
    fn visitor(&self, thing: ThingId) -> Option<&Thing>;
    /// What a thing in this settlement holds.
    fn contents(&self, _holder: ThingId) -> &[ThingId] {
        &[]
    }
    /// The things of these kinds in an area of this settlement, in order of id, if all are where they began.
    fn fixtures_in(&self, area: ThingId, kinds: &[KindId]) -> Option<Things>;
    /// Where an actor is at this very instant, if its state has it at this place.
    fn moved_on(&self, _actor: ThingId, place: Place) -> Place {
        place
    }
    /// Whether a thing is only part of a count at present. It is perceived all the same.
    fn is_folded(&self, _thing: ThingId) -> bool {
        false
    }
    /// How much others have claimed, beyond what the actor could still get to first. Claims are common knowledge.
    fn reserved(&self, thing: ThingId, what: Reserve) -> u64;
    fn race(&self) -> Race {
        Race::None
    }
    /// Whether anybody has a claim on a thing, even one that the actor could still beat.
    fn is_claimed(&self, _thing: ThingId) -> bool {
        false
    }
    /// The things of a kind here that the settlement did not begin with as such, in order of id.
    fn newcomers(&self, kind: KindId) -> &[(KindId, ThingId)];
    /// How many more things rules may spawn here. That is common knowledge, or nobody could tell why it is stuck.
    fn room_to_spawn(&self) -> usize {
        usize::MAX
    }
    /// What one thing has toward another. That is common knowledge, and news of it crosses borders.
    fn tie(&self, _owner: ThingId, _prop: PropId, _other: ThingId) -> Option<Tie> {
        None
    }
    /// The true state of a thing in this settlement, for what is common knowledge about it.
    fn present(&self, thing: ThingId) -> Option<&State>;
    /// Where a thing really is, for an actor that is keeping it in sight.
    fn whereabouts(&self, thing: ThingId) -> Option<Location>;
    /// Where a thing that has lately left the settlement was bound. One who is after it can find that out.
    fn trail(&self, _thing: ThingId) -> Option<Location> {
        None
    }
    /// What somebody in this settlement knows of notable events.
    fn rumours(&self, knower: ThingId) -> &[Rumour];
    /// What a spawned thing is, even if it has gone to another settlement.
    fn kind_of_spawned(&self, _thing: ThingId) -> Option<KindId> {
        None
    }
    /// Whether a specialist is open and has a place free in a role. That is common knowledge too.
    fn has_place(&self, role: RoleId, site: ThingId) -> bool;
}

/// All that a mind is given to work with.
#[derive(Clone, Copy)]
pub struct View<'a> {
    pub world: &'a Blueprint,
    /// Of the settlement that the actor is in.
    pub design: &'a Design,
    pub natives: Natives<'a>,
    pub seed: u64,
    pub now: Time,
    pub actor: ThingId,
    pub body: &'a State,
    pub kind: &'a Kind,
    pub here: Location,
    /// No object that lies beyond these is perceived.
    pub field: Spots,
    /// What the actor notes in passing, by the kind of the thing.
    pub interests: &'a [Interest],
    /// The things here that have become another kind, sorted. What a thing is, all can tell.
    pub became: &'a [(ThingId, KindId)],
    pub has_newcomers: bool,
    /// The passages that the host has blocked, anywhere. All know of them.
    pub blocked: &'a [(SettlementId, Passage)],
    pub around: &'a dyn Surroundings,
}

impl<'a> View<'a> {
    /// A thing's entry in this settlement, even if it is away or gone.
    #[inline(always)]
    pub fn entry(&self, thing: ThingId) -> Option<&'a Thing> {
        self.natives.get(thing).or_else(|| self.around.visitor(thing))
    }

    /// The state of a thing whose side `change` is certainly as it began, so that no belief about that can differ.
    #[inline(always)]
    pub fn unchanged(&self, thing: ThingId, change: u32) -> Option<&'a State> {
        self.entry(thing).filter(|entry| entry.changes & change == 0).map(|entry| &entry.state)
    }

    pub fn is_gone(&self, thing: ThingId) -> bool {
        self.entry(thing).is_some_and(|entry| entry.state.place == Place::Gone)
    }

    /// No note is kept of such a thing.
    #[inline]
    pub fn has_vanished(&self, thing: ThingId) -> bool {
        self.natives.get(thing).is_none() && self.is_gone(thing) && self.world.atlas.is_spawned(thing)
    }

    /// The true state of a thing that the actor perceives. Most that is thought of lies on another map.
    #[inline(always)]
    pub fn perceived(&self, thing: ThingId) -> Option<&'a State> {
        match self.natives.get(thing).map(|entry| entry.state.place) {
            Some(Place::At(at)) if !self.field.contains(at.spot) && !self.is_area(thing) => None,
            _ => self.around.perceived(thing),
        }
    }

    #[inline(always)]
    pub fn is_area(&self, thing: ThingId) -> bool {
        let is_local = thing.home() == self.here.settlement;
        let design = if is_local { self.design } else { self.world.atlas.design(thing.home()) };
        thing.local() < design.layout.area_count()
    }

    #[inline(always)]
    pub fn kind_of(&self, thing: ThingId) -> KindId {
        self.natives.present(thing).map_or_else(|| self.kind_of_another(thing), |entry| entry.state.kind)
    }

    #[inline(never)]
    fn kind_of_another(&self, thing: ThingId) -> KindId {
        let spawned = self.world.atlas.is_spawned(thing).then(|| self.around.kind_of_spawned(thing)).flatten();
        spawned.unwrap_or_else(|| self.world.kind_among(self.became, thing))
    }

    #[inline(always)]
    pub fn is_actor(&self, thing: ThingId) -> bool {
        self.natives.present(thing).map_or_else(|| self.world.is_actor_among(self.became, thing), |it| it.is_actor)
    }

    /// A thing's place, which for one who is walking is farther on than its state says.
    #[inline]
    pub fn place_of(&self, thing: ThingId, state: &State) -> Place {
        if self.world.rules.kind(state.kind).acts && thing != self.actor {
            self.around.moved_on(thing, state.place)
        } else {
            state.place
        }
    }

    /// Whether the actor has known of a thing from the start.
    #[inline]
    pub fn is_familiar(&self, thing: ThingId) -> bool {
        self.kind.knows_home && thing.home() == self.actor.home() && !self.world.atlas.is_spawned(thing)
    }

    /// Where the tales that the actor knows have left things from other settlements than its own.
    #[inline]
    pub fn all_hearsay(&self) -> impl Iterator<Item = Note> {
        self.hearsay_of(|_| true)
    }

    #[inline]
    fn hearsay_of(&self, is_wanted: impl Fn(ThingId) -> bool) -> impl Iterator<Item = Note> {
        let rumours = if self.world.rules.notables.is_empty() { &[] } else { self.around.rumours(self.actor) };
        let parts = rumours.iter().flat_map(|it| it.tale.placed().map(|(thing, place)| (thing, place, it.tale.time)));
        parts
            .filter(move |&(thing, ..)| {
                is_wanted(thing)
                    && thing.home() != self.actor.home()
                    && self.world.rules.kind(self.kind_of(thing)).moves
            })
            .map(|(thing, place, seen)| Note { fact: Fact::new(thing, Key::Place), bits: place.to_bits(), seen })
    }

    /// The latest of that about one fact.
    #[inline]
    pub fn hearsay(&self, fact: Fact) -> Option<Note> {
        let is_a_stranger = fact.thing().home() != self.actor.home();
        (is_a_stranger && fact.key() == Key::Place).then(|| self.latest_hearsay(fact))?
    }

    #[inline(never)]
    fn latest_hearsay(&self, fact: Fact) -> Option<Note> {
        self.hearsay_of(|thing| thing == fact.thing()).min_by_key(|note| std::cmp::Reverse(note.seen))
    }
}
