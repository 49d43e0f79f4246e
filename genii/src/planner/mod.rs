//! The planner. It chains backward from what is wanted to interactions that can be done now, on the actor's beliefs.
//!
//! Every function takes a draft and returns the *alternatives* that continue it, best first. Each is tried out on a
//! hypothesis as it grows, so a step that spends what a later one needs is noticed and made up for.

mod aim;
mod circles;
mod deeds;
mod draft;
mod hopes;
mod hypothesis;
mod itineraries;
mod loads;
mod mending;
pub mod motivation;
pub mod offers;
mod options;
pub mod plan;
mod search;
mod sifting;
mod travel;
mod wants;

use std::ops::ControlFlow::{self, Break, Continue};

use loci_lod::Atlas;
use loci_rules::{
    Attempt, Bindings, Changes, Dice, Duration, Persona, Reach, Reason, Rulebook, Short, Step, Temperament, ThingId,
    Time,
};

use crate::beliefs::Beliefs;

pub use aim::{Aim, DeedTarget, address};
pub use draft::{Alternatives, Arena, Draft, Item};
pub use hypothesis::Hypothesis;
pub use options::{Options, nearest_first};
pub use wants::Want;

pub use motivation::{Factors, Outline, Runnable};
pub use offers::{OfferSearch, Offers};
pub(crate) use plan::{Act, GOING_TO_SITE, Look, Op, attempt_dice, round_dice};

/// The work that one search may do, counted in conditions and routes looked at.
const PLAN_WORK_MAX: u32 = 20_000;
/// How many times the obstacles to one interaction are cleared before it counts as going in circles.
const CLEARINGS_MAX: usize = 24;

#[inline(always)]
fn only(draft: Draft) -> Alternatives {
    Alternatives::from_buf_and_len([draft; 2], 1)
}

enum Progress {
    Done(Draft),
    /// This is nearer, and is the only way on.
    On(Draft),
    /// These are nearer, and are looked at again. None at all is a dead end.
    Nearer(Alternatives),
}

impl From<Alternatives> for Progress {
    #[inline(always)]
    fn from(drafts: Alternatives) -> Self {
        if let [only] = drafts[..] { Self::On(only) } else { Self::Nearer(drafts) }
    }
}

/// The drafts of a search that has more than one.
#[derive(Default)]
struct Branches {
    found: Alternatives,
    /// The rest of this turn's, in reverse.
    waiting: Alternatives,
    next: Alternatives,
}

/// Whose plan or graph it is.
#[derive(Clone, Copy)]
pub struct Owner<'a> {
    pub beliefs: Beliefs<'a>,
    pub persona: &'a Persona,
    pub temperament: &'a Temperament,
}

pub struct Planner<'a> {
    beliefs: Beliefs<'a>,
    rules: &'a Rulebook,
    atlas: &'a Atlas,
    persona: &'a Persona,
    temperament: &'a Temperament,
    arena: &'a mut Arena,
    /// For what is being brought about, outermost first.
    guards: Vec<circles::Guard<'a>>,
    /// The round's dice, so that planning again gives the same durations.
    dice: Dice,
    /// The dice are a whole cast's, whose members take equally long whatever each works on.
    in_step: bool,
    work: u32,
    /// How many interactions and walks the search is in the middle of preparing.
    performing: u32,
    /// How many of those are to make a participant for another.
    making: u8,
    /// Nothing is planned after the step in hand.
    is_last_step: bool,
    /// The search is already on its way to find something out, and may not explore in order to get there.
    exploring: bool,
    /// At each choice on which no motivation has a say, only the quickest way is kept. That is enough, unless it fails.
    hasty: bool,
    /// Of a multitude, only the nearest few are thought of. That too is enough, unless it fails.
    shortlists: bool,
    left_out: bool,
    /// Some way was left untried or dropped.
    passed_over: bool,
    /// A draft that takes until then has been beaten already.
    deadline: Time,
    /// The innermost cause on the most promising way that failed.
    failure: Option<Reason>,
    horizon: Time,
}

impl<'a> Planner<'a> {
    pub fn new(Owner { beliefs, persona, temperament }: Owner<'a>, arena: &'a mut Arena, dice: Dice) -> Self {
        let world = beliefs.view.world;
        let (rules, atlas, hasty) = (&world.rules, &world.atlas, !temperament.minds_whole_plan());
        let (deadline, horizon) = (Time::NEVER, Time::NEVER);
        arena.start_from(beliefs.view.here, beliefs.view.now);
        Self {
            beliefs,
            rules,
            atlas,
            persona,
            temperament,
            arena,
            guards: Vec::new(),
            dice,
            in_step: false,
            work: 0,
            performing: 0,
            making: 0,
            is_last_step: false,
            exploring: false,
            hasty,
            shortlists: true,
            left_out: false,
            passed_over: false,
            deadline,
            failure: None,
            horizon,
        }
    }

