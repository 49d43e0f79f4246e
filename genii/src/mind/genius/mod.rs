//! An actor's genii. The basic genius and each specialist that the actor was passed to hold goals. The most urgent that
//! has a way forward is adopted, whoever holds it, and leads to a stack of goals and activities.

pub mod habits;

use loci_rules::{Duration, PersonaId, Reason, RoleId, Rulebook, ThingId, Time};

use crate::activities::{Course, Field, InHand, Next, Rivals, Signal, Stack, weighing};
use crate::goals::{Goals, Held, Tenure};
use crate::planner::{Act, Alternatives, Draft, Look, Op};
use crate::thought::{Cue, Intent, Membership, ThinkContext};

/// How many frames may begin, step on and end in one thought. Only rules that go round in no time come near it.
const TURNS_MAX: usize = 512;

#[derive(Clone, Debug, PartialEq)]
pub struct Genius {
    pub goals: Goals,
    pub stack: Stack,
}

impl Genius {
    pub fn new(rules: &Rulebook, actor: ThingId, persona: PersonaId) -> Self {
        Self { goals: Goals::new(rules, actor, persona), stack: Stack::default() }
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

    pub fn think(&mut self, cx: &mut ThinkContext, cue: Cue) -> Intent {
        let intent = self.deliberate(cx, cue);
        if !self.goals.roles.is_empty() {
            self.release_roles(cx);
        }
        intent
    }

    /// Gives up the roles that are over, unless a clean-up may still need them. True if there were any.
    fn release_roles(&mut self, cx: &mut ThinkContext) -> bool {
        let Self { goals, stack } = self;
        for position in 0..goals.roles.len() {
            let Held { membership, tenure, .. } = &goals.roles[position];
            if matches!(*tenure, Tenure::Joined { instance, round } if !stack.is_in_round(instance, round)) {
                goals.dismiss(membership.role, cx.now());
            }
        }
        let has_released = stack.closing.is_empty() && goals.release_roles(cx);
        if has_released {
            goals.shed(cx.rules(), (!stack.is_empty()).then_some(&mut stack.root));
        }
        has_released
    }

    fn deliberate(&mut self, cx: &mut ThinkContext, cue: Cue) -> Intent {
        self.stack.review(cx, &mut self.goals);
        let (mut in_hand, mut weigh, mut news) = (None::<InHand>, false, false);
        match cue {
            Cue::Outbid => self.stack.take_back(cx),
            Cue::Free => self.stack.hand_over(cx),
            Cue::Busy { rest, begun, weigh: all, news: any } => {
                (in_hand, weigh, news) = (Some(InHand { rest, begun }), all, any)
            }
            Cue::Failed { reason, learned } => {
                self.stack.note_miss(cx, &mut self.goals, &[], Some(reason));
                self.stack.stumble(cx, &mut self.goals, reason, learned)
            }
        }
        let mut mended: Option<Draft> = None;
        for _ in 0..TURNS_MAX {
            let Self { goals, stack } = self;
            cx.arena.replanned = mended.take().map(|draft| Alternatives::from_slice(&[draft]));
            goals.plan_for(cx, stack.goal_in_hand());
            if in_hand.is_none() {
                weigh |= stack.wind_up(cx, goals);
            }
            let may_turn_tables = weigh && goals.restless && goals.entries.iter().any(|entry| entry.state.overruled());
            if goals.review_at <= cx.now() || may_turn_tables {
                stack.review(cx, goals);
            }
            if !stack.closing.is_empty() {
                goals.plan_for(cx, None);
                let works = |&InHand { rest, begun }: &InHand| {
                    !news || cx.planner(goals.persona, 0, 0).still_works(rest, begun)
                };
                if in_hand.take().filter(works).is_some() {
                    return Intent::Continue;
                }
                match stack.clean_up(cx, goals) {
                    Next::Follow => return Intent::Follow,
                    Next::Wait => return Intent::Rest,
                    Next::Again => weigh = true,
                }
                continue;
            }
            let rest = in_hand.map_or(&[][..], |in_hand| in_hand.rest);
            if stack.drop_lapsed(cx, goals, rest) {
                in_hand = None;
                continue;
            }
            // The next choice waits until the specialist has taken back what the role gave, within this instant.
            if !goals.roles.is_empty() && self.release_roles(cx) && in_hand.is_none() {
                self.goals.review_by(cx.now());
                return Intent::Rest;
            }
            if !cx.beliefs.view.kind.utilities.is_empty() && self.stack.is_empty() && self.follow_habit(cx) {
                return Intent::Follow;
            }
            let Self { goals, stack } = self;
            let rivals = if std::mem::take(&mut weigh) || stack.is_empty() {
                Some(Rivals::All)
            } else {
                goals.any_fresh().then_some(Rivals::Fresh)
            };
            let field = &mut Field::default();
            let best = rivals.and_then(|rivals| weighing::weigh(cx, goals, stack, rivals, in_hand, field));
            let best = best.map(|best| &field.scored[best]);
            if rivals.is_some() && !goals.roles.is_empty() && goals.hand_back(cx.now()) {
                weigh = true;
                continue;
            }
            goals.plan_for(cx, best.map(|best| best.goal).or(stack.goal_in_hand()));
            match best.map(|best| (best.goal, best.priority, best.course)) {
                Some((goal, priority, Course::Adopt(way))) => {
                    in_hand = None;
                    stack.note_takeover(cx, goals, goal, rest);
                    if stack.adopt(cx, goals, goal, priority, &field.ways[way as usize]) {
                        return Intent::Follow;
                    }
                }
                Some((.., Course::Replan(draft))) if stack.follow(cx, &draft) => return Intent::Follow,
                None if stack.is_empty() => return Intent::Rest,
                _ => {}
            }
            if let Some(InHand { rest, begun }) = in_hand.take() {
                let is_apt = !news || is_still_apt(cx, goals, stack, rest, begun);
                if !news || is_apt && cx.planner(goals.persona, 0, 0).still_works(rest, begun) {
                    return Intent::Continue;
                }
                let frame = stack.frames.last().filter(|_| is_apt && stack.expected.is_empty());
                mended = frame.and_then(|frame| frame.planner(cx, goals.persona).mend(rest));
                stack.note_miss(cx, goals, rest, None);
                // A belief that the plan read has changed, which is one of the times to weigh the goals.
                weigh = true;
                continue;
            }
            match stack.proceed(cx, goals) {
                Next::Follow => return Intent::Follow,
                Next::Wait => return Intent::Rest,
                Next::Again => {}
            }
        }
        self.stack.stumble(cx, &mut self.goals, Reason::TookNoTime, false);
        self.goals.review_at = cx.now() + Duration::SECOND;
        Intent::Rest
    }
}

/// Whether the plan in hand is still for what the actor would choose, after what it has just seen.
#[inline(never)]
fn is_still_apt(cx: &mut ThinkContext, goals: &mut Goals, stack: &mut Stack, rest: &[Op], begun: bool) -> bool {
    let exploring = matches!(rest.last(), Some(Op { act: Act::Look(Look::Around), .. }));
    stack.confirm_offer(cx, goals, begun && matches!(rest[0].act, Act::Do { .. }))
        && !exploring
        && (cx.beliefs.view.became.is_empty() || stack.frames.last().is_none_or(|top| top.has_its_targets(cx, rest)))
}
