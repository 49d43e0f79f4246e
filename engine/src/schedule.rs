//! Advancing: the windows of time in which shards run side by side.
//!
//! No traveller arrives sooner than the shortest road takes, so for that long no shard can affect another. Where the
//! windows fall therefore changes nothing. Nor does leaving a window unfinished: the present moves to its end, and each
//! shard that is behind catches up before anything else is done to it. Plots act between windows, and end one only
//! where they have something to do. So does a round of news, in a world whose rules reach abroad.

use loci_rules::{Duration, Geography, SettlementId, Time};
use rayon::ThreadPool;

use crate::events::{Event, Interest};
use crate::news;
use crate::plots::Plots;
use crate::realm::Realm;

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

pub struct Scheduler<'a> {
    pub realm: &'a mut Realm,
    pub plots: &'a mut Plots,
    /// With none it all happens on this thread.
    pub pool: Option<&'a ThreadPool>,
}

impl Scheduler<'_> {
    /// Runs everything before `until`.
    pub fn advance(&mut self, until: Time) {
        self.finish_window();
        let (pool, is_long) = (self.pool, until - self.realm.now >= Duration::HOUR);
        let mut run_windows = || {
            while self.realm.now < until {
                news::hold_round(self.realm);
                self.plots.hold_meeting(self.realm);
                let window = self.window(until);
                let end = self.plots.scout_ahead(self.realm, window.end);
                self.run_window(&Window { end, ..window });
            }
        };
        match pool {
            // From inside the pool, its threads stay awake from one window to the next.
            Some(pool) if is_long => pool.install(run_windows),
            _ => run_windows(),
        }
    }

    /// Advances for as long as `has_time`, and by one turn at least. True if all before `until` has been run.
    pub fn advance_while(&mut self, until: Time, has_time: impl Fn() -> bool + Sync) -> bool {
        loop {
            if self.realm.events.held_from.is_none() {
                if self.realm.now >= until {
                    return true;
                }
                news::hold_round(self.realm);
                self.plots.hold_meeting(self.realm);
                let Window { start, end, membrane_moves } = self.window(until);
                let end = end.min(start + BUDGETED_WINDOW).min(self.plots.next_meeting(self.realm));
                (self.realm.now, self.realm.events.held_from) = (end, Some(self.realm.events.list.len()));
                if self.realm.now == membrane_moves {
                    self.realm.move_membrane(|_| {});
                }
            }
            let due = self.realm.calendar.take(self.realm.now, BUDGETED_SHARDS);
            self.run_shards(due, Duration::ZERO, self.realm.now, &has_time);
            if self.realm.calendar.earliest() >= self.realm.now {
                self.realm.events.release();
            }
            if !has_time() {
                return self.realm.now >= until && !self.realm.is_behind();
            }
        }
    }

    /// Advances, but stops with the millisecond in which an event of interest comes, and returns that.
    pub fn skip(&mut self, until: Time, interest: Interest) -> Option<Event> {
        self.finish_window();
        self.realm.listen(Some(interest));
        let mut heard = None;
        while self.realm.now < until && heard.is_none() {
            let has_met = news::hold_round(self.realm) | self.plots.hold_meeting(self.realm);
            let (mut window, first_event) = (self.window(until), self.realm.events.list.len());
            window.end = window.end.min(if has_met {
                self.realm.now + Duration(1)
            } else {
                self.plots.next_meeting(self.realm)
            });
            // The one shard in which it can come goes ahead, an instant at a time. With no such shard, all must.
            let subject = interest.about.filter(|&thing| !self.realm.world.atlas.is_area(thing));
            let leader = interest.settlement.or(subject.map(|thing| self.realm.settlement_of(thing)));
            window.end = leader.map_or(window.start + Duration(1), |id| self.scout(id, window.end)).min(window.end);
            let ran = self.run_window(&window);
            self.realm.events.sort_from(first_event);
            let could_be_anywhere = has_met || window.end == window.membrane_moves;
            let all = (0..if could_be_anywhere { self.realm.shards.len() } else { 0 }).map(SettlementId::at);
            let events =
                ran.into_iter().chain(leader).chain(all).filter_map(|id| self.realm.shards.shell(id).log.heard());
            heard = events.min_by_key(|event| event.time).cloned();
        }
        self.realm.listen(None);
        heard
    }

    /// Runs one shard until it has heard what it awaits, or to `end`. Returns how far that is.
    fn scout(&mut self, id: SettlementId, end: Time) -> Time {
        self.realm.with_shard(id, |shard, cx, work| {
            while shard.next_time() < end {
                let next = shard.next_time() + Duration(1);
                shard.run(cx.at(next), work);
                if shard.log.heard().is_some() {
                    return next;
                }
            }
            end
        })
    }

    fn window(&self, until: Time) -> Window {
        let (settings, next_hour) =
            (&self.realm.world.membrane, Time((self.realm.now.0 / SHED_PERIOD.0 + 1) * SHED_PERIOD.0));
        let count_at = if self.realm.membrane.needs_counting(settings) { next_hour } else { Time::NEVER };
        let membrane_moves = count_at.min(self.realm.membrane.next_time(settings, self.realm.now));
        let start = self.realm.calendar.earliest().clamp(self.realm.now, until);
        let may_meet =
            self.realm.shortest_road.map_or(Time::NEVER, |road| start + road).min(news::next_round(self.realm, start));
        Window { start, end: until.min(membrane_moves).min(may_meet), membrane_moves }
    }

    /// Returns the shards that had anything to do.
    fn run_window(&mut self, &Window { start, end, membrane_moves }: &Window) -> Vec<SettlementId> {
        let (due, first_event) = (self.realm.calendar.take(end, usize::MAX), self.realm.events.list.len());
        let due = self.run_shards(due, end.max(start) - start, end, &|| true);
        self.realm.events.sort_from(first_event);
        self.realm.now = end;
        if end == membrane_moves {
            self.realm.move_membrane(|_| {});
            self.plots.take_cues(self.realm);
        }
        due
    }

    /// Runs all that a budget has left undone.
    pub fn finish_window(&mut self) {
        self.realm.finish_window(self.pool);
        self.plots.take_cues(self.realm);
    }

    fn run_shards(
        &mut self,
        due: Vec<SettlementId>,
        span: Duration,
        end: Time,
        has_time: &(impl Fn() -> bool + Sync),
    ) -> Vec<SettlementId> {
        let due = self.realm.run_shards(due, span, end, self.pool, has_time);
        self.plots.take_cues(self.realm);
        due
    }
}
