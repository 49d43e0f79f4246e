//! What one actor perceives: what its sensors cover from where it stands. That is the same at every level of detail, and
//! it is the one answer to `sees`.

use std::cell::Cell;

use loci_genii::{Learned, Mind, Race, Surroundings, View};
use loci_lod::Passage;
use loci_lod::design::Design;
use loci_lod::interests::Interest;
use loci_lod::layout::{Floor, Spots};
use loci_rules::facts::{NESTING_MAX, Things as Found};
use loci_rules::rumours::Rumour;
use loci_rules::sensor::SensorRule;
use loci_rules::{
    Bindings, Expr, Fact, Facts, Geography, Kind, KindId, Location, Place, PropId, Reserve, RoleId, Spot, State, Thing,
    ThingId, Tie, Time, extension,
};

use super::Truth;
use super::vacancies::vacancy;
use crate::state::{Facing, ShardState, rumours_in};

pub type Lessons = Vec<(Fact, Learned)>;

/// A thought reads a few things again and again, and whether each is in view is found out once.
const GLIMPSES: usize = 8;

#[derive(Clone)]
pub struct Senses<'a> {
    pub(super) truth: Truth<'a>,
    pub(super) design: &'a Design,
    pub(super) floor: &'a Floor,
    body: &'a State,
    pub(super) kind: &'a Kind,
    pub(super) here: Location,
    /// Its kind's, unless its mind has been asked.
    pub(super) interests: &'a [Interest],
    facing: Facing,
    /// The actor is taking a look: it turns all round, and its active sensors work.
    looking: bool,
    /// What the host says that it sees, which counts while it is expanded.
    pub(super) reported: Option<&'a [ThingId]>,
    /// The number of a thing, then a bit that is always set, and one for being in view.
    glimpses: [Cell<u64>; GLIMPSES],
}

impl<'a> Senses<'a> {
    /// `None` if the actor is not in this settlement.
    #[inline(always)]
    pub fn new(truth: Truth<'a>) -> Option<Self> {
        Self::of(&truth, None, None)
    }

    /// With what its `mind` notes in passing, and as [from](Senses::from) a `spot`.
    pub fn of(truth: &Truth<'a>, mind: Option<&Mind>, spot: Option<Spot>) -> Option<Self> {
        let body = truth.state.things.state(truth.actor)?;
        let here = if let Place::At(here) = body.place { here } else { truth.state.things.location(truth.actor)? };
        let design = truth.world.atlas.design(here.settlement);
        let (kind, sights) = (truth.world.rules.kind(body.kind), &truth.state.eyes.sights);
        let is_shown = !sights.is_empty() && truth.state.expansion.at(&design.layout, here.spot);
        let facing = kind.sensors.as_ref().and_then(|_| truth.state.eyes.facings.get(&truth.actor).copied());
        Some(Self {
            truth: Truth { viewer: spot.map_or(truth.viewer, |spot| truth.viewer_at(spot)), ..*truth },
            design,
            floor: design.layout.floor_at(here.spot),
            body,
            kind,
            here: Location { spot: spot.unwrap_or(here.spot), ..here },
            facing: facing.unwrap_or_default(),
            looking: false,
            interests: match mind {
                Some(mind) => mind.interests(truth.world, body.kind),
                None => truth.world.interests_of(body.kind),
            },
            reported: is_shown.then(|| sights.get(&truth.actor)).flatten().map(Vec::as_slice),
            glimpses: Default::default(),
        })
    }

    /// As from another spot of the same map, which is then also where rules take the actor to be.
    #[inline]
    pub fn from(&self, spot: Spot) -> Self {
        let truth = Truth { viewer: self.truth.viewer_at(spot), ..self.truth };
        Self { truth, here: Location { spot, ..self.here }, glimpses: Default::default(), ..*self }
    }

