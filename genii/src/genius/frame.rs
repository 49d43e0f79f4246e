//! One goal that an actor has committed to, the means chosen for it, and how far that has got.

use loci_rules::expr::Cast;
use loci_rules::{Activity, ActivityId, Bindings, Dice, GoalId, Outcome, RoleId, Rulebook, Step, ThingId, Time};

use super::goals::GoalIndex;
use super::troubles::Setback;
use super::{Happening, Request};
use crate::plan::GOING_TO_SITE;
use crate::stopwatch::Account;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Means {
    Activity(ActivityId),
    /// The goal's own `want` or `do`.
    OwnStep,
    /// A walk to find something out, which is no way to the goal in itself.
    Errand,
}

impl Means {
    /// What work on it is charged to.
    #[inline]
    pub fn account(self, goal: GoalId) -> Account {
        if let Self::Activity(id) = self { Account::Activity(id) } else { Account::Goal(goal) }
    }

    #[inline]
    pub fn steps(self, rules: &Rulebook, goal: GoalId) -> &[Step] {
        match self {
            Self::Activity(id) => &rules.activity(id).steps,
            Self::OwnStep => rules.goal(goal).own_step.as_slice(),
            Self::Errand => &[],
        }
    }

    #[inline]
    pub fn participants(self, rules: &Rulebook) -> usize {
        if let Self::Activity(id) = self { rules.activity(id).participants.len() } else { 0 }
    }
}

/// How things stand with what a step has asked of others.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Signal {
    #[default]
    None,
    Asked,
    Granted,
    /// The request was refused, or the frame's cast has fallen apart.
    Denied,
    /// A role that the frame joined has been taken away.
    Ousted(RoleId),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Frame {
    pub goal: GoalId,
    pub means: Means,
    /// The site, then the participants.
    pub cast: Cast,
    /// Counted from 1, after `GOING_TO_SITE`. One past the last, the round is complete.
    pub step: u16,
    pub round: u32,
    /// Counts the frames that the actor has begun, which gives each its own dice.
    pub instance: u32,
    pub round_began: Time,
    /// An interaction has been done in this round.
    pub acted: bool,
    pub stumbles: u8,
    /// Each gives the next try dice of its own.
    pub fumbles: u32,
    pub wait_ends: Option<Time>,
    pub signal: Signal,
    /// The company that it is gathering or playing in.
    pub company: Option<u32>,
    /// That company's dice, once it has started.
    pub luck: Option<Dice>,
    /// It is over, and `step` is now its place in the clean-up.
    pub ended: Option<Outcome>,
}

impl Frame {
    pub(super) fn new(goal: GoalId, means: Means, cast: Cast, instance: u32, now: Time) -> Self {
        Self {
            goal,
            means,
            cast,
            step: GOING_TO_SITE,
            round: 0,
            instance,
            round_began: now,
            acted: false,
            stumbles: 0,
            fumbles: 0,
            wait_ends: None,
            signal: Signal::None,
            company: None,
            luck: None,
            ended: None,
        }
    }

    #[inline]
    pub fn activity<'a>(&self, rules: &'a Rulebook) -> Option<&'a Activity> {
        if let Means::Activity(id) = self.means { Some(rules.activity(id)) } else { None }
    }

    #[inline]
    pub fn steps<'a>(&self, rules: &'a Rulebook) -> &'a [Step] {
        match self.ended {
            None => self.means.steps(rules, self.goal),
            Some(_) => self.activity(rules).map_or(&[], |activity| &activity.finally),
        }
    }

    #[inline]
    pub fn present_step<'a>(&self, rules: &'a Rulebook) -> Option<&'a Step> {
        self.steps(rules).get(usize::from(self.step).wrapping_sub(1))
    }

    #[inline]
    pub fn bindings(&self, actor: ThingId) -> Bindings {
        Bindings::with_cast(actor, &self.cast)
    }

    pub(super) fn step_on(&mut self, steps: u16) {
        (self.step, self.wait_ends) = (self.step.saturating_add(steps), None);
        if matches!(self.signal, Signal::Asked | Signal::Granted) {
            self.signal = Signal::None;
        }
    }

    /// The cast as it was on offer, before any fellows had come.
    pub(super) fn offered(&self, rules: &Rulebook) -> Cast {
        let mut cast = Cast::from_slice(&self.cast);
        cast[1..=self.activity(rules).map_or(0, Activity::fellows)].fill(ThingId::NONE);
        cast
    }

    /// Whether it is at the step that passes its actor to a specialist.
    pub(super) fn is_passing(&self, rules: &Rulebook) -> bool {
        matches!(self.present_step(rules), Some(Step::Take { passes: true, .. }))
    }

    pub(super) fn report_start(&self, happenings: &mut Vec<Happening>) {
        self.report(happenings, |activity, site| Happening::Began { activity, site });
    }

    pub(super) fn report_round(&self, happenings: &mut Vec<Happening>) {
        self.report(happenings, |activity, _| Happening::RoundDone(activity));
    }

    pub(super) fn report_end(&self, outcome: Outcome, happenings: &mut Vec<Happening>) {
        self.report(happenings, |activity, site| Happening::Ended { activity, site, outcome });
    }

    /// Only activities are reported.
    fn report(&self, happenings: &mut Vec<Happening>, happening: impl FnOnce(ActivityId, ThingId) -> Happening) {
        if let Means::Activity(activity) = self.means {
            happenings.push(happening(activity, self.cast[0]));
        }
    }

    /// `breaks` says that the others are left in the middle of their round.
    pub(super) fn quit_company(&mut self, breaks: bool, happenings: &mut Vec<Happening>) {
        self.luck = None;
        happenings.extend(self.company.take().map(|company| Happening::Asks(Request::Quit { company, breaks })));
    }

    pub(super) fn setback(&self, rules: &Rulebook, under: GoalIndex, now: Time, failed: bool) -> Setback {
        Setback { under, goal: self.goal, means: self.means, cast: self.offered(rules), until: now, times: 0, failed }
    }
}
