//! Plots that run once for each of a kind.

use genius_loci::{Command, Filter, PlotInstance, Simulation, Source, Topic, format_duration};

use super::tale;
use crate::story::{NOTHING, Story, at_both_levels, load, span, valley};
use crate::valley_files::valley_files;

impl Story {
    pub(super) fn instances(&self) -> Vec<PlotInstance> {
        self.tale().instances
    }

    fn sites(&self) -> Vec<String> {
        self.instances().into_iter().filter_map(|instance| instance.site).collect()
    }

    /// As `"1h30m greet ada"`.
    pub(super) fn firings_by_site(&self) -> Vec<String> {
        let fired = self.plot_events().filter(|(_, what, event)| *what == "fired" && event.plot == "tale");
        let name = |event: &genius_loci::PlotEvent| event.transition.clone().unwrap();
        fired.map(|(time, _, it)| format!("{} {} {}", format_duration(time), name(it), it.cast["site"][0])).collect()
    }

    /// Whether a settlement's thread runs each instance at a site.
    pub(super) fn is_local(&self, site: &str) -> bool {
        let here: Vec<_> = self.instances().into_iter().filter(|it| it.site.as_deref() == Some(site)).collect();
        assert!(!here.is_empty(), "nothing runs at {site}");
        here.iter().all(|instance| instance.runs_in.is_some())
    }

    #[track_caller]
    fn spawned(&mut self, kind: &str, place: &str) -> String {
        let spawned = self.simulation.submit(Command::spawn(kind, place)).unwrap();
        self.simulation.name_of(spawned.unwrap()).unwrap()
    }
}

const WAGES: &str = r#"
each = "folk"
transition.pay = { from = "first", to = "first", after = "5h", then = ["make 1 coins in site"] }
"#;

#[test]
fn a_plot_of_one_transition_is_a_process_at_each_site() {
    at_both_levels(tale(WAGES), |story| {
        story.until("21h");
        assert_eq!(story.sites(), ["ada", "ben", "cal", "wyn", "xan", "yul"]);
        assert!(story.sites().iter().all(|site| story.holds(site, "coins") == 4 && story.is_local(site)));
        assert_eq!((story.tale().places["first"], story.tale().transitions["pay"].firings), (6, 24));
    });
}

#[test]
fn each_site_has_dice_of_its_own() {
    let mut story = Story::of(tale("each = \"folk\"\ntransition.wake = { from = \"first\", after = \"1h-9h\" }"));
    let mut times: Vec<_> = story.until("10h").firings_in("tale").into_iter().map(|(time, _)| time).collect();
    times.dedup();
    assert_eq!(times.len(), 6);
}

#[test]
fn what_is_spawned_or_becomes_the_kind_gets_an_instance_and_what_ceases_to_be_it_loses_one() {
    let mut story = Story::of(tale(WAGES));
    let newcomer = story.until("1h").spawned("folk", "west");
    story.save_and_resume().apply("become ben corpse").apply("become cal folk").until("2h");
    assert_eq!(story.sites(), ["ada", "cal", "wyn", "xan", "yul", &newcomer]);
    story.apply("become ben folk").until("7h1s");
    let late: Vec<_> = story.firings_by_site().into_iter().filter(|firing| !firing.starts_with("5h")).collect();
    assert_eq!(late, [format!("6h pay {newcomer}"), "7h pay ben".into()]);
    assert_eq!((story.holds("cal", "coins"), story.tale().ended), (1, 1));
}

#[test]
fn a_new_site_s_instance_acts_at_once_whether_or_not_the_world_is_saved_first() {
    for saves in [false, true] {
        let mut story = Story::of(tale("each = \"corpse\"\ntransition.lie = { from = \"first\" }"));
        let body = story.until("1h").spawned("corpse", "east");
        saves.then(|| story.save_and_resume());
        assert_eq!(story.until("2h").firings_by_site(), [format!("1h lie {body}")]);
    }
}

#[test]
fn a_filter_starts_and_ends_an_instance_as_it_comes_to_hold_and_ceases_to() {
    let mut story = Story::of(tale(
        r#"each = "bell where site.rung >= 3"
        transition.crack = { from = "first", to = "cracked", after = "10m" }"#,
    ));
    assert_eq!(story.until("9h").sites(), NOTHING);
    assert_eq!(story.until("13h").sites(), ["small_bell", "great_bell"]);
    let third = story.done().filter(|deed| deed.actor == "cal" && deed.what == "ring").nth(2).unwrap().at;
    let cracked = story.plot_events().find(|(.., event)| event.cast["site"] == ["small_bell"]).unwrap().0;
    assert_eq!(cracked.as_secs(), third.as_secs() + 1 + 600);
    assert_eq!(story.apply("small_bell.rung = 0").until("13h1s").sites(), ["great_bell"]);
    story.until("18h");
    assert_eq!((story.tale().places["cracked"], story.tale().ended, story.sites().len()), (3, 1, 2));
}

