//! The one executor. It moves an actor's cursor up to the present, asks its mind what next, and starts on that.
//!
//! An operation is begun and finished by two separate calls, and nothing in between depends on who decides when it
//! ends. Expanded, each operation or tile is a turn. Atomic, a whole stretch is, and lands in that one turn.

use loci_genii::stopwatch::Account;
use loci_genii::{Act, Cue, Intent, Message, Request, Scratch};
use loci_lod::layout::Floor;
use loci_lod::{Blueprint, Layout, Passage};
use loci_rules::{Attempt, Bindings, Changes, Duration, Fact, Key, KindId, Location, Reason, SettlementId, Spot, Time};

use crate::effects::{ChangeBuffer, Deferred, Gossip};
use crate::events::{EventLog, Withdrawal};
use crate::state::{Actor, Bulletin, Claim, Context, Others, ShardState, Things};
use crate::truth::{Lessons, Senses, Truth};

/// How many plans and instant operations one turn may go through. Only rules that go round in no time come near it.
const INSTANT_STEPS_MAX: usize = 1024;

/// What a thread reuses from turn to turn. It holds no state in between.
#[derive(Debug, Default)]
pub struct Workspace {
    pub mind: Scratch,
    pub buffer: ChangeBuffer,
    /// The turn in hand has come to a thought or to another map. Nothing else begins a lookout's watch.
    pub may_look_out: bool,
    changes: Changes,
    news: Lessons,
}

impl Workspace {
    /// If time is being charged by rule, it goes to this account from now on.
    #[inline]
    pub(crate) fn charge(&mut self, account: impl FnOnce() -> Account) {
        if let Some(stopwatch) = self.mind.stopwatch() {
            stopwatch.begin(account());
        }
    }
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
struct TurnResult {
    failure: Option<Failure>,
    news: bool,
    /// All goals are to be weighed: an actor with motivations has ended an interaction, or come near a lure.
    weigh: bool,
}

pub struct Turn<'a> {
    pub world: &'a Blueprint,
    pub seed: u64,
    pub bulletin: &'a Bulletin,
    pub now: Time,
    pub settlement: SettlementId,
    pub layout: &'a Layout,
    pub actor: &'a mut Actor,
    pub others: Others<'a>,
    pub state: &'a mut ShardState,
    pub log: &'a mut EventLog,
    pub work: &'a mut Workspace,
    pub body: Body<'a>,
}

/// What a turn reads of its actor again and again. Only a step or an effect changes it.
#[derive(Clone, Copy)]
pub struct Body<'a> {
    kind: KindId,
    spot: Spot,
    floor: &'a Floor,
}

impl<'a> Body<'a> {
    /// One that has been removed is taken to be where its operation began.
    #[inline]
    pub fn of(actor: &Actor, world: &Blueprint, layout: &'a Layout, things: &Things) -> Self {
        let spot = things.location(actor.id).map_or(actor.cursor.origin, |here| here.spot);
        Self { kind: things.kind_of(world, actor.id), spot, floor: layout.floor_at(spot) }
    }
}

/// Macros, so that they borrow only the fields that they read.
macro_rules! context {
    ($turn:ident, $time:expr) => {
        Context { world: $turn.world, seed: $turn.seed, bulletin: $turn.bulletin, now: $time }
    };
}

/// The truth for this turn's actor.
macro_rules! truth {
    ($turn:ident, $time:expr) => {
        Truth::new(context!($turn, $time), $turn.state, $turn.others, $turn.actor.id)
    };
}

/// What this turn's actor perceives, if it is still here. For `noting`, its mind says what is worth that.
macro_rules! senses {
    ($turn:ident, $time:expr) => {
        Senses::new(truth!($turn, $time))
    };
    ($turn:ident, $time:expr, noting) => {
        Senses::of(&truth!($turn, $time), Some(&$turn.actor.mind), None)
    };
}

pub mod attempts;
mod claiming;
pub mod driven;
pub mod following;
pub mod habits;
mod leading;
mod operations;
mod perceiving;
mod player;
mod walking;

pub use attempts::check_reach;
pub use driven::Control;
pub use habits::keep_habit;

