//! What users have stored opens whole: the snapshots and worlds in `tests/kept`, which are never made again.

use std::fs;
use std::path::PathBuf;

use genius_loci::{Recall, Simulation, Source};
use serde_json::{Value, json};

use crate::story::{HAMLETS, STABLE, Story, example, scene, span, valley};

fn kept(path: &str) -> PathBuf {
    PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("tests/kept").join(path)
}

fn contents(simulation: &Simulation) -> Value {
    let (state, summary) = (simulation.state(), simulation.summary());
    let actors = state.things.keys().filter_map(|name| simulation.thing(name).ok()).filter(|thing| thing.is_actor());
    let of_actor = |actor: genius_loci::Thing| {
        let remembered = simulation.recall(actor.id(), &Recall::all()).unwrap();
        (actor.name(), json!({ "intent": actor.intent(), "remembered": remembered }))
    };
    let actors: serde_json::Map<_, _> = actors.map(of_actor).collect();
    json!({ "state": state, "goods": summary.goods, "actors": actors, "observers": simulation.observers() })
}

/// A later version may have more to say of a thing, but not less.
#[track_caller]
fn assert_within(old: &Value, new: &Value, path: &str) {
    match (old, new) {
        (Value::Object(old), _) => {
            old.iter().for_each(|(key, it)| assert_within(it, &new[key], &format!("{path}.{key}")))
        }
        (Value::Array(old), Value::Array(new)) if old.len() == new.len() => {
            old.iter().zip(new).for_each(|(old, new)| assert_within(old, new, path));
        }
        _ => assert_eq!(old, new, "{path}"),
    }
}

/// Opens a snapshot and compares it with what it was seen to hold. `make` tells how it was made, and is run only
/// if there is no such file yet and `KEEP` is set.
fn open(name: &str, make: impl FnOnce() -> Story) -> Story {
    let [snapshot, record] = ["loci", "json"].map(|ending| kept(&format!("{name}.{ending}")));
    if !snapshot.exists() && std::env::var_os("KEEP").is_some() {
        let simulation = make().simulation;
        simulation.save(&snapshot).unwrap();
        fs::write(&record, contents(&simulation).to_string()).unwrap();
    }
    let simulation = Simulation::load(snapshot).unwrap_or_else(|error| panic!("{error}"));
    // Both go through text, so that their numbers are read alike.
    let [old, new] = [fs::read_to_string(record).unwrap(), contents(&simulation).to_string()];
    assert_within(&serde_json::from_str(&old).unwrap(), &serde_json::from_str(&new).unwrap(), name);
    assert!(simulation.migration().amendments().is_empty());
    let mut story = Story::resuming(simulation);
    // Saved again, it is in the present format, and has lost nothing on the way.
    assert_eq!(contents(&story.save_and_resume().simulation).to_string(), new);
    story
}

fn told(source: Source, script: &str, until: &str) -> Story {
    let mut story = Story::of(source);
    story.script(script).until(until);
    story
}

/// Goes on by `step` until something holds.
fn first(mut story: Story, step: &str, holds: impl Fn(&Story) -> bool) -> Story {
    while !holds(&story) {
        assert!(story.advance(span(step)).simulation.now() < span("3d"));
    }
    story
}

fn any_thing(story: &Story, wanted: impl Fn(&genius_loci::ThingState) -> bool) -> Option<String> {
    story.simulation.state().things.into_iter().find(|(_, thing)| wanted(thing)).map(|(name, _)| name)
}

#[test]
fn in_the_middle_of_a_walk() {
    let mut story = open("format-1/walk", || told(Source::text(STABLE), "0s observe stalls", "3500ms"));
    assert!(story.thing("gwen").tile.is_some_and(|[x, _]| (8..15).contains(&x)));
    assert_eq!(story.until("3h").times_of("feed").len(), 7);
}

#[test]
fn in_a_queue() {
    let second = |story: &Story| {
        any_thing(story, |thing| thing.props.get("queuer_rank").is_some_and(|rank| rank.to_string() == "2"))
    };
    let mut story =
        open("format-1/queue", || first(Story::of(Source::built_in("harbour")), "20s", |it| second(it).is_some()));
    let waiting = second(&story).unwrap();
    assert!(story.advance(span("1h")).deeds_of(&waiting).iter().any(|deed| deed.starts_with("place_order")));
}

#[test]
fn in_the_middle_of_a_plot() {
    let mut story = open("format-1/plot", || told(Source::built_in("harbour"), "", "2d18h20m"));
    assert!(story.simulation.plots()["smuggling"].transitions["run"].gathering_at.is_some());
    let fired: Vec<_> = story.until("4d").firings_in("smuggling").into_iter().map(|(_, name)| name).collect();
    assert_eq!(fired[..2], ["run", "stow"]);
}

