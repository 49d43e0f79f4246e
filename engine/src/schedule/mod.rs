//! Advancing. The present moves on by itself, and each shard follows it on a clock of its own.
//!
//! No traveller arrives sooner than the shortest road takes, so a shard may trail the present by that much and miss
//! nothing. It catches up before anything is done to it. So when it runs changes nothing, and the scheduler is free to run
//! all at once, or the watched first and the rest spread over frames. All stand together only for a round of news, and
//! where a plot acts that no one shard runs.

mod pace;

use loci_rules::{Duration, Geography, SettlementId, Time};
use rayon::ThreadPool;

use crate::events::{Event, Interest};
use crate::meetings::Meetings;
use crate::news;
use crate::realm::Realm;

pub use pace::Pace;

/// How often the actors that linger in detail are counted against the world's `keep`.
const SHED_PERIOD: Duration = Duration::HOUR;
/// Under a budget: the most by which the present leaves the watched behind, which a command may have to wait for.
const BUDGETED_STRIDE: Duration = Duration::MINUTE;
/// The most shards at a go, where the work may be broken off.
const BATCH_MAX: usize = 128;
const UNLIMITED: Duration = Duration(i64::MAX);

pub struct Scheduler<'a> {
    pub realm: &'a mut Realm,
    pub(crate) meetings: &'a mut Meetings,
    pub pace: &'a mut Pace,
    /// With none it all happens on this thread.
    pub pool: Option<&'a ThreadPool>,
}

