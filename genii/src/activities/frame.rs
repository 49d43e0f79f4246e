//! One goal that an actor has committed to, the means chosen for it, and how far that has got.

use loci_rules::expr::{Cast, Slot};
use loci_rules::{
    Activity, ActivityId, Attempt, Bindings, Change, Changes, Dice, Expr, Facts, GoalId, KindId, Obstacle, Outcome,
    PersonaId, Reason, RoleId, Rulebook, Step, Target, ThingId, Time,
};

use crate::goals::{Cooldown, GoalIndex, Means};
use crate::planner::{Act, GOING_TO_SITE, Op, Planner};
use crate::thought::{Report, Request, ThinkContext};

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
    pub fn new(goal: GoalId, means: Means, cast: Cast, instance: u32, now: Time) -> Self {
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
        self.means.activity(rules)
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

    pub fn step_on(&mut self, steps: u16) {
        (self.step, self.wait_ends) = (self.step.saturating_add(steps), None);
        if matches!(self.signal, Signal::Asked | Signal::Granted) {
            self.signal = Signal::None;
        }
    }

    /// The cast as it was on offer, before any fellows had come.
    pub fn offered(&self, rules: &Rulebook) -> Cast {
        let mut cast = Cast::from_slice(&self.cast);
        cast[1..=self.activity(rules).map_or(0, Activity::fellows)].fill(ThingId::NONE);
        cast
    }

    /// Whether it is at the step that passes its actor to a specialist.
    pub fn is_passing(&self, rules: &Rulebook) -> bool {
        matches!(self.present_step(rules), Some(Step::Take { passes: true, .. }))
    }

    pub fn report_start(&self, reports: &mut Vec<Report>) {
        self.report(reports, |activity, site| Report::Began { activity, site });
    }

    pub fn report_round(&self, reports: &mut Vec<Report>) {
        self.report(reports, |activity, _| Report::RoundDone(activity));
    }

    pub fn report_end(&self, outcome: Outcome, reports: &mut Vec<Report>) {
        self.report(reports, |activity, site| Report::Ended { activity, site, outcome });
    }

    /// Only activities are reported.
    fn report(&self, reports: &mut Vec<Report>, make: impl FnOnce(ActivityId, ThingId) -> Report) {
        if let Means::Activity(activity) = self.means {
            reports.push(make(activity, self.cast[0]));
        }
    }

    /// `breaks` says that the others are left in the middle of their round.
    pub fn quit_company(&mut self, breaks: bool, requests: &mut Vec<Request>) {
        self.luck = None;
        requests.extend(self.company.take().map(|company| Request::Quit { company, breaks }));
    }

    pub fn cooldown(&self, rules: &Rulebook, under: GoalIndex, now: Time, failed: bool) -> Cooldown {
        Cooldown { under, goal: self.goal, means: self.means, cast: self.offered(rules), until: now, times: 0, failed }
    }

    #[inline]
    pub fn planner<'a>(&self, cx: &'a mut ThinkContext, persona: PersonaId) -> Planner<'a> {
        cx.planner(persona, self.instance, self.round ^ self.fumbles.reverse_bits()).in_step(self.luck)
    }

    /// Why it cannot go on, if a step to come would turn a participant into what that has already become. Any other step
    /// may be waiting for just that change.
    pub fn is_forestalled(&self, cx: &ThinkContext) -> Option<Reason> {
        let (rules, beliefs, with) = (cx.rules(), &cx.beliefs, self.bindings(cx.actor()));
        let activity = self.activity(rules)?;
        let bound_as = |slot: Slot| {
            let selector = activity.at.iter().chain(&activity.participants).find(|selector| selector.slot == slot)?;
            selector.candidates.kind()
        };
        activity.steps.iter().skip(usize::from(self.step).saturating_sub(1)).find_map(|step| {
            let Step::Do { interaction, target: Target::Given(Expr::Participant(slot)), .. } = *step else {
                return None;
            };
            let (thing, was) = (with[slot].some()?, bound_as(slot)?);
            let (kind, mut changes) = (beliefs.kind_of(thing), Changes::new());
            if rules.is_a(kind, was) {
                return None;
            }
            let attempt = Attempt::new(rules, beliefs, interaction, Bindings::new(cx.actor(), thing));
            attempt.resolve(beliefs, &mut changes).ok()?;
            let obstacle = Obstacle::NoLonger(thing, was);
            changes.contains(&Change::Become { thing, kind }).then_some(Reason::Obstacle {
                interaction,
                target_kind: kind,
                obstacle,
            })
        })
    }

    /// Whether each target that its plan has chosen for being of a kind still is.
    pub fn has_its_targets(&self, cx: &ThinkContext, plan: &[Op]) -> bool {
        let rules = cx.rules();
        let chosen = |op: &Op| -> Option<(ThingId, KindId)> {
            match (&op.act, self.steps(rules).get(usize::from(op.step).wrapping_sub(1))?) {
                (Act::Do { cast, .. }, &Step::Do { target: Target::AnyOf(kind), .. }) if op.completes => {
                    Some((cast[0], kind))
                }
                _ => None,
            }
        };
        plan.iter().filter_map(chosen).all(|(thing, kind)| rules.is_a(cx.beliefs.kind_of(thing), kind))
    }
}
