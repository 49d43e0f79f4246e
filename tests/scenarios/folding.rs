//! Clutter and extras fold into counts where nobody looks, and come back.

mod counts;

use std::collections::{BTreeMap, BTreeSet};

use genius_loci::{Detail, Source};

use crate::story::{NOTHING, Story, flicker, load, span};

const ALL_FOLDED: [&str; 3] = ["3 crate", "6 idler", "8 litter"];

fn highway() -> Source {
    Source::built_in("highway").set("membrane.keep=0")
}

/// The highway with more tables.
fn highway_and(tables: &str) -> Source {
    let world = include_str!("../../worlds/scenarios/highway.toml");
    Source::files([("world.toml", world), ("more.toml", tables)]).set("membrane.keep=0")
}

fn folded(story: &Story) -> Vec<String> {
    story.simulation.state().areas["market"].folded.iter().map(|(kind, count)| format!("{count} {kind}")).collect()
}

/// The tile of each nameless thing.
fn tiles(story: &Story) -> BTreeMap<String, [u32; 2]> {
    let things = story.simulation.state().things.into_iter().filter(|(name, _)| name.contains('-'));
    things.map(|(name, thing)| (name, thing.tile.unwrap())).collect()
}

#[test]
fn the_nameless_fold_into_counts_with_their_goods_and_the_named_stay() {
    let mut story = Story::of(highway());
    assert_eq!(folded(story.until("1m")), ALL_FOLDED);
    assert_eq!(story.things(), ["apple_tree", "booth-1", "booth-2", "fruit_stall", "old_sea_chest", "old_tom", "pia"]);
    assert_eq!((story.simulation.state().areas["market"].goods["apples"], story.ledger("apples").held), (15, 17));
    assert!(story.simulation.state_of("crate-1").unwrap_err().to_string().contains("folded"));
    assert!(story.simulation.why("crate-1").unwrap_err().to_string().contains("folded"));
    let busy: BTreeSet<_> = story.until("1d").done().map(|deed| deed.actor.as_str()).collect();
    assert_eq!(busy, BTreeSet::from(["old_tom", "pia"]));
}

#[test]
fn they_come_back_for_an_observer_and_fold_again_a_while_after_it_has_gone() {
    let mut story = Story::of(highway());
    assert_eq!(folded(story.until("1h").observe("market")), NOTHING);
    assert_eq!((story.summary().actors, story.holds("crate-2", "apples")), (8, 5));
    assert_eq!(folded(story.until("2h").leave("market").until("2h10m")), NOTHING);
    assert!(story.deeds_of("idler-2").len() >= 3);
    assert_eq!(folded(story.until("2h11m")), ALL_FOLDED);
    assert_eq!(story.unfinished().iter().filter(|(actor, _)| actor.starts_with("idler")).count(), 0);
}

#[test]
fn an_observer_who_comes_and_goes_next_door_does_not_keep_them_from_folding() {
    let yard = "area.yard = { in = 'downton', rect = [1, 1, 5, 1] }";
    let mut story = Story::of(highway_and(yard));
    story.script(&flicker("yard", "1m", "1h")).observe("market").until("1m").leave("market");
    assert_eq!(folded(story.until("11m")), NOTHING);
    assert_eq!(folded(story.until("12m")), ALL_FOLDED);
}

#[test]
fn only_the_detail_that_follows_observers_folds_anything() {
    for detail in [Detail::Full, Detail::Abstract] {
        let mut story = Story::of(highway());
        assert_eq!(folded(story.until("1h").detail(detail)), NOTHING);
        assert_eq!(folded(story.until("2h").save_and_resume().until("3h")), NOTHING);
        assert_eq!(folded(story.detail(Detail::Auto).until("4h")), ALL_FOLDED);
    }
}

#[test]
fn each_comes_back_on_a_tile_of_its_own_and_the_crates_where_the_author_put_them() {
    let world = load(highway());
    for seed in 1..=12 {
        let mut story = Story::in_world(&world, seed);
        let tiles = tiles(story.until("1h").observe("market"));
        assert_eq!(["crate-1", "crate-2", "crate-3"].map(|name| tiles[name]), [[9, 1], [12, 1], [17, 1]]);
        assert!(tiles.keys().all(|name| story.holder(name) == "market"));
        let named = ["fruit_stall", "old_sea_chest"].map(|name| story.thing(name).tile.unwrap());
        let taken: BTreeSet<_> = tiles.values().chain(&named).collect();
        assert_eq!(taken.len(), tiles.len() + named.len(), "seed {seed}: {tiles:?}");
    }
}

