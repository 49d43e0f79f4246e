//! Wants about what there is, and steps that may only lead to a want: making a thing that has then to be fetched, and
//! trying one's luck. A plan ends with such a step, and goes on by how it has turned out.

use loci_rules::expr::{Comparison, Slot};
use loci_rules::{
    Attempt, Bindings, Birth, Change, Changes, Expr, Facts, InteractionId, KindId, Luck, Maker, Place, Reserve, ThingId,
};
use smallvec::SmallVec;

use super::draft::Draft;
use super::options::{Options, Toward};
use super::wants::Want;
use super::{Alternatives, Planner};

/// How many things in a row may be made only so that the next can be.
const MAKINGS_MAX: u8 = 3;

/// The interactions that have been looked at for one want, with the participants that were given.
pub type Tried = SmallVec<[(InteractionId, Bindings); 4]>;

/// Whether a want is for more things of a kind or for fewer, if that is plain.
fn wants_more(expr: &Expr, value: bool) -> Option<bool> {
    let (operator, pair) = match expr {
        Expr::Is(..) => return Some(value),
        Expr::Compare(operator, pair) => (operator, pair),
        _ => return None,
    };
    match (operator, &**pair) {
        (Comparison::Greater | Comparison::AtLeast, [Expr::Count(_), Expr::Constant(_)]) => Some(value),
        (Comparison::Less | Comparison::AtMost, [Expr::Count(_), Expr::Constant(_)]) => Some(!value),
        _ => None,
    }
}

impl<'a> Planner<'a> {
    /// Adds the interactions that spawn, transform or remove what a want counts or asks the kind of.
    #[inline(never)]
    pub(super) fn gather_makers(&mut self, draft: Draft, toward: Toward, tried: &mut Tried, options: &mut Options) {
        let &Want::Stated { expr, with: ref given, value } = toward.want else { return };
        let (rules, more, mut nodes) = (self.rules, wants_more(expr, value), Vec::new());
        expr.walk(&mut |node| nodes.push(node));
        for (node, maker) in nodes.into_iter().flat_map(|node| rules.makers_for(node).map(move |maker| (node, maker))) {
            let mut with = Bindings::new(self.actor(), ThingId::NONE);
            if let (Expr::Is(thing, _), Some(slot)) = (node, maker.subject.filter(|&slot| slot != Slot::ACTOR)) {
                with[slot] = thing.thing(&self.facts(&draft), given);
            }
            let (id, adds) = (maker.interaction, maker.adds_to(rules.kinds_asked_for(node)));
            if more.is_none_or(|more| more == adds) && self.beliefs.can_perform(id) && !tried.contains(&(id, with)) {
                tried.push((id, with));
                self.gather(draft, id, with, &rules.interaction(id).targets, Some(toward), options);
            }
        }
    }

    /// An interaction of the actor's that spawns a thing of these kinds.
    #[inline]
    pub(super) fn spawner_of(&self, kinds: &[KindId]) -> Option<InteractionId> {
        let spawns = |maker: &&Maker| {
            maker.subject.is_none()
                && maker.makes.is_some_and(|kind| kinds.contains(&kind) && self.rules.spawnings.contains(&kind))
        };
        self.rules.makers.iter().filter(spawns).map(|maker| maker.interaction).find(|&id| self.beliefs.can_perform(id))
    }

    /// Whether somebody else holds a thing, or has claimed it.
    pub(super) fn is_anothers(&self, facts: &impl Facts, thing: ThingId) -> bool {
        matches!(facts.place(thing), Place::In(holder) if holder != self.actor() && facts.is_actor(holder))
            || facts.reserved(thing, Reserve::Whole) > 0
    }

    /// For an interaction that has no participant to be had. One that appeared out of sight would be made again and again.
    #[inline(never)]
    pub(super) fn make_what_is_lacking(&mut self, draft: Draft, maker: InteractionId) -> Alternatives {
        if self.making >= MAKINGS_MAX {
            return Alternatives::new();
        }
        let (mut options, with) = (Options::default(), Bindings::new(self.actor(), ThingId::NONE));
        self.gather(draft, maker, with, &self.rules.interaction(maker).targets, None, &mut options);
        options.openings.retain(|opening| {
            let (mut changes, facts) = (Changes::new(), self.facts(&draft));
            let attempt = Attempt::new(self.rules, &self.beliefs, maker, opening.with);
            let is_at_hand = |holder| holder == self.actor() || holder == attempt.target();
            opening.hopes = true;
            attempt.resolve_with(&facts, &mut Luck::Hoped(true), &mut changes).is_ok()
                && Change::births(&changes).any(|birth| {
                    is_at_hand(birth.holder)
                        || facts.geography().is_area(birth.holder) && facts.has(birth.holder, attempt.target())
                })
        });
        options.unexplored.clear();
        let failure = self.failure.take();
        self.making += 1;
        let found = self.choose(draft, &options);
        self.making -= 1;
        self.failure = if found.is_empty() { self.failure.or(failure) } else { None };
        found
    }

    /// For a want that nothing is sure to bring nearer.
    #[inline(never)]
    pub(super) fn hope(&mut self, draft: Draft, want: &Want<'a>, gap: f64) -> Alternatives {
        let mut options = self.options_toward(draft, want, gap, true);
        options.unexplored.clear();
        self.choose(draft, &options)
    }

    pub(super) fn may_lead_to(&mut self, draft: Draft, attempt: &Attempt, want: &Want, gap: f64) -> bool {
        [true, false].into_iter().any(|hoped| {
            let mut changes = Changes::new();
            if attempt.resolve_with(&self.facts(&draft), &mut Luck::Hoped(hoped), &mut changes).is_err() {
                return false;
            }
            let after = self.arena.suppose(self.beliefs, draft, &changes);
            let is_nearer = attempt.interaction.gambles && want.gap(&self.facts(&after)).is_none_or(|left| left < gap);
            is_nearer || self.makes_the_first_of_its_kind(&draft, &changes, want)
        })
    }

    /// One that lies where the new one would has been of no use, so that another would be no better.
    fn makes_the_first_of_its_kind(&self, draft: &Draft, changes: &[Change], want: &Want) -> bool {
        let Want::Stated { expr: expr @ Expr::Compare(_, pair), value, .. } = *want else { return false };
        let (facts, kinds) = (self.facts(draft), self.rules.kinds_asked_for(&pair[0]));
        let lies_at = |thing, holder| facts.has(holder, thing) || facts.location(thing) == facts.location(holder);
        let is_the_first = |change: &Change| match *change {
            Change::Spawn(Birth { kind, holder: place, .. }) | Change::Become { kind, thing: place } => {
                kinds.contains(&kind) && !facts.things_of(kinds).iter().any(|&it| lies_at(it, place))
            }
            _ => false,
        };
        wants_more(expr, value) == Some(true) && changes.iter().any(is_the_first)
    }
}
