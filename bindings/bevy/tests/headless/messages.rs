use bevy_genius_loci::genius_loci::{EventKind, Filter, Topic};

use crate::game::Game;

#[test]
fn only_subscribed_events_become_messages_and_each_once() {
    let mut game = Game::of("inn");
    game.loci_mut().subscribe(Filter::topics([Topic::Did]).about("landlord")).unwrap();
    let events = &game.play(310).heard().events;
    assert!(matches!(&events[..], [EventKind::Did(deed)] if deed.what == "polish"), "{events:?}");
}

#[test]
fn commands_are_carried_out_in_order_and_a_refusal_stops_none() {
    let mut game = Game::of("inn");
    game.order("do make 2 ale in bar").order("do use 5 ale from bar").order("do use 1 ale from bar").play(3);
    assert_eq!(game.loci().thing("bar").unwrap().goods("ale"), Some(1));
    let [(command, error)] = &game.heard().refusals[..] else { panic!("{:?}", game.heard().refusals) };
    assert_eq!(*command, "do use 5 ale from bar".parse().ok());
    assert!(error.contains("cannot apply"), "{error}");
}
