//! An actor's goals: its own, those that were posted to it, and those that came with a role.
//!
//! Their conditions are evaluated lazily. Each goal keeps what it read and when time alone could change it, and is looked
//! at again only after one of those.

use loci_rules::{
    Bindings, Duration, Expr, Fact, Goal, GoalId, Key, PersonaId, RoleId, Rulebook, Short, ThingId, Time, with_room,
};
use smallvec::SmallVec;
use thin_vec::ThinVec;

use super::clauses;
use super::roles::Held;
use super::troubles::{Setback, Trouble};
use super::{Desk, Happening};
use crate::Learned;
use crate::stopwatch::Account;

/// More watches than this are sorted in together, since each insertion moves half of the list.
const WATCHES_ONE_BY_ONE_MAX: usize = 64;

/// A goal's position among the actor's. It is kept for good, even while the actor does not have the goal.
pub type GoalIndex = u16;

/// Which genius holds a goal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    Own,
    /// The basic genius, but only while it is posted.
    Posted,
    Role(RoleId),
}

/// What lasts from one time that a goal is active to the next. It is packed, since these are a fifth of a small mind.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(Rust, packed(2))]
pub struct Entry {
    pub goal: GoalId,
    pub origin: Origin,
    pub posted: bool,
    /// Its trigger held when last looked at.
    pub tripped: bool,
    /// It would be active but for a more urgent goal that it conflicts with.
    pub overruled: bool,
    /// It is looked at in every thought, since it rests on something that changes unannounced.
    pub restless: bool,
    /// When its conditions are next evaluated.
    pub due: Time,
    /// A filter of the keys that they read of the actor itself. What they read of others is watched.
    pub own_reads: u64,
}

impl Entry {
    pub fn new(goal: GoalId, origin: Origin) -> Self {
        Self {
            goal,
            origin,
            posted: false,
            tripped: false,
            overruled: false,
            restless: false,
            due: Time(0),
            own_reads: 0,
        }
    }
}

/// What starts afresh each time that a goal becomes active.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct GoalState {
    pub active: bool,
    /// A `do` goal has been done, or any goal dropped, since it became active.
    pub fulfilled: bool,
    /// It has no way forward, and does not compete until that may have changed.
    pub blocked: bool,
    /// A specialist is seeing to it.
    pub passed: bool,
    /// It has become active or unblocked since the goals were last weighed.
    pub fresh: bool,
    /// It has got somewhere since it became active.
    pub progressed: bool,
    /// Which opening of its `during` it is active in, modulo 256.
    pub opening: u8,
    /// How often its work has been cut short by another goal since it last got somewhere.
    pub upsets: u8,
}

impl GoalState {
    #[inline]
    pub fn is_wanted(self) -> bool {
        self.active && !self.fulfilled
    }

