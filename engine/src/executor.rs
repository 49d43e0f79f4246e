//! The one executor. It moves an actor's cursor up to the present, asks its mind what next, and starts on that.
//!
//! An operation is begun and finished by two separate calls, and nothing in between depends on who decides when it
//! ends. Expanded, each operation or tile is a turn. Atomic, a whole stretch is, and lands in that one turn.

use loci_genii::plan::walking_time;
use loci_genii::{Act, Cue, Intent, Op, Scratch};
use loci_lod::{Blueprint, Layout, Passage};
use loci_rules::{
    Attempt, Bindings, Change, Changes, Duration, Fact, Geography, InteractionId, Key, Ledger, Location, Obstacle,
    Place, Reason, Reserve, SettlementId, Spot, ThingId, Time,
};

use crate::actors::Actor;
use crate::claims::{Claim, Claims, Term};
use crate::cursor::{Cursor, Expansion};
use crate::effects::{self, Aftermath};
use crate::events::{Chronicle, EventKind};
use crate::senses::Senses;
use crate::things::{Things, Truth};

/// How many plans and instant operations one turn may go through. Only rules that go round in no time come near it.
const INSTANT_STEPS_MAX: usize = 1024;

/// What a thread reuses from turn to turn. It holds no state in between.
#[derive(Debug, Default)]
pub struct Workspace {
    pub mind: Scratch,
    pub aftermath: Aftermath,
    changes: Changes,
    news: Vec<Fact>,
}

/// How a turn ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum After {
    Wake(Time),
    TakeRoad { to: Location, takes: Duration },
    Removed,
}

#[derive(Clone, Copy, Debug)]
struct Failure {
    reason: Reason,
    learned: bool,
}

/// What moving the cursor has brought that the mind should hear of.
#[derive(Clone, Copy, Debug, Default)]
struct Tidings {
    failure: Option<Failure>,
    news: bool,
    /// An interaction has ended in full detail, after which all goals are weighed.
    weigh: bool,
}

pub struct Turn<'a> {
    pub world: &'a Blueprint,
    pub seed: u64,
    pub now: Time,
    pub settlement: SettlementId,
    pub actor: &'a mut Actor,
    pub things: &'a mut Things,
    pub claims: &'a mut Claims,
    pub ledger: &'a mut Ledger,
    pub chronicle: &'a mut Chronicle,
    pub expansion: &'a Expansion,
    pub work: &'a mut Workspace,
}

/// The truth for this turn's actor. A macro, so that it borrows only the fields that it reads.
macro_rules! truth {
    ($turn:ident, $time:expr) => {
        Truth {
            world: $turn.world,
            things: $turn.things,
            claims: $turn.claims,
            actor: $turn.actor.id,
            now: $time,
            seed: $turn.seed,
        }
    };
}

impl<'a> Turn<'a> {
    pub fn play(&mut self) -> After {
        let mut tidings = self.settle(self.now);
        if std::mem::take(&mut self.actor.cursor.recheck) && tidings.failure.is_none() {
            tidings = Tidings { failure: self.recheck().err(), news: true, ..tidings };
        }
        for _ in 0..INSTANT_STEPS_MAX {
            if self.things.state(self.actor.id).is_none() {
                return After::Removed;
            }
            let due = self.actor.mind.genius.goals.review_at <= self.now || tidings.news || tidings.weigh;
            let must_think = self.actor.cursor.op().is_none() || due && !self.actor.cursor.is_committed(self.world);
            if must_think && let Err(failure) = self.think(tidings) {
                tidings = Tidings { failure: Some(failure), ..Tidings::default() };
                continue;
            }
            let Some(op) = self.actor.cursor.op() else { return After::Wake(self.actor.mind.genius.goals.review_at) };
            let (takes, road) =
                (op.takes, if let Act::Cross { passage: Passage::Road(_), to } = op.act { Some(to) } else { None });
            if !self.actor.cursor.begun
                && let Err(failure) = self.begin(false)
            {
                tidings = Tidings { failure, ..Tidings::default() };
                continue;
            }
            if let Some(to) = road {
                self.actor.mind.genius.stack.op_done(&self.actor.cursor.ops[self.actor.cursor.next]);
                return After::TakeRoad { to, takes };
            }
            if self.actor.cursor.since + takes > self.now {
                return After::Wake(self.alarm());
            }
            tidings = self.settle(self.now);
        }
        self.drop_plan();
        After::Wake(self.now + Duration::SECOND)
    }

