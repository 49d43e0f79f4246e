//! What a plot must do next, or else what it waits for. Looking changes nothing.

use loci_rules::plot::{PartIndex, Plot, Transition};
use loci_rules::{Dice, Duration, Facts, Forecast, SettlementId, ThingId, Time};

use super::cues::source_of;
use super::state::{BEAT, Gathering, Member, PlotState, TransitionState};
use super::view::{PartNames, PlotView};
use super::waits::Wait;
use crate::realm::Realm;

/// One thing that a plot does at a meeting. The numbers are transitions.
#[derive(Clone, Debug)]
pub enum PlotStep {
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
pub(super) fn ready_at(plot: &Plot, transition: &Transition, standing: &TransitionState, seed: u64) -> Time {
    standing
        .enabled
        .map_or(Time::NEVER, |since| since + transition.after.roll(dice_of(plot, transition, standing, seed)))
}

pub(super) fn dice_of(plot: &Plot, transition: &Transition, standing: &TransitionState, seed: u64) -> Dice {
    Dice::named(&plot.name).with(Dice::named(&transition.name).0).with(seed).with(standing.firings)
}

pub(super) struct Outlook<'a> {
    view: PlotView<'a>,
    /// The earliest at which time alone could make something due.
    horizon: Time,
    /// Some transition waits for an event that could come from anywhere.
    awaits_news: bool,
}

impl<'a> Outlook<'a> {
    pub fn new(realm: &'a Realm) -> Self {
        Self { view: PlotView::new(realm), horizon: Time::NEVER, awaits_news: false }
    }

    /// All that what it has found rests on.
    pub fn into_wait(self) -> Wait {
        let (realm, settlements) = (self.view.realm, self.view.into_settlements());
        let turn = settlements.iter().map(|&id| realm.shards.shell(id).next_time()).min().unwrap_or(Time::NEVER);
        let until = self.horizon.min(turn + Duration(1)).max(realm.now + Duration(1)).round_up(BEAT);
        Wait { until, settlements, for_news: self.awaits_news }
    }

    fn has_come(&mut self, time: Time) -> bool {
        if time > self.view.now {
            self.horizon = self.horizon.min(time);
        }
        time <= self.view.now
    }

    pub fn next_step(&mut self, plot: &Plot, progress: &PlotState) -> Option<PlotStep> {
        if let Some(why) = &progress.doom {
            return Some(PlotStep::Fail(why.clone()));
        }
        if let Some(step) = progress.engaged().find_map(|(part, member)| self.check_on(plot, part, member)) {
            return Some(step);
        }
        let mut stays = progress.parts.iter().map(|casting| casting.stays_until.unwrap_or(Time::NEVER));
        if let Some(part) = stays.position(|until| self.has_come(until)) {
            return Some(PlotStep::Dismiss(part));
        }
        for (index, standing) in progress.transitions.iter().enumerate() {
            let step = match &standing.gathering {
                Some(gathering) => self.check_on_scene(&plot.transitions[index], index, gathering, progress),
                None => self.is_ready(plot, index, progress).then_some(PlotStep::Begin(index)),
            };
            if step.is_some() {
                return step;
            }
        }
        let holds_anything = !progress.pins.is_empty() || progress.engaged().next().is_some();
        (holds_anything && progress.is_over()).then_some(PlotStep::End)
    }

    fn check_on(&mut self, plot: &Plot, part: PartIndex, &Member { thing, acts, .. }: &Member) -> Option<PlotStep> {
        let realm = self.view.about(thing);
        let cause = match (realm.state(thing), realm.actor(thing)) {
            (None, _) => "has been removed".into(),
            _ if !acts => return None,
            (Some(state), None) => format!("has become a {}", realm.world.rules.kind(state.kind).name),
            (_, Some(actor)) => match actor.control.as_ref().and_then(|control| control.suspended) {
                Some(since) if self.has_come(since + plot.patience) => {
                    format!("has been held by the host for {}", plot.patience)
                }
                _ => return self.keep_awake(thing.home()).or_else(|| self.keep_awake(realm.settlement_of(thing))),
            },
        };
        Some(PlotStep::Lose(
            part,
            thing,
            format!("{} ({}) {cause}", realm.world.atlas.name(thing), plot.parts[part].name),
        ))
    }

    fn keep_awake(&mut self, settlement: SettlementId) -> Option<PlotStep> {
        self.view.realm.world.dormancy.bake(settlement)?;
        self.view.depend_on(settlement);
        let shard = self.view.realm.shards.shell(settlement);
        (shard.state.dormant.is_some() || self.has_come(shard.rest.dormancy_at))
            .then_some(PlotStep::KeepAwake(settlement))
    }

    fn check_on_scene(
        &mut self,
        transition: &Transition,
        index: usize,
        gathering: &Gathering,
        progress: &PlotState,
    ) -> Option<PlotStep> {
        if let Some(step) = self.keep_awake(gathering.site.home()) {
            return Some(step);
        }
        if self.has_come(gathering.review_at) {
            return Some(PlotStep::CallThoseDue(index));
        }
        let mut members = transition.cast.iter().flat_map(|&part| &progress.parts[part].members);
        if self.is_open(transition) && members.all(|member| self.view.has(gathering.site, member.thing)) {
            return Some(PlotStep::Start(index));
        }
        self.has_come(gathering.deadline).then_some(PlotStep::ReachDeadline(index))
    }

    fn is_open(&mut self, transition: &Transition) -> bool {
        let Some(phase) = transition.during.map(|hours| hours.phase(self.view.clock())) else { return true };
        self.has_come(self.view.now + phase.changes_in);
        phase.open
    }

    fn is_ready(&mut self, plot: &Plot, index: usize, progress: &PlotState) -> bool {
        let (realm, transition, standing) = (self.view.realm, &plot.transitions[index], &progress.transitions[index]);
        if standing.enabled.is_none() {
            return false;
        }
        let ready = ready_at(plot, transition, standing, realm.seed);
        let is_ripe = self.has_come(ready);
        if let Some(signal) = transition.on.as_ref().filter(|signal| is_ripe && signal.comes_from_actors) {
            match source_of(&realm.world, signal) {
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
    fn is_met(&mut self, transition: &Transition, progress: &PlotState, ready: Time) -> bool {
        let Some(when) = &transition.when else { return true };
        let (now, each) = (self.view.now, PartNames::of(&progress.parts).bindings(when));
        let mut horizon = Time::NEVER;
        let holds = each.iter().all(|with| when.rule.forecast(&self.view, with, &mut horizon));
        // A crossing may be a millisecond out, by where it was worked out from. Looking too soon does no harm.
        if horizon != Time::NEVER {
            self.horizon = self.horizon.min(Time(horizon.0 - 1));
        }
        holds || when.rule.came_true_since(ready.max(Time(now.round_up(BEAT).0 - BEAT.0)), &self.view, &each)
    }
}
