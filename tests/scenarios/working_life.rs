//! Ownership, death and inheritance, changes of kind, and events of a world's own.

use std::collections::BTreeMap;

use genius_loci::{EventKind, Outcome, Source};

use crate::story::{NOTHING, Story, at_both_levels, mistakes, scene, span};
use crate::yard::acts;

const MARKET: &str = r#"
goods.coins = {}
kind.ring = { is = "item", also.buy_item.then = ["move 3 coins from actor to target.owner"] }
kind.shopper = { is = "person", goals = ["covet"] }
goal.covet.want = "actor.has(ring)"
area.market.map = "s.r.j"
thing.shopper = { kind = "shopper", in = "market", at = "s", goods.coins = 5 }
thing.jeweller = { kind = "person", in = "market", at = "j" }
thing.ring = { kind = "ring", in = "market", at = "r", props = { owner = "jeweller", for_sale = true } }
"#;

/// Old Tom mows until he is frail. The town is an hour's road away.
const FARM: &str = r#"
goods = { coins = {}, hay = {}, nails = {} }
interaction.pass_away = { then = ["bequeath actor to actor.heir", "become actor corpse", "emit death(who = actor, heir = actor.heir, coins = actor.coins, purse = actor.heir.coins)"] }
interaction.mow = { takes = "4m", then = ["make 1 hay in target"] }
interaction.forge = { takes = "3m", then = ["make 1 nails in target"] }
kind.corpse.props = { name = "", smell = { start = 0, per_hour = 6 } }
kind.meadow = { suffers = ["mow"], props.owner.ref = "any" }
kind.anvil.suffers = ["forge"]
kind.scarecrow = {}
kind.folk = { is = "person", holds.coins = 10, props = { name = "nobody", frail = false, heir.ref = "folk" } }
kind.farmer = { is = "folk", performs = ["mow", "pass_away"], suffers = ["pass_away"], goals = ["farm", "die"] }
kind.smith = { is = "folk", performs = ["forge"], goals = ["smithing"], holds.coins = 2, props.brawn = 7 }
goal.farm = {}
goal.smithing = {}
goal.visit.priority = 5
goal.die = { when = "actor.frail", do = "pass_away(actor)", priority = 9 }
activity.mowing = { serves = "farm", repeat = true, steps = ["do mow(meadow)"] }
activity.forging = { serves = "smithing", repeat = true, steps = ["do forge(anvil)"] }
activity.call_in = { serves = "visit", steps = ["go to town", "wait 1d"] }
area.farm.map = "tm.a.s.c.h"
area.town = {}
path = [{ from = "farm", to = "town", takes = "1h" }]
thing.tom = { kind = "farmer", in = "farm", at = "t", goods.coins = 8, props = { name = "Tom", heir = "hal" } }
thing.hal = { kind = "folk", in = "farm", at = "h", goods.coins = 4 }
thing.niece = { kind = "folk", in = "town" }
thing.meadow = { kind = "meadow", in = "farm", at = "m", props.owner = "tom" }
thing.anvil = { kind = "anvil", in = "farm", at = "a" }
thing.scarecrow = { kind = "scarecrow", in = "farm", at = "s" }
thing.chest = { kind = "chest", in = "farm", at = "c" }
thing.doll = { kind = "item", in = "chest" }
thing.watch = { kind = "item", in = "tom", props.owner = "tom" }
"#;

/// Each as `"name by actor: key=value …"`.
fn emissions(story: &Story) -> Vec<String> {
    let words =
        |values: &BTreeMap<_, _>| values.iter().map(|(key, value)| format!(" {key}={value}")).collect::<String>();
    let emitted = story.events.iter().filter_map(|event| match &event.kind {
        EventKind::Emitted { what, actor, values, .. } => {
            Some(format!("{what} by {}:{}", actor.as_deref().unwrap_or("command"), words(values)))
        }
        _ => None,
    });
    emitted.collect()
}

fn changes_of_kind(story: &Story) -> Vec<String> {
    let changes = story.events.iter().filter_map(|event| match &event.kind {
        EventKind::Became { thing, kind, .. } => Some(format!("{thing} {kind}")),
        _ => None,
    });
    changes.collect()
}

fn shopper(coins: u64, profiles: &str) -> Source {
    scene(MARKET)
        .set(&format!("thing.shopper.goods.coins={coins}"))
        .set(&format!("thing.shopper.profiles=[{profiles}]"))
}