    /// Lands the steps that fit before the present, without a thought. This is all that refining or coarsening takes.
    /// True if that has left the actor something to think about.
    pub fn catch_up(&mut self) -> bool {
        if self.actor.cursor.op().is_none() {
            return false;
        }
        let tidings = self.settle(Time(self.now.0 - 1));
        self.actor.cursor.recheck |= tidings.news && self.actor.cursor.op().is_some();
        self.actor.cursor.op().is_none() || tidings.news || self.actor.mind.genius.goals.review_at <= self.now
    }

    /// The time of the next turn, for an actor with an operation in hand.
    pub fn alarm(&mut self) -> Time {
        let (layout, here, speed) = (self.layout(), self.here(), self.speed());
        let (cursor, review_at) = (&mut self.actor.cursor, self.actor.mind.genius.goals.review_at);
        let tile = self.expansion.on_map(layout, here).then(|| cursor.next_tile(layout, here, speed)).flatten();
        let end =
            tile.map_or_else(|| cursor.stretch_end(self.world, self.settlement, self.expansion), |(_, time)| time);
        let free_at =
            cursor.op().filter(|_| cursor.is_committed(self.world)).map_or(self.now, |op| cursor.since + op.takes);
        end.min(review_at.max(free_at)).max(self.now)
    }

    /// Notes what is in view, before the view changes.
    pub fn look_around(&mut self) {
        self.perceive(self.now);
    }

