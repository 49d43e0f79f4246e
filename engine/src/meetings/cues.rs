//! Passing on what has been emitted: to the realm's instances, and what the game or those have emitted, to the shards'.

use std::collections::BTreeMap;

use loci_lod::Blueprint;
use loci_rules::{Duration, Geography, SettlementId, TextId, ThingId};

use crate::events::Cue;
use crate::plots::Plots;
use crate::plots::cues::{news_after, source_of};
use crate::plots::stage::is_land;
use crate::plots::state::BEAT;
use crate::realm::Realm;

/// A plot, and one of its transitions.
type Listener = (usize, usize);

/// Those without sites that wait for each event, by the one settlement that it can come from.
#[derive(Debug, Default)]
pub struct Listeners(BTreeMap<TextId, BTreeMap<Option<SettlementId>, Vec<Listener>>>);

impl Listeners {
    pub fn of(world: &Blueprint) -> Self {
        let mut all = Self::default();
        for (index, plot) in world.rules.repertoire.plots.iter().enumerate().filter(|(_, plot)| plot.each.is_none()) {
            for (nth, transition) in plot.transitions.iter().enumerate() {
                let Some(signal) = &transition.on else { continue };
                all.0.entry(signal.what).or_default().entry(source_of(world, signal)).or_default().push((index, nth));
            }
        }
        all
    }

    /// Each with its source. What happens in no area, any of them may hear.
    fn to(&self, what: TextId, area: Option<ThingId>) -> impl Iterator<Item = (Option<SettlementId>, Listener)> {
        let sources = self.0.get(&what).into_iter().flat_map(move |by_source| match area {
            Some(area) => Vec::from_iter([None, Some(area.home())].iter().filter_map(|it| by_source.get_key_value(it))),
            None => by_source.iter().collect(),
        });
        sources.flat_map(|(&source, listeners)| listeners.iter().map(move |&listener| (source, listener)))
    }

    /// What no actor or shard has emitted comes from `origin`, and is due at once.
    pub fn pass_on(&self, realm: &mut Realm, plots: &mut Plots, origin: ThingId) {
        while !realm.events.cues.is_empty() {
            for (what, cue) in std::mem::take(&mut realm.events.cues) {
                let (is_prompt, area) = (cue.area.is_none(), cue.area.some().unwrap_or(origin));
                if !is_prompt && plots.is_empty() {
                    continue;
                }
                let due = if is_prompt { cue.emitted.round_up(BEAT) } else { news_after(&realm.world, cue.emitted) };
                let cue = Cue { area, due, ..cue };
                for (source, listener) in self.to(what, area.some()) {
                    let due =
                        if is_prompt || source.is_none() { due } else { (cue.emitted + Duration(1)).round_up(BEAT) };
                    plots.cue_in_the_world(realm.context(), listener, &Cue { due, ..cue.clone() });
                }
                if !realm.world.rules.repertoire.listeners_at_sites(what).is_empty() {
                    let places = area.some().map_or_else(|| places_of(realm, &cue), |area| vec![area]);
                    plots.cue_at_sites(realm.context(), what, &cue, &places);
                    if is_prompt {
                        cue_shards(realm, what, &cue, &places);
                    }
                }
            }
        }
    }
}

/// An event of the game's happens wherever the things that it names are. One that names none happens everywhere.
fn places_of(realm: &mut Realm, cue: &Cue) -> Vec<ThingId> {
    let place_of = |thing| match realm.world.atlas.is_area(thing) {
        true => thing,
        false => {
            let settlement = realm.settle_on(thing);
            realm.shards[settlement.index()].state.things.area_of(&realm.world, thing)
        }
    };
    cue.things().map(place_of).collect()
}

fn cue_shards(realm: &mut Realm, what: TextId, cue: &Cue, places: &[ThingId]) {
    let world = realm.world.clone();
    let is_widespread = places.is_empty() || places.iter().any(|&place| is_land(&world, place));
    let mut settlements: Vec<_> = match is_widespread {
        true => realm.settlements().collect(),
        false => places.iter().map(|place| place.home()).collect(),
    };
    settlements.sort_unstable();
    settlements.dedup();
    for id in settlements {
        // It may have a site to spawn yet.
        realm.settle_shard(id);
        if realm.shards.shell(id).plots.all().is_some() {
            realm.with_shard(id, |shard, cx, _| shard.cue_plots(cx, what, cue, places));
        }
    }
}
