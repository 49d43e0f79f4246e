//! The facts as they really are, which is what doing reads.

mod abroad;
mod bids;
pub mod noting;
pub mod parties;
mod senses;
mod vacancies;

use loci_genii::Surroundings;
use loci_lod::Blueprint;
use loci_rules::facts::Things as Found;
use loci_rules::rumours::Rumour;
use loci_rules::{
    Afar, Facts, Geography, GoodId, KindId, Location, Nursery, Place, PropId, Reading, Reserve, Rulebook, Spot, State,
    ThingId, Tie, Time,
};

use crate::state::{Bulletin, Context, Others, ShardState, rumours_in};

pub use senses::{Lessons, Senses};
pub use vacancies::{has_room, line, vacancy, vacancy_once_open};

/// One settlement as it really is. Of the others it knows the latest news.
#[derive(Clone, Copy)]
pub struct Truth<'a> {
    pub world: &'a Blueprint,
    pub state: &'a ShardState,
    /// For how far the walkers have got.
    pub actors: Others<'a>,
    /// One who is not among those, and the spot that it is looking from.
    viewer: Option<(ThingId, Spot)>,
    /// It is being read for a rule that decides what can be seen, where `sees` would ask itself for ever.
    pub decides_sight: bool,
    /// Whose own claims do not count.
    pub actor: ThingId,
    pub now: Time,
    pub seed: u64,
    pub bulletin: &'a Bulletin,
}

impl<'a> Truth<'a> {
    #[inline(always)]
    pub fn new(
        Context { world, seed, bulletin, now }: Context<'a>,
        state: &'a ShardState,
        actors: Others<'a>,
        actor: ThingId,
    ) -> Self {
        Self { world, state, actors, viewer: None, decides_sight: false, actor, now, seed, bulletin }
    }

    /// Where a thing is at this very instant, given where it was last put.
    #[inline]
    pub fn moved_on(&self, thing: ThingId, place: Place) -> Place {
        match (place, self.viewer) {
            (Place::At(at), Some((viewer, spot))) if viewer == thing => Place::At(Location { spot, ..at }),
            _ => self.actors.moved_on(self.world, &self.state.things, (thing, place), self.now),
        }
    }

    /// With the actor looking from a spot, unless somebody else is.
    #[inline]
    fn viewer_at(&self, spot: Spot) -> Option<(ThingId, Spot)> {
        self.viewer.filter(|&(other, _)| other != self.actor).or(Some((self.actor, spot)))
    }

    /// Of one who may be walking, or of what is not simply a native that is here.
    #[inline(never)]
    fn place_of_another(&self, thing: ThingId) -> Place {
        let things = &self.state.things;
        match things.place(thing) {
            Place::Unknown if self.world.atlas.is_area(thing) => self.world.atlas.first_place(thing),
            Place::Unknown if things.folded.contains_key(&thing) => things.folded[&thing].place(thing),
            Place::Unknown if self.is_gone_abroad(thing) => Place::Gone,
            place => self.moved_on(thing, place),
        }
    }

    /// The state of a thing in this settlement, folded or not.
    #[inline]
    pub fn state_here(&self, thing: ThingId) -> Option<&'a State> {
        self.state.things.state(thing).or_else(|| self.folded_state(thing))
    }

    #[inline(never)]
    fn folded_state(&self, thing: ThingId) -> Option<&'a State> {
        Some(self.state.things.folded.get(&thing)?.state(self.world, thing, self.seed))
    }
}

impl Facts for Truth<'_> {
    #[inline]
    fn rules(&self) -> &Rulebook {
        &self.world.rules
    }

    #[inline]
    fn geography(&self) -> &dyn Geography {
        &self.world.atlas
    }

    #[inline]
    fn now(&self) -> Time {
        self.now
    }

    #[inline]
    fn prop(&self, thing: ThingId, prop: PropId) -> Reading<'_> {
        match self.state.things.state(thing) {
            Some(state) => state.reading(&self.world.rules, prop),
            None => self
                .state
                .things
                .prop_if_folded(self.world, (thing, prop), self.seed)
                .or_else(|| self.prop_abroad(thing, prop))
                .unwrap_or(Reading::MISSING),
        }
    }

    #[inline]
    fn stock(&self, thing: ThingId, good: GoodId) -> Option<u64> {
        self.state_here(thing).map(|state| state.stock(good)).or_else(|| self.stock_abroad(thing, good))
    }

    #[inline(always)]
    fn place(&self, thing: ThingId) -> Place {
        match self.state.things.natives().present(thing) {
            Some(entry) if !entry.is_actor => entry.state.place,
            _ => self.place_of_another(thing),
        }
    }

    #[inline]
    fn afar(&self, thing: ThingId) -> Option<Afar> {
        if self.state.things.is_abroad(thing) { self.whereabouts_abroad(thing) } else { None }
    }

    #[inline]
    fn reserved(&self, thing: ThingId, what: Reserve) -> u64 {
        self.state.claims.by_others(self.actor, thing, what)
    }

    #[inline]
    fn kind_of(&self, thing: ThingId) -> KindId {
        let kind = self.state.things.state(thing).map(|state| state.kind).or_else(|| Some(self.notice(thing)?.kind));
        kind.unwrap_or_else(|| self.world.atlas.kind_of(thing))
    }

    #[inline]
    fn is_actor(&self, thing: ThingId) -> bool {
        self.state.things.is_actor(self.world, thing)
    }

    fn tie(&self, owner: ThingId, prop: PropId, other: ThingId) -> Option<Tie> {
        self.state.things.ties(owner).or_else(|| Some(&self.notice(owner)?.ties))?.get(prop, other)
    }

    fn nursery(&self, _: ThingId) -> Nursery {
        self.state.things.nursery(self.world, self.seed)
    }

    fn things_of(&self, kinds: &[KindId]) -> Found {
        self.state.things.counted(self.world, kinds)
    }

    fn fixtures_in(&self, area: ThingId, kinds: &[KindId]) -> Option<Found> {
        self.state.things.fixtures_in(self.world, area, kinds)
    }

    fn rumours(&self, knower: ThingId) -> &[Rumour] {
        self.notice(knower).map_or_else(|| rumours_in(&self.state.memories.pasts, knower), |notice| &notice.rumours)
    }

    fn sees(&self, actor: ThingId, thing: ThingId) -> bool {
        let senses = Senses::new(Truth { actor, ..*self }).zip(self.location(actor));
        senses.map(|(senses, here)| senses.from(here.spot)).is_some_and(|senses| match self.decides_sight {
            true => self.location(thing).is_some_and(|at| senses.has_no_wall_before(at)),
            false => senses.perceived(thing).is_some(),
        })
    }
}
