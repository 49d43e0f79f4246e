//! The host's commands that put a thing somewhere: a new one, or one that is elsewhere.

use loci_rules::attempt::check_changes;
use loci_rules::facts::NESTING_MAX;
use loci_rules::{Change, Fact, Facts, Key, KindId, Location, Place, SettlementId, ThingId};

use super::admission::{Scope, admit};
use super::routing;
use crate::realm::Realm;
use crate::shard::Depth;
use crate::{lifecycle, news};

/// The new thing belongs to the settlement that it appears in.
pub fn spawn(realm: &mut Realm, kind: KindId, place: Place) -> Result<ThingId, String> {
    let home = settlement_at(realm, place)?;
    let id = admit(realm, Scope::default().with(home, Depth::Awake), |realm| {
        location_of(realm, place)?;
        let holder_of = |place| if let Place::In(holder) = place { Some(holder) } else { None };
        if std::iter::successors(holder_of(place), |&inner| holder_of(realm.place(inner))).count() > NESTING_MAX {
            return Err(format!("things nest at most {NESTING_MAX} deep"));
        }
        let id = realm.world.atlas.spawned(home, realm.shards.spawned(home));
        id.ok_or_else(|| "this settlement has had all the things that it can".into())
    })?;
    realm.with_shard(home, |shard, cx, work| shard.change(cx, work, |shard| lifecycle::spawn(shard, id, kind, place)));
    news::publish_changes(realm, &[Fact::new(id, Key::Place)]);
    Ok(id)
}

/// An actor's plan is dropped, and its activity goes on from there.
pub fn teleport(realm: &mut Realm, thing: ThingId, place: Place) -> Result<(), String> {
    let (from, to) = (realm.settle_on(thing), settlement_at(realm, place)?);
    // Nobody is in the middle of anything with a player.
    let is_player = realm.world.rules.kind(realm.kind_of(thing)).player && matches!(place, Place::At(_));
    let scope = Scope::default().with(from, if is_player { Depth::Due } else { Depth::Landed }).with(to, Depth::Awake);
    let holder = |realm: &Realm, at| if let Place::In(holder) = place { holder } else { realm.world.atlas.area_at(at) };
    admit(realm, scope.with_clutter(realm, thing, Depth::Awake), |realm| {
        check_changes(realm, &[Change::Move { thing, to: holder(realm, location_of(realm, place)?) }])
            .map_err(|obstacle| obstacle.describe(&realm.world.rules, &|thing| realm.world.atlas.name(thing)))
    })?;
    let at = location_of(realm, place)?;
    routing::relocate(realm, thing, holder(realm, at), Some(at));
    Ok(())
}

fn settlement_at(realm: &mut Realm, place: Place) -> Result<SettlementId, String> {
    if let Place::In(holder) = place {
        realm.settle_on(holder);
    }
    location_of(realm, place).map(|at| at.settlement)
}

fn location_of(realm: &Realm, place: Place) -> Result<Location, String> {
    match place {
        Place::At(at) => Ok(at),
        Place::In(holder) => (realm.location_now(holder))
            .ok_or_else(|| format!("`{}` is on the road, folded or removed", realm.world.atlas.name(holder))),
        Place::Unknown | Place::Gone => Err("that is no place".into()),
    }
}
