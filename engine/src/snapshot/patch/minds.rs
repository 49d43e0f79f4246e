//! What an actor must let go of, because the patch has taken it away or put it out of reach.

use loci_rules::{SettlementId, ThingId};

use super::pieces::Pieces;
use crate::snapshot::records::*;

impl Pieces<'_> {
    pub fn settlement_of(&self, thing: Id) -> Option<SettlementId> {
        self.root(self.translator.thing(thing)?).map(|(_, at)| at.settlement)
    }

    /// `home` is the settlement that carries on the shard that it was in.
    pub fn fit_actor(&self, actor: &mut ActorRecord, home: Option<SettlementId>) {
        let is_here = |thing: Id| home.is_some() && self.settlement_of(thing) == home;
        let is_moved = |thing: ThingId| {
            [Some(thing), self.root(thing).map(|root| root.0)]
                .iter()
                .flatten()
                .any(|thing| self.all.get(thing).is_some_and(|piece| piece.is_moved))
        };
        let stays_put = |thing: &Id| self.translator.thing(*thing).is_some_and(|thing| !is_moved(thing));
        let (mind, stays) = (&mut actor.mind, is_here(actor.id));
        let (kept, lost): (Vec<_>, Vec<_>) = std::mem::take(&mut mind.roles)
            .into_iter()
            .partition(|held| stays && is_here(held.site) && held.slot.is_none_or(|(slot, _)| is_here(slot)));
        mind.roles = kept;
        let is_scattered = |frame: &FrameRecord| {
            frame.company.is_some() && !frame.cast.iter().flatten().all(|&member| is_here(member))
        };
        if !stays || !lost.is_empty() || mind.frames.iter().chain(&mind.closing).any(is_scattered) {
            (mind.frames, mind.closing) = (Vec::new(), Vec::new());
        }
        mind.notes.retain(|&(thing, key, ..)| {
            self.translator.fact(thing, key).is_some_and(|fact| !self.stale.contains(&fact))
        });
        let is_undisturbed = |cursor: &CursorRecord| match cursor.ops.get(cursor.next as usize).map(|op| &op.act) {
            Some(ActRecord::Do { cast, .. }) => cast.iter().flatten().all(stays_put),
            _ => false,
        };
        actor.cursor = actor.cursor.take().filter(|cursor| stays && stays_put(&actor.id) && is_undisturbed(cursor));
        actor.asleep = actor.asleep.filter(|_| stays);
    }
}
