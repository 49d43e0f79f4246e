//! The numbers that things here have toward others.

use loci_lod::Blueprint;
use loci_rules::state::Changed;
use loci_rules::{Fact, Key, PropId, ThingId, Ties, Time};

use super::Things;

impl Things {
    #[inline]
    pub fn ties(&self, owner: ThingId) -> Option<&Ties> {
        self.ties.get(&owner)
    }

    pub fn change_ties(&mut self, owner: ThingId, change: impl FnOnce(&mut Ties)) {
        let mut ties = self.ties.remove(&owner).unwrap_or_default();
        change(&mut ties);
        self.ties.extend((!ties.is_empty()).then_some((owner, ties)));
    }

    /// Gives these things the ties that they have among `others`.
    pub fn copy_ties(&mut self, others: &Self, owners: &[ThingId]) {
        self.ties.extend(owners.iter().filter_map(|&owner| Some((owner, others.ties(owner)?.clone()))));
    }

    /// False if its owner is not here, or has no such prop.
    pub fn set_tie(
        &mut self,
        world: &Blueprint,
        (owner, prop, other): (ThingId, PropId, ThingId),
        value: f64,
        now: Time,
    ) -> bool {
        let Some(spec) = world.rules.kind(self.kind_of(world, owner)).prop(prop) else { return false };
        let Some(usual) = self.touch(world, owner, Changed::prop(spec)).map(|state| state.read(spec)) else {
            return false;
        };
        self.change_ties(owner, |ties| ties.write((prop, usual), other, value, now));
        true
    }

    /// The things that any here has a tie toward.
    pub fn tied_to(&self) -> impl Iterator<Item = ThingId> {
        self.ties.values().flat_map(Ties::iter).map(|(_, other, _)| other)
    }

    /// Drops all ties toward things that are gone.
    pub fn cut_ties(&mut self, gone: &[ThingId], changed: &mut Vec<Fact>) {
        self.ties.retain(|&owner, ties| {
            changed.extend(gone.iter().flat_map(|&it| ties.cut(it)).map(|prop| Fact::new(owner, Key::Prop(prop))));
            !ties.is_empty()
        });
    }
}
