//! Where the open tabs are looking, as observers in the simulation.

use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, Instant};

use super::time::{Entry, Transport};

/// A tab that has asked for no frame for this long is hidden or closed.
const ATTENTION: Duration = Duration::from_secs(3);

#[derive(Default)]
pub struct Gaze {
    tabs: BTreeMap<u32, (Instant, Vec<String>)>,
}

impl Gaze {
    pub fn note(&mut self, tab: u32, areas: Vec<String>) {
        self.tabs.insert(tab, (Instant::now(), areas));
    }

    /// A past that is being lived again keeps the observers that it had, or it might not come out the same.
    pub fn settle(&mut self, transport: &mut Transport) {
        self.tabs.retain(|_, (heard, _)| heard.elapsed() < ATTENTION);
        if transport.is_replaying() {
            return;
        }
        let wanted: BTreeSet<&String> = self.tabs.values().flat_map(|(_, areas)| areas).collect();
        let has = transport.looked_at();
        let begun = wanted.iter().filter(|area| !has.contains(**area)).map(|&area| Entry::Look(area.clone(), true));
        let ended = has.iter().filter(|area| !wanted.contains(area)).map(|area| Entry::Look(area.clone(), false));
        for entry in begun.chain(ended).collect::<Vec<_>>() {
            // Only an area that a patch has just taken away is refused, and the next frame does not name it.
            _ = transport.enter(entry);
        }
    }
}
