//! The standard pack's five specialists. Capacity, order and opening hours are the same at both levels of detail.

use std::collections::BTreeSet;

use genius_loci::Source;

use crate::roles::assert_resumes_exactly;
use crate::story::{NOTHING, Story, at_both_levels, scene, span};

/// Four callers, who come when they are told to, for a five-minute turn at a hatch.
pub const HATCH: &str = r#"
world.start = "09:00"
interaction.ask = { when = "actor.queuer_rank == 1", takes = "5m", then = ["actor.keen = false"] }
kind.hatch = { specialists = ["queue"], suffers = ["ask"] }
kind.corpse = {}
kind.caller = { is = "person", performs = ["ask"], goals = ["enquire"], props.keen = false }
goal.enquire.when = "actor.keen"
activity.take_a_turn = { serves = "enquire", at = "hatch", steps = ["join queuer", "follow onto actor.queuer_spot until actor.queuer_rank == 1 for 2h", "do ask(site)"] }
area.office.map = "Hqqq..\n.....c"
thing.window = { kind = "hatch", in = "office", at = "H" }
thing.spot = { kind = "queue_spot", in = "office", at = "q" }
thing.caller = { kind = "caller", in = "office", at = "c", names = ["ann", "bob", "cat", "dan"] }
"#;

pub const CALLS: &str = "0s do dan.keen = true\n1m do bob.keen = true\n2m do cat.keen = true\n3m do ann.keen = true\n";

/// A baker sells a bun to each of three buyers.
pub const STALL: &str = r#"
world.start = "09:00"
goods = { buns = {}, coins = {} }
kind.stall = { specialists = ["counter_service"], also.serve_order.then = ["move 1 buns from target to customer", "move 1 coins from customer to target"] }
kind.corpse = {}
kind.baker = { is = "person", goals = ["trade"] }
kind.buyer = { is = "person", goals = ["get_a_bun"], props.keen = true }
goal.trade = {}
goal.get_a_bun.when = "actor.keen and actor.buns < 1"
activity.keep_the_stall = { serves = "trade", at = "stall", role = "server" }
activity.buy_a_bun = { serves = "get_a_bun", at = "stall", role = "customer" }
area.market.map = "vSqq......a....b....c"
thing.counter = { kind = "stall", in = "market", at = "S", goods.buns = 10 }
thing.spot = { kind = "queue_spot", in = "market", at = "q" }
thing.vic = { kind = "baker", in = "market", at = "v" }
thing.cat = { kind = "buyer", in = "market", at = "a", goods.coins = 1 }
thing.ann = { kind = "buyer", in = "market", at = "b", goods.coins = 1 }
thing.bob = { kind = "buyer", in = "market", at = "c", goods.coins = 1 }
"#;

/// Three who would sit, and two stools.
pub const PARLOUR: &str = r#"
world.start = "09:00"
kind.parlour.specialists = ["seating"]
kind.corpse = {}
kind.visitor = { is = "person", goals = ["rest"], props.keen = true }
goal.rest.when = "actor.keen"
activity.sit_down = { serves = "rest", at = "parlour", role = "sitter" }
area.lounge = { kind = "parlour", map = "s..v..s" }
thing.stool = { kind = "seat", in = "lounge", at = "s" }
thing.visitor = { kind = "visitor", in = "lounge", at = "v", names = ["ann", "bob", "cat"] }
"#;

/// Four gamblers and a table for three, where each plays two hands of ten minutes.
pub const CARDS: &str = r#"
world.start = "09:00"
kind.card_table = { specialists = ["table_game"], props = { players_most = 3, hands_each = 2 }, also.play_hand.then = ["actor.played += 1"] }
kind.corpse = {}
kind.gambler = { is = "person", goals = ["gamble"], props.played = 0 }
goal.gamble.when = "actor.played < 2"
activity.sit_in = { serves = "gamble", at = "card_table", role = "player" }
interaction.play_hand = { extend = true, takes = "10m" }
area.den = {}
thing.baize = { kind = "card_table", in = "den" }
thing.gambler = { kind = "gambler", in = "den", names = ["ann", "bob", "cat", "dan"] }
"#;