    #[inline]
    fn layout(&self) -> &'a Layout {
        self.world.atlas.layout(self.settlement)
    }

    #[inline]
    fn here(&self) -> Spot {
        self.things.location(self.actor.id).map_or(self.actor.cursor.origin, |here| here.spot)
    }

    fn speed(&self) -> f64 {
        self.world.rules.kind(self.world.atlas.kind_of(self.actor.id)).tiles_a_second
    }

    fn think(&mut self, tidings: Tidings) -> Result<(), Failure> {
        let Some(senses) = Senses::new(truth!(self, self.now), self.expansion) else { return Ok(()) };
        let (view, Actor { id, cursor, mind, .. }) = (senses.view(), &mut *self.actor);
        let cue = match (tidings.failure, cursor.rest()) {
            (Some(Failure { reason, learned }), _) => Cue::Failed { reason, learned },
            (None, []) => Cue::Free,
            (None, rest) => Cue::Busy { rest, begun: cursor.begun, weigh: tidings.weigh, news: tidings.news },
        };
        let intent = mind.decide(&view, cue, &mut self.work.mind);
        let (here, kind, actor) = (view.here, view.body.kind, *id);
        self.work.mind.watched().iter().for_each(|&thing| self.things.watch(thing, actor));
        for happening in self.work.mind.happenings.drain(..) {
            let stage = |site| stage(self.world, self.things, self.expansion, here, site);
            self.chronicle.record(self.now, actor, kind, happening, stage);
        }
        if intent == Intent::Continue {
            return Ok(());
        }
        self.drop_plan();
        self.hold_slots()?;
        if intent == Intent::Follow {
            self.actor.cursor.follow(&mut self.work.mind.plan, self.now, here.spot);
            (1..self.actor.cursor.ops.len()).for_each(|position| self.claim_ahead(position));
        }
        Ok(())
    }

    fn drop_plan(&mut self) {
        self.actor.cursor.clear();
        self.claims.release(self.actor.id, |claim| claim.term != Term::Activity, &mut self.work.aftermath.freed);
    }

    /// Keeps a claim on every slot that is the site or a participant of an activity under way, and on no other.
    fn hold_slots(&mut self) -> Result<(), Failure> {
        let (world, actor, frames) = (self.world, self.actor.id, &self.actor.mind.genius.stack.frames);
        let cast = || frames.iter().flat_map(|frame| frame.cast.iter().filter_map(|thing| thing.some()));
        self.claims.release(actor, |claim| !cast().any(|thing| thing == claim.thing), &mut self.work.aftermath.freed);
        for thing in cast().filter(|&thing| self.things.state(thing).is_some()) {
            let Some(slots) = world.rules.kind(world.atlas.kind_of(thing)).slots else { continue };
            if !self.claims.of(actor).iter().any(|claim| claim.thing == thing) {
                if self.claims.by_others(actor, thing, Reserve::Slot) >= slots {
                    return Err(Failure { reason: Reason::Taken(thing), learned: false });
                }
                self.claims.add(Claim { thing, what: Reserve::Slot, actor, term: Term::Activity, amount: 1 });
            }
        }
        Ok(())
    }

    #[inline]
    fn attempt(&self, position: usize) -> Option<Attempt<'a>> {
        let Act::Do { interaction, cast } = &self.actor.cursor.ops.get(position)?.act else { return None };
        let with = Bindings::with_cast(self.actor.id, cast);
        Some(Attempt::new(&self.world.rules, &truth!(self, self.now), *interaction, with))
    }

    /// Reserves what a later operation will need, as far as that is there to be had.
    fn claim_ahead(&mut self, position: usize) {
        if let Some(attempt) = self.attempt(position)
            && attempt.resolve(&truth!(self, self.now), &mut self.work.changes).is_ok()
        {
            self.claim(&attempt, position, false);
        }
    }

    /// Reserves what `work.changes` need. `checked` says that all of it is known to be free.
    fn claim(&mut self, attempt: &Attempt, position: usize, checked: bool) {
        let actor = self.actor.id;
        for (thing, what, amount) in attempt.reserves(&truth!(self, self.now), &self.work.changes) {
            let taken = if matches!(what, Reserve::Whole | Reserve::Slot) {
                self.claims.by_others(actor, thing, what)
            } else {
                self.claims.total(thing, what)
            };
            if thing != actor && (checked || taken + amount <= self.supply(thing, what)) {
                self.claims.add(Claim { thing, what, actor, term: Term::Op(position as u32), amount });
            }
        }
    }

    /// How much there is to be claimed.
    fn supply(&self, thing: ThingId, what: Reserve) -> u64 {
        let Some(state) = self.things.state(thing) else { return 0 };
        let kind = self.world.rules.kind(state.kind);
        match what {
            Reserve::Goods(good) => state.stock(good),
            Reserve::Room(good) => kind.capacity(good).saturating_sub(state.stock(good)),
            Reserve::Slot => kind.slots.unwrap_or(u64::MAX),
            Reserve::Whole => 1,
        }
    }

    /// After a command of the host: the interaction under way, and any whose claim was overridden, fail at once.
    fn recheck(&mut self) -> Result<(), Failure> {
        let (actor, next) = (self.actor.id, self.actor.cursor.next);
        let overridden = self.claims.of(actor).iter().find_map(|claim| {
            let Claim { thing, what, term: Term::Op(position), amount, .. } = *claim else { return None };
            let obstacle = match what {
                _ if self.things.state(thing).is_none() => Obstacle::Missing(thing),
                Reserve::Goods(good) => Obstacle::Lacks { holder: thing, good, amount },
                Reserve::Room(good) => Obstacle::NoRoom { holder: thing, good, amount },
                Reserve::Whole | Reserve::Slot => Obstacle::Claimed(thing),
            };
            (self.claims.by_others(actor, thing, what) + amount > self.supply(thing, what))
                .then_some((position as usize, obstacle))
        });
        let broken = self.attempt(next).filter(|_| self.actor.cursor.begun).and_then(|attempt| {
            attempt.check(&truth!(self, self.now), &mut self.work.changes).err().map(|obstacle| (next, obstacle))
        });
        match broken.or(overridden).and_then(|(position, obstacle)| Some((self.attempt(position)?, obstacle))) {
            Some((attempt, obstacle)) => Err(self.fail(&attempt, obstacle, self.now)),
            None => Ok(()),
        }
    }

    /// Moves the cursor over all that ends by `until`, and part of the way along a walk that does not.
    /// An operation that would start at `until` waits, since the mind may have something to say first.
    fn settle(&mut self, until: Time) -> Tidings {
        let mut tidings = Tidings::default();
        while let Some(op) = self.actor.cursor.op() {
            let ends = self.actor.cursor.since + op.takes;
            if !self.actor.cursor.begun {
                if self.actor.cursor.since >= self.now {
                    break;
                }
                if let Err(failure) = self.begin(ends <= until) {
                    return Tidings { failure, ..tidings };
                }
            }
            if ends > until {
                self.walk_until(until, &mut tidings);
                break;
            }
            if let Err(failure) = self.finish(ends, &mut tidings) {
                return Tidings { failure: Some(failure), ..tidings };
            }
        }
        tidings
    }

    /// Checks the operation in hand at its start. `landing` says that it will be finished straight away.
    /// On an error the plan has been dropped; one without a failure means that it merely has to be made anew.
    fn begin(&mut self, landing: bool) -> Result<(), Option<Failure>> {
        let (cursor, here) = (&self.actor.cursor, self.here());
        let (position, at) = (cursor.next, cursor.since);
        let Some(op) = cursor.op() else { return Ok(()) };
        self.actor.mind.genius.stack.op_begun(op);
        let is_move = |op: &Op| matches!(op.act, Act::Walk { .. } | Act::Cross { .. });
        let passage = if let Act::Cross { passage, .. } = op.act { Some(passage) } else { None };
        if is_move(op) {
            if here != cursor.origin {
                self.drop_plan();
                return Err(None);
            }
            if position == 0 || !is_move(&cursor.ops[position - 1]) {
                self.perceive(at);
            }
        }
        if let Some(passage) =
            passage.filter(|&passage| !self.world.is_open(&truth!(self, at), self.actor.id, self.settlement, passage))
        {
            return Err(Some(self.turn_back(passage, at)));
        }
        if let Some(attempt) = self.attempt(position) {
            let lands_unchanged = landing && !attempt.conditions().any(|condition| condition.timed);
            let checked =
                if lands_unchanged { Ok(()) } else { attempt.check(&truth!(self, at), &mut self.work.changes) };
            if let Err(obstacle) = checked.and_then(|()| self.check_reach(&attempt, here, true)) {
                return Err(Some(self.fail(&attempt, obstacle, at)));
            }
            if !landing {
                // They are taken again at once, so nobody need hear that they were free.
                let mark = self.work.aftermath.freed.len();
                self.claims.release(
                    self.actor.id,
                    |claim| claim.term == Term::Op(position as u32),
                    &mut self.work.aftermath.freed,
                );
                self.work.aftermath.freed.truncate(mark);
                self.claim(&attempt, position, true);
            }
        }
        self.actor.cursor.begun = true;
        Ok(())
    }

    /// An area on the membrane is a point, and two actors in it are near enough. So they are once they have started.
    fn check_reach(&self, attempt: &Attempt, here: Spot, starting: bool) -> Result<(), Obstacle> {
        let (atlas, layout, target) = (&self.world.atlas, self.layout(), attempt.target());
        let near = |there: Location| {
            let lenient = !starting || atlas.is_actor(target) && !self.expansion.at(layout, here);
            lenient && layout.area_at(there.spot) == layout.area_at(here)
                || layout.within_reach(here, there.spot, attempt.interaction.reach_tiles)
        };
        let reached = target == self.actor.id
            || match self.things.location(target) {
                Some(anchor) if atlas.is_area(target) => {
                    anchor.spot == here || atlas.area_contains(target, Location { spot: here, ..anchor })
                }
                there => there.is_some_and(near),
            };
        let stranger = attempt.cast()[1..].iter().find(|&&thing| self.things.state(thing).is_none());
        match stranger {
            Some(&thing) => Err(Obstacle::OutOfReach(thing)),
            None if reached => Ok(()),
            None => Err(Obstacle::OutOfReach(target)),
        }
    }

    fn finish(&mut self, at: Time, tidings: &mut Tidings) -> Result<(), Failure> {
        let position = self.actor.cursor.next;
        let mut displaced = false;
        match self.actor.cursor.ops[position].act {
            Act::Walk { toward, stop } => {
                if self.expansion.on_map(self.layout(), stop) {
                    self.walk_until(Time(at.0 - 1), tidings);
                } else {
                    self.pass_through_rooms(toward, stop, tidings);
                }
                self.arrive(stop, at, true, tidings);
            }
            Act::Cross { to, .. } => self.arrive(to.spot, at, true, tidings),
            Act::Look(look) => {
                if let Some(senses) = Senses::new(truth!(self, at), self.expansion) {
                    self.actor.mind.look(&senses.view(), look);
                }
            }
            Act::Do { interaction, .. } => displaced = self.take_effect(interaction, at, tidings)?,
        }
        self.actor.mind.genius.stack.op_done(&self.actor.cursor.ops[position]);
        let here = self.here();
        self.actor.cursor.step_on(at, here);
        if displaced {
            self.drop_plan();
            tidings.news |= self.perceive(at);
        }
        Ok(())
    }

    /// The end of an interaction. True if it moved or removed the actor itself.
    fn take_effect(&mut self, interaction: InteractionId, at: Time, tidings: &mut Tidings) -> Result<bool, Failure> {
        let (position, actor, here) = (self.actor.cursor.next, self.actor.id, self.here());
        let Some(attempt) = self.attempt(position) else { return Ok(false) };
        let checked = attempt
            .check(&truth!(self, at), &mut self.work.changes)
            .and_then(|()| self.check_reach(&attempt, here, false));
        let elsewhere = self.work.changes.iter().find_map(|change| match *change {
            Change::Move { to: far, .. } | Change::Set { owner: far, .. } if self.things.state(far).is_none() => {
                Some(Obstacle::OutOfReach(far))
            }
            _ => None,
        });
        if let Some(obstacle) = checked.err().or(elsewhere) {
            return Err(self.fail(&attempt, obstacle, at));
        }
        self.report(&attempt, at, None);
        let Workspace { aftermath, changes, .. } = &mut *self.work;
        let (first_change, mover) = (aftermath.changed.len(), Location { settlement: self.settlement, spot: here });
        effects::apply(self.world, self.things, self.ledger, changes, (at, mover), aftermath);
        self.claims.release(actor, |claim| claim.term == Term::Op(position as u32), &mut aftermath.freed);
        let displaced = changes
            .iter()
            .any(|change| matches!(*change, Change::Move { thing, .. } | Change::Remove { thing } if thing == actor));
        // An actor knows what it has done, even to what is hidden or out of sight.
        let mind = &mut self.actor.mind;

        let senses = aftermath.changed[first_change..]
            .iter()
            .any(|fact| fact.thing() != actor)
            .then(|| Senses::new(truth!(self, at), self.expansion));
        for &fact in &aftermath.changed[first_change..] {
            if let Some(Some(senses)) = &senses
                && let Some(state) = self.things.state(fact.thing()).filter(|_| fact.thing() != actor)
            {
                mind.memory.learn(&senses.view(), fact, state);
            }
            mind.genius.notice(fact, self.now);
        }
        for &gone in &aftermath.removed {
            mind.memory.write(Fact::new(gone, Key::Place), Place::Gone.to_bits(), at);
        }
        if self.world.rules.interaction(interaction).stirs_goals {
            mind.genius.goals.review_by(self.now);
        }
        tidings.weigh |= self.expansion.at(self.layout(), here);
        Ok(displaced)
    }

    /// Takes the walk in hand over the tiles that it reaches by `until`.
    fn walk_until(&mut self, until: Time, tidings: &mut Tidings) {
        let (layout, speed) = (self.layout(), self.speed());
        let mut here = self.here();
        while let Some((spot, at)) = self.actor.cursor.next_tile(layout, here, speed).filter(|&(_, at)| at <= until) {
            self.arrive(spot, at, false, tidings);
            here = spot;
        }
    }

    /// An atomic walk has no tiles, but the actor still sees each area that lies between its two ends.
    fn pass_through_rooms(&mut self, toward: Spot, stop: Spot, tidings: &mut Tidings) {
        let (layout, here) = (self.layout(), self.here());
        let (floor, last) = (layout.floor_at(here), layout.area_at(stop));
        let mut area = layout.area_at(here);
        if floor.areas.len() == 1 || area == last && area != floor.owner {
            return;
        }
        let Cursor { since, origin, .. } = self.actor.cursor;
        let walked = floor.grid.cost(floor.tile(origin), floor.tile(toward))
            - floor.grid.cost(floor.tile(here), floor.tile(toward));
        for (tile, length) in floor.grid.walk(floor.tile(here), floor.tile(toward)) {
            let spot = floor.spot(tile);
            if spot == stop || layout.area_at(spot) == last && last != floor.owner {
                return;
            }
            if std::mem::replace(&mut area, layout.area_at(spot)) != layout.area_at(spot) {
                self.arrive(spot, since + walking_time(walked + length, self.speed()), false, tidings);
            }
        }
    }

    /// Puts the actor on a spot. It looks about on every tile that is expanded, and on coming into a new room.
    fn arrive(&mut self, spot: Spot, at: Time, stops: bool, tidings: &mut Tidings) {
        let (layout, actor, from) = (self.layout(), self.actor.id, self.here());
        let (was, new_area) = (self.things.place(actor), layout.area_at(spot) != layout.area_at(from));
        self.things.set_place(self.world, actor, Place::At(Location { settlement: self.settlement, spot }));
        if new_area || stops {
            self.work.aftermath.vacated.push((actor, was));
            self.work.aftermath.changed.push(Fact::new(actor, Key::Place));
            let goals = &mut self.actor.mind.genius.goals;
            goals.notice(Fact::new(actor, Key::Place), self.now);
            if self.world.rules.goals_read_places {
                goals.review_by(self.now);
            }
        }
        let new_room = new_area || layout.region_at(spot) != layout.region_at(from);
        if new_room || self.expansion.at(layout, spot) || stops && self.is_before_a_gate() {
            tidings.news |= self.perceive(at);
        }
        // People are not noted in passing, so a plan that counts on one is looked over on arrival.
        let counts_on_somebody =
            |op: &Op| matches!(&op.act, Act::Do { cast, .. } if cast[0] != actor && self.world.atlas.is_actor(cast[0]));
        tidings.news |= (new_area || stops) && self.actor.cursor.rest().iter().any(counts_on_somebody);
    }

    /// Whether the next operation is at a gate, which may lie in another area and yet be in plain view.
    fn is_before_a_gate(&self) -> bool {
        self.actor.cursor.rest().get(1).is_some_and(|op| match &op.act {
            Act::Cross { passage, .. } => matches!(passage, Passage::Gate(_)),
            Act::Do { cast, .. } => self.world.atlas.native(cast[0]).is_gate,
            Act::Walk { .. } | Act::Look(_) => false,
        })
    }

    /// True if anything in view was not as believed.
    fn perceive(&mut self, at: Time) -> bool {
        let Some(senses) = Senses::new(truth!(self, at), self.expansion) else { return false };
        self.work.news.clear();
        senses.take_in(&mut self.actor.mind.memory, &mut self.work.news);
        for &fact in &self.work.news {
            self.actor.mind.genius.notice(fact, self.now);
        }
        !self.work.news.is_empty()
    }

    fn report(&mut self, attempt: &Attempt, at: Time, failure: Option<Reason>) {
        if self.chronicle.listening {
            let (actor, atomic) = (self.actor.id, !self.expansion.at(self.layout(), self.here()));
            let (interaction, cast) = (attempt.id, attempt.cast().into());
            self.chronicle.emit(self.now, || EventKind::Attempted { actor, interaction, cast, atomic, at, failure });
        }
    }

    /// An attempt that fails teaches the truth about what it failed on.
    fn fail(&mut self, attempt: &Attempt, obstacle: Obstacle, at: Time) -> Failure {
        let reason = Reason::Obstacle {
            interaction: attempt.id,
            target_kind: self.world.atlas.kind_of(attempt.target()),
            obstacle,
        };
        self.report(attempt, at, Some(reason));
        let lessons = match obstacle {
            Obstacle::Unmet(position) => attempt
                .conditions()
                .nth(position.into())
                .map(|unmet| unmet.expr.levers(&truth!(self, at), &attempt.with).to_vec()),
            Obstacle::Lacks { holder, good, .. } | Obstacle::NoRoom { holder, good, .. } => {
                Some(vec![Fact::new(holder, Key::Stock(good))])
            }
            Obstacle::HeldByAnother(thing)
            | Obstacle::Missing(thing)
            | Obstacle::Gone(thing)
            | Obstacle::OutOfReach(thing) => Some(vec![Fact::new(thing, Key::Place)]),
            _ => None,
        };
        Failure { reason, learned: self.learn(&lessons.unwrap_or_default(), at) }
    }

    fn turn_back(&mut self, passage: Passage, at: Time) -> Failure {
        let (actor, toll) = (self.actor.id, self.world.toll(self.settlement, passage));
        let lessons = toll
            .map(|(condition, owner)| condition.expr.levers(&truth!(self, at), &Bindings::new(actor, owner)))
            .unwrap_or_default();
        let reason = lessons.first().map_or(Reason::OutOfOwnHands, |&lever| Reason::NoWayToChange(lever));
        Failure { reason, learned: self.learn(&lessons, at) }
    }

    /// Drops the plan and corrects these beliefs. True if any was wrong.
    fn learn(&mut self, lessons: &[Fact], at: Time) -> bool {
        self.drop_plan();
        let mut learned = self.perceive(at);
        let Some(senses) = Senses::new(truth!(self, at), self.expansion) else { return learned };
        let (view, memory) = (senses.view(), &mut self.actor.mind.memory);
        for &fact in lessons.iter().filter(|fact| fact.thing() != view.actor) {
            let thing = fact.thing();
            match (fact.key(), self.things.state(thing)) {
                // Missing a thing does not show where it has gone.
                (Key::Place, _) if view.around.perceived(thing).is_none() && !self.world.atlas.is_area(thing) => {
                    let place = if view.around.is_gone(thing) { Place::Gone } else { Place::Unknown };
                    learned |= memory.place(&view, thing) != place;
                    memory.write(fact, place.to_bits(), at);
                }
                (_, Some(state)) => learned |= memory.learn(&view, fact, state) && !self.world.atlas.is_actor(thing),
                (_, None) => {}
            }
        }
        learned
    }
}

/// An activity's site, which without one of its own is where the actor is, and whether that is not expanded.
pub fn stage(
    world: &Blueprint,
    things: &Things,
    expansion: &Expansion,
    here: Location,
    site: ThingId,
) -> (ThingId, bool) {
    let site = site.some().unwrap_or(world.atlas.area_at(here));
    let expanded = match things.location(site) {
        Some(_) if world.atlas.is_area(site) => expansion.has(site.local()),
        // Another settlement's detail is not known here, and the activity starts where the actor is.
        there => expansion.at(world.atlas.layout(here.settlement), there.unwrap_or(here).spot),
    };
    (site, !expanded)
}
