//! The one executor. It moves an actor's cursor up to the present, asks its mind what next, and starts on that.
//!
//! An operation is begun and finished by two separate calls, and nothing in between depends on who decides when it
//! ends. Expanded, each operation or tile is a turn. Atomic, a whole stretch is, and lands in that one turn.

use loci_genii::{Act, Cue, Happening, Intent, Request, Scratch};
use loci_lod::{Blueprint, Layout, Passage};
use loci_rules::{Attempt, Bindings, Changes, Duration, Ledger, Location, Reason, SettlementId, Spot, Time};

use crate::actors::{Actor, Others};
use crate::claims::{Claim, Claims};
use crate::effects::{Affair, Aftermath};
use crate::events::Chronicle;
use crate::expansion::{Expansion, stage};
use crate::news::Bulletin;
use crate::past::Word;
use crate::reins::Withdrawal;
use crate::senses::{News, Senses};
use crate::specialists::Specialists;
use crate::things::Things;
use crate::truth::Truth;

/// How many plans and instant operations one turn may go through. Only rules that go round in no time come near it.
const INSTANT_STEPS_MAX: usize = 1024;

/// What a thread reuses from turn to turn. It holds no state in between.
#[derive(Debug, Default)]
pub struct Workspace {
    pub mind: Scratch,
    pub aftermath: Aftermath,
    changes: Changes,
    news: News,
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
    /// All goals are to be weighed: an actor with motivations has ended an interaction, or come near a lure.
    weigh: bool,
}

pub struct Turn<'a> {
    pub world: &'a Blueprint,
    pub seed: u64,
    pub bulletin: &'a Bulletin,
    pub now: Time,
    pub settlement: SettlementId,
    pub actor: &'a mut Actor,
    pub others: Others<'a>,
    pub things: &'a mut Things,
    pub claims: &'a mut Claims,
    pub specialists: &'a Specialists,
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
            actors: $turn.others,
            claims: $turn.claims,
            specialists: $turn.specialists,
            expansion: $turn.expansion,
            decides_sight: false,
            actor: $turn.actor.id,
            now: $time,
            seed: $turn.seed,
            bulletin: $turn.bulletin,
        }
    };
}

/// What this turn's actor perceives, if it is still here.
macro_rules! senses {
    ($turn:ident, $time:expr) => {
        Senses::new(truth!($turn, $time))
    };
}

mod attempts;
mod claiming;
mod driven;
mod headway;
mod operations;
mod perceiving;
mod walking;

pub use attempts::check_reach;

impl<'a> Turn<'a> {
    pub fn play(&mut self) -> After {
        if self.actor.is_suspended() {
            return After::Wake(Time::NEVER);
        }
        let mut tidings = if self.actor.is_driven() { self.heed_host() } else { self.settle(self.now) };
        if std::mem::take(&mut self.actor.cursor.recheck) && tidings.failure.is_none() {
            tidings = Tidings { failure: self.recheck().err(), news: true, ..tidings };
        }
        for _ in 0..INSTANT_STEPS_MAX {
            if self.things.state(self.actor.id).is_none() {
                return After::Removed;
            }
            if self
                .work
                .aftermath
                .affairs
                .iter()
                .any(|affair| matches!(affair, Affair::Became(thing, _) if *thing == self.actor.id))
            {
                return After::Wake(self.now);
            }
            // The doer of a notable deed must know of it before it chooses what to do next.
            let is_notable = |affair: &Affair| matches!(affair, Affair::Word(Word::Event(..)));
            if tidings.failure.is_none()
                && self.actor.cursor.op().is_none()
                && self.work.aftermath.affairs.iter().any(is_notable)
            {
                return After::Wake(self.now);
            }
            let due = self.actor.mind.genius.goals.review_at <= self.now || tidings.news || tidings.weigh;
            let must_think = self.actor.cursor.op().is_none() || due && !self.is_committed();
            if must_think && let Err(failure) = self.think(tidings) {
                tidings = Tidings { failure: Some(failure), ..Tidings::default() };
                continue;
            }
            if !self.actor.cursor.begun {
                self.actor.withdraw_ticket(Withdrawal::ChangedMind, self.now, self.chronicle);
            }
            let Some(op) = self.actor.cursor.op() else { return After::Wake(self.actor.mind.genius.goals.review_at) };
            let (takes, road) = (op.takes, op.end(self.settlement).filter(|_| op.leaves_settlement()));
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
            if self.actor.is_driven() && takes > Duration::ZERO {
                self.issue_ticket();
                return After::Wake(self.driven_alarm());
            }
            if self.actor.cursor.since + takes > self.now {
                return After::Wake(self.alarm());
            }
            tidings = self.settle(self.now);
        }
        self.drop_plan();
        // Whatever follows from giving up waits for the next turn, or it could go round again.
        let failure = Some(Failure { reason: Reason::TookNoTime, learned: false });
        if self.think(Tidings { failure, ..Tidings::default() }).is_ok() && self.actor.cursor.op().is_none() {
            return After::Wake(self.actor.mind.genius.goals.review_at.max(self.now + Duration::SECOND));
        }
        self.drop_plan();
        After::Wake(self.now + Duration::SECOND)
    }

