//! The participants that an interaction could be done with, nearest first.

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

impl<'a> Planner<'a> {
    /// Performs an interaction with each way of filling its empty slots. Given a want and its gap, only the ways that
    /// lessen the gap count.
    pub(super) fn try_bindings(
        &mut self,
        draft: Draft,
        id: InteractionId,
        given: Bindings,
        target_kinds: &[KindId],
        toward: Option<(&Want<'a>, f64)>,
    ) -> Alternatives {
        let rule = self.rules.interaction(id);
        let fits = |thing: ThingId, kinds: &[KindId]| thing.is_none() || kinds.contains(&self.atlas.kind_of(thing));
        let misfit = rule.with.iter().any(|selector| match selector.candidates {
            Candidates::OfKind(kind) => !fits(given[selector.slot], &self.rules.kind(kind).family),
            Candidates::Exactly(_) => false,
        });
        if misfit || toward.is_some() && !fits(given[Slot::FOCUS], target_kinds) {
            return Alternatives::new();
        }
        let mut unknown = Unknown::default();
        let options = self.bind(&draft, id, given, target_kinds, toward.is_some(), &mut unknown);
        let (mut found, mut helpful) = (Alternatives::new(), false);
        for (length, with) in options {
            let soonest = draft.time + self.least_time(length, rule.reach_tiles) + rule.takes.least;
            if self.is_settled(&found, soonest) || found.len() >= ALTERNATIVES_MAX || !self.spend() {
                break;
            }
            if toward.is_none_or(|(want, gap)| self.lessens(draft, id, with, want, gap)) {
                helpful = true;
                found.extend(self.perform(draft, id, with));
            }
        }
        let worth_a_search = unknown.lost || unknown.unbound && self.beliefs.is_stranger();
        if found.is_empty() && worth_a_search && (helpful || unknown.missing.is_some()) && self.persona.taste(id) != 0.0
        {
            let abroad = !self.beliefs.view.kind.knows_home;
            found = self
                .explore(draft, abroad)
                .into_iter()
                .map(|draft| self.arena.add(draft, Entry::Expected(id)))
                .collect();
        }
        match unknown.missing {
            Some(reason) if found.is_empty() => self.fail(reason),
            _ => found,
        }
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

    /// Whether an interaction's effects would lessen a gap, supposing that it could be done.
    fn lessens(&mut self, draft: Draft, id: InteractionId, with: Bindings, want: &Want<'a>, gap: f64) -> bool {
        let mut changes = Changes::new();
        let attempt = Attempt::new(self.rules, &self.beliefs, id, with);
        if attempt.resolve(&self.facts(&draft), &mut changes).is_err() {
            return false;
        }
        let after = self.arena.suppose(self.beliefs, draft, &changes);
        want.gap(&self.facts(&after)).is_none_or(|left| left < gap)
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
