//! Which way those went who have lately left a settlement, for whoever follows them.

use std::collections::BTreeMap;

use loci_rules::{Duration, Location, ThingId, Time};

/// A trail is cold after this long.
const WARM_FOR: Duration = Duration::DAY;

#[derive(Clone, Debug, Default)]
pub struct Trails(BTreeMap<ThingId, (Location, Time)>);

impl Trails {
    pub fn of(&self, thing: ThingId, now: Time) -> Option<Location> {
        self.0.get(&thing).filter(|&&(_, left)| now - left < WARM_FOR).map(|&(to, _)| to)
    }

    pub fn warm(&self, now: Time) -> impl Iterator<Item = (ThingId, Location, Time)> {
        self.0.iter().map(|(&thing, &(to, left))| (thing, to, left)).filter(move |&(.., left)| now - left < WARM_FOR)
    }

    pub fn leave(&mut self, thing: ThingId, to: Location, now: Time) {
        if self.0.insert(thing, (to, now)).is_none() && self.0.len().is_power_of_two() {
            self.0.retain(|_, &mut (_, left)| now - left < WARM_FOR);
        }
    }

    pub fn end(&mut self, thing: ThingId) {
        self.0.remove(&thing);
    }
}
