//! A simulation with its past, and with the futures that have been set aside.
//!
//! Any earlier moment is the checkpoint before it, run on with the journal. What came after that moment is lived again
//! exactly, until something new is done. Then it is set aside, and only the designer gives it up.

use std::collections::BTreeSet;
use std::time::Duration;

use loci_api::inspect::Counters;
use loci_api::{Error, Event, Simulation, World};

use super::line::{Checkpoint, Entry, Line};
use super::log::Log;

/// A checkpoint costs about half a decision for each actor, so this keeps them to a twentieth of the work.
const DECISIONS_EACH_BETWEEN_CHECKPOINTS: u64 = 10;
const DECISIONS_BETWEEN_CHECKPOINTS_MIN: u64 = 2000;
/// Counting decisions goes through every shard, so it is done only this often in world time.
const COUNT_PERIOD: Duration = Duration::from_secs(600);

pub struct Timeline {
    pub simulation: Simulation,
    /// The observers that are the tabs'.
    pub looked_at: BTreeSet<String>,
    /// The version of the editor's files that the simulation is up to date with. `None` if it is of another world.
    pub files: Option<World>,
    pub log: Log,
    line: Line,
    /// How many of the journal's entries have been carried out.
    done: usize,
    count_at: Duration,
    /// Oldest first, each with its number.
    aside: Vec<(u32, Line)>,
    lines_set_aside: u32,
}

/// A stretch of the past, to be lived again on another thread.
pub struct Past(Line);

impl Past {
    pub fn revive(self) -> Result<Timeline, Error> {
        let Checkpoint { snapshot, world, looked_at, .. } = &self.0.checkpoints[0];
        let (simulation, looked_at) = (Simulation::from_bytes_in(snapshot, world)?, looked_at.clone());
        Ok(Timeline { looked_at, line: self.0, ..Timeline::around(simulation, None) })
    }
}

impl Timeline {
    fn around(simulation: Simulation, files: Option<World>) -> Self {
        let (count_at, (looked_at, log, aside)) = (simulation.now(), Default::default());
        let line = Line { frontier: count_at, ..Line::default() };
        Self { simulation, looked_at, files, log, line, done: 0, count_at, aside, lines_set_aside: 0 }
    }

    pub fn new(simulation: Simulation, files: Option<World>) -> Self {
        let mut timeline = Self::around(simulation, files);
        timeline.add_checkpoint();
        Log::listen_to(&mut timeline.simulation);
        timeline
    }

    /// Goes on from another simulation. All that was lived so far is set aside.
    pub fn start_over(&mut self, simulation: Simulation, files: Option<World>) {
        if self.span()[0] < self.span()[1] || self.interventions().next().is_some() {
            self.set_aside();
        }
        let (aside, lines_set_aside) = (std::mem::take(&mut self.aside), self.lines_set_aside);
        *self = Self { aside, lines_set_aside, ..Self::new(simulation, files) };
    }

    pub fn now(&self) -> Duration {
        self.simulation.now()
    }

    pub fn span(&self) -> [Duration; 2] {
        [self.line.checkpoints[0].time, self.line.frontier.max(self.now())]
    }

    pub fn is_replaying(&self) -> bool {
        self.now() < self.line.frontier || self.done < self.line.journal.len()
    }

    pub fn last_files(&self) -> Option<&World> {
        self.line.last_files()
    }

    /// When the designer did something, as against looked somewhere.
    pub fn interventions(&self) -> impl DoubleEndedIterator<Item = Duration> {
        self.line.journal.iter().filter(|(_, entry)| !matches!(entry, Entry::Look(..))).map(|&(time, _)| time)
    }

    /// How far the simulation may run before the journal has a say.
    pub fn next_entry_time(&self) -> Duration {
        self.line.journal.get(self.done).map_or(Duration::MAX, |&(time, _)| time)
    }

    /// Whether the journal is about to patch the world.
    pub fn is_patch_due(&self) -> bool {
        let mut due = self.line.journal[self.done..].iter().take_while(|(time, _)| *time <= self.now());
        due.any(|(_, entry)| matches!(entry, Entry::World { .. }))
    }

    /// How many entries have been carried out.
    pub fn done(&self) -> usize {
        self.done
    }

