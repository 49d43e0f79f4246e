//! Plots as Petri nets, after the drama manager that Brom and Vlčková outline in *IVE: Virtual Humans' AI Prototyping
//! Toolkit*.
//!
//! A plot belongs to no actor. Its places hold tokens, its transitions move them, and its parts are the names under
//! which it knows the things that it has cast. Each *instance* of it has tokens and a cast of its own.

use std::ops::RangeInclusive;

use super::expr::Slot;
use crate::{
    Bindings, Candidates, Condition, Duration, DurationRange, Effect, Expr, Facts, Geography, GoalId, KindId, NameId,
    PropId, RoleId, Rulebook, TextId, ThingId, ValueType, Window,
};

/// Positions in a plot's own lists.
pub type PlaceIndex = usize;
pub type PartIndex = usize;
pub type ValueIndex = usize;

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
    /// How often plots hear from all settlements: the shortest road's time in whole seconds, or an hour if that is less.
    pub news_period: Duration,
    /// Some plot runs once for each of a kind.
    pub has_sites: bool,
    /// Each `emit` that such a plot waits for, with the plot and the transition. Sorted.
    pub awaited_at_sites: Vec<(TextId, usize, usize)>,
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

    pub fn standing_at(plot: usize, site: ThingId) -> Self {
        Self { plot, site, serial: 0 }
    }

    /// The one of its family that stands.
    pub fn standing(self) -> Self {
        Self { serial: 0, ..self }
    }

    pub fn family(self) -> RangeInclusive<Self> {
        self.standing()..=Self { serial: u64::MAX, ..self }
    }

    pub fn all_of(plot: usize) -> RangeInclusive<Self> {
        Self { plot, ..Self::FIRST }..=Self { plot, site: ThingId::NONE, serial: u64::MAX }
    }
}

#[derive(Clone, Debug)]
pub struct Plot {
    pub name: String,
    pub each: Option<Sites>,
    pub places: Vec<String>,
    /// As in all lists of places, one entry stands for one token.
    pub start: Vec<PlaceIndex>,
    pub failed: PlaceIndex,
    pub parts: Vec<Part>,
    pub values: Vec<PlotValue>,
    pub transitions: Vec<Transition>,
    /// How long the host may keep one of the cast suspended.
    pub patience: Duration,
    /// The things that its texts name.
    pub named: Vec<ThingId>,
}

/// The things at each of which a plot runs.
#[derive(Clone, Debug)]
pub struct Sites {
    pub kind: KindId,
    pub filter: Option<Line<Condition>>,
    /// The part that stands for the site, whether or not it has been cast. Every text has it in [`Slot::FOCUS`].
    pub part: PartIndex,
}

/// A number, a text or a truth that an instance keeps from an event.
#[derive(Clone, Debug)]
pub struct PlotValue {
    pub name: String,
    pub value_type: ValueType,
    pub start: f64,
}

/// One compiled text, and the slot of each part and value that it names. Each text has its own, so a plot may have many.
#[derive(Clone, Debug)]
pub struct Line<T> {
    pub rule: T,
    pub parts: Vec<(Slot, PartIndex)>,
    pub values: Vec<(Slot, ValueIndex)>,
}

impl<T> Line<T> {
    /// One that names nothing.
    pub fn bare(rule: T) -> Self {
        Self { rule, parts: Vec::new(), values: Vec::new() }
    }

    /// With its values, and no parts yet.
    pub fn with_values(&self, values: &[f64]) -> Bindings {
        self.values.iter().fold(Bindings::NOBODY, |with, &(slot, at)| with.and_number(slot, values[at]))
    }
}

/// What is known to stand for one thing at each site, without reading the world.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Landmark {
    Site,
    Thing(ThingId),
    /// It is sought from the site's scope.
    Named(NameId),
}

