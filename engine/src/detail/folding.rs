//! Existence levels. Where nobody looks, nameless clutter and extras fold into counts: they have no state, no mind and no
//! turns. Rules still count them, and they come back when one is needed. When somebody looks, they come back in places
//! that depend only on the seed and the day.

use std::collections::{BTreeMap, BTreeSet};

use loci_genii::Op;
use loci_lod::Blueprint;
use loci_rules::state::Changed;
use loci_rules::{Duration, Fact, Geography, Key, Place, Spot, ThingId};

use crate::access::ShardMut;
use crate::lifecycle;
use crate::state::{Context, Folded, ShardState, Thing, Things, is_foldable};

/// Folds all that can be. Returns whether anything is left that may fold later.
pub fn fold(shard: &mut ShardMut, kept: &BTreeSet<ThingId>) -> bool {
    let world = shard.cx.world;
    let foldable =
        world.atlas.design(shard.state.id).foldable.iter().map(|&local| ThingId::new(shard.state.id, local as usize));
    let present: Vec<ThingId> =
        foldable.filter(|id| shard.state.things.state(*id).is_some() && !is_kept(shard, kept, *id)).collect();
    let used = if present.is_empty() { BTreeSet::new() } else { in_use(shard, kept) };
    for &id in present.iter().filter(|id| !used.contains(id)) {
        let Some(thing) = shard.state.things.entry(id).filter(|_| shard.state.things.contents(id).is_empty()) else {
            continue;
        };
        let (Place::At(at), true) = (thing.state.place, is_plain(shard.cx, id, thing)) else { continue };
        if shard.state.expansion.at(world.atlas.layout(shard.state.id), at.spot) {
            continue;
        }
        let was = thing.state.clone();
        lifecycle::retire(shard, id, &was);
        // Leaving its roles may have changed it.
        if shard.state.things.present(id).is_some_and(|thing| !is_plain(shard.cx, id, thing)) {
            lifecycle::revive(shard, id);
        } else if let Some(thing) =
            shard.state.things.state(id).is_some().then(|| shard.state.things.take(world, id)).flatten()
        {
            let stocks = thing.state.stocks().filter(|&(_, amount)| amount > 0).collect();
            shard.state.things.folded.insert(id, Folded::new(at.spot, stocks));
        }
    }
    // With nothing unfolded and nobody to need anything, there is no call to look again.
    !shard.actors.is_empty() || shard.state.expansion.any()
}

/// Whether a thing would come back as it is, but for an extra's needs and roles.
fn is_plain(Context { world, seed, .. }: Context, id: ThingId, thing: &Thing) -> bool {
    if thing.state.kind != world.atlas.kind_of(id) {
        false
    } else if world.atlas.is_actor(id) {
        let props = world.rules.kind(thing.state.kind).props.iter();
        let mut lasting = props.filter(|spec| spec.role.is_none() && !spec.drift.moves());
        lasting.all(|spec| thing.state.read(spec).value == world.atlas.first_value(id, spec, seed))
    } else {
        thing.changes & Changed::PROPS == 0
    }
}

fn is_kept(shard: &ShardMut, kept: &BTreeSet<ThingId>, id: ThingId) -> bool {
    kept.contains(&id)
        || shard.actors.get(id).is_some_and(|actor| actor.is_in_hand(shard.cx.world, &shard.state.things))
}

/// Whether anything that lies or stands in an area is of the sort that folds.
pub fn has_foldable(shard: &ShardMut, area: ThingId) -> bool {
    let things = &shard.state.things;
    let mut natives =
        things.contents(area).iter().chain(things.occupants(area)).filter(|id| id.home() == shard.state.id);
    natives.any(|&id| is_foldable(shard.cx.world, id))
}

