//! Playing, pausing, stepping and seeking.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use loci_api::{Error, Event, Filter, Simulation, World};
use serde_json::{Value, json};

use super::breakpoints::{Breakpoints, narrowed};
use super::line::Entry;
use super::log::Log;
use super::moment;
use super::recording::Recording;
use super::timeline::Timeline;
use crate::protocol::millis;
use crate::refusal::{Refusal, refuse};

/// How long the simulation runs before the page has its turn.
const SLICE: Duration = Duration::from_millis(6);
/// Time that could not be simulated within this much wall time is let go, and not rushed through later.
const ARREARS_MAX: Duration = Duration::from_millis(250);
const SPEEDS: std::ops::RangeInclusive<f64> = 0.001..=1e9;
const WINDOWS: [Duration; 2] = [Duration::from_secs(1), Duration::from_secs(30 * 24 * 3600)];
/// A step gives up after this long with no event.
const STEP_PATIENCE: Duration = Duration::from_secs(7 * 24 * 3600);

enum Mode {
    Paused,
    Playing,
    /// With whether it heeds the breakpoints.
    Seeking(Duration, bool),
    /// Until an event passes the filter, or failing that, a time.
    Stepping(Filter, Duration),
}

pub struct Playback {
    timeline: Timeline,
    mode: Mode,
    speed: Option<f64>,
    /// While playing: the world time that is called for, and when that was worked out.
    owed: (Duration, Instant),
    /// How much world time a skip may cover, since it cannot be given a budget.
    stride: Duration,
    breakpoints: Breakpoints,
    /// Why time last stopped by itself, and how often it has.
    stop: Option<Value>,
    stops: u32,
    record: Option<Recording>,
    /// How many commands there have been.
    commands: u32,
    /// The number of each command on this line of time, with its place in the journal.
    revocable: Vec<(u32, usize)>,
}

impl Playback {
    /// The editor's files are those of the simulation's world.
    pub fn new(simulation: Simulation) -> Self {
        let (breakpoints, stop, record, revocable) = Default::default();
        let (owed, stride) = ((simulation.now(), Instant::now()), Duration::from_secs(1));
        let files = Some(simulation.world().clone());
        let (timeline, mode, speed) = (Timeline::new(simulation, files), Mode::Paused, Some(10.0));
        Self { timeline, mode, speed, owed, stride, breakpoints, stop, stops: 0, record, commands: 0, revocable }
    }

    pub fn start_over(&mut self, simulation: Simulation, files: Option<World>) {
        self.timeline.start_over(simulation, files);
        self.revocable.clear();
        self.go_to_the_end();
    }

    /// For a line of time that has just been taken up.
    fn go_to_the_end(&mut self) {
        self.record = None;
        self.set_mode(Mode::Seeking(self.timeline.span()[1], false));
    }

    /// The version of the editor's files that the present is up to date with, and that which the latest moment is.
    pub fn files(&self) -> [Option<&World>; 2] {
        let present = self.timeline.files.as_ref();
        [present, if self.is_replaying() { self.timeline.last_files() } else { present }]
    }

    pub fn simulation(&self) -> &Simulation {
        &self.timeline.simulation
    }

    pub fn looked_at(&self) -> &BTreeSet<String> {
        &self.timeline.looked_at
    }

    pub fn is_replaying(&self) -> bool {
        self.timeline.is_replaying()
    }

    pub fn log(&self) -> &Log {
        &self.timeline.log
    }

    /// Without the tabs' observers, whom nobody would take away again.
    pub fn snapshot(&self) -> Vec<u8> {
        if self.looked_at().is_empty() {
            return self.simulation().to_bytes();
        }
        let mut unwatched = self.simulation().clone();
        self.looked_at().iter().for_each(|area| _ = unwatched.leave(area));
        unwatched.to_bytes()
    }

    /// Does all of some things, or none. Returns the name of what the last has spawned.
    pub fn enter(&mut self, entries: Vec<Entry>) -> Result<Option<String>, Error> {
        if entries.iter().any(|entry| matches!(entry, Entry::World { .. })) {
            self.record.iter_mut().for_each(|record| record.take_sample(&mut self.timeline.simulation));
        }
        let (is_command, kept) = (matches!(entries.last(), Some(Entry::Command(_))), self.timeline.done());
        let spawned = self.timeline.enter(entries)?;
        self.keep_revocable(kept);
        if is_command {
            self.commands += 1;
            self.revocable.push((self.commands, self.timeline.done() - 1));
        }
        self.hear();
        Ok(spawned)
    }

    /// The number by which the latest command can be taken back.
    pub fn latest_command(&self) -> u32 {
        self.commands
    }

    /// For a journal that has been cut after so many entries.
    fn keep_revocable(&mut self, entries: usize) {
        self.revocable.retain(|&(_, entry)| entry < entries);
    }

