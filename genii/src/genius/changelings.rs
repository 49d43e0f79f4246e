//! Participants that have become something else since they were chosen.

use loci_rules::expr::Slot;
use loci_rules::{
    Attempt, Bindings, Candidates, Change, Changes, Expr, Facts, KindId, Obstacle, Reason, Step, Target, ThingId,
};

use super::Desk;
use super::frame::Frame;
use crate::{Act, Op};

impl Frame {
    /// Why it cannot go on, if a step to come would turn a participant into what that has already become. Any other step
    /// may be waiting for just that change.
    pub(super) fn is_forestalled(&self, desk: &Desk) -> Option<Reason> {
        let (rules, beliefs, with) = (desk.rules(), &desk.beliefs, self.bindings(desk.actor()));
        let activity = self.activity(rules)?;
        let bound_as = |slot: Slot| {
            let selector = activity.at.iter().chain(&activity.participants).find(|selector| selector.slot == slot)?;
            if let Candidates::OfKind(kind) = selector.candidates { Some(kind) } else { None }
        };
        activity.steps.iter().skip(usize::from(self.step).saturating_sub(1)).find_map(|step| {
            let Step::Do { interaction, target: Target::Given(Expr::Participant(slot)) } = *step else { return None };
            let (thing, was) = (with[slot].some()?, bound_as(slot)?);
            let (kind, mut changes) = (beliefs.kind_of(thing), Changes::new());
            if rules.is_a(kind, was) {
                return None;
            }
            let attempt = Attempt::new(rules, beliefs, interaction, Bindings::new(desk.actor(), thing));
            attempt.resolve(beliefs, &mut changes).ok()?;
            let obstacle = Obstacle::NoLonger(thing, was);
            changes.contains(&Change::Become { thing, kind }).then_some(Reason::Obstacle {
                interaction,
                target_kind: kind,
                obstacle,
            })
        })
    }

    /// Whether each target that its plan has chosen for being of a kind still is.
    pub(super) fn has_its_targets(&self, desk: &Desk, plan: &[Op]) -> bool {
        let rules = desk.rules();
        let chosen = |op: &Op| -> Option<(ThingId, KindId)> {
            match (&op.act, self.steps(rules).get(usize::from(op.step).wrapping_sub(1))?) {
                (Act::Do { cast, .. }, &Step::Do { target: Target::AnyOf(kind), .. }) if op.completes => {
                    Some((cast[0], kind))
                }
                _ => None,
            }
        };
        plan.iter().filter_map(chosen).all(|(thing, kind)| rules.is_a(desk.beliefs.kind_of(thing), kind))
    }
}
