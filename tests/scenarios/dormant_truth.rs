//! A settlement is dormant only while its bake describes it. Each test holds a dormant run against an atomic one.

use genius_loci::{AuditPlan, Detail, EventKind, Measure, Mode, Script, Source, World};

use crate::bakes::baked;
use crate::story::{Story, load, span, valley};

/// Four reapers, who make a grain an hour each.
const FARM: &str = r#"
    world.use = ["standard", "plots"]
    membrane.keep = 0
    goods.grain = {}
    kind.place.props.autumn = { start = true, common = true }
    kind.field = { suffers = ["reap"], props = { crop = 1, left = 5000 } }
    kind.scarecrow = {}
    kind.farmer = { is = "person", performs = ["reap"], goals = ["harvest", "idle"] }
    interaction.reap = { takes = "1h", then = ["make (target.crop) grain in target"] }
    goal.harvest.when = "village.autumn"
    activity.bring_it_in = { serves = "harvest", steps = ["do reap(field)"] }
    area.village.kind = "place"
    thing.field = { kind = "field", in = "village" }
    thing.hand = { kind = "farmer", in = "village", count = 4 }
"#;

#[track_caller]
fn farm(changes: &[(&str, &str)], more: &str) -> World {
    let text = changes.iter().fold(FARM.to_owned(), |text, (from, to)| {
        assert!(text.contains(from), "no `{from}`");
        text.replace(from, to)
    });
    load(baked(&format!("{text}{more}")))
}

fn reaping(effect: &str, more: &str) -> World {
    farm(&[("in target\"]", &format!("in target\", \"{effect}\"]"))], more)
}

/// Atomic, and with dormancy. The effects come in the middle of the third day.
fn both(world: &World, effects: &[&str], until: &str) -> [Story; 2] {
    [Detail::Abstract, Detail::Auto].map(|detail| {
        let mut story = Story::in_world(world, 7);
        if detail == Detail::Abstract {
            story.detail(detail);
        }
        story.until("2d12h");
        effects.iter().for_each(|effect| _ = story.apply(effect));
        story.until(until);
        story
    })
}

/// Returns the run with dormancy.
#[track_caller]
fn assert_true(world: &World, effects: &[&str], until: &str, dormant: usize) -> Story {
    let [awake, story] = both(world, effects, until);
    let (expected, found) = (awake.summary(), story.summary());
    let is_near = |one: u64, other: u64| one.abs_diff(other) as f64 <= 0.03 * one as f64;
    assert!(is_near(expected.goods["grain"].made, found.goods["grain"].made), "{effects:?}\n{expected:?}\n{found:?}");
    assert!(expected.emitted.iter().all(|(what, &times)| is_near(times, found.emitted[what])), "{found:?}");
    assert_eq!((found.actors, found.dormant), (expected.actors, dormant), "{effects:?}");
    story
}

#[track_caller]
fn assert_says(world: &World, words: &str) {
    assert!(world.dormancy_notes().iter().any(|note| note.contains(words)), "{:?}", world.dormancy_notes());
}

#[test]
fn flows_follow_their_living_workers() {
    let world = farm(&[], "");
    let all = ["remove hand-1", "remove hand-2", "remove hand-3", "remove hand-4"];
    for effects in [&all[..0], &all[..1], &all[..3], &all, &["become hand-1 scarecrow", "remove hand-2"]] {
        assert_true(&world, effects, "30d", 1);
    }
}

#[test]
fn what_is_folded_in_a_dormant_village_loses_its_ref_to_what_is_removed_elsewhere() {
    let owned = r#"
        kind.crate = { folds = true, props.owner.ref = "any" }
        kind.idler = { is = "person", folds = true, goals = ["idle"], props.owner.ref = "any" }
        area.island = {}
        thing.idol = { kind = "scarecrow", in = "island" }
        thing.crate = { kind = "crate", in = "village", count = 2, props.owner = "idol" }
        thing.idler = { kind = "idler", in = "village", count = 2, props.owner = "idol" }
    "#;
    let mut story = Story::in_world(&farm(&[], owned), 7);
    story.until("2d12h").apply("remove idol").until("2d13h").save_and_resume().until("2d14h");
    assert!(story.summary().dormant > 0 && story.unfinished().iter().all(|(actor, _)| !actor.starts_with("idler")));
    story.observe("village").until("2d15h");
    assert_eq!(["crate-1", "idler-2"].map(|name| story.prop(name, "owner")), ["none"; 2]);
}

