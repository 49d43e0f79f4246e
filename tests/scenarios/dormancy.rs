//! Dormant settlements: what goes on in them, what wakes them, and how they are found then.
//!
//! `STORMS=200 cargo test --test scenarios dormancy::a_storm` tries more seeds.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;
use std::time::Duration;

use genius_loci::{Detail, Event, EventKind, Prop, Simulation, Source, World};

use crate::bakes::{BAKERY, BRICKWORKS, baked};
use crate::seam_property::assert_all_in_place;
use crate::story::{LIGHTHOUSE, NAILERY, NOTHING, STABLE, Story, assert_near, load, mistakes, span, valley};

/// Its stories never start, since they would wake their villages.
fn dormant_valley(villages: usize) -> Source {
    let uneventful = valley(villages).set("plot.accident.start=[]").set("plot.wedding.start=[]");
    uneventful.set("membrane.dormancy=true").set("membrane.keep=0")
}

const AT_WORK: &[&str] = &["hew", "do_the_task", "cart_coal", "farm_the_land", "keep_shop", "make_bread"];

static VALLEY: LazyLock<World> = LazyLock::new(|| load(dormant_valley(3)));
static WORKS: LazyLock<World> = LazyLock::new(|| load(baked(BRICKWORKS)));

fn in_the_valley() -> Story {
    Story::in_world(&VALLEY, 1)
}

fn is_dormant(story: &Story, area: &str) -> bool {
    story.simulation.state().areas[area].dormant
}

fn wakings(story: &Story) -> Vec<(Duration, &str)> {
    let wakings = story.events.iter().filter_map(|event| match &event.kind {
        EventKind::Woken { area, .. } => Some((event.time, area.as_str())),
        _ => None,
    });
    wakings.collect()
}

/// How many in a village are at any of these goals or activities.
fn busy(story: &Story, village: &str, with: &[&str]) -> usize {
    let things = story.simulation.state_of(village).unwrap().things;
    things.values().filter(|thing| thing.doing.iter().any(|what| with.contains(&what.as_str()))).count()
}

/// One prop of every villager.
fn needs(story: &Story, village: &str, need: &str) -> Vec<f64> {
    let things = story.simulation.state_of(village).unwrap().things;
    let number = |prop: &Prop| if let Prop::Number(number) = prop { Some(*number) } else { None };
    things.values().filter_map(|thing| number(thing.props.get(need)?)).collect()
}

fn mean(figures: &[f64]) -> f64 {
    figures.iter().sum::<f64>() / figures.len() as f64
}

/// A listener that has counted beginnings and ends knows what everyone is at, and which roles they hold.
#[track_caller]
fn assert_events_tell_the_state(story: &mut Story) {
    story.advance(Duration::ZERO);
    let mut roles = BTreeSet::new();
    for event in &story.events {
        match &event.kind {
            EventKind::RoleTaken { actor, role, .. } => assert!(roles.insert(format!("{actor} {role}")), "{event:?}"),
            EventKind::RoleLeft { actor, role, .. } => assert!(roles.remove(&format!("{actor} {role}")), "{event:?}"),
            _ => {}
        }
    }
    let (state, activities) = (story.simulation.state(), story.summary().activities);
    let held =
        state.things.iter().flat_map(|(name, thing)| thing.roles.iter().map(move |role| format!("{name} {role}")));
    assert_eq!(roles, held.collect());
    let mut open = BTreeMap::<String, BTreeSet<String>>::new();
    story.unfinished().into_iter().for_each(|(actor, what)| _ = open.entry(actor).or_default().insert(what));
    // The dormant show nothing that they are doing.
    for (name, thing) in state.things.iter().filter(|(_, thing)| !thing.doing.is_empty()) {
        let doing: BTreeSet<_> = thing.doing.iter().filter(|what| activities.contains_key(*what)).cloned().collect();
        assert_eq!(open.remove(name).unwrap_or_default(), doing, "{name}");
    }
}

fn made_in(story: &mut Story, time: &str, good: &str) -> u64 {
    let before = story.ledger(good).made;
    story.advance(span(time)).ledger(good).made - before
}

