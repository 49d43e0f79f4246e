//! A write abroad travels as a letter, and none is lost. Goods and things do not travel so.

use genius_loci::{Command, Source};

use super::{march, warnings};
use crate::story::*;

const VOTERS: &str = "bob = { kind = 'clerk', in = 'west', goals = ['act'] }\n\
                      cid = { kind = 'clerk', in = 'north', goals = ['act'] }";

fn ballot() -> Source {
    march(&[], &["march.votes += 1", "treasury.tally -= 2"], VOTERS)
}

#[test]
fn three_villages_that_each_add_one_have_added_three() {
    at_both_levels(ballot(), |story| {
        assert_eq!(story.until("2h30m").save_and_resume().value("march.votes"), "0");
        assert_eq!([story.until("3h1s").value("march.votes"), story.value("treasury.tally")], ["3", "-6"]);
    });
}

#[test]
fn letters_under_way_outlast_a_patch() {
    for setting in ["area.south={}", "world.min_crossing='2h'"] {
        let mut story = Story::of(ballot());
        story.until("2h30m").go_on_in(ballot().set(setting).set("goal.act.when=false")).save_and_resume();
        assert_eq!(story.until("5h").value("march.votes"), "3");
    }
}

#[test]
fn the_later_of_two_writes_stands() {
    let more = "bob = { kind = 'clerk', in = 'west', goals = ['work'] }";
    let source = march(&["decree.motto = 'late'"], &["decree.motto = 'early'"], more)
        .set("goal.work.during='02:20-03:00'")
        .set("thing.king.goals=['idle']");
    at_both_levels(source, |story| assert_eq!(story.until("4h").prop("decree", "motto"), "\"late\""));
}

#[test]
fn a_command_comes_after_the_letters_that_are_under_way() {
    for (command, wanted) in
        [("march.votes += 10", "13"), ("march.votes = march.votes * 2", "6"), ("march.votes = 0", "0")]
    {
        assert_eq!(Story::of(ballot()).until("2h30m").apply(command).until("4h").value("march.votes"), wanted);
    }
    Story::of(ballot()).until("2h30m").refuses(Command::effect("march.votes += 1 / 0"), "divides by zero");
}

#[test]
fn the_writer_sees_its_own_writes_at_once() {
    for owner in ["march.votes", "decree.price"] {
        let source = march(&[], &[&format!("{owner} += 1")], "")
            .set("interaction.act.takes='1m'")
            .set(&format!("interaction.act.when='{owner} < 5'"))
            .set(&format!("goal.act={{ want = '{owner} >= 5' }}"));
        at_both_levels(source, |story| {
            assert_eq!(story.until("2m30s").save_and_resume().until("3h").value(owner), "5");
            assert_eq!(story.failures(), NOTHING);
        });
    }
}

#[test]
fn an_area_around_several_settlements_suffers_interactions_in_each() {
    let source =
        march(&[], &["target.votes += 1"], VOTERS).set("kind.realm.suffers=['act']").set("goal.act.do='act(march)'");
    let source = source.set("kind.desk.props.votes=0");
    at_both_levels(source, |story| assert_eq!(story.until("4h").value("march.votes"), "3"));
}

#[test]
fn a_letter_finds_one_who_is_on_a_road_or_has_moved_on() {
    // The king is on his way to the west when Ann writes, or sets out soon after, or is there already.
    for leaves in ["02:05", "02:30", "00:10"] {
        let source = march(&[], &["actor.patron.bounty += 40"], "")
            .set(&format!("goal.work={{ during = '{leaves}-09:00', do = 'work(west_desk)' }}"));
        at_both_levels(source, |story| {
            story.until("2h45m").save_and_resume().until("5h");
            assert_eq!((story.holder("king"), story.number("king", "bounty")), ("west".into(), 40.0));
        });
    }
}

#[test]
fn a_spawned_thief_who_has_left_town_gets_his_bounty() {
    let more = "cup = { kind = 'item', in = 'east', props.owner = 'ann' }\n[notable.theft]";
    let source = march(&[], &["actor.recalls(theft.doer).bounty += 40"], more)
        .set("kind.hero={ is = 'player', props.bounty = 0 }");
    at_both_levels(source, |story| {
        story.script("0s spawn hero in east\n1m request east/spawned-1 steal cup\n5m teleport east/spawned-1 to west");
        assert_eq!(story.until("1h").save_and_resume().until("4h").number("east/spawned-1", "bounty"), 40.0);
    });
}

#[test]
fn a_letter_unfolds_its_thing_and_one_to_the_removed_fails() {
    let source = march(&[], &["actor.patron.polish += 1"], "pebble = { kind = 'pebble', in = 'west', count = 2 }")
        .set("kind.pebble={ folds = true, props.polish = 0 }")
        .set("thing.ann.props.patron='pebble-1'");
    assert_eq!(Story::of(source).until("4h").number("pebble-1", "polish"), 1.0);
    at_both_levels(march(&["remove decree"], &["decree.price += 1"], ""), |story| {
        assert_eq!(story.until("3h").causes_of_failure()[0], "cannot act: decree has been removed");
    });
}