impl Landmark {
    pub fn of(expr: &Expr) -> Option<Self> {
        match *expr {
            Expr::Constant(value) => Some(Self::Thing(ThingId::from_value(value))),
            Expr::Named { name, .. } => Some(Self::Named(name)),
            _ => None,
        }
    }

    pub fn seen_from(self, site: ThingId, geography: &dyn Geography) -> ThingId {
        match self {
            Self::Site => site,
            Self::Thing(thing) => thing,
            Self::Named(name) => geography.named(name, site),
        }
    }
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
    /// Whoever plays it may play others too.
    pub is_shared: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Transition {
    pub name: String,
    /// It takes no token, and is carried out in a new instance, while its site has fewer than so many.
    pub opens: Option<usize>,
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
    /// The things that it and the parts that it fills call by name.
    pub landmarks: Vec<Landmark>,
}

/// The `emit` that a transition waits for.
#[derive(Clone, Debug)]
pub struct Signal {
    pub what: TextId,
    /// Where it must happen.
    pub area: Option<Landmark>,
    /// Each part, and the value that fills it. `None` is the event's actor.
    pub bind: Vec<(PartIndex, Option<TextId>)>,
    /// Each of the plot's values, and the event's that it takes.
    pub keep: Vec<(ValueIndex, TextId)>,
    /// An interaction, a role or a plot with sites emits it, so it can come in the middle of a window.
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

impl Plot {
    /// Whether it can have any other number of instances than one.
    pub fn has_instances(&self) -> bool {
        self.each.is_some() || self.transitions.iter().any(|transition| transition.opens.is_some())
    }

    pub fn is_site(&self, part: PartIndex) -> bool {
        self.each.as_ref().is_some_and(|sites| sites.part == part)
    }

    /// Whether no transition takes from a place, so that a token there tells how an instance has ended.
    pub fn is_final(&self, place: PlaceIndex) -> bool {
        !self.transitions.iter().any(|transition| transition.from.contains(&place))
    }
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

    /// Those of the plots that may run inside a shard, with all that are in them.
    pub fn effects_at_sites(&self) -> impl Iterator<Item = &Effect> {
        let with_sites = self.plots.iter().filter(|plot| plot.each.is_some());
        with_sites
            .flat_map(|plot| &plot.transitions)
            .flat_map(|it| &it.then)
            .flat_map(|line| &line.rule)
            .flat_map(Effect::with_inner)
    }

    pub fn listeners_at_sites(&self, what: TextId) -> &[(TextId, usize, usize)] {
        let all = &self.awaited_at_sites;
        &all[all.partition_point(|it| it.0 < what)..all.partition_point(|it| it.0 <= what)]
    }

    /// The plots that run at each thing of a kind.
    pub fn run_at(&self, rules: &Rulebook, kind: KindId) -> impl Iterator<Item = usize> {
        let is_site = move |sites: &Sites| rules.is_a(kind, sites.kind);
        (0..self.plots.len()).filter(move |&plot| self.plots[plot].each.as_ref().is_some_and(is_site))
    }

    pub fn roles(&self) -> impl Iterator<Item = RoleId> {
        self.transitions().flat_map(|transition| &transition.join).map(|joining| joining.role)
    }

    /// What is read while the world runs on. The rest is read after its settlement has caught up, or matters little.
    pub fn conditions(&self) -> impl Iterator<Item = &Expr> {
        let filters = self.plots.iter().flat_map(|plot| &plot.each).flat_map(|sites| &sites.filter);
        self.transitions().flat_map(|transition| &transition.when).chain(filters).map(|when| &*when.rule.expr)
    }

    /// Whether a thing may not be removed, or may not become a kind that knows nothing of being essential.
    pub fn shields(&self, facts: &impl Facts, thing: ThingId, becoming: Option<KindId>) -> bool {
        self.essential.is_some_and(|prop| {
            becoming.is_none_or(|kind| facts.rules().kind(kind).prop(prop).is_none())
                && facts.prop(thing, prop).value > 0.0
        })
    }
}
