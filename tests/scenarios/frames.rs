//! Frames in which the unwatched settlements trail the present, and calls that are made meanwhile.

use std::time::Duration;

use genius_loci::inspect::Counters;
use genius_loci::{Command, Event, Query, Recall, Simulation, Source};

use crate::story::{load, span, valley};

const FRAME: Duration = Duration::from_millis(500);

/// A valley at its start, when all have their first thought at once, and a twin that never trails.
fn valley_and_twin(villages: usize, lag: &str) -> [Simulation; 2] {
    let mut twin = Simulation::new(&load(valley(villages)), 1);
    twin.set_threads(1).unwrap();
    twin.observe("village-2").unwrap();
    let mut simulation = twin.clone();
    simulation.allow_trailing(span(lag));
    [simulation, twin]
}

/// Ten minutes in, with nothing run at all but the watched village.
fn far_behind() -> [Simulation; 2] {
    let [mut simulation, mut twin] = valley_and_twin(6, "1h");
    while simulation.now() < span("10m") {
        simulation.advance_within(span("10m") - simulation.now(), Duration::ZERO).unwrap();
    }
    twin.advance(span("10m")).unwrap();
    assert_eq!(untouched_villages(&simulation), [1, 3, 4, 5, 6]);
    [simulation, twin]
}

/// Those in which nobody has had a turn.
fn untouched_villages(simulation: &Simulation) -> Vec<usize> {
    let is_untouched = |number: &usize| {
        let actors = simulation.select(&Query::all().actors().inside(format!("village-{number}"))).unwrap();
        actors.into_iter().all(|actor| simulation.thing(actor).unwrap().activity().is_none())
    };
    (1..=6).filter(is_untouched).collect()
}

#[test]
fn a_rush_is_spread_over_frames_while_the_watched_village_keeps_up() {
    let [mut simulation, mut twin] = valley_and_twin(40, "2m");
    let (mut unsettled_frames, mut busiest) = (0, [0, 0]);
    for _ in 0..600 {
        for (one, busiest) in [&mut simulation, &mut twin].into_iter().zip(&mut busiest) {
            let before = Counters::of(one).decisions();
            one.advance(FRAME).unwrap();
            *busiest = (Counters::of(one).decisions() - before).max(*busiest);
        }
        assert!(simulation.state_of("village-2").unwrap() == twin.state_of("village-2").unwrap());
        assert!(simulation.trails_by() <= span("2m") && twin.trails_by().is_zero());
        unsettled_frames += usize::from(!simulation.is_settled());
    }
    assert!(unsettled_frames > 50 && busiest[0] * 20 < busiest[1], "{unsettled_frames} frames, {busiest:?}");
    assert_eq!(simulation.hash(), twin.hash());
}

#[test]
fn under_a_budget_the_clock_waits_for_the_others_only_at_the_limit_of_their_lag() {
    let [mut simulation, _] = valley_and_twin(40, "5m");
    let mut calls = 0;
    while simulation.now() < span("5m") {
        simulation.advance_within(span("1h"), Duration::ZERO).unwrap();
        calls += 1;
    }
    assert!(calls < 40 * 26, "{calls} calls are enough for everybody's first turn");
    for _ in 0..500 {
        simulation.advance_within(span("1h"), Duration::ZERO).unwrap();
    }
    assert_eq!((simulation.now(), simulation.trails_by()), (span("5m"), span("5m")));
}

#[test]
fn unless_they_may_trail_the_clock_waits_for_all() {
    let [_, mut simulation] = valley_and_twin(6, "0s");
    for _ in 0..100 {
        simulation.advance_within(FRAME, Duration::ZERO).unwrap();
    }
    assert_eq!((simulation.now(), simulation.is_settled()), (FRAME, false));
}

