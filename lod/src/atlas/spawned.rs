//! The names of spawned things. One is called after the settlement that it appeared in, and numbered on from the last
//! of that name. It keeps its name when a patch splits or joins settlements, so then it must be written down.

use std::collections::BTreeMap;

use loci_rules::{SettlementId, ThingId};

/// The area that a thing is named after, and its number from 1.
pub type Label = (ThingId, u32);

/// Things that were spawned one after another, and are numbered so.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Series {
    pub first: Label,
    pub count: u32,
}

#[derive(Clone, Debug, Default)]
pub struct SpawnedNames {
    /// Those of each settlement's first spawned things, in order.
    kept: BTreeMap<SettlementId, Vec<Series>>,
    /// By the first label of each series: its settlement, its first serial and its count.
    bearers: BTreeMap<Label, (SettlementId, usize, u32)>,
}

/// Each with its first serial.
fn with_serials(all: &[Series]) -> impl Iterator<Item = (usize, Series)> {
    all.iter().scan(0, |next, &series| Some((std::mem::replace(next, *next + series.count as usize), series)))
}

impl SpawnedNames {
    /// It is empty if all the names are what they would be anyway.
    pub fn new(mut kept: BTreeMap<SettlementId, Vec<Series>>) -> Self {
        kept.values_mut().for_each(|all| all.retain(|series| series.count > 0));
        let all = || kept.iter().flat_map(|(&home, all)| with_serials(all).map(move |(serial, it)| (home, serial, it)));
        let is_plain = all().all(|(home, serial, series)| series.first == Self::default().label(home, serial));
        let bearers = all().filter(|_| !is_plain).map(|(home, serial, it)| (it.first, (home, serial, it.count)));
        let bearers = bearers.collect();
        kept.retain(|_, all| !is_plain && !all.is_empty());
        Self { kept, bearers }
    }

    pub fn is_empty(&self) -> bool {
        self.kept.is_empty()
    }

    pub fn kept_in(&self, home: SettlementId) -> &[Series] {
        self.kept.get(&home).map_or(&[], Vec::as_slice)
    }

    fn count_kept_in(&self, home: SettlementId) -> usize {
        self.kept_in(home).iter().map(|series| series.count as usize).sum()
    }

    /// The names of all that have been `spawned` in a settlement.
    pub fn all_in(&self, home: SettlementId, spawned: usize) -> Vec<Series> {
        let kept = self.count_kept_in(home);
        let later = Series { first: self.label(home, kept), count: spawned.saturating_sub(kept) as u32 };
        let cut = |(serial, series): (usize, Series)| Series {
            count: series.count.min(spawned.saturating_sub(serial) as u32),
            ..series
        };
        with_serials(self.kept_in(home)).map(cut).chain([later]).collect()
    }

    /// The highest number among those that have been kept.
    fn highest(&self, area: ThingId) -> u32 {
        let last = self.bearers.range((area, 0)..=(area, u32::MAX)).next_back();
        last.map_or(0, |(&(_, number), &(.., count))| number.saturating_add(count - 1))
    }

    pub fn label(&self, home: SettlementId, serial: usize) -> Label {
        let own = with_serials(self.kept_in(home)).find(|(first, series)| serial < first + series.count as usize);
        let (first, (area, number)) = own.map(|(first, series)| (first, series.first)).unwrap_or_else(|| {
            let area = ThingId::new(home, 0);
            (self.count_kept_in(home), (area, self.highest(area).saturating_add(1)))
        });
        (area, number.saturating_add((serial - first) as u32))
    }

    /// The settlement and serial of the thing that has a label, or will.
    pub fn bearer(&self, label @ (area, number): Label) -> Option<(SettlementId, usize)> {
        match self.bearers.range((area, 0)..=label).next_back() {
            Some((&(_, first), &(home, serial, count))) if number - first < count => {
                Some((home, serial + (number - first) as usize))
            }
            _ => {
                let later = number.checked_sub(self.highest(area))?.checked_sub(1).filter(|_| area.local() == 0)?;
                Some((area.home(), self.count_kept_in(area.home()) + later as usize))
            }
        }
    }
}
