//! What actors remember of their lives: where they have stayed, their routines, and the notable events that they know of.
//!
//! All of it goes by rooms and by the instants at which both levels of detail agree. A world that has neither a `memory`
//! table nor a notable event keeps none of it.

use std::f64::consts::TAU;

use loci_lod::Blueprint;
use loci_rules::rumours::Rumour;
use loci_rules::{ActivityId, Duration, Lasting, Location, SettlementId, Tagged, ThingId, Time};
use smallvec::SmallVec;
use thin_vec::ThinVec;

use super::diary::{Diary, Stay};
use crate::state::small_map::SmallMap;

/// What stays have faded into. Its figures are sums in which each day counts for a little less than the next.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Routine {
    activity_and_area: Tagged,
    pub hours: f32,
    /// The hand of a 24-hour clock at the middle of each stay, as long as the stay.
    pub hand: [f32; 2],
}

/// A [`Stay`] that has no end yet.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct OpenStay {
    pub area: u32,
    pub activity: Option<ActivityId>,
    pub from: Time,
}

impl OpenStay {
    #[inline]
    pub fn until(self, actor: ThingId, to: Time) -> Stay {
        Stay { actor, area: self.area, activity: self.activity, from: self.from, to }
    }
}

/// One actor's. It goes wherever the actor does.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Past {
    pub stay: Option<OpenStay>,
    /// A day fills it.
    pub routines: SmallVec<[Routine; ROUTINES_MAX]>,
    /// The last day that the routines took in, and how many days they are the sum of.
    pub day: u32,
    pub days: f32,
    /// The other settlements whose diaries have stays of its, and when it left each.
    pub visits: ThinVec<(SettlementId, Time)>,
    /// In the order in which they were learned.
    pub rumours: ThinVec<Rumour>,
}

/// Only those who remember anything have one.
pub type Pasts = SmallMap<ThingId, Box<Past>>;

pub fn rumours_in(pasts: &Pasts, knower: ThingId) -> &[Rumour] {
    pasts.get(&knower).map_or(&[], |past| &past.rumours)
}

/// Whoever is gone again sooner was only passing through.
const STAY_MIN: Duration = Duration(2 * Duration::MINUTE.0);
const ROUTINES_MAX: usize = 10;
/// What a day counts for in a routine, against the day after it.
const FADING: f32 = 0.9;

/// What those in one settlement remember.
#[derive(Clone, Debug)]
pub struct Memories {
    home: SettlementId,
    pub pasts: Pasts,
    pub diary: Diary,
}

impl Memories {
    pub fn new(home: SettlementId) -> Self {
        Self { home, pasts: Pasts::default(), diary: Diary::new(home) }
    }

    /// Notes where an actor is and what it is at, from some time on.
    #[inline]
    pub fn note_stay(
        &mut self,
        world: &Blueprint,
        actor: ThingId,
        (at, activity): (Location, Option<ActivityId>),
        from: Time,
    ) {
        if world.rules.retention.span.is_none() {
            return;
        }
        let area = world.atlas.layout(at.settlement).area_at(at.spot);
        let past = self.pasts.get_or_insert_with(actor, Box::default);
        if past.stay.is_none_or(|stay| (stay.area, stay.activity) != (area, activity)) {
            // A stretch that lands late may reach back to before the last note.
            let from = past.stay.map_or(from, |stay| stay.from.max(from));
            past.end_stay(world, (self.home, &mut self.diary), actor, from);
            past.stay = Some(OpenStay { area, activity, from });
        }
    }

    pub fn end_stay(&mut self, world: &Blueprint, actor: ThingId, to: Time) {
        if let Some(past) = self.pasts.get_mut(&actor) {
            past.end_stay(world, (self.home, &mut self.diary), actor, to);
        }
    }
}

impl Past {
    #[inline]
    fn end_stay(&mut self, world: &Blueprint, (here, diary): (SettlementId, &mut Diary), actor: ThingId, to: Time) {
        let Some(span) = world.rules.retention.span else { return };
        let Some(stay) = self.stay.take().filter(|stay| to - stay.from >= STAY_MIN) else { return };
        let stay = stay.until(actor, to);
        self.practise(world, stay, ThingId::new(here, stay.area as usize));
        self.visits.retain(|&(settlement, left)| settlement != here && left + span > to);
        if actor.home() != here {
            self.visits.with_room().push((here, to));
        }
        diary.forget(span, to);
        diary.push(stay);
    }

    fn practise(&mut self, world: &Blueprint, stay: Stay, area: ThingId) {
        let day = (world.rules.clock(stay.to).0 / Duration::DAY.0) as u32 + 1;
        if day > self.day {
            (self.day, self.days) = (day, self.days * FADING + 1.0);
            for routine in &mut self.routines {
                (routine.hours, routine.hand) = (routine.hours * FADING, routine.hand.map(|along| along * FADING));
            }
        }
        let Some(activity) = stay.activity else { return };
        let (lasted, routines) = (stay.to - stay.from, &mut self.routines);
        let middle = world.rules.clock(stay.from + Duration(lasted.0 / 2)).0 % Duration::DAY.0;
        let (sine, cosine) = libm::sincos(TAU * middle as f64 / Duration::DAY.0 as f64);
        let hours = lasted.0 as f32 / Duration::HOUR.0 as f32;
        let new = Routine::new(activity, area, hours, [cosine, sine].map(|along| along as f32 * hours));
        if let Some(known) = routines.iter_mut().find(|known| known.activity_and_area == new.activity_and_area) {
            (known.hours, known.hand) = (known.hours + hours, [0, 1].map(|axis| known.hand[axis] + new.hand[axis]));
        } else if routines.len() < ROUTINES_MAX {
            routines.push(new);
        } else if let Some(faintest) = routines.iter_mut().min_by(|a, b| a.hours.total_cmp(&b.hours)) {
            *faintest = if faintest.hours < hours { new } else { *faintest };
        }
    }
}

impl Routine {
    pub fn new(activity: ActivityId, area: ThingId, hours: f32, hand: [f32; 2]) -> Self {
        Self { activity_and_area: Tagged::new(activity.0, area), hours, hand }
    }

    pub fn activity(&self) -> ActivityId {
        ActivityId(self.activity_and_area.tag())
    }

    pub fn area(&self) -> ThingId {
        self.activity_and_area.thing()
    }

    /// The time of day that it is centred on.
    pub fn around(&self) -> Duration {
        let turn = libm::atan2(self.hand[1].into(), self.hand[0].into()) / TAU;
        Duration((turn.rem_euclid(1.0) * Duration::DAY.0 as f64) as i64 % Duration::DAY.0)
    }
}
