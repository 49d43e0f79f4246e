//! What goes wrong with roles, queues and scenes in other simulators.

use std::time::Duration;

use genius_loci::{Detail, Outcome};

use crate::casts::YARD;
use crate::pack_specialists::{CALLS, CARDS, CREW, HATCH, PARLOUR, STALL, doers, served};
use crate::roles::GYM;
use crate::story::{LEVELS, NOTHING, Story, at_both_levels, load, scene, span, valley};

fn deaths(name: &str) -> [String; 2] {
    [format!("remove {name}"), format!("become {name} corpse")]
}

/// Tells a story for each of these dying in each way at each time, at both levels.
fn with_each_death(text: &str, names: &[&str], times: &[&str], until: &str, judge: impl Fn(&Story, &str)) {
    let world = load(scene(text));
    for (name, time) in names.iter().flat_map(|name| times.iter().map(move |time| (name, time))) {
        for (death, level) in deaths(name).iter().flat_map(|death| LEVELS.map(|level| (death, level))) {
            println!("{time} {death}, at {level:?} detail");
            let mut story = Story::in_world(&world, 1);
            story.detail(level).until(time).apply(death).advance(span("1ms")).assert_roles_add_up();
            assert!(story.all_stays().iter().all(|stay| stay.actor != *name || stay.to.is_some()));
            assert!(story.unfinished().iter().all(|(actor, _)| actor != name));
            story.save_and_resume().until(until).assert_roles_add_up();
            judge(&story, name);
        }
    }
}

#[test]
fn a_place_that_is_open_past_midnight_shuts_at_one() {
    let by_props = scene(PARLOUR).set("area.lounge.props={ opens = 18, closes = 1 }");
    let by_span = scene(GYM).set("specialist.training.during=\"18:00-01:00\"").set("role.athlete.leave_when=false");
    for (source, role) in [(by_props, "sitter"), (by_span.set("role.athlete.on_leave=[]"), "athlete")] {
        at_both_levels(source, |story| {
            // The world starts at 09:00.
            let members = ["8h59m", "9h1m", "14h59m", "15h30m", "15h59m59s", "16h1ms", "32h59m", "33h1m"]
                .map(|time| story.until(time).holders(role).len());
            assert_eq!(members, [0, 2, 2, 2, 2, 0, 0, 2], "{role}");
        });
    }
}

#[test]
fn a_sleeper_who_is_summoned_frees_the_bed_attends_and_goes_back() {
    let barracks = r#"
world.start = "22:00"
specialist.alarm = { props.ringing = false, when = "site.ringing" }
kind.bell.specialists = ["alarm"]
kind.soldier = { is = "person", goals = ["sleep_at_night"] }
kind.lodger = { is = "person", goals = ["nap"], props.sleepy = false }
role.sentry = { of = "alarm", for = "soldier", recruit = true, priority = 20, goals = ["stand_guard"] }
goal.stand_guard = {}
goal.nap = { when = "actor.sleepy", do = "sleep(bunk)" }
activity.keep_watch = { serves = "stand_guard", at = "actor.sentry_at", repeat = true, steps = ["wait 10m"] }
area.fort.map = "b.s.l......B"
thing.bunk = { kind = "bed", in = "fort", at = "b" }
thing.tocsin = { kind = "bell", in = "fort", at = "B" }
thing.ann = { kind = "soldier", in = "fort", at = "s" }
thing.bob = { kind = "lodger", in = "fort", at = "l" }
"#;
    at_both_levels(scene(barracks), |story| {
        story.script("10m do bob.sleepy = true\n30m do tocsin.ringing = true\n2h do tocsin.ringing = false");
        assert_eq!(story.until("31m").thing("ann").doing, ["stand_guard", "keep_watch"]);
        assert_eq!(story.endings("sleep_in_a_bed"), [(span("30m"), Outcome::Interrupted)]);
        assert_eq!(doers(story.until("3h10m"), "sleep"), ["bob", "ann"]);
        assert_eq!(story.rota("sentry"), ["ann 30-120"]);
    });
}

#[test]
fn the_living_are_served_whichever_customer_dies_when() {
    let buyers = ["cat", "ann", "bob"];
    with_each_death(STALL, &buyers, &["1s", "12s", "19s", "30s", "70s", "2m"], "20m", |story, dead| {
        let living = |names: &[&str]| names.iter().filter(|name| **name != dead).map(|name| name.to_string()).collect();
        let [found, wanted]: [Vec<_>; 2] = [living(&served(story)), living(&buyers)];
        assert_eq!(found, wanted);
    });
}

