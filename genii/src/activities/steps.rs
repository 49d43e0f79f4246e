//! Taking one step of a frame. Every wait has an end.

use loci_rules::expr::Slot;
use loci_rules::{
    Bindings, Condition, Dice, DurationRange, Expr, Fact, Facts, Forecast, Geography, GoalId, Key, Location, Place,
    Reach, Reason, RoleId, Step, Test, ThingId, Time,
};
use smallvec::SmallVec;

use super::choice::{CandidatePlans, Search};
use super::frame::{Frame, Signal};
use super::{CLEAN_UP_MAX, DEPTH_MAX, STUMBLES_MAX};
use crate::beliefs::census;
use crate::goals::{Goals, Means, Watcher, priority};
use crate::planner::Draft;
use crate::thought::{Request, ThinkContext};

/// What comes of a step.
pub enum Move {
    Plan(Draft),
    /// Into the first of the stepper's `ways`.
    Descend,
    Wait,
    /// The frame has moved on.
    On,
    Fail(Option<Reason>),
}

pub struct Stepper<'s, 'd> {
    pub cx: &'s mut ThinkContext<'d>,
    pub goals: &'s mut Goals,
    pub frame: &'s mut Frame,
    /// How many frames there are.
    pub depth: usize,
    pub instances: u32,
    pub ways: &'s mut CandidatePlans,
}

impl Stepper<'_, '_> {
    pub fn step(mut self) -> Move {
        let (with, now) = (self.frame.bindings(self.cx.actor()), self.cx.now());
        let Some(step) = self.frame.present_step(self.cx.rules()) else { return self.plan(with) };
        match step {
            Step::Do { .. } | Step::Achieve(_) | Step::Look | Step::Go { .. } => return self.plan(with),
            Step::Goal(goal) => return self.descend(&[*goal]),
            Step::Choose(options) => return self.choose(options, &with),
            Step::Wait(span) => return self.wait(*span, false),
            Step::WaitUntil { condition, .. } | Step::Follow { until: Some(condition), .. }
                if has_come(self.cx, self.goals, condition, &with) => {}
            Step::WaitUntil { condition, limit, fails } => {
                let walk = self.frame.wait_ends.is_none().then(|| self.go_where_it_shows(condition, &with)).flatten();
                return walk.map_or_else(|| self.wait(*limit, *fails), Move::Plan);
            }
            Step::Follow { leader, reach, until, limit, .. } => {
                return self.follow(leader, *reach, *limit, until.is_some(), &with);
            }
            Step::Post(goal) => self.goals.post(*goal, now),
            Step::Drop(goal) => self.goals.drop(*goal, now),
            Step::Unless { test, skip } if !self.passes(test, &with) => self.frame.step_on(*skip),
            Step::Unless { .. } => {}
            Step::Skip(steps) => self.frame.step_on(*steps),
            Step::Gather | Step::Meet | Step::Take { .. } if self.frame.signal == Signal::Granted => {}
            Step::Gather => return self.gather(),
            Step::Meet => return self.meet(),
            Step::Take { role, site, .. } => return self.take(*role, site, &with),
            Step::Leave(role) => self.goals.dismiss(*role, now),
        }
        self.on()
    }

    fn on(&mut self) -> Move {
        self.frame.step_on(1);
        Move::On
    }

    fn dice(&self) -> Dice {
        let Frame { luck, instance, round, step, ended, .. } = *self.frame;
        let dice = luck.unwrap_or_else(|| self.cx.dice(instance, round));
        dice.with(u64::from(step) | u64::from(ended.is_some()) << 16)
    }

    fn plan(self, with: Bindings) -> Move {
        let Self { cx, goals, frame, .. } = self;
        let steps = frame.steps(cx.rules());
        // A clean-up looks at the clock before each step.
        let steps = if frame.ended.is_some() { &steps[..usize::from(frame.step)] } else { steps };
        let drafts = match cx.arena.replanned.take() {
            Some(drafts) => drafts,
            None => {
                let mut planner = frame.planner(cx, goals.persona);
                let drafts = planner.round(with[Slot::FOCUS], steps, frame.step, &with);
                if drafts.is_empty() {
                    return Move::Fail(Some(planner.reason()));
                }
                drafts
            }
        };
        match Search::best_of(cx, frame.goal, &with, &drafts) {
            None => Move::Fail(Some(Reason::Forbidden)),
            Some(draft) if draft.is_empty() => {
                frame.step = draft.step + 1;
                Move::On
            }
            Some(draft) => Move::Plan(draft),
        }
    }

