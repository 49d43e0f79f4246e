//! Walking about as the player. A game would see to walls and doors itself, so here the inspector does.

use loci_api::inspect::{Census, Choice, Kind, Move, Occupation, Settlement};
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

fn all(simulation: &Simulation) -> Vec<Thing<'_>> {
    let kinds = Kind::all(simulation.world()).filter(|kind| kind.is_player() && !kind.is_abstract());
    let mut ids: Vec<_> =
        kinds.flat_map(|kind| simulation.select(&Query::all().of_kind(kind.name()))).flatten().collect();
    ids.sort_unstable_by_key(|id| id.to_bits());
    ids.dedup();
    ids.into_iter().filter_map(|id| simulation.thing(id).ok()).filter(Thing::is_player).collect()
}

/// The one that the designer walks as: whichever is selected, or else one that has been spawned. It is found in the
/// simulation, so that it outlasts the page and goes with a snapshot.
pub fn in_hand<'a>(simulation: &'a Simulation, selected: Option<Thing<'a>>) -> Option<Thing<'a>> {
    let spawned = || all(simulation).into_iter().find(|player| !simulation.world().declares(&player.name()));
    selected.filter(Thing::is_player).or_else(spawned)
}

/// The players whose table or kind another version of the world lacks.
pub fn lost_in(simulation: &Simulation, world: &World) -> Vec<String> {
    let is_lost = |player: &Thing| {
        simulation.world().declares(&player.name()) && !world.declares(&player.name())
            || Kind::all(world).all(|kind| kind.name() != player.kind())
    };
    all(simulation).into_iter().filter(is_lost).map(|player| player.name()).collect()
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
pub fn choices(simulation: &Simulation, player: &Thing) -> Value {
    let (name, exit) = (player.name(), |way: Move| way.to.anchor.filter(|_| !way.leaves_area).unwrap_or(way.to.area));
    let near = simulation.select(&Query::all().near(&name, ARMS_LENGTH)).unwrap_or_default();
    let near: Vec<_> = near.into_iter().take(THINGS_OFFERED_MAX).filter_map(|id| simulation.thing(id).ok()).collect();
    let mut offers = Vec::new();
    for target in &near {
        let choices = Choice::all(player, target).into_iter();
        for Choice { what, obstacle, .. } in choices.filter(|it| target.id() != player.id() || it.obstacle.is_none()) {
            offers.push(json!({ "what": what, "target": target.name(), "obstacle": obstacle }));
        }
    }
    json!({
        "name": name,
        "exits": Move::exits(player).into_iter().map(exit).collect::<Vec<_>>(),
        "offers": offers,
        "vacancies": vacancies(simulation, player, &near),
        "roles": Occupation::of(player).roles().map(|(role, _)| role).collect::<Vec<_>>(),
        "action": player.action(),
    })
}

/// The roles at hand that the player would be given, as trying on a copy shows.
fn vacancies(simulation: &Simulation, player: &Thing, near: &[Thing]) -> Vec<Value> {
    let around = std::iter::successors(player.holder(), |&area| simulation.thing(area).ok()?.holder());
    let sites: Vec<_> = near.iter().map(Thing::id).chain(around).collect();
    let posts = Census::of_settlements(simulation, [Settlement::of(player)]).posts();
    let open = posts.iter().filter(|post| post.open && sites.contains(&post.site));
    let roles = open.flat_map(|post| post.roles.iter().map(|roster| (roster.role, post.site)));
    let is_free = |&(role, site): &(&str, _)| {
        Occupation::of(player).roles().all(|(held, _)| held != role)
            && simulation.clone().submit(Command::join(player.id(), role, site)).is_ok()
    };
    roles.filter(is_free).map(|(role, site)| json!({ "role": role, "site": simulation.name_of(site).ok() })).collect()
}
