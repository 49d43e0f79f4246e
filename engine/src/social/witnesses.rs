//! Who witnesses a notable event: whoever could perceive it, at either level of detail.

use loci_genii::Surroundings;
use loci_rules::{Facts, Geography, Place, ThingId};

use crate::access::{Bystander, ShardMut};
use crate::effects::Incident;
use crate::truth::Senses;

/// In order of id.
pub fn witnesses(shard: &mut ShardMut, incident: &Incident) -> Vec<ThingId> {
    let world = shard.cx.world;
    let Incident { ref tale, source, noise_tiles } = *incident;
    let is_area = world.atlas.is_area(source);
    let mut near = match noise_tiles > 0 || is_area {
        true => shard.actors.ids(),
        false => actors_on_map(shard, incident),
    };
    let when = &world.rules.notable(tale.notable).when;
    near.retain(|&id| {
        let Some(Bystander { senses, actor, .. }) = shard.bystander(id) else { return false };
        let hears = || noise_tiles > 0 && senses.hears(source, tale.at, noise_tiles);
        let with = tale.bindings(id, ThingId::NONE);
        actor.asleep.is_none()
            && (id == source || sees(&senses, incident) || hears())
            && (id == tale.parts[0].0 || when.as_ref().is_none_or(|when| when.holds(senses.truth(), &with)))
    });
    near
}

/// With those who are inside something.
fn actors_on_map(shard: &ShardMut, Incident { tale, source, .. }: &Incident) -> Vec<ThingId> {
    let world = shard.cx.world;
    let (things, floor) = (&shard.state.things, world.atlas.layout(shard.state.id).floor_at(tale.at.spot));
    let mut found = shard.state.occupants_of_map(world, tale.at.spot).into_vec();
    found.extend(floor.areas.iter().flat_map(|&area| things.contents(ThingId::new(shard.state.id, area as usize))));
    let mut done = 0;
    while let Some(&holder) = found.get(done) {
        found.extend_from_slice(things.contents(holder));
        done += 1;
    }
    found.push(*source);
    found.retain(|&thing| things.is_actor(world, thing));
    found.sort_unstable();
    found.dedup();
    found
}

fn sees(senses: &Senses, &Incident { ref tale, source, .. }: &Incident) -> bool {
    let truth = senses.truth();
    match truth.state.things.place(source) {
        Place::At(_) if truth.world.atlas.is_area(source) && senses.perceived(source).is_some() => true,
        // Those who are shut in together see each other.
        place @ Place::In(_) if truth.location(source) == Some(tale.at) => {
            place == truth.state.things.place(truth.actor) || senses.in_view(source, place)
        }
        // The same deed may have moved or removed its doer.
        _ => senses.in_view(source, Place::At(tale.at)),
    }
}
