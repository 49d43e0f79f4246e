//! Crowds and multitudes: each actor attends to a bounded part of them, and still gets what there is to be had.

use genius_loci::inspect::BeliefCheck;
use genius_loci::{Costing, Lesson, Source};

use crate::story::{Story, at_both_levels};

/// A lane of one row, with a tree on each of its first 200 tiles, and a picker near its end.
fn orchard(more: &str) -> Source {
    let row = format!("{}.p", "t".repeat(200));
    Source::text(&format!(
        r#"
goods.apple = {{}}
interaction.pick = {{ takes = "10m", then = ["move 1 apple from target to actor"] }}
kind.tree = {{ suffers = ["pick"], slots = 1 }}
kind.picker = {{ performs = ["pick"], goals = ["gather"], sight = 250 }}
area.lane.map = "{row}"
thing.picker = {{ kind = "picker", in = "lane", at = "p" }}
{more}
"#
    ))
}

const BY_THE_PLANNER: &str = r#"goal.gather.want = "actor.apple >= 3""#;
const BY_AN_ACTIVITY: &str = r#"
goal.gather.when = "actor.apple < 3"
activity.pluck = { serves = "gather", with = { tree = "tree" }, when = "tree.apple > 0", steps = ["do pick(tree)"] }
"#;

fn picked(story: &Story) -> Vec<usize> {
    (1..=200).filter(|tree| story.holds(&format!("tree-{tree}"), "apple") == 0).collect()
}

#[test]
fn of_a_multitude_the_nearest_are_taken_first() {
    for way in [BY_THE_PLANNER, BY_AN_ACTIVITY] {
        let trees = r#"thing.tree = { kind = "tree", in = "lane", at = "t", goods = { apple = 1 } }"#;
        at_both_levels(orchard(&format!("{trees}\n{way}")), |story| {
            assert_eq!(picked(story.until("2h")), [198, 199, 200], "{way}");
        });
    }
}

#[test]
fn the_farthest_of_a_multitude_is_found_when_no_other_will_do() {
    for way in [BY_THE_PLANNER, BY_AN_ACTIVITY] {
        let trees = r#"thing.tree = { kind = "tree", in = "lane", at = "t" }"#;
        let mut story = Story::of(orchard(&format!("{trees}\n{way}")));
        story.apply("make 5 apple in tree-1").until("2h");
        assert_eq!((story.holds("picker", "apple"), story.holds("tree-1", "apple")), (3, 2), "{way}");
    }
}

const HALL: &str = r#"
world.use = ["standard"]
area.hall.map = """
..........
..........
..........
..........
"""
"#;

#[test]
fn a_crowd_with_just_enough_beds_and_meals_all_sleep_and_eat() {
    let world = format!(
        r#"{HALL}
kind.lodger = {{ is = "person", goals = ["stay_fed", "sleep_at_night"], props = {{ hunger = {{ start = 70, per_hour = 0 }} }} }}
thing.lodger = {{ kind = "lodger", in = "hall", count = 100 }}
thing.bed = {{ kind = "bed", in = "hall", count = 100 }}
thing.meal = {{ kind = "food", in = "hall", count = 100 }}
"#
    );
    at_both_levels(Source::text(&world), |story| {
        story.until("1h30m");
        assert_eq!((story.times_of("eat").len(), story.times_of("sleep").len()), (100, 100));
        assert_eq!(story.stalled(), [""; 0]);
    });
}

#[test]
fn an_actor_notes_no_multitude_that_lies_as_it_began() {
    let beliefs = |meals: usize| {
        let world = format!(
            r#"{HALL}
kind.pacer = {{ is = "person", goals = ["pace", "stay_fed"] }}
goal.pace = {{}}
activity.look_about = {{ serves = "pace", steps = ["look", "wait 1h"] }}
thing.pacer = {{ kind = "pacer", in = "hall" }}
thing.meal = {{ kind = "food", in = "hall", count = {meals} }}
"#
        );
        BeliefCheck::all(&Story::of(Source::text(&world)).until("2h").simulation.thing("pacer").unwrap()).len()
    };
    assert_eq!([beliefs(64), beliefs(65)], [64, 0]);
}

