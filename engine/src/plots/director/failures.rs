//! What becomes of a transition that cannot be carried out, and of its instance.

use loci_rules::plot::PartIndex;
use loci_rules::{Changes, Duration, Obstacle, ThingId};

use super::Director;
use crate::events::Development;
use crate::plots::stage::{Stage, resolve};

/// The least time after which a transition tries again to spawn in a settlement that was full.
const RETRY: Duration = Duration::HOUR;

impl<S: Stage> Director<'_, S> {
    /// Whether it is the limit on spawning that keeps a transition with no `else` from firing.
    pub(super) fn is_short_of_room(&self, index: usize) -> bool {
        let (transition, (view, cast)) = (&self.plot.transitions[index], self.view());
        let resolved = resolve(&view, &cast.effects(&transition.then, self.dice(index)), &mut Changes::new());
        transition.otherwise.is_none() && matches!(resolved, Err(Obstacle::SpawnLimit(_)))
    }

    /// It keeps its tokens, since a process must not end for good because its settlement was once full.
    pub(super) fn put_off(&mut self, index: usize, site: Option<ThingId>, fresh: &[PartIndex], why: String) {
        let (transition, now) = (&self.plot.transitions[index], self.now);
        self.tell(Development::SceneFailed, Some(index), site, (self.roll_call(), Some(why.clone())));
        self.conclude(index, &transition.from);
        fresh.iter().for_each(|&part| self.release(part, true));
        let progress = self.progress();
        progress.failure = Some(format!("`{}` has been put off: {why}", transition.name));
        let standing = &mut progress.transitions[index];
        standing.not_before = standing.enabled.filter(|_| transition.on.is_none()).map(|_| now + RETRY);
    }

    /// A transition that cannot be carried out takes its `else`, or the whole plot down with it.
    pub fn misfire(&mut self, index: usize, site: Option<ThingId>, fresh: &[PartIndex], why: String) {
        let (transition, cast) = (&self.plot.transitions[index], self.roll_call());
        if transition.scene.is_some() || transition.otherwise.is_some() {
            self.tell(Development::SceneFailed, Some(index), site, (cast, Some(why.clone())));
        }
        let was_called = self.progress().transitions[index].gathering.is_some();
        self.conclude(index, transition.otherwise.as_deref().unwrap_or_default());
        match transition.otherwise {
            Some(_) => {
                transition.cast.iter().filter(|_| was_called).for_each(|&part| self.dismiss(part));
                fresh.iter().for_each(|&part| self.release(part, true));
            }
            // A failure in handling a failure is the end, or it would be handled for ever.
            None if transition.from.contains(&self.plot.failed) => self.stop(Some(index), why),
            None => self.fail(Some(index), why),
        }
    }

    pub(super) fn fail(&mut self, transition: Option<usize>, why: String) {
        let (plot, now) = (self.plot, self.now);
        self.stop(transition, why);
        self.progress().move_tokens(plot, &[], &[plot.failed], now);
    }

    /// Calls off every scene, takes away every token and releases everybody.
    pub(super) fn stop(&mut self, transition: Option<usize>, why: String) {
        let (plot, now, cast) = (self.plot, self.now, self.roll_call());
        self.call_off_scenes(&why);
        self.tell(Development::PlotFailed, transition, None, (cast, Some(why.clone())));
        let progress = self.progress();
        (progress.failure, progress.doom) = (Some(why), None);
        progress.tokens.fill(0);
        progress.move_tokens(plot, &[], &[], now);
        self.release_all(true);
    }
}
