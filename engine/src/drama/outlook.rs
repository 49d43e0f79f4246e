//! What a plot must do next, and when the next meeting must be. Looking changes nothing.
//!
//! A plot that waits on a settlement does not hold up the others. The few shards that it reads go ahead alone, and the
//! window ends only if they come to something.

use loci_rules::plot::{PartIndex, Plot, Transition};
use loci_rules::{Dice, Duration, Facts, SettlementId, ThingId, Time};

use super::cues::source_of;
use super::view::{Cast, View};
use super::{BEAT, Gathering, Member, Progress, Standing, round_up};
use crate::Engine;
use crate::shard::Run;

/// One thing that a plot does at a meeting. The numbers are transitions.
#[derive(Clone, Debug)]
pub enum Step {
    Fail(String),
    /// One of the cast can play no more, and why.
    Lose(PartIndex, ThingId, String),
    KeepAwake(SettlementId),
    /// The scene that a part stayed for is over.
    Dismiss(PartIndex),
    Begin(usize),
    CallThoseDue(usize),
    Start(usize),
    ReachDeadline(usize),
    End,
}

/// When a transition has had its tokens for long enough.
pub(super) fn ready_at(plot: &Plot, transition: &Transition, standing: &Standing, seed: u64) -> Time {
    standing
        .enabled
        .map_or(Time::NEVER, |since| since + transition.after.roll(dice_of(plot, transition, standing, seed)))
}

pub(super) fn dice_of(plot: &Plot, transition: &Transition, standing: &Standing, seed: u64) -> Dice {
    Dice::named(&plot.name).with(Dice::named(&transition.name).0).with(seed).with(standing.firings)
}

pub(super) struct Outlook<'a> {
    view: View<'a>,
    /// The earliest at which time alone could make something due.
    horizon: Time,
    /// Some transition waits for an event that could come from anywhere.
    awaits_news: bool,
}

impl<'a> Outlook<'a> {
    pub fn new(engine: &'a Engine, now: Time) -> Self {
        Self { view: View::new(engine, now), horizon: Time::NEVER, awaits_news: false }
    }

    fn has_come(&mut self, time: Time) -> bool {
        if time > self.view.now {
            self.horizon = self.horizon.min(time);
        }
        time <= self.view.now
    }

    pub fn next_step(&mut self, plot: &Plot, progress: &Progress) -> Option<Step> {
        if let Some(why) = &progress.doom {
            return Some(Step::Fail(why.clone()));
        }
        if let Some(step) = progress.engaged().find_map(|(part, member)| self.check_on(plot, part, member)) {
            return Some(step);
        }
        let mut stays = progress.parts.iter().map(|casting| casting.stays_until.unwrap_or(Time::NEVER));
        if let Some(part) = stays.position(|until| self.has_come(until)) {
            return Some(Step::Dismiss(part));
        }
        for (index, standing) in progress.transitions.iter().enumerate() {
            let step = match &standing.gathering {
                Some(gathering) => self.check_on_scene(&plot.transitions[index], index, gathering, progress),
                None => self.is_ready(plot, index, progress).then_some(Step::Begin(index)),
            };
            if step.is_some() {
                return step;
            }
        }
        let holds_anything = !progress.pins.is_empty() || progress.engaged().next().is_some();
        (holds_anything && progress.is_over()).then_some(Step::End)
    }

    fn check_on(&mut self, plot: &Plot, part: PartIndex, &Member { thing, acts, .. }: &Member) -> Option<Step> {
        let engine = self.view.about(thing);
        let cause = match (engine.state(thing), engine.actor(thing)) {
            (None, _) => "has been removed".into(),
            _ if !acts => return None,
            (Some(state), None) => format!("has become a {}", engine.world.rules.kind(state.kind).name),
            (_, Some(actor)) => match actor.reins.as_ref().and_then(|reins| reins.suspended) {
                Some(since) if self.has_come(since + plot.patience) => {
                    format!("has been held by the host for {}", plot.patience)
                }
                _ => return self.keep_awake(thing.home()).or_else(|| self.keep_awake(engine.settlement_of(thing))),
            },
        };
        Some(Step::Lose(part, thing, format!("{} ({}) {cause}", engine.world.atlas.name(thing), plot.parts[part].name)))
    }

    fn keep_awake(&mut self, settlement: SettlementId) -> Option<Step> {
        self.view.engine.world.dormancy.bake(settlement)?;
        self.view.depend_on(settlement);
        let shard = self.view.engine.shards.shell(settlement);
        (shard.slumber.is_some() || self.has_come(shard.dormancy_at)).then_some(Step::KeepAwake(settlement))
    }

    fn check_on_scene(
        &mut self,
        transition: &Transition,
        index: usize,
        gathering: &Gathering,
        progress: &Progress,
    ) -> Option<Step> {
        if let Some(step) = self.keep_awake(gathering.site.home()) {
            return Some(step);
        }
        if self.has_come(gathering.review_at) {
            return Some(Step::CallThoseDue(index));
        }
        let mut members = transition.cast.iter().flat_map(|&part| &progress.parts[part].members);
        if self.is_open(transition) && members.all(|member| self.view.has(gathering.site, member.thing)) {
            return Some(Step::Start(index));
        }
        self.has_come(gathering.deadline).then_some(Step::ReachDeadline(index))
    }

