//! The interactions and participants that could serve, and the choice among them.

use loci_lod::Atlas;
use loci_lod::grid::DIAGONAL;
use loci_rules::expr::Slot;
use loci_rules::facts::Things;
use loci_rules::{
    Attempt, Bindings, Candidates, Change, Changes, Duration, Facts, Geography, GoodId, InteractionId, KindId,
    Location, Place, Reason, Short, ThingId,
};
use smallvec::SmallVec;

use super::draft::{Draft, Item};
use super::plan::walking_time;
use super::wants::Want;
use super::{Alternatives, Planner};
use crate::beliefs::Breadth;

/// How many combinations of participants are looked at for one interaction.
const BINDINGS_MAX: usize = 4096;
/// How many of one interaction's combinations are carried on as alternatives, once they have been found to work.
const BINDINGS_KEPT: usize = 3;
/// An opportunist also considers a way that is up to this many times slower, if its target is in range or the choice is
/// among no more than `FEW_OPENINGS`.
const OPPORTUNIST_PATIENCE: f64 = 4.0;
const FEW_OPENINGS: usize = 3;
const OPENINGS_USUAL: usize = 6;
/// However old the belief about where a thing is, it counts for this much of a fresh one.
const CONFIDENCE_FLOOR: f64 = 0.25;

/// Each thing whose place is known, with the length of the route there, nearest first and then by id.
#[inline]
pub fn nearest_first(
    facts: &impl Facts,
    atlas: &Atlas,
    from: Location,
    things: &[ThingId],
) -> SmallVec<[(u64, ThingId); 8]> {
    let mut measured = SmallVec::with_capacity(things.len());
    things.iter().filter_map(|&thing| Some((length_to(facts, atlas, from, thing)?, thing))).push_onto(&mut measured);
    measured.sort_unstable();
    measured
}

#[inline(always)]
fn length_to(facts: &impl Facts, atlas: &Atlas, from: Location, thing: ThingId) -> Option<u64> {
    let at = facts.location(thing)?;
    let inside = atlas.is_area(thing) && atlas.area_contains(thing, from);
    Some(if inside { 0 } else { atlas.length(from, at).unwrap_or(u64::MAX) })
}

/// One interaction with all its participants.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Opening {
    pub interaction: InteractionId,
    pub with: Bindings,
    /// How much of the gap it closes, from 0 to 1.
    share: f64,
    /// How many like it would close the gap.
    pub(super) times: u64,
    /// It hands over as much of this as the actor has, and so does nothing until the actor has some.
    pub(super) hands_over: Option<GoodId>,
    /// It may only lead to what is wanted.
    pub(super) hopes: bool,
}

/// The ways on from one draft.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Options {
    pub openings: SmallVec<[Opening; 2]>,
    /// The interactions for which something that the actor has not found yet might do.
    pub unexplored: SmallVec<[InteractionId; 4]>,
    /// Some participant has no candidate at all.
    missing: Option<Reason>,
    /// An interaction that would make one.
    pub(super) maker: Option<InteractionId>,
    /// Some combinations of participants were beyond the budget.
    is_cut: bool,
}

/// What binding the participants showed the actor not to know.
#[derive(Default)]
struct Unknown {
    /// Multitudes are to be cut short, and whether any was.
    shortlists: bool,
    left_out: bool,
    /// Some participant was left to be chosen, so one not yet seen might do.
    unbound: bool,
    /// A candidate is not where it was.
    lost: bool,
    /// Some participant has no candidate at all.
    missing: Option<Reason>,
    maker: Option<InteractionId>,
    /// There were more than `BINDINGS_MAX` combinations.
    is_cut: bool,
}

/// A want that is being worked toward.
#[derive(Clone, Copy)]
pub struct Toward<'w> {
    pub want: &'w Want<'w>,
    pub gap: f64,
    /// The holder that the want names, which is a candidate wherever it is.
    pub named: ThingId,
    /// The interaction puts a thing in its target, which gets it into that holder only if the target is in there.
    pub is_into_named: bool,
    /// What may only lead to it counts too.
    pub hopes: bool,
}

impl<'w> Toward<'w> {
    pub fn of(want: &'w Want<'w>, gap: f64) -> Self {
        Self { want, gap, named: ThingId::NONE, is_into_named: false, hopes: false }
    }
}

