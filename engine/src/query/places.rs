//! Where things are, and what is in a place.

use std::collections::BTreeSet;

use loci_rules::{Geography, GoodId, KindId, Location, Place, SettlementId, ThingId, Time};

use crate::realm::Realm;
use crate::state::Traveller;

/// Where a thing is, as far as can be said at the present detail.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Whereabouts {
    /// Its holder, or the smallest area known to contain it.
    pub holder: Option<ThingId>,
    pub tile: Option<[u32; 2]>,
    /// The area that it is on the road to.
    pub bound_for: Option<ThingId>,
    /// How much of that road is behind it.
    pub along_road: Option<f64>,
}

pub fn whereabouts(realm: &Realm, thing: ThingId) -> Whereabouts {
    let atlas = &realm.world.atlas;
    let unplaced = Whereabouts { holder: None, tile: None, bound_for: None, along_road: None };
    match (realm.party_of(thing).things.place(thing), realm.traveller_with(thing)) {
        _ if atlas.is_area(thing) => Whereabouts { holder: atlas.parent(thing), ..unplaced },
        (Place::In(holder), _) => Whereabouts { holder: Some(holder), ..unplaced },
        (Place::At(_), Some(&Traveller { from, to, departed, stamp, .. })) => {
            let holder = atlas.lineage(atlas.area_at(from)).find(|&area| atlas.area_contains(area, to));
            let along_road = Some((realm.now - departed).0 as f64 / (stamp.arrives - departed).0.max(1) as f64);
            Whereabouts { holder, tile: None, bound_for: Some(atlas.area_at(to)), along_road }
        }
        (Place::At(at), None) => {
            Whereabouts { holder: Some(atlas.area_at(at)), tile: tile_of(realm, thing, at), ..unplaced }
        }
        (Place::Unknown | Place::Gone, _) => unplaced,
    }
}

/// The two ends of the road that a thing is on, each with when it is there.
pub fn road_of(realm: &Realm, thing: ThingId) -> Option<[(Location, Time); 2]> {
    realm.traveller_with(thing).map(|it| [(it.from, it.departed), (it.to, it.stamp.arrives)])
}

/// An actor has a tile only where it walks tile by tile. Elsewhere its last one would be out of date.
fn tile_of(realm: &Realm, thing: ThingId, at: Location) -> Option<[u32; 2]> {
    let layout = realm.world.atlas.layout(at.settlement);
    let exact =
        realm.mind(thing).is_none() || realm.shards[at.settlement.index()].state.expansion.on_map(layout, at.spot);
    layout.position(at.spot).tile.filter(|_| exact && layout.floor_at(at.spot).anchors.is_empty())
}

/// An area or thing, and all that is in it.
pub fn with_contents(realm: &Realm, root: ThingId) -> Vec<ThingId> {
    let atlas = &realm.world.atlas;
    if !atlas.is_area(root) {
        return realm.party_of(root).things.with_contents(root);
    }
    let parties = settlements_in(realm, root).flat_map(|home| realm.shards[home.index()].parties());
    let inside = |&thing: &ThingId| {
        std::iter::successors(Some(thing), |&inner| whereabouts(realm, inner).holder).any(|outer| outer == root)
    };
    parties.flat_map(|party| party.things.entries()).map(|(thing, _)| thing).filter(inside).collect()
}

/// All the things of some kinds, but for those that are folded.
pub fn of_kinds(realm: &Realm, kinds: &[KindId]) -> Vec<ThingId> {
    let is_declared = |id| kinds.iter().any(|&kind| !realm.world.atlas.design(id).of_kind(kind).is_empty());
    let settlements = realm.settlements().filter(|&id| !realm.shards.is_lazy(id) || is_declared(id));
    let parties = settlements.flat_map(|id| realm.shards[id.index()].parties());
    parties.flat_map(|party| party.things.of_kinds(&realm.world, kinds)).collect()
}

pub fn all_actors(realm: &Realm) -> Vec<ThingId> {
    let parties = realm.settlements().flat_map(|id| realm.shards[id.index()].parties());
    parties.flat_map(|party| party.actors.iter()).map(|actor| actor.id).collect()
}

/// The actors, and the objects, whose smallest area this is.
pub fn on_the_ground(realm: &Realm, area: ThingId) -> [&[ThingId]; 2] {
    let things = &realm.shards[area.home().index()].state.things;
    [things.occupants(area), things.contents(area)]
}

/// The travellers on roads that lie wholly within an area.
pub fn on_the_roads(realm: &Realm, area: ThingId) -> Vec<ThingId> {
    let atlas = &realm.world.atlas;
    let travellers = settlements_in(realm, area).flat_map(|home| realm.shards.shell(home).roads.inbox.values());
    travellers
        .filter(|traveller| [traveller.from, traveller.to].into_iter().all(|end| atlas.area_contains(area, end)))
        .flat_map(|traveller| traveller.party.things.entries())
        .filter_map(|(id, thing)| matches!(thing.state.place, Place::At(_)).then_some(id))
        .collect()
}

/// The folded things whose smallest area this is, with their goods.
pub fn folded_in(realm: &Realm, area: ThingId) -> impl Iterator<Item = (ThingId, &[(GoodId, u64)])> {
    let (layout, folded) =
        (realm.world.atlas.layout(area.home()), &realm.shards[area.home().index()].state.things.folded);
    folded
        .iter()
        .filter(move |(_, folded)| layout.area_at(folded.spot) as usize == area.local())
        .map(|(&id, folded)| (id, &folded.stocks[..]))
}

/// The goods that are on their way, with no carrier, to the settlement whose first area this is.
pub fn shipped_to(realm: &Realm, area: ThingId) -> impl Iterator<Item = (GoodId, u64)> {
    let roads = (area.local() == 0).then(|| &realm.shards.shell(area.home()).roads);
    roads.into_iter().flat_map(|roads| roads.cargo())
}

/// Those that an area has a part of, in order.
fn settlements_in(realm: &Realm, area: ThingId) -> impl Iterator<Item = SettlementId> {
    realm.world.atlas.subtree(area).into_iter().map(ThingId::home).collect::<BTreeSet<_>>().into_iter()
}
