//! Cues: the `emit`s that plots wait for, on their way from a shard to a transition.
//!
//! A cue is due at a time that depends only on when and where it was emitted. One that could come from any settlement
//! waits for the next *round of news*, since until then the shards may run apart.

use std::collections::BTreeMap;

use loci_lod::Blueprint;
use loci_lod::publicity::NEWS_PERIOD_MAX;
use loci_rules::plot::Signal;
use loci_rules::{Duration, Geography, SettlementId, TextId, ThingId, Time};

use super::Plots;
use super::outlook::ready_at;
use super::state::BEAT;
use crate::events::Cue;
use crate::realm::Realm;

/// The one settlement that a signal can come from, if there is only one.
pub(super) fn source_of(world: &Blueprint, signal: &Signal) -> Option<SettlementId> {
    let within_one = signal.area.filter(|&area| world.atlas.is_within_one_settlement(area));
    within_one.map(ThingId::home).or((world.atlas.settlements().len() == 1).then_some(SettlementId(0)))
}

/// A plot, and one of its transitions.
type Listener = (usize, usize);

/// Those that wait for each event, by the one settlement that it can come from.
#[derive(Debug, Default)]
pub(super) struct Listeners(BTreeMap<TextId, BTreeMap<Option<SettlementId>, Vec<Listener>>>);

impl Listeners {
    pub fn of(world: &Blueprint) -> Self {
        let mut all = Self::default();
        for (index, plot) in world.rules.repertoire.plots.iter().enumerate() {
            for (nth, transition) in plot.transitions.iter().enumerate() {
                let Some(signal) = &transition.on else { continue };
                all.0.entry(signal.what).or_default().entry(source_of(world, signal)).or_default().push((index, nth));
            }
        }
        all
    }

    /// What a command or a plot emits is in no area, and any of them may hear it.
    fn to(&self, what: TextId, area: Option<ThingId>) -> Vec<Listener> {
        let Some(by_source) = self.0.get(&what) else { return Vec::new() };
        match area {
            Some(area) => {
                [None, Some(area.home())].iter().filter_map(|it| by_source.get(it)).flatten().copied().collect()
            }
            None => by_source.values().flatten().copied().collect(),
        }
    }
}

impl Plots {
    /// Tokens move only while no shard is behind, so it does not matter how soon after the emitting this is done.
    pub fn take_cues(&mut self, realm: &mut Realm) {
        for (what, cue) in std::mem::take(&mut realm.events.cues) {
            let (world, news) = (&realm.world, news_after(realm, cue.emitted));
            for (index, nth) in self.listeners.to(what, cue.area.some()) {
                let plot = &world.rules.repertoire.plots[index];
                let (transition, standing) = (&plot.transitions[nth], &mut self.all[index].transitions[nth]);
                let Some(signal) = &transition.on else { continue };
                let is_here = signal
                    .area
                    .zip(cue.area.some())
                    .is_none_or(|(wanted, area)| wanted == area || world.atlas.area_encloses(wanted, area));
                let hours = transition.during.filter(|_| transition.scene.is_none());
                let is_in_time = ready_at(plot, transition, standing, realm.seed) <= cue.emitted
                    && hours.is_none_or(|hours| hours.phase(world.rules.clock(cue.emitted)).open);
                if !is_here || !is_in_time {
                    continue;
                }
                let due = match source_of(world, signal) {
                    _ if cue.area.is_none() => cue.emitted.round_up(BEAT),
                    Some(_) => (cue.emitted + Duration(1)).round_up(BEAT),
                    None => news,
                };
                let cue = Cue { due, ..cue.clone() };
                let position = standing.cues.partition_point(|other| other.order() <= cue.order());
                standing.cues.insert(position, cue);
                self.waits.wake(index);
            }
        }
    }
}

/// The first round of news after an instant.
pub(super) fn news_after(realm: &Realm, time: Time) -> Time {
    let period = realm.shortest_road.map_or(NEWS_PERIOD_MAX, |road| road.clamp(BEAT, NEWS_PERIOD_MAX));
    (time + Duration(1)).round_up(Duration(period.0 - period.0 % BEAT.0))
}
