//! The world's folder on disk: noticing changes to it, and writing nowhere else.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

use loci_api::files::TextFile;
use loci_api::{Error, Source, World};

use crate::refusal::{Refusal, refuse};

/// Looking at the files now and then sees every way in which editors save them, on every kind of disk.
const LOOK_PERIOD: Duration = Duration::from_millis(200);
/// A world with mistakes may be waiting for a file that it does not have yet, and is tried again this often.
const RETRY_PERIOD: Duration = Duration::from_secs(1);

pub struct Folder(PathBuf);

type Stamps = Vec<(PathBuf, Option<(SystemTime, u64)>)>;

/// What the files came to at some time.
pub struct Reload {
    loaded: Result<World, Error>,
    stamps: Stamps,
}

impl Reload {
    /// `None` once a file has been written since, as by an edit that was ahead in the queue. Another reload then follows.
    pub fn if_current(self) -> Option<Result<World, Error>> {
        self.stamps.iter().all(|(path, then)| stamp(path) == *then).then_some(self.loaded)
    }
}

fn stamp(path: &Path) -> Option<(SystemTime, u64)> {
    path.metadata().ok().and_then(|file| Some((file.modified().ok()?, file.len())))
}

fn names_in(world: &World) -> Vec<String> {
    world.files().files.into_iter().map(|(name, _)| name).collect()
}

/// Of the files that were read, and of any beside them that might be.
fn stamps(folder: &Path, names: &[String]) -> Stamps {
    let beside = folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
    let mut paths: Vec<PathBuf> = beside.filter(|path| path.extension().is_some_and(|it| it == "toml")).collect();
    paths.extend(names.iter().map(|name| folder.join(name)));
    paths.sort_unstable();
    paths.dedup();

    paths.into_iter().map(|path| (path.clone(), stamp(&path))).collect()
}

fn keep_watch(
    source: &Source,
    folder: &Path,
    (mut names, mut seen): (Vec<String>, Stamps),
    send: impl Fn(Reload) -> bool,
) {
    let mut retry_at = None;
    loop {
        std::thread::sleep(LOOK_PERIOD);
        let (before, began) = (stamps(folder, &names), Instant::now());
        if before == seen && retry_at.is_none_or(|time| began < time) {
            continue;
        }
        let loaded = source.clone().load();
        // An editor that is still writing would only show mistakes that are not there.
        if stamps(folder, &names) != before {
            continue;
        }
        retry_at = loaded.is_err().then(|| Instant::now() + RETRY_PERIOD + 4 * began.elapsed());
        loaded.iter().for_each(|world| names = names_in(world));
        // A file that is new to the world makes the stamps differ once more, and so nothing is missed.
        seen.clone_from(&before);
        if !send(Reload { loaded, stamps: before }) {
            return;
        }
    }
}

impl Folder {
    /// `None` for a world that is not on disk.
    pub fn watch(
        source: Source,
        world: &World,
        send: impl Fn(Reload) -> bool + Send + 'static,
    ) -> std::io::Result<Option<Self>> {
        let Some(folder) = source.folder().map(|folder| folder.canonicalize()).transpose()? else { return Ok(None) };
        let (watched, known) = (folder.clone(), (names_in(world), stamps(&folder, &names_in(world))));
        std::thread::Builder::new()
            .name("loci-files".into())
            .spawn(move || keep_watch(&source, &watched, known, send))?;
        Ok(Some(Self(folder)))
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    /// Refuses a file that lies outside the folder, be it through a link, and one that no longer has the known text.
    pub fn open(&self, name: &str, known: &str) -> Result<TextFile, Refusal> {
        let Some(path) = self.0.join(name).canonicalize().ok().filter(|path| path.starts_with(&self.0)) else {
            return refuse(format!("{name} is not in the world's folder, and nothing is written outside that"));
        };
        let file = TextFile::read(&path).or_else(|error| match error {
            Error::File { source, .. } => refuse(format!("cannot read {name}: {source}")),
            other => Err(other.into()),
        })?;
        if file.text() != known {
            return refuse(format!(
                "{name} on disk is not what the running world was made from; mend or save it first"
            ));
        }
        if path.metadata().map_err(Error::reading(&path))?.permissions().readonly() {
            return refuse(format!("{name} is read-only"));
        }
        Ok(file)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reload_that_an_edit_has_overtaken_is_dropped() {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("world.toml");
        std::fs::write(&file, "area.yard = {}").unwrap();
        let world = World::load(&file).unwrap();
        let read = || Reload { loaded: Ok(world.clone()), stamps: stamps(folder.path(), &names_in(&world)) };
        let early = read();
        std::fs::write(&file, "area.meadow = {}").unwrap();
        assert!(early.if_current().is_none() && read().if_current().is_some());
    }
}
