//! Telling work that gets somewhere from work that goes round in circles.
//!
//! Once a goal has been cut short or undone, its actor keeps an *effort*: the ground that its work has covered. Only what
//! goes beyond that is *headway*. Without any, the actor comes to *shun* the thing that it keeps going for, and so tries
//! another, or has no way for a while.

use loci_rules::{Bindings, Change, Duration, Expr, Fact, Facts, Key, Lasting, Reason, Rulebook, Short, ThingId, Time};
use smallvec::SmallVec;
use thin_vec::ThinVec;

use super::blockages::retry_delay;
use super::review::Activation;
use super::{GoalIndex, Goals, Watch, Watcher};
use crate::planner::{Act, Look, Op, Want};
use crate::thought::ThinkContext;

/// How often a goal may be cut short, or undone, with no headway in between.
pub const FRUITLESS_MAX: u8 = 8;
/// The oldest marks are forgotten beyond this many, which errs toward seeing headway.
const MARKS_MAX: usize = 32;
/// How long a thing is shunned that cannot be reached within a goal's hours: at first, and at most.
const STAYS_AWAY: [Duration; 2] = [Duration(2 * Duration::DAY.0), Duration(16 * Duration::DAY.0)];

/// The range of values that a goal's work has given a fact. For a place, only that it has been changed counts.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Mark {
    pub fact: Fact,
    pub least: f64,
    pub most: f64,
}

/// A thing that is left alone for a while. If it is the actor itself, so is the whole goal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shun {
    pub thing: ThingId,
    pub until: Time,
    pub times: u8,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Effort {
    pub goal: GoalIndex,
    /// The latest last.
    pub marks: ThinVec<Mark>,
    /// What the actor was last going for when it was cut short, and the shortest way that it has had left.
    pub nearest: Option<(ThingId, u64)>,
    /// How often its aim has been undone by work for an aim that had been undone as often, with no headway on either
    /// side. A chain of supply ends in something new, so only a circle runs this up.
    pub undone: u8,
    /// That count for the goal whose work has just touched the aim.
    pub blamed: Option<u8>,
    /// How far the aim was from holding when last looked at.
    pub shortfall: f64,
    pub shuns: ThinVec<Shun>,
    pub circling_since: Option<Time>,
    /// When it was last cut short or undone. It is forgotten a day later.
    pub upset_at: Time,
}

enum Gain {
    None,
    /// A drifting prop has been put back. That makes up for interruptions, but not for being undone.
    KeptUp,
    NewGround,
}

impl Effort {
    /// True if that is new ground.
    fn cover(&mut self, fact: Fact, value: f64) -> bool {
        let old = self.marks.iter().position(|mark| mark.fact == fact).map(|old| self.marks.remove(old));
        let Mark { least, most, .. } = old.unwrap_or(Mark { fact, least: value, most: value });
        if self.marks.len() >= MARKS_MAX {
            self.marks.remove(0);
        }
        self.marks.with_room().push(Mark { fact, least: least.min(value), most: most.max(value) });
        old.is_none() || value < least || value > most
    }

    /// What changes that have just been made come to. `minds` tells the actor's own keys that the goal is about.
    fn gain_by(&mut self, changes: &[Change], facts: &impl Facts, actor: ThingId, minds: u64) -> Gain {
        let (mut gains, mut keeps_up) = (false, false);
        for change in changes {
            gains |= match *change {
                Change::Goods { amount: 0, .. } => false,
                // What an actor makes in its own hands may only be poured out again.
                Change::Goods { from, to, .. } if to.is_none() || from.is_none() && to != actor => true,
                Change::Goods { good, from, to, .. } => {
                    [from, to].into_iter().filter_map(ThingId::some).fold(false, |new, holder| {
                        self.cover(Fact::new(holder, Key::Stock(good)), facts.stock(holder, good).unwrap_or(0) as f64)
                            | new
                    })
                }
                // Keeping up with drift is work too, and growing tired is not.
                Change::Set { owner, prop, .. } if facts.prop(owner, prop).drift.moves() => {
                    let is_work = owner != actor || minds & Key::Prop(prop).filter_bit() != 0;
                    keeps_up |= is_work;
                    let fact = Fact::new(owner, Key::Prop(prop));
                    is_work && (self.undone == 0 || self.cover(fact, facts.prop(owner, prop).value))
                }
                Change::Set { owner, prop, .. } => {
                    self.cover(Fact::new(owner, Key::Prop(prop)), facts.prop(owner, prop).value)
                }
                Change::Move { thing, .. } => self.cover(Fact::new(thing, Key::Place), 0.0),
                Change::Add { .. } | Change::Remove { .. } | Change::Become { .. } | Change::Bequeath { .. } => true,
                Change::Spawn(_) | Change::Tie { .. } => true,
                Change::Goal { .. } | Change::Talk { .. } | Change::Emit(_) | Change::Emitted { .. } => false,
            };
        }
        match (gains, keeps_up) {
            (true, _) => Gain::NewGround,
            (false, true) => Gain::KeptUp,
            (false, false) => Gain::None,
        }
    }

