//! An actor's mind, and all that can be done with one: have it [`decide`](Mind::decide), [`tell`](Mind::tell) it what has
//! happened, read its [`status`](Mind::status), reach its memory, and save it.

pub mod explain;
pub mod genius;
mod habits;
pub mod messages;
mod save;
pub mod status;

use std::cell::RefCell;

use loci_lod::Blueprint;
use loci_lod::interests::Interest;
use loci_rules::temperament::NEUTRAL;
use loci_rules::{
    Duration, Fact, Key, KindId, PersonaId, Reach, Reason, RoleId, Rulebook, Temperament, ThingId, Time, prefetch,
};

use crate::activities::Signal;
use crate::beliefs::Note;
use crate::beliefs::{Beliefs, Memory, Stopwatch, Trace, View};
use crate::goals::{Entry, Origin, Tenure};
use crate::planner::{Arena, Look, Op, Owner, Planner};
use crate::thought::{Cue, Intent, Membership, Report, Request, ThinkContext};
use genius::Genius;
use status::Status;

/// A rare long search would else leave each thread with room for it for good. So after this many thoughts the longest lists
/// are cut back to so many items, which is too seldom to cost a world where long searches are usual.
const THOUGHTS_BETWEEN_CUTS: u32 = 4096;
const ROOM_KEPT: usize = 1024;

/// Space that thinking reuses, so that it allocates nothing. It holds no state between two calls of `decide`.
#[derive(Debug, Default)]
pub struct Scratch {
    /// The plan, when the intent is to follow one.
    pub plan: Vec<Op>,
    /// What the last `decide` began, ended and gave up on, in order.
    pub reports: Vec<Report>,
    /// What it asks of others, in order.
    pub requests: Vec<Request>,
    trace: RefCell<Trace>,
    arena: Arena,
    thoughts: u32,
}

impl Scratch {
    /// While there is one, thinking is timed by the rule that it is about.
    #[inline]
    pub fn stopwatch(&mut self) -> &mut Option<Box<Stopwatch>> {
        &mut self.trace.get_mut().stopwatch
    }

    /// The facts that the last `decide` began to watch. Their changes must be told to it.
    pub fn watched(&mut self) -> &[Fact] {
        &self.trace.get_mut().watched
    }

    /// Whom the latest plan keeps up with.
    #[inline]
    pub fn leader(&mut self) -> Option<ThingId> {
        self.trace.get_mut().leader
    }
}

/// Beliefs belong to the actor, and goals to a genius, so that several genii can share one actor's beliefs.
#[derive(Clone, Debug)]
pub struct Mind {
    memory: Memory,
    genius: Genius,
    /// It follows from the actor's profiles and dice. `None` is neutral.
    temperament: Option<Box<Temperament>>,
}

impl Mind {
    pub fn new(world: &Blueprint, actor: ThingId, kind: KindId, persona: PersonaId, seed: u64) -> Self {
        let (rules, sight) = (&world.rules, world.rules.kind(kind).sight_tiles);
        let draw = || Box::new(Temperament::draw(rules, persona, sight, world.atlas.dice(actor, seed)));
        let temperament = (!rules.persona(persona).profiles.is_empty()).then(draw);
        Self { memory: Memory::default(), genius: Genius::new(rules, actor, persona), temperament }
    }

    /// For an actor that has become another kind. It keeps its memories.
    pub fn change_persona(&mut self, world: &Blueprint, kind: KindId, persona: PersonaId, seed: u64, now: Time) {
        self.temperament = Self::new(world, self.genius.goals.actor, kind, persona, seed).temperament;
        self.genius.goals.change_persona(&world.rules, persona, now);
    }

    #[inline]
    pub fn temperament(&self) -> &Temperament {
        self.temperament.as_deref().unwrap_or(&NEUTRAL)
    }

    /// Asks for what a turn will read.
    #[inline(always)]
    pub fn prefetch(&self) {
        prefetch(&*self.genius.goals.entries);
        prefetch(self.temperament());
        self.memory.notes.prefetch();
        prefetch(&*self.genius.goals.watches);
    }

