//! The folder of one batch, which any number of commands on any number of machines may fill at once.
//!
//! A file appears whole or not at all, and whoever writes it writes the same bytes. Locks only spare needless work.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use super::run_folder::RunFolder;
use super::{Batch, failure_to, tables};
use crate::Error;
use crate::files::draft_in;

const MANIFEST: &str = "manifest.json";
pub(super) const RUNS: &str = "runs";

/// One of several equal shares of a batch, written as `3/16`. Runs are dealt out in turn, so each gets some of every variant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Part {
    nth: u64,
    of: u64,
}

impl Part {
    pub const WHOLE: Self = Self { nth: 1, of: 1 };

    pub fn has(self, run: u64) -> bool {
        (run - 1) % self.of == self.nth - 1
    }
}

impl FromStr for Part {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text.split_once('/').map(|(nth, of)| (nth.trim().parse(), of.trim().parse())) {
            Some((Ok(nth), Ok(of))) if (1..=of).contains(&nth) => Ok(Self { nth, of }),
            Some((Ok(_), Ok(of @ 1..))) => Err(format!("the parts are numbered from 1/{of} to {of}/{of}")),
            _ => Err("expected a part and the number of parts, as in 3/16".into()),
        }
    }
}

pub struct Folder<'a> {
    pub(super) batch: &'a Batch,
    pub(super) path: PathBuf,
}

impl<'a> Folder<'a> {
    /// Makes the folder, or goes on in it. One that holds another batch, or files that this one would replace, is refused.
    pub fn open(batch: &'a Batch, path: &Path) -> Result<Self, Error> {
        std::fs::create_dir_all(path).map_err(failure_to("write", path))?;
        let manifest = path.join(MANIFEST);
        // In this order, since another part may be starting the same batch right now.
        let in_the_way = tables::FILES.into_iter().chain([RUNS]).find(|name| path.join(name).exists());
        if !manifest.exists() {
            if let Some(name) = in_the_way {
                let path = path.display();
                return Err(Error::Command(format!(
                    "{path} has a `{name}` that no batch has written; use another folder"
                )));
            }
            if let Err(error) = create_whole(path, &manifest, &batch.manifest.to_text())
                && !manifest.exists()
            {
                return Err(failure_to("write", &manifest)(error));
            }
        }
        let there = std::fs::read(&manifest).map_err(failure_to("read", &manifest))?;
        match batch.manifest.differences_from(&there).join("; ") {
            differences if differences.is_empty() => Ok(Self { batch, path: path.into() }),
            differences => Err(Error::Command(format!(
                "{} holds a different batch: {differences}. Use another folder, or repeat the first command",
                path.display()
            ))),
        }
    }

    /// The runs of a part that are not done, which includes those that have failed.
    pub fn missing(&self, part: Part) -> Vec<u64> {
        (1..=self.batch.manifest.runs).filter(|&run| part.has(run) && !self.run(run).is_done()).collect()
    }

    pub(super) fn run(&self, run: u64) -> RunFolder {
        RunFolder::new(self.path.join(RUNS).join(run.to_string()), self.batch.sweep().timetable())
    }
}

fn create_whole(folder: &Path, path: &Path, text: &str) -> std::io::Result<()> {
    let mut draft = draft_in(folder)?;
    draft.as_file_mut().write_all(text.as_bytes())?;
    draft.as_file().sync_all()?;
    draft.persist_noclobber(path).map(drop).map_err(|failure| failure.error)
}