#[test]
fn buying_pays_the_owner_and_changes_the_owner() {
    at_both_levels(shopper(5, ""), |story| {
        assert_eq!(story.until("1h").deeds(), ["buy_item ring"]);
        assert_eq!([story.holds("shopper", "coins"), story.holds("jeweller", "coins")], [2, 3]);
        assert_eq!([story.prop("ring", "owner"), story.holder("ring")], ["shopper", "shopper"]);
        assert_eq!(emissions(story), NOTHING);
    });
}

#[test]
fn stealing_pays_nothing_and_leaves_the_owner_as_it_was() {
    for source in [shopper(2, ""), shopper(5, "\"light_fingered\"")] {
        at_both_levels(source, |story| {
            assert_eq!(story.until("1h").deeds(), ["steal ring"]);
            assert_eq!([story.prop("ring", "owner"), story.holder("ring")], ["jeweller", "shopper"]);
            assert_eq!(story.holds("jeweller", "coins"), 0);
            assert_eq!(emissions(story), ["theft by shopper: item=ring owner=jeweller"]);
        });
    }
}

#[test]
fn an_honest_pauper_goes_without_until_it_can_pay() {
    at_both_levels(shopper(2, "\"honest\""), |story| {
        assert_eq!(story.until("2d").deeds(), NOTHING);
        assert_eq!(story.apply("make 1 coins in shopper").advance(span("1m")).deeds(), ["buy_item ring"]);
    });
}

#[test]
fn what_is_nobodys_or_ones_own_is_simply_taken() {
    for owner in ["none", "shopper"] {
        at_both_levels(shopper(0, "\"honest\"").set(&format!("thing.ring.props.owner=\"{owner}\"")), |story| {
            assert_eq!(story.until("1h").deeds(), ["take ring"]);
        });
    }
}

#[test]
fn death_leaves_a_corpse_and_an_inheritance() {
    at_both_levels(scene(FARM), |story| {
        story.until("10m").apply("tom.frail = true").until("40m").save_and_resume().until("70m");
        assert_eq!(acts(story), ["mow", "mow", "pass_away"]);
        assert_eq!(changes_of_kind(story), ["tom corpse"]);
        assert_eq!(
            [story.thing("tom").kind, story.holder("tom"), story.prop("tom", "name")],
            ["corpse", "farm", "\"Tom\""]
        );
        assert_eq!(story.number("tom", "smell"), 6.0);
        assert_eq!([story.holds("hal", "coins"), story.holds("tom", "coins")], [10, 2], "as much as there is room for");
        assert_eq!([story.holder("watch"), story.prop("watch", "owner"), story.prop("meadow", "owner")], ["hal"; 3]);
        assert_eq!(emissions(story), ["death by tom: coins=8 heir=hal purse=4 who=tom"]);
        assert_eq!(story.unfinished(), []);
        assert!(story.simulation.why("tom").is_err());
    });
}

#[test]
fn with_no_heir_the_corpse_keeps_all() {
    at_both_levels(scene(FARM).set("thing.tom.props.heir=\"none\""), |story| {
        story.apply("tom.frail = true").until("1h");
        assert_eq!((story.holds("tom", "coins"), story.holder("watch")), (8, "tom".into()));
        assert_eq!(emissions(story), ["death by tom: coins=8 heir=none who=tom"]);
    });
}

#[test]
fn an_heir_in_another_town_does_not_keep_anyone_from_dying() {
    at_both_levels(scene(FARM).set("thing.tom.props.heir=\"niece\""), |story| {
        assert_eq!(changes_of_kind(story.apply("tom.frail = true").until("1h").save_and_resume()), ["tom corpse"]);
        assert_eq!((story.holds("tom", "coins"), story.holder("watch")), (8, "tom".into()));
    });
}

#[test]
fn a_command_bequeaths_to_an_heir_anywhere() {
    for (heir, coins) in [("hal", 10), ("niece", 8)] {
        at_both_levels(scene(FARM), |story| {
            story.until("1m").apply(&format!("bequeath tom to {heir}")).save_and_resume().until("1h");
            assert_eq!(story.holds(heir, "coins"), coins);
            assert_eq!([story.holder("watch"), story.prop("watch", "owner"), story.prop("meadow", "owner")], [heir; 3]);
        });
    }
}

