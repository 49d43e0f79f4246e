//! The world's folder on disk: noticing changes to it, and writing nowhere else.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

use crossbeam_channel::Sender;

use crate::files::replace_file;
use crate::inspector::ask::Job;
use crate::inspector::{Refusal, refuse};
use crate::{Error, Source, World};

/// Looking at the files now and then sees every way in which editors save them, on every kind of disk.
const LOOK_PERIOD: Duration = Duration::from_millis(200);
/// A world with mistakes may be waiting for a file that it does not have yet, and is tried again this often.
const RETRY_PERIOD: Duration = Duration::from_secs(1);

pub struct Folder(PathBuf);

/// One file that may be written.
pub struct Target {
    path: PathBuf,
    /// Its byte-order mark, which tells its encoding too.
    mark: &'static [u8],
}

type Stamps = Vec<(PathBuf, Option<(SystemTime, u64)>)>;

/// What the files came to at some time.
pub struct Reading {
    loaded: Result<World, Error>,
    stamps: Stamps,
}

impl Reading {
    /// `None` once a file has been written since, as by an edit that was ahead in the queue. Another reading then follows.
    pub fn if_current(self) -> Option<Result<World, Error>> {
        self.stamps.iter().all(|(path, then)| stamp(path) == *then).then_some(self.loaded)
    }
}

fn stamp(path: &Path) -> Option<(SystemTime, u64)> {
    path.metadata().ok().and_then(|file| Some((file.modified().ok()?, file.len())))
}

/// Of the files that were read, and of any beside them that might be.
fn stamps(folder: &Path, world: &World) -> Stamps {
    let beside = folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
    let mut paths: Vec<PathBuf> = beside.filter(|path| path.extension().is_some_and(|it| it == "toml")).collect();
    paths.extend(world.content.files.iter().map(|(name, _)| folder.join(name)));
    paths.sort_unstable();
    paths.dedup();

    paths.into_iter().map(|path| (path.clone(), stamp(&path))).collect()
}

fn keep_watch(source: &Source, folder: &Path, (mut world, mut seen): (World, Stamps), jobs: &Sender<Job>) {
    let mut retry_at = None;
    loop {
        std::thread::sleep(LOOK_PERIOD);
        let (before, began) = (stamps(folder, &world), Instant::now());
        if before == seen && retry_at.is_none_or(|time| began < time) {
            continue;
        }
        let loaded = source.clone().load();
        // An editor that is still writing would only show mistakes that are not there.
        if stamps(folder, &world) != before {
            continue;
        }
        retry_at = loaded.is_err().then(|| Instant::now() + RETRY_PERIOD + 4 * began.elapsed());
        loaded.iter().for_each(|new| world = new.clone());
        // A file that is new to the world makes the stamps differ once more, and so nothing is missed.
        seen.clone_from(&before);
        if jobs.send(Job::Reload(Reading { loaded, stamps: before })).is_err() {
            return;
        }
    }
}

impl Folder {
    /// `None` for a world that is not on disk.
    pub fn watch(source: Source, world: &World, jobs: Sender<Job>) -> std::io::Result<Option<Self>> {
        let Some(folder) = source.folder().map(|folder| folder.canonicalize()).transpose()? else { return Ok(None) };
        let (watched, known) = (folder.clone(), (world.clone(), stamps(&folder, world)));
        std::thread::Builder::new()
            .name("loci-files".into())
            .spawn(move || keep_watch(&source, &watched, known, &jobs))?;
        Ok(Some(Self(folder)))
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    /// Refuses a file that lies outside the folder, be it through a link, and one that no longer has the known text.
    pub fn open(&self, name: &str, known: &str) -> Result<Target, Refusal> {
        let Some(path) = self.0.join(name).canonicalize().ok().filter(|path| path.starts_with(&self.0)) else {
            return refuse(format!("{name} is not in the world's folder, and nothing is written outside that"));
        };
        let text = loci_worlds::read_text(&path).or_else(|cause| refuse(format!("cannot read {name}: {cause}")))?;
        if text.trim_start_matches('\u{feff}') != known {
            return refuse(format!(
                "{name} on disk is not what the running world was made from; mend or save it first"
            ));
        }
        let reading = |source| Error::File { action: "read", path: path.clone(), source };
        let bytes = std::fs::read(&path).map_err(reading)?;
        if path.metadata().map_err(reading)?.permissions().readonly() {
            return refuse(format!("{name} is read-only"));
        }
        let marks: [&[u8]; 3] = [b"\xef\xbb\xbf", b"\xff\xfe", b"\xfe\xff"];
        Ok(Target { path, mark: marks.into_iter().find(|mark| bytes.starts_with(mark)).unwrap_or_default() })
    }
}

impl Target {
    pub fn write(&self, text: &str) -> Result<(), Refusal> {
        let mut bytes = self.mark.to_vec();
        match self.mark {
            b"\xff\xfe" => bytes.extend(text.encode_utf16().flat_map(u16::to_le_bytes)),
            b"\xfe\xff" => bytes.extend(text.encode_utf16().flat_map(u16::to_be_bytes)),
            _ => bytes.extend(text.as_bytes()),
        }
        Ok(replace_file(&self.path, &bytes).map_err(|source| Error::File {
            action: "write",
            path: self.path.clone(),
            source,
        })?)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reading_that_an_edit_has_overtaken_is_dropped() {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("world.toml");
        std::fs::write(&file, "area.yard = {}").unwrap();
        let world = World::load(&file).unwrap();
        let read = || Reading { loaded: Ok(world.clone()), stamps: stamps(folder.path(), &world) };
        let early = read();
        std::fs::write(&file, "area.meadow = {}").unwrap();
        assert!(early.if_current().is_none() && read().if_current().is_some());
    }
}
