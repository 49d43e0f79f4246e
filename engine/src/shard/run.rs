//! Running a shard: its turns, its norms and its chores, each as it falls due.

use loci_genii::{Op, stopwatch};
use loci_rules::{Duration, Fact, RoleId, ThingId, Time, prefetch};

use super::Shard;
use super::catch_up::Depth;
use crate::detail::folding;
use crate::detail::stores::Holders;
use crate::effects::Deferred;
use crate::executor::{After, Body, Control, Turn, Workspace, following, keep_habit};
use crate::plots::state::BEAT;
use crate::propagation::{self, propagate};
use crate::social::roles::norms;
use crate::state::Context;

/// A settlement of no more stays in the cache from turn to turn.
const CACHED_ACTORS_MAX: usize = 128;

impl Shard {
    /// Nothing happens here before this.
    pub fn next_time(&self) -> Time {
        self.agenda.earliest().min(self.next_chore()).min(self.next_norm())
    }

    /// A dormant settlement's specialists are dormant too.
    #[inline]
    fn next_norm(&self) -> Time {
        if self.state.dormant.is_none() { self.state.specialists.next_time() } else { Time::NEVER }
    }

    /// The next of all that is neither a turn nor a norm.
    fn next_chore(&self) -> Time {
        let fold_at = if self.state.dormant.is_none() { self.rest.fold_at } else { Time::NEVER };
        self.roads
            .next_arrival()
            .min(self.roads.next_delivery())
            .min(fold_at)
            .min(self.rest.dormancy_at)
            .min(self.plots.alarm)
    }

    /// Runs all that is due before the context's time. At one instant, plots come first, then chores, then norms, then turns.
    pub fn run(&mut self, cx: Context, work: &mut Workspace) {
        self.run_while(cx, work, || true);
    }

    /// Stopping early changes nothing, if the rest is run before anything else happens to the shard.
    pub fn run_while(&mut self, cx: Context, work: &mut Workspace, has_time: impl Fn() -> bool) {
        // It is taken out so that the replay of a day, on waking, does not count twice.
        let Some(profiler) = self.profiler.take() else { return self.work_through(cx, work, &has_time) };
        profiler.charge(self.state.id, cx.now, work, |work| self.work_through(cx, work, &has_time));
        self.profiler = Some(profiler);
    }

    /// Runs second by second, until one in which something happens that a plot which has read these facts could tell.
    /// Returns how far that is, which is the context's time at most.
    pub fn run_while_quiet(&mut self, cx: Context, facts: &[Fact], work: &mut Workspace) -> Time {
        self.state.plot_watches.watch_for_realm(facts);
        let reached = loop {
            let (chore, end) = (self.next_chore(), cx.now.min((self.next_time() + Duration(1)).round_up(BEAT)));
            self.run(cx.at(end), work);
            if end == cx.now || chore < end || !self.log.cues.is_empty() || self.state.plot_watches.has_stirred_realm()
            {
                break end;
            }
        };
        self.state.plot_watches.stop_watching_for_realm();
        reached
    }

