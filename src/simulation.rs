//! A running world.

use std::io::Write;
use std::num::NonZeroUsize;
use std::path::Path;
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use loci_engine::snapshot::{Snapshot, SnapshotError};
use loci_engine::{EffectError, Engine};
use loci_lod::layout::Position;
use loci_rules::spelling::suggest;
use loci_rules::{Geography, Location, ThingId, Time};
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::script::Verb;
use crate::{Error, Event, Explanation, Script, State, Summary, World};

const THREADS_MAX: usize = 1024;

/// One thread a core, shared by the simulations that ask for nothing else. `None` on one core.
static ALL_CORES: LazyLock<Option<Arc<ThreadPool>>> =
    LazyLock::new(|| pool_of(std::thread::available_parallelism().map_or(1, NonZeroUsize::get)).ok().flatten());

fn pool_of(threads: usize) -> Result<Option<Arc<ThreadPool>>, rayon::ThreadPoolBuildError> {
    let build = || {
        ThreadPoolBuilder::new().num_threads(threads).thread_name(|index| format!("loci-{index}")).build().map(Arc::new)
    };
    (threads > 1).then(build).transpose()
}

/// How much of a world is simulated tile by tile.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Detail {
    /// Whatever is observed, and what lingers from having been.
    #[default]
    Auto,
    /// Everything.
    Full,
    /// Nothing: every activity is atomic, whoever looks. Nothing folds or falls dormant either.
    Abstract,
}

#[derive(Clone)]
enum Threads {
    AllCores,
    Own(Option<Arc<ThreadPool>>),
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
    /// What `advance` has been given beyond whole milliseconds.
    spare: Duration,
    /// The events from before the world was last changed that have yet to be taken.
    backlog: Vec<Event>,
}

impl Simulation {
    /// The world at its start, with nobody looking.
    pub fn new(world: &World, seed: u64) -> Self {
        Self::around(world.clone(), Engine::new(world.blueprint.clone(), seed))
    }

    fn around(world: World, engine: Engine) -> Self {
        Self { world, engine, threads: Threads::AllCores, spare: Duration::ZERO, backlog: Vec::new() }
    }

    /// Resumes from a snapshot, which carries its own world.
    pub fn from_bytes(snapshot: &[u8]) -> Result<Self, Error> {
        Self::restore(snapshot, None)
    }

    /// Resumes from a snapshot in a world that is loaded already. If that is the snapshot's own, it resumes exactly.
    ///
    /// If it has been patched since, everything is matched by name, and an activity whose steps have changed
    /// starts afresh. A patch that takes away a thing or a good is refused.
    pub fn from_bytes_in(snapshot: &[u8], world: &World) -> Result<Self, Error> {
        Self::restore(snapshot, Some(world))
    }

    fn restore(bytes: &[u8], world: Option<&World>) -> Result<Self, Error> {
        let refused = |error: SnapshotError| Error::Snapshot(error.to_string());
        let snapshot = Snapshot::read(bytes).map_err(refused)?;
        let world = world.cloned().map_or_else(|| World::from_content(snapshot.content()), Ok)?;
        let engine = snapshot.restore(world.blueprint.clone(), &world.content).map_err(refused)?;
        Ok(Self::around(world, engine))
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
        let bytes = std::fs::read(path).map_err(|source| Error::File { action: "read", path: path.into(), source })?;
        Self::restore(&bytes, world).map_err(|error| match error {
            Error::Snapshot(cause) => Error::Snapshot(format!("{}: {cause}", path.display())),
            other => other,
        })
    }

    /// A snapshot that carries the world, and resumes exactly.
    pub fn to_bytes(&self) -> Vec<u8> {
        self.engine.save(&self.world.content, self.pool().as_deref())
    }

