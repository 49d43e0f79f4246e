//! Carrying goods about: never in a circle, and in full loads.

use genius_loci::Source;

use crate::story::*;

/// A crate beside the hauler, and a pile far off. Each test says what is wanted.
const YARD: &str = r#"
goods = { plates = {}, cups = {}, coin = {} }
interaction.load = { takes = "2s", then = ["move 1 plates from target to actor"] }
interaction.unload = { takes = "2s", then = ["move 1 plates from actor to target"] }
interaction.load_cup = { takes = "2s", then = ["move 1 cups from target to actor"] }
interaction.unload_cup = { takes = "2s", then = ["move 1 cups from actor to target"] }
kind.store.suffers = ["load", "unload", "load_cup", "unload_cup"]
kind.hauler = { performs = ["load", "unload", "load_cup", "unload_cup"], goals = ["fill"], sight = 100 }
goal.fill.want = "crate.plates >= 20"
area.yard.map = "c.h.b........................p"
thing.crate = { kind = "store", in = "yard", at = "c" }
thing.pile = { kind = "store", in = "yard", at = "p", goods = { plates = 100, cups = 100 } }
thing.hal = { kind = "hauler", in = "yard", at = "h" }
"#;
const BOX: &str = r#"thing.box = { kind = "store", in = "yard", at = "b" }"#;

fn yard(more: &str, settings: &[&str]) -> Source {
    settings.iter().fold(Source::text(&format!("{YARD}{more}")), |source, setting| source.set(setting))
}

fn count(story: &Story, deed: &str) -> usize {
    story.deeds().iter().filter(|done| *done == deed).count()
}

/// How often one deed was followed by another.
fn trips(story: &Story, from: &str, to: &str) -> usize {
    story.deeds().windows(2).filter(|pair| pair[0].starts_with(from) && pair[1].starts_with(to)).count()
}

#[test]
fn a_hauler_never_takes_from_the_store_that_it_is_filling() {
    for settings in [
        &[][..],
        &["kind.hauler.holds.plates=1"],
        &["interaction.unload.when=\"actor.plates > 0\""],
        &["interaction.unload.then=[\"move 5 plates from actor to target\"]"],
        &["interaction.load.then=[\"move 5 plates from target to actor\"]"],
        &["interaction.load.then=[\"use 1 plates from target\", \"make 1 plates in actor\"]"],
        &["interaction.unload.then=[\"move 1 plates from actor to target\", \"make 1 coin in actor\"]"],
        &["goal.fill.want=\"not crate.plates < 20\""],
    ] {
        at_both_levels(yard("", settings), |story| {
            story.until("1h");
            assert_eq!([story.holds("crate", "plates"), story.holds("pile", "plates")], [20, 80], "{settings:?}");
            assert_eq!(count(story, "load crate"), 0, "{settings:?}");
        });
    }
}

#[test]
fn with_the_pile_used_up_the_hauler_stops_and_is_reported() {
    for load in [1, 3] {
        let loading = format!("interaction.load.then=[\"move {load} plates from target to actor\"]");
        at_both_levels(yard("", &["thing.pile.goods.plates=6", &loading]), |story| {
            story.until("30h");
            assert_eq!((story.holds("crate", "plates"), count(story, "load crate")), (6, 0));
            assert_eq!(story.stalled(), ["hal fill"]);
        });
    }
}

#[test]
fn a_store_is_emptied_in_full_loads_and_nothing_is_put_back() {
    let settings = ["goal.fill.want=\"pile.plates == 0\"", "thing.pile.goods.plates=24", "kind.hauler.holds.plates=8"];
    at_both_levels(yard("", &settings), |story| {
        story.until("1h");
        assert_eq!((story.holds("pile", "plates"), count(story, "unload pile")), (0, 0));
        assert_eq!(trips(story, "load", "unload"), 2);
    });
}

