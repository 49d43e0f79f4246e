//! Plots as they stand, and what they tell the game. They serialise to the command's JSON.

use std::collections::BTreeMap;
use std::time::Duration;

use loci_engine::events::plots::PlotReport;
use loci_engine::plots::endings::Endings;
use loci_engine::{Engine, Realm};
use loci_rules::plot::Plot;
use loci_rules::{ThingId, Time};
use serde::{Serialize, Serializer};

use super::instance::{PlotInstance, Running, by_part};
use crate::time::since_start;

fn as_millis<S: Serializer>(time: &Option<Duration>, out: S) -> Result<S::Ok, S::Error> {
    time.map(|time| time.as_millis() as u64).serialize(out)
}

fn is_zero(count: &u64) -> bool {
    *count == 0
}

/// One plot: its net, its tokens and its cast. For one with `each` or `opens`, those are of all its instances together.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct PlotState {
    /// Every place, with how many tokens it holds. `failed` is one of them. What an instance has left in a place
    /// from which no transition takes is still counted after its end.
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
    /// The kind of its sites.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub each: Option<String>,
    /// For a plot with `each` or `opens`, those that have not ended.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub instances: Vec<PlotInstance>,
    /// How many instances have ended.
    #[serde(skip_serializing_if = "is_zero")]
    pub ended: u64,
    /// How many events have opened none, because too many were open.
    #[serde(skip_serializing_if = "is_zero")]
    pub turned_away: u64,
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
    /// If it opens instances, how many may be open at once.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub opens: Option<usize>,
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
    /// The [number](PlotInstance::number) of an instance that has been opened. A site is in the `cast`, as `site`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub instance: Option<u64>,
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

impl PlotState {
    /// Whether it has `each` or `opens`.
    pub fn has_instances(&self) -> bool {
        self.each.is_some() || self.transitions.values().any(|transition| transition.opens.is_some())
    }

    pub(crate) fn all(engine: &Engine) -> BTreeMap<String, Self> {
        let (realm, instances) = (engine.realm(), engine.instances());
        let plots = realm.world().rules.repertoire.plots.iter().zip(engine.endings()).enumerate();
        let of = |plot| {
            &instances
                [instances.partition_point(|it| it.0.plot < plot)..instances.partition_point(|it| it.0.plot <= plot)]
        };
        plots.map(|(index, (plot, endings))| (plot.name.clone(), Self::new(realm, plot, of(index), endings))).collect()
    }

    /// Those that run at any of some sites, which are sorted, with nothing of their other instances.
    pub(crate) fn at(engine: &Engine, sites: &[ThingId]) -> BTreeMap<String, Self> {
        let (realm, mut instances) = (engine.realm(), engine.instances());
        instances.retain(|(id, ..)| sites.binary_search(&id.site).is_ok());
        let state = |same: &[Running]| {
            let plot = &realm.world().rules.repertoire.plots[same[0].0.plot];
            (plot.name.clone(), Self::new(realm, plot, same, Endings::none(plot)))
        };
        instances.chunk_by(|a, b| a.0.plot == b.0.plot).map(state).collect()
    }

    fn new(realm: &Realm, plot: &Plot, instances: &[Running], sum: Endings) -> Self {
        let cast = instances.iter().flat_map(|(_, progress, _)| progress.engaged());
        let listed = instances.iter().filter(|(_, progress, _)| plot.has_instances() && progress.has_run(plot));
        Self {
            cast: by_part(realm, plot, cast.map(|(part, member)| (part, member.thing))),
            instances: listed.map(|running| PlotInstance::new(realm, running)).collect(),
            ..Self::net(realm, plot, instances, sum)
        }
    }

    /// With no cast and no list of instances.
    pub(crate) fn net(realm: &Realm, plot: &Plot, instances: &[Running], mut sum: Endings) -> Self {
        let all = || instances.iter().map(|&(_, progress, _)| progress);
        for progress in all() {
            sum.note_firings(plot, progress);
            sum.tokens.iter_mut().zip(&progress.tokens).for_each(|(sum, &it)| *sum = sum.saturating_add(it.into()));
        }
        let names = |places: &Vec<usize>| places.iter().map(|&place| plot.places[place].clone()).collect();
        let transitions = plot.transitions.iter().zip(sum.firings).enumerate().map(|(nth, (rule, (firings, last)))| {
            let scene =
                all().filter_map(|it| it.transitions[nth].gathering.as_ref()).min_by_key(|scene| scene.deadline);
            let state = TransitionState {
                from: names(&rule.from),
                to: names(&rule.to),
                otherwise: rule.otherwise.as_ref().map(names),
                opens: rule.opens,
                waits: rule.waits.clone(),
                enabled: all().any(|progress| progress.transitions[nth].enabled.is_some()),
                gathering_at: scene.map(|scene| realm.world().atlas.name(scene.site)),
                deadline: scene.map(|scene| since_start(scene.deadline.max(Time(0)))),
                firings,
                last_fired: last.map(since_start),
            };
            (rule.name.clone(), state)
        });
        let tokens = sum.tokens.iter().map(|&tokens| u32::try_from(tokens).unwrap_or(u32::MAX));
        Self {
            places: plot.places.iter().cloned().zip(tokens).collect(),
            start: names(&plot.start),
            transitions: transitions.collect(),
            cast: BTreeMap::new(),
            over: !plot.has_instances() && all().all(|progress| progress.is_over(plot)),
            failure: all().rev().find_map(|progress| progress.failure.clone()).or(sum.failure.map(|(_, why)| why)),
            each: plot.each.as_ref().map(|sites| realm.world().rules.kind(sites.kind).name.clone()),
            instances: Vec::new(),
            ended: sum.count,
            turned_away: sum.turned_away,
        }
    }
}

impl PlotEvent {
    pub(crate) fn new(realm: &Realm, report: PlotReport) -> Self {
        let plot = &realm.world().rules.repertoire.plots[report.plot];
        Self {
            plot: plot.name.clone(),
            instance: (report.serial > 0).then_some(report.serial),
            transition: report.transition.map(|index| plot.transitions[index].name.clone()),
            area: report.site.map(|site| realm.world().atlas.name(site)),
            cast: by_part(realm, plot, report.cast.into_iter()),
            why: report.why,
        }
    }
}