    /// Notes an upset with this way `left` to an aim. Returns the shortest that it had left before.
    fn come_within(&mut self, aim: ThingId, left: u64, now: Time) -> Option<u64> {
        let before = self.nearest.filter(|&(thing, _)| thing == aim).map(|(_, length)| length);
        (self.nearest, self.upset_at) = (Some((aim, before.map_or(left, |before| before.min(left)))), now);
        before
    }

    /// The world has moved on by itself, so the same work is new again.
    fn start_afresh(&mut self) {
        self.marks = ThinVec::new();
        (self.nearest, self.undone, self.blamed, self.circling_since) = (None, 0, None, None);
    }

    pub fn shunned(&self, now: Time) -> impl Iterator<Item = &Shun> {
        self.shuns.iter().filter(move |shun| shun.until > now)
    }
}

/// How far a condition is from having a value: 0 if it has, and the more the further.
fn shortfall(expr: &Expr, value: bool, facts: &impl Facts, with: &Bindings) -> f64 {
    let of = |part| shortfall(part, value, facts, with);
    match (expr, value) {
        (Expr::Not(inner), _) => shortfall(inner, !value, facts, with),
        (Expr::All(parts), true) | (Expr::Any(parts), false) => parts.iter().map(of).sum(),
        (Expr::All(parts) | Expr::Any(parts), _) => parts.iter().map(of).fold(f64::INFINITY, f64::min),
        _ => Want::Stated { expr, with: *with, value }
            .gap(facts)
            .map_or(0.0, |gap| if gap.is_finite() { 1.0 + gap } else { 1.0 }),
    }
}

impl Goals {
    #[inline]
    pub fn effort(&self, goal: GoalIndex) -> Option<&Effort> {
        self.efforts.iter().find(|effort| effort.goal == goal)
    }

    /// The goal's effort, which is begun if it has none.
    pub fn strive(&mut self, goal: GoalIndex, now: Time) -> &mut Effort {
        let position = self.efforts.iter().position(|effort| effort.goal == goal).unwrap_or_else(|| {
            let state = &mut self.entries[usize::from(goal)].state;
            state.set_upsets(0);
            self.efforts.with_room().push(Effort {
                goal,
                marks: ThinVec::new(),
                nearest: None,
                undone: 0,
                blamed: None,
                shortfall: if state.active() { f64::INFINITY } else { 0.0 },
                shuns: ThinVec::new(),
                circling_since: None,
                upset_at: now,
            });
            self.efforts.len() - 1
        });
        &mut self.efforts[position]
    }

    pub fn make_headway(&mut self, goal: GoalIndex) {
        let was_upset = self.state(goal).upsets() >= FRUITLESS_MAX;
        self.state_mut(goal).set_upsets(0);
        let effort = self.efforts.iter_mut().find(|effort| effort.goal == goal && effort.undone < FRUITLESS_MAX);
        if effort.is_some_and(|effort| effort.circling_since.take().is_some() || was_upset) {
            self.forget_blockage(goal);
        }
    }

    /// After a round. False if that is only once more round a circle.
    pub fn close_effort(&mut self, goal: GoalIndex) -> bool {
        let Some(position) = self.efforts.iter().position(|effort| effort.goal == goal) else { return true };
        let effort = &mut self.efforts[position];
        if effort.undone >= FRUITLESS_MAX {
            return false;
        }
        (effort.nearest, effort.circling_since) = (None, None);
        // One that has never had an aim to look at cannot be undone, and has nothing else to remember.
        if effort.shuns.is_empty() && effort.shortfall.is_infinite() && effort.undone == 0 && effort.blamed.is_none() {
            self.efforts.remove(position);
        }
        true
    }