    /// Goes back to just before a command.
    pub fn take_back(&mut self, command: u32) -> Result<(), Refusal> {
        let Some(&(_, entry)) = self.revocable.iter().find(|(number, _)| *number == command) else {
            return refuse("that was done on another line of time than this one");
        };
        self.timeline.take_back(entry)?;
        self.keep_revocable(entry);
        self.go_to_the_end();
        Ok(())
    }

    pub fn branch(&mut self) {
        self.keep_revocable(self.timeline.done());
        self.timeline.branch();
    }

    pub fn return_to(&mut self, line: u32) -> Result<(), Refusal> {
        if !self.timeline.return_to(line)? {
            return refuse("that line of time has been given up, or taken up already");
        }
        self.revocable.clear();
        self.go_to_the_end();
        Ok(())
    }

    pub fn forget(&mut self, line: u32) {
        self.timeline.forget(line);
    }

    fn set_mode(&mut self, mode: Mode) {
        if let Some(record) = self.record.take_if(|record| record.is_resting(self.timeline.now())) {
            record.end(&mut self.timeline.simulation);
        }
        (self.mode, self.stop, self.owed) = (mode, None, (self.timeline.now(), Instant::now()));
        self.breakpoints.arm(&self.timeline.simulation);
    }

    pub fn play(&mut self) {
        self.set_mode(Mode::Playing);
    }

    pub fn pause(&mut self) {
        self.set_mode(Mode::Paused);
    }

    pub fn set_speed(&mut self, speed: Option<f64>) -> Result<(), Refusal> {
        if speed.is_some_and(|speed| !SPEEDS.contains(&speed)) {
            return refuse(format!("a speed is from {} to {} world seconds a second", SPEEDS.start(), SPEEDS.end()));
        }
        (self.speed, self.owed) = (speed, (self.timeline.now(), Instant::now()));
        Ok(())
    }

    pub fn step(&mut self, about: Option<String>) -> Result<(), Error> {
        let until = (self.timeline.now() + STEP_PATIENCE).min(Simulation::TIME_MAX);
        self.set_mode(Mode::Stepping(narrowed(Filter::all(), about.as_ref(), self.simulation())?, until));
        Ok(())
    }

    pub fn skip(&mut self, to: &str) -> Result<(), Refusal> {
        let start = self.simulation().clock() - self.timeline.now();
        let time = moment::parse(to, self.timeline.now(), start)?;
        self.seek(time, time > self.timeline.now() && self.breakpoints.are_set())
    }

    /// Only time that is yet to be lived is stopped by the breakpoints.
    pub fn go_to(&mut self, time: Duration) -> Result<(), Refusal> {
        self.seek(time, false)
    }

    /// With `heeds` it lives all the way there, so that no breakpoint is leapt over.
    fn seek(&mut self, time: Duration, heeds: bool) -> Result<(), Refusal> {
        if time > Simulation::TIME_MAX {
            return refuse("a world runs for 10,000 years at most");
        }
        let [first, frontier] = self.timeline.span();
        let (time, heeds) = (time.max(first), heeds || time > frontier);
        if !heeds && self.timeline.leap_toward(time)? {
            self.record = None;
        }
        self.set_mode(Mode::Seeking(time, heeds));
        // A breakpoint could stop it anywhere on the way.
        if !(heeds && self.breakpoints.are_set()) {
            self.record.iter_mut().for_each(|record| record.rest_for(time));
        }
        Ok(())
    }

    pub fn break_when(&mut self, condition: Option<String>, blocked: bool, about: Option<String>) -> Result<(), Error> {
        self.breakpoints = Breakpoints::new(condition, blocked, about, self.simulation())?;
        Ok(())
    }

    /// Returns whether more is owed at once.
    pub fn run_a_slice(&mut self) -> bool {
        let (now, wall) = (self.timeline.now(), Instant::now());
        let until = match (&self.mode, self.speed) {
            (Mode::Paused, _) => now,
            (Mode::Playing, None) => Simulation::TIME_MAX,
            (Mode::Playing, Some(speed)) => {
                let passed = (wall - self.owed.1).min(ARREARS_MAX).mul_f64(speed);
                self.owed = ((self.owed.0 + passed).min(now + ARREARS_MAX.mul_f64(speed) + SLICE), wall);
                Duration::from_millis(millis(self.owed.0)).clamp(now, Simulation::TIME_MAX)
            }
            (&Mode::Seeking(until, _) | &Mode::Stepping(_, until), _) => until,
        };
        let stop = match self.run(until, wall + SLICE) {
            Ok(None) if self.timeline.now() < until || !self.simulation().is_settled() => return true,
            Ok(None) if matches!(self.mode, Mode::Stepping(..)) => {
                Some(json!({ "text": "Nothing happened for a week." }))
            }
            Ok(None) if matches!(self.mode, Mode::Seeking(..)) || until == Simulation::TIME_MAX => None,
            Ok(None) => return false,
            Ok(stop) => stop,
            Err(error) => Some(json!({ "text": error.to_string() })),
        };
        (self.mode, self.stops, self.stop) = (Mode::Paused, self.stops + 1, stop);
        false
    }