    /// Lands the steps that fit before the present, without a thought. This is all that refining or coarsening takes.
    /// True if that has left the actor something to think about.
    pub fn catch_up(&mut self) -> bool {
        if self.actor.cursor.op().is_none() || self.actor.is_driven() || self.actor.is_suspended() {
            return false;
        }
        let tidings = self.settle(Time(self.now.0 - 1));
        self.actor.cursor.recheck |= tidings.news && self.actor.cursor.op().is_some();
        self.actor.cursor.op().is_none() || tidings.news || self.actor.mind.genius.goals.review_at <= self.now
    }

    /// The time of the next turn, for an actor with an operation in hand.
    pub fn alarm(&mut self) -> Time {
        if self.actor.is_suspended() {
            return Time::NEVER;
        }
        if self.actor.is_driven() {
            return self.driven_alarm();
        }
        let halt = self.next_halt();
        let Actor { cursor, mind, .. } = &*self.actor;
        let one_by_one = mind.temperament().is_particular() || self.expansion.at(self.layout(), cursor.origin);
        let end = cursor.stretch_end(self.world, self.actor.id, one_by_one).min(halt.unwrap_or(Time::NEVER));
        let free_at =
            cursor.op().filter(|_| cursor.is_committed(self.world)).map_or(self.now, |op| cursor.since + op.takes);
        end.min(mind.genius.goals.review_at.max(free_at)).max(self.now)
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
        self.world.rules.kind(self.things.kind_of(self.world, self.actor.id)).tiles_a_second
    }

    fn think(&mut self, tidings: Tidings) -> Result<(), Failure> {
        let Some(senses) = senses!(self, self.now) else {
            return Ok(());
        };
        let (view, Actor { id, cursor, mind, outbid, .. }) = (senses.view(), &mut *self.actor);
        if view.kind.player {
            mind.genius.goals.review_at = Time::NEVER;
            let here = view.here;
            self.things.note_stay(self.world, self.actor.id, (here, None), self.now);
            return Ok(());
        }
        let cue = match (tidings.failure, cursor.rest()) {
            _ if std::mem::take(outbid) => Cue::Outbid,
            (Some(Failure { reason, learned }), _) => Cue::Failed { reason, learned },
            (None, []) => Cue::Free,
            (None, rest) => Cue::Busy { rest, begun: cursor.begun, weigh: tidings.weigh, news: tidings.news },
        };
        let intent = mind.decide(&view, cue, &mut self.work.mind);
        let (here, kind, actor) = (view.here, view.body.kind, *id);
        self.work.mind.watched().iter().for_each(|&fact| self.things.watch(fact, actor));
        for happening in self.work.mind.happenings.drain(..) {
            if let Happening::Asks(request) = happening {
                let (affairs, applies) =
                    (&mut self.work.aftermath.affairs, |it| matches!(it, Request::Take { .. } | Request::Gather));
                // An earlier one in this turn was of an activity that has ended since.
                affairs.retain(
                    |it| !matches!(*it, Affair::Asks(who, old) if who == actor && applies(old) && applies(request)),
                );
                affairs.push(Affair::Asks(actor, request));
            }
            let stage = |site| stage(self.world, self.things, self.expansion, here, site);
            self.chronicle.record(self.now, actor, kind, happening, stage);
        }
        // One that goes on with its plan is at the same activity, and notes each new area as it gets there.
        if intent != Intent::Continue {
            self.things.note_stay(self.world, actor, (here, self.actor.mind.genius.stack.activity()), self.now);
        }
        if self.world.rules.has_help {
            self.show_needs();
        }
        if intent == Intent::Continue {
            return Ok(());
        }
        self.drop_plan();
        if intent == Intent::Follow {
            self.actor.cursor.follow(&mut self.work.mind.plan, self.now, here.spot);
        }
        self.claim_for_plan()
    }

    #[inline]
    fn may_pass(&self, passage: Passage, at: Time) -> bool {
        !self.things.blocked.contains(&(self.settlement, passage))
            && self.world.is_open(&truth!(self, at), self.actor.id, self.settlement, passage)
    }

    fn drop_plan(&mut self) {
        self.actor.cursor.clear();
        self.claims.release(self.actor.id, Claim::is_for_an_op, &mut self.work.aftermath.freed);
    }

    #[inline]
    fn attempt(&self, position: usize) -> Option<Attempt<'a>> {
        let Act::Do { interaction, cast } = &self.actor.cursor.ops.get(position)?.act else { return None };
        let with = Bindings::with_cast(self.actor.id, cast);
        Some(Attempt::new(&self.world.rules, &truth!(self, self.now), *interaction, with))
    }
}
