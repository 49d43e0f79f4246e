//! The views for debug tools, in `genius_loci::inspect`.

use genius_loci::inspect::{Census, Search};
use genius_loci::{Simulation, Source};

use crate::story::{load, scene};

#[test]
fn a_census_of_a_thing_counts_those_who_are_in_it() {
    let world = "
        area.yard = {}
        kind.cart = {}
        kind.carter = { is = 'person', goals = ['idle'] }
        thing.cart = { kind = 'cart', in = 'yard' }
        thing.carter = { kind = 'carter', in = 'yard', count = 3 }";
    let mut simulation = Simulation::new(&load(scene(world)), 1);
    simulation.apply("move carter-1 to cart").unwrap();
    simulation.apply("move carter-3 to cart").unwrap();
    let census = Census::of(&simulation, simulation.find("cart").ok()).unwrap();
    assert_eq!(Vec::from_iter(census.actors().map(|actor| actor.name())), ["carter-1", "carter-3"]);
    assert_eq!(census.population(), 2);
}

#[test]
fn a_search_finds_an_accent_however_it_is_encoded() {
    let simulation = Simulation::new(&load(Source::text("area.'caf\u{e9}' = {}")), 1);
    for typed in ["caf\u{e9}", "cafe\u{301}"] {
        let found = Search::new(&simulation, typed, 5).best;
        assert_eq!(Vec::from_iter(found.iter().map(|area| area.name())), ["caf\u{e9}"]);
    }
}
