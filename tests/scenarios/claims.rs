//! Claims reserve goods, room, tools and slots, and never outlive their holder.

use genius_loci::{Outcome, Source};

use crate::story::{NOTHING, Story, at_both_levels, scene, span};

/// Two guests, equally far from a crock with one pie in it.
const PANTRY: &str = r#"
goods.pies = {}
interaction.dine = { takes = "10m", then = ["use 1 pies from target", "actor.fed = true"] }
kind.crock.suffers = ["dine"]
kind.guest = { performs = ["dine"], goals = ["sup"], props.fed = false }
goal.sup.when = "not actor.fed"
activity.supper = { serves = "sup", steps = ["do dine(crock)"] }
area.pantry.map = "g.....c.....g"
thing.crock = { kind = "crock", in = "pantry", at = "c", goods.pies = 1 }
thing.guest = { kind = "guest", in = "pantry", at = "g" }
"#;

/// Three bathers and a tub for one.
const BATHHOUSE: &str = r#"
interaction.soak = { takes = "20m", then = ["actor.clean = true"] }
kind.tub = { suffers = ["soak"], slots = 1 }
kind.bather = { performs = ["soak"], goals = ["wash"], props.clean = false }
goal.wash.want = "actor.clean"
area.baths = {}
thing.tub = { kind = "tub", in = "baths" }
thing.bather = { kind = "bather", in = "baths", count = 3 }
"#;

fn pantry_with(pies: u64) -> Source {
    scene(PANTRY).set(&format!("thing.crock.goods.pies={pies}"))
}

fn diners(story: &Story) -> Vec<&str> {
    story.done().map(|deed| deed.actor.as_str()).collect()
}

#[test]
fn one_guest_gets_the_last_pie_and_the_other_does_not_try_for_it() {
    at_both_levels(scene(PANTRY), |story| {
        assert_eq!(story.until("5m").holds("crock", "pies"), 1, "claimed goods stay with their holder");
        assert_eq!(story.until("1h").deeds(), ["dine crock"]);
        assert_eq!(story.failures(), NOTHING);
    });
}

#[test]
fn the_loser_eats_once_the_crock_is_filled_again() {
    at_both_levels(scene(PANTRY), |story| {
        story.until("3h").apply("make 1 pies in crock").until("3h11m");
        assert_eq!([story.prop("guest-1", "fed"), story.prop("guest-2", "fed")], ["true", "true"]);
    });
}

#[test]
fn a_target_is_not_reserved() {
    at_both_levels(pantry_with(2), |story| assert_eq!(story.until("1h").times_of("dine"), [span("10m5s"); 2]));
}

#[test]
fn the_host_overrides_a_claim_and_the_claimant_fails_at_once() {
    at_both_levels(scene(PANTRY), |story| {
        story.until("4m").apply("use 1 pies from crock").until("4m1ms");
        assert_eq!(story.endings("supper"), [(span("4m"), Outcome::Failed)]);
        assert_eq!(story.until("1h").deeds(), NOTHING);
    });
}

#[test]
fn the_host_taking_one_of_two_claimed_pies_fails_only_one_guest() {
    at_both_levels(pantry_with(2), |story| {
        story.until("4m").apply("use 1 pies from crock").until("1h");
        assert_eq!(story.endings("supper"), [(span("4m"), Outcome::Failed), (span("10m5s"), Outcome::Done)]);
    });
}

#[test]
fn the_dead_keep_no_claims() {
    at_both_levels(scene(PANTRY), |story| {
        let claimant = story.until("4m").unfinished().remove(0).0;
        story.apply(&format!("remove {claimant}")).until("15m");
        assert_eq!(story.endings("supper")[0], (span("4m"), Outcome::Interrupted));
        assert_eq!(diners(story), [if claimant == "guest-1" { "guest-2" } else { "guest-1" }]);
    });
}

#[test]
fn bathers_take_turns_in_a_tub_for_one() {
    at_both_levels(scene(BATHHOUSE), |story| {
        assert_eq!(story.until("3h").times_of("soak"), ["20m", "40m", "1h"].map(span));
    });
}

#[test]
fn a_tub_for_two_takes_two_at_a_time() {
    at_both_levels(scene(BATHHOUSE).set("kind.tub.slots=2"), |story| {
        assert_eq!(story.until("3h").times_of("soak"), ["20m", "20m", "40m"].map(span));
    });
}

#[test]
fn room_is_claimed_so_that_a_shelf_never_overflows() {
    let dairy = r#"
        goods.cheeses = {}
        interaction.shelve = { takes = "5m", then = ["move 2 cheeses from actor to target"] }
        kind.shelf = { suffers = ["shelve"], holds.cheeses = 5 }
        kind.maid = { performs = ["shelve"], goals = ["put_away"] }
        goal.put_away.want = "actor.cheeses == 0"
        area.dairy = {}
        thing.shelf = { kind = "shelf", in = "dairy" }
        thing.maid = { kind = "maid", in = "dairy", count = 3, goods.cheeses = 2 }
    "#;
    at_both_levels(scene(dairy), |story| {
        assert_eq!(story.until("1h").holds("shelf", "cheeses"), 4);
        assert_eq!(story.failures(), NOTHING);
        assert!(story.simulation.apply("make 2 cheeses in shelf").is_err(), "capacity binds the host too");
        assert_eq!(story.apply("use 1 cheeses from shelf").until("1h6m").holds("shelf", "cheeses"), 5);
    });
}

#[test]
fn only_one_sets_out_for_a_tool_that_two_need() {
    let shed = r#"
        kind.digger = { is = "person", goals = ["get_spade"] }
        goal.get_spade.want = "actor.has(spade)"
        area.shed.map = "d.......s.......d"
        thing.spade = { kind = "item", in = "shed", at = "s" }
        thing.digger = { kind = "digger", in = "shed", at = "d" }
    "#;
    at_both_levels(scene(shed), |story| {
        assert_eq!(story.until("1h").deeds(), ["take spade"]);
        assert_eq!(story.failures(), NOTHING);
    });
}
