//! Plots as they stand, and what they tell the game. They serialise to the command's JSON.

use std::collections::BTreeMap;
use std::time::Duration;

use loci_engine::Realm;
use loci_engine::events::plots::PlotReport;
use loci_engine::plots::state::PlotState as Progress;
use loci_rules::plot::Plot;
use loci_rules::{ThingId, Time};
use serde::{Serialize, Serializer};

use crate::time::since_start;

fn as_millis<S: Serializer>(time: &Option<Duration>, out: S) -> Result<S::Ok, S::Error> {
    time.map(|time| time.as_millis() as u64).serialize(out)
}

/// One plot: its net, its tokens and its cast.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct PlotState {
    /// Every place, with how many tokens it holds. `failed` is one of them.
    pub places: BTreeMap<String, u32>,
    /// The places that it starts in, each once for each token.
    #[serde(skip)]
    pub start: Vec<String>,
    /// By name.
    pub transitions: BTreeMap<String, TransitionState>,
    /// Who plays each part. One that has not been cast, or has been released, is not listed.
    pub cast: BTreeMap<String, Vec<String>>,
    /// Nothing more can come of it.
    pub over: bool,
    /// Why it last failed.
    pub failure: Option<String>,
}

/// One transition of a plot. In its lists, a place stands once for each token.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct TransitionState {
    /// The places that it takes from.
    pub from: Vec<String>,
    /// The places that it gives to.
    pub to: Vec<String>,
    /// Those that it gives to if it cannot be carried out. With none, that fails the plot.
    #[serde(rename = "else")]
    pub otherwise: Option<Vec<String>>,
    /// What it waits for besides tokens, as its keys say: `after 2d`, `on theft`, `at village-1/green`.
    pub waits: Vec<String>,
    /// It has the tokens that it needs.
    pub enabled: bool,
    /// For a scene that has taken its tokens and has yet to start, where its cast is gathering.
    pub gathering_at: Option<String>,
    /// When that scene must have started, since the world's start.
    #[serde(rename = "deadline_ms", serialize_with = "as_millis")]
    pub deadline: Option<Duration>,
    /// How often it has fired.
    pub firings: u64,
    /// When it last did, since the world's start.
    #[serde(rename = "last_fired_ms", serialize_with = "as_millis")]
    pub last_fired: Option<Duration>,
}

/// Something that has happened in a plot.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct PlotEvent {
    /// Which plot.
    pub plot: String,
    /// The transition or scene. None for a failure that is no transition's, such as a death.
    pub transition: Option<String>,
    /// The area of the scene.
    pub area: Option<String>,
    /// Who played each part at the time.
    pub cast: BTreeMap<String, Vec<String>>,
    /// For a failure, the cause in words.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub why: Option<String>,
}

fn by_part(realm: &Realm, plot: &Plot, cast: impl Iterator<Item = (usize, ThingId)>) -> BTreeMap<String, Vec<String>> {
    let mut parts = BTreeMap::<_, Vec<_>>::new();
    for (part, thing) in cast {
        parts.entry(plot.parts[part].name.clone()).or_default().push(realm.world().atlas.name(thing));
    }
    parts
}

impl PlotState {
    pub(crate) fn all(engine: &loci_engine::Engine) -> BTreeMap<String, Self> {
        let realm = engine.realm();
        let plots = realm.world().rules.repertoire.plots.iter().zip(engine.plots());
        plots.map(|(plot, progress)| (plot.name.clone(), Self::new(realm, plot, progress))).collect()
    }

    fn new(realm: &Realm, plot: &Plot, progress: &Progress) -> Self {
        let names = |places: &Vec<usize>| places.iter().map(|&place| plot.places[place].clone()).collect();
        let transitions = plot.transitions.iter().zip(&progress.transitions).map(|(rule, standing)| {
            let state = TransitionState {
                from: names(&rule.from),
                to: names(&rule.to),
                otherwise: rule.otherwise.as_ref().map(names),
                waits: rule.waits.clone(),
                enabled: standing.enabled.is_some(),
                gathering_at: standing.gathering.as_ref().map(|scene| realm.world().atlas.name(scene.site)),
                deadline: standing.gathering.as_ref().map(|scene| since_start(scene.deadline.max(Time(0)))),
                firings: standing.firings,
                last_fired: standing.last_fired.map(since_start),
            };
            (rule.name.clone(), state)
        });
        Self {
            places: plot.places.iter().cloned().zip(progress.tokens.iter().copied()).collect(),
            start: names(&plot.start),
            transitions: transitions.collect(),
            cast: by_part(realm, plot, progress.engaged().map(|(part, member)| (part, member.thing))),
            over: progress.is_over(),
            failure: progress.failure.clone(),
        }
    }
}

impl PlotEvent {
    pub(crate) fn new(realm: &Realm, report: PlotReport) -> Self {
        let plot = &realm.world().rules.repertoire.plots[report.plot];
        Self {
            plot: plot.name.clone(),
            transition: report.transition.map(|index| plot.transitions[index].name.clone()),
            area: report.site.map(|site| realm.world().atlas.name(site)),
            cast: by_part(realm, plot, report.cast.into_iter()),
            why: report.why,
        }
    }
}