#[test]
fn where_they_come_back_depends_on_the_seed_and_the_day_alone() {
    let world = load(highway());
    let seen = |seed, time| tiles(Story::in_world(&world, seed).until(time).observe("market"));
    assert_eq!(seen(1, "1h"), seen(1, "5h"));
    assert_ne!(seen(1, "1h"), seen(1, "25h"));
    assert_ne!(seen(1, "1h"), seen(2, "1h"));
    let mut story = Story::in_world(&world, 1);
    story.until("1h").observe("market").until("2h").leave("market").until("3h");
    assert_eq!(tiles(story.save_and_resume().observe("market")), seen(1, "1h"));
}

#[test]
fn what_the_host_has_touched_stays_exactly_as_it_was_left() {
    let mut story = Story::of(highway());
    story.until("1h").apply("crate-1.broken = true").apply("use 1 apples from crate-2").apply("move litter-1 to upton");
    story.apply("move litter-2 to crate-3").apply("remove litter-3").apply("idler-2.hunger = 0").observe("market");
    let kept = ["crate-1", "crate-2", "crate-3", "litter-1", "litter-2", "old_sea_chest"];
    let left = kept.map(|name| story.thing(name));
    story.leave("market").until("5h").save_and_resume();
    assert_eq!((folded(&story), story.number("idler-2", "hunger")), (vec!["5 idler".into(), "5 litter".into()], 20.0));
    assert_eq!(kept.map(|name| story.thing(name)), left);
    story.until("3d").observe("county");
    assert_eq!(kept.map(|name| story.thing(name)), left);
    assert!(!story.things().contains(&"litter-3".into()));
}

#[test]
fn a_refused_effect_touches_nothing() {
    let mut story = Story::of(highway());
    let before = story.until("1h").hash();
    let refusal = story.simulation.apply("use 6 apples from crate-1").unwrap_err().to_string();
    assert!(refusal.contains("apples") && !refusal.contains("removed"), "{refusal}");
    assert_eq!((folded(&story), story.hash()), (ALL_FOLDED.map(String::from).into(), before));
}

#[test]
fn clutter_that_is_needed_serves_as_if_it_had_never_folded() {
    let thief = r#"
        interaction.filch = { takes = "25m", then = ["move 5 apples from target to actor"] }
        kind.crate = { extend = true, suffers = ["filch"] }
        kind.urchin = { performs = ["filch"], goals = ["fill_pockets"] }
        goal.fill_pockets = { during = "09:00-18:00", want = "actor.apples >= 15" }
        thing.una = { kind = "urchin", in = "market", at = [7, 2] }
    "#;
    let world = load(highway_and(thief));
    let [mut unseen, mut seen] = [Detail::Auto, Detail::Full].map(|detail| {
        let mut story = Story::in_world(&world, 1);
        story.detail(detail).until("4h");
        story
    });
    assert_eq!((unseen.holds("una", "apples"), unseen.failures()), (15, vec![]));
    assert_eq!((unseen.deeds_of("una"), unseen.times_of("filch")), (seen.deeds_of("una"), seen.times_of("filch")));
    assert_eq!(folded(&unseen), ALL_FOLDED);
    assert_eq!(unseen.observe("market").thing("crate-2"), seen.observe("market").thing("crate-2"));
}

#[test]
fn a_goal_that_counts_clutter_counts_what_is_folded() {
    let sweeper = r#"
        interaction.sweep_up = { takes = "7m", then = ["remove target"] }
        kind.litter = { extend = true, suffers = ["sweep_up"] }
        kind.sweeper = { performs = ["sweep_up"], goals = ["tidy"] }
        goal.tidy = { during = "09:00-18:00", when = "count(litter) > 2" }
        activity.sweep = { serves = "tidy", with = { scrap = "litter" }, steps = ["do sweep_up(scrap)"] }
        thing.sam = { kind = "sweeper", in = "market" }
    "#;
    for detail in [Detail::Full, Detail::Auto] {
        assert_eq!(Story::of(highway_and(sweeper)).detail(detail).until("4h").deeds_of("sam").len(), 6, "{detail:?}");
    }
}

