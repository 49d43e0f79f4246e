//! No name and no draw depends on where the borders are.

use genius_loci::{Amended, Source};

use super::march;
use crate::story::*;

fn with_crossing(min_crossing: &str) -> Source {
    march(&[], &[], "").set(&format!("world.min_crossing='{min_crossing}'"))
}

fn spawned(story: &Story) -> Vec<String> {
    let names = story.things().into_iter().filter(|name| name.contains("spawned"));
    names.map(|name| format!("{name} in {}", story.holder(&name))).collect()
}

#[test]
fn splitting_and_joining_settlements_renames_nothing() {
    let mut story = Story::of(with_crossing("2h"));
    story.say("spawn clerk in east").say("spawn key in west");
    let mut names = spawned(&story);
    assert_eq!(names, ["march/spawned-1 in east", "march/spawned-2 in west"]);
    for (min_crossing, area, new) in
        [("1m", "west", "west/spawned-1"), ("2h", "east", "march/spawned-3"), ("1m", "west", "west/spawned-2")]
    {
        story.until(&format!("{}m", names.len())).go_on_in(with_crossing(min_crossing));
        assert!(story.simulation.migration().amendments().iter().all(|line| line.change != Amended::Renamed));
        assert_eq!(spawned(story.save_and_resume()), names);
        story.say(&format!("spawn key in {area}")).apply(&format!("{new}.owner = march/spawned-1"));
        names.push(format!("{new} in {area}"));
        names.sort();
        assert_eq!(spawned(story.save_and_resume()), names);
    }
}

#[test]
fn a_searcher_who_goes_by_chance_goes_the_same_way_in_joined_settlements() {
    let world = r#"
        kind.seeker = { is = "person", knows = "nothing", sight = 2, profiles = ["aimless"], goals = ["find"] }
        goal.find.want = "actor.has(ring)"
        area.barn.map = "r........."
        area.field.map = "s....................................k................r"
        path = [{ from = { area = "barn", at = "r" }, to = { area = "field", at = "r" }, takes = "1h", one_way = true }]
        thing.sam = { kind = "seeker", in = "field", at = "s" }
        thing.ring = { kind = "item", in = "field", at = "k" }
    "#;
    let [apart, joined] =
        ["1m", "2h"].map(|crossing| load(scene(world).set(&format!("world.min_crossing='{crossing}'"))));
    for seed in 1..6 {
        let [apart, joined] = [&apart, &joined].map(|world| Story::in_world(world, seed).until("2h").times_of("take"));
        assert_eq!((apart.len(), &apart), (1, &joined));
    }
}