    /// Keeps every alternative, not only those that could be chosen.
    pub fn thorough(self, thorough: bool) -> Self {
        Self { hasty: self.hasty && !thorough, ..self }
    }

    pub fn in_step(self, dice: Option<Dice>) -> Self {
        Self { dice: dice.unwrap_or(self.dice), in_step: dice.is_some(), ..self }
    }

    pub fn work(&self) -> u32 {
        self.work
    }

    pub fn start(&self) -> Draft {
        Draft::START
    }

    /// Why the search found nothing.
    pub fn reason(&self) -> Reason {
        if self.work > PLAN_WORK_MAX { Reason::OutOfBudget } else { self.failure.unwrap_or(Reason::Circular) }
    }

    /// When time alone may bring about a condition that the search could not.
    pub fn horizon(&self) -> Time {
        self.horizon
    }

    /// Resolves a round from step `from` on, as far as the first step that is not the planner's.
    ///
    /// Only the first step with anything to do has to be possible: the world may change before a later one is due.
    pub fn round(&mut self, site: ThingId, steps: &'a [Step], from: u16, with: &Bindings) -> Alternatives {
        loop {
            let found = self.steps(site, steps, from, with);
            if !found.is_empty() || !(self.passed_over && self.hasty || self.left_out) {
                return found;
            }
            // The quickest way to one condition may have spoilt the next.
            (self.hasty, self.shortlists, self.left_out) = (false, false, false);
        }
    }

    fn steps(&mut self, site: ThingId, steps: &'a [Step], from: u16, with: &Bindings) -> Alternatives {
        let mut drafts = only(self.start().for_step(from));
        let mut must_work = true;
        for step in from..steps.len() as u16 + 1 {
            let rule = steps.get(usize::from(step).wrapping_sub(1));
            if rule.is_some_and(|rule| !rule.is_planned()) {
                break;
            }
            if step == GOING_TO_SITE && site.is_none() {
                continue;
            }
            self.is_last_step = steps.get(usize::from(step)).is_none_or(|next| !next.is_planned());
            let mut next = self.step(drafts[0].for_step(step), (site, rule), steps, with);
            for &draft in &drafts[1..] {
                self.step(draft.for_step(step), (site, rule), steps, with).iter().copied().push_onto(&mut next);
            }
            if next.is_empty() {
                return if must_work { next } else { drafts };
            }
            self.keep_best(&mut next);
            next.iter().filter(|draft| !draft.open).for_each(|&draft| self.arena.complete_step(draft));
            must_work &= step == GOING_TO_SITE || next[0].is_empty();
            drafts = next;
        }
        drafts
    }

    /// One of the steps of a `round`, or with none, the way to its site.
    fn step(
        &mut self,
        draft: Draft,
        (site, rule): (ThingId, Option<&'a Step>),
        round: &[Step],
        with: &Bindings,
    ) -> Alternatives {
        match rule {
            _ if draft.open || self.arena[draft].spawns => only(self.expect(draft.opened(), rule)),
            Some(Step::Do { interaction, target, with: others }) => {
                self.deed(draft, (*interaction, target, others), round, with)
            }
            Some(Step::Achieve(condition)) => self.achieve_step(draft, condition, with),
            Some(Step::Look) => only(self.push(draft, Act::Look(Look::About), Duration::ZERO)),
            Some(Step::Go { to, reach }) => match to.thing(&self.facts(&draft), with).some() {
                Some(thing) if self.arena.shunned.contains(&thing) => self.fail(Reason::Eludes(thing)),
                Some(thing) => self.reach(draft, thing, *reach),
                None => self.fail(Reason::NowhereToGo),
            },
            _ => self.reach(draft, site, Reach::BESIDE),
        }
    }

    /// Whether a plan still works. `begun` says that its first operation has passed its check.
    pub fn still_works(&mut self, ops: &[Op], begun: bool) -> bool {
        let (mut draft, mut changes) = (self.arena.fork(self.start()), Changes::new());
        for (position, op) in ops.iter().enumerate() {
            let checked = begun && position == 0;
            match &op.act {
                Act::Walk { stop, .. } => self.arena[draft].here.spot = *stop,
                Act::Cross { passage, to } if checked || self.is_open(&draft, *passage) => self.arena[draft].here = *to,
                Act::Cross { .. } => return false,
                Act::Look(_) => {}
                Act::Do { interaction, cast } => {
                    let facts = self.facts(&draft);
                    let attempt =
                        Attempt::new(self.rules, &facts, *interaction, Bindings::with_cast(self.actor(), cast));
                    let works = attempt.check(&facts, &mut changes).is_ok();
                    if !(checked || works && self.is_within(&draft, attempt.target(), attempt.interaction.reach)) {
                        return false;
                    }
                    draft = self.arena.suppose(self.beliefs, draft, if works { &changes } else { &[] });
                }
            }
            // What is left of the operation in hand is not known here, and too short a plan is the safer error.
            self.arena[draft].time = self.arena[draft].time + if checked { Duration::ZERO } else { op.takes };
        }
        true
    }

    #[inline]
    fn actor(&self) -> ThingId {
        self.beliefs.view.actor
    }

    #[inline(always)]
    pub(crate) fn facts(&self, draft: &Draft) -> Hypothesis<'_> {
        Hypothesis::of(self.beliefs, self.arena, *draft)
    }