    pub fn decide(&mut self, view: &View, cue: Cue, scratch: &mut Scratch) -> Intent {
        let Scratch { plan, reports, requests, trace, arena, thoughts } = scratch;
        reports.clear();
        requests.clear();
        arena.clear();
        trace.get_mut().clear();
        *thoughts = (*thoughts + 1) % THOUGHTS_BETWEEN_CUTS;
        if *thoughts == 0 {
            arena.shrink_to(ROOM_KEPT);
            trace.get_mut().shrink_to(ROOM_KEPT);
        }
        let (beliefs, temperament) =
            (Beliefs { view, memory: &self.memory, trace }, self.temperament.as_deref().unwrap_or(&NEUTRAL));
        let mut cx = ThinkContext { beliefs, temperament, thorough: false, arena, plan, reports, requests };
        let intent = self.genius.think(&mut cx, cue);
        for (fact, bits) in trace.get_mut().noticed.drain(..) {
            if let Some(learned) = self.memory.take_note(view, fact, bits) {
                self.genius.goals.note(fact, view.now);
                reports.push(Report::Learned(learned));
            }
        }
        intent
    }

    /// Plans nothing but the way to a thing or an area, for an actor that chooses nothing. False if it is there already.
    pub fn find_way(
        &self,
        view: &View,
        to: ThingId,
        Scratch { plan, trace, arena, .. }: &mut Scratch,
    ) -> Result<bool, Reason> {
        arena.clear();
        trace.get_mut().clear();
        let (beliefs, persona) = (Beliefs { view, memory: &self.memory, trace }, self.genius.goals.persona);
        let owner = Owner { beliefs, persona: view.world.rules.persona(persona), temperament: self.temperament() };
        let mut planner = Planner::new(owner, arena, view.world.atlas.dice(view.actor, view.seed));
        let way = planner.reach(planner.start(), to, Reach::BESIDE).first().copied().ok_or_else(|| planner.reason())?;
        arena.extract(&way, plan);
        Ok(!plan.is_empty())
    }

    pub fn look(&mut self, view: &View, look: Look) {
        match look {
            Look::Around => self.memory.mark_searched(view.here, view.now),
            Look::At(fact) => self.check_on(view, fact),
            Look::About => {}
        }
    }

    /// Renews a belief's date. What is hidden cannot be seen, so it goes back to its default and is tried again.
    fn check_on(&mut self, view: &View, fact: Fact) {
        let Some(state) = view.around.perceived(fact.thing()) else { return };
        self.genius.goals.note(fact, view.now);
        let bits = match fact.key() {
            Key::Place => view.place_of(fact.thing(), state).to_bits(),
            Key::Stock(good) => state.stock(good),
            Key::Prop(prop) => match view.world.rules.kind(state.kind).prop(prop) {
                Some(prop) if !prop.hidden => state.read(prop).at(view.now).to_bits(),
                _ => return self.memory.forget(fact),
            },
        };
        self.memory.write(fact, bits, view.now);
    }

    /// `now` is the present once the span has passed. Every goal is looked at afresh then.
    pub fn postpone(&mut self, rules: &Rulebook, span: Duration, now: Time) {
        let (goals, stack) = (&mut self.genius.goals, &mut self.genius.stack);
        let frames = stack.frames.iter_mut().chain(&mut stack.closing);
        let passed = goals
            .roles
            .iter_mut()
            .filter_map(|held| if let Tenure::Passed(way) = &mut held.tenure { Some(way) } else { None });
        (frames.flat_map(|frame| frame.wait_ends.iter_mut().chain([&mut frame.round_began])))
            .chain(
                goals
                    .blockages
                    .iter_mut()
                    .flat_map(|blockage| [&mut blockage.retry_at, &mut blockage.check_at, &mut blockage.counted_to]),
            )
            .chain(goals.cooldowns.iter_mut().chain(passed).map(|cooldown| &mut cooldown.until))
            .chain(goals.efforts.iter_mut().flat_map(|effort| {
                let shuns = effort.shuns.iter_mut().map(|shun| &mut shun.until);
                shuns.chain(&mut effort.circling_since).chain([&mut effort.upset_at])
            }))
            .chain(self.memory.searched.iter_mut().map(|(_, time)| time))
            .for_each(|time| *time = *time + span);
        // A visitor's doings may have been noted during the span.
        self.memory.notes = self.memory.notes.iter().map(|it| Note { seen: (it.seen + span).min(now), ..it }).collect();
        // A window that was open is the same one still, and not the next.
        let days = (span.0 / Duration::DAY.0) as u8;
        let open = goals.entries.iter_mut().filter(|it| it.state.active() && rules.goal(it.goal).during.is_some());
        open.for_each(|Entry { state, .. }| state.set_opening(state.opening().wrapping_add(days)));
        goals.review_at = now;
        goals.stir_all(now);
    }

