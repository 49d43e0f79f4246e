//! Sets of things, and what can be asked of one.

use super::expr::Slot;
use super::facts::Things;
use crate::base::number;
use crate::{Bindings, Expr, Facts, KindId, ThingId};

/// The things of a kind for which a condition holds, each of them bound to `slot` in turn.
#[derive(Clone, Debug, PartialEq)]
pub struct Set {
    pub kind: KindId,
    pub slot: Slot,
    pub filter: Expr,
    /// What is added up, or made the most of.
    pub measure: Option<Expr>,
}

impl Set {
    /// The things that the filter is tried on. If it asks for those in some place or in sight, the rest need not be thought of.
    pub fn candidates(&self, facts: &impl Facts, with: &Bindings) -> Things {
        let kinds = &facts.rules().kind(self.kind).family;
        let holder = self.holder().and_then(|holder| holder.thing(facts, with).some());
        let few = holder.and_then(|holder| facts.fixtures_in(holder, kinds));
        few.or_else(|| self.asks_for_sight(&self.filter).then(|| facts.things_about(kinds))?)
            .unwrap_or_else(|| facts.things_of(kinds))
    }

    fn asks_for_sight(&self, filter: &Expr) -> bool {
        match filter {
            Expr::All(parts) => parts.iter().any(|part| self.asks_for_sight(part)),
            Expr::Sees(thing) => **thing == Expr::Participant(self.slot),
            _ => false,
        }
    }

    /// Whether its filter asks only for things that are in something.
    pub fn is_confined(&self) -> bool {
        self.holder().is_some()
    }

    /// Whether its filter asks only for things that the actor has.
    pub fn is_in_actor(&self) -> bool {
        self.holder() == Some(&Expr::Participant(Slot::ACTOR))
    }

    /// What must have a thing for it to pass.
    pub(crate) fn holder(&self) -> Option<&Expr> {
        self.holder_in(&self.filter)
    }

    fn holder_in<'a>(&self, filter: &'a Expr) -> Option<&'a Expr> {
        let is_member = |node: &Expr| matches!(*node, Expr::Participant(slot) | Expr::Named { seen_from: slot, .. } if slot == self.slot);
        match filter {
            Expr::All(parts) => parts.iter().find_map(|part| self.holder_in(part)),
            Expr::Has(pair) if pair[1] == Expr::Participant(self.slot) && !pair[0].contains(is_member) => {
                Some(&pair[0])
            }
            _ => None,
        }
    }

    pub fn members(&self, facts: &impl Facts, with: &Bindings) -> Things {
        let mut things = self.candidates(facts, with);
        things.retain(|&mut thing| self.filter.holds(facts, &with.and(self.slot, thing)));
        things
    }

    /// Nearest to the actor, and never the actor itself.
    pub(super) fn nearest(&self, facts: &impl Facts, with: &Bindings) -> ThingId {
        let Some(actor) = with[Slot::ACTOR].some() else { return ThingId::NONE };
        let others = self.members(facts, with).into_iter().filter(|&thing| thing != actor);
        let measured = others.map(|thing| (facts.distance(actor, thing), thing)).filter(|(tiles, _)| !tiles.is_nan());
        measured.min_by(|a, b| a.0.total_cmp(&b.0)).map_or(ThingId::NONE, |(_, thing)| thing)
    }

    fn measured<'a>(&'a self, facts: &'a impl Facts, with: &'a Bindings) -> impl Iterator<Item = (ThingId, f64)> + 'a {
        let measure = |thing| self.measure.as_ref().map_or(1.0, |it| it.value(facts, &with.and(self.slot, thing)));
        self.members(facts, with).into_iter().map(move |thing| (thing, measure(thing)))
    }

    pub(super) fn sum(&self, facts: &impl Facts, with: &Bindings) -> f64 {
        self.measured(facts, with).fold(0.0, |sum, (_, value)| number::sum(sum, value))
    }

    /// The first of equals. One whose measure has no value is passed over.
    pub(crate) fn best(&self, facts: &impl Facts, with: &Bindings) -> ThingId {
        let valued = self.measured(facts, with).filter(|(_, value)| !value.is_nan());
        let beats = |next: f64, best: f64| next > best && !number::same(next, best);
        valued.reduce(|best, next| if beats(next.1, best.1) { next } else { best }).map_or(ThingId::NONE, |best| best.0)
    }
}
