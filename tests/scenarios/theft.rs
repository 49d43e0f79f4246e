//! The valley's theft: witnessed, gossiped about, and ending in an arrest.

use genius_loci::{Detail, Experience, Recall};

use crate::rumours::hearings;
use crate::story::{Story, span, valley};

#[test]
fn a_constable_leaves_the_thieves_of_other_villages_alone() {
    let mut story = Story::of(valley(2));
    story.until("15d");
    for village in ["village-1", "village-2"] {
        let constable = format!("{village}/josef");
        assert_eq!(hearings(&story, "theft").iter().filter(|(who, ..)| *who == constable).count(), 2);
        assert!(story.deeds_of(&constable).contains(&format!("arrest {village}/otto")));
    }
    assert_eq!(story.beginnings("call_before_dawn").len(), 2);
}

#[test]
fn the_theft_ends_in_an_arrest_watched_unwatched_and_across_a_save() {
    let hashes = [(Detail::Full, false), (Detail::Abstract, false), (Detail::Abstract, true)].map(|(detail, saves)| {
        let mut story = Story::of(valley(1));
        story.detail(detail);
        for day in 8..16 {
            story.until(&format!("{day}d16h"));
            if saves {
                story.save_and_resume();
            }
        }
        let deeds = story.done().filter(|deed| ["steal", "arrest"].contains(&deed.what.as_str()));
        let deeds: Vec<_> = deeds.map(|deed| format!("{} {} {}", deed.actor, deed.what, deed.target)).collect();
        assert_eq!(deeds, ["village-1/otto steal village-1/tankard", "village-1/josef arrest village-1/otto"]);
        assert!(hearings(&story, "theft").iter().filter(|(_, source, _)| source.is_none()).count() >= 8);
        let learned = story.recall("village-1/josef", &Recall::all().about("village-1/tankard")).episodes.remove(0);
        assert!(learned.how == Experience::Told && learned.from < story.times_of("arrest")[0]);
        assert!(story.recall("village-1/anna", &Recall::all()).opinions["village-1/otto"] < -20.0);
        assert!(story.endings("sit_in_the_stocks")[0].0 - story.times_of("arrest")[0] >= span("4h"));
        assert_eq!((story.holder("village-1/tankard").as_str(), story.stalled()), ("village-1/pub/taproom", vec![]));
        story.hash()
    });
    assert_eq!(hashes[1], hashes[2]);
}