#[test]
fn the_valley_stays_awake_until_dormancy_is_set() {
    let mut story = Story::of(valley(2));
    assert_eq!(story.until("2d").summary().dormant, 0);
    assert!(!story.deeds().is_empty());
    assert_eq!(in_the_valley().until("1ms").summary().dormant, 3);
}

#[test]
fn the_dormant_have_no_events_but_the_drawn_and_their_goods_are_made_all_the_same() {
    let mut story = in_the_valley();
    story.learning().until("30d");
    let is_falling_dormant = |event: &Event| matches!(event.kind, EventKind::Dormant { .. });
    assert!(story.events.len() == 9 && story.events[..3].iter().all(is_falling_dormant), "{:?}", story.events);
    assert_eq!(story.summary().emitted, [("arrest".into(), 3), ("theft".into(), 3)].into());
    assert_eq!((story.summary().decisions, story.summary().actors), (0, 78));
    assert!(["beer", "bread", "coal", "grain"].iter().all(|good| story.ledger(good).made > 1000));
}

#[test]
fn goods_on_the_road_are_on_the_books() {
    let in_holders = |story: &Story| {
        let state = story.simulation.state();
        let goods = state.things.values().map(|thing| &thing.goods).chain(state.areas.values().map(|area| &area.goods));
        goods.filter_map(|goods| goods.get("coal")).sum::<u64>()
    };
    let mut story = in_the_valley();
    assert!(story.until("25h").ledger("coal").held > in_holders(&story));
    assert_eq!(story.until("29h").ledger("coal").held, in_holders(&story));
}

#[test]
fn without_grain_the_bread_stops_and_with_it_resumes() {
    let mut story = Story::of(baked(BAKERY).set("membrane.keep=0"));
    story.until("1ms").apply("use (old_stone.grain) grain from old_stone").until("2d");
    assert_eq!((story.summary().dormant, made_in(&mut story, "7d", "bread")), (2, 0));
    story.apply("make 400 grain in old_stone").until("12d");
    assert_eq!(story.summary().dormant, 2);
    assert_eq!(made_in(&mut story, "3d", "bread"), 3 * 19 * 4);
    assert_eq!(story.until("40d").ledger("bread").made, 400 / 2 * 4);
}

#[test]
fn a_village_whose_grain_is_taken_bakes_only_what_it_reaps() {
    // No fields are reaped, and nothing comes by road.
    let barren = |world: Source| {
        let world = world.set("bake.settlement.village-1.flow.reap.runs=[0,0,0,0,0,0,0]");
        Story::of(world.set("bake.settlement.village-1.export=[]"))
    };
    let mut story = barren(dormant_valley(2));
    for village in ["village-1", "village-2"] {
        story.apply(&format!("use ({village}/shop/counter.grain) grain from {village}/shop/counter"));
    }
    assert_eq!((made_in(&mut story, "7d", "bread"), story.summary().dormant), (0, 2));
    story.apply("make 200 grain in village-1/shop/counter").until("8d1ms");
    assert_eq!(story.summary().dormant, 2);
    assert!(made_in(&mut story, "3d", "bread") > 100);
}

#[test]
fn a_glut_eases_production_until_it_is_used_up() {
    let (mut usual, mut glutted) = (in_the_valley(), in_the_valley());
    (1..=3).for_each(|village| _ = glutted.apply(&format!("make 1000 bread in village-{village}/shop/counter")));
    assert!(made_in(&mut usual, "14d", "bread") > 1500);
    assert_eq!(made_in(&mut glutted, "14d", "bread"), 0);
    let [usual, glutted] = [usual, glutted].map(|mut story| story.until("42d").ledger("bread").held);
    assert!(usual.abs_diff(glutted) < usual / 10, "{usual} {glutted}");
}

#[test]
fn a_trader_deals_with_the_stocks_and_wakes_nobody() {
    let mut story = in_the_valley();
    story.observe("village-1/pub").until("14d");
    let swaps = story.done().filter(|deed| deed.what.starts_with("swap_") && deed.target == "village-2/shop/counter");
    assert!(swaps.count() >= 8);
    assert_eq!((wakings(&story), story.summary().dormant), (vec![], 2));
    assert!(story.done().all(|deed| deed.actor.starts_with("village-1/")));
    assert_eq!(story.stalled(), NOTHING);
}

