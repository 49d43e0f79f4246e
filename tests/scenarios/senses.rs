//! What actors perceive, what they learn from it, and how sure they stay.

use genius_loci::{Detail, Lesson, Source};

use crate::story::{LEVELS, NOTHING, Story, assert_near, at_both_levels, flicker, load, scene, span};

/// Wyn does nothing but the steps of `watch`.
const WATCHER: &str = r#"
interaction.ring = { takes = "1s", then = ["target.rings += 1"] }
kind.bell = { suffers = ["ring"], props.rings = 0 }
kind.lamp.props.lit = false
kind.watcher = { is = "person", performs = ["ring"], props.keen = false, goals = ["duty"] }
goal.duty = {}
activity.watch = { serves = "duty", steps = ["wait 9d"] }
thing.wyn = { kind = "watcher", in = "yard", at = "w" }
"#;

fn watcher(rest: &str) -> Source {
    scene(&[WATCHER, rest].concat())
}

/// Wyn is a stranger in a yard of lamps, and looks about with one sensor. `screened` is behind a wall.
fn lamp_yard(sensor: &str) -> Source {
    let yard = r#"
kind.lantern.is = "lamp"
thing.ahead = { kind = "lamp", in = "yard", at = "a", props.lit = true }
thing.aslant = { kind = "lantern", in = "yard", at = "s" }
thing.corner = { kind = "lamp", in = "yard", at = "c" }
thing.far = { kind = "bell", in = "yard", at = "f" }
thing.screened = { kind = "lamp", in = "yard", at = "x" }
area.yard.map = """
.#.....
x#.w..a
.#.....
.....s.
......c
...f...
"""
"#;
    let source = watcher(yard).set("kind.watcher.knows='nothing'").set("kind.watcher.sensors=['own']");
    source.set(&format!("sensor.own={{{sensor}}}")).set("activity.watch.steps=['look','wait 90s']")
}

fn watched(source: Source) -> Story {
    let mut story = Story::of(source);
    story.detail(Detail::Full).learning();
    story
}

#[track_caller]
fn assert_sees(sensor: &str, wanted: &[&str]) {
    assert_eq!(watched(lamp_yard(sensor)).until("1m").learned("wyn", Lesson::NewThing), wanted, "{sensor}");
}

#[test]
fn a_sensor_reaches_as_far_as_its_radius() {
    assert_sees("radius=2", &NOTHING);
    assert_sees("radius=3", &["ahead", "aslant"]);
    assert_sees("radius=4", &["ahead", "aslant", "corner", "far"]);
}

#[test]
fn a_sensor_without_a_radius_has_the_kind_s_sight() {
    let mut story = watched(lamp_yard("").set("kind.watcher.sight=3"));
    assert_eq!(story.until("1m").learned("wyn", Lesson::NewThing), ["ahead", "aslant"]);
}

#[test]
fn a_square_covers_more_than_a_circle_and_a_diamond_less() {
    assert_sees("radius=3,shape='square'", &["ahead", "aslant", "corner"]);
    assert_sees("radius=3,shape='diamond'", &["ahead"]);
}

#[test]
fn a_wall_stops_only_a_sensor_that_is_occluded() {
    assert_sees("radius=3,occluded=true", &["ahead", "aslant"]);
    at_both_levels(lamp_yard("radius=3,occluded=false"), |story| {
        assert_eq!(story.learning().until("1m").learned("wyn", Lesson::NewThing), ["ahead", "aslant", "screened"]);
    });
}

#[test]
fn a_sensor_detects_only_its_kinds_and_their_heirs() {
    for (kind, wanted) in [("lamp", &["ahead", "aslant", "corner", "screened"][..]), ("bell", &["far"])] {
        at_both_levels(lamp_yard(&format!("occluded=false,detects=['{kind}']")), |story| {
            assert_eq!(story.learning().until("1m").learned("wyn", Lesson::NewThing), wanted);
        });
    }
}

