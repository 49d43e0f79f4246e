//! Walking about as the player. A game would see to walls and doors itself, so here the inspector does.

use loci_api::inspect::{Kind, Move};
use loci_api::{Command, Place, Query, Simulation, Thing, World};
use serde_json::{Value, json};

use crate::refusal::{Refusal, refuse};

/// For a world that has no kind of player.
pub const PACK: (&str, &str) = ("onlooker.toml", "[kind.onlooker]\nplayer = true\n");
/// How far away, in tiles, things are offered to the player.
const ARMS_LENGTH: f64 = 2.0;
const THINGS_OFFERED_MAX: usize = 12;

/// The most particular kind of player, which is the world's own if it has one beside the standard pack's.
pub fn kind_in(world: &World) -> Option<&str> {
    let kinds = Kind::all(world).filter(|kind| kind.is_player() && !kind.is_abstract());
    kinds.min_by_key(|kind| (kind.family().len(), kind.name() == "player")).map(|kind| kind.name())
}

pub fn spawn(world: &World, area: &str, tile: Option<[u32; 2]>) -> Command {
    Command::spawn(kind_in(world).unwrap_or_default(), tile.map_or(area.into(), |tile| Place::tile(area, tile)))
}

fn find<'a>(simulation: &'a Simulation, player: &str) -> Result<Thing<'a>, Refusal> {
    match simulation.thing(player)? {
        thing if thing.is_player() && thing.position().is_some() => Ok(thing),
        _ => refuse(format!("`{player}` is not a player who stands anywhere")),
    }
}

fn destination(way: Move) -> Result<Place, Refusal> {
    way.obstacle.map_or(Ok(Place::from(&way.to)), refuse)
}

pub fn walk(simulation: &Simulation, player: &str, step: [i8; 2]) -> Result<Command, Refusal> {
    match Move::step(&find(simulation, player)?, step.map(i32::from)) {
        Some(way) => Ok(Command::report(player, destination(way)?)),
        None => refuse("there is no floor that way"),
    }
}

/// A path takes the player no time.
pub fn exit(simulation: &Simulation, player: &str, exit: usize) -> Result<Command, Refusal> {
    match Move::exits(&find(simulation, player)?).into_iter().nth(exit) {
        Some(way) => Ok(Command::teleport(player, destination(way)?)),
        None => refuse("no path starts here"),
    }
}

/// Where the player can go from where it stands, and what it can do there.
pub fn choices(simulation: &Simulation, player: &str) -> Result<Value, Refusal> {
    let own = find(simulation, player)?;
    let exit = |way: Move| way.to.anchor.filter(|_| !way.leaves_area).unwrap_or(way.to.area);
    let mut offers = Vec::new();
    for thing in simulation.select(&Query::all().near(player, ARMS_LENGTH))?.into_iter().take(THINGS_OFFERED_MAX) {
        let target = simulation.thing(thing)?;
        for offer in simulation.offers(player, thing)? {
            if thing != own.id() || offer.obstacle.is_none() {
                offers.push(json!({ "what": offer.what, "target": target.name(), "obstacle": offer.obstacle }));
            }
        }
    }
    let exits: Vec<String> = Move::exits(&own).into_iter().map(exit).collect();
    Ok(json!({ "name": player, "exits": exits, "offers": offers, "action": own.action() }))
}
