//! The tavern of `docs/tavern.md`: each step's files are run, and do what the page says.

use std::collections::BTreeSet;
use std::path::Path;
use std::time::Duration;

use genius_loci::{EventKind, Source};

use crate::story::{NOTHING, Story, at_both_levels, load, span};

const PAGE: &str = include_str!("../../docs/tavern.md");
const FILES: [&str; 5] = ["world.toml", "2-guests.toml", "3-bar.toml", "4-privy.toml", "5-song.toml"];
const PATRONS: [&str; 4] = ["ada", "bram", "cleo", "dirk"];

fn read(file: &str) -> String {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("docs/tavern").join(file);
    std::fs::read_to_string(path).unwrap().replace("\r\n", "\n")
}

/// Tells a story in the folder as it is after a step, and then sees the evening out.
fn after_step(step: usize, mut tell: impl FnMut(&mut Story)) {
    let folder = tempfile::tempdir().unwrap();
    for file in &FILES[..step] {
        std::fs::write(folder.path().join(file), read(file)).unwrap();
    }
    let world = load(Source::path(folder.path()));
    assert!(world.warnings().is_empty(), "{:?}", world.warnings());
    at_both_levels(Source::path(folder.path()), |story| {
        tell(story);
        story.until("7h");
        assert_eq!(story.stalled(), NOTHING);
        for patron in PATRONS {
            assert_eq!(story.holder(patron), "cottages");
            assert_eq!(roles(story, patron), NOTHING);
        }
    });
}

fn roles(story: &Story, actor: &str) -> Vec<String> {
    story.thing(actor).roles.into_iter().map(|held| held.role).collect()
}

/// Who took a role and when, each time.
fn takers(story: &Story, name: &str) -> Vec<(String, Duration)> {
    let takers = story.events.iter().filter_map(|event| match &event.kind {
        EventKind::RoleTaken { actor, role, .. } if role.role == name => Some((actor.clone(), event.time)),
        _ => None,
    });
    takers.collect()
}

#[test]
fn the_page_shows_its_files_whole_and_nothing_else() {
    let page = PAGE.replace("\r\n", "\n");
    let blocks: Vec<&str> = page.split("```toml\n").skip(1).map(|rest| rest.split("```").next().unwrap()).collect();
    assert_eq!(blocks.join("\n"), FILES.map(read).join("\n"));
    assert!(page.contains(&read("walkout.txt")));
}

#[test]
fn patrons_spend_the_evening_in_the_tavern() {
    after_step(1, |story| {
        for (time, place) in [("59m", "cottages"), ("1h1m", "boar"), ("5h59m", "boar"), ("6h1m", "cottages")] {
            story.until(time);
            assert_eq!(PATRONS.map(|patron| story.holder(patron)), [place; 4], "after {time}");
        }
    });
}

#[test]
fn guests_have_their_own_seats_until_closing_time() {
    after_step(2, |story| {
        story.until("5h29m");
        assert_eq!(roles(story, "ada"), ["guest", "sitter"]);
        assert_eq!(BTreeSet::from(PATRONS.map(|patron| story.prop(patron, "sitter_slot"))).len(), 4);
        story.until("5h31m");
        assert_eq!(story.thing("ada").doing, ["evening_out", "hang_about"]);
        assert!(!story.thing("ada").props.contains_key("thirst"));
    });
}

#[test]
fn the_barkeep_serves_the_queue_in_order() {
    after_step(3, |story| {
        let why = story.until("1h2m").why("ada").to_string();
        let quoted = PAGE.lines().skip_while(|line| !line.starts_with("ada is")).take_while(|&line| line != "...");
        assert_eq!(why.lines().take(5).collect::<Vec<_>>(), quoted.collect::<Vec<_>>());
        story.until("7h");
        assert_eq!(takers(story, "barkeep"), [("edda".to_owned(), span("1h"))]);
        let queued: Vec<_> = takers(story, "queuer").into_iter().map(|(actor, _)| actor).collect();
        let servings = story.done().filter(|deed| deed.what == "serve_order");
        assert_eq!(servings.map(|deed| deed.with["customer"].clone()).collect::<Vec<_>>(), queued);
        assert_eq!((story.ledger("ale").used, story.holds("bar", "coins")), (12, 12));
    });
}

#[test]
fn a_guest_sets_the_ale_down_and_comes_back_to_the_same_seat() {
    after_step(4, |story| {
        let seat = story.until("1h21m").prop("ada", "sitter_slot");
        story.until("2h");
        let drink = format!("drink {seat}");
        let expected = ["place_order bar", "set_down table-1", "relieve privy", "pick_up table-1", drink.as_str()];
        assert_eq!(story.deeds_of("ada")[..5], expected);
        assert!((span("1h22m")..span("1h23m")).contains(&story.times_of("set_down")[0]));
    });
}

#[test]
fn all_four_sing_together() {
    after_step(5, |story| {
        story.until("7h");
        assert_eq!(story.beginnings("sing_together"), [span("4h30m"); 4]);
        let ends = story.times_of("sing");
        assert_eq!(ends, [ends[0]; 4]);
        let is_song = |kind: &EventKind| matches!(kind, EventKind::Emitted { what, .. } if what == "song");
        assert_eq!(story.events.iter().filter(|event| is_song(&event.kind)).count(), 4);
    });
}

#[test]
fn a_vacant_job_is_refilled() {
    after_step(5, |story| {
        story.script(&read("walkout.txt")).until("7h");
        assert_eq!(takers(story, "barkeep"), [("edda".to_owned(), span("1h")), ("finn".to_owned(), span("2h30m1s"))]);
        assert_eq!(story.holds("bar", "coins"), 12);
    });
}
