//! Plots keep to one history, and outlast saves and patches.

use std::time::Duration;

use genius_loci::{Detail, Filter, Simulation, Source, Topic};

use super::cases::{CASES, opening};
use super::{PARISHES, tale};
use crate::story::{NOTHING, Story, load, span};

/// It waits in every way that there is, in both parishes, and goes round for ever.
const RESTLESS: &str = r#"
part = { ringer = "sexton", pilgrims = { who = "folk where not pilgrims.is(sexton)", count = [1, 3] } }
transition.fork = { from = "first", to = ["east", "anywhere", "road", "hungry", "curved", "counting"] }
transition.east = { from = "east", to = "east", on = "peal", in = "chapel", then = ["make 1 coins in ben"] }
transition.anywhere = { from = "anywhere", to = "paid", on = "peal", bind = { ringer = "actor" }, then = ["make 1 coins in ringer"] }
transition.paid = { from = "paid", to = "anywhere", after = "1s-2h", release = "ringer" }
transition.road = { from = "road", to = "home", else = "home", cast = "pilgrims", at = "minster", lasts = "7m", pin = "minster" }
transition.home = { from = "home", to = "road", after = "3h-4h", release = "pilgrims", unpin = "minster" }
transition.hungry = { from = "hungry", to = "hungry", when = "ada.hunger > 7.77", then = ["ada.hunger = 0"] }
transition.curved = { from = "curved", to = "curved", when = "xan.hunger * xan.tiredness > 99", then = ["xan.hunger = 0"] }
transition.counting = { from = "counting", to = "counting", after = "13m", when = "exists(folk one where minster.has(one) and one.age < 30)", then = ["great_bell.rung += 1"] }
"#;

/// The same for each of the folk, who go to and fro between the parishes and take their instances with them.
const RESTLESS_EACH: &str = r#"
each = "folk where site.hunger < 90"
part = { ringer = { who = "sexton", shared = true }, guest = "folk where guest != site" }
transition.fork = { from = "first", to = ["settled", "hungry", "counting", "hosting"] }
transition.go_west = { from = "settled", to = "away", after = "5h-15h", then = ["site.home = west"] }
transition.go_east = { from = "away", to = "resting", after = "3h-9h", then = ["site.home = east"] }
transition.rest = { from = "resting", to = "settled", after = "9h-12h" }
transition.hungry = { from = "hungry", to = "hungry", when = "site.hunger > 27.77", then = ["site.hunger = 0"] }
transition.counting = { from = "counting", to = "counting", after = "47m", when = "exists(folk one where site.home.has(one) and one.age < 30)", then = ["make 1 coins in site"] }
transition.hosting = { from = "hosting", to = "hosting", else = "hosting", after = "7h-9h", cast = "guest", at = "site", within = "2h", release = "guest" }
transition.peal = { on = "peal", opens = 2, bind = { ringer = "actor" }, to = "owing" }
transition.tip = { from = "owing", after = "1s-3h", then = ["make 1 coins in ringer", "emit tipped(by = site)"] }
transition.thank = { on = "tipped", bind = { site = "by" }, opens = 9 }
"#;

#[test]
fn threads_slices_budgets_skips_saves_and_listening_change_nothing() {
    assert_one_history(RESTLESS);
}

#[test]
fn nor_do_they_for_instances_that_pass_between_the_shards_and_the_realm() {
    assert_one_history(RESTLESS_EACH);
    let each_bell = "each = \"bell\"\ntransition.mute = { from = \"first\", to = \"first\", when = \"site.rung > 2\", then = [\"site.rung = 0\"] }";
    assert_one_history(each_bell);
}

fn assert_one_history(plot: &str) {
    let (world, end) = (load(tale(plot)), span("2d"));
    for detail in [Detail::Auto, Detail::Full] {
        let fresh = || {
            let mut story = Story::in_world(&world, 3);
            story.detail(detail);
            story
        };
        let mut whole = fresh();
        whole.advance(end);
        assert!(whole.tale().transitions.values().all(|transition| transition.firings > 0), "{:?}", whole.tale());

        for slice in ["1s", "7919ms", "1h"].map(span) {
            let mut sliced = fresh();
            while sliced.simulation.now() < end {
                sliced.simulation.advance(slice.min(end - sliced.simulation.now())).unwrap();
            }
            assert_eq!(sliced.advance(Duration::ZERO).hash(), whole.hash(), "in slices of {slice:?}");
            assert!(sliced.events == whole.events, "in slices of {slice:?}");
        }

        let mut saved = fresh();
        (0..96).for_each(|_| _ = saved.advance(span("29m59s500ms")).save_and_resume());
        assert_eq!(saved.until("2d").hash(), whole.hash(), "with saves");

        let mut budgeted = fresh().simulation;
        while budgeted.now() < end {
            budgeted.advance_within(end - budgeted.now(), Duration::ZERO).unwrap();
        }
        assert_eq!(budgeted.hash(), whole.hash(), "under a budget");

        let mut trailing = fresh().simulation;
        trailing.allow_trailing(span("1d"));
        (0..576).for_each(|_| trailing.advance(span("5m")).unwrap());
        assert_eq!(trailing.hash(), whole.hash(), "trailing");

        for filter in [Filter::topics([Topic::Fired]), Filter::topics([Topic::Did]).about("yul")] {
            let mut skipping = fresh().simulation;
            skipping.record_events(false);
            skipping.set_threads(2).unwrap();
            while skipping.skip(end - skipping.now(), &filter).unwrap().is_some() {}
            assert_eq!(skipping.hash(), whole.hash(), "skipping to {filter:?}");
        }
    }
}

