//! Ways in which planners go wrong: searching for ever, giving up, hammering, dithering, and missing what others do.

use std::time::Duration;

use genius_loci::{EventKind, Outcome};

use crate::story::{LEVELS, NOTHING, Story, at_both_levels, load, scene, span};

#[test]
fn an_impossible_goal_beside_an_endless_counter_ends_with_a_reason() {
    let tally = r#"
        interaction.notch = { takes = "1s", then = ["target.notches += 1"] }
        interaction.award = { when = "target.notches > 5 and target.notches < 0", then = ["actor.champion = true"] }
        kind.stick = { suffers = ["notch", "award"], props.notches = 0 }
        kind.carver = { performs = ["notch", "award"], props.champion = false, goals = ["win"] }
        goal.win.want = "actor.champion"
        area.shed = {}
        thing.stick = { kind = "stick", in = "shed" }
        thing.cal = { kind = "carver", in = "shed" }
    "#;
    at_both_levels(scene(tally), |story| {
        assert_eq!(story.until("2d").deeds().len(), 0);
        assert_eq!(story.stalled(), ["cal win"]);
        let goal = &story.why("cal").goals[0];
        assert!(goal.state == "blocked" && goal.why.as_ref().is_some_and(|why| !why.is_empty()), "{goal:?}");
        assert!(story.summary().decisions < 200, "{}", story.summary().decisions);
    });
}

const MARKET: &str = r#"
goods = { pence = {}, buns = {} }
interaction.earn = { takes = "10m", then = ["make 3 pence in actor"] }
interaction.buy = { takes = "1m", then = ["move 3 pence from actor to target", "move 1 buns from target to actor"] }
kind.mill.suffers = ["earn"]
kind.stall.suffers = ["buy"]
kind.hand = { performs = ["earn", "buy"], goals = ["get_by"] }
goal.get_by.want = "actor.buns >= 1"
area = { home = {}, market = {} }
path = [{ from = "home", to = "market", takes = "20s" }]
thing.mill = { kind = "mill", in = "home" }
thing.stall = { kind = "stall", in = "market", goods.buns = 9 }
thing.hal = { kind = "hand", in = "home" }
"#;

#[test]
fn money_that_a_later_step_spends_is_earned_twice_and_no_more() {
    for want in ["actor.pence >= 3 and actor.buns >= 1", "actor.buns >= 1 and actor.pence >= 3"] {
        at_both_levels(scene(MARKET).set(&format!("goal.get_by.want='{want}'")), |story| {
            let mut deeds = story.until("1d").deeds();
            deeds.sort();
            assert_eq!(deeds, ["buy stall", "earn mill", "earn mill"], "{want}");
            assert_eq!((story.holds("hal", "buns"), story.holds("hal", "pence"), story.failures().len()), (1, 3, 0));
        });
    }
}

#[test]
fn a_shop_that_is_stocked_unseen_after_days_is_tried_again() {
    let source = scene(MARKET).set("thing.stall.goods.buns=0").set("thing.hal.goals=['stay_in']");
    let source =
        source.set("goal.stay_in={priority=0.5}").set("activity.sit={serves='stay_in',at='home',steps=['wait 20m']}");
    at_both_levels(source, |story| {
        assert_eq!(story.until("5d").stalled(), ["hal get_by"]);
        assert_eq!(story.apply("make 1 buns in stall").until("6d").holds("hal", "buns"), 1);
        assert_eq!(story.stalled(), NOTHING);
    });
}