/// An opening as it looks from where the actor would stand.
struct Ranked {
    opening: Opening,
    /// It cannot be done sooner than this.
    least: Duration,
    /// Its share of the gap, less for the doubt about where its target is.
    worth: f64,
    /// The routes to its target, and to its further participants.
    length: u64,
    to_others: u64,
}

impl Ranked {
    fn promise(&self) -> f64 {
        (self.least.0 + 1) as f64 / self.worth
    }
}

impl Planner<'_> {
    /// Adds each way of filling an interaction's empty slots. Toward a want, only those that lessen its gap count.
    pub(crate) fn gather(
        &mut self,
        draft: Draft,
        id: InteractionId,
        given: Bindings,
        target_kinds: &[KindId],
        toward: Option<Toward>,
        options: &mut Options,
    ) {
        let fits = |thing: ThingId, kinds: &[KindId]| thing.is_none() || kinds.contains(&self.beliefs.kind_of(thing));
        let misfit = self.rules.interaction(id).with.iter().any(|selector| match selector.candidates {
            Candidates::OfKind(kind) => !fits(given[selector.slot], &self.rules.kind(kind).family),
            // One that the actor alone decides need not wait for the others.
            Candidates::Exactly(ref expr) => {
                !given[selector.slot].is_none()
                    && expr.is_of_actor_alone()
                    && expr.thing(&self.facts(&draft), &given) != given[selector.slot]
            }
        });
        if misfit || toward.is_some() && !fits(given[Slot::FOCUS], target_kinds) {
            return;
        }
        let (mut unknown, before) = (Unknown::default(), options.openings.len());
        // One of the nearest few of a multitude will do, if it needs nothing done first.
        for shortlists in [self.shortlists, false] {
            unknown = Unknown { shortlists, ..Unknown::default() };
            options.openings.truncate(before);
            let bindings = self.bind(&draft, id, given, target_kinds, toward, &mut unknown);
            self.add_openings(draft, id, &bindings, toward, options);
            if !unknown.left_out || options.openings[before..].iter().any(|&it| self.is_ready(&draft, it)) {
                break;
            }
        }
        self.left_out |= unknown.left_out;
        options.is_cut |= unknown.is_cut && unknown.missing.is_none();
        let could_serve = options.openings.len() > before || unknown.missing.is_some();
        if could_serve
            && (unknown.lost || unknown.unbound && self.beliefs.is_stranger())
            && self.temperament.taste(id) != 0.0
        {
            options.unexplored.push(id);
        }
        (options.missing, options.maker) = (options.missing.or(unknown.missing), options.maker.or(unknown.maker));
    }

    #[inline(always)]
    fn add_openings(
        &mut self,
        draft: Draft,
        id: InteractionId,
        bindings: &[Bindings],
        toward: Option<Toward>,
        options: &mut Options,
    ) {
        // Sources that give as much as each other, such as all the wells, need to be tried out only once.
        let stock = toward.and_then(|toward| toward.want.of_one_stock(&self.facts(&draft)));
        let holder = stock.map(|(holder, _)| holder).filter(|_| self.rules.interaction(id).treats_targets_alike);
        let mut tried: Option<(Bindings, Option<Opening>)> = None;
        for &with in bindings {
            let whole = Opening { interaction: id, with, share: 1.0, times: 1, hands_over: None, hopes: false };
            let (target, others) = (with[Slot::FOCUS], with.and(Slot::FOCUS, ThingId::NONE));
            let is_mere_source = holder.is_some_and(|holder| holder != target && !others.includes(target));
            let opening = match tried.filter(|(earlier, _)| is_mere_source && *earlier == others) {
                Some((_, opening)) => opening.filter(|_| self.spend()).map(|opening| Opening { with, ..opening }),
                None => toward.map_or(Some(whole), |toward| self.opening(draft, id, with, toward)),
            };
            tried = is_mere_source.then_some((others, opening)).or(tried);
            if let Some(opening) = opening {
                // Most have one or two, and those with more have many.
                if options.openings.len() == options.openings.inline_size() {
                    options.openings.reserve(OPENINGS_USUAL);
                }
                options.openings.push(opening);
            }
        }
    }

    /// Tries the options, the most promising first. What counts is the time that one takes for its share of the gap.
    ///
    /// Where no motivation has a say, only the quickest is kept, and it bounds the search for the rest.
    #[inline]
    pub(super) fn choose(&mut self, draft: Draft, options: &Options) -> Alternatives {
        let found = self.choose_among(draft, options);
        // What is wrong with those that were tried need not be so with the rest.
        if options.is_cut && found.is_empty() {
            self.failure = Some(Reason::OutOfBudget);
        }
        match options.maker {
            Some(maker) if found.is_empty() => self.make_what_is_lacking(draft, maker),
            _ => found,
        }
    }

    fn choose_among(&mut self, draft: Draft, options: &Options) -> Alternatives {
        if let ([opening], []) = (&options.openings[..], &options.unexplored[..]) {
            return self.take_the_only(draft, *opening, options.missing);
        }
        self.compare(draft, options)
    }

    #[inline(never)]
    fn compare(&mut self, draft: Draft, options: &Options) -> Alternatives {
        let (openings, unexplored, missing) = (&options.openings, &options.unexplored, options.missing);
        let temperament = self.temperament;
        let of_taste =
            |id: InteractionId| self.persona.matters_of_taste.get(id.index()).is_some_and(|&matters| matters);
        let mut all = openings.iter().map(|opening| opening.interaction).chain(unexplored.iter().copied());
        let by_taste = temperament.has_tastes() && all.any(of_taste);
        let by_time =
            self.hasty && !by_taste && (self.arena[draft].acted || temperament.quirks().revaluation.is_none());
        let mut ranked: SmallVec<[Ranked; 2]> =
            openings.iter().map(|&opening| self.rank(&draft, opening, openings.len() > 1)).collect();
        ranked.sort_by(|a, b| a.promise().total_cmp(&b.promise()).then(a.to_others.cmp(&b.to_others)));
        let (mut found, mut tempting) = (Alternatives::new(), Alternatives::new());
        let (deadline, failure, mut rivalry) = (self.deadline, self.failure, None);
        let (mut best_rate, mut worked) = (f64::INFINITY, SmallVec::<[InteractionId; 8]>::new());
        let mut any_was_ready = false;
        for ranked in &ranked {
            let interaction = ranked.opening.interaction;
            let is_handy = openings.len() <= FEW_OPENINGS || (ranked.length as f64) < temperament.opportunism * 1000.0;
            let may_tempt = by_time && temperament.opportunism > 1.0 && !self.arena[draft].acted && is_handy;
            let to_beat = if may_tempt { best_rate * OPPORTUNIST_PATIENCE } else { best_rate };
            let is_enough = worked.iter().filter(|&&id| id == interaction).count() >= BINDINGS_KEPT;
            if ranked.promise() >= to_beat || is_enough && (any_was_ready || !self.is_ready(&draft, ranked.opening)) {
                self.passed_over = true;
                continue;
            }
            self.deadline = deadline.min(self.arena[draft].time + Duration((to_beat * ranked.worth) as i64));
            let ways = if self.arena[draft].time + ranked.least < self.deadline {
                self.take(draft, ranked.opening)
            } else {
                Alternatives::new()
            };
            worked.extend((!ways.is_empty()).then_some(interaction));
            // The nearest may all have worked only by way of one that needs nothing done first.
            any_was_ready |=
                openings.len() > BINDINGS_KEPT && !ways.is_empty() && self.is_ready(&draft, ranked.opening);
            // That somebody got to the nearest first says less than what is wrong with the others.
            if failure.is_none()
                && let Some(beaten) =
                    self.failure.take_if(|why| why.lost_to_another().is_some_and(|it| ranked.opening.with.includes(it)))
            {
                rivalry.get_or_insert(beaten);
            }
            let quickest = ways
                .iter()
                .filter(|way| by_time && !way.open)
                .map(|way| self.arena.time_since(draft, *way).0 as f64 / ranked.worth);
            if let Some(rate) = quickest.reduce(f64::min).filter(|&rate| rate < best_rate) {
                self.passed_over |= !found.is_empty();
                found.clear();
                best_rate = rate;
            }
            ways.iter().copied().push_onto(if may_tempt { &mut tempting } else { &mut found });
        }
        (self.deadline, self.failure) = (deadline, self.failure.or(rivalry));
        tempting.iter().copied().push_onto(&mut found);
        let unexplored: SmallVec<[_; 4]> = unexplored.iter().copied().filter(|id| !worked.contains(id)).short();
        if !unexplored.is_empty() && best_rate.is_infinite() {
            for searching in self.explore(draft, !self.beliefs.view.kind.knows_home) {
                found.extend(unexplored.iter().map(|&id| self.arena.add(searching, Item::Expected(id))));
            }
        }
        self.close_choice(found, failure, missing)
    }

    /// With nothing to compare it with, an opening needs no ranking.
    fn take_the_only(&mut self, draft: Draft, opening: Opening, missing: Option<Reason>) -> Alternatives {
        let failure = self.failure;
        let is_in_time =
            self.arena[draft].time + self.rules.interaction(opening.interaction).takes.least < self.deadline;
        let found = if is_in_time { self.take(draft, opening) } else { Alternatives::new() };
        self.close_choice(found, failure, missing)
    }

    /// A choice that has found a way puts back the `failure` from before it, since its own no longer matter.
    #[inline(always)]
    fn close_choice(&mut self, found: Alternatives, failure: Option<Reason>, missing: Option<Reason>) -> Alternatives {
        match missing {
            _ if !found.is_empty() => self.failure = failure,
            Some(reason) => return self.fail(reason),
            None => {}
        }
        found
    }

    fn is_ready(&self, draft: &Draft, Opening { interaction, with, .. }: Opening) -> bool {
        Attempt::new(self.rules, &self.beliefs, interaction, with)
            .check(&self.facts(draft), &mut Changes::new())
            .is_ok()
    }

    fn rank(&self, draft: &Draft, opening: Opening, has_rivals: bool) -> Ranked {
        let (rule, facts) = (self.rules.interaction(opening.interaction), self.facts(draft));
        let cast = opening.with.cast(rule.with.len());
        let length = |&thing: &ThingId| {
            has_rivals.then(|| length_to(&facts, self.atlas, facts.prospect.here, thing)).flatten().unwrap_or(0)
        };
        // No route can beat this: a walk may be slower than a path's fixed time, or faster.
        let to_target = length(&cast[0]);
        let walk = to_target.saturating_sub(u64::from(rule.reach.most) * u64::from(DIAGONAL)).min(u32::MAX.into());
        let least = walking_time(walk as u32, self.beliefs.view.kind.tiles_a_second.max(1.0)) + rule.takes.least;
        let confidence = if has_rivals { self.beliefs.confidence_in_place(cast[0]).max(CONFIDENCE_FLOOR) } else { 1.0 };
        Ranked {
            opening,
            least,
            worth: opening.share * confidence,
            length: to_target,
            to_others: cast[1..].iter().map(length).fold(0, u64::saturating_add),
        }
    }

    /// The complete bindings. Working toward a want, the actor itself and the thing that is `named` may be the target.
    fn bind(
        &mut self,
        draft: &Draft,
        id: InteractionId,
        given: Bindings,
        target_kinds: &[KindId],
        toward: Option<Toward>,
        unknown: &mut Unknown,
    ) -> SmallVec<[Bindings; 2]> {
        let (facts, actor, named) = (self.facts(draft), self.actor(), toward.map(|toward| toward.named));
        let into = toward.filter(|toward| toward.is_into_named).and_then(|toward| toward.named.some());
        let mut known = |kinds: &[KindId], self_too: bool, missing: Reason| {
            let breadth =
                if unknown.shortlists { self.beliefs.first_breadth(kinds, facts.prospect.here) } else { Breadth::All };
            let mut things: Things = self.beliefs.known(kinds, breadth);
            unknown.left_out |= breadth != Breadth::All;
            things.extend(
                named
                    .and_then(ThingId::some)
                    .filter(|named| kinds.contains(&self.beliefs.kind_of(*named)) && !things.contains(named)),
            );
            things.retain(|&mut thing| {
                let place = facts.place(thing);
                unknown.lost |= place == Place::Unknown;
                (self_too || thing != actor) && (matches!(place, Place::At(_)) || facts.location(thing).is_some())
            });
            unknown.unbound = true;
            if things.is_empty() && unknown.missing.is_none() {
                (unknown.missing, unknown.maker) = (Some(missing), self.spawner_of(kinds));
            } else if !self.rules.spawnings.is_empty() && things.iter().all(|&thing| self.is_anothers(&facts, thing)) {
                unknown.maker = unknown.maker.or_else(|| self.spawner_of(kinds));
            }
            things
        };
        let mut options: SmallVec<[Bindings; 2]> = match given[Slot::FOCUS].some() {
            Some(_) => std::iter::once(given).short(),
            None => known(target_kinds, named.is_some(), Reason::NoTarget(id))
                .iter()
                .filter(|&&target| into.is_none_or(|holder| target == holder || facts.has(holder, target)))
                .map(|&target| given.and(Slot::FOCUS, target))
                .collect(),
        };
        for selector in &self.rules.interaction(id).with {
            let slot = selector.slot;
            match &selector.candidates {
                Candidates::Exactly(expr) => options.retain(|with| {
                    let wanted = std::mem::replace(&mut with[slot], ThingId::NONE);
                    with[slot] = expr.thing(&facts, with);
                    !with[slot].is_none() && (wanted.is_none() || wanted == with[slot])
                }),
                Candidates::OfKind(_) if !given[slot].is_none() => {}
                Candidates::OfKind(kind) => {
                    let mut things = known(&self.rules.kind(*kind).family, false, Reason::NoneKnown(*kind));
                    things.sort_by_key(|&thing| !facts.has(actor, thing));
                    let extend = |&thing: &ThingId| {
                        options.iter().filter(move |with| !with.includes(thing)).map(move |with| with.and(slot, thing))
                    };
                    options = things.iter().flat_map(extend).take(BINDINGS_MAX + 1).collect();
                    if options.len() > BINDINGS_MAX {
                        options.pop();
                        unknown.is_cut = true;
                    }
                }
            }
        }
        options
    }

    /// An interaction, with how much of a gap its effects would close if it could be done. `None` if nothing.
    pub(super) fn opening(
        &mut self,
        draft: Draft,
        id: InteractionId,
        with: Bindings,
        Toward { want, gap, hopes, .. }: Toward,
    ) -> Option<Opening> {
        let mut changes = Changes::new();
        self.spend().then_some(())?;
        let attempt = Attempt::new(self.rules, &self.beliefs, id, with);
        if hopes {
            let opening = Opening { interaction: id, with, share: 1.0, times: 1, hands_over: None, hopes };
            return self.may_lead_to(draft, &attempt, want, gap).then_some(opening);
        }
        attempt.resolve(&self.facts(&draft), &mut changes).ok()?;
        let hands_over = changes.iter().find_map(|change| match *change {
            Change::Goods { amount: 0, good, from, .. } if from == self.actor() => Some(good),
            _ => None,
        });
        // Making goods only to hand them over is too long a way round, unless that is the very aim.
        let is_for = |good| self.performing == 0 && want.counts(good) || self.can_load(good);
        let hands_over =
            hands_over.filter(|&good| self.facts(&draft).stock(self.actor(), good) == Some(0) && is_for(good));
        if let Some(good) = hands_over {
            let one = Change::Goods { amount: 1, good, from: ThingId::NONE, to: self.actor() };
            let laden = self.arena.suppose(self.beliefs, draft, &[one]);
            let unladen = std::mem::take(&mut changes);
            attempt.resolve(&self.facts(&laden), &mut changes).ok()?;
            // It may be worth doing with empty hands, for the rest of what it does.
            if let Some(opening) = self.gain(draft, &unladen, (id, with), want, gap) {
                return Some(opening);
            }
        }
        self.gain(draft, &changes, (id, with), want, gap).map(|opening| Opening { hands_over, ..opening })
    }

    fn gain(
        &mut self,
        draft: Draft,
        changes: &[Change],
        (id, with): (InteractionId, Bindings),
        want: &Want,
        gap: f64,
    ) -> Option<Opening> {
        let after = self.arena.suppose(self.beliefs, draft, changes);
        let (share, times) = match want.gap(&self.facts(&after)) {
            None => (1.0, 1),
            Some(left) if left < gap => (1.0 - left / gap, want.steps(gap, left)),
            Some(_) => return None,
        };
        (share > 0.0).then_some(Opening { interaction: id, with, share, times, hands_over: None, hopes: false })
    }
}
