//! Rounding decides nothing, and the ledger never wraps.

use genius_loci::Source;

use crate::bakes::baked;
use crate::story::*;

fn purse(then: &str, more: &str) -> Source {
    Source::text(&format!(
        r#"
goods.coin = {{}}
interaction.pay = {{ takes = "1s", then = ["{then}"] }}
kind.man = {{ performs = ["pay"], suffers = ["pay"], props = {{ rate = 0.29, level = 0, fuel = 1 }} }}
area.town = {{}}
thing.abe = {{ kind = "man", in = "town", goals = ["pay"], goods.coin = 100 }}
{more}"#
    ))
}

const ONCE: &str = "goal.pay.do = \"pay(actor)\"";
const FOR_EVER: &str = "goal.pay = {}\nactivity.paying = { serves = \"pay\", steps = [\"do pay(actor)\"] }";

#[test]
fn an_amount_loses_nothing_to_rounding() {
    for (amount, moved) in [
        ("actor.coin * 0.29", 29),
        ("actor.coin * actor.rate", 29),
        ("100 * 0.57", 57),
        ("actor.coin * (1 - 0.93)", 7),
        ("(actor.coin + 0.1 - actor.coin) * 10", 1),
        ("1 / 49 * 49", 1),
        ("0.3 - 0.1 * 3", 0),
        ("actor.coin * 0.289999", 28),
    ] {
        at_both_levels(purse(&format!("move ({amount}) coin from actor to town"), ONCE), |story| {
            assert_eq!((story.until("1m").deeds().len(), story.holds("abe", "coin")), (1, 100 - moved), "{amount}");
        });
    }
    assert_eq!(
        Story::of(purse("actor.level = 1", ONCE)).apply("use (abe.coin * 0.29) coin from abe").holds("abe", "coin"),
        71
    );
}

#[test]
fn tenths_add_up_for_the_planner_and_the_executor_alike() {
    for (then, want, times) in [
        ("actor.level += 0.1", "actor.level >= 1", 10),
        ("actor.level += 0.1", "actor.level == 0.3", 3),
        ("actor.level += 0.1", "actor.level > 0.3", 4),
        ("actor.fuel -= 0.1", "actor.fuel <= 0", 10),
        ("actor.level += 1 / 3", "actor.level >= 100", 300),
        ("actor.level += 0.01", "actor.level >= 20", 2000),
        ("use 1 coin from actor", "actor.coin * 0.07 <= 7 - 0.07", 1),
    ] {
        at_both_levels(purse(then, &format!("goal.pay.want = \"{want}\"")), |story| {
            assert_eq!((story.until("1h").deeds().len(), story.failures().len()), (times, 0), "{want}");
        });
    }
}

#[test]
fn a_habit_stores_the_number_that_was_meant() {
    at_both_levels(purse("actor.level += 0.1", FOR_EVER), |story| {
        assert_eq!(story.until("3500ms").number("abe", "level"), 0.3);
        assert_eq!(story.until("1000500ms").number("abe", "level"), 100.0);
    });
}

#[test]
fn making_is_refused_at_the_ledger_s_limit() {
    let burn = r#"
interaction.burn.then = ["use (actor.coin) coin from actor"]
goal.pay = {}
activity.minting = { serves = "pay", repeat = true, steps = ["do burn(actor)", "do pay(actor)"] }"#;
    let verbs = "[\"pay\", \"burn\"]";
    // Forty settlements, so that one's share is soon used up.
    let source = purse("make 250000000000000 coin in actor", &format!("{burn}\narea.heath.count = 39"))
        .set(&format!("kind.man.performs={verbs}"))
        .set(&format!("kind.man.suffers={verbs}"));
    at_both_levels(source, |story| {
        story.until("1h").save_and_resume().until("2d");
        assert_eq!(story.ledger("coin").made, 4_000_000_000_000_000_000 / 40);
        assert!(story.summary().stalled[0].why.contains("the ledger can count no more coin"));
        let refusal = story.simulation.apply("make 1 coin in abe").unwrap_err().to_string();
        assert!(refusal.contains("4000000000000000000"), "{refusal}");
    });
}

#[test]
fn a_world_cannot_begin_with_more_than_the_ledger_can_count() {
    let hoards = "kind.hoard = {}\nthing.hoard = { kind = \"hoard\", in = \"town\", count = 16001, goods.coin = 250000000000000 }";
    let found = mistakes(purse("actor.level = 1", &format!("{ONCE}\n{hoards}")).load());
    assert!(found[0].message().contains("begins with more than 4000000000000000000 coin"), "{found:?}");
}

#[test]
fn a_dormant_settlement_stops_making_at_the_limit_too() {
    let mint = r#"
goods.coin = {}
interaction.mint = { takes = "6m", then = ["make 1000000000000 coin in actor"] }
interaction.melt = { takes = "6m", then = ["use 1000000000000 coin from actor"] }
kind.minter = { performs = ["mint", "melt"], suffers = ["mint", "melt"], goals = ["work"] }
goal.work = {}
activity.minting = { serves = "work", steps = ["do mint(actor)", "do melt(actor)"] }
area.town = {}
area.heath.count = 399
thing.abe = { kind = "minter", in = "town" }"#;
    let mut story = Story::of(baked(mint));
    assert_eq!(story.until("150d").summary().dormant, 1);
    assert_eq!(story.ledger("coin").made, 4_000_000_000_000_000_000 / 400);
}
