//! A sweep that has been checked against its world, in every variant.

pub mod manifest;
mod packed;

use std::cell::LazyCell;
use std::collections::BTreeMap;
use std::panic::resume_unwind;
use std::thread::Builder;
use std::time::Duration;

use loci_api::{Detail, Error, Mistake, Script, Simulation, Source, World, WorldFiles};

use crate::sweep::Sweep;
use manifest::{ENGINE, FORMAT, Manifest, Variant, hex};

/// As much as a main thread has, so that a world which `loci run` can load does not overflow a worker's.
pub const STACK_BYTES: usize = 8 << 20;

/// It has its own copy of the world's files, so that editing them changes no batch that is under way.
pub struct Batch {
    pub(crate) manifest: Manifest,
    /// With the hashes of the files in their own line ends, by which a folder of the first release knows its world.
    pub(crate) as_written: Manifest,
    /// The files of all the variants, with line feeds, so that a copy from another system makes the same bytes.
    files: WorldFiles,
    script: Script,
    /// The first variant, which also has any native code.
    first: World,
    warnings: Vec<Mistake>,
}

impl Batch {
    /// Loads every variant, `threads` at a time, and refuses all that can be known to fail before anything runs.
    pub fn plan(source: &Source, sweep: Sweep, script: Option<Script>, threads: usize) -> Result<Self, Error> {
        sweep.check().map_err(Error::Command)?;
        let (text, script) = (script.as_ref().map(|script| script.text().to_owned()), script.unwrap_or_default());
        let (mut files, mut variants, mut first) = (BTreeMap::new(), (Vec::new(), Vec::new()), None);
        let mut warnings = Vec::new();
        let all: Vec<u64> = (0..sweep.variants()).collect();
        for some in all.chunks(threads.max(1)) {
            let check = |&variant: &u64| {
                check_variant(source, &sweep, &script, variant).map_err(|error| blame(error, &sweep.varied(variant)))
            };
            for checked in side_by_side(some, check)? {
                let (world, [variant, as_written]) = checked?;
                files.extend(world.files().files);
                variants.extend([(variant, as_written)]);
                for warning in world.warnings() {
                    warnings.extend((!warnings.contains(warning)).then(|| warning.clone()));
                }
                first.get_or_insert(world);
            }
        }
        let mut first = first.expect("a checked sweep has a variant");
        let mut written = first.files();
        (written.files, written.settings) = (files.into_iter().collect(), sweep.set.clone());
        let files = written.with_line_feeds();
        if files != written {
            first = first.with_files(&first.files().with_line_feeds())?;
        }
        let manifest = Manifest {
            format: FORMAT,
            engine: ENGINE.into(),
            world: first.name().into(),
            world_hash: hex(files.hash()),
            runs: sweep.runs(),
            sweep,
            script: text,
            variants: variants.0,
        };
        let as_written = Manifest { world_hash: hex(written.hash()), variants: variants.1, ..manifest.clone() };
        Ok(Self { manifest, as_written, files, script, first, warnings })
    }

    /// Those of all the variants, each once.
    pub fn warnings(&self) -> &[Mistake] {
        &self.warnings
    }

    pub fn sweep(&self) -> &Sweep {
        &self.manifest.sweep
    }

    pub fn world_name(&self) -> &str {
        &self.manifest.world
    }

    /// A variant's first world, and the script with its later ones, all of which are those of the manifest.
    pub(crate) fn load(&self, variant: u64) -> Result<(World, Script), Error> {
        let world = match variant {
            0 => self.first.clone(),
            _ => self.first.with_files(&with_settings(&self.files, self.sweep().settings(variant)))?,
        };
        let script = self.script.preloaded(&world)?;
        if hashes(&world, &script.worlds(&world).collect::<Result<Vec<_>, _>>()?, portable_hash)
            != self.manifest.variants[variant as usize].world_hashes
        {
            return Err(Error::Command(
                "the world, or a file that the script loads, is not what the batch began with".into(),
            ));
        }
        Ok((world, script))
    }
}

fn with_settings(files: &WorldFiles, settings: Vec<String>) -> WorldFiles {
    let mut files = files.clone();
    files.settings = settings;
    files
}

/// A run at its start, as `loci run` would begin it.
pub(crate) fn begin(world: &World, sweep: &Sweep, seed: u64) -> Result<Simulation, Error> {
    let mut simulation = Simulation::new(world, seed);
    simulation.set_threads(1)?;
    if sweep.detail != Detail::Auto {
        simulation.set_detail(sweep.detail);
    }
    for area in &sweep.observe {
        simulation.observe(area).map_err(|error| Error::Command(format!("cannot observe `{area}`: {error}")))?;
    }
    Ok(simulation)
}

/// The world, and its entries for the manifest and for that of the files as they are written.
fn check_variant(
    source: &Source,
    sweep: &Sweep,
    script: &Script,
    variant: u64,
) -> Result<(World, [Variant; 2]), Error> {
    let world = sweep.settings(variant).iter().fold(source.clone(), |source, setting| source.set(setting)).load()?;
    let simulation = begin(&world, sweep, sweep.seeds.nth(0))?;
    if Duration::from_millis(sweep.for_ms) > Simulation::TIME_MAX {
        return Err(Error::Command("a world runs for 10,000 years at most".into()));
    }
    script.check(&simulation)?;
    let later: Vec<World> = script.worlds(&world).collect::<Result<_, _>>()?;
    for track in &sweep.track {
        let read = |simulation: &Simulation| track.read(simulation, &LazyCell::new(|| simulation.plots()));
        let makes_sense_in = |world| read(&Simulation::new(world, 0)).is_ok();
        if let Err(error) = read(&simulation)
            && !later.iter().any(makes_sense_in)
        {
            return Err(Error::Command(format!("cannot track `{}`: {error}", track.expression)));
        }
    }
    let entry =
        |hash: fn(&World) -> u64| Variant { set: sweep.varied(variant), world_hashes: hashes(&world, &later, hash) };
    let entries = [entry(portable_hash), entry(World::hash)];
    Ok((world, entries))
}

/// On threads of their own, since a shared pool has none left in a process that Python has forked.
fn side_by_side<T: Send>(variants: &[u64], work: impl Fn(&u64) -> T + Sync) -> Result<Vec<T>, Error> {
    let work = &work;
    std::thread::scope(|scope| {
        let start = |variant| Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, move || work(variant));
        let threads = variants.iter().map(start).collect::<Result<Vec<_>, _>>();
        let threads = threads.map_err(|error| Error::Command(format!("cannot start a thread: {error}")))?;
        Ok(threads.into_iter().map(|thread| thread.join().unwrap_or_else(|panic| resume_unwind(panic))).collect())
    })
}

fn hashes(first: &World, later: &[World], hash: fn(&World) -> u64) -> Vec<String> {
    [first].into_iter().chain(later).map(hash).map(hex).collect()
}

fn portable_hash(world: &World) -> u64 {
    world.files().with_line_feeds().hash()
}

/// Says which of the varied values an error came with.
fn blame(error: Error, varied: &[String]) -> Error {
    if varied.is_empty() { error } else { error.noting(&format!("with {}", varied.join(" and "))) }
}
