//! Where the open tabs are looking, as observers in the simulation.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use slotmap::{DefaultKey, SlotMap};

use crate::time::{Entry, Playback};

/// A tab that has asked for no frame for this long is hidden or closed.
const ATTENTION: Duration = Duration::from_secs(3);

/// When each last asked for a frame, and the areas that it had close up.
#[derive(Default)]
pub struct Tabs(SlotMap<DefaultKey, (Instant, Vec<String>)>);

impl Tabs {
    /// Returns the handle that the tab goes by from now on.
    pub fn note(&mut self, tab: Option<DefaultKey>, areas: Vec<String>) -> DefaultKey {
        let tab =
            tab.filter(|&tab| self.0.contains_key(tab)).unwrap_or_else(|| self.0.insert((Instant::now(), Vec::new())));
        self.0[tab] = (Instant::now(), areas);
        tab
    }

    /// A past that is being lived again keeps the observers that it had, or it might not come out the same.
    pub fn settle(&mut self, playback: &mut Playback) {
        self.0.retain(|_, (heard, _)| heard.elapsed() < ATTENTION);
        if playback.is_replaying() {
            return;
        }
        let wanted: BTreeSet<&String> = self.0.values().flat_map(|(_, areas)| areas).collect();
        let has = playback.looked_at();
        let begun = wanted.iter().filter(|area| !has.contains(**area)).map(|&area| Entry::Look(area.clone(), true));
        let ended = has.iter().filter(|area| !wanted.contains(area)).map(|area| Entry::Look(area.clone(), false));
        for entry in begun.chain(ended).collect::<Vec<_>>() {
            // Only an area that a patch has just taken away is refused, and the next frame does not name it.
            _ = playback.enter(vec![entry]);
        }
    }
}
