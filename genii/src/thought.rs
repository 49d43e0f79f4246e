//! One thought: why it is called for, what it works with, and what comes of it.

use loci_lod::Blueprint;
use loci_rules::{ActivityId, Dice, GoalId, Outcome, PersonaId, Reason, RoleId, Rulebook, Temperament, ThingId, Time};

use crate::beliefs::{Beliefs, Learned};
use crate::planner::{Arena, Op, Owner, Planner, round_dice};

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
    /// The plan that was made at this instant is off: what it needs goes to somebody who can be there sooner.
    Outbid,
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

/// What a genius asks of others, since it changes only its own mind. It is seen to as soon as the turn is over.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Request {
    Take {
        role: RoleId,
        site: ThingId,
    },
    Release(Membership),
    /// The top frame is ready for its cast.
    Gather,
    /// It has waited long enough for this company to fill.
    Begin(u32),
    Meet(u32),
    Quit {
        company: u32,
        breaks: bool,
    },
}

/// What a thought has begun, ended, learned or given up on.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Report {
    Decided,
    Learned(Learned),
    Began { activity: ActivityId, site: ThingId },
    RoundDone(ActivityId),
    Ended { activity: ActivityId, site: ThingId, outcome: Outcome },
    Blocked { goal: GoalId, why: Why },
}

/// What a genius works with during one thought.
pub(crate) struct ThinkContext<'a> {
    pub beliefs: Beliefs<'a>,
    pub temperament: &'a Temperament,
    /// Every alternative is wanted, to explain a choice.
    pub thorough: bool,
    pub arena: &'a mut Arena,
    pub plan: &'a mut Vec<Op>,
    pub reports: &'a mut Vec<Report>,
    pub requests: &'a mut Vec<Request>,
}

impl<'a> ThinkContext<'a> {
    #[inline]
    pub fn rules(&self) -> &'a Rulebook {
        &self.beliefs.view.world.rules
    }

    #[inline]
    pub fn now(&self) -> Time {
        self.beliefs.view.now
    }

    #[inline]
    pub fn actor(&self) -> ThingId {
        self.beliefs.view.actor
    }

    #[inline]
    pub fn dice(&self, instance: u32, round: u32) -> Dice {
        let view = self.beliefs.view;
        round_dice(&view.world.atlas, (view.actor, view.seed), instance, round)
    }

    /// Whether the actor ignores advice and suitability in the choice that these dice are for.
    #[inline]
    pub fn is_wilful(&self, dice: Dice) -> bool {
        self.temperament.wilfulness > 0.0 && dice.with(u64::MAX).fraction() < self.temperament.wilfulness
    }

    #[inline]
    pub fn planner(&mut self, persona: PersonaId, instance: u32, round: u32) -> Planner<'_> {
        let dice = self.dice(instance, round);
        let owner =
            Owner { beliefs: self.beliefs, persona: self.rules().persona(persona), temperament: self.temperament };
        Planner::new(owner, self.arena, dice).thorough(self.thorough)
    }
}

/// A place at a specialist.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Membership {
    pub role: RoleId,
    pub site: ThingId,
    /// A thing, and which of its slots.
    pub slot: Option<(ThingId, u32)>,
    /// Orders the members.
    pub ticket: u64,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Why {
    Found(Reason),
    /// In words, from a snapshot.
    Saved(String),
}

impl Why {
    pub fn describe(&self, world: &Blueprint) -> String {
        match self {
            Self::Found(reason) => reason.describe(&world.rules, &|thing| world.atlas.name(thing)),
            Self::Saved(words) => words.clone(),
        }
    }
}
