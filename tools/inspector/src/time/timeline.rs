//! A simulation with its past: checkpoints, and a journal of all that was done to it between them.
//!
//! Any earlier moment is the checkpoint before it, run on with the journal. What came after that moment is kept, and is
//! lived again exactly, until something new is done.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use loci_api::inspect::Counters;
use loci_api::{Command, Error, Simulation, World};

/// A checkpoint costs about half a decision for each actor, so this keeps them to a twentieth of the work.
const DECISIONS_EACH_BETWEEN_CHECKPOINTS: u64 = 10;
const DECISIONS_BETWEEN_CHECKPOINTS_MIN: u64 = 2000;
/// Counting decisions goes through every shard, so it is done only this often in world time.
const COUNT_PERIOD: Duration = Duration::from_secs(600);
const CHECKPOINTS_MAX: usize = 200;
const CHECKPOINT_BYTES_MAX: usize = 512 << 20;

#[derive(Clone, Debug)]
pub enum Entry {
    Command(Command),
    /// A tab has begun, or ceased, to look at an area.
    Look(String, bool),
    World(World),
}

#[derive(Clone)]
struct Checkpoint {
    time: Duration,
    /// How many entries had been carried out.
    done: usize,
    decisions: u64,
    world: World,
    looked_at: BTreeSet<String>,
    snapshot: Arc<[u8]>,
}

pub struct Timeline {
    pub simulation: Simulation,
    /// The observers that are the tabs'.
    pub looked_at: BTreeSet<String>,
    journal: Vec<(Duration, Entry)>,
    done: usize,
    /// The latest moment that has been lived.
    frontier: Duration,
    /// In order of time, and never empty.
    checkpoints: Vec<Checkpoint>,
    count_at: Duration,
}

/// A stretch of the past, to be lived again on another thread.
pub struct Past {
    checkpoint: Checkpoint,
    journal: Vec<(Duration, Entry)>,
    until: Duration,
}

impl Past {
    pub fn revive(self) -> Result<Timeline, Error> {
        let Self { checkpoint, journal, until } = self;
        let simulation = Simulation::from_bytes_in(&checkpoint.snapshot, &checkpoint.world)?;
        let (looked_at, checkpoints) = (checkpoint.looked_at.clone(), vec![Checkpoint { done: 0, ..checkpoint }]);
        Ok(Timeline { simulation, looked_at, journal, done: 0, frontier: until, checkpoints, count_at: Duration::MAX })
    }
}

impl Timeline {
    pub fn new(simulation: Simulation) -> Self {
        let (now, (looked_at, journal, checkpoints)) = (simulation.now(), Default::default());
        let mut timeline = Self { simulation, looked_at, journal, done: 0, frontier: now, checkpoints, count_at: now };
        timeline.add_checkpoint();
        timeline
    }

    pub fn now(&self) -> Duration {
        self.simulation.now()
    }

    pub fn span(&self) -> [Duration; 2] {
        [self.checkpoints[0].time, self.frontier.max(self.now())]
    }

    pub fn is_replaying(&self) -> bool {
        self.now() < self.frontier || self.done < self.journal.len()
    }

    /// When the designer did something, as against looked somewhere.
    pub fn interventions(&self) -> impl DoubleEndedIterator<Item = Duration> {
        self.journal.iter().filter(|(_, entry)| !matches!(entry, Entry::Look(..))).map(|&(time, _)| time)
    }

    /// How far the simulation may run before the journal has a say.
    pub fn next_entry_time(&self) -> Duration {
        self.journal.get(self.done).map_or(Duration::MAX, |&(time, _)| time)
    }

    /// Does something new, and so forgets any later past. Returns the name of what it has spawned.
    pub fn enter(&mut self, entry: Entry) -> Result<Option<String>, Error> {
        let spawned = self.carry_out(&entry)?;
        self.branch();
        self.journal.push((self.now(), entry));
        self.done += 1;
        Ok(spawned)
    }

