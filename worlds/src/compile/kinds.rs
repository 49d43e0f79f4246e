//! The conditions in a kind's table, which can be compiled only once all kinds are known.

use loci_rules::expr::Slot;
use loci_rules::syntax::Participant;
use loci_rules::{Addition, Condition, Expr, InteractionId, Kind};

use super::{RuleCompiler, participant};
use crate::kinds::KindNotes;

pub struct KindConditions {
    passable: Option<Condition>,
    accessible: Option<Condition>,
    transparent: bool,
    additions: Vec<(InteractionId, Addition)>,
}

impl RuleCompiler<'_> {
    /// `casts` has one for each interaction.
    pub fn kind(
        &mut self,
        kind: &Kind,
        notes: &KindNotes,
        actor: &Participant,
        casts: &[Vec<Participant>],
    ) -> KindConditions {
        let [passable, accessible] = [&notes.passable, &notes.accessible].map(|node| {
            let node = node.as_ref()?;
            let cast = [actor.clone(), participant("self", Slot::FOCUS, kind.family.clone())];
            self.condition(Some(node), &cast, Slot::FOCUS)
        });
        // What bars the way for some and not for others, as a river does, is nothing that stands in the way of the eye.
        let is_own =
            |node: &Expr| matches!(node, Expr::Participant(Slot::FOCUS) | Expr::Constant(0.0) | Expr::Named { .. });
        let reads_self = passable.as_ref().is_some_and(|passable| passable.expr.contains(is_own));
        let additions =
            notes.also.iter().map(|(id, node)| (*id, self.addition(node, &casts[id.index()], &kind.family)));
        let (additions, transparent) = (additions.collect(), notes.transparent.unwrap_or(!reads_self));
        KindConditions { passable, accessible, transparent, additions }
    }
}

impl KindConditions {
    pub fn give_to(self, kind: &mut Kind) {
        (kind.passable, kind.accessible, kind.transparent) = (self.passable, self.accessible, self.transparent);
        for (id, addition) in self.additions {
            let suffered = kind.suffers.iter_mut().find(|(suffered, _)| *suffered == id);
            suffered.map(|(_, additions)| additions).into_iter().for_each(|list| list.push(addition.clone()));
        }
    }
}
