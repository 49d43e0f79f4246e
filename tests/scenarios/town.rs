//! The built-in town is one settlement of 2,400, and a quarter of it keeps itself fed, clothed and guarded.

use std::collections::BTreeSet;

use genius_loci::Source;

use crate::story::{LEVELS, NOTHING, Story, load, span};

/// Each trade, and an activity that no other has.
const TRADES: [(&str, &str); 33] = [
    ("bailiff", "take_the_levy"),
    ("baker", "bake_bread"),
    ("brewer", "brew_ale"),
    ("butcher", "butcher_a_beast"),
    ("chandler", "dip_candles"),
    ("clerk", "copy_the_rolls"),
    ("cobbler", "make_shoes"),
    ("collier", "fire_the_kiln"),
    ("cooper", "raise_a_barrel"),
    ("cowherd", "bring_in_a_beast"),
    ("dyer", "dye_cloth"),
    ("farmer", "bring_in_the_grain"),
    ("fisher", "fish_from_the_quay"),
    ("gardener", "lift_vegetables"),
    ("mason", "patch_the_wall"),
    ("miller", "grind_flour"),
    ("miner", "dig_ore"),
    ("minstrel", "sing_a_ballad"),
    ("pickpocket", "lift_a_purse"),
    ("porter", "run_an_errand"),
    ("priest", "sing_the_office"),
    ("quarrier", "cut_stone"),
    ("sawyer", "saw_planks"),
    ("schoolmaster", "teach_a_lesson"),
    ("shepherd", "shear_a_sheep"),
    ("smelter", "smelt_iron"),
    ("smith", "forge_a_tool"),
    ("spinner", "spin_yarn"),
    ("sweeper", "rake_a_gutter"),
    ("tailor", "sew_clothes"),
    ("tanner", "tan_hides"),
    ("weaver", "weave_cloth"),
    ("woodcutter", "fell_timber"),
];

const COUNTERS: [(&str, &str); 10] = [
    ("bread_stall", "bread"),
    ("candle_stall", "candles"),
    ("firewood_stall", "firewood"),
    ("fish_stall", "fish"),
    ("meat_stall", "meat"),
    ("vegetable_stall", "vegetables"),
    ("arcade/clothes_stall", "clothes"),
    ("arcade/shoe_stall", "shoes"),
    ("arcade/tool_stall", "tools"),
    ("tavern/bar", "ale"),
];

const GATE: &str = "quarter-1/gatehouse/gate";

fn one_quarter() -> Source {
    Source::built_in("town").set("area.quarter.count=1")
}

#[test]
fn the_town_is_one_settlement_of_2400_and_gets_up_in_the_morning() {
    let world = load(Source::built_in("town"));
    assert!(world.warnings().is_empty(), "{:?}", world.warnings());
    assert_eq!((world.counts().actors, world.counts().settlements), (2400, 1));

    let mut story = Story::in_world(&world, 1);
    story.until("1h");
    assert_eq!(story.times_of("unbar_the_gate").len(), 12);
    assert!(story.beginnings("bake_bread").len() >= 24, "at least half of the bakers have begun");
}

#[test]
fn a_quarter_works_trades_and_keeps_its_stocks_level() {
    let mut story = Story::of(one_quarter());
    for _ in 0..8 {
        story.advance(span("12h"));
        for (counter, good) in COUNTERS {
            let held = story.holds(&format!("quarter-1/{counter}"), good);
            assert!(held > 0, "no {good} at {:?}", story.simulation.now());
        }
    }
    let summary = story.summary();
    assert_eq!(story.stalled(), NOTHING);
    assert!(summary.decisions >= 4 * 50 * 200, "{} decisions", summary.decisions);

    for (trade, activity) in TRADES {
        assert!(summary.activities[activity].rounds_by.contains_key(trade), "no {trade} does {activity}");
    }
    let sales: BTreeSet<_> = story.done().filter(|deed| deed.what == "serve_order").map(|deed| &deed.target).collect();
    for (counter, _) in COUNTERS {
        assert!(sales.contains(&format!("quarter-1/{counter}")), "nothing is sold at {counter}");
    }
    for (good, counts) in summary.goods.iter().filter(|(good, _)| *good != "coins") {
        assert!(counts.made > 0 && counts.used > 0, "{good}: {counts:?}");
        assert!(counts.start / 2 <= counts.held && counts.held <= 2 * counts.start, "{good}: {counts:?}");
    }
    assert_eq!((summary.goods["coins"].made, summary.goods["coins"].used), (0, 0));
    for payment in ["draw_wages", "square_up", "empty_till", "pay_in"] {
        assert!(story.times_of(payment).len() >= 10, "{payment}");
    }
    let meals = story.done().filter(|deed| matches!(&*deed.what, "eat" | "sup") && deed.at > span("3d"));
    assert_eq!(meals.map(|deed| &deed.actor).collect::<BTreeSet<_>>().len(), 200, "everybody eats on the last day");
}

#[test]
fn a_day_makes_about_the_same_goods_at_both_levels() {
    let world = load(one_quarter());
    let [full, atomic] = LEVELS.map(|level| {
        let mut story = Story::in_world(&world, 1);
        story.simulation.record_events(false);
        story.detail(level).until("14h").summary().goods
    });
    for good in ["bread", "firewood", "flour", "stew", "vegetables"] {
        let (full, atomic) = (full[good].made, atomic[good].made);
        assert!(full > 0 && full.abs_diff(atomic) * 5 <= full, "{good}: {full} in full detail, {atomic} atomic");
    }
}

#[test]
fn the_night_watch_shuts_the_gate_until_dawn() {
    let mut story = Story::of(one_quarter().set("world.start=18:00").set("kind.town_gate.props.barred.start=false"));
    assert_eq!(story.until("2h55m").prop(GATE, "barred"), "false");
    assert_eq!(story.until("3h10m").prop(GATE, "barred"), "true");
    assert_eq!(story.until("11h25m").prop(GATE, "barred"), "true");
    assert_eq!(story.until("11h40m").prop(GATE, "barred"), "false");

    let calls = story.done().filter(|deed| deed.what == "call_the_hour" && deed.at > span("6h"));
    assert_eq!(
        calls.map(|deed| &deed.target).collect::<BTreeSet<_>>().len(),
        7,
        "every post is visited after midnight"
    );
}

#[test]
fn the_watch_answers_a_brawl() {
    let mut story = Story::of(one_quarter().set("world.start=18:00"));
    story.until("30m").apply("quarter-1/tavern.uproar = true").until("40m");
    assert_eq!(story.times_of("break_it_up").len(), 1);
    assert_eq!(story.simulation.state().areas["quarter-1/tavern"].props["uproar"].to_string(), "false");
}

#[test]
fn a_clumsy_pickpocket_ends_in_the_stocks() {
    let mut story = Story::of(one_quarter().set("world.start=07:00").set("interaction.pick_a_pocket.fumble=1"));
    story.until("3h");
    let caught = story.failed().find(|deed| deed.what == "pick_a_pocket").expect("an attempt").at;
    let arrests = story.times_of("arrest");
    assert!(arrests.len() == 1 && arrests[0] - caught < span("10m"), "{caught:?}, {arrests:?}");
    assert_eq!(story.holder("quarter-1/paupers/mate"), "quarter-1/gatehouse/guardroom");
}
