//! Reading the state one area or thing at a time.

use genius_loci::{Listing, Query, Recall, Source};

use crate::story::{HAMLETS, Story, valley};

fn names(listing: &Listing) -> Vec<String> {
    listing.things().map(|(name, _)| name).collect()
}

#[test]
fn a_listing_is_written_just_as_its_state_is() {
    // Past nine villages, the order of names is not the declared one.
    let mut story = Story::of(valley(11));
    let simulation = &story.until("3h").simulation;
    for (listing, has_plots) in [(simulation.listing(), true), (simulation.listing_of("village-2").unwrap(), false)] {
        let text = serde_json::to_string(&listing).unwrap();
        assert!(text == serde_json::to_string(&listing.to_state()).unwrap());
        assert_eq!(text.contains(r#""plots":"#), has_plots);
    }
}

#[test]
fn a_query_narrows_a_listing_to_things_that_both_have() {
    let mut story = Story::of(valley(2));
    let simulation = &story.until("4h").simulation;
    let state = simulation.state_of("village-2/mine-1").unwrap();
    let wanted = |passes: &dyn Fn(&genius_loci::ThingState) -> bool| {
        let wanted = Vec::from_iter(state.things.iter().filter(|it| passes(it.1)).map(|it| it.0.clone()));
        assert!(!wanted.is_empty() && wanted.len() < state.things.len());
        wanted
    };
    let mine = simulation.listing_of("village-2/mine-1").unwrap();
    let hewers = mine.clone().matching(&Query::all().of_kind("hewer")).unwrap();
    assert_eq!(names(&hewers), wanted(&|thing| thing.kind == "hewer"));
    let goal = &state.things[&names(&hewers)[0]].doing[0];
    assert_eq!(names(&mine.doing(goal)), wanted(&|thing| thing.doing.contains(goal)));

    let actors = simulation.listing().matching(&Query::all().actors()).unwrap();
    assert_eq!((actors.things().count(), actors.areas().count(), actors.plots().len()), (52, 0, 0));
    assert!(simulation.listing().matching(&Query::all().of_kind("hewre")).is_err());
}

#[test]
fn an_actor_can_be_asked_for_its_news_alone() {
    let mut story = Story::of(Source::text(HAMLETS));
    story.until("1h").apply("emit brawl(doer = bob, victim = ann, weapon = poker)").until("20h");
    let [all, news] = [Recall::all(), Recall::all().news()].map(|question| story.recall("ann", &question));
    let facts = all.episodes.iter().filter(|episode| episode.fact.is_some());
    assert!(news.episodes.iter().map(|it| &it.text).eq(facts.map(|it| &it.text)));
    assert!(!news.episodes.is_empty() && news.episodes.len() < all.episodes.len());
    assert_eq!(news.opinions, all.opinions);
}
