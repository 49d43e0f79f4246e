//! The files that one command is to write. Each is checked and tried before the work, and not after it.

use std::fs::File;
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use loci_api::files::{Draft, protected};
use loci_api::{Script, World};
use same_file::is_same_file;

use crate::failure::Failure;

/// How an output is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Writing {
    /// In one step, in the place of what is there.
    Whole,
    /// Bit by bit, in the file itself.
    Streamed,
}

/// What a command reads, and the outputs that it has been granted so far.
#[derive(Debug, Default)]
pub struct Outputs {
    worlds: Vec<World>,
    /// Each file that is spoken for, and what it is.
    taken: Vec<(PathBuf, String)>,
    /// The files that were made only to try them, and to tell whether two paths lead to one.
    trials: Vec<PathBuf>,
}

impl Outputs {
    /// For a run in this world, and in those that the script leads to.
    pub fn of(world: &World, script: &Script, script_file: Option<&Path>) -> Self {
        let mut outputs = Self::default();
        outputs.worlds.push(world.clone());
        script_file.into_iter().for_each(|file| outputs.spare(file, "the script"));
        // On a resume, a line that is past may name a pack that the world has by now, or a file that has gone.
        outputs.worlds.extend(script.worlds(world).flatten());
        outputs
    }

    /// Keeps the outputs that follow off one more file.
    pub fn spare(&mut self, path: &Path, what: &str) {
        self.taken.push((path.into(), what.into()));
    }

    /// Refuses an output that would destroy anything, or that cannot be written. What is there is left as it is.
    pub fn grant(&mut self, flag: &str, path: Option<&Path>, writing: Writing) -> Result<(), Failure> {
        let Some(path) = path.filter(|path| !is_device(path)) else { return Ok(()) };
        let taken = self.taken.iter().find(|(other, _)| other.is_file() && is_same_file(path, other).unwrap_or(false));
        if let Some(what) = taken.map(|(_, what)| &**what).or_else(|| protected(path, &self.worlds)) {
            return Err(Failure::Usage(format!("{flag} {} would overwrite {what}", path.display())));
        }
        self.try_writing(path, writing).map_err(Failure::writing(path))?;
        self.spare(path, &format!("the file of {flag}"));
        Ok(())
    }

    /// Only tries an output, for one that is meant to replace a world's file.
    pub fn try_writing(&mut self, path: &Path, writing: Writing) -> io::Result<()> {
        if is_device(path) {
            return Ok(());
        }
        let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty());
        if path.is_dir() || folder.is_some_and(|folder| !folder.is_dir()) {
            return Err(io::Error::other(if path.is_dir() { "it is a folder" } else { "its folder does not exist" }));
        }
        let is_new = !path.exists();
        if is_new || writing == Writing::Streamed {
            File::options().append(true).create(true).open(path)?;
        }
        let file = path.canonicalize()?;
        self.trials.extend(is_new.then(|| file.clone()));
        if writing == Writing::Whole {
            // One byte finds a disk that is full already.
            Draft::new(&file, "")?.write_all(b"\n")?;
        }
        Ok(())
    }
}

impl Drop for Outputs {
    fn drop(&mut self) {
        self.trials.iter().for_each(|file| _ = std::fs::remove_file(file));
    }
}

/// A device or a pipe can take any number of outputs. It is not tried, since the other end of a pipe would notice.
pub fn is_device(path: &Path) -> bool {
    path.metadata().is_ok_and(|there| !there.is_file() && !there.is_dir())
}

/// Writes `STEM.loci`, or the first of `STEM-2.loci` and so on that is not there yet, and returns which.
pub fn save_anew(stem: &Path, snapshot: &[u8]) -> io::Result<PathBuf> {
    let name = |nth: u64| {
        let mut name = stem.as_os_str().to_owned();
        name.push(if nth == 1 { ".loci".into() } else { format!("-{nth}.loci") });
        PathBuf::from(name)
    };
    for path in (1..u64::MAX).map(name).filter(|path| path.symlink_metadata().is_err()) {
        let mut draft = Draft::new(&path, "")?;
        draft.write_all(snapshot)?;
        match draft.create() {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => {}
            written => return written.map(|()| path),
        }
    }
    Err(ErrorKind::AlreadyExists.into())
}
