//! A running world, which any number of Python's threads may share.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use genius_loci::inspect::Counters;
use genius_loci::{Command, Error, Listing, Prop, Query, Recall, Script};
use parking_lot::Mutex;
use pyo3::prelude::*;
use serde_json::Value;

use crate::errors::{LociError, exception};
use crate::world::World;
use crate::{json, motion};

/// An advance comes back for the GIL about this often, to see if Ctrl-C has been pressed.
const SLICE_WALL_TIME: Duration = Duration::from_millis(200);
const SLICE_MIN: Duration = Duration::from_secs(3600);

struct Running {
    simulation: genius_loci::Simulation,
    threads: usize,
    /// The process that its threads are in. A fork has none of them.
    process: Option<u32>,
    /// A panic has left it half changed.
    is_broken: bool,
}

/// The lock is a fair one, so that a reader gets its turn between the slices of a long advance.
#[pyclass(frozen, module = "genius_loci._native")]
pub struct Simulation(Mutex<Running>);

impl Simulation {
    fn make(
        py: Python,
        threads: usize,
        make: impl FnOnce() -> Result<genius_loci::Simulation, Error> + Send,
    ) -> PyResult<Self> {
        let simulation = py.detach(make).map_err(exception)?;
        let made = Self(Mutex::new(Running { simulation, threads, process: None, is_broken: false }));
        made.with(py, |_| Ok(())).map(|()| made)
    }

    fn with<T: Send>(
        &self,
        py: Python,
        work: impl FnOnce(&mut genius_loci::Simulation) -> Result<T, Error> + Send,
    ) -> PyResult<T> {
        py.detach(|| {
            let Running { simulation, threads, process, is_broken } = &mut *self.0.lock();
            if *is_broken {
                return Err(LociError::new_err("this simulation has broken down; go on from a snapshot"));
            }
            if process.replace(std::process::id()) != Some(std::process::id()) {
                simulation.set_threads(*threads).map_err(crate::value_error)?;
            }
            *is_broken = true;
            let done = work(simulation);
            *is_broken = false;
            done.map_err(exception)
        })
    }
}

/// The fields of the package's `Actor`.
type Sighting = (String, Option<String>, Option<(f64, f64, f64)>, Option<String>, Option<String>);

/// A value as it would be read from the command's JSON.
#[derive(IntoPyObject)]
enum Plain {
    Truth(bool),
    Whole(i64),
    Number(f64),
    Text(String),
}

impl Plain {
    fn of(prop: Prop) -> Option<Self> {
        match serde_json::to_value(prop).ok()? {
            Value::Bool(truth) => Some(Self::Truth(truth)),
            Value::Number(number) => number.as_i64().map(Self::Whole).or(number.as_f64().map(Self::Number)),
            Value::String(text) => Some(Self::Text(text)),
            _ => None,
        }
    }
}

fn listing<'a>(simulation: &'a genius_loci::Simulation, inside: Option<&str>) -> Result<Listing<'a>, Error> {
    inside.map_or_else(|| Ok(simulation.listing()), |it| simulation.listing_of(it))
}

#[pymethods]
impl Simulation {
    #[staticmethod]
    fn begin(py: Python, world: &World, seed: u64, threads: usize) -> PyResult<Self> {
        Self::make(py, threads, || Ok(genius_loci::Simulation::new(&world.loaded, seed)))
    }

    #[staticmethod]
    fn load(py: Python, path: PathBuf, world: Option<&World>, threads: usize) -> PyResult<Self> {
        Self::make(py, threads, || match world {
            Some(world) => genius_loci::Simulation::load_in(path, &world.loaded),
            None => genius_loci::Simulation::load(path),
        })
    }

    #[staticmethod]
    fn from_bytes(py: Python, snapshot: &[u8], world: Option<&World>, threads: usize) -> PyResult<Self> {
        Self::make(py, threads, || match world {
            Some(world) => genius_loci::Simulation::from_bytes_in(snapshot, &world.loaded),
            None => genius_loci::Simulation::from_bytes(snapshot),
        })
    }

