//! The interactions and participants that could serve, and the choice among them.

use loci_lod::Atlas;
use loci_rules::expr::Slot;
use loci_rules::{
    Attempt, Bindings, Candidates, Changes, Duration, Facts, Geography, InteractionId, KindId, Location, Place, Reason,
    ThingId,
};
use smallvec::{SmallVec, smallvec};

use super::wants::Want;
use super::{ALTERNATIVES_MAX, Alternatives, Draft, Entry, Planner};
use crate::beliefs::Things;
use crate::plan::walking_time;

/// How many combinations of participants are looked at for one interaction.
const BINDINGS_MAX: usize = 256;

/// Each thing whose place is known, with the length of the route there, nearest first and then by id.
pub fn nearest_first(
    facts: &impl Facts,
    atlas: &Atlas,
    from: Location,
    things: &[ThingId],
) -> SmallVec<[(u64, ThingId); 8]> {
    let measure = |&thing: &ThingId| {
        let at = facts.location(thing)?;
        let inside = atlas.is_area(thing) && atlas.area_contains(thing, from);
        Some((if inside { 0 } else { atlas.length(from, at).unwrap_or(u64::MAX) }, thing))
    };
    let mut measured: SmallVec<[_; 8]> = things.iter().filter_map(measure).collect();
    measured.sort_unstable();
    measured
}

/// One interaction with all its participants.
#[derive(Clone, Copy)]
struct Opening {
    interaction: InteractionId,
    with: Bindings,
    /// It cannot be done sooner than this.
    least: Duration,
    /// How much of the gap it closes, from 0 to 1.
    share: f64,
}

/// The ways on from one draft.
#[derive(Default)]
pub struct Options {
    openings: SmallVec<[Opening; 4]>,
    /// The interactions for which something that the actor has not found yet might do.
    unexplored: SmallVec<[InteractionId; 4]>,
    /// Some participant has no candidate at all.
    missing: Option<Reason>,
}

