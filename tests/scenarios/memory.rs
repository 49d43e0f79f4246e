//! What actors remember of their days.

use std::time::Duration;

use genius_loci::{Detail, Experience, Recall, Recollection, Source};

use crate::story::{HAMLETS, STABLE, Story, at_both_levels, flicker, span, valley};

fn hamlets() -> Source {
    Source::text(HAMLETS)
}

fn sentences(answer: &Recollection) -> Vec<&str> {
    answer.episodes.iter().map(|episode| episode.text.as_str()).collect()
}

#[test]
fn what_did_you_do_yesterday() {
    at_both_levels(hamlets(), |story| {
        let yesterday = Recall::all().between(Duration::ZERO, span("18h"));
        assert_eq!(
            sentences(&story.until("10h").save_and_resume().until("1d2h").recall("ann", &yesterday)),
            [
                "Yesterday from 06:00 to 19:00 I was in red_house to potter, with bob.",
                "Yesterday from 19:00 to 22:00 I was in inn_room to gossip, with cy.",
                "Since 22:00 yesterday I have been in red_house to potter, with bob.",
            ]
        );
    });
}

#[test]
fn who_was_in_the_inn_at_a_time() {
    at_both_levels(hamlets(), |story| {
        story.until("20h");
        let company = |who, time| {
            let answer = story.recall(who, &Recall::all().inside("inn_room").at(span(time)));
            answer.episodes.first().map(|stay| stay.with.iter().map(|met| met.actor.clone()).collect::<Vec<_>>())
        };
        assert_eq!(company("ann", "13h30m"), Some(vec![]));
        assert_eq!(company("ann", "15h"), Some(vec!["cy".into()]));
        assert_eq!(company("bob", "15h"), None);
        assert_eq!(story.recall("bob", &Recall::all().inside("barn")).to_string(), "I remember nothing of that.\n");
    });
}

/// Each meeting that an actor remembers, as the other should have it. Those that touch are joined.
fn meetings(story: &Story, actor: &str, other: &str) -> Vec<(String, Duration, Duration)> {
    let episodes =
        story.recall(actor, &Recall::all()).episodes.into_iter().filter(|episode| episode.how == Experience::Did);
    let mut all = Vec::new();
    for episode in episodes {
        all.extend(
            episode.with.iter().filter(|met| met.actor == other).map(|met| (episode.area.clone(), met.from, met.to)),
        );
    }
    all.dedup_by(|later, earlier| {
        let touches = (&later.0, later.1) == (&earlier.0, earlier.2);
        earlier.2 = if touches { later.2 } else { earlier.2 };
        touches
    });
    all
}

#[test]
fn any_two_who_met_agree_about_it_watched_or_not() {
    for script in [String::new(), "0s detail full".into(), flicker("village-1", "47m", "2d")] {
        let mut story = Story::of(valley(2).set("membrane.keep=0"));
        story.script(&script).until("2d17h");
        let mut people: Vec<String> =
            story.things().into_iter().filter(|name| story.thing(name).props.contains_key("bedtime")).collect();
        people.retain(|name| name.starts_with("village-1/") || name == "village-2/zdenek");
        let mut strangers_met = 0;
        for (one, other) in
            people.iter().flat_map(|one| people.iter().filter(move |&other| one < other).map(move |other| (one, other)))
        {
            let theirs = meetings(&story, one, other);
            assert_eq!(theirs, meetings(&story, other, one), "{one} and {other}");
            strangers_met += usize::from(other.starts_with("village-2") && !theirs.is_empty());
        }
        assert!(strangers_met > 0, "the trader from the next village is remembered too");
    }
}

