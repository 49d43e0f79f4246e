//! A running world.

pub mod costs;
mod lineage;
mod listing;
pub mod migration;
mod restoring;
pub mod script;

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use loci_engine::query::{explain, probe, recall};
use loci_engine::save::Writer;
use loci_engine::{Engine, Footprint, Realm, events};
use loci_rules::{ThingId, Time};
use rayon::ThreadPool;
use web_time::Instant;

use crate::events::filter::Subscriptions;
use crate::files::{protected, replace_file};
use crate::names::{Names, misread};
use crate::threads::{self, Threads};
use crate::time::{length, since_start};
use crate::{
    Brief, Command, Detail, Error, Event, Explanation, Filter, History, Id, Migration, Offer, Pending, Place,
    PlotState, Position, Prop, Query, Recall, Recollection, Ref, Script, State, Subscription, Summary, Thing, Topic,
    World, format_duration,
};
use script::{Line, Verb};

const NO_ACTOR: &str = "has no goals, so it is not an actor";

/// How far [`Simulation::advance_within`] got.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Progress {
    /// How much later the world's time is.
    pub advanced: Duration,
    /// What the budget left no room for. Add it to the next frame's span, or let it go.
    pub remaining: Duration,
    /// Every settlement has reached that time. Until then some read as they were a while before, and their events wait.
    pub settled: bool,
}

/// A world in motion. Advance it, command it, read it and save it.
///
/// The world, the seed and the commands decide the result. Threads, the slicing of time, listening, reading and saving
/// do not change one bit of it.
#[derive(Clone)]
pub struct Simulation {
    world: World,
    engine: Engine,
    threads: Threads,
    /// How far the unwatched settlements may trail, if the host has said.
    lag: Option<loci_rules::Duration>,
    /// What `advance` has been given beyond whole milliseconds.
    spare: Duration,
    /// The events from before the world was last changed that have yet to be taken.
    backlog: Vec<(Brief, Event)>,
    subscriptions: Subscriptions,
    journal: Option<String>,
    migration: Arc<Migration>,
    lineage: lineage::Lineage,
}

impl Simulation {
    /// The latest time that a world can reach: 10,000 years after its start.
    pub const TIME_MAX: Duration = Duration::from_millis(loci_rules::Duration::MAX.0 as u64);

    /// The world at its start, with nobody looking.
    pub fn new(world: &World, seed: u64) -> Self {
        Self::around(world.clone(), Engine::new(world.blueprint.clone(), seed))
    }

    fn around(world: World, engine: Engine) -> Self {
        let (spare, backlog, subscriptions, journal, migration, lineage) = Default::default();
        let (threads, lag) = (Threads::AllCores, None);
        Self { world, engine, threads, lag, spare, backlog, subscriptions, journal, migration, lineage }
    }

    /// Resumes from a snapshot, which carries its own world.
    pub fn from_bytes(snapshot: &[u8]) -> Result<Self, Error> {
        Self::restore(snapshot, None)
    }

    /// Resumes from a snapshot in a world that is loaded already. If that is the snapshot's own, it resumes exactly.
    ///
    /// If it has been patched since, the snapshot is fitted to it, and [`migration`](Simulation::migration) says how.
    pub fn from_bytes_in(snapshot: &[u8], world: &World) -> Result<Self, Error> {
        Self::restore(snapshot, Some(world))
    }

    /// What the latest patch has changed, be it at loading or by [`change_world`](Simulation::change_world).
    pub fn migration(&self) -> &Migration {
        &self.migration
    }

