//! An interaction's conditions, its effects, and what is within its reach.

use genius_loci::Outcome;

use crate::story::{NOTHING, Story, at_both_levels, scene, span};

const POTTERY: &str = r#"
goods = { clay = {}, pots = {} }
interaction.fire = { when = "target.hot", takes = "1h", then = ["use 2 clay from target", "make 1 pots in target"] }
interaction.flee = { takes = "1m", then = ["actor.alarmed = false"] }
kind.oven = { suffers = ["fire"], props.hot = true, holds.pots = 3 }
kind.potter = { performs = ["fire", "flee"], suffers = ["flee"], goals = ["work", "escape"], props.alarmed = false }
goal.work.during = "00:00-10:30"
goal.escape = { when = "actor.alarmed", do = "flee(actor)", priority = 9 }
activity.firing = { serves = "work", repeat = true, steps = ["do fire(oven)"] }
area.pottery = {}
thing.oven = { kind = "oven", in = "pottery", goods.clay = 20 }
thing.piet = { kind = "potter", in = "pottery" }
"#;

const VESTRY: &str = r#"
kind.verger = { is = "person", goals = ["fetch"] }
goal.fetch.want = "actor.has(candle)"
area.vestry.map = "v....c....k"
thing.coffer = { kind = "chest", in = "vestry", at = "c" }
thing.candle = { kind = "item", in = "coffer" }
thing.coffer_key = { kind = "key", in = "vestry", at = "k" }
thing.vince = { kind = "verger", in = "vestry", at = "v" }
thing.priest = { kind = "person", in = "vestry", at = "k", goals = ["pray"] }
goal.pray = {}
activity.kneel = { serves = "pray", steps = ["wait 9h"] }
"#;

fn clay_and_pots(story: &Story) -> (u64, u64) {
    (story.holds("oven", "clay"), story.holds("oven", "pots"))
}

#[test]
fn nothing_starts_until_its_condition_holds() {
    at_both_levels(scene(POTTERY).set("thing.oven.props.hot=false"), |story| {
        story.until("2h").apply("oven.hot = true").until("3h30m");
        assert_eq!(story.times_of("fire"), [span("3h")]);
    });
}

#[test]
fn a_condition_is_checked_again_at_the_end() {
    let cooling = scene(POTTERY)
        .set("kind.oven.props.heat={ start = 10, per_hour = -4 }")
        .set("interaction.fire.when='target.heat > 3'");
    at_both_levels(cooling, |story| {
        // The second firing starts at a heat of 6 and would end at 2.
        assert_eq!(story.until("5h").times_of("fire"), [span("1h")]);
        assert_eq!(clay_and_pots(story), (18, 1));
    });
}

#[test]
fn a_condition_that_the_host_breaks_midway_spoils_the_interaction() {
    at_both_levels(scene(POTTERY), |story| {
        story.until("30m").apply("oven.hot = false").until("5h");
        assert_eq!(clay_and_pots(story), (20, 0));
    });
}

#[test]
fn with_no_room_for_the_pot_no_clay_is_used() {
    at_both_levels(scene(POTTERY), |story| assert_eq!(clay_and_pots(story.until("9h")), (14, 3)));
}

#[test]
fn with_too_little_clay_no_pot_is_made() {
    at_both_levels(scene(POTTERY).set("thing.oven.goods.clay=3"), |story| {
        assert_eq!(clay_and_pots(story.until("9h")), (1, 1));
    });
}

#[test]
fn effects_read_the_old_state_and_amounts_round_down() {
    let scales = r#"
        goods.sand = {}
        [interaction.tip]
        takes = "1s"
        then = ["target.left = target.right", "target.right = target.left", "make (target.left / 2) sand in actor"]
        [kind]
        scales = { suffers = ["tip"], props = { left = 7, right = 2 } }
        child = { performs = ["tip"], goals = ["play"] }
        [goal.play]
        do = "tip(scales)"
        [area.room]
        [thing]
        scales = { kind = "scales", in = "room" }
        kit = { kind = "child", in = "room" }
    "#;
    at_both_levels(scene(scales), |story| {
        story.until("1h");
        assert_eq!((story.number("scales", "left"), story.number("scales", "right")), (2.0, 7.0));
        assert_eq!(story.holds("kit", "sand"), 3);
    });
}

#[test]
fn a_more_urgent_goal_drops_the_unfinished_interaction() {
    at_both_levels(scene(POTTERY), |story| {
        story.until("20m").apply("piet.alarmed = true").until("2h");
        assert_eq!(story.endings("firing"), [(span("20m"), Outcome::Interrupted)]);
        assert_eq!((story.times_of("flee"), story.times_of("fire")), (vec![span("21m")], vec![span("1h21m")]));
    });
}

