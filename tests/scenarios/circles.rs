//! Going round in circles, and work that only looks like it.

use genius_loci::{Event, EventKind, Source};

use crate::story::*;

/// A wolf beside the nearer bush.
fn wood(gathering: &str) -> Source {
    scene(&format!(
        r#"
goods.berries = {{}}
interaction.pick = {{ takes = "5m", then = ["make 1 berries in actor"] }}
kind.bush.suffers = ["pick"]
kind.wolf.host.x = 1
kind.hut.host.x = 1
kind.gatherer = {{ is = "person", performs = ["pick"], goals = ["gather", "flee", "idle"] }}
goal.flee = {{ when = "distance(actor, grey) < 5", priority = 9 }}
activity.run = {{ serves = "flee", steps = ["go home"] }}
area.wood.map = "2..................h.g.........1w"
thing.near_bush = {{ kind = "bush", in = "wood", at = "1" }}
thing.far_bush = {{ kind = "bush", in = "wood", at = "2" }}
thing.grey = {{ kind = "wolf", in = "wood", at = "w" }}
thing.home = {{ kind = "hut", in = "wood", at = "h" }}
thing.gil = {{ kind = "gatherer", in = "wood", at = "g" }}
{gathering}"#
    ))
}

fn forage(keys: &str) -> String {
    format!("goal.gather = {{}}\nactivity.forage = {{ serves = \"gather\", {keys} }}")
}