#[test]
fn a_worker_who_is_away_does_not_work_at_home() {
    let world = farm(&[], "area.island = {}");
    assert_true(&world, &["move hand-1 to island", "move hand-2 to island"], "30d", 1);
}

#[test]
fn workers_who_compete_for_their_work_keep_it_awake_once_they_are_fewer() {
    let world = farm(&[("suffers = [\"reap\"]", "suffers = [\"reap\"], slots = 1")], "");
    assert_true(&world, &["remove hand-1", "remove hand-2"], "30d", 0);
}

#[test]
fn dead_bakers_bake_nothing_and_without_a_publican_no_beer_is_drunk() {
    let mut story = Story::of(valley(2).set("membrane.dormancy=true"));
    for effect in
        ["remove village-1/tereza", "remove village-2/tereza", "remove village-1/anna", "remove village-2/anna"]
    {
        story.apply(effect);
    }
    assert_eq!((story.until("6d").ledger("bread").made, story.ledger("beer").used), (0, 0));
}

#[test]
fn what_the_game_changes_keeps_it_awake_until_it_is_as_it_was() {
    let world = farm(&[], "");
    assert_true(&world, &["remove field"], "20d", 0);
    assert_true(&world, &["village.autumn = false"], "20d", 0);
    assert_true(&world, &["field.left = 1"], "20d", 1);
    let mut story = assert_true(&world, &["field.crop = 3"], "20d", 0);
    assert_eq!(story.apply("field.crop = 1").until("22d").summary().dormant, 1);
}

const AUTUMN_COMES: &str = r#"
    plot.seasons.start = "summer"
    plot.seasons.transition.turn = { from = "summer", to = "autumn", after = "2d12h", then = ["village.autumn = true"] }
"#;

#[test]
fn a_season_that_a_plot_brings_has_flows_of_its_own() {
    let world = farm(&[("start = true", "start = false")], AUTUMN_COMES);
    assert!(assert_true(&world, &[], "30d", 1).ledger("grain").made > 2500);
    assert_says(&world, "village can be dormant while `village.autumn` is true");
}

#[test]
fn a_prop_of_the_land_around_reaches_a_village_that_has_never_been_awake() {
    let land = [("area.village.kind = \"place\"", "area.village.in = \"land\""), ("village.autumn", "land.autumn")];
    let world = farm(
        &land,
        "area.land.kind = 'place'\narea.town.in = 'land'\npath = [{ from = 'village', to = 'town', takes = '1h' }]",
    );
    let [awake, story] = both(&world, &["land.autumn = false"], "20d");
    // It lives through the day of the change under the new value.
    let (expected, found) = (awake.ledger("grain").made, story.ledger("grain").made);
    assert!((2 * 96 - 4..=expected).contains(&found) && expected < 3 * 96, "{found} for {expected}");
}

#[test]
fn the_calendar_s_seasons_and_dates_have_flows_of_their_own() {
    let calendar = "calendar = { seasons = ['spring', 'summer', 'autumn'], days = 20 }";
    for when in ["clock.season == 'autumn'", "clock.day_of_year > 30", "clock.day >= 50"] {
        let world = farm(&[("village.autumn", when)], calendar);
        let story = assert_true(&world, &[], "130d", 1);
        assert_eq!(story.summary().decisions, 0, "{when}");
    }
    let world = farm(&[("village.autumn", "clock.day % 10 < 5")], "");
    assert_true(&world, &[], "45d", 0);
    assert_says(&world, "stays awake: its rules calculate with `clock.day`");
}