/// The bridge, which is out of sight of the start, is cut before anybody knows.
const GORGE: &str = r#"
kind.bridge = { props.whole = true, passable = "self.whole" }
kind.walker = { is = "person", sight = 2, goals = ["gather", "stay_in"] }
goal.gather = { do = "take(any item)", priority = 2 }
goal.stay_in = {}
activity.sit = { serves = "stay_in", at = "hut", steps = ["wait 10m"] }
area.gorge.map = "f...................w.......=.n"
area.hut = { in = "gorge", rect = [19, 0, 3, 1] }
area.bank = { in = "gorge", rect = [25, 0, 6, 1] }
thing.bridge = { kind = "bridge", in = "gorge", at = "=" }
thing.near_nut = { kind = "item", in = "gorge", at = "n" }
thing.far_nut = { kind = "item", in = "gorge", at = "f" }
thing.wal = { kind = "walker", in = "gorge", at = "w" }
"#;

#[test]
fn with_the_bridge_cut_another_target_is_chosen() {
    at_both_levels(scene(GORGE), |story| assert_eq!(story.until("1h").deeds(), ["take near_nut"]));
    at_both_levels(scene(GORGE), |story| {
        assert_eq!(story.apply("bridge.whole = false").until("2m").deeds(), ["take far_nut"]);
    });
}

#[test]
fn trips_to_a_cut_bridge_grow_rare_but_do_not_stop() {
    at_both_levels(scene(GORGE).set("goal.gather.do='take(near_nut)'"), |story| {
        story.apply("bridge.whole = false");
        let (mut trips, mut was_away) = (Vec::new(), false);
        while story.simulation.now() < span("1d") {
            let is_away = story.advance(span("2s")).thing("wal").doing.first().is_some_and(|goal| goal == "gather");
            trips.extend((is_away && !was_away).then(|| story.simulation.now()));
            was_away = is_away;
        }
        let gaps: Vec<_> = trips.windows(2).map(|pair| pair[1] - pair[0]).collect();
        assert!((3..40).contains(&trips.len()) && gaps[gaps.len() - 1] > 2 * gaps[0], "{trips:?}");
        assert_eq!(story.until("25h").stalled(), ["wal gather"]);
        assert_eq!(story.apply("bridge.whole = true").until("2d").deeds(), ["take near_nut"]);
    });
}

/// Each sip or bite makes its own need the lesser of the two.
const OASIS: &str = r#"
interaction.sip = { takes = "1m", then = ["actor.thirst -= 10"] }
interaction.bite = { takes = "1m", then = ["actor.hunger -= 10"] }
interaction.hide = { takes = "1m", then = ["actor.afraid = false"] }
kind.pool.suffers = ["sip"]
kind.palm.suffers = ["bite", "hide"]
kind.camel = { performs = ["sip", "bite", "hide"], props = { thirst = 51, hunger = 50, afraid = false } }
goal.drink = { want = "actor.thirst < 25", priority = "actor.thirst" }
goal.graze = { want = "actor.hunger < 25", priority = "actor.hunger" }
goal.flee = { want = "not actor.afraid", priority = 500 }
area.oasis.map = "o....c....p"
thing.pool = { kind = "pool", in = "oasis", at = "o" }
thing.palm = { kind = "palm", in = "oasis", at = "p" }
thing.cam = { kind = "camel", in = "oasis", at = "c", goals = ["drink", "graze", "flee"] }
"#;

#[test]
fn two_nearly_equal_needs_are_met_one_after_the_other() {
    at_both_levels(scene(OASIS), |story| {
        assert_eq!(story.until("1h").deeds(), [["sip pool"; 3], ["bite palm"; 3]].concat());
    });
}

#[test]
fn an_activity_that_lowers_its_own_priority_is_completed() {
    let by_activities = r#"
        activity.long_drink = { serves = "drink", steps = ["do sip(pool)", "do sip(pool)", "do sip(pool)"] }
        activity.long_meal = { serves = "graze", steps = ["do bite(palm)", "do bite(palm)", "do bite(palm)"] }
    "#;
    let oasis = OASIS.replace("want = \"actor.thirst <", "when = \"actor.thirst >");
    let oasis = oasis.replace("want = \"actor.hunger <", "when = \"actor.hunger >");
    at_both_levels(scene(&(oasis + by_activities)), |story| {
        assert_eq!(story.until("1h").deeds(), [["sip pool"; 3], ["bite palm"; 3]].concat());
    });
}

