//! Dormancy. A dormant settlement's residents have no turns. Once a day its stocks move as its bake says.
//!
//! It falls dormant only at the hour at which the world began, so on any later day its residents can carry on from that
//! hour. Waking it replays the day so far, which leaves everyone in the middle of what their routine says.

use std::collections::BTreeMap;

use loci_lod::Blueprint;
use loci_rules::state::Changed;
use loci_rules::{Duration, Key, Place, PropSpec, Rulebook, SettlementId, ThingId, Time};

use crate::actors::Actor;
use crate::events::{Event, EventKind};
use crate::executor::Workspace;
use crate::shard::{Run, Shard};
use crate::stores::{Holders, Shelves};
use crate::travel::Party;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Slumber {
    pub since: Time,
    /// The start of the day whose flows are yet to come.
    pub today: Time,
}

impl Slumber {
    /// That of a settlement which has never been awake.
    pub fn from_the_start(now: Time) -> Self {
        Self { since: Time(0), today: day_of(now) }
    }

    pub fn last_instant(self) -> Time {
        self.today + Duration(Duration::DAY.0 - 1)
    }
}

fn day_of(time: Time) -> Time {
    Time(time.0 - time.0 % Duration::DAY.0)
}

/// Whether a drifting prop is one that the routine keeps up, such as a need. Those stand still in a dormant settlement.
pub fn is_kept_up(rules: &Rulebook, spec: &PropSpec) -> bool {
    spec.drift.moves() && (spec.role.is_some() || !rules.writers_of(Key::Prop(spec.id)).is_empty())
}

impl Party {
    /// Whether the host is counting on an actor to stay as it is.
    pub fn is_in_hand(&self, world: &Blueprint, actor: &Actor) -> bool {
        actor.is_driven() || actor.is_suspended() || world.rules.kind(self.things.kind_of(world, actor.id)).player
    }

    /// Whether a settlement cannot be dormant with these in it: one is in the host's hand, or a visitor but no trader.
    pub fn keeps_awake(&self, world: &Blueprint, settlement: SettlementId) -> bool {
        let is_stranger =
            |id: ThingId| id.home() != settlement && !world.rules.kind(self.things.kind_of(world, id)).trades;
        self.actors.iter().any(|actor| is_stranger(actor.id) || self.is_in_hand(world, actor))
    }
}

impl Shard {
    /// When a thing that is here fell dormant, if it has. Visitors never do.
    pub fn dormant_since(&self, id: ThingId) -> Option<Time> {
        let slumber = self.slumber.filter(|_| id.home() == self.id && self.present.things.state(id).is_some())?;
        Some(self.present.actors.get(id).and_then(|actor| actor.asleep).unwrap_or(slumber.since))
    }

    /// Keeps the settlement awake until the first day that starts after a while.
    pub fn put_off_dormancy(&mut self, Run { world, .. }: Run, now: Time) {
        let earliest = if now == Time(0) { now } else { day_of(now + world.dormancy.after) + Duration::DAY };
        self.dormancy_at = if self.may_rest && world.dormancy.bake(self.id).is_some() { earliest } else { Time::NEVER };
    }

    /// At `dormancy_at`: falls dormant if it can, or ends a dormant day.
    pub fn see_to_dormancy(&mut self, run: Run, work: &mut Workspace) {
        let now = self.dormancy_at;
        match self.slumber {
            Some(slumber) if now < slumber.last_instant() || run.world.dormancy.bake(self.id).is_none() => {
                self.wake(run, now, work)
            }
            Some(slumber) => self.end_dormant_day(run, slumber, &mut Holders),
            None if self.expansion.any()
                || self.present.keeps_awake(run.world, self.id)
                || self.present.actors.iter().any(|actor| self.has_dealings(actor.id)) =>
            {
                self.dormancy_at = now + Duration::DAY;
            }
            None => self.fall_dormant(),
        }
    }

    pub fn fall_dormant(&mut self) {
        let (now, home) = (self.dormancy_at, self.id);
        self.present
            .actors
            .iter_mut()
            .filter(|actor| actor.id.home() == home)
            .for_each(|actor| actor.asleep = Some(now));
        self.agenda.rebuild(&self.present.actors);
        self.slumber_on(Slumber { since: now, today: now });
        self.chronicle.emit(now, || EventKind::Dormant(ThingId::new(home, 0)));
    }

    pub fn end_dormant_day(&mut self, run: Run, slumber: Slumber, shelves: &mut impl Shelves) {
        self.follow_bake(run, shelves, slumber.today, self.dormancy_at);
        self.slumber_on(Slumber { today: slumber.today + Duration::DAY, ..slumber });
    }

    pub fn slumber_on(&mut self, slumber: Slumber) {
        (self.slumber, self.dormancy_at) = (Some(slumber), slumber.last_instant());
    }

    /// Whether a visitor is in a role or a company, which need the residents awake.
    fn has_dealings(&self, id: ThingId) -> bool {
        let genius = self.present.actors.get(id).filter(|_| id.home() != self.id).map(|actor| &actor.mind.genius);
        genius.is_some_and(|genius| {
            !genius.goals.roles.is_empty() || genius.stack.all().any(|frame| frame.company.is_some())
        })
    }