#[test]
fn a_ref_from_afar_still_names_a_folded_thing_and_leads_to_it() {
    let owner = r#"
        interaction.mend = { takes = "1m", then = ["make 1 apples in actor.own"] }
        kind.stall = { extend = true, suffers = ["mend"] }
        kind.cooper = { performs = ["mend"], goals = ["see_to_it"], props.own = { ref = "crate" } }
        goal.see_to_it = { during = "09:00-18:00", do = "mend(fruit_stall)" }
        thing.cora = { kind = "cooper", in = "upton", props.own = "crate-2" }
    "#;
    let mut story = Story::of(highway_and(owner));
    assert_eq!(story.until("30m").prop("cora", "own"), "crate-2");
    assert_eq!((story.until("3h").deeds_of("cora"), story.failures()), (vec!["mend fruit_stall".into()], vec![]));
    assert_eq!(story.observe("market").holds("crate-2", "apples"), 6);
    story.leave("market").until("4h").apply("cora.own = crate-3").until("1d2h");
    assert_eq!((story.holds("crate-3", "apples"), story.failures()), (6, vec![]));
}

#[test]
fn the_refs_of_what_is_folded_are_cleared_and_passed_on() {
    let owned = r#"
        kind.servant = { is = "person", folds = true, goals = ["idle"], props.owner.ref = "any" }
        thing.bob = { kind = "person", in = "market" }
        thing.bale = { kind = "litter", in = "market", count = 2, props.owner = "bob" }
        thing.maid = { kind = "servant", in = "market", count = 2, props.owner = "bob" }
    "#;
    // With so many things, a settlement keeps an index of refs.
    for litter in [8, 600] {
        let world = load(highway_and(owned).set(&format!("thing.litter.count={litter}")));
        for (effect, owner) in [("remove bob", "none"), ("bequeath bob to old_tom", "old_tom")] {
            let mut story = Story::in_world(&world, 1);
            assert!(folded(story.until("1h")).contains(&"2 servant".into()));
            story.apply(effect).until("2h").save_and_resume().until("3h");
            assert!(folded(&story).contains(&format!("{litter} litter")));
            story.observe("market");
            assert_eq!(["bale-1", "bale-2", "maid-1", "maid-2"].map(|name| story.prop(name, "owner")), [owner; 4]);
        }
    }
}

#[test]
fn a_stranger_finds_folded_clutter_and_it_folds_again_after_her() {
    let visitor = r#"
        interaction.filch = { takes = "1m", then = ["move 5 apples from target to actor"] }
        kind.crate = { extend = true, suffers = ["filch"] }
        kind.urchin = { performs = ["filch"], goals = ["fill_pockets"] }
        goal.fill_pockets.want = "actor.apples >= 5"
        thing.una = { kind = "urchin", in = "upton" }
    "#;
    let mut story = Story::of(highway_and(visitor));
    story.apply("remove old_tom").apply("remove pia").until("1h").apply("move una to market").until("3h");
    assert_eq!((story.holds("una", "apples"), folded(&story)), (5, ALL_FOLDED.map(String::from).into()));
}

#[test]
fn extras_count_against_the_budget_as_soon_as_they_are_back() {
    let mut story = Story::of(highway().set("membrane.budget=4"));
    assert_eq!(story.until("10m").observe("market").summary().over_budget, Some(7));
}

#[test]
fn saving_at_any_minute_changes_nothing() {
    let script =
        "13m observe market\n21m leave market\n50m do crate-1.broken = true\n70m observe downton\n71m leave downton";
    let [mut unbroken, mut resumed] = [(); 2].map(|()| Story::of(highway()));
    unbroken.script(script).until("2h");
    resumed.script(script);
    (0..120).for_each(|_| _ = resumed.advance(span("1m")).save_and_resume());
    assert_eq!((resumed.hash(), resumed.events), (unbroken.hash(), unbroken.events));
}