    fn is_open(&mut self, transition: &Transition) -> bool {
        let Some(phase) = transition.during.map(|hours| hours.phase(self.view.clock())) else { return true };
        self.has_come(self.view.now + phase.changes_in);
        phase.open
    }

    fn is_ready(&mut self, plot: &Plot, index: usize, progress: &Progress) -> bool {
        let (engine, transition, standing) = (self.view.engine, &plot.transitions[index], &progress.transitions[index]);
        if standing.enabled.is_none() {
            return false;
        }
        let ready = ready_at(plot, transition, standing, engine.seed);
        let is_ripe = self.has_come(ready);
        if let Some(signal) = transition.on.as_ref().filter(|signal| is_ripe && signal.comes_from_actors) {
            match source_of(&engine.world, signal) {
                Some(settlement) => self.view.depend_on(settlement),
                None => self.awaits_news = true,
            }
        }
        let is_wanted_elsewhere = |&part: &PartIndex| transition.scene.is_some() && progress.is_in_a_scene(plot, part);
        if !is_ripe || transition.cast.iter().any(is_wanted_elsewhere) {
            return false;
        }
        // Its condition is read once the event's parts are bound.
        if transition.on.is_some() {
            return standing.cues.front().is_some_and(|cue| self.has_come(cue.due));
        }
        (transition.scene.is_some() || self.is_open(transition))
            && self.is_met(transition, progress, ready.max(standing.last_fired.unwrap_or(ready)))
    }

    /// It counts if it holds, or has come and gone since the last whole second and the transition became `ready`.
    fn is_met(&mut self, transition: &Transition, progress: &Progress, ready: Time) -> bool {
        let Some(when) = &transition.when else { return true };
        let (now, each) = (self.view.now, Cast::of(&progress.parts).bindings(when));
        let mut horizon = Time::NEVER;
        let holds = each.iter().all(|with| when.rule.forecast(&self.view, with, &mut horizon));
        // A crossing may be a millisecond out, by where it was worked out from. Looking too soon does no harm.
        if horizon != Time::NEVER {
            self.horizon = self.horizon.min(Time(horizon.0 - 1));
        }
        holds || when.rule.came_true_since(ready.max(Time(round_up(now, BEAT).0 - BEAT.0)), &self.view, &each)
    }
}

/// What a look at all plots has found.
struct Prospect {
    is_due: bool,
    /// Nothing is due before this, unless it is now.
    next: Time,
    /// Sorted.
    read: Vec<SettlementId>,
}

impl Engine {
    fn prospect(&self, now: Time) -> Prospect {
        let mut outlook = Outlook::new(self, now);
        let mut plots = self.world.rules.repertoire.plots.iter().zip(&self.plots);
        let is_due = plots.any(|(plot, progress)| outlook.next_step(plot, progress).is_some());
        let Outlook { view, horizon, awaits_news } = outlook;
        let read = view.into_settlements();
        let turn = read.iter().map(|&id| self.shards.shell(id).next_time()).min().unwrap_or(Time::NEVER);
        // The calendar is of the window's start, so this comes to the same all through a window.
        let news = if awaits_news { self.news_after(self.calendar.earliest().max(self.now)) } else { Time::NEVER };
        let next = if is_due { now } else { horizon.min(turn + Duration(1)).min(news) };
        Prospect { is_due: is_due || news <= now, next: round_up(next.max(now + Duration(1)), BEAT), read }
    }

    /// The earliest after the present at which plots could act, as long as no traveller or shipment comes into it.
    pub(crate) fn next_meeting(&self) -> Time {
        if self.plots.is_empty() { Time::NEVER } else { self.prospect(self.now).next }
    }

    /// Where a window must end, at `end` or before. The shards that plots read may have been run up to there.
    pub(crate) fn scout_for_plots(&mut self, end: Time) -> Time {
        if self.plots.is_empty() {
            return end;
        }
        let Prospect { mut next, read: scouts, .. } = self.prospect(self.now);
        while next < end {
            let (run, mut has_news) =
                (Run { world: &self.world, seed: self.seed, bulletin: &self.news.bulletin }, false);
            for berth in scouts.iter().map(|id| id.index()) {
                let berth = &mut self.shards.berths[berth];
                if berth.shell().next_time() < next {
                    berth.run_while(run, next, || true);
                }
                // These are collected with the rest at the window's end, which keeps the order of events.
                has_news |= !berth.shell().outbox.is_empty() || berth.shell().chronicle.cues.is_some();
            }
            if has_news {
                return next;
            }
            let prospect = self.prospect(next);
            if prospect.is_due || prospect.read.iter().any(|id| scouts.binary_search(id).is_err()) {
                return next;
            }
            next = prospect.next;
        }
        end
    }
}
