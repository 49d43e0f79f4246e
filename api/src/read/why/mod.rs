//! Why an actor does what it does, as data and in plain words.

mod display;
mod words;

use std::collections::BTreeMap;
use std::time::Duration;

use serde::Serialize;

use crate::{PlotInstance, RoleHeld};

/// An actor's mind at one instant. It displays in plain words.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Explanation {
    /// Whose.
    pub actor: String,
    /// The profiles that its temperament was drawn from.
    pub profiles: Vec<String>,
    /// The goals and activities that it is in the middle of, outermost first.
    pub doing: Vec<String>,
    /// The roles that it holds, in the order in which it took them.
    pub roles: Vec<RoleHeld>,
    /// The instances of plots in which it plays a part, or of which it is the site.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub plots: Vec<PlotInstance>,
    /// It is cleaning up after the last of what it is `doing`, and weighs its goals after that.
    pub cleaning_up: bool,
    /// For a traveller, the area at the end of its road. The rest is then as it would think on arriving now.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub bound_for: Option<String>,
    /// Its settlement is dormant, so it takes no turns. The rest is then as it would think now, where it fell asleep.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub dormant: bool,
    /// What is left of the plan that it has chosen.
    pub plan: Vec<String>,
    /// All its goals, those of its roles too, the most urgent first.
    pub goals: Vec<GoalStanding>,
    /// The ways to its active goals as they stand now, best first.
    pub alternatives: Vec<ScoredAlternative>,
    /// What the plan rests on, and what stands in the way of the goals that are blocked.
    pub beliefs: Vec<Belief>,
    /// Its AND/OR graph. The goal that it pursues comes first, and then the other active ones.
    pub graph: Vec<GraphNode>,
}

/// One goal.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct GoalStanding {
    /// Its name.
    pub goal: String,
    /// Its priority now.
    pub priority: f64,
    /// The role that brought it, if any.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub role: Option<String>,
    /// `pursued`, `active`, `passed` to a specialist, `blocked`, `overruled` by one that it conflicts with, `done` or
    /// dropped, `satisfied` or `inactive`.
    pub state: &'static str,
    /// For one that is blocked, why it has no way forward.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub why: Option<String>,
}

/// One way to a goal, and how it scores.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ScoredAlternative {
    /// The goal that it is for.
    pub goal: String,
    /// The activity, if it is one.
    pub activity: Option<String>,
    /// It is the one in hand.
    pub chosen: bool,
    /// Its walks and interactions, in order.
    pub steps: Vec<String>,
    /// Each motivation's factor, the priority included. The score is their product.
    pub factors: BTreeMap<String, f64>,
    /// The highest wins.
    pub score: f64,
}

/// Something that the actor takes to be so.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Belief {
    /// The thing or area that it is about.
    pub thing: String,
    /// A prop, a good, or `place`.
    pub about: String,
    /// What it takes that to be.
    pub value: String,
    /// `in view`, `remembered` or `assumed`.
    pub source: &'static str,
    /// How long ago it last saw this, or for what it assumes, the world began.
    #[serde(rename = "age_ms", serialize_with = "crate::time::as_millis")]
    pub age: Duration,
    /// From 1 down toward 0, with age.
    pub confidence: f64,
}

/// One node of the AND/OR graph.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct GraphNode {
    /// What it is about.
    pub label: String,
    /// `met` if it holds already, `all` if it needs all its children, `any` if one will do. With `any` and no
    /// children there is no way.
    pub needs: &'static str,
    /// Positions in the graph. A node may be the child of several.
    pub children: Vec<usize>,
    /// It is one of the actor's active goals, as against only a sub-goal.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub root: bool,
    /// It is a goal or an activity that is under way. Of an activity, only the steps that are left are its children.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub in_hand: bool,
    /// It cannot be had as things stand, but comes later in a way that the actor has. It has no children.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub not_yet: bool,
}
