//! What the engine shows a mind: its actor's body, and its surroundings at one instant.

use loci_lod::{Blueprint, Passage};
use loci_rules::facts::Things;
use loci_rules::rumours::Rumour;
use loci_rules::{Kind, KindId, Location, Place, Reserve, RoleId, SettlementId, State, ThingId, Time};

/// The engine's side of perception, for one actor at one instant.
pub trait Surroundings {
    /// The true state of a thing that the actor perceives.
    fn perceived(&self, thing: ThingId) -> Option<&State>;
    /// Whether the actor would perceive a thing if it were at this place.
    fn in_view(&self, thing: ThingId, place: Place) -> bool;
    /// The state of a thing whose side `change` is certainly as it began, so that no belief about that can differ.
    fn unchanged(&self, thing: ThingId, change: u32) -> Option<&State>;
    /// The things of these kinds in an area of this settlement, in order of id, if all are where they began.
    fn fixtures_in(&self, area: ThingId, kinds: &[KindId]) -> Option<Things>;
    /// How many kinds that no longer holds for.
    fn kinds_moved(&self) -> u32;
    fn is_gone(&self, thing: ThingId) -> bool;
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
    /// The things from other settlements that are in this one, in order of id.
    fn visitors(&self) -> &[ThingId];
    /// The true state of a thing in this settlement, for what is common knowledge about it.
    fn present(&self, thing: ThingId) -> Option<&State>;
    /// Where a thing really is, for an actor that is keeping it in sight.
    fn whereabouts(&self, thing: ThingId) -> Option<Location>;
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
    pub seed: u64,
    pub now: Time,
    pub actor: ThingId,
    pub body: &'a State,
    pub kind: &'a Kind,
    pub here: Location,
    /// The actor is in an expanded area.
    pub expanded: bool,
    /// The things here that have become another kind, sorted. What a thing is, all can tell.
    pub became: &'a [(ThingId, KindId)],
    /// The passages that the host has blocked, anywhere. All know of them.
    pub blocked: &'a [(SettlementId, Passage)],
    pub around: &'a dyn Surroundings,
}

impl View<'_> {
    #[inline(always)]
    pub fn kind_of(&self, thing: ThingId) -> KindId {
        match self.world.atlas.design(thing.home()).natives.get(thing.local()) {
            Some(native) if self.became.is_empty() => native.kind,
            native => self.later_kind_of(thing, native.is_none()),
        }
    }

    #[inline(never)]
    fn later_kind_of(&self, thing: ThingId, is_spawned: bool) -> KindId {
        let spawned = is_spawned.then(|| self.around.kind_of_spawned(thing)).flatten();
        spawned.unwrap_or_else(|| self.world.kind_among(self.became, thing))
    }

    #[inline]
    pub fn is_actor(&self, thing: ThingId) -> bool {
        self.world.is_actor_among(self.became, thing)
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
}
