//! Writing down where everybody stays, and letting that fade into routines.

use std::f64::consts::TAU;

use loci_lod::Blueprint;
use loci_rules::{ActivityId, Duration, Location, ThingId, Time, with_room};

use super::{Past, Routine, Stay};
use crate::things::Things;

/// Whoever is gone again sooner was only passing through.
const STAY_MIN: Duration = Duration(2 * Duration::MINUTE.0);
const ROUTINES_MAX: usize = 10;
/// What a day counts for in a routine, against the day after it.
const FADING: f32 = 0.9;

impl Things {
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
        let (area, stay) =
            (world.atlas.layout(at.settlement).area_at(at.spot), self.pasts.entry(actor).or_default().stay);
        if stay.is_none_or(|stay| (stay.area, stay.activity) != (area, activity)) {
            // A stretch that lands late may reach back to before the last note.
            let from = stay.map_or(from, |stay| stay.from.max(from));
            self.end_stay(world, actor, from);
            self.pasts.entry(actor).or_default().stay = Some(Stay { actor, area, activity, from, to: Time::NEVER });
        }
    }

    pub fn end_stay(&mut self, world: &Blueprint, actor: ThingId, to: Time) {
        let (here, Some(past), Some(span)) = (self.home(), self.pasts.get_mut(&actor), world.rules.retention.span)
        else {
            return;
        };
        let Some(stay) = past.stay.take().filter(|stay| to - stay.from >= STAY_MIN).map(|stay| Stay { to, ..stay })
        else {
            return;
        };
        past.practise(world, stay, ThingId::new(here, stay.area as usize));
        past.visits.retain(|&(settlement, left)| settlement != here && left + span > to);
        past.visits.extend((actor.home() != here).then_some((here, to)));
        while self.diary.front().is_some_and(|oldest| oldest.to + span <= to) {
            self.diary.pop_front();
        }
        with_room!(self.diary).push_back(stay);
    }
}

impl Past {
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
        let new = Routine { activity, area, hours, hand: [cosine, sine].map(|along| along as f32 * hours) };
        if let Some(known) = routines.iter_mut().find(|known| (known.activity, known.area) == (activity, area)) {
            (known.hours, known.hand) = (known.hours + hours, [0, 1].map(|axis| known.hand[axis] + new.hand[axis]));
        } else if routines.len() < ROUTINES_MAX {
            routines.reserve_exact(1);
            routines.push(new);
        } else if let Some(faintest) = routines.iter_mut().min_by(|a, b| a.hours.total_cmp(&b.hours)) {
            *faintest = if faintest.hours < hours { new } else { *faintest };
        }
    }
}

impl Routine {
    /// The time of day that it is centred on.
    pub fn around(&self) -> Duration {
        let turn = libm::atan2(self.hand[1].into(), self.hand[0].into()) / TAU;
        Duration((turn.rem_euclid(1.0) * Duration::DAY.0 as f64) as i64 % Duration::DAY.0)
    }
}
