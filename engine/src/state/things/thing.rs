//! One thing, and what is listed with it.

use loci_lod::Blueprint;
use loci_rules::{Fact, Key, Place, PropSpec, Rulebook, State, ThingId, Time};
use smallvec::SmallVec;

#[derive(Clone, Debug)]
pub struct Thing {
    pub state: State,
    /// What may differ from how it began: a bit for the place, one for the goods, and one for each prop.
    pub changes: u32,
    pub(super) ties: Option<Box<Ties>>,
}

/// What few things have, kept out of line. It follows from the rest of the state, and is never saved.
#[derive(Clone, Debug, Default)]
pub(super) struct Ties {
    /// What a holder holds, or the objects that lie in an area, sorted.
    pub contents: SmallVec<[ThingId; 4]>,
    /// The actors whose smallest area it is, sorted.
    pub occupants: SmallVec<[ThingId; 4]>,
    pub watchers: Watchers,
}

/// The actors that may be watching each of a thing's facts, sorted. Entries that no longer hold are dropped when next used.
pub type Watchers = SmallVec<[(Fact, ThingId); 1]>;

impl Thing {
    pub fn first(world: &Blueprint, id: ThingId, seed: u64) -> Self {
        let declaration = world.atlas.declaration(id);
        let kind = world.rules.kind(declaration.kind);
        let mut state = State::new(declaration.kind, kind.cells, world.atlas.first_place(id));
        kind.props.iter().for_each(|prop| state.write(prop, world.atlas.first_value(id, prop, seed), Time(0)));
        declaration.goods.iter().for_each(|&(good, amount)| state.set_stock(good, amount));
        Self::new(state, 0)
    }

    pub fn new(state: State, changes: u32) -> Self {
        Self { state, changes, ties: None }
    }

    #[inline]
    pub fn contents(&self) -> &[ThingId] {
        self.ties.as_ref().map_or(&[], |ties| &ties.contents)
    }

    #[inline]
    pub fn is_watched_by_others(&self, own: ThingId) -> bool {
        self.ties.as_ref().is_some_and(|ties| ties.watchers.iter().any(|&(_, watcher)| watcher != own))
    }

    #[inline]
    pub fn is_present(&self) -> bool {
        matches!(self.state.place, Place::At(_) | Place::In(_))
    }
}

/// Whether a drifting prop is one that the routine keeps up, such as a need. Those stand still in a dormant settlement.
pub fn is_kept_up(rules: &Rulebook, spec: &PropSpec) -> bool {
    spec.drift.moves() && (spec.role.is_some() || !rules.writers_of(Key::Prop(spec.id)).is_empty())
}
