//! What one actor perceives. In an expanded area that is what its sensors cover. Anywhere else sight takes in the
//! smallest area that it is in, except behind closed passages, and whatever beyond it is in plain view.

use loci_genii::{Learned, Memory, Surroundings, View};
use loci_lod::Passage;
use loci_lod::design::Design;
use loci_lod::layout::Floor;
use loci_rules::facts::{NESTING_MAX, Things as Found};
use loci_rules::hearsay::Rumour;
use loci_rules::sensor::Sensor;
use loci_rules::state::Changed;
use loci_rules::{
    Bindings, Expr, Fact, Facts, Geography, Key, Kind, KindId, Location, Place, Reserve, RoleId, Spot, State, ThingId,
    extension,
};
use smallvec::{SmallVec, smallvec};

use crate::expansion::Expansion;
use crate::specialists::vacancy;
use crate::truth::Truth;

pub type News = Vec<(Fact, Learned)>;

/// The direction of an actor's last step. `[0, 0]` before its first.
pub type Facing = [i8; 2];

pub struct Senses<'a> {
    truth: Truth<'a>,
    design: &'a Design,
    floor: &'a Floor,
    body: &'a State,
    kind: &'a Kind,
    here: Location,
    expanded: bool,
    facing: Facing,
    /// The actor is taking a look: it turns all round, and its active sensors work.
    looking: bool,
    /// What the host says that it sees, which counts while it is expanded.
    reported: Option<&'a [ThingId]>,
}

impl<'a> Senses<'a> {
    /// `None` if the actor is not in this settlement.
    #[inline]
    pub fn new(truth: Truth<'a>, expansion: &Expansion, facing: Facing) -> Option<Self> {
        let body = truth.things.state(truth.actor)?;
        let here = if let Place::At(here) = body.place { here } else { truth.things.location(truth.actor)? };
        let design = truth.world.atlas.design(here.settlement);
        let expanded = expansion.at(&design.layout, here.spot) || truth.world.rules.kind(body.kind).watchful;
        Some(Self {
            truth,
            design,
            floor: design.layout.floor_at(here.spot),
            body,
            kind: truth.world.rules.kind(body.kind),
            here,
            expanded,
            facing,
            looking: false,
            reported: expanded.then(|| truth.things.sights.get(&truth.actor)).flatten().map(Vec::as_slice),
        })
    }

