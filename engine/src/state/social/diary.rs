//! The stays that have ended in one settlement. Two who met therefore remember the very same meeting.
//!
//! They would be the largest part of a villager, so they are packed as numbers of variable length.

use loci_rules::{ActivityId, Duration, SettlementId, ThingId, Time};

/// Somebody's time in one room, at one activity.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stay {
    pub actor: ThingId,
    /// The area's number in the settlement whose diary this is in.
    pub area: u32,
    pub activity: Option<ActivityId>,
    pub from: Time,
    pub to: Time,
}

/// Five numbers of ten bytes at most.
const STAY_BYTES_MAX: usize = 50;

#[derive(Clone, Debug)]
pub struct Diary {
    /// Each id is written by how it differs from this, which for a resident is little.
    base: ThingId,
    bytes: Vec<u8>,
    /// How many of them are forgotten.
    start: usize,
    /// Each end is written from the one before. These are the ends of the last that was forgotten, and of the latest.
    ends: [Time; 2],
}

impl Diary {
    pub fn new(home: SettlementId) -> Self {
        Self { base: ThingId::new(home, 0), bytes: Vec::new(), start: 0, ends: [Time(0); 2] }
    }

    /// In the order in which they were entered.
    pub fn iter(&self) -> impl Iterator<Item = Stay> + '_ {
        let (mut rest, mut end) = (&self.bytes[self.start..], self.ends[0]);
        std::iter::from_fn(move || self.read(&mut rest, end).inspect(|stay| end = stay.to))
    }

    #[inline]
    fn read(&self, bytes: &mut &[u8], last_end: Time) -> Option<Stay> {
        let mut next = || leb128::read::signed(bytes).ok();
        let to = Time(last_end.0.wrapping_add(next()?));
        Some(Stay {
            to,
            from: Time(to.0.wrapping_sub(next()?)),
            actor: ThingId::from_bits(next()? as u64 ^ self.base.to_bits()),
            area: next()? as u32,
            activity: u16::try_from(next()?).ok().map(ActivityId),
        })
    }

    pub fn push(&mut self, Stay { actor, area, activity, from, to }: Stay) {
        if self.bytes.capacity() - self.bytes.len() < STAY_BYTES_MAX {
            self.bytes.drain(..std::mem::take(&mut self.start));
            self.bytes.reserve_exact(STAY_BYTES_MAX + self.bytes.len() / 16);
        }
        let since = to.0.wrapping_sub(std::mem::replace(&mut self.ends[1], to).0);
        let (actor, activity) = (actor.to_bits() ^ self.base.to_bits(), activity.map_or(-1, |id| id.0.into()));
        for number in [since, to.0.wrapping_sub(from.0), actor as i64, area.into(), activity] {
            leb128::write::signed(&mut self.bytes, number).expect("a vector takes any bytes");
        }
    }

    /// Forgets the earliest, for as long as they ended a whole span before `now`.
    pub fn forget(&mut self, span: Duration, now: Time) {
        loop {
            let mut rest = &self.bytes[self.start..];
            let Some(stay) = self.read(&mut rest, self.ends[0]).filter(|stay| stay.to + span <= now) else { return };
            (self.start, self.ends[0]) = (self.bytes.len() - rest.len(), stay.to);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn stays_come_back_as_they_went_in_until_they_are_forgotten() {
        let stay = |n: i64| Stay {
            actor: ThingId::new(SettlementId((n % 3) as u32 * 2_000_000), (n * 997) as usize),
            area: (n * 4099) as u32,
            activity: (n % 5 > 0).then_some(ActivityId(n as u16 * 31)),
            from: Time(n * 1000 - 86_400_000 * (n % 4)),
            to: Time(n * 1000 - 1500 * (n % 2)),
        };
        let mut diary = Diary::new(SettlementId(2_000_000));
        for n in 0..1000 {
            diary.forget(Duration(100_000), Time(n * 1000));
            diary.push(stay(n));
        }
        assert_eq!(diary.iter().collect::<Vec<_>>(), (900..1000).map(stay).collect::<Vec<_>>());
        assert!(diary.bytes.capacity() < 3000);
    }
}