#[test]
fn any_other_visitor_wakes_it_on_arriving() {
    let mut story = Story::of(baked(&BRICKWORKS.replace("trades = true", "")));
    story.observe("town").until("6h");
    let [(time, "works")] = wakings(&story)[..] else { panic!("{:?}", wakings(&story)) };
    assert!((span("5h10m")..span("5h11m")).contains(&time), "{time:?}");
    assert_eq!(story.thing("milan").doing, ["make_bricks", "make_a_batch"]);
    assert_eq!(story.until("8h").holds("town_pile", "bricks"), 20);
    assert_events_tell_the_state(&mut story);
}

#[test]
fn an_effect_an_observer_and_a_pin_each_wake_one_village() {
    let ways: [fn(&mut Simulation); 5] = [
        |simulation| simulation.apply("make 1 coal in village-2/shop/counter").unwrap(),
        |simulation| simulation.apply("village-2/adam.hunger = 0").unwrap(),
        |simulation| simulation.observe("village-2/house-3").unwrap(),
        |simulation| _ = simulation.submit(genius_loci::Command::observe("village-2/street", 5)).unwrap(),
        |simulation| _ = simulation.submit(genius_loci::Command::pin("village-2/pub")).unwrap(),
    ];
    for wake in ways {
        let mut story = in_the_valley();
        wake(&mut story.until("2d5h").simulation);
        assert_events_tell_the_state(&mut story);
        assert_eq!(wakings(&story), [(span("2d5h"), "village-2")]);
        assert!(busy(&story, "village-2", AT_WORK) >= 9);
    }
}

#[test]
fn everyone_is_found_in_the_middle_of_their_routine() {
    // The valley starts at 05:00 on a Monday, so these days are a Tuesday, a Thursday and a Saturday.
    for days in [1, 3, 40] {
        for (after, goals, least) in [
            ("5h", AT_WORK, 9),
            ("16h", &["evening_out", "have_fun", "drink_up", "get_a_beer", "find_a_seat"], 10),
            ("22h", &["go_to_bed"], 26),
        ] {
            let mut story = in_the_valley();
            story.until(&format!("{days}d{after}")).observe("village-2");
            let (date, found) = (story.simulation.date(), busy(&story, "village-2", goals));
            assert!(found >= least, "{date}: {found} at {goals:?}");
            let [hunger, tiredness] = ["hunger", "tiredness"].map(|need| needs(&story, "village-2", need));
            assert!(mean(&hunger) < 65.0 && mean(&tiredness) < 85.0, "{date}: {hunger:?} {tiredness:?}");
            assert_events_tell_the_state(&mut story);
        }
    }
}

#[test]
fn the_sleepers_are_in_bed_and_the_guests_in_the_pub() {
    let mut story = in_the_valley();
    let pub_ = story.until("3d16h").observe("village-1/pub").simulation.state_of("village-1/pub").unwrap();
    assert!(pub_.things.values().filter(|thing| thing.roles.iter().any(|held| held.role == "guest")).count() >= 10);
    let village = story.until("3d22h").observe("village-3").simulation.state_of("village-3").unwrap();
    let actions = village.things.values().filter_map(|thing| thing.action.as_ref()?.what.as_deref());
    assert_eq!(actions.collect::<Vec<_>>(), ["sleep"; 26]);
}

#[test]
fn nobody_is_found_at_work_on_a_sunday() {
    for time in ["6d5h", "41d5h"] {
        let mut story = in_the_valley();
        story.until(time).observe("village-1");
        assert!(story.simulation.date().ends_with("sunday, 10:00"));
        assert_eq!(busy(&story, "village-1", AT_WORK), 0);
    }
}

#[test]
fn needs_stand_still_while_dormant() {
    let mut story = in_the_valley();
    let hunger = needs(story.until("1ms"), "village-1", "hunger");
    assert_eq!(needs(story.until("30d"), "village-1", "hunger"), hunger);
}

