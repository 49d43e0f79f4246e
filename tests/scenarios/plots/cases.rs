//! Instances that events open, and what they keep of those events.

use genius_loci::{Prop, Source};

use super::{PARISHES, tale};
use crate::story::{Story, at_both_levels};

/// The text is the inside of a plot called `tale`, which has no `start`.
pub fn opening(text: &str) -> Source {
    Source::text(&format!("{PARISHES}\n[plot.tale]\n{text}"))
}

pub const CASES: &str = r#"
part.thief = { who = "folk", shared = true }
value = { worth = 0, loot = "nothing", armed = false }
transition.report = { on = "theft", opens = 2, to = "open", bind = { thief = "who", worth = "worth", loot = "what" }, when = "worth > 0" }
transition.confess = { from = "open", to = "solved", on = "confession", bind = { thief = "who", armed = "armed" }, then = ["make worth coins in thief", "emit sentence(what = loot, armed = armed)"] }
transition.forget = { from = "open", to = "cold", after = "1d" }
"#;

fn theft(who: &str, worth: i32) -> String {
    format!("emit theft(who = {who}, worth = {worth}, what = 'no. {worth}')")
}

#[test]
fn each_event_opens_an_instance_with_its_own_cast_and_values_up_to_the_limit() {
    let mut story = Story::of(opening(CASES));
    story.apply(&theft("ada", 3)).apply(&theft("ben", 0)).apply(&theft("wyn", 5)).apply(&theft("xan", 7)).until("1h");
    let open: Vec<_> = story.instances().iter().map(ToString::to_string).collect();
    assert_eq!(
        open[0],
        "tale #1 (thief ada, armed false, loot \"no. 3\", worth 3) is in open; confess on confession; forget in 23h"
    );
    assert_eq!((open.len(), story.tale().turned_away), (2, 1));

    story.save_and_resume().apply("emit confession(who = wyn, armed = true)").until("2h");
    assert_eq!(["ada", "wyn"].map(|thief| story.holds(thief, "coins")), [0, 5]);
    let sentence = story.events.iter().find_map(|event| match &event.kind {
        genius_loci::EventKind::Emitted { what, values, .. } if what == "sentence" => Some(values.clone()),
        _ => None,
    });
    assert_eq!(sentence.unwrap().into_values().collect::<Vec<_>>(), [Prop::Truth(true), Prop::Text("no. 5".into())]);

    story.apply(&theft("xan", 7)).until("3d");
    let tale = story.save_and_resume().tale();
    assert_eq!((tale.instances.len(), tale.ended, tale.places["solved"], tale.places["cold"]), (0, 3, 1, 2));
    assert_eq!((tale.transitions["report"].firings, tale.over), (3, false));
    let numbers: Vec<_> = story.plot_events().map(|(.., event)| event.instance.unwrap()).collect();
    assert_eq!(numbers, [1, 2, 2, 3, 1, 3]);
}

#[test]
fn an_event_that_lacks_a_value_or_has_one_of_another_type_is_passed_over() {
    let mut story = Story::of(opening(CASES));
    story.apply("emit theft(who = ada, what = 'a hen')").apply("emit theft(who = ada, worth = 'much', what = 'a hen')");
    assert_eq!((story.until("1h").instances(), story.tale().turned_away), (vec![], 0));
}

#[test]
fn only_a_shared_part_lets_one_actor_be_in_two_instances() {
    for (shared, open) in [("true", 2), ("false", 1)] {
        let mut story = Story::of(opening(&CASES.replace("shared = true", &format!("shared = {shared}"))));
        assert_eq!(story.apply(&theft("ada", 1)).apply(&theft("ada", 2)).until("1h").instances().len(), open);
    }
}

