//! The activities that places and things offer for a goal, each with its site and participants.

use std::ops::ControlFlow::{self, Continue};

use loci_rules::expr::Slot;
use loci_rules::facts::Things;
use loci_rules::forecast::forecast_against;
use loci_rules::{
    Activity, ActivityId, Bindings, Candidates, Condition, Duration, Facts, Forecast, Geography, KindId, Place, Reason,
    Reserve, Selector, Short, ThingId, Time,
};
use smallvec::SmallVec;

use super::options::nearest_first;
use crate::beliefs::view::Race;
use crate::beliefs::{Account, Beliefs, Breadth};

/// How many ways of filling one activity's participants are looked at.
const BINDINGS_MAX: usize = 4096;
/// How many other settlements are considered when none of this one's sites will do.
const SETTLEMENTS_MAX: usize = 4;
/// And how many, the nearest first, for an activity with a `range`.
const SETTLEMENTS_IN_RANGE_MAX: usize = 64;

#[derive(Clone, Copy, Debug)]
pub struct Offer {
    pub activity: ActivityId,
    pub with: Bindings,
    pub suitability: f64,
}

pub type Offers = SmallVec<[Offer; 2]>;

/// It is given an offer's participants, its activity and its suitability.
pub type Visitor<'v, 'a> = &'v mut dyn FnMut(&mut OfferSearch<'a>, &Bindings, (ActivityId, f64)) -> ControlFlow<()>;

/// A look around for offers, which keeps the reason if there are none.
pub struct OfferSearch<'a> {
    beliefs: Beliefs<'a>,
    pub reason: Option<Reason>,
    /// When time alone may bring an offer that was refused.
    pub horizon: Time,
    /// Some participant had no candidate.
    pub lacks_candidate: bool,
    work: usize,
    offered: bool,
    by_distance: bool,
}

impl<'a> OfferSearch<'a> {
    pub fn new(beliefs: Beliefs<'a>) -> Self {
        Self {
            beliefs,
            reason: None,
            horizon: Time::NEVER,
            lacks_candidate: false,
            work: 0,
            offered: false,
            by_distance: true,
        }
    }

    /// Its offers come in order of id, so that they do not depend on where the actor stands.
    pub fn unordered(beliefs: Beliefs<'a>) -> Self {
        Self { by_distance: false, ..Self::new(beliefs) }
    }

    /// A real obstacle says more than an activity that is not on offer, and that more than having nothing to do.
    pub fn refuse(&mut self, reason: Reason) {
        let weight = |reason: Reason| match reason {
            _ if reason.is_idle() => 0,
            Reason::NotOffered(_) => 1,
            _ => 2,
        };
        if self.reason.is_none_or(|known| weight(known) < weight(reason).max(1)) {
            self.reason = Some(reason);
        }
    }

    /// Adds an activity's offers in the actor's settlement, or with `afar`, those in the nearest others.
    pub fn gather(&mut self, id: ActivityId, afar: bool, offers: &mut Offers) {
        _ = self.visit(id, afar, &mut collect_into(offers));
    }

    /// Goes over those offers, nearest first, and looks no further once `each` breaks off.
    pub fn visit(&mut self, id: ActivityId, afar: bool, each: Visitor<'_, 'a>) -> ControlFlow<()> {
        let _lap = self.beliefs.lap(Account::Activity(id));
        let (view, rules) = (self.beliefs.view, &self.beliefs.view.world.rules);
        let (activity, mut with) = (rules.activity(id), Bindings::new(view.actor, ThingId::NONE));
        (self.work, self.offered) = (0, false);
        match activity.at.as_ref().map(|at| &at.candidates) {
            None | Some(Candidates::Exactly(_)) if afar => return Continue(()),
            _ if afar && activity.range.is_some() => return Continue(()),
            None => return self.visit_site(id, &mut with, each),
            Some(Candidates::Exactly(expr)) => {
                with[Slot::FOCUS] = expr.thing(&self.beliefs, &with);
                if !with[Slot::FOCUS].is_none() {
                    self.visit_site(id, &mut with, each)?;
                }
            }
            Some(Candidates::OfKind(kind)) => {
                let (kinds, here) = (&rules.kind(*kind).family, view.here.settlement);
                let known_in = |settlement| self.beliefs.known_in(settlement, (kinds, Breadth::All), true);
                let nearest = || view.world.atlas.nearest_with(here, kinds, SETTLEMENTS_MAX).into_iter();
                let mut sites = if afar { nearest().flat_map(known_in).collect() } else { known_in(here) };
                if let Some(range) = activity.range {
                    self.add_those_in_range(kinds, range, &mut sites);
                }
                // That there is none here says less than what is wrong with those elsewhere.
                let none_here = self.reason.take_if(|reason| afar && *reason == Reason::NoneKnown(*kind));
                for &site in &self.by_distance(sites) {
                    self.visit_site(id, &mut with.and(Slot::FOCUS, site), each)?;
                }
                self.reason = self.reason.or(none_here);
            }
        }
        if !self.offered && self.reason.is_none() && !afar {
            self.lacks_candidate = true;
            self.refuse(activity.at.as_ref().map_or(Reason::NotOffered(id), |at| no_match(id, at)));
        }
        Continue(())
    }

