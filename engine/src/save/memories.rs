//! What actors remember, to its records and back. Under a patch, what has no counterpart is forgotten.

use std::sync::Arc;

use loci_rules::rumours::{Rumour, Tale};
use loci_rules::{NotableId, Place, SettlementId, Short, ThingId, Time, kept};
use loci_save::NameReader;
use loci_save::records::*;
use loci_save::writer::id;

use super::Writer;
use crate::state::{Diary, OpenStay, Past, Pasts, Routine, Stay};

impl Writer<'_> {
    pub(super) fn rumour(self, rumour @ Rumour { tale, source, heard, .. }: &Rumour) -> RumourRecord {
        let notable = self.realm.world.rules.notable(tale.notable);
        let parts = notable.parts.iter().zip(&tale.parts);
        RumourRecord {
            notable: notable.text.0,
            time: tale.time.0,
            at: self.names.point(tale.at),
            parts: parts
                .map(|(part, &(thing, place))| (part.text.0, thing.some().map(id), self.names.place(place)))
                .collect(),
            source: source.some().map(id),
            heard: heard.0,
            area: id(rumour.area()),
            hops: rumour.hops(),
        }
    }

    pub(super) fn past(self, (actor, past): (ThingId, &Past), here: SettlementId) -> PastRecord {
        PastRecord {
            stay: past
                .stay
                .map(|stay| stay_record(stay.until(actor, Time::NEVER), here))
                .map(|(_, area, activity, from, _)| (area, activity, from)),
            routines: past
                .routines
                .iter()
                .map(|it| (it.activity().0.into(), id(it.area()), it.hours, it.hand))
                .collect(),
            day: past.day,
            days: past.days,
            visits: past.visits.iter().map(|&(settlement, left)| (id(ThingId::new(settlement, 0)), left.0)).collect(),
            rumours: past.rumours.iter().map(|rumour| self.rumour(rumour)).collect(),
        }
    }
}

pub fn diary_record(diary: &Diary, here: SettlementId) -> DiaryRecord {
    let mut stays = Vec::with_capacity(diary.len());
    diary.iter().for_each(|stay| stays.push(stay_record(stay, here)));
    DiaryRecord(stays)
}

#[inline(always)]
fn stay_record(Stay { actor, area, activity, from, to }: Stay, here: SettlementId) -> StayRecord {
    let area = ThingId::new(here, area as usize);
    (id(actor), id(area), activity.map(|activity| activity.0.into()), from.0, to.0.saturating_sub(from.0))
}

#[inline(always)]
fn read_stay(
    reader: &NameReader,
    (actor, area, activity, from, lasted): StayRecord,
    here: SettlementId,
) -> Option<Stay> {
    reader.world.rules.retention.span?;
    Some(Stay {
        actor: reader.thing(actor)?,
        area: reader.area(area).filter(|area| area.home() == here)?.local() as u32,
        activity: activity.and_then(|word| reader.activity(word)),
        from: reader.moment(from),
        to: reader.moment(from.saturating_add(lasted)),
    })
}

pub fn read_diary(reader: &NameReader, DiaryRecord(stays): &DiaryRecord, here: SettlementId) -> Diary {
    Diary::of(here, stays.iter().filter_map(|&record| read_stay(reader, record, here)))
}

/// Adds an actor's past to its party's. A tale that several of them know is kept once.
pub fn read_past(
    reader: &NameReader,
    record: &PastRecord,
    actor: Id,
    (pasts, here): (&mut Pasts, SettlementId),
    tales: &mut Vec<Arc<Tale>>,
) {
    let routine = |&(activity, area, hours, hand): &(Word, Id, f32, [f32; 2])| {
        let is_sound = hand.into_iter().chain([hours]).all(f32::is_finite);
        Some(Routine::new(reader.activity(activity)?, reader.area(area)?, hours, hand)).filter(|_| is_sound)
    };
    let stay = record.stay.and_then(|(area, activity, from)| read_stay(reader, (actor, area, activity, from, 0), here));
    let past = Past {
        stay: stay.map(|Stay { area, activity, from, .. }| OpenStay { area, activity, from }),
        routines: record.routines.iter().filter_map(routine).short(),
        day: record.day,
        days: record.days,
        visits: record
            .visits
            .iter()
            .filter_map(|&(area, left)| Some((reader.area(area)?.home(), reader.moment(left))))
            .collect(),
        rumours: kept(&record.rumours, |saved| read_rumour(reader, saved, tales)),
    };
    if let Some(actor) = reader.thing(actor) {
        pasts.insert(actor, Box::new(past));
    }
}

pub fn read_rumour(reader: &NameReader, record: &RumourRecord, tales: &mut Vec<Arc<Tale>>) -> Option<Rumour> {
    let notables = &reader.world.rules.notables;
    let notable = notables.iter().position(|notable| reader.text(record.notable) == Some(notable.text.index()))?;
    let parts = notables[notable].parts.iter().map(|part| {
        let saved = record.parts.iter().find(|(name, ..)| reader.text(*name) == Some(part.text.index()));
        let known = saved.and_then(|&(_, thing, place)| {
            Some((reader.thing(thing?)?, reader.place(place).unwrap_or(Place::Unknown)))
        });
        known.unwrap_or((ThingId::NONE, Place::Unknown))
    });
    let (time, at) = (reader.moment(record.time), reader.location(record.at)?);
    let tale = Tale { notable: NotableId::at(notable), time, at, parts: parts.collect() };
    let known = tales.partition_point(|other| other.time < time);
    let tale = tales[known..]
        .iter()
        .take_while(|other| other.time == time)
        .find(|other| ***other == tale)
        .cloned()
        .unwrap_or_else(|| {
            tales.insert(known, Arc::new(tale));
            tales[known].clone()
        });
    let source = record.source.and_then(|source| reader.thing(source)).unwrap_or(ThingId::NONE);
    let area = reader.area(record.area).unwrap_or(reader.world.atlas.area_at(tale.at));
    Some(Rumour::new(tale, source, (reader.moment(record.heard), area), record.hops))
}
