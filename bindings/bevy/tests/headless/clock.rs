use std::time::Duration;

use bevy_app::FixedPreUpdate;
use bevy_genius_loci::*;
use bevy_time::{Fixed, Time, TimeUpdateStrategy, Virtual};

use crate::game::{FRAME, Game, simulation};

#[test]
fn the_world_follows_bevys_time_at_the_clocks_speed() {
    let mut game = Game::of("inn");
    assert_eq!(game.play(10).loci().now(), 10 * FRAME);
    game.clock().speed = 30.0;
    assert_eq!(game.play(10).loci().now(), 310 * FRAME);
}

#[test]
fn fractions_of_a_millisecond_add_up_with_or_without_a_budget() {
    for budget in [None, Some(Duration::MAX)] {
        let mut game = Game::of("inn");
        game.0.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_micros(16_600)));
        game.clock().budget = budget;
        assert_eq!(game.play(100).loci().now(), Duration::from_millis(1660));
    }
}

#[test]
fn a_pause_stops_time_but_not_commands() {
    let mut game = Game::of("inn");
    game.clock().paused = true;
    game.order("pin pub").play(5);
    assert_eq!((game.loci().now(), game.is_expanded("pub")), (Duration::ZERO, true));
    game.clock().paused = false;
    assert_eq!(game.play(1).loci().now(), FRAME);
    game.0.world_mut().resource_mut::<Time<Virtual>>().pause();
    assert_eq!(game.play(5).loci().now(), FRAME);
}

#[test]
fn a_budget_puts_time_off_and_changes_no_history() {
    let (mut game, mut plain) = (Game::of("inn"), simulation("inn"));
    *game.clock() = LociClock::default().with_speed(3000.0).with_budget(Duration::ZERO);
    game.clock().lag_max = Duration::MAX;
    game.play(2);
    assert!(game.loci().lag() > Duration::ZERO);
    game.clock().speed = 0.0;
    game.play_until(|game| game.loci().lag().is_zero());
    plain.advance(Duration::from_secs(600)).unwrap();
    assert_eq!((game.loci().now(), game.loci().hash()), (plain.now(), plain.hash()));
}

#[test]
fn time_beyond_the_greatest_lag_is_let_go() {
    let mut game = Game::of("inn");
    *game.clock() = LociClock::default().with_speed(36_000.0).with_budget(Duration::ZERO);
    assert_eq!(game.play(3).loci().lag(), Duration::from_secs(60));
}

#[test]
fn an_impossible_speed_is_refused_and_leaves_nothing_owed() {
    for (speed, cause) in [(f64::NAN, "speed of NaN"), (-1.0, "speed of -1"), (1e15, "10,000 years")] {
        let mut game = Game::of("inn");
        game.clock().speed = speed;
        game.play(1).clock().speed = 1.0;
        assert_eq!(game.play(1).loci().now(), FRAME);
        assert!(matches!(&game.heard().refusals[..], [(None, error)] if error.contains(cause)), "{speed}");
    }
}

#[test]
fn in_a_fixed_schedule_it_takes_fixed_steps() {
    let mut game = Game::with(LociPlugin::in_schedule(FixedPreUpdate), simulation("inn"));
    game.0.insert_resource(Time::<Fixed>::from_duration(Duration::from_millis(40)));
    game.spawn(LociObserver::of("yard"));
    assert_eq!(game.play(1).loci().now(), Duration::from_millis(80));
    assert_eq!(game.cast(), ["ostler"]);
}
