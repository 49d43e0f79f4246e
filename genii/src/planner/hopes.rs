//! Wants about what there is, and steps that may only lead to a want: making a thing that has then to be fetched, and
//! trying one's luck. A plan ends with such a step, and goes on by how it has turned out.

use loci_rules::expr::{Comparison, Slot};
use loci_rules::{Attempt, Bindings, Change, Changes, Expr, Facts, InteractionId, Luck, ThingId};
use smallvec::SmallVec;

use super::draft::Draft;
use super::options::{Options, Toward};
use super::wants::Want;
use super::{Alternatives, Planner};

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
        wants_more(expr, value) == Some(true)
            && Change::births(changes).any(|birth| {
                kinds.contains(&birth.kind) && !facts.things_of(kinds).iter().any(|&it| lies_at(it, birth.holder))
            })
    }
}