    /// False once the budget is used up.
    #[inline]
    fn spend(&mut self) -> bool {
        self.work += 1;
        self.work <= PLAN_WORK_MAX
    }

    #[inline]
    fn push(&mut self, draft: Draft, act: Act, takes: Duration) -> Draft {
        self.arena.add(draft, Item::Op(Op { act, takes, step: draft.step, completes: false }))
    }

    #[cold]
    fn fail(&mut self, reason: Reason) -> Alternatives {
        self.failure.get_or_insert(reason);
        Alternatives::new()
    }

    /// Applies `advance` to a draft and to whatever comes of it, at most `limit` times over.
    #[inline(always)]
    fn iterate(
        &mut self,
        start: Draft,
        limit: usize,
        mut advance: impl FnMut(&mut Self, Draft, usize) -> Progress,
    ) -> Alternatives {
        // Mostly there is only one way on, and no need of these.
        let mut branches: Option<Box<Branches>> = None;
        let (mut draft, mut turn) = (start, 0);
        loop {
            let progress = match self.spend() && self.arena[draft].time < self.deadline {
                true => advance(self, draft, turn),
                false => Progress::Nearer(Alternatives::new()),
            };
            draft = match (&branches, progress) {
                (None, Progress::Done(done)) => return only(done),
                (None, Progress::On(next)) if !next.open && turn + 1 < limit => {
                    turn += 1;
                    next
                }
                (_, progress) => match self.branch(&mut branches, progress, (&mut turn, limit)) {
                    Continue(next) => next,
                    Break(found) => return found,
                },
            };
        }
    }

    /// Files what has come of one draft, and gives the next to look at, or else all that has been found.
    #[inline(never)]
    fn branch(
        &mut self,
        branches: &mut Option<Box<Branches>>,
        progress: Progress,
        (turn, limit): (&mut usize, usize),
    ) -> ControlFlow<Alternatives, Draft> {
        let (is_done, drafts) = match progress {
            Progress::Done(done) => (true, only(done)),
            Progress::On(next) => (false, only(next)),
            Progress::Nearer(drafts) => (false, drafts),
        };
        if branches.is_none() && drafts.len() < 2 {
            *turn += 1;
            return match drafts.first() {
                Some(&next) if !next.open && *turn < limit => Continue(next),
                Some(next) if !next.open => Break(Alternatives::new()),
                _ => Break(drafts),
            };
        }
        let Branches { found, waiting, next } = &mut **branches.get_or_insert_default();
        drafts.iter().for_each(|&it| if is_done || it.open { &mut *found } else { &mut *next }.push(it));
        if waiting.is_empty() {
            *turn += 1;
            self.keep_best(next);
            next.reverse();
            std::mem::swap(waiting, next);
        }
        if let Some(draft) = waiting.pop().filter(|_| *turn < limit) {
            return Continue(draft);
        }
        self.keep_best(found);
        Break(std::mem::take(found))
    }

    #[cold]
    fn expect(&mut self, draft: Draft, step: Option<&Step>) -> Draft {
        match step {
            Some(Step::Do { interaction, .. }) => self.arena.add(draft, Item::Expected(*interaction)),
            _ => draft,
        }
    }
}
