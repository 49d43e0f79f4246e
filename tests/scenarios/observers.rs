//! Where the membrane lies: radii, pins, the slope and the budget.

use genius_loci::{Command, EventKind, Place, Script, Source};

use crate::story::{NOTHING, Story, mistakes, scene, span};

/// Five rooms of ten tiles in a row, with two monks in each. The lodge is half a minute beyond one end, the farm two
/// minutes beyond the lodge, and the hermitage an hour beyond the other end.
const CLOISTER: &str = r#"
kind.monk.goals = ["pray"]
goal.pray = {}
activity.kneel = { serves = "pray", steps = ["wait 1h"] }
area.cloister.map = "w................................................x"
area.a = { in = "cloister", rect = [0, 0, 10, 1] }
area.b = { in = "cloister", rect = [10, 0, 10, 1] }
area.c = { in = "cloister", rect = [20, 0, 10, 1] }
area.d = { in = "cloister", rect = [30, 0, 10, 1] }
area.e = { in = "cloister", rect = [40, 0, 10, 1] }
area.niche = { in = "b", rect = [18, 0, 1, 1] }
area.lodge = {}
area.farm = {}
area.hermitage = {}
path = [
    { from = { area = "cloister", at = "x" }, to = "lodge", takes = "30s" },
    { from = "lodge", to = "farm", takes = "2m" },
    { from = { area = "cloister", at = "w" }, to = "hermitage", takes = "1h" },
]
thing.monk = { kind = "monk", count = 10, in = ["a", "b", "c", "d", "e"] }
"#;

fn cloister(settings: &[&str]) -> Source {
    let settings = ["keep=0"].iter().chain(settings);
    settings.fold(scene(CLOISTER), |source, setting| source.set(&format!("membrane.{setting}")))
}

/// The expanded areas but the cloister itself, which are the same after a save, as is the hash.
#[track_caller]
fn rooms(story: &mut Story) -> Vec<String> {
    let before = (story.expanded(), story.hash());
    assert_eq!((story.save_and_resume().expanded(), story.hash()), before);
    before.0.into_iter().filter(|area| area != "cloister").collect()
}

/// Each refinement as `"2000 +b"` and each coarsening as `"2000 -b"`, with its millisecond.
fn moves(story: &Story) -> Vec<String> {
    let moves = story.events.iter().filter_map(|event| match &event.kind {
        EventKind::Refined { area, .. } => Some(format!("{} +{area}", event.time.as_millis())),
        EventKind::Coarsened { area, .. } => Some(format!("{} -{area}", event.time.as_millis())),
        _ => None,
    });
    moves.collect()
}

fn overruns(story: &Story) -> Vec<(u64, u64)> {
    let overruns = story.events.iter().filter_map(|event| match event.kind {
        EventKind::OverBudget { actors, budget, .. } => Some((actors, budget)),
        _ => None,
    });
    overruns.collect()
}

/// Moves the one observer along the cloister to each of these tiles in turn, a second apart.
fn stroll(story: &mut Story, tiles: impl IntoIterator<Item = u32>, mut at_each: impl FnMut(&mut Story, u32)) {
    for x in tiles {
        let earlier = story.simulation.observers().pop();
        story
            .simulation
            .submit(Command::observe(Place::tile(["a", "b", "c", "d", "e"][x as usize / 10], [x, 0]), 0))
            .unwrap();
        earlier.iter().for_each(|area| _ = story.leave(area));
        at_each(story.advance(span("1s")), x);
    }
}

#[test]
fn a_radius_reaches_as_far_as_it_says_along_the_route() {
    let seen: [(u32, &[&str]); 6] = [
        (4, &["e"]),
        (5, &["d", "e"]),
        (15, &["c", "d", "e"]),
        (34, &["b", "c", "d", "e", "niche"]),
        (35, &["a", "b", "c", "d", "e", "lodge", "niche"]),
        (155, &["a", "b", "c", "d", "e", "farm", "lodge", "niche"]),
    ];
    for (radius, areas) in seen {
        let mut story = Story::of(cloister(&[]));
        story.simulation.submit(Command::observe(Place::tile("e", [44, 0]), radius)).unwrap();
        assert_eq!(rooms(&mut story), areas, "within {radius}");
    }
}

