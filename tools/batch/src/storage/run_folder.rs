//! The files of one run: its samples, then each snapshot that they lead up to, and last of all its result.

use std::fs::File;
use std::io::{BufRead, BufReader, Seek, SeekFrom, Write};
use std::path::PathBuf;
use std::time::Duration;

use loci_api::files::replace_file;
use loci_api::{Error, Simulation, World, WorldFiles, format_duration};
use serde::{Deserialize, Serialize};

use super::lock::{Lock, open_in_place};
use super::sample::Sample;
use super::{drafts, remove_if_there};
use crate::plan::manifest::hex;
use crate::sweep::timetable::Timetable;

pub const SAMPLES: &str = "samples.jsonl";
const RESULT: &str = "result.json";
/// Where an unfinished run goes on from, if that is between two snapshots.
pub const CHECKPOINT: &str = "checkpoint.loci";

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(tag = "status", rename_all = "snake_case")]
pub enum Ending {
    Done { hash: String, actors: u64, decisions: u64, stalled: u64 },
    Failed { error: String },
}

impl Ending {
    pub fn of(simulation: &Simulation) -> Self {
        let summary = simulation.summary();
        let (actors, stalled) = (summary.actors as u64, summary.stalled.len() as u64);
        Self::Done { hash: hex(summary.hash), actors, decisions: summary.decisions, stalled }
    }
}

#[derive(Serialize, Deserialize)]
struct RunResult {
    #[serde(flatten)]
    ending: Ending,
    /// Of the samples and snapshots together, which tells if one has since been lost or cut short.
    bytes: Option<u64>,
}

pub fn snapshot_name(time: u64) -> String {
    format!("{}.loci", format_duration(Duration::from_millis(time)))
}

#[derive(Clone)]
pub struct RunFolder {
    pub path: PathBuf,
    lock: PathBuf,
    timetable: Timetable,
}

impl RunFolder {
    pub fn new(path: PathBuf, lock: PathBuf, timetable: Timetable) -> Self {
        Self { path, lock, timetable }
    }

    /// What a run that is done has, besides its result.
    pub fn file_names(&self) -> impl Iterator<Item = String> + use<> {
        [SAMPLES.to_owned()].into_iter().chain(self.timetable.snapshots().map(snapshot_name))
    }

    fn bytes(&self) -> Option<u64> {
        self.file_names().map(|name| Some(self.path.join(name).metadata().ok()?.len())).sum()
    }

    /// `None` while there is more to do.
    pub fn ending(&self) -> Option<Ending> {
        let RunResult { ending, bytes } = serde_json::from_slice(&self.read(RESULT)?).ok()?;
        (matches!(ending, Ending::Failed { .. }) || bytes.is_some() && bytes == self.bytes()).then_some(ending)
    }

    /// Whether nothing is left to do or to mend. It reads every snapshot, since damage need not change a size.
    pub fn is_done(&self) -> bool {
        matches!(self.ending(), Some(Ending::Done { .. })) && self.timetable.snapshots().all(|time| self.is_sound(time))
    }

    fn read(&self, name: &str) -> Option<Vec<u8>> {
        std::fs::read(self.path.join(name)).ok()
    }

    /// Whether the snapshot of that time passes its checksums.
    fn is_sound(&self, time: u64) -> bool {
        self.read(&snapshot_name(time)).is_some_and(|bytes| WorldFiles::of_snapshot(&bytes).is_ok())
    }

    /// Its samples for as long as they are whole and on time, each with the length of its line.
    pub fn samples(&self) -> impl Iterator<Item = (Sample, u64)> + use<> {
        let (mut reader, mut line) = (File::open(self.path.join(SAMPLES)).ok().map(BufReader::new), String::new());
        self.timetable.samples().map_while(move |time| {
            line.clear();
            reader.as_mut()?.read_line(&mut line).ok()?;
            let sample: Sample = serde_json::from_str(line.strip_suffix('\n')?).ok()?;
            (sample.time_ms == time).then_some((sample, line.len() as u64))
        })
    }

