//! The stays that have ended in one settlement. Two who met therefore remember the very same meeting.
//!
//! They would be the largest part of a villager, so they are packed as numbers of variable length.

use std::collections::VecDeque;

use loci_rules::varint::{self, unzigzag, zigzag};
use loci_rules::{ActivityId, Duration, Lasting, SettlementId, ThingId, Time};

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

/// One block that grew would leave a hole each time, just too small for the next settlement's diary. Any page fits any.
const PAGE_BYTES: usize = 744;
/// What writing a stay needs, but for a freak one, which makes its page grow.
const STAY_ROOM: usize = 32;

#[derive(Clone, Debug)]
pub struct Diary {
    home: SettlementId,
    /// Each has whole stays, and at least one that is not forgotten.
    pages: VecDeque<Vec<u8>>,
    /// How many bytes of the first are forgotten, and how many stays the rest are.
    start: usize,
    count: usize,
    /// What the last stay that was forgotten left, and what the latest did.
    bases: [Base; 2],
}

/// Each stay is written by how it differs from those before.
#[derive(Clone, Copy, Debug, Default)]
struct Base {
    end: Time,
    /// The number of the last actor who was no visitor.
    resident: i64,
}

impl Diary {
    pub fn new(home: SettlementId) -> Self {
        Self { home, pages: VecDeque::new(), start: 0, count: 0, bases: Default::default() }
    }

    pub fn of(home: SettlementId, stays: impl Iterator<Item = Stay>) -> Self {
        let mut diary = Self::new(home);
        stays.for_each(|stay| diary.push(stay));
        diary
    }

    pub fn len(&self) -> usize {
        self.count
    }

    /// In the order in which they were entered.
    pub fn iter(&self) -> impl Iterator<Item = Stay> + '_ {
        let (mut rest, mut later, mut base) = (self.earliest(), self.pages.iter().skip(1), self.bases[0]);
        (0..self.count).map_while(move |_| {
            if rest.is_empty() {
                rest = later.next()?;
            }
            self.read(&mut rest, &mut base)
        })
    }

    /// What is not forgotten of the first page.
    #[inline]
    fn earliest(&self) -> &[u8] {
        self.pages.front().map_or(&[], |page| &page[self.start..])
    }

    #[inline(always)]
    fn read(&self, bytes: &mut &[u8], base: &mut Base) -> Option<Stay> {
        base.end.0 = base.end.0.wrapping_add(unzigzag(varint::read(bytes)?));
        let from = Time(base.end.0.wrapping_sub(varint::read(bytes)? as i64));
        let actor = match varint::read_small(bytes)?.checked_sub(1) {
            Some(step) => {
                base.resident += unzigzag(step);
                ThingId::new(self.home, base.resident as usize)
            }
            None => ThingId::from_bits(varint::read(bytes)?),
        };
        let (area, activity) = (varint::read_small(bytes)? as u32, varint::read_small(bytes)?.checked_sub(1));
        Some(Stay { actor, area, activity: activity.map(|id| ActivityId(id as u16)), from, to: base.end })
    }

    #[inline]
    pub fn push(&mut self, Stay { actor, area, activity, from, to }: Stay) {
        if self.pages.back().is_none_or(|page| page.len() + STAY_ROOM > PAGE_BYTES) {
            self.pages.with_room().push_back(Vec::with_capacity(PAGE_BYTES));
        }
        let last = self.pages.len() - 1;
        let (bytes, base) = (&mut self.pages[last], &mut self.bases[1]);
        varint::write(bytes, zigzag(to.0.wrapping_sub(std::mem::replace(&mut base.end, to).0)));
        varint::write(bytes, to.0.wrapping_sub(from.0) as u64);
        if actor.home() == self.home {
            let resident = actor.local() as i64;
            varint::write_small(bytes, 1 + zigzag(resident - std::mem::replace(&mut base.resident, resident)));
        } else {
            varint::write_small(bytes, 0);
            varint::write(bytes, actor.to_bits());
        }
        varint::write_small(bytes, area.into());
        varint::write_small(bytes, activity.map_or(0, |id| 1 + u64::from(id.0)));
        self.count += 1;
    }

    /// Forgets the earliest, for as long as they ended a whole span before `now`.
    pub fn forget(&mut self, span: Duration, now: Time) {
        loop {
            let (mut rest, mut base) = (self.earliest(), self.bases[0]);
            if self.read(&mut rest, &mut base).is_none_or(|stay| stay.to + span > now) {
                return;
            }
            let left = rest.len();
            (self.start, self.count, self.bases[0]) = (self.pages[0].len() - left, self.count - 1, base);
            if left == 0 {
                self.pages.pop_front();
                self.start = 0;
            }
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
        assert!(diary.pages.iter().map(Vec::capacity).sum::<usize>() < 3000);
    }
}
