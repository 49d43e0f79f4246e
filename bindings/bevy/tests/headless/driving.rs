use std::time::Duration;

use bevy_app::PreUpdate;
use bevy_ecs::prelude::*;
use bevy_genius_loci::genius_loci::{Cancellation, EventKind, Filter, Topic};
use bevy_genius_loci::*;
use bevy_math::Vec3;
use bevy_transform::prelude::*;

use crate::game::Game;

fn cancellations(game: &Game) -> Vec<(u32, Cancellation)> {
    game.heard().cancellations.iter().map(|cancelled| (cancelled.ticket, cancelled.why)).collect()
}

#[test]
fn a_driven_body_waits_for_each_answer() {
    let (mut game, _) = Game::in_the_pub();
    let (ada, walk) = (game.entity("ada"), game.drive("ada"));
    assert_eq!(walk.to.as_ref().unwrap().anchor.as_deref(), Some("tap"));
    assert_eq!(game.changes::<OpenIntent>("ada", 200), 0);

    let draw = game.send(Answer::done(ada, walk.ticket)).play(1).get::<OpenIntent>("ada").unwrap().clone();
    assert_eq!((draw.what.as_deref(), draw.host.as_deref()), (Some("draw_ale"), Some(r#"{"animation":"pour"}"#)));
    game.send(Answer::done(ada, draw.ticket)).play(1);
    assert_eq!(game.loci().thing("ada").unwrap().goods("ale"), Some(1));
}

#[test]
fn a_failure_has_no_effect() {
    let (mut game, _) = Game::in_the_pub();
    game.loci_mut().subscribe(Filter::topics([Topic::Did, Topic::Failed]).about("landlord")).unwrap();
    let (landlord, polish) = (game.entity("landlord"), game.drive("landlord"));
    let events = &game.send(Answer::fail(landlord, polish.ticket)).play(1).heard().events;
    assert!(events.iter().any(|event| matches!(event, EventKind::Failed(_))));
    assert!(!events.iter().any(|event| matches!(event, EventKind::Did(_))));
}

#[test]
fn a_cancellation_is_delivered_and_its_late_answer_dropped() {
    let (mut game, _) = Game::in_the_pub();
    let (ada, walk) = (game.entity("ada"), game.drive("ada"));
    game.order("cancel ada").send(Answer::done(ada, walk.ticket)).play(1);
    assert_eq!(cancellations(&game), [(walk.ticket, Cancellation::ByCommand)]);
    assert_eq!(game.heard().cancellations[0].entity, ada);
    let again = game.get::<OpenIntent>("ada").unwrap();
    assert_eq!((again.ticket, &again.to), (walk.ticket + 1, &walk.to));
    assert!(game.heard().refusals.is_empty());
}

#[test]
fn a_time_out_takes_the_component_away_and_the_body_can_be_taken_again() {
    let (mut game, _) = Game::in_the_pub();
    game.body("landlord").insert(Driven::with_patience(Duration::from_secs(1)));
    assert!(game.play(300).is_driven("landlord"));
    game.play(20);
    assert_eq!(cancellations(&game), [(1, Cancellation::TimedOut)]);
    assert!(game.get::<Driven>("landlord").is_none() && game.get::<OpenIntent>("landlord").is_none());
    assert_eq!(game.drive("landlord").ticket, 2);
}

#[test]
fn removing_the_component_or_the_entity_hands_the_body_back() {
    let (mut game, _) = Game::in_the_pub();
    for actor in ["ada", "ben"] {
        game.drive(actor);
    }
    game.body("ada").remove::<Driven>();
    game.body("ben").despawn();
    game.play(1);
    for actor in ["ada", "ben"] {
        assert!(!game.is_driven(actor) && game.get::<Driven>(actor).is_none(), "{actor}");
        assert!(game.get::<OpenIntent>(actor).is_none(), "{actor}");
    }
}

#[test]
fn the_transform_is_the_games_until_the_body_is_handed_back() {
    let (mut game, _) = Game::in_the_pub();
    let (ada, walk) = (game.entity("ada"), game.drive("ada"));
    game.body("ada").insert(Transform::from_xyz(4.0, 0.0, 4.0));
    game.send(Answer::done(ada, walk.ticket)).play(2);
    assert_eq!(game.get::<Transform>("ada").unwrap().translation, Vec3::new(4.0, 0.0, 4.0));
    game.body("ada").remove::<Driven>();
    assert_eq!(game.play(1).get::<Transform>("ada").unwrap().translation, Vec3::new(5.0, 0.0, 5.0));
}

#[test]
fn a_driven_body_reports_its_transform_and_keeps_its_entity_out_of_view() {
    let (mut game, _) = Game::in_the_pub();
    game.drive("ada");
    for actor in ["ada", "landlord"] {
        game.body(actor).insert((InArea("yard".into()), Transform::from_xyz(7.0, 0.0, -7.0)));
    }
    game.play(2);
    let anchor = |actor| game.get::<ActorPosition>(actor).unwrap().anchor.as_deref();
    assert_eq!((anchor("ada"), anchor("landlord")), (Some("stable"), Some("bar")));
    assert!(game.heard().refusals.is_empty());
    game.body("ada").remove::<Driven>();
    assert_eq!(game.play(1).cast(), ["ben", "landlord"]);
}

#[test]
fn a_position_that_is_not_a_number_is_refused() {
    let (mut game, _) = Game::in_the_pub();
    game.drive("landlord");
    game.body("landlord").insert((InArea("pub".into()), Transform::from_xyz(f32::NAN, 0.0, 0.0)));
    assert!(game.play(2).heard().refusals.iter().any(|(_, error)| error.contains("is not a position")));
    assert_eq!(game.get::<ActorPosition>("landlord").unwrap().anchor.as_deref(), Some("bar"));
}

#[test]
fn a_refused_take_over_is_told_once_and_undone() {
    let (mut game, _) = Game::in_the_pub();
    game.body("ada").insert(Driven::with_patience(Duration::ZERO));
    assert!(matches!(&game.play(3).heard().refusals[..], [(_, error)] if error.contains("patience")));
    assert!(game.get::<Driven>("ada").is_none());
}

#[test]
fn the_component_follows_commands() {
    let mut game = Game::of("inn");
    game.order("drive ostler").play(2);
    assert!(game.get::<Driven>("ostler").is_some() && game.get::<OpenIntent>("ostler").is_some());
    assert!(game.order("release ostler").play(1).cast().is_empty());
}

#[test]
fn a_removed_body_is_cancelled_as_gone() {
    let (mut game, _) = Game::in_the_pub();
    let walk = game.drive("ada");
    assert_eq!(game.order("do remove ada").play(2).cast(), ["ben", "landlord"]);
    assert_eq!(cancellations(&game), [(walk.ticket, Cancellation::Gone)]);
    assert!(game.heard().refusals.is_empty());
}

#[test]
fn a_driven_traveller_keeps_its_entity_on_the_road() {
    let mut game = Game::of("bakery");
    game.clock().speed = 600.0;
    game.spawn(LociObserver::of("millbrook"));
    let carter = game.play(1).body("carter").insert(Driven::with_patience(Duration::from_secs(3600))).id();
    let area = |game: &Game| game.get::<ActorPosition>("carter").map(|at| at.area.clone());
    let mut areas = vec![area(&game)];
    for _ in 0..1000 {
        if let Some(ticket) = game.get::<OpenIntent>("carter").map(|intent| intent.ticket) {
            game.send(Answer::done(carter, ticket));
        }
        areas.push(area(game.play(1)));
    }
    areas.dedup();
    assert_eq!(areas[..3], [Some("millbrook".into()), None, Some("market".into())]);
    assert!(game.entity("carter") == carter && game.heard().refusals.is_empty());
}

#[test]
fn a_body_despawned_between_the_sets_is_handed_back_too() {
    let (mut game, _) = Game::in_the_pub();
    game.drive("ada");
    let despawn = |mut commands: Commands, body: Single<Entity, With<Driven>>| commands.entity(*body).despawn();
    game.0.add_systems(PreUpdate, despawn.run_if(run_once).after(LociSystems::Submit).before(LociSystems::Publish));
    assert!(!game.play(2).is_driven("ada") && game.get::<Actor>("ada").is_some());
}
