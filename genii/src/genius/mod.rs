//! An actor's genii. The basic genius and each specialist that the actor was passed to hold goals. The most urgent that
//! has a way forward is adopted, whoever holds it, and leads to a stack of goals and activities.

mod changelings;
pub(crate) mod choice;
mod clauses;
pub mod efforts;
pub mod frame;
pub mod goals;
pub mod habits;
mod review;
pub mod roles;
mod rounds;
pub mod stack;
mod steps;
pub mod troubles;
mod upsets;
mod watches;
pub(crate) mod weighing;

use loci_rules::{
    ActivityId, Dice, Duration, Fact, GoalId, Outcome, PersonaId, Reason, RoleId, Rulebook, Temperament, ThingId, Time,
};

use crate::beliefs::Beliefs;
use crate::graph::Kept;
use crate::memory::Learned;
use crate::plan::round_dice;
use crate::planner::{Arena, Owner, Planner, Store};
use crate::{Act, Look, Op};
use frame::{Frame, Signal};
use goals::Goals;
use roles::{Held, Membership, Tenure};
use stack::{Next, Stack};
use troubles::Why;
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

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Happening {
    Asks(Request),
    Decided,
    Learned(Learned),
    Began { activity: ActivityId, site: ThingId },
    RoundDone(ActivityId),
    Ended { activity: ActivityId, site: ThingId, outcome: Outcome },
    Blocked { goal: GoalId, why: Why },
}

