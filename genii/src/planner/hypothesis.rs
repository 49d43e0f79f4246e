//! The world as it would be after a draft.

use loci_rules::facts::{NESTING_MAX, Things};
use loci_rules::rumours::Rumour;
use loci_rules::{
    Fact, Facts, Geography, GoodId, Key, KindId, Nursery, Place, PropId, Reading, Reserve, Rulebook, ThingId, Tie, Time,
};

use super::draft::{Arena, Draft, Link, Prospect, Rarity, Write};
use crate::beliefs::{Beliefs, Breadth, census};

/// The actor's beliefs, with a draft carried out.
#[derive(Clone, Copy)]
pub struct Hypothesis<'a> {
    pub beliefs: Beliefs<'a>,
    pub arena: &'a Arena,
    pub prospect: &'a Prospect,
}

impl<'a> Hypothesis<'a> {
    #[inline(always)]
    pub(super) fn of(beliefs: Beliefs<'a>, arena: &'a Arena, draft: Draft) -> Self {
        Self { beliefs, arena, prospect: &arena[draft] }
    }

    /// Whether a thing is where the draft has got to, and not because the actor is supposed to hold it.
    #[inline(never)]
    fn is_here_by_itself(&self, mut thing: ThingId) -> bool {
        for _ in 0..NESTING_MAX {
            match Some(thing).filter(|&thing| thing != self.beliefs.view.actor).map(|thing| self.place(thing)) {
                Some(Place::In(holder)) => thing = holder,
                place => return place == Some(Place::At(self.prospect.here)),
            }
        }
        false
    }

    pub(super) fn has_supposed(&self, fact: Fact) -> bool {
        self.supposed(fact.thing(), fact.key()).is_some()
    }

    #[inline(always)]
    fn supposed(&self, thing: ThingId, key: Key) -> Option<&Write> {
        let fact = Fact::new(thing, key);
        if self.prospect.written & fact.filter_bit() == 0 {
            return None;
        }
        self.writes().find(|write| write.fact == fact)
    }

    /// Latest first.
    fn rarities(&self) -> impl Iterator<Item = Rarity> {
        let at = |link: Link| self.arena.rarities.get((link as usize).wrapping_sub(1));
        std::iter::successors(at(self.prospect.rarities), move |&&(_, earlier)| at(earlier)).map(|&(rarity, _)| rarity)
    }

    fn new_kinds(&self) -> impl Iterator<Item = (ThingId, KindId)> {
        self.rarities().filter_map(|it| if let Rarity::Kind(thing, kind) = it { Some((thing, kind)) } else { None })
    }

    /// Latest first.
    #[inline]
    fn writes(&self) -> impl Iterator<Item = &Write> {
        let at = |link: Link| self.arena.writes.get((link as usize).wrapping_sub(1));
        std::iter::successors(at(self.prospect.writes), move |write| at(write.earlier))
    }
}

impl Facts for Hypothesis<'_> {
    #[inline]
    fn rules(&self) -> &Rulebook {
        self.beliefs.rules()
    }

    #[inline]
    fn geography(&self) -> &dyn Geography {
        self.beliefs.geography()
    }

    #[inline]
    fn now(&self) -> Time {
        self.prospect.time
    }

    #[inline]
    fn prop(&self, thing: ThingId, prop: PropId) -> Reading<'_> {
        let believed = self.beliefs.prop(thing, prop);
        let supposed = |write: &Write| Reading { value: f64::from_bits(write.bits), since: write.time, ..believed };
        self.supposed(thing, Key::Prop(prop)).map_or(believed, supposed)
    }

    #[inline]
    fn stock(&self, thing: ThingId, good: GoodId) -> Option<u64> {
        match self.supposed(thing, Key::Stock(good)) {
            Some(write) => Some(write.bits),
            None if self.prospect.spawns && thing.is_imagined() => Some(0),
            None => self.beliefs.stock(thing, good),
        }
    }

    #[inline(always)]
    fn place(&self, thing: ThingId) -> Place {
        let supposed = self.supposed(thing, Key::Place).map(|write| Place::from_bits(write.bits));
        if thing != self.beliefs.view.actor {
            return match supposed {
                Some(place) => place,
                None => self.beliefs.place(thing),
            };
        }
        // An actor that sits in something gets out by walking away.
        match supposed.unwrap_or(self.beliefs.view.body.place) {
            Place::In(holder) if self.is_here_by_itself(holder) => Place::In(holder),
            Place::Gone => Place::Gone,
            _ => Place::At(self.prospect.here),
        }
    }

    #[inline(always)]
    fn kind_of(&self, thing: ThingId) -> KindId {
        if self.prospect.rarities == 0 {
            return self.beliefs.kind_of(thing);
        }
        self.new_kinds().find(|&(changed, _)| changed == thing).map_or_else(|| self.beliefs.kind_of(thing), |it| it.1)
    }

    #[inline]
    fn is_actor(&self, thing: ThingId) -> bool {
        self.beliefs.is_actor(thing)
    }

    fn things_of(&self, kinds: &[KindId]) -> Things {
        let mut known = self.beliefs.known(kinds, Breadth::All);
        if self.prospect.rarities != 0 {
            known.extend(self.new_kinds().map(|(thing, _)| thing));
            known.retain(|&mut thing| kinds.contains(&self.kind_of(thing)));
            known.sort_unstable();
            known.dedup();
        }
        known.retain(|&mut thing| self.place(thing) != Place::Gone);
        known
    }

    fn fixtures_in(&self, area: ThingId, kinds: &[KindId]) -> Option<Things> {
        let has_moved_one = self
            .writes()
            .any(|write| write.fact.key() == Key::Place && kinds.contains(&self.kind_of(write.fact.thing())));
        (!has_moved_one && self.prospect.rarities == 0).then(|| self.beliefs.fixtures_in(area, kinds))?
    }

    fn rumours(&self, knower: ThingId) -> &[Rumour] {
        if knower.is_imagined() { &[] } else { self.beliefs.rumours(knower) }
    }

    fn sees(&self, actor: ThingId, thing: ThingId) -> bool {
        thing.is_imagined() || self.beliefs.sees(actor, thing)
    }

    fn tie(&self, owner: ThingId, prop: PropId, other: ThingId) -> Option<Tie> {
        let supposed = self.rarities().find_map(|rarity| match rarity {
            Rarity::Tie(between, tie) if between == (owner, prop, other) => Some(tie),
            _ => None,
        });
        supposed.or_else(|| self.beliefs.tie(owner, prop, other))
    }

    fn nursery(&self, _: ThingId) -> Nursery {
        let (view, supposed) = (self.beliefs.view, self.new_kinds().filter(|(thing, _)| thing.is_imagined()).count());
        let (imagined, room) = (Nursery::imagined(supposed), view.around.room_to_spawn().saturating_sub(supposed));
        self.beliefs.trace.borrow_mut().reads.extend((room == 0).then_some(census(view.here.settlement)));
        Nursery { room: room.min(imagined.room), ..imagined }
    }

    #[inline]
    fn reserved(&self, thing: ThingId, what: Reserve) -> u64 {
        self.beliefs.reserved(thing, what)
    }
}
