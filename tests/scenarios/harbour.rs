//! The harbour: boats that keep to the tide, and a smuggling plot with three endings.

use genius_loci::{Detail, Source};

use crate::story::{NOTHING, Story, load};

fn ending(story: &mut Story) -> Vec<String> {
    story
        .simulation
        .plots()
        .remove("smuggling")
        .unwrap()
        .places
        .into_iter()
        .filter(|(_, tokens)| *tokens > 0)
        .map(|(place, _)| place)
        .collect()
}

#[test]
fn the_smugglers_are_caught_or_get_away_and_watching_does_not_say_which() {
    let world = load(Source::built_in("harbour"));
    for (seed, wanted) in [(1, "caught"), (2, "got_away")] {
        for detail in [Detail::Abstract, Detail::Full] {
            let mut story = Story::in_world(&world, seed);
            story.detail(detail).until("7d").save_and_resume().until("15d");
            assert_eq!(ending(&mut story), [wanted], "seed {seed}, {detail:?}");
            assert_eq!(story.stalled(), NOTHING);
            assert!(story.ledger("fish").made > 1000);
        }
    }
}

#[test]
fn with_the_cove_closed_the_run_is_called_off() {
    let mut story = Story::of(Source::built_in("harbour"));
    story.script("0s block sea cove").until("5d");
    assert_eq!(ending(&mut story), ["called_off"]);
    assert!(story.plot_failures().iter().any(|why| why.contains("no route to cove")), "{:?}", story.plot_failures());
}

#[test]
fn no_boat_sails_while_the_bar_is_dry() {
    let mut story = Story::of(Source::built_in("harbour").set("kind.port.props.bar.start=99"));
    assert_eq!(story.until("2d").ledger("fish").made, 0);
}
