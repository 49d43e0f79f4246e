use bevy_genius_loci::genius_loci::{Simulation, Source};
use bevy_genius_loci::*;
use bevy_math::{Quat, Vec3};
use bevy_transform::prelude::*;

use crate::game::Game;

/// In Bevy's axes, with tiles of two metres.
const UPRIGHT: [&str; 6] = [
    "space.up=y",
    "space.handedness=right",
    "space.units_per_tile=2",
    "area.green.origin=[10,1,20]",
    "area.mill.origin=[90,0,20]",
    "area.mill.anchors.door.position=[3,0,5]",
];

fn fair(settings: &[&str]) -> Game {
    let source = Source::text(include_str!("../../../c/tests/fair.toml")).set("membrane.keep=0");
    let world = settings.iter().fold(source, |source, setting| source.set(setting)).load().unwrap();
    Game::with(LociPlugin::default(), Simulation::new(&world, 1))
}

#[track_caller]
fn assert_near(found: Vec3, wanted: [f32; 3]) {
    assert!(found.abs_diff_eq(wanted.into(), 1e-3), "{found} is not {wanted:?}");
}

#[test]
fn a_walker_glides_from_tile_to_tile_from_its_areas_origin() {
    let mut game = fair(&UPRIGHT);
    game.spawn(LociObserver::of("green"));
    for frame in 1..=25 {
        let transform = game.play(1).get::<Transform>("walker").unwrap();
        assert_near(transform.translation, [13.0 + 0.2 * frame as f32, 1.0, 23.0]);
        assert_near(*transform.local_z(), [1.0, 0.0, 0.0]);
    }
    let motion = game.get::<ActorMotion>("walker").unwrap();
    assert_eq!((motion.velocity, motion.speed), (Vec3::new(2.0, 0.0, 0.0), 2.0));
    assert_eq!(game.changes::<ActorMotion>("walker", 3), 0);
    assert!(game.play(30).get::<ActorMotion>("walker").is_none());
    assert_eq!(game.changes::<Transform>("walker", 10), 0);
}

#[test]
fn in_a_flat_game_a_walker_turns_about_z_and_a_frame_turns_its_velocity() {
    let mut game = fair(&["space.handedness=right"]);
    game.spawn(LociObserver::of("green"));
    game.spawn(LociObserver::of("mill"));
    assert_near(game.play(15).get::<Transform>("walker").unwrap().translation, [1300.0, 1850.0, 0.0]);
    let frame = Transform::from_rotation(Quat::from_rotation_z(90_f32.to_radians()));
    game.0.world_mut().resource_mut::<AreaFrames>().insert("green", frame);
    assert_near(game.play(1).get::<ActorMotion>("walker").unwrap().velocity, [0.0, 100.0, 0.0]);
    assert_near(*game.get::<Transform>("walker").unwrap().local_x(), [0.0, 1.0, 0.0]);

    let at_the_door = game.get::<Transform>("cy").unwrap();
    assert_near(at_the_door.translation, [9150.0, 2250.0, 0.0]);
    assert_near(*at_the_door.local_x(), [0.0, 1.0, 0.0]);
}

#[test]
fn between_areas_that_frames_have_parted_a_walker_waits_and_jumps() {
    let points_on_the_way = |frame: Transform| {
        let mut game = Game::of("inn");
        game.0.world_mut().resource_mut::<AreaFrames>().insert("yard", frame);
        game.order("detail full").order("teleport ada to yard at porch");
        let mut points: Vec<_> = (0..19).map(|_| game.play(1).get::<Transform>("ada").unwrap().translation).collect();
        points.dedup();
        points
    };
    assert_eq!(points_on_the_way(Transform::IDENTITY).len(), 19);
    assert_eq!(points_on_the_way(Transform::from_xyz(100.0, 0.0, 0.0)), [Vec3::new(100.0, 0.0, -2.0)]);
}

#[test]
fn an_observer_and_a_player_need_not_name_their_areas() {
    let mut game = fair(&UPRIGHT);
    let camera = game.spawn((LociObserver::here().within(3), Transform::from_xyz(15.0, 9.0, 23.0)));
    assert_eq!(game.play(2).loci().observers(), ["green"]);
    game.edit(camera).insert(Transform::from_xyz(91.0, 9.0, 23.0));
    assert_eq!(game.play(2).loci().observers(), ["mill"]);

    game.order("spawn player in green").play(1);
    game.body("green/spawned-1").insert((InArea::here(), Transform::from_xyz(18.9, 1.0, 24.2)));
    assert_eq!(game.play(2).get::<ActorPosition>("green/spawned-1").unwrap().tile, Some([4, 2]));

    let told = game.heard().refusals.len();
    game.edit(camera).remove::<(Transform, GlobalTransform)>();
    let refusals = &game.play(5).heard().refusals[told..];
    assert!(matches!(refusals, [(None, cause)] if cause.contains("GlobalTransform")), "{refusals:?}");
}

#[test]
fn here_is_where_the_frames_have_put_the_areas() {
    let more = ["area.nook={in='green',rect=[4,1,2,2]}", "area.cellar={map='...',origin=[10,-9,20]}"];
    let mut game = fair(&[&UPRIGHT[..], &more[..]].concat());
    game.0.world_mut().resource_mut::<AreaFrames>().insert("green", Transform::from_xyz(200.0, 0.0, 0.0));
    let camera = game.spawn(LociObserver::here());
    for (x, area) in [(213.0, "green"), (219.0, "nook"), (13.0, "cellar"), (91.0, "mill")] {
        game.edit(camera).insert(Transform::from_xyz(x, 1.0, 23.0));
        assert_eq!(game.play(2).loci().observers(), [area]);
    }

    game.order("spawn player in green").play(1);
    for (area, x, tile) in [(InArea::here(), 215.0, [2, 2]), (InArea("nook".into()), 219.0, [4, 2])] {
        game.body("green/spawned-1").insert((area, Transform::from_xyz(x, 1.0, 25.0)));
        assert_eq!(game.play(2).get::<ActorPosition>("green/spawned-1").unwrap().tile, Some(tile));
    }
}

#[test]
fn a_player_has_its_roles_and_its_journey() {
    let (mut game, hero) = (fair(&UPRIGHT), "green/spawned-1");
    game.order("spawn player in green at 1,2 as hero").order("join hero sitter at stall").play(1);
    let roles = game.get::<ActorRoles>(hero).unwrap();
    assert_eq!((roles.len(), &*roles[0].role, &*roles[0].specialist), (1, "sitter", "stall:seating"));

    game.clock().speed = 150.0;
    game.order("quit hero sitter").order("travel hero to mill").play(10);
    let journey = game.get::<ActorJourney>(hero).unwrap();
    assert_eq!((&*journey.from.area, &*journey.to.area, journey.progress), ("green", "mill", 0.25));
    assert!(game.get::<ActorRoles>(hero).is_none() && game.play(31).get::<ActorJourney>(hero).is_none());
}
