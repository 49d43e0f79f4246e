//! The recent history of whatever is selected, for charts and the day's timeline.
//!
//! Nothing is recorded of the rest. When something is selected, its past is found by living that again on another
//! thread, as far back as takes a few seconds.

use std::collections::VecDeque;
use std::sync::{Arc, OnceLock, Weak};
use std::time::Duration;

use loci_api::inspect::Counters;
use loci_api::{Event, EventKind, Filter, Simulation, Subscription};
use serde_json::{Value, json};

use super::timeline::{Past, Timeline};
use crate::panels::Sample;
use crate::protocol::millis;

const DAY: Duration = Duration::from_secs(24 * 3600);
const SAMPLES: u32 = 180;
const EVENTS_MAX: usize = 4000;
const DECISIONS_LIVED_AGAIN_MAX: u64 = 150_000;
/// In a larger world, a second copy would take too much memory.
const ACTORS_COPIED_MAX: usize = 30_000;

#[derive(Clone, Default)]
struct History {
    since: Duration,
    samples: VecDeque<Sample>,
    events: VecDeque<Event>,
}

pub struct Recording {
    /// `None` is the whole world.
    pub subject: Option<String>,
    pub window: Duration,
    history: History,
    began: Duration,
    sample_at: Duration,
    subscription: Option<Subscription>,
    /// Filled by the other thread, which gives up when this is dropped.
    earlier: Option<Arc<OnceLock<History>>>,
}

impl Recording {
    fn new(subject: Option<String>, window: Duration, simulation: &mut Simulation) -> Self {
        let is_actor = |name: &&String| simulation.thing(*name).is_ok_and(|thing| thing.is_actor());
        let filter = subject.as_ref().filter(is_actor).map(|actor| Filter::all().about(actor));
        let subscription = filter.and_then(|filter| simulation.subscribe(filter).ok());
        let history = History { since: simulation.now(), ..History::default() };
        Self { subject, window, began: history.since, sample_at: history.since, history, subscription, earlier: None }
    }

    pub fn begin(subject: Option<String>, window: Duration, timeline: &mut Timeline) -> Self {
        let mut record = Self::new(subject.clone(), window, &mut timeline.simulation);
        let reach = if record.subscription.is_some() { window.max(DAY) } else { window };
        let past = timeline.past_since(timeline.now().saturating_sub(reach), DECISIONS_LIVED_AGAIN_MAX);
        if let Some(past) = past.filter(|_| Counters::of(&timeline.simulation).actors() <= ACTORS_COPIED_MAX) {
            let earlier = Arc::new(OnceLock::new());
            let wanted = Arc::downgrade(&earlier);
            let look_back = move || {
                let history = live_again(past, subject, window, &wanted).unwrap_or_default();
                wanted.upgrade().map(|earlier| earlier.set(history).is_ok())
            };
            record.earlier =
                std::thread::Builder::new().name("loci-past".into()).spawn(look_back).ok().map(|_| earlier);
        }
        record
    }

    pub fn end(self, simulation: &mut Simulation) {
        self.subscription.into_iter().for_each(|subscription| simulation.unsubscribe(subscription));
    }

    /// The simulation must stop then.
    pub fn next_sample_time(&self) -> Duration {
        self.sample_at
    }

    pub fn hear(&mut self, event: &Event) {
        if self.subject.is_some() && actor_of(&event.kind) == self.subject.as_deref() {
            self.history.events.push_back(event.clone());
        }
    }

    /// In milliseconds. Samples are taken at its multiples, so they are the same whenever the record was begun.
    fn step(&self) -> u64 {
        millis(self.window / SAMPLES).max(1)
    }

    /// Meters start afresh in each copy of the simulation, and at each patch.
    fn epoch(&self, simulation: &Simulation) -> u32 {
        (millis(self.began) ^ simulation.world().hash()) as u32
    }

    fn sample(&self, simulation: &mut Simulation) -> Option<Sample> {
        let epoch = self.epoch(simulation);
        Sample::take(simulation, self.subject.as_deref(), epoch)
    }

    /// Also for the end of an epoch, so that nothing falls between that and the next.
    pub fn take_sample(&mut self, simulation: &mut Simulation) {
        let sample = self.sample(simulation);
        self.history.samples.extend(sample);
    }

    /// Takes no samples that would be out of the window by a time.
    pub fn rest_for(&mut self, time: Duration) {
        let first = millis(time.saturating_sub(self.window)).next_multiple_of(self.step());
        self.sample_at = self.sample_at.max(Duration::from_millis(first));
    }

