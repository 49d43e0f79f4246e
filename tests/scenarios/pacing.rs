//! Advancing within a budget, skipping to an event, and whose threads do the work.

use std::sync::Arc;
use std::time::Duration;

use genius_loci::{Command, EventKind, Filter, Query, Simulation, Source, Topic};

use crate::game::{belfry, watched};
use crate::story::{Story, at_both_levels, load, scene, span, valley};

const GUEST: &str = "village/spawned-1";

/// The valley at its start, when all 78 villagers have their first thought at the same instant.
fn morning() -> Story {
    let mut story = Story::of(valley(3));
    story.observe("village-1").until("0s");
    story
}

#[test]
fn with_time_to_spare_a_budget_changes_nothing() {
    let mut story = morning();
    let progress = story.simulation.advance_within(span("1h"), Duration::MAX).unwrap();
    assert_eq!((progress.advanced, progress.settled), (span("1h"), true));
    assert_eq!(story.hash(), morning().until("1h").hash());
}

#[test]
fn with_no_time_at_all_the_morning_rush_spreads_over_frames_and_comes_to_the_same() {
    let (mut story, mut frames) = (morning(), 0);
    let (mut left, mut settled) = (span("2m"), false);
    while !(left.is_zero() && settled) {
        let progress = story.simulation.advance_within(left, Duration::ZERO).unwrap();
        (left, settled, frames) = (progress.remaining, progress.settled, frames + 1);
        assert_eq!(story.simulation.now() + left, span("2m"));
        story.events.extend(story.simulation.drain_events());
    }
    let mut unhurried = morning();
    assert!(frames > 78, "{frames} frames");
    assert_eq!(story.hash(), unhurried.until("2m").hash());
    assert!(story.events.is_sorted_by_key(|event| event.time));
    let sorted = |story: &Story| {
        let mut lines: Vec<_> = story.events.iter().map(|event| format!("{event:?}")).collect();
        lines.sort();
        lines
    };
    assert!(sorted(&story) == sorted(&unhurried));
}

#[test]
fn arriving_in_a_town_of_five_hundred_as_every_alarm_rings_spreads_over_frames() {
    let mut town = Story::of(scene(
        "world.start = '05:59'
         goal.rise = { during = '06:00-07:00', do = 'stretch(actor)' }
         interaction.stretch = { takes = '1m' }
         kind.burgher = { is = 'person', goals = ['rise'], performs = ['stretch'], suffers = ['stretch'] }
         area = { camp = {}, town.map = '....................' }
         thing.burgher = { kind = 'burgher', in = 'town', count = 500 }
         thing.hero = { kind = 'player', in = 'camp' }",
    ));
    town.until("1m").simulation.submit(Command::teleport("hero", "town")).unwrap();
    town.observe("town");
    let (mut unhurried, mut left, mut settled) = (town.twin(), span("1s"), false);
    let (mut stretching, everyone) = (0, town.simulation.select(&Query::all().actors()).unwrap());
    while !(left.is_zero() && settled) {
        let progress = town.simulation.advance_within(left, Duration::ZERO).unwrap();
        let now = everyone.iter().filter(|&&id| town.simulation.thing(id).unwrap().action().is_some()).count();
        assert!(now <= stretching + 1, "one frame took the turns of {}", now - stretching);
        (left, settled, stretching) = (progress.remaining, progress.settled, now);
    }
    assert_eq!((stretching, town.hash()), (500, unhurried.advance(span("1s")).hash()));
}

#[test]
fn a_save_in_the_middle_of_an_unfinished_frame_is_that_of_a_finished_one() {
    let mut story = morning();
    assert!(!story.simulation.advance_within(span("1s"), Duration::ZERO).unwrap().settled);
    assert!(story.simulation.to_bytes() == morning().until("1s").simulation.to_bytes());
}

