//! The bulletin's notices while they are being renewed.

use std::collections::BTreeMap;

use loci_lod::Blueprint;
use loci_lod::publicity::Side;
use loci_rules::state::Changed;
use loci_rules::{Fact, Geography, Key, Place, ThingId};

use crate::state::{Notice, PartyRef, Thing, surroundings};

pub struct Board<'a> {
    pub world: &'a Blueprint,
    pub seed: u64,
    pub notices: &'a mut BTreeMap<ThingId, Notice>,
    pub changed: &'a mut Vec<Fact>,
}

impl Board<'_> {
    /// Renews a thing's notice if it is among these. It gets its first once a published side has been touched.
    pub fn review(&mut self, party @ PartyRef { things, pasts, .. }: PartyRef, thing: ThingId, is_on_a_road: bool) {
        let is_untouched = |entry: &Thing| entry.changes == 0 && matches!(entry.state.place, Place::At(_));
        if things.entry(thing).is_some_and(is_untouched) && party.rumours(thing).is_empty() {
            return;
        }
        let (world, has_notice) = (self.world, self.notices.contains_key(&thing));
        let kind = things.kind_of(world, thing);
        let mut sides = world.publicity.sides(&world.atlas, thing, kind).peekable();
        if !has_notice && sides.peek().is_none() {
            return;
        }
        let is_marked = |thing, change| things.entry(thing).is_some_and(|entry| entry.changes & change != 0);
        let is_another = kind != world.atlas.kind_of(thing) || things.place(thing) == Place::Gone;
        let is_touched = |side| match side {
            Side::Being => false,
            Side::Key(Key::Place) => {
                let (holders, _) = surroundings(thing, |inner| things.place(inner));
                holders.into_iter().chain([thing]).any(|thing| is_marked(thing, Changed::PLACE))
            }
            Side::Key(Key::Prop(prop)) => {
                world.rules.kind(kind).prop(prop).is_some_and(|spec| is_marked(thing, Changed::prop(spec)))
            }
            Side::Key(Key::Stock(_)) => is_marked(thing, Changed::GOODS),
            Side::Rumours => !party.rumours(thing).is_empty(),
        };
        if let Some(folded) = things.folded.get(&thing) {
            if has_notice || !folded.is_as_declared(world, thing) {
                let state = folded.state(world, thing, self.seed);
                self.post(thing, Notice::new(world, (thing, state), |_| state.place, &[]));
            }
        } else if (has_notice || is_another || sides.any(is_touched))
            && let Some(notice) = Notice::of(world, (things, pasts), thing, is_on_a_road)
        {
            self.post(thing, notice);
        }
    }

    pub fn post(&mut self, thing: ThingId, notice: Notice) {
        let old = self.notices.entry(thing).or_insert_with(|| Notice::first(self.world, thing, self.seed));
        self.changed.extend(notice.changes_since(old, self.world, thing));
        *old = notice;
    }
}