const VIGIL: &str = r#"
each = "bell"
part.mourner = { who = "folk where mourner.age > 50", essential = true }
transition.fork = { from = "first", to = ["asked", "late"], after = "9h", cast = "mourner", then = ["post keep_vigil to mourner"] }
transition.meet = { from = "late", to = "met", cast = "mourner", at = "site", during = "20:00-21:00" }
"#;

#[test]
fn an_instance_whose_site_is_removed_gives_back_all_that_it_holds() {
    for pin in ["", ", pin = \"site\""] {
        let mut story = Story::of(tale(&VIGIL.replace("after = \"9h\"", &format!("after = \"9h\"{pin}"))));
        story.until("10h");
        assert_eq!(story.tale().cast["mourner"], ["ben", "xan"]);
        assert_eq!((story.is_local("small_bell"), story.simulation.pins().len()), (pin.is_empty(), pin.len().min(2)));
        story.apply("remove small_bell").apply("remove great_bell").until("10h2s");
        assert_eq!(story.plot_failures(), ["10h scene failed: its site is gone"; 2]);
        assert_eq!((story.instances(), story.tale().ended, story.tale().failure), (vec![], 2, None));
        story.assert_all_are_released();
    }
}

#[test]
fn instances_that_have_ended_leave_nothing_in_a_save_but_their_counts() {
    let fleeting = r#"each = "corpse"
        transition.rot = { from = "first", to = "gone", after = "1s", then = ["remove site"] }"#;
    let mut story = Story::of(tale(fleeting));
    let sizes = [(200, "1d1h"), (1000, "2d1h")].map(|(bodies, until)| {
        for _ in 0..bodies {
            story.spawned("corpse", "island");
            story.simulation.advance(span("2s")).unwrap();
        }
        story.until(until).simulation.to_bytes().len()
    });
    let tale = story.tale();
    assert_eq!((tale.ended, tale.places["gone"], tale.instances.len()), (1200, 1200, 0));
    assert!(sizes[1] < sizes[0] + 200, "{sizes:?}");
}

#[test]
fn an_instance_goes_with_a_site_that_travels() {
    let plot = r#"each = "folk"
        transition.pay = { from = "first", to = "first", after = "25m", then = ["make 1 coins in site"] }"#;
    at_both_levels(tale(plot), |story| {
        story.until("9h").apply("ada.home = west");
        while story.arrivals("ada").is_empty() {
            assert_eq!(story.advance(span("10m")).sites().len(), 6);
        }
        assert!(!story.is_local("ada"));
        story.until("17h1s");
        let settlements: Vec<_> = story.instances().into_iter().map(|it| (it.site.unwrap(), it.runs_in)).collect();
        let runs_in = |site: &str| settlements.iter().find(|it| it.0 == site).unwrap().1.clone().unwrap();
        assert!(runs_in("ada") == runs_in("wyn") && runs_in("ada") != runs_in("ben"));
        // She has waited for one round of news, at most.
        assert!((38..=40).contains(&story.holds("ada", "coins")) && story.holds("ben", "coins") == 40);
    });
}

#[test]
fn a_site_that_is_teleported_or_dies_on_the_road_has_one_instance_and_then_none() {
    let mut story = Story::of(tale(WAGES));
    story.until("4h59m").submit(Command::teleport("ada", "west"));
    assert_eq!((story.until("5h1s").holds("ada", "coins"), story.sites().len()), (1, 6));
    story.until("9h").apply("ben.home = west").until("11h");
    assert!(story.thing("ben").bound_for.is_some());
    story.apply("remove ben").until("12h1s");
    assert_eq!((story.sites().len(), story.tale().ended), (5, 1));
}

#[test]
fn a_step_that_reaches_abroad_by_a_ref_waits_for_the_next_round_and_one_that_names_the_place_does_not() {
    let tithe = |to: &str| {
        let effects = format!("[\"make 1 coins in site\", \"make 1 coins in {to}\"]");
        let mut story = Story::of(tale(&format!(
            "each = \"sexton\"\ntransition.pay = {{ from = \"first\", after = \"70m\", then = {effects} }}"
        )));
        story.apply("cal.bell = great_bell").until("3h1s");
        assert!(story.is_local("cal") && story.holds("great_bell", "coins") == 2);
        story.firings_by_site()
    };
    assert_eq!(tithe("site.bell"), ["1h10m pay yul", "2h pay cal"]);
    assert_eq!(tithe("great_bell"), ["1h10m pay cal", "1h10m pay yul"]);
}

