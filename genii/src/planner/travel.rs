//! Getting somewhere. The conditions along a route become wants like any other, or the route goes round them.

use std::ops::Range;

use loci_lod::Passage;
use loci_rules::attempt::shut_in;
use loci_rules::{Bindings, Duration, Fact, Facts, Geography, Location, Reach, Reason, SettlementId, Spot, ThingId};

use super::draft::{Draft, Item};
use super::itineraries::{Bound, Itineraries, Stage, Trip};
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

/// The error is the first closed passage and the draft up to it, or nothing if there is no route.
type Laid = Result<Draft, Option<(Draft, Passage)>>;

type Barred = [(SettlementId, Passage)];

impl Planner<'_> {
    /// Whether the actor is in an area, or within `reach` steps of a thing.
    #[inline]
    pub(crate) fn is_within(&self, draft: &Draft, thing: ThingId, reach: Reach) -> bool {
        thing == self.actor()
            || self.destination(draft, thing, reach).is_some_and(|to| self.has_arrived(self.arena[*draft].here, to))
    }

    pub fn reach(&mut self, draft: Draft, thing: ThingId, reach: Reach) -> Alternatives {
        self.walks_to(draft, thing, reach).unwrap_or_else(|| only(draft))
    }

    /// `None` if the actor is within reach already.
    pub(super) fn walks_to(&mut self, draft: Draft, thing: ThingId, reach: Reach) -> Option<Alternatives> {
        Some(match self.destination(&draft, thing, reach) {
            Some(to) if self.has_arrived(self.arena[draft].here, to) => return None,
            Some(to) if to.reach.least > 0 => self.stand_off(draft, to),
            Some(to) => self.travel(draft, to, self.beliefs.view.blocked, 0),
            None => self.search_for(draft, thing),
        })
    }

    /// Goes to where a thing is seen to be, whatever the actor believes.
    pub fn go_after(&mut self, draft: Draft, thing: ThingId, at: Location, reach: Reach) -> Alternatives {
        let to = Destination { thing, at, reach, is_area: false };
        match self.has_arrived(self.arena[draft].here, to) {
            true => only(draft),
            false => self.travel(draft, to, self.beliefs.view.blocked, 0),
        }
    }

    pub(super) fn go_to(&mut self, draft: Draft, at: Location) -> Alternatives {
        self.go_after(draft, self.atlas.area_at(at), at, Reach::ON)
    }

    /// Goes to the nearest spot that is neither too far from a thing nor too close.
    #[cold]
    fn stand_off(&mut self, draft: Draft, to: Destination) -> Alternatives {
        let spots = self
            .atlas
            .layout(to.at.settlement)
            .spots_in_range(to.at.spot, to.reach)
            .map(|spot| Location { spot, ..to.at });
        match spots.filter_map(|at| Some((self.atlas.length(self.arena[draft].here, at)?, at))).min() {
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

    #[inline(never)]
    fn has_arrived(&self, here: Location, to: Destination) -> bool {
        if to.is_area {
            return self.atlas.area_contains(to.thing, here) || here == to.at;
        }
        here.settlement == to.at.settlement
            && self.atlas.layout(here.settlement).in_range(here.spot, to.at.spot, to.reach)
    }

    pub(super) fn is_open(&self, draft: &Draft, passage: Passage) -> bool {
        let settlement = self.arena[*draft].here.settlement;
        !self.beliefs.view.blocked.contains(&(settlement, passage))
            && self.beliefs.view.world.is_open(&self.facts(draft), self.actor(), settlement, passage)
    }

    /// For an actor that is not there at the `start`.
    fn travel(&mut self, start: Draft, to: Destination, barred: &Barred, detours: usize) -> Alternatives {
        self.performing += 1;
        let found = self.iterate(start, STAGES_MAX + 1, |planner, draft, stage| match stage {
            1.. if planner.has_arrived(planner.arena[draft].here, to) => Progress::Done(draft),
            STAGES_MAX => Progress::On(draft.opened()),
            _ if shut_in(&planner.facts(&draft), planner.actor()).is_some() => planner.get_out(draft).into(),
            _ => match planner.lay_route(draft, to, barred) {
                Ok(walked) => Progress::On(walked),
                Err(Some((walked, closed))) => {
                    Progress::Nearer(planner.get_past([start, draft, walked], closed, to, barred, detours))
                }
                Err(None) => Progress::Nearer(planner.fail(Reason::NoRoute(to.thing))),
            },
        });
        self.performing -= 1;
        found
    }

    /// Opens what the actor is shut in.
    #[cold]
    fn get_out(&mut self, draft: Draft) -> Alternatives {
        let Some((holder, _)) = shut_in(&self.facts(&draft), self.actor()) else { return only(draft) };
        let (open, failure) = (self.rules.kind(self.beliefs.kind_of(holder)).accessible.as_ref(), self.failure);
        let found =
            open.map(|open| self.achieve(draft, open, &Bindings::new(self.actor(), holder))).unwrap_or_default();
        self.failure = failure;
        if found.is_empty() { self.fail(Reason::ShutIn(holder)) } else { found }
    }

    /// Follows the best route to the destination or over the first road to it.
    fn lay_route(&mut self, start: Draft, to: Destination, barred: &Barred) -> Laid {
        let here = self.arena[start].here;
        let direct =
            (here.settlement == to.at.settlement).then(|| self.find(here, (to.at.spot, to.reach.most), to, barred));
        match direct.flatten() {
            Some(stages) => self.walk(start, stages),
            None => self.lay_journey(start, to, barred),
        }
    }

    #[inline(never)]
    fn lay_journey(&mut self, start: Draft, to: Destination, barred: &Barred) -> Laid {
        let (here, atlas, mut avoided) = (self.arena[start].here, self.atlas, barred.to_vec());
        let (index, road, stages) = loop {
            let index = atlas.journey(here, to.at, &avoided).ok_or(None)?.first_road;
            let road = atlas.settlement(here.settlement).roads[index as usize];
            match self.find(here, (road.from, 0), to, barred) {
                Some(stages) => break (index, road, stages),
                None => avoided.push((here.settlement, Passage::Road(index))),
            }
        };
        let (draft, passage) = (self.walk(start, stages)?, Passage::Road(index));
        if to.is_area && atlas.area_contains(to.thing, self.arena[draft].here) {
            return Ok(draft);
        } else if !self.is_open(&draft, passage) {
            return Err(Some((draft, passage)));
        }
        let abroad = self.push(draft, Act::Cross { passage, to: road.to }, road.takes);
        self.arena[abroad].here = road.to;
        Ok(abroad)
    }

    /// The itinerary to within so many steps of a spot, which ends early on entering a destination that is an area.
    fn find(
        &mut self,
        here: Location,
        (spot, reach): (Spot, u32),
        to: Destination,
        barred: &Barred,
    ) -> Option<Range<u32>> {
        let (settlement, atlas) = (here.settlement, self.atlas);
        let walker = (atlas.design(settlement), self.beliefs.view.kind.tiles_a_second);
        let area = match to.is_area {
            true => (to.thing.home() == settlement && walker.0.layout.is_one_tree()).then_some(to.thing.local() as u32),
            false => Some(Itineraries::ANYWHERE),
        };
        let is_inside = |spot| to.is_area && atlas.area_contains(to.thing, Location { settlement, spot });
        let local = barred.iter().filter(|(of, _)| *of == settlement).map(|&(_, passage)| passage);
        self.arena.itineraries.find(walker, Trip { from: here.spot, to: spot, reach }, Bound { area, is_inside }, local)
    }

    /// The draft in an error says only where and when the actor would meet the passage.
    fn walk(&mut self, start: Draft, stages: Range<u32>) -> Laid {
        if stages.is_empty() {
            return Ok(start);
        }
        let draft = self.arena.fork(start);
        for position in stages.clone() {
            let (spot, takes) = match self.arena.itineraries.stages(position..position + 1)[0] {
                Stage::Walk { stop, takes, .. } => (stop, takes),
                Stage::Cross { passage, onto, takes } if self.is_open(&draft, passage) => (onto, takes),
                Stage::Cross { passage, .. } => return Err(Some((draft, passage))),
            };
            let prospect = &mut self.arena[draft];
            (prospect.here.spot, prospect.time) = (spot, prospect.time + takes);
        }
        let (settlement, takes) = (self.arena[draft].here.settlement, self.arena.time_since(start, draft));
        Ok(self.arena.enter(draft, Item::Moves { stages, settlement, takes, step: draft.step, completes: false }))
    }

    /// Opens a closed passage, or goes round it. The opening starts from `start`, since a key is best fetched first.
    /// A way round starts from the `origin` of the whole walk, or it would lead up to the passage and back.
    #[inline(never)]
    fn get_past(
        &mut self,
        [origin, start, at_passage]: [Draft; 3],
        closed: Passage,
        to: Destination,
        barred: &Barred,
        detours: usize,
    ) -> Alternatives {
        let settlement = self.arena[at_passage].here.settlement;
        let Some((condition, owner)) = self.beliefs.view.world.toll(settlement, closed) else {
            return Alternatives::new();
        };
        let with = Bindings::new(self.actor(), owner);
        let mut found = self.achieve(start, condition, &with);
        // The door behind, as in an airlock, is best shut from in between.
        if found.first().is_some_and(|&opened| !opened.open && self.works_another_gate([start, opened], owner)) {
            for there in self.go_to(start, self.arena[at_passage].here) {
                found.extend(self.achieve(there, condition, &with));
            }
            self.keep_best(&mut found);
        }
        found.retain(|draft| self.arena.goes_beyond(start, *draft));
        if let Some(Reason::NoWayToChange(lever)) = self.failure.filter(|_| found.is_empty())
            && lever.thing() == self.actor()
        {
            self.failure = Some(Reason::Barred(owner, lever));
        }
        if self.failure == Some(Reason::OutOfOwnHands) && found.is_empty() {
            self.failure = Some(Reason::NoRoute(to.thing));
        }
        let quick = |draft: &Draft| {
            !draft.open
                && self.arena.time_since(at_passage, *draft) <= SLIGHT_DELAY
                && self.taste(draft) >= self.taste(&start)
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

    fn works_another_gate(&self, [start, opened]: [Draft; 2], gate: ThingId) -> bool {
        let is_another = |thing: ThingId| thing != gate && !thing.is_imagined() && self.atlas.native(thing).is_gate;
        self.arena
            .pieces_since(start, opened)
            .any(|it| matches!(it.act, Some(Act::Do { cast, .. }) if is_another(cast[0])))
    }
}
