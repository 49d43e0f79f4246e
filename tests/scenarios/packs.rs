//! The packs for an open world, each alone, in the example of its page.

use genius_loci::{Prop, Source};

use crate::game::line;
use crate::story::*;

macro_rules! page {
    ($name:literal) => {
        example(include_str!(concat!("../../docs/packs/", $name, ".md")))
    };
}

impl Story {
    pub fn emitted(&self, event: &str) -> u64 {
        self.summary().emitted.get(event).copied().unwrap_or(0)
    }

    #[track_caller]
    pub fn figure(&self, expression: &str) -> f64 {
        match self.simulation.evaluate(expression).unwrap() {
            Some(Prop::Number(number)) => number,
            other => panic!("{expression} is {other:?}"),
        }
    }
}

#[test]
fn no_example_has_a_warning() {
    for source in [page!("seasons"), page!("market"), page!("combat"), page!("law"), page!("kin"), page!("quests")] {
        assert_eq!(load(source).warnings(), []);
    }
}

#[test]
fn fields_and_farmers_heed_the_season_and_the_weather() {
    let mut story = Story::of(page!("seasons").set("area.dale.props.changeability=0"));
    let by_season = ["91d", "182d", "273d", "364d"].map(|end| story.until(end).ledger("grain").made);
    assert_eq!(by_season, [910, 910 + 1365, 910 + 1365 + 910, 910 + 1365 + 910]);
    let before = story.apply("dale.weather = 'storm'").ledger("grain").made;
    assert_eq!(story.until("370d").ledger("grain").made, before);

    let mut story = Story::of(page!("seasons"));
    let weathers: std::collections::BTreeSet<_> = (0..364)
        .map(|_| story.advance(span("1d")).simulation.evaluate("dale.weather").unwrap().unwrap().to_string())
        .collect();
    assert_eq!(weathers.len(), 4, "{weathers:?}");
    assert!((2700..3600).contains(&story.ledger("grain").made));
}

#[test]
fn a_merchant_supplies_the_market_where_bread_is_dear() {
    at_both_levels(page!("market"), |story| {
        assert_eq!(story.figure("quay.price"), 6.0);
        story.until("3d7h").save_and_resume().until("6d");
        assert!(story.figure("quay.price") < 2.0 && story.holds("cloister", "bread") <= 300);
        assert!(story.holds("quay", "bread") >= 180 && story.arrivals("pip") == story.arrivals("mia"));
        assert!(story.arrivals("mia").contains(&"abbey") && story.stalled().is_empty());
    });
}

#[test]
fn a_merchant_who_cannot_sell_is_not_ruined() {
    let mut story = Story::of(page!("market").set("thing.quay.goods.bread=300").set("thing.cloister.goods.bread=300"));
    assert_eq!((story.until("5d").holds("mia", "bread"), story.holds("mia", "coins")), (3, 97));
}

#[test]
fn a_stall_takes_from_a_player_only_what_it_can_pay_for() {
    let mut story = Story::of(page!("market").set("thing.quay.goods.coins=20"));
    story.script("0s spawn player in port as hero with bread = 50\n1s request hero sell quay").until("30m");
    // It is empty, so it bids 5.4.
    assert_eq!([story.figure("hero.bread"), story.figure("hero.coins")], [47.0, 16.0]);
}

#[test]
fn fields_and_guards_need_no_settlement() {
    let plain = |page: &str| example(&page.replace("kind = \"settlement\"", "host.is = \"plain\""));
    assert!(Story::of(plain(include_str!("../../docs/packs/seasons.md"))).until("20d").ledger("grain").made >= 190);
    let mut story = Story::of(plain(include_str!("../../docs/packs/law.md")));
    assert_eq!(story.script("4h teleport tom to town").until("6h").holds("lock_up", "coins"), 15);
}

#[test]
fn a_merchant_who_is_lost_is_missed_and_purses_are_taxed() {
    let mut story = Story::of(page!("market").set("thing.pip.goods.coins=120"));
    assert_eq!(story.script("1d7h do remove mia").until("4d").emitted("missing"), 1);
    let purse = story.until("6d").holds("pip", "coins");
    assert_eq!(story.until("6d3h").holds("pip", "coins"), purse - (purse - 20) / 5);
}