#[test]
fn a_condition_that_reads_abroad_reads_the_truth() {
    let mut story =
        Story::of(tale("each = \"sexton\"\ntransition.hear = { from = \"first\", when = \"site.bell.rung > 0\" }"));
    story.apply("cal.bell = great_bell").until("3h");
    assert!(!story.is_local("cal") && story.is_local("yul"));
    assert_eq!(story.apply("great_bell.rung = 1").until("4h1s").firings_by_site(), ["3h hear cal", "3h hear yul"]);
    assert!(story.is_local("cal"));
}

#[test]
fn an_actor_plays_one_part_whichever_stage_casts_it() {
    let local = r#"each = "church"
        part.elder = "folk where elder.age > 50"
        transition.choose = { from = "first", to = "chosen", else = "nobody", after = "AT", cast = "elder" }
        transition.keep = { from = "chosen", after = "9d" }
        [plot.other]
        start = "first"
        part.elder = "ben"
        transition.choose = { from = "first", to = "chosen", else = "nobody", after = "2h", cast = "elder" }
        transition.keep = { from = "chosen", after = "9d" }"#;
    for (at, own, others) in [("1h", vec!["ben", "xan"], 0), ("3h", vec!["xan"], 1)] {
        let mut story = Story::of(tale(&local.replace("AT", at)));
        story.until("150m").save_and_resume().until("4h");
        assert_eq!(story.tale().cast["elder"], own);
        assert_eq!(story.simulation.plots()["other"].places["chosen"], others);
    }
}

#[test]
fn a_scene_is_cast_and_played_in_its_own_settlement() {
    let plot = r#"each = "church"
        part.flock = { who = "folk", count = [1, 6] }
        transition.mass = { from = "first", to = "said", cast = "flock", at = "site", during = "10:00-11:00", lasts = "30m" }"#;
    at_both_levels(tale(plot), |story| {
        story.until("10h20m");
        assert_eq!(
            ["ada", "cal", "wyn", "yul"].map(|one| story.holder(one)),
            ["chapel", "chapel", "minster", "minster"]
        );
        assert!(story.is_local("chapel") && story.is_local("minster"));
        story.until("12h").assert_all_are_released();
        assert_eq!((story.tale().places["said"], story.plot_failures()), (2, vec![]));
    });
}

#[test]
fn an_actor_that_is_the_site_can_be_cast_for_a_scene_and_given_a_role() {
    let mut story = Story::of(tale(
        r#"each = "sexton where site == yul"
        transition.lesson = { from = "first", to = "taught", cast = "site", at = "site.bell", during = "07:00-08:00", join = { site = "singer at minster" } }
        transition.rest = { from = "taught", after = "2h" }"#,
    ));
    assert_eq!(story.until("8h").firings_by_site(), ["7h lesson yul"]);
    assert_eq!((story.holder("yul"), story.thing("yul").roles.len()), ("minster".into(), 1));
    story.save_and_resume().until("10h").assert_all_are_released();
}

const WARRENS: &str = r#"
world.spawn_limit = 3
kind.warren = {}
kind.rabbit.props = { home = { ref = "warren" }, lucky = false }
area.warren = { kind = "warren", count = 40 }
[plot.tale]
each = "warren"
start = "first"
transition.birth = { from = "first", to = "first", when = "clock.day > 1", then = ["spawn rabbit in site as kit", "kit.home = site", "if chance(0.5) then kit.lucky = true"] }
[plot.age]
each = "rabbit"
start = "alive"
transition.die = { from = "alive", to = "dead", after = "630m", then = ["remove site"] }
"#;

#[test]
fn a_process_that_meets_the_limit_on_spawning_says_so_and_goes_on_when_there_is_room() {
    let mut story = Story::of(Source::text(WARRENS));
    let rabbits = story.until("1d1s").simulation.state().things;
    assert_eq!(rabbits.len(), 120);
    assert!(rabbits.values().all(|it| it.props["home"].to_string() == it.holder.clone().unwrap()));
    let lucky = |nth: u32| {
        rabbits
            .iter()
            .filter(|(name, it)| name.ends_with(&format!("-{nth}")) && it.props["lucky"].to_string() == "true")
            .map(|(_, it)| &it.holder)
            .collect::<Vec<_>>()
    };
    assert!((10..30).contains(&lucky(1).len()) && lucky(1) != lucky(2));
    let refusal = story.plot_events().find(|(_, what, _)| *what == "scene failed").unwrap().2;
    assert!(
        refusal.transition.as_deref() == Some("birth") && refusal.why.as_ref().unwrap().contains("`world.spawn_limit`")
    );

    story.until("1d30m").save_and_resume().until("1d11h1s");
    assert_eq!((story.things().len(), story.simulation.plots()["age"].places["dead"]), (120, 120));
    assert_eq!(story.tale().transitions["birth"].firings, 240);
}