#[test]
fn a_woken_village_lives_on_and_falls_dormant_again() {
    // None is left between its theft and its arrest, which would keep it awake.
    for time in ["3d22h", "4d5h", "40d16h"] {
        let mut story = in_the_valley();
        story.until(time).observe("village-2/street");
        for _ in 0..7 {
            assert_eq!(story.advance(span("1d")).stalled(), NOTHING);
            // At 03:00 the mean is about 60 in a village that has never been dormant.
            assert!(mean(&needs(&story, "village-2", "hunger")) < 72.0);
        }
        assert!(story.times_of("bake").len() >= 15 && story.times_of("dig").len() >= 150);
        assert_events_tell_the_state(&mut story);
        assert_eq!(story.leave("village-2/street").advance(span("26h")).summary().dormant, 3);
        let events = story.events.len();
        assert_eq!(story.advance(span("5d")).events.len(), events);
        assert_events_tell_the_state(story.observe("village-2").advance(span("1d")));
        assert_eq!(story.stalled(), NOTHING);
    }
}

#[test]
fn a_trader_that_asks_for_a_role_wakes_it() {
    let stall = r#"
        [kind.stall]
        specialists = ["hosting"]
        [specialist.hosting]
        [role.caller]
        of = "hosting"
        for = "pedlar"
        leave_when = "clock.hour >= 15"
        [activity.call_in]
        serves = "peddle"
        suitability = 9
        at = "booth"
        role = "caller"
    "#;
    let mut story = Story::of(baked(&format!("{stall}{BRICKWORKS}booth = {{ kind = 'stall', in = 'works' }}")));
    story.until("2d1h").observe("town").until("2d6h");
    assert_eq!(wakings(&story).iter().map(|(_, area)| *area).collect::<Vec<_>>(), ["town", "works"]);
    assert_eq!((story.thing("petra").roles.len(), &story.thing("milan").doing[0][..]), (1, "make_bricks"));
    assert_events_tell_the_state(story.save_and_resume());
    assert_eq!(story.until("6d").stalled(), NOTHING);
    assert_events_tell_the_state(&mut story);
}

#[test]
fn a_three_day_timer_runs_on() {
    let mut story = Story::in_world(&WORKS, 1);
    assert_near(story.until("2d").number("glass", "hours_left"), 24.0);
    assert!(is_dormant(&story, "works"));
    assert_near(story.until("2d20h").observe("works").number("glass", "hours_left"), 4.0);
    let rung = story.until("4d").times_of("ring");
    assert!(rung.len() == 1 && (span("3d1m")..span("3d2m")).contains(&rung[0]), "{rung:?}");
    // One that ran out meanwhile has been seen to.
    assert_eq!(Story::in_world(&WORKS, 1).until("9d3h").observe("works").prop("glass", "rung"), "true");
}

#[test]
fn what_a_trader_has_set_today_has_drifted_only_since() {
    let mut story = Story::in_world(&WORKS, 1);
    story.observe("town").until("5d8h");
    assert!(is_dormant(&story, "works") && story.times_of("fetch").len() == 6);
    let hours = (story.simulation.now() - story.times_of("fetch")[5]).as_secs_f64() / 3600.0;
    assert_near(story.observe("works").number("big_kiln", "heat"), 50.0 - hours);
}

#[test]
fn a_refused_effect_changes_nothing() {
    let (mut story, mut twin) = (in_the_valley(), in_the_valley());
    // By noon the replayed day has put a trader on the road.
    for time in ["7h", "1d1h", "3d7h", "3d23h59m59s999ms"] {
        story
            .until(time)
            .simulation
            .apply("move 99999 coal from village-1/shop/counter to village-2/zdenek")
            .unwrap_err();
        assert_eq!(story.hash(), twin.until(time).hash());
    }
    assert_eq!(story.until("5d").hash(), twin.until("5d").hash());
    assert_eq!(story.events, twin.events);
}

#[test]
fn changing_the_detail_wakes_all_until_it_is_automatic_again() {
    for detail in [Detail::Full, Detail::Abstract] {
        let mut story = in_the_valley();
        assert_eq!(story.until("2d5h").detail(detail).until("4d5h").summary().dormant, 0);
        assert_eq!((wakings(&story).len(), story.stalled()), (3, vec![]));
        assert_events_tell_the_state(&mut story);
        assert_eq!(story.detail(Detail::Auto).until("5d1ms").summary().dormant, 3);
    }
}