#[test]
fn a_sensor_picks_up_a_thing_once_its_condition_holds() {
    at_both_levels(lamp_yard("detects=['lamp'],when='target.lit'"), |story| {
        assert_eq!(story.learning().until("1m").learned("wyn", Lesson::NewThing), ["ahead"]);
        assert_eq!(story.apply("corner.lit = true").until("2m").learned("wyn", Lesson::NewThing), ["ahead", "corner"]);
    });
}

#[test]
fn an_active_sensor_works_only_during_a_look() {
    let source = lamp_yard("radius=3,occluded=false,active=true").set("goal.gaze={when='aslant.lit'}");
    let source = source.set("thing.wyn.goals=['gaze']");
    at_both_levels(source.set("activity.watch.steps=['wait 5m','look','wait 9d']"), |story| {
        assert_eq!(story.learning().until("4m").learned("wyn", Lesson::NewThing), NOTHING);
        assert_eq!(story.until("6m").learned("wyn", Lesson::NewThing), ["ahead", "aslant", "screened"]);
        assert_eq!(story.apply("aslant.lit = true").until("1h").learned("wyn", Lesson::NewGoal), ["duty"]);
    });
}

#[test]
fn a_cone_faces_the_way_of_the_last_step() {
    let lane = r#"
        goal.gaze_left.when = "left.lit"
        goal.gaze_right.when = "right.lit"
        area.yard.map = "l..a...w...b..r"
        thing.left = { kind = "lamp", in = "yard", at = "l" }
        thing.right = { kind = "lamp", in = "yard", at = "r" }
        thing.left_bell = { kind = "bell", in = "yard", at = "a" }
        thing.right_bell = { kind = "bell", in = "yard", at = "b" }
    "#;
    for (eyes, bell, wanted) in [
        ("eyes_ahead", "left_bell", &["duty", "gaze_left"][..]),
        ("eyes_ahead", "right_bell", &["duty", "gaze_right"]),
        ("eyes", "right_bell", &["duty", "gaze_left", "gaze_right"]),
    ] {
        let source = watcher(lane).set(&format!("kind.watcher.sensors=['{eyes}']"));
        let source = source.set("thing.wyn.goals=['gaze_left','gaze_right']");
        let mut story = watched(source.set(&format!("activity.watch.steps=['do ring({bell})','wait 9d']")));
        story.until("1m").apply("left.lit = true").apply("right.lit = true").until("2m");
        assert_eq!(story.learned("wyn", Lesson::NewGoal), wanted, "{eyes} toward {bell}");
    }
}

#[test]
fn sound_goes_round_a_corner_as_far_as_both_the_noise_and_the_ear_allow() {
    // The bell is two tiles away through the wall, and about ten on foot.
    let corner = r#"
sensor.own.sense = "hearing"
goal.peal.do = "ring(bell)"
kind.sexton = { performs = ["ring"], goals = ["peal"] }
thing.bell = { kind = "bell", in = "yard", at = "b" }
thing.sexton = { kind = "sexton", in = "yard", at = "s" }
area.yard.map = """
w....
####.
bs...
"""
"#;
    for (radius, noise, wanted) in [(12, 12, &["bell.rings"][..]), (6, 12, &[]), (12, 6, &[]), (12, 0, &[])] {
        let source = watcher(corner).set("kind.watcher.sensors=['own']").set(&format!("sensor.own.radius={radius}"));
        at_both_levels(source.set(&format!("interaction.ring.noise={noise}")), |story| {
            assert_eq!(story.learning().until("1m").deeds(), ["ring bell"]);
            assert_eq!(story.learned("wyn", Lesson::Changed), wanted, "radius {radius}, noise {noise}");
        });
    }
}