#[test]
fn one_who_is_always_turned_back_tries_another_binding() {
    for gathering in [
        forage(r#"with.b = "bush", steps = ["do pick(b)"]"#),
        forage(r#"at = "bush", steps = ["do pick(site)"]"#),
        forage(r#"with.b = "bush", steps = ["go b", "wait 1s", "do pick(b)"]"#),
        forage(r#"steps = ["do pick(any bush)", "go home"]"#),
        "goal.gather.want = \"actor.berries >= 1000\"".into(),
    ] {
        at_both_levels(wood(&gathering), |story| {
            story.until("15s").save_and_resume().until("30h");
            assert!(story.deeds().iter().all(|deed| deed == "pick far_bush"), "{gathering}");
            assert!(story.holds("gil", "berries") >= 300, "{gathering}: {}", story.holds("gil", "berries"));
            assert_eq!(story.stalled(), NOTHING, "{gathering}");
        });
    }
}

#[test]
fn with_no_other_binding_it_backs_off_and_is_reported_until_the_way_is_clear() {
    let source = wood(&forage(r#"with.b = "bush", steps = ["do pick(b)"]"#)).set("thing.far_bush.count=0");
    at_both_levels(source, |story| {
        let resumed = story.twin().until("10m").save_and_resume().until("26h").hash();
        assert_eq!(story.until("26h").hash(), resumed);
        assert!(story.deeds().is_empty() && story.beginnings("forage").len() < 40);
        assert_eq!(story.stalled(), ["gil gather"]);
        assert_eq!(story.summary().stalled[0].why, "flee keeps taking over before it gets anywhere");
        story.apply("remove grey").until("29h");
        assert!(story.holds("gil", "berries") > 0 && story.stalled().is_empty());
    });
}

#[test]
fn the_steps_that_lead_up_to_what_is_shunned_are_not_done_over_and_over() {
    let basket = r#"
interaction.lift = { takes = "1s", then = ["actor.laden = true"] }
interaction.lower = { takes = "1s", then = ["actor.laden = false"] }
activity.forage = { serves = "gather", steps = ["do lift(actor)", "do pick(near_bush)"], finally = ["do lower(actor)"] }
goal.gather = {}"#;
    let source = (wood(basket).set("kind.gatherer.props.laden=false"))
        .set("kind.gatherer.performs=[\"pick\", \"lift\", \"lower\"]")
        .set("kind.gatherer.suffers=[\"lift\", \"lower\"]");
    at_both_levels(source, |story| {
        assert_eq!(story.until("26h").stalled(), ["gil gather"]);
        assert!(story.times_of("lift").len() < 50, "{}", story.times_of("lift").len());
    });
}

#[test]
fn a_medic_whose_post_always_calls_her_back_is_reported() {
    for aid in [r#"want = "not gus.hurt""#, r#"do = "heal(gus)", when = "distance(actor, stand) <= 4""#] {
        let hall = scene(&format!(
            r#"
interaction.heal = {{ takes = "1m", then = ["target.hurt = false"] }}
kind.post.host.x = 1
kind.guard = {{ is = "person", suffers = ["heal"], props.hurt = true }}
kind.medic = {{ is = "person", performs = ["heal"], goals = ["hold_post", "aid", "idle"] }}
goal.hold_post = {{ when = "distance(actor, stand) > 4", priority = 5 }}
activity.go_back = {{ serves = "hold_post", steps = ["go onto stand"] }}
goal.aid = {{ {aid}, priority = 3 }}
area.hall.map = "m.........g."
thing.stand = {{ kind = "post", in = "hall", at = "m" }}
thing.meg = {{ kind = "medic", in = "hall", at = "m" }}
thing.gus = {{ kind = "guard", in = "hall", at = "g" }}"#
        ));
        at_both_levels(hall, |story| {
            assert_eq!(story.until("26h").stalled(), ["meg aid"], "{aid}");
            assert!(story.deeds().is_empty() && story.beginnings("go_back").len() < 40, "{aid}");
        });
    }
}

/// Ann wants one thing and Ben another.
fn room(wants: [&str; 2], more: &str) -> Source {
    let [ann, ben] = wants;
    scene(&format!(
        r#"
goods.ale = {{}}
interaction.draw = {{ takes = "2s", then = ["move 1 ale from target to actor"] }}
interaction.pour = {{ takes = "2s", then = ["move 1 ale from actor to target"] }}
kind.shelf = {{ is = "container", suffers = ["draw", "pour"] }}
kind.cellarer = {{ is = "person", performs = ["draw", "pour"], sight = 50, holds.ale = 2 }}
goal.hers.want = "{ann}"
goal.his.want = "{ben}"
area.room.map = "1a.kb2.d.....................3"
thing.shelf_a = {{ kind = "shelf", in = "room", at = "1" }}
thing.shelf_b = {{ kind = "shelf", in = "room", at = "2" }}
thing.keg = {{ kind = "item", in = "room", at = "k" }}
thing.ann = {{ kind = "cellarer", in = "room", at = "a", goals = ["hers", "idle"] }}
thing.ben = {{ kind = "cellarer", in = "room", at = "b", goals = ["his", "idle"] }}
{more}"#
    ))
}

const KEG: [&str; 2] = ["shelf_a.has(keg)", "shelf_b.has(keg)"];
const ALE: [&str; 2] = ["shelf_a.ale >= 4", "shelf_b.ale >= 4"];
const DOOR: &str = r#"thing.hatch = { kind = "door", in = "room", at = "d" }"#;

const FIRE: &str = r#"
interaction.stoke = { takes = "5s", then = ["target.heat += 60"] }
interaction.douse = { takes = "5s", then = ["target.heat = 0"] }
kind.hearth = { suffers = ["stoke", "douse"], props.heat = { between = [0, 100], per_hour = -30 } }
thing.fire = { kind = "hearth", in = "room", at = "d" }"#;

const HEAT: [&str; 2] = ["fire.heat >= 50", "fire.heat <= 10"];

fn hearth(wants: [&str; 2]) -> Source {
    room(wants, FIRE).set("kind.cellarer.performs=[\"stoke\", \"douse\"]")
}

/// Each has an activity to take up whenever the other has had its way.
fn answering(source: Source, [hers, his]: [(&str, &str); 2]) -> Source {
    [("hers", hers), ("his", his)].into_iter().fold(source, |source, (goal, (when, step))| {
        (source.set(&format!("goal.{goal}={{ when = \"{when}\" }}")))
            .set(&format!("activity.for_{goal}={{ serves = \"{goal}\", steps = [\"{step}\"] }}"))
    })
}

#[test]
fn a_tug_of_war_slows_down_and_is_reported() {
    let alone = |source: Source| source.set("thing.ben.count=0").set("thing.ann.goals=[\"hers\", \"his\", \"idle\"]");
    let embers = |source: Source| source.set("kind.hearth.props.heat.per_hour=-1");
    let keg_by_when =
        [("not shelf_a.has(keg)", "achieve shelf_a.has(keg)"), ("not shelf_b.has(keg)", "achieve shelf_b.has(keg)")];
    let fire_by_when = [("fire.heat < 50", "do stoke(fire)"), ("fire.heat > 10", "do douse(fire)")];
    for (case, source) in [
        ("keg", room(KEG, "")),
        ("keg, alone", alone(room(KEG, ""))),
        ("door", room(["hatch.opened", "not hatch.opened"], DOOR)),
        ("ale", room(ALE, "").set("thing.shelf_a.goods.ale=5")),
        ("fire", embers(hearth(HEAT))),
        ("keg, by when", answering(room(KEG, ""), keg_by_when)),
        ("keg, by when, alone", alone(answering(room(KEG, ""), keg_by_when))),
        ("fire, by when", embers(answering(hearth(HEAT), fire_by_when))),
    ] {
        at_both_levels(source, |story| {
            let resumed = story.twin().until("100s").save_and_resume().until("2d").hash();
            assert_eq!(story.until("2d").hash(), resumed, "{case}");
            assert!(!story.stalled().is_empty() && story.deeds().len() < 1000, "{case}: {}", story.deeds().len());
            assert!(story.summary().stalled[0].why.contains("undone"), "{case}: {:?}", story.summary().stalled);
        });
    }
}

#[test]
fn a_tug_of_war_over_what_drifts_fast_slows_down_and_is_told_of() {
    at_both_levels(hearth(HEAT), |story| {
        // Unchecked, it would be a deed every five seconds.
        assert!(story.until("2d").deeds().len() < 1000, "{}", story.deeds().len());
        let is_told = |event: &Event| matches!(&event.kind, EventKind::Blocked { why, .. } if why.contains("undone"));
        assert!(story.events.iter().any(is_told));
    });
}

#[test]
fn keeping_up_with_drift_is_no_circle_and_nor_are_deeds_that_are_asked_for_by_turns() {
    let kept_up = answering(hearth(HEAT), [("fire.heat < 50", "do stoke(fire)"), ("false", "do douse(fire)")]);
    at_both_levels(kept_up, |story| {
        assert_eq!(story.until("3d").stalled(), NOTHING);
        // Each stoking lasts two hours.
        assert_eq!(story.times_of("stoke").len(), 36);
    });
    let by_turns = (hearth(HEAT).set("goal.hers={ when = \"fire.heat < 50\", do = \"stoke(fire)\" }"))
        .set("goal.his={ when = \"fire.heat >= 50\", do = \"douse(fire)\" }");
    at_both_levels(by_turns, |story| assert!(story.until("1h").times_of("douse").len() >= 350));
}

#[test]
fn a_tug_of_war_is_over_when_one_side_has_gone() {
    at_both_levels(room(KEG, ""), |story| {
        story.until("30h").apply("remove ben").until("33h");
        assert_eq!((story.holder("keg").as_str(), story.stalled().len()), ("shelf_a", 0));
    });
}

#[test]
fn two_who_rob_each_other_turn_to_the_far_store() {
    let cellar = r#"thing.cellar = { kind = "shelf", in = "room", at = "3", goods.ale = 50 }"#;
    at_both_levels(room(ALE, cellar).set("thing.shelf_a.goods.ale=5"), |story| {
        story.until("1h");
        assert!(story.holds("shelf_a", "ale") >= 4 && story.holds("shelf_b", "ale") >= 4);
        assert!(story.deeds().len() < 200, "{}", story.deeds().len());
    });
}

#[test]
fn undoing_each_other_s_work_is_no_circle_if_something_comes_of_it() {
    let line = r#"
interaction.brew = { takes = "1m", then = ["make 1 ale in target"] }
interaction.sup = { takes = "1m", then = ["use 1 ale from target"] }
kind.vat.suffers = ["brew", "sup"]
thing.vat = { kind = "vat", in = "room", at = "d" }"#;
    at_both_levels(
        room(["vat.ale >= 1", "vat.ale == 0"], line).set("kind.cellarer.performs=[\"brew\", \"sup\"]"),
        |story| {
            assert!(story.until("4h").ledger("ale").used >= 119, "{:?}", story.ledger("ale"));
        },
    );
    let chain = r#"
kind.source.suffers = ["draw"]
kind.sink.suffers = ["pour"]
thing.spring = { kind = "source", in = "room", at = "a", goods.ale = 10000 }
thing.ship = { kind = "sink", in = "room", at = "b" }"#;
    let source = room(["shelf_a.ale >= 1", "shelf_a.ale == 0"], chain).set("thing.shelf_b.count=0");
    at_both_levels(source, |story| {
        let first = story.until("30m").holds("ship", "ale");
        assert!(first > 50 && story.until("1h").holds("ship", "ale") >= 2 * first - 2, "{first}");
    });
}

#[test]
fn a_doorman_keeps_shutting_a_busy_door() {
    let errands = format!(
        "{DOOR}\nthing.far = {{ kind = \"shelf\", in = \"room\", at = \"3\" }}\ngoal.run = {{}}\n\
         activity.errand = {{ serves = \"run\", steps = [\"go far\", \"go shelf_a\"] }}"
    );
    at_both_levels(room(["not hatch.opened", "true"], &errands).set("thing.ben.goals=[\"run\"]"), |story| {
        let first = story.until("1h").times_of("close").len();
        assert!(first > 30 && story.until("2h").times_of("close").len() >= 2 * first - 10, "{first}");
    });
}

/// A fox, and a hare that grazes or runs.
fn field(hunt: &str, speeds: [f64; 2]) -> Source {
    let [hare, fox] = speeds;
    scene(&format!(
        r##"
goods.pelt = {{}}
kind.hare = {{ performs = ["nibble"], suffers = ["tag"], speed = {hare}, goals = ["graze", "flee"] }}
kind.fox = {{ performs = ["tag"], speed = {fox}, goals = ["hunt", "idle"] }}
kind.tuft = {{ suffers = ["nibble"], props.fresh = {{ between = [1, 60], per_hour = 60 }} }}
interaction.nibble = {{ takes = "20s-60s", then = ["target.fresh = 0"] }}
interaction.tag = {{ takes = "2s", then = ["make 1 pelt in actor"] }}
goal.graze = {{}}
activity.graze = {{ serves = "graze", with.t = "tuft", suitability = "1 + t.fresh", steps = ["do nibble(t)"] }}
goal.flee = {{ when = "sees(fox) and distance(actor, fox) < 6", priority = 5 }}
activity.run = {{ serves = "flee", with.t = "tuft where distance(t, fox) > 15", steps = ["go t"] }}
goal.hunt.when = "{hunt}"
activity.chase = {{ serves = "hunt", steps = ["do tag(hare)", "wait 5m"] }}
area.field.map = """
t.......#...........t........#.......t
........#....................#........
...h..............####............f...
........#....................#........
t.......#...........t........#.......t"""
thing.hare = {{ kind = "hare", in = "field", at = "h" }}
thing.fox = {{ kind = "fox", in = "field", at = "f" }}
thing.tuft = {{ kind = "tuft", in = "field", at = "t" }}"##
    ))
}

#[test]
fn a_chase_ends_in_a_catch_or_is_given_up_and_reported() {
    for (hunt, speeds) in [("sees(hare)", [2.0, 2.2]), ("sees(hare)", [4.0, 0.5]), ("true", [4.0, 0.5])] {
        at_both_levels(field(hunt, speeds), |story| {
            story.until("36h");
            let is_reported = story.stalled().contains(&"fox hunt".into());
            assert!(story.holds("fox", "pelt") > 0 || is_reported, "{hunt} at {speeds:?}");
            assert!(story.summary().activities["chase"].interrupted < 5000, "{hunt} at {speeds:?}");
        });
    }
}

/// A digger with a job of weeks, who eats what he carries.
fn pit(then: &str, want: &str, map: &str) -> Source {
    scene(&format!(
        r#"
goods.rock = {{}}
interaction.dig = {{ takes = "20m", then = ["{then}"] }}
interaction.snack = {{ takes = "1m", then = ["actor.hunger -= 5"] }}
kind.face = {{ suffers = ["dig"], props.depth = 0 }}
kind.digger = {{ is = "person", performs = ["dig", "snack"], suffers = ["snack"], goals = ["stay_fed", "work"] }}
goal.work = {{ want = "{want}", priority = 2 }}
area.pit.map = "{map}"
thing.seam = {{ kind = "face", in = "pit", at = "f" }}
thing.dug = {{ kind = "digger", in = "pit", at = "d", props.hunger = 59 }}"#
    ))
}

#[test]
fn a_long_job_broken_by_meals_is_no_stall() {
    for (then, want) in
        [("make 1 rock in actor", "actor.rock >= 100000"), ("target.depth += 1", "seam.depth >= 100000")]
    {
        at_both_levels(pit(then, want, "fd"), |story| {
            // Each snack cuts a dig short, and two fit in before the next.
            assert!(story.until("3d").times_of("dig").len() >= 140, "{then}: {}", story.times_of("dig").len());
            assert_eq!(story.stalled(), NOTHING);
        });
    }
}

#[test]
fn nor_is_a_long_walk() {
    let far = pit("make 1 rock in actor", "actor.rock >= 1", &format!("f{}d", ".".repeat(110)));
    at_both_levels(far.set("kind.digger.speed=0.001"), |story| {
        assert_eq!(story.until("30h").stalled(), NOTHING);
        assert_eq!(story.until("40h").holds("dug", "rock"), 1);
    });
}

#[test]
fn work_that_never_fits_between_two_meals_is_reported() {
    let slow = pit("make 1 rock in actor", "actor.rock >= 1", "fd").set("interaction.dig.takes=\"2h\"");
    at_both_levels(slow, |story| assert_eq!(story.until("2d").stalled(), ["dug work"]));
}

#[test]
fn a_rest_that_is_always_cut_short_is_no_stall_though_another_way_once_failed() {
    let porch = scene(
        r#"
kind.idler.performs = ["scratch"]
kind.idler.suffers = ["scratch"]
kind.idler.goals = ["itch", "pass_the_time"]
kind.idler.props.itch = { start = 0, per_hour = 1 }
interaction.scratch = { takes = "1m", then = ["actor.itch = 0"] }
goal.itch = { when = "actor.itch > 1", do = "scratch(actor)", priority = 2 }
goal.pass_the_time = {}
activity.angle = { serves = "pass_the_time", when = "clock.day != 2", suitability = 2, steps = ["wait until false for 1m"] }
activity.doze = { serves = "pass_the_time", steps = ["wait 3h"] }
area.porch = {}
thing.ida = { kind = "idler", in = "porch" }"#,
    );
    at_both_levels(porch, |story| {
        assert_eq!(story.until("3d").stalled(), NOTHING);
        assert!(story.summary().activities["angle"].failed > 0 && story.summary().activities["doze"].done == 0);
    });
}
