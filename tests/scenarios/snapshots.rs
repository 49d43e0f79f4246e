//! A snapshot opens whole or is refused with the cause, in its own world or a patched one.

use genius_loci::{Alternative, Error, Motivation, Simulation, Source};

use crate::bakes::{BRICKWORKS, baked};
use crate::story::{LIGHTHOUSE, NAILERY, STABLE, Story, assert_near, at_both_levels, load, scene, span, valley};

fn snapshot(world: &str, time: &str) -> Vec<u8> {
    Story::of(Source::text(world)).until(time).simulation.to_bytes()
}

#[track_caller]
fn refusal(result: Result<Simulation, Error>) -> String {
    match result {
        Err(Error::Snapshot(cause)) => cause,
        other => panic!("expected a refusal, found {other:?}"),
    }
}

#[test]
fn saving_at_every_instant_does_not_restart_the_walk() {
    at_both_levels(Source::text(LIGHTHOUSE), |story| {
        let mut unbroken = Story::of(Source::text(LIGHTHOUSE));
        unbroken.detail(story.simulation.detail()).until("1m");
        (0..240).for_each(|_| _ = story.advance(span("250ms")).save_and_resume());
        assert_eq!(story.prop("lamp", "lit"), "true");
        assert_eq!((story.hash(), &story.events), (unbroken.hash(), &unbroken.events));
    });
}

#[test]
fn a_world_of_several_batches_resumes_to_the_same_history_and_bytes() {
    let mut unbroken = Simulation::new(&load(valley(30)), 1);
    unbroken.advance(span("5h")).unwrap();
    let bytes = unbroken.to_bytes();
    let mut resumed = Simulation::from_bytes_in(&bytes, unbroken.world()).unwrap();
    for threads in [1, 3] {
        resumed.set_threads(threads).unwrap();
        assert!(resumed.to_bytes() == bytes);
    }
    [&mut unbroken, &mut resumed].into_iter().for_each(|simulation| simulation.advance(span("1h")).unwrap());
    assert_eq!(resumed.hash(), unbroken.hash());
    let cause = refusal(Simulation::from_bytes(&bytes[..bytes.len() - 1]));
    assert!(cause.contains("the batch of shards 30 to 31 of 31 is cut short"), "{cause}");
}

#[test]
fn a_snapshot_cut_at_any_length_is_refused() {
    let whole = snapshot(NAILERY, "6h");
    (0..whole.len()).for_each(|length| _ = refusal(Simulation::from_bytes(&whole[..length])));
    assert!(refusal(Simulation::from_bytes(&[&whole[..], b"!"].concat())).contains("damaged"));
}

#[test]
fn a_flipped_bit_in_any_byte_is_refused() {
    let whole = snapshot(NAILERY, "6h");
    for position in 0..whole.len() {
        let mut damaged = whole.clone();
        damaged[position] ^= 1 << (position % 8);
        refusal(Simulation::from_bytes(&damaged));
    }
}

#[test]
fn a_foreign_file_is_called_what_it_is() {
    for foreign in [STABLE.as_bytes(), b"\x89PNG\r\n\x1a\n", &[0; 4096]] {
        assert!(refusal(Simulation::from_bytes(foreign)).contains("not a loci snapshot"));
    }
}

#[test]
fn a_patched_world_keeps_the_state_and_follows_the_new_rules() {
    let patched = Source::text(STABLE)
        .set("interaction.feed.takes='1m'")
        .set("kind.manger.props.clean=true")
        .set("interaction.feed.when='actor.has(pail) and target.clean'")
        .set("thing.trough={ kind = 'manger', in = 'stalls', at = [8, 2] }");
    let mut story = Story::of(patched);
    story.simulation = Simulation::from_bytes_in(&snapshot(STABLE, "12m"), story.simulation.world()).unwrap();
    assert_eq!((story.simulation.now(), story.ledger("oats").used), (span("12m"), 2));
    assert_eq!([story.holder("oak_pail"), story.prop("manger-1", "clean")], ["gwen", "true"]);
    assert_eq!(story.until("25m").ledger("oats").used, 8);
    assert_eq!(story.prop("trough", "full"), "true");
}

#[test]
fn a_patch_finds_a_traveller_on_the_road_and_loses_nothing() {
    let mut story = Story::of(Source::text(NAILERY));
    while story.thing("drover").bound_for.is_none() && story.simulation.now() < span("1d") {
        story.advance(span("5m"));
    }
    assert_eq!(story.holds("drover", "charcoal"), 4);
    let mut patched = Story::of(Source::text(NAILERY).set("interaction.forge.takes='10m'"));
    patched.simulation = Simulation::from_bytes_in(&story.simulation.to_bytes(), patched.simulation.world()).unwrap();
    assert_eq!(patched.until("5d").holds("hearth", "nails"), 30);
}