const LAND: &str = r#"
world.use = ["standard"]
goods.grain = {}
kind.realm.props = { raining = false, harvests = 0 }
kind.field = {}
area.march = { kind = "realm" }
area.field = { kind = "field", in = "march", count = 3 }
path = [{ from = "field-1", to = "field-2", takes = "30m" }]
[plot.weather]
each = "realm"
start = "dry"
transition.rain = { from = "dry", after = "100m", then = ["site.raining = true", "emit thunder"] }
[plot.tale]
each = "field"
start = ["first", "listening"]
transition.grow = { from = "first", when = "march.raining", then = ["make 1 grain in site", "march.harvests += 1"] }
transition.start = { from = "listening", on = "thunder" }
"#;

#[test]
fn instances_read_hear_and_add_to_the_land_that_they_are_in_without_leaving_their_shards() {
    let mut story = Story::of(Source::text(LAND));
    story.until("99m");
    assert!(story.sites().iter().all(|site| story.is_local(site)));
    let fired = story.until("2h1s").firings_by_site();
    assert!(fired.len() == 6 && fired.iter().all(|firing| firing.starts_with("1h40m ")), "{fired:?}");
    assert_eq!(story.simulation.evaluate("march.harvests").unwrap().unwrap().to_string(), "3");
}

const ALMS: &str = r#"
[plot.tale]
each = "green"
start = "first"
transition.alms = { from = "first", to = "first", after = "3d7h", then = ["make 1 water in shop/counter"] }
"#;

/// The valley's own files, and one more.
fn valley_with(text: &str, villages: usize) -> Source {
    Source::files(valley_files().into_iter().chain([("alms.toml".into(), text.into())]))
        .set(&format!("area.village.count={villages}"))
}

#[test]
fn a_name_is_sought_from_the_site_and_a_dormant_village_wakes_for_its_own_plot() {
    let mut story = Story::of(valley_with(ALMS, 3).set("membrane.dormancy=true"));
    let dormant = story.until("3d6h").summary().dormant;
    assert!(dormant >= 3, "{dormant}");
    story.until("3d7h1s");
    assert_eq!(story.firings_by_site(), [1, 2, 3].map(|nth| format!("3d7h alms village-{nth}/green")));
    assert_eq!([1, 2, 3].map(|nth| story.holds(&format!("village-{nth}/shop/counter"), "water")), [1; 3]);
    assert_eq!(story.summary().dormant, dormant - 3);
    let mut saved = story.twin();
    assert_eq!(saved.until("6d").save_and_resume().until("7d").hash(), story.until("7d").hash());
    assert_eq!(story.tale().transitions["alms"].firings, 6);
}

#[test]
fn a_condition_follows_a_dormant_village_s_stocks_without_waking_it() {
    let first = Story::of(valley(2)).holds("village-2/shop/counter", "bread");
    let plot = format!(
        "[plot.tale]\neach = \"green\"\nstart = \"first\"\ntransition.note = {{ from = \"first\", when = \"shop/counter.bread != {first}\" }}"
    );
    let mut story = Story::of(valley_with(&plot, 2).set("membrane.dormancy=true"));
    let dormant = story.until("1s").summary().dormant;
    assert_eq!(story.until("1d1s").firings_by_site(), ["1d note village-1/green", "1d note village-2/green"]);
    assert_eq!(story.summary().dormant, dormant);
}

#[test]
fn a_skip_stops_at_a_site_s_firing_and_why_tells_of_its_instance() {
    let mut simulation = Simulation::new(&load(tale(WAGES)), 1);
    simulation.advance(span("2h")).unwrap();
    assert!(simulation.why("xan").unwrap().to_string().contains("The plot tale at xan is in first; pay in 3h."));
    assert_eq!(simulation.state_of("west").unwrap().plots["tale"].instances.len(), 3);
    let event = simulation.skip(span("9d"), &Filter::topics([Topic::Fired]).about("xan")).unwrap();
    assert_eq!(event.unwrap().time, span("5h"));
}