/// Brings back what the refs of those who have just arrived lead to.
pub fn unfold_for(shard: &mut ShardMut, arrivals: &Things) {
    let Context { world, seed, now, .. } = shard.cx;
    for referent in arrivals.entries().flat_map(|(_, thing)| referents(world, thing)) {
        if shard.state.things.folded.contains_key(&referent) && !world.atlas.is_actor(referent) {
            shard.state.things.unfold(world, referent, None, (seed, now));
        }
    }
}

/// What is claimed, planned with, or referred to by a thing that stays.
fn in_use(shard: &ShardMut, kept: &BTreeSet<ThingId>) -> BTreeSet<ThingId> {
    let world = shard.cx.world;
    let stays = |id: ThingId| id.home() != shard.state.id || !is_foldable(world, id) || is_kept(shard, kept, id);
    let mut in_use = BTreeSet::new();
    for (id, thing) in shard.state.things.entries().filter(|(id, thing)| thing.is_present() && stays(*id)) {
        in_use.extend(referents(world, thing));
        if let Some(actor) = shard.actors.get(id) {
            in_use.extend(shard.state.claims.of(id).map(|claim| claim.thing));
            in_use.extend(actor.mind.status().participants());
            in_use.extend(actor.cursor.rest().iter().flat_map(Op::cast));
        }
    }
    in_use
}

/// Brings back the folded things that are `wanted`, each by its last spot.
pub fn unfold(shard: &mut ShardMut, wanted: impl Fn(&ShardState, ThingId, Spot) -> bool) {
    let Context { world, seed, now, .. } = shard.cx;
    let folded = shard.state.things.folded.iter().map(|(&id, folded)| (id, folded.spot));
    let returning: Vec<_> = folded.filter(|&(id, spot)| wanted(shard.state, id, spot)).collect();
    if returning.is_empty() {
        return;
    }
    let (design, mut ground) = (world.atlas.design(shard.state.id), BTreeMap::new());
    let layout = &design.layout;
    let room_of = |spot| (layout.area_at(spot), layout.region_at(spot));
    // What the author put on a tile, and nobody has moved, belongs there.
    let belongs = |id, last| {
        let native = world.atlas.native(id);
        !native.is_actor && native.spot == last && last != layout.middle(layout.area_at(last))
    };
    let things = &shard.state.things;
    let objects = things.entries().filter(|&(id, _)| !world.atlas.is_area(id) && !things.is_actor(world, id));
    let lying =
        objects.filter_map(|(_, thing)| if let Place::At(at) = thing.state.place { Some(at.spot) } else { None });
    let spoken_for = things.folded.iter().filter(|(id, folded)| belongs(**id, folded.spot));
    let taken: BTreeSet<Spot> = lying.chain(spoken_for.map(|(_, folded)| folded.spot)).collect();
    for (id, last) in returning {
        let dice = world.atlas.dice(id, seed).with((world.rules.clock(now).0 / Duration::DAY.0) as u64);
        let mut draw = || {
            let free: &mut Vec<Spot> = ground.entry(room_of(last)).or_default();
            // Only in a room that is full do they share tiles.
            if free.is_empty() {
                free.extend(
                    layout.free_spots().filter(|spot| room_of(*spot) == room_of(last) && !taken.contains(spot)),
                );
            }
            (!free.is_empty()).then(|| free.swap_remove(dice.below(free.len() as u64) as usize))
        };
        let spot = if belongs(id, last) { None } else { draw() };
        shard.state.things.unfold(world, id, spot, (seed, now));
        shard.buffer.changed.push(Fact::new(id, Key::Place));
        lifecycle::revive(shard, id);
    }
}

fn referents<'a>(world: &'a Blueprint, thing: &'a Thing) -> impl Iterator<Item = ThingId> + 'a {
    let props = world.rules.kind(thing.state.kind).props.iter().filter(|_| thing.is_present());
    let refs = props.filter(|spec| spec.refers_to.is_some() && !spec.common);
    refs.map(|spec| ThingId::from_value(thing.state.read(spec).value))
}