    pub fn looking(self) -> Self {
        Self { facing: [0, 0], looking: true, ..self }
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
            expanded: self.expanded,
            became: self.truth.things.became(),
            blocked: &self.truth.things.blocked,
            around: self,
        }
    }

    /// Commits to memory all objects in view, and lists what was not as believed.
    pub fn take_in(&self, memory: &mut Memory, news: &mut News) {
        let (view, layout) = (self.view(), &self.design.layout);
        let id = |local: u32| ThingId::new(self.here.settlement, local as usize);
        let (area, floor) = (layout.area_at(self.here.spot), self.floor);
        layout.lineage(area).for_each(|area| self.note(&view, id(area), false, memory, news));
        for (area, state) in self.truth.shared_areas(self.here) {
            memory.observe(&view, area, state, Changed::ALL & !Changed::PLACE, news);
        }
        let by_tiles = self.expanded || self.kind.sensors.is_some();
        let areas = if by_tiles { &floor.areas[..] } else { std::slice::from_ref(&area) };
        for holder in areas.iter().copied().map(id).chain([view.actor]) {
            self.note_all(&view, self.truth.things.contents(holder), memory, news);
        }
        if !by_tiles && floor.areas.len() > 1 {
            let beyond = self
                .design
                .routes
                .gates_around(layout, self.here.spot)
                .filter(|&(spot, _)| layout.area_at(spot) != area);
            beyond.for_each(|(_, gate)| self.note(&view, id(gate), false, memory, news));
        }
        self.note_all(&view, self.reported.unwrap_or_default(), memory, news);
        self.note_folded(&view, areas, memory, news);
        if self.looking {
            let natives = (0..self.design.natives.len() as u32).map(id);
            let people = natives
                .chain(self.visitors().iter().copied())
                .chain(view.became.iter().map(|&(thing, _)| thing))
                .filter(|&other| other != view.actor && view.is_actor(other));
            people.for_each(|other| self.note(&view, other, true, memory, news));
        }
    }

    /// Folded clutter is seen as if it were there, or a stranger could never come to need it.
    #[inline]
    fn note_folded(&self, view: &View, areas: &[u32], memory: &mut Memory, news: &mut News) {
        for (&id, folded) in &self.truth.things.folded {
            if areas.contains(&self.design.layout.area_at(folded.spot))
                && !view.world.atlas.is_actor(id)
                && !(view.is_familiar(id) && folded.is_as_declared(view.world, id))
                && self.sees(id, Location { spot: folded.spot, ..self.here })
            {
                let changes = if view.is_familiar(id) { Changed::PLACE | Changed::GOODS } else { Changed::ALL };
                memory.observe(view, id, &folded.state(view.world, id, view.seed), changes, news);
            }
        }
    }

    /// Of a familiar thing, only what has changed since the world began can be news.
    #[inline(always)]
    fn note(&self, view: &View, id: ThingId, with_contents: bool, memory: &mut Memory, news: &mut News) {
        let Some(thing) = self.truth.things.entry(id) else { return };
        // Seeing a movable thing where it has always been still dates the belief.
        let movable = u32::from(view.world.rules.kind(thing.state.kind).moves) * Changed::PLACE;
        // What has been spawned counts as changed in every way.
        let changes =
            if self.kind.knows_home && id.home() == view.actor.home() { thing.changes | movable } else { Changed::ALL };
        if changes != 0 && self.perceived(id).is_some() {
            memory.observe(view, id, &thing.state, changes, news);
        }
        if with_contents && !thing.contents().is_empty() {
            self.note_all(view, thing.contents(), memory, news);
        }
    }

    fn note_all(&self, view: &View, things: &[ThingId], memory: &mut Memory, news: &mut News) {
        things.iter().for_each(|&thing| self.note(view, thing, true, memory, news));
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

    /// Whether the actor hears `source` do something that carries this many tiles along the route.
    pub fn hears(&self, source: ThingId, at: Location, noise_tiles: u32) -> bool {
        let (layout, mut ears) = (&self.design.layout, self.sensors().filter(|sensor| sensor.hears).peekable());
        let Some(length) = ears.peek().and_then(|_| self.design.length(self.here.spot, at.spot)) else { return false };
        let carries = |sensor: &Sensor| length <= u64::from(self.radius(sensor).min(noise_tiles)) * 1000;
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
        let Truth { world, things, actor, .. } = self.truth;
        let mut outermost = thing;
        for _ in 0..=NESTING_MAX {
            let holder = match place {
                Place::At(at) => {
                    return match self.reported {
                        Some(seen) => {
                            at == self.here
                                || [thing, outermost]
                                    .iter()
                                    .any(|one| seen.binary_search(one).is_ok() && things.location(*one) == Some(at))
                        }
                        None => self.sees(thing, at),
                    };
                }
                Place::In(holder) if holder == actor => return true,
                Place::In(holder) => holder,
                Place::Unknown | Place::Gone => break,
            };
            let accessible = &world.rules.kind(things.kind_of(world, holder)).accessible;
            if accessible.as_ref().is_some_and(|open| !open.holds(&self.truth, &Bindings::new(actor, holder))) {
                break;
            }
            (outermost, place) = (holder, things.place(holder));
        }
        false
    }

    fn sensors(&self) -> impl Iterator<Item = &'a Sensor> + use<'a> {
        let rules = &self.truth.world.rules;
        self.kind.sensors.iter().flatten().map(|&sensor| &rules.sensors[sensor])
    }

    fn radius(&self, sensor: &Sensor) -> u32 {
        sensor.radius.unwrap_or(self.kind.sight_tiles)
    }

    /// The sensor's own tests, beyond its radius and shape.
    fn accepts(&self, sensor: &Sensor, thing: ThingId, offset: [i32; 2]) -> bool {
        let (truth, with) = (&self.truth, Bindings::new(self.truth.actor, thing));
        let glimpse = extension::glimpse(offset, self.facing.map(i32::from));
        sensor.kinds.as_ref().is_none_or(|kinds| kinds.binary_search(&truth.kind_of(thing)).is_ok())
            && sensor.when.as_ref().is_none_or(|when| when.holds(truth, &with))
            && sensor
                .native
                .as_ref()
                .is_none_or(|(code, inputs)| code.detects(&glimpse, &Expr::values(inputs, truth, &with)))
    }

    #[inline]
    fn sees(&self, thing: ThingId, at: Location) -> bool {
        match (&self.kind.sensors, self.expanded) {
            _ if at.settlement != self.here.settlement => false,
            (Some(_), _) => self.senses(thing, at.spot),
            (None, true) => self.has_line_to(at.spot, self.kind.sight_tiles.max(1)),
            (None, false) => self.is_in_room(at.spot, self.kind.sight_tiles.max(1)),
        }
    }

    /// Whatever sensors an actor has, it can feel what is beside it.
    fn senses(&self, thing: ThingId, spot: Spot) -> bool {
        let Some(offset) = self.design.layout.offset(self.here.spot, spot) else { return false };
        let covers = |sensor: &Sensor| {
            let radius = self.radius(sensor);
            let in_shape = sensor.shape.covers(offset, self.facing.map(i32::from), radius);
            in_shape && (!sensor.occluded || self.has_line_to(spot, 2 * radius))
                || sensor.occluded && !self.expanded && self.is_in_room(spot, 1)
        };
        let mut working = self.sensors().filter(|sensor| !sensor.hears && (self.looking || !sensor.active));
        self.has_line_to(spot, 1) || working.any(|sensor| covers(sensor) && self.accepts(sensor, thing, offset))
    }

    #[inline]
    fn has_line_to(&self, spot: Spot, radius: u32) -> bool {
        self.design.layout.sees(self.here.spot, spot, radius, |gate| self.is_opaque(gate))
    }

    /// Into the next room it sees as an expanded actor would, this far.
    #[inline]
    fn is_in_room(&self, spot: Spot, tiles_beyond: u32) -> bool {
        let (layout, here) = (&self.design.layout, self.here.spot);
        if layout.area_at(spot) != layout.area_at(here) {
            return self.has_line_to(spot, tiles_beyond);
        }
        layout.region_at(spot) == layout.region_at(here)
            || !layout.floor_at(here).anchors.is_empty()
            || self.is_joined_to(spot)
    }

    /// Whether gates that can be seen through lead to a spot's region, or to the gate on that spot.
    fn is_joined_to(&self, spot: Spot) -> bool {
        let (layout, routes) = (&self.design.layout, &self.design.routes);
        let mut reached: SmallVec<[Spot; 16]> = smallvec![self.here.spot];
        let mut done = 0;
        while let Some(&from) = reached.get(done) {
            let is_gate = routes.gate_at(from).is_some();
            if is_gate
                && routes.gate_at(spot).is_none()
                && routes.gates_around(layout, spot).any(|(gate, _)| gate == from)
            {
                return true;
            }
            for (gate, _) in routes.gates_around(layout, from) {
                if gate == spot {
                    return true;
                }
                if !reached.contains(&gate) && !self.is_opaque(gate) {
                    reached.push(gate);
                }
            }
            done += 1;
        }
        false
    }

    fn is_opaque(&self, spot: Spot) -> bool {
        let Truth { world, actor, .. } = self.truth;
        self.design.routes.gate_at(spot).is_some_and(|gate| {
            !world.rules.kind(self.design.natives[gate as usize].kind).transparent
                && !world.is_open(&self.truth, actor, self.here.settlement, Passage::Gate(gate))
        })
    }
}

