//! What an instance must do next, or else what it waits for. Looking changes nothing.

use loci_lod::Blueprint;
use loci_rules::plot::{InstanceId, Line, PartIndex, Plot, Transition};
use loci_rules::{Condition, Dice, Duration, Forecast, Geography, SettlementId, ThingId, Time};

use super::Plots;
use super::cues::source_of;
use super::names::PartNames;
use super::stage::PlotView;
use super::state::{BEAT, Gathering, InstanceStatus, Member, PlotState, TransitionState};

/// One thing that an instance does at a meeting. The numbers are transitions.
#[derive(Clone, Debug)]
pub enum PlotStep {
    /// Its site has come to match the plot's filter, or has ceased to.
    Match,
    Unmatch,
    /// Its site is gone, or is of another kind. That is the end of its whole family.
    Abandon,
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
    StopGoingRound(usize),
    End,
}

/// When a transition has had its tokens for long enough.
pub fn ready_at(world: &Blueprint, id: InstanceId, transition: usize, standing: &TransitionState, seed: u64) -> Time {
    let after = world.rules.repertoire.plots[id.plot].transitions[transition].after;
    let ripe = standing.enabled.map_or(Time::NEVER, |since| match after.least == after.most {
        true => since + after.least,
        false => since + after.roll(dice_of(world, id, transition, standing, seed)),
    });
    standing.not_before.map_or(ripe, |time| time.max(ripe))
}

pub(super) fn dice_of(
    world: &Blueprint,
    id: InstanceId,
    transition: usize,
    standing: &TransitionState,
    seed: u64,
) -> Dice {
    let plot = &world.rules.repertoire.plots[id.plot];
    let dice = Dice::named(&plot.name).with(Dice::named(&plot.transitions[transition].name).0);
    let of_site = id.site.some().map(|site| world.atlas.dice(site, seed).0);
    let own = of_site.into_iter().chain((id.serial > 0).then_some(id.serial));
    own.fold(dice, Dice::with).with(seed).with(standing.firings)
}

/// Whether a site has been removed, or is no longer of the plot's kind.
pub fn has_lost_site(view: &impl PlotView, id: InstanceId) -> bool {
    let (world, site) = (view.cx().world, id.site);
    world.rules.repertoire.plots[id.plot].each.as_ref().is_some_and(|sites| {
        !world.atlas.is_area(site)
            && (view.state(site).is_none() && !view.is_folded(site)
                || !world.rules.is_a(view.kind_of(site), sites.kind))
    })
}

pub struct Outlook<'a, V> {
    view: &'a V,
    id: InstanceId,
    plot: &'a Plot,
    progress: &'a PlotState,
    /// How many instances its family has open.
    open: usize,
    /// The earliest at which time alone could make something due.
    horizon: Time,
}

impl<'a, V: PlotView> Outlook<'a, V> {
    pub fn new(view: &'a V, plots: &'a Plots, id: InstanceId) -> Self {
        let plot = &view.cx().world.rules.repertoire.plots[id.plot];
        Self { view, id, plot, progress: &plots[id], open: plots.open_in(id), horizon: Time::NEVER }
    }

    /// The next meeting at which time alone could give it a step, or at `latest`.
    pub fn until(&self, latest: Time) -> Time {
        self.horizon.min(latest).max(self.view.now() + Duration(1)).round_up(BEAT)
    }

    fn has_come(&mut self, time: Time) -> bool {
        if time > self.view.now() {
            self.horizon = self.horizon.min(time);
        }
        time <= self.view.now()
    }

    /// Unless it `minds_site`, the loss of that is noticed only when there is something else to do, or to give back.
    pub fn next_step(&mut self, minds_site: bool) -> Option<PlotStep> {
        let step = self.own_step();
        let is_lost =
            (minds_site || step.is_some() || self.progress.holds_anything()) && has_lost_site(self.view, self.id);
        if is_lost { Some(PlotStep::Abandon) } else { step }
    }

