//! Choosing reads beliefs, and doing reads the truth.

use crate::story::{NOTHING, at_both_levels, scene, span};

/// A strongroom with a door nearby, and another a long way round.
const VAULT: &str = r#"
kind.clerk = { is = "person", goals = ["audit"] }
goal.audit.want = "actor.has(deeds)"
thing.deeds = { kind = "item", in = "bank", at = "x" }
thing.near_door = { kind = "lockable_door", in = "bank", at = "N", props.locked = true }
thing.far_door = { kind = "lockable_door", in = "bank", at = "F" }
thing.cora = { kind = "clerk", in = "bank", at = "c" }
area.bank.map = """
################
#.x............#
##N##########F##
#.c............#
################
"""
"#;

/// The well is out of sight of the cottage, at the end of a short lane.
const CROFT: &str = r#"
goods.water = {}
interaction.draw = { takes = "1m", then = ["move 1 water from target to actor"] }
kind.well.suffers = ["draw"]
kind.crofter = { is = "person", performs = ["draw"], goals = ["fetch_water", "stay_in"] }
goal.fetch_water = { want = "actor.water >= 1", priority = 2 }
goal.stay_in = {}
activity.knit = { serves = "stay_in", at = "cottage", steps = ["wait 20m"] }
kind.cottage = {}
area = { cottage = { kind = "cottage" }, spring = {} }
path = [{ from = "cottage", to = "spring", takes = "40s" }]
thing.well = { kind = "well", in = "spring", goods.water = 5 }
thing.morag = { kind = "crofter", in = "cottage" }
"#;

const RUIN: &str = r#"
kind.stranger = { is = "person", goals = ["loot"], knows = "nothing", sight = 3 }
goal.loot.want = "actor.has(chalice)"
thing.chalice = { kind = "item", in = "ruin", at = "x" }
thing.crypt_door = { kind = "door", in = "ruin", at = "D" }
thing.sam = { kind = "stranger", in = "ruin", at = "s" }
area.ruin.map = """
####################
#s.........#.......#
#..........D.......#
#..........#......x#
####################
"""
"#;

#[test]
fn a_hidden_lock_is_learnt_by_trying_and_then_walked_round() {
    at_both_levels(scene(VAULT), |story| {
        assert_eq!(story.until("1h").failures(), ["open near_door"]);
        assert_eq!(story.deeds(), ["open far_door", "take deeds"]);
        assert!(story.failed().all(|attempt| attempt.why.as_ref().unwrap().contains("locked")));
    });
}

#[test]
fn a_lock_in_plain_sight_is_not_tried() {
    at_both_levels(scene(VAULT).set("kind.lockable_door.props.locked.hidden=false"), |story| {
        assert_eq!(story.until("1h").deeds(), ["open far_door", "take deeds"]);
        assert_eq!(story.failures(), NOTHING);
    });
}

#[test]
fn a_locked_room_is_locked_at_every_level_and_is_tried_again_later() {
    at_both_levels(scene(VAULT).set("thing.far_door.props.locked=true"), |story| {
        assert_eq!(story.until("2d").deeds(), NOTHING);
        assert_eq!(story.failures()[..2], ["open near_door", "open far_door"]);
        assert!(story.failures().len() < 100, "{} tries in two days", story.failures().len());
        assert_eq!(story.stalled(), ["cora audit"]);
        assert_eq!(story.apply("far_door.locked = false").until("4d").holder("deeds"), "cora");
    });
}

#[test]
fn a_well_that_ran_dry_unseen_is_walked_to_all_the_same() {
    at_both_levels(scene(CROFT), |story| {
        assert_eq!(story.apply("use 5 water from well").until("41s").holder("morag"), "spring");
        assert_eq!(story.until("10m").holder("morag"), "cottage");
        assert_eq!(story.deeds(), NOTHING);
    });
}

#[test]
fn a_well_that_filled_unseen_is_found_by_going_to_look_again() {
    at_both_levels(scene(CROFT).set("thing.well.goods.water=0"), |story| {
        story.until("5m").apply("make 5 water in well");
        assert_eq!(story.until("10m").deeds(), NOTHING, "nobody has told her");
        assert_eq!(story.until("1d").deeds(), ["draw well"]);
    });
}

#[test]
fn a_change_in_plain_view_is_acted_on_at_once() {
    at_both_levels(scene(CROFT).set("thing.well.goods.water=0").set("thing.well.in=cottage"), |story| {
        story.until("5m").apply("make 5 water in well").until("1h");
        assert_eq!(story.times_of("draw"), [span("6m")]);
    });
}

#[test]
fn a_thing_that_was_moved_unseen_is_searched_for() {
    let jug_at_the_spring =
        scene(&CROFT.replace("path = [", "path = [{ from = 'spring', to = 'byre', takes = '30s' }, "))
            .set("area.byre={}")
            .set("thing.jug={ kind = 'item', in = 'spring' }")
            .set("goal.fetch_water.want='actor.has(jug)'");
    at_both_levels(jug_at_the_spring, |story| {
        assert_eq!(story.apply("move jug to byre").until("1h").deeds(), ["take jug"]);
    });
}

#[test]
fn a_stranger_explores_and_opens_doors_to_find_what_he_wants() {
    at_both_levels(scene(RUIN), |story| assert_eq!(story.until("1h").deeds(), ["open crypt_door", "take chalice"]));
}

#[test]
fn a_search_that_finds_nothing_ends_in_a_stall() {
    let sealed = scene(RUIN).set("thing.crypt_door.kind=lockable_door").set("thing.crypt_door.props.locked=true");
    at_both_levels(sealed, |story| {
        assert_eq!(story.until("3d").stalled(), ["sam loot"]);
        assert_eq!(story.holder("chalice"), "ruin");
    });
}