#[test]
fn a_patrol_that_meets_an_ambush_fights_it() {
    at_both_levels(page!("combat"), |story| {
        story.until("1d5h10m").save_and_resume().until("3d");
        assert!(story.emitted("killing") >= 1 && story.emitted("killing") == story.emitted("death"));
        assert!(!story.times_of("loot").is_empty() && story.stalled().is_empty());
        assert_eq!((story.holder("sergeant"), story.prop("sergeant", "mission")), ("keep".into(), "\"none\"".into()));
    });
}

#[test]
fn a_squad_whose_captain_falls_is_led_home_and_disbands() {
    let mut story = Story::of(page!("combat").set("area.den.props.outing_every=99"));
    story.script("1d7h do sergeant.health = 0").until("1d7h1m");
    assert_eq!((story.holders("trooper").len(), story.figure("count(captain it where it.home == keep)")), (3, 1.0));
    story.until("1d12h");
    assert_eq!((story.holders("trooper").len(), story.figure("count(captain it where it.home == keep)")), (0, 0.0));
    assert_eq!(story.until("3d").figure("count(captain it where it.home == keep and it.trade == 'captain')"), 1.0);
}

#[test]
fn a_raid_empties_a_treasury() {
    let mut story =
        Story::of(page!("combat").set("area.den.props.outing_every=99").set("area.keep.props.outing_every=99"));
    story.until("22d");
    assert_eq!((story.emitted("raid"), story.holds("chief", "coins"), story.holder("bandit-1")), (1, 90, "den".into()));
}

#[test]
fn the_game_can_fight_a_bout_and_report_it() {
    let mut story = Story::of(page!("combat"));
    story.say("spawn player in keep as hero").until("1m").apply("wound(hero, soldier-1, 65)").until("2m");
    assert_eq!(story.why("soldier-1").doing[0], "flee");
    assert!(story.figure("crown.standing(hero)") < 0.0);
    story.apply("wound(hero, soldier-1, 40)").until("3m");
    assert_eq!((story.thing("soldier-1").kind, story.emitted("killing")), ("corpse".into(), 1));
}

#[test]
fn a_theft_that_is_reported_is_fined_or_gaoled() {
    for (coins, end) in [(20, "fine"), (3, "gaoled")] {
        at_both_levels(page!("law").set(&format!("thing.tom.goods.coins={coins}")), |story| {
            assert_eq!(story.until("2h").figure("lock_up.bounty(tom)"), 0.0, "Wendy is on her way");
            assert!(story.save_and_resume().until("3h").figure("lock_up.bounty(tom)") > 14.0);
            story.apply("tom.home = town").until("5h");
            assert_eq!((story.emitted("arrest"), story.emitted(end), story.figure("lock_up.bounty(tom)")), (1, 1, 0.0));
            assert_eq!(story.holder("tom"), if end == "fine" { "town" } else { "lock_up" });
            assert_eq!((story.until("3d").holder("tom"), story.emitted("arrest")), ("town".into(), 1));
        });
    }
}

#[test]
fn the_law_treats_the_player_as_anybody() {
    let mut story = Story::of(page!("law").set("goal.pinch.when=false"));
    story.say("spawn player in farm as hero with coins = 50").until("1m").say("request hero steal cup").until("3h");
    story.say("travel hero to town").until("5h");
    assert_eq!((story.emitted("fine"), story.figure("hero.coins")), (1, 35.0));
}

#[test]
fn a_bounty_travels_only_in_a_head() {
    let more = r#"
        area.port.kind = "settlement"
        path = [{ from = "town", to = "port", takes = "5h" }]
        thing.customs = { kind = "guardhouse", in = "port" }
        thing.gil = { kind = "guard", in = "port" }"#;
    let world = load(page!("law")).with_pack_text("port.toml", more).unwrap();
    let mut story = Story::in_world(&world, 1);
    assert_eq!(story.until("1d").figure("customs.bounty(tom)"), 0.0);
    story.say("teleport wendy to port").say("suspend wendy");
    (0..2).for_each(|_| _ = story.apply("talk wendy with gil").advance(span("1s")));
    assert!(story.figure("customs.bounty(tom)") > 14.0);
}

