//! What is noted of a run at one instant: a line of its `samples.jsonl`.

use std::cell::LazyCell;
use std::collections::BTreeMap;

use loci_api::inspect::Counters;
use loci_api::{Prop, Simulation};
use serde::{Deserialize, Serialize};

use crate::sweep::Track;

#[derive(Debug, Serialize, Deserialize)]
pub struct Sample {
    pub time_ms: u64,
    /// Held, made and used.
    pub goods: BTreeMap<String, [u64; 3]>,
    /// Rounds, done, failed and interrupted.
    pub activities: BTreeMap<String, [u64; 4]>,
    /// In the order in which they are tracked.
    pub tracked: Vec<Option<Reading>>,
}

/// A number is kept as its digits, since reading a JSON number back may change its last bit.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Reading {
    Number(String),
    Text(String),
}

impl Reading {
    fn of(value: Prop) -> Option<Self> {
        match value {
            Prop::Truth(truth) => Some(Self::Number(u8::from(truth).to_string())),
            Prop::Number(number) => number.is_finite().then(|| Self::Number(number.to_string())),
            Prop::Text(text) => Some(Self::Text(text)),
            Prop::Ref(name) => name.map(Self::Text),
            other => Some(Self::Text(other.to_string())),
        }
    }

    pub fn number(&self) -> Option<f64> {
        if let Self::Number(digits) = self { digits.parse().ok() } else { None }
    }

    pub fn text(&self) -> Option<&str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }
}

impl Sample {
    pub fn of(simulation: &Simulation, tracks: &[Track]) -> Self {
        let (goods, activities) = (Counters::of(simulation).goods(), Counters::of(simulation).activities());
        let plots = LazyCell::new(|| simulation.plots());
        // A name may mean nothing before a script's `load`, or after its `patch`.
        let read = |track: &Track| track.read(simulation, &plots).ok().flatten().and_then(Reading::of);
        Self {
            time_ms: simulation.now().as_millis() as u64,
            goods: goods.into_iter().map(|(name, good)| (name, [good.held, good.made, good.used])).collect(),
            activities: activities
                .into_iter()
                .map(|(name, counts)| (name, [counts.rounds, counts.done, counts.failed, counts.interrupted]))
                .collect(),
            tracked: tracks.iter().map(read).collect(),
        }
    }

    pub fn append_to(&self, lines: &mut Vec<u8>) {
        serde_json::to_writer(&mut *lines, self).expect("a sample is plain data");
        lines.push(b'\n');
    }
}