    fn own_step(&mut self) -> Option<PlotStep> {
        let (plot, progress) = (self.plot, self.progress);
        let filter = plot.each.as_ref().and_then(|sites| sites.filter.as_ref()).filter(|_| self.id.serial == 0);
        match (progress.status, filter.is_none_or(|filter| self.holds(filter))) {
            (InstanceStatus::Unmatched, matches) => return matches.then_some(PlotStep::Match),
            (_, false) => return Some(PlotStep::Unmatch),
            _ => {}
        }
        if let Some(why) = &progress.doom {
            return Some(PlotStep::Fail(why.clone()));
        }
        if let Some(step) = progress.engaged().find_map(|(part, member)| self.check_on(part, member)) {
            return Some(step);
        }
        let mut stays = progress.parts.iter().map(|casting| casting.stays_until.unwrap_or(Time::NEVER));
        if let Some(part) = stays.position(|until| self.has_come(until)) {
            return Some(PlotStep::Dismiss(part));
        }
        for (index, standing) in progress.transitions.iter().enumerate() {
            let step = match &standing.gathering {
                Some(gathering) => self.check_on_scene(index, gathering),
                None => self.is_ready(index).then_some(PlotStep::Begin(index)),
            };
            if step.is_some() {
                return step;
            }
        }
        ((progress.holds_anything() || self.id.serial > 0) && progress.is_over(plot)).then_some(PlotStep::End)
    }

    fn check_on(&mut self, part: PartIndex, &Member { thing, acts, .. }: &Member) -> Option<PlotStep> {
        let (view, plot) = (self.view, self.plot);
        let world = view.cx().world;
        let cause = match (view.state(thing), view.actor(thing)) {
            (None, _) => "has been removed".into(),
            _ if !acts => return None,
            (Some(state), None) => format!("has become a {}", world.rules.kind(state.kind).name),
            (_, Some(actor)) => match actor.control.as_ref().and_then(|control| control.suspended) {
                Some(since) if self.has_come(since + plot.patience) => {
                    format!("has been held by the host for {}", plot.patience)
                }
                _ => return self.keep_awake(thing.home()).or_else(|| self.keep_awake(view.settlement_of(thing))),
            },
        };
        Some(PlotStep::Lose(part, thing, format!("{} ({}) {cause}", world.atlas.name(thing), plot.parts[part].name)))
    }

    fn keep_awake(&mut self, settlement: SettlementId) -> Option<PlotStep> {
        self.has_come(self.view.sleeps_at(settlement)).then_some(PlotStep::KeepAwake(settlement))
    }

    fn check_on_scene(&mut self, index: usize, gathering: &Gathering) -> Option<PlotStep> {
        let (transition, progress) = (&self.plot.transitions[index], self.progress);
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
        self.has_come(self.view.now() + phase.changes_in);
        phase.open
    }

    fn is_ready(&mut self, index: usize) -> bool {
        let (cx, plot, progress) = (self.view.cx(), self.plot, self.progress);
        let (transition, standing) = (&plot.transitions[index], &progress.transitions[index]);
        if standing.enabled.is_none() {
            return false;
        }
        let ready = ready_at(cx.world, self.id, index, standing, cx.seed);
        let is_ripe = self.has_come(ready);
        // Rounds of news are always held for the plots that have sites.
        if let Some(signal) = transition.on.as_ref().filter(|it| is_ripe && it.comes_from_actors && plot.each.is_none())
        {
            self.view.listen_to(source_of(cx.world, signal));
        }
        let needs_its_cast = transition.scene.is_some() && transition.opens.is_none();
        if !is_ripe || needs_its_cast && transition.cast.iter().any(|&part| progress.is_in_a_scene(plot, part)) {
            return false;
        }
        // Its condition is read once the event's parts are bound.
        if transition.on.is_some() {
            return standing.cues.front().is_some_and(|cue| self.has_come(cue.due));
        }
        transition.opens.is_none_or(|most| self.open < most)
            && (transition.scene.is_some() || self.is_open(transition))
            && self.is_met(transition, ready.max(standing.last_fired.unwrap_or(ready)))
    }

    /// It counts if it holds, or has come and gone since the last whole second and the transition became `ready`.
    fn is_met(&mut self, transition: &Transition, ready: Time) -> bool {
        let Some(when) = &transition.when else { return true };
        let since = ready.max(Time(self.view.now().round_up(BEAT).0 - BEAT.0));
        self.holds(when) || when.rule.came_true_since(since, self.view, &PartNames::of(self.progress).bindings(when))
    }

    fn holds(&mut self, condition: &Line<Condition>) -> bool {
        let (each, mut horizon) = (PartNames::of(self.progress).bindings(condition), Time::NEVER);
        let holds = each.iter().all(|with| condition.rule.forecast(self.view, with, &mut horizon));
        // A crossing may be a millisecond out, by where it was worked out from. Looking too soon does no harm.
        if horizon != Time::NEVER {
            self.horizon = self.horizon.min(Time(horizon.0 - 1));
        }
        holds
    }
}
