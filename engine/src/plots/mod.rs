//! The drama manager: how far each of the world's plots has got.
//!
//! Plots act only at *meetings*: on a whole second, with all shards standing at it, after the host's commands and before
//! any turn. What they do there follows from the state alone, and a meeting with nothing due changes nothing. So the
//! history is as if they met every second, while windows end only where something is due.

mod casting;
mod cues;
mod director;
pub mod members;
mod outlook;
pub mod state;
mod view;

use loci_lod::Blueprint;
use loci_rules::Time;

use crate::realm::Realm;
use director::Director;
use outlook::{Outlook, PlotStep};
use state::{BEAT, PlotState};

/// How many steps one plot may take at a meeting. Only a net that goes round in no time comes near it.
const STEPS_MAX: u32 = 10_000;

#[derive(Clone, Debug)]
pub struct Plots {
    /// In step with the world's.
    pub all: Vec<PlotState>,
}

impl Plots {
    pub fn start(world: &Blueprint, now: Time) -> Self {
        Self { all: world.rules.repertoire.plots.iter().map(|plot| PlotState::start(plot, now)).collect() }
    }

    /// Lets the plots do all that is due. No shard may be behind. True if they have done anything.
    pub fn hold_meeting(&mut self, realm: &mut Realm) -> bool {
        self.take_cues(realm);
        if self.all.is_empty() || realm.now.round_up(BEAT) != realm.now {
            return false;
        }
        let (world, now, mut steps) = (realm.world.clone(), realm.now, Vec::new());
        let plots = &world.rules.repertoire.plots;
        let mut is_settled = false;
        // What one plot emits, another may be waiting for.
        while !std::mem::replace(&mut is_settled, true) {
            for (index, plot) in plots.iter().enumerate() {
                while let Some(step) = Outlook::new(realm, now).next_step(plot, &self.all[index]) {
                    steps.resize(plots.len(), 0);
                    // There is an end to the events of the past, however many they are.
                    let cues =
                        if let PlotStep::Begin(at) = step { Some(&self.all[index].transitions[at].cues) } else { None };
                    let is_news = cues.and_then(|cues| cues.front()).is_some_and(|cue| cue.emitted < now);
                    (steps[index], is_settled) = (if is_news { 0 } else { steps[index] + 1 }, false);
                    let mut director = Director { realm, plots: self, index, plot };
                    if steps[index] > STEPS_MAX {
                        director.stop_going_round(&step)
                    } else {
                        director.take(step)
                    }
                    self.take_cues(realm);
                }
            }
        }
        !steps.is_empty()
    }
}