    /// Tells the goals that rest on a fact that an interaction has changed it, with what [`Goals::note_work`] returned.
    /// `own` is the goal that it was for, if this actor did it.
    pub fn hear_of_work(
        &mut self,
        rules: &Rulebook,
        fact: Fact,
        undone: Option<u8>,
        own: Option<GoalIndex>,
        now: Time,
    ) {
        if undone.is_none() && self.efforts.is_empty() {
            return;
        }
        for goal in self.resting_on(fact).into_iter().filter(|&goal| Some(goal) != own) {
            if !undone.map_or(self.effort(goal).is_some(), |_| rules.goal(self.id(goal)).aim().is_some()) {
                continue;
            }
            let effort = self.strive(goal, now);
            effort.blamed = undone;
            if undone.is_none() {
                effort.start_afresh();
                self.make_headway(goal);
            }
        }
    }

    pub fn rests_on(&self, goal: GoalIndex, fact: Fact) -> bool {
        self.resting_on(fact).contains(&goal)
    }

    /// The goals whose conditions have read a fact, in order.
    fn resting_on(&self, fact: Fact) -> SmallVec<[GoalIndex; 8]> {
        if fact.thing() == self.actor && fact.key() != Key::Place {
            let bit = fact.key().filter_bit();
            return self.indices().filter(|&goal| self.entries[usize::from(goal)].own_reads & bit != 0).short();
        }
        let goal = |watch: &Watch| if let Watcher::Condition(goal) = watch.by { Some(goal) } else { None };
        self.watches_on(fact).iter().filter_map(goal).short()
    }

    /// Sees whether an aim that has just been looked at has been undone.
    pub fn take_stock(&mut self, cx: &ThinkContext, goal: GoalIndex, activation: Activation, was_active: bool) {
        let (rule, now) = (cx.rules().goal(self.id(goal)), cx.now());
        let effort = self.efforts.iter_mut().find(|effort| effort.goal == goal);
        let Some((effort, (aim, value))) = effort.zip(rule.aim()) else { return };
        let left = match activation.active {
            true => shortfall(&aim.expr, value, &cx.beliefs, &Bindings::new(self.actor, ThingId::NONE)),
            false if activation.satisfied || rule.mends => 0.0,
            false => f64::INFINITY,
        };
        let is_worse = std::mem::replace(&mut effort.shortfall, left) < left && activation.active;
        match effort.blamed.take().filter(|_| is_worse) {
            Some(_) if effort.shunned(now).next().is_some() && effort.undone >= FRUITLESS_MAX => {}
            Some(others) => {
                (effort.undone, effort.upset_at) = (effort.undone.min(others).saturating_add(1), now);
                if effort.undone >= FRUITLESS_MAX {
                    self.shun(cx, goal, self.last_source(goal), Reason::Undone);
                }
            }
            None if is_worse && !was_active => effort.start_afresh(),
            None => {}
        }
    }

    /// What the actor last took from or moved for a goal, if the goal left it a choice. Otherwise the actor itself.
    fn last_source(&self, goal: GoalIndex) -> ThingId {
        let facts = self.effort(goal).into_iter().flat_map(|effort| &effort.marks).map(|mark| mark.fact);
        let mut chosen = facts.filter(|&fact| fact.thing() != self.actor && !self.rests_on(goal, fact));
        chosen.next_back().map_or(self.actor, Fact::thing)
    }

    /// Leaves a thing alone for a while, and for longer each time. All the time spent in the circle counts toward a stall.
    pub fn shun(&mut self, cx: &ThinkContext, goal: GoalIndex, thing: ThingId, reason: Reason) {
        let (now, effort) = (cx.now(), self.strive(goal, cx.now()));
        let earlier = effort.shuns.iter().position(|shun| shun.thing == thing).map(|old| effort.shuns.remove(old));
        let times = earlier.map_or(0, |earlier| earlier.times.saturating_add(1));
        effort.shuns.push(Shun { thing, until: now + retry_delay(times), times });
        let circling_for = now - *effort.circling_since.get_or_insert(now);
        let blockage = self.blockage(cx, goal, Some(reason));
        blockage.stuck_for = blockage.stuck_for.max(circling_for);
    }

    /// Whether a goal has been found to go round in circles since work on it began.
    #[inline]
    pub fn has_given_up(&self, goal: GoalIndex, began: Time) -> bool {
        self.effort(goal).is_some_and(|effort| effort.undone >= FRUITLESS_MAX && effort.upset_at > began)
    }

    /// Tells the planner which goal it is working for, if any: what that shuns, and which stores it is not to rob.
    #[inline(always)]
    pub fn plan_for(&self, cx: &mut ThinkContext, goal: Option<GoalIndex>) {
        cx.arena.shunned.clear();
        cx.arena.stocking.clear();
        if let Some(goal) = goal.filter(|&goal| {
            self.efforts.iter().any(|effort| effort.goal == goal) || cx.rules().goal(self.id(goal)).want().is_some()
        }) {
            self.brief_planner(cx, goal);
        }
    }

