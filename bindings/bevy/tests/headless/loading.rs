use bevy_genius_loci::genius_loci::{Command, Simulation};
use bevy_genius_loci::*;

use crate::game::{Game, simulation};

fn load(game: &mut Game, save: &[u8]) {
    game.0.insert_resource(Loci::new(Simulation::from_bytes(save).unwrap()));
}

#[test]
fn a_load_makes_the_entities_anew_and_changes_no_history() {
    let ((mut game, _), (mut unbroken, _)) = (Game::in_the_pub(), Game::in_the_pub());
    let (save, ada) = (game.play(50).loci().to_bytes(), game.entity("ada"));
    load(game.order("do remove ben").play(30), &save);
    assert_eq!(game.play(100).cast(), ["ada", "ben", "landlord"]);
    assert!(game.0.world().get_entity(ada).is_err());
    assert_eq!(game.loci().observers(), ["pub"]);
    assert_eq!(game.loci().hash(), unbroken.play(150).loci().hash());
}

#[test]
fn a_saves_observers_give_way_to_the_components() {
    let (mut game, camera) = Game::in_the_pub();
    let save = game.loci().to_bytes();
    game.edit(camera).insert(LociObserver::of("yard"));
    load(game.play(1), &save);
    assert_eq!(game.play(1).cast(), ["ostler"]);
    assert_eq!(game.loci().observers(), ["yard"]);
}

#[test]
fn open_tickets_come_back_even_out_of_view_and_old_answers_do_not_reach_them() {
    let (mut game, camera) = Game::in_the_pub();
    let (ada, walk) = (game.entity("ada"), game.drive("ada"));
    game.edit(camera).despawn();
    let save = game.play(1).loci().to_bytes();
    load(game.send(Answer::done(ada, walk.ticket)), &save);
    assert_eq!(game.play(2).cast(), ["ada"]);
    assert!(game.get::<Driven>("ada").is_some());
    assert_eq!(game.get::<OpenIntent>("ada").unwrap().ticket, walk.ticket);

    game.send(Answer::done(game.entity("ada"), walk.ticket)).play(1);
    assert_eq!(game.get::<OpenIntent>("ada").unwrap().what.as_deref(), Some("draw_ale"));
}

#[test]
fn without_the_resource_there_are_no_actors() {
    let (mut game, _) = Game::in_the_pub();
    let loci = game.0.world_mut().remove_resource::<Loci>().unwrap();
    assert!(game.play(2).cast().is_empty());
    game.0.insert_resource(loci);
    assert_eq!(game.play(1).cast(), ["ada", "ben", "landlord"]);
    assert_eq!(game.loci().observers(), ["pub"]);
}

#[test]
fn another_world_can_be_assigned_in_place() {
    let (mut game, _) = Game::in_the_pub();
    *game.loci_mut() = Loci::new(simulation("button"));
    assert_eq!(game.order("detail full").play(1).cast(), ["anna"]);
}

#[test]
fn a_patch_keeps_the_entities_and_renews_their_ids() {
    let (mut game, _) = Game::in_the_pub();
    let (landlord, polish) = (game.entity("landlord"), game.drive("landlord"));
    let ada = game.get::<Actor>("ada").unwrap().clone();
    let pack = "[thing.abe]\nkind = \"regular\"\nin = \"pub\"\nat = \"door\"\n";
    let patched = game.loci().world().with_pack_text("abe", pack).unwrap();
    game.loci_mut().change_world(&patched).unwrap();
    game.send(LociCommand(Command::suspend(&ada))).send(Answer::done(landlord, polish.ticket));

    assert_eq!(game.play(1).cast(), ["abe", "ada", "ben", "landlord"]);
    assert!(game.loci().thing(ada.id()).is_err());
    assert!(game.loci().thing(game.get::<Actor>("ada").unwrap().id()).unwrap().is_suspended());
    assert_eq!(game.entity("landlord"), landlord);
    assert_eq!(game.get::<OpenIntent>("landlord").unwrap().ticket, polish.ticket + 1);
    assert!(game.heard().refusals.is_empty());
}

#[test]
fn an_actor_that_a_patch_renames_keeps_its_entity() {
    let (mut game, _) = Game::in_the_pub();
    let (ada, mut files) = (game.entity("ada"), game.loci().world().files());
    for (_, text) in files.files.iter_mut().filter(|(_, text)| text.contains(r#""ada""#)) {
        *text = text.replace(r#""ada""#, r#""eve""#) + "\n[[renamed]]\nthing = 'ada'\nto = 'eve'\n";
    }
    game.loci_mut().change_world(&files.load().unwrap()).unwrap();
    assert_eq!(game.play(1).cast(), ["ben", "eve", "landlord"]);
    assert_eq!((game.entity("eve"), game.get::<Actor>("eve").unwrap().name()), (ada, "eve"));
    assert_eq!(game.0.world().resource::<Actors>().entity("ada"), None);
}

#[test]
fn a_patch_cancels_a_walk_and_gives_it_out_again() {
    let (mut game, _) = Game::in_the_pub();
    let walk = game.drive("ada");
    let patched = game.loci().world().with_pack_text("salt", "[goods.salt]").unwrap();
    game.loci_mut().change_world(&patched).unwrap();
    let again = game.play(1).get::<OpenIntent>("ada").unwrap();
    assert_eq!((again.ticket, &again.to), (walk.ticket + 1, &walk.to));
    assert!(matches!(game.heard().cancellations[..], [cancelled] if cancelled.ticket == walk.ticket));
}