#[test]
fn customers_do_not_wait_at_a_counter_that_has_lost_its_server_or_is_gone() {
    with_each_death(STALL, &["vic", "counter"], &["1s", "12s", "19s", "30s", "70s"], "80s", |story, _| {
        assert!(story.all_stays().iter().all(|stay| stay.to.is_some()), "{:?}", story.all_stays());
    });
}

#[test]
fn a_dead_sitters_seat_goes_to_the_next_and_a_seat_that_is_gone_is_left() {
    with_each_death(PARLOUR, &["ann", "cat"], &["1s", "10m"], "11m", |story, _| {
        assert!(story.holders("sitter").contains(&"bob".into()));
    });
    with_each_death(PARLOUR, &["stool-1"], &["1s", "10m"], "1h", |story, _| {
        let seats: Vec<_> = story.holders("sitter").iter().map(|name| story.prop(name, "sitter_slot")).collect();
        assert_eq!(seats, ["stool-2"]);
    });
}

#[test]
fn a_game_goes_on_whichever_player_dies_when() {
    with_each_death(CARDS, &["ann", "cat"], &["1ms", "5m", "10m", "15m"], "2h", |story, dead| {
        let living = ["ann", "bob", "cat", "dan"].into_iter().filter(|name| *name != dead);
        let unfinished: Vec<_> = living.filter(|name| story.number(name, "played") < 2.0).collect();
        assert!(unfinished.len() <= 1, "{unfinished:?} could play with each other");
        assert!(story.stays("player")[3..].iter().any(|stay| stay.actor == "bob" && stay.from <= span("15m")));
    });
}

#[test]
fn a_crew_finishes_whichever_hand_dies_when() {
    with_each_death(CREW, &["ann", "bob", "cat"], &["1s", "30s", "55s", "5m", "15m"], "3h", |story, _| {
        assert_eq!(["wall", "roof", "footing"].map(|task| story.number(task, "effort_left")), [0.0; 3]);
    });
}

#[test]
fn a_porter_is_not_left_holding_a_dead_partners_beam() {
    with_each_death(YARD, &["ann", "bob"], &["5s", "12s", "25s", "40s", "60s"], "11m", |story, _| {
        assert!(story.endings("carry").iter().any(|ending| ending.1 == Outcome::Failed));
        assert_eq!(story.times_of("lower"), []);
    });
}

#[test]
fn of_two_who_claim_one_slot_at_one_instant_the_loser_holds_nothing() {
    at_both_levels(scene(PARLOUR).set("area.lounge.map=\"s..v\""), |story| {
        assert_eq!(story.until("1h").rota("sitter"), ["ann 0-"]);
        assert!(!story.thing("bob").props.contains_key("sitter_slot"));
        story.assert_roles_add_up();
        assert_eq!(story.apply("bob.keen = false").apply("ann.keen = false").until("2h").holders("sitter"), ["cat"]);
    });
}

#[test]
fn an_arrival_that_no_role_fits_does_something_else() {
    let jog = "activity.jog = { serves = \"get_fit\", suitability = 0.5, steps = [\"wait 1h\"] }";
    for refusal in ["role.athlete.when=\"actor.fitness > 1\"", "specialist.training.when=\"site.joined > 0\""] {
        at_both_levels(scene(&format!("{jog}{GYM}")).set(refusal), |story| {
            assert_eq!(story.until("30m").rota("athlete"), NOTHING);
            assert_eq!(story.beginnings("jog"), [span("0s"); 3], "{refusal}");
        });
    }
}

#[test]
fn later_arrivals_are_served_whoever_vanishes_from_a_queue() {
    for (gone, wanted) in [
        (&["dan"][..], &["bob", "cat", "ann"][..]),
        (&["bob"], &["dan", "cat", "ann"]),
        (&["dan", "bob", "cat"], &["ann"]),
    ] {
        for way in 0..2 {
            let exits: String = gone.iter().map(|name| format!("150s do {}\n", deaths(name)[way])).collect();
            at_both_levels(scene(HATCH), |story| {
                assert_eq!(doers(story.script(&format!("{CALLS}{exits}")).until("20m"), "ask"), wanted, "{exits}");
                story.assert_roles_add_up();
            });
        }
    }
}

