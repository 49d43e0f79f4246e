//! Observers or pins: kept in the order in which they came, and found by their area.

use std::collections::{BTreeMap, BTreeSet};

use loci_rules::ThingId;

/// Tells one from all that came before it, and is greater.
pub type Serial = u64;

#[derive(Clone, Debug)]
pub struct Roster<T> {
    all: BTreeMap<Serial, T>,
    by_area: BTreeSet<(ThingId, Serial)>,
    added: Serial,
}

impl<T> Default for Roster<T> {
    fn default() -> Self {
        Self { all: BTreeMap::new(), by_area: BTreeSet::new(), added: 0 }
    }
}

impl<T> Roster<T> {
    pub fn add(&mut self, area: ThingId, one: T) -> Serial {
        self.added += 1;
        self.all.insert(self.added, one);
        self.by_area.insert((area, self.added));
        self.added
    }

    fn first_serial_in(&self, area: ThingId) -> Option<Serial> {
        self.by_area.range((area, 0)..=(area, Serial::MAX)).next().map(|&(_, serial)| serial)
    }

    pub fn oldest_in(&self, area: ThingId) -> Option<&T> {
        self.all.get(&self.first_serial_in(area)?)
    }

    pub fn remove_oldest_in(&mut self, area: ThingId) -> Option<(Serial, T)> {
        let serial = self.first_serial_in(area)?;
        self.by_area.remove(&(area, serial));
        self.all.remove_entry(&serial)
    }

    pub fn get_mut(&mut self, serial: Serial) -> Option<&mut T> {
        self.all.get_mut(&serial)
    }

    pub fn iter(&self) -> impl Iterator<Item = &T> {
        self.all.values()
    }

    pub fn is_empty(&self) -> bool {
        self.all.is_empty()
    }
}