    fn work_through(&mut self, cx: Context, work: &mut Workspace, has_time: &impl Fn() -> bool) {
        let (end, has_habits, has_sites) = (cx.now, cx.world.rules.has_habits, cx.world.rules.repertoire.has_sites);
        'due: loop {
            let chore = self.next_chore();
            while let bound = end.min(chore).min(self.next_norm())
                && let Some((now, position)) = self.agenda.take(&mut self.actors, bound)
            {
                work.charge(|| self.actors[position].account());
                if !has_habits || keep_habit(self.open(cx.at(now), &mut work.buffer), position).is_none() {
                    self.take_turn(cx.at(now), position, work);
                }
                let may_meet_sooner = has_sites && self.heed_plots_in_passing(cx.at(now));
                if !has_time() {
                    return;
                } else if may_meet_sooner {
                    continue 'due;
                }
            }
            let (chore, norm) = (self.next_chore(), self.next_norm());
            let now = chore.min(norm);
            work.charge(|| {
                let specialist = self.state.specialists.next_specialist().filter(|_| norm < chore && now < end);
                specialist.map_or(stopwatch::Account::Other, stopwatch::Account::Specialist)
            });
            if now >= end {
                return;
            } else if norm < chore {
                self.change(cx.at(now), work, norms::check_norms);
            } else if now == self.plots.alarm {
                self.hold_meeting(cx.at(now), work);
            } else {
                self.do_chore(cx.at(now), work);
                if self.state.dormant.is_some() {
                    self.state.plot_watches.notice_everything();
                }
            }
            if has_sites {
                self.heed_plots_in_passing(cx.at(now));
            }
            if !has_time() {
                return;
            }
        }
    }

    fn do_chore(&mut self, cx @ Context { now, .. }: Context, work: &mut Workspace) {
        if let Some((_, traveller)) = (now == self.roads.next_arrival()).then(|| self.roads.inbox.pop_first()).flatten()
        {
            self.welcome(cx, *traveller, work);
        } else if now == self.roads.next_delivery() {
            let changed = self.stores(cx, &mut Holders).take_in().filter(|_| self.state.dormant.is_none());
            self.change(cx, work, |shard| shard.buffer.changed.extend(changed));
        } else if now == self.rest.fold_at && self.state.dormant.is_none() {
            let kept = std::mem::take(&mut self.rest.kept);
            let is_worth_repeating = self.change(cx, work, |shard| folding::fold(shard, &kept));
            self.rest.kept = kept;
            self.rest.fold_at = if is_worth_repeating { now + cx.world.membrane.fold_after } else { Time::NEVER };
        } else if self.state.dormant.is_none() && self.plots.need_actors() {
            self.rest.dormancy_at = now + Duration::DAY;
        } else {
            self.see_to_dormancy(cx, work);
        }
    }

    #[inline(always)]
    pub fn turn<'a>(
        &'a mut self,
        Context { world, seed, bulletin, now }: Context<'a>,
        position: usize,
        work: &'a mut Workspace,
    ) -> Turn<'a> {
        let ((actor, others), state) = (self.actors.single_out(position), &mut self.state);
        let layout = world.atlas.layout(state.id);
        Turn {
            body: Body::of(actor, world, layout, &state.things),
            world,
            seed,
            bulletin,
            now,
            settlement: state.id,
            layout,
            actor,
            others,
            state,
            log: &mut self.log,
            work,
        }
    }

    #[inline(never)]
    pub fn take_turn(&mut self, cx: Context, position: usize, work: &mut Workspace) {
        let id = self.actors[position].id;
        work.may_look_out = false;
        if self.actors.len() > CACHED_ACTORS_MAX {
            self.prefetch(position);
        }
        match self.turn(cx, position, work).play() {
            After::Wake(alarm) => self.agenda.set(&mut self.actors[position], alarm),
            After::TakeRoad { to, takes } => {
                propagate(&mut self.open(cx, &mut work.buffer), id);
                self.depart(cx, id, (to, takes), &mut work.buffer);
            }
            After::Removed => {}
        }
        let watches = |watcher, fact| self.actors.get(watcher).is_some_and(|it| it.mind.status().watches(fact));
        self.state.things.sweep_watchers(watches);
        if !self.state.eyes.files.is_empty() {
            following::break_step(&mut self.open(cx, &mut work.buffer), id);
        }
        // One that is a lookout already may have been carried onto another map.
        if cx.world.rules.has_watchful && (work.may_look_out || self.state.eyes.lookouts.includes(id)) {
            propagation::post_lookout(&mut self.open(cx, &mut work.buffer), id);
        }
        // A trader that wants serving needs the residents after all.
        if self.state.dormant.is_some() && work.buffer.deferred.iter().any(|it| matches!(it, Deferred::Request(..))) {
            let pending = std::mem::take(&mut work.buffer);
            self.catch_up(cx, Depth::Awake, work);
            work.buffer = pending;
        }
        if !work.buffer.is_empty() {
            propagate(&mut self.open(cx, &mut work.buffer), id);
        }
    }

    /// Asks for the lists of the actor whose turn it is, and for the actor who comes next.
    #[inline(always)]
    fn prefetch(&self, position: usize) {
        let (actor, natives) = (&self.actors[position], self.state.things.natives());
        prefetch(&*actor.cursor.ops);
        natives.get(actor.id).into_iter().for_each(|body| body.state.prefetch());
        if let Some((id, position)) = self.agenda.runner_up().filter(|&(_, position)| position < self.actors.len()) {
            prefetch(&self.actors[position]);
            natives.get(id).into_iter().for_each(prefetch);
        }
        // On the way from one move to the next there is seldom anything to think about.
        if !actor.cursor.rest().get(1).is_some_and(Op::is_move) {
            actor.mind.prefetch();
        }
    }

    /// Gives an actor a role at a plot's word. The error says why not.
    pub fn appoint(
        &mut self,
        cx: Context,
        actor: ThingId,
        post: (RoleId, ThingId),
        work: &mut Workspace,
    ) -> Result<(), &'static str> {
        // The specialist may be opening at this very instant.
        while let due = self.state.specialists.next_time()
            && due <= cx.now
        {
            norms::check_norms(&mut self.open(cx.at(due), &mut work.buffer));
            self.change(cx, work, |_| ());
        }
        self.change(cx, work, |shard| norms::appoint(shard, actor, post))
    }

    /// Has an actor's body obey the host, and gives it a turn at once. A player starts on what it has `requested`.
    pub fn control(
        &mut self,
        cx: Context,
        id: ThingId,
        (control, requested): (Control, Option<Op>),
        work: &mut Workspace,
    ) {
        let Some(position) = self.actors.position(id) else { return };
        self.turn(cx, position, work).land();
        propagate(&mut self.open(cx, &mut work.buffer), id);
        let Some(position) = self.actors.position(id) else { return };
        let mut turn = self.turn(cx, position, work);
        requested.into_iter().for_each(|op| turn.take_up(op));
        turn.obey(control);
        self.state.plot_watches.notice_all(id);
        self.take_turn(cx, position, work);
        // The game may save before the instant is over.
        self.state.claims.bids.close();
    }
}
