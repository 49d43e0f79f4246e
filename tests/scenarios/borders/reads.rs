//! A read abroad gives the truth, no later than the shortest road allows.

use genius_loci::{Command, Source};

use super::{march, march_text};
use crate::bakes::{BRICKWORKS, baked};
use crate::story::*;

#[test]
fn by_name_and_by_ref_of_props_goods_kinds_and_places() {
    for (work, read, wanted) in [
        ("decree.price = 9", "decree.price", 9.0),
        ("actor.bounty = 7", "actor.patron.bounty", 7.0),
        ("move 20 coins from actor to treasury", "treasury.coins", 25.0),
        ("move 20 coins from actor to treasury", "actor.patron.coins", 30.0),
        ("march.votes = 4", "march.votes", 4.0),
        ("become crown key", "count(desk each where crown.is(key))", 1.0),
        ("remove crown", "count(desk each where not crown.is(item))", 1.0),
        ("remove actor", "count(desk each where actor.patron == none)", 1.0),
        ("move crown to actor", "count(desk each where king.has(crown) and keep.has(crown))", 1.0),
        ("decree.motto = 'war'", "count(desk each where decree.motto == 'war')", 1.0),
        ("decree.price = 9", "distance(actor, king)", 3600.0),
    ] {
        println!("{work}; {read}");
        let source = march(&[work], &[&format!("target.noted = {read}")], "");
        at_both_levels(source, |story| {
            story.until("1h30m").save_and_resume().until("2h5m").save_and_resume().until("3h");
            assert_eq!(story.number("east_desk", "noted"), wanted);
        });
    }
}

#[test]
fn what_another_knows_is_read_abroad_too() {
    let read = "target.noted = count(desk each where actor.patron.knows(oath))";
    at_both_levels(march(&["emit oath"], &[read], "[notable.oath]"), |story| {
        assert_eq!(story.until("2h5m").save_and_resume().until("3h").number("east_desk", "noted"), 1.0);
    });
}

#[test]
fn news_comes_at_the_same_instant_however_time_is_sliced() {
    let world = load(
        march(&["march.raining = true"], &[], "[activity.go_in]\nserves = 'shelter'\nsteps = ['wait 9h']")
            .set("goal.shelter={ when = 'march.raining', priority = 9 }")
            .set("thing.ann.goals=['shelter']"),
    );
    let mut whole = Story::in_world(&world, 1);
    assert_eq!(whole.until("3h").beginnings("go_in"), [span("2h")]);
    let [mut sliced, mut threaded, mut hurried] = [1, 2, 3].map(|_| Story::in_world(&world, 1));
    (0..60).for_each(|_| _ = sliced.advance(span("3m")).save_and_resume());
    threaded.simulation.set_threads(3).unwrap();
    while hurried.simulation.now() < span("3h") {
        hurried.simulation.advance_within(span("3h") - hurried.simulation.now(), span("0s")).unwrap();
    }
    assert_eq!([sliced.hash(), threaded.until("3h").hash(), hurried.until("3h").hash()], [whole.hash(); 3]);
}

#[test]
fn what_the_game_or_a_plot_writes_is_seen_at_once() {
    let plot = "[plot.p]\nstart = 'a'\ntransition.t = { from = 'a', after = '2h10m', then = ['decree.price = 9'] }";
    for (more, script) in [(plot, ""), ("", "2h10m do decree.price = 9")] {
        at_both_levels(march(&[], &["move (decree.price) coins from actor to target"], more), |story| {
            assert_eq!(story.script(script).until("3h").holds("east_desk", "coins"), 9);
        });
    }
}

#[test]
fn shared_state_wakes_goals_and_norms_in_every_settlement() {
    let more = r#"
        bob = { kind = "clerk", in = "west", goals = ["shelter"] }
        cid = { kind = "clerk", in = "north", goals = ["idle"] }
        [goal.shelter]
        when = "march.raining"
        [activity.go_in]
        serves = "shelter"
        repeat = true
        steps = ["wait 9h"]
        [specialist.levy]
        [role.conscript]
        of = "levy"
        for = "person"
        recruit = "decree.price > 5"
        goals = ["idle"]
    "#;
    let source = march(&["decree.price = 9"], &[], more).set("kind.desk.specialists=['levy']");
    at_both_levels(source, |story| {
        story.script("20m do march.raining = true\n40m do march.raining = false").until("30m").save_and_resume();
        assert!(story.until("1h59m").thing("cid").roles.is_empty());
        assert_eq!((story.beginnings("go_in"), story.endings("go_in")[0].0), (vec![span("20m")], span("40m")));
        assert_eq!(story.until("2h1s").thing("cid").roles.len(), 1);
    });
}

#[test]
fn beliefs_about_far_things_stay_as_they_were() {
    let source =
        march(&["decree.price = 9"], &["target.noted = decree.price"], "").set("goal.act.when='decree.price > 5'");
    at_both_levels(source, |story| assert_eq!(story.until("1d").deeds_of("ann"), NOTHING));
}

