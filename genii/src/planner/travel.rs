//! Getting somewhere. The conditions along a route become wants like any other, or the route goes round them.

use super::itineraries::{Bound, Itineraries, Stage, Trip};
use loci_lod::Passage;
use loci_rules::{Bindings, Duration, Fact, Facts, Geography, Location, Reach, Reason, SettlementId, ThingId};

use super::draft::Draft;
use super::plan::Act;
use super::{Alternatives, Planner, Progress, only};

/// How many closed passages and roads one walk is planned through. The rest is planned on getting there.
const STAGES_MAX: usize = 16;
/// How many times one walk may turn away from a passage.
const DETOURS_MAX: usize = 24;
/// A passage that opens with no more delay than this is not worth looking for a way round.
pub const SLIGHT_DELAY: Duration = Duration(10_000);

#[derive(Clone, Copy)]
struct Destination {
    thing: ThingId,
    at: Location,
    reach: Reach,
    /// For an area, arriving is being anywhere in it.
    is_area: bool,
}

type Barred = [(SettlementId, Passage)];

impl Planner<'_> {
    /// Whether the actor is in an area, or within `reach` steps of a thing.
    #[inline]
    pub(crate) fn is_within(&self, draft: &Draft, thing: ThingId, reach: Reach) -> bool {
        thing == self.actor()
            || self.destination(draft, thing, reach).is_some_and(|to| self.has_arrived(draft.here, to))
    }

    pub fn reach(&mut self, draft: Draft, thing: ThingId, reach: Reach) -> Alternatives {
        match self.destination(&draft, thing, reach) {
            Some(to) if self.has_arrived(draft.here, to) => only(draft),
            Some(to) if to.reach.least > 0 => self.stand_off(draft, to),
            Some(to) => self.travel(draft, to, self.beliefs.view.blocked, 0),
            None => self.search_for(draft, thing),
        }
    }

    /// Goes to where a thing is seen to be, whatever the actor believes.
    pub fn go_after(&mut self, draft: Draft, thing: ThingId, at: Location, reach: Reach) -> Alternatives {
        self.travel(draft, Destination { thing, at, reach, is_area: false }, self.beliefs.view.blocked, 0)
    }

    pub(super) fn go_to(&mut self, draft: Draft, at: Location) -> Alternatives {
        self.travel(
            draft,
            Destination { thing: self.atlas.area_at(at), at, reach: Reach::ON, is_area: false },
            self.beliefs.view.blocked,
            0,
        )
    }

    /// Goes to the nearest spot that is neither too far from a thing nor too close.
    fn stand_off(&mut self, draft: Draft, to: Destination) -> Alternatives {
        let spots = self
            .atlas
            .layout(to.at.settlement)
            .spots_in_range(to.at.spot, to.reach)
            .map(|spot| Location { spot, ..to.at });
        match spots.filter_map(|at| Some((self.atlas.length(draft.here, at)?, at))).min() {
            Some((_, at)) => self.go_to(draft, at),
            None => self.fail(Reason::NoRoute(to.thing)),
        }
    }

    #[inline]
    fn destination(&self, draft: &Draft, thing: ThingId, reach: Reach) -> Option<Destination> {
        let is_area = self.beliefs.view.is_area(thing);
        Some(Destination {
            thing,
            at: self.facts(draft).location(thing)?,
            reach: if is_area { Reach::ON } else { reach },
            is_area,
        })
    }

    #[inline]
    fn has_arrived(&self, here: Location, to: Destination) -> bool {
        if to.is_area {
            return self.atlas.area_contains(to.thing, here) || here == to.at;
        }
        here.settlement == to.at.settlement
            && self.atlas.layout(here.settlement).in_range(here.spot, to.at.spot, to.reach)
    }

    pub(super) fn is_open(&self, draft: &Draft, passage: Passage) -> bool {
        !self.beliefs.view.blocked.contains(&(draft.here.settlement, passage))
            && self.beliefs.view.world.is_open(&self.facts(draft), self.actor(), draft.here.settlement, passage)
    }

    fn travel(&mut self, start: Draft, to: Destination, barred: &Barred, detours: usize) -> Alternatives {
        self.performing += 1;
        let found = self.iterate(start, STAGES_MAX + 1, |planner, draft, stage| match stage {
            _ if planner.has_arrived(draft.here, to) => Progress::Done(draft),
            STAGES_MAX => Progress::Nearer(only(draft.opened())),
            _ => match planner.lay_route(draft, to, barred) {
                Ok(walked) => Progress::Nearer(only(walked)),
                Err(Some((walked, closed))) => {
                    Progress::Nearer(planner.get_past([start, draft, walked], closed, to, barred, detours))
                }
                Err(None) => Progress::Nearer(planner.fail(Reason::NoRoute(to.thing))),
            },
        });
        self.performing -= 1;
        found
    }

    /// Follows the best route to the destination or over the first road to it.
    /// The error is the first closed passage and the draft up to it, or nothing if there is no route.
    fn lay_route(
        &mut self,
        mut draft: Draft,
        to: Destination,
        barred: &Barred,
    ) -> Result<Draft, Option<(Draft, Passage)>> {
        let (settlement, atlas, from) = (draft.here.settlement, self.atlas, draft.here.spot);
        let walker = (atlas.design(settlement), self.beliefs.view.kind.tiles_a_second);
        let at = |spot| Location { settlement, spot };
        let local: Vec<Passage> = barred.iter().filter(|(of, _)| *of == settlement).map(|(_, it)| *it).collect();
        let area = match to.is_area {
            true => (to.thing.home() == settlement && walker.0.layout.is_one_tree()).then_some(to.thing.local() as u32),
            false => Some(Itineraries::ANYWHERE),
        };
        let bound = Bound { area, is_inside: |spot| to.is_area && atlas.area_contains(to.thing, at(spot)) };
        let mut find = |to, reach| self.arena.itineraries.find(walker, Trip { from, to, reach }, bound, &local);
        let direct = if settlement == to.at.settlement { find(to.at.spot, to.reach.most) } else { None };
        let (moves, road) = match direct {
            Some(moves) => (moves, None),
            None => {
                let mut barred = barred.to_vec();
                loop {
                    let road = atlas.journey(draft.here, to.at, &barred).ok_or(None)?.first_road;
                    match find(atlas.settlement(settlement).roads[road as usize].from, 0) {
                        Some(moves) => break (moves, Some(road)),
                        None => barred.push((settlement, Passage::Road(road))),
                    }
                }
            }
        };
        for position in moves {
            draft = match self.arena.itineraries.get(position) {
                Stage::Walk { toward, stop, takes } => {
                    Draft { here: at(stop), ..self.push(draft, Act::Walk { toward, stop }, takes) }
                }
                Stage::Cross { passage, onto, takes } => self.cross(draft, passage, at(onto), takes)?,
            };
        }
        let Some(index) = road.filter(|_| !(bound.is_inside)(draft.here.spot)) else { return Ok(draft) };
        let road = atlas.settlement(settlement).roads[index as usize];
        self.cross(draft, Passage::Road(index), road.to, road.takes)
    }

    fn cross(
        &mut self,
        draft: Draft,
        passage: Passage,
        to: Location,
        takes: Duration,
    ) -> Result<Draft, Option<(Draft, Passage)>> {
        if !self.is_open(&draft, passage) {
            return Err(Some((draft, passage)));
        }
        Ok(Draft { here: to, ..self.push(draft, Act::Cross { passage, to }, takes) })
    }

    /// Opens a closed passage, or goes round it. The opening starts from `start`, since a key is best fetched first.
    /// A way round starts from the `origin` of the whole walk, or it would lead up to the passage and back.
    fn get_past(
        &mut self,
        [origin, start, at_passage]: [Draft; 3],
        closed: Passage,
        to: Destination,
        barred: &Barred,
        detours: usize,
    ) -> Alternatives {
        let settlement = at_passage.here.settlement;
        let Some((condition, owner)) = self.beliefs.view.world.toll(settlement, closed) else {
            return Alternatives::new();
        };
        let with = Bindings::new(self.actor(), owner);
        let mut found = self.achieve(start, condition, &with);
        found.retain(|draft| draft.goes_beyond(&start));
        if let Some(Reason::NoWayToChange(lever)) = self.failure.filter(|_| found.is_empty())
            && lever.thing() == self.actor()
        {
            self.failure = Some(Reason::Barred(owner, lever));
        }
        if self.failure == Some(Reason::OutOfOwnHands) && found.is_empty() {
            self.failure = Some(Reason::NoRoute(to.thing));
        }
        let quick = |draft: &Draft| {
            !draft.open && draft.time <= at_passage.time + SLIGHT_DELAY && self.taste(draft) >= self.taste(&start)
        };
        if found.iter().any(quick) || detours == DETOURS_MAX {
            return found;
        }
        let mut barred = barred.to_vec();
        barred.push((settlement, closed));
        let own_lever = |lever: &Fact| lever.thing() == owner && !self.rules.writers_of(lever.key()).is_empty();
        if found.is_empty()
            && matches!(closed, Passage::Gate(_))
            && !condition.expr.levers(&self.facts(&start), &with).iter().any(own_lever)
        {
            // Nothing can be done to this gate itself, so its like are no better: one look does for a whole river.
            let design = self.atlas.design(settlement);
            let alike =
                design.of_kind(self.atlas.kind_of(owner)).iter().filter(|&&gate| design.natives[gate as usize].is_gate);
            let alike = alike.map(|&gate| Passage::Gate(gate)).filter(|&gate| !self.is_open(&at_passage, gate));
            barred.extend(alike.map(|gate| (settlement, gate)));
        }
        found.extend(self.travel(origin, to, &barred, detours + 1));
        found
    }
}
