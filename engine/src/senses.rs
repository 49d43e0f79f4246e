//! What one actor perceives. In an expanded area that is what lies in its line of sight. Anywhere else it is the
//! smallest area that it is in, except behind closed passages.

use loci_genii::{Memory, Surroundings, View};
use loci_lod::Passage;
use loci_lod::design::Design;
use loci_rules::facts::NESTING_MAX;
use loci_rules::state::Changed;
use loci_rules::{Bindings, Fact, Geography, Kind, KindId, Location, Place, Reserve, Spot, State, ThingId};
use smallvec::{SmallVec, smallvec};

use crate::cursor::Expansion;
use crate::things::Truth;

pub struct Senses<'a> {
    truth: Truth<'a>,
    design: &'a Design,
    body: &'a State,
    kind: &'a Kind,
    here: Location,
    by_sight: bool,
}

impl<'a> Senses<'a> {
    /// `None` if the actor is not in this settlement.
    #[inline]
    pub fn new(truth: Truth<'a>, expansion: &Expansion) -> Option<Self> {
        let body = truth.things.state(truth.actor)?;
        let here = if let Place::At(here) = body.place { here } else { truth.things.location(truth.actor)? };
        let design = truth.world.atlas.design(here.settlement);
        let by_sight = expansion.at(&design.layout, here.spot);
        Some(Self { truth, design, body, kind: truth.world.rules.kind(body.kind), here, by_sight })
    }

    #[inline]
    pub fn view(&self) -> View<'_> {
        let Truth { world, now, actor, seed, .. } = self.truth;
        View { world, seed, now, actor, body: self.body, kind: self.kind, here: self.here, around: self }
    }

    /// Commits to memory all objects in view, and lists what was not as believed.
    pub fn take_in(&self, memory: &mut Memory, news: &mut Vec<Fact>) {
        let (view, layout) = (self.view(), &self.design.layout);
        let id = |local: u32| ThingId::new(self.here.settlement, local as usize);
        let (area, floor) = (layout.area_at(self.here.spot), layout.floor_at(self.here.spot));
        layout.lineage(area).for_each(|area| self.note(&view, id(area), false, memory, news));
        let areas = if self.by_sight { &floor.areas[..] } else { std::slice::from_ref(&area) };
        for holder in areas.iter().copied().map(id).chain([view.actor]) {
            self.truth.things.contents(holder).iter().for_each(|&thing| self.note(&view, thing, true, memory, news));
        }
        if !self.by_sight && floor.areas.len() > 1 {
            let beyond = self
                .design
                .routes
                .gates_around(layout, self.here.spot)
                .filter(|&(spot, _)| layout.area_at(spot) != area);
            beyond.for_each(|(_, gate)| self.note(&view, id(gate), false, memory, news));
        }
    }

    /// Of a familiar thing, only what has changed since the world began can be news.
    #[inline]
    fn note(&self, view: &View, id: ThingId, with_contents: bool, memory: &mut Memory, news: &mut Vec<Fact>) {
        let Some(thing) = self.truth.things.entry(id) else { return };
        let changes = if view.is_familiar(id) { thing.changes } else { Changed::ALL };
        if changes != 0 && self.perceived(id).is_some() {
            memory.observe(view, id, &thing.state, changes, news);
        }
        for &held in thing.contents().iter().filter(|_| with_contents) {
            self.note(view, held, true, memory, news);
        }
    }

    #[inline]
    fn sees(&self, at: Location) -> bool {
        let (layout, here) = (&self.design.layout, self.here.spot);
        if at.settlement != self.here.settlement {
            return false;
        }
        if self.by_sight {
            return layout.sees(here, at.spot, self.kind.sight_tiles.max(1), |gate| self.is_opaque(gate));
        }
        if layout.area_at(at.spot) != layout.area_at(here) {
            return layout.sees(here, at.spot, 1, |_| true);
        }
        layout.region_at(at.spot) == layout.region_at(here) || self.is_joined_to(at.spot)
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
        let state = self.truth.things.state(thing)?;
        let atlas = &self.truth.world.atlas;
        let in_view =
            if atlas.is_area(thing) { atlas.area_contains(thing, self.here) } else { self.in_view(state.place) };
        in_view.then_some(state)
    }

    #[inline]
    fn in_view(&self, mut place: Place) -> bool {
        let Truth { world, things, actor, .. } = self.truth;
        for _ in 0..=NESTING_MAX {
            let holder = match place {
                Place::At(at) => return self.sees(at),
                Place::In(holder) if holder == actor => return true,
                Place::In(holder) => holder,
                Place::Unknown | Place::Gone => break,
            };
            let accessible = &world.rules.kind(world.atlas.kind_of(holder)).accessible;
            if accessible.as_ref().is_some_and(|open| !open.holds(&self.truth, &Bindings::new(actor, holder))) {
                break;
            }
            place = things.place(holder);
        }
        false
    }

    #[inline]
    fn unchanged(&self, thing: ThingId, change: u32) -> Option<&State> {
        self.truth.things.entry(thing).filter(|entry| entry.changes & change == 0).map(|entry| &entry.state)
    }

    #[inline]
    fn none_moved(&self, kind: KindId) -> bool {
        self.truth.things.none_moved(kind)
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
}
