//! The planner. It chains backward from what is wanted to interactions that can be done now, on the actor's beliefs.
//!
//! Every function takes a draft and returns the *alternatives* that continue it, best first. Each is tried out on a
//! hypothesis as it grows, so a step that spends what a later one needs is noticed and made up for.

mod draft;
mod options;
mod search;
mod travel;
mod wants;

use loci_lod::Atlas;
use loci_rules::expr::Slot;
use loci_rules::{
    Attempt, Bindings, Changes, Dice, Duration, Facts, InteractionId, Obstacle, Persona, Reason, Rulebook, Short, Step,
    Target, ThingId, Time,
};
use smallvec::SmallVec;

pub use draft::{Arena, Draft, Entry, Hypothesis};
pub use options::{Options, nearest_first};
pub use wants::{Want, address};

use crate::beliefs::Beliefs;
use crate::graph::{Owner, Store};
use crate::motivation::blend;
use crate::plan::{Act, GOING_TO_SITE, Look, Op, attempt_dice};
use loci_rules::{Reach, Temperament};

/// The work that one search may do, counted in conditions and routes looked at.
pub const PLAN_WORK_MAX: u32 = 20_000;
/// How many alternatives are kept at each choice.
pub const ALTERNATIVES_MAX: usize = 16;
/// The same for an actor to whom only time matters, when the quickest way has failed.
const FALLBACKS_MAX: usize = 4;
/// How many times the obstacles to one interaction are cleared before it counts as going in circles.
const CLEARINGS_MAX: usize = 24;

pub type Alternatives = SmallVec<[Draft; 2]>;

#[inline(always)]
fn only(draft: Draft) -> Alternatives {
    Alternatives::from_buf_and_len([draft; 2], 1)
}

enum Progress {
    Done(Draft),
    /// These are nearer, and are looked at again. None at all is a dead end.
    Nearer(Alternatives),
}

pub struct Planner<'a> {
    beliefs: Beliefs<'a>,
    rules: &'a Rulebook,
    atlas: &'a Atlas,
    persona: &'a Persona,
    temperament: &'a Temperament,
    graph: Option<&'a mut dyn Store>,
    arena: &'a mut Arena,
    /// The round's dice, so that planning again gives the same durations.
    dice: Dice,
    /// The dice are a whole cast's, whose members take equally long whatever each works on.
    in_step: bool,
    work: u32,
    /// How many interactions and walks the search is in the middle of preparing.
    performing: u32,
    exploring: bool,
    /// At each choice on which no motivation has a say, only the quickest way is kept. That is enough, unless it fails.
    hasty: bool,
    /// Some way was left untried or dropped.
    passed_over: bool,
    /// A draft that takes until then has been beaten already.
    deadline: Time,
    /// The innermost cause on the most promising way that failed.
    failure: Option<Reason>,
    horizon: Time,
}