    fn copy(&self, py: Python) -> PyResult<Self> {
        let mut copy = self.with(py, |simulation| Ok(simulation.clone()))?;
        copy.record_events(false);
        copy.drain_briefs().for_each(drop);
        Self::make(py, 1, || Ok(copy))
    }

    fn allow_trailing(&self, py: Python, millis: u64) -> PyResult<()> {
        self.with(py, |simulation| {
            simulation.allow_trailing(Duration::from_millis(millis));
            Ok(())
        })
    }

    fn settle(&self, py: Python) -> PyResult<()> {
        self.with(py, |simulation| {
            simulation.settle();
            Ok(())
        })
    }

    fn prop(&self, py: Python, thing: &str, prop: &str) -> PyResult<Option<Plain>> {
        self.with(py, |simulation| Ok(simulation.thing(thing)?.prop(prop).and_then(Plain::of)))
    }

    fn stock(&self, py: Python, thing: &str, good: &str) -> PyResult<u64> {
        self.with(py, |simulation| {
            simulation.thing(thing)?.goods(good).ok_or_else(|| Error::Command(format!("unknown good `{good}`")))
        })
    }

    fn actors(&self, py: Python, inside: Option<&str>) -> PyResult<Vec<Sighting>> {
        let query = inside.into_iter().fold(Query::all().actors(), Query::inside);
        self.with(py, |simulation| {
            let sighting = |id| {
                let actor = simulation.thing(id)?;
                let (area, point) = actor.position().map(|at| (at.area, at.point.into())).unzip();
                let interaction = actor.interaction().map(|(name, _)| name.into());
                Ok((actor.name(), area, point, actor.activity().map(String::from), interaction))
            };
            simulation.select(&query)?.into_iter().map(sighting).collect()
        })
    }

    fn motion(&self, py: Python, thing: &str) -> PyResult<Option<motion::Motion>> {
        self.with(py, |simulation| motion::motion(simulation, thing))
    }

    fn route(&self, py: Python, actor: &str) -> PyResult<Vec<motion::Waypoint>> {
        self.with(py, |simulation| motion::route(simulation, actor))
    }

    fn journey(&self, py: Python, thing: &str) -> PyResult<Option<motion::Journey>> {
        self.with(py, |simulation| motion::journey(simulation, thing))
    }

    fn roles(&self, py: Python, actor: &str) -> PyResult<Vec<(String, String, Option<String>)>> {
        self.with(py, |simulation| {
            Ok(simulation.thing(actor)?.roles().into_iter().map(|it| (it.role, it.specialist, it.slot)).collect())
        })
    }

    fn area_at(&self, py: Python, point: [f64; 3]) -> PyResult<String> {
        self.with(py, |simulation| Ok(simulation.thing(simulation.place_at(point)?.holder())?.name()))
    }

    fn save(&self, py: Python, path: PathBuf) -> PyResult<()> {
        self.with(py, |simulation| simulation.save(path))
    }

    fn to_bytes(&self, py: Python) -> PyResult<Vec<u8>> {
        self.with(py, |simulation| Ok(simulation.to_bytes()))
    }

    fn advance(&self, py: Python, millis: u64, script: Option<PathBuf>) -> PyResult<()> {
        let script = script.map(Script::load).transpose().map_err(exception)?.unwrap_or_default();
        let (mut left, mut slice) = (Duration::from_millis(millis), SLICE_MIN);
        self.with(py, |simulation| {
            // An end that no world can reach is refused now, and not after all the slices before it.
            let end = genius_loci::parse_duration(&genius_loci::format_duration(simulation.now() + left));
            end.map_err(|_| Error::Command("a world runs for 10,000 years at most".into()))?;
            script.check(simulation)
        })?;
        while !left.is_zero() {
            self.with(py, |simulation| {
                let began = Instant::now();
                while !left.is_zero() && began.elapsed() < SLICE_WALL_TIME {
                    let (span, slice_began) = (slice.min(left), Instant::now());
                    simulation.play(&script, span)?;
                    left -= span;
                    let is_brief = slice_began.elapsed() < SLICE_WALL_TIME / 2;
                    slice = if is_brief { slice.saturating_mul(2) } else { (slice / 2).max(SLICE_MIN) };
                }
                Ok(())
            })?;
            py.check_signals()?;
        }
        Ok(())
    }