#[test]
fn with_sites_the_limit_is_each_one_s_and_the_game_s_event_happens_where_its_things_are() {
    let mut story = Story::of(opening(&format!("each = \"church\"\n{CASES}")));
    ["ada", "ben", "cal", "wyn"].into_iter().for_each(|thief| _ = story.apply(&theft(thief, 1)));
    assert_eq!(story.until("1h").firings_by_site(), ["0s report chapel", "0s report chapel", "0s report minster"]);
    assert!(story.tale().turned_away == 1 && story.is_local("chapel"));
}

#[test]
fn a_site_hears_its_own_settlement_or_area_or_the_events_that_name_it() {
    for (each, key, sites) in [
        ("house", "", vec!["east", "west"]),
        ("house", ", in = \"site\"", vec![]),
        ("church", ", in = \"site\"", vec!["chapel", "minster"]),
        ("church", ", in = \"minster\"", vec!["chapel", "minster"]),
        ("folk", ", bind = { site = \"actor\" }", vec!["cal", "yul"]),
        ("bell", ", bind = { site = \"bell\" }", vec!["great_bell", "small_bell"]),
    ] {
        let plot =
            format!("each = \"{each}\"\ntransition.hear = {{ from = \"first\", to = \"first\", on = \"peal\"{key} }}");
        at_both_levels(tale(&plot), |story| {
            let fired = story.until("21h").firings_by_site();
            let mut heard: Vec<_> = fired.iter().map(|firing| firing.rsplit(' ').next().unwrap()).collect();
            let peals = |sexton: &str| story.deeds_of(sexton).iter().filter(|deed| deed.starts_with("ring")).count();
            let wanted = if key.contains("minster") { 2 * peals("yul") } else { peals("cal") + peals("yul") };
            assert_eq!(heard.len(), wanted * sites.len() / 2, "{plot}");
            heard.sort_unstable();
            heard.dedup();
            assert_eq!(heard, sites, "{plot}");
        });
    }
}

#[test]
fn a_transition_with_an_after_opens_instances_while_there_is_room() {
    let mut story = Story::of(opening(
        r#"transition.offer = { opens = 2, after = "1h", to = "offered" }
        transition.lapse = { from = "offered", after = "210m" }"#,
    ));
    assert_eq!(
        story.until("6h").firings(),
        ["1h offer", "2h offer", "4h30m lapse", "4h30m offer", "5h30m lapse", "5h30m offer"]
    );
}

#[test]
fn a_case_follows_its_cast_over_the_border_and_its_family_comes_back() {
    let mut story = Story::of(opening(&format!("each = \"church\"\n{CASES}")));
    story.until("9h").apply(&theft("ada", 4)).until("10h").apply("ada.home = west").until("15h");
    assert!(story.holder("ada") == "west" && !story.is_local("chapel"));
    story.apply(&theft("ben", 1)).apply("emit confession(who = ada, armed = false, at = chapel)").until("16h1s");
    assert!(story.holds("ada", "coins") == 4 && story.is_local("chapel"));
    assert_eq!(story.tale().cast["thief"], ["ben"]);
}

#[test]
fn an_instance_that_fails_takes_no_other_with_it() {
    let mut story = Story::of(opening(&format!("each = \"church\"\n{CASES}")));
    story.apply(&theft("ada", 1)).apply(&theft("ben", 1)).until("1h").apply("remove ada").until("2h");
    assert_eq!(story.plot_failures(), ["1h plot failed: ada (thief) has been removed"]);
    let tale = story.tale();
    assert_eq!((tale.places["failed"], tale.places["open"], tale.ended), (1, 1, 1));
}

#[test]
fn instances_that_open_each_other_without_end_are_stopped_and_the_world_goes_on() {
    for each in ["", "each = \"church\""] {
        let echo = "transition.echo = { on = \"shout\", opens = 50, then = [\"emit shout\", \"emit shout\"] }";
        let mut story = Story::of(opening(&format!("{each}\n{echo}")));
        story.apply("emit shout").until("10h");
        assert!(story.plot_failures()[0].contains("go round in no time") && story.instances().is_empty());
        assert!(story.number("small_bell", "rung") > 0.0);
    }
}
