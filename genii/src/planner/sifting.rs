//! Which of several drafts are worth carrying on: the quickest, and those that a motivation might yet prefer.

use loci_rules::{Dice, InteractionId, ThingId};
use smallvec::SmallVec;

use super::draft::{Draft, Item};
use super::motivation::taste_for;
use super::plan::{Act, Op};
use super::{Alternatives, Planner};

/// How many alternatives are kept at each choice.
const ALTERNATIVES_MAX: usize = 16;
/// The same for an actor to whom only time matters, when the quickest way has failed.
const FALLBACKS_MAX: usize = 4;

impl Planner<'_> {
    /// Sorts drafts, best first, and keeps the quickest of those that are equivalent.
    ///
    /// None is dropped for its taste so far, unless there are too many: under a mean, what follows can reverse the order.
    #[inline(always)]
    pub(super) fn keep_best(&mut self, drafts: &mut Alternatives) {
        if drafts.len() > 1 {
            self.sift(drafts);
        }
    }

    #[inline(never)]
    fn sift(&mut self, drafts: &mut Alternatives) {
        let count = drafts.len();
        drafts.sort_by_key(|draft| (draft.open, self.arena[*draft].time));
        if self.hasty && !self.temperament.is_particular() {
            drafts.truncate(1);
        } else {
            let mut seen = SmallVec::<[u64; 8]>::new();
            drafts.retain(|draft| {
                seen.push(self.likeness(draft));
                !seen[..seen.len() - 1].contains(&seen[seen.len() - 1])
            });
            drafts.sort_by_cached_key(|draft| std::cmp::Reverse(self.taste(draft).to_bits()));
            drafts.truncate(if self.temperament.is_particular() { ALTERNATIVES_MAX } else { FALLBACKS_MAX });
        }
        self.passed_over |= drafts.len() < count;
    }

    /// How much the actor likes a draft's interactions.
    pub(super) fn taste(&self, draft: &Draft) -> f64 {
        if !self.temperament.has_tastes() {
            return 1.0;
        }
        taste_for(self.temperament, self.interactions(draft).map(|(id, _)| id))
    }

    /// Those that are planned or expected, latest first, each with its target if that is known.
    pub(super) fn interactions(&self, draft: &Draft) -> impl Iterator<Item = (InteractionId, ThingId)> {
        self.arena.entries(draft).filter_map(|entry| match entry {
            Item::Op(Op { act: Act::Do { interaction, cast }, .. }) => Some((*interaction, cast[0])),
            Item::Expected(interaction) => Some((*interaction, ThingId::NONE)),
            Item::Op(_) | Item::Moves { .. } | Item::Pause => None,
        })
    }

    /// Two drafts with the same likeness are equivalent: no motivation can prefer the slower, whatever follows.
    /// They have the same interactions in any order, and where that matters, start with the same.
    fn likeness(&self, draft: &Draft) -> u64 {
        let (mut all, mut first) = (u64::from(draft.open), 0);
        for (id, target) in self.interactions(draft) {
            let dice = self.rules.interaction(id).dice;
            first = dice.with(target.to_value().to_bits()).0;
            // A search that has failed once must also tell apart what the interactions were done to.
            all = all.wrapping_add(if self.hasty { dice.0 } else { first });
        }
        Dice(all).with(if self.temperament.minds_first_step() { first } else { 0 }).0
    }
}