    /// Lets go of spawned things that are no more.
    pub fn forget(&mut self, world: &Blueprint, vanished: impl Fn(ThingId) -> bool) {
        self.memory.notes.forget(|home| world.atlas.design(home).natives.len(), &vanished);
        let goals = &mut self.genius.goals;
        if !goals.cooldowns.is_empty() {
            goals.cooldowns.retain(|cooldown| !cooldown.cast.iter().any(|&thing| thing.some().is_some_and(&vanished)));
        }
    }

    /// What its actor notes in passing, by the kind of the thing.
    #[inline]
    pub fn interests<'w>(&self, world: &'w Blueprint, kind: KindId) -> &'w [Interest] {
        match self.has_an_unforeseen_goal(world, kind) {
            true => world.interests.in_everything(&world.rules),
            false => world.interests_of(kind),
        }
    }

    /// Whether the game has posted it a goal that its kind's interests do not allow for.
    #[inline]
    pub fn has_an_unforeseen_goal(&self, world: &Blueprint, kind: KindId) -> bool {
        let (Blueprint { rules, atlas, interests, .. }, goals) = (world, &self.genius.goals);
        let is_unforeseen = |it: &Entry| {
            it.state.posted() && it.origin == Origin::POSTED && !interests.allow_for((kind, it.goal), rules, atlas)
        };
        goals.has_posted && goals.entries.iter().any(is_unforeseen)
    }

    #[inline]
    pub fn memory(&self) -> &Memory {
        &self.memory
    }

    #[inline]
    pub fn memory_mut(&mut self) -> &mut Memory {
        &mut self.memory
    }

    #[inline]
    pub fn status(&self) -> Status<'_> {
        Status::of(&self.genius)
    }

    /// Counts an attempt that could be fumbled, which gives it dice of its own.
    pub fn count_attempt(&mut self) -> u32 {
        self.genius.stack.attempts = self.genius.stack.attempts.wrapping_add(1);
        self.genius.stack.attempts
    }

    /// Ends all that is under way with no clean-up, for an actor that is one no more.
    pub fn abandon(&mut self) -> (Vec<Report>, Vec<Request>) {
        let (mut reports, mut requests) = Default::default();
        self.genius.stack.abandon(&mut reports, &mut requests);
        (reports, requests)
    }

    /// Breaks off its part in every company, for an actor that leaves the settlement.
    pub fn leave_companies(&mut self) -> impl Iterator<Item = Request> {
        self.genius.stack.frames.iter_mut().filter_map(|frame| {
            let company = frame.company.take()?;
            frame.signal = Signal::Denied;
            Some(Request::Quit { company, breaks: true })
        })
    }

    /// Ends on the spot the latest role that is lost, or was ending anyway.
    pub fn give_up_role(
        &mut self,
        rules: &Rulebook,
        is_lost: impl Fn(RoleId) -> bool,
        now: Time,
    ) -> Option<Membership> {
        let genius = &mut self.genius;
        let position = genius.goals.roles.iter().rposition(|held| held.dismissed || is_lost(held.membership.role))?;
        genius.oust(genius.goals.roles[position].membership.role, now);
        Some(genius.goals.forget_role(rules, position, now).0.membership)
    }
}
