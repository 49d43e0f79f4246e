//! How far one plot has got.

use std::collections::VecDeque;

use loci_rules::plot::{PartIndex, PlaceIndex, Plot};
use loci_rules::{Duration, GoalId, RoleId, ThingId, Time};

use crate::events::Cue;

/// Plots act on multiples of this.
pub const BEAT: Duration = Duration::SECOND;

/// One plot as it stands. Its lists are in step with the plot's own.
#[derive(Clone, Debug)]
pub struct PlotState {
    pub tokens: Vec<u32>,
    pub parts: Vec<PartState>,
    pub transitions: Vec<TransitionState>,
    pub pins: Vec<ThingId>,
    /// Why it last failed.
    pub failure: Option<String>,
    /// Why it must fail at the next meeting, if a patch has taken away what it relied on.
    pub doom: Option<String>,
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

impl PlotState {
    /// With no tokens.
    pub fn blank(plot: &Plot) -> Self {
        Self {
            tokens: vec![0; plot.places.len()],
            parts: vec![PartState::default(); plot.parts.len()],
            transitions: vec![TransitionState::default(); plot.transitions.len()],
            pins: Vec::new(),
            failure: None,
            doom: None,
        }
    }

    pub fn start(plot: &Plot, now: Time) -> Self {
        let mut progress = Self::blank(plot);
        progress.move_tokens(plot, &[], &plot.start, now);
        progress
    }

    /// In one step, so that a token which is put straight back restarts no other transition's wait.
    pub fn move_tokens(&mut self, plot: &Plot, from: &[PlaceIndex], to: &[PlaceIndex], now: Time) {
        from.iter().for_each(|&place| self.tokens[place] = self.tokens[place].saturating_sub(1));
        to.iter().for_each(|&place| self.tokens[place] = self.tokens[place].saturating_add(1));
        for (standing, transition) in self.transitions.iter_mut().zip(&plot.transitions) {
            let is_enabled = standing.gathering.is_none() && transition.is_enabled(&self.tokens);
            standing.enabled = is_enabled.then(|| standing.enabled.unwrap_or(now));
            if !is_enabled {
                standing.cues.clear();
            }
        }
    }

    /// Whether nothing more can come of it.
    pub fn is_over(&self) -> bool {
        self.transitions.iter().all(|standing| standing.enabled.is_none() && standing.gathering.is_none())
            && self.parts.iter().all(|casting| casting.stays_until.is_none())
    }

    pub fn engaged(&self) -> impl Iterator<Item = (PartIndex, &Member)> {
        let parts = self.parts.iter().enumerate().filter(|(_, casting)| casting.is_engaged);
        parts.flat_map(|(part, casting)| casting.members.iter().map(move |member| (part, member)))
    }

    pub(super) fn actors(&self) -> impl Iterator<Item = ThingId> {
        self.engaged().filter(|(_, member)| member.acts).map(|(_, member)| member.thing)
    }

    /// Whether a part is wanted for a scene that has been called, or is in one.
    pub(super) fn is_in_a_scene(&self, plot: &Plot, part: PartIndex) -> bool {
        let mut transitions = self.transitions.iter().zip(&plot.transitions);
        self.parts[part].stays_until.is_some()
            || transitions.any(|(standing, rule)| standing.gathering.is_some() && rule.cast.contains(&part))
    }
}