#[test]
fn the_watched_village_is_heard_at_once_and_the_others_as_they_catch_up() {
    let [mut simulation, mut twin] = valley_and_twin(12, "10m");
    let (mut heard, mut all) = (Vec::<Event>::new(), Vec::<Event>::new());
    let of_village = |events: &[Event], number| -> Vec<String> {
        let lines = events.iter().map(|event| format!("{event:?}"));
        lines.filter(|line| line.contains(&format!("actor: \"village-{number}/"))).collect()
    };
    [&mut simulation, &mut twin].into_iter().for_each(|one| one.record_events(true));
    for _ in 0..10 {
        [&mut simulation, &mut twin].into_iter().for_each(|one| one.advance(FRAME).unwrap());
        heard.extend(simulation.drain_events());
        all.extend(twin.drain_events());
        assert_eq!(of_village(&heard, 2), of_village(&all, 2));
    }
    assert!(!of_village(&heard, 2).is_empty() && heard.len() < all.len());
    simulation.settle();
    heard.extend(simulation.drain_events());
    (1..=12).for_each(|number| assert_eq!(of_village(&heard, number), of_village(&all, number)));
}

#[test]
fn a_village_that_is_watched_in_a_save_does_not_trail_after_loading() {
    let [simulation, mut twin] = valley_and_twin(12, "10m");
    let mut loaded = Simulation::from_bytes(&simulation.to_bytes()).unwrap();
    loaded.allow_trailing(span("10m"));
    [&mut loaded, &mut twin].into_iter().for_each(|one| one.advance(FRAME).unwrap());
    assert!(!loaded.is_settled() && loaded.state_of("village-2").unwrap() == twin.state_of("village-2").unwrap());
}

#[test]
fn a_command_brings_up_only_the_settlements_that_it_touches() {
    let [mut simulation, mut twin] = far_behind();
    for one in [&mut simulation, &mut twin] {
        one.apply("village-3/hugo.hunger = village-5/hugo.hunger + 1").unwrap();
    }
    assert_eq!(untouched_villages(&simulation), [1, 4, 6]);
    assert_eq!(simulation.hash(), twin.hash());
}

#[test]
fn questions_to_a_settlement_that_trails_are_answered_as_of_the_present() {
    let [simulation, twin] = far_behind();
    for expression in ["distance(village-3/hugo, village-3/pub)", "count(villager one where one.hunger > 30)"] {
        assert_eq!(simulation.evaluate(expression).unwrap(), twin.evaluate(expression).unwrap());
    }
    for actor in twin.select(&Query::all().actors().inside("village-3")).unwrap() {
        assert_eq!(simulation.why(actor).unwrap(), twin.why(actor).unwrap());
        assert_eq!(simulation.recall(actor, &Recall::all()).unwrap(), twin.recall(actor, &Recall::all()).unwrap());
    }
    assert_eq!(untouched_villages(&simulation), [1, 3, 4, 5, 6]);
}

#[test]
fn settlements_that_write_to_each_other_and_play_in_plots_keep_their_history() {
    let parishes = include_str!("worlds/parishes.toml");
    let plot = "[plot.tale]\nstart = 'a'\ntransition.t = { from = 'a', to = 'a', on = 'peal', then = ['make 1 coins in ben'] }";
    for source in
        [Source::text(&format!("{parishes}\n{plot}")), Source::built_in("harbour"), Source::built_in("highway")]
    {
        let mut twin = Simulation::new(&load(source), 1);
        let mut simulation = twin.clone();
        simulation.allow_trailing(span("1d"));
        while simulation.now() < span("2d") {
            simulation.advance_within(span("2d") - simulation.now(), Duration::ZERO).unwrap();
        }
        twin.advance(span("2d")).unwrap();
        assert_eq!(simulation.hash(), twin.hash());
    }
}

#[test]
fn a_save_in_the_background_is_of_the_instant_at_which_it_was_asked_for() {
    let [mut simulation, mut twin] = far_behind();
    let (go, wait) = std::sync::mpsc::channel();
    let save = simulation.in_background(move |copy| wait.recv().map(|()| copy.to_bytes())).unwrap();
    simulation.submit(Command::suspend("village-3/hugo")).unwrap();
    simulation.advance(span("1h")).unwrap();
    go.send(()).unwrap();
    assert!(save.wait().unwrap().unwrap() == twin.to_bytes());

    twin.submit(Command::suspend("village-3/hugo")).unwrap();
    twin.advance(span("1h")).unwrap();
    assert_eq!(simulation.hash(), twin.hash());
}