    /// Those in other settlements, with every passage taken to be open and walked at a tile a second.
    #[inline(never)]
    fn add_those_in_range(&self, kinds: &[KindId], range: Duration, sites: &mut Things) {
        let (beliefs, atlas, here) = (self.beliefs, &self.beliefs.view.world.atlas, self.beliefs.view.here);
        let is_in_range = |&site: &ThingId| {
            let at = beliefs.location(site).filter(|at| at.settlement != here.settlement);
            at.and_then(|at| atlas.length(here, at)).is_some_and(|length| length <= range.0 as u64)
        };
        for settlement in atlas.within(here.settlement, range, kinds, SETTLEMENTS_IN_RANGE_MAX) {
            sites.extend(beliefs.known_in(settlement, (kinds, Breadth::All), true).into_iter().filter(is_in_range));
        }
    }

    #[inline]
    fn visit_site(&mut self, id: ActivityId, with: &mut Bindings, each: Visitor<'_, 'a>) -> ControlFlow<()> {
        let (view, activity) = (self.beliefs.view, self.beliefs.view.world.rules.activity(id));
        if let Some(at) = &activity.at
            && !(self.has_free_slot(at, with[Slot::FOCUS], with) && self.passes(at.filter.as_ref(), with))
        {
            return Continue(());
        }
        // One who knows nothing looks for the participants even so, to have found them when the time comes.
        let is_offered = activity.is_offered_by_site && view.kind.knows_home;
        if is_offered && !self.passes(activity.when.as_ref(), with) {
            self.refuse(Reason::NotOffered(id));
            return Continue(());
        }
        self.bind((id, is_offered), &activity.participants[activity.fellows()..], with, each)
    }

    /// The matches of a running activity's `each`, nearest first.
    pub fn rematch(&mut self, id: ActivityId, mut with: Bindings) -> Offers {
        let activity = self.beliefs.view.world.rules.activity(id);
        let each = &activity.participants[activity.participants.len() - activity.each..];
        each.iter().for_each(|selector| with[selector.slot] = ThingId::NONE);
        let mut offers = Offers::new();
        _ = self.bind((id, false), each, &mut with, &mut collect_into(&mut offers));
        offers
    }

    /// Whether an activity is still on offer with these participants.
    pub fn stands(&mut self, id: ActivityId, with: &Bindings) -> bool {
        self.stands_given((id, false), with)
    }

    /// With whether its `when` is known to hold.
    fn stands_given(&mut self, (id, is_offered): (ActivityId, bool), with: &Bindings) -> bool {
        let activity = self.beliefs.view.world.rules.activity(id);
        if let Some(at) = activity.at.as_ref().filter(|at| self.has_changed(at, with)) {
            self.refuse(no_match(id, at));
            return false;
        }
        for (position, selector) in activity.participants.iter().enumerate() {
            if position >= activity.fellows() && self.has_changed(selector, with)
                || !self.passes(selector.filter.as_ref(), with)
            {
                self.refuse(unfilled(id, activity, position));
                return false;
            }
        }
        let rules = &self.beliefs.view.world.rules;
        let refusal = match activity.role {
            _ if !is_offered && !self.passes(activity.when.as_ref(), with) => Reason::NotOffered(id),
            _ if activity.casting.is_none() && !self.passes(activity.maintain.as_ref(), with) => Reason::Broken(id),
            Some(role)
                if !(self.beliefs.is_welcome(role, with[Slot::FOCUS])
                    && self.passes(rules.role(role).when.as_ref(), with)) =>
            {
                Reason::Refused(role)
            }
            _ => return true,
        };
        self.refuse(refusal);
        false
    }