#[test]
fn a_pack_needs_a_bake_of_its_own_or_dormancy_off() {
    assert!(mistakes(VALLEY.with_pack("fishing"))[0].message().contains("stale"));
    let mut story = in_the_valley();
    let fishing = load(valley(3)).with_pack("fishing").unwrap();
    story.until("3d5h").simulation.change_world(&fishing).unwrap();
    assert!(busy(story.advance(span("1s")), "village-1", AT_WORK) >= 9);
    assert_eq!((story.until("6d").summary().dormant, story.stalled()), (0, vec![]));
}

#[test]
fn a_dormant_snapshot_resumes_in_a_patched_world_as_if_woken() {
    for (patched, dormant) in [(valley(3), 0), (dormant_valley(3).set("membrane.keep=1"), 3), (dormant_valley(4), 4)] {
        let patched = load(patched);
        for time in ["9d5h", "9d16h"] {
            let mut story = in_the_valley();
            // It has been awake before, so that its people were in the middle of something.
            story.observe("village-1/pub").until("1d12h").leave("village-1/pub").until(time);
            let mut resumed = Story::in_world(&patched, 1);
            resumed.simulation = Simulation::from_bytes_in(&story.simulation.to_bytes(), &patched).unwrap();
            story.detail(Detail::Abstract);
            for need in ["hunger", "tiredness", "loneliness", "warmth"] {
                let [woken, found] = [&story, &resumed].map(|story| mean(&needs(story, "village-1", need)));
                assert!((woken - found).abs() < 12.0, "{need} at {time}: {found}, and {woken} if woken");
            }
            assert_eq!((resumed.until("12d").summary().dormant, resumed.stalled()), (dormant, vec![]));
        }
    }
}

/// Steps of a linear congruential generator.
struct Dice(u64);

impl Dice {
    fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 33) as usize % bound
    }

    /// Some gaps end at a day's last instant or its first, or while the day's shipments are under way.
    fn gap(&mut self, now: Duration) -> Duration {
        let to_next_day = 86_400_000 - (now.as_millis() % 86_400_000) as usize;
        let gaps = [0, to_next_day - 1, to_next_day, to_next_day + self.below(7_200_000), self.below(3_600_000)];
        Duration::from_millis(gaps.get(self.below(8)).copied().unwrap_or_else(|| self.below(200_000_000)) as u64)
    }
}

/// Gives two runs the same commands. One is also sliced, saved, threaded and deaf, and is spared the refused effects.
fn storm(world: &World, seed: u64, areas: &[&str], effects: &[&str]) -> Story {
    println!("{} on seed {seed}", world.name());
    let (mut dice, mut story, mut twin) = (Dice(seed), Story::in_world(world, seed), Simulation::new(world, seed));
    for _ in 0..14 {
        let gap = dice.gap(twin.now());
        let slice = Duration::from_millis(dice.below(gap.as_millis() as usize + 1) as u64);
        story.advance(gap);
        twin.advance(slice).unwrap();
        if dice.below(2) == 0 {
            twin = Simulation::from_bytes_in(&twin.to_bytes(), world).unwrap();
        }
        twin.advance(gap - slice).unwrap();
        assert_eq!(story.hash(), twin.hash(), "at {:?}", twin.now());
        for area in twin.observers() {
            story.leave(&area);
            twin.leave(&area).unwrap();
        }
        if dice.below(2) == 0 || effects.is_empty() {
            let area = areas[dice.below(areas.len())];
            println!("{:?} observe {area}", twin.now());
            story.observe(area);
            twin.observe(area).unwrap();
        } else {
            let effect = effects[dice.below(effects.len())];
            println!("{:?} do {effect}", twin.now());
            if story.simulation.apply(effect).is_ok() {
                twin.apply(effect).unwrap();
            }
        }
        assert_eq!(story.hash(), twin.hash(), "at {:?}", twin.now());
        assert_events_tell_the_state(&mut story);
    }
    story
}

fn seeds(usual: u64) -> std::ops::Range<u64> {
    0..std::env::var("STORMS").map_or(usual, |storms| storms.parse().unwrap())
}