    #[inline]
    pub fn competes(self) -> bool {
        self.is_wanted() && !self.blocked && !self.passed
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Watcher {
    /// A sub-goal, a wait or a maintained condition of what is under way.
    Frame,
    Condition(GoalIndex),
    /// It stood in a goal's way.
    Obstacle(GoalIndex),
}

/// A fact whose change calls for a thought.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Watch {
    pub fact: Fact,
    pub by: Watcher,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Goals {
    pub actor: ThingId,
    pub persona: PersonaId,
    pub entries: Vec<Entry>,
    /// In step with `entries`.
    pub states: SmallVec<[GoalState; 8]>,
    pub roles: ThinVec<Held>,
    pub troubles: ThinVec<Trouble>,
    pub setbacks: ThinVec<Setback>,
    /// Sorted.
    pub watches: ThinVec<Watch>,
    /// When time alone next calls for a thought.
    pub review_at: Time,
    /// A filter of the actor's own keys that have changed since the last review.
    pub touched: u64,
    /// Some entry is restless.
    pub restless: bool,
}

/// Whether a goal is active, which opening of its window this is, and whether it is inactive for having its `want`.
#[derive(Clone, Copy, Default)]
pub struct Standing {
    pub active: bool,
    opening: u8,
    pub satisfied: bool,
}

impl Standing {
    /// Lowers `due` to when time alone may change it.
    #[inline]
    fn of(desk: &Desk, goal: &Goal, due: &mut Time) -> Self {
        let mut standing = Self { active: true, opening: 0, satisfied: false };
        if let Some(window) = goal.during {
            let phase = window.phase(desk.rules().clock(desk.now()));
            *due = (*due).min(desk.now() + phase.changes_in);
            (standing.active, standing.opening) = (phase.open, phase.opening as u8);
        }
        let with = Bindings::new(desk.actor(), ThingId::NONE);
        standing.active = standing.active && clauses::when_holds(&desk.beliefs, goal, &with, due);
        standing.satisfied =
            standing.active && goal.want().is_some_and(|want| want.forecast(&desk.beliefs, &with, due));
        standing.active &= !standing.satisfied;
        standing
    }
}

/// A goal's own priority, whoever holds it.
#[inline]
pub fn priority(desk: &Desk, goal: GoalId) -> f64 {
    as_priority(match &desk.rules().goal(goal).priority {
        Expr::Constant(priority) => *priority,
        expr => {
            let _lap = desk.beliefs.lap(Account::Goal(goal));
            expr.value(&desk.beliefs, &Bindings::new(desk.actor(), ThingId::NONE))
        }
    })
}

/// What is negative or missing counts as 0.
#[inline]
pub(super) fn as_priority(value: f64) -> f64 {
    if value > 0.0 { value } else { 0.0 }
}

impl Goals {
    pub fn new(rules: &Rulebook, actor: ThingId, persona: PersonaId) -> Self {
        let entries: Vec<Entry> =
            rules.persona(persona).goals.iter().map(|&goal| Entry::new(goal, Origin::Own)).collect();
        let (states, (roles, troubles, setbacks, watches)) =
            (SmallVec::from_elem(GoalState::default(), entries.len()), Default::default());
        Self {
            actor,
            persona,
            entries,
            states,
            roles,
            troubles,
            setbacks,
            watches,
            review_at: Time(0),
            touched: 0,
            restless: false,
        }
    }

    #[inline]
    pub fn id(&self, index: GoalIndex) -> GoalId {
        self.entries[usize::from(index)].goal
    }

    #[inline]
    pub fn origin(&self, index: GoalIndex) -> Origin {
        self.entries[usize::from(index)].origin
    }

    #[inline]
    pub fn state(&self, index: GoalIndex) -> GoalState {
        self.states[usize::from(index)]
    }

    pub fn indices(&self) -> impl Iterator<Item = GoalIndex> + use<> {
        0..self.entries.len() as GoalIndex
    }

    /// Whether the actor has a goal at present, active or not.
    pub fn has(&self, index: GoalIndex) -> bool {
        match self.origin(index) {
            Origin::Own => true,
            Origin::Posted => self.entries[usize::from(index)].posted,
            Origin::Role(role) => self.held(role).is_some_and(Held::brings_goals),
        }
    }

    /// A role's goals are as urgent as the goal that passed the actor to it, times their own priority.
    #[inline]
    pub fn priority(&self, desk: &Desk, index: GoalIndex) -> f64 {
        let own = priority(desk, self.id(index));
        if let Origin::Role(role) = self.origin(index) { own * self.urgency_of(desk, role) } else { own }
    }

    #[inline]
    pub fn review_by(&mut self, time: Time) {
        self.review_at = self.review_at.min(time);
    }

    pub fn active(&self) -> impl Iterator<Item = GoalId> {
        self.states.iter().zip(&self.entries).filter(|(state, _)| state.is_wanted()).map(|(_, entry)| entry.goal)
    }

    #[inline]
    pub fn any_fresh(&self) -> bool {
        self.states.iter().any(|state| state.fresh)
    }

    /// Has one goal looked at again, now.
    pub(super) fn stir(&mut self, index: GoalIndex, now: Time) {
        self.entries[usize::from(index)].due = now;
        self.review_by(now);
    }

    /// For when beliefs have changed wholesale.
    pub fn stir_all(&mut self, now: Time) {
        self.indices().for_each(|index| self.stir(index, now));
    }

    /// The entry for a goal from this origin, which is added if there is none and there is room.
    pub(super) fn enter(&mut self, goal: GoalId, origin: Origin) -> Option<GoalIndex> {
        let found = self.indices().find(|&index| (self.id(index), self.origin(index)) == (goal, origin));
        if found.is_none() && self.entries.len() < usize::from(GoalIndex::MAX) {
            with_room!(self.entries).push(Entry::new(goal, origin));
            with_room!(self.states).push(GoalState::default());
            return self.indices().last();
        }
        found
    }

    /// Makes these the actor's own goals, in place of those that were.
    pub fn change_persona(&mut self, rules: &Rulebook, persona: PersonaId, now: Time) {
        let own = &rules.persona(persona).goals;
        for entry in self.entries.iter_mut().filter(|entry| !matches!(entry.origin, Origin::Role(_))) {
            entry.posted &= entry.origin == Origin::Posted || own.contains(&entry.goal);
            entry.origin = if own.contains(&entry.goal) { Origin::Own } else { Origin::Posted };
        }
        own.iter().for_each(|&goal| _ = self.enter(goal, Origin::Own));
        self.persona = persona;
        self.stir_all(now);
    }

    /// Carries out the effect `post`, or else `drop`.
    pub fn order(&mut self, goal: GoalId, posts: bool, now: Time) {
        if posts { self.post(goal, now) } else { self.drop(goal, now) }
    }

    /// Gives the actor a goal until it has been seen to. One that it has anyway is taken up again if done or dropped.
    pub(super) fn post(&mut self, goal: GoalId, now: Time) {
        let had = self.indices().find(|&index| self.id(index) == goal && self.has(index));
        let Some(index) = had.or_else(|| self.enter(goal, Origin::Posted)) else { return };
        let state = &mut self.states[usize::from(index)];
        state.fresh |= std::mem::take(&mut state.fulfilled);
        self.entries[usize::from(index)].posted = true;
        self.stir(index, now);
    }

    /// Gives up a goal until it is next posted or becomes active.
    pub(super) fn drop(&mut self, goal: GoalId, now: Time) {
        for index in self.indices() {
            if self.id(index) == goal {
                self.entries[usize::from(index)].posted = false;
                self.states[usize::from(index)].fulfilled = self.state(index).active;
                self.troubles.retain(|trouble| trouble.goal != index);
                self.states[usize::from(index)].blocked = false;
                self.end_role_for(index, now);
                self.stir(index, now);
            }
        }
    }

    /// A way to a goal has come to its end. That is all that a `do` goal asks, or a posted one without a `want`.
    pub(super) fn conclude(&mut self, desk: &Desk, index: GoalIndex) {
        let goal = desk.rules().goal(self.id(index));
        if goal.want().is_none() && self.is_occasional(goal, index) {
            self.entries[usize::from(index)].posted = false;
            self.lapse(index, goal, desk.now());
            self.stir(index, desk.now());
        } else if goal.want().is_none() && goal.own_step.is_some() {
            self.states[usize::from(index)].fulfilled = true;
            if !goal.conflicts.is_empty() {
                self.review_by(desk.now());
            }
        }
    }

    fn is_occasional(&self, goal: &Goal, index: GoalIndex) -> bool {
        goal.trigger.is_some() || self.origin(index) == Origin::Posted
    }

    /// Brings every goal's state up to the present.
    pub(crate) fn review(&mut self, desk: &mut Desk) {
        let now = desk.now();
        if now < self.review_at && !self.restless {
            return;
        }
        let (touched, mut contested) = (std::mem::take(&mut self.touched), SmallVec::<[_; 4]>::new());
        (self.review_at, self.restless) = (Time::NEVER, false);
        self.watches.retain(|watch| watch.by != Watcher::Frame);
        let is_due = |entry: &Entry| (entry.due <= now) | entry.restless | (entry.own_reads & touched != 0);
        let mut next = 0;
        while let Some(ahead) = self.entries[next..].iter().position(is_due) {
            let index = (next + ahead) as GoalIndex;
            let (goal, standing) = (desk.rules().goal(self.id(index)), self.assess(desk, index));
            if goal.conflicts.is_empty() {
                self.settle(desk, index, standing)
            } else {
                contested.push((index, standing))
            }
            next += ahead + 1;
        }
        self.review_at = self.entries.iter().fold(self.review_at, |earliest, entry| earliest.min(entry.due));
        if !contested.is_empty() {
            self.settle_conflicts(desk, &mut contested);
        }
        for position in 0..self.troubles.len() {
            let Trouble { goal, retry_at, .. } = self.troubles[position];
            match self.state(goal).blocked {
                true if retry_at <= now => self.unblock(goal),
                true => self.review_by(retry_at),
                false => {}
            }
        }
        self.setbacks.retain(|setback| now - setback.until < Duration::DAY);
    }

    /// The most urgent first, and of equals, the one that is active already. A goal that is overruled overrules nothing,
    /// and one that is done or dropped takes no part.
    fn settle_conflicts(&mut self, desk: &mut Desk, contested: &mut [(GoalIndex, Standing)]) {
        let urgency = |index, standing: Standing| if standing.active { self.priority(desk, index) } else { 0.0 };
        contested.sort_by(|&(a, of_a), &(b, of_b)| {
            urgency(b, of_b).total_cmp(&urgency(a, of_a)).then(self.state(b).active.cmp(&self.state(a).active))
        });
        let mut prevailing = SmallVec::<[GoalId; 4]>::new();
        for &mut (index, standing) in contested {
            let (id, state) = (self.id(index), self.state(index));
            let contends = standing.active && !(state.fulfilled && state.opening == standing.opening);
            let overruled = contends && desk.rules().goal(id).conflicts.iter().any(|rival| prevailing.contains(rival));
            prevailing.extend((contends && !overruled).then_some(id));
            self.entries[usize::from(index)].overruled = overruled;
            self.settle(desk, index, Standing { active: standing.active && !overruled, ..standing });
        }
    }

    /// Evaluates one goal's conditions, and records what they rest on.
    fn assess(&mut self, desk: &Desk, index: GoalIndex) -> Standing {
        let _lap = desk.beliefs.lap(Account::Goal(self.id(index)));
        let (goal, mark) = (desk.rules().goal(self.id(index)), desk.beliefs.mark());
        let mut entry = Entry { due: Time::NEVER, own_reads: 0, restless: false, ..self.entries[usize::from(index)] };
        let mut standing = Standing::default();
        if self.has(index) {
            let with = Bindings::new(desk.actor(), ThingId::NONE);
            let tripped =
                goal.trigger.as_ref().is_some_and(|trigger| trigger.forecast(&desk.beliefs, &with, &mut entry.due));
            let fires = !std::mem::replace(&mut entry.tripped, tripped) && tripped;
            if fires || entry.posted || !self.is_occasional(goal, index) {
                standing = Standing::of(desk, goal, &mut entry.due);
            }
            // A posted goal waits for its `when` and `during`, and is over once they have come and gone.
            let is_over = standing.satisfied || self.state(index).active && !standing.active;
            entry.posted = entry.posted && !is_over || fires && standing.active;
            entry.restless = goal.restless;
        } else {
            (entry.posted, entry.tripped) = (false, false);
        }
        self.watches.retain(|watch| watch.by != Watcher::Condition(index));
        self.watch(desk, mark, Watcher::Condition(index));
        for fact in &desk.beliefs.trace.borrow().reads[mark..] {
            if fact.thing() == self.actor {
                entry.own_reads |= fact.key().filter_bit();
            } else {
                // People are not noted in passing.
                entry.restless |= desk.beliefs.view.is_actor(fact.thing());
            }
        }
        self.restless |= entry.restless;
        self.entries[usize::from(index)] = entry;
        standing
    }

    fn settle(&mut self, desk: &mut Desk, index: GoalIndex, Standing { active, opening, satisfied }: Standing) {
        let (id, was, now) = (self.id(index), self.state(index), desk.now());
        let renewed = active && was.active && opening != was.opening;
        if was.active && (renewed || !active) {
            self.lapse(index, desk.rules().goal(id), now);
        }
        if satisfied {
            self.troubles.retain(|trouble| trouble.goal != index);
        }
        if active && (renewed || !was.active) {
            desk.happenings.push(Happening::Learned(Learned::NewGoal(id)));
            self.states[usize::from(index)] = GoalState { active, fresh: true, opening, ..GoalState::default() };
            self.troubles
                .iter_mut()
                .filter(|trouble| trouble.goal == index)
                .for_each(|trouble| trouble.counted_to = now);
        }
    }

    /// Evaluates a sub-goal's conditions, and sees to a thought when they may change.
    #[inline]
    pub(crate) fn standing(&mut self, desk: &Desk, goal: &Goal) -> Standing {
        let mark = desk.beliefs.mark();
        let standing = Standing::of(desk, goal, &mut self.review_at);
        self.watch(desk, mark, Watcher::Frame);
        standing
    }

    pub(super) fn lapse(&mut self, index: GoalIndex, goal: &Goal, now: Time) {
        self.end_role_for(index, now);
        let was = std::mem::take(&mut self.states[usize::from(index)]);
        self.watches.retain(|watch| watch.by != Watcher::Obstacle(index));
        self.troubles.retain(|trouble| trouble.goal != index || !trouble.idle);
        if let Some(trouble) = self.troubles.iter_mut().find(|trouble| trouble.goal == index) {
            trouble.count_to(now);
            trouble.barren_windows =
                trouble.barren_windows.saturating_add(u8::from(goal.during.is_some() && !was.progressed));
            (trouble.retries, trouble.checks) = (0, 0);
        }
    }

    /// Watches all that has been read since `mark`. Any change to the actor itself wakes it anyway, except its own walking.
    #[inline]
    pub(super) fn watch(&mut self, desk: &Desk, mark: usize, by: Watcher) {
        let (trace, actor) = (&mut *desk.beliefs.trace.borrow_mut(), self.actor);
        let is_watched =
            |fact: &&Fact| fact.thing() != actor || fact.key() == Key::Place || matches!(by, Watcher::Obstacle(_));
        let facts = trace.reads[mark..].iter().filter(is_watched);
        if trace.reads.len() - mark > WATCHES_ONE_BY_ONE_MAX {
            let mut new: Vec<Fact> = facts.copied().collect();
            new.sort_unstable();
            new.dedup();
            self.watches.extend(new.iter().map(|&fact| Watch { fact, by }));
            self.watches.sort();
            self.watches.dedup();
            return trace.watched.append(&mut new);
        }
        for &fact in facts {
            if let Err(gap) = self.watches.binary_search(&Watch { fact, by }) {
                with_room!(self.watches).insert(gap, Watch { fact, by });
                trace.watched.push(fact);
            }
        }
    }

    #[inline]
    pub fn watches_on(&self, fact: Fact) -> &[Watch] {
        let rest = &self.watches[self.watches.partition_point(|watch| watch.fact < fact)..];
        &rest[..rest.iter().take_while(|watch| watch.fact == fact).count()]
    }

    #[inline]
    fn watchers_of(&self, fact: Fact) -> SmallVec<[Watcher; 4]> {
        self.watches_on(fact).iter().map(|watch| watch.by).short()
    }

    /// Takes note of a belief that a thought has itself put right, for the next review.
    pub(crate) fn note(&mut self, fact: Fact, now: Time) {
        for by in self.watchers_of(fact) {
            if let Watcher::Condition(goal) = by {
                self.entries[usize::from(goal)].due = now;
            }
        }
    }

    /// Takes note of a change that the actor perceives, and has the goals reviewed if it bears on them.
    /// True if it does.
    #[inline]
    pub fn notice(&mut self, fact: Fact, now: Time) -> bool {
        if fact.thing() == self.actor {
            self.touched |= fact.key().filter_bit();
        }
        !self.watches.is_empty() && self.tell_watchers(fact, now)
    }

    fn tell_watchers(&mut self, fact: Fact, now: Time) -> bool {
        let mut matters = false;
        for &by in &self.watchers_of(fact) {
            matters |= !matches!(by, Watcher::Obstacle(goal) if !self.state(goal).blocked);
            match by {
                Watcher::Frame => {}
                Watcher::Condition(goal) => self.stir(goal, now),
                Watcher::Obstacle(goal) => {
                    // Not at once, or two actors could undo each other's work for ever within one instant.
                    for setback in self.setbacks.iter_mut().filter(|setback| setback.under == goal) {
                        setback.until = setback.until.min(now + Duration::SECOND);
                    }
                    self.unblock(goal);
                }
            }
        }
        if matters {
            self.review_by(now);
        }
        matters
    }

    fn unblock(&mut self, goal: GoalIndex) {
        let state = &mut self.states[usize::from(goal)];
        state.fresh |= std::mem::take(&mut state.blocked);
        self.watches.retain(|watch| watch.by != Watcher::Obstacle(goal));
    }
}
