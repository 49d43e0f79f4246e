//! What the bulletin is to say of a thing or a settlement, and putting that up.

use loci_lod::publicity::Side;
use loci_rules::state::Changed;
use loci_rules::{Fact, Geography, Key, Place, SettlementId, ThingId};

use crate::realm::Realm;
use crate::realm::news::{Draft, Public};
use crate::state::{Notice, PartyRef, Thing, surroundings};

/// A thing's new notice, if it is among these. It gets its first once a published side has been touched.
pub fn review(
    realm: &Realm,
    party @ PartyRef { things, pasts, .. }: PartyRef,
    thing: ThingId,
    is_on_a_road: bool,
) -> Option<Notice> {
    let is_untouched = |entry: &Thing| entry.changes == 0 && matches!(entry.state.place, Place::At(_));
    if things.entry(thing).is_some_and(is_untouched) && party.rumours(thing).is_empty() {
        return None;
    }
    let (world, has_notice) = (&*realm.world, realm.news.bulletin.notices.contains_key(&thing));
    let kind = things.kind_of(world, thing);
    let mut sides = world.publicity.sides(&world.atlas, thing, kind).peekable();
    if !has_notice && sides.peek().is_none() {
        return None;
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
        let state =
            (has_notice || !folded.is_as_declared(world, thing)).then(|| folded.state(world, thing, realm.seed))?;
        return Some(Notice::new(world, (thing, state), |_| state.place, &[]));
    }
    (has_notice || is_another || sides.any(is_touched))
        .then(|| Notice::of(world, (things, pasts), thing, is_on_a_road))?
}

/// Enters a notice in a draft, with what it changes.
pub fn enter(realm: &Realm, draft: &mut Draft, thing: ThingId, notice: Notice) {
    let (published, before) = (realm.news.bulletin.notices.get(&thing), draft.changed.len());
    let old = match published {
        Some(published) => published,
        None => &Notice::first(&realm.world, thing, realm.seed),
    };
    draft.changed.extend(notice.changes_since(old, &realm.world, thing));
    // Drafting is spread over frames and posting is not, so what says nothing new is dropped here.
    if published.is_none() || draft.changed.len() > before {
        draft.notices.push((thing, notice));
    }
}

/// Returns the facts that this changes.
pub fn post(realm: &mut Realm, draft: Draft) -> Vec<Fact> {
    realm.news.bulletin_mut().away.extend(draft.away);
    realm.news.bulletin_mut().notices.extend(draft.notices);
    draft.changed
}

/// What a settlement has for the bulletin, as it stands.
pub fn draft_of(realm: &Realm, id: SettlementId) -> Draft {
    let (world, slot, mut draft) = (&*realm.world, &realm.shards.slots[id.index()], Draft::default());
    let (shard, public) = (slot.shell(), realm.news.public_natives.get(id.index()));
    let natives = public.map_or(&[][..], |natives| natives).iter().map(|it| (ThingId::new(id, it.local as usize), it));
    if let Some(lazy) = slot.lazy() {
        if realm.news.has_goods {
            let dealings: Vec<_> = lazy.dealings().collect();
            for (thing, _) in natives.filter(|(_, public)| public.sides & Changed::GOODS != 0) {
                let mut own = dealings.iter().filter(|dealing| dealing.0 as usize == thing.local()).peekable();
                if own.peek().is_some() {
                    let mut state = world.first_state(thing, realm.seed);
                    own.for_each(|&(_, good, amount)| state.set_stock(good, amount));
                    let notice = Notice::new(world, (thing, &state), |it| world.atlas.first_place(it), &[]);
                    enter(realm, &mut draft, thing, notice);
                }
            }
        }
        return draft;
    }
    let add = |draft: &mut Draft, party, thing, is_on_a_road| {
        review(realm, party, thing, is_on_a_road).into_iter().for_each(|notice| enter(realm, draft, thing, notice))
    };
    let (things, mut watches) = (&shard.state.things, shard.state.specialists.watches.iter());
    draft.has_norms_abroad = world.publicity.concerns_norms && watches.any(|(fact, _)| things.is_abroad(fact.thing()));
    for party in shard.parties() {
        let is_on_a_road = !party.is(shard.present());
        for &thing in party.things.visitors().iter().filter(|thing| is_on_a_road || thing.home() != id) {
            draft.away.push((thing, (!is_on_a_road).then_some(id)));
            add(&mut draft, party, thing, is_on_a_road);
        }
    }
    if public.is_some() {
        let changelings = things.became().iter().map(|&(thing, _)| thing).filter(|thing| thing.home() == id);
        // One that has left its place, or its kind, may have had a notice for that.
        let is_as_it_began = |&(thing, public): &(ThingId, &Public)| {
            let is_clean = |it: &Thing| it.changes & (public.sides | Changed::PLACE) == 0;
            !public.has_rumours
                && things.entry(thing).is_some_and(|it| is_clean(it) && matches!(it.state.place, Place::At(_)))
        };
        let natives = natives.filter(|it| !is_as_it_began(it)).map(|(thing, _)| thing);
        natives.chain(changelings).for_each(|thing| add(&mut draft, shard.present(), thing, false));
    }
    draft
}
