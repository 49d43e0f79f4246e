//! The basic genius: it keeps an actor's goals, adopts the most urgent that has a way forward, and works through the
//! stack of goals and activities that this leads to.

pub(crate) mod choice;
pub mod goals;
pub(crate) mod offers;
pub mod stack;
mod waits;
pub(crate) mod weighing;

use loci_rules::{ActivityId, Dice, Duration, Fact, GoalId, PersonaId, Reason, Rulebook, ThingId, Time};

use crate::beliefs::Beliefs;
use crate::graph::{Kept, Owner, Store};
use crate::memory::Learned;
use crate::planner::{Arena, Planner};
use crate::{Act, Look, Op};
use goals::{Goals, Why};
use loci_rules::Temperament;
use stack::{Next, Stack};
use weighing::{Course, InHand, Rivals};

/// How many frames may begin, step on and end in one thought. Only rules that go round in no time come near it.
const TURNS_MAX: usize = 512;

/// Why the genius is asked.
#[derive(Clone, Copy, Debug)]
pub enum Cue<'a> {
    /// The body has nothing to do: its plan is done, or there was none.
    Free,
    /// The body is in the middle of a plan.
    Busy {
        rest: &'a [Op],
        /// The first of the operations that are left is under way.
        begun: bool,
        /// All goals may compete, not only those that have just come up.
        weigh: bool,
        /// The actor has seen something that could bear on the plan.
        news: bool,
    },
    /// An operation met the truth and failed. `learned` says that a belief was put right by it.
    Failed { reason: Reason, learned: bool },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Intent {
    /// Go on with the plan in hand.
    Continue,
    /// Drop whatever is in hand and follow the new plan.
    Follow,
    /// Do nothing until the next review, or until something that is watched changes.
    Rest,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    Done,
    Failed,
    Interrupted,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Happening {
    Decided,
    Learned(Learned),
    Began { activity: ActivityId, site: ThingId },
    RoundDone(ActivityId),
    Ended { activity: ActivityId, site: ThingId, outcome: Outcome },
    Blocked { goal: GoalId, why: Why },
}

/// What a genius works with during one thought.
pub struct Desk<'a> {
    pub beliefs: Beliefs<'a>,
    pub temperament: &'a Temperament,
    /// An expanded actor's graph.
    pub graph: Option<Kept<'a>>,
    /// Every alternative is wanted, to explain a choice.
    pub thorough: bool,
    pub arena: &'a mut Arena,
    pub plan: &'a mut Vec<Op>,
    pub happenings: &'a mut Vec<Happening>,
}

impl<'a> Desk<'a> {
    #[inline]
    fn rules(&self) -> &'a Rulebook {
        &self.beliefs.view.world.rules
    }

    #[inline]
    fn now(&self) -> Time {
        self.beliefs.view.now
    }

    #[inline]
    fn actor(&self) -> ThingId {
        self.beliefs.view.actor
    }

    /// The dice of one round of one activity instance.
    #[inline]
    fn dice(&self, instance: u32, round: u32) -> Dice {
        let view = self.beliefs.view;
        view.world.atlas.dice(view.actor, view.seed).with(u64::from(instance) << 32 | u64::from(round))
    }

    #[inline]
    pub(crate) fn planner(&mut self, persona: PersonaId, instance: u32, round: u32) -> Planner<'_> {
        let dice = self.dice(instance, round);
        let owner =
            Owner { beliefs: self.beliefs, persona: self.rules().persona(persona), temperament: self.temperament };
        Planner::new(owner, self.graph.as_mut().map(|graph| graph as &mut dyn Store), self.arena, dice)
            .thorough(self.thorough)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Genius {
    pub goals: Goals,
    pub stack: Stack,
}

impl Genius {
    pub fn new(rules: &Rulebook, persona: PersonaId) -> Self {
        Self { goals: Goals::new(rules, persona), stack: Stack::default() }
    }

    /// Tells the genius of a change that its actor perceives. True if that calls for a thought.
    #[inline]
    pub fn notice(&mut self, fact: Fact, now: Time) -> bool {
        self.goals.notice(fact, now)
    }

    /// Ends all that is under way, for an actor that is removed.
    pub fn abandon(&mut self, happenings: &mut Vec<Happening>) {
        self.stack.unwind(0, happenings);
    }

    pub(crate) fn think(&mut self, desk: &mut Desk, cue: Cue) -> Intent {
        let Self { goals, stack } = self;
        goals.review(desk);
        if let Some(graph) = &mut desk.graph {
            graph.goals = Some(goals.active(&desk.beliefs.view.world.rules).collect());
        }
        let (mut in_hand, mut weigh, mut news) = (None, false, false);
        match cue {
            Cue::Free => {}
            Cue::Busy { rest, begun, weigh: all, news: any } => {
                (in_hand, weigh, news) = (Some(InHand { rest, begun }), all, any)
            }
            Cue::Failed { reason, learned } => stack.stumble(desk, goals, reason, learned),
        }
        for _ in 0..TURNS_MAX {
            if in_hand.is_none() {
                weigh |= stack.wind_up(desk, goals);
            }
            if stack.drop_lapsed(desk, goals) {
                in_hand = None;
            }
            let rivals = if std::mem::take(&mut weigh) || stack.is_empty() {
                Some(Rivals::All)
            } else {
                goals.any_fresh().then_some(Rivals::Fresh)
            };
            match rivals
                .and_then(|rivals| weighing::weigh(desk, goals, stack, rivals, in_hand))
                .map(|best| (best.goal, best.priority, best.course))
            {
                Some((goal, priority, Course::Adopt(way))) => {
                    in_hand = None;
                    if stack.adopt(desk, goals, goal, priority, &way) {
                        return Intent::Follow;
                    }
                }
                Some((.., Course::Replan(draft))) if stack.follow(desk, &draft) => return Intent::Follow,
                None if stack.is_empty() => return Intent::Rest,
                _ => {}
            }
            if let Some(InHand { rest, begun }) = in_hand.take() {
                if !news || still_sound(desk, goals, stack, rest, begun) {
                    return Intent::Continue;
                }
                // A belief that the plan read has changed, which is one of the times to weigh the goals.
                weigh = true;
                continue;
            }
            match stack.proceed(desk, goals) {
                Next::Follow => return Intent::Follow,
                Next::Wait => return Intent::Rest,
                Next::Again => {}
            }
        }
        stack.stumble(desk, goals, Reason::TookNoTime, false);
        goals.review_by(desk.now() + Duration::SECOND);
        Intent::Rest
    }
}

/// Whether the plan in hand stands up to what the actor has just seen.
fn still_sound(desk: &mut Desk, goals: &Goals, stack: &mut Stack, rest: &[Op], begun: bool) -> bool {
    let exploring = matches!(rest.last(), Some(Op { act: Act::Look(Look::Around), .. }));
    stack.confirm_offer(desk, begun && matches!(rest[0].act, Act::Do { .. }))
        && !exploring
        && desk.planner(goals.persona, 0, 0).still_works(rest, begun)
}
