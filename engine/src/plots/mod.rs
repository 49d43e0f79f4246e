//! The drama manager: instances of plots, and how they act. It knows the world only as a `Stage`, of which there are
//! two. A shard runs the instances that keep to its settlement, and the realm's `meetings` run the rest.
//!
//! Plots act only at *meetings*: on a whole second, after the host's commands and before any turn. What they do there
//! follows from the state alone, and a meeting with nothing due changes nothing. So the history is as if all met every
//! second, while an instance is looked at only when its time has come, or something that it reads has changed.

mod casting;
pub(crate) mod cues;
pub(crate) mod director;
pub mod endings;
pub(crate) mod members;
mod names;
pub(crate) mod outlook;
mod playing;
pub(crate) mod reach;
pub(crate) mod stage;
pub mod state;
mod waits;

use std::collections::BTreeMap;
use std::ops::{Index, IndexMut, RangeInclusive};

use loci_lod::Blueprint;
use loci_rules::ThingId;
use loci_rules::plot::InstanceId;

use director::Director;
use endings::Endings;
use outlook::PlotStep;
use playing::Playing;
use stage::Stage;
use state::PlotState;
use waits::Waits;

pub use outlook::ready_at;

/// How many steps one instance may take at a meeting. Only a net that goes round in no time comes near it.
const STEPS_MAX: u32 = 10_000;

/// The instances that one stage runs. A family is never split between two.
#[derive(Clone, Debug, Default)]
pub struct Plots {
    all: BTreeMap<InstanceId, Box<PlotState>>,
    /// How many each standing instance has open, if any.
    open: BTreeMap<InstanceId, usize>,
    /// By plot, for those that have ended on this stage.
    pub endings: BTreeMap<usize, Endings>,
    pub(crate) waits: Waits,
    pub(crate) playing: Playing,
}

impl Plots {
    pub fn is_empty(&self) -> bool {
        self.all.is_empty()
    }

    pub fn get(&self, id: InstanceId) -> Option<&PlotState> {
        self.all.get(&id).map(Box::as_ref)
    }

    pub fn iter(&self) -> impl Iterator<Item = (InstanceId, &PlotState)> {
        self.all.iter().map(|(&id, progress)| (id, &**progress))
    }

    pub(crate) fn ids(&self, range: RangeInclusive<InstanceId>) -> impl Iterator<Item = InstanceId> {
        self.all.range(range).map(|(&id, _)| id)
    }

    /// Those of a plot that stand, however many each has open.
    fn standing(&self, plot: usize) -> impl Iterator<Item = InstanceId> {
        let (first, last) = InstanceId::all_of(plot).into_inner();
        std::iter::successors(self.ids(first..=last).next(), move |id| self.ids(*id.family().end()..=last).next())
    }

    /// How many instances the family has open.
    pub fn open_in(&self, family: InstanceId) -> usize {
        self.open.get(&family.standing()).copied().unwrap_or(0)
    }

    /// It is looked at in the next meeting.
    pub(crate) fn insert(&mut self, world: &Blueprint, id: InstanceId, progress: PlotState) {
        self.playing.add(id, progress.actors(&world.rules.repertoire.plots[id.plot]));
        self.waits.wake(id);
        if self.all.insert(id, Box::new(progress)).is_none() && id.serial > 0 {
            *self.open.entry(id.standing()).or_default() += 1;
        }
    }

    pub(crate) fn remove(&mut self, world: &Blueprint, id: InstanceId) -> Option<PlotState> {
        let progress = self.all.remove(&id)?;
        self.playing.leave_out(id, progress.actors(&world.rules.repertoire.plots[id.plot]));
        self.waits.forget(id);
        if id.serial > 0 {
            match self.open_in(id) {
                0 | 1 => self.open.remove(&id.standing()),
                open => self.open.insert(id.standing(), open - 1),
            };
        }
        Some(*progress)
    }

    /// For another stage.
    pub(crate) fn take_family(&mut self, world: &Blueprint, family: InstanceId) -> Vec<(InstanceId, PlotState)> {
        let ids: Vec<_> = self.ids(family.family()).collect();
        ids.into_iter().filter_map(|id| Some((id, self.remove(world, id)?))).collect()
    }

    pub(crate) fn is_playing(&self, actor: ThingId) -> bool {
        self.playing.includes(actor)
    }

    /// Lets all do what is due. They go round in order, since what one does, another may be waiting for.
    pub(crate) fn take_steps(&mut self, world: &Blueprint, stage: &mut impl Stage) {
        let (mut steps, mut last) = (BTreeMap::new(), None);
        while let Some(id) = self.waits.next_due(last) {
            while let Some(step) = stage.look_at(self, id) {
                let fired = if let PlotStep::Begin(at) | PlotStep::Start(at) = step { Some(at) } else { None };
                // There is an end to the events of the past, however many they are.
                let cue = fired.and_then(|at| self[id].transitions[at].cues.front());
                let steps = steps.entry(id).or_insert(0);
                *steps = if cue.is_some_and(|cue| cue.emitted < stage.cx().now) { 0 } else { *steps + 1 };
                let step = fired.filter(|_| *steps > STEPS_MAX).map_or(step, PlotStep::StopGoingRound);
                self.direct(world, stage, id, |director| director.take(step));
            }
            last = Some(id);
        }
    }

    /// Has the director act for one instance, whose cast may change meanwhile.
    pub(crate) fn direct<S: Stage>(
        &mut self,
        world: &Blueprint,
        stage: &mut S,
        id: InstanceId,
        act: impl FnOnce(&mut Director<S>),
    ) {
        let (plot, now) = (&world.rules.repertoire.plots[id.plot], stage.cx().now);
        self.playing.leave_out(id, self.all[&id].actors(plot));
        act(&mut Director { stage, plots: self, id, plot, world, now });
        if let Some(progress) = self.all.get(&id) {
            self.playing.add(id, progress.actors(plot));
        }
    }
}

impl Index<InstanceId> for Plots {
    type Output = PlotState;

    fn index(&self, id: InstanceId) -> &PlotState {
        &self.all[&id]
    }
}

impl IndexMut<InstanceId> for Plots {
    fn index_mut(&mut self, id: InstanceId) -> &mut PlotState {
        self.all.get_mut(&id).expect("only the director ends an instance, and as its last act")
    }
}
