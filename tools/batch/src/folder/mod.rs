//! The folder of one batch, which any number of commands on any number of machines may fill at once.
//!
//! A file appears whole or not at all, and whoever writes it writes the same bytes. Locks only spare needless work.

mod pool;
mod remote;
mod tables;
mod worker;
mod writer;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use loci_api::Error;
use loci_api::files::Draft;

use crate::plan::Batch;
use crate::storage::run_folder::RunFolder;
pub use pool::{WorkProgress, WorkTotals};
pub use remote::{RunFiles, run_apart};

const MANIFEST: &str = "manifest.json";
const RUNS: &str = "runs";
const RUN_LOCKS: &str = ".locks";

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

    /// What tells its drafts from those of the other parts.
    fn tag(self) -> String {
        format!("{}of{}-", self.nth, self.of)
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
    batch: &'a Batch,
    path: PathBuf,
    /// In whose name it writes.
    part: Part,
}

impl<'a> Folder<'a> {
    /// Makes the folder, or goes on in it. One that holds another batch, or files that this one would replace, is refused.
    pub fn open(batch: &'a Batch, path: &Path) -> Result<Self, Error> {
        Self::open_as(batch, path, Part::WHOLE)
    }

    /// The same, for one of several parts.
    pub fn open_as(batch: &'a Batch, path: &Path, part: Part) -> Result<Self, Error> {
        std::fs::create_dir_all(path).map_err(Error::writing(path))?;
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
            let created = Draft::new(&manifest, &part.tag()).and_then(|mut draft| {
                draft.write_all(batch.manifest.to_text().as_bytes())?;
                draft.create()
            });
            if let Err(error) = created
                && !manifest.exists()
            {
                return Err(Error::writing(&manifest)(error));
            }
        }
        let there = std::fs::read(&manifest).map_err(Error::reading(&manifest))?;
        match batch.manifest.differences_from(&there).join("; ") {
            differences if differences.is_empty() || batch.as_written.differences_from(&there).is_empty() => {
                Ok(Self { batch, path: path.into(), part })
            }
            differences => Err(Error::Command(format!(
                "{} holds a different batch: {differences}. Use another folder, or repeat the first command",
                path.display()
            ))),
        }
    }

    /// The runs of a part that are not done, which includes those that have failed or have been damaged.
    pub fn missing(&self, part: Part) -> Vec<u64> {
        (1..=self.batch.manifest.runs).filter(|&run| part.has(run) && !self.run(run).is_done()).collect()
    }

    fn run(&self, run: u64) -> RunFolder {
        let [folder, lock] = [RUNS, RUN_LOCKS].map(|name| self.path.join(name).join(run.to_string()));
        RunFolder::new(folder, lock, self.batch.sweep().timetable())
    }
}