    /// Whether a participant has become something else than the kind that it was chosen as.
    #[inline]
    fn has_changed(&self, selector: &Selector, with: &Bindings) -> bool {
        let (view, Candidates::OfKind(kind)) = (self.beliefs.view, &selector.candidates) else { return false };
        !view.became.is_empty()
            && with[selector.slot].some().is_some_and(|it| !view.world.rules.is_a(view.kind_of(it), *kind))
    }

    fn bind(
        &mut self,
        (id, is_offered): (ActivityId, bool),
        selectors: &[Selector],
        with: &mut Bindings,
        each: Visitor<'_, 'a>,
    ) -> ControlFlow<()> {
        let activity = self.beliefs.view.world.rules.activity(id);
        let Some((selector, rest)) = selectors.split_first() else {
            self.work += 1;
            if !self.stands_given((id, is_offered), with) {
                return Continue(());
            }
            let suitability = activity.suitability_with(&self.beliefs, with);
            if suitability > 0.0 {
                self.offered = true;
                return each(self, with, (id, suitability));
            }
            if let Some(expr) = &activity.suitability {
                forecast_against(expr, 0.0, &self.beliefs, with, &mut self.horizon);
            }
            self.refuse(Reason::Unsuitable(id));
            return Continue(());
        };
        let mut fill = |search: &mut Self, things: &[ThingId], in_doubt: Option<ThingId>, with: &mut Bindings| {
            for &thing in things {
                if search.work >= BINDINGS_MAX {
                    // What is wrong with those that were tried need not be so with the rest.
                    search.reason = Some(Reason::OutOfBudget);
                    break;
                }
                if in_doubt.is_some_and(|it| it != thing) || search.has_free_slot(selector, thing, with) {
                    with[selector.slot] = thing;
                    search.bind((id, is_offered), rest, with, each)?;
                }
            }
            with[selector.slot] = ThingId::NONE;
            Continue(())
        };
        let (mut in_doubt, mut has_tried_some) = (None, false);
        let things = match &selector.candidates {
            Candidates::Exactly(expr) => expr.thing(&self.beliefs, with).some().into_iter().short(),
            Candidates::OfKind(kind) => {
                let (beliefs, mut tried) = (self.beliefs, Things::new());
                let kinds = &beliefs.view.world.rules.kind(*kind).family[..];
                if let near @ Breadth::Near(_) = beliefs.first_breadth(kinds, beliefs.view.here)
                    && self.by_distance
                {
                    tried = self.by_distance(self.found_at(with, (kinds, near)));
                    fill(self, &tried, None, with)?;
                }
                let mut things = self.found_at(with, (kinds, Breadth::All));
                has_tried_some = !tried.is_empty();
                if has_tried_some {
                    tried.sort_unstable();
                    things.retain(|thing| tried.binary_search(thing).is_err());
                }
                // Those that are taken for good need not be measured. One is kept, as the reason if none is free.
                if let [first, _, ..] = things[..]
                    && self.beliefs.view.around.race() == Race::None
                {
                    things.retain(|&mut thing| thing == first || self.is_free(thing));
                    in_doubt = Some(first);
                }
                self.by_distance(things)
            }
        };
        if things.is_empty() && !has_tried_some {
            self.lacks_candidate = true;
            let position = activity.participants.len() - selectors.len();
            self.refuse(unfilled(id, activity, position));
        }
        fill(self, &things, in_doubt, with)
    }

    /// The candidates for one more participant.
    #[inline]
    fn found_at(&self, with: &Bindings, wanted: (&[KindId], Breadth)) -> Things {
        let mut things = self.lying_at(with[Slot::FOCUS], wanted);
        things.retain(|&mut thing| !with.includes(thing));
        things
    }