impl<'a> Turn<'a> {
    pub fn play(&mut self) -> After {
        if self.actor.is_suspended() {
            self.check_step();
            return After::Wake(Time::NEVER);
        }
        let mut result = if self.actor.is_driven() { self.heed_host() } else { self.settle(self.now) };
        if !self.state.eyes.files.is_empty() {
            self.check_step();
        }
        if std::mem::take(&mut self.actor.cursor.recheck) && result.failure.is_none() {
            result = TurnResult { failure: self.recheck().err(), news: true, ..result };
        }
        for _ in 0..INSTANT_STEPS_MAX {
            if self.state.things.state(self.actor.id).is_none() {
                return After::Removed;
            }
            if !self.work.buffer.deferred.is_empty() && self.awaits_propagation(result) {
                return After::Wake(self.now);
            }
            let due = self.actor.mind.status().next_thought() <= self.now || result.news || result.weigh;
            let must_think = self.actor.cursor.op().is_none() || due && !self.is_committed();
            if must_think && let Err(failure) = self.think(result) {
                result = TurnResult { failure: Some(failure), ..TurnResult::default() };
                continue;
            }
            if !self.actor.cursor.begun {
                self.actor.withdraw_ticket(Withdrawal::ChangedMind, self.now, self.log);
                if self.world.rules.has_timings {
                    self.time_interaction();
                }
                if self.world.rules.has_parties
                    && let Some(later) = self.heed_party()
                {
                    return After::Wake(later);
                }
            }
            let Some(op) = self.actor.cursor.op() else { return After::Wake(self.actor.mind.status().next_thought()) };
            let (takes, road) = (op.takes, op.end(self.settlement).filter(|_| op.leaves_settlement()));
            if !self.actor.cursor.begun
                && let Err(failure) = self.begin(false)
            {
                result = TurnResult { failure, ..TurnResult::default() };
                continue;
            }
            if let Some(to) = road {
                self.actor.mind.tell(Message::Done(&self.actor.cursor.ops[self.actor.cursor.next]), self.now);
                return After::TakeRoad { to, takes };
            }
            if self.actor.is_driven() && takes > Duration::ZERO {
                self.issue_ticket();
                return After::Wake(self.driven_alarm());
            }
            if self.actor.cursor.since + takes > self.now {
                return After::Wake(self.alarm());
            }
            result = self.settle(self.now);
        }
        self.drop_plan();
        // Whatever follows from giving up waits for the next turn, or it could go round again.
        let failure = Some(Failure { reason: Reason::TookNoTime, learned: false });
        if self.think(TurnResult { failure, ..TurnResult::default() }).is_ok() && self.actor.cursor.op().is_none() {
            return After::Wake(self.actor.mind.status().next_thought().max(self.now + Duration::SECOND));
        }
        self.drop_plan();
        After::Wake(self.now + Duration::SECOND)
    }

    /// Whether the actor has become something else, or must know of a birth or a notable deed before it chooses.
    fn awaits_propagation(&self, result: TurnResult) -> bool {
        self.work.buffer.deferred.iter().any(|item| match item {
            Deferred::Became(thing, _) => *thing == self.actor.id,
            Deferred::Spawned(..) | Deferred::Gossip(Gossip::Event(..)) => {
                result.failure.is_none() && self.actor.cursor.op().is_none()
            }
            _ => false,
        })
    }

    /// Lands the steps that fit before the present, without a thought. This is all that refining or coarsening takes.
    /// True if that has left the actor something to think about.
    pub fn land(&mut self) -> bool {
        if self.actor.cursor.op().is_none() || self.actor.is_driven() || self.actor.is_suspended() {
            return false;
        }
        let result = self.settle(Time(self.now.0 - 1));
        self.actor.cursor.recheck |= result.news && self.actor.cursor.op().is_some();
        self.actor.cursor.op().is_none() || result.news || self.actor.mind.status().next_thought() <= self.now
    }

    /// The time of the next turn, for an actor with an operation in hand.
    pub fn alarm(&mut self) -> Time {
        if self.actor.is_suspended() {
            return Time::NEVER;
        }
        if self.actor.is_driven() {
            return self.driven_alarm();
        }
        if self.world.rules.has_parties
            && let Some(call) = self.next_roll_call()
        {
            return call;
        }
        let halt = self.next_halt();
        let Actor { cursor, mind, .. } = &*self.actor;
        let one_by_one = || mind.temperament().is_particular() || self.state.expansion.at(self.layout(), cursor.origin);
        let end = match cursor.rest() {
            [op, rest @ ..] if rest.is_empty() || op.is_move() || one_by_one() => cursor.since + op.takes,
            _ => cursor.stretch_end(self.world, self.actor.id),
        };
        let gives_up = self.state.eyes.files.leader_of(self.actor.id).and_then(|_| mind.status().wait_ends());
        let end = end.min(halt.unwrap_or(Time::NEVER)).min(gives_up.unwrap_or(Time::NEVER));
        let free_at =
            cursor.op().filter(|_| cursor.is_committed(self.world)).map_or(self.now, |op| cursor.since + op.takes);
        end.min(mind.status().next_thought().max(free_at)).max(self.now)
    }

