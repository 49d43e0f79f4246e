//! The built-in company takes orders through its process.

use genius_loci::Source;

use crate::story::{NOTHING, Story, at_both_levels};

fn fired(story: &Story, transition: &str) -> u64 {
    story.simulation.plots()["orders"].transitions[transition].firings
}

#[test]
fn every_order_is_shipped_or_is_at_some_stage() {
    at_both_levels(Source::built_in("company"), |story| {
        let places = story.until("13d").simulation.plots().remove("orders").unwrap().places;
        let stages = ["ordered", "drawing", "drawn", "building", "built", "testing", "shipped"];
        let (orders, shipped) = (story.times_of("answer").len() as u32, u64::from(places["shipped"]));
        assert_eq!(stages.map(|stage| places[stage]).iter().sum::<u32>(), orders);
        assert!(shipped >= 20 && fired(story, "reject") > 0, "{places:?}");
        assert_eq!((story.holds("dispatch", "pumps"), story.ledger("euros").made), (shipped, 900 * shipped));
        assert_eq!(story.ledger("parts").used, 4 * fired(story, "start_building"));
        assert!(fired(story, "receive_parts") > 0);
        let meetings = story.firings_in("meetings").into_iter().filter(|one| one.1 == "meet");
        assert_eq!(meetings.map(|(time, _)| time.as_secs() / 86_400).collect::<Vec<_>>(), [0, 7]);
        assert_eq!((story.stalled(), story.plot_failures()), (vec![], vec![]));
    });
}

#[test]
fn without_an_inspector_the_pumps_pile_up_until_one_is_found() {
    let mut story = Story::of(Source::built_in("company"));
    story.script("0s do quinn.trade = 'none'\n3d do frida.trade = 'quality'").until("3d");
    assert!(story.simulation.plots()["orders"].places["built"] >= 4);
    assert_eq!(story.ledger("pumps").made, 0);
    assert!(story.until("5d").ledger("pumps").made >= 4);
}

#[test]
fn the_manager_takes_the_calls_when_the_salesman_has_left() {
    let mut story = Story::of(Source::built_in("company"));
    story.script("20h do remove sam").until("3d");
    assert!(story.deeds_of("marta").len() >= 3);
    assert_eq!(story.plot_failures(), NOTHING);
}
