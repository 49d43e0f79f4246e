//! The plots that keep to one settlement, and so run on its thread: their alarm, and what they are told.
//!
//! A family that comes to reach beyond the settlement stops where it is, and the realm takes it over at the next round
//! of news. No traveller can have arrived anywhere by then.

mod stage;
mod view;

use std::collections::BTreeSet;

use loci_lod::Blueprint;
use loci_rules::plot::InstanceId;
use loci_rules::{Duration, KindId, TextId, ThingId, Time};

use super::Shard;
use crate::events::Cue;
use crate::executor::Workspace;
use crate::plots::Plots;
use crate::plots::cues::news_after;
use crate::plots::reach::is_gathered_in;
use crate::plots::stage::Bounds;
use crate::plots::state::{BEAT, PlotState};
use crate::state::{Context, PlotWatches};
use stage::ShardStage;
use view::ShardView;

#[derive(Clone, Debug)]
pub struct LocalPlots {
    all: Option<Box<Plots>>,
    /// The families that wait for the realm, each with when it will come for them.
    leaving: BTreeSet<(Time, InstanceId)>,
    /// When they next meet.
    pub(super) alarm: Time,
    /// Nothing is passed on to them for now: a day is being replayed, or they are being left out.
    is_held: bool,
}

/// How what has happened bears on the plots, which turns on whether it came before, in or after their meeting.
#[derive(Clone, Copy)]
struct Terms {
    /// When events are due.
    beat: Time,
    /// When a new instance is first looked at.
    first_look: Time,
    /// When the realm comes for a family that somebody has left.
    leaves_at: Time,
    /// Where the events of no actor happen. With `NONE` they are the game's, which the realm passes on.
    origin: ThingId,
}

impl Default for LocalPlots {
    fn default() -> Self {
        Self { all: None, leaving: BTreeSet::new(), alarm: Time::NEVER, is_held: false }
    }
}

impl LocalPlots {
    /// None, and none will start.
    pub fn held() -> Self {
        Self { is_held: true, ..Self::default() }
    }

    /// Takes them out, and leaves those that are held.
    pub(super) fn set_aside(&mut self) -> Self {
        std::mem::replace(self, Self::held())
    }

    pub fn all(&self) -> Option<&Plots> {
        self.all.as_deref()
    }

    /// When the realm must next come for a family.
    pub fn next_leaving(&self) -> Time {
        self.leaving.first().map_or(Time::NEVER, |&(time, _)| time)
    }

    pub(super) fn need_actors(&self) -> bool {
        self.all().is_some_and(|plots| plots.iter().any(|(_, progress)| progress.needs_actors()))
    }

    /// `beat` is the first meeting that is still to come.
    fn set_alarm(&mut self, beat: Time) {
        let next = |plots: &Plots| if plots.waits.due().is_empty() { plots.waits.earliest() } else { beat };
        self.alarm = self.all().map_or(Time::NEVER, next);
    }
}

impl Shard {
    /// Takes in an instance, which is looked at in the next meeting.
    pub fn admit_instance(&mut self, world: &Blueprint, (id, progress): (InstanceId, PlotState), now: Time) {
        self.plots.leaving.extend(progress.leaves_at.map(|time| (time, id.standing())));
        self.plots.all.get_or_insert_default().insert(world, id, progress);
        self.state.plot_watches.enter(id, Vec::new());
        self.plots.set_alarm(now.round_up(BEAT));
    }

    /// Gives up one family that has been waiting for the realm.
    pub fn give_up_family(&mut self, world: &Blueprint, now: Time) -> Option<Vec<(InstanceId, PlotState)>> {
        let (_, family) = self.plots.leaving.pop_first()?;
        let mut instances = self.plots.all.as_mut()?.take_family(world, family);
        for (id, progress) in &mut instances {
            self.state.plot_watches.forget(*id);
            progress.leaves_at = None;
        }
        self.plots.set_alarm(now.round_up(BEAT));
        Some(instances)
    }

    /// For an event that the game has emitted, or a plot that the realm runs.
    pub fn cue_plots(&mut self, cx: Context, what: TextId, cue: &Cue, places: &[ThingId]) {
        self.plots.all.iter_mut().for_each(|plots| plots.cue_at_sites(cx, what, cue, places));
        self.plots.set_alarm(cx.now.round_up(BEAT));
    }

    /// Tells the plots of what has been done to the shard from outside, before this instant's meeting.
    #[inline]
    pub fn heed_plots(&mut self, cx: Context) {
        if cx.world.rules.repertoire.has_sites && self.has_news_for_plots() {
            let (beat, leaves_at) = (cx.now.round_up(BEAT), (cx.now + Duration(1)).round_up(BEAT));
            let terms = Terms { beat, first_look: beat, leaves_at, origin: ThingId::NONE };
            self.with_plots(beat, |shard, plots| shard.pass_on(cx, plots, terms));
        }
    }

