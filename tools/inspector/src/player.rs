//! Walking about as the player. A game would see to walls and doors itself, so here the inspector does.

use loci_lod::Passage;
use loci_rules::{Geography, Location, ThingId};
use serde_json::{Value, json};

use super::{Refusal, refuse};
use crate::{Command, Place, Position, Query, Simulation, World};

/// For a world that has no kind of player.
pub const PACK: (&str, &str) = ("onlooker.toml", "[kind.onlooker]\nplayer = true\n");
/// How far away, in tiles, things are offered to the player.
const ARMS_LENGTH: f64 = 2.0;
const THINGS_OFFERED_MAX: usize = 12;

/// The most particular kind of player, which is the world's own if it has one beside the standard pack's.
pub fn kind_in(world: &World) -> Option<&str> {
    let kinds = world.blueprint.rules.kinds.iter().filter(|kind| kind.player && !kind.is_abstract);
    kinds.min_by_key(|kind| (kind.family.len(), kind.name == "player")).map(|kind| kind.name.as_str())
}

pub fn spawn(world: &World, area: &str, tile: Option<[u32; 2]>) -> Command {
    Command::spawn(kind_in(world).unwrap_or_default(), tile.map_or(area.into(), |tile| Place::tile(area, tile)))
}

fn stand(simulation: &Simulation, player: &str) -> Result<(ThingId, Location), Refusal> {
    let thing = simulation.thing(player)?;
    match simulation.engine().location_now(thing.id) {
        Some(at) if thing.is_player() => Ok((thing.id, at)),
        _ => refuse(format!("`{player}` is not a player who stands anywhere")),
    }
}

fn check_open(simulation: &Simulation, (player, at): (ThingId, Location), passage: Passage) -> Result<(), Refusal> {
    let (engine, world) = (simulation.engine(), &simulation.world().blueprint);
    match world.toll(at.settlement, passage).filter(|_| !world.is_open(engine, player, at.settlement, passage)) {
        Some((condition, owner)) if !world.atlas.is_area(owner) => {
            refuse(format!("{} is shut: it needs `{}`", world.atlas.name(owner), condition.text))
        }
        Some((condition, _)) => refuse(format!("this way needs `{}`", condition.text)),
        None => Ok(()),
    }
}

pub fn walk(simulation: &Simulation, player: &str, step: [i8; 2]) -> Result<Command, Refusal> {
    let (atlas, (id, here)) = (&simulation.world().blueprint.atlas, stand(simulation, player)?);
    let (design, floor) = (atlas.design(here.settlement), atlas.layout(here.settlement).floor_at(here.spot));
    let mut beside = floor.grid.neighbours(floor.tile(here.spot)).map(|(tile, _)| floor.spot(tile));
    let Some(spot) = beside.find(|&spot| design.layout.offset(here.spot, spot) == Some(step.map(i32::from))) else {
        return refuse("there is no floor that way");
    };
    if let Some(gate) = design.natives.iter().position(|native| native.is_gate && native.spot == spot) {
        check_open(simulation, (id, here), Passage::Gate(gate as u32))?;
    }
    Ok(Command::report(player, &Position::new(atlas, Location { spot, ..here })))
}

fn exits(simulation: &Simulation, here: Location) -> impl Iterator<Item = (Passage, Location)> {
    let paths = simulation.world().blueprint.atlas.paths(here.settlement);
    paths.filter(move |&(_, from, _)| from == here.spot).map(|(passage, _, to)| (passage, to))
}

/// A path takes the player no time.
pub fn exit(simulation: &Simulation, player: &str, exit: usize) -> Result<Command, Refusal> {
    let (id, here) = stand(simulation, player)?;
    let Some((passage, to)) = exits(simulation, here).nth(exit) else { return refuse("no path starts here") };
    check_open(simulation, (id, here), passage)?;
    Ok(Command::teleport(player, &Position::new(&simulation.world().blueprint.atlas, to)))
}

/// Where the player can go from where it stands, and what it can do there.
pub fn choices(simulation: &Simulation, player: &str) -> Result<Value, Refusal> {
    let (atlas, (id, here)) = (&simulation.world().blueprint.atlas, stand(simulation, player)?);
    let exit = |(_, to): (Passage, Location)| {
        let Position { area, anchor, .. } = Position::new(atlas, to);
        anchor.filter(|_| atlas.area_at(to) == atlas.area_at(here)).unwrap_or(area)
    };
    let mut offers = Vec::new();
    for thing in simulation.select(&Query::all().near(player, ARMS_LENGTH))?.into_iter().take(THINGS_OFFERED_MAX) {
        let target = simulation.thing(thing)?;
        for offer in simulation.offers(player, thing)? {
            if target.id != id || offer.obstacle.is_none() {
                offers.push(json!({ "what": offer.what, "target": target.name(), "obstacle": offer.obstacle }));
            }
        }
    }
    let exits: Vec<String> = exits(simulation, here).map(exit).collect();
    Ok(json!({ "name": player, "exits": exits, "offers": offers, "action": simulation.thing(player)?.action() }))
}