#[test]
fn routine_fades_into_what_one_usually_does_and_the_striking_stays() {
    let mut story = Story::of(hamlets());
    story.until("1h").apply("emit brawl(doer = ann, victim = bob, weapon = poker)").until("9d");
    let answer = story.recall("ann", &Recall::all());
    let (old, recent): (Vec<_>, Vec<_>) = answer.episodes.iter().partition(|episode| episode.to < span("7d"));
    assert_eq!(
        old.iter().map(|episode| episode.text.as_str()).collect::<Vec<_>>(),
        ["On day 1 at 07:00, in red_house, I hit bob with poker."]
    );
    assert_eq!(recent.len(), 5);
    assert_eq!(answer.routines[1].text, "I usually gossip in inn_room, for 3.0 hours a day, around 20:30.");
    assert!(story.until("11d").recall("ann", &Recall::all()).episodes.iter().all(|episode| episode.fact.is_none()));
}

#[test]
fn memory_stops_growing() {
    let mut story = Story::of(hamlets().set("memory.facts=5"));
    let brawls =
        (0..2400).step_by(7).map(|hour| format!("{hour}h do emit brawl(victim = bob, doer = ann, weapon = poker)\n"));
    story.script(&brawls.collect::<String>());
    let [early, late] = ["10d", "100d"].map(|time| story.until(time).simulation.to_bytes().len());
    assert!(late < early + 200, "{early} and then {late} bytes");
    assert_eq!(story.recall("bob", &Recall::all()).episodes.iter().filter(|episode| episode.fact.is_some()).count(), 5);
}

#[test]
fn where_did_i_last_see_it() {
    at_both_levels(hamlets(), |story| {
        let last_seen =
            |story: &Story, who, what| story.recall(who, &Recall::all().about(what)).last_seen.unwrap().text;
        assert_eq!(last_seen(story.until("1h"), "ann", "poker"), "As far as I know, poker is in barn.");
        story.apply("move poker to inn_room").until("17h").apply("move poker to blue_house").until("1d");
        assert_eq!(last_seen(story, "ann", "poker"), "I last knew poker to be in inn_room, yesterday at 22:00.");
        assert_eq!(last_seen(story, "ann", "cy"), "I last knew cy to be in inn_room, yesterday at 22:00.");
        assert_eq!(last_seen(story, "cy", "poker"), "I can see poker in blue_house.");
    });
}

#[test]
fn the_dead_are_still_remembered_and_a_patch_keeps_memories() {
    let mut story = Story::of(hamlets());
    story.until("1h").apply("emit brawl(doer = ann, victim = bob, weapon = poker)").until("17h").apply("remove cy");
    let before = story.recall("ann", &Recall::all());
    assert!(before.episodes.iter().any(|episode| episode.text.ends_with("with cy.")));
    let patched = Source::text(&format!(
        "{HAMLETS}\n[thing.abe]\nkind = 'item'\nin = 'barn'\n[notable.alarm]\n[area.attic]\nin = 'lane'\n"
    ));
    story.simulation.change_world(&patched.load().unwrap()).unwrap();
    assert_eq!(story.save_and_resume().recall("ann", &Recall::all()), before);
}

#[test]
fn dormant_days_leave_no_memories() {
    let mut story = Story::of(valley(2).set("membrane.dormancy=true"));
    story.until("5d8h").observe("village-1").until("5d9h");
    let episodes = story.recall("village-1/adam", &Recall::all()).episodes;
    assert!(!episodes.is_empty() && episodes.iter().all(|episode| episode.from >= span("5d")), "{episodes:?}");
}

#[test]
fn remembering_and_asking_change_nothing_that_happens() {
    let [without, with] = [Source::text(STABLE), Source::text(STABLE).set("memory.span=1d")].map(|source| {
        let mut story = Story::of(source);
        story.detail(Detail::Abstract).until("3h");
        let (hash, answer) = (story.hash(), story.recall("gwen", &Recall::all()));
        assert_eq!(story.hash(), hash);
        (story.events, answer.episodes.len())
    });
    assert_eq!((&without.0, without.1, with.1), (&with.0, 0, 2));
}