#[test]
fn one_store_is_not_robbed_for_another_that_is_wanted_too() {
    at_both_levels(
        yard(BOX, &["goal.fill.want=\"crate.plates >= 30 and box.plates >= 30 and crate.cups >= 3\""]),
        |story| {
            story.until("1h");
            let held =
                [("crate", "plates"), ("box", "plates"), ("crate", "cups")].map(|(it, good)| story.holds(it, good));
            assert_eq!(held, [30, 30, 3]);
            assert_eq!(["load crate", "load box", "load_cup crate"].map(|deed| count(story, deed)), [0; 3]);
        },
    );
}

#[test]
fn a_store_that_can_be_filled_again_may_feed_another() {
    let well = r#"
interaction.press = { takes = "5s", then = ["make 1 plates in target"] }
kind.works = { is = "store", suffers = ["press"] }
thing.box = { kind = "works", in = "yard", at = "b" }"#;
    let settings = [
        "goal.fill.want=\"box.plates >= 3 and crate.plates >= 3\"",
        "thing.pile.goods.plates=0",
        "kind.hauler.performs=[\"load\", \"unload\", \"press\"]",
    ];
    at_both_levels(yard(well, &settings), |story| {
        story.until("1h");
        assert_eq!([story.holds("box", "plates"), story.holds("crate", "plates")], [3, 3]);
    });
}

#[test]
fn several_haulers_fill_one_store_from_the_pile() {
    for holds in ["kind.hauler.holds.plates=4", "kind.hauler.holds.plates=50"] {
        at_both_levels(yard("", &["thing.hal.count=3", holds]), |story| {
            story.until("1h");
            assert!(story.holds("crate", "plates") >= 20 && count(story, "load crate") == 0, "{holds}");
            let trips = ["hal-1", "hal-2", "hal-3"].map(|hal| story.deeds_of(hal).chunk_by(|a, b| a == b).count() / 2);
            assert!(trips.iter().sum::<usize>() <= 7 && trips.iter().all(|&trips| trips <= 2), "{holds}: {trips:?}");
            // Each trip brings at least one, since another's load could fail to arrive.
            assert!(story.holds("pile", "plates") >= 76, "{holds}: {}", story.holds("pile", "plates"));
        });
    }
}

#[test]
fn haulers_who_each_hold_a_part_of_just_enough_put_it_together() {
    let table = r#"
interaction.lay = { takes = "1m", then = ["use 10 plates from target", "target.laid = true"] }
kind.table = { suffers = ["unload", "lay"], props.laid = false }
thing.table = { kind = "table", in = "yard", at = "b" }"#;
    let source = |haulers: &str| {
        let verbs = "kind.hauler.performs=[\"load\", \"unload\", \"lay\"]";
        let stocks = ["thing.pile.goods.plates=2", "thing.hal.goods.plates=4"];
        yard(table, &["goal.fill.want=\"table.laid\"", verbs, stocks[0], stocks[1], haulers])
    };
    at_both_levels(source("thing.hal.count=2"), |story| assert_eq!(story.until("1h").prop("table", "laid"), "true"));
    at_both_levels(source("thing.hal.count=1"), |story| assert_eq!(story.until("1h").deeds(), NOTHING));
}

#[test]
fn a_step_that_unloads_does_not_load_at_the_same_store() {
    let shift = "goal.work = {}\nactivity.deliver = { serves = \"work\", steps = [\"do unload(crate)\"] }";
    at_both_levels(yard(shift, &["kind.hauler.goals=[\"work\"]", "thing.pile.goods.plates=5"]), |story| {
        story.until("1h");
        assert_eq!((story.holds("crate", "plates"), count(story, "load crate")), (5, 0));
    });
}

#[test]
fn an_activity_hauls_like_a_want() {
    for steps in [r#"["do unload(crate)"]"#, r#"["do load(any store)", "do unload(crate)"]"#] {
        let shift = format!("activity.deliver = {{ serves = \"fill\", repeat = true, steps = {steps} }}");
        at_both_levels(yard(&shift, &["kind.hauler.holds.plates=8"]), |story| {
            story.until("1h");
            assert_eq!((story.holds("crate", "plates"), count(story, "load crate")), (20, 0), "{steps}");
            assert!(steps.contains("any") || trips(story, "load", "unload") == 3);
        });
    }
}

