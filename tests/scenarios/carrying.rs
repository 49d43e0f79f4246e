//! A game's ids are carried over patches.

use genius_loci::{Command, Id, Query, Simulation, World};

use crate::story::{load, scene, span, valley};

fn yard(things: &[&str], more: &str) -> World {
    let things: String =
        things.iter().map(|name| format!("thing.{name} = {{ kind = 'box', in = 'yard' }}\n")).collect();
    load(scene(&format!("area.yard = {{}}\nkind.box = {{}}\n{things}{more}")))
}

fn carried(simulation: &Simulation, id: Id) -> Option<String> {
    simulation.carry(id).ok().map(|id| simulation.name_of(id).unwrap())
}

#[test]
fn an_id_follows_its_thing_through_renames_and_several_patches() {
    let mut game = Simulation::new(&yard(&["chest", "crate", "tub", "urn"], ""), 1);
    let spawned = game.submit(Command::spawn("box", "yard")).unwrap().unwrap();
    let [area, chest, lost, tub, urn] = ["yard", "chest", "crate", "tub", "urn"].map(|name| game.find(name).unwrap());
    assert_eq!(game.carry(chest).unwrap(), chest);
    game.apply("remove urn").unwrap();
    let save = game.to_bytes();

    let second = yard(&["barrel", "tub", "trunk", "urn"], "renamed = [{ thing = 'chest', to = 'trunk' }]");
    game.change_world(&second).unwrap();
    assert!(game.thing(chest).is_err());
    let wanted = [Some("yard"), Some("trunk"), None, Some("tub"), None, Some("yard/spawned-1")];
    let found = |game: &Simulation| [area, chest, lost, tub, urn, spawned].map(|id| carried(game, id));
    assert_eq!(found(&game), wanted.map(|name| name.map(String::from)));
    assert_eq!(found(&Simulation::from_bytes_in(&save, &second).unwrap()), found(&game));

    // The new crate is another than the one that the first patch removed.
    let (barrel, before) = (game.find("barrel").unwrap(), found(&game));
    game.change_world(&yard(&["crate", "trunk", "tub", "barrel", "urn"], "")).unwrap();
    assert_eq!((found(&game), carried(&game, barrel).as_deref()), (before, Some("barrel")));
    assert!(game.carry(lost).unwrap_err().to_string().contains("a patch has removed"));
    for bits in [0, 7, u64::MAX, spawned.to_bits() + 1, chest.to_bits() + (1 << 40)] {
        assert!(game.carry(Id::from_bits(bits)).is_err());
    }
}

#[test]
fn every_id_of_a_valley_is_carried_when_it_gains_a_village() {
    let mut game = Simulation::new(&load(valley(2)), 1);
    game.advance(span("6h")).unwrap();
    let ids = game.select(&Query::all()).unwrap();
    let names: Vec<_> = ids.iter().map(|&id| game.name_of(id).ok()).collect();
    game.change_world(&load(valley(3))).unwrap();
    assert!(ids.len() > 100);
    assert_eq!(ids.iter().map(|&id| carried(&game, id)).collect::<Vec<_>>(), names);
}