    /// Whether it lacks samples for that reason.
    pub fn is_resting(&self, now: Duration) -> bool {
        self.sample_at > now + Duration::from_millis(self.step())
    }

    pub fn keep_up(&mut self, simulation: &mut Simulation) {
        let (now, step, epoch) = (simulation.now(), self.step(), self.epoch(simulation));
        let is_new_epoch = self.history.samples.back().is_some_and(|last| last.epoch != epoch && last.time == now);
        if now >= self.sample_at || is_new_epoch {
            self.take_sample(simulation);
            self.sample_at = Duration::from_millis((millis(now) / step + 1) * step);
        }
        let History { samples, events, .. } = &mut self.history;
        samples.drain(..samples.partition_point(|sample| sample.time + self.window < now));
        // Two days, so that what was begun before the day that is shown is known.
        let old = events.partition_point(|event| event.time + 2 * DAY < now);
        events.drain(..old.max(events.len().saturating_sub(EVENTS_MAX)));
    }

    /// Its last sample is of the present.
    pub fn describe(&mut self, simulation: &mut Simulation) -> Value {
        if let Some(mut earlier) = self.earlier.as_ref().and_then(|earlier| earlier.get().cloned()) {
            self.earlier = None;
            if !earlier.samples.is_empty() {
                earlier.samples.append(&mut self.history.samples);
                earlier.events.append(&mut self.history.events);
                self.history = earlier;
            }
        }
        let (present, now, History { since, samples, events }) =
            (self.sample(simulation), simulation.now(), &self.history);
        let opens_the_window = |sample: &Sample| {
            sample.time + self.window >= now
                && (sample.time == *since || millis(sample.time).is_multiple_of(self.step()))
        };
        let samples: Vec<_> = samples.iter().skip_while(|sample| !opens_the_window(sample)).chain(&present).collect();
        let is_deed = |event: &Event| matches!(event.kind, EventKind::Did(_));
        let recent = events.len().saturating_sub(60);
        let events: Vec<_> = events
            .iter()
            .enumerate()
            .filter(|&(nth, event)| nth >= recent || !is_deed(event))
            .map(|(_, event)| event)
            .collect();
        json!({
            "since": millis(*since),
            "looking_back": self.earlier.is_some(),
            "samples": samples,
            "events": events,
        })
    }
}

/// Whose event it is.
fn actor_of(event: &EventKind) -> Option<&str> {
    use EventKind::*;
    match event {
        Did(attempt) | Failed(attempt) => Some(&attempt.actor),
        Began { actor, .. }
        | Ended { actor, .. }
        | Blocked { actor, .. }
        | RoleTaken { actor, .. }
        | RoleLeft { actor, .. }
        | Heard { actor, .. }
        | Departed { actor, .. }
        | Arrived { actor, .. } => Some(actor),
        Emitted { actor, .. } => actor.as_deref(),
        _ => None,
    }
}

fn live_again(
    past: Past,
    subject: Option<String>,
    window: Duration,
    wanted: &Weak<OnceLock<History>>,
) -> Option<History> {
    const STRIDE: Duration = Duration::from_secs(3600);
    let mut timeline = past.revive().ok()?;
    timeline.simulation.set_threads(1).ok()?;
    let until = timeline.span()[1];
    let begin = |simulation: &mut Simulation| {
        let mut record = Recording::new(subject.clone(), window, simulation);
        record.rest_for(until);
        record
    };
    let is_there = |simulation: &Simulation| subject.as_ref().is_none_or(|name| simulation.thing(name).is_ok());
    let mut record: Option<Recording> = None;
    while wanted.strong_count() > 0 {
        if timeline.is_patch_due() {
            record.iter_mut().for_each(|record| record.take_sample(&mut timeline.simulation));
        }
        timeline.keep_up().ok()?;
        let (now, next_entry, simulation) = (timeline.now(), timeline.next_entry_time(), &mut timeline.simulation);
        // It may have been spawned, or come with a patch, only since.
        record = record.or_else(|| is_there(simulation).then(|| begin(simulation)));
        if let Some(record) = &mut record {
            simulation.drain_events().for_each(|event| record.hear(&event));
            record.keep_up(simulation);
        }
        if now >= until {
            record.iter_mut().for_each(|record| record.take_sample(simulation));
            break;
        }
        let sample_at = record.as_ref().map_or(Duration::MAX, Recording::next_sample_time);
        simulation.advance(until.min(now + STRIDE).min(next_entry).min(sample_at) - now).ok()?;
    }
    record.map(|record| record.history)
}
