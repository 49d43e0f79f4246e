//! One line of time as it was lived: checkpoints, and a journal of all that was done between them.

use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;
use std::time::Duration;

use loci_api::{Command, World};

use super::log::Log;

const CHECKPOINTS_MAX: usize = 200;
/// For all lines together.
const CHECKPOINT_BYTES_MAX: usize = 512 << 20;

#[derive(Clone, Debug)]
pub enum Entry {
    Command(Command),
    /// A tab has begun, or ceased, to look at an area.
    Look(String, bool),
    /// A patch, and the version of the editor's files that the simulation is up to date with from then on.
    World {
        world: World,
        files: Option<World>,
    },
}

#[derive(Clone)]
pub struct Checkpoint {
    pub time: Duration,
    /// How many entries had been carried out.
    pub done: usize,
    pub decisions: u64,
    pub world: World,
    pub files: Option<World>,
    pub looked_at: BTreeSet<String>,
    pub log: Log,
    pub snapshot: Arc<[u8]>,
}

#[derive(Clone, Default)]
pub struct Line {
    pub journal: Vec<(Duration, Entry)>,
    /// In order of time. The first is never dropped.
    pub checkpoints: Vec<Checkpoint>,
    /// The latest moment that has been lived.
    pub frontier: Duration,
}

impl Line {
    /// The position of the last checkpoint at or before a time.
    pub fn checkpoint_before(&self, time: Duration) -> usize {
        self.checkpoints.partition_point(|checkpoint| checkpoint.time <= time).saturating_sub(1)
    }

    /// Ends it at a time, after so many entries.
    pub fn cut(&mut self, time: Duration, done: usize) {
        self.journal.truncate(done);
        self.checkpoints.retain(|checkpoint| checkpoint.time <= time && checkpoint.done <= done);
        self.frontier = time;
    }

    /// The version of the editor's files that it ends with.
    pub fn last_files(&self) -> Option<&World> {
        let mut entries = self.journal.iter().rev();
        let patched = entries.find_map(|(_, it)| if let Entry::World { files, .. } = it { Some(files) } else { None });
        patched.unwrap_or(&self.checkpoints[0].files).as_ref()
    }

    /// Drops the checkpoint that is missed least, but never the first or the last. Returns whether it has.
    fn thin(&mut self) -> bool {
        let (all, end) = (&mut self.checkpoints, self.frontier);
        // The older the past, the wider the gaps that it is left with.
        let gap = |&nth: &usize| (all[nth + 1].time - all[nth - 1].time).div_duration_f64(end - all[nth - 1].time);
        let spare = (1..all.len() - 1).min_by(|a, b| gap(a).total_cmp(&gap(b)));
        spare.map(|spare| all.remove(spare)).is_some()
    }

    /// Keeps the checkpoints of some lines within bounds, at the cost of the earlier lines first.
    pub fn thin_out(lines: &mut [&mut Self]) {
        for line in lines.iter_mut() {
            while line.checkpoints.len() > CHECKPOINTS_MAX && line.thin() {}
        }
        let bytes = |lines: &[&mut Self]| -> usize {
            let (all, mut seen) = (lines.iter().flat_map(|line| &line.checkpoints), HashSet::new());
            all.filter(|it| seen.insert(it.snapshot.as_ptr())).map(|it| it.snapshot.len()).sum()
        };
        while bytes(lines) > CHECKPOINT_BYTES_MAX && lines.iter_mut().any(|line| line.thin()) {}
    }
}