#[test]
fn danger_still_interrupts_a_drink() {
    at_both_levels(scene(OASIS), |story| {
        story.until("30s").apply("cam.afraid = true").until("1h");
        assert_eq!(story.deeds()[0], "hide palm");
        // Eight tiles from beside the pool to beside the palm, and a minute to hide.
        assert_eq!(story.times_of("hide"), [span("98s")]);
        assert_eq!((story.number("cam", "thirst"), story.number("cam", "hunger")), (21.0, 20.0));
    });
}

const REMOVAL: &str = r#"
goal.deliver.want = "shelf.has(trunk)"
area = { attic = {}, store = {} }
path = [{ from = "attic", to = "store", takes = "30m" }]
thing.trunk = { kind = "item", in = "attic" }
thing.shelf = { kind = "container", in = "store" }
thing.rex = { kind = "person", in = "attic", goals = ["deliver"] }
"#;

#[test]
fn a_thing_is_carried_to_a_shelf_in_another_settlement() {
    at_both_levels(scene(REMOVAL), |story| {
        assert_eq!(story.until("1h").deeds(), ["take trunk", "put shelf"]);
        assert_eq!(story.times_of("put"), [span("1804s")]);
    });
}

#[test]
fn planning_to_pick_up_what_one_sits_in_does_not_overflow_the_stack() {
    at_both_levels(scene(&REMOVAL.replace("30m", "30s")).set("thing.rex.in='trunk'"), |story| {
        story.until("1d");
        assert!(story.holder("trunk") != "rex" || story.holder("rex") != "trunk");
        assert!(story.holder("trunk") == "shelf" || story.stalled() == ["rex deliver"]);
    });
}

#[test]
fn those_who_lose_a_race_for_one_ship_take_the_others() {
    let harbour = r#"
        interaction.hail = { when = "target.waiting", takes = "1m", then = ["target.waiting = false"] }
        interaction.unload = { takes = "6h", then = ["target.empty = true"] }
        kind.ship = { suffers = ["hail", "unload"], props = { waiting = true, empty = false } }
        kind.docker = { performs = ["hail", "unload"], goals = ["work"] }
        goal.work = {}
        activity.berth.serves = "work"
        activity.berth.with.vessel = "ship where vessel.waiting"
        activity.berth.steps = ["do hail(vessel)", "do unload(vessel)"]
        area.quay.map = "sssddd"
        thing.ship = { kind = "ship", in = "quay", at = "s" }
        thing.docker = { kind = "docker", in = "quay", at = "d" }
    "#;
    at_both_levels(scene(harbour), |story| {
        story.until("7h");
        assert_eq!(["ship-1", "ship-2", "ship-3"].map(|ship| story.prop(ship, "empty")), ["true"; 3]);
    });
}

/// When an interaction is done within a span, which must be the same at both levels.
#[track_caller]
fn times_at_both_levels(world: &str, interaction: &str, until: &str) -> Vec<Duration> {
    let world = load(scene(world));
    let [full, atomic] =
        LEVELS.map(|level| Story::in_world(&world, 1).detail(level).until(until).times_of(interaction));
    assert_eq!(full, atomic, "`{interaction}` in full detail, and off-screen");
    full
}