    fn carry_out(&mut self, entry: &Entry) -> Result<Option<String>, Error> {
        match entry {
            Entry::Command(command) => {
                let spawned = self.simulation.submit(command.clone())?;
                return spawned.map(|id| self.simulation.name_of(id)).transpose();
            }
            Entry::Look(area, true) => {
                self.simulation.observe(area)?;
                self.looked_at.insert(area.clone());
            }
            Entry::Look(area, false) => {
                // A patch or a command may have taken the observer away already.
                _ = self.simulation.leave(area);
                self.looked_at.remove(area);
            }
            Entry::World(world) => self.simulation.change_world(world)?,
        }
        Ok(None)
    }

    pub fn branch(&mut self) {
        let (now, done) = (self.now(), self.done);
        self.journal.truncate(done);
        self.checkpoints.retain(|checkpoint| checkpoint.time <= now && checkpoint.done <= done);
        (self.frontier, self.count_at) = (now, self.count_at.min(now + COUNT_PERIOD));
    }

    /// Follows the simulation to its present. Returns whether the journal had anything to do there.
    pub fn keep_up(&mut self) -> Result<bool, Error> {
        let (now, before) = (self.now(), self.done);
        while self.next_entry_time() <= now {
            self.done += 1;
            self.carry_out(&self.journal[self.done - 1].1.clone())?;
        }
        self.frontier = self.frontier.max(now);
        if now >= self.count_at && self.simulation.is_settled() {
            self.count_at = now + COUNT_PERIOD;
            let counters = Counters::of(&self.simulation);
            let interval =
                (counters.actors() as u64 * DECISIONS_EACH_BETWEEN_CHECKPOINTS).max(DECISIONS_BETWEEN_CHECKPOINTS_MIN);
            let is_due = |last: &Checkpoint| last.time < now && counters.decisions() >= last.decisions + interval;
            if self.checkpoints.last().is_some_and(is_due) {
                self.add_checkpoint();
            }
        }
        Ok(self.done > before)
    }

    fn add_checkpoint(&mut self) {
        self.checkpoints.push(Checkpoint {
            time: self.now(),
            done: self.done,
            decisions: Counters::of(&self.simulation).decisions(),
            world: self.simulation.world().clone(),
            looked_at: self.looked_at.clone(),
            snapshot: self.simulation.to_bytes().into(),
        });
        let (now, all) = (self.now(), &mut self.checkpoints);
        while all.len() > CHECKPOINTS_MAX
            || all.iter().map(|kept| kept.snapshot.len()).sum::<usize>() > CHECKPOINT_BYTES_MAX
        {
            // The older the past, the wider the gaps that it is left with.
            let gap = |&nth: &usize| (all[nth + 1].time - all[nth - 1].time).div_duration_f64(now - all[nth - 1].time);
            let Some(spare) = (1..all.len() - 1).min_by(|a, b| gap(a).total_cmp(&gap(b))) else { break };
            all.remove(spare);
        }
    }

    fn checkpoint_before(&self, time: Duration) -> usize {
        self.checkpoints.partition_point(|checkpoint| checkpoint.time <= time).saturating_sub(1)
    }

    /// Goes to the last checkpoint at or before a time, unless the present is nearer. Returns whether it has.
    pub fn leap_toward(&mut self, time: Duration) -> Result<bool, Error> {
        let checkpoint = &self.checkpoints[self.checkpoint_before(time)];
        if (checkpoint.time..=time).contains(&self.now()) {
            return Ok(false);
        }
        self.simulation = Simulation::from_bytes_in(&checkpoint.snapshot, &checkpoint.world)?;
        (self.done, self.looked_at) = (checkpoint.done, checkpoint.looked_at.clone());
        Ok(true)
    }

    /// The past from before a time up to now, or as much of its end as takes at most so many decisions to live again.
    pub fn past_since(&self, time: Duration, decisions_max: u64) -> Option<Past> {
        let (now, decisions) = (self.now(), Counters::of(&self.simulation).decisions());
        let is_within_reach = |checkpoint: &&Checkpoint| {
            checkpoint.time < now && decisions.saturating_sub(checkpoint.decisions) <= decisions_max
        };
        let checkpoint = self.checkpoints[self.checkpoint_before(time)..].iter().find(is_within_reach)?.clone();
        Some(Past { journal: self.journal[checkpoint.done..self.done].to_vec(), checkpoint, until: now })
    }
}
