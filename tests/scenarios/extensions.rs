//! Motivations, sensors and effects of a world's own, the warnings of a check, and `loci why`.

use genius_loci::{Alternative, Detail, Glimpse, Lesson, Motivation, Primitive, Sensor, Simulation, Source};

use crate::story::{LEVELS, Story, assert_near, at_both_levels, load, mistakes, scene, span};

/// Pia pays at one of two shrines. The near one is in shadow.
const SHRINES: &str = r#"
goods.coin = {}
interaction.offer = { takes = "1m", then = ["tithe(actor, target)", "target.honoured = true"] }
kind.shrine = { suffers = ["offer"], props = { honoured = false, shade = 0 } }
kind.pilgrim = { performs = ["offer"], goals = ["near_vow", "far_vow"], profiles = ["timid"], sensors = ["glow"] }
goal.near_vow = { want = "near.honoured", priority = 2 }
goal.far_vow = { want = "far.honoured", priority = 1 }
profile.timid.motivations.dread = 3
area.hill.map = "n..p......f"
thing.near = { kind = "shrine", in = "hill", at = "n", props.shade = 1 }
thing.far = { kind = "shrine", in = "hill", at = "f" }
thing.pia = { kind = "pilgrim", in = "hill", at = "p", goods.coin = 200 }
"#;

const WRITTEN: &str = r#"
motivation.dread.factor = "1 / (1 + strength * target.shade)"
sensor.glow = { detects = ["shrine"], when = "target.shade == 0" }
effect.tithe = { with = ["payer", "payee"], then = ["move (payer.coin / 10) coin from payer to payee"] }
"#;

const NATIVE: &str = r#"
motivation.dread = { native = true, inputs = ["target.shade"] }
sensor.glow = { native = true, detects = ["shrine"], inputs = ["target.shade"] }
effect.tithe.native = true
effect.tithe.with = ["payer", "payee"]
effect.tithe.inputs = ["payer.coin"]
effect.tithe.then = ["move amount coin from payer to payee"]
"#;

struct Dread;

impl Motivation for Dread {
    fn factor(&self, alternative: &Alternative, inputs: &[f64]) -> f64 {
        1.0 / (1.0 + alternative.strength * inputs[0])
    }
}

struct Glow;

impl Sensor for Glow {
    fn detects(&self, _: &Glimpse, inputs: &[f64]) -> bool {
        inputs[0] == 0.0
    }
}

struct Tithe;

impl Primitive for Tithe {
    fn amount(&self, _: usize, inputs: &[f64]) -> f64 {
        inputs[0] / 10.0
    }
}

fn written() -> Source {
    scene(&[SHRINES, WRITTEN].concat())
}

fn unregistered() -> Source {
    scene(&[SHRINES, NATIVE].concat())
}

fn native() -> Source {
    unregistered().motivation("dread", Dread).sensor("glow", Glow).primitive("tithe", Tithe)
}

#[test]
fn a_motivation_of_the_world_s_own_multiplies_with_the_rest() {
    for source in [written(), native()] {
        at_both_levels(source.clone(), |story| {
            let way = story.best_way("pia", "near_vow");
            assert_near(way.factors["dread"], 0.25);
            assert_near(way.score, 0.5);
            assert_eq!(story.until("1h").deeds(), ["offer far", "offer near"]);
        });
        at_both_levels(source.set("profile.timid.motivations.dread=0.5"), |story| {
            assert_eq!(story.until("1h").deeds(), ["offer near", "offer far"]);
        });
    }
}

#[test]
fn a_factor_is_held_to_its_max() {
    at_both_levels(written().set("motivation.dread={factor='100',max=4}"), |story| {
        assert_near(story.best_way("pia", "far_vow").factors["dread"], 4.0);
    });
}

#[test]
fn a_native_motivation_is_told_about_the_whole_alternative() {
    struct Recognition;
    impl Motivation for Recognition {
        fn factor(&self, way: &Alternative, _: &[f64]) -> f64 {
            let numbers = [way.strength, way.priority, way.actions, way.seconds, way.tiles, way.target_distance];
            let is_far_vow = way.goal == "far_vow" && way.interactions == ["offer"];
            if is_far_vow && numbers == [3.0, 1.0, 2.0, 66.0, 6.0, 7.0] { 5.0 } else { 1.0 }
        }
    }
    at_both_levels(native().motivation("dread", Recognition), |story| {
        assert_eq!(["far_vow", "near_vow"].map(|goal| story.best_way("pia", goal).factors["dread"]), [5.0, 1.0]);
    });
}