#[test]
fn a_signal_in_the_middle_of_another_s_round_is_seen_off_screen() {
    let ferry = r#"
        interaction.lower = { takes = "1m", then = ["target.down = true"] }
        interaction.hoist = { takes = "20m", then = ["target.down = false"] }
        interaction.board = { when = "target.down", takes = "1m", then = ["actor.trips += 1"] }
        kind.ramp = { suffers = ["lower", "hoist", "board"], props.down = false }
        kind.ferryman = { performs = ["lower", "hoist"], goals = ["work"] }
        kind.passenger = { performs = ["board"], props.trips = 0, goals = ["travel"] }
        goal = { work = {}, travel = {} }
        activity.ply = { serves = "work", repeat = true, steps = ["do lower(ramp)", "do hoist(ramp)"] }
        activity.ride = { serves = "travel", steps = ["wait until ramp.down for 1h", "do board(ramp)", "wait 30m"] }
        area.quay.map = "frp"
        thing.ramp = { kind = "ramp", in = "quay", at = "r" }
        thing.fay = { kind = "ferryman", in = "quay", at = "f" }
        thing.pat = { kind = "passenger", in = "quay", at = "p" }
    "#;
    assert_eq!(times_at_both_levels(ferry, "board", "1h"), [span("2m"), span("33m")]);
}

#[test]
fn a_gate_that_another_holds_open_for_a_while_is_passed_off_screen() {
    let lodge = r#"
        interaction.bar = { takes = "30m", then = ["target.opened = false"] }
        kind.gate = { is = "door", suffers = ["bar"] }
        kind.porter = { performs = ["open", "bar"], goals = ["work"] }
        kind.caller = { performs = ["take"], goals = ["collect"] }
        goal = { work = {}, collect.do = "take(parcel)" }
        activity.mind_gate = { serves = "work", steps = ["do open(gate)", "do bar(gate)", "wait 1h"] }
        area.drive.map = "c.pg...x"
        thing.gate = { kind = "gate", in = "drive", at = "g" }
        thing.parcel = { kind = "item", in = "drive", at = "x" }
        thing.cy = { kind = "caller", in = "drive", at = "c" }
        thing.pam = { kind = "porter", in = "drive", at = "p" }
    "#;
    // A second to open, six tiles, and two seconds to take.
    assert_eq!(times_at_both_levels(lodge, "take", "4h"), [span("9s")]);
}

#[test]
fn a_fire_that_is_hot_only_midway_through_another_s_round_is_cooked_on_off_screen() {
    let bakehouse = r#"
        interaction.stoke = { takes = "1m", then = ["target.heat += 50"] }
        interaction.nap = { takes = "2h", then = ["actor.naps += 1"] }
        interaction.bake = { when = "target.heat > 22", takes = "10m", then = ["actor.loaves += 1"] }
        kind.oven = { suffers = ["stoke", "bake"], props.heat = { start = 0, per_hour = -30, min = 0 } }
        kind.stoker = { performs = ["stoke", "nap"], suffers = ["nap"], props.naps = 0, goals = ["heat"] }
        kind.baker = { performs = ["bake"], props.loaves = 0, goals = ["bread"] }
        goal = { heat = {}, bread = {} }
        activity.tend = { serves = "heat", repeat = true, steps = ["do stoke(oven)", "do nap(actor)"] }
        activity.batch = { serves = "bread", repeat = true, steps = ["do bake(oven)"] }
        area.bakehouse.map = "sob"
        thing.oven = { kind = "oven", in = "bakehouse", at = "o" }
        thing.sid = { kind = "stoker", in = "bakehouse", at = "s" }
        thing.bea = { kind = "baker", in = "bakehouse", at = "b" }
    "#;
    // The oven is hot enough for 56 minutes from the end of the first.
    assert_eq!(times_at_both_levels(bakehouse, "bake", "2h"), ["11m", "21m", "31m", "41m", "51m"].map(span));
}

