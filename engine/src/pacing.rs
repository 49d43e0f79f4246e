//! Advancing: the windows of time in which shards run side by side.
//!
//! No traveller arrives sooner than the shortest road takes, so for that long no shard can affect another. Where the
//! windows fall therefore changes nothing. Nor does leaving a window unfinished: the present moves to its end, and each
//! shard that is behind catches up before anything else is done to it. Plots act between windows, and end one only
//! where they have something to do. So does a round of news, in a world whose rules reach abroad.

mod calendar;
mod sharing;

use loci_rules::{Duration, Geography, SettlementId, ThingId, Time};
use rayon::ThreadPool;

use crate::Engine;
use crate::events::Event;
use crate::interest::Interest;
use crate::shard::Run;

pub use calendar::Calendar;

/// How often the actors that linger in detail are counted against the world's `keep`.
const SHED_PERIOD: Duration = Duration::HOUR;
/// Under a budget: the longest window, which bounds what a command may have to wait for, and the most shards at a go.
const BUDGETED_WINDOW: Duration = Duration::MINUTE;
const BUDGETED_SHARDS: usize = 128;

/// The next stretch of time in which shards may run apart.
struct Window {
    start: Time,
    end: Time,
    /// When the membrane next moves by itself.
    membrane_moves: Time,
}

impl Engine {
    /// Runs everything before `until`. With no pool it all happens on this thread.
    pub fn advance(&mut self, until: Time, pool: Option<&ThreadPool>) {
        self.finish_window(pool);
        let is_long = until - self.now >= Duration::HOUR;
        let mut run_windows = || {
            while self.now < until {
                self.hold_round();
                self.hold_meeting();
                let window = self.window(until);
                let end = self.scout_for_plots(window.end);
                self.run_window(&Window { end, ..window }, pool);
            }
        };
        match pool {
            // From inside the pool, its threads stay awake from one window to the next.
            Some(pool) if is_long => pool.install(run_windows),
            _ => run_windows(),
        }
    }

    /// Advances for as long as `has_time`, and by one turn at least. True if all before `until` has been run.
    pub fn advance_while(
        &mut self,
        until: Time,
        pool: Option<&ThreadPool>,
        has_time: impl Fn() -> bool + Sync,
    ) -> bool {
        loop {
            if self.held_from.is_none() {
                if self.now >= until {
                    return true;
                }
                self.hold_round();
                self.hold_meeting();
                let Window { start, end, membrane_moves } = self.window(until);
                let end = end.min(start + BUDGETED_WINDOW).min(self.next_meeting());
                (self.now, self.held_from) = (end, Some(self.events.len()));
                if self.now == membrane_moves {
                    self.move_membrane(|_| {});
                }
            }
            let due = self.calendar.take(self.now, BUDGETED_SHARDS);
            self.run_shards(due, Duration::ZERO, self.now, pool, &has_time);
            if self.calendar.earliest() >= self.now {
                self.release_events();
            }
            if !has_time() {
                return self.now >= until && !self.is_behind();
            }
        }
    }

    /// Whether a budget has left some shards short of the present.
    pub fn is_behind(&self) -> bool {
        self.held_from.is_some()
    }

    pub fn finish_window(&mut self, pool: Option<&ThreadPool>) {
        if self.is_behind() {
            let due = self.calendar.take(self.now, usize::MAX);
            self.run_shards(due, Duration::ZERO, self.now, pool, &|| true);
            self.release_events();
        }
    }

    /// Brings the settlement that a thing is in up to the present.
    pub(crate) fn keep_pace(&mut self, thing: ThingId) {
        let mut last = None;
        while self.is_behind() && last.replace(self.settlement_of(thing)) != Some(self.settlement_of(thing)) {
            self.finish_window_in(self.settlement_of(thing));
        }
    }

    fn release_events(&mut self) {
        if let Some(first) = self.held_from.take() {
            self.events[first..].sort_by_key(|event| event.time);
        }
    }

