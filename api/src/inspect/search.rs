//! Finding areas and things by parts of their names.

use std::cmp::Reverse;

use loci_rules::ThingId;

use crate::{Simulation, Thing};

const MATCHES_WEIGHED: usize = 400;

/// At most `limit` areas and things that have each word of a text somewhere in their full name, as for a search box.
/// Those whose own name is most like a word come first.
pub fn search<'a>(simulation: &'a Simulation, text: &str, limit: usize) -> Vec<Thing<'a>> {
    let (realm, world, lower) = (simulation.realm(), simulation.realm().world(), text.to_lowercase());
    let words: Vec<&str> = lower.split(['/', ' ']).filter(|word| !word.is_empty()).collect();
    let is_match = |&thing: &ThingId| {
        let kind = realm.state(thing).map_or("", |state| &world.rules.kind(state.kind).name);
        let name = format!("{} {kind}", world.atlas.name(thing)).to_lowercase();
        !words.is_empty() && words.iter().all(|word| name.contains(word))
    };
    let mut found = world.atlas.search(&words, MATCHES_WEIGHED.max(limit));
    found.extend(realm.spawned_things().filter(is_match).take(limit));
    found.extend(world.atlas.find(text.trim()).filter(|thing| realm.has_had(*thing) && !found.contains(thing)));
    found.sort_by_cached_key(|&thing| {
        let name = world.atlas.name(thing).to_lowercase();
        let own = name.rsplit('/').next().unwrap_or_default();
        let whole_words = words.iter().filter(|word| name.split('/').any(|part| part == **word)).count();
        (name != lower.trim(), Reverse(whole_words), !words.iter().any(|word| own.starts_with(word)))
    });
    found.into_iter().filter_map(|thing| Thing::new(simulation.names(), thing)).take(limit).collect()
}