    #[inline(never)]
    fn brief_planner(&self, cx: &mut ThinkContext, goal: GoalIndex) {
        let rules = cx.rules();
        let stocks = |&goal: &GoalIndex| Want::for_a_store(rules.goal(self.id(goal)), self.actor).is_some();
        if let Some(own) = Some(goal).filter(stocks) {
            let others = self.indices().filter(|&other| other != own && self.has(other)).filter(stocks);
            cx.arena.stocking.extend([own].into_iter().chain(others).map(|goal| self.id(goal)));
        }
        if let Some(effort) = self.effort(goal) {
            let now = cx.now();
            cx.arena.shunned.extend(effort.shunned(now).map(|shun| shun.thing));
        }
    }

    /// A goal's hours have ended with the actor this far from its `aim`. If it has once been as near, it stays away for days.
    pub fn note_lateness(&mut self, cx: &ThinkContext, goal: GoalIndex, aim: ThingId, left: u64) {
        let effort = self.strive(goal, cx.now());
        if effort.come_within(aim, left, cx.now()).is_some_and(|before| before <= left) {
            self.shun(cx, goal, aim, Reason::TooLate(aim));
            if let Some(shun) = self.strive(goal, cx.now()).shuns.last_mut() {
                shun.until = cx.now() + STAYS_AWAY[0].doubled(shun.times, STAYS_AWAY[1]);
            }
        }
    }

    pub fn forget_old_efforts(&mut self, rules: &Rulebook, now: Time) {
        self.efforts.retain_mut(|effort| {
            // A goal that has hours may not get its next try within a day.
            let has_hours =
                effort.nearest.is_some() && rules.goal(self.entries[usize::from(effort.goal)].goal).during.is_some();
            let kept_for = if has_hours { STAYS_AWAY[0] + Duration::DAY } else { Duration::DAY };
            effort.shuns.retain(|shun| now - shun.until < kept_for);
            now - effort.upset_at < kept_for || has_hours && !effort.shuns.is_empty()
        });
        if self.efforts.capacity() > self.efforts.len() {
            self.efforts.refit(0);
        }
    }

    pub fn minds_where_it_is(&self, goal: GoalIndex) -> bool {
        self.rests_on(goal, Fact::new(self.actor, Key::Place))
    }

    /// Counts one upset on the way to `aim`, unless the actor has got further than before. True if that is one too many,
    /// which for a thing that it has shunned lately is the first.
    pub fn is_fruitless(&mut self, cx: &ThinkContext, goal: GoalIndex, aim: ThingId, rest: &[Op]) -> bool {
        let (view, effort) = (cx.beliefs.view, self.strive(goal, cx.now()));
        let end = rest.iter().map_while(|op| op.end(view.here.settlement)).last();
        let left = end.map_or(0, |end| view.world.atlas.length(view.here, end).unwrap_or(u64::MAX));
        let has_explored = matches!(rest.last(), Some(Op { act: Act::Look(Look::Around), .. }))
            && cx.beliefs.memory.searched.iter().any(|&(_, time)| time > effort.upset_at);
        let before = effort.come_within(aim, left, view.now);
        if has_explored || before.is_some_and(|before| left < before) {
            self.make_headway(goal);
            return false;
        }
        let was_shunned = effort.shuns.iter().any(|shun| shun.thing == aim);
        let upsets = self.state(goal).upsets().saturating_add(1);
        self.state_mut(goal).set_upsets(upsets);
        was_shunned || upsets >= FRUITLESS_MAX
    }

    /// Takes note of an interaction that has just been done for a goal. If that has an aim, it returns how often that has
    /// been undone, which is for the [`Goals::hear_of_work`] of others whom it concerns.
    #[inline]
    pub fn note_work(
        &mut self,
        goal: GoalIndex,
        target: ThingId,
        changes: &[Change],
        facts: &impl Facts,
    ) -> Option<u8> {
        let (actor, minds, mut undone) = (self.actor, self.entries[usize::from(goal)].own_reads, 0);
        if let Some(effort) = self.efforts.iter_mut().find(|effort| effort.goal == goal) {
            let gain = effort.gain_by(changes, facts, actor, minds);
            if let Gain::NewGround = gain {
                effort.undone = 0;
                effort.shuns.retain(|shun| shun.thing != target);
            }
            undone = effort.undone;
            if let Gain::NewGround | Gain::KeptUp = gain {
                effort.nearest = None;
                self.make_headway(goal);
            }
        }
        facts.rules().goal(self.id(goal)).aim().map(|_| undone)
    }
}
