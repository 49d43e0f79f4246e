//! The valley's stories happen by themselves, and come out the same however they are looked at.

use std::collections::BTreeSet;

use genius_loci::{EventKind, Prop, Source};

use crate::rumours::hearings;
use crate::story::{NOTHING, Story, span, valley};

/// Runs a story unwatched, watched from `from` on, across saves from then on, and with the other villages dormant.
fn every_way(area: &str, [from, until]: [&str; 2], check: impl Fn(&Story)) {
    let begun = |source: Source| {
        let mut story = Story::of(source);
        story.until(from);
        story
    };
    let mut unwatched = begun(valley(2));
    let [mut watched, mut saved] = [(); 2].map(|()| unwatched.twin());
    check(unwatched.until(until));
    check(watched.observe(area).until(until));
    while saved.simulation.now() + span("97m") < span(until) {
        saved.advance(span("97m")).save_and_resume();
    }
    check(saved.until(until));
    assert_eq!(saved.hash(), unwatched.hash());
    check(begun(valley(50).set("membrane.dormancy=true")).until(until));
}

fn transitions_of<'a>(story: &'a Story, plot: &str) -> Vec<&'a str> {
    story.firings_in(plot).into_iter().map(|(_, name)| name).collect()
}

#[test]
fn the_accident_ends_in_a_rescue_a_death_and_a_refilled_job() {
    every_way("village-1/mine-3", ["9d", "12d"], |story| {
        let acts = ["cave_in", "raise_the_alarm", "break_through", "find_them", "bury", "hire", "show_the_way"];
        assert_eq!((transitions_of(story, "accident"), story.plot_failures()), (acts.into(), vec![]));
        assert_eq!(story.firings_in("accident")[0].0, span("9d6h"));
        let diggers: BTreeSet<_> =
            story.done().filter(|deed| deed.what == "clear_rubble").map(|deed| &deed.actor).collect();
        assert_eq!(diggers.len(), 4);
        let dead = story.events.iter().filter_map(|event| match &event.kind {
            EventKind::Emitted { what, values, .. } if what == "death" => Some(&values["who"]),
            _ => None,
        });
        assert_eq!(dead.collect::<Vec<_>>(), [&Prop::Ref(Some("village-1/cyril".into()))]);
        let kinds = ["cyril", "hugo", "ludmila"].map(|name| story.thing(&format!("village-1/{name}")).kind);
        assert_eq!(kinds, ["grave", "hewer", "hewer"]);
        assert_eq!(story.holder("village-1/cyril"), "village-1/green");
        assert_eq!(story.prop("village-1/ludmila", "mine"), "village-1/mine-3");
        let mourners: BTreeSet<_> = hearings(story, "death").into_iter().map(|(who, ..)| who).collect();
        assert!(mourners.len() > 15 && story.endings("stand_in_silence").len() > 15, "{mourners:?}");
        assert!(story.beginnings("stand_in_silence")[0] >= story.firings_in("accident")[3].0);
        story.assert_all_are_released();
    });
}

#[test]
fn the_wedding_gathers_guests_from_two_villages() {
    every_way("village-1/green", ["12d", "14d"], |story| {
        let acts = ["get_engaged", "invite_hers", "invite_his", "marry", "go_home"];
        assert_eq!((transitions_of(story, "wedding"), story.plot_failures()), (acts.into(), vec![]));
        let (time, _, scene) = story.plot_events().filter(|(_, what, _)| *what == "started").last().unwrap();
        assert_eq!((time, scene.area.as_deref()), (span("13d6h"), Some("village-1/green")));
        for (part, village, count) in [("groom", 2, 1), ("her_guests", 1, 6), ("his_guests", 2, 6)] {
            let home = format!("village-{village}/");
            assert_eq!(scene.cast[part].iter().filter(|one| one.starts_with(&home)).count(), count);
            assert!(scene.cast[part].iter().all(|one| story.holder(one).starts_with(&home)), "{part} are not back");
        }
        assert_eq!(story.arrivals(&scene.cast["groom"][0]), ["village-1/street", "village-2/street"]);
        assert_eq!(story.prop("village-1/radka", "spouse"), scene.cast["groom"][0]);
        story.assert_all_are_released();
    });
}

#[test]
fn with_one_village_both_stories_are_told_and_the_new_hewer_digs() {
    let mut story = Story::of(valley(1));
    let plots = story.until("16d").simulation.plots();
    assert_eq!((plots["wedding"].places["married"], plots["accident"].places["refilled"]), (1, 1));
    assert!(story.deeds_of("village-1/ludmila").iter().any(|deed| deed.contains("village-1/mine-3/seam")));
    assert_eq!(story.stalled(), NOTHING);
}

#[test]
fn in_a_dormant_valley_the_stories_wake_only_their_own_villages_and_only_for_a_while() {
    let mut story = Story::of(valley(50).set("membrane.dormancy=true"));
    story.until("17d");
    let woken = story.events.iter().filter_map(|event| match &event.kind {
        EventKind::Woken { area, .. } => Some(area.as_str()),
        _ => None,
    });
    assert_eq!(woken.collect::<BTreeSet<_>>(), ["village-1", "village-2"].into());
    assert!(
        ["village-1", "village-2"].iter().all(|name| story.simulation.state_of(*name).unwrap().areas[*name].dormant)
    );
}
