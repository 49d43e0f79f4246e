//! Events and readings by id say what those by name do.

use genius_loci::{Command, EventKind, Id, Prop, Query, Simulation, Source, Topic, Value};

use crate::story::{load, span, valley};

fn name(simulation: &Simulation, thing: Option<Id>) -> Option<String> {
    thing.map(|id| simulation.name_of(id).unwrap())
}

#[test]
fn briefs_are_the_same_events() {
    let mut by_name = Simulation::new(&load(valley(2)), 1);
    by_name.record_events(true);
    by_name.observe("village-1/pub").unwrap();
    by_name.advance(span("1d")).unwrap();
    let mut by_id = by_name.clone();
    let (events, briefs): (Vec<_>, Vec<_>) = (by_name.drain_events().collect(), by_id.drain_briefs().collect());
    assert!(events.len() > 1000 && briefs.len() == events.len() && by_id.drain_events().next().is_none());
    for (event, brief) in events.iter().zip(&briefs) {
        assert_eq!((&by_id.spell_out(brief).unwrap(), brief.time()), (event, event.time));
        let line = serde_json::to_value(event).unwrap();
        let field = |keys: &[&str]| keys.iter().find_map(|key| line[key].as_str()).map(String::from);
        assert_eq!(serde_json::to_value(brief.topic()).unwrap(), line["event"]);
        assert_eq!(name(&by_id, brief.actor()), field(&["actor"]), "{line}");
        assert_eq!(brief.what().map(String::from), field(&["what", "goal", "role"]), "{line}");
        if ![Topic::RoleTaken, Topic::RoleLeft].contains(&brief.topic()) {
            let keys: &[_] =
                if brief.topic() == Topic::Heard { &["source"] } else { &["target", "site", "to", "area"] };
            assert_eq!(name(&by_id, brief.target()), field(keys), "{line}");
        }
        if let EventKind::Did(attempt) = &event.kind {
            for (part, thing) in &attempt.with {
                assert_eq!(brief.value(part), Some(Value::Ref(by_id.find(thing).ok())));
            }
        }
    }
}

#[test]
fn a_brief_has_an_intents_ticket_and_what_the_game_itself_emits() {
    let mut inn = Simulation::new(&load(Source::built_in("inn")), 1);
    inn.observe("pub").unwrap();
    inn.record_events(true);
    inn.submit(Command::drive("ada", span("30s"))).unwrap();
    inn.apply("emit struck(who = ben, force = 3, by = 'a falling tile')").unwrap();
    let briefs: Vec<_> = inn.drain_briefs().collect();
    let of = |topic| briefs.iter().find(|brief| brief.topic() == topic).unwrap();

    let (walk, to) = (of(Topic::Intent), inn.thing("ada").unwrap().intent().unwrap().to.unwrap());
    assert_eq!((walk.ticket(), walk.destination()), (Some(1), Some((inn.find(&to.area).unwrap(), to.point))));
    let struck = of(Topic::Emitted);
    let values = [Value::Ref(inn.find("ben").ok()), Value::Number(3.0), Value::Text("a falling tile")];
    assert_eq!(
        (struck.what(), ["who", "force", "by"].map(|name| struck.value(name))),
        (Some("struck"), values.map(Some))
    );
    assert_eq!(struck.value("why"), None);

    inn.change_world(&load(Source::built_in("inn").set("world.name=\"Another\""))).unwrap();
    assert!(inn.spell_out(struck).is_err());
}

#[test]
fn a_thing_reads_the_same_by_id() {
    let mut simulation = Simulation::new(&load(valley(2)), 1);
    simulation.observe("village-1").unwrap();
    simulation.advance(span("2h5s")).unwrap();
    let (state, mut walkers) = (simulation.state(), 0);
    for id in simulation.select(&Query::all().actors()).unwrap() {
        let thing = simulation.thing(id).unwrap();
        let by_id = |at: genius_loci::Position| (simulation.find(&at.area).unwrap(), at.point);
        assert_eq!(thing.point(), thing.position().map(by_id));
        assert_eq!(thing.destination(), thing.action().and_then(|action| action.to).map(by_id));
        assert_eq!(name(&simulation, thing.target()), thing.action().and_then(|action| action.target));
        walkers += usize::from(thing.destination().is_some());
        for (prop, value) in &state.things[&thing.name()].props {
            let wanted = match value {
                Prop::Truth(truth) => Value::Truth(*truth),
                Prop::Number(number) => Value::Number(*number),
                Prop::Text(text) => Value::Text(text),
                _ => Value::Ref(simulation.find(&value.to_string()).ok()),
            };
            assert_eq!(thing.value(prop), Some(wanted), "{prop}");
        }
    }
    assert!(walkers > 0);
}

#[test]
fn selecting_from_the_whole_world_finds_travellers_and_the_spawned() {
    let mut simulation = Simulation::new(&load(valley(3)), 1);
    simulation.submit(Command::spawn("hewer", "village-2/green")).unwrap();
    let mut travellers = 0;
    for _ in 0..24 {
        simulation.advance(span("1h")).unwrap();
        for query in [Query::all().actors(), Query::all().of_kind("villager"), Query::all().of_kind("hewer")] {
            let found = simulation.select(&query).unwrap();
            assert_eq!(found, simulation.select(&query.inside("valley")).unwrap());
            travellers += found.iter().filter(|&&id| simulation.thing(id).unwrap().bound_for().is_some()).count();
        }
    }
    assert!(travellers > 0);
}
