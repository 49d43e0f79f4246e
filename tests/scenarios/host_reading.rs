//! Looking things up, reading and querying them, and subscribing to events.

use genius_loci::{Command, Event, EventKind, Filter, Place, Prop, Query, Simulation, Source, Topic};

use crate::game::{belfry, watched};
use crate::story::{LEVELS, NOTHING, STABLE, Story, assert_near, at_both_levels, load, span, valley};

#[test]
fn a_thing_is_read_by_its_name_or_by_an_id_that_outlasts_a_save() {
    let mut story = watched(belfry());
    let id = story.simulation.find("box").unwrap();
    let chest = story.until("1m").save_and_resume().simulation.thing(id).unwrap();
    assert_eq!((chest.name().as_str(), chest.kind(), chest.id()), ("box", "container", id));
    assert_eq!((chest.goods("rope"), chest.goods("silk"), chest.prop("rung")), (Some(3), None, None));
    assert_eq!(chest.holder(), story.simulation.find("tower").ok());
    assert_eq!(story.read("bell").prop("rung"), Some(Prop::Number(1.0)));
    let traits = |name| [story.read(name).is_area(), story.read(name).is_actor(), story.read(name).is_held()];
    assert_eq!(["tower", "anna"].map(traits), [[true, false, false], [false, true, false]]);
    assert_eq!(story.read("anna").host(), Some(r#"{"model":"anna"}"#));
    assert_eq!(story.read("bell").host(), Some(r#"{"model":"bell"}"#));
}

#[test]
fn an_action_has_its_progress_and_host_data_at_either_level() {
    at_both_levels(belfry(), |story| {
        let walk = story.until("3s").read("anna").action().unwrap();
        assert_eq!((walk.what, walk.to.unwrap().tile), (None, Some([10, 1])));
        assert_near(walk.progress, 1.0 / 3.0);
        let ring = story.until("13s").read("anna").action().unwrap();
        assert_eq!([ring.what, ring.target, ring.host].map(Option::unwrap), ["ring", "bell", r#"{"clip":"pull"}"#]);
        assert_near(ring.progress, 0.4);
        assert_eq!(story.read("anna").activity(), Some("ring_the_bell"));
        assert_eq!(story.until("1m").read("anna").action(), None);
    });
}

#[test]
fn a_query_narrows_by_area_kind_distance_and_detail() {
    let mut story = Story::of(belfry().set("membrane.keep=0"));
    story.say("spawn key in box").observe("chapel");
    assert_eq!(story.select(Query::all().inside("tower")), ["anna", "bell", "box", "abbey/spawned-1"]);
    assert_eq!(story.select(Query::all().inside("box")), ["abbey/spawned-1"]);
    assert_eq!(story.select(Query::all().of_kind("item")), ["abbey/spawned-1"]);
    assert_eq!(story.select(Query::all().actors()), ["anna"]);
    assert_eq!(story.select(Query::all().expanded()), ["far_bell"]);
    assert_eq!(story.select(Query::all().of_kind("bell").near("anna", 9.9)), NOTHING);
    assert_eq!(story.select(Query::all().of_kind("bell").near("anna", 10.0)), ["bell"]);
    assert_eq!(story.select(Query::all().near("shed", f64::INFINITY))[..3], ["spare", "anna", "bell"]);
    assert_eq!(story.select(Query::all().near(Place::tile("tower", [2, 1]), 1.0)), ["anna"]);
}

#[test]
fn a_traveller_is_inside_the_area_that_holds_its_road_and_near_nothing() {
    let mut story = watched(belfry());
    story.say("teleport box to anna").submit(Command::give_goal("anna", "ring_far_away")).until("30m");
    let inside = |area| story.select(Query::all().inside(area).of_kind("container"));
    assert_eq!(["parish", "shed", "chapel"].map(|area| inside(area).len()), [1, 0, 0]);
    assert!(story.simulation.select(&Query::all().near("anna", 5.0)).unwrap_err().to_string().contains("on the road"));
}

#[test]
fn a_query_or_a_filter_that_makes_no_sense_is_an_error() {
    let mut simulation = Simulation::new(&load(belfry()), 1);
    let all = Query::all;
    for query in [all().of_kind("gong"), all().inside("crypt"), all().near("anna", f64::NAN), all().near("anna", -1.0)]
    {
        assert!(simulation.select(&query).is_err(), "{query:?}");
    }
    for filter in [Filter::all().about("nobody"), Filter::all().named("toll"), Filter::all().in_settlement("anna")] {
        assert!(simulation.skip(span("1h"), &filter).is_err() && simulation.subscribe(filter).is_err());
    }
    assert!(simulation.now().is_zero());
}

fn heard(mut simulation: Simulation, filters: &[Filter]) -> Vec<Event> {
    filters.iter().for_each(|filter| _ = simulation.subscribe(filter.clone()).unwrap());
    simulation.advance(span("5h")).unwrap();
    simulation.drain_events().collect()
}

#[test]
fn a_subscription_hears_just_its_share_of_all_events_at_either_level() {
    let world = load(valley(2));
    for level in LEVELS {
        let mut simulation = Simulation::new(&world, 1);
        simulation.set_detail(level);
        let all = heard(simulation.clone(), &[Filter::all()]);
        let check = |filters: &[Filter], wanted: &dyn Fn(&EventKind) -> bool| {
            let share: Vec<_> = all.iter().filter(|event| wanted(&event.kind)).cloned().collect();
            assert!(!share.is_empty() && heard(simulation.clone(), filters) == share, "{filters:?}");
        };
        let deeds = || Filter::topics([Topic::Did]);
        let did = |kind: &EventKind, wanted: &dyn Fn(&genius_loci::Attempt) -> bool| matches!(kind, EventKind::Did(deed) if wanted(deed));
        check(&[deeds(), deeds().named("open")], &|kind| did(kind, &|_| true));
        check(&[deeds().named("sleep").in_settlement("village-2/pub")], &|kind| {
            did(kind, &|deed| deed.what == "sleep" && deed.actor.starts_with("village-2/"))
        });
        check(&[deeds().about("village-1/adam")], &|kind| {
            did(kind, &|deed| {
                [&deed.actor, &deed.target].into_iter().chain(deed.with.values()).any(|one| one == "village-1/adam")
            })
        });
        assert_eq!(heard(simulation, &[]), []);
    }
}

#[test]
fn nothing_is_kept_after_unsubscribing() {
    let mut simulation = Simulation::new(&load(belfry()), 1);
    let [began, did] = [Topic::Began, Topic::Did].map(|topic| simulation.subscribe(Filter::topics([topic])).unwrap());
    simulation.advance(span("1s")).unwrap();
    [began, did, did].into_iter().for_each(|subscription| simulation.unsubscribe(subscription));
    simulation.advance(span("1h")).unwrap();
    let events: Vec<_> = simulation.drain_events().collect();
    assert!(matches!(events[..], [Event { kind: EventKind::Began { .. }, .. }]), "{events:?}");
}

#[test]
fn an_expression_is_read_from_the_truth() {
    let mut story = Story::of(Source::text(STABLE));
    story.until("2h");
    let (hash, read) = (story.hash(), |text| story.simulation.evaluate(text).map_err(|error| error.to_string()));
    assert_eq!(read("clock.day * 2 + 1"), Ok(Some(Prop::Number(3.0))));
    assert_eq!(read("count(manger each where each.full) == 7 and oat_bin.oats < 20"), Ok(Some(Prop::Truth(true))));
    assert_eq!(read("clock.weekday"), Ok(Some(Prop::Text("monday".into()))));
    assert!(read("clock.dya").is_err_and(|cause| cause.contains("day")));
    assert!(read("nearest(manger)").is_err_and(|cause| cause.contains("need an actor")));
    assert_eq!(story.hash(), hash);
}
