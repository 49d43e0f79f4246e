use bevy_ecs::prelude::*;
use bevy_genius_loci::genius_loci::{Query as Selection, Script};
use bevy_genius_loci::*;
use bevy_math::Vec3;
use bevy_transform::prelude::*;

use crate::game::{Game, simulation};

#[test]
fn entities_come_and_go_with_the_detail() {
    let mut game = Game::of("inn");
    assert!(game.cast().is_empty());
    let camera = game.spawn(LociObserver::of("pub"));
    assert_eq!(game.play(1).cast(), ["ada", "ben", "landlord"]);
    game.edit(camera).insert(LociObserver::of("yard"));
    assert_eq!(game.play(1).cast(), ["ostler"]);
    assert_eq!(game.0.world().resource::<Actors>().entity("ada"), None);
}

#[test]
fn entities_come_and_go_with_their_actors() {
    let (mut game, _) = Game::in_the_pub();
    game.order("do remove ada").order("teleport ben to loft").order("teleport ostler to pub at door");
    assert_eq!(game.play(1).cast(), ["landlord", "ostler"]);
}

#[test]
fn components_say_what_the_simulation_does() {
    let (mut game, _) = Game::in_the_pub();
    let game = &*game.play(149);
    let (actor, action) = (game.get::<Actor>("landlord").unwrap(), game.get::<ActorAction>("landlord").unwrap());
    assert_eq!((actor.id(), actor.kind()), (game.loci().find("landlord").unwrap(), "landlord"));
    assert_eq!((action.what.as_deref(), action.target.as_deref()), (Some("polish"), Some("bar")));
    assert_eq!(action.host.as_deref(), Some(r#"{"animation":"wipe"}"#));
    assert_eq!(**game.get::<ActionProgress>("landlord").unwrap(), 0.5);
    assert_eq!(&**game.get::<Activity>("landlord").unwrap(), "polish_the_bar");
    assert_eq!(&**game.get::<HostData>("landlord").unwrap(), r#"{"model":"people/landlord"}"#);
    assert_eq!(game.get::<ActorPosition>("landlord").unwrap().anchor.as_deref(), Some("bar"));
    let transform = game.get::<Transform>("landlord").unwrap();
    assert_eq!(transform.translation, Vec3::new(3.0, 0.0, 5.0));
    assert!(transform.local_z().abs_diff_eq(Vec3::NEG_Z, 1e-5));
    assert!(game.get::<HostData>("ada").is_none() && game.get::<Player>("ada").is_none());
}

#[test]
fn components_are_touched_only_when_they_change() {
    let (mut game, _) = Game::in_the_pub();
    assert_eq!(game.changes::<Actor>("landlord", 20), 0);
    assert_eq!(game.changes::<ActorPosition>("landlord", 20), 0);
    assert_eq!(game.changes::<Transform>("landlord", 20), 0);
    assert_eq!(game.changes::<HostData>("landlord", 20), 0);
    assert_eq!(game.changes::<Activity>("landlord", 20), 0);
    assert_eq!(game.changes::<ActionProgress>("landlord", 20), 20);
    // He polishes for 30 seconds, and starts over.
    assert_eq!(game.changes::<ActorAction>("landlord", 300), 1);
    game.clock().paused = true;
    assert_eq!(game.changes::<ActionProgress>("landlord", 20), 0);
}

#[test]
fn a_walker_moves_its_transform_in_its_areas_frame_and_keeps_its_scale() {
    let (mut game, _) = Game::in_the_pub();
    game.body("ada").get_mut::<Transform>().unwrap().scale = Vec3::splat(2.0);
    game.play_until(|game| game.get::<ActorPosition>("ada").unwrap().anchor.as_deref() == Some("tap"));
    assert_eq!(game.get::<Transform>("ada").unwrap().translation, Vec3::new(5.0, 0.0, 5.0));
    game.0.world_mut().resource_mut::<AreaFrames>().insert("pub", Transform::from_xyz(0.0, 10.0, 0.0));
    let transform = game.play(1).get::<Transform>("ada").unwrap();
    assert_eq!((transform.translation, transform.scale), (Vec3::new(5.0, 10.0, 5.0), Vec3::splat(2.0)));
}

#[cfg(feature = "visibility")]
#[test]
fn an_actor_can_have_visible_children_and_stays_hidden_if_the_game_says_so() {
    use bevy_camera::visibility::{InheritedVisibility, Visibility};
    let (mut game, _) = Game::in_the_pub();
    assert_eq!(game.get::<Visibility>("ada"), Some(&Visibility::Inherited));
    assert!(game.get::<InheritedVisibility>("ada").is_some());
    game.body("ada").insert(Visibility::Hidden);
    assert_eq!(game.play(50).get::<Visibility>("ada"), Some(&Visibility::Hidden));
}

#[test]
fn a_change_of_kind_keeps_the_entity() {
    let (mut game, _) = Game::in_the_pub();
    let ada = game.entity("ada");
    game.order("do become ada ostler").play(1);
    assert_eq!((game.entity("ada"), game.get::<Actor>("ada").unwrap().kind()), (ada, "ostler"));
}

#[test]
fn a_player_has_an_entity_where_nobody_looks() {
    let mut game = Game::of("inn");
    let cast = game.order("spawn player in loft").order("spawn regular in loft").play(3).cast();
    assert_eq!(cast.len(), 1);
    assert!(game.get::<Player>(&cast[0]).is_some() && game.get::<ActorAction>(&cast[0]).is_none());
}

#[test]
fn an_entity_that_the_game_despawns_comes_back() {
    let (mut game, _) = Game::in_the_pub();
    let ada = game.entity("ada");
    game.edit(ada).despawn();
    assert_eq!(game.play(1).cast(), ["ada", "ben", "landlord"]);
    assert_ne!(game.entity("ada"), ada);
}

#[test]
fn whoever_observes_an_arrival_finds_the_whole_actor_and_the_simulation() {
    #[derive(Component)]
    struct Dressed(String);
    fn dress(added: On<Add, Actor>, mut commands: Commands, loci: Res<Loci>, actors: Query<(&HostData, &Transform)>) {
        if let Ok((host, _)) = actors.get(added.entity) {
            commands.entity(added.entity).insert(Dressed(format!("{} {}", loci.world().name(), &**host)));
        }
    }
    let mut game = Game::of("inn");
    game.0.add_observer(dress);
    game.spawn(LociObserver::of("pub"));
    assert_eq!(game.play(1).get::<Dressed>("landlord").unwrap().0, r#"The inn {"model":"people/landlord"}"#);
}

#[test]
fn under_a_roving_camera_the_entities_are_the_detailed_actors_and_the_journal_replays() {
    let mut game = Game::of("valley");
    game.loci_mut().record_commands(true);
    game.clock().speed = 600.0;
    let (camera, mut most) = (game.spawn(()), 0);
    for area in ["village-1", "village-1/street", "village-2", "village-2/pub", "village-1/street"] {
        game.edit(camera).insert(LociObserver::of(area).within(10));
        for _ in 0..30 {
            let (cast, loci) = (game.play(1).cast(), game.loci());
            let detailed = loci.select(&Selection::all().actors().expanded()).unwrap();
            let mut names: Vec<_> = detailed.into_iter().map(|id| loci.thing(id).unwrap().name()).collect();
            names.sort();
            assert_eq!(cast, names);
            most = most.max(cast.len());
        }
    }
    assert!(most > 20 && game.heard().refusals.is_empty());
    let mut replayed = simulation("valley");
    replayed.replay(&Script::parse(&game.loci().journal().unwrap()).unwrap()).unwrap();
    assert_eq!(replayed.hash(), game.loci().hash());
}
