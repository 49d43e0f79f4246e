//! Work that is written once gets done at any detail: a plan, an activity in rounds, and a chain of trades.

use genius_loci::{Detail, Outcome, Source};

use crate::story::{LIGHTHOUSE, NAILERY, NOTHING, STABLE, Story, at_both_levels, flicker, span};

fn mangers_filled(story: &Story) -> usize {
    (1..=7).filter(|n| story.prop(&format!("manger-{n}"), "full") == "true").count()
}

/// Seven measures take three pailfuls, which leaves two over.
#[track_caller]
fn assert_horses_fed(story: &Story) {
    assert_eq!(mangers_filled(story), 7);
    assert_eq!((story.holds("oat_bin", "oats"), story.holds("oak_pail", "oats")), (11, 2));
    assert_eq!((story.times_of("take").len(), story.times_of("scoop").len(), story.times_of("feed").len()), (1, 3, 7));
    let counts = &story.summary().activities["feed_horses"];
    assert_eq!((counts.rounds, counts.done, counts.failed, counts.interrupted), (7, 1, 0, 0));
}

#[test]
fn the_lamp_is_reached_by_key_and_hatch() {
    at_both_levels(Source::text(LIGHTHOUSE), |story| {
        assert_eq!(story.until("1h").deeds(), ["take hatch_key", "unlock hatch", "open hatch", "light lamp"]);
        assert_eq!(story.failures(), NOTHING);
        assert_eq!(story.prop("lamp", "lit"), "true");
    });
}

#[test]
fn nobody_fetches_the_key_to_an_unlocked_hatch() {
    at_both_levels(Source::text(LIGHTHOUSE), |story| {
        assert_eq!(story.apply("hatch.locked = false").until("1h").deeds(), ["open hatch", "light lamp"]);
    });
}

#[test]
fn without_the_key_the_hatch_stays_locked_and_the_keeper_says_why() {
    at_both_levels(Source::text(LIGHTHOUSE), |story| {
        assert_eq!(story.apply("move hatch_key to lamp").until("23h").stalled(), NOTHING);
        assert_eq!(story.until("2d").stalled(), ["una show_a_light"]);
        assert_eq!(story.deeds(), NOTHING);
        let why = &story.summary().stalled[0].why;
        assert!(why.contains("hatch") || why.contains("lamp"), "{why}");
    });
}

#[test]
fn the_horses_are_fed_from_a_pail_that_needs_refilling() {
    at_both_levels(Source::text(STABLE), |story| {
        assert_horses_fed(story.until("2h"));
        assert_eq!(story.deeds()[..3], ["take oak_pail", "scoop oat_bin", "feed manger-7"]);
        assert!(story.done().filter(|deed| deed.what == "feed").all(|deed| deed.with["pail"] == "oak_pail"));
    });
}

#[test]
fn an_each_with_nothing_left_to_do_is_no_stall() {
    at_both_levels(Source::text(STABLE), |story| {
        assert_eq!(story.until("4d").stalled(), NOTHING);
        assert_eq!(story.beginnings("feed_horses").len(), 1);
    });
}

#[test]
fn each_is_matched_again_before_every_round() {
    at_both_levels(Source::text(STABLE), |story| {
        story.until("2m").apply("manger-1.full = true").apply("remove manger-2").until("2h");
        let mut fed: Vec<_> = story.done().filter(|deed| deed.what == "feed").map(|deed| &deed.target).collect();
        fed.sort();
        assert_eq!(fed, ["manger-3", "manger-4", "manger-5", "manger-6", "manger-7"]);
    });
}

#[test]
fn the_feed_is_half_done_on_arrival_and_goes_on_after_a_resume() {
    let mut story = Story::of(Source::text(STABLE));
    // Three rounds of five minutes, and under three minutes of walking and scooping, lie before the fourth manger.
    story.until("18m30s").observe("stalls");
    assert_eq!(mangers_filled(&story), 3);
    assert_eq!((story.holder("oak_pail").as_str(), story.holds("oak_pail", "oats")), ("gwen", 3));
    assert!(story.thing("gwen").tile.is_some());
    assert_horses_fed(story.save_and_resume().until("2h"));
}