#[test]
fn a_command_bequeaths_what_is_owned_in_other_settlements_and_on_the_road() {
    let elsewhere = r#"
        area.island = {}
        thing.boat = { kind = "item", in = "island", props.owner = "tom" }
        thing.hat = { kind = "item", in = "hal", props.owner = "tom" }"#;
    at_both_levels(scene(&format!("{FARM}{elsewhere}")).set("thing.hal.goals=['idle']"), |story| {
        assert!(story.apply("post visit to hal").until("30m").thing("hal").bound_for.is_some());
        story.apply("bequeath tom to niece").save_and_resume().until("2h");
        assert_eq!(["boat", "hat", "meadow", "watch"].map(|name| story.prop(name, "owner")), ["niece"; 4]);
    });
}

#[test]
fn nothing_is_bequeathed_to_oneself_or_to_what_one_holds() {
    for heir in ["tom", "watch"] {
        let mut story = Story::of(scene(FARM));
        story.apply(&format!("bequeath tom to {heir}")).until("1m");
        assert_eq!((story.holds("tom", "coins"), story.holder("watch")), (8, "tom".into()));
    }
}

#[test]
fn a_bequest_does_not_make_an_owner_of_the_wrong_kind() {
    let mut story = Story::of(scene(&FARM.replace("props.owner.ref = \"any\"", "props.owner.ref = \"folk\"")));
    story.apply("bequeath tom to chest").until("1m").save_and_resume();
    assert_eq!([story.prop("watch", "owner"), story.prop("meadow", "owner")], ["chest", "tom"]);
}

#[test]
fn a_new_trade_brings_its_goals_and_keeps_the_person() {
    at_both_levels(scene(FARM), |story| {
        story.until("10m").apply("become tom smith").save_and_resume().until("12m").save_and_resume().until("17m");
        assert_eq!(acts(story), ["mow", "mow", "forge", "forge"]);
        assert_eq!(story.times_of("forge")[0], span("13m2s"));
        assert_eq!(story.endings("mowing"), [(span("10m"), Outcome::Done)]);
        assert_eq!(
            [story.prop("tom", "name"), story.prop("tom", "heir"), story.prop("tom", "brawn")],
            ["\"Tom\"", "hal", "7"]
        );
        assert_eq!((story.holds("tom", "coins"), story.holder("watch")), (8, "tom".into()), "more than a smith holds");
        assert_eq!(story.apply("become tom farmer").until("22m").times_of("mow").len(), 3);
    });
}

#[test]
fn an_object_becomes_an_actor_and_an_object_again() {
    at_both_levels(scene(FARM), |story| {
        story.until("1m").apply("become scarecrow smith").save_and_resume().until("5m").save_and_resume();
        assert_eq!(story.times_of("forge"), [span("4m1s")]);
        story.apply("become scarecrow scarecrow").save_and_resume().until("1h");
        assert_eq!(story.times_of("forge").len(), 1);
        assert_eq!(story.endings("forging").len(), 1);
    });
}

#[test]
fn a_thing_that_is_held_comes_to_life_beside_its_holder() {
    for (thing, deeds) in [("doll", &["open chest", "forge anvil"][..]), ("watch", &["forge anvil"])] {
        at_both_levels(scene(FARM), |story| {
            story.until("1m").apply(&format!("become {thing} smith")).save_and_resume().until("5m").save_and_resume();
            assert_eq!(story.deeds_of(thing), deeds);
            assert_eq!(story.holder(thing), "farm");
        });
    }
}

#[test]
fn a_traveller_changes_its_trade_on_the_road() {
    at_both_levels(scene(FARM), |story| {
        story.apply("post visit to tom").until("30m").apply("become tom smith").save_and_resume().until("2h");
        assert_eq!([story.thing("tom").kind, story.holder("tom")], ["smith", "town"]);
        assert_eq!(changes_of_kind(story), ["tom smith"]);
        story.apply("drop visit from tom").save_and_resume().until("3h4m");
        assert_eq!(acts(story), ["forge"]);
    });
}

#[test]
fn a_traveller_dies_on_the_road_or_abroad() {
    for time in ["30m", "90m"] {
        at_both_levels(scene(FARM), |story| {
            story.apply("post visit to tom").until(time).apply("become tom corpse").save_and_resume();
            story.until("3h").save_and_resume();
            assert_eq!(
                [story.thing("tom").kind, story.holder("tom"), story.holder("watch")],
                ["corpse", "town", "tom"]
            );
            assert_eq!(story.unfinished(), []);
        });
    }
}

