//! What has an actor look at a goal again, and what does not. Each needless look is a turn that a world pays for.

use std::time::Duration;

use genius_loci::{Costing, Source};

use crate::story::Story;

/// How often a goal is worked on until a time.
fn looks_at(goal: &str, story: &mut Story, until: &str) -> u64 {
    story.simulation.record_costs(Costing::Rules);
    let costs = story.until(until).simulation.costs().unwrap();
    costs.goals.iter().find(|cost| cost.name == goal).map_or(0, |cost| cost.count)
}

#[test]
fn a_number_that_passes_a_level_wakes_once_and_on_time() {
    let hour = Duration::from_secs(3600);
    let after = hour + Duration::from_millis(1);
    let cases = [
        ("actor.heat >= 10", hour),
        ("actor.heat > 10", after),
        ("not actor.heat < 10", hour),
        ("not actor.heat <= 10", after),
        ("actor.cool <= 20", hour),
        ("actor.cool < 20", after),
        ("actor.heat + 10 > actor.cool", after),
    ];
    for (condition, at) in cases {
        let mut story = Story::of(Source::text(&format!(
            r#"
kind.cook.props = {{ heat = {{ start = 0, per_hour = 10 }}, cool = {{ start = 30, per_hour = -10 }} }}
kind.cook.goals = ["mind"]
goal.mind.when = "{condition}"
activity.stand = {{ serves = "mind", steps = ["wait 9h"] }}
area.hob.map = "c"
thing.cook = {{ kind = "cook", in = "hob", at = "c" }}
"#
        )));
        // Once at the start, and once as it comes true.
        assert_eq!(looks_at("mind", &mut story, "2h"), 2, "{condition}");
        assert_eq!(story.beginnings("stand"), [at], "{condition}");
    }
}

#[test]
fn the_end_of_a_claim_out_of_sight_wakes_nobody_whom_it_did_not_hinder() {
    let mut story = Story::of(Source::text(
        r#"
goods.bread = {}
interaction.nibble = { takes = "10m", then = ["use 1 bread from target"] }
kind.bin.suffers = ["nibble"]
kind.mouse = { performs = ["nibble"], goals = ["feed"] }
kind.cook.goals = ["fret"]
goal.feed = {}
goal.fret.when = "bin.bread < 1"
activity.gnaw = { serves = "feed", steps = ["do nibble(bin)"] }
activity.pace = { serves = "fret", steps = ["wait 1h"] }
area.house.map = "bm#c"
thing.bin = { kind = "bin", in = "house", at = "b", goods = { bread = 50 } }
thing.mouse = { kind = "mouse", in = "house", at = "m" }
thing.cook = { kind = "cook", in = "house", at = "c" }
"#,
    ));
    assert_eq!(looks_at("fret", &mut story, "2h5m"), 1);
    assert_eq!(story.holds("bin", "bread"), 38);
}
