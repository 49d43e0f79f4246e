use bevy_genius_loci::genius_loci::{EventKind, Filter, Topic};
use bevy_genius_loci::*;
use bevy_transform::prelude::*;

use crate::game::Game;

#[test]
fn adding_changing_removing_and_despawning_move_the_membrane() {
    let (mut game, camera) = Game::in_the_pub();
    let detailed = |game: &mut Game| ["pub", "yard"].map(|area| game.play(1).is_expanded(area));
    assert_eq!(detailed(&mut game), [true, false]);
    game.edit(camera).get_mut::<LociObserver>().unwrap().area = "yard".into();
    assert_eq!(detailed(&mut game), [false, true]);
    game.edit(camera).remove::<LociObserver>();
    assert_eq!(detailed(&mut game), [false, false]);
    game.edit(camera).insert(LociObserver::of("pub"));
    assert_eq!(detailed(&mut game), [true, false]);
    game.edit(camera).despawn();
    assert_eq!(detailed(&mut game), [false, false]);
    assert!(game.loci().observers().is_empty() && game.heard().refusals.is_empty());
}

#[test]
fn of_two_in_one_area_the_right_one_goes() {
    for (leaving, loft_stays) in [(0, false), (1, true)] {
        let mut game = Game::of("inn");
        let cameras = [50, 0].map(|radius| game.play(1).spawn(LociObserver::of("pub").within(radius)));
        game.play(1).edit(cameras[leaving]).despawn();
        assert_eq!(game.play(1).is_expanded("loft"), loft_stays);
        assert_eq!(game.loci().observers(), ["pub"]);
    }
}

#[test]
fn a_move_coarsens_nothing_that_stays_in_view() {
    let (mut game, camera) = Game::in_the_pub();
    game.loci_mut().subscribe(Filter::topics([Topic::Coarsened, Topic::Refined])).unwrap();
    game.edit(camera).insert(LociObserver::of("village"));
    let events = &game.play(1).heard().events;
    assert!(matches!(events[..], [EventKind::Refined { .. }, EventKind::Refined { .. }]), "{events:?}");
}

#[test]
fn a_radius_follows_the_transform_and_ignores_a_sway() {
    let mut game = Game::of("inn");
    game.0.world_mut().resource_mut::<AreaFrames>().insert("yard", Transform::from_xyz(100.0, 0.0, 0.0));
    let camera = game.spawn((LociObserver::of("yard").within(4), Transform::from_xyz(100.0, 0.0, -12.0)));
    assert!(!game.play(2).is_expanded("pub"));
    game.edit(camera).insert(Transform::from_xyz(100.1, 0.0, -2.5));
    assert!(game.play(2).is_expanded("pub"));

    game.loci_mut().record_commands(true);
    game.edit(camera).insert(Transform::from_xyz(100.4, 0.2, -2.2));
    assert!(!game.play(2).loci().journal().unwrap().contains("observe"));
}

#[test]
fn an_unknown_area_is_refused_once() {
    let mut game = Game::of("inn");
    let camera = game.spawn(LociObserver::of("pubb"));
    game.play(5).edit(camera).despawn();
    let refusals = &game.play(1).heard().refusals;
    assert!(matches!(&refusals[..], [(Some(_), error)] if error.contains("unknown area `pubb`")), "{refusals:?}");
}