#[test]
fn a_storm_of_commands_on_the_valley_keeps_the_promises() {
    let areas = ["village-1/pub", "village-2/shop", "village-2/mine-1", "village-3/street", "village-3/house-1"];
    let effects = [
        "make 40 coal in village-1/shop/counter",
        "use 150 bread from village-2/shop/counter",
        "use 9999 grain from village-3/shop/counter",
        "move 5 coins from village-1/zdenek to village-2/anna",
        "village-3/adam.hunger = 99",
        "move village-1/zdenek to village-3/street",
        "move village-2/blanka to village-1/street",
        "remove village-2/zdenek",
        "remove village-3/josef",
    ];
    for seed in seeds(2) {
        let mut story = storm(&VALLEY, seed, &areas, &effects);
        assert!(!wakings(&story).is_empty());
        assert_eq!(story.detail(Detail::Abstract).advance(span("2d")).stalled(), NOTHING);
    }
}

#[test]
fn a_storm_of_commands_on_other_worlds_keeps_the_promises() {
    let bakery = ["make 30 grain in old_stone", "use 5 flour from big_oven", "move carter to market", "remove miller"];
    let nailery = ["make 9 logs in kiln", "move whip to smith", "move drover to town", "remove hearth"];
    let works = ["use 90 bricks from big_kiln", "move petra to works", "move milan to town", "remove town_pile"];
    let worlds: [(_, &[_], &[_]); 3] = [
        (BAKERY, &["millbrook", "market", "vale"], &bakery),
        (NAILERY, &["forest", "hut", "ford", "town"], &nailery),
        (BRICKWORKS, &["works", "town"], &works),
    ];
    for (text, areas, effects) in worlds {
        let world = load(baked(text).set("membrane.keep=0"));
        let woken: usize = seeds(12).map(|seed| wakings(&storm(&world, seed, areas, effects)).len()).sum();
        assert!(woken > 0);
    }
}

#[test]
fn small_worlds_and_those_without_goods_fall_dormant_and_wake() {
    let scenarios = [
        include_str!("../../worlds/scenarios/button.toml"),
        include_str!("../../worlds/scenarios/garden.toml"),
        include_str!("../../worlds/scenarios/machine.toml"),
        include_str!("../../worlds/scenarios/mail.toml"),
    ];
    for text in scenarios.into_iter().chain([LIGHTHOUSE, STABLE]) {
        let world = load(baked(text).set("membrane.keep=0"));
        assert_eq!(Story::in_world(&world, 1).until("3d").summary().dormant, 1);
        let areas = Simulation::new(&world, 1).state().areas;
        let areas: Vec<&str> = areas.keys().map(String::as_str).collect();
        seeds(2).for_each(|seed| _ = storm(&world, seed, &areas, &[]));
    }
}

#[test]
fn a_snapshot_with_shipments_under_way_resumes_exactly() {
    let (mut story, mut twin) = (in_the_valley(), in_the_valley());
    for time in ["0s", "1ms", "23h59m59s999ms", "1d", "1d1h", "1d1h59m59s999ms", "1d3h", "8d1h"] {
        story.until(time).save_and_resume();
    }
    assert_eq!(
        story.observe("village-1").until("9d").hash(),
        twin.until("8d1h").observe("village-1").until("9d").hash()
    );
    assert_eq!(story.events, twin.events);
}

#[test]
fn goods_in_shipments_are_listed_as_inbound_until_they_arrive() {
    let mut story = in_the_valley();
    for (time, is_under_way) in [("23h", false), ("8d1ms", true), ("8d12h", false)] {
        let (summary, state) = (story.until(time).summary(), story.simulation.state());
        assert_eq!(state.areas.values().any(|area| !area.inbound.is_empty()), is_under_way, "at {time}");
        assert_all_in_place(&summary, &state);
    }
}

#[test]
fn a_dormant_year_neither_drains_nor_piles_up_stocks() {
    // An atomic valley's stocks are level within three weeks. All these times are the start of a Friday.
    let mut atomic = Story::of(valley(2));
    atomic.simulation.record_events(false);
    let (settled, mut dormant) = (atomic.until("18d").summary().goods, Story::of(dormant_valley(2)));
    for time in ["18d", "102d", "186d", "368d"] {
        let goods = dormant.until(time).summary().goods;
        for good in ["beer", "bread", "coal", "coins", "grain"] {
            let (settled, held) = (settled[good].held, goods[good].held);
            assert!(settled.abs_diff(held) <= settled / 4, "{good} at {time}: {held}, and {settled} atomically");
        }
    }
}