#[test]
fn a_stranger_learns_of_places_path_conditions_and_things() {
    at_both_levels(Source::built_in("button").set("kind.person.knows='nothing'"), |story| {
        assert_eq!(story.learning().until("1h").prop("bell", "pushed"), "true");
        assert_eq!(story.learned("anna", Lesson::NewPlace), ["hall", "house", "study"]);
        assert_eq!(story.learned("anna", Lesson::NewPathCondition), ["study_door"]);
        assert_eq!(story.learned("anna", Lesson::NewThing), ["bell", "brass_key"]);
    });
}

#[test]
fn nothing_at_home_is_new() {
    at_both_levels(Source::built_in("button"), |story| {
        assert_eq!(story.learning().until("1h").learned("anna", Lesson::NewGoal), ["ring"]);
        for lesson in [Lesson::NewPlace, Lesson::NewPathCondition, Lesson::NewThing] {
            assert_eq!(story.learned("anna", lesson), NOTHING);
        }
    });
}

/// Wyn sees the bell, the lamp and two trays, and not the cellar. Once `keen`, he wants the coin.
fn parlour() -> Source {
    let parlour = r#"
        goal.errand = { want = "actor.has(coin)", when = "actor.keen", priority = 2 }
        area.yard.map = "w..b.l.t.u"
        area.cellar = {}
        path = [{ from = { area = "yard", at = "w" }, to = "cellar", takes = "10s" }]
        thing.bell = { kind = "bell", in = "yard", at = "b" }
        thing.lamp = { kind = "lamp", in = "yard", at = "l" }
        thing.tray = { kind = "container", in = "yard", at = "t" }
        thing.salver = { kind = "container", in = "yard", at = "u" }
        thing.crate = { kind = "container", in = "cellar" }
        thing.coin = { kind = "item", in = "tray" }
    "#;
    watcher(parlour).set("thing.wyn.goals=['errand']")
}

#[test]
fn a_goal_is_new_when_it_becomes_active() {
    at_both_levels(parlour(), |story| {
        assert_eq!(story.learning().until("1m").learned("wyn", Lesson::NewGoal), ["duty"]);
        assert_eq!(story.apply("wyn.keen = true").until("2m").learned("wyn", Lesson::NewGoal), ["duty", "errand"]);
    });
}

#[test]
fn what_none_of_an_actor_s_rules_can_read_is_not_noted_in_passing() {
    at_both_levels(parlour().set("activity.watch.steps=['look','wait 90s']"), |story| {
        assert_eq!(
            story.learning().until("1m").apply("lamp.lit = true").until("1h").learned("wyn", Lesson::Changed),
            NOTHING
        );
    });
}

#[test]
fn a_goal_of_another_kind_s_that_the_game_posts_remembers_what_it_has_read() {
    let world = scene(
        r#"
        interaction.light = { takes = "5s", then = ["target.lit = true"] }
        kind.lamp.props.lit = false
        kind.lighter = { is = "person", goals = ["inspect"] }
        kind.idler = { is = "person", goals = ["idle"] }
        goal.inspect = { when = "not lamp.lit", priority = 2 }
        activity.inspect = { serves = "inspect", steps = ["go lamp", "wait 1m", "go bed", "wait 1m"] }
        area = { loft = {}, yard = {} }
        path = [{ from = "yard", to = "loft", takes = "10s" }]
        thing = { lamp = { kind = "lamp", in = "loft" }, bed = { kind = "bed", in = "yard" }, ida = { kind = "idler", in = "yard" } }
        "#,
    );
    at_both_levels(world, |story| {
        story
            .apply("lamp.lit = true")
            .apply("post inspect to ida")
            .until("1h")
            .simulation
            .submit("teleport ida to yard".parse().unwrap())
            .unwrap();
        story.apply("post inspect to ida").until("2h");
        let tally = &story.summary().activities["inspect"];
        assert_eq!(tally.done + tally.interrupted, 1, "she has seen that it is lit, and does not go again");
    });
}

