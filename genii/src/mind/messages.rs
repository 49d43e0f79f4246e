//! What a mind can be told between two thoughts.

use loci_rules::{Change, Dice, Fact, Facts, GoalId, RoleId, Rulebook, ThingId, Time};

use super::Mind;
use super::genius::Genius;
use crate::activities::{Frame, Signal};
use crate::goals::Tenure;
use crate::planner::Op;
use crate::thought::Membership;

#[derive(Clone, Copy, Debug)]
pub enum Message<'a> {
    /// Its actor has perceived a change, or has made one.
    Changed(Fact),
    /// A claim on a fact has ended, or a place has come free. No goal's condition can read that.
    Freed(Fact),
    /// Somebody else has changed its actor.
    Imposed(Fact),
    /// It is to think at its next turn.
    Think,
    /// Its beliefs have changed wholesale, so it is to look at every goal again.
    Reconsider,
    /// It is a player's, which never thinks.
    NeverThink,
    /// The effect `post`, or else `drop`.
    Goal {
        goal: GoalId,
        posts: bool,
    },
    /// Another's interaction has changed a fact, and [`Mind::note_work`] has said this of it.
    Work {
        rules: &'a Rulebook,
        fact: Fact,
        undone: Option<u8>,
    },
    Begun(&'a Op),
    Done(&'a Op),
    /// The answer to `Request::Take`.
    Answer(&'a Rulebook, Option<Membership>),
    /// It has been given a role that it did not ask for.
    Recruited(&'a Rulebook, Membership),
    /// A role that it holds is at another site from now on.
    Transferred(Membership),
    /// A specialist ends a role. An activity that had joined it fails.
    Ousted(RoleId),
    /// The answer to `Request::Gather`: the number of the company that it is now in.
    Joined(u32),
    Company(u32, CompanyNews<'a>),
}

#[derive(Clone, Copy, Debug)]
pub enum CompanyNews<'a> {
    /// There are enough, and they wait for more until then at the latest.
    Lingers(Time),
    /// There are too few. One who was only lingering when others left has the rest of its patience.
    TooFew(&'a Rulebook),
    /// With the dice that all of it share.
    Starts(Dice),
    Fellows {
        partner: ThingId,
        lead: ThingId,
    },
    /// All have come to a `meet`.
    Met,
    FallsApart,
}

impl Mind {
    /// For a change, true if that calls for a thought.
    #[inline(always)]
    pub fn tell(&mut self, message: Message, now: Time) -> bool {
        let Genius { goals, stack } = &mut self.genius;
        match message {
            Message::Changed(fact) => return goals.notice(fact, now),
            Message::Freed(fact) => return goals.hear_of_freeing(fact, now),
            Message::Imposed(fact) => {
                stack.urgency = 0.0;
                return goals.notice(fact, now);
            }
            Message::Think => goals.review_by(now),
            Message::Reconsider => goals.stir_all(now),
            Message::NeverThink => goals.review_at = Time::NEVER,
            Message::Goal { goal, posts } => goals.order(goal, posts, now),
            Message::Work { rules, fact, undone } => goals.hear_of_work(rules, fact, undone, None, now),
            Message::Begun(op) => stack.op_begun(op),
            Message::Done(op) => stack.op_done(op),
            Message::Answer(rules, granted) => self.genius.answer(rules, granted, now),
            Message::Recruited(rules, membership) => goals.take_role(rules, membership, Tenure::Recruited, now),
            Message::Transferred(new) => {
                goals
                    .roles
                    .iter_mut()
                    .filter(|held| held.membership.role == new.role)
                    .for_each(|it| it.membership = new);
                goals.stir_all(now);
            }
            Message::Ousted(role) => self.genius.oust(role, now),
            Message::Joined(company) => stack.frames.last_mut().into_iter().for_each(|top| top.company = Some(company)),
            Message::Company(company, news) => {
                let frame = stack.frames.iter_mut().find(|frame| frame.company == Some(company));
                frame.into_iter().for_each(|frame| hear(frame, news, now));
            }
        }
        false
    }

    /// Takes note of an interaction of its own that has just made `changes`, of which goals may rest on the facts
    /// `changed`. What it returns is for the [`Message::Work`] of others whom those concern.
    #[inline]
    pub fn note_work(
        &mut self,
        target: ThingId,
        (changes, changed): (&[Change], &[Fact]),
        facts: &impl Facts,
        now: Time,
    ) -> Option<u8> {
        let Genius { goals, stack } = &mut self.genius;
        let goal = stack.goal_in_hand().filter(|_| stack.closing.is_empty())?;
        let undone = goals.note_work(goal, target, changes, facts)?;
        changed.iter().for_each(|&fact| goals.hear_of_work(facts.rules(), fact, Some(undone), Some(goal), now));
        Some(undone)
    }
}

fn hear(frame: &mut Frame, news: CompanyNews, now: Time) {
    let signal = match news {
        CompanyNews::Lingers(until) => {
            frame.wait_ends = frame.wait_ends.min(Some(until));
            Signal::Asked
        }
        CompanyNews::TooFew(rules) => {
            let patience = frame.activity(rules).and_then(|activity| Some(activity.casting.as_ref()?.patience));
            frame.wait_ends = frame.wait_ends.max(patience.map(|patience| frame.round_began + patience));
            if frame.wait_ends > Some(now) { Signal::Asked } else { Signal::Denied }
        }
        CompanyNews::Starts(luck) => {
            frame.luck = Some(luck);
            Signal::Granted
        }
        CompanyNews::Fellows { partner, lead } => return frame.cast[1..3].copy_from_slice(&[partner, lead]),
        CompanyNews::Met => Signal::Granted,
        CompanyNews::FallsApart => Signal::Denied,
    };
    if !matches!(frame.signal, Signal::Ousted(_)) {
        frame.signal = signal;
    }
}