/// Three labourers and three tasks, of two spells of ten minutes each.
pub const CREW: &str = r#"
world.start = "09:00"
kind.building_site.specialists = ["work_crew"]
kind.corpse = {}
kind.labourer = { is = "person", goals = ["labour"] }
goal.labour = {}
activity.sign_on = { serves = "labour", at = "building_site", role = "hand" }
interaction.work_on_task = { extend = true, takes = "10m" }
area.plot = { kind = "building_site", map = "w..r..f\n...l..." }
thing.wall = { kind = "task", in = "plot", at = "w", props = { effort_left = 2, urgency = 2 } }
thing.roof = { kind = "task", in = "plot", at = "r", props = { effort_left = 2, urgency = 1 } }
thing.footing = { kind = "task", in = "plot", at = "f", props = { effort_left = 2, urgency = 3 } }
thing.labourer = { kind = "labourer", in = "plot", at = "l", names = ["ann", "bob", "cat"] }
"#;

pub fn doers<'a>(story: &'a Story, interaction: &str) -> Vec<&'a str> {
    story.done().filter(|deed| deed.what == interaction).map(|deed| deed.actor.as_str()).collect()
}

pub fn served(story: &Story) -> Vec<&str> {
    story.done().filter(|deed| deed.what == "serve_order").map(|deed| deed.with["customer"].as_str()).collect()
}

#[test]
fn a_queue_is_first_come_first_served() {
    at_both_levels(scene(HATCH), |story| {
        story.script(CALLS).until("4m");
        assert_eq!(["dan", "bob", "cat", "ann"].map(|name| story.number(name, "queuer_rank")), [1.0, 2.0, 3.0, 4.0]);
        assert_eq!(["bob", "cat", "ann"].map(|name| story.prop(name, "queuer_spot")), ["spot-2", "spot-3", "spot-3"]);
        assert_eq!(["bob", "cat", "ann"].map(|name| story.until("6m").number(name, "queuer_rank")), [1.0, 2.0, 3.0]);
        assert_eq!(doers(story.until("1h"), "ask"), ["dan", "bob", "cat", "ann"]);
    });
}

#[test]
fn a_full_queue_turns_callers_away_until_it_has_room() {
    at_both_levels(scene(HATCH).set("thing.window.props.queue_places=2"), |story| {
        assert_eq!(story.script(CALLS).until("4m").holders("queuer"), ["dan", "bob"]);
        assert_eq!(doers(story.until("1h"), "ask").len(), 4);
    });
}

#[test]
fn all_but_the_head_of_a_queue_lose_patience() {
    at_both_levels(
        scene(HATCH).set("thing.window.props.queue_minutes=10").set("interaction.ask.takes=\"1h\""),
        |story| {
            assert_eq!(
                story.script(CALLS).until("14m").rota("queuer")[..4],
                ["dan 0-", "bob 1-11", "cat 2-12", "ann 3-13"]
            );
        },
    );
}

#[test]
fn a_queue_closes_up_when_one_of_its_spots_is_taken_away() {
    at_both_levels(scene(HATCH), |story| {
        story.script(&format!("{CALLS}4m do remove spot-2")).until("1h");
        assert_eq!(story.rota("queuer"), ["dan 0-5", "bob 1-10", "cat 2-15", "ann 3-20"]);
    });
}

#[test]
fn a_counter_serves_in_the_order_of_coming() {
    at_both_levels(scene(STALL), |story| {
        assert_eq!(served(story.until("10m")), ["cat", "ann", "bob"]);
        assert_eq!((story.holds("counter", "buns"), story.holds("counter", "coins")), (7, 3));
        assert_eq!((story.holders("customer"), story.holders("queuer")), (vec![], vec![]));
        assert_eq!(story.failures(), NOTHING);
    });
}

#[test]
fn a_customer_who_cannot_pay_holds_up_nobody() {
    let penniless = || scene(STALL).set("thing.cat.goods.coins=0");
    for source in [penniless(), penniless().set("kind.stall.also.place_order.when=\"actor.coins >= 1\"")] {
        at_both_levels(source, |story| {
            assert_eq!(served(story.until("10m")), ["ann", "bob"]);
            assert_eq!(story.rota("server"), ["vic 0-"]);
            assert_eq!(served(story.apply("make 1 coins in cat").until("2h")), ["ann", "bob", "cat"]);
        });
    }
}

#[test]
fn a_counter_has_one_server_and_no_customers_without_one() {
    let relief = "thing.wes = { kind = \"baker\", in = \"market\", at = \"c\" }";
    at_both_levels(scene(&format!("{STALL}{relief}")), |story| {
        story.script("10m do remove vic").until("1h");
        assert_eq!(story.rota("server"), ["vic 0-10", "wes 10-"]);
    });
    at_both_levels(scene(STALL).set("thing.vic.count=0"), |story| {
        assert_eq!(story.until("1h").rota("customer"), NOTHING);
    });
}

