//! Full loads. Before walking to an interaction that it will have to repeat, an actor takes along the goods for as many
//! as it can, or makes as much room as it can for what it is to fetch.

use loci_rules::expr::Slot;
use loci_rules::{
    Attempt, Bindings, Change, Changes, Duration, Effect, Expr, Facts, GoodId, InteractionId, Key, KindId, Need,
    Reserve,
};

use super::circles::Guard;
use super::draft::{Draft, Item};
use super::options::{Opening, Toward};
use super::plan::Act;
use super::wants::Want;
use super::{Alternatives, PLAN_WORK_MAX, Planner, only};
use crate::beliefs::Breadth;

/// After this many steps of loading, the plan is carried out so far and then continued.
const STEPS_MAX: usize = 64;
/// A load is no more than can be got together in this long, or nothing might ever arrive. The second is for an actor
/// that could hold any amount.
const LOADING_MAX: [Duration; 2] = [Duration(8 * Duration::HOUR.0), Duration::HOUR];
/// To complete its last load, an actor goes this many times as far as to the destination, since that spares it a trip.
const LAST_LOAD_RANGE: i64 = 3;

impl<'a> Planner<'a> {
    /// How often an opening will be needed, for the innermost want and for the times that it is going to be wanted again.
    pub(super) fn times_needed(&mut self, draft: Draft, opening: Opening) -> u64 {
        let Some(&Guard { want, times: times @ 2.., .. }) = self.guards.last() else { return opening.times };
        let want = want.times(times, &self.facts(&draft));
        let toward = want.gap(&self.facts(&draft)).map(|gap| Toward::of(&want, gap));
        let in_bulk = toward.and_then(|toward| self.opening(draft, opening.interaction, opening.with, toward));
        in_bulk.unwrap_or(opening).times
    }

    /// How often a `do` step will be needed, if its goal wants a store at some level.
    #[inline(never)]
    pub(super) fn rounds_needed(&mut self, draft: Draft, id: InteractionId, with: Bindings) -> u64 {
        let want = self.arena.stocking.first().and_then(|&goal| Want::for_a_store(self.rules.goal(goal), self.actor()));
        let Some((want, gap)) = want.and_then(|want| Some((want, want.gap(&self.facts(&draft))?))) else { return 1 };
        self.opening(draft, id, with, Toward::of(&want, gap)).map_or(1, |opening| opening.times)
    }

    /// Whether the actor has an interaction that does nothing but take a good up.
    pub(super) fn can_load(&self, good: GoodId) -> bool {
        self.rules.writers_of(Key::Stock(good)).iter().any(|writer| {
            let effects = &self.rules.interaction(writer.interaction).then[..];
            matches!(effects, [Effect::Goods { from: Some(_), to: Some(Expr::Participant(Slot::ACTOR)), .. }])
                && self.beliefs.view.kind.performs(writer.interaction)
        })
    }

    /// Fetches something first, for an opening that hands over whatever the actor has.
    pub(super) fn perform_opening(&mut self, draft: Draft, opening: Opening, times: u64) -> Alternatives {
        let Opening { interaction, with, hands_over, .. } = opening;
        let Some(good) = hands_over else { return self.perform(draft, interaction, with, times) };
        self.performing += 1;
        let laden = self.pursue(draft, Want::Goods { holder: self.actor(), good, amount: 1 }, 1);
        self.performing -= 1;
        let go_on = |laden: Draft| if laden.open { only(laden) } else { self.perform(laden, interaction, with, times) };
        laden.into_iter().flat_map(go_on).collect()
    }

    /// Whether a draft ends in a delivery of a sort that somebody else can make too.
    pub(super) fn is_shared_haul(&self, draft: &Draft) -> bool {
        let Some((id, _)) = self.interactions(draft).next() else { return false };
        let carriers = (0..self.rules.kinds.len()).map(KindId::at).filter(|&kind| self.rules.kind(kind).performs(id));
        matches!(
            self.rules.interaction(id).then[..],
            [Effect::Goods { from: Some(Expr::Participant(Slot::ACTOR)), to: Some(_), .. }]
        ) && self
            .beliefs
            .known(&carriers.collect::<Vec<_>>(), Breadth::All)
            .iter()
            .any(|&carrier| carrier != self.actor())
    }

