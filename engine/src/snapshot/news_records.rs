//! The bulletin and the letters under way, to their records and back.

use std::collections::BTreeMap;

use loci_rules::{Place, SettlementId, ThingId, Time, ValueType};
use serde::{Deserialize, Serialize};

use super::past_records::RumourRecord;
use super::records::{Id, PlaceRecord, Stocks, Value, Word};
use super::save::{Scribe, id, stocks};
use super::translator::Translator;
use crate::news::{Bulletin, Letter, Notice, Outgoing};

/// A settlement is given by its outermost area.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct BulletinRecord {
    notices: Vec<NoticeRecord>,
    away: Vec<(Id, Option<Id>)>,
    dormant_since: Vec<(Id, i64)>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct NoticeRecord {
    id: Id,
    kind: Word,
    place: PlaceRecord,
    holders: Vec<Id>,
    /// Each with the time at which it had that value.
    props: Vec<(Word, Value, i64)>,
    stocks: Stocks,
    rumours: Vec<RumourRecord>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct OutgoingRecord {
    pub letters: Vec<LetterRecord>,
    pub removed: Vec<Id>,
    notices: Vec<NoticeRecord>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct LetterRecord {
    sent: i64,
    owner: Id,
    prop: Word,
    value: Value,
    adds: bool,
}

impl Scribe<'_> {
    /// `None` in a world that has no news.
    pub fn bulletin(self) -> Option<BulletinRecord> {
        self.engine.world.publicity.period?;
        let Bulletin { notices, away, dormant_since } = &self.engine.news.bulletin;
        let outermost = |settlement| id(ThingId::new(settlement, 0));
        let dormant = (0..).map(SettlementId).zip(dormant_since).filter(|(_, since)| **since != Time::NEVER);
        Some(BulletinRecord {
            notices: self.notices(notices),
            away: away.iter().map(|(&thing, settlement)| (id(thing), settlement.map(outermost))).collect(),
            dormant_since: dormant.map(|(settlement, since)| (outermost(settlement), since.0)).collect(),
        })
    }

    pub fn outgoing(self, Outgoing { letters, removed, notices }: &Outgoing) -> OutgoingRecord {
        let letter = |&Letter { sent, owner, prop, value, adds }: &Letter| LetterRecord {
            sent: sent.0,
            owner: id(owner),
            prop: prop.0.into(),
            value: self.value(prop, value),
            adds,
        };
        OutgoingRecord {
            letters: letters.iter().map(letter).collect(),
            removed: removed.iter().copied().map(id).collect(),
            notices: self.notices(notices),
        }
    }

    fn notices(self, notices: &BTreeMap<ThingId, Notice>) -> Vec<NoticeRecord> {
        let record = |(&thing, Notice { state, holders, rumours }): (&ThingId, &Notice)| {
            let props = self.engine.world.rules.kind(state.kind).props.iter().map(|spec| (spec.id, state.read(spec)));
            let props = props.filter(|(_, reading)| !reading.value.is_nan());
            NoticeRecord {
                id: id(thing),
                kind: state.kind.0.into(),
                place: self.place(state.place),
                holders: holders.iter().copied().map(id).collect(),
                props: props.map(|(prop, it)| (prop.0.into(), self.value(prop, it.value), it.since.0)).collect(),
                stocks: stocks(state.stocks()),
                rumours: rumours.iter().map(|rumour| self.rumour(rumour)).collect(),
            }
        };
        notices.iter().map(record).collect()
    }
}

impl Translator<'_> {
    /// In the snapshot's own world, and into a bulletin with nothing on it.
    pub fn bulletin(&self, record: &BulletinRecord, bulletin: &mut Bulletin) -> Option<()> {
        bulletin.notices = self.notices(&record.notices)?;
        for &(thing, area) in &record.away {
            bulletin.away.insert(self.thing(thing)?, self.thing_or_none(area)?.some().map(ThingId::home));
        }
        for &(area, since) in &record.dormant_since {
            *bulletin.dormant_since.get_mut(self.thing(area)?.home().index())? = self.moment(since);
        }
        Some(())
    }

    /// A letter to a thing or a prop that a patch has taken away is dropped with it.
    pub fn outgoing(&self, record: &OutgoingRecord) -> Option<Outgoing> {
        let letter = |&LetterRecord { sent, owner, prop, value, adds }: &LetterRecord| {
            let prop = self.prop(prop)?;
            let value = self.value(prop, value).filter(|value| value.is_finite())?;
            let is_sound = !adds || self.world.rules.prop(prop).value_type == ValueType::Number;
            Some(Letter { sent: self.moment(sent), owner: self.thing(owner)?, prop, value, adds }).filter(|_| is_sound)
        };
        Some(Outgoing {
            letters: record.letters.iter().filter_map(letter).collect(),
            removed: record.removed.iter().filter_map(|&thing| self.thing(thing)).collect(),
            notices: self.notices(&record.notices)?,
        })
    }

    fn notices(&self, records: &[NoticeRecord]) -> Option<BTreeMap<ThingId, Notice>> {
        let mut tales = Vec::new();
        let notice = |record: &NoticeRecord| {
            let mut notice = Notice::blank(self.world, self.kind(record.kind)?, false);
            notice.state.place = self.place(record.place).filter(|place| !matches!(place, Place::In(_)))?;
            for &(prop, value, since) in &record.props {
                let spec = self.world.rules.kind(notice.state.kind).prop(self.prop(prop)?)?;
                notice.state.write(spec, self.value(spec.id, value)?, self.moment(since));
            }
            self.stocks(&record.stocks).into_iter().for_each(|(good, amount)| notice.state.set_stock(good, amount));
            notice.holders = record.holders.iter().map(|&holder| self.thing(holder)).collect::<Option<_>>()?;
            notice.rumours = record.rumours.iter().filter_map(|rumour| self.rumour(rumour, &mut tales)).collect();
            Some((self.thing(record.id)?, notice))
        };
        records.iter().map(notice).collect()
    }
}