#[test]
fn a_sensor_of_the_world_s_own_decides_what_is_seen() {
    for source in [written(), native()] {
        at_both_levels(source.set("kind.pilgrim.knows='nothing'"), |story| {
            assert_eq!(story.learning().until("1ms").learned("pia", Lesson::NewThing), ["far"]);
        });
    }
}

#[test]
fn a_native_sensor_is_told_where_the_thing_lies() {
    struct ThreeToTheWest;
    impl Sensor for ThreeToTheWest {
        fn detects(&self, glimpse: &Glimpse, _: &[f64]) -> bool {
            glimpse.offset == [-3, 0]
        }
    }
    at_both_levels(native().sensor("glow", ThreeToTheWest).set("kind.pilgrim.knows='nothing'"), |story| {
        assert_eq!(story.learning().until("1ms").learned("pia", Lesson::NewThing), ["near"]);
    });
}

#[test]
fn a_named_effect_works_in_an_interaction_and_as_a_command() {
    for source in [written(), native()] {
        at_both_levels(source, |story| {
            let purses = |story: &Story| ["far", "near", "pia"].map(|holder| story.holds(holder, "coin"));
            assert_eq!(purses(story.until("1h")), [20, 18, 162]);
            assert_eq!(purses(story.apply("tithe(far, pia)")), [18, 18, 164]);
        });
    }
}

#[test]
fn the_planner_foresees_a_named_effect() {
    for source in [written(), native()] {
        at_both_levels(source.set("goal.far_vow.want='far.coin >= 30'").set("goal.near_vow.when='false'"), |story| {
            assert_eq!(story.until("1h").deeds(), ["offer far"; 2]);
            assert_eq!(story.holds("far", "coin"), 20 + 18);
        });
    }
}

#[test]
fn native_code_that_is_not_registered_is_a_mistake_at_its_name() {
    let found = mistakes(unregistered().motivation("dred", Dread).load());
    let unregistered: Vec<_> = found.iter().filter(|mistake| mistake.message().contains("registered")).collect();
    assert_eq!(unregistered.iter().map(|mistake| mistake.text()).collect::<Vec<_>>(), ["dread", "glow", "tithe"]);
    assert!(unregistered[0].suggestion().unwrap().contains("`dred`"));
}

#[test]
fn an_unregistered_effect_is_not_faulted_again_where_it_is_called() {
    let found = mistakes(unregistered().motivation("dread", Dread).sensor("glow", Glow).load());
    let messages: Vec<_> = found.iter().map(|mistake| mistake.message()).collect();
    assert_eq!(messages, ["`tithe` is native, and no code has been registered under that name"]);
}

#[test]
fn a_bad_definition_is_a_mistake_that_names_its_cause() {
    for (setting, mention) in [
        ("motivation.dread={max=2}", "`factor`"),
        ("motivation.dread.factor='strenth'", "`strenth`"),
        ("motivation.dread.inputs=['1']", "only code has `inputs`"),
        ("profile.timid.motivations.dred=1", "`dred`"),
        ("profile.timid.inertia=[2,1.5]", "backwards"),
        ("profile.timid.combine_tastes='median'", "`median`"),
        ("sensor.glow.angle=90", "only a cone"),
        ("sensor.ears={sense='hearing',shape='cone'}", "hearing has no `shape`"),
        ("sensor.glow.detects=['shrin']", "`shrin`"),
        ("kind.pilgrim.sensors=['glo']", "`glo`"),
        ("effect.tithe.then=['tithe(payer, payee)']", "calls itself"),
        ("effect.tithe.then=['payer.fame += 1']", "in the effect `tithe`"),
        ("interaction.offer.then=['tith(actor, target)']", "`tith`"),
    ] {
        let found = mistakes(written().set(setting).load());
        assert!(found.iter().any(|mistake| mistake.message().contains(mention)), "{setting}: {found:#?}");
    }
}

#[test]
fn a_world_with_native_code_resumes_exactly_in_that_world() {
    let world = load(native());
    for level in LEVELS {
        for saved_at in ["3s", "30s", "70s"] {
            let mut story = Story::in_world(&world, 1);
            let bytes = story.detail(level).until(saved_at).simulation.to_bytes();
            let mut resumed = Simulation::from_bytes_in(&bytes, &load(native())).unwrap();
            assert_eq!(resumed.hash(), story.hash());
            resumed.advance(span("1m")).unwrap();
            assert_eq!(resumed.hash(), story.advance(span("1m")).hash(), "saved at {saved_at}");
        }
    }
}

