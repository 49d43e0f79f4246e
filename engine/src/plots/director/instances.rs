//! The beginnings and ends of instances.

use loci_rules::plot::InstanceId;

use super::Director;
use crate::plots::casting::Casting;
use crate::plots::endings::Endings;
use crate::plots::reach::is_gathered_in;
use crate::plots::stage::Stage;
use crate::plots::state::{InstanceStatus, PlotState};

impl<S: Stage> Director<'_, S> {
    /// An instance of this one's site that has yet to be opened.
    pub(super) fn unopened(&self) -> PlotState {
        let blank = PlotState::blank(self.plot, self.id.site, self.plots[self.id].settlement);
        PlotState { status: InstanceStatus::Opened, ..blank }
    }

    /// Carries out a transition in a new instance.
    pub(super) fn open(&mut self, index: usize, casting: Casting) {
        let (progress, now) = (self.unopened(), self.now);
        self.conclude(index, &[]);
        let own = self.progress();
        own.opened = own.opened.saturating_add(1);
        own.transitions[index].note_firing(now);
        let id = InstanceId { serial: own.opened, ..self.id };
        self.plots.insert(self.world, id, progress);
        self.plots.direct(self.world, self.stage, id, |director| {
            director.carry_out(index, casting);
            // One that is over at once takes no room from the next.
            if director.plots[id].is_over(director.plot) {
                director.end();
            }
        });
    }

    pub(super) fn turn_away(&mut self) {
        let endings = self.endings();
        endings.turned_away = endings.turned_away.saturating_add(1);
    }

    /// For a net that has run its course. The one that stands stays, so that it is not started again.
    pub(super) fn end(&mut self) {
        self.release_all(false);
        if self.id.serial > 0 {
            self.close();
            // It may have been waiting for room.
            self.plots.waits.wake(self.id.standing());
        }
    }

    /// It starts afresh if its site comes to match again. What it has opened goes on.
    pub(super) fn unmatch(&mut self) {
        self.cut_short("its site no longer matches");
        let (plot, now, ended) = (self.plot, self.now, self.plots[self.id].clone());
        self.endings().note_end(plot, &ended, now);
        let mut blank = PlotState { opened: ended.opened, ..PlotState::blank(plot, self.id.site, ended.settlement) };
        for (standing, was) in blank.transitions.iter_mut().zip(&ended.transitions) {
            (standing.firings, standing.last_fired) = (was.firings, was.last_fired);
        }
        *self.progress() = blank;
    }

    /// Ends the whole family.
    pub fn abandon(&mut self) {
        let family: Vec<_> = self.plots.ids(self.id.family()).collect();
        if let Some(here) = self.stage.confines()
            && !family.iter().all(|&id| is_gathered_in(&self.view().0, id, &self.plots[id], here))
        {
            return self.stage.hand_up(self.plots, self.id.standing());
        }
        for id in family {
            self.plots.direct(self.world, self.stage, id, |director| {
                director.cut_short("its site is gone");
                director.close();
            });
        }
    }

    /// Gives back all that it holds. That is no failure.
    fn cut_short(&mut self, why: &str) {
        let was_over = self.plots[self.id].is_over(self.plot);
        self.call_off_scenes(why);
        self.release_all(!was_over);
    }

    fn close(&mut self) {
        let (plot, now) = (self.plot, self.now);
        self.stage.forget(self.id);
        if let Some(ended) = self.plots.remove(self.world, self.id) {
            self.endings().note_end(plot, &ended, now);
            self.endings().note_firings(plot, &ended);
        }
    }

    fn endings(&mut self) -> &mut Endings {
        self.plots.endings.entry(self.id.plot).or_insert_with(|| Endings::none(self.plot))
    }
}