    pub fn truth(&self) -> &Truth<'a> {
        &self.truth
    }

    /// The truth for the rules that decide what can be seen.
    fn optics(&self) -> Truth<'a> {
        Truth { decides_sight: true, ..self.truth }
    }

    pub fn looking(self) -> Self {
        Self { facing: [0, 0], looking: true, glimpses: Default::default(), ..self }
    }

    #[inline]
    pub fn view(&self) -> View<'_> {
        let Truth { world, now, actor, seed, .. } = self.truth;
        View {
            world,
            seed,
            now,
            actor,
            body: self.body,
            kind: self.kind,
            here: self.here,
            design: self.design,
            interests: self.interests,
            natives: self.truth.state.things.natives(),
            field: if self.reported.is_some() { Spots::ALL } else { self.floor.spots },
            became: self.truth.state.things.became(),
            has_newcomers: self.truth.state.things.has_newcomers(),
            blocked: &self.truth.bulletin.blocked,
            around: self,
        }
    }

    /// Where a thing at a place would be seen. `None` if no tile of a walk on this map, from one spot toward another,
    /// could show it.
    #[inline]
    pub fn on_the_way(&self, walk: [Spot; 2], place: Place) -> Option<Spot> {
        let there = match place {
            Place::At(at) => at,
            Place::In(holder) => self.truth.location(holder)?,
            Place::Unknown | Place::Gone => return None,
        };
        let may_show = || self.floor.may_see_on_the_way(walk, there.spot, self.kind.sight_tiles.max(1));
        let is_on_this_map = there.settlement == self.here.settlement && self.floor.contains(there.spot);
        (is_on_this_map && (!self.is_plain() || may_show())).then_some(there.spot)
    }

    /// Whether it goes by lines of sight alone.
    #[inline]
    fn is_plain(&self) -> bool {
        self.kind.sensors.is_none() && self.reported.is_none()
    }

    /// When a thing would first be perceived at a place, from these tiles of a walk on this map. `is_firm` is cleared if
    /// a rule has kept it from an earlier one, since that may read otherwise by then.
    pub fn first_sight(
        &self,
        mut tiles: &[(Spot, Time)],
        (thing, place, there): (ThingId, Place, Spot),
        is_firm: &mut bool,
    ) -> Option<Time> {
        let range = self.sensors().map(|sensor| self.radius(sensor)).fold(self.kind.sight_tiles.max(1), u32::max);
        while let Some(&(spot, time)) = tiles.first() {
            let [dx, dy] = self.floor.offset(spot, there).unwrap_or_default();
            // A step brings it one tile nearer at most.
            let out_of_range = dx.unsigned_abs().max(dy.unsigned_abs()).saturating_sub(range);
            let may_show = || !self.is_plain() || self.floor.sees(spot, there, range, |_| false);
            if out_of_range == 0 && may_show() {
                if self.from(spot).shows(thing, place) {
                    return Some(time);
                }
                *is_firm = false;
            }
            tiles = tiles.get(out_of_range.max(1) as usize..)?;
        }
        None
    }

    #[inline(always)]
    pub(super) fn covers(&self, thing: ThingId, state: &State) -> bool {
        let atlas = &self.truth.world.atlas;
        match state.place {
            _ if self.is_area(thing) => atlas.area_contains(thing, self.here),
            Place::At(at) if !self.floor.contains(at.spot) && self.reported.is_none() => false,
            _ if thing == self.truth.actor => true,
            place => {
                let acts = self.truth.world.rules.kind(state.kind).acts;
                self.shows(thing, if acts { self.truth.moved_on(thing, place) } else { place })
            }
        }
    }

    #[inline(never)]
    fn is_in_view(&self, thing: ThingId, state: &State) -> bool {
        self.covers(thing, state)
    }

    #[inline(always)]
    fn is_area(&self, thing: ThingId) -> bool {
        match thing.home() == self.here.settlement {
            true => thing.local() < self.design.layout.area_count(),
            false => self.truth.world.atlas.is_area(thing),
        }
    }

    /// Whether the actor hears `source` do something that carries this many tiles along the route.
    pub fn hears(&self, source: ThingId, at: Location, noise_tiles: u32) -> bool {
        let (layout, mut ears) = (&self.design.layout, self.sensors().filter(|sensor| sensor.hears).peekable());
        let Some(length) = ears.peek().and_then(|_| self.design.length(self.here.spot, at.spot)) else { return false };
        let carries = |sensor: &SensorRule| length <= u64::from(self.radius(sensor).min(noise_tiles)) * 1000;
        ears.any(|sensor| {
            carries(sensor) && self.accepts(sensor, source, layout.offset(self.here.spot, at.spot).unwrap_or_default())
        })
    }

    /// Whether a thing would be perceived at a place. Most that is thought of lies on another map.
    #[inline(always)]
    fn shows(&self, thing: ThingId, place: Place) -> bool {
        match place {
            Place::At(at) if self.reported.is_none() => self.floor.contains(at.spot) && self.sees(thing, at),
            _ => self.shows_within(thing, place),
        }
    }

    #[inline(never)]
    fn shows_within(&self, thing: ThingId, mut place: Place) -> bool {
        let Truth { world, state: ShardState { things, .. }, actor, .. } = self.truth;
        let mut outermost = thing;
        for _ in 0..=NESTING_MAX {
            let holder = match place {
                Place::At(at) => {
                    return match self.reported {
                        Some(seen) => {
                            at == self.here
                                || [thing, outermost]
                                    .iter()
                                    .any(|one| seen.binary_search(one).is_ok() && self.truth.location(*one) == Some(at))
                        }
                        None => self.sees(thing, at),
                    };
                }
                Place::In(holder) if holder == actor => return true,
                Place::In(holder) => holder,
                Place::Unknown | Place::Gone => break,
            };
            let accessible = &world.rules.kind(things.kind_of(world, holder)).accessible;
            if accessible.as_ref().is_some_and(|open| !open.holds(&self.optics(), &Bindings::new(actor, holder))) {
                break;
            }
            (outermost, place) = (holder, self.truth.moved_on(holder, things.place(holder)));
        }
        false
    }

    fn sensors(&self) -> impl Iterator<Item = &'a SensorRule> + use<'a> {
        let rules = &self.truth.world.rules;
        self.kind.sensors.iter().flatten().map(|&sensor| &rules.sensors[sensor])
    }

    fn radius(&self, sensor: &SensorRule) -> u32 {
        sensor.radius.unwrap_or(self.kind.sight_tiles)
    }

    /// The sensor's own tests, beyond its radius and shape.
    fn accepts(&self, sensor: &SensorRule, thing: ThingId, offset: [i32; 2]) -> bool {
        let (truth, with) = (&self.optics(), Bindings::new(self.truth.actor, thing));
        let glimpse = extension::glimpse(offset, self.facing.map(i32::from));
        sensor.kinds.as_ref().is_none_or(|kinds| kinds.binary_search(&truth.kind_of(thing)).is_ok())
            && sensor.when.as_ref().is_none_or(|when| when.holds(truth, &with))
            && sensor
                .native
                .as_ref()
                .is_none_or(|(code, inputs)| code.detects(&glimpse, &Expr::values(inputs, truth, &with)))
    }

    #[inline(always)]
    fn sees(&self, thing: ThingId, at: Location) -> bool {
        at.settlement == self.here.settlement
            && match self.kind.sensors {
                Some(_) => self.senses(thing, at.spot),
                None => self.has_line_to(at.spot, self.kind.sight_tiles.max(1)),
            }
    }

    /// Plain sight that asks no rule, and so takes every gate to be open.
    pub fn has_no_wall_before(&self, at: Location) -> bool {
        at.settlement == self.here.settlement
            && self.floor.sees(self.here.spot, at.spot, self.kind.sight_tiles.max(1), |_| false)
    }

    /// Whatever sensors an actor has, it can feel what is beside it.
    #[inline(never)]
    fn senses(&self, thing: ThingId, spot: Spot) -> bool {
        let Some(offset) = self.design.layout.offset(self.here.spot, spot) else { return false };
        let covers = |sensor: &SensorRule| {
            let radius = self.radius(sensor);
            let in_shape = sensor.shape.covers(offset, self.facing.map(i32::from), radius);
            in_shape && (!sensor.occluded || self.has_line_to(spot, 2 * radius))
        };
        let mut working = self.sensors().filter(|sensor| !sensor.hears && (self.looking || !sensor.active));
        self.has_line_to(spot, 1) || working.any(|sensor| covers(sensor) && self.accepts(sensor, thing, offset))
    }

    #[inline]
    fn has_line_to(&self, spot: Spot, radius: u32) -> bool {
        self.floor.sees(self.here.spot, spot, radius, |gate| self.is_opaque(gate))
    }

    #[inline(never)]
    fn is_opaque(&self, spot: Spot) -> bool {
        let Truth { world, actor, .. } = self.truth;
        self.design.routes.gate_at(spot).is_some_and(|gate| {
            !world.rules.kind(self.design.natives[gate as usize].kind).transparent
                && !world.is_open(&self.optics(), actor, self.here.settlement, Passage::Gate(gate))
        })
    }
}

