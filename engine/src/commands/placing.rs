//! The host's commands that put a thing somewhere: a new one, or one that is elsewhere.

use std::sync::Arc;

use loci_rules::attempt::check_changes;
use loci_rules::facts::NESTING_MAX;
use loci_rules::{Bindings, Birth, Change, Facts, KindId, Location, Place, SettlementId, ThingId};

use super::admission::{Scope, admit};
use super::host_effects::prepare_after;
use super::routing;
use crate::query::compile::{self, HostEffect};
use crate::realm::Realm;
use crate::shard::Depth;
use crate::social::roles::parties;
use crate::state::Traveller;

/// A thing that the host is to bring into the world.
#[derive(Clone, Debug)]
pub struct Spawning {
    pub kind: KindId,
    pub place: Place,
    pub name: Option<String>,
    /// Each a prop or a good, and the text of its value.
    pub values: Vec<(String, String)>,
}

/// The new thing belongs to the settlement that it appears in. No limit of the world's holds the host back.
pub fn spawn(realm: &mut Realm, Spawning { kind, place, name, values }: Spawning) -> Result<ThingId, String> {
    let home = settlement_at(realm, place)?;
    if let Some((name, bearer)) = name.as_ref().and_then(|name| Some((name, realm.find(name)?))) {
        realm.settle_on(bearer);
        if !realm.world.atlas.is_spawned(bearer) || realm.state(bearer).is_some() {
            return Err(format!("the name `{name}` is taken"));
        }
    }
    let HostEffect { effects, texts } = compile::first_values(realm, kind, &values)?;
    let effects: Vec<_> = effects.iter().map(|effect| (effect, Bindings::NOBODY)).collect();
    let mut changes = prepare_after(realm, &effects, Scope::default().with(home, Depth::Awake), |realm| {
        let holder = holder_at(realm, place, location_of(realm, place)?);
        let holder_of = |place| if let Place::In(holder) = place { Some(holder) } else { None };
        if std::iter::successors(holder_of(place), |&inner| holder_of(realm.place(inner))).count() > NESTING_MAX {
            return Err(format!("things nest at most {NESTING_MAX} deep"));
        }
        let thing = realm.world.atlas.spawned(home, realm.shards.spawned(home));
        let thing = thing.ok_or("this settlement has had all the things that it can")?;
        Ok([Change::Spawn(Birth { thing, kind, holder, beside: false, tag: compile::SPAWNED_TAG })]
            .into_iter()
            .collect())
    })?;
    realm.add_texts(&texts);
    let Change::Spawn(birth) = changes.remove(0) else { unreachable!("the effects follow on the birth") };
    routing::bear(realm, birth, location_of(realm, place).ok());
    routing::apply_all(realm, changes);
    if let Some(name) = name {
        let mut names = std::mem::take(&mut realm.given_names);
        Arc::make_mut(&mut names).give(birth.thing, name, |thing| realm.place(thing) != Place::Gone);
        realm.given_names = names;
    }
    Ok(birth.thing)
}

fn holder_at(realm: &Realm, place: Place, at: Location) -> ThingId {
    if let Place::In(holder) = place { holder } else { realm.world.atlas.area_at(at) }
}

/// An actor's plan is dropped, and its activity goes on from there. To another settlement its party comes too.
pub fn teleport(realm: &mut Realm, thing: ThingId, place: Place) -> Result<(), String> {
    let (from, to) = (realm.settle_on(thing), settlement_at(realm, place)?);
    // Nobody is in the middle of anything with a player.
    let is_player = realm.world.rules.kind(realm.kind_of(thing)).player && matches!(place, Place::At(_));
    let scope = Scope::default().with(from, if is_player { Depth::Due } else { Depth::Landed }).with(to, Depth::Awake);

    admit(realm, scope.with_clutter(realm, thing, Depth::Awake), |realm| {
        check_changes(realm, &[Change::Move { thing, to: holder_at(realm, place, location_of(realm, place)?) }])
            .map_err(|obstacle| obstacle.describe(&realm.world.rules, &|thing| realm.world.atlas.name(thing)))
    })?;
    let at = location_of(realm, place)?;
    let companions = match realm.traveller_with(thing) {
        _ if !realm.world.rules.has_parties => Vec::new(),
        Some(traveller) => fellow_travellers(realm, traveller, thing),
        None if from != to => muster(realm, from, thing),
        None => Vec::new(),
    };
    routing::relocate(realm, thing, holder_at(realm, place, at), Some(at));
    companions.into_iter().for_each(|member| routing::relocate(realm, member, realm.world.atlas.area_at(at), Some(at)));
    Ok(())
}

fn muster(realm: &mut Realm, settlement: SettlementId, leader: ThingId) -> Vec<ThingId> {
    if realm.shards[settlement.index()].state.specialists.members_at(leader).next().is_some() {
        realm.catch_up(settlement, Depth::Landed);
    }
    realm.with_shard(settlement, |shard, cx, work| {
        let shard = &mut shard.open(cx, &mut work.buffer);
        let companions = parties::companions(shard, leader, |_| true);
        parties::pack(shard, &[&[leader], &companions[..]].concat());
        companions
    })
}

/// Those of a leader's party who set out with it, each after its own leader.
fn fellow_travellers(realm: &Realm, own: &Traveller, leader: ThingId) -> Vec<ThingId> {
    let inbox = realm.shards.shell(own.to.settlement).roads.inbox.values();
    let beside: Vec<_> = inbox.filter(|it| (it.departed, it.from, it.to) == (own.departed, own.from, own.to)).collect();
    let (mut party, mut done) = (vec![leader], 0);
    while let Some(&site) = party.get(done) {
        let follows = |id| realm.actor(id).is_some_and(|it| it.mind.status().roles().any(|held| held.site == site));
        let members: Vec<_> = beside.iter().map(|it| it.id).filter(|&id| follows(id) && !party.contains(&id)).collect();
        party.extend(members);
        done += 1;
    }
    party.split_off(1)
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