#[test]
fn builders_do_not_all_wait_at_sites_without_bricks() {
    let sites = r#"
goods.bricks = {}
interaction.lay = { takes = "10m", then = ["use 1 bricks from target", "target.built = true"] }
specialist.building = { suffers = ["lay"], props = { built = false, appeal = 2 } }
kind.plot.specialists = ["building"]
kind.builder.goals = ["build"]
role.mason = { of = "building", for = "builder", places = 1, performs = ["lay"], goals = ["raise_walls"], leave_when = "site.built" }
goal.build = {}
goal.raise_walls = {}
activity.sign_on = { serves = "build", at = "plot where not site.built", suitability = "site.appeal", role = "mason" }
activity.lay_bricks = { serves = "raise_walls", at = "actor.mason_at", steps = ["wait until site.bricks >= 1 for 20m", "do lay(site)"] }
area.town.map = "s.b.s........p"
thing.starved = { kind = "plot", in = "town", at = "s" }
thing.supplied = { kind = "plot", in = "town", at = "p", goods.bricks = 1, props.appeal = 1 }
thing.builder = { kind = "builder", in = "town", at = "b", count = 2 }
"#;
    at_both_levels(scene(sites), |story| {
        assert_eq!(story.until("19m").rota("mason"), ["builder-1 0-", "builder-2 0-"]);
        assert_eq!(story.deeds(), NOTHING);
        assert_eq!(story.until("3h").deeds(), ["lay supplied"]);
    });
}

#[test]
fn a_traveller_leaves_its_job_at_the_border_and_is_recruited_beyond_it() {
    let two_towns = r#"
specialist.watch = {}
kind.town.specialists = ["watch"]
kind.local = { goals = ["emigrate"], props = { restless = false, height = 1 } }
role.guard = { of = "watch", for = "local", places = 1, recruit = true, suitability = "actor.height" }
goal.emigrate.when = "actor.restless"
activity.settle = { serves = "emigrate", at = "west", steps = ["wait 1d"] }
area = { east.kind = "town", west.kind = "town" }
path = [{ from = "east", to = "west", takes = "1h" }]
thing.ann = { kind = "local", in = "east", props.height = 2 }
thing.bob = { kind = "local", in = "east" }
"#;
    at_both_levels(scene(two_towns), |story| {
        story.script("10m do ann.restless = true").until("2h").assert_roles_add_up();
        assert_eq!(story.rota("guard"), ["ann 0-10", "bob 10-", "ann 70-"]);
    });
}

#[test]
fn a_site_that_is_taken_over_the_border_arrives_without_members() {
    let abroad = scene(&format!("area.port = {{}}\npath = [{{ from = 'town', to = 'port', takes = '1h' }}]{GYM}"));
    at_both_levels(abroad, |story| {
        assert_eq!(story.until("5m").holders("athlete"), ["ann", "cat"]);
        story.say("suspend ann").say("teleport hall to port").until("6m").assert_roles_add_up();
        assert_eq!((story.holders("athlete").len(), story.number("hall", "athlete_count")), (0, 0.0));
        story.save_and_resume().say("resume ann").until("1d").assert_roles_add_up();
    });
}

/// Ten commands against an evening's guests, furniture and hours, drawn from a seed.
fn mayhem(story: &mut Story, seed: u64) {
    let mut state = seed;
    let mut below = |bound: usize| {
        state = state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (state >> 33) as usize % bound
    };
    for _ in 0..10 {
        let stays: Vec<_> = story.all_stays().into_iter().filter(|stay| stay.to.is_none()).collect();
        let Some(stay) = stays.get(below(stays.len().max(1))) else { return };
        let (actor, site) = (&stay.actor, stay.specialist.split(':').next().unwrap());
        let slot = stay.slot.as_ref().and_then(|slot| slot.split('#').next()).unwrap_or(site);
        let command = match below(9) {
            0 => format!("remove {actor}"),
            1 => format!("become {actor} table"),
            2 => format!("become {actor} publican"),
            3 => format!("remove {slot}"),
            4 => format!("become {slot} card_table"),
            5 => format!("become {slot} villager"),
            6 => format!("move {actor} to village-1/green"),
            7 => format!("move {slot} to {actor}"),
            _ => format!("{actor}.bladder = 99"),
        };
        // Some of them cannot apply, as when the site is an area.
        println!("{:?} {command}: {:?}", story.simulation.now(), story.simulation.apply(&command).is_ok());
        story.advance(Duration::from_secs(1 + below(600) as u64)).assert_roles_add_up();
    }
}

#[test]
fn no_role_outlives_closing_time_whatever_befalls_the_pub() {
    let world = load(valley(1));
    for (seed, level) in (0..8).zip(LEVELS.into_iter().cycle()) {
        println!("seed {seed}");
        let mut story = Story::in_world(&world, seed);
        mayhem(story.detail(Detail::Abstract).until("15h").detail(level), seed);
        let mut unbroken = story.simulation.clone();
        unbroken.advance(span("23h") - unbroken.now()).unwrap();
        story.save_and_resume().until("23h").assert_roles_add_up();
        assert_eq!(story.hash(), unbroken.hash());
        for role in ["guest", "sitter", "customer", "queuer", "server"] {
            assert_eq!(story.holders(role), NOTHING, "{role}");
        }
    }
}