/// What a genius works with during one thought.
pub(crate) struct Desk<'a> {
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

    #[inline]
    fn dice(&self, instance: u32, round: u32) -> Dice {
        let view = self.beliefs.view;
        round_dice(&view.world.atlas, (view.actor, view.seed), instance, round)
    }

    /// Whether the actor ignores advice and suitability in the choice that these dice are for.
    #[inline]
    fn is_wilful(&self, dice: Dice) -> bool {
        self.temperament.wilfulness > 0.0 && dice.with(u64::MAX).fraction() < self.temperament.wilfulness
    }

    #[inline]
    fn planner_for(&mut self, persona: PersonaId, frame: &Frame) -> Planner<'_> {
        self.planner(persona, frame.instance, frame.round ^ frame.fumbles.reverse_bits()).in_step(frame.luck)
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
    pub fn new(rules: &Rulebook, actor: ThingId, persona: PersonaId) -> Self {
        Self { goals: Goals::new(rules, actor, persona), stack: Stack::default() }
    }

    /// Tells the genius of a change that its actor perceives. True if that calls for a thought.
    #[inline]
    pub fn notice(&mut self, fact: Fact, now: Time) -> bool {
        self.goals.notice(fact, now)
    }

    /// Ends all that is under way, for an actor that is removed.
    pub fn abandon(&mut self, happenings: &mut Vec<Happening>) {
        self.stack.abandon(happenings);
    }

    /// Whether any of its rules is waiting on where somebody stands.
    pub fn is_watchful(&self, rules: &Rulebook, now: Time) -> bool {
        let waits = |index| {
            let goal = rules.goal(self.goals.id(index));
            goal.watchful && self.goals.has(index) && goal.during.is_none_or(|it| it.phase(rules.clock(now)).open)
        };
        self.goals.indices().any(waits)
            || self.stack.all().any(|frame| frame.activity(rules).is_some_and(|it| it.watchful))
    }

    /// Whether the activity that has asked for a role or a cast is still there to hear the answer.
    pub fn is_asking(&self) -> bool {
        self.stack.frames.last().is_some_and(|frame| frame.signal == Signal::Asked)
    }

    /// Answers [`Request::Take`].
    pub fn answer(&mut self, rules: &Rulebook, granted: Option<Membership>, now: Time) {
        let passing = self.stack.passing(rules, now);
        let Some(frame) = self.stack.frames.last_mut() else { return };
        frame.signal = if granted.is_some() { Signal::Granted } else { Signal::Denied };
        let tenure = passing.map_or(Tenure::Joined { instance: frame.instance, round: frame.round }, Tenure::Passed);
        granted.into_iter().for_each(|membership| self.goals.take_role(rules, membership, tenure.clone(), now));
    }

    /// A specialist ends a role. An activity that had joined it fails.
    pub fn oust(&mut self, role: RoleId, now: Time) {
        if let Some(&Held { tenure: Tenure::Joined { instance, round }, dismissed: false, .. }) = self.goals.held(role)
        {
            let joined =
                self.stack.frames.iter_mut().filter(|frame| (frame.instance, frame.round) == (instance, round));
            joined.for_each(|frame| frame.signal = Signal::Ousted(role));
        }
        self.goals.dismiss(role, now);
    }

    pub(crate) fn think(&mut self, desk: &mut Desk, cue: Cue) -> Intent {
        let intent = self.deliberate(desk, cue);
        if !self.goals.roles.is_empty() {
            self.release_roles(desk);
        }
        intent
    }

    /// Gives up the roles that are over, unless a clean-up may still need them. True if there were any.
    fn release_roles(&mut self, desk: &mut Desk) -> bool {
        let Self { goals, stack } = self;
        for position in 0..goals.roles.len() {
            let Held { membership, tenure, .. } = &goals.roles[position];
            if matches!(*tenure, Tenure::Joined { instance, round } if !stack.is_in_round(instance, round)) {
                goals.dismiss(membership.role, desk.now());
            }
        }
        stack.closing.is_empty() && goals.release_roles(desk)
    }

    fn deliberate(&mut self, desk: &mut Desk, cue: Cue) -> Intent {
        self.goals.review(desk, &self.stack);
        if let Some(graph) = &mut desk.graph {
            graph.goals = Some(self.goals.active().collect());
        }
        let (mut in_hand, mut weigh, mut news) = (None::<InHand>, false, false);
        match cue {
            Cue::Outbid => self.stack.take_back(desk),
            Cue::Free => self.stack.hand_over(desk),
            Cue::Busy { rest, begun, weigh: all, news: any } => {
                (in_hand, weigh, news) = (Some(InHand { rest, begun }), all, any)
            }
            Cue::Failed { reason, learned } => {
                self.stack.note_miss(desk, &mut self.goals, &[], Some(reason));
                self.stack.stumble(desk, &mut self.goals, reason, learned)
            }
        }
        for _ in 0..TURNS_MAX {
            let Self { goals, stack } = self;
            goals.plan_for(desk, stack.goal_in_hand());
            if in_hand.is_none() {
                weigh |= stack.wind_up(desk, goals);
            }
            let may_turn_tables = weigh && goals.restless && goals.entries.iter().any(|entry| entry.overruled);
            if goals.review_at <= desk.now() || may_turn_tables {
                goals.review(desk, stack);
            }
            if !stack.closing.is_empty() {
                goals.plan_for(desk, None);
                let works = |&InHand { rest, begun }: &InHand| {
                    !news || desk.planner(goals.persona, 0, 0).still_works(rest, begun)
                };
                if in_hand.take().filter(works).is_some() {
                    return Intent::Continue;
                }
                match stack.clean_up(desk, goals) {
                    Next::Follow => return Intent::Follow,
                    Next::Wait => return Intent::Rest,
                    Next::Again => weigh = true,
                }
                continue;
            }
            let rest = in_hand.map_or(&[][..], |in_hand| in_hand.rest);
            if stack.drop_lapsed(desk, goals, rest) {
                in_hand = None;
                continue;
            }
            // The next choice waits until the specialist has taken back what the role gave, within this instant.
            if !goals.roles.is_empty() && self.release_roles(desk) && in_hand.is_none() {
                self.goals.review_by(desk.now());
                return Intent::Rest;
            }
            if !desk.beliefs.view.kind.urges.is_empty() && self.stack.is_empty() && self.follow_habit(desk) {
                return Intent::Follow;
            }
            let Self { goals, stack } = self;
            let rivals = if std::mem::take(&mut weigh) || stack.is_empty() {
                Some(Rivals::All)
            } else {
                goals.any_fresh().then_some(Rivals::Fresh)
            };
            let best = rivals.and_then(|rivals| weighing::weigh(desk, goals, stack, rivals, in_hand));
            if rivals.is_some() && !goals.roles.is_empty() && goals.hand_back(desk.now()) {
                weigh = true;
                continue;
            }
            goals.plan_for(desk, best.map(|best| best.goal).or(stack.goal_in_hand()));
            match best.map(|best| (best.goal, best.priority, best.course)) {
                Some((goal, priority, Course::Adopt(way))) => {
                    in_hand = None;
                    stack.note_takeover(desk, goals, goal, rest);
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
                stack.note_miss(desk, goals, rest, None);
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
        self.stack.stumble(desk, &mut self.goals, Reason::TookNoTime, false);
        self.goals.review_at = desk.now() + Duration::SECOND;
        Intent::Rest
    }
}

/// Whether the plan in hand stands up to what the actor has just seen.
fn still_sound(desk: &mut Desk, goals: &mut Goals, stack: &mut Stack, rest: &[Op], begun: bool) -> bool {
    let exploring = matches!(rest.last(), Some(Op { act: Act::Look(Look::Around), .. }));
    stack.confirm_offer(desk, goals, begun && matches!(rest[0].act, Act::Do { .. }))
        && !exploring
        && (desk.beliefs.view.became.is_empty()
            || stack.frames.last().is_none_or(|top| top.has_its_targets(desk, rest)))
        && desk.planner(goals.persona, 0, 0).still_works(rest, begun)
}