    /// Advances, but stops with the millisecond in which an event of interest comes, and returns that.
    pub fn skip(&mut self, until: Time, interest: Interest, pool: Option<&ThreadPool>) -> Option<Event> {
        self.finish_window(pool);
        self.shards.iter_mut().for_each(|shard| shard.chronicle.listen(shard.id, &self.interests, Some(interest)));
        let mut heard = None;
        while self.now < until && heard.is_none() {
            let has_met = self.hold_round() | self.hold_meeting();
            let (mut window, first_event) = (self.window(until), self.events.len());
            window.end = window.end.min(if has_met { self.now + Duration(1) } else { self.next_meeting() });
            // The one shard in which it can come goes ahead, an instant at a time. With no such shard, all must.
            let subject = interest.about.filter(|&thing| !self.world.atlas.is_area(thing));
            let leader = interest.settlement.or(subject.map(|thing| self.settlement_of(thing)));
            window.end = leader.map_or(window.start + Duration(1), |id| self.scout(id, window.end)).min(window.end);
            let ran = self.run_window(&window, pool);
            self.events[first_event..].sort_by_key(|event| event.time);
            let could_be_anywhere = has_met || window.end == window.membrane_moves;
            let all = (0..if could_be_anywhere { self.shards.len() } else { 0 }).map(SettlementId::at);
            let events =
                ran.into_iter().chain(leader).chain(all).filter_map(|id| self.shards.shell(id).chronicle.heard());
            heard = events.min_by_key(|event| event.time).cloned();
        }
        self.listen(self.interests.clone());
        heard
    }

    /// Runs one shard until it has heard what it awaits, or to `end`. Returns how far that is.
    fn scout(&mut self, id: SettlementId, end: Time) -> Time {
        self.with_shard(id, |shard, run, work| {
            while shard.next_time() < end {
                let next = shard.next_time() + Duration(1);
                shard.run(run, next, work);
                if shard.chronicle.heard().is_some() {
                    return next;
                }
            }
            end
        })
    }

    fn window(&self, until: Time) -> Window {
        let (tension, next_hour) = (&self.world.tension, Time((self.now.0 / SHED_PERIOD.0 + 1) * SHED_PERIOD.0));
        let count_at = if self.membrane.needs_counting(tension) { next_hour } else { Time::NEVER };
        let membrane_moves = count_at.min(self.membrane.next_time(tension, self.now));
        let start = self.calendar.earliest().clamp(self.now, until);
        let may_meet = self.shortest_road.map_or(Time::NEVER, |road| start + road).min(self.next_round(start));
        Window { start, end: until.min(membrane_moves).min(may_meet), membrane_moves }
    }

    /// Returns the shards that had anything to do.
    fn run_window(
        &mut self,
        &Window { start, end, membrane_moves }: &Window,
        pool: Option<&ThreadPool>,
    ) -> Vec<SettlementId> {
        let (due, first_event) = (self.calendar.take(end, usize::MAX), self.events.len());
        let due = self.run_shards(due, end.max(start) - start, end, pool, &|| true);
        self.events[first_event..].sort_by_key(|event| event.time);
        self.now = end;
        if end == membrane_moves {
            self.move_membrane(|_| {});
        }
        due
    }

    /// `due` is sorted, and is handed back.
    fn run_shards(
        &mut self,
        due: Vec<SettlementId>,
        span: Duration,
        end: Time,
        pool: Option<&ThreadPool>,
        has_time: &(impl Fn() -> bool + Sync),
    ) -> Vec<SettlementId> {
        let run = Run { world: &self.world, seed: self.seed, bulletin: &self.news.bulletin };
        let (mut rest, mut passed) = (self.shards.berths.iter_mut(), 0);
        let skip_to = |id: &SettlementId| rest.nth(id.index() - std::mem::replace(&mut passed, id.index() + 1));
        let berths = due.iter().filter_map(skip_to).collect();
        sharing::run_all(berths, (span, end), pool, |berth, until| {
            if berth.shell().id == due[0] || has_time() {
                berth.run_while(run, until, has_time);
            }
        });
        due.iter().for_each(|&id| self.collect_from(id));
        due
    }
}