    /// Has the run done again, from its last sound snapshot.
    pub fn reopen(&self) -> Result<(), Error> {
        remove_if_there(&self.path.join(RESULT))
    }

    /// `None` if another command is at it.
    pub fn claim(self) -> Result<Option<Claim>, Error> {
        for folder in [&*self.path].into_iter().chain(self.lock.parent()) {
            std::fs::create_dir_all(folder).map_err(Error::writing(folder))?;
        }
        let Some(lock) = Lock::try_take(&self.lock)? else { return Ok(None) };
        // A run belongs to one part, and so do all the drafts in its folder.
        drafts::clear(&self.path, "")?;
        Ok(Some(Claim { samples: open_in_place(&self.path.join(SAMPLES))?, folder: self, _lock: lock }))
    }

    /// The latest saved instant before which nothing is missing or damaged, and the length of the samples up to it.
    pub fn resume(&self, world: &World, seed: u64) -> Option<(Simulation, u64)> {
        let lines: Vec<(u64, u64)> = self.samples().map(|(sample, length)| (sample.time_ms, length)).collect();
        let first_gap = self.timetable.samples().nth(lines.len()).unwrap_or(u64::MAX);
        let is_sound = |&time: &u64| time < first_gap && self.is_sound(time);
        let sound: Vec<u64> = self.timetable.snapshots().take_while(is_sound).collect();
        let first_gap = self.timetable.snapshots().nth(sound.len()).map_or(first_gap, |time| time.min(first_gap));
        let saves = sound.last().map(|&time| snapshot_name(time)).into_iter().chain([CHECKPOINT.into()]);
        let simulation = saves
            .filter_map(|name| restore(&self.read(&name)?, world))
            .filter(|saved| now(saved) < first_gap && saved.summary().seed == seed)
            .max_by_key(now)?;
        let length = lines.iter().filter(|(time, _)| *time <= now(&simulation)).map(|(_, length)| length).sum();
        Some((simulation, length))
    }
}

/// In the snapshot's own world, which a script may have changed.
fn restore(bytes: &[u8], first: &World) -> Option<Simulation> {
    let files = WorldFiles::of_snapshot(bytes).ok()?;
    let world = if files.hash() == first.hash() { first.clone() } else { first.with_files(&files).ok()? };
    Simulation::from_bytes_in(bytes, &world).ok()
}

pub fn now(simulation: &Simulation) -> u64 {
    simulation.now().as_millis() as u64
}

/// The right to write one run's files.
pub struct Claim {
    pub folder: RunFolder,
    samples: File,
    _lock: Lock,
}

impl Claim {
    /// Whatever lies there already is the same, or is the torn end of an earlier attempt.
    pub fn write_samples(&self, offset: u64, lines: &[u8]) -> Result<(), Error> {
        let mut file = &self.samples;
        let written = file.seek(SeekFrom::Start(offset)).and_then(|_| file.write_all(lines));
        written.map_err(Error::writing(&self.folder.path.join(SAMPLES)))
    }

    pub fn write(&self, name: &str, bytes: &[u8]) -> Result<(), Error> {
        let path = self.folder.path.join(name);
        drafts::insisting(|| replace_file(&path, bytes).map_err(Error::writing(&path)))
    }

    pub fn end(&self, ending: Ending, samples_length: u64) -> Result<(), Error> {
        let (file, is_done) = (&self.samples, matches!(ending, Ending::Done { .. }));
        let flushed = if is_done { file.set_len(samples_length).and_then(|()| file.sync_data()) } else { Ok(()) };
        flushed.map_err(Error::writing(&self.folder.path.join(SAMPLES)))?;
        remove_if_there(&self.folder.path.join(CHECKPOINT))?;
        let result = RunResult { ending, bytes: self.folder.bytes().filter(|_| is_done) };
        self.write(RESULT, (serde_json::to_string(&result).expect("a result is plain data") + "\n").as_bytes())
    }
}