impl<'a> Planner<'a> {
    pub fn new(
        Owner { beliefs, persona, temperament }: Owner<'a>,
        graph: Option<&'a mut dyn Store>,
        arena: &'a mut Arena,
        dice: Dice,
    ) -> Self {
        let world = beliefs.view.world;
        let (rules, atlas, hasty) = (&world.rules, &world.atlas, !temperament.minds_whole_plan());
        let (deadline, horizon) = (Time::NEVER, Time::NEVER);
        Self {
            beliefs,
            rules,
            atlas,
            persona,
            temperament,
            graph,
            arena,
            dice,
            in_step: false,
            work: 0,
            performing: 0,
            exploring: false,
            hasty,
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
        Draft::new(self.beliefs.view.here, self.beliefs.view.now)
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
        let found = self.steps(site, steps, from, with);
        if !found.is_empty() || !self.passed_over || !std::mem::take(&mut self.hasty) {
            return found;
        }
        // The quickest way to one condition may have spoilt the next.
        self.steps(site, steps, from, with)
    }

    fn steps(&mut self, site: ThingId, steps: &'a [Step], from: u16, with: &Bindings) -> Alternatives {
        let mut drafts = only(Draft { step: from, ..self.start() });
        let mut must_work = true;
        for step in from..=steps.len() as u16 {
            let rule = steps.get(usize::from(step).wrapping_sub(1));
            if rule.is_some_and(|rule| !rule.is_planned()) {
                break;
            }
            if step == GOING_TO_SITE && site.is_none() {
                continue;
            }
            let mut next = Alternatives::new();
            for &draft in &drafts {
                let draft = Draft { step, ..draft };
                let ways = match rule {
                    _ if draft.open => only(self.expect(draft, rule)),
                    Some(Step::Do { interaction, target }) => self.deed(draft, *interaction, target, with),
                    Some(Step::Achieve(condition)) => self.achieve(draft, condition, with),
                    Some(Step::Look) => only(self.push(draft, Act::Look(Look::About), Duration::ZERO)),
                    Some(Step::Go { to, reach }) => match to.thing(&self.facts(&draft), with).some() {
                        Some(thing) => self.reach(draft, thing, *reach),
                        None => self.fail(Reason::NowhereToGo),
                    },
                    _ => self.reach(draft, site, Reach::BESIDE),
                };
                ways.iter().copied().push_onto(&mut next);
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

    /// Whether a plan still works. `begun` says that its first operation has passed its check.
    pub fn still_works(&mut self, ops: &[Op], begun: bool) -> bool {
        let (mut draft, mut changes) = (self.start(), Changes::new());
        for (position, op) in ops.iter().enumerate() {
            let checked = begun && position == 0;
            match &op.act {
                Act::Walk { stop, .. } => draft.here.spot = *stop,
                Act::Cross { passage, to } if checked || self.is_open(&draft, *passage) => draft.here = *to,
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
            draft.time = draft.time + if checked { Duration::ZERO } else { op.takes };
        }
        true
    }

    /// How much the actor likes a draft's interactions.
    fn taste(&self, draft: &Draft) -> f64 {
        if self.temperament.tastes.is_empty() {
            return 1.0;
        }
        let mut tastes: SmallVec<[f64; 8]> = self.interactions(draft).map(|(id, _)| self.temperament.taste(id)).short();
        blend(self.temperament.blend, &mut tastes)
    }

    /// Those that are planned or expected, latest first, each with its target if that is known.
    fn interactions(&self, draft: &Draft) -> impl Iterator<Item = (InteractionId, ThingId)> {
        self.arena.entries(draft).filter_map(|entry| match entry {
            Entry::Op(Op { act: Act::Do { interaction, cast }, .. }) => Some((*interaction, cast[0])),
            Entry::Expected(interaction) => Some((*interaction, ThingId::NONE)),
            Entry::Op(_) => None,
        })
    }

    /// Two drafts with the same likeness are equivalent: no motivation can prefer the slower, whatever follows.
    /// They have the same interactions in any order, and where that matters, start with the same.
    fn likeness(&self, draft: &Draft) -> u64 {
        let (mut all, mut first) = (u64::from(draft.open), 0);
        for (id, target) in self.interactions(draft) {
            let dice = self.rules.interaction(id).dice;
            first = dice.with(target.to_value().to_bits()).0;
            // A search that has failed once must also tell apart what the interactions were done to.
            all = all.wrapping_add(if self.hasty { dice.0 } else { first });
        }
        Dice(all).with(if self.temperament.minds_first_step() { first } else { 0 }).0
    }

    #[inline]
    fn actor(&self) -> ThingId {
        self.beliefs.view.actor
    }

    #[inline(always)]
    pub(crate) fn facts(&self, draft: &Draft) -> Hypothesis<'_> {
        Hypothesis { beliefs: self.beliefs, arena: self.arena, draft: *draft }
    }

    /// False once the budget is used up.
    #[inline]
    fn spend(&mut self) -> bool {
        self.work += 1;
        self.work <= PLAN_WORK_MAX
    }

    fn fail(&mut self, reason: Reason) -> Alternatives {
        self.failure.get_or_insert(reason);
        Alternatives::new()
    }

    /// Sorts drafts, best first, and keeps the quickest of those that are equivalent.
    ///
    /// None is dropped for its taste so far, unless there are too many: under a mean, what follows can reverse the order.
    #[inline(always)]
    fn keep_best(&mut self, drafts: &mut Alternatives) {
        if drafts.len() > 1 {
            self.sift(drafts);
        }
    }

    #[inline(never)]
    fn sift(&mut self, drafts: &mut Alternatives) {
        let count = drafts.len();
        drafts.sort_by_key(|draft| (draft.open, draft.time));
        if self.hasty && !self.temperament.is_particular() {
            drafts.truncate(1);
        } else {
            let mut seen = SmallVec::<[u64; 8]>::new();
            drafts.retain(|draft| {
                seen.push(self.likeness(draft));
                !seen[..seen.len() - 1].contains(&seen[seen.len() - 1])
            });
            drafts.sort_by_cached_key(|draft| std::cmp::Reverse(self.taste(draft).to_bits()));
            drafts.truncate(if self.temperament.is_particular() { ALTERNATIVES_MAX } else { FALLBACKS_MAX });
        }
        self.passed_over |= drafts.len() < count;
    }

    /// Applies `advance` to a draft and to whatever comes of it, at most `limit` times over.
    #[inline]
    fn iterate(
        &mut self,
        start: Draft,
        limit: usize,
        mut advance: impl FnMut(&mut Self, Draft, usize) -> Progress,
    ) -> Alternatives {
        // `waiting` is the rest of this turn's drafts, in reverse. Mostly there is only the one.
        let (mut found, mut waiting, mut next) = (Alternatives::new(), Alternatives::new(), Alternatives::new());
        let (mut draft, mut turn) = (start, 0);
        loop {
            if self.spend() && draft.time < self.deadline {
                match &advance(self, draft, turn) {
                    Progress::Done(done) => found.push(*done),
                    Progress::Nearer(drafts) => {
                        drafts.iter().for_each(|&nearer| if nearer.open { &mut found } else { &mut next }.push(nearer))
                    }
                }
            }
            if let Some(another) = waiting.pop() {
                draft = another;
                continue;
            }
            turn += 1;
            if next.len() > 1 {
                self.keep_best(&mut next);
                next.drain(1..).rev().push_onto(&mut waiting);
            }
            let Some(best) = next.pop().filter(|_| turn < limit) else { break };
            draft = best;
        }
        self.keep_best(&mut found);
        found
    }

    fn expect(&mut self, draft: Draft, step: Option<&Step>) -> Draft {
        match step {
            Some(Step::Do { interaction, .. }) => self.arena.add(draft, Entry::Expected(*interaction)),
            _ => draft,
        }
    }

    /// A `do` step: the interaction on a given target, on any of a kind, or on anything that suffers it.
    fn deed(&mut self, draft: Draft, id: InteractionId, target: &Target, with: &Bindings) -> Alternatives {
        let mut bindings = Bindings::new(self.actor(), ThingId::NONE);
        let rule = self.rules.interaction(id);
        let kinds = match target {
            Target::Given(expr) => {
                let mark = self.beliefs.mark();
                bindings[Slot::FOCUS] = expr.thing(&self.facts(&draft), with);
                if bindings[Slot::FOCUS].is_none() {
                    self.beliefs.doubt_since(mark);
                    return self.fail(Reason::NoTarget(id));
                }
                if rule.with.is_empty() {
                    return self.perform(draft, id, bindings);
                }
                &rule.targets
            }
            Target::AnyOf(kind) => &self.rules.kind(*kind).family,
            Target::Any => &rule.targets,
        };
        let mut options = Options::default();
        self.gather(draft, id, bindings, kinds, None, &mut options);
        self.choose(draft, &options)
    }

    /// Sees to an interaction's conditions, walks to its target and does it.
    fn perform(&mut self, start: Draft, id: InteractionId, with: Bindings) -> Alternatives {
        if self.temperament.taste(id) == 0.0 {
            return self.fail(Reason::Distasteful(id));
        }
        let attempt = Attempt::new(self.rules, &self.beliefs, id, with);
        let (mut changes, mut checked) = (Changes::new(), None);
        self.performing += 1;
        let mut found = self.iterate(start, CLEARINGS_MAX, |planner, draft, _| {
            let (target, reach) = (attempt.target(), attempt.interaction.reach);
            let stands = checked.is_some_and(|earlier: Draft| draft.has_only_walked_from(&earlier))
                && !attempt.interaction.minds_the_walk;
            let verdict = if stands { Ok(()) } else { attempt.check(&planner.facts(&draft), &mut changes) };
            checked = verdict.is_ok().then_some(draft);
            match verdict {
                Err(obstacle) => Progress::Nearer(planner.clear(draft, &attempt, obstacle)),
                Ok(()) if !planner.is_within(&draft, target, reach) => {
                    Progress::Nearer(planner.reach(draft, target, reach))
                }
                Ok(()) => match planner.carry_out(draft, &attempt, &mut changes) {
                    Ok(done) => Progress::Done(done),
                    Err(obstacle) => Progress::Nearer(planner.give_up(&attempt, obstacle)),
                },
            }
        });
        self.performing -= 1;
        for draft in found.iter_mut().filter(|draft| draft.open) {
            *draft = self.arena.add(*draft, Entry::Expected(id));
        }
        found
    }

    fn carry_out(&mut self, draft: Draft, attempt: &Attempt, changes: &mut Changes) -> Result<Draft, Obstacle> {
        let rule = attempt.interaction;
        let facts = self.facts(&draft);
        let elsewhere =
            |thing: &&ThingId| facts.location(**thing).is_none_or(|at| at.settlement != draft.here.settlement);
        if let Some(&thing) = attempt.cast()[1..].iter().find(elsewhere) {
            return Err(Obstacle::OutOfReach(thing));
        }
        let dice =
            || if self.in_step { self.dice } else { attempt_dice(self.atlas, self.dice, rule, attempt.target()) };
        let takes = rule.duration(draft.step, dice);
        let act = Act::Do { interaction: attempt.id, cast: SmallVec::from_slice(attempt.cast()) };
        let done = self.arena.add(draft, Entry::Op(Op { act, takes, step: draft.step, completes: false }));
        if attempt.conditions().any(|condition| condition.timed) {
            attempt.check(&self.facts(&done), changes)?;
        }
        Ok(self.arena.suppose(self.beliefs, done, changes))
    }

    fn clear(&mut self, draft: Draft, attempt: &Attempt<'a>, obstacle: Obstacle) -> Alternatives {
        let cleared = match obstacle {
            Obstacle::Unmet(position) => match attempt.conditions().nth(position.into()) {
                Some(condition) => self.achieve(draft, condition, &attempt.with),
                None => Alternatives::new(),
            },
            Obstacle::Lacks { holder, good, amount } => self.pursue(draft, Want::Goods { holder, good, amount }),
            Obstacle::NoRoom { holder, good, amount } => self.pursue(draft, Want::Room { holder, good, amount }),
            Obstacle::Shut(container) => match &self.rules.kind(self.beliefs.kind_of(container)).accessible {
                Some(open) => self.achieve(draft, open, &Bindings::new(self.actor(), container)),
                None => Alternatives::new(),
            },
            Obstacle::Missing(thing) => return self.search_for(draft, thing),
            Obstacle::HeldByAnother(thing) => {
                let mark = self.beliefs.mark();
                self.beliefs.place(thing);
                self.beliefs.doubt_since(mark);
                Alternatives::new()
            }
            _ => Alternatives::new(),
        };
        if cleared.is_empty() { self.give_up(attempt, obstacle) } else { cleared }
    }

    fn give_up(&mut self, attempt: &Attempt, obstacle: Obstacle) -> Alternatives {
        let target_kind = self.beliefs.kind_of(attempt.target());
        self.fail(Reason::Obstacle { interaction: attempt.id, target_kind, obstacle })
    }
}
