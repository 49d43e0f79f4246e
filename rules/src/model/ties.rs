//! Ties: numbers that one thing has toward others, such as a debt. Only those that differ from the prop's own value are
//! stored.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::expr::both;
use crate::{Bindings, Expr, Facts, PropId, Reading, ThingId, Time};

/// A value, and when it was written.
pub type Tie = (f64, Time);

/// One thing's. Copies share them until one is changed.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Ties(Option<Arc<BTreeMap<(ThingId, PropId), Tie>>>);

impl Ties {
    pub fn is_empty(&self) -> bool {
        self.0.is_none()
    }

    pub fn get(&self, prop: PropId, other: ThingId) -> Option<Tie> {
        self.0.as_ref()?.get(&(other, prop)).copied()
    }

    /// In order of the other thing.
    pub fn iter(&self) -> impl Iterator<Item = (PropId, ThingId, Tie)> {
        self.0.iter().flat_map(|all| all.iter()).map(|(&(other, prop), &tie)| (prop, other, tie))
    }

    /// Stores one as it was saved.
    pub fn insert(&mut self, prop: PropId, other: ThingId, tie: Tie) {
        Arc::make_mut(self.0.get_or_insert_default()).insert((other, prop), tie);
    }

    /// `usual` is the prop's own reading.
    pub fn write(&mut self, (prop, usual): (PropId, Reading), other: ThingId, value: f64, now: Time) {
        let is_usual = |(value, since): Tie| Reading { value, since, ..usual }.at(now) == usual.at(now);
        let tie = (usual.drift.bound(value), if usual.drift.moves() { now } else { Time(0) });
        let all = Arc::make_mut(self.0.get_or_insert_default());
        if is_usual(tie) {
            all.remove(&(other, prop));
        } else if all.insert((other, prop), tie).is_none() && usual.drift.moves() && all.len().is_power_of_two() {
            // Those that have faded go from time to time.
            all.retain(|&(_, of), &mut tie| of != prop || !is_usual(tie));
        }
        self.0.take_if(|all| all.is_empty());
    }

    /// Drops those toward a thing, and returns their props.
    pub fn cut(&mut self, other: ThingId) -> Vec<PropId> {
        let toward = self.0.iter().flat_map(|all| all.range((other, PropId(0))..=(other, PropId(u16::MAX))));
        let props: Vec<_> = toward.map(|(&(_, prop), _)| prop).collect();
        if let Some(all) = self.0.as_mut().filter(|_| !props.is_empty()) {
            props.iter().for_each(|&prop| _ = Arc::make_mut(all).remove(&(other, prop)));
            self.0.take_if(|all| all.is_empty());
        }
        props
    }

    pub fn keep_only(&mut self, keeps: impl Fn(PropId) -> bool) {
        if self.iter().any(|(prop, ..)| !keeps(prop)) {
            self.0.iter_mut().for_each(|all| Arc::make_mut(all).retain(|&(_, prop), _| keeps(prop)));
            self.0.take_if(|all| all.is_empty());
        }
    }
}

/// One thing's number toward another, stored or not.
pub fn tie_between(facts: &impl Facts, owner: ThingId, prop: PropId, other: ThingId) -> Reading<'_> {
    let usual = facts.prop(owner, prop);
    let stored = facts.tie(owner, prop, other).filter(|_| !usual.value.is_nan());
    stored.map_or(usual, |(value, since)| Reading { value, since, ..usual })
}

pub(crate) fn read_tie<'f>(pair: &[Expr; 2], prop: PropId, facts: &'f impl Facts, with: &Bindings) -> Reading<'f> {
    both(pair, facts, with).map_or(Reading::MISSING, |(owner, other)| tie_between(facts, owner, prop, other))
}