#[test]
fn an_area_at_the_edge_of_a_radius_is_only_partly_expanded() {
    let mut story = Story::of(cloister(&[]));
    story.script("0s observe a at 5,0 within 8\n1m observe a at 5,0 within 13");
    assert_eq!(rooms(story.until("1m")), ["a", "b"]);
    assert_eq!(rooms(story.until("2m")), ["a", "b", "niche"]);
}

#[test]
fn several_observers_add_up_and_each_takes_away_only_its_own() {
    let mut story = Story::of(cloister(&[]));
    story.script(
        "0s observe c at 29,0 within 1\n0s observe e at 40,0 within 1\n0s observe farm\n1m leave c\n2m leave e",
    );
    assert_eq!(rooms(story.until("1m")), ["c", "d", "e", "farm"]);
    assert_eq!(rooms(story.until("2m")), ["d", "e", "farm"]);
    assert_eq!(rooms(story.until("3m")), ["farm"]);
}

#[test]
fn pins_of_the_world_the_host_and_a_script_hold_with_nobody_looking() {
    let mut story = Story::of(cloister(&["pins=['b']", "slope=2"]));
    story.simulation.submit(Command::pin("farm")).unwrap();
    story.script("1h pin d\n1h pin d\n2h unpin d\n3h unpin d\n3h unpin b");
    assert_eq!(rooms(story.until("1h")), ["b", "farm", "niche"], "a pin has no slope");
    assert_eq!(rooms(story.until("3h")), ["b", "d", "farm", "niche"]);
    assert_eq!(story.simulation.pins(), ["b", "farm", "d"]);
    assert_eq!(rooms(story.until("4h")), ["farm"], "the world's pin does not come back with a resume");
    assert_eq!(story.simulation.observers(), NOTHING);
}

#[test]
fn the_slope_follows_ring_by_ring() {
    let mut story = Story::of(cloister(&["slope=2", "slope_delay='5s'"]));
    story.until("1s").observe("e");
    assert_eq!(rooms(story.until("5999ms")), ["e"]);
    assert_eq!(rooms(story.until("8s")), ["d", "e", "lodge"]);
    assert_eq!(rooms(story.until("1h")), ["c", "d", "e", "farm", "lodge"]);
    assert_eq!(moves(&story), ["1000 +cloister", "1000 +e", "6000 +lodge", "6000 +d", "11000 +farm", "11000 +c"]);
    assert_eq!(rooms(story.leave("e")), NOTHING);
}

#[test]
fn the_slope_does_not_run_down_a_long_road() {
    assert_eq!(rooms(Story::of(cloister(&["slope=1"])).observe("a").until("1m")), ["a", "b"]);
}

#[test]
fn the_next_room_is_ready_before_an_observer_who_never_stands_still() {
    let mut story = Story::of(cloister(&["slope=1"]));
    stroll(&mut story, 20..50, |story, x| match x {
        29 => assert_eq!(rooms(story), ["b", "c", "d"]),
        39 => assert_eq!(rooms(story), ["c", "d", "e"]),
        49 => assert_eq!(rooms(story), ["d", "e", "lodge"]),
        _ => {}
    });
    assert_eq!(moves(&story).iter().filter(|change| change.ends_with("+c")).count(), 1, "{:?}", moves(&story));
}

