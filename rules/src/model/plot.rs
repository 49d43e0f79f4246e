//! Plots as Petri nets, after the drama manager that Brom and Vlčková outline in *IVE: Virtual Humans' AI Prototyping
//! Toolkit*.
//!
//! A plot belongs to the whole world and to no actor. Its places hold tokens, its transitions move them, and its parts
//! are the names under which it knows the things that it has cast.

use super::expr::Slot;
use crate::{
    Candidates, Condition, Duration, DurationRange, Effect, Expr, Facts, GoalId, KindId, PropId, RoleId, TextId,
    ThingId, Window,
};

/// Positions in a plot's own lists.
pub type PlaceIndex = usize;
pub type PartIndex = usize;

/// The place that gets a token when its plot fails.
pub const FAILED: &str = "failed";

/// A world's plots, and what they act through.
#[derive(Clone, Debug, Default)]
pub struct Repertoire {
    pub plots: Vec<Plot>,
    /// The ref that tells an actor where it is wanted, and the goal that takes it there.
    pub summons: Option<(PropId, GoalId)>,
    /// While this prop is true, no effect can be the end of its owner.
    pub essential: Option<PropId>,
    /// The `emit`s that some transition waits for, sorted.
    pub awaited: Vec<TextId>,
    /// Some plot runs once for each of a kind.
    pub has_sites: bool,
}

/// One run of a plot. Those of one plot and site sort together, and are a *family*.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct InstanceId {
    pub plot: usize,
    /// `NONE` for a plot with no `each`.
    pub site: ThingId,
    /// 0 for the one that *stands* there. Those that it opens are numbered on from 1.
    pub serial: u64,
}

impl InstanceId {
    pub const FIRST: Self = Self { plot: 0, site: ThingId(0), serial: 0 };
}

#[derive(Clone, Debug)]
pub struct Plot {
    pub name: String,
    pub places: Vec<String>,
    /// As in all lists of places, one entry stands for one token.
    pub start: Vec<PlaceIndex>,
    pub failed: PlaceIndex,
    pub parts: Vec<Part>,
    pub transitions: Vec<Transition>,
    /// How long the host may keep one of the cast suspended.
    pub patience: Duration,
    /// The things that its texts name.
    pub named: Vec<ThingId>,
}

/// One compiled text, and the slot of each part that it names. Each text has its own, so a plot may have many parts.
#[derive(Clone, Debug)]
pub struct Line<T> {
    pub rule: T,
    pub parts: Vec<(Slot, PartIndex)>,
}

#[derive(Clone, Debug)]
pub struct Part {
    pub name: String,
    pub who: Line<Candidates>,
    pub filter: Option<Line<Condition>>,
    /// Where to look for those of a kind.
    pub area: Option<Line<Expr>>,
    pub suitability: Option<Line<Expr>>,
    pub least: usize,
    pub most: usize,
    pub essential: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Transition {
    pub name: String,
    pub from: Vec<PlaceIndex>,
    pub to: Vec<PlaceIndex>,
    /// Where its tokens go if it cannot be carried out. With none, the whole plot fails.
    pub otherwise: Option<Vec<PlaceIndex>>,
    pub after: DurationRange,
    /// When it may fire, which for a scene is when that may start.
    pub during: Option<Window>,
    pub when: Option<Line<Condition>>,
    pub on: Option<Signal>,
    pub cast: Vec<PartIndex>,
    pub scene: Option<Scene>,
    pub join: Vec<Joining>,
    pub release: Vec<PartIndex>,
    pub then: Vec<Line<Vec<Effect>>>,
    pub pin: Vec<Line<Expr>>,
    pub unpin: Vec<Line<Expr>>,
    /// All that it waits for besides tokens, in the author's words.
    pub waits: Vec<String>,
}

/// The `emit` that a transition waits for.
#[derive(Clone, Debug)]
pub struct Signal {
    pub what: TextId,
    /// Where it must happen.
    pub area: Option<ThingId>,
    /// Each part, and the value that fills it. `None` is the event's actor.
    pub bind: Vec<(PartIndex, Option<TextId>)>,
    /// An interaction or a role emits it, so it can come in the middle of a window.
    pub comes_from_actors: bool,
}

#[derive(Clone, Debug)]
pub struct Scene {
    pub at: Line<Expr>,
    pub within: Duration,
    pub lasts: Duration,
}

#[derive(Clone, Debug)]
pub struct Joining {
    pub part: PartIndex,
    pub role: RoleId,
    pub site: Line<Expr>,
}

impl Transition {
    pub fn is_enabled(&self, tokens: &[u32]) -> bool {
        self.from.chunk_by(|a, b| a == b).all(|same| tokens[same[0]] as usize >= same.len())
    }

    /// The parts that it casts, or binds from its event.
    pub fn fills(&self) -> impl Iterator<Item = PartIndex> {
        self.on.iter().flat_map(|on| &on.bind).map(|&(part, _)| part).chain(self.cast.iter().copied())
    }
}

impl Repertoire {
    pub fn transitions(&self) -> impl Iterator<Item = &Transition> {
        self.plots.iter().flat_map(|plot| &plot.transitions)
    }

    pub fn effects(&self) -> impl Iterator<Item = &Effect> {
        self.transitions().flat_map(|transition| &transition.then).flat_map(|line| &line.rule)
    }

    /// Those of the plots that may run inside a shard.
    pub fn effects_at_sites(&self) -> impl Iterator<Item = &Effect> {
        self.effects().filter(|_| self.has_sites)
    }

    pub fn roles(&self) -> impl Iterator<Item = RoleId> {
        self.transitions().flat_map(|transition| &transition.join).map(|joining| joining.role)
    }

    /// What is read while the world runs on. The rest is read after its settlement has caught up, or matters little.
    pub fn conditions(&self) -> impl Iterator<Item = &Expr> {
        self.transitions().flat_map(|transition| &transition.when).map(|when| &*when.rule.expr)
    }

    /// Whether a thing may not be removed, or may not become a kind that knows nothing of being essential.
    pub fn shields(&self, facts: &impl Facts, thing: ThingId, becoming: Option<KindId>) -> bool {
        self.essential.is_some_and(|prop| {
            becoming.is_none_or(|kind| facts.rules().kind(kind).prop(prop).is_none())
                && facts.prop(thing, prop).value > 0.0
        })
    }
}
