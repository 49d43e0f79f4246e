//! From the engine's memories to an answer.

use std::collections::BTreeMap;
use std::ops::Range;
use std::time::Duration;

use loci_engine::query::explain;
use loci_engine::query::recall::Spell;
use loci_lod::Blueprint;
use loci_rules::rumours::{Rumour, Tale, opinion};
use loci_rules::{Geography, Place, ThingId, Time};

use super::sentences::{Speaker, retell};
use super::{Episode, Experience, Fact, LastSeen, Meeting, Recall, Recollection, Routine};
use crate::Error;
use crate::names::Names;
use crate::time::{length, since_start};

/// What takes less than this a day is not worth calling a routine.
const ROUTINE_HOURS_MIN: f64 = 0.1;

impl Fact {
    pub(crate) fn new(world: &Blueprint, tale: &Tale) -> Self {
        let (notable, name) = (world.rules.notable(tale.notable), |thing| world.atlas.name(thing));
        let parts = notable.parts.iter().zip(&tale.parts);
        Self {
            what: notable.name.clone(),
            at: since_start(tale.time),
            area: name(world.atlas.area_at(tale.at)),
            parts: parts.filter_map(|(part, (thing, _))| Some((part.name.clone(), name(thing.some()?)))).collect(),
            says: retell(world, tale, world.atlas.area_at(tale.at), ThingId::NONE),
        }
    }
}

/// A question whose names have been looked up.
struct Inquiry<'a> {
    names: Names<'a>,
    speaker: Speaker<'a>,
    time: Range<Duration>,
    area: Option<ThingId>,
    about: Option<ThingId>,
}

impl Recall {
    pub(crate) fn put_to(&self, names: Names, actor: ThingId) -> Result<Recollection, Error> {
        let (realm, world) = (names.realm, &**names.realm.world());
        let inquiry = Inquiry {
            names,
            speaker: Speaker { world, actor, now: realm.now() },
            time: self.time.clone().unwrap_or(Duration::ZERO..Duration::MAX),
            area: self.area.as_ref().map(|area| names.area(area)).transpose()?,
            about: self.about.as_ref().map(|thing| names.find(thing, "thing")).transpose()?,
        };
        let spells = if self.news { Vec::new() } else { loci_engine::query::recall::spells_of(realm, actor) };
        let mut episodes: Vec<Episode> = spells.iter().filter_map(|spell| inquiry.spent(spell)).collect();
        episodes.extend(
            loci_engine::query::recall::rumours_of(realm, actor).filter_map(|rumour| inquiry.learned(rumour, &spells)),
        );
        episodes.sort_by_key(|episode| episode.from);
        let opinions = inquiry.opinions();
        Ok(Recollection {
            actor: world.atlas.name(actor),
            episodes,
            routines: if self.news { Vec::new() } else { inquiry.routines() },
            views: opinions.iter().map(|(&of, &opinion)| inquiry.speaker.view(of, opinion)).collect(),
            opinions: opinions.into_iter().map(|(of, opinion)| (world.atlas.name(of), opinion)).collect(),
            last_seen: inquiry.about.filter(|&thing| thing != actor).map(|thing| inquiry.last_seen(thing, &spells)),
        })
    }
}

