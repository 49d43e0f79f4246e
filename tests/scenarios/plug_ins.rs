//! Packs that are loaded into a running world.

use genius_loci::{Script, Simulation};

use crate::casts::YARD;
use crate::pack_specialists::{CALLS, CARDS, CREW, HATCH, PARLOUR, STALL};
use crate::roles::{GYM, assert_resumes_exactly};
use crate::story::{LEVELS, Story, at_both_levels, load, mistakes, scene, span, valley};

fn plug_in(story: &mut Story, name: &str, text: &str) {
    let world = story.simulation.world().with_pack_text(name, text).unwrap_or_else(|error| panic!("{error}"));
    story.simulation.change_world(&world).unwrap();
}

fn occupations(story: &Story) -> Vec<String> {
    let actors = story.simulation.state().things.into_iter().filter(|(_, thing)| !thing.doing.is_empty());
    actors.map(|(name, thing)| format!("{name} {:?} {:?}", thing.doing, thing.roles)).collect()
}

#[test]
fn the_valley_takes_up_fishing_when_a_script_loads_it() {
    at_both_levels(valley(1), |story| {
        assert!(!story.script("15h load fishing").until("15h").things().contains(&"village-1/pond".into()));
        while story.simulation.now() < span("3d") {
            story.advance(span("1h")).assert_roles_add_up();
            assert!(story.holders("angler").len() <= 4);
        }
        let fish = story.ledger("fish");
        assert!(fish.used > 0 && fish.made as usize == story.times_of("cast_line").len(), "{fish:?}");
        // The valley starts at 05:00, and the pond is open from 06:00 to 19:00.
        let hour = |time: std::time::Duration| (time.as_secs_f64() / 3600.0 + 5.0) % 24.0;
        assert!(story.times_of("cast_line").into_iter().all(|time| (6.0..=19.0).contains(&hour(time))));
    });
}

#[test]
fn nobody_in_the_valley_loses_a_role_or_an_activity_to_a_pack() {
    let world = load(valley(2));
    let fishing = world.with_pack("fishing").unwrap();
    for level in LEVELS {
        let mut story = Story::in_world(&world, 1);
        for time in ["4h", "16h"] {
            let before = occupations(story.detail(level).until(time));
            assert!(before.iter().any(|line| line.contains("RoleHeld")));
            match time {
                "4h" => story.simulation.change_world(&fishing).unwrap(),
                _ => plug_in(&mut story, "tea", "goods.a_tea = {}"),
            }
            assert_eq!(occupations(&story), before, "at {time}");
            story.save_and_resume().advance(span("1h")).assert_roles_add_up();
        }
        assert_eq!(story.things().iter().filter(|name| name.contains("pond")).count(), 2, "one on each green");
    }
}

#[test]
fn snapshots_from_before_and_after_a_pack_resume_exactly() {
    assert_resumes_exactly(valley(1), "3h load fishing", "47m", "20h");
}

/// Its names sort first, so that all that the world had is numbered anew.
const BYSTANDER: &str = r#"
goods.a_good = {}
specialist.a_club = {}
kind.a_kind = { specialists = ["a_club"], props.a_prop = 1 }
role.a_member = { of = "a_club", for = "person", goals = ["a_goal"], props.a_badge = 1 }
goal.a_goal = {}
interaction.a_deed = {}
activity.a_pastime = { serves = "a_goal", steps = ["wait 1m"] }
area.a_place = {}
thing.a_thing = { kind = "a_kind", in = "a_place" }
"#;

#[test]
fn a_pack_that_concerns_nobody_changes_nothing_that_they_do() {
    for (text, script, times) in [
        (GYM, "", &["5m", "30m"][..]),
        (HATCH, CALLS, &["4m", "7m"]),
        (CARDS, "", &["5m", "10m", "30m"]),
        (PARLOUR, "20m do ann.keen = false", &["5m"]),
        (CREW, "", &["30s", "5m"]),
        (STALL, "", &["15s", "40s"]),
        (YARD, "", &["12s", "25s", "60s"]),
    ] {
        let world = load(scene(text));
        let patched = world.with_pack_text("bystander", BYSTANDER).unwrap();
        for (level, time) in LEVELS.into_iter().flat_map(|level| times.iter().map(move |time| (level, time))) {
            let [mut plain, mut plugged] = [(); 2].map(|()| Story::in_world(&world, 1));
            plain.detail(level).script(script).until("44m");
            plugged.detail(level).script(script).until(time).simulation.change_world(&patched).unwrap();
            plugged.until("44m").assert_roles_add_up();
            let history = |story: &Story| {
                let stays = story.all_stays().into_iter().map(|stay| format!("{} {}", stay.actor, stay.role));
                let deeds = story.done().map(|deed| format!("{} {} {}", deed.actor, deed.what, deed.target));
                let mut history: Vec<_> = stays.chain(deeds).collect();
                history.sort_unstable();
                history
            };
            assert_eq!(history(&plugged), history(&plain), "loaded at {time}, at {level:?} detail");
        }
    }
}