    /// Returns why it has stopped, if time is to pause.
    fn run(&mut self, until: Duration, deadline: Instant) -> Result<Option<Value>, Error> {
        let heeds = matches!(self.mode, Mode::Playing | Mode::Seeking(_, true));
        let awaited = match &self.mode {
            Mode::Stepping(filter, _) => Some(filter.clone()),
            _ if heeds => self.breakpoints.awaited(self.simulation()),
            _ => None,
        };
        let mut condition = self.breakpoints.compiled(self.simulation()).filter(|_| heeds);
        loop {
            let (now, mut end) = (self.timeline.now(), until);
            if !self.simulation().is_settled() {
                end = now;
            } else {
                if self.arrive()? {
                    condition = self.breakpoints.compiled(self.simulation()).filter(|_| heeds);
                }
                if let Some((holds, next)) = condition.as_ref().map(|it| it.read(self.simulation())).transpose()? {
                    if self.breakpoints.trips(holds) {
                        return Ok(Some(json!({ "condition": self.breakpoints.condition })));
                    }
                    end = end.min(next);
                }
                if now >= until {
                    return Ok(None);
                }
            }
            let Some(budget) = deadline.checked_duration_since(Instant::now()) else { return Ok(None) };
            let sample_at = self.record.as_ref().map_or(Duration::MAX, Recording::next_sample_time);
            let span = end.min(self.timeline.next_entry_time()).min(sample_at).saturating_sub(now);
            match &awaited {
                Some(filter) if !span.is_zero() => {
                    if let Some(event) = self.skip_a_stride(span, filter)? {
                        self.arrive()?;
                        return Ok(Some(json!({ "event": event })));
                    }
                }
                _ => _ = self.timeline.simulation.advance_within(span, budget)?,
            }
        }
    }

    fn skip_a_stride(&mut self, span: Duration, filter: &Filter) -> Result<Option<Event>, Error> {
        let began = Instant::now();
        let event = self.timeline.simulation.skip(span.min(self.stride), filter)?;
        match began.elapsed() {
            took if took > SLICE => self.stride = Duration::from_millis((millis(self.stride) / 2).max(1)),
            took if took < SLICE / 4 && span >= self.stride => {
                self.stride = (self.stride * 2).min(Duration::from_secs(600))
            }
            _ => {}
        }
        Ok(event)
    }

    /// Sees to all that is due at the present. Returns whether the journal has changed anything.
    fn arrive(&mut self) -> Result<bool, Error> {
        if self.timeline.is_patch_due() {
            self.record.iter_mut().for_each(|record| record.take_sample(&mut self.timeline.simulation));
        }
        let has_changed = self.timeline.keep_up()?;
        self.hear();
        self.timeline.add_checkpoint_if_due();
        self.record.iter_mut().for_each(|record| record.keep_up(&mut self.timeline.simulation));
        Ok(has_changed)
    }

    fn hear(&mut self) {
        self.timeline.hear(|event| self.record.iter_mut().for_each(|record| record.hear(event)));
    }

    /// One subject is recorded at a time. While the past is being sought, none is begun.
    pub fn record_of(&mut self, subject: Option<String>, window: Duration) -> Value {
        let window = window.clamp(WINDOWS[0], WINDOWS[1]);
        if let Some(other) = self.record.take_if(|record| (&record.subject, record.window) != (&subject, window)) {
            other.end(&mut self.timeline.simulation);
        }
        if self.record.is_none() && !matches!(self.mode, Mode::Seeking(_, false)) {
            self.record = Some(Recording::begin(subject, window, &mut self.timeline));
        }
        self.record.as_mut().map_or(Value::Null, |record| record.describe(&mut self.timeline.simulation))
    }

    pub fn status(&self) -> Value {
        let (mode, target) = match self.mode {
            Mode::Paused => ("paused", None),
            Mode::Playing => ("playing", None),
            Mode::Seeking(target, _) => ("seeking", Some(millis(target))),
            Mode::Stepping(..) => ("stepping", None),
        };
        let mut marks: Vec<u64> = self.timeline.interventions().rev().take(200).map(millis).collect();
        marks.dedup();
        let aside = self.timeline.aside().iter().map(|(number, line)| {
            let world = line.checkpoints[0].world.name();
            json!({ "line": number, "until": millis(line.frontier), "world": world })
        });
        json!({
            "time": millis(self.timeline.now()),
            "span": self.timeline.span().map(millis),
            "marks": marks,
            "mode": mode,
            "target": target,
            "speed": self.speed,
            "replaying": self.is_replaying(),
            "aside": aside.collect::<Vec<_>>(),
            "breaks": self.breakpoints,
            "stop": self.stop,
            "stops": self.stops,
        })
    }
}