#[test]
fn with_an_open_ticket() {
    let intent = |story: &Story| story.simulation.thing("gwen").unwrap().intent().unwrap();
    let mut story = open("format-1/ticket", || told(Source::text(STABLE), "0s observe stalls\n0s drive gwen", "2s"));
    let ticket = intent(&story).ticket;
    story.simulation.submit(format!("done gwen {ticket}").parse().unwrap()).unwrap();
    assert!(intent(story.advance(span("1s"))).ticket > ticket);
}

#[test]
fn with_a_traveller_on_the_road() {
    let traveller = |story: &Story| any_thing(story, |thing| thing.bound_for.is_some() && !thing.doing.is_empty());
    let mut story = open("format-1/traveller", || {
        first(Story::of(Source::built_in("highway")), "7m", |it| traveller(it).is_some())
    });
    let name = traveller(&story).unwrap();
    let bound_for = story.thing(&name).bound_for.unwrap();
    assert_eq!(story.advance(span("1d")).arrivals(&name)[0], bound_for);
    assert!(!story.deeds_of(&name).is_empty(), "it has done nothing since");
}

#[test]
fn with_a_rumour_half_spread() {
    let brawl = "1h do emit brawl(doer = bob, victim = ann, weapon = poker)";
    let story = open("format-1/rumour", || told(Source::text(HAMLETS), brawl, "3h"));
    assert_eq!(story.simulation.evaluate("ann.knows(brawl)").unwrap().unwrap().to_string(), "true");
}

#[test]
fn with_dormant_villages() {
    for name in ["format-1/dormant", "format-2/dormant"] {
        let mut story = open(name, || told(valley(2).set("membrane.dormancy=true"), "", "3d7h"));
        assert!(story.simulation.state().areas["village-2"].dormant);
        let dug = story.ledger("coal").made;
        assert!(!story.observe("village-2/pub").until("5d").simulation.state().areas["village-2"].dormant);
        assert!(story.ledger("coal").made > dug && story.stalled().is_empty());
    }
}

#[test]
fn with_a_party_on_a_road() {
    let escort = || Story::of(example(include_str!("../../docs/parties.md")));
    let mut story = open("format-2/party", || first(escort(), "1m", |it| it.thing("roland").bound_for.is_some()));
    story.advance(span("8h"));
    for guard in ["guard-1", "guard-2", "guard-3"] {
        assert_eq!([story.holder(guard), story.prop(guard, "outrider_at")], ["town", "roland"]);
    }
    assert_eq!(story.holds("mack", "coins"), 30);
}

#[test]
fn with_letters_under_way() {
    let taxes = || Story::of(example(include_str!("../../docs/borders.md")));
    let mut story = open("format-2/letters", || first(taxes(), "1m", |it| it.times_of("pay").len() == 2));
    assert_eq!(story.figure("march.payers"), 0.0);
    assert_eq!(story.advance(span("1h")).figure("march.payers"), 2.0);
}

#[test]
fn with_a_spawned_actor_and_what_was_made() {
    let script = "0s do make 2 iron in anvil\n0s spawn smith in smithy as dora";
    let mut story = open("format-2/spawned", || told(example(include_str!("../../docs/spawning.md")), script, "90m"));
    assert_eq!(story.thing("smithy/spawned-2").kind, "sword");
    story.until("12h");
    let is_armed = "exists(sword it where dora.has(it) and it.maker == dora) and count(sword) == 4";
    assert_eq!(story.simulation.evaluate(is_armed).unwrap().unwrap().to_string(), "true");
}

#[test]
fn with_instances_of_a_plot() {
    let mut story = open("format-2/instances", || told(example(include_str!("../../docs/instances.md")), "", "30d13h"));
    let fined = story.figure("orchard-2.coins");
    // The case that is due there within half a day remembers a loss of 2.
    assert_eq!(story.advance(span("12h")).figure("orchard-2.coins"), fined + 2.0);
}

#[test]
fn with_numbers_between_two_things() {
    let pair = "kind.rival = { is = 'person', props.spite = { toward = 'rival', per_hour = -1, min = 0 } }\n\
                area.yard = {}\nthing.rival = { kind = 'rival', in = 'yard', count = 2 }";
    let mut story = open("format-2/ties", || told(scene(pair), "0s do rival-1.spite(rival-2) = 10", "1h"));
    let spite = story.until("3h").simulation.evaluate("rival-1.spite(rival-2)");
    assert_eq!(spite.unwrap().unwrap().to_string(), "7");
}

/// Unlike a snapshot, these take their packs from this version.
#[test]
fn worlds_still_load_and_live() {
    let worlds: Vec<_> = fs::read_dir(kept("worlds")).unwrap().map(|entry| entry.unwrap().path()).collect();
    assert!(!worlds.is_empty());
    for world in worlds {
        let mut story = Story::of(Source::path(&world));
        assert!(story.until("2d").done().count() > 0 && story.stalled().is_empty(), "{}", world.display());
    }
}