impl Surroundings for Senses<'_> {
    #[inline]
    fn perceived(&self, thing: ThingId) -> Option<&State> {
        let Some(state) = self.truth.state_here(thing) else { return self.truth.shared_area(thing, self.here) };
        let (glimpse, label) = (&self.glimpses[thing.local() % GLIMPSES], thing.to_bits() << 2 | 2);
        if glimpse.get() & !1 != label {
            glimpse.set(label | u64::from(self.is_in_view(thing, state)));
        }
        (glimpse.get() & 1 != 0).then_some(state)
    }

    #[inline]
    fn in_view(&self, thing: ThingId, place: Place) -> bool {
        self.shows(thing, place)
    }

    fn visitor(&self, thing: ThingId) -> Option<&Thing> {
        self.truth.state.things.visitor(thing)
    }

    fn contents(&self, holder: ThingId) -> &[ThingId] {
        self.truth.state.things.contents(holder)
    }

    #[inline]
    fn fixtures_in(&self, area: ThingId, kinds: &[KindId]) -> Option<Found> {
        self.truth.fixtures_in(area, kinds)
    }

    fn moved_on(&self, thing: ThingId, place: Place) -> Place {
        self.truth.moved_on(thing, place)
    }

    fn is_folded(&self, thing: ThingId) -> bool {
        self.truth.state.things.folded.contains_key(&thing)
    }

    #[inline]
    fn reserved(&self, thing: ThingId, what: Reserve) -> u64 {
        self.truth.reserved_for_good(thing, what)
    }

    fn race(&self) -> Race {
        self.truth.state.claims.bids.race(self.truth.actor, self.truth.now)
    }

    fn is_claimed(&self, thing: ThingId) -> bool {
        self.truth.state.claims.has_any_on(thing)
    }

    fn newcomers(&self, kind: KindId) -> &[(KindId, ThingId)] {
        self.truth.state.things.newcomers(kind)
    }

    fn room_to_spawn(&self) -> usize {
        self.truth.nursery(self.truth.actor).room
    }

    fn tie(&self, owner: ThingId, prop: PropId, other: ThingId) -> Option<Tie> {
        self.truth.tie(owner, prop, other)
    }

    #[inline]
    fn present(&self, thing: ThingId) -> Option<&State> {
        self.truth.state_here(thing).or_else(|| self.truth.shared_area(thing, self.here))
    }

    fn kind_of_spawned(&self, thing: ThingId) -> Option<KindId> {
        Some(self.truth.kind_of(thing))
    }

    fn whereabouts(&self, thing: ThingId) -> Option<Location> {
        self.truth.state_here(thing).and_then(|_| self.truth.location(thing))
    }

    fn trail(&self, thing: ThingId) -> Option<Location> {
        self.truth.state.trails.of(thing, self.truth.now)
    }

    fn rumours(&self, knower: ThingId) -> &[Rumour] {
        rumours_in(&self.truth.state.memories.pasts, knower)
    }

    fn has_place(&self, role: RoleId, site: ThingId) -> bool {
        vacancy(&self.truth, role, site).is_some()
    }
}