#[test]
fn goods_and_things_do_not_cross_by_an_effect() {
    let (ann, treasury) = ("ann is in the settlement east", "treasury is in the settlement keep");
    for (effect, parts) in [
        ("move 1 coins from actor to treasury", [ann, treasury]),
        ("move 1 coins from treasury to actor", [treasury, ann]),
        ("make 1 coins in treasury", [treasury, "this is in the settlement east"]),
        ("move actor to west", [ann, "west is in the settlement west"]),
        ("remove treasury", [treasury, "this is in the settlement east"]),
        ("bequeath treasury to actor", [treasury, ann]),
    ] {
        let source = || march(&[], &[effect, "target.noted = 1"], "");
        let warned = warnings(&load(source()));
        assert!(warned.len() == 1 && warned[0].contains("`act`"), "{effect}: {warned:?}");
        at_both_levels(source(), |story| {
            let cause = story.until("3h").causes_of_failure().remove(0);
            assert!(cause.contains(&parts.join(", and ")), "{cause}");
            assert_eq!((story.holds("ann", "coins"), story.number("east_desk", "noted")), (50, 0.0));
        });
    }
}

#[test]
fn the_failure_says_where_a_traveller_has_got_to() {
    for (leaves, place) in [("01:30", "on a road"), ("00:10", "in the settlement west")] {
        let source = march(&[], &["move 1 coins from actor to actor.patron"], "")
            .set(&format!("goal.work={{ during = '{leaves}-09:00', do = 'work(west_desk)' }}"));
        assert_eq!(warnings(&load(source.clone())), NOTHING);
        let cause = Story::of(source).until("3h").causes_of_failure().remove(0);
        assert!(cause.contains(&format!("king is {place}")), "{cause}");
    }
}

#[test]
fn there_is_no_warning_where_the_deed_is_done_on_the_spot() {
    let source = march(&[], &["move 1 coins from actor to treasury"], "").set("goal.act.do='act(keep_desk)'");
    assert_eq!(warnings(&load(source.clone())), NOTHING);
    assert_eq!(Story::of(source.set("goal.act.during='02:00-09:00'")).until("4h").holds("treasury", "coins"), 6);
}

#[test]
fn the_warning_covers_each_instance_and_a_role() {
    let paying = ["move 1 coins from actor to treasury"];
    let dealt = march(&[], &paying, "").set("thing.ann.count=2").set("thing.ann.in=['keep', 'east']");
    assert!(warnings(&load(dealt))[0].contains("east_desk is in the settlement east"));
    let role =
        format!("[specialist.levy]\n[role.payer]\nof = 'levy'\nfor = 'person'\nrecruit = true\non_take = {paying:?}");
    assert!(warnings(&load(march(&[], &[], &role).set("kind.desk.specialists=['levy']")))[0].contains("`payer`"));
}

#[test]
fn the_manuals_march_pays_the_tax_that_the_game_sets() {
    let page = include_str!("../../../docs/borders.md");
    let world = page.split("```toml").nth(1).unwrap().split("```").next().unwrap();
    at_both_levels(Source::text(world), |story| {
        assert_eq!(story.until("1m").apply("march.tax = 10").until("10h1s").value("march.payers"), "2");
        assert_eq!([story.holds("box-1", "coins"), story.holds("box-2", "coins")], [10, 10]);
    });
}

#[test]
fn talk_with_one_who_is_abroad_passes_nothing_and_stops_nothing() {
    let mut story = Story::of(march(&["emit oath"], &["talk actor with king", "target.noted = 1"], "[notable.oath]"));
    assert_eq!([story.until("4h").value("east_desk.noted"), story.value("ann.knows(oath)")], ["1", "false"]);
}

#[test]
fn an_area_around_several_settlements_can_be_a_participant() {
    let source = march(&[], &["land.votes += land.tax"], VOTERS).set("interaction.act.with.land='march'");
    at_both_levels(source, |story| assert_eq!(story.until("4h").value("march.votes"), "3"));
}

#[test]
fn commands_to_settlements_that_a_budget_has_left_behind_change_no_history() {
    let act = ["actor.patron.bounty += 1", "march.votes += count(desk each where keep.has(king))"];
    let world = load(
        march(&[], &act, VOTERS)
            .set("interaction.act.takes='7s'")
            .set("goal.act={}")
            .set("activity.toil={ serves = 'act', repeat = true, steps = ['do act(any desk)'] }")
            .set("kind.clerk.props.patron={ ref = 'any', start = 'king' }"),
    );
    let [mut calm, mut hurried] = [1, 2].map(|_| Story::in_world(&world, 1).simulation);
    for command in ["teleport king to west", "spawn clerk in north", "teleport king to keep", "do king.bounty += 9"] {
        let end = calm.now() + span("25m");
        calm.advance(span("25m")).unwrap();
        while hurried.now() < end {
            hurried.advance_within(end - hurried.now(), span("0s")).unwrap();
        }
        [&mut calm, &mut hurried].into_iter().for_each(|it| _ = it.submit(command.parse().unwrap()).unwrap());
        assert_eq!(calm.hash(), hurried.hash(), "{command}");
    }
    // Three have each added 1 every seven seconds.
    let bounty = calm.evaluate("king.bounty").unwrap().unwrap().to_string();
    assert_eq!(bounty, (3 * (6000 / 7) + 9).to_string());
}
