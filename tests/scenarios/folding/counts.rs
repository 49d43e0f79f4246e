//! Folding saves work, and changes nothing that a rule reads or gets done.

use genius_loci::{Detail, Source};

use crate::story::{Story, scene};

/// Sam trades for an hour from 09:00, long after the crowd and the crates have folded.
fn square(rules: &str) -> Source {
    scene(&format!(
        r#"
        goods.coin = {{}}
        kind.passer_by = {{ is = "person", folds = true, goals = ["idle"], suffers = ["beg"], props.rich = true }}
        kind.crate = {{ folds = true, suffers = ["sit"], slots = 1, props.broken = false }}
        kind.stall.suffers = ["sell"]
        kind.seller = {{ performs = ["sell", "beg", "sit"], goals = ["trade"] }}
        interaction.sit.takes = "1m"
        interaction.beg = {{ takes = "1m", then = ["move 1 coin from target to actor"] }}
        interaction.sell.takes = "1h"
        goal.trade.during = "09:00-17:00"
        area.square.map = "......"
        thing.crowd = {{ kind = "passer_by", in = "square", count = 10, goods.coin = 1 }}
        thing.crate = {{ kind = "crate", in = "square", count = 3, goods.coin = 2 }}
        thing.stall = {{ kind = "stall", in = "square" }}
        thing.sam = {{ kind = "seller", in = "square" }}
        {rules}"#
    ))
}

#[track_caller]
fn assert_earns(rules: &str, coins: u64) {
    for detail in [Detail::Full, Detail::Auto] {
        let mut story = Story::of(square(rules));
        let folded = story.detail(detail).until("8h").simulation.state().areas["square"].folded.len();
        assert_eq!(folded, if detail == Detail::Auto { 2 } else { 0 });
        story.until("9h30m").save_and_resume().until("1d");
        assert_eq!(story.holds("sam", "coin"), coins, "{rules} at {detail:?}");
    }
}

fn selling(effect: &str) -> String {
    format!("goal.trade.do = \"sell(stall)\"\ninteraction.sell.then = [\"{effect}\"]\n")
}

#[test]
fn an_effect_counts_what_is_folded() {
    assert_earns(&selling("make (count(passer_by)) coin in actor"), 10);
    assert_earns(&selling("make (count(passer_by p where square.has(p) and p.rich and sees(p))) coin in actor"), 10);
    assert_earns(&selling("make (count(crate c where c.coin == 2 and not c.broken)) coin in actor"), 3);
}

#[test]
fn a_goal_counts_what_is_folded() {
    let when = "goal.trade.when = \"count(passer_by p where sees(p)) == 10 and exists(crate c where square.has(c))\"";
    assert_earns(&(selling("make 1 coin in actor") + when), 1);
}

#[test]
fn the_nearest_comes_back_for_an_effect_or_a_plan() {
    assert_earns(&selling("move 2 coin from nearest(crate) to actor"), 2);
    assert_earns(&selling("move 1 coin from nearest(passer_by) to actor"), 1);
    assert_earns("goal.trade.do = \"beg(nearest(passer_by))\"", 1);
    assert_earns("goal.trade.want = \"actor.coin >= 7\"", 7);
}

#[test]
fn an_extra_does_not_fold_while_a_prop_of_its_has_another_value() {
    let begging = square("goal.trade.do = \"beg(nearest(passer_by))\"");
    let mut story = Story::of(begging.set("interaction.beg.then=['target.rich = false']"));
    let poor = |story: &Story| story.simulation.evaluate("count(passer_by p where not p.rich)").unwrap().unwrap();
    story.until("12h").save_and_resume().until("13h");
    assert_eq!(story.simulation.state().areas["square"].folded["passer_by"], 9);
    assert_eq!(poor(&story).to_string(), "1");
    assert_eq!(poor(story.observe("square")).to_string(), "1");
}

#[test]
fn a_folded_seat_can_be_had() {
    let rules = r#"
        specialist.bench.during = "09:00-10:00"
        role.loafer = { of = "bench", for = "seller", recruit = true, slot = "crate", on_take = ["make 4 coin in actor"] }
        kind.stall.specialists = ["bench"]"#;
    assert_earns(rules, 4);
}

#[test]
fn a_plot_and_the_game_count_what_is_folded() {
    let rules = r#"
        plot.fair.start = "soon"
        plot.fair.transition.open = { from = "soon", to = "on", after = "9h", when = "count(passer_by p where square.has(p)) == 10", then = ["make 3 coin in sam"] }"#;
    assert_earns(rules, 3);
    let count =
        Story::of(square("")).until("1h").simulation.evaluate("count(crate c where square.has(c) and c.coin == 2)");
    assert_eq!(count.unwrap().unwrap().to_string(), "3");
}