    pub fn wake(&mut self, run: Run, now: Time, work: &mut Workspace) {
        let Some(Slumber { since, today }) = self.slumber.take() else { return };
        self.chronicle.emit(now, || EventKind::Woken(ThingId::new(self.id, 0)));
        self.carry_over(run, since, today);
        self.claims.bids.close();
        // Visitors have lived through the day already.
        let visitors: Vec<ThingId> =
            self.present.actors.iter().filter(|actor| actor.asleep.is_none()).map(|actor| actor.id).collect();
        self.present.actors.iter_mut().for_each(|actor| actor.asleep = actor.asleep.xor(Some(now)));
        self.agenda.rebuild(&self.present.actors);
        (0..self.present.actors.len()).for_each(|position| self.register_watches(position));
        let first_event = self.chronicle.events.len();
        (self.dormancy_at, self.fold_at) = (Time::NEVER, self.fold_at.max(now));
        let (awaited, cues) = (self.chronicle.awaited.take(), self.chronicle.cues.take());
        self.replay(run, today, now, work);
        (self.chronicle.awaited, self.chronicle.cues) = (awaited, cues);
        let replayed = self.chronicle.events.split_off(first_event);
        self.chronicle.events.extend(what_lasts(replayed).map(|kind| Event { time: now, kind }));
        self.present.actors.iter_mut().for_each(|actor| actor.asleep = None);
        self.agenda.rebuild(&self.present.actors);
        for visitor in visitors {
            self.unsettle_plans_on(visitor, now);
            self.specialists.review_actor(&run.world.rules, visitor, now);
        }
        self.put_off_dormancy(run, now.max(Time(1)));
    }

    /// Runs the day so far. Other settlements' past cannot be changed, so whoever sets out comes back with the errand
    /// undone, or if there has not been time for that, sets out now.
    fn replay(&mut self, run @ Run { world, .. }: Run, today: Time, now: Time, work: &mut Workspace) {
        let step = world.atlas.settlement(self.id).roads.iter().map(|road| road.takes).min().unwrap_or(Duration::DAY);
        let mut time = today;
        while time < now {
            time = now.min(time + step);
            let first = self.outbox.len();
            self.run(run, time, work);
            for mut traveller in self.outbox.split_off(first) {
                let takes = traveller.stamp.arrives - traveller.departed;
                if traveller.stamp.arrives + takes < now {
                    (traveller.to, traveller.stamp.arrives) = (traveller.from, traveller.stamp.arrives + takes);
                    traveller.party.things.set_place(world, traveller.id, Place::At(traveller.from));
                    self.inbox.insert(traveller.stamp, traveller);
                } else {
                    // Other settlements may have run on by as much as this road takes.
                    (traveller.departed, traveller.stamp.arrives) = (now, now + takes);
                    self.outbox.push(traveller);
                }
            }
        }
    }

    /// Moves the residents on by whole days, with all that their routine keeps up. A prop that no rule writes, such as
    /// a timer, has run on meanwhile.
    fn carry_over(&mut self, Run { world, .. }: Run, since: Time, today: Time) {
        let residents: Vec<ThingId> =
            self.present.things.entries().map(|(id, _)| id).filter(|id| id.home() == self.id).collect();
        for id in residents {
            let asleep = self.present.actors.get(id).and_then(|actor| actor.asleep).unwrap_or(since);
            // The days in between were not lived, and leave no memories.
            let stay = self.present.things.pasts.get(&id).and_then(|past| past.stay).filter(|_| today > asleep);
            if let Some((stay, at)) = stay.zip(self.present.things.location(id)) {
                self.present.things.end_stay(world, id, asleep);
                self.present.things.note_stay(world, id, (at, stay.activity), today);
            }
            let Some(state) = self.present.things.state(id) else { continue };
            let resumes = today.max(asleep);
            // A trader or a patch may have set a prop later in the day than the replay starts.
            let is_off = |spec: &&PropSpec| {
                spec.drift.moves() && state.read(spec).since > resumes
                    || today > asleep && is_kept_up(&world.rules, spec)
            };
            for spec in world.rules.kind(state.kind).props.iter().filter(is_off).collect::<Vec<_>>() {
                if let Some(state) = self.present.things.touch(id, Changed::prop(spec)) {
                    state.write(spec, state.read(spec).at(asleep), today);
                    state.rewind(spec, resumes);
                }
            }
        }
        for actor in self.present.actors.iter_mut() {
            let Some(asleep) = actor.asleep else { continue };
            let span = today.max(day_of(asleep)) - day_of(asleep);
            actor.cursor.postpone(span);
            actor.alarm = asleep + span;
            actor.mind.postpone(&world.rules, span, actor.alarm);
        }
        self.specialists.postpone(&world.rules, today - since, today);
    }
}

/// Of a replayed day's events, those that a listener needs to keep count: what has begun or ended for good.
fn what_lasts(events: Vec<Event>) -> impl Iterator<Item = EventKind> {
    let (mut lasting, mut open) = (Vec::new(), BTreeMap::<_, Vec<usize>>::new());
    for Event { kind, .. } in events {
        let (span, opens) = match kind {
            EventKind::Began { actor, activity, .. } => ((actor, Some(activity), None), true),
            EventKind::Ended { actor, activity, .. } => ((actor, Some(activity), None), false),
            EventKind::RoleTaken(actor, held) => ((actor, None, Some(held.role)), true),
            EventKind::RoleLeft(actor, held) => ((actor, None, Some(held.role)), false),
            EventKind::Departed { actor, .. } => ((actor, None, None), true),
            EventKind::Arrived { actor, .. } => ((actor, None, None), false),
            EventKind::Attempted { .. }
            | EventKind::Blocked { .. }
            | EventKind::Learned { .. }
            | EventKind::Heard { .. }
            | EventKind::Emitted(_) => continue,
            _ => {
                lasting.push(Some(kind));
                continue;
            }
        };
        let open = open.entry(span).or_default();
        match (!opens).then(|| open.pop()).flatten() {
            Some(opening) => lasting[opening] = None,
            None => {
                open.extend(opens.then_some(lasting.len()));
                lasting.push(Some(kind));
            }
        }
    }
    lasting.into_iter().flatten()
}
