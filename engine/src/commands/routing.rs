//! Applying the changes that the host or a plot commands, in whichever settlement or on whichever road they fall.

use loci_genii::Message;
use loci_rules::{Birth, Change, Changes, Location, ThingId};

use crate::effects::{notable_of, one_by_one, things_emitted};
use crate::news;
use crate::realm::Realm;

pub fn apply_all(realm: &mut Realm, mut changes: Changes) {
    for run in one_by_one(&mut changes) {
        match run[0] {
            Change::Emit(_) => apply_and_publish(realm, scene_of(realm, run), run, true, None),
            change => apply_one(realm, change),
        }
    }
}

/// A notable event happens where the first thing that it names is. Any other may be said to happen anywhere.
fn scene_of(realm: &Realm, emission: &[Change]) -> ThingId {
    let is_notable = matches!(emission[0], Change::Emit(what) if notable_of(&realm.world.rules, what).is_some());
    let mut named = things_emitted(emission).filter(|_| is_notable);
    named.find(|&thing| realm.location_now(thing).is_some()).or(realm.world.atlas.all().next()).unwrap_or(ThingId::NONE)
}

pub fn apply_one(realm: &mut Realm, change: Change) {
    match change {
        Change::Set { owner, .. } | Change::Add { owner, .. } | Change::Tie { owner, .. } => {
            apply_on(realm, owner, change, true)
        }
        Change::Spawn(birth) => bear(realm, birth, None),
        Change::Goods { from, to, .. } if from.is_none() || to.is_none() => apply_on(realm, from.min(to), change, true),
        Change::Goods { amount, good, from, to } => {
            // The two ends may be in different shards. Neither half is made or used.
            apply_on(realm, from, Change::Goods { amount, good, from, to: ThingId::NONE }, false);
            apply_on(realm, to, Change::Goods { amount, good, from: ThingId::NONE, to }, false);
        }
        Change::Move { thing, to } => relocate(realm, thing, to, None),
        Change::Remove { thing } => {
            apply_on(realm, thing, change, true);
            let cleared = realm.forget_everywhere(&[thing]);
            news::publish_changes(realm, &cleared);
        }
        Change::Become { thing, .. } => apply_on(realm, thing, change, true),
        Change::Bequeath { from, to } => {
            for held in realm.party_of(from).things.contents(from).to_vec() {
                apply_one(realm, Change::Move { thing: held, to });
            }
            apply_on(realm, from, change, true);
            let passed_on = realm.bequeath_everywhere(from, to);
            news::publish_changes(realm, &passed_on);
        }
        Change::Goal { actor, goal, posts } => match realm.traveller_with(actor).map(|traveller| traveller.stamp) {
            None => apply_on(realm, actor, change, true),
            Some(stamp) => {
                let (now, settlement) = (realm.now, realm.settlement_of(actor));
                let party =
                    realm.shards[settlement.index()].roads.inbox.get_mut(&stamp).map(|traveller| &mut traveller.party);
                let actor = party.and_then(|party| party.actors.get_mut(actor));
                actor.into_iter().for_each(|actor| _ = actor.mind.tell(Message::Goal { goal, posts }, now));
            }
        },
        Change::Talk { one, .. } => apply_on(realm, one, change, true),
        Change::Emit(_) | Change::Emitted { .. } => {}
    }
}

/// In an area the new thing stands on `spot`, if there is one. A road has no ids to give, so there it comes from the end.
pub fn bear(realm: &mut Realm, birth: Birth, spot: Option<Location>) {
    let Some(end) = realm.traveller_with(birth.holder).map(|traveller| traveller.to) else {
        return apply_and_publish(realm, birth.holder, &[Change::Spawn(birth)], true, spot);
    };
    let area = realm.world.atlas.area_at(end);
    realm.apply(area, &[Change::Spawn(Birth { holder: area, ..birth })], true, Some(end));
    realm.bring(birth.thing, birth.holder, None);
    let to = if birth.beside { area } else { birth.holder };
    apply_and_publish(realm, birth.thing, &[Change::Move { thing: birth.thing, to }], true, None);
}

/// In an area it comes to stand on `spot`, or without one where it is, if that is in the area.
pub fn relocate(realm: &mut Realm, thing: ThingId, to: ThingId, spot: Option<Location>) {
    realm.bring(thing, to, spot);
    apply_and_publish(realm, thing, &[Change::Move { thing, to }], true, spot);
}

/// Applies a change that lies within the party of `subject`.
fn apply_on(realm: &mut Realm, subject: ThingId, change: Change, on_the_books: bool) {
    apply_and_publish(realm, subject, &[change], on_the_books, None);
}

fn apply_and_publish(
    realm: &mut Realm,
    subject: ThingId,
    changes: &[Change],
    on_the_books: bool,
    at: Option<Location>,
) {
    if !subject.is_none() {
        let changed = realm.apply(subject, changes, on_the_books, at);
        news::publish_changes(realm, &changed);
    }
}