    /// Takes up the first of these sub-goals that has a way. Any that is not active, or has nothing to do, is passed over.
    #[inline(never)]
    fn descend(&mut self, options: &[GoalId]) -> Move {
        let mut failure = None;
        for &goal in options {
            if !self.goals.activation(self.cx, self.cx.rules().goal(goal)).active {
                continue;
            }
            if self.depth >= DEPTH_MAX || self.frame.stumbles >= STUMBLES_MAX {
                return Move::Fail(Some(Reason::TooDeep(goal)));
            }
            match Search::below(self.cx, goal, self.instances, self.depth, self.ways).ways(self.cx, self.goals) {
                Ok(()) => return Move::Descend,
                Err(impasse) if matches!(impasse.reason, Some(Reason::NothingToDo(_))) => {}
                Err(impasse) => failure = failure.or(Some(impasse.reason)),
            }
        }
        failure.map_or_else(|| self.on(), Move::Fail)
    }

    /// The advice ranks the sub-goals, and rules out those that it gives 0. A wilful actor goes by their priorities.
    #[inline(never)]
    fn choose(&mut self, options: &[(GoalId, Option<Expr>)], with: &Bindings) -> Move {
        let (cx, dice) = (&*self.cx, self.dice());
        let is_wilful = cx.is_wilful(dice);
        let rank = |(goal, advice): &(GoalId, Option<Expr>)| match advice.as_ref().filter(|_| !is_wilful) {
            Some(advice) => (advice.value(&cx.beliefs, with), *goal),
            None => (priority(cx, *goal).max(f64::MIN_POSITIVE), *goal),
        };
        let mut ranked: SmallVec<[_; 4]> = options.iter().map(rank).filter(|(rank, _)| *rank > 0.0).collect();
        ranked.sort_by_key(|&(_, goal)| dice.with(Dice::named(&cx.rules().goal(goal).name).0).0);
        ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
        self.descend(&ranked.iter().map(|(_, goal)| *goal).collect::<SmallVec<[_; 4]>>())
    }

    fn passes(&self, test: &Test, with: &Bindings) -> bool {
        match test {
            Test::Holds(condition) => condition.holds(&self.cx.beliefs, with),
            Test::Chance(chance) => self.dice().fraction() < chance.value(&self.cx.beliefs, with),
            Test::Ended(outcome) => self.frame.ended == Some(*outcome),
        }
    }

    /// Starts the step's clock if need be. False when the time is up.
    fn has_time(&mut self, span: DurationRange) -> bool {
        let latest = if self.frame.ended.is_some() { self.frame.round_began + CLEAN_UP_MAX } else { Time::NEVER };
        let ends = self.frame.wait_ends.unwrap_or_else(|| latest.min(self.cx.now() + span.roll(self.dice())));
        self.frame.wait_ends = Some(ends);
        (self.cx.now() < ends).then(|| self.goals.review_by(ends)).is_some()
    }

    fn wait(&mut self, span: DurationRange, fails: bool) -> Move {
        match (self.has_time(span), self.frame.means) {
            (true, _) => Move::Wait,
            (_, Means::Activity(id)) if fails => Move::Fail(Some(Reason::WaitExpired(id))),
            _ => self.on(),
        }
    }

    /// The actor first finds its leader by what it believes. From then on it keeps it in sight, and the time runs.
    /// One who holds a role at the leader always knows where in the settlement that is.
    #[inline(never)]
    fn follow(&mut self, leader: &Expr, reach: Reach, limit: DurationRange, fails: bool, with: &Bindings) -> Move {
        let (beliefs, view, mark) = (self.cx.beliefs, self.cx.beliefs.view, self.cx.beliefs.mark());
        let Some(leader) = leader.thing(&beliefs, with).some() else { return Move::Fail(Some(Reason::NowhereToGo)) };
        let moves = view.is_actor(leader) || beliefs.rules().kind(view.kind_of(leader)).moves;
        if moves {
            beliefs.place(leader);
        } else {
            beliefs.trace.borrow_mut().reads.push(census(view.here.settlement));
        }
        self.goals.watch(self.cx, mark, Watcher::Frame);
        // Two who make for each other's tiles would swap them for ever, so passing by counts as catching up.
        let is_beside = |at: Location| view.world.atlas.layout(at.settlement).within_reach(view.here.spot, at.spot, 1);
        let has_caught_up = self.frame.wait_ends.is_some()
            || view.is_actor(leader) && view.around.whereabouts(leader).is_some_and(is_beside);
        // One who has kept up, or has looked for it here in vain, learns which way it went.
        let is_on_its_trail = || has_caught_up || beliefs.location(leader).is_none();
        let trail = view.around.trail(leader).filter(|_| is_on_its_trail());
        let is_its_site = moves && self.goals.roles.iter().any(|held| held.membership.site == leader);
        let whereabouts = view.around.whereabouts(leader).filter(|_| has_caught_up || is_its_site).or(trail);
        let is_over = has_caught_up && !self.has_time(limit);
        if let Some(at) =
            whereabouts.filter(|_| trail.is_some() || is_over && moves && view.perceived(leader).is_none())
        {
            beliefs.trace.borrow_mut().noticed.push((Fact::new(leader, Key::Place), Place::At(at).to_bits()));
        }
        if is_over {
            return self.wait(limit, fails);
        }
        let mut planner = self.frame.planner(self.cx, self.goals.persona);
        let start = planner.start().for_step(self.frame.step);
        let drafts = match whereabouts {
            Some(at) if !view.world.atlas.is_area(leader) => planner.go_after(start, leader, at, reach),
            _ if !has_caught_up || view.world.atlas.is_area(leader) => planner.reach(start, leader, reach),
            _ => return Move::Fail(Some(Reason::Lost(leader))),
        };
        match drafts.first() {
            None => Move::Fail(Some(planner.reason())),
            Some(draft) if draft.is_empty() => self.wait(limit, fails),
            Some(draft) => {
                beliefs.trace.borrow_mut().leader = Some(leader).filter(|_| has_caught_up);
                Move::Plan(*draft)
            }
        }
    }