/// A snapshot leaves out the values that are still the first, so the format fixes how those are rolled.
/// The figures were worked out from the formulas in `docs/snapshots.md`.
#[test]
fn first_values_are_rolled_as_the_format_says() {
    let hut = "[prefab]\n[thing.imp]\nkind = 'imp'";
    let world = "kind.imp.props = { age = { between = [1, 900] }, mood = { between = [0.0, 1.0] } }\n\
                 area.wood = {}\n\
                 area.hut = { in = 'wood', prefab = 'hut.toml', count = 2 }";
    let mut story = Story::in_world(&load(Source::files([("world.toml", world), ("hut.toml", hut)])), 7);
    story.save_and_resume();
    assert_eq!([story.number("hut-2/imp", "age"), story.number("hut-2/imp", "mood")], [371.0, 0.42164670133393545]);
}

#[test]
fn a_villager_with_eight_needs_takes_under_200_bytes() {
    let mut story = Story::of(Source::built_in("needs").set("area.village.count=5"));
    story.simulation.record_events(false);
    let size = story.until("1d").simulation.to_bytes().len();
    assert!(size < 200 * story.summary().actors, "{size} bytes");
}

#[test]
fn a_snapshot_whose_own_world_no_longer_loads_is_fitted_to_the_patch_all_the_same() {
    struct Whim;
    impl Motivation for Whim {
        fn factor(&self, _: &Alternative, _: &[f64]) -> f64 {
            1.0
        }
    }
    let text = format!("{BRICKWORKS}\n[motivation.whim]\nnative = true");
    let bake = Source::text(&text).motivation("whim", Whim).bake(|_| {}).unwrap();
    let old = Source::files([("world.toml", text), ("bake.toml", bake)]).motivation("whim", Whim);
    let (old, new) = (load(old.set("membrane.dormancy=true")), load(baked(BRICKWORKS)));
    for watched in [None, Some("works")] {
        let (mut before, mut after) = (Story::in_world(&old, 1), Story::in_world(&new, 1));
        watched.into_iter().for_each(|area| _ = before.observe(area));
        after.simulation = Simulation::from_bytes_in(&before.until("2d").simulation.to_bytes(), &new).unwrap();
        let amended: Vec<_> = after.simulation.migration().amendments().iter().map(|line| &line.what).collect();
        assert_eq!(amended, ["file", "file", "world"]);
        let report = after.simulation.migration().to_string();
        assert!(report.contains("`whim` is native"), "{report}");
        assert_eq!(after.summary().goods, before.summary().goods);
        assert_eq!(after.holds("big_kiln", "bricks"), before.holds("big_kiln", "bricks"));
        assert_near(after.number("glass", "hours_left"), 24.0);
        assert!(after.until("4d").ledger("bricks").made > before.ledger("bricks").made);
    }
}

#[test]
fn a_later_format_is_refused_as_such() {
    let mut bytes = snapshot(STABLE, "1m");
    bytes[8] += 1;
    assert!(refusal(Simulation::from_bytes(&bytes)).contains("use a newer loci"));
}

#[test]
fn emitted_events_are_counted_by_name_across_saves_and_patches() {
    let world = r#"
        area.tower = {}
        kind.bell = { suffers = ["pull"], props.rung = 0 }
        kind.ringer = { performs = ["pull"], goals = ["ring"] }
        thing.bell = { kind = "bell", in = "tower" }
        thing.ringer = { kind = "ringer", in = "tower" }
        interaction.pull = { takes = "1h", then = ["target.rung += 1", "emit toll"] }
        goal.ring = { want = "bell.rung >= 3" }
        plot.dusk.start = "day"
        plot.dusk.transition.fall = { from = "day", to = "night", after = "90m", then = ["emit sunset", "emit toll"] }
    "#;
    at_both_levels(scene(world), |story| {
        assert!(story.summary().emitted.is_empty());
        story.until("2h30m").apply("emit thunder").save_and_resume();
        let patched = load(scene(world).set("area.yard={}"));
        story.simulation = Simulation::from_bytes_in(&story.simulation.to_bytes(), &patched).unwrap();
        let counts = [("sunset", 1), ("thunder", 1), ("toll", 4)].map(|(what, count)| (what.to_string(), count));
        assert_eq!(story.until("1d").summary().emitted, counts.into());
    });
}