/// Ida paces a long yard. Only a lighter's goal reads the lamp, which stands in the middle and out of her sight.
fn long_yard() -> Source {
    scene(
        r#"
        kind.lamp.props.lit = false
        kind.lighter = { is = "person", goals = ["inspect"] }
        kind.pacer = { is = "person", sight = 3, goals = ["pace"] }
        goal = { inspect = { when = "lamp.lit", priority = 1 }, pace.priority = 9 }
        activity.inspect = { serves = "inspect", steps = ["go lamp", "wait 1m"] }
        activity.pace = { serves = "pace", steps = ["go bed", "wait 1h"] }
        area.yard.map = "i...................l...................b"
        thing.lamp = { kind = "lamp", in = "yard", at = "l" }
        thing.bed = { kind = "bed", in = "yard", at = "b" }
        thing.ida = { kind = "pacer", in = "yard", at = "i" }
        "#,
    )
}

#[test]
fn one_who_is_posted_another_kind_s_goal_on_a_walk_notes_what_it_passes_whether_or_not_it_is_saved() {
    at_both_levels(long_yard(), |story| {
        story.learning().apply("lamp.lit = true").until("3s").apply("post inspect to ida");
        let mut twin = story.twin();
        assert_eq!(story.until("25s").learned("ida", Lesson::Changed), ["lamp.lit"]);
        assert_eq!(twin.save_and_resume().until("25s").hash(), story.hash());
    });
}

#[test]
fn one_who_is_posted_another_kind_s_goal_notes_a_change_before_its_eyes() {
    at_both_levels(long_yard().set("kind.pacer.sight=40"), |story| {
        story.learning().apply("post inspect to ida").until("2m").apply("lamp.lit = true").until("3m");
        assert_eq!(story.learned("ida", Lesson::Changed), ["lamp.lit"]);
    });
}

#[test]
fn a_change_and_a_move_in_view_are_learned_once() {
    at_both_levels(
        parlour().set("activity.watch.steps=['look','wait 90s']").set("goal.errand.when='actor.keen and lamp.lit'"),
        |story| {
            story.learning().until("1m").apply("lamp.lit = true").apply("move coin to salver").until("1h");
            assert_eq!(story.learned("wyn", Lesson::Changed), ["lamp.lit"]);
            assert_eq!(story.learned("wyn", Lesson::Moved), ["coin"]);
            assert_eq!(story.learned("wyn", Lesson::Lost), NOTHING);
        },
    );
}

#[test]
fn a_bystander_remembers_what_was_put_away_before_his_eyes() {
    at_both_levels(parlour().set("thing.salver={kind='chest',in='yard',at='u',props.opened=true}"), |story| {
        story.learning().until("1m").apply("move coin to salver").until("2m").apply("salver.opened = false");
        story.until("3m").apply("wyn.keen = true").until("1h");
        assert_eq!(story.learned("wyn", Lesson::Lost), NOTHING);
        assert_eq!(story.deeds(), ["open salver", "take coin"]);
    });
}

#[test]
fn a_thing_is_lost_and_then_found() {
    at_both_levels(parlour(), |story| {
        story.learning().until("1m").apply("move coin to crate").apply("wyn.keen = true").until("61s");
        assert_eq!([Lesson::Lost, Lesson::Found].map(|lesson| story.learned("wyn", lesson)), [vec!["coin"], vec![]]);
        story.until("1h");
        assert_eq!([Lesson::Lost, Lesson::Found].map(|lesson| story.learned("wyn", lesson)), [["coin"], ["coin"]]);
        assert_eq!(story.holder("coin"), "wyn");
    });
}

const SCHOOL: &str = r#"
interaction.study = { takes = "1h", then = ["actor.can_bind = true"] }
interaction.bind = { takes = "10m", then = ["target.bound = true"] }
kind.book = { suffers = ["study", "bind"], props.bound = false }
kind.pupil = { learns = ["bind"], goals = ["mend"] }
goal.mend.want = "primer.bound"
area.school = {}
thing.primer = { kind = "book", in = "school" }
thing.pip = { kind = "pupil", in = "school" }
"#;