#[test]
fn a_snapshot_alone_does_not_bring_native_code_along() {
    let bytes = Story::of(native()).detail(Detail::Full).until("3s").simulation.to_bytes();
    let error = Simulation::from_bytes(&bytes).unwrap_err().to_string();
    assert!(error.contains("`dread` is native"), "{error}");
}

#[track_caller]
fn assert_warns(settings: &[&str], wanted: &[&str]) {
    let world = load(settings.iter().copied().fold(written(), Source::set));
    assert_eq!(world.warnings().iter().map(|warning| warning.message()).collect::<Vec<_>>(), wanted);
}

#[test]
fn a_goal_that_nothing_achieves_is_warned_of() {
    assert_warns(&[], &[]);
    assert_warns(&["goal.far_vow.want='far.shade > 0'"], &["nothing that a `pilgrim` can do achieves `far_vow`"]);
}

#[test]
fn an_interaction_that_nobody_performs_or_suffers_is_warned_of() {
    let bow = "interaction.bow={takes='1s',then=['make 1 coin in actor']}";
    assert_warns(&[bow, "kind.shrine.suffers=['offer','bow']"], &["no actor performs `bow`"]);
    assert_warns(&[bow, "kind.pilgrim.performs=['offer','bow']"], &["nothing in the world suffers `bow`"]);
}

#[test]
fn a_thing_that_can_affect_nothing_is_warned_of_unless_it_is_scenery() {
    let cairn = "thing.cairn={kind='cairn',in='hill',at=[5,0]}";
    assert_warns(&["kind.cairn={}", cairn], &["this `cairn` can affect nothing"]);
    assert_warns(&["kind.cairn={host.model='cairn'}", cairn], &[]);
}

#[cfg(feature = "cli")]
mod command {
    use serde_json::json;

    use crate::command::Desk;

    #[test]
    fn check_prints_warnings_and_still_succeeds() {
        let (desk, line) = (Desk::new(), "check button --set kind.key.suffers=[]");
        assert!(desk.says(line).contains("nothing in the world suffers `take`"));
        assert!(desk.json(line)["warnings"].to_string().contains("nothing in the world suffers `take`"));
        assert_eq!(desk.json("check button")["warnings"], json!([]));
    }

    #[test]
    fn why_explains_in_words_and_in_json_at_every_level() {
        for level in ["full", "abstract"] {
            let desk = Desk::new();
            desk.says(&format!("run mail --for 2s --detail {level} --save early"));
            let text = desk.says("why early anna");
            for words in [
                "anna (opportunist) is pursuing fetch_mail",
                "fetch_newspaper, priority 1: active",
                "scores 2.2 = priority 2 × inertia 1.1",
                "take mail",
                "mail is in yard [26, 2] (assumed for 2s",
            ] {
                assert!(text.contains(words), "no `{words}` in:\n{text}");
            }
            let why = desk.json("why early anna");
            assert_eq!(why["goals"][0], json!({ "goal": "fetch_mail", "priority": 2.0, "state": "pursued" }));
            let best = &why["alternatives"][0];
            assert_eq!((&best["chosen"], &best["factors"]["inertia"]), (&json!(true), &json!(1.1)));
            assert_eq!(why["plan"][3], "put desk with mail");
            assert_eq!(why["beliefs"][0]["age_ms"], 2000);
        }
    }

    #[test]
    fn why_says_what_blocks_a_goal() {
        let desk = Desk::new();
        desk.says("run river --for 1h --set kind.bridge.props.whole=false --save cut");
        let goal = &desk.json("why cut hen")["goals"][0];
        assert_eq!(goal["state"], "blocked");
        let cause = goal["why"].as_str().unwrap();
        assert!(["berries", "plank", "river"].iter().any(|word| cause.contains(word)), "{cause}");
        assert!(desk.says("why cut hen").contains(cause));
    }

    #[test]
    fn why_refuses_what_it_cannot_explain() {
        let desk = Desk::new();
        desk.says("run mail --for 2s --save early");
        desk.write("junk", "no snapshot");
        desk.refuses("why early ana", 1, "`anna`");
        desk.refuses("why early desk", 1, "not an actor");
        desk.refuses("why missing anna", 1, "missing");
        desk.refuses("why junk anna", 1, "junk");
        desk.refuses("why early", 2, "<ACTOR>");
    }
}