    fn submit(&self, py: Python, line: &str) -> PyResult<Option<String>> {
        self.with(py, |simulation| {
            let spawned = simulation.submit(line.parse::<Command>()?)?;
            spawned.map(|id| Ok(simulation.thing(id)?.name())).transpose()
        })
    }

    fn now(&self, py: Python) -> PyResult<u64> {
        self.with(py, |simulation| Ok(simulation.now().as_millis() as u64))
    }

    fn date(&self, py: Python) -> PyResult<String> {
        self.with(py, |simulation| Ok(simulation.date()))
    }

    fn hash(&self, py: Python) -> PyResult<u64> {
        self.with(py, |simulation| Ok(simulation.hash()))
    }

    fn world_name(&self, py: Python) -> PyResult<String> {
        self.with(py, |simulation| Ok(simulation.world().name().into()))
    }

    fn migration(&self, py: Python) -> PyResult<String> {
        self.with(py, |simulation| Ok(json(simulation.migration())))
    }

    fn summary(&self, py: Python) -> PyResult<String> {
        self.with(py, |simulation| Ok(json(&simulation.summary())))
    }

    fn goods(&self, py: Python) -> PyResult<String> {
        self.with(py, |simulation| Ok(json(&Counters::of(simulation).goods())))
    }

    fn activities(&self, py: Python) -> PyResult<String> {
        self.with(py, |simulation| Ok(json(&Counters::of(simulation).activities())))
    }

    fn evaluate(&self, py: Python, expression: &str) -> PyResult<Option<Plain>> {
        self.with(py, |simulation| Ok(simulation.evaluate(expression)?.and_then(Plain::of)))
    }

    fn state(&self, py: Python, inside: Option<&str>) -> PyResult<String> {
        self.with(py, |simulation| Ok(json(&listing(simulation, inside)?)))
    }

    fn areas(&self, py: Python, inside: Option<&str>) -> PyResult<String> {
        self.with(py, |simulation| Ok(json(&listing(simulation, inside)?.areas().collect::<BTreeMap<_, _>>())))
    }

    fn things(
        &self,
        py: Python,
        inside: Option<&str>,
        kind: Option<&str>,
        condition: Option<&str>,
        actors: bool,
    ) -> PyResult<String> {
        let query = if actors { Query::all().actors() } else { Query::all() };
        let query = inside.into_iter().fold(query, Query::inside);
        let query = condition.into_iter().fold(kind.into_iter().fold(query, Query::of_kind), Query::matching);
        self.with(py, |simulation| {
            Ok(json(&simulation.listing().matching(&query)?.things().collect::<BTreeMap<_, _>>()))
        })
    }

    fn why(&self, py: Python, actor: &str) -> PyResult<String> {
        self.with(py, |simulation| Ok(json(&simulation.why(actor)?)))
    }

    fn recall(
        &self,
        py: Python,
        actor: &str,
        between: Option<(u64, u64)>,
        inside: Option<&str>,
        about: Option<&str>,
    ) -> PyResult<String> {
        let question = between.map_or(Recall::all(), |(from, to)| {
            Recall::all().between(Duration::from_millis(from), Duration::from_millis(to))
        });
        let question = about.into_iter().fold(inside.into_iter().fold(question, Recall::inside), Recall::about);
        self.with(py, |simulation| Ok(json(&simulation.recall(actor, &question)?)))
    }

    fn history(&self, py: Python, of: Option<&str>) -> PyResult<String> {
        self.with(py, |simulation| {
            Ok(json(&of.map_or_else(|| Ok(simulation.history()), |of| simulation.history_of(of))?))
        })
    }

    fn plots(&self, py: Python) -> PyResult<String> {
        self.with(py, |simulation| Ok(json(&simulation.plots())))
    }

    fn record_events(&self, py: Python, record: bool) -> PyResult<()> {
        self.with(py, |simulation| {
            simulation.record_events(record);
            Ok(())
        })
    }

    fn drain_events(&self, py: Python) -> PyResult<String> {
        self.with(py, |simulation| Ok(json(&simulation.drain_events().collect::<Vec<_>>())))
    }
}