#[test]
fn an_interaction_is_not_performed_until_it_is_learned() {
    at_both_levels(scene(SCHOOL), |story| {
        assert_eq!(story.learning().until("1h").deeds(), NOTHING);
        assert_eq!(story.apply("pip.can_bind = true").until("2h").times_of("bind"), [span("70m")]);
        assert_eq!(story.learned("pip", Lesson::NewInteraction), ["bind"]);
    });
}

#[test]
fn a_pupil_plans_to_learn_what_he_needs() {
    at_both_levels(scene(SCHOOL).set("kind.pupil.performs=['study']"), |story| {
        assert_eq!(story.learning().until("2h").deeds(), ["study primer", "bind primer"]);
        assert_eq!(story.learned("pip", Lesson::NewInteraction), ["bind"]);
    });
}

#[test]
fn confidence_halves_in_an_hour_for_a_person_and_in_a_week_for_furniture() {
    let visit = r#"
        interaction.greet = { when = "not dresser.opened", takes = "1m", then = ["target.greeted = true"] }
        kind.aunt = { is = "person", suffers = ["greet"], props.greeted = false }
        kind.nephew = { performs = ["greet"], props.keen = false, goals = ["visit"] }
        goal.visit = { do = "greet(may)", when = "actor.keen" }
        area = { home = {}, villa = {} }
        path = [{ from = "home", to = "villa", takes = "20s" }]
        thing.dresser = { kind = "chest", in = "villa" }
        thing.may = { kind = "aunt", in = "villa" }
        thing.ned = { kind = "nephew", in = "home" }
    "#;
    for (source, half_life_hours) in [(scene(visit), 1.0), (scene(visit).set("kind.aunt.half_life='4h'"), 4.0)] {
        at_both_levels(source, |story| {
            let why = story.until("7199s").apply("ned.keen = true").until("2h").why("ned");
            let belief =
                |thing| why.beliefs.iter().find(|belief| belief.thing == thing).unwrap_or_else(|| panic!("{why}"));
            assert_eq!((belief("may").source, belief("may").age), ("assumed", span("2h")));
            assert_near(belief("may").confidence, 0.5_f64.powf(2.0 / half_life_hours));
            assert_near(belief("dresser").confidence, 0.5_f64.powf(2.0 / 168.0));
        });
    }
}

/// Two plums, both out of sight of the porch. Wyn sees both early and the far one again late, and then wants one.
fn orchard(knows: &str) -> Source {
    let orchard = r#"
        kind.plum = { is = "item", half_life = "1h" }
        area = { yard.map = "wp", near = {}, far = {} }
        path = [
          { from = { area = "yard", at = "w" }, to = "near", takes = "10s" },
          { from = { area = "yard", at = "w" }, to = "far", takes = "12s" },
        ]
        thing.porch_bell = { kind = "bell", in = "yard", at = "p" }
        thing.near_bell = { kind = "bell", in = "near" }
        thing.far_bell = { kind = "bell", in = "far" }
        thing.near_plum = { kind = "plum", in = "near" }
        thing.far_plum = { kind = "plum", in = "far" }
    "#;
    let rounds = "'do ring(far_bell)','do ring(near_bell)','do ring(porch_bell)','wait 10h','do ring(far_bell)','do ring(porch_bell)'";
    let source =
        watcher(orchard).set(&format!("activity.watch.steps=[{rounds},'wait 1s','do take(any plum)','wait 9d']"));
    source.set(&format!("kind.watcher.knows='{knows}'"))
}

#[test]
fn a_stranger_prefers_a_fresh_belief_to_a_stale_one_a_little_nearer() {
    at_both_levels(orchard("nothing"), |story| assert_eq!(story.until("1d").deeds().last().unwrap(), "take far_plum"));
}

#[test]
fn a_native_prefers_a_fresh_belief_to_a_stale_one_a_little_nearer() {
    at_both_levels(orchard("home"), |story| assert_eq!(story.until("1d").deeds().last().unwrap(), "take far_plum"));
}