#[test]
fn an_actor_who_gets_into_a_boat_and_out_again_fares_the_same_off_screen() {
    let lake = r#"
        interaction.embark = { when = "not target.has(actor)", takes = "1m", then = ["move actor to target"] }
        interaction.row = { when = "target.has(actor)", takes = "10m", then = ["target.uses += 1"] }
        interaction.ring = { takes = "1m", then = ["target.uses += 1"] }
        kind.boat = { suffers = ["embark", "row"], props.uses = 0 }
        kind.bell = { suffers = ["ring"], props.uses = 0 }
        kind.rower = { performs = ["embark", "row", "ring"], goals = ["train"] }
        goal.train = {}
        activity.lap = { serves = "train", repeat = true, steps = ["do row(boat)", "do ring(bell)"] }
        area.lake.map = "r....o.....b"
        thing.boat = { kind = "boat", in = "lake", at = "o" }
        thing.bell = { kind = "bell", in = "lake", at = "b" }
        thing.ros = { kind = "rower", in = "lake", at = "r" }
    "#;
    // A lap is twelve minutes and a few steps.
    assert_eq!(times_at_both_levels(lake, "ring", "65m").len(), 5);
    assert_eq!(times_at_both_levels(lake, "embark", "55m").len(), 5);
}

const CAFE: &str = r#"
interaction.wipe = { when = "not target.taken", takes = "1m", then = ["target.dirty = false"] }
interaction.serve = { takes = "10m", then = ["target.served += 1"] }
kind.table = { suffers = ["wipe", "serve"], props = { dirty = false, taken = false, served = 0 } }
kind.waiter.performs = ["wipe", "serve"]
goal = { work = {}, tidy = {} }
activity.wipe_all = { serves = "tidy", each.table = "table where table.dirty", steps = ["do wipe(table)"] }
activity.shift = { serves = "work", steps = ["goal tidy", "do serve(counter)"] }
area.cafe.map = "wc"
thing.counter = { kind = "table", in = "cafe", at = "c" }
thing.will = { kind = "waiter", in = "cafe", at = "w", goals = ["work"] }
"#;

#[test]
fn a_sub_goal_with_nothing_to_do_lets_the_activity_go_on() {
    at_both_levels(scene(CAFE), |story| {
        assert_eq!(story.until("35m").deeds(), ["serve counter"; 3]);
        assert!(story.endings("shift").iter().all(|&(_, outcome)| outcome == Outcome::Done));
    });
}

#[test]
fn each_gets_past_many_unworkable_matches_to_a_workable_one() {
    let settings = [
        &format!("area.cafe.map='w{}c'", "t".repeat(70)),
        "thing.busy={kind='table',in='cafe',at='t',props={dirty=true,taken=true}}",
        "thing.counter.props.dirty=true",
        "thing.will.goals=['tidy']",
    ];
    at_both_levels(settings.into_iter().fold(scene(CAFE), |source, setting| source.set(setting)), |story| {
        assert_eq!(story.until("1h").deeds(), ["wipe counter"]);
    });
}

#[test]
fn slow_progress_toward_a_want_is_no_stall() {
    let canteen = r#"
        goods.stew = {}
        interaction.simmer = { takes = "4h", then = ["make 1 stew in target"] }
        interaction.sup = { takes = "5m", then = ["use 1 stew from target", "actor.weight += 1"] }
        kind.pot.suffers = ["simmer", "sup"]
        kind.cook = { performs = ["simmer"], goals = ["work"] }
        kind.wrestler = { performs = ["sup"], props.weight = 0, goals = ["bulk_up"] }
        goal = { work = {}, bulk_up.want = "actor.weight > 33" }
        activity.cook = { serves = "work", repeat = true, steps = ["do simmer(pot)"] }
        area.canteen = {}
        thing.pot = { kind = "pot", in = "canteen" }
        thing.col = { kind = "cook", in = "canteen" }
        thing.wes = { kind = "wrestler", in = "canteen" }
    "#;
    at_both_levels(scene(canteen), |story| {
        assert_eq!(story.until("49h").number("wes", "weight"), 12.0);
        assert_eq!(story.stalled(), NOTHING);
    });
}