    /// Notes what is in view, before the view changes.
    pub fn look_around(&mut self) {
        self.perceive(self.now);
    }

    #[inline]
    fn layout(&self) -> &'a Layout {
        self.layout
    }

    #[inline]
    fn here(&self) -> Spot {
        self.body.spot
    }

    #[inline]
    fn kind(&self) -> KindId {
        self.body.kind
    }

    #[inline]
    fn speed(&self) -> f64 {
        self.world.rules.kind(self.actor.cursor.pace.unwrap_or(self.kind())).tiles_a_second
    }

    #[inline(never)]
    fn think(&mut self, result: TurnResult) -> Result<(), Failure> {
        self.work.may_look_out = true;
        let Some(senses) = &senses!(self, self.now) else { return Ok(()) };
        let (view, Actor { id, cursor, mind, outbid, .. }) = (senses.view(), &mut *self.actor);
        if view.kind.player {
            let here = view.here;
            return self.stand_in_for_player(here, result);
        }
        let cue = match (result.failure, cursor.rest()) {
            _ if std::mem::take(outbid) => Cue::Outbid,
            (Some(Failure { reason, learned }), _) => Cue::Failed { reason, learned },
            (None, []) => Cue::Free,
            (None, rest) => Cue::Busy { rest, begun: cursor.begun, weigh: result.weigh, news: result.news },
        };
        let intent = mind.decide(&view, cue, &mut self.work.mind);
        let (here, kind, actor) = (view.here, view.body.kind, *id);
        self.work.mind.watched().iter().for_each(|&fact| self.state.things.watch(fact, actor));
        for &request in &self.work.mind.requests {
            let (deferred, applies) =
                (&mut self.work.buffer.deferred, |it| matches!(it, Request::Take { .. } | Request::Gather));
            // An earlier one in this turn was of an activity that has ended since.
            deferred.retain(
                |it| !matches!(*it, Deferred::Request(who, old) if who == actor && applies(old) && applies(request)),
            );
            deferred.push(Deferred::Request(actor, request));
        }
        for report in &self.work.mind.reports {
            self.log.record(self.now, actor, kind, report, |site| self.state.stage(self.world, here, site));
        }
        // One that goes on with its plan is at the same activity, and notes each new area as it gets there.
        if intent != Intent::Continue {
            self.state.memories.note_stay(self.world, actor, (here, self.actor.mind.status().activity()), self.now);
        }
        if self.world.rules.has_help {
            self.show_needs();
        }
        if intent == Intent::Continue {
            return Ok(());
        }
        self.drop_plan();
        if !self.state.eyes.files.is_empty() {
            self.state.eyes.files.leave(actor);
        }
        if intent == Intent::Follow {
            self.actor.cursor.follow(&mut self.work.mind.plan, self.now, here.spot);
            if let Some(leader) = self.work.mind.leader() {
                self.fall_in(leader);
            }
        } else {
            // One who waits needs no room for a plan.
            self.actor.cursor.ops = Vec::new();
        }
        self.claim_for_plan()
    }

    #[inline]
    fn may_pass(&self, passage: Passage, at: Time) -> bool {
        !self.bulletin.blocked.contains(&(self.settlement, passage))
            && self.world.is_open(&truth!(self, at), self.actor.id, self.settlement, passage)
    }

    fn drop_plan(&mut self) {
        // Each operation has given up its claims as it ended.
        if self.actor.cursor.op().is_some() {
            self.state.claims.release(self.actor.id, Claim::is_for_an_op, &mut self.work.buffer.freed);
        }
        debug_assert!(!self.state.claims.of(self.actor.id).any(|claim| claim.is_for_an_op()));
        self.actor.cursor.clear();
    }

    #[inline(always)]
    fn attempt(&self, position: usize) -> Option<Attempt<'a>> {
        let Act::Do { interaction, cast } = &self.actor.cursor.ops.get(position)?.act else { return None };
        let with = Bindings::with_cast(self.actor.id, cast);
        Some(Attempt::new(&self.world.rules, &truth!(self, self.now), *interaction, with))
    }

    /// Shows others how the actor stands with each goal that they can help with.
    #[inline(never)]
    fn show_needs(&mut self) {
        let (world, id, things) = (self.world, self.actor.id, &mut self.state.things);
        for (need, level) in self.actor.mind.status().needs(&world.rules) {
            self.work.buffer.deferred.extend((level > 0).then_some(Deferred::Plea(id)));
            let is_news =
                things.state(id).is_some_and(|state| state.reading(&world.rules, need).value != f64::from(level));
            if is_news && things.set_prop(world, id, need, level.into(), self.now) {
                self.work.buffer.changed.push(Fact::new(id, Key::Prop(need)));
            }
        }
    }
}
