//! How far one instance of a plot has got.

use std::collections::VecDeque;

use loci_rules::plot::{PartIndex, PlaceIndex, Plot};
use loci_rules::{Duration, GoalId, RoleId, SettlementId, ThingId, Time};

use crate::events::Cue;

/// Plots act on multiples of this.
pub const BEAT: Duration = Duration::SECOND;

/// One instance as it stands. Its lists are in step with the plot's own.
#[derive(Clone, Debug)]
pub struct PlotState {
    pub status: InstanceStatus,
    /// For one with a site, the settlement in which it casts and listens.
    pub settlement: SettlementId,
    /// How many instances it has ever opened.
    pub opened: u64,
    /// When the realm takes its family over from the shard. Until then none of them acts.
    pub leaves_at: Option<Time>,
    pub values: Vec<f64>,
    pub tokens: Vec<u32>,
    pub parts: Vec<PartState>,
    pub transitions: Vec<TransitionState>,
    pub pins: Vec<ThingId>,
    /// Why it last failed.
    pub failure: Option<String>,
    /// Why it must fail at the next meeting, if a patch has taken away what it relied on.
    pub doom: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum InstanceStatus {
    /// It waits for its site to match the plot's filter.
    Unmatched,
    /// It began in the plot's `start`, and is the one that opens others.
    Standing,
    Opened,
}

/// Who plays one part, or last did.
#[derive(Clone, Debug, Default)]
pub struct PartState {
    pub members: Vec<Member>,
    /// False once they have been released. The part's name still stands for them then.
    pub is_engaged: bool,
    /// When the scene that they are in is over.
    pub stays_until: Option<Time>,
}

/// One of the cast, and all that releasing it must undo.
#[derive(Clone, Debug)]
pub struct Member {
    pub thing: ThingId,
    /// It was an actor when it was cast.
    pub acts: bool,
    pub is_called: bool,
    /// It is essential only because of its part.
    pub is_shielded: bool,
    pub goals: Vec<GoalId>,
    /// Each with its site.
    pub roles: Vec<(RoleId, ThingId)>,
}

#[derive(Clone, Debug, Default)]
pub struct TransitionState {
    /// Since when it has had its tokens.
    pub enabled: Option<Time>,
    /// When it may try again, if it has been put off since then.
    pub not_before: Option<Time>,
    /// The events that it has yet to answer, in the order in which it will.
    pub cues: VecDeque<Cue>,
    pub gathering: Option<Gathering>,
    pub firings: u64,
    pub last_fired: Option<Time>,
}

/// A scene that has taken its tokens and has yet to start.
#[derive(Clone, Debug)]
pub struct Gathering {
    pub site: ThingId,
    /// When all should be there.
    pub aim: Time,
    pub deadline: Time,
    /// When to see again who must set out.
    pub review_at: Time,
    /// The parts that were cast for it.
    pub fresh: Vec<PartIndex>,
}

impl Member {
    pub fn new(thing: ThingId, acts: bool) -> Self {
        Self { thing, acts, is_called: false, is_shielded: false, goals: Vec::new(), roles: Vec::new() }
    }
}

impl TransitionState {
    pub(super) fn note_firing(&mut self, now: Time) {
        (self.firings, self.last_fired) = (self.firings.wrapping_add(1), Some(now));
    }
}

impl PlotState {
    /// With no tokens.
    pub fn blank(plot: &Plot, site: ThingId, settlement: SettlementId) -> Self {
        let mut parts = vec![PartState::default(); plot.parts.len()];
        plot.each.iter().for_each(|sites| parts[sites.part].members = vec![Member::new(site, false)]);
        Self {
            status: InstanceStatus::Unmatched,
            settlement,
            opened: 0,
            leaves_at: None,
            values: plot.values.iter().map(|value| value.start).collect(),
            tokens: vec![0; plot.places.len()],
            parts,
            transitions: vec![TransitionState::default(); plot.transitions.len()],
            pins: Vec::new(),
            failure: None,
            doom: None,
        }
    }

    /// The one that stands at a site, or for `NONE`, in the whole world.
    pub fn founded(plot: &Plot, site: ThingId, settlement: SettlementId, now: Time) -> Self {
        let mut progress = Self::blank(plot, site, settlement);
        if plot.each.as_ref().is_none_or(|sites| sites.filter.is_none()) {
            progress.start(plot, now);
        }
        progress
    }

    pub fn start(&mut self, plot: &Plot, now: Time) {
        self.status = InstanceStatus::Standing;
        self.move_tokens(plot, &[], &plot.start, now);
    }

    /// In one step, so that a token which is put straight back restarts no other transition's wait.
    pub fn move_tokens(&mut self, plot: &Plot, from: &[PlaceIndex], to: &[PlaceIndex], now: Time) {
        from.iter().for_each(|&place| self.tokens[place] = self.tokens[place].saturating_sub(1));
        to.iter().for_each(|&place| self.tokens[place] = self.tokens[place].saturating_add(1));
        for (standing, transition) in self.transitions.iter_mut().zip(&plot.transitions) {
            let is_enabled = match transition.opens {
                Some(_) => self.status == InstanceStatus::Standing,
                None => standing.gathering.is_none() && transition.is_enabled(&self.tokens),
            };
            standing.enabled = is_enabled.then(|| standing.enabled.unwrap_or(now));
            if !is_enabled {
                standing.cues.clear();
                standing.not_before = None;
            }
        }
    }

    /// Whether it has had tokens. One that stands only to open others has not.
    pub fn has_run(&self, plot: &Plot) -> bool {
        self.status == InstanceStatus::Opened || self.status == InstanceStatus::Standing && !plot.start.is_empty()
    }

    /// Whether it has a cast or a pin to give back.
    pub fn holds_anything(&self) -> bool {
        !self.pins.is_empty() || self.engaged().next().is_some()
    }

    /// Whether its settlement must not fall dormant.
    pub fn needs_actors(&self) -> bool {
        self.engaged().any(|(_, member)| member.acts) || self.transitions.iter().any(|it| it.gathering.is_some())
    }

    /// Whether nothing more can come of its own tokens.
    pub fn is_over(&self, plot: &Plot) -> bool {
        let mut transitions = self.transitions.iter().zip(&plot.transitions);
        transitions.all(|(it, rule)| (it.enabled.is_none() || rule.opens.is_some()) && it.gathering.is_none())
            && self.parts.iter().all(|casting| casting.stays_until.is_none())
    }

    pub fn engaged(&self) -> impl Iterator<Item = (PartIndex, &Member)> {
        let parts = self.parts.iter().enumerate().filter(|(_, casting)| casting.is_engaged);
        parts.flat_map(|(part, casting)| casting.members.iter().map(move |member| (part, member)))
    }

    /// Those whom it keeps from playing any other part.
    pub(super) fn actors(&self, plot: &Plot) -> impl Iterator<Item = ThingId> {
        self.engaged().filter(|&(part, member)| member.acts && !plot.parts[part].is_shared).map(|(_, it)| it.thing)
    }

    /// Whether a part is wanted for a scene that has been called, or is in one.
    pub(super) fn is_in_a_scene(&self, plot: &Plot, part: PartIndex) -> bool {
        let mut transitions = self.transitions.iter().zip(&plot.transitions);
        self.parts[part].stays_until.is_some()
            || transitions.any(|(standing, rule)| standing.gathering.is_some() && rule.cast.contains(&part))
    }
}