#[test]
fn an_activity_that_always_fails_at_its_last_step_is_a_stall() {
    let pottery = r#"
        goods.clay = {}
        interaction.knead = { takes = "10m", then = ["use 1 clay from target"] }
        interaction.fire = { when = "target.lit", takes = "10m", then = ["target.pots += 1"] }
        kind.kiln = { suffers = ["knead", "fire"], props = { lit = false, pots = 0 } }
        kind.potter = { performs = ["knead", "fire"], goals = ["work"] }
        goal = { work = {}, prepare.do = "knead(kiln)" }
        activity.throw = { serves = "work", steps = ["goal prepare", "do fire(kiln)"] }
        area.pottery = {}
        thing.kiln = { kind = "kiln", in = "pottery", goods.clay = 500 }
        thing.poll = { kind = "potter", in = "pottery" }
    "#;
    at_both_levels(scene(pottery), |story| {
        assert_eq!(story.until("2d").stalled(), ["poll work"]);
        let blocks = story.events.iter().filter(|event| matches!(event.kind, EventKind::Blocked { .. }));
        assert_eq!(blocks.count(), 1);
    });
}

#[test]
fn a_deed_that_takes_no_time_does_not_spin_toward_a_want_out_of_reach() {
    let mint = r#"
        goods.coin = {}
        interaction.strike = { takes = "0s", then = ["make 1 coin in actor"] }
        kind.die.suffers = ["strike"]
        kind.miser = { performs = ["strike"], goals = ["hoard"] }
        goal.hoard.want = "actor.coin >= 1000000000"
        area.mint = {}
        thing.die = { kind = "die", in = "mint" }
        thing.mo = { kind = "miser", in = "mint" }
    "#;
    at_both_levels(scene(mint), |story| {
        for minutes in 1..=120 {
            let coins = story.advance(span("1m")).holds("mo", "coin");
            assert!(coins <= 20_000, "{coins} coins in {minutes} minutes");
        }
    });
}

#[test]
fn the_reason_is_the_obstacle_and_not_an_activity_that_is_not_on_offer() {
    let mut story = Story::of(scene(
        r#"goal.relax = {}
        activity.drink = { serves = "relax", when = "actor.hunger > 90", steps = ["wait 1h"] }
        activity.sit = { serves = "relax", with = { chair = "seat" }, steps = ["go onto chair", "wait 1h"] }
        area.inn = {}
        thing.stool = { kind = "seat", in = "inn" }
        thing.guest = { kind = "person", in = "inn", count = 2, goals = ["relax"] }"#,
    ));
    let told = story.until("10m").why("guest-1").to_string();
    assert!(told.contains("somebody else has claimed stool"), "{told}");
}

#[test]
fn a_path_that_can_never_be_taken_is_no_route() {
    let mut story = Story::of(scene(
        r#"goal.sail = {}
        activity.go_out = { serves = "sail", steps = ["go sea", "wait 1h"] }
        area = { port = {}, sea = {} }
        path = [{ from = "port", to = "sea", takes = "30s", when = "actor.is(bed)" }]
        thing.ann = { kind = "person", in = "port", goals = ["sail"] }"#,
    ));
    let told = story.until("10m").why("ann").to_string();
    assert!(told.contains("no route to sea"), "{told}");
}

#[test]
fn one_who_walks_out_of_a_thing_is_not_carried_off_in_it() {
    let world = scene(
        "interaction.ring = { takes = '1s' }
         goal.ring = { do = 'ring(bell)' }
         kind = { bell.suffers = ['ring'], hamper.is = 'item', imp = { is = 'person', performs = ['ring'], goals = ['ring'] } }
         area.yard.map = 'f...h........b'
         area.porch = { in = 'yard', rect = [9, 0, 5, 1] }
         thing.bell = { kind = 'bell', in = 'yard', at = 'b' }
         thing.hamper = { kind = 'hamper', in = 'yard', at = 'h' }
         thing.imp = { kind = 'imp', in = 'hamper' }",
    );
    at_both_levels(world, |story| {
        assert_eq!(story.until("100ms").holder("imp"), "yard");
        story.script("200ms teleport hamper to yard at 0,0").until("1m");
        assert_eq!(story.times_of("ring").len(), 1);
    });
}
