//! What a game needs to draw things on the move: points between tiles, routes, journeys and roles.

use genius_loci::{Source, Thing};

use crate::game::watched;
use crate::story::{Story, assert_near, at_both_levels, scene, span, valley};

/// Three tiles east, and then two south to beside the bell.
fn corridor() -> Source {
    scene(
        r#"
        space = { units_per_tile = 100, up = "z", handedness = "left" }
        area.hall = { origin = [1000, 0, 50], map = "a...\n###.\n###.\n###b" }
        interaction.ring = { takes = "10s" }
        kind.bell.suffers = ["ring"]
        kind.ringer = { is = "person", performs = ["ring"], goals = ["call"] }
        goal.call.do = "ring(bell)"
        thing.bell = { kind = "bell", in = "hall", at = "b" }
        thing.anna = { kind = "ringer", in = "hall", at = "a" }
        thing.hat = { kind = "item", in = "anna" }"#,
    )
}

fn drawn(thing: Thing) -> ([f64; 3], [f64; 3], f64, Option<f64>) {
    let motion = thing.motion().unwrap();
    (motion.point, motion.velocity, motion.speed, motion.facing)
}

#[test]
fn a_walker_is_between_tiles_and_faces_its_way_at_either_level() {
    at_both_levels(corridor(), |story| {
        let east = ([1175.0, 50.0, 50.0], [100.0, 0.0, 0.0], 100.0, Some(0.0));
        assert_eq!(drawn(story.until("1250ms").read("anna")), east);
        assert_eq!(drawn(story.save_and_resume().read("hat")).0, east.0);

        let route: Vec<_> = story.read("anna").route().map(|it| (it.point[0], it.point[1], it.arrives)).collect();
        let wanted = [(1250.0, 50.0, "2s"), (1350.0, 50.0, "3s"), (1350.0, 150.0, "4s"), (1350.0, 250.0, "5s")];
        assert_eq!(route, wanted.map(|(x, y, time)| (x, y, span(time))));

        assert_eq!(
            drawn(story.until("3500ms").read("anna")),
            ([1350.0, 100.0, 50.0], [0.0, 100.0, 0.0], 100.0, Some(90.0))
        );
        assert_eq!(drawn(story.until("8s").read("anna")), ([1350.0, 250.0, 50.0], [0.0; 3], 0.0, Some(90.0)));
        assert_eq!((story.read("anna").route().count(), drawn(story.read("bell")).3), (0, None));
    });
}

#[test]
fn a_walker_that_is_suspended_stays_where_it_was_drawn() {
    let mut story = watched(corridor());
    story.until("1250ms").say("suspend anna").until("1m");
    assert_eq!(drawn(story.read("anna")), ([1175.0, 50.0, 50.0], [0.0; 3], 0.0, Some(0.0)));
    assert_eq!(drawn(story.say("resume anna").until("1m500ms").read("anna")).0, [1225.0, 50.0, 50.0]);
}

fn two_towns(origins: [&str; 2], name: &str) -> Story {
    let [west, east] = origins;
    let mut story = watched(scene(&format!(
        r#"
        area.west = {{ {west} }}
        area.east = {{ {east} }}
        path = [{{ from = "west", to = "east", takes = "20m"{name} }}]
        thing.hero = {{ kind = "player", in = "west" }}
        thing.purse = {{ kind = "item", in = "hero" }}"#
    )));
    story.say("travel hero to east");
    story
}

const PLACED: [&str; 2] = ["origin = [0, 0, 0]", "origin = [1200, 0, -2400]"];

#[test]
fn a_traveller_tells_its_progress_and_is_drawn_only_if_the_roads_ends_have_places() {
    for origins in [PLACED, ["", ""]] {
        let mut story = two_towns(origins, "");
        for thing in ["hero", "purse"] {
            let journey = story.until("5m").read(thing).journey().unwrap();
            assert_eq!((&*journey.from.area, &*journey.to.area), ("west", "east"));
            assert_eq!((journey.departed, journey.arrives, journey.progress), (span("0s"), span("20m"), 0.25));
            let motion = story.read(thing).motion().map(|motion| (motion.point, motion.velocity));
            assert_eq!(motion, (origins == PLACED).then_some(([300.0, 0.0, -600.0], [1.0, 0.0, -2.0])));
        }
        assert_eq!(story.until("21m").read("hero").journey(), None);
    }
}

#[test]
fn a_named_road_lies_along_the_line_between_its_ends() {
    let mut story = two_towns(PLACED, ", name = 'lane'");
    for minute in 1..20 {
        let [x, y, z] = story.until(&format!("{minute}m30s")).read("hero").motion().unwrap().point;
        let seconds = f64::from(minute) * 60.0 + 30.0;
        [(x, seconds), (y, 0.0), (z, -2.0 * seconds)]
            .into_iter()
            .for_each(|(found, wanted)| assert_near(found, wanted));
    }
    let place = story.simulation.place_at([610.0, 0.0, -1195.0]).unwrap();
    assert_eq!(place, genius_loci::Place::tile(story.simulation.find("lane").unwrap(), [540, 0]));
}

#[test]
fn nobody_in_the_valley_is_drawn_with_a_jump_within_a_map() {
    let mut story = Story::of(valley(1));
    story.observe("village-1");
    let actors = story.select(genius_loci::Query::all().actors());
    let (mut steps, mut last) = (0, Vec::new());
    for frame in 0..6000 {
        // The minute after each full hour, when most set out.
        if frame % 240 == 0 {
            story.until(&format!("{}h", frame / 240));
            last.clear();
        }
        story.advance(span("250ms"));
        let now: Vec<_> = actors.iter().map(|actor| story.read(actor).motion()).collect();
        for (before, after) in last.iter().zip(&now).filter_map(|(a, b): (&Option<genius_loci::Motion>, _)| a.zip(*b)) {
            let moved = (before.point[0] - after.point[0]).hypot(before.point[2] - after.point[2]);
            steps += u32::from(moved > 0.0);
            assert!(before.area != after.area || moved < 1.5, "{before:?} to {after:?}");
        }
        last = now;
    }
    assert!(steps > 500, "{steps}");
}

#[test]
fn an_actors_roles_are_those_of_its_state() {
    let mut story = Story::of(valley(1));
    let actors = story.until("14h").select(genius_loci::Query::all().actors());
    assert!(actors.iter().all(|actor| story.read(actor).roles() == story.thing(actor).roles));
    assert!(actors.iter().any(|actor| !story.read(actor).roles().is_empty()));
}