#[test]
fn a_watched_actor_walks_a_tile_a_second_and_an_unwatched_one_has_no_tile() {
    let mut story = Story::of(Source::text(LIGHTHOUSE));
    assert_eq!(story.until("1s").thing("una").tile, None);
    assert_eq!(story.observe("tower").until("2001ms").thing("una").tile, Some([4, 3]));
    assert_eq!(story.until("5001ms").thing("una").tile, Some([7, 3]));
}

#[test]
fn only_what_is_unwatched_is_atomic() {
    let mut story = Story::of(Source::text(NAILERY));
    story.observe("town").until("1d");
    let atomic = |what: &str| story.done().filter(|deed| deed.what == what).map(|deed| deed.atomic).collect::<Vec<_>>();
    assert!(!atomic("forge").is_empty() && !atomic("forge").contains(&true));
    assert!(!atomic("char").is_empty() && !atomic("char").contains(&false));
    at_both_levels(Source::text(NAILERY), |story| {
        let atomic = story.observe("town").until("1d").simulation.detail() == Detail::Abstract;
        assert_eq!(story.done().find(|deed| deed.atomic != atomic), None);
    });
}

#[test]
fn logs_become_nails_two_roads_away() {
    at_both_levels(Source::text(NAILERY), |story| {
        story.until("4d");
        assert_eq!((story.ledger("logs").used, story.ledger("charcoal").made), (36, 12));
        assert_eq!(story.holds("hearth", "nails"), 30);
        assert_eq!(story.arrivals("drover")[..4], ["ford", "town", "ford", "forest"]);
    });
}

#[test]
fn without_a_link_of_the_chain_the_smith_is_reported_idle() {
    for (link, charcoal) in [("collier", 0), ("drover", 12)] {
        at_both_levels(Source::text(NAILERY), |story| {
            story.apply(&format!("remove {link}")).until("3d");
            assert_eq!((story.ledger("charcoal").made, story.ledger("nails").made), (charcoal, 0));
            let stall = story.summary().stalled.into_iter().find(|stall| stall.actor == "smith").expect("a stall");
            assert_eq!(stall.goal, "hammer");
            assert!(stall.why.contains("charcoal"), "{}", stall.why);
        });
    }
}

#[test]
fn progress_ends_a_stall() {
    at_both_levels(Source::text(NAILERY), |story| {
        assert!(story.apply("remove drover").until("3d").stalled().contains(&"smith hammer".into()));
        story.apply("make 2 charcoal in hearth").until("3d3h");
        assert_eq!(story.holds("hearth", "nails"), 5);
        assert!(!story.stalled().contains(&"smith hammer".into()));
    });
}

#[test]
fn a_flickering_camera_neither_hurries_nor_delays_the_feed() {
    let steady = Story::of(Source::text(STABLE)).detail(Detail::Full).until("1h").endings("feed_horses");
    assert_eq!(steady.iter().map(|ending| ending.1).collect::<Vec<_>>(), [Outcome::Done]);
    assert!((span("36m2s")..span("39m")).contains(&steady[0].0), "{steady:?}");
    for period in ["700ms", "11s", "83s"] {
        let mut story = Story::of(Source::text(STABLE).set("membrane.keep=0"));
        assert_horses_fed(story.script(&flicker("stalls", period, "1h")).until("1h"));
        assert_eq!(story.endings("feed_horses"), steady, "flickering every {period}");
    }
}

#[test]
fn a_flickering_camera_does_not_roll_durations_again() {
    let steady = Story::of(Source::text(NAILERY)).until("12h").times_of("char");
    let mut story = Story::of(Source::text(NAILERY).set("membrane.keep=0"));
    story.script(&flicker("forest", "7m1s", "4d"));
    assert_eq!(story.until("12h").times_of("char"), steady);
    assert_eq!(story.until("4d").holds("hearth", "nails"), 30);
}