#[test]
fn a_hamlet_marries_breeds_and_hands_on_its_trades() {
    let mut story = Story::of(page!("kin"));
    story.until("700d").save_and_resume().until("2000d");
    assert_eq!(["wedding", "death", "succession"].map(|event| story.emitted(event)), [4, 1, 1]);
    assert_eq!((story.figure("hamlet.people"), story.summary().actors), (12.0, 12));
    assert_eq!(story.figure("count(hunter it where it.sex == 'female')"), 1.0);
    assert!((4.0..=12.0).contains(&story.figure("wood.herd")) && story.emitted("kill") > 100);
}

#[test]
fn a_hamlet_that_states_no_room_grows_by_a_quarter() {
    let mut story = Story::of(example(&include_str!("../../docs/packs/kin.md").replace("room = 12, ", "")));
    assert_eq!(story.until("2000d").figure("hamlet.people"), 10.0);
}

#[test]
fn generations_follow_each_other_in_a_save_that_stays_small() {
    let mut story =
        Story::of(page!("kin").set("area.hamlet.props.is_open_to_strangers=true").set("thing.wood.count=1"));
    story.say("do remove hugh");
    story.simulation.record_events(false);
    let sizes = ["18200d", "54600d"].map(|end| story.until(end).simulation.to_bytes().len());
    assert!(story.emitted("coming_of_age") > 12 && story.emitted("death") > 12, "{:?}", story.summary().emitted);
    assert!((8..=12).contains(&story.summary().actors) && sizes[1] < sizes[0] * 11 / 10, "{sizes:?}");
}

#[test]
fn an_adventurer_recovers_what_was_stolen() {
    at_both_levels(page!("quests"), |story| {
        story.until("7h").save_and_resume().until("3d");
        assert_eq!((story.holder("locket"), story.holds("ada", "coins")), ("widow".into(), 20));
        assert_eq!(story.figure("count(quest)"), 0.0);
    });
}

#[test]
fn the_player_can_run_an_errand_and_one_that_nobody_runs_lapses() {
    let source = || page!("quests").set("thing.ada.count=0");
    let mut story = Story::of(source());
    story.say("spawn player in thorp as hero").until("1d");
    let notice = story.things().into_iter().find(|thing| story.thing(thing).kind == "quest").unwrap();
    story.refuses(line("request hero reclaim locket"), "actor.quest");
    for deed in [format!("accept {notice}"), "reclaim locket".into(), format!("hand_in {notice}")] {
        story.say(&format!("request hero {deed}")).advance(span("10m"));
    }
    assert_eq!((story.holder("locket"), story.figure("hero.coins")), ("widow".into(), 20.0));
    assert_eq!(Story::of(source()).until("22d").emitted("quest_lapsed"), 1);
}

#[test]
fn a_shortage_and_a_missing_caravan_become_errands() {
    let world = r#"
        world.use = ["quests"]
        area = { thorp = { kind = "settlement", goods.coins = 100 }, mill = { kind = "settlement" } }
        path = [{ from = "thorp", to = "mill", takes = "1h" }]
        thing.notices = { kind = "board", in = "thorp" }
        thing.bin = { kind = "store", in = "thorp" }
        thing.loft = { kind = "store", in = "mill", goods.bread = 50 }
        thing.ada = { kind = "adventurer", in = "thorp" }"#;
    at_both_levels(Source::text(world), |story| {
        story.script("1h do emit shortage(store = bin)\n2h do emit missing(at = thorp, bound_for = mill)").until("5d");
        assert_eq!(
            (story.emitted("quest_done"), story.holds("bin", "bread"), story.times_of("enquire").len()),
            (2, 20, 1)
        );
    });
}