impl Scheduler<'_> {
    /// Runs everything before `until`.
    pub fn advance(&mut self, until: Time) {
        self.move_present(until, UNLIMITED);
        self.settle();
    }

    /// Runs everything before `until` in the watched shards, and a fair share in the rest. None trails by more than `lag`.
    pub fn advance_watched(&mut self, until: Time, lag: Duration) {
        let span = until - self.realm.now;
        self.move_present(until, lag);
        self.realm.settle_watched(self.pool);
        if span > Duration::ZERO {
            // More keeps falling due on the way to where all must stand together, so that is aimed at twice as fast.
            let slack =
                (self.horizon(lag) - self.realm.now).min(Duration((self.next_barrier() - self.realm.now).0 / 2));
            self.pace.run_share(self.realm, self.pool, span, slack);
        }
        self.meetings.take_cues(self.realm);
    }

    /// Advances for as long as `has_time`, and by one turn at least. The watched shards come first, and the present waits
    /// for the others only when they would trail by more than `lag`. With none, it waits for all after each stride.
    pub fn advance_while(&mut self, until: Time, lag: Option<Duration>, has_time: impl Fn() -> bool + Sync) {
        loop {
            let now = self.realm.now;
            let mut due = self.realm.calendar.watched.take_earliest(now, BATCH_MAX);
            let has_room = lag.map_or(!self.realm.is_behind(), |lag| self.horizon(lag) > now);
            if due.is_empty() && now < until && has_room && !self.waits_for_all() {
                self.take_stride(
                    until.min(self.realm.calendar.earliest().max(now) + BUDGETED_STRIDE),
                    lag.unwrap_or(UNLIMITED),
                    false,
                );
                due = self.realm.calendar.watched.take_earliest(self.realm.now, BATCH_MAX);
            }
            let may_go_on = lag.is_some() && self.realm.now > now && self.realm.now < until;
            if due.is_empty() && !may_go_on {
                due = self.realm.calendar.unwatched.take_earliest(self.realm.now, BATCH_MAX);
            }
            run_some(self.realm, due, self.pool, &has_time);
            self.meetings.take_cues(self.realm);
            if self.realm.now >= until && !self.realm.is_behind() || !has_time() {
                return;
            }
        }
    }

    /// Advances, but stops with the millisecond in which an event of interest comes, and returns that.
    pub fn skip(&mut self, until: Time, interest: Interest) -> Option<Event> {
        self.settle();
        self.realm.listen(Some(interest));
        let mut heard = None;
        while self.realm.now < until && heard.is_none() {
            let has_met = self.open_instant();
            let (end, membrane_moves) = (self.next_stop(until, UNLIMITED), self.membrane_moves());
            let end = if has_met { self.realm.now + Duration(1) } else { end };
            // The one shard in which it can come goes ahead, an instant at a time. With no such shard, all must.
            let subject = interest.about.filter(|&thing| !self.realm.world.atlas.is_area(thing));
            let leader = interest.settlement.or(subject.map(|thing| self.realm.settlement_of(thing)));
            let after_first_turn = self.realm.calendar.earliest().max(self.realm.now) + Duration(1);
            self.realm.now = leader.map_or(after_first_turn, |id| self.scout(id, end)).min(end);
            let ran = self.realm.calendar.take(self.realm.now);
            self.realm.run_shards(ran.clone(), self.pool);
            let has_moved = self.move_membrane_at(membrane_moves);
            let all = (0..if has_met || has_moved { self.realm.shards.len() } else { 0 }).map(SettlementId::at);
            let events = ran.into_iter().chain(leader).chain(all);
            let events = events.filter_map(|id| Some((self.realm.shards.shell(id).log.heard()?, id)));
            heard = events.min_by_key(|&(event, id)| (event.time, id)).map(|(event, _)| event.clone());
        }
        self.meetings.take_cues(self.realm);
        self.realm.listen(None);
        heard
    }

    /// Runs one shard until it has heard what it awaits, or to `end`. Returns how far that is.
    fn scout(&mut self, id: SettlementId, end: Time) -> Time {
        while let next = self.realm.shards.shell(id).next_time() + Duration(1)
            && next <= end
        {
            self.realm.run_shard(id, next);
            if self.realm.shards.shell(id).log.heard().is_some() {
                return next;
            }
        }
        end
    }

    /// Leaves no shard behind.
    pub fn settle(&mut self) {
        self.realm.settle(self.pool);
        self.meetings.take_cues(self.realm);
    }

    /// Runs only what the present cannot move without.
    fn move_present(&mut self, until: Time, lag: Duration) {
        let (pool, is_long) = (self.pool, until - self.realm.now >= Duration::HOUR);
        let mut take_strides = || {
            while self.realm.now < until {
                if self.waits_for_all() {
                    self.settle();
                } else if self.horizon(lag) <= self.realm.now {
                    let overdue = self.realm.calendar.take(self.realm.now.min(Time(until.0 - self.limit(lag).0)));
                    self.realm.run_shards(overdue, self.pool);
                }
                self.take_stride(until, lag, true);
            }
        };
        match pool {
            // From inside the pool, its threads stay awake from one stride to the next.
            Some(pool) if is_long => pool.install(take_strides),
            _ => take_strides(),
        }
    }

    /// Whether some shard is behind that what is to be done at this instant could bear on.
    fn waits_for_all(&mut self) -> bool {
        self.realm.is_behind() && (news::is_time_for_a_round(self.realm) || self.meetings.need_all_shards(self.realm))
    }

    /// Does what comes between an instant's commands and its turns. True if there was anything.
    fn open_instant(&mut self) -> bool {
        news::hold_round(self.realm) | self.meetings.hold_meeting(self.realm)
    }

    /// Leaves the present instant, for the next at which there is more to do than run shards. One that plots read
    /// `may_go_ahead` to find that, where there is no budget to keep.
    fn take_stride(&mut self, until: Time, lag: Duration, may_go_ahead: bool) {
        self.open_instant();
        let membrane_moves = self.membrane_moves();
        self.realm.now = match may_go_ahead {
            true => self.meetings.scout(self.realm, self.next_stop_but_for_plots(until, lag)),
            false => self.next_stop(until, lag),
        };
        self.move_membrane_at(membrane_moves);
    }

    fn move_membrane_at(&mut self, time: Time) -> bool {
        if self.realm.now == time {
            self.realm.settle_watched(self.pool);
            self.realm.move_membrane(|_, _| {});
        }
        self.realm.now == time
    }

    fn next_stop(&self, until: Time, lag: Duration) -> Time {
        self.next_stop_but_for_plots(until, lag).min(self.meetings.next_meeting(self.realm))
    }

    fn next_stop_but_for_plots(&self, until: Time, lag: Duration) -> Time {
        until.min(self.horizon(lag)).min(self.next_barrier()).min(self.membrane_moves())
    }

    /// When the membrane next moves by itself.
    fn membrane_moves(&self) -> Time {
        let (membrane, next_hour) = (&self.realm.membrane, (self.realm.now + Duration(1)).round_up(SHED_PERIOD));
        let count_at = if membrane.needs_counting(&self.realm.world.membrane) { next_hour } else { Time::NEVER };
        count_at.min(membrane.next_time())
    }

    /// The most by which a shard may trail.
    fn limit(&self, lag: Duration) -> Duration {
        self.realm.shortest_road.map_or(lag, |road| road.min(lag))
    }

    /// How far the present can get ahead of the shard that is farthest behind.
    fn horizon(&self, lag: Duration) -> Time {
        self.realm.calendar.earliest() + self.limit(lag)
    }

    /// When all shards must next stand together, as far as is known.
    fn next_barrier(&self) -> Time {
        let start = self.realm.calendar.earliest().max(self.realm.now);
        news::next_round(self.realm, start).min(self.meetings.next_news(self.realm))
    }
}

/// A frame's work on shards that have been taken from the calendar.
fn run_some(
    realm: &mut Realm,
    due: Vec<SettlementId>,
    pool: Option<&ThreadPool>,
    has_time: &(impl Fn() -> bool + Sync),
) {
    realm.run_shards_while(due.clone(), pool, has_time);
    news::prepare_round(realm, &due);
}