    /// The same after a turn, a norm or a chore. True if there was anything to tell.
    #[inline]
    pub(super) fn heed_plots_in_passing(&mut self, cx: Context) -> bool {
        let has_news = self.has_news_for_plots();
        if has_news {
            let (beat, leaves_at) = ((cx.now + Duration(1)).round_up(BEAT), news_after(cx.world, cx.now));
            let terms = Terms { beat, first_look: beat, leaves_at, origin: ThingId::new(self.state.id, 0) };
            self.with_plots(beat, |shard, plots| shard.pass_on(cx, plots, terms));
        }
        has_news
    }

    /// The same in the middle of their own meeting.
    fn heed_plots_in_session(&mut self, cx: Context, plots: &mut Plots, origin: ThingId) {
        if self.has_news_for_plots() {
            let (leaves_at, origin) =
                (news_after(cx.world, cx.now), origin.some().unwrap_or(ThingId::new(self.state.id, 0)));
            // A plot that spawns its own sites would otherwise never let the meeting end.
            self.pass_on(cx, plots, Terms { beat: cx.now, first_look: cx.now + BEAT, leaves_at, origin });
        }
    }

    pub(super) fn hold_meeting(&mut self, cx: Context, work: &mut Workspace) {
        self.with_plots(cx.now + BEAT, |shard, plots| {
            plots.waits.wake_by(cx.now);
            plots.take_steps(cx.world, &mut ShardStage { shard, cx, work });
        });
    }

    #[inline]
    fn has_news_for_plots(&self) -> bool {
        (self.state.plot_watches.has_tidings() || self.log.cues.last().is_some_and(is_unheard)) && !self.plots.is_held
    }

    /// They are taken out meanwhile, so that they can change the shard. `beat` is the first meeting after that.
    #[inline(never)]
    fn with_plots(&mut self, beat: Time, act: impl FnOnce(&mut Self, &mut Plots)) {
        let mut plots = self.plots.all.take().unwrap_or_default();
        act(self, &mut plots);
        self.plots.all = Some(plots).filter(|plots| !plots.is_empty() || !plots.endings.is_empty());
        self.plots.set_alarm(beat);
    }

    /// Passes on all that has happened.
    fn pass_on(&mut self, cx: Context, plots: &mut Plots, terms: Terms) {
        let first = self.log.cues.len() - self.log.cues.iter().rev().take_while(|it| is_unheard(it)).count();
        for (what, cue) in &mut self.log.cues[first..] {
            (cue.area, cue.due) = (cue.area.some().unwrap_or(terms.origin), terms.beat);
            cue.area.some().into_iter().for_each(|place| plots.cue_at_sites(cx, *what, cue, &[place]));
        }
        let (tidings, here) = (self.state.plot_watches.take_tidings(), self.state.id);
        for id in tidings.woken {
            if plots.get(id).is_some() {
                plots.waits.wake(id);
            }
        }
        tidings.newcomers.into_iter().for_each(|newcomer| self.found_plots_at(cx, plots, newcomer, terms.first_look));
        if tidings.has_departures {
            let view = ShardView::new(self, cx, Bounds::Settlement(here));
            let parted = plots.waits.due().iter().filter(|&&id| !is_gathered_in(&view, id, &plots[id], here));
            for id in parted.copied().collect::<Vec<_>>() {
                self.hand_up(plots, id.standing(), terms.leaves_at);
            }
        }
    }

    /// Starts those that run at a thing of its kind, and did not at the kind that it `was`. It may be on its way here.
    fn found_plots_at(
        &mut self,
        Context { world, now, .. }: Context,
        plots: &mut Plots,
        (site, was): (ThingId, Option<KindId>),
        first_look: Time,
    ) {
        let Some(kind) = self.parties().find_map(|party| party.things.state(site)).map(|state| state.kind) else {
            return;
        };
        let run_at = |kind| world.rules.repertoire.run_at(&world.rules, kind);
        for plot in run_at(kind).filter(|&plot| was.is_none_or(|was| run_at(was).all(|other| other != plot))) {
            let id = InstanceId::standing_at(plot, site);
            if plots.get(id).is_none() {
                plots.insert(
                    world,
                    id,
                    PlotState::founded(&world.rules.repertoire.plots[plot], site, self.state.id, now),
                );
                self.state.plot_watches.enter(id, vec![PlotWatches::being_of(site)]);
                plots.waits.enter(id, first_look);
            }
        }
    }

    fn hand_up(&mut self, plots: &mut Plots, family: InstanceId, time: Time) {
        let leaves_at = *plots[family].leaves_at.get_or_insert(time);
        self.plots.leaving.insert((leaves_at, family));
    }
}

/// A cue has no time to be due at until some plots have been told of it.
fn is_unheard((_, cue): &(TextId, Cue)) -> bool {
    cue.due == Time::NEVER
}