#[test]
fn plain_events_are_drawn_with_their_doers_and_values_and_survive_a_save() {
    let world = reaping("emit sheaf(at = target, size = 2)", "");
    let mut story = assert_true(&world, &[], "10d", 1);
    let told = story.events.iter().filter(|event| matches!(&event.kind, EventKind::Emitted { .. }));
    let told: Vec<_> = told.map(|event| serde_json::to_string(event).unwrap()).collect();
    assert_eq!(told.len() as u64, story.summary().emitted["sheaf"]);
    assert!(told.iter().all(|event| event.contains("hand-") && event.contains("field")), "{}", told[0]);
    assert_eq!(story.save_and_resume().summary().emitted["sheaf"], told.len() as u64);
    assert_says(&world, "draws `sheaf`");
}

#[test]
fn what_no_flow_can_stand_for_keeps_it_awake_and_check_says_why() {
    let awaited = "plot.tithe = { start = 'a', transition.t = { from = 'a', to = 'a', on = 'sheaf' } }";
    let counted = "plot.end = { start = 'a', transition.t = { from = 'a', to = 'b', when = 'field.left < 9' } }";
    let worn_out =
        [("in target\"]", "in target\", \"target.left -= 1\"]"), ("takes", "when = 'target.left > 0', takes")];
    for (world, why) in [
        (reaping("spawn scarecrow in village", ""), "`reap` spawns things"),
        (reaping("emit sheaf", awaited), "a plot waits for its event `sheaf`"),
        (reaping("emit sheaf", "notable.sheaf = {}"), "is witnessed and told"),
        (reaping("target.left -= 1", counted), "reads `left`"),
        (farm(&worn_out, ""), "change `left` for good"),
        (
            farm(&[("left = 5000", "left = { start = 900, per_hour = -1 }"), ("village.autumn", "field.left > 0")], ""),
            "drifts on",
        ),
    ] {
        assert_true(&world, &[], "4d", 0);
        assert_says(&world, why);
    }
}

#[test]
fn each_village_has_its_one_theft_whether_it_is_drawn_or_lived_through() {
    let uneventful = valley(3).set("plot.accident.start=[]").set("plot.wedding.start=[]").set("membrane.keep=0");
    let mut story = Story::of(uneventful.set("membrane.dormancy=true"));
    story.until("8d").observe("village-1/pub").until("9d").leave("village-1/pub").until("30d").save_and_resume();
    assert_eq!(story.summary().dormant, 3);
    assert_eq!(story.observe("village-2/pub").until("35d").prop("village-2/otto", "reformed"), "true");
    assert_eq!((story.summary().emitted["theft"], story.summary().emitted["arrest"]), (3, 3));
}

#[test]
fn a_flow_heeds_the_props_that_the_seed_draws() {
    let skilled =
        [("target.crop", "actor.skill"), ("is = \"person\"", "is = \"person\", props.skill.between = [1, 9]")];
    let world = farm(&skilled, "");
    for seed in 1..4 {
        let [awake, dormant] = [Detail::Abstract, Detail::Auto]
            .map(|detail| Story::in_world(&world, seed).detail(detail).until("20d").ledger("grain").made);
        assert!(awake.abs_diff(dormant) <= awake / 100, "{dormant} for {awake}");
    }
}

#[test]
fn the_audit_compares_events_and_refuses_the_bake_s_own_seeds() {
    let text = FARM.replace("in target\"]", "in target\", \"emit sheaf\"]");
    let plan = |seeds| AuditPlan::new(span("10d"), seeds).modes([Mode::Dormant]);
    let audit =
        |source: Source| plan(1..=2).script(Script::parse("2d do remove hand-1").unwrap()).run(&load(source), |_| {});
    assert!(audit(baked(&text)).unwrap().passed());
    let wrong = audit(baked(&text).set("bake.settlement.village.flow.reap.emits.sheaf=0.5")).unwrap();
    assert_eq!((wrong.passed(), wrong.findings[0].measure), (false, Measure::Emitted));
    let error = plan(1_000_000..=1_000_001).run(&load(baked(&text)), |_| {}).unwrap_err();
    assert!(error.to_string().contains("measured on seed 1000001"), "{error}");
}