#[test]
fn an_interaction_to_finish_is_finished_first() {
    at_both_levels(scene(POTTERY).set("interaction.fire.finish=true"), |story| {
        story.until("20m").apply("piet.alarmed = true").until("2h");
        assert_eq!((story.times_of("fire"), story.times_of("flee")), (vec![span("1h")], vec![span("1h1m")]));
    });
}

#[test]
fn at_closing_time_only_an_interaction_to_finish_goes_on() {
    for (finish, pots) in [(false, 1), (true, 2)] {
        let short_day = scene(POTTERY).set("goal.work.during='00:00-01:30'");
        at_both_levels(short_day.set(&format!("interaction.fire.finish={finish}")), |story| {
            assert_eq!(story.until("9h").holds("oven", "pots"), pots);
        });
    }
}

#[test]
fn a_chest_is_opened_to_get_at_what_is_in_it() {
    at_both_levels(scene(VESTRY), |story| assert_eq!(story.until("1h").deeds(), ["open coffer", "take candle"]));
}

#[test]
fn a_locked_chest_needs_its_key() {
    let locked = scene(VESTRY)
        .set("thing.coffer.kind=lockable_chest")
        .set("thing.coffer.props={ locked = true, key = 'coffer_key' }");
    at_both_levels(locked, |story| {
        assert_eq!(story.until("1h").deeds(), ["take coffer_key", "unlock coffer", "open coffer", "take candle"]);
    });
}

#[test]
fn a_chest_is_opened_to_put_something_in() {
    at_both_levels(scene(VESTRY).set("goal.fetch.want='coffer.has(coffer_key)'"), |story| {
        assert_eq!(story.until("1h").holder("coffer_key"), "coffer");
        assert_eq!(story.prop("coffer", "opened"), "true");
    });
}

#[test]
fn what_another_actor_holds_is_out_of_reach() {
    at_both_levels(scene(VESTRY).set("thing.candle.in=priest"), |story| {
        assert_eq!(story.until("2d").deeds(), NOTHING);
        assert_eq!(story.stalled(), ["vince fetch"]);
    });
}

#[test]
fn unless_the_interaction_says_otherwise() {
    at_both_levels(scene(VESTRY).set("thing.candle.in=priest").set("interaction.take.from_others=true"), |story| {
        assert_eq!(story.until("1h").holder("candle"), "vince");
    });
}

#[test]
fn a_removed_thing_drops_what_it_held_uses_up_its_goods_and_is_referred_to_no_more() {
    let cupboard = r#"
        goods.salt = {}
        kind.note.props.about = { ref = "chest" }
        area.kitchen = {}
        thing.cupboard = { kind = "chest", in = "kitchen", goods.salt = 6 }
        thing.cellar = { kind = "item", in = "cupboard", goods.salt = 1 }
        thing.note = { kind = "note", in = "kitchen", props.about = "cupboard" }
    "#;
    at_both_levels(scene(cupboard), |story| {
        assert_eq!(story.apply("remove cupboard").until("1s").things(), ["cellar", "note"]);
        assert_eq!([story.holder("cellar"), story.prop("note", "about")], ["kitchen", "none"]);
        assert_eq!((story.ledger("salt").used, story.ledger("salt").held), (6, 1));
        assert!(story.simulation.apply("make 1 salt in cupboard").is_err());
    });
}

#[test]
fn a_step_that_spends_what_is_wanted_is_made_up_for() {
    let fair = r#"
        goods = { pence = {}, buns = {} }
        interaction.busk = { takes = "10m", then = ["make 3 pence in actor"] }
        interaction.buy.takes = "1m"
        interaction.buy.then = ["move 3 pence from actor to target", "move 1 buns from target to actor"]
        kind.stall.suffers = ["buy", "busk"]
        kind.fiddler = { performs = ["busk", "buy"], goals = ["get_by"] }
        goal.get_by.want = "actor.buns >= 1 and actor.pence >= 3"
        area.fair = {}
        thing.stall = { kind = "stall", in = "fair", goods.buns = 9 }
        thing.fritz = { kind = "fiddler", in = "fair" }
    "#;
    at_both_levels(scene(fair), |story| {
        story.until("2h");
        assert_eq!((story.holds("fritz", "buns"), story.holds("fritz", "pence")), (1, 3));
    });
}
