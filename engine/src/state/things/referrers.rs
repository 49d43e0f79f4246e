//! Which things may have a ref to a thing. A large settlement works that out when it is first asked, and keeps it for
//! as long as that costs less than working it out again.

use std::collections::BTreeSet;

use loci_lod::Blueprint;
use loci_rules::{Geography, PropSpec, ThingId};

use super::Things;

/// With fewer entries, all are simply gone through.
const ENTRIES_MIN: usize = 512;

#[derive(Clone, Debug, Default)]
pub struct Referrers(Option<Box<Index>>);

#[derive(Clone, Debug, Default)]
struct Index {
    /// Each a referent and a thing that has had a ref to it.
    pairs: BTreeSet<(ThingId, ThingId)>,
    /// The things whose refs have yet to be entered, and how many there have been in all.
    touched: Vec<ThingId>,
    touches: usize,
}

impl Referrers {
    /// For a thing whose props may be about to change, among so many entries.
    #[inline]
    pub(super) fn note(&mut self, thing: ThingId, entries: usize) {
        match &mut self.0 {
            Some(index) if index.touches > entries => self.0 = None,
            Some(index) => {
                index.touched.push(thing);
                index.touches += 1;
            }
            None => {}
        }
    }
}

impl Things {
    /// The refs of a thing that is here, folded or not, with what each refers to.
    pub fn refs_of<'w>(&self, world: &'w Blueprint, id: ThingId) -> impl Iterator<Item = (&'w PropSpec, ThingId)> {
        let state = self.state(id);
        let kind = state.map(|state| state.kind).or_else(|| self.folded.get(&id).map(|_| world.atlas.kind_of(id)));
        let props = kind.into_iter().flat_map(move |kind| world.rules.kind(kind).props.iter());
        props.filter(|prop| prop.refers_to.is_some()).filter_map(move |prop| {
            // A folded thing's refs are as declared, whatever the seed.
            let value = state.map_or_else(|| world.atlas.first_value(id, prop, 0), |state| state.read(prop).value);
            Some((prop, ThingId::from_value(value).some()?))
        })
    }

    /// Among these are all that refer to one of the `referents`. They are in order of id.
    pub fn may_refer_to(&mut self, world: &Blueprint, referents: &[ThingId]) -> Vec<ThingId> {
        let all = |things: &Self| {
            let present = things.entries().filter(|(_, it)| it.is_present()).map(|(id, _)| id);
            present.chain(things.folded.keys().copied()).collect()
        };
        let mut found: Vec<_> = if self.natives.len() + self.visitors.len() < ENTRIES_MIN {
            all(self)
        } else {
            let kept = self.referrers.0.take();
            let mut index = kept.unwrap_or_else(|| Box::new(Index { touched: all(self), ..Index::default() }));
            for id in std::mem::take(&mut index.touched) {
                index.pairs.extend(self.refs_of(world, id).map(|(_, referent)| (referent, id)));
            }
            let pairs = &self.referrers.0.insert(index).pairs;
            let of = |&referent: &ThingId| pairs.range((referent, ThingId::from_bits(0))..=(referent, ThingId::NONE));
            referents.iter().flat_map(of).map(|&(_, id)| id).collect()
        };
        found.sort_unstable();
        found.dedup();
        found
    }
}