    /// Writes a snapshot. The file is replaced in one step, so a failure leaves the earlier one whole.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        let path = path.as_ref();
        replace_file(path, &self.to_bytes()).map_err(|source| Error::File {
            action: "write",
            path: path.into(),
            source,
        })
    }

    /// How many threads to run on. The default is one a core, and 1 starts no thread at all.
    pub fn set_threads(&mut self, threads: usize) -> Result<(), Error> {
        if !(1..=THREADS_MAX).contains(&threads) {
            return Err(Error::Command(format!("the number of threads must be from 1 to {THREADS_MAX}")));
        }
        self.threads = Threads::Own(
            pool_of(threads).map_err(|error| Error::Command(format!("cannot start {threads} threads: {error}")))?,
        );
        Ok(())
    }

    /// How many threads it runs on.
    pub fn threads(&self) -> usize {
        self.pool().map_or(1, |pool| pool.current_num_threads())
    }

    pub(crate) fn pool(&self) -> Option<Arc<ThreadPool>> {
        match &self.threads {
            Threads::AllCores => ALL_CORES.clone(),
            Threads::Own(pool) => pool.clone(),
        }
    }

    /// Runs all that happens from now up to, and not including, `span` later. A world runs for 10,000 years at most.
    pub fn advance(&mut self, span: Duration) -> Result<(), Error> {
        self.play(&Script::default(), span)
    }

    /// Advances, and carries out those of a script's commands that fall in that time.
    /// At one that cannot apply it stops, at that command's time.
    pub fn play(&mut self, script: &Script, span: Duration) -> Result<(), Error> {
        let span = span.saturating_add(self.spare);
        let end = i64::try_from(span.as_millis()).ok().map(|millis| self.engine.now() + loci_rules::Duration(millis));
        let end = end
            .filter(|end| end.0 <= loci_rules::Duration::MAX.0)
            .ok_or_else(|| Error::Command("a world runs for 10,000 years at most".into()))?;
        let pool = self.pool();
        for line in script.lines_in(self.engine.now()..end) {
            self.engine.advance(line.time, pool.as_deref());
            let done = match line.verb {
                Verb::Do => self.apply(script.argument(line)),
                Verb::Observe { tile, radius } => self.observe_within(script.argument(line), tile, radius),
                Verb::Pin => self.pin(script.argument(line)),
                Verb::Unpin => self.unpin(script.argument(line)),
                Verb::Leave => self.leave(script.argument(line)),
                Verb::Load => self.world.with_pack(script.pack(line)).and_then(|world| self.change_world(&world)),
            };
            done.map_err(|error| Error::mistakes([script.refusal(line, &error)]))?;
        }
        self.engine.advance(end, pool.as_deref());
        self.spare = Duration::from_nanos(u64::from(span.subsec_nanos() % 1_000_000));
        Ok(())
    }

    /// Applies an effect now, such as `make 5 coal in village-1/shop/counter`. It overrides claims.
    pub fn apply(&mut self, effect: &str) -> Result<(), Error> {
        self.engine.apply(effect).map_err(|error| match error {
            EffectError::Syntax(error) => Error::Command(with_help(error.message, error.help)),
            EffectError::Refused(cause) => Error::Command(format!("this effect cannot apply: {cause}")),
        })
    }

    /// Goes on in a changed world, such as this one [`with_pack`](World::with_pack). Actors keep their roles, and what they
    /// are in the middle of. After an error the simulation is as it was.
    pub fn change_world(&mut self, world: &World) -> Result<(), Error> {
        let mut earlier = self.clone();
        earlier.engine.catch_up();
        let mut engine = Self::restore(&earlier.to_bytes(), Some(world))?.engine;
        engine.succeed(&earlier.engine);
        (self.backlog, self.world, self.engine) = (earlier.drain_events().collect(), world.clone(), engine);
        Ok(())
    }

    /// Adds an observer, who has this area and all that is in it simulated in full detail.
    pub fn observe(&mut self, area: &str) -> Result<(), Error> {
        self.observe_within(area, None, 0)
    }

    /// Adds an observer who also has every area within `radius` tiles expanded, along the route from a tile of its area, or
    /// with none, from the area's middle. To move it, add the new one and then [`leave`](Simulation::leave) the old.
    pub fn observe_within(&mut self, area: &str, tile: Option<[u32; 2]>, radius: u32) -> Result<(), Error> {
        let (area, at) = self.viewpoint(area, tile)?;
        self.engine.observe(area, at, radius);
        Ok(())
    }

    pub(crate) fn viewpoint(&self, name: &str, tile: Option<[u32; 2]>) -> Result<(ThingId, Location), Error> {
        let (atlas, area) = (&self.world.blueprint.atlas, self.area(name)?);
        let spot = atlas.layout(area.home()).locate(Position { area: area.local() as u32, tile });
        let at = spot
            .map(|spot| Location { settlement: area.home(), spot })
            .filter(|&at| tile.is_none() || atlas.area_contains(area, at));
        Ok((
            area,
            at.ok_or_else(|| {
                Error::Command(format!("{:?} is not a floor tile of `{name}`", tile.unwrap_or_default()))
            })?,
        ))
    }

    /// Keeps an area and all that is in it in full detail with nobody looking, for the sake of a story.
    pub fn pin(&mut self, area: &str) -> Result<(), Error> {
        let area = self.area(area)?;
        self.engine.move_membrane(|membrane| membrane.pins.push(area));
        Ok(())
    }

    /// Takes one pin out of an area.
    pub fn unpin(&mut self, area: &str) -> Result<(), Error> {
        let id = self.area(area)?;
        if !self.engine.membrane().pins.contains(&id) {
            return Err(Error::Command(format!("`{area}` is not pinned")));
        }
        self.engine.move_membrane(|membrane| membrane.unpin(id));
        Ok(())
    }

    /// The area of each pin.
    pub fn pins(&self) -> Vec<String> {
        self.engine.membrane().pins.iter().map(|&area| self.world.blueprint.atlas.name(area)).collect()
    }

    /// Takes the oldest observer away from an area.
    pub fn leave(&mut self, area: &str) -> Result<(), Error> {
        let id = self.area(area)?;
        if !self.engine.membrane().observers.iter().any(|observer| observer.area == id) {
            return Err(Error::Command(format!("nobody is observing `{area}`")));
        }
        self.engine.move_membrane(|membrane| membrane.leave(id));
        Ok(())
    }

    /// The area of each observer.
    pub fn observers(&self) -> Vec<String> {
        let observers = self.engine.membrane().observers.iter();
        observers.map(|observer| self.world.blueprint.atlas.name(observer.area)).collect()
    }

    /// Refines or coarsens the whole world, or leaves that to the observers.
    pub fn set_detail(&mut self, detail: Detail) {
        let detail = match detail {
            Detail::Auto => loci_lod::Detail::Auto,
            Detail::Full => loci_lod::Detail::Full,
            Detail::Abstract => loci_lod::Detail::Abstract,
        };
        if detail != self.engine.membrane().detail {
            self.engine.set_detail(detail);
        }
    }

    /// What [`Simulation::set_detail`] last chose.
    pub fn detail(&self) -> Detail {
        match self.engine.membrane().detail {
            loci_lod::Detail::Auto => Detail::Auto,
            loci_lod::Detail::Full => Detail::Full,
            loci_lod::Detail::Abstract => Detail::Abstract,
        }
    }

    /// Whether to keep events for [`Simulation::drain_events`]. They are not kept until asked for.
    pub fn record_events(&mut self, record: bool) {
        self.engine.listen(record);
    }

    /// Whether to keep an event for all that any actor learns, too. There are many of these.
    pub fn record_learning(&mut self, record: bool) {
        self.engine.listen_to_minds(record);
    }

    /// The events since the last call, in order of time.
    pub fn drain_events(&mut self) -> impl Iterator<Item = Event> + '_ {
        let events = self.engine.take_events();
        std::mem::take(&mut self.backlog)
            .into_iter()
            .chain(events.into_iter().map(|event| Event::new(&self.engine, event)))
    }

    /// The world that it runs.
    pub fn world(&self) -> &World {
        &self.world
    }

    /// The time since the world's start.
    pub fn now(&self) -> Duration {
        since_start(self.engine.now())
    }

    /// The world's calendar and clock, such as `day 8, monday, 05:00`.
    pub fn date(&self) -> String {
        let minutes = self.world.blueprint.rules.clock(self.engine.now()).0 / 60_000;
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
        self.engine.hash(self.pool().as_deref())
    }

    /// Totals since the world's start, and who is stalled.
    pub fn summary(&self) -> Summary {
        Summary::new(&self.engine, self.hash())
    }

    /// Every area and thing.
    pub fn state(&self) -> State {
        State::new(&self.engine, self.world.blueprint.atlas.all().iter().copied())
    }

    /// One area or thing, and all that is in it.
    pub fn state_of(&self, name: &str) -> Result<State, Error> {
        let root = self.find(name, "area or thing")?;
        if self.engine.is_folded(root) {
            return Err(Error::Command(format!("`{name}` is folded into a count until somebody looks")));
        }
        if self.engine.state(root).is_none() {
            return Err(Error::Command(format!("`{name}` has been removed")));
        }
        Ok(State::new(&self.engine, self.engine.with_contents(root).into_iter()))
    }

    /// Why an actor does what it does, at any level of detail. Asking changes nothing.
    pub fn why(&self, actor: &str) -> Result<Explanation, Error> {
        let id = self.find(actor, "actor")?;
        let cause =
            if self.engine.state(id).is_none() { "has been removed" } else { "has no goals, so it is not an actor" };
        Explanation::new(&self.engine, id).ok_or_else(|| Error::Command(format!("`{actor}` {cause}")))
    }

    pub(crate) fn engine(&self) -> &Engine {
        &self.engine
    }

    pub(crate) fn engine_mut(&mut self) -> &mut Engine {
        &mut self.engine
    }

    fn find(&self, name: &str, what: &str) -> Result<ThingId, Error> {
        let atlas = &self.world.blueprint.atlas;
        atlas.find(name).ok_or_else(|| {
            Error::Command(with_help(format!("unknown {what} `{name}`"), suggest(name, atlas.names_like(name))))
        })
    }

    pub(crate) fn area(&self, name: &str) -> Result<ThingId, Error> {
        let area = Some(self.find(name, "area")?).filter(|&area| self.world.blueprint.atlas.is_area(area));
        area.ok_or_else(|| Error::Command(format!("`{name}` is a thing, and only an area can be observed or pinned")))
    }
}

impl std::fmt::Debug for Simulation {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_struct("Simulation").field("world", &self.world).field("now", &self.now()).finish_non_exhaustive()
    }
}

pub(crate) fn since_start(time: Time) -> Duration {
    Duration::from_millis(time.0 as u64)
}

fn with_help(message: String, help: Option<String>) -> String {
    help.map_or(message.clone(), |help| format!("{message}; {help}"))
}

fn replace_file(path: &Path, bytes: &[u8]) -> std::io::Result<()> {
    // A link is followed, and a device or a pipe is written to, so that neither is replaced by a file.
    let path = path.canonicalize().unwrap_or_else(|_| path.into());
    let earlier = path.metadata().ok();
    if earlier.as_ref().is_some_and(|earlier| !earlier.is_file()) {
        return std::fs::write(path, bytes);
    }
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let mut draft =
        tempfile::Builder::new().prefix(".loci-").make_in(folder, |name| std::fs::File::create_new(name))?;
    draft.as_file_mut().write_all(bytes)?;
    earlier.map_or(Ok(()), |earlier| draft.as_file().set_permissions(earlier.permissions()))?;
    draft.as_file().sync_all()?;
    draft.persist(path).map(drop).map_err(|failure| failure.error)
}
