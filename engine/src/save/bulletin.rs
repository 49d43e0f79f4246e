//! The bulletin and the letters under way, to their records and back.

use std::collections::BTreeMap;

use loci_rules::{Place, SettlementId, ThingId, Time, ValueType};
use loci_save::NameReader;
use loci_save::records::*;
use loci_save::writer::{id, stocks};

use super::Writer;
use super::memories::read_rumour;
use crate::state::{Bulletin, Letter, Notice, Outgoing};

impl<'a> Writer<'a> {
    /// `None` in a world that has no news.
    pub(super) fn bulletin(self) -> Option<BulletinRecord> {
        self.bulletin_with(|notices| self.notices(notices))
    }

    /// The same, without holding every notice twice.
    pub(super) fn bulletin_stream(self) -> Option<BulletinRecord<Stream<'a, NoticeRecord>>> {
        self.bulletin_with(|notices| Stream::new(move || notices.iter(), move |entry| self.notice(entry)))
    }

    fn bulletin_with<N>(self, list: impl FnOnce(&'a BTreeMap<ThingId, Notice>) -> N) -> Option<BulletinRecord<N>> {
        self.realm.world.publicity.period?;
        let Bulletin { notices, away, dormant_since, .. } = &*self.realm.news.bulletin;
        let outermost = |settlement| id(ThingId::new(settlement, 0));
        let dormant = (0..).map(SettlementId).zip(dormant_since).filter(|(_, since)| **since != Time::NEVER);
        Some(BulletinRecord {
            notices: list(notices),
            away: away.iter().map(|(&thing, settlement)| (id(thing), settlement.map(outermost))).collect(),
            dormant_since: dormant.map(|(settlement, since)| (outermost(settlement), since.0)).collect(),
        })
    }

    pub(super) fn outgoing(self, Outgoing { letters, removed, notices }: &Outgoing) -> OutgoingRecord {
        let letter = |&Letter { sent, owner, prop, toward, value, adds }: &Letter| LetterRecord {
            sent: sent.0,
            owner: id(owner),
            prop: prop.0.into(),
            value: toward
                .map_or(self.names.value(prop, value), |other| Value::Toward { other: id(other), number: value }),
            adds,
        };
        OutgoingRecord {
            letters: letters.iter().map(letter).collect(),
            removed: removed.iter().copied().map(id).collect(),
            notices: self.notices(notices),
        }
    }

    fn notices(self, notices: &BTreeMap<ThingId, Notice>) -> Vec<NoticeRecord> {
        notices.iter().map(|entry| self.notice(entry)).collect()
    }

    fn notice(
        self,
        (&thing, notice @ Notice { kind, place, holders, rumours, .. }): (&ThingId, &Notice),
    ) -> NoticeRecord {
        let props = self.realm.world.rules.kind(*kind).props.iter().map(|spec| (spec.id, notice.read(spec)));
        let props = props.filter(|(_, reading)| !reading.value.is_nan());
        let props = props.map(|(prop, it)| (prop, self.names.value(prop, it.value), it.since));
        let ties = notice.ties.iter();
        let ties = ties.map(|(prop, other, (number, since))| (prop, Value::Toward { other: id(other), number }, since));
        NoticeRecord {
            id: id(thing),
            kind: kind.0.into(),
            place: self.names.place(*place),
            holders: holders.iter().copied().map(id).collect(),
            props: props.chain(ties).map(|(prop, value, since)| (prop.0.into(), value, since.0)).collect(),
            stocks: stocks(notice.stocks().iter().copied()),
            rumours: rumours.iter().map(|rumour| self.rumour(rumour)).collect(),
        }
    }
}

/// In the snapshot's own world, and into a bulletin with nothing on it.
pub fn read_bulletin(reader: &NameReader, record: &BulletinRecord, bulletin: &mut Bulletin) -> Option<()> {
    bulletin.notices = read_notices(reader, &record.notices)?;
    for &(thing, area) in &record.away {
        bulletin.away.insert(reader.thing(thing)?, reader.thing_or_none(area)?.some().map(ThingId::home));
    }
    for &(area, since) in &record.dormant_since {
        *bulletin.dormant_since.get_mut(reader.thing(area)?.home().index())? = reader.moment(since);
    }
    Some(())
}

/// A letter to a thing or a prop that a patch has taken away is dropped with it.
pub fn read_outgoing(reader: &NameReader, record: &OutgoingRecord) -> Option<Outgoing> {
    let letter = |&LetterRecord { sent, owner, prop, value, adds }: &LetterRecord| {
        let prop = reader.prop(prop)?;
        let tie = reader.tie(value).filter(|_| reader.world.rules.prop(prop).may_tie);
        let (toward, number) = tie.unzip();
        let value = number.or(reader.value(prop, value)).filter(|value| value.is_finite())?;
        let is_sound = !adds || reader.world.rules.prop(prop).value_type == ValueType::Number;
        Some(Letter { sent: reader.moment(sent), owner: reader.thing(owner)?, prop, toward, value, adds })
            .filter(|_| is_sound)
    };
    Some(Outgoing {
        letters: record.letters.iter().filter_map(letter).collect(),
        removed: record.removed.iter().filter_map(|&thing| reader.thing(thing)).collect(),
        notices: read_notices(reader, &record.notices)?,
    })
}

fn read_notices(reader: &NameReader, records: &[NoticeRecord]) -> Option<BTreeMap<ThingId, Notice>> {
    let mut tales = Vec::new();
    let notice = |record: &NoticeRecord| {
        let mut notice = Notice::blank(reader.kind(record.kind)?, false);
        notice.place = reader.place(record.place).filter(|place| !matches!(place, Place::In(_)))?;
        for &(prop, value, since) in &record.props {
            let spec = reader.world.rules.kind(notice.kind).prop(reader.prop(prop)?)?;
            match reader.tie(value) {
                Some((other, number)) => notice.ties.insert(spec.id, other, (number, reader.moment(since))),
                None => notice.write(spec, reader.value(spec.id, value)?, reader.moment(since)),
            }
        }
        reader.stocks(&record.stocks).into_iter().for_each(|(good, amount)| notice.set_stock(good, amount));
        notice.holders = record.holders.iter().map(|&holder| reader.thing(holder)).collect::<Option<_>>()?;
        notice.rumours = record.rumours.iter().filter_map(|rumour| read_rumour(reader, rumour, &mut tales)).collect();
        Some((reader.thing(record.id)?, notice))
    };
    records.iter().map(notice).collect()
}
