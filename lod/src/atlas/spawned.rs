//! The names of spawned things. One is called after the settlement that it appeared in, and numbered on from the last
//! of that name. It keeps its name when a patch splits or joins settlements, so then it must be written down.

use std::collections::BTreeMap;

use loci_rules::{SettlementId, ThingId};

/// The area that a thing is named after, and its number from 1.
pub type Label = (ThingId, u32);

#[derive(Clone, Debug, Default)]
pub struct SpawnedNames {
    /// Those of each settlement's first spawned things, in order.
    kept: BTreeMap<SettlementId, Vec<Label>>,
    /// The settlement and serial of each.
    bearers: BTreeMap<Label, (SettlementId, usize)>,
}

impl SpawnedNames {
    /// It is empty if all the names are what they would be anyway.
    pub fn new(mut kept: BTreeMap<SettlementId, Vec<Label>>) -> Self {
        let all = || kept.iter().flat_map(|(&home, labels)| (0..).zip(labels).map(move |(nth, &it)| (it, (home, nth))));
        let is_plain = all().all(|(label, (home, serial))| label == Self::default().label(home, serial));
        let bearers = all().filter(|_| !is_plain).collect();
        kept.retain(|_, labels| !is_plain && !labels.is_empty());
        Self { kept, bearers }
    }

    pub fn is_empty(&self) -> bool {
        self.kept.is_empty()
    }

    pub fn kept_in(&self, home: SettlementId) -> &[Label] {
        self.kept.get(&home).map_or(&[], Vec::as_slice)
    }

    /// The highest number among those that have been kept.
    fn highest(&self, area: ThingId) -> u32 {
        self.bearers.range((area, 0)..=(area, u32::MAX)).next_back().map_or(0, |(&(_, number), _)| number)
    }

    pub fn label(&self, home: SettlementId, serial: usize) -> Label {
        let (kept, area) = (self.kept_in(home), ThingId::new(home, 0));
        let later = || (area, self.highest(area).saturating_add((serial - kept.len() + 1) as u32));
        kept.get(serial).copied().unwrap_or_else(later)
    }

    /// The settlement and serial of the thing that has a label, or will.
    pub fn bearer(&self, label @ (area, number): Label) -> Option<(SettlementId, usize)> {
        self.bearers.get(&label).copied().or_else(|| {
            let later = number.checked_sub(self.highest(area))?.checked_sub(1).filter(|_| area.local() == 0)?;
            Some((area.home(), self.kept_in(area.home()).len() + later as usize))
        })
    }
}
