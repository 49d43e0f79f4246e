//! The one way in which rules read state. The truth, an actor's beliefs and a planner's hypothesis all implement it.

use smallvec::SmallVec;

use super::newborn::Nursery;
use super::rumours::Rumour;
use super::ties::Tie;
use crate::{Duration, GoodId, KindId, NameId, PropId, PropSpec, Reading, Rulebook, SettlementId, Spot, ThingId, Time};

/// How deep things may lie inside things. It also ends the loops that wrong beliefs can form.
pub const NESTING_MAX: usize = 32;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Location {
    pub settlement: SettlementId,
    pub spot: Spot,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    At(Location),
    In(ThingId),
    /// In another settlement or on the road; for a belief, anywhere at all.
    Unknown,
    /// Removed from the world.
    Gone,
}

impl Place {
    /// The place in 64 bits, so that it can be remembered like any other value.
    pub fn to_bits(self) -> u64 {
        match self {
            Self::At(at) => u64::from(at.settlement.0) << 32 | u64::from(at.spot.0),
            Self::In(holder) => 1 << 62 | holder.0,
            Self::Unknown => 2 << 62,
            Self::Gone => 3 << 62,
        }
    }

    pub fn from_bits(bits: u64) -> Self {
        match bits >> 62 {
            0 => Self::At(Location { settlement: SettlementId((bits >> 32) as u32), spot: Spot(bits as u32) }),
            1 => Self::In(ThingId(bits & !(1 << 62))),
            2 => Self::Unknown,
            _ => Self::Gone,
        }
    }
}

pub type Things = SmallVec<[ThingId; 8]>;

/// Where a thing is that is not in the settlement from which it is read.
#[derive(Clone, Debug)]
pub struct Afar {
    /// The reader's settlement.
    pub here: SettlementId,
    /// `None` on a road.
    pub there: Option<SettlementId>,
    /// These two are known only if some rule asks for them.
    pub at: Option<Location>,
    pub holders: Things,
}

/// One side of a thing that can be read and changed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Key {
    Place,
    Prop(PropId),
    Stock(GoodId),
}

/// A thing and a key in one word. A list of these records what a read depended on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
// So that one beside a small number takes 12 bytes and not 16.
#[repr(Rust, packed(4))]
pub struct Fact(u64);

impl Fact {
    #[inline]
    pub fn new(thing: ThingId, key: Key) -> Self {
        Self(thing.0 << 16 | u64::from(key.to_bits()))
    }

    #[inline]
    pub fn thing(self) -> ThingId {
        ThingId(self.0 >> 16)
    }

    #[inline]
    pub fn key(self) -> Key {
        Key::from_bits(self.0 as u16)
    }

    /// One of 64 bits, for filters that rule a fact out quickly.
    #[inline]
    pub fn filter_bit(self) -> u64 {
        1 << (self.0.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 58)
    }
}

impl Key {
    #[inline]
    pub fn to_bits(self) -> u16 {
        match self {
            Self::Place => 0,
            Self::Prop(prop) => prop.0 + 1,
            Self::Stock(good) => good.0 | 0x8000,
        }
    }

    #[inline]
    pub fn from_bits(bits: u16) -> Self {
        match bits {
            0 => Self::Place,
            0x8000.. => Self::Stock(GoodId(bits & 0x7fff)),
            _ => Self::Prop(PropId(bits - 1)),
        }
    }

    /// One of 64 bits. Neighbouring keys never share one.
    #[inline]
    pub fn filter_bit(self) -> u64 {
        match self {
            Self::Place => 1,
            Self::Prop(prop) => 2 << (prop.0 % 63),
            Self::Stock(good) => 1 << (63 - good.0 % 63),
        }
    }

    /// All of a world's keys that pass a filter.
    pub fn all_in(filter: u64, rules: &Rulebook) -> impl Iterator<Item = Self> {
        let rest = std::iter::successors(Some(filter & !1), |bits| Some(bits & bits.wrapping_sub(1)));
        let others = rest.take_while(|&bits| bits != 0).map(|bits| bits.trailing_zeros() as usize).flat_map(|bit| {
            let props = (bit - 1..rules.props.len()).step_by(63).map(|prop| Self::Prop(PropId::at(prop)));
            props.chain((63 - bit..rules.goods.len()).step_by(63).map(|good| Self::Stock(GoodId::at(good))))
        });
        (filter & 1 != 0).then_some(Self::Place).into_iter().chain(others)
    }
}

/// What a claim can reserve at a thing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reserve {
    Goods(GoodId),
    Room(GoodId),
    /// The thing itself, to be carried or removed.
    Whole,
    Slot,
}

impl Reserve {
    /// The key whose readers care when this claim is released.
    pub fn key(self) -> Key {
        match self {
            Self::Goods(good) | Self::Room(good) => Key::Stock(good),
            Self::Whole | Self::Slot => Key::Place,
        }
    }
}