impl Inquiry<'_> {
    fn takes_in(&self, area: ThingId) -> bool {
        self.area.is_none_or(|outer| outer == area || self.names.atlas().area_encloses(outer, area))
    }

    fn overlaps(&self, from: Time, to: Time) -> bool {
        since_start(from) < self.time.end && since_start(to) > self.time.start
    }

    fn meetings(&self, company: &[(ThingId, Time, Time)]) -> Vec<Meeting> {
        let meeting = |&(actor, from, to)| Meeting {
            actor: self.names.atlas().name(actor),
            from: since_start(from),
            to: since_start(to),
        };
        company.iter().map(meeting).collect()
    }

    fn spent(&self, spell: &Spell) -> Option<Episode> {
        let company: Vec<_> = spell.company.iter().copied().filter(|&(_, from, to)| self.overlaps(from, to)).collect();
        let is_about = |thing| thing == self.speaker.actor || company.iter().any(|&(other, ..)| other == thing);
        let is_asked =
            self.takes_in(spell.area) && self.overlaps(spell.from, spell.to) && self.about.is_none_or(is_about);
        is_asked.then(|| Episode {
            how: Experience::Did,
            from: since_start(spell.from),
            to: since_start(spell.to),
            area: self.names.atlas().name(spell.area),
            what: spell.activity.map(|activity| self.speaker.world.rules.activity(activity).name.clone()),
            with: self.meetings(&company),
            fact: None,
            told_by: Vec::new(),
            text: self.speaker.spent(spell, company.iter().map(|&(other, ..)| other)),
        })
    }

    fn learned(&self, rumour @ Rumour { tale, heard, source, .. }: &Rumour, spells: &[Spell]) -> Option<Episode> {
        let area = rumour.area();
        let (world, chain) = (self.speaker.world, loci_engine::query::recall::chain_of(self.names.realm, rumour));
        let is_then_and_there = |time, area| self.time.contains(&since_start(time)) && self.takes_in(area);
        let is_asked = (is_then_and_there(*heard, area) || is_then_and_there(tale.time, world.atlas.area_at(tale.at)))
            && self.about.is_none_or(|thing| tale.names(thing) || thing == *source);
        let company = spells.iter().filter(|spell| spell.area == area).flat_map(|spell| &spell.company);
        let present: Vec<_> = company.copied().filter(|(_, from, to)| (from..=to).contains(&heard)).collect();
        is_asked.then(|| Episode {
            how: if rumour.hops() == 0 { Experience::Saw } else { Experience::Told },
            from: since_start(*heard),
            to: since_start(*heard),
            area: world.atlas.name(area),
            what: Some(world.rules.notable(tale.notable).name.clone()),
            with: self.meetings(&present),
            fact: Some(Fact::new(world, tale)),
            text: self.speaker.learned(rumour, &chain),
            told_by: chain.into_iter().map(|teller| world.atlas.name(teller)).collect(),
        })
    }

    fn routines(&self) -> Vec<Routine> {
        let routines = loci_engine::query::recall::routines_of(self.names.realm, self.speaker.actor).into_iter();
        let asked = routines.filter(|(routine, hours)| {
            *hours >= ROUTINE_HOURS_MIN && self.takes_in(routine.area()) && self.about.is_none()
        });
        let describe = |(routine, hours): (loci_engine::query::recall::Routine, f64)| Routine {
            what: self.speaker.world.rules.activity(routine.activity()).name.clone(),
            area: self.names.atlas().name(routine.area()),
            daily: Duration::from_secs((hours * 3600.0) as u64),
            around: length(routine.around()),
            text: self.speaker.routine(&routine, hours),
        };
        asked.map(describe).collect()
    }

    fn opinions(&self) -> BTreeMap<ThingId, f64> {
        let Speaker { world, actor, now } = self.speaker;
        let rumours: Vec<Rumour> = loci_engine::query::recall::rumours_of(self.names.realm, actor).cloned().collect();
        let named = rumours.iter().flat_map(|rumour| &rumour.tale.parts).filter_map(|(thing, _)| thing.some());
        let others = named.filter(|&thing| thing != actor && self.about.is_none_or(|about| about == thing));
        others
            .map(|thing| (thing, opinion(&world.rules, &rumours, thing, now).value))
            .filter(|&(_, value)| value != 0.0)
            .collect()
    }

    /// People are noted only when they are thought of, so a meeting may be later than the belief.
    fn last_seen(&self, thing: ThingId, spells: &[Spell]) -> LastSeen {
        let (atlas, (place, seen)) =
            (self.names.atlas(), explain::belief_in_place(self.names.realm, self.speaker.actor, thing));
        let believed = match place {
            Place::At(at) => Some(atlas.area_at(at)),
            Place::In(holder) => Some(holder),
            Place::Unknown | Place::Gone => None,
        };
        let meetings =
            spells.iter().flat_map(|spell| spell.company.iter().map(|&(other, _, to)| (other, to, spell.area)));
        let met = meetings.filter(|&(other, to, _)| other == thing && (to > seen || believed.is_none())).max();
        let (holder, at) = met.map_or((believed, seen), |(_, to, area)| (Some(area), to));
        LastSeen {
            holder: holder.map(|it| atlas.name(it)),
            at: since_start(at),
            text: self.speaker.last_seen(thing, holder, at),
        }
    }
}