#[test]
fn in_a_crowd_only_some_see_a_change_but_all_who_wait_for_it_act() {
    let mut story = Story::of(Source::text(&format!(
        r#"{HALL}
kind.lamp.props.lit = false
kind.guest.goals = ["cheer"]
goal.cheer.when = "lamp.lit"
activity.clap = {{ serves = "cheer", steps = ["wait 9h"] }}
thing.lamp = {{ kind = "lamp", in = "hall" }}
thing.guest = {{ kind = "guest", in = "hall", count = 200 }}
"#
    )));
    story.learning().until("1h").apply("lamp.lit = true").until("2h");
    let saw = |guest: &usize| !story.learned(&format!("guest-{guest}"), Lesson::Changed).is_empty();
    assert_eq!((1..=200).filter(saw).count(), 64);
    assert_eq!(story.beginnings("clap").len(), 200);
}

#[test]
fn refs_to_what_is_removed_are_cleared_among_many_things() {
    let mut story = Story::of(Source::text(&format!(
        r#"{HALL}
kind.peg = {{}}
kind.tag.props.on = {{ ref = "peg" }}
thing.peg = {{ kind = "peg", in = "hall", count = 600 }}
thing.early = {{ kind = "tag", in = "hall", props = {{ on = "peg-1" }} }}
thing.late = {{ kind = "tag", in = "hall" }}
thing.fickle = {{ kind = "tag", in = "hall", props = {{ on = "peg-2" }} }}
"#
    )));
    let refs = |story: &Story| ["early", "late", "fickle"].map(|tag| story.prop(tag, "on"));
    story.apply("remove peg-1").apply("late.on = peg-2").apply("fickle.on = peg-3").apply("remove peg-2");
    assert_eq!(refs(&story), ["none", "none", "peg-3"]);
    assert_eq!(refs(story.apply("remove peg-3")), ["none"; 3]);
}

#[test]
fn all_of_a_crowd_come_in_as_a_place_opens_and_a_place_that_comes_free_wakes_only_some() {
    let mut story = Story::of(Source::text(&format!(
        r#"{HALL}
specialist.baths.when = "site.warm"
role.bather = {{ of = "baths", for = "person", places = 100 }}
kind.pool = {{ specialists = ["baths"], props.warm = false }}
kind.guest = {{ is = "person", goals = ["wash"], props.done = false }}
goal.wash.when = "not actor.done"
activity.queue_for_a_bath = {{ serves = "wash", at = "pool", role = "bather" }}
thing.pool = {{ kind = "pool", in = "hall" }}
thing.guest = {{ kind = "guest", in = "hall", count = 300 }}
"#
    )));
    assert_eq!(story.until("3h").apply("pool.warm = true").until("3h1s").number("pool", "bather_count"), 100.0);
    let bather = story.prop("pool", "bather_first");
    story.simulation.record_costs(Costing::Rules);
    story.apply(&format!("{bather}.done = true")).until("3h2s");
    assert_eq!(story.number("pool", "bather_count"), 100.0);
    let costs = story.simulation.costs().unwrap();
    let looks = costs.activities.iter().find(|cost| cost.name == "queue_for_a_bath").unwrap().count;
    // Each who finds no place looks twice: here, and in other settlements.
    assert!((64..=130).contains(&looks), "{looks}");
}

#[test]
fn a_crowd_has_one_history_however_often_it_is_resumed() {
    let mut straight = Story::of(Source::text(&format!(
        r#"{HALL}
kind.stall = {{ specialists = ["queue"], props.queue_places = 20 }}
kind.lodger = {{ is = "person", goals = ["stay_fed", "sleep_at_night", "shop"] }}
goal.shop = {{ during = "07:00-12:00", priority = 2 }}
activity.queue_up = {{ serves = "shop", at = "stall", steps = ["join queuer", "goal stand_in_line", "wait 5m"] }}
thing.stall = {{ kind = "stall", in = "hall" }}
thing.lodger = {{ kind = "lodger", in = "hall", count = 150 }}
thing.bed = {{ kind = "bed", in = "hall", count = 70 }}
thing.meal = {{ kind = "food", in = "hall", count = 600 }}
"#
    )));
    let mut resumed = straight.twin();
    for hour in 1..=24 {
        resumed.until(&format!("{hour}h7m")).save_and_resume();
    }
    assert_eq!(resumed.hash(), straight.until("24h7m").hash());
    assert!(straight.beginnings("queue_up").len() > 50 && straight.times_of("eat").len() > 150);
}