/// What never changes about a world's space and names.
pub trait Geography: Sync {
    /// As it began. [`Facts::kind_of`] says what it has become.
    fn kind_of(&self, thing: ThingId) -> KindId;
    fn is_area(&self, thing: ThingId) -> bool;
    fn is_actor(&self, thing: ThingId) -> bool;
    fn first_value(&self, thing: ThingId, prop: &PropSpec, seed: u64) -> f64;
    /// What a name in a rule stands for, seen from a thing's scope.
    fn named(&self, name: NameId, seen_from: ThingId) -> ThingId;
    fn area_contains(&self, area: ThingId, at: Location) -> bool;
    /// Whether `inner` is an area somewhere below `outer`.
    fn area_encloses(&self, outer: ThingId, inner: ThingId) -> bool;
    /// Along the route with every passage open, in tiles. Infinite where there is none.
    fn distance(&self, from: Location, to: Location) -> f64;
}

pub trait Facts {
    fn rules(&self) -> &Rulebook;
    fn geography(&self) -> &dyn Geography;
    fn now(&self) -> Time;
    fn prop(&self, thing: ThingId, prop: PropId) -> Reading<'_>;
    /// `None` for a thing that cannot be read from here.
    fn stock(&self, thing: ThingId, good: GoodId) -> Option<u64>;
    fn place(&self, thing: ThingId) -> Place;
    /// How much others have claimed.
    fn reserved(&self, thing: ThingId, what: Reserve) -> u64;
    fn kind_of(&self, thing: ThingId) -> KindId;
    fn is_actor(&self, thing: ThingId) -> bool;
    /// The things of these kinds that a set ranges over, in order of id.
    fn things_of(&self, kinds: &[KindId]) -> Things;
    fn sees(&self, actor: ThingId, thing: ThingId) -> bool;
    /// What somebody knows of notable events. A change to that is announced as one to the knower's place.
    fn rumours(&self, knower: ThingId) -> &[Rumour];

    /// The number that one thing has toward another, if it is stored.
    fn tie(&self, _owner: ThingId, _prop: PropId, _other: ThingId) -> Option<Tie> {
        None
    }

    /// For what is spawned in or beside a thing. Only the truth has real ids to give.
    fn nursery(&self, _holder: ThingId) -> Nursery {
        Nursery::imagined(0)
    }

    /// What the list of effects in hand has last spawned under a tag.
    fn newborn(&self, _tag: u32) -> ThingId {
        ThingId::NONE
    }

    /// The things of these kinds in an area, in order of id, if the map alone can tell.
    fn fixtures_in(&self, _area: ThingId, _kinds: &[KindId]) -> Option<Things> {
        None
    }

    /// Those of these kinds that the actor could be seeing, in order of id, if they are fewer than all.
    fn things_about(&self, _kinds: &[KindId]) -> Option<Things> {
        None
    }

    /// `Some` for a thing beyond the border. Only a settlement's truth has one: minds and the host range over all.
    #[inline]
    fn afar(&self, _thing: ThingId) -> Option<Afar> {
        None
    }

    /// The time since the midnight before the world's start.
    #[inline]
    fn clock(&self) -> Duration {
        self.rules().clock(self.now())
    }

    /// Where a thing is, or whatever holds it.
    #[inline]
    fn location(&self, thing: ThingId) -> Option<Location> {
        match self.place(thing) {
            Place::At(location) => Some(location),
            place => self.location_from(thing, place),
        }
    }

    /// Of a thing that is at a place.
    #[inline(never)]
    fn location_from(&self, mut thing: ThingId, mut place: Place) -> Option<Location> {
        for _ in 0..NESTING_MAX + 1 {
            match place {
                Place::At(location) => return Some(location),
                Place::In(holder) => (thing, place) = (holder, self.place(holder)),
                Place::Unknown => return self.afar(thing)?.at,
                Place::Gone => break,
            }
        }
        None
    }

    /// Whether `thing` is in `holder`, however deep.
    fn has(&self, holder: ThingId, mut thing: ThingId) -> bool {
        let geography = self.geography();
        if geography.is_area(thing) {
            return geography.area_encloses(holder, thing);
        }
        let covers = |location| geography.is_area(holder) && geography.area_contains(holder, location);
        for _ in 0..NESTING_MAX + 1 {
            match self.place(thing) {
                Place::At(location) => return covers(location),
                Place::In(next) if next == holder => return true,
                Place::In(next) => thing = next,
                Place::Unknown => {
                    let afar = self.afar(thing);
                    return afar.is_some_and(|afar| afar.holders.contains(&holder) || afar.at.is_some_and(covers));
                }
                Place::Gone => break,
            }
        }
        false
    }

    /// Along the route, in tiles: 0 from inside an area, NaN where a place is not known.
    fn distance(&self, from: ThingId, to: ThingId) -> f64 {
        let (Some(start), Some(end)) = (self.location(from), self.location(to)) else { return f64::NAN };
        let geography = self.geography();
        let inside = |area, at| geography.is_area(area) && geography.area_contains(area, at);
        if inside(to, start) || inside(from, end) { 0.0 } else { geography.distance(start, end) }
    }
}