#[test]
fn a_reach_has_a_least_and_a_greatest_distance() {
    let range = r#"
        area.yard.map = "bw.............."
        thing.bell = { kind = "bell", in = "yard", at = "b" }
    "#;
    for (from, to) in [(1_u32, 4_u32), (5, 5), (15, 6)] {
        let source = watcher(range).set("interaction.ring.reach=[4,6]").set(&format!("thing.wyn.at=[{from},0]"));
        at_both_levels(source.set("activity.watch.steps=['do ring(bell)','wait 9d']"), |story| {
            assert_eq!(story.until("1m").times_of("ring"), [span("1s") * (from.abs_diff(to) + 1)], "from {from}");
            assert_eq!(story.detail(Detail::Full).thing("wyn").tile, Some([to, 0]));
        });
    }
}

/// Two opportunist strangers with cones and ears explore the brute's house. One is told in slices, the other at once.
fn assert_one_history(slice: &str, between_slices: fn(&mut Story)) {
    let settings = [
        "sensor.eyes={shape='cone'}",
        "sensor.ears={sense='hearing',radius=30}",
        "kind.person.sensors=['eyes','ears']",
        "interaction.break.noise=30",
        "profile.brutal.opportunism.range=[3,6]",
        "profile.brutal.explore='random'",
        "profile.careful.opportunism={range.of_sight=1,curve='log'}",
        "thing.cleo={kind='person',in='house',at=[2,9],goals=['get_prize','stay_fed'],profiles=['careful']}",
    ];
    let world = load(settings.into_iter().fold(Source::built_in("brute"), Source::set));
    for level in LEVELS.into_iter().chain([Detail::Auto]) {
        let [mut whole, mut sliced] = [(); 2].map(|()| Story::in_world(&world, 3));
        let camera = flicker("house", "7s", "5m");
        whole.detail(level).script(&camera).until("5m");
        sliced.detail(level).script(&camera);
        while sliced.simulation.now() + span(slice) < span("5m") {
            between_slices(sliced.advance(span(slice)));
        }
        assert!(whole.deeds().contains(&"take prize".to_owned()), "{level:?}: {:?}", whole.deeds());
        assert_eq!(sliced.until("5m").deeds(), whole.deeds(), "at {level:?} detail");
        assert_eq!(sliced.hash(), whole.hash(), "at {level:?} detail");
    }
}

#[test]
fn slices_of_time_change_nothing_for_explorers() {
    assert_one_history("137ms", |_| {});
}

#[test]
fn saving_and_resuming_changes_nothing_for_explorers() {
    assert_one_history("1700ms", |story| {
        story.save_and_resume();
    });
}

#[test]
fn recording_lessons_and_asking_why_change_nothing() {
    assert_one_history("900ms", |story| {
        story.learning().why("carl");
        story.why("cleo");
    });
}

#[test]
fn among_much_furniture_a_walker_notices_what_has_changed_or_come() {
    let hall = r#"
kind.coin.is = "item"
goal.unused = { when = "exists(lamp one where one.lit)" }
thing.lamp = { kind = "lamp", in = "yard", count = 40, at = "l" }
thing.coin = { kind = "coin", in = "yard", at = "c" }
thing.bell = { kind = "bell", in = "yard", at = "b" }
area.yard.map = """
w.#llllllllllllllllllll.
#..llllllllllllllllllll.
c#.....................b
"""
"#;
    let source = watcher(hall).set("activity.watch.steps=['wait 1m', 'do ring(bell)', 'wait 9d']");
    at_both_levels(source, |story| {
        story.learning().until("10s").apply("lamp-39.lit = true").apply("move coin to lamp-40").until("5m");
        assert_eq!(story.learned("wyn", Lesson::Changed), ["lamp-39.lit"]);
        assert_eq!(story.learned("wyn", Lesson::Moved), ["coin"]);
    });
}