#[test]
fn a_bake_of_the_first_release_is_followed_only_while_nothing_has_changed() {
    let bake = Source::text(FARM).bake(|_| {}).unwrap();
    let line = |start: &str| bake.lines().find(|line| line.starts_with(start)).unwrap();
    let flow = "flow.reap = { runs = [96, 96, 96, 96, 96, 96, 96], makes.grain = 1 }";
    let old = format!("[bake]\n{}\n[bake.settlement.village]\n{}\n{flow}", line("world ="), line("size ="));
    let world = load(Source::files([("world.toml", FARM), ("bake.toml", &old)]).set("membrane.dormancy=true"));
    assert_true(&world, &[], "20d", 1);
    assert_true(&world, &["remove hand-1"], "20d", 0);
    assert_true(&world, &["field.crop = 2"], "20d", 0);
    assert_says(&world, "run `loci bake` again");
}

const SALT_PANS: &str = r#"
    world.use = ["standard"]
    membrane.keep = 0
    goods.salt = {}
    kind.store.suffers = ["rake", "load", "unload"]
    kind.salter = { is = "person", performs = ["rake"], goals = ["win_salt"] }
    kind.carter = { is = "person", performs = ["load", "unload"], goals = ["cart"], trades = true }
    interaction.rake = { takes = "1h", then = ["make 1 salt in target"] }
    interaction.load = { takes = "10m", then = ["move (target.salt) salt from target to actor", "emit deal(with = target)"] }
    interaction.unload = { takes = "10m", then = ["move (actor.salt) salt from actor to target"] }
    goal = { win_salt.during = "06:00-16:01", cart.during = "08:00-20:00" }
    activity.work = { serves = "win_salt", repeat = true, steps = ["do rake(depot)"] }
    activity.cart_salt = { serves = "cart", steps = ["do load(depot)", "do unload(bazaar)", "wait 12h"] }
    area = { pans = {}, oasis = {} }
    path = [{ from = "pans", to = "oasis", takes = "10m" }]
    thing.depot = { kind = "store", in = "pans" }
    thing.bazaar = { kind = "store", in = "oasis" }
    thing.salter = { kind = "salter", in = "pans" }
    thing.carter = { kind = "carter", in = "oasis" }
"#;

#[test]
fn what_a_neighbour_fetches_is_made_and_arrives_by_any_road() {
    for (road, dormant) in [("{ from", 2), ("{ name = 'track', from", 1)] {
        let [atomic, with_dormancy] = both(&load(baked(&SALT_PANS.replace("{ from", road))), &[], "100d");
        assert_eq!((atomic.ledger("salt").made, with_dormancy.summary().dormant), (1000, dormant));
        assert!(with_dormancy.ledger("salt").made >= 990 && with_dormancy.holds("bazaar", "salt") >= 970);
    }
}

#[test]
fn a_drawn_event_names_a_neighbours_thing() {
    let chosen = SALT_PANS
        .replace("do load(depot)", "do load(site)")
        .replace(r#""cart", steps"#, r#""cart", at = "pit", steps"#);
    let world =
        chosen.replace("thing.depot = { kind = \"store\"", "kind.pit.is = \"store\"\nthing.depot = { kind = \"pit\"");
    let [_, dormant] = both(&load(baked(&world)), &[], "3d");
    let deals = dormant.events.iter().filter_map(|event| match &event.kind {
        EventKind::Emitted { values, .. } => Some(values["with"].to_string()),
        _ => None,
    });
    assert_eq!(deals.collect::<Vec<_>>(), ["depot"; 3]);
}

#[test]
fn what_a_replayed_day_emits_is_told_on_waking() {
    let mut story = Story::in_world(&reaping("emit sheaf", ""), 7);
    let why = story.until("2d12h30m").simulation.why("hand-1").unwrap();
    assert!(why.dormant && why.to_string().contains("is dormant"));
    story.simulation.observe("village").unwrap();
    story.until("2d12h31m");
    let told = story.events.iter().filter(|event| matches!(event.kind, EventKind::Emitted { .. }));
    assert_eq!(
        (told.count() as u64, story.simulation.why("hand-1").unwrap().dormant),
        (story.summary().emitted["sheaf"], false)
    );
}
