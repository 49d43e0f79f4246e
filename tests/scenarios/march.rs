//! The March: causes that reach across it, and its history.

use genius_loci::Source;

use crate::story::*;

fn march() -> Story {
    Story::of(Source::built_in("march"))
}

#[test]
fn bandits_cut_the_road_so_bread_is_dear_so_the_castle_sends_a_squad() {
    let [mut calm, mut cut] = [march(), march()];
    cut.script("0s do barony-1/camp.is_alarmed = true");
    for (story, is_cut) in [(&mut calm, false), (&mut cut, true)] {
        story.until("11d");
        assert_eq!(story.emitted("robbery") > 20, is_cut, "{:?}", story.summary().emitted);
        assert_eq!(story.emitted("appeal"), u64::from(is_cut));
        assert_eq!(story.arrivals("barony-1/castle/captain").contains(&"barony-1/high_road"), is_cut);
        assert_eq!(story.emitted("killing") > 0, is_cut);
        story.assert_roles_add_up();
    }
    assert!(calm.summary().actors >= 300 && calm.stalled().is_empty());
}

#[test]
fn with_the_only_witness_dead_there_is_no_bounty() {
    const THEFT: &str = "
        1s teleport barony-1/village-1/wife-1 to barony-1/crossroads
        1s suspend barony-1/village-1/wife-1
        1s teleport barony-1/village-1/heirloom-1 to barony-1/crossroads
        1s spawn player in barony-1/crossroads as hero
        2s request hero steal barony-1/village-1/heirloom-1
        2m resume barony-1/village-1/wife-1";
    for (end, bounties) in [("", 1), ("\n10m do wound(hero, barony-1/village-1/wife-1, 100)", 0)] {
        let mut story = march();
        story.script(&format!("{THEFT}{end}")).until("12h");
        assert_eq!((story.emitted("theft"), story.emitted("outlawry")), (1, bounties));
        let history = story.simulation.history_of("hero").unwrap();
        let told: Vec<_> = history.events.iter().map(|event| event.fact.what.as_str()).collect();
        assert_eq!(told.contains(&"outlawry"), bounties == 1, "{history}");
    }
}

#[test]
fn a_history_has_each_event_once_and_outlives_its_subject() {
    let mut story = Story::of(example(include_str!("../../docs/packs/kin.md")));
    story.until("1600d").save_and_resume();
    let (all, hugh) = (story.simulation.history(), story.simulation.history_of("hugh").unwrap());
    let count = |what| all.events.iter().filter(|event| event.fact.what == what).count() as u64;
    assert_eq!(["wedding", "birth"].map(count), ["wedding", "birth"].map(|what| story.emitted(what)));
    assert!(all.events.is_sorted_by_key(|event| event.fact.at) && all.events[0].known_by >= 2);
    assert_eq!(story.simulation.history_of("hamlet").unwrap().events, all.events);
    assert_eq!(Vec::from_iter(hugh.events.iter().map(|event| &event.fact.what)), ["wedding", "death"], "{hugh}");
    assert!(story.simulation.thing("hugh").is_err() && hugh.to_string().ends_with(" (hugh) died.\n"), "{hugh}");
    assert_eq!(
        story.simulation.history_of("wood").unwrap().to_string(),
        "Nobody remembers anything notable of wood.\n"
    );
}

#[test]
fn several_baronies_have_one_history_on_any_threads() {
    let world = load(Source::built_in("march").set("area.barony.count=2"));
    let hashes = [1, 3].map(|threads| {
        let mut story = Story::in_world(&world, 1);
        story.simulation.set_threads(threads).unwrap();
        // A save drops all that is only a cache, such as who once watched a caravan's leader.
        for hour in (5..30).filter(|_| threads > 1) {
            story.until(&format!("{hour}h")).save_and_resume();
        }
        story.until("1d6h").hash()
    });
    assert_eq!(hashes[0], hashes[1]);
}
