//! What shards tell plots, and what plots tell the game.

use loci_rules::plot::PartIndex;
use loci_rules::{SettlementId, TextId, ThingId, Time, ValueType};

#[derive(Clone, Debug)]
pub struct Cue {
    pub due: Time,
    pub emitted: Time,
    /// The smallest area that its actor was in. `NONE` if a command has emitted it, or a plot with no site.
    pub area: ThingId,
    pub actor: ThingId,
    pub values: Vec<(TextId, ValueType, f64)>,
}

impl Cue {
    /// `None` names the actor.
    pub fn thing(&self, name: Option<TextId>) -> Option<ThingId> {
        name.map_or(Some(self.actor), |name| self.value(name, ValueType::Thing).map(ThingId::from_value))?.some()
    }

    /// `None` if it has no such value, or that came to nothing.
    pub fn value(&self, name: TextId, wanted: ValueType) -> Option<f64> {
        let found = self.values.iter().find(|&&(other, value_type, _)| (other, value_type) == (name, wanted));
        found.map(|&(.., value)| value).filter(|value| value.is_finite())
    }

    pub fn things(&self) -> impl Iterator<Item = ThingId> {
        self.values.iter().filter_map(|&(name, ..)| self.thing(Some(name)))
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
    /// Of an instance that has been opened. Its site is among the cast.
    pub serial: u64,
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
