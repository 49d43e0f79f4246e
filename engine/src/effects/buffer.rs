//! What applying changes leaves to be passed on.

use loci_genii::Request;
use loci_rules::{Fact, GoalId, KindId, Location, Place, State, ThingId};

use super::gossip::Gossip;
use crate::events::Emission;

/// What has been applied, and has yet to be propagated.
#[derive(Debug, Default)]
pub struct ChangeBuffer {
    /// For those who perceive the thing.
    pub changed: Vec<Fact>,
    /// A thing and the place that it left, for those who had that place in view.
    pub vacated: Vec<(ThingId, Place)>,
    /// Claims that ended and places that came free, for those whom they hindered.
    pub freed: Vec<Fact>,
    /// The sites of specialists that have opened, and so may have room for a whole crowd.
    pub opened: Vec<ThingId>,
    /// Things that were moved by an effect. If they are actors, their plans start from the wrong place.
    pub displaced: Vec<ThingId>,
    /// Each as it was.
    pub removed: Vec<(ThingId, State)>,
    pub noises: Vec<Noise>,
    pub deferred: Vec<Deferred>,
}

impl ChangeBuffer {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.changed.is_empty()
            && self.vacated.is_empty()
            && self.freed.is_empty()
            && self.opened.is_empty()
            && self.removed.is_empty()
            && self.noises.is_empty()
            && self.deferred.is_empty()
    }
}

/// What takes the whole settlement to see to, and so waits for the end of the turn.
#[derive(Debug)]
pub enum Deferred {
    Request(ThingId, Request),
    Spawned(ThingId, KindId),
    /// With the thing as it was.
    Became(ThingId, State),
    Goal {
        actor: ThingId,
        goal: GoalId,
        posts: bool,
    },
    Emitted(Emission),
    Gossip(Gossip),
    /// This actor still wants help, and its helpers are to hear how things stand.
    Plea(ThingId),
    /// An interaction has changed a fact that this actor's goals may rest on. See [`loci_genii::Mind::note_work`].
    Work {
        concerns: ThingId,
        fact: Fact,
        undone: Option<u8>,
    },
    /// This actor's claims have gone to one who can be there sooner.
    Outbid(ThingId),
    /// An extra that was needed, and has no mind yet.
    Unfolded(ThingId),
}

/// An interaction that can be heard, and what it changed.
#[derive(Clone, Debug)]
pub struct Noise {
    pub source: ThingId,
    pub at: Location,
    pub tiles: u32,
    pub changed: Vec<Fact>,
}