const MEETING: &str = r#"
part = { near = { who = "ada", essential = true }, far = "wyn" }
transition.fork = { from = "first", to = ["asked", "waiting"], after = "9h", pin = "chapel" }
transition.meet = { from = "asked", to = "met", cast = ["near", "far"], at = "chapel" }
transition.wait = { from = ["waiting", "met"], to = "last", after = "1h" }
"#;

/// Patches the world while wyn is on the road to the scene. It comes with the report's lines about plots.
fn patched(source: Source) -> (Story, Vec<String>) {
    let mut story = Story::of(tale(MEETING));
    story.until("10h").simulation.change_world(&load(source)).unwrap();
    let report = story.simulation.migration().to_string();
    (story, report.lines().filter(|line| line.contains("plot")).map(String::from).collect())
}

#[test]
fn a_scene_goes_on_under_a_patch_that_adds_to_its_plot_or_renames_it() {
    let added = format!("{MEETING}\ntransition.added = {{ from = \"last\", to = \"after_all\" }}");
    let (mut story, report) = patched(tale(&added));
    assert_eq!((story.until("14h").tokens(), report), (vec!["after_all".into()], vec![]));

    let renamed =
        format!("{PARISHES}\n[[renamed]]\nplot = \"tale\"\nto = \"saga\"\n[plot.saga]\nstart = \"first\"{MEETING}");
    let (mut story, report) = patched(Source::text(&renamed));
    assert_eq!(story.until("14h").firings_in("saga").iter().map(|one| one.1).collect::<Vec<_>>(), ["meet", "wait"]);
    assert!(report.len() == 1 && report[0].contains("saga"), "{report:?}");
}

#[test]
fn a_plot_that_loses_what_it_relies_on_to_a_patch_fails() {
    for (old, new, lost) in [
        ("waiting", "biding", "the place `waiting`"),
        ("transition.meet", "transition.greet", "the scene `meet` as it was called"),
        ("near", "close", "the scene `meet` as it was called"),
    ] {
        let (mut story, report) = patched(tale(&MEETING.replace(old, new)));
        assert!(report.len() == 1 && report[0].contains(lost), "{report:?}");
        let failures = story.save_and_resume().until("14h").plot_failures();
        assert_eq!(failures.last().unwrap(), &format!("10h plot failed: a patch has taken away {lost}"));
        story.assert_all_are_released();
    }
}

#[test]
fn a_plot_that_is_patched_away_lets_everyone_go_and_a_new_one_starts_then() {
    let other = "[plot.other]\nstart = \"first\"\ntransition.tick = { from = \"first\", after = \"1h\" }";
    let (mut story, report) = patched(Source::text(&format!("{PARISHES}\n{other}")));
    assert_eq!(report.len(), 2, "{report:?}");
    assert_eq!(story.until("16h").firings_in("other"), [(span("11h"), "tick")]);
    assert_eq!(story.plot_failures(), NOTHING);
    story.assert_all_are_released();
}

#[test]
fn under_a_patch_instances_go_on_new_sites_get_one_and_lost_sites_let_all_go() {
    let plot = format!("each = \"sexton\"\n{}", CASES.replace("shared = true", "essential = true"));
    let mut story = Story::of(opening(&plot));
    story.apply("emit theft(who = ada, worth = 3, what = 'a hen')").until("1h");
    story.simulation.change_world(&load(opening(&plot.replace("\"sexton\"", "\"folk\"").replace("1d", "2d")))).unwrap();
    story.apply("emit theft(who = wyn, worth = 1, what = 'an egg')").until("30h").save_and_resume();
    let cases: Vec<_> =
        story.instances().iter().map(|it| format!("{} {}", it.site.as_ref().unwrap(), it.values["loot"])).collect();
    assert_eq!(cases, ["cal \"a hen\"", "wyn \"an egg\""]);
    assert!(story.is_local("cal"));

    story.simulation.change_world(&load(opening(&plot.replace("\"sexton\"", "\"bell\"")))).unwrap();
    assert!(story.simulation.migration().to_string().contains("it no longer runs where 8 of its instances did"));
    assert_eq!(story.until("31h").instances(), []);
    story.assert_all_are_released();
}

#[test]
fn a_world_with_no_plot_shows_none() {
    let simulation = Simulation::new(&load(Source::text(PARISHES)), 1);
    assert!(simulation.plots().is_empty());
    assert!(serde_json::to_value(simulation.state()).unwrap().get("plots").is_none());
}