impl<'a> Planner<'a> {
    /// Adds each way of filling an interaction's empty slots. Given a want and its gap, only those that lessen it count.
    pub(super) fn gather(
        &mut self,
        draft: Draft,
        id: InteractionId,
        given: Bindings,
        target_kinds: &[KindId],
        toward: Option<(&Want<'a>, f64)>,
        options: &mut Options,
    ) {
        let rule = self.rules.interaction(id);
        let fits = |thing: ThingId, kinds: &[KindId]| thing.is_none() || kinds.contains(&self.atlas.kind_of(thing));
        let misfit = rule.with.iter().any(|selector| match selector.candidates {
            Candidates::OfKind(kind) => !fits(given[selector.slot], &self.rules.kind(kind).family),
            Candidates::Exactly(_) => false,
        });
        if misfit || toward.is_some() && !fits(given[Slot::FOCUS], target_kinds) {
            return;
        }
        let (mut unknown, before) = (Unknown::default(), options.openings.len());
        for (length, with) in self.bind(&draft, id, given, target_kinds, toward.is_some(), &mut unknown) {
            let share = toward.map_or(Some(1.0), |(want, gap)| self.share(draft, id, with, want, gap));
            let least = self.least_time(length, rule.reach_tiles) + rule.takes.least;
            options.openings.extend(share.map(|share| Opening { interaction: id, with, least, share }));
        }
        let could_serve = options.openings.len() > before || unknown.missing.is_some();
        if could_serve
            && (unknown.lost || unknown.unbound && self.beliefs.is_stranger())
            && self.persona.taste(id) != 0.0
        {
            options.unexplored.push(id);
        }
        options.missing = options.missing.or(unknown.missing);
    }

    /// Tries the options, the most promising first. What counts is the time that one takes for its share of the gap.
    pub(super) fn choose(
        &mut self,
        draft: Draft,
        Options { mut openings, mut unexplored, missing }: Options,
    ) -> Alternatives {
        let promise = |opening: &Opening| (opening.least.0 + 1) as f64 / opening.share;
        openings.sort_by(|a, b| promise(a).total_cmp(&promise(b)));
        let (mut found, deadline, failure) = (Alternatives::new(), self.deadline, self.failure);
        let mut best_rate = f64::INFINITY;
        for (position, opening) in openings.iter().enumerate() {
            let served = |earlier: &&Opening| {
                earlier.interaction == opening.interaction && !unexplored.contains(&earlier.interaction)
            };
            if promise(opening) >= best_rate
                || openings[..position].iter().filter(served).count() >= ALTERNATIVES_MAX
                    && found.len() >= ALTERNATIVES_MAX
            {
                self.passed_over = true;
                continue;
            }
            self.deadline = deadline.min(draft.time + Duration((best_rate * opening.share) as i64));
            let ways = if draft.time + opening.least < self.deadline {
                self.perform(draft, opening.interaction, opening.with)
            } else {
                Alternatives::new()
            };
            if !ways.is_empty() {
                unexplored.retain(|id| *id != opening.interaction);
            }
            if let Some(way) = ways.first().filter(|way| self.hasty && !way.open) {
                self.passed_over |= !found.is_empty();
                found.clear();
                best_rate = (way.time - draft.time).0 as f64 / opening.share;
            }
            found.extend(ways);
        }
        self.deadline = deadline;
        if !unexplored.is_empty() && best_rate.is_infinite() {
            for searching in self.explore(draft, !self.beliefs.view.kind.knows_home) {
                found.extend(unexplored.iter().map(|&id| self.arena.add(searching, Entry::Expected(id))));
            }
        }
        match missing {
            _ if !found.is_empty() => self.failure = failure,
            Some(reason) => return self.fail(reason),
            None => {}
        }
        found
    }

    /// A bound that no route can beat: walking may be slower than a path's fixed time, or faster.
    fn least_time(&self, length: u64, reach: u32) -> Duration {
        let length = length.saturating_sub(u64::from(reach) * 1414).min(u32::MAX.into());
        walking_time(length as u32, self.beliefs.view.kind.tiles_a_second.max(1.0))
    }

    /// The complete bindings, each with the length of the route to its target.
    fn bind(
        &mut self,
        draft: &Draft,
        id: InteractionId,
        given: Bindings,
        target_kinds: &[KindId],
        self_too: bool,
        unknown: &mut Unknown,
    ) -> SmallVec<[(u64, Bindings); 2]> {
        let (facts, actor) = (self.facts(draft), self.actor());
        let mut known = |kinds: &[KindId], self_too: bool, missing: Reason| {
            let mut things: Things = self.beliefs.known(kinds);
            things.retain(|&mut thing| self_too || thing != actor);
            let near = nearest_first(&facts, self.atlas, draft.here, &things);
            unknown.unbound = true;
            unknown.lost |=
                near.len() < things.len() && things.iter().any(|&thing| facts.place(thing) == Place::Unknown);
            unknown.missing = unknown.missing.or(near.is_empty().then_some(missing));
            near
        };
        let mut options: SmallVec<[(u64, Bindings); 2]> = match given[Slot::FOCUS].some() {
            Some(_) => smallvec![(0, given)],
            None => {
                let targets = known(target_kinds, self_too, Reason::NoTarget(id)).into_iter();
                targets.map(|(length, target)| (length, given.and(Slot::FOCUS, target))).collect()
            }
        };
        for selector in &self.rules.interaction(id).with {
            let slot = selector.slot;
            match &selector.candidates {
                Candidates::Exactly(expr) => options.retain(|(_, with)| {
                    let wanted = std::mem::replace(&mut with[slot], ThingId::NONE);
                    with[slot] = expr.thing(&facts, with);
                    !with[slot].is_none() && (wanted.is_none() || wanted == with[slot])
                }),
                Candidates::OfKind(_) if !given[slot].is_none() => {}
                Candidates::OfKind(kind) => {
                    let things = known(&self.rules.kind(*kind).family, false, Reason::NoneKnown(*kind));
                    let extend = |&(length, with): &(u64, Bindings)| {
                        let free = things.iter().filter(move |(_, thing)| !with.includes(*thing));
                        free.map(move |&(_, thing)| (length, with.and(slot, thing)))
                    };
                    options = options.iter().flat_map(extend).take(BINDINGS_MAX).collect();
                }
            }
        }
        options
    }

    /// How much of a gap an interaction's effects would close, supposing that it could be done. `None` if nothing.
    fn share(&mut self, draft: Draft, id: InteractionId, with: Bindings, want: &Want<'a>, gap: f64) -> Option<f64> {
        let mut changes = Changes::new();
        self.spend().then_some(())?;
        Attempt::new(self.rules, &self.beliefs, id, with).resolve(&self.facts(&draft), &mut changes).ok()?;
        let after = self.arena.suppose(self.beliefs, draft, &changes);
        match want.gap(&self.facts(&after)) {
            None => Some(1.0),
            Some(left) => (left < gap).then_some(1.0 - left / gap).filter(|share| *share > 0.0),
        }
    }
}

/// What binding the participants showed the actor not to know.
#[derive(Default)]
struct Unknown {
    /// Some participant was left to be chosen, so one not yet seen might do.
    unbound: bool,
    /// A candidate is not where it was.
    lost: bool,
    /// Some participant has no candidate at all.
    missing: Option<Reason>,
}