    /// Plans a walk to the thing that a wait is about, if that is at the site but could not be seen from here.
    /// It goes by the map at both levels of detail, so that both wait in the same place.
    #[inline(never)]
    fn go_where_it_shows(&mut self, condition: &Condition, with: &Bindings) -> Option<Draft> {
        let (beliefs, view) = (self.cx.beliefs, self.cx.beliefs.view);
        let (atlas, layout) = (&view.world.atlas, view.world.atlas.layout(view.here.settlement));
        let site = self.frame.cast[0].some().filter(|&site| atlas.is_area(site)).unwrap_or(atlas.area_at(view.here));
        let hidden_away = |&thing: &ThingId| {
            let shows = |at: Location| {
                atlas.area_at(at) == atlas.area_at(view.here)
                    && layout.floor_at(view.here.spot).sees(view.here.spot, at.spot, view.kind.sight_tiles, |_| true)
            };
            !atlas.is_area(thing)
                && !view.is_actor(thing)
                && beliefs.location(thing).is_some_and(|at| atlas.area_contains(site, at) && !shows(at))
        };
        let levers = condition.expr.levers(&beliefs, with).into_iter();
        let mut to_see =
            levers.filter(|lever| !view.world.rules.kind(view.kind_of(lever.thing())).publishes(lever.key()));
        let thing = to_see.find(|lever| lever.thing() != view.actor).map(|lever| lever.thing()).filter(hidden_away)?;
        let mut planner = self.frame.planner(self.cx, self.goals.persona);
        let start = planner.start().for_step(self.frame.step);
        planner.reach(start, thing, Reach::BESIDE).into_iter().find(|there| !there.open && !there.is_empty())
    }

    /// The answer comes within the instant, or for a cast, when the others have.
    fn ask(&mut self, request: Request) -> Move {
        self.frame.signal = Signal::Asked;
        self.cx.requests.push(request);
        Move::Wait
    }

    fn patience(&self) -> DurationRange {
        let casting = self.frame.activity(self.cx.rules()).and_then(|activity| activity.casting.as_ref());
        casting.map_or_else(DurationRange::default, |casting| DurationRange {
            least: casting.patience,
            most: casting.patience,
        })
    }

    #[inline(never)]
    fn gather(&mut self) -> Move {
        let is_waiting = self.has_time(self.patience());
        match self.frame.company {
            None => self.ask(Request::Gather),
            Some(_) if is_waiting => Move::Wait,
            Some(company) => self.ask(Request::Begin(company)),
        }
    }

    #[inline(never)]
    fn meet(&mut self) -> Move {
        match (self.has_time(self.patience()), self.frame.company, self.frame.means) {
            (true, Some(company), _) if self.frame.signal == Signal::None => self.ask(Request::Meet(company)),
            (true, Some(_), _) => Move::Wait,
            (.., Means::Activity(id)) => Move::Fail(Some(Reason::NoCast(id))),
            _ => self.on(),
        }
    }

    #[inline(never)]
    fn take(&mut self, role: RoleId, site: &Expr, with: &Bindings) -> Move {
        let Some(site) = site.thing(&self.cx.beliefs, with).some() else {
            return Move::Fail(Some(Reason::NowhereToGo));
        };
        let passes = self.frame.activity(self.cx.rules()).is_some_and(|activity| activity.role == Some(role));
        match self.goals.held(role) {
            Some(held) if !passes && !held.dismissed && held.membership.site == site => self.on(),
            Some(held) if !held.dismissed => Move::Fail(Some(Reason::Refused(role))),
            _ => self.ask(Request::Take { role, site }),
        }
    }
}

/// Whether what is waited for holds. If not, it sees to a thought when that may change.
pub fn has_come(cx: &ThinkContext, goals: &mut Goals, condition: &Condition, with: &Bindings) -> bool {
    let (mark, mut horizon) = (cx.beliefs.mark(), Time::NEVER);
    let holds = condition.forecast(&cx.beliefs, with, &mut horizon);
    if !holds {
        goals.review_by(horizon);
        goals.watch(cx, mark, Watcher::Frame);
    }
    holds
}