#[test]
fn each_sitter_has_a_seat_of_its_own() {
    at_both_levels(scene(PARLOUR), |story| {
        story.script("20m do ann.keen = false").until("1h");
        assert_eq!(story.rota("sitter"), ["ann 0-20", "cat 0-", "bob 20-"]);
        let seats: BTreeSet<_> = ["bob", "cat"].map(|name| story.prop(name, "sitter_slot")).into();
        assert_eq!(Vec::from_iter(seats), ["stool-1", "stool-2"]);
    });
}

#[test]
fn a_table_game_is_played_by_as_many_as_it_seats_and_never_alone() {
    at_both_levels(scene(CARDS), |story| {
        assert_eq!(story.until("5m").holders("player"), ["dan", "ann", "cat"]);
        // Dan and Ann deal at once, so Cat waits for the second hand. Cat and Bob linger before the third, and then he waits in vain.
        let hands = ["10m", "10m", "20m", "20m", "20m", "32m", "32m"].map(span);
        assert_eq!(story.until("3h").times_of("play_hand"), hands);
        assert_eq!(story.rota("player")[..4], ["dan 0-20", "ann 0-20", "cat 0-32", "bob 20-57"]);
    });
}

#[test]
fn a_foreman_shares_out_the_most_urgent_task_first() {
    at_both_levels(scene(CREW), |story| {
        story.until("2h");
        let assigned: Vec<_> = story.deeds().into_iter().filter(|deed| deed.starts_with("assign_task")).collect();
        assert_eq!(assigned, ["assign_task footing", "assign_task wall", "assign_task roof"]);
        assert_eq!(["wall", "roof", "footing"].map(|task| story.number(task, "effort_left")), [0.0; 3]);
        assert_eq!(story.times_of("work_on_task").len(), 6);
    });
}

#[test]
fn a_crew_of_one_leads_itself() {
    at_both_levels(scene(CREW).set("area.plot.props.crew_places=1"), |story| {
        assert_eq!(doers(story.until("2h"), "work_on_task"), ["ann"; 6]);
        assert_eq!(story.rota("hand"), ["ann 0-"]);
    });
}

#[test]
fn every_specialist_keeps_its_opening_hours() {
    let cases: [(Source, &str, &str); 5] = [
        (scene(HATCH).set("kind.caller.props.keen=true").set("interaction.ask.takes=\"2h\""), "thing.window", "queuer"),
        (scene(STALL), "thing.counter", "server"),
        (scene(PARLOUR), "area.lounge", "sitter"),
        (scene(CARDS).set("thing.baize.props.hands_each=99").set("goal.gamble.when=true"), "thing.baize", "player"),
        (scene(CREW), "area.plot", "hand"),
    ];
    for (source, site, role) in cases {
        let source = source.set(&format!("{site}.props.opens=10")).set(&format!("{site}.props.closes=10.75"));
        at_both_levels(source, |story| {
            let stays = story.until("4h").stays(role);
            assert!((span("1h")..span("1h30s")).contains(&stays[0].from), "{:?}", stays[0]);
            assert_eq!(stays.iter().map(|stay| stay.to).max().flatten(), Some(span("1h45m")), "{role}");
            assert!(story.all_stays().iter().all(|stay| stay.to.is_some()), "{role}");
        });
    }
}

#[test]
fn the_packs_specialists_resume_exactly() {
    assert_resumes_exactly(scene(HATCH), CALLS, "29s", "22m");
    assert_resumes_exactly(scene(STALL), "", "3s", "4m");
    assert_resumes_exactly(scene(CARDS), "13m do remove bob", "1m", "50m");
    assert_resumes_exactly(scene(CREW), "", "41s", "45m");
}

#[test]
fn a_member_decides_no_more_often_in_a_crowd() {
    for goal in ["queue", "counter", "seating", "game", "crew"] {
        let [few, many] = [10, 100].map(|members| {
            let source = Source::text(include_str!("../../benches/worlds/market.toml"))
                .set(&format!("thing.member.goals=['{goal}']"))
                .set(&format!("thing.member.count={members}"))
                .set(&format!("thing.seat.count={members}"));
            Story::of(source).until("3h").simulation.summary().decisions
        });
        assert!(few > 0 && many <= 15 * few, "{goal}: {few} decisions by 10 members, and {many} by 100");
    }
}