impl Surroundings for Senses<'_> {
    #[inline]
    fn perceived(&self, thing: ThingId) -> Option<&State> {
        let Some(state) = self.truth.things.state(thing) else { return self.truth.shared_area(thing, self.here) };
        let atlas = &self.truth.world.atlas;
        let in_view =
            if atlas.is_area(thing) { atlas.area_contains(thing, self.here) } else { self.shows(thing, state.place) };
        in_view.then_some(state)
    }

    #[inline]
    fn in_view(&self, thing: ThingId, place: Place) -> bool {
        // Nobody misses folded clutter: it is there as soon as it is wanted.
        (!self.truth.things.folded.contains_key(&thing) || self.truth.world.atlas.is_actor(thing))
            && self.shows(thing, place)
    }

    #[inline]
    fn unchanged(&self, thing: ThingId, change: u32) -> Option<&State> {
        self.truth.things.entry(thing).filter(|entry| entry.changes & change == 0).map(|entry| &entry.state)
    }

    #[inline]
    fn fixtures_in(&self, area: ThingId, kinds: &[KindId]) -> Option<Found> {
        self.truth.fixtures_in(area, kinds)
    }

    fn kinds_moved(&self) -> u32 {
        self.truth.things.kinds_moved()
    }

    fn is_gone(&self, thing: ThingId) -> bool {
        self.truth.things.place(thing) == Place::Gone
    }

    #[inline]
    fn reserved(&self, thing: ThingId, what: Reserve) -> u64 {
        self.truth.claims.by_others(self.truth.actor, thing, what)
    }

    fn visitors(&self) -> &[ThingId] {
        self.truth.things.visitors()
    }

    #[inline]
    fn present(&self, thing: ThingId) -> Option<&State> {
        self.truth.things.state(thing).or_else(|| self.truth.shared_area(thing, self.here))
    }

    fn kind_of_spawned(&self, thing: ThingId) -> Option<KindId> {
        Some(self.truth.kind_of(thing))
    }

    fn whereabouts(&self, thing: ThingId) -> Option<Location> {
        self.truth.things.location(thing)
    }

    fn rumours(&self, knower: ThingId) -> &[Rumour] {
        self.truth.things.rumours(knower)
    }

    fn has_place(&self, role: RoleId, site: ThingId) -> bool {
        vacancy(&self.truth, role, site).is_some()
    }
}