#[test]
fn settlements_that_no_road_joins_have_news_of_each_other() {
    let text = march_text(&["decree.price = 9", "march.tax = 3"], &["target.noted = decree.price * march.tax"], "");
    let text = text.replace("[[path]]\nfrom = \"keep\"\nto = [\"east\", \"north\", \"west\"]\ntakes = \"1h\"", "");
    at_both_levels(Source::text(&text).set("goal.act.during='01:12-02:00'"), |story| {
        assert_eq!(story.until("2h").number("east_desk", "noted"), 27.0);
    });
}

const BRIDGE: &str = r#"
kind.bridge = { props.standing = true, suffers = ["burn"] }
kind.shrine = { props.visits = 0, suffers = ["pray"] }
kind.man.performs = ["burn", "pray"]
interaction.burn.then = ["target.standing = false"]
interaction.pray.then = ["target.visits += 1"]
goal.burn = { during = "01:00-02:00", when = "clock.day == 1", do = "burn(bridge)" }
goal.pilgrimage = { during = "12:00-18:00", do = "pray(shrine)" }
area = { east = {}, west = {} }
path = [{ from = "east", to = "west", takes = "10m", when = "bridge.standing" }]
thing.bridge = { kind = "bridge", in = "east" }
thing.shrine = { kind = "shrine", in = "east" }
thing.vandal = { kind = "man", in = "east", goals = ["burn"] }
thing.pilgrim = { kind = "man", in = "west", goals = ["pilgrimage"] }
"#;

#[test]
fn nobody_crosses_a_burnt_bridge_until_it_is_mended() {
    at_both_levels(Source::text(BRIDGE), |story| {
        assert_eq!(story.until("1d").arrivals("pilgrim"), NOTHING);
        assert_eq!(story.apply("bridge.standing = true").until("2d").number("shrine", "visits"), 1.0);
    });
}

#[test]
fn a_player_is_offered_what_is_true_abroad() {
    let source = march(&["decree.price = 9"], &[], "hero = { kind = 'hero', in = 'west' }")
        .set("kind.hero={ is = 'player', performs = ['act'] }")
        .set("interaction.act.when='decree.price < 5'");
    let mut story = Story::of(source);
    story.submit(Command::request("hero", "act", "west_desk")).until("2h1s");
    story.refuses(Command::request("hero", "act", "west_desk"), "decree.price < 5");
}

#[test]
fn a_dormant_settlement_is_read_and_written_without_waking() {
    let watcher = r#"
        scribe = { kind = "scribe", in = "town" }
        [kind.scribe]
        performs = ["note"]
        suffers = ["note"]
        goals = ["note"]
        props = { bricks_there = 0, heat_there = 0 }
        [interaction.note]
        then = ["actor.bricks_there = big_kiln.bricks", "actor.heat_there = big_kiln.heat", "glass.hours_left += 1"]
        [goal.note]
        during = "09:00-10:00"
        do = "note(actor)"
    "#;
    let world = load(baked(&format!("{BRICKWORKS}{watcher}")).set("membrane.dormancy=true"));
    let mut story = Story::in_world(&world, 1);
    let mut reloaded = story.observe("town").twin();
    (0..17).for_each(|_| _ = reloaded.advance(span("3h")).save_and_resume());
    assert_eq!(story.until("2d3h").hash(), reloaded.hash());
    assert!(story.simulation.state().areas["works"].dormant && story.holds("big_kiln", "bricks") != 100);
    assert_eq!(story.number("scribe", "bricks_there"), story.holds("big_kiln", "bricks") as f64);
    assert_eq!(story.number("scribe", "heat_there"), story.number("big_kiln", "heat"));
    // What a rule writes does not drift in a dormant settlement.
    assert_near(story.number("glass", "hours_left"), 72.0 + 3.0);
}

#[test]
fn a_road_that_began_shut_is_found_open() {
    let source = Source::text(BRIDGE)
        .set("kind.bridge.props.standing=false")
        .set("interaction.burn.then=['target.standing = true']");
    at_both_levels(source, |story| assert_eq!(story.until("1d").number("shrine", "visits"), 1.0));
}

#[test]
fn what_no_rule_reads_from_abroad_is_not_published() {
    // A published prop is in the snapshot twice, the second time in its first chunk.
    let header_length = |read: &str| {
        let mut story = Story::of(march(&["target.noted = 9"], &[read], ""));
        u32::from_le_bytes(story.until("2h5m").simulation.to_bytes()[16..20].try_into().unwrap())
    };
    let unread = header_length("target.said = 'hello'");
    assert_eq!(header_length("actor.bounty = target.noted"), unread);
    assert!(header_length("actor.bounty = keep_desk.noted") > unread);
}
