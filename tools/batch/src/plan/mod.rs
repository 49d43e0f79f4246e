//! A sweep that has been checked against its world, in every variant.

use std::collections::BTreeMap;
use std::panic::resume_unwind;
use std::thread::Builder;
use std::time::Duration;

use loci_engine::snapshot::Content;

use super::manifest::{ENGINE, FORMAT, Manifest, Variant, hex};
use super::{STACK_BYTES, Sweep};
use crate::world::with_line_feeds;
use crate::{Detail, Error, Mistake, Script, Simulation, Source, World};

/// It has its own copy of the world's files, so that editing them changes no batch that is under way.
pub struct Batch {
    pub(super) manifest: Manifest,
    /// With the hashes of the files in their own line ends, by which a folder of the first release knows its world.
    pub(super) as_written: Manifest,
    /// The files of all the variants, with line feeds, so that a copy from another system makes the same bytes.
    pub(super) content: Content,
    pub(super) script: Script,
    /// The first variant, which also has any native code.
    pub(super) first: World,
    pub(super) warnings: Vec<Mistake>,
}

impl Batch {
    /// Loads every variant, `threads` at a time, and refuses all that can be known to fail before anything runs.
    pub fn plan(source: &Source, sweep: Sweep, script: Option<Script>, threads: usize) -> Result<Self, Error> {
        sweep.check().map_err(Error::Command)?;
        let (text, script) = (script.as_ref().map(|script| script.to_parts().2), script.unwrap_or_default());
        let (mut files, mut variants, mut first) = (BTreeMap::new(), (Vec::new(), Vec::new()), None);
        let mut warnings = Vec::new();
        let all: Vec<u64> = (0..sweep.variants()).collect();
        for some in all.chunks(threads.max(1)) {
            let check = |&variant: &u64| {
                check_variant(source, &sweep, &script, variant).map_err(|error| blame(error, &sweep.varied(variant)))
            };
            for checked in side_by_side(some, check)? {
                let (world, [variant, as_written]) = checked?;
                files.extend(world.content.files.iter().cloned());
                variants.extend([(variant, as_written)]);
                for warning in world.warnings() {
                    warnings.extend((!warnings.contains(warning)).then(|| warning.clone()));
                }
                first.get_or_insert(world);
            }
        }
        let mut first = first.expect("a checked sweep has a variant");
        let (roots, settings) = (first.content.roots.clone(), sweep.set.clone());
        let written = Content { files: files.into_iter().collect(), roots, settings };
        let content = with_line_feeds(&written);
        if content.files != written.files {
            first = first.with_content(&with_line_feeds(&first.content))?;
        }
        let manifest = Manifest {
            format: FORMAT,
            engine: ENGINE.into(),
            world: first.name().into(),
            world_hash: hex(content.hash()),
            runs: sweep.runs(),
            sweep,
            script: text,
            variants: variants.0,
        };
        let as_written = Manifest { world_hash: hex(written.hash()), variants: variants.1, ..manifest.clone() };
        Ok(Self { manifest, as_written, content, script, first, warnings })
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

    pub(super) fn world(&self, variant: u64) -> Result<World, Error> {
        let world = match variant {
            0 => self.first.clone(),
            _ => self
                .first
                .with_content(&Content { settings: self.sweep().settings(variant), ..self.content.clone() })?,
        };
        if hashes(&world, &self.script.later_worlds(&world)?, portable_hash)
            != self.manifest.variants[variant as usize].world_hashes
        {
            return Err(Error::Command(
                "the world, or a file that the script loads, is not what the batch began with".into(),
            ));
        }
        Ok(world)
    }
}

/// A run at its start, as `loci run` would begin it.
pub(super) fn begin(world: &World, sweep: &Sweep, seed: u64) -> Result<Simulation, Error> {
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
    simulation.end_of(Duration::from_millis(sweep.for_ms))?;
    script.check(&simulation)?;
    let later = script.later_worlds(&world)?;
    for track in &sweep.track {
        let makes_sense_in = |world| Simulation::new(world, 0).evaluate(&track.expression).is_ok();
        if let Err(error) = simulation.evaluate(&track.expression)
            && !later.iter().any(makes_sense_in)
        {
            return Err(Error::Command(format!("cannot track `{}`: {error}", track.expression)));
        }
    }
    let entry =
        |hash: fn(&World) -> u64| Variant { set: sweep.varied(variant), world_hashes: hashes(&world, &later, hash) };
    let entries = [entry(portable_hash), entry(|world| world.version)];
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
    with_line_feeds(&world.content).hash()
}

/// Says which of the varied values an error came with.
fn blame(error: Error, varied: &[String]) -> Error {
    if varied.is_empty() { error } else { error.noting(&format!("with {}", varied.join(" and "))) }
}
