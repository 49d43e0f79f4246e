//! Going to find things out: exploring for what has not been seen, and checking on an old belief.

use loci_rules::temperament::Strategy;
use loci_rules::{Bindings, Duration, Fact, Facts, KindId, Location, Place, Reach, Reason, SettlementId, ThingId};
use smallvec::smallvec;

use super::draft::Draft;
use super::options::nearest_first;
use super::plan::{Act, Look};
use super::{Alternatives, Planner};
use crate::beliefs::Breadth;

/// How many other settlements a search looks into.
const SETTLEMENTS_MAX: usize = 4;
/// How many settlements along a journey are thought of, for a path that is shut.
const STAGES_MAX: usize = 16;

impl Planner<'_> {
    /// Goes to see whether a belief still holds.
    pub fn check_on(&mut self, fact: Fact) -> Alternatives {
        let mut there = self.without_exploring(|planner| planner.reach(planner.start(), fact.thing(), Reach::BESIDE));
        if there.is_empty()
            && let Some(start) = self.path_barred_from_afar(fact)
        {
            there = self.without_exploring(|planner| planner.go_to(planner.start(), start));
        }
        there
            .into_iter()
            .filter(|draft| !draft.open)
            .map(|draft| self.push(draft, Act::Look(Look::At(fact)), Duration::ZERO))
            .collect()
    }

    /// The start of the first path on the way to a fact that depends on it, from another settlement. It may be the very
    /// reason why the actor cannot go and see.
    fn path_barred_from_afar(&self, fact: Fact) -> Option<Location> {
        let (view, goal) = (self.beliefs.view, self.beliefs.location(fact.thing())?);
        let onward = |&at: &Location| {
            let journey = (at.settlement != goal.settlement).then(|| self.atlas.journey(at, goal, &[]))??;
            Some(self.atlas.settlement(at.settlement).roads[journey.first_road as usize].to)
        };
        let stages = std::iter::successors(Some(view.here), onward).map(|at| at.settlement);
        stages.take_while(|&settlement| settlement != goal.settlement).take(STAGES_MAX).find_map(|settlement| {
            let mut paths = self.atlas.paths(settlement);
            let path =
                paths.find(|path| view.world.depends_on(&self.beliefs, view.actor, (settlement, path.0), fact))?;
            Some(Location { settlement, spot: path.1 })
        })
    }

    #[cold]
    pub(super) fn search_for(&mut self, draft: Draft, thing: ThingId) -> Alternatives {
        let gone = self.facts(&draft).place(thing) == Place::Gone;
        let found = if gone { Alternatives::new() } else { self.explore(draft, !self.beliefs.view.kind.knows_home) };
        if found.is_empty() { self.fail(Reason::Lost(thing)) } else { found }
    }

    /// Goes to the next lookout that has not been searched, opening doors on the way.
    /// One that takes something disliked to reach is left until there is no other.
    pub fn explore(&mut self, draft: Draft, abroad: bool) -> Alternatives {
        if self.exploring {
            return Alternatives::new();
        }
        let (atlas, beliefs) = (self.atlas, self.beliefs);
        let unsearched = move |settlement: SettlementId| {
            let lookouts = atlas.layout(settlement).lookouts(beliefs.view.world.least_sight).iter();
            lookouts
                .map(move |&spot| Location { settlement, spot })
                .filter(move |&at| !beliefs.memory.has_searched(at, beliefs.view.now))
        };
        let (count, settlement) = (if abroad { SETTLEMENTS_MAX } else { 0 }, self.arena[draft].here.settlement);
        let further =
            std::iter::once_with(|| atlas.nearest(settlement, count, |other| unsearched(other).next().is_some()));
        // A lookout that cannot be reached says nothing about why the search began.
        let (failure, mut best) = (self.failure, None);
        'search: for settlement in std::iter::once(settlement).chain(further.flatten()) {
            let mut lookouts: Vec<_> =
                unsearched(settlement).filter_map(|at| Some((self.turn_of(self.arena[draft].here, at)?, at))).collect();
            lookouts.sort_unstable();
            for (_, at) in lookouts {
                let found = self.without_exploring(|planner| planner.go_to(draft, at));
                let Some(&there) = found.iter().find(|&&there| {
                    self.arena[there].here == at
                        || self.arena[there].here.settlement != self.arena[draft].here.settlement
                }) else {
                    continue;
                };
                best = best.filter(|best| self.taste(best) >= self.taste(&there)).or(Some(there));
                if self.interactions(&there).count() == self.interactions(&draft).count()
                    || self.taste(&there) >= self.taste(&draft).min(1.0)
                {
                    best = Some(there);
                    break 'search;
                }
            }
        }
        let best = best.or_else(|| self.open_something(draft));
        self.failure = failure;
        best.map_or_else(Alternatives::new, |there| {
            smallvec![self.push(there, Act::Look(Look::Around), Duration::ZERO).opened()]
        })
    }

    /// With every lookout searched, what is left is the inside of the containers that are believed shut.
    fn open_something(&mut self, draft: Draft) -> Option<Draft> {
        let (rules, atlas, beliefs) = (self.rules, self.atlas, self.beliefs);
        let kinds: Vec<KindId> = atlas
            .design(self.arena[draft].here.settlement)
            .kinds()
            .filter(|&kind| rules.kind(kind).accessible.is_some())
            .collect();
        let containers =
            nearest_first(&self.facts(&draft), atlas, self.arena[draft].here, &beliefs.known(&kinds, Breadth::All));
        containers.into_iter().find_map(|(_, container)| {
            let (open, with) =
                (rules.kind(beliefs.kind_of(container)).accessible.as_ref()?, Bindings::new(self.actor(), container));
            let opened = self.without_exploring(|planner| planner.achieve(draft, open, &with));
            opened.into_iter().find(|opened| !opened.open && self.arena.goes_beyond(draft, *opened))
        })
    }

    /// Lookouts are searched in the order of this number. `None` for one that no route leads to.
    fn turn_of(&self, from: Location, lookout: Location) -> Option<u64> {
        let (length, view) = (self.atlas.length(from, lookout)?, self.beliefs.view);
        Some(match self.temperament.strategy {
            Strategy::Nearest => length,
            // Measured from where the actor began, or it would turn round at every discovery.
            Strategy::Farthest => {
                let origin = if let Place::At(origin) = self.atlas.first_place(view.actor) { origin } else { from };
                !self.atlas.length(origin, lookout).unwrap_or(length)
            }
            Strategy::Random => self.atlas.dice_at(lookout, self.atlas.dice(view.actor, view.seed).0).0,
        })
    }

    fn without_exploring(&mut self, plan: impl FnOnce(&mut Self) -> Alternatives) -> Alternatives {
        let was = std::mem::replace(&mut self.exploring, true);
        let found = plan(self);
        self.exploring = was;
        found
    }
}