    /// Resumes from a snapshot's file.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Error> {
        Self::restore_file(path.as_ref(), None)
    }

    /// Resumes from a snapshot's file, as [`Simulation::from_bytes_in`] does.
    pub fn load_in(path: impl AsRef<Path>, world: &World) -> Result<Self, Error> {
        Self::restore_file(path.as_ref(), Some(world))
    }

    fn restore_file(path: &Path, world: Option<&World>) -> Result<Self, Error> {
        let bytes = std::fs::read(path).map_err(Error::reading(path))?;
        Self::restore(&bytes, world).map_err(|error| match error {
            Error::Snapshot(cause) => Error::Snapshot(format!("{}: {cause}", path.display())),
            other => other,
        })
    }

    /// A snapshot that carries the world, and resumes exactly.
    pub fn to_bytes(&self) -> Vec<u8> {
        Writer::of(&self.settled()).snapshot(&self.world.content, self.threads.pool().as_deref())
    }

    /// Writes a snapshot. The file is replaced in one step, so a failure leaves the earlier one whole.
    ///
    /// It refuses to replace one of the world's own files, any other `.toml` file, or a Tiled file.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        let path = path.as_ref();
        let written = match protected(path, [&self.world]) {
            Some(what) => Err(std::io::Error::other(format!("it is {what}, and is left as it is"))),
            None => replace_file(path, &self.to_bytes()),
        };
        written.map_err(Error::writing(path))
    }

    /// Hands a copy of this instant to a thread of its own, for a save or any other long reading. The game goes on meanwhile.
    ///
    /// The two share each settlement until one of them changes it, so the copy costs little.
    pub fn in_background<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Self) -> T + Send + 'static,
    ) -> Result<Pending<T>, Error> {
        // It must not take the threads that the next frame is waiting for.
        let (mut copy, (result, reply)) = (Self { threads: Threads::Own(None), ..self.clone() }, Pending::new());
        threads::spawn("loci-background", move || {
            copy.settle();
            reply(work(&copy))
        })?;
        Ok(result)
    }

    /// How many threads to run on. The default is one a core, and 1 starts no thread at all.
    pub fn set_threads(&mut self, threads: usize) -> Result<(), Error> {
        self.threads = Threads::start(threads)?;
        Ok(())
    }

    /// Runs on the host's own rayon pool.
    pub fn set_thread_pool(&mut self, pool: Arc<ThreadPool>) {
        self.threads = Threads::Own(Some(pool));
    }

    /// How many threads it runs on.
    pub fn threads(&self) -> usize {
        self.threads.pool().map_or(1, |pool| pool.current_num_threads())
    }

    /// Lets the settlements that nobody is watching trail the present by up to `most`, so that a rush in them is spread
    /// over frames. The history is the same. Zero, the default, turns it off.
    ///
    /// One that trails reads as it was, and its events come when it catches up, after later ones from elsewhere.
    pub fn allow_trailing(&mut self, most: Duration) {
        let millis = most.min(Self::TIME_MAX).as_millis() as i64;
        self.lag = (millis > 0).then_some(loci_rules::Duration(millis));
    }

    /// How far the settlement that is farthest behind trails the present.
    pub fn trails_by(&self) -> Duration {
        length(self.realm().lag())
    }

    /// Brings every settlement up to the present.
    pub fn settle(&mut self) {
        self.engine.scheduler(self.threads.pool().as_deref()).settle();
    }

    /// Runs all that happens from now up to, and not including, `span` later. A world runs for 10,000 years at most.
    pub fn advance(&mut self, span: Duration) -> Result<(), Error> {
        self.play(&Script::default(), span)
    }

    /// Advances by at most `span`, and returns once `budget` of wall time is spent. The history is the same whatever the budget.
    pub fn advance_within(&mut self, span: Duration, budget: Duration) -> Result<Progress, Error> {
        let (deadline, before, (end, spare)) = (Instant::now().checked_add(budget), self.now(), self.end_of(span)?);
        let has_time = || deadline.is_none_or(|deadline| Instant::now() < deadline);
        self.engine.scheduler(self.threads.pool().as_deref()).advance_while(end, self.lag, has_time);
        let (advanced, arrived) = (self.now() - before, self.realm().now() == end);
        if arrived {
            self.spare = spare;
        }
        let remaining = if arrived { Duration::ZERO } else { span.saturating_sub(advanced) };
        Ok(Progress { advanced, remaining, settled: self.is_settled() })
    }

    /// Whether every settlement has reached the present, as [`Progress::settled`] tells.
    pub fn is_settled(&self) -> bool {
        !self.realm().is_behind()
    }

    /// Advances by `span`, or to just after the first event that passes the filter, which it returns.
    /// It is quickest if the filter is about one thing or one settlement. If the event comes from another settlement
    /// than the thing's, the skip may run on past it for as long as the shortest road takes.
    pub fn skip(&mut self, span: Duration, until: &Filter) -> Result<Option<Event>, Error> {
        let (interest, (end, spare)) = (until.resolve(self.names())?, self.end_of(span)?);
        let event = self.engine.scheduler(self.threads.pool().as_deref()).skip(end, interest);
        self.spare = spare;
        Ok(event.map(|event| Event::new(self.realm(), event)))
    }

    /// The time that is `span` from now, and what is left over of a millisecond.
    fn end_of(&self, span: Duration) -> Result<(Time, Duration), Error> {
        let span = span.saturating_add(self.spare);
        let end = i64::try_from(span.as_millis()).ok().map(|millis| self.realm().now() + loci_rules::Duration(millis));
        let end = end
            .filter(|end| end.0 <= loci_rules::Duration::MAX.0)
            .ok_or_else(|| Error::Command("a world runs for 10,000 years at most".into()))?;
        Ok((end, Duration::from_nanos(u64::from(span.subsec_nanos() % 1_000_000))))
    }

    /// Advances, and carries out those of a script's commands that fall in that time.
    /// At one that cannot apply it stops, at that command's time.
    pub fn play(&mut self, script: &Script, span: Duration) -> Result<(), Error> {
        let (end, spare) = self.end_of(span)?;
        script.lines_in(self.realm().now()..end).iter().try_for_each(|line| self.follow(script, line))?;
        self.advance_to(end);
        self.spare = spare;
        Ok(())
    }

    /// Carries out all of a script's commands from now on, and stops at the last.
    /// From where a [`journal`](Simulation::journal) began, that comes to the same hash.
    pub fn replay(&mut self, script: &Script) -> Result<(), Error> {
        let (now, last) = (self.realm().now(), script.last_time());
        script
            .lines_in(now..now.max(last + loci_rules::Duration(1)))
            .iter()
            .try_for_each(|line| self.follow(script, line))
    }

    fn advance_to(&mut self, end: Time) {
        let pool = self.threads.pool();
        let mut scheduler = self.engine.scheduler(pool.as_deref());
        match self.lag {
            Some(lag) => scheduler.advance_watched(end, lag),
            None => scheduler.advance(end),
        }
    }

    fn follow(&mut self, script: &Script, line: &Line) -> Result<(), Error> {
        self.advance_to(line.time);
        let mut change_world = |verb: &str| {
            self.enter(&script.world_after(line, &self.world)?, format!("{verb} {}", script.pack(line).display()))
        };
        let done = match &line.verb {
            Verb::Submit(command) => self.submit(command.clone()).map(drop),
            Verb::Load => change_world("load"),
            Verb::Patch => change_world("patch"),
            Verb::Wait => Ok(()),
        };
        done.map_err(|error| Error::mistakes([script.refusal(line, &error)]))
    }

    /// Carries out a command now, before this instant's events. Returns the id of what it has spawned.
    pub fn submit(&mut self, Command(order): Command) -> Result<Option<Id>, Error> {
        let resolved = order.resolve(self.names())?;
        let spawned = self.engine.submit(resolved).map_err(Error::Command)?;
        if self.journal.is_some() {
            self.record(order.spell(self.names()));
        }
        Ok(spawned.map(|thing| self.names().id(thing)))
    }

    /// Short for submitting [`Command::effect`].
    pub fn apply(&mut self, effect: &str) -> Result<(), Error> {
        self.submit(Command::effect(effect)).map(drop)
    }

    /// Short for submitting [`Command::observe`] with no radius.
    pub fn observe(&mut self, area: impl Into<Ref>) -> Result<(), Error> {
        self.submit(Command::observe(area.into(), 0)).map(drop)
    }

    /// Short for submitting [`Command::leave`].
    pub fn leave(&mut self, area: impl Into<Ref>) -> Result<(), Error> {
        self.submit(Command::leave(area)).map(drop)
    }

    /// Short for submitting [`Command::detail`], which is never refused.
    pub fn set_detail(&mut self, detail: Detail) {
        _ = self.submit(Command::detail(detail));
    }

    /// Starts a journal afresh, or stops it. None is kept until asked for, and it is no part of a snapshot.
    pub fn record_commands(&mut self, record: bool) {
        self.journal = record.then(String::new);
    }

    /// Every command that has been carried out since the journal began, as a script that ends at the present.
    pub fn journal(&self) -> Option<String> {
        self.journal.as_ref().map(|lines| format!("{lines}{} wait\n", format_duration(self.now())))
    }

    fn record(&mut self, line: String) {
        let time = format_duration(self.now());
        self.journal.iter_mut().for_each(|lines| lines.push_str(&format!("{time} {line}\n")));
    }

    /// Goes on in a changed world, such as its files loaded anew, or this one [`with_pack`](World::with_pack).
    /// The rules are those for a snapshot under a patch. Ids go stale until they are [carried](Simulation::carry).
    /// After an error the simulation is as it was.
    pub fn change_world(&mut self, world: &World) -> Result<(), Error> {
        self.enter(world, "patch # name the world that the game changed to here".into())
    }

    fn enter(&mut self, world: &World, journal_line: String) -> Result<(), Error> {
        let mut earlier = self.clone();
        let Self { engine, migration, lineage, .. } = earlier.carry_over(world)?;
        earlier.engine.withdraw_tickets_lost_in(&engine, |name| migration.new_name_of(name));
        let successors = lineage.last().map(|(_, successors)| successors.clone());
        if let Some(successors) = &successors {
            earlier.engine.announce_what_is_lost_in(&engine, |thing| successors.of(thing));
        }
        self.migration = migration;
        self.lineage.extend(lineage);
        let (mut backlog, untaken) = (std::mem::take(&mut earlier.backlog), earlier.take_events());
        let both = |event: events::Event| (Brief::new(self.names(), event.clone()), Event::new(earlier.realm(), event));
        backlog.extend(untaken.into_iter().map(both));
        (self.backlog, self.world, self.engine) = (backlog, world.clone(), engine);
        self.listen();
        if let Some(successors) = &successors {
            self.follow_pins(&earlier.world.blueprint.membrane.pins, successors);
        }
        self.record(journal_line);
        Ok(())
    }

    /// The area of each observer.
    pub fn observers(&self) -> Vec<String> {
        let observers = self.realm().membrane().observers();
        observers.map(|observer| self.world.blueprint.atlas.name(observer.area)).collect()
    }

    /// The area of each pin.
    pub fn pins(&self) -> Vec<String> {
        self.realm().membrane().pins().map(|area| self.world.blueprint.atlas.name(area)).collect()
    }

    /// What [`Command::detail`] last chose.
    pub fn detail(&self) -> Detail {
        [Detail::Full, Detail::Abstract]
            .into_iter()
            .find(|detail| detail.inner() == self.realm().membrane().detail)
            .unwrap_or_default()
    }

    /// Keeps the events that pass a filter for [`Simulation::drain_events`], each once however many filters it passes.
    /// No other event is kept. Subscriptions are no part of a snapshot.
    pub fn subscribe(&mut self, filter: Filter) -> Result<Subscription, Error> {
        filter.resolve(self.names())?;
        let subscription = Subscription(self.subscriptions.filters.insert(filter.by_name(self.names())));
        self.listen();
        Ok(subscription)
    }

    /// Ends a subscription.
    pub fn unsubscribe(&mut self, subscription: Subscription) {
        self.subscriptions.filters.remove(subscription.0);
        self.listen();
    }

    /// Short for subscribing to [`Filter::all`], or ending that.
    pub fn record_events(&mut self, record: bool) {
        self.subscriptions.events = record.then(Filter::all);
        self.listen();
    }

    /// The same for [`Topic::Learned`].
    pub fn record_learning(&mut self, record: bool) {
        self.subscriptions.learning = record.then(|| Filter::topics([Topic::Learned]));
        self.listen();
    }

    fn listen(&mut self) {
        self.engine.listen(self.subscriptions.interests(self.names()));
    }

    /// The events since the last call, in order of time.
    pub fn drain_events(&mut self) -> impl Iterator<Item = Event> + '_ {
        let (backlog, events) = (std::mem::take(&mut self.backlog), self.take_events());
        backlog
            .into_iter()
            .map(|(_, event)| event)
            .chain(events.into_iter().map(|event| Event::new(self.realm(), event)))
    }

    /// Takes the same events as [`drain_events`](Simulation::drain_events), with ids in place of names.
    pub fn drain_briefs(&mut self) -> impl Iterator<Item = Brief> + '_ {
        let (backlog, events) = (std::mem::take(&mut self.backlog), self.take_events());
        backlog
            .into_iter()
            .map(|(brief, _)| brief)
            .chain(events.into_iter().map(|event| Brief::new(self.names(), event)))
    }

    /// All of an event, by name. Like an id, a brief from before a patch is refused.
    pub fn spell_out(&self, brief: &Brief) -> Result<Event, Error> {
        brief.spell_out(self.names())
    }

    fn take_events(&mut self) -> Vec<events::Event> {
        self.engine.take_events(self.lag.is_none())
    }

    /// The world that it runs.
    pub fn world(&self) -> &World {
        &self.world
    }

    /// The time since the world's start.
    pub fn now(&self) -> Duration {
        since_start(self.realm().now())
    }

    /// The time since the midnight before the world's start.
    pub fn clock(&self) -> Duration {
        length(self.world.blueprint.rules.clock(self.realm().now()))
    }

    /// The world's calendar and clock, such as `day 8, monday, 05:00`.
    pub fn date(&self) -> String {
        let minutes = self.world.blueprint.rules.clock(self.realm().now()).0 / 60_000;
        let day = minutes / (24 * 60);
        format!(
            "day {}, {}, {:02}:{:02}",
            day + 1,
            loci_rules::time::WEEKDAYS[(day % 7) as usize],
            minutes / 60 % 24,
            minutes % 60
        )
    }

    /// A hash of the whole simulated state. Equal histories have equal hashes, within one version of the engine.
    pub fn hash(&self) -> u64 {
        Writer::of(&self.settled()).hash(self.threads.pool().as_deref())
    }

    /// Totals since the world's start, and who is stalled.
    pub fn summary(&self) -> Summary {
        let engine = self.settled();
        Summary::new(engine.realm(), Writer::of(&engine).hash(self.threads.pool().as_deref()))
    }

    /// Every area and thing.
    pub fn state(&self) -> State {
        crate::Listing::new(&self.settled(), self.world.version, None).to_state()
    }

    /// Each plot's net, tokens and cast, by name.
    pub fn plots(&self) -> BTreeMap<String, PlotState> {
        let has_sites = self.realm().world().rules.repertoire.has_sites;
        PlotState::all(&self.settled_for(|footprint| _ = has_sites.then(|| footprint.everywhere())))
    }

    /// One area or thing, and all that is in it.
    pub fn state_of(&self, thing: impl Into<Ref>) -> Result<State, Error> {
        Ok(self.listing_of(thing)?.to_state())
    }

    /// One area or thing to read. One that has been removed is an error.
    pub fn thing(&self, thing: impl Into<Ref>) -> Result<Thing<'_>, Error> {
        let (names, id) = (self.names(), self.names().present(&thing.into(), "area or thing")?);
        Thing::new(names, id).ok_or_else(|| names.fault(id, "has been removed"))
    }

    /// The id of an area or thing, even if it has been removed or folded.
    pub fn find(&self, name: &str) -> Result<Id, Error> {
        let (names, thing) = (self.names(), self.names().find(&name.into(), "area or thing")?);
        if self.realm().has_had(thing) { Ok(names.id(thing)) } else { Err(names.fault(thing, "has not been spawned")) }
    }

    /// The name of an area or thing, even if it has been removed or folded.
    pub fn name_of(&self, thing: Id) -> Result<String, Error> {
        Ok(self.names().atlas().name(self.names().find(&thing.into(), "area or thing")?))
    }

    /// The tile or anchor that is nearest to a point in the game's space, in its smallest area.
    /// It is of the areas that have an `origin` or `anchors`, and where maps lie on each other, of the smallest.
    pub fn place_at(&self, point: [f64; 3]) -> Result<Place, Error> {
        Place::point(point).pinned(self.names())
    }

    /// The tile or anchor that a place in an area comes to.
    pub fn locate(&self, place: impl Into<Place>) -> Result<Position, Error> {
        Ok(Position::new(self.realm().world(), place.into().in_area(self.names())?.1))
    }

    /// The things that a query stands for, in a fixed order.
    pub fn select(&self, query: &Query) -> Result<Vec<Id>, Error> {
        query.run(self.names())
    }

    /// The value of an expression over full names, such as `village-1/shop/counter.coal + 1`. Reading changes nothing.
    ///
    /// `None` if it reads through `none`, or from a thing that has been removed.
    pub fn evaluate(&self, expression: &str) -> Result<Option<Prop>, Error> {
        let probe = probe::probe(self.realm(), expression).map_err(misread)?;
        let engine = self.settled_for(|footprint| _ = probe::read(footprint, &probe));
        let value = Some(probe::read(engine.realm(), &probe)).filter(|value| !value.is_nan());
        Ok(value.map(|value| Prop::of_type(engine.realm(), probe.value_type, value)))
    }

    /// What a player, or any actor, could do to a thing, and what stands in the way of the rest.
    pub fn offers(&self, actor: impl Into<Ref>, target: impl Into<Ref>) -> Result<Vec<Offer>, Error> {
        Ok(crate::read::thing::offers(self.names(), self.thing(actor)?.id, self.thing(target)?.id))
    }

    /// Why an actor does what it does, at any level of detail. Asking changes nothing.
    pub fn why(&self, actor: impl Into<Ref>) -> Result<Explanation, Error> {
        self.ask(actor.into(), explain::trace, |names, id| {
            let explanation = Explanation::new(names.realm, id).ok_or_else(|| names.fault(id, NO_ACTOR))?;
            let plots = crate::PlotInstance::involving(&self.settled_for(|footprint| _ = footprint.about(id)), id);
            Ok(Explanation { plots, ..explanation })
        })
    }

    /// What an actor remembers, at any level of detail. Asking changes nothing.
    pub fn recall(&self, actor: impl Into<Ref>, question: &Recall) -> Result<Recollection, Error> {
        self.ask(actor.into(), recall::trace, |names, id| {
            names.realm.actor(id).ok_or_else(|| names.fault(id, NO_ACTOR))?;
            question.put_to(names, id)
        })
    }

    /// Every notable event that anybody still knows of. Asking changes nothing.
    pub fn history(&self) -> History {
        History::new(Names { realm: self.settled().realm(), ..self.names() }, None)
    }

    /// The same, of those that took place in an area, or in which a thing had a part. That may have been removed since.
    pub fn history_of(&self, subject: impl Into<Ref>) -> Result<History, Error> {
        let subject = self.names().find(&subject.into(), "area or thing")?;
        Ok(History::new(Names { realm: self.settled().realm(), ..self.names() }, Some(subject)))
    }

    /// Puts a question to an actor, with no settlement behind that `trace` reads.
    fn ask<T>(
        &self,
        actor: Ref,
        trace: fn(&Footprint, ThingId),
        question: impl FnOnce(Names, ThingId) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let id = self.names().find(&actor, "actor")?;
        let engine = self.settled_for(|footprint| {
            if footprint.realm.has_had(id) {
                trace(footprint, id)
            }
        });
        let names = Names { realm: engine.realm(), ..self.names() };
        question(names, names.present(&actor, "actor")?)
    }

    /// The engine with no settlement behind the others.
    fn settled(&self) -> Cow<'_, Engine> {
        self.settled_for(|footprint| _ = footprint.everywhere())
    }

    fn settled_for(&self, read: impl Fn(&Footprint)) -> Cow<'_, Engine> {
        self.engine.settled_for(self.threads.pool().as_deref(), read)
    }

    pub(crate) fn names(&self) -> Names<'_> {
        Names { realm: self.realm(), version: self.world.version }
    }

    pub(crate) fn realm(&self) -> &Realm {
        self.engine.realm()
    }

    pub(crate) fn engine(&self) -> &Engine {
        &self.engine
    }

    pub(crate) fn engine_mut(&mut self) -> &mut Engine {
        &mut self.engine
    }
}

impl std::fmt::Debug for Simulation {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_struct("Simulation").field("world", &self.world).field("now", &self.now()).finish_non_exhaustive()
    }
}
