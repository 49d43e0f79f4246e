//! Rules bring things into the world, the planner knows it, and what is removed leaves nothing behind.

use genius_loci::{Command, EventKind, Source, Spawn};

use crate::story::*;

fn of_kind(story: &Story, kind: &str) -> Vec<String> {
    story.things().into_iter().filter(|name| story.thing(name).kind == kind).collect()
}

const SMITHY: &str = r#"
kind.sword = { is = "item", props = { edge = { between = [1, 1000] }, copy = 0, motto = "" } }
kind.anvil.suffers = ["forge"]
kind.smith = { is = "person", performs = ["forge"], goals = ["arm"] }
area.smithy.map = "s.......a"
thing.anvil = { kind = "anvil", in = "smithy", at = "a" }
thing.smith = { kind = "smith", in = "smithy", at = "s" }
"#;

fn smithy(then: &str, want: &str) -> Source {
    scene(&format!("{SMITHY}interaction.forge = {{ takes = \"1h\", then = {then} }}\ngoal.arm.want = \"{want}\""))
}

const ARMED: &str = "exists(sword it where actor.has(it))";

#[test]
fn the_manuals_smiths_arm_themselves() {
    at_both_levels(example(include_str!("../../docs/spawning.md")), |story| {
        story.until("90m").save_and_resume().until("1d");
        let swords = of_kind(story, "sword");
        assert_eq!(swords, ["smithy/spawned-1", "smithy/spawned-2"]);
        assert!(swords.iter().all(|sword| story.prop(sword, "maker") == story.holder(sword)));
        assert_eq!(story.stalled().len(), 1);
        assert!(["Ada", "Bram", "Cora"].contains(&story.thing("smith-1").given_name.unwrap().as_str()));
    });
}

#[test]
fn a_want_for_several_is_met_one_by_one() {
    at_both_levels(smithy(r#"["spawn sword in actor"]"#, "count(sword it where actor.has(it)) >= 3"), |story| {
        story.until("90m").save_and_resume().until("1d");
        assert_eq!((of_kind(story, "sword").len(), story.stalled().len()), (3, 0));
    });
}

#[test]
fn what_appears_elsewhere_is_made_and_then_fetched() {
    at_both_levels(smithy(r#"["spawn sword beside target"]"#, ARMED), |story| {
        assert_eq!(story.until("1d").deeds(), ["forge anvil", "take smithy/spawned-1"]);
    });
}

#[test]
fn what_is_of_no_use_is_not_made_for_ever() {
    at_both_levels(smithy(r#"["spawn sword beside target"]"#, "exists(sword it where it.edge > 5000)"), |story| {
        assert_eq!((story.until("3d").deeds().len(), story.stalled().len()), (1, 1));
    });
}

#[test]
fn later_effects_read_what_the_new_thing_really_has() {
    let then =
        r#"["spawn sword in actor as blade", "blade.copy = blade.edge", "blade.edge += 1", "emit made(it = blade)"]"#;
    at_both_levels(smithy(then, ARMED), |story| {
        story.until("2h");
        assert_eq!(story.number("smithy/spawned-1", "edge"), story.number("smithy/spawned-1", "copy") + 1.0);
        let order = story.events.iter().filter_map(|event| match event.kind {
            EventKind::Spawned { .. } => Some("spawned"),
            EventKind::Emitted { .. } => Some("emitted"),
            _ => None,
        });
        assert_eq!(order.collect::<Vec<_>>(), ["spawned", "emitted"]);
    });
}

