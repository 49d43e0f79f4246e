//! The drama manager: how far each of the world's plots has got.
//!
//! Plots act only at *meetings*: on a whole second, after the host's commands and before any turn. What they do there
//! follows from the state alone, and a meeting with nothing due changes nothing. So the history is as if all met every
//! second, while a plot is looked at only when its time has come, or a settlement that it reads has changed.

mod casting;
mod cues;
mod director;
pub mod members;
mod outlook;
mod playing;
pub mod state;
mod view;
mod waits;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use loci_lod::Blueprint;
use loci_rules::{Duration, Time};

use crate::realm::Realm;
use cues::{Listeners, news_after};
use director::Director;
use outlook::{Outlook, PlotStep};
use playing::Playing;
use state::{BEAT, PlotState};
use waits::Waits;

/// How many steps one plot may take at a meeting. Only a net that goes round in no time comes near it.
const STEPS_MAX: u32 = 10_000;

#[derive(Clone, Debug)]
pub struct Plots {
    /// In step with the world's.
    pub all: Vec<PlotState>,
    listeners: Arc<Listeners>,
    waits: Waits,
    playing: Playing,
}

impl Plots {
    pub fn start(world: &Blueprint, now: Time) -> Self {
        let all: Vec<_> = world.rules.repertoire.plots.iter().map(|plot| PlotState::start(plot, now)).collect();
        Self {
            waits: Waits::new(all.len()),
            all,
            listeners: Arc::new(Listeners::of(world)),
            playing: Playing::default(),
        }
    }

    /// Whether the meeting at this instant may bear on any shard: a plot has a step to take, or news to hear.
    pub fn need_all_shards(&mut self, realm: &mut Realm) -> bool {
        self.convene(realm) || self.waits.any_for_news() && news_after(realm, Time(realm.now.0 - 1)) == realm.now
    }

    /// Lets the plots do all that is due. True if they have done anything.
    pub fn hold_meeting(&mut self, realm: &mut Realm) -> bool {
        if !self.convene(realm) {
            return false;
        }
        debug_assert!(!realm.is_behind());
        let (world, mut steps, mut next) = (realm.world.clone(), BTreeMap::new(), 0);
        // They go round in order, since what one plot does, another may be waiting for.
        while let Some(&index) = self.waits.due.range(next..).next().or(self.waits.due.first()) {
            let (plot, steps) = (&world.rules.repertoire.plots[index], steps.entry(index).or_insert(0));
            while let Some(step) = self.look_at(realm, index) {
                // There is an end to the events of the past, however many they are.
                let cues =
                    if let PlotStep::Begin(at) = step { Some(&self.all[index].transitions[at].cues) } else { None };
                let is_news = cues.and_then(|cues| cues.front()).is_some_and(|cue| cue.emitted < realm.now);
                *steps = if is_news { 0 } else { *steps + 1 };
                self.playing.leave_out(index, &self.all[index]);
                let mut director = Director { realm, plots: self, index, plot };
                if *steps > STEPS_MAX { director.stop_going_round(&step) } else { director.take(step) }
            }
            next = index + 1;
        }
        true
    }

    /// Looks at the plots whose wait is over, if this is a whole second. Those with a step to take stay due.
    fn convene(&mut self, realm: &mut Realm) -> bool {
        if self.all.is_empty() || realm.now.round_up(BEAT) != realm.now {
            return false;
        }
        self.heed(realm);
        self.waits.wake_by(realm.now);
        let mut has_steps = BTreeSet::new();
        while let due = Vec::from_iter(self.waits.due.difference(&has_steps).copied())
            && !due.is_empty()
        {
            has_steps.extend(due.into_iter().filter(|&index| self.look_at(realm, index).is_some()));
        }
        !has_steps.is_empty()
    }

    /// The next step of a plot that is due. With none, it goes back to waiting. What it reads catches up first.
    fn look_at(&mut self, realm: &mut Realm, index: usize) -> Option<PlotStep> {
        self.playing.add(index, &self.all[index]);
        self.waits.of(index).settlements.iter().for_each(|&id| realm.settle_shard(id));
        loop {
            self.heed(realm);
            let mut outlook = Outlook::new(realm);
            let step = outlook.next_step(&realm.world.rules.repertoire.plots[index], &self.all[index]);
            let wait = outlook.into_wait();
            if wait.settlements.iter().any(|&id| realm.trails(id)) {
                wait.settlements.iter().for_each(|&id| realm.settle_shard(id));
                continue;
            }
            if step.is_none() {
                self.waits.enter(index, wait);
            }
            return step;
        }
    }

    /// Ends the waits of the plots that what has happened may concern.
    fn heed(&mut self, realm: &mut Realm) {
        self.take_cues(realm);
        while let Some(id) = realm.unread.pop() {
            self.waits.wake_readers_of(id);
        }
    }

    /// The earliest after the present at which plots could act, as long as no traveller or shipment comes into it.
    pub fn next_meeting(&self, realm: &Realm) -> Time {
        if self.all.is_empty() {
            return Time::NEVER;
        }
        let may_be_due = !self.waits.due.is_empty()
            || !realm.events.cues.is_empty()
            || realm.unread.iter().any(|id| self.waits.reader_of(id).is_some());
        let next = if may_be_due { realm.now } else { self.waits.earliest().min(self.next_news(realm)) };
        next.max(realm.now + Duration(1)).round_up(BEAT)
    }

    /// When a plot must next have heard from all settlements.
    pub fn next_news(&self, realm: &Realm) -> Time {
        let start = realm.calendar.earliest().max(realm.now);
        if self.waits.any_for_news() { news_after(realm, start) } else { Time::NEVER }
    }
}
