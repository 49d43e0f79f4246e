//! Observers push the membrane down, and it rises lazily behind them.

use genius_loci::{Detail, EventKind};

use crate::story::{NOTHING, Story, scene};

/// Two monks in each of three wings.
fn priory(keep: u32) -> Story {
    let wings = r#"
        kind.monk.goals = ["pray"]
        goal.pray = {}
        activity.kneel = { serves = "pray", steps = ["wait 1h"] }
        area.priory = {}
        area.east = { in = "priory" }
        area.north = { in = "priory" }
        area.west = { in = "priory" }
        area.cell = { in = "east" }
        thing.monk = { kind = "monk", count = 6, in = ["cell", "north", "west"] }
    "#;
    Story::of(scene(wings).set(&format!("membrane.keep={keep}")))
}

#[test]
fn an_observer_expands_what_is_above_and_within() {
    let mut story = priory(0);
    assert_eq!(story.expanded(), NOTHING);
    assert_eq!(story.observe("east").expanded(), ["cell", "east", "priory"]);
    assert_eq!(story.until("1m").leave("east").until("2m").expanded(), NOTHING);
    let moves = story.events.iter().filter_map(|event| match &event.kind {
        EventKind::Refined { area, .. } => Some(format!("+{area}")),
        EventKind::Coarsened { area, .. } => Some(format!("-{area}")),
        _ => None,
    });
    assert_eq!(moves.collect::<Vec<_>>(), ["+priory", "+east", "+cell", "-cell", "-east", "-priory"]);
}

#[test]
fn an_area_stays_expanded_until_its_last_observer_leaves() {
    let mut story = priory(0);
    story.observe("north").observe("north").observe("west").save_and_resume();
    assert_eq!(story.leave("north").expanded(), ["north", "priory", "west"]);
    assert_eq!(story.leave("north").expanded(), ["priory", "west"]);
    assert!(story.simulation.leave("north").is_err());
    assert_eq!(story.simulation.observers(), ["west"]);
}

#[test]
fn unwatched_areas_linger_within_the_budget_and_the_least_recent_goes_first() {
    let mut story = priory(4);
    story.observe("north").until("1m").leave("north").observe("west").until("2m").leave("west");
    assert_eq!(story.until("5h").expanded(), ["north", "priory", "west"]);
    story.observe("north").leave("north").save_and_resume().observe("east");
    assert_eq!(story.expanded(), ["cell", "east", "north", "priory", "west"], "the watched do not count");
    assert_eq!(story.leave("east").expanded(), ["cell", "east", "north", "priory"]);
}

#[test]
fn a_chosen_detail_overrides_observers_without_forgetting_them() {
    let mut story = priory(0);
    assert_eq!(story.observe("west").detail(Detail::Abstract).expanded(), NOTHING);
    assert_eq!(story.detail(Detail::Full).expanded(), ["cell", "east", "north", "priory", "west"]);
    assert_eq!(story.detail(Detail::Auto).expanded(), ["priory", "west"]);
}

#[test]
fn only_an_area_that_exists_can_be_observed() {
    let mut story = priory(0);
    assert!(story.simulation.observe("nroth").unwrap_err().to_string().contains("`north`"));
    assert!(story.simulation.observe("monk-1").is_err());
    assert_eq!(story.expanded(), NOTHING);
}