    /// The things of some kinds that are at a site or that the actor brings along. With no site, any that it knows of.
    fn lying_at(&self, site: ThingId, (kinds, breadth): (&[KindId], Breadth)) -> Things {
        let (beliefs, view) = (&self.beliefs, self.beliefs.view);
        let atlas = &view.world.atlas;
        if site.is_none() {
            return beliefs.known(kinds, breadth);
        }
        let Some(at) = beliefs.location(site) else { return Things::new() };
        let area = if view.is_area(site) { site } else { atlas.area_at(at) };
        let is_local = at.settlement == view.here.settlement;
        // Furniture is where the map says, and the rest of the settlement's need not be thought of.
        if view.kind.knows_home
            && breadth == Breadth::All
            && let Some(fixtures) = view.around.fixtures_in(area, kinds)
        {
            return fixtures;
        }
        let mut things = beliefs.known_in(at.settlement, (kinds, breadth), true);
        if !is_local || !atlas.is_within_one_settlement(area) {
            things.extend(beliefs.known(kinds, breadth));
            things.sort_unstable();
            things.dedup();
        }
        things.retain(|&mut thing| match beliefs.place(thing) {
            Place::At(at) if !atlas.is_area(thing) => atlas.area_contains(area, at),
            _ => beliefs.has(area, thing) || beliefs.has(view.actor, thing),
        });
        things
    }

    fn by_distance(&self, mut things: Things) -> Things {
        if !self.by_distance || things.len() == 1 {
            things.retain(|&mut thing| self.beliefs.location(thing).is_some());
            things.sort_unstable();
            return things;
        }
        let view = self.beliefs.view;
        things = nearest_first(&self.beliefs, &view.world.atlas, view.here, &things).iter().map(|&(_, it)| it).short();
        if view.around.race() == Race::Lost {
            self.give_way(&mut things);
        }
        things
    }

    /// One who has just lost a race takes what nobody has claimed in the same room, before it starts another. Otherwise a
    /// crowd that chooses at one instant would push each other along the whole row of beds.
    #[cold]
    fn give_way(&self, things: &mut [ThingId]) {
        let view = self.beliefs.view;
        let room = |&thing: &ThingId| self.beliefs.location(thing).map(|at| view.world.atlas.area_at(at));
        let nearest = things.first().and_then(room);
        if let Some(spare) = things.iter().position(|it| !view.around.is_claimed(*it) && room(it) == nearest) {
            things[..=spare].rotate_right(1);
        }
    }

    #[inline]
    fn has_free_slot(&mut self, selector: &Selector, thing: ThingId, with: &Bindings) -> bool {
        let is_free = self.is_free(thing);
        if !is_free {
            if selector.filter.as_ref().is_none_or(|it| it.holds(&self.beliefs, &with.and(selector.slot, thing))) {
                self.beliefs.note_taken(thing);
            }
            self.refuse(Reason::Taken(thing));
        }
        is_free
    }

    #[inline]
    fn is_free(&self, thing: ThingId) -> bool {
        let slots = self.beliefs.rules().kind(self.beliefs.kind_of(thing)).slots;
        slots.is_none_or(|slots| self.beliefs.reserved(thing, Reserve::Slot) < slots)
    }

    #[inline(always)]
    fn passes(&mut self, condition: Option<&Condition>, with: &Bindings) -> bool {
        condition.is_none_or(|condition| self.holds(condition, with))
    }

    fn holds(&mut self, condition: &Condition, with: &Bindings) -> bool {
        let (mark, mut horizon) = (self.beliefs.mark(), Time::NEVER);
        let holds = condition.forecast(&self.beliefs, with, &mut horizon);
        if !holds {
            self.beliefs.doubt_since(mark);
            self.horizon = self.horizon.min(horizon);
        }
        holds
    }
}

fn collect_into(offers: &mut Offers) -> impl FnMut(&mut OfferSearch, &Bindings, (ActivityId, f64)) -> ControlFlow<()> {
    |_, &with, (activity, suitability)| {
        offers.push(Offer { activity, with, suitability });
        Continue(())
    }
}

/// What it means that nothing will do for the participant at this position.
fn unfilled(id: ActivityId, activity: &Activity, position: usize) -> Reason {
    let is_each = position + activity.each >= activity.participants.len();
    if is_each { Reason::NothingToDo(id) } else { no_match(id, &activity.participants[position]) }
}

fn no_match(id: ActivityId, selector: &Selector) -> Reason {
    match selector.candidates {
        Candidates::OfKind(kind) => Reason::NoneKnown(kind),
        Candidates::Exactly(_) => Reason::Unplaced(id),
    }
}