#[test]
fn frames_that_are_no_whole_milliseconds_add_up() {
    let mut simulation = Simulation::new(&load(belfry()), 1);
    for frame in 0..600 {
        let span = Duration::from_nanos(16_666_667);
        match frame % 3 {
            0 => simulation.advance(span).unwrap(),
            1 => assert!(simulation.advance_within(span, Duration::MAX).unwrap().remaining.is_zero()),
            _ => _ = simulation.skip(span, &Filter::topics([Topic::Removed])).unwrap(),
        }
    }
    assert_eq!(simulation.now(), span("10s"));
}

#[test]
fn a_span_beyond_the_end_of_time_is_refused() {
    let mut simulation = Simulation::new(&load(belfry()), 1);
    assert!(simulation.advance_within(Duration::MAX, Duration::ZERO).is_err());
    assert!(simulation.skip(Duration::MAX, &Filter::all()).is_err());
    assert!(simulation.now().is_zero());
}

#[test]
fn a_sleeping_thief_is_woken_by_the_attack_and_an_honest_guest_sleeps_through() {
    let attack = Filter::topics([Topic::Emitted]).named("attacked").about(GUEST);
    at_both_levels(Source::built_in("inn"), |story| {
        let mut honest = story.say("spawn player in pub at bar").simulation.clone();
        assert_eq!((honest.skip(span("8h"), &attack).unwrap(), honest.now()), (None, span("8h")));

        story.say(&format!("teleport purse to {GUEST}")).until("1m").say(&format!("report {GUEST} in loft at cot"));
        let mut unskipped = story.submit(Command::request(GUEST, "sleep", "cot")).simulation.clone();
        let event = story.simulation.skip(span("8h"), &attack).unwrap().unwrap();
        assert_eq!(story.simulation.now(), event.time + span("1ms"));
        assert_eq!(
            (story.simulation.date(), story.prop(GUEST, "caught")),
            ("day 2, tuesday, 02:00".into(), "true".into())
        );
        unskipped.advance(story.simulation.now() - unskipped.now()).unwrap();
        assert_eq!(unskipped.hash(), story.hash());
    });
}

#[test]
fn a_skip_stops_at_the_first_event_that_passes_its_filter_in_any_settlement() {
    let mut whole = Story::of(valley(3));
    let start = whole.simulation.clone();
    whole.until("1d");
    let departure = whole.events.iter().find_map(|event| match &event.kind {
        EventKind::Departed { actor, to, .. } => Some((actor.clone(), to.clone())),
        _ => None,
    });
    let (trader, destination) = departure.unwrap();
    let topic = |topic| Filter::topics([topic]);
    for filter in [
        topic(Topic::RoleTaken),
        topic(Topic::RoleLeft).in_settlement("village-3"),
        topic(Topic::Arrived).about(trader),
        topic(Topic::Departed).about(destination),
    ] {
        let [mut skipping, mut listening] = [(); 2].map(|()| start.clone());
        listening.record_events(false);
        listening.subscribe(filter.clone()).unwrap();
        listening.advance(span("1d")).unwrap();
        let first = listening.drain_events().next().unwrap();
        assert_eq!(skipping.skip(span("1d"), &filter).unwrap().as_ref(), Some(&first));
        assert_eq!(skipping.now(), first.time + span("1ms"), "{filter:?}");
    }
}

#[test]
fn a_skip_leaves_a_traveller_on_its_road_and_nobody_in_a_locked_room() {
    let never = Filter::topics([Topic::Removed]);
    let mut story = watched(belfry());
    story.submit(Command::give_goal("anna", "ring_far_away")).simulation.skip(span("30m51s"), &never).unwrap();
    assert_eq!(story.thing("anna").along_road, Some(0.5));
    at_both_levels(Source::built_in("button"), |story| {
        story.apply("remove brass_key").simulation.skip(span("1h"), &never).unwrap();
        assert_eq!(story.holder("anna"), "hall");
    });
}

#[test]
fn the_hosts_own_pool_gives_the_history_of_no_threads() {
    let mut story = morning();
    story.simulation.set_thread_pool(Arc::new(rayon::ThreadPoolBuilder::new().num_threads(16).build().unwrap()));
    assert!(story.simulation.set_threads(0).is_err() && story.simulation.threads() == 16);
    assert_eq!(story.until("6h").hash(), morning().until("6h").hash());
}
