//! Cues: the `emit`s that plots wait for, on their way from a shard to a transition.
//!
//! A cue is due at a time that depends only on when and where it was emitted. One that could come from any settlement
//! waits for the next *round of news*, since until then the shards may run apart.

use loci_lod::Blueprint;
use loci_lod::publicity::NEWS_PERIOD_MAX;
use loci_rules::plot::Signal;
use loci_rules::{Duration, Geography, SettlementId, TextId, ThingId, Time, ValueType};

use super::outlook::ready_at;
use super::{BEAT, round_up};
use crate::Engine;
use crate::events::{Chronicle, Emission, EventKind};
use crate::things::Things;

#[derive(Clone, Debug)]
pub struct Cue {
    pub due: Time,
    pub emitted: Time,
    /// The smallest area that its actor was in. `NONE` if a command or a plot has emitted it.
    pub area: ThingId,
    pub actor: ThingId,
    /// Those of its values that are things.
    pub values: Vec<(TextId, ThingId)>,
}

/// What a shard has emitted since it was last collected from.
#[derive(Clone, Debug, Default)]
pub struct Cues(Vec<(TextId, Cue)>);

impl Cue {
    /// `None` names the actor.
    pub fn value(&self, name: Option<TextId>) -> Option<ThingId> {
        let named = |name| self.values.iter().find(|(other, _)| *other == name).map(|&(_, thing)| thing);
        name.map_or(Some(self.actor), named)?.some()
    }

    fn order(&self) -> (Time, Time, SettlementId) {
        (self.due, self.emitted, self.area.home())
    }
}

/// The one settlement that a signal can come from, if there is only one.
pub(super) fn source_of(world: &Blueprint, signal: &Signal) -> Option<SettlementId> {
    let within_one = signal.area.filter(|&area| world.atlas.is_within_one_settlement(area));
    within_one.map(ThingId::home).or((world.atlas.settlements().len() == 1).then_some(SettlementId(0)))
}

impl Chronicle {
    /// Counts an emission, and tells it to the plots that wait for it, and to whoever listens.
    pub fn publish(&mut self, world: &Blueprint, things: &Things, now: Time, emission: Emission) {
        self.count_emitted(emission.what, 1);
        self.cue_plots(world, things, now, &emission);
        self.emit(now, || EventKind::Emitted(emission));
    }

    fn cue_plots(&mut self, world: &Blueprint, things: &Things, now: Time, emission: &Emission) {
        if world.rules.repertoire.awaited.binary_search(&emission.what).is_err() {
            return;
        }
        let area = emission.actor.some().map_or(ThingId::NONE, |actor| {
            things.location(actor).map_or(things.outermost_area(), |at| world.atlas.area_at(at))
        });
        let values = emission.values.iter().filter(|(_, value_type, _)| *value_type == ValueType::Thing);
        let values = values.map(|&(name, _, value)| (name, ThingId::from_value(value))).collect();
        let cue = Cue { due: Time::NEVER, emitted: now, area, actor: emission.actor, values };
        self.cues.get_or_insert_default().0.push((emission.what, cue));
    }
}

impl Engine {
    /// The first round of news after an instant.
    pub(super) fn news_after(&self, time: Time) -> Time {
        let period = self.shortest_road.map_or(NEWS_PERIOD_MAX, |road| road.clamp(BEAT, NEWS_PERIOD_MAX));
        round_up(time + Duration(1), Duration(period.0 - period.0 % BEAT.0))
    }

    /// Tokens move only at meetings, so it does not matter how soon after the emitting this is done.
    pub(crate) fn take_cues(&mut self, Cues(cues): Cues) {
        let world = self.world.clone();
        for (what, cue) in cues {
            let news = self.news_after(cue.emitted);
            for (plot, progress) in world.rules.repertoire.plots.iter().zip(&mut self.plots) {
                for (transition, standing) in plot.transitions.iter().zip(&mut progress.transitions) {
                    let Some(signal) = transition.on.as_ref().filter(|signal| signal.what == what) else { continue };
                    let is_here = signal
                        .area
                        .zip(cue.area.some())
                        .is_none_or(|(wanted, area)| wanted == area || world.atlas.area_encloses(wanted, area));
                    let hours = transition.during.filter(|_| transition.scene.is_none());
                    let is_in_time = ready_at(plot, transition, standing, self.seed) <= cue.emitted
                        && hours.is_none_or(|hours| hours.phase(world.rules.clock(cue.emitted)).open);
                    if !is_here || !is_in_time {
                        continue;
                    }
                    let due = match source_of(&world, signal) {
                        _ if cue.area.is_none() => round_up(cue.emitted, BEAT),
                        Some(_) => round_up(cue.emitted + Duration(1), BEAT),
                        None => news,
                    };
                    let cue = Cue { due, ..cue.clone() };
                    let position = standing.cues.partition_point(|other| other.order() <= cue.order());
                    standing.cues.insert(position, cue);
                }
            }
        }
    }
}