#[test]
fn pacing_across_a_border_causes_no_churn() {
    for settings in [&["keep=100"][..], &["keep=2"], &["keep=100", "budget=4"], &["slope=1"], &["keep=4", "slope=1"]] {
        let mut story = Story::of(cloister(settings));
        stroll(&mut story, [29, 30].repeat(20), |story, _| _ = rooms(story));
        assert_eq!(moves(&story), ["0 +cloister", "0 +c", "1000 +d"], "{settings:?}");
    }
    let mut story = Story::of(cloister(&["keep=2", "slope=1"]));
    stroll(&mut story, [27, 28, 29, 30, 31, 32, 31, 30, 29, 28].repeat(5), |_, _| {});
    assert_eq!(moves(&story), ["0 +cloister", "0 +c", "2000 +b", "2000 +d", "5000 +e"]);
}

#[test]
fn under_a_budget_the_least_recently_watched_goes_first() {
    let mut story = Story::of(cloister(&["keep=100", "budget=6"]));
    for room in ["a", "c", "d", "a"] {
        story.observe(room).advance(span("1m")).leave(room);
    }
    assert_eq!(rooms(&mut story), ["a", "c", "d"]);
    assert_eq!(rooms(story.observe("e")), ["a", "d", "e"]);
    assert_eq!(rooms(story.observe("b")), ["a", "b", "e", "niche"]);
    assert_eq!((overruns(story.until("3h")), story.summary().over_budget), (vec![], None));
}

#[test]
fn a_budget_smaller_than_the_watched_areas_keeps_them_and_says_so_once() {
    let mut story = Story::of(cloister(&["keep=100", "budget=3"]));
    assert_eq!(rooms(story.observe("a").observe("c").until("3h")), ["a", "c"]);
    assert_eq!((overruns(story.until("6h")), story.summary().over_budget), (vec![(4, 3)], Some(4)));
    assert_eq!(rooms(story.leave("a")), ["c"]);
    assert_eq!(story.summary().over_budget, None);
}

#[test]
fn those_who_come_into_a_lingering_area_are_counted_on_the_hour() {
    let mut story = Story::of(cloister(&["keep=2"]));
    story.observe("a").leave("a").until("10m").apply("move monk-3 to a");
    assert_eq!(rooms(story.until("59m")), ["a"]);
    assert_eq!(rooms(story.until("61m")), NOTHING);
}

#[test]
fn an_unknown_area_or_tile_is_an_error_and_changes_nothing() {
    let mut story = Story::of(cloister(&[]));
    let (before, simulation) = (story.hash(), &mut story.simulation);
    assert!(simulation.submit(Command::observe("lodeg", 5)).unwrap_err().to_string().contains("`lodge`"));
    assert!(simulation.submit(Command::pin("lodeg")).unwrap_err().to_string().contains("`lodge`"));
    assert!(simulation.submit(Command::pin("monk-1")).is_err() && simulation.submit(Command::unpin("a")).is_err());
    for (area, tile) in [("a", [15, 0]), ("a", [0, 1]), ("a", [u32::MAX; 2]), ("lodge", [0, 0])] {
        assert!(simulation.submit(Command::observe(Place::tile(area, tile), 5)).is_err(), "{area} at {tile:?}");
    }
    let script =
        Script::parse("0s observe crypt within 3\n0s pin crypt\n0s unpin crypt\n0s observe a at 30,0 within 1");
    assert_eq!(mistakes(script.unwrap().check(simulation)).len(), 4);
    assert_eq!(mistakes(Script::parse("0s observe a within\n0s observe a within -1\n0s pin")).len(), 3);
    assert_eq!(mistakes(cloister(&["pins=['crypt', 'monk-1']"]).load()).len(), 2);
    assert_eq!(story.hash(), before);
}

#[test]
fn the_greatest_radius_takes_in_all_that_can_be_reached() {
    let mut story = Story::of(cloister(&["slope=16"]));
    story.simulation.submit(Command::observe("farm", u32::MAX)).unwrap();
    assert_eq!(rooms(story.until("1m")), ["a", "b", "c", "d", "e", "farm", "hermitage", "lodge", "niche"]);
}