    /// Prepares for making `changes` this many `times`, at the end of a walk `there`.
    /// What others are bringing already is not fetched again.
    #[inline(never)]
    pub(super) fn load_up(
        &mut self,
        start: Draft,
        (attempt, changes): (&Attempt, &[Change]),
        times: u64,
        there: Draft,
    ) -> Draft {
        let (holder, kind, failure, mut draft) = (self.actor(), self.beliefs.view.kind, self.failure, start);
        // One trip is claimed at a time, or the first of several carriers would leave the others nothing to do.
        if self.interactions(&start).any(|done| done == (attempt.id, attempt.target())) {
            draft = self.arena.add(draft, Item::Pause);
        }
        let needs = Need::of(changes);
        let on_their_way =
            |need: &Need| self.beliefs.reserved(need.holder, Reserve::Room(need.good)).checked_div(need.room());
        let times = times.saturating_sub(needs.iter().filter_map(on_their_way).max().unwrap_or(0));
        for need @ Need { good, taken, given, .. } in needs.into_iter().filter(|it| it.holder == holder) {
            let each = match taken > given {
                true => Want::Goods { holder, good, amount: taken - given },
                false if kind.is_limited(good) => Want::Room { holder, good, amount: need.room() },
                false => continue,
            };
            let want = each.times(times, &self.facts(&draft));
            if !draft.open && self.enter(Guard::firm(want)) {
                let patience = LOADING_MAX[usize::from(!kind.is_limited(good))];
                // While more trips are to come, a far source can wait for one of those.
                let is_last = matches!(want, Want::Goods { amount, .. } if amount / (taken - given) >= times);
                let range = Duration(self.arena.time_since(start, there).0 * if is_last { LAST_LOAD_RANGE } else { 1 });
                draft = self.load(draft, &want, attempt, [range, patience]);
                self.leave();
            }
        }
        self.failure = failure;
        draft
    }

    /// Goes as far toward a want as is worth it: each source must be within a walk of `range`.
    fn load(&mut self, start: Draft, want: &Want<'a>, attempt: &Attempt, [range, patience]: [Duration; 2]) -> Draft {
        let (Want::Goods { amount, .. } | Want::Room { amount, .. }) = *want else { return start };
        let (mut draft, liking) = (start, self.taste(&start).min(1.0));
        for step in 0.. {
            let Some(gap) = want.gap(&self.facts(&draft)) else { break };
            if step == STEPS_MAX || self.work > PLAN_WORK_MAX / 2 {
                return if self.arena[draft].acted { draft.opened() } else { draft };
            }
            let ways = self.approach(draft, want, gap);
            let is_worth_it = |next: &&Draft| {
                let (ops, facts) = (|| self.arena.pieces_since(draft, **next), self.facts(next));
                let walking = ops().filter(|op| op.act.is_none()).fold(Duration::ZERO, |sum, op| sum + op.takes);
                let left = want.gap(&facts).unwrap_or(0.0);
                let whole_load =
                    (amount as f64 - left) / (gap - left) * (self.arena.time_since(draft, **next).0 - walking.0) as f64;
                let is_disliked = |act: &Act| matches!(*act, Act::Do { interaction, .. } if self.temperament.taste(interaction) < liking);
                !next.open
                    && left < gap
                    && walking < range
                    && whole_load <= patience.0 as f64
                    && !ops().filter_map(|op| op.act).any(is_disliked)
                    && attempt.check(&facts, &mut Changes::new()).is_ok()
            };
            let Some(&next) = ways.iter().find(is_worth_it) else { break };
            draft = next;
        }
        draft
    }
}
