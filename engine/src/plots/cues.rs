//! Cues: the `emit`s that plots wait for, on their way to the instances that hear them.
//!
//! A cue is due at a time that depends only on when and where it was emitted. One that could come from any settlement
//! waits for the next *round of news*, since until then the shards may run apart.

use loci_lod::Blueprint;
use loci_rules::plot::{InstanceId, Landmark, Signal};
use loci_rules::{Duration, Geography, SettlementId, TextId, ThingId, Time};

use super::Plots;
use super::outlook::ready_at;
use super::stage::{Bounds, is_land};
use crate::events::Cue;
use crate::state::Context;

/// The first round of news after an instant.
pub fn news_after(world: &Blueprint, time: Time) -> Time {
    (time + Duration(1)).round_up(world.rules.repertoire.news_period)
}

/// For a plot without sites, the one settlement that a signal can come from, if there is only one.
pub fn source_of(world: &Blueprint, signal: &Signal) -> Option<SettlementId> {
    let area = signal.area.map(|area| area.seen_from(ThingId::NONE, &world.atlas));
    let within_one = area.filter(|&area| world.atlas.is_within_one_settlement(area));
    within_one.map(ThingId::home).or((world.atlas.settlements().len() == 1).then_some(SettlementId(0)))
}

/// What happens in a land as a whole happens in all that it holds.
fn is_heard_in(world: &Blueprint, area: ThingId, place: ThingId) -> bool {
    let encloses = |outer, inner| world.atlas.area_encloses(outer, inner);
    area == place || encloses(area, place) || is_land(world, place) && encloses(place, area)
}

impl Plots {
    /// Gives a cue to the instances of a plot without sites.
    pub(crate) fn cue_in_the_world(&mut self, cx: Context, (plot, nth): (usize, usize), cue: &Cue) {
        let (world, transition) = (cx.world, &cx.world.rules.repertoire.plots[plot].transitions[nth]);
        let area = transition.on.as_ref().and_then(|signal| signal.area).zip(cue.area.some());
        if area.is_none_or(|(area, place)| {
            let area = area.seen_from(ThingId::NONE, &world.atlas);
            area == place || world.atlas.area_encloses(area, place)
        }) {
            let family = InstanceId::standing_at(plot, ThingId::NONE);
            self.hearers_in(family, transition.opens.is_some()).into_iter().for_each(|id| self.cue(cx, id, nth, cue));
        }
    }

    /// Gives a cue to the instances with a site that hear what happens in any of these areas. None stands for all.
    pub(crate) fn cue_at_sites(
        &mut self,
        cx @ Context { world, .. }: Context,
        what: TextId,
        cue: &Cue,
        places: &[ThingId],
    ) {
        for &(_, plot, nth) in world.rules.repertoire.listeners_at_sites(what) {
            let rule = &world.rules.repertoire.plots[plot];
            let Some(signal) = &rule.transitions[nth].on else { continue };
            let own = signal.bind.iter().find(|&&(part, _)| rule.is_site(part));
            let is_near = signal.area == Some(Landmark::Site) && !places.is_empty();
            // Where the event tells which sites it is for, the others cost nothing.
            let mut sites: Vec<ThingId> = match own {
                Some(&(_, value)) => cue.thing(value).into_iter().collect(),
                None if is_near && !places.iter().any(|&place| is_land(world, place)) => {
                    places.iter().flat_map(|&place| world.atlas.lineage(place)).collect()
                }
                None => self.standing(plot).map(|id| id.site).collect(),
            };
            sites.sort_unstable();
            sites.dedup();
            for family in sites.into_iter().map(|site| InstanceId::standing_at(plot, site)) {
                let Some(bounds) = self.get(family).map(|progress| Bounds::of(world, family, progress)) else {
                    continue;
                };
                let hears = |&place: &ThingId| match (signal.area, bounds) {
                    (Some(area), _) => {
                        let area =
                            area.seen_from(family.site, &world.atlas).some().filter(|&it| world.atlas.is_area(it));
                        area.is_some_and(|area| is_heard_in(world, area, place))
                    }
                    (None, _) if own.is_some() => true,
                    (None, Bounds::Settlement(here)) if !is_land(world, place) => place.home() == here,
                    (None, Bounds::Settlement(here)) => is_heard_in(world, ThingId::new(here, 0), place),
                    (None, _) => is_heard_in(world, family.site, place),
                };
                if places.is_empty() || places.iter().any(hears) {
                    self.hearers_in(family, rule.transitions[nth].opens.is_some())
                        .into_iter()
                        .for_each(|id| self.cue(cx, id, nth, cue));
                }
            }
        }
    }

    /// Only the one that stands opens others.
    fn hearers_in(&self, family: InstanceId, opens: bool) -> Vec<InstanceId> {
        self.ids(if opens { family..=family } else { family.family() }).collect()
    }

    /// Tokens move only at a meeting, so it does not matter how soon after the emitting this is done.
    fn cue(&mut self, Context { world, seed, .. }: Context, id: InstanceId, nth: usize, cue: &Cue) {
        let (plot, progress) = (&world.rules.repertoire.plots[id.plot], &self[id]);
        let transition = &plot.transitions[nth];
        let hours = transition.during.filter(|_| transition.scene.is_none());
        let is_in_time = ready_at(world, id, nth, &progress.transitions[nth], seed) <= cue.emitted
            && hours.is_none_or(|hours| hours.phase(world.rules.clock(cue.emitted)).open);
        // Of many cases, only the one about this thief need be woken.
        let is_about_another = |&(part, value): &(usize, _)| {
            let casting = &progress.parts[part];
            id.serial > 0 && casting.is_engaged && !casting.members.iter().any(|it| Some(it.thing) == cue.thing(value))
        };
        if is_in_time && !transition.on.iter().flat_map(|signal| &signal.bind).any(is_about_another) {
            let cues = &mut self[id].transitions[nth].cues;
            cues.insert(cues.partition_point(|other| other.order() <= cue.order()), cue.clone());
            self.waits.wake(id);
        }
    }
}