#[test]
fn becoming_and_removing_are_foreseen_too() {
    let world = |want: &str| {
        scene(&format!(
            r#"
interaction.shape = {{ takes = "1h", then = ["become target pot"] }}
interaction.pull = {{ takes = "1m", then = ["remove target"] }}
kind = {{ clay.suffers = ["shape"], pot = {{}}, weed.suffers = ["pull"] }}
goal.tidy.want = "{want}"
area.yard = {{}}
thing.clay = {{ kind = "clay", in = "yard", count = 2 }}
thing.weed = {{ kind = "weed", in = "yard", count = 3 }}
thing.potter = {{ kind = "potter", in = "yard" }}
"#
        ))
        .set(r#"kind.potter={ performs = ["shape", "pull"], goals = ["tidy"] }"#)
    };
    for (want, deeds) in [("exists(pot)", 1), ("clay-2.is(pot)", 1), ("count(weed) == 0", 3), ("count(clay) < 1", 2)] {
        at_both_levels(world(want), |story| {
            assert_eq!((story.until("1d").deeds().len(), story.stalled().len()), (deeds, 0), "{want}");
        });
    }
}

/// A hen lays, and a fox in the same yard eats what she has laid.
fn hen_house(more: &str) -> Source {
    scene(&format!(
        r#"
interaction.lay = {{ takes = "1m", then = ["spawn egg beside actor as new", "actor.last = new", "actor.pride(new) = 1"] }}
interaction.gulp = {{ takes = "10s", then = ["remove target"] }}
kind.egg.suffers = ["gulp"]
kind.hen = {{ performs = ["lay"], suffers = ["lay"], goals = ["brood"], props = {{ last.ref = "egg", pride.toward = "egg" }} }}
kind.fox = {{ performs = ["gulp"], goals = ["raid"] }}
goal.brood = {{}}
activity.sit = {{ serves = "brood", repeat = true, steps = ["do lay(actor)"] }}
goal.raid.want = "not exists(egg)"
area.yard = {{}}
thing.hen = {{ kind = "hen", in = "yard" }}
{more}"#
    ))
}

#[test]
fn what_comes_and_goes_leaves_nothing_in_a_save() {
    at_both_levels(hen_house(r#"thing.fox = { kind = "fox", in = "yard" }"#), |story| {
        let early = story.until("3h30s").simulation.to_bytes().len();
        let late = story.until("3d30s").save_and_resume().simulation.to_bytes().len();
        assert_eq!((story.things().len(), story.times_of("gulp").len()), (2, 3 * 24 * 60));
        assert!(late <= early + 32, "{early} bytes, then {late}");
        assert_eq!((story.prop("hen", "last"), story.thing("hen").ties.len()), ("none".into(), 0));
        let refusal = story.simulation.thing("yard/spawned-1").unwrap_err().to_string();
        assert!(refusal.contains("has been removed"), "{refusal}");
    });
}

#[test]
fn endless_spawning_meets_the_limit_and_the_world_goes_on() {
    at_both_levels(hen_house("world.spawn_limit = 20"), |story| {
        assert_eq!(of_kind(story.until("2d").save_and_resume(), "egg").len(), 20);
        let reason = story.summary().stalled[0].why.clone();
        assert!(reason.contains("cannot lay") && reason.contains("`world.spawn_limit`, which is 20"), "{reason}");
        assert_eq!(of_kind(story.script("2d spawn fox in yard").until("3d"), "fox").len(), 1);
        assert!(story.times_of("lay").len() > 100);
    });
}

#[test]
fn a_rule_that_goes_on_without_its_spawn_says_so() {
    let rules = [
        ("", r#"then = ["if chance(1) then spawn egg in actor"]"#, "cluck"),
        ("", r#"fumble = 1, on_fumble = ["spawn egg in actor"]"#, "cluck"),
        (
            r#"notable.din = { with.who = "any", reaction.lay.then = ["spawn egg in actor"] }"#,
            r#"then = ["emit din(who = actor)"]"#,
            "din",
        ),
        (
            r#"specialist.coop = {}
            role.layer = { of = "coop", for = "hen", recruit = true, on_take = ["spawn egg in actor"] }
            kind.hutch.specialists = ["coop"]
            thing.hutch = { kind = "hutch", in = "yard" }"#,
            "then = []",
            "layer",
        ),
    ];
    for (more, effects, rule) in rules {
        let world = format!(
            r#"world.spawn_limit = 1
            kind.egg = {{}}
            kind.hen = {{ is = "person", performs = ["cluck"], suffers = ["cluck"], goals = ["brood"] }}
            interaction.cluck = {{ takes = "1m", {effects} }}
            goal.brood.do = "cluck(actor)"
            area.yard = {{}}
            thing.hen = {{ kind = "hen", in = "yard", count = 2 }}
            {more}"#
        );
        at_both_levels(scene(&world), |story| {
            assert_eq!(of_kind(story.until("61s"), "egg").len(), 1, "{rule}");
            let told = story.events.iter().find_map(|event| match &event.kind {
                EventKind::LeftOut { what, why, .. } => Some((what, why)),
                _ => None,
            });
            assert!(told.is_some_and(|(what, why)| what == rule && why.contains("`world.spawn_limit`")), "{told:?}");
        });
    }
}

const ROAD: &str = r#"
interaction.perish = { takes = "1m", then = ["remove actor"] }
kind.cliff.suffers = ["perish"]
kind.lemming = { performs = ["perish"], goals = ["roam"] }
kind.keeper.props.pet.ref = "lemming"
goal.roam.do = "perish(cliff)"
area = { burrow = {}, coast = {} }
path = [{ from = "burrow", to = "coast", takes = "1h" }]
thing.cliff = { kind = "cliff", in = "coast" }
thing.keeper = { kind = "keeper", in = "burrow" }
"#;

#[test]
fn one_that_dies_abroad_leaves_nothing_at_either_end() {
    let lives = |count: usize| {
        (0..count).map(|nth| format!("{nth}h do {{ spawn lemming in burrow as it; keeper.pet = it }}\n"))
    };
    let size_after = |count| {
        let mut story = Story::of(scene(ROAD));
        story.script(&lives(count).collect::<String>()).until("30m").save_and_resume();
        assert_eq!(story.thing("burrow/spawned-1").bound_for.as_deref(), Some("coast"));
        story.until("90m").save_and_resume().until("10d").save_and_resume();
        assert_eq!((story.things().len(), story.prop("keeper", "pet")), (2, "none".into()));
        story.simulation.to_bytes().len()
    };
    assert!(size_after(200) <= size_after(2) + 16);
}

#[test]
fn the_game_gives_a_name_props_and_goods() {
    let mut story = Story::of(smithy("[]", "true").set("goods.gems={}"));
    story.script(
        "1s spawn sword in smith as tooth with edge = 7, gems = 2, motto = 'cut, thrust'\n1h do tooth.edge -= 1",
    );
    story.until("30m").save_and_resume().until("2h");
    let sword = story.thing("smithy/spawned-1");
    assert_eq!((sword.given_name.as_deref(), sword.goods["gems"]), (Some("tooth"), 2));
    assert_eq!(["edge", "motto"].map(|prop| sword.props[prop].to_string()), ["6", "\"cut, thrust\""]);
    let (hash, new) = (story.hash(), || Spawn::new("sword", "anvil"));
    for (spawn, cause) in [
        (new().named("tooth"), "is taken"),
        (new().named("smith"), "is taken"),
        (new().named("two words"), "is no name"),
        (new().with("edg", "1"), "`edge`"),
        (new().with("edge", "true"), "a number is needed"),
        (new().with("gems", "-1"), "negative"),
    ] {
        let refusal = story.simulation.submit(spawn.into()).unwrap_err().to_string();
        assert!(refusal.contains(cause) && story.hash() == hash, "{refusal}");
    }
    story.simulation.submit(Command::effect("remove tooth")).unwrap();
    story.simulation.submit(new().named("tooth").into()).unwrap();
    assert_eq!(story.holder("smithy/spawned-2"), "anvil");
}

#[test]
fn the_living_keep_their_names_over_a_patch_that_joins_settlements() {
    let world = |takes: &str| load(scene(&ROAD.replace("\"1h\"", takes).replace("goals = [\"roam\"]", "goals = []")));
    let mut story = Story::in_world(&world("\"1h\""), 1);
    let lines = ["burrow", "burrow", "coast", "coast", "coast"].map(|area| format!("0s spawn lemming in {area}\n"));
    story.script(&(lines.concat() + "1s do remove coast/spawned-2\n1s do remove burrow/spawned-1")).until("1m");
    let before = story.things();
    story.simulation.change_world(&world("\"5s\"")).unwrap();
    assert_eq!(story.save_and_resume().things(), before);
    assert!(story.simulation.thing("coast/spawned-2").is_err());
    assert_eq!(story.apply("spawn lemming in coast").things().len(), before.len() + 1);
}

#[test]
fn mistakes_in_a_spawn_are_named() {
    for (then, message) in [
        ("spawn swrod in actor", "`sword`"),
        ("spawn sword on actor", "`in` or `beside`"),
        ("spawn queue in actor", "only a kind"),
        ("spawn sword in actor as target", "stands for something else"),
        ("{ spawn sword in actor as blade; blade.edg = 1 }", "`edge`"),
        ("{ if true then spawn sword in actor as blade; blade.edge = 1 }", "unknown name `blade`"),
    ] {
        let found = mistakes(smithy(&format!("[\"{then}\"]"), ARMED).load());
        assert!(found[0].to_string().contains(message), "{}", found[0]);
    }
}

fn kitchen(bake: &str) -> Source {
    scene(&format!(
        r#"
goods.dough = {{}}
kind.pie.is = "food"
kind.oven.suffers = ["bake"]
kind.baker = {{ is = "person", performs = ["bake"], goals = ["stay_fed"] }}
interaction.bake = {{ {bake} }}
area.kitchen.map = "b......o#..l"
thing.oven = {{ kind = "oven", in = "kitchen", at = "o", goods.dough = 20 }}
thing.larder = {{ kind = "container", in = "kitchen", at = "l" }}
thing.bo = {{ kind = "baker", in = "kitchen", at = "b", props.hunger = 70 }}"#
    ))
}

#[test]
fn one_who_knows_of_nothing_to_eat_makes_it_but_not_out_of_sight() {
    let source = kitchen(r#"takes = "20m", then = ["use 1 dough from target", "spawn pie beside target"]"#);
    assert_eq!(load(source.clone()).warnings(), []);
    at_both_levels(source, |story| {
        assert_eq!(story.until("2h").deeds(), ["bake oven", "eat kitchen/spawned-1"]);
        assert_eq!((story.until("2d").times_of("bake").len(), story.stalled()), (story.times_of("eat").len(), vec![]));
    });
    let mut story = Story::of(kitchen(r#"takes = "20m", then = ["spawn pie in larder"]"#));
    assert_eq!((story.until("1d").deeds(), story.stalled()), (vec![], vec!["bo stay_fed".into()]));
}

#[test]
fn a_number_passes_neither_for_a_duration_nor_for_a_chance() {
    for (bake, wanted) in [
        (r#"takes = "10 + 2m * actor.hunger""#, "a number with no unit"),
        (r#"takes = "10m + actor.hunger""#, "a number with no unit"),
        (r#"takes = "10m * 10m""#, "multiplied by another"),
        (r#"takes = "actor.hunger / 1m""#, "divided by a duration"),
        (r#"then = ["if chance(30) then emit burnt"]"#, "from 0 to 1"),
    ] {
        let found = mistakes(kitchen(bake).load());
        assert!(found[0].to_string().contains(wanted), "{found:?}");
    }
}