#[test]
fn a_hauler_who_tips_out_all_that_it_has_fetches_loads_too() {
    let settings =
        ["interaction.unload.then=[\"move (actor.plates) plates from actor to target\"]", "kind.hauler.holds.plates=8"];
    at_both_levels(yard("", &settings), |story| {
        story.until("1h");
        assert_eq!(
            [story.holds("crate", "plates") as usize, count(story, "unload crate"), count(story, "load crate")],
            [20, 3, 0]
        );
    });
}

#[test]
fn one_goal_s_store_is_not_robbed_for_another_s() {
    let second = format!("{BOX}\ngoal.fill_box.want = \"box.plates >= 20\"");
    at_both_levels(yard(&second, &["kind.hauler.goals=[\"fill\", \"fill_box\"]"]), |story| {
        assert_eq!((story.until("1h").holds("pile", "plates"), story.deeds().len()), (60, 80));
    });
}

#[test]
fn water_that_is_a_prop_is_not_carried_in_a_circle_either() {
    let world = Source::text(
        r#"
interaction.dip = { when = "target.level >= 1 and actor.pail < 1", takes = "5s", then = ["target.level -= 1", "actor.pail += 1"] }
interaction.pour = { when = "actor.pail >= 1", takes = "5s", then = ["target.level += 1", "actor.pail -= 1"] }
kind.basin = { suffers = ["dip", "pour"], props.level = 0 }
kind.groom = { performs = ["dip", "pour"], props.pail = 0, goals = ["water"] }
goal.water.want = "trough.level >= 4"
area.yard.map = "tg.........p"
thing.trough = { kind = "basin", in = "yard", at = "t" }
thing.pond = { kind = "basin", in = "yard", at = "p", props.level = 50 }
thing.gus = { kind = "groom", in = "yard", at = "g" }"#,
    );
    at_both_levels(world, |story| {
        story.until("1h");
        assert_eq!(story.deeds(), ["dip pond", "pour trough"].repeat(4));
    });
}

/// A trader who wants coins, and has five.
fn market(prices: [u32; 2]) -> Source {
    let [buying, selling] = prices;
    Source::text(&format!(
        r#"
goods = {{ coin = {{}}, pot = {{}} }}
interaction.buy = {{ takes = "1s", then = ["use {buying} coin from actor", "make 1 pot in actor"] }}
interaction.sell = {{ takes = "1s", then = ["use 1 pot from actor", "make {selling} coin in actor"] }}
interaction.sweep = {{ takes = "10m", then = ["make 1 coin in actor"] }}
kind.stall.suffers = ["buy", "sell", "sweep"]
kind.trader = {{ performs = ["buy", "sell", "sweep"], goals = ["save"] }}
goal.save.want = "actor.coin >= 9"
area.market = {{}}
thing.stall = {{ kind = "stall", in = "market" }}
thing.tom = {{ kind = "trader", in = "market", goods.coin = 5 }}"#
    ))
}

#[test]
fn spending_toward_a_want_is_planned_only_if_it_pays() {
    at_both_levels(market([2, 2]), |story| assert_eq!(story.until("1h").deeds(), ["sweep stall"; 4]));
    at_both_levels(market([2, 4]), |story| {
        assert_eq!(story.until("1h").deeds(), ["buy stall", "sell stall"].repeat(2))
    });
}

#[test]
fn seed_corn_is_taken_from_the_barn_that_the_harvest_is_for() {
    let field = r#"
interaction.sow = { when = "not target.sown and actor.plates >= 1", then = ["use 1 plates from actor", "target.sown = true"] }
interaction.reap = { when = "target.sown", takes = "1m", then = ["make 10 plates in actor", "target.sown = false"] }
kind.field = { suffers = ["sow", "reap"], props.sown = false }
thing.field = { kind = "field", in = "yard", at = "b" }"#;
    let settings = [
        "thing.pile.goods.plates=0",
        "thing.crate.goods.plates=1",
        "goal.fill.want=\"crate.plates >= 8\"",
        "kind.hauler.performs=[\"load\", \"unload\", \"sow\", \"reap\"]",
        "interaction.unload.when=\"actor.plates >= 2\"",
    ];
    at_both_levels(yard(field, &settings), |story| assert_eq!(story.until("1h").holds("crate", "plates"), 8));
}