    /// Does all of some new things, or none. Returns the name of what the last has spawned.
    pub fn enter(&mut self, entries: Vec<Entry>) -> Result<Option<String>, Error> {
        // One that is refused changes nothing by itself.
        let before = (entries.len() > 1).then(|| (self.simulation.clone(), self.looked_at.clone(), self.files.clone()));
        let spawned = entries.iter().try_fold(None, |_, entry| self.carry_out(entry));
        if let (Err(_), Some(before)) = (&spawned, before) {
            (self.simulation, self.looked_at, self.files) = before;
        }
        let (spawned, now) = (spawned?, self.now());
        self.branch();
        self.line.journal.extend(entries.into_iter().map(|entry| (now, entry)));
        self.done = self.line.journal.len();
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
            Entry::World { world, files } => {
                if world.hash() != self.simulation.world().hash() {
                    self.simulation.change_world(world)?;
                }
                self.files.clone_from(files);
            }
        }
        Ok(None)
    }

    /// Makes the present the latest moment, and sets aside any that came after it.
    pub fn branch(&mut self) {
        if self.is_replaying() {
            self.set_aside();
        }
        self.line.cut(self.now(), self.done);
        self.count_at = self.count_at.min(self.now() + COUNT_PERIOD);
    }

    fn set_aside(&mut self) {
        self.keep(Line { frontier: self.span()[1], ..self.line.clone() });
    }

    fn keep(&mut self, line: Line) {
        self.lines_set_aside += 1;
        self.aside.push((self.lines_set_aside, line));
    }

    /// The lines that have been set aside, each with its number.
    pub fn aside(&self) -> &[(u32, Line)] {
        &self.aside
    }

    pub fn forget(&mut self, number: u32) {
        self.aside.retain(|(own, _)| *own != number);
    }

    /// Changes places with a line that was set aside, and stands at its last checkpoint. Returns whether there is one.
    pub fn return_to(&mut self, number: u32) -> Result<bool, Error> {
        let Some((_, line)) = self.aside.iter().find(|(own, _)| *own == number).cloned() else { return Ok(false) };
        self.change_line(line, true)?;
        self.forget(number);
        Ok(true)
    }

    /// Ends the line just before one of its entries, and stands at its last checkpoint. What came after is set aside.
    pub fn take_back(&mut self, entry: usize) -> Result<(), Error> {
        let (mut line, time) = (self.line.clone(), self.line.journal[entry].0);
        line.cut(time, entry);
        let is_followed = self.line.journal[entry + 1..].iter().any(|(_, later)| !matches!(later, Entry::Look(..)));
        self.change_line(line, is_followed || time < self.span()[1])
    }

    fn change_line(&mut self, line: Line, keeps_this: bool) -> Result<(), Error> {
        let (frontier, last) = (self.span()[1], line.checkpoints[line.checkpoints.len() - 1].clone());
        self.restore(last)?;
        let left = std::mem::replace(&mut self.line, line);
        if keeps_this {
            self.keep(Line { frontier, ..left });
        }
        self.count_at = self.now();
        Ok(())
    }

    /// Follows the simulation to its present. Returns whether the journal had anything to do there.
    pub fn keep_up(&mut self) -> Result<bool, Error> {
        let (now, before) = (self.now(), self.done);
        while self.next_entry_time() <= now {
            self.done += 1;
            self.carry_out(&self.line.journal[self.done - 1].1.clone())?;
        }
        self.line.frontier = self.line.frontier.max(now);
        Ok(self.done > before)
    }

    /// Takes the simulation's events into the log, and shows each to a listener.
    pub fn hear(&mut self, mut listener: impl FnMut(&Event)) {
        for event in self.simulation.drain_events() {
            listener(&event);
            self.log.hear(event);
        }
    }

    pub fn add_checkpoint_if_due(&mut self) {
        let now = self.now();
        if now < self.count_at || !self.simulation.is_settled() {
            return;
        }
        self.count_at = now + COUNT_PERIOD;
        let counters = Counters::of(&self.simulation);
        let interval =
            (counters.actors() as u64 * DECISIONS_EACH_BETWEEN_CHECKPOINTS).max(DECISIONS_BETWEEN_CHECKPOINTS_MIN);
        let is_due = |last: &Checkpoint| last.time < now && counters.decisions() >= last.decisions + interval;
        if self.line.checkpoints.last().is_some_and(is_due) {
            self.add_checkpoint();
        }
    }

    fn add_checkpoint(&mut self) {
        self.line.checkpoints.push(Checkpoint {
            time: self.now(),
            done: self.done,
            decisions: Counters::of(&self.simulation).decisions(),
            world: self.simulation.world().clone(),
            files: self.files.clone(),
            looked_at: self.looked_at.clone(),
            log: self.log.clone(),
            snapshot: self.simulation.to_bytes().into(),
        });
        let lines = self.aside.iter_mut().map(|(_, line)| line).chain([&mut self.line]);
        Line::thin_out(&mut lines.collect::<Vec<_>>());
    }

    fn restore(&mut self, checkpoint: Checkpoint) -> Result<(), Error> {
        let Checkpoint { snapshot, world, done, looked_at, files, log, .. } = checkpoint;
        self.simulation = Simulation::from_bytes_in(&snapshot, &world)?;
        (self.done, self.looked_at, self.files, self.log) = (done, looked_at, files, log);
        Log::listen_to(&mut self.simulation);
        Ok(())
    }

    /// Goes to the last checkpoint at or before a time, unless the present is nearer. Returns whether it has.
    pub fn leap_toward(&mut self, time: Duration) -> Result<bool, Error> {
        let checkpoint = &self.line.checkpoints[self.line.checkpoint_before(time)];
        if (checkpoint.time..=time).contains(&self.now()) {
            return Ok(false);
        }
        let checkpoint = checkpoint.clone();
        self.line.frontier = self.span()[1];
        self.restore(checkpoint).map(|()| true)
    }

    /// The past from before a time up to now, or as much of its end as takes at most so many decisions to live again.
    pub fn past_since(&self, time: Duration, decisions_max: u64) -> Option<Past> {
        let (now, decisions) = (self.now(), Counters::of(&self.simulation).decisions());
        let is_within_reach = |checkpoint: &&Checkpoint| {
            checkpoint.time < now && decisions.saturating_sub(checkpoint.decisions) <= decisions_max
        };
        let checkpoint = self.line.checkpoints[self.line.checkpoint_before(time)..].iter().find(is_within_reach)?;
        let journal = self.line.journal[checkpoint.done..self.done].to_vec();
        Some(Past(Line { journal, checkpoints: vec![Checkpoint { done: 0, ..checkpoint.clone() }], frontier: now }))
    }
}