#[test]
fn a_traveller_is_given_a_goal_and_bequeaths_on_the_road() {
    at_both_levels(scene(FARM), |story| {
        story.apply("post visit to tom").until("30m").apply("drop visit from tom").apply("bequeath tom to niece");
        story.save_and_resume().until("3h");
        assert_eq!(story.arrivals("tom"), ["town", "farm"]);
        assert_eq!((story.holds("niece", "coins"), story.holder("watch")), (8, "niece".into()));
    });
}

#[test]
fn work_on_a_thing_stops_when_it_becomes_something_else() {
    at_both_levels(scene(FARM), |story| {
        assert_eq!(acts(story.until("6m").apply("become meadow anvil").until("1h")), ["mow"]);
    });
}

#[test]
fn work_resumes_when_a_thing_in_view_becomes_what_it_needs() {
    at_both_levels(scene(FARM), |story| {
        story.apply("become meadow anvil").until("1h").apply("become meadow meadow");
        assert_eq!(story.until("65m").times_of("mow"), [span("64m")]);
    });
}

#[test]
fn a_gate_that_becomes_something_else_stops_barring_the_way() {
    let source = scene(&format!(
        "{FARM}kind.boulder.passable = false\nthing.boulder = {{ kind = \"boulder\", in = \"farm\", at = [1, 0] }}"
    ));
    at_both_levels(source.set("thing.meadow.at=[4,0]"), |story| {
        assert_eq!(acts(story.until("1h")), NOTHING);
        assert_eq!(
            story.apply("become boulder scarecrow").save_and_resume().until("65m").times_of("mow"),
            [span("64m3s")]
        );
    });
}

#[test]
fn a_script_still_fits_after_a_thing_that_it_names_has_changed_its_kind() {
    let mut story = Story::of(scene(FARM));
    story.script("1m do tom.frail = true\n3m do tom.smell = 60").until("2m").save_and_resume().until("13m");
    assert_eq!(story.number("tom", "smell"), 61.0);
}

#[test]
fn an_interaction_changes_its_own_actors_trade() {
    let source = scene(FARM).set("interaction.mow.then=[\"become actor smith\"]");
    at_both_levels(source.set("activity.mowing.steps=[\"do mow(meadow)\", \"do mow(meadow)\"]"), |story| {
        assert_eq!(acts(story.until("8m")), ["mow", "forge"]);
        assert_eq!(story.times_of("forge"), [span("7m2s")]);
        assert_eq!(story.failures(), NOTHING);
    });
}

#[test]
fn a_command_emits_an_event() {
    at_both_levels(scene(FARM), |story| {
        story
            .script("5m do emit census(hay = meadow.hay, frail = tom.frail, note = 'all well')\n6m do emit dusk")
            .until("7m");
        assert_eq!(emissions(story), ["census by command: frail=false hay=1 note=\"all well\"", "dusk by command:"]);
        story.save_and_resume();
    });
}

#[test]
fn a_wrong_command_is_refused_and_changes_nothing() {
    let mut story = Story::of(scene(FARM));
    let before = story.until("1m").apply("remove scarecrow").hash();
    for (command, said) in [
        ("become tom smyth", "`smith`"),
        ("become farm smith", "area"),
        ("become tom queue", "specialist"),
        ("become scarecrow smith", "scarecrow"),
        ("post visit to scarecrow", "scarecrow"),
        ("bequeath tom hal", "`to`"),
        ("emit census(a = 1, a = 2)", "twice"),
        ("emit census(a)", "`=`"),
    ] {
        let error = story.simulation.apply(command).expect_err(command).to_string();
        assert!(error.contains(said), "{command}: {error}");
        assert_eq!(story.hash(), before, "{command}");
    }
}

#[test]
fn a_wrong_effect_or_fumble_is_pointed_at() {
    for (keys, said) in [
        ("then = [\"become actor corps\"]", "`corpse`"),
        ("then = [\"drop visit to actor\"]", "`from`"),
        ("then = [\"emit\"]", "name of the event"),
        ("fumble = \"actor == target\"", "a number"),
        ("on_fumble = [\"emit oops\"]", "never fumbled"),
    ] {
        let found = mistakes(scene(&format!("{FARM}[interaction.odd]\n{keys}")).load());
        let words = format!("{} {}", found[0].message(), found[0].suggestion().unwrap_or(""));
        assert!(found.len() == 1 && words.contains(said), "{keys}: {found:#?}");
    }
}