#[test]
fn loads_are_full_and_no_more_than_is_needed() {
    for (wanted, holds, in_trips) in
        [(">= 20", 8, 3), ("> 15", 8, 2), ("> 7", 9, 1), ("== 50", 10, 5), (">= 90", 1000, 1)]
    {
        let settings =
            [format!("goal.fill.want=\"crate.plates {wanted}\""), format!("kind.hauler.holds.plates={holds}")];
        at_both_levels(yard("", &[&settings[0], &settings[1]]), |story| {
            story.until("70s").save_and_resume().until("1h");
            assert_eq!((trips(story, "load", "unload"), story.holds("hal", "plates")), (in_trips, 0), "{wanted}");
            assert!(story.why("hal").alternatives.is_empty(), "{wanted}");
        });
    }
}

#[test]
fn a_load_is_made_up_from_several_heaps_for_a_step_that_needs_it_all() {
    let world = scene(
        r#"
goods.stone = {}
interaction.load = { takes = "2s", then = ["move 1 stone from target to actor"] }
interaction.unload = { takes = "2s", then = ["move 1 stone from actor to target"] }
interaction.raise = { takes = "10m", then = ["use 50 stone from target", "target.built = true"] }
kind.heap.suffers = ["load"]
kind.plot = { suffers = ["unload", "raise"], props.built = false }
kind.builder = { is = "person", performs = ["load", "unload", "raise"], holds = { stone = 8 }, goals = ["build", "idle"] }
goal.build.want = "wall.built"
area.yard.map = "wb......................................................1.23"
[thing]
wall = { kind = "plot", in = "yard", at = "w" }
h1 = { kind = "heap", in = "yard", at = "1", goods = { stone = 3 } }
h2 = { kind = "heap", in = "yard", at = "2", goods = { stone = 17 } }
h3 = { kind = "heap", in = "yard", at = "3", goods = { stone = 40 } }
bob = { kind = "builder", in = "yard", at = "b" }"#,
    );
    at_both_levels(world, |story| {
        story.until("2h");
        assert_eq!(story.prop("wall", "built"), "true");
        assert_eq!((trips(story, "load", "unload"), story.holds("bob", "stone")), (7, 0));
    });
}

#[test]
fn the_last_load_is_completed_from_farther_off() {
    let settings =
        ["area.yard.map=\"c.......hb..........p\"", "goal.fill.want=\"crate.plates >= 3\"", "thing.box.goods.plates=2"];
    at_both_levels(yard(BOX, &settings), |story| {
        assert_eq!(story.until("1h").deeds()[..4], ["load box", "load box", "load pile", "unload crate"]);
    });
}

#[test]
fn what_is_used_one_at_a_time_is_fetched_in_loads() {
    for payer in ["actor", "target"] {
        let kiln = format!(
            r#"
interaction.fire = {{ takes = "1m", then = ["use 1 plates from {payer}", "make 1 cups in target"] }}
kind.kiln.suffers = ["unload", "fire"]
thing.kiln = {{ kind = "kiln", in = "yard", at = "b" }}"#
        );
        let settings = [
            "goal.fill.want=\"kiln.cups >= 12\"",
            "kind.hauler.holds.plates=6",
            "kind.hauler.performs=[\"load\", \"unload\", \"fire\"]",
        ];
        at_both_levels(yard(&kiln, &settings), |story| {
            story.until("1h");
            assert_eq!([story.holds("kiln", "cups"), story.holds("pile", "plates")], [12, 88]);
            assert_eq!(count(story, "load pile") - trips(story, "load", "load"), 2, "from the {payer}");
        });
    }
}

#[test]
fn one_who_could_hold_anything_still_delivers_slow_work() {
    at_both_levels(yard("", &["interaction.load.takes=\"20m\"", "goal.fill.want=\"crate.plates >= 100\""]), |story| {
        assert_eq!(story.until("70m").holds("crate", "plates"), 3);
    });
}