#[test]
fn a_pack_can_add_to_a_role_that_is_held() {
    let extras = r#"
role.athlete = { extend = true, places = 3, goals = ["cool_off"], props.sweat = { start = 7 } }
goal.cool_off = { when = "actor.lifts == 2", priority = 9 }
activity.towel_down = { serves = "cool_off", steps = ["wait 1h"] }
"#;
    at_both_levels(scene(GYM), |story| {
        plug_in(story.until("5m"), "extras", extras);
        assert_eq!(story.until("22m").rota("athlete"), ["ann 0-", "cat 0-", "bob 5-"]);
        assert_eq!(story.number("ann", "sweat"), 7.0);
        assert_eq!(story.beginnings("towel_down"), [span("20m"); 2]);
    });
}

#[test]
fn a_role_outlasts_a_change_to_the_activity_that_led_to_it() {
    at_both_levels(scene(GYM), |story| {
        plug_in(story.until("5m"), "lockers", "activity.go_to_the_gym = { extend = true, steps = [\"wait 1m\"] }");
        assert_eq!(story.until("2h").rota("athlete"), ["ann 0-30", "cat 0-30", "bob 31-61"]);
    });
}

#[test]
fn a_role_that_gains_a_slot_is_left_properly_and_taken_anew() {
    at_both_levels(scene(GYM).set("role.athlete.places=3"), |story| {
        plug_in(story.until("15m"), "benches", "role.athlete = { extend = true, slot = \"site\" }");
        story.save_and_resume().until("20m").assert_roles_add_up();
        assert_eq!(story.rota("athlete")[..3], ["ann 0-15", "cat 0-15", "bob 0-15"]);
        assert_eq!(story.number("ann", "fitness"), 1.0, "`on_leave` counts her one lift");
        assert_eq!(story.stays("athlete")[3..].iter().filter(|stay| stay.slot.is_some()).count(), 3);
    });
}

#[test]
fn a_bad_pack_leaves_the_simulation_as_it_was() {
    let mut story = Story::of(valley(1));
    let before = story.script("1h load fishing").until("4h").simulation.to_bytes();
    let world = story.simulation.world().clone();
    for (result, message) in [
        (world.with_pack("fishin"), "did you mean `fishing`"),
        (world.with_pack("fishing"), "has a pack of this name already"),
        (world.with_pack_text("bad", "kind.boat.is = \"shipp\""), "`shipp`"),
        (world.with_pack_text("bad", "[kind.pond]"), "`kind.pond` is defined twice"),
        (world.with_pack_text("bad", "[kind"), "bad"),
    ] {
        let found = mistakes(result)[0].to_string();
        assert!(found.contains(message), "{found}");
    }
    assert!(story.simulation.change_world(&load(scene(GYM))).is_err(), "that would take every thing away");
    assert!(story.simulation.play(&Script::parse("4h load fishing").unwrap(), span("1h")).is_err());
    assert!(story.simulation.to_bytes() == before);
}

#[test]
fn a_script_is_checked_against_the_packs_and_changes_of_kind_that_come_before_each_line() {
    let simulation = Simulation::new(&load(valley(1)), 1);
    let check = |text: &str| Script::parse(text).unwrap().check(&simulation);
    let gift = "do make 1 fish in village-1/adam";
    check(&format!("1h load fishing\n2h {gift}")).unwrap();
    assert_eq!(mistakes(check(&format!("3h load fishing\n2h {gift}"))).len(), 1);
    check("1h do become village-1/adam publican\n2h load fishing\n3h do village-1/adam.takings = 1").unwrap();
}
