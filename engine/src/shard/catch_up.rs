//! The one way to bring a shard up to the present, as far as the caller needs.

use loci_lod::bake::DormantState;
use loci_rules::{Duration, Place, ThingId, Time};

use super::Shard;
use crate::detail::{dormancy, drawing};
use crate::events::{Event, EventKind};
use crate::executor::Workspace;
use crate::propagation::propagate;
use crate::state::Context;

/// Each takes in those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Depth {
    /// All that was due has been run, so it does not trail. This alone changes no history.
    Due,
    /// If it was dormant, the day so far has been replayed.
    Awake,
    /// Every step that fits before the present has landed, so the state is as it would be in full detail.
    Landed,
}

impl Shard {
    /// All that was due must have been run: the realm sees to that, since it knows which shards are behind.
    pub fn catch_up(&mut self, cx: Context, depth: Depth, work: &mut Workspace) {
        if let Some(dormant) = self.state.dormant.take_if(|_| depth >= Depth::Awake) {
            self.wake(cx, dormant, work);
        }
        if depth == Depth::Landed {
            self.actors_with_steps_to_land(cx).into_iter().for_each(|id| self.land(cx, id, work));
        }
    }

    fn land(&mut self, cx: Context, id: ThingId, work: &mut Workspace) {
        let Some(position) = self.actors.position(id).filter(|&it| self.actors[it].cursor.op().is_some()) else {
            return;
        };
        let mut turn = self.turn(cx, position, work);
        let alarm = if turn.land() { cx.now } else { turn.alarm() };
        self.agenda.set(&mut self.actors[position], alarm);
        propagate(&mut self.open(cx, &mut work.buffer), id);
    }

    fn wake(
        &mut self,
        cx @ Context { world, now, .. }: Context,
        dormant @ DormantState { since, today }: DormantState,
        work: &mut Workspace,
    ) {
        self.log.emit(now, || EventKind::Woken(ThingId::new(self.state.id, 0)));
        dormancy::carry_over(&mut self.open(cx, &mut work.buffer), since, today);
        self.state.claims.bids.close();
        // Visitors have lived through the day already.
        let visitors: Vec<_> =
            self.actors.iter().filter(|actor| actor.asleep.is_none()).map(|actor| actor.id).collect();
        self.actors.iter_mut().for_each(|actor| actor.asleep = actor.asleep.xor(Some(now)));
        self.agenda.rebuild(&self.actors);
        (0..self.actors.len()).for_each(|position| self.register_watches(position));
        self.change(cx.at(today), work, |shard| drawing::settle_episode(shard, dormant));
        let first_event = self.log.events.len();
        (self.rest.dormancy_at, self.rest.fold_at) = (Time::NEVER, self.rest.fold_at.max(now));
        let (awaited, cues) = (self.log.awaited.take(), std::mem::take(&mut self.log.cues));
        let plots = self.plots.set_aside();
        self.replay(cx, today, work);
        (self.log.awaited, self.log.cues, self.plots) = (awaited, cues, plots);
        self.state.plot_watches.notice_everything();
        let replayed = self.log.events.split_off(first_event);
        self.log.events.extend(dormancy::what_lasts(replayed).map(|kind| Event { time: now, kind }));
        self.actors.iter_mut().for_each(|actor| actor.asleep = None);
        self.agenda.rebuild(&self.actors);
        for visitor in visitors {
            self.open(cx, &mut work.buffer).unsettle_plans_on(visitor);
            self.state.specialists.review_actor(&world.rules, visitor, now);
        }
        self.rest.put_off_dormancy(cx.at(now.max(Time(1))), self.state.id);
    }

    /// Runs the day so far. Other settlements' past cannot be changed, so whoever sets out comes back with the errand
    /// undone, or if there has not been time for that, sets out now.
    fn replay(&mut self, cx @ Context { world, now, .. }: Context, today: Time, work: &mut Workspace) {
        let step =
            world.atlas.settlement(self.state.id).roads.iter().map(|road| road.takes).min().unwrap_or(Duration::DAY);
        let mut time = today;
        while time < now {
            time = now.min(time + step);
            let first = self.roads.outbox.len();
            self.run(cx.at(time), work);
            for mut traveller in self.roads.outbox.split_off(first) {
                let takes = traveller.stamp.arrives - traveller.departed;
                if traveller.stamp.arrives + takes < now {
                    (traveller.to, traveller.stamp.arrives) = (traveller.from, traveller.stamp.arrives + takes);
                    traveller.party.things.set_place(world, traveller.id, Place::At(traveller.from));
                    self.roads.inbox.insert(traveller.stamp, Box::new(traveller));
                } else {
                    // Other settlements may have run on by as much as this road takes.
                    (traveller.departed, traveller.stamp.arrives) = (now, now + takes);
                    self.roads.outbox.push(traveller);
                }
            }
        }
    }
}
