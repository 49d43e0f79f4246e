//! What shards tell plots, and what plots tell the game.

use loci_rules::plot::PartIndex;
use loci_rules::{SettlementId, TextId, ThingId, Time};

#[derive(Clone, Debug)]
pub struct Cue {
    pub due: Time,
    pub emitted: Time,
    /// The smallest area that its actor was in. `NONE` if a command or a plot has emitted it.
    pub area: ThingId,
    pub actor: ThingId,
    /// Those of its values that are things.
    pub values: Vec<(TextId, ThingId)>,
}

impl Cue {
    /// `None` names the actor.
    pub fn value(&self, name: Option<TextId>) -> Option<ThingId> {
        let named = |name| self.values.iter().find(|(other, _)| *other == name).map(|&(_, thing)| thing);
        name.map_or(Some(self.actor), named)?.some()
    }

    pub fn order(&self) -> (Time, Time, SettlementId) {
        (self.due, self.emitted, self.area.home())
    }
}

/// What a plot tells the game.
#[derive(Clone, Debug, PartialEq)]
pub struct PlotReport {
    pub development: Development,
    pub plot: usize,
    pub transition: Option<usize>,
    pub site: Option<ThingId>,
    pub cast: Vec<(PartIndex, ThingId)>,
    pub why: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Development {
    Fired,
    SceneCalled,
    SceneStarted,
    SceneFailed,
    PlotFailed,
}
