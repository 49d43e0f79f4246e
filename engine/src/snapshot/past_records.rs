//! What actors remember, to its records and back. Under a patch, what has no counterpart is forgotten.

use std::sync::Arc;

use loci_rules::hearsay::{Rumour, Tale};
use loci_rules::{NotableId, Place, SettlementId, ThingId, Time};
use serde::{Deserialize, Serialize};

use super::records::{Id, PlaceRecord, Point, Word};
use super::save::{Scribe, id};
use super::translator::Translator;
use crate::past::{Diary, Past, Routine, Stay};
use crate::things::Things;

/// Whose, the area, the activity, when it began and how long it lasted.
pub type StayRecord = (Id, Id, Option<Word>, i64, i64);

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PastRecord {
    /// The area, the activity and the beginning of the stay that is under way.
    stay: Option<(Id, Option<Word>, i64)>,
    /// Each activity and area, with its hours and its hand.
    routines: Vec<(Word, Id, f32, [f32; 2])>,
    day: u32,
    days: f32,
    /// An area of each settlement.
    visits: Vec<(Id, i64)>,
    rumours: Vec<RumourRecord>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RumourRecord {
    /// The text that names the event.
    notable: Word,
    time: i64,
    at: Point,
    /// The text that names each part, the thing, and its place.
    parts: Vec<(Word, Option<Id>, PlaceRecord)>,
    source: Option<Id>,
    heard: i64,
    area: Id,
    hops: u8,
}

impl Scribe<'_> {
    pub fn rumour(self, Rumour { tale, source, heard, area, hops }: &Rumour) -> RumourRecord {
        let notable = self.engine.world.rules.notable(tale.notable);
        let parts = notable.parts.iter().zip(&tale.parts);
        RumourRecord {
            notable: notable.text.0,
            time: tale.time.0,
            at: self.point(tale.at),
            parts: parts
                .map(|(part, &(thing, place))| (part.text.0, thing.some().map(id), self.place(place)))
                .collect(),
            source: source.some().map(id),
            heard: heard.0,
            area: id(*area),
            hops: *hops,
        }
    }

    pub fn past(self, past: &Past, here: SettlementId) -> PastRecord {
        PastRecord {
            stay: past
                .stay
                .map(|stay| stay_record(stay, here))
                .map(|(_, area, activity, from, _)| (area, activity, from)),
            routines: past.routines.iter().map(|it| (it.activity.0.into(), id(it.area), it.hours, it.hand)).collect(),
            day: past.day,
            days: past.days,
            visits: past.visits.iter().map(|&(settlement, left)| (id(ThingId::new(settlement, 0)), left.0)).collect(),
            rumours: past.rumours.iter().map(|rumour| self.rumour(rumour)).collect(),
        }
    }
}

pub fn stay_record(Stay { actor, area, activity, from, to }: Stay, here: SettlementId) -> StayRecord {
    let area = ThingId::new(here, area as usize);
    (id(actor), id(area), activity.map(|activity| activity.0.into()), from.0, to.0.saturating_sub(from.0))
}

impl Translator<'_> {
    fn stay(&self, (actor, area, activity, from, lasted): StayRecord, here: SettlementId) -> Option<Stay> {
        self.world.rules.retention.span?;
        Some(Stay {
            actor: self.thing(actor)?,
            area: self.area(area).filter(|area| area.home() == here)?.local() as u32,
            activity: activity.and_then(|word| self.activity(word)),
            from: self.moment(from),
            to: self.moment(from.saturating_add(lasted)),
        })
    }

    pub fn diary(&self, records: &[StayRecord], here: SettlementId) -> Diary {
        let mut diary: Diary = records.iter().filter_map(|&record| self.stay(record, here)).collect();
        diary.shrink_to_fit();
        diary
    }

    /// Adds an actor's past to its party's. A tale that several of them know is kept once.
    pub fn past(&self, record: &PastRecord, actor: Id, things: &mut Things, tales: &mut Vec<Arc<Tale>>) {
        let routine = |&(activity, area, hours, hand): &(Word, Id, f32, [f32; 2])| {
            let is_sound = hand.into_iter().chain([hours]).all(f32::is_finite);
            Some(Routine { activity: self.activity(activity)?, area: self.area(area)?, hours, hand })
                .filter(|_| is_sound)
        };
        let stay =
            record.stay.and_then(|(area, activity, from)| self.stay((actor, area, activity, from, 0), things.home()));
        let past = Past {
            stay: stay.map(|stay| Stay { to: Time::NEVER, ..stay }),
            routines: record.routines.iter().filter_map(routine).collect(),
            day: record.day,
            days: record.days,
            visits: record
                .visits
                .iter()
                .filter_map(|&(area, left)| Some((self.area(area)?.home(), self.moment(left))))
                .collect(),
            rumours: record.rumours.iter().filter_map(|saved| self.rumour(saved, tales)).collect(),
        };
        things.pasts.extend(self.thing(actor).map(|actor| (actor, past)));
    }

    pub fn rumour(&self, record: &RumourRecord, tales: &mut Vec<Arc<Tale>>) -> Option<Rumour> {
        let notables = &self.world.rules.notables;
        let notable = notables.iter().position(|notable| self.text(record.notable) == Some(notable.text.index()))?;
        let parts = notables[notable].parts.iter().map(|part| {
            let saved = record.parts.iter().find(|(name, ..)| self.text(*name) == Some(part.text.index()));
            let known = saved.and_then(|&(_, thing, place)| {
                Some((self.thing(thing?)?, self.place(place).unwrap_or(Place::Unknown)))
            });
            known.unwrap_or((ThingId::NONE, Place::Unknown))
        });
        let (time, at) = (self.moment(record.time), self.location(record.at)?);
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
        Some(Rumour {
            source: record.source.and_then(|source| self.thing(source)).unwrap_or(ThingId::NONE),
            heard: self.moment(record.heard),
            area: self.area(record.area).unwrap_or(self.world.atlas.area_at(tale.at)),
            hops: record.hops,
            tale,
        })
    }
}
