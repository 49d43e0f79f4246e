//! Writes to props abroad, on their way. Their sender sees them at once, and others after the next round.

use std::collections::BTreeMap;

use loci_rules::{PropId, Reading, ThingId, Ties, Time, number};

use super::bulletin::Notice;
use super::context::Context;

#[derive(Clone, Copy, Debug)]
pub struct Letter {
    pub sent: Time,
    pub owner: ThingId,
    pub prop: PropId,
    /// For a tie, the other thing.
    pub toward: Option<ThingId>,
    pub value: f64,
    /// The value is to be added to what the prop has when it arrives.
    pub adds: bool,
}

impl Letter {
    /// What it makes of a prop that has drifted until `time`. `None` if its owner no longer has that.
    pub fn outcome(&self, prop: Reading, ties: Option<&Ties>, time: Time) -> Option<f64> {
        let tie = ties.zip(self.toward).and_then(|(ties, other)| ties.get(self.prop, other));
        let old = Some(tie.map_or(prop, |(value, since)| Reading { value, since, ..prop }).at(time))
            .filter(|old| !old.is_nan())?;
        Some(if self.adds { number::tidy(number::sum(self.value, old)).clamp(f64::MIN, f64::MAX) } else { self.value })
    }
}

/// What one settlement knows of things abroad that the bulletin does not say yet.
#[derive(Clone, Debug, Default)]
pub struct Outgoing {
    /// In the order of sending.
    pub letters: Vec<Letter>,
    /// What its actors have removed. Refs to those become `none` everywhere.
    pub removed: Vec<ThingId>,
    /// Of those that it has written to, and of those that have left it.
    pub notices: BTreeMap<ThingId, Notice>,
}

impl Outgoing {
    /// Writes to a thing that is abroad.
    #[cold]
    pub fn send(&mut self, Context { world, seed, bulletin, .. }: Context, letter: Letter) {
        self.letters.push(letter);
        let published = || bulletin.notices.get(&letter.owner).cloned();
        let latest = || published().unwrap_or_else(|| Notice::first(world, letter.owner, seed));
        let notice = self.notices.entry(letter.owner).or_insert_with(latest);
        let Some(spec) = world.rules.kind(notice.kind).prop(letter.prop) else { return };
        let usual = notice.read(spec);
        match (letter.outcome(usual, Some(&notice.ties), letter.sent), letter.toward) {
            (Some(value), Some(other)) => notice.ties.write((spec.id, usual), other, value, letter.sent),
            (Some(value), None) => notice.write(spec, value, letter.sent),
            (None, _) => {}
        }
    }

    pub fn is_empty(&self) -> bool {
        self.letters.is_empty() && self.removed.is_empty() && self.notices.is_empty()
    }
}