#[test]
fn an_activity_that_fails_as_it_asks_for_a_role_is_not_given_one() {
    let source = scene(
        r#"goal.work = {}
        kind.lamp = { slots = 1, specialists = ["watch"] }
        specialist.watch = {}
        role.keeper = { of = "watch", for = "person" }
        activity.toil = { serves = "work", at = "lamp", steps = ["join keeper", "wait 1h"] }
        area = { yard = {}, far = {} }
        path = [{ from = "yard", to = "far", takes = "2m" }]
        thing.lamp = { kind = "lamp", in = "yard" }
        thing.ann = { kind = "person", in = "yard", goals = ["work"] }
        thing.bob = { kind = "person", in = "far", goals = ["work"] }"#,
    );
    at_both_levels(source, |story| {
        story.until("10m").assert_roles_add_up();
        assert_eq!((story.holder("bob"), story.endings("toil")), ("yard".into(), vec![(span("2m"), Outcome::Failed)]));
        assert!(story.all_stays().iter().all(|stay| stay.actor == "ann"));
    });
}

#[test]
fn a_hand_whose_task_cannot_be_done_backs_off_and_is_reported() {
    let dock = r#"
        goods.plates = {}
        kind.bay.specialists = ["work_crew"]
        kind.breach = { is = "task", also.work_on_task.then = ["use 1 plates from actor"] }
        kind.tech = { is = "person", goals = ["work", "idle"] }
        goal.work.priority = 3
        activity.clock_in = { serves = "work", at = "bay", role = "hand" }
        area.dock.kind = "bay"
        thing.hole = { kind = "breach", in = "dock" }
        thing.tech = { kind = "tech", in = "dock" }"#;
    at_both_levels(scene(dock), |story| {
        assert!(story.until("20h").save_and_resume().until("3d").beginnings("clock_in").len() < 50);
        assert!(story.summary().stalled[0].why.contains("1 plates"));
        assert_eq!(story.apply("make 1 plates in tech").until("3d3h").number("hole", "effort_left"), 0.0);
        assert!(story.stalled().is_empty());
    });
}

#[test]
fn brief_stints_that_get_something_done_are_no_failures() {
    let mill = r#"
        goods.flour = {}
        specialist.shift = {}
        kind.mill = { specialists = ["shift"], suffers = ["grind"], props.load = { start = 1, per_hour = 2, max = 1 } }
        kind.tech = { is = "person", performs = ["grind"], goals = ["work", "idle"] }
        role.miller = { of = "shift", for = "tech", goals = ["grinding"] }
        interaction.grind = { takes = "2m", when = "target.load >= 1", then = ["target.load = 0", "make 1 flour in target"] }
        goal = { work.priority = 3, grinding = {} }
        activity.turn = { serves = "grinding", repeat = true, steps = ["do grind(mill)"] }
        activity.clock_in = { serves = "work", at = "mill", role = "miller" }
        area.dock = {}
        thing = { mill = { kind = "mill", in = "dock" }, tech = { kind = "tech", in = "dock" } }"#;
    at_both_levels(scene(mill), |story| {
        assert!(story.until("5d").ledger("flour").made > 200 && story.stalled().is_empty())
    });
}

#[test]
fn a_norm_that_is_often_checked_early_leaves_no_pile_of_timers() {
    let bank = r#"
        specialist.loans = {}
        kind.bank.specialists = ["loans"]
        kind.client = { is = "person", goals = ["idle"], props.debt = { start = 500, per_hour = 1 } }
        role.debtor = { of = "loans", for = "client", recruit = "actor.debt < 900", leave_when = "actor.debt > 1000" }
        area.street = {}
        thing = { bank = { kind = "bank", in = "street" }, ann = { kind = "client", in = "street" } }"#;
    let mut unbroken = Story::of(scene(bank));
    let early = unbroken.until("1m").simulation.to_bytes().len();
    let mut resumed = unbroken.twin();
    for nth in 0..2000_u32 {
        // Uneven sums, so that the timers would not compress.
        let loan = format!("ann.debt += 0.0{:04}", 1 + nth * nth % 9973);
        for story in [&mut unbroken, &mut resumed] {
            story.apply(&loan).advance(span("1m"));
        }
        if nth.is_multiple_of(97) {
            assert_eq!(resumed.save_and_resume().hash(), unbroken.hash());
        }
    }
    let late = unbroken.simulation.to_bytes().len();
    assert!(late < early + 2000, "{early} bytes, then {late}");
    let left = Duration::from_secs_f64((1000.0 - unbroken.number("ann", "debt")) * 3600.0);
    assert_eq!(unbroken.advance(Duration::from_secs(left.as_secs() - 60)).holders("debtor"), ["ann"]);
    assert_eq!(unbroken.advance(span("1h")).holders("debtor"), NOTHING);
}
