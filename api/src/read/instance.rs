//! One instance of a plot, and what it is waiting for.

use std::collections::BTreeMap;
use std::fmt;

use loci_engine::plots::ready_at;
use loci_engine::plots::state::{BEAT, PlotState as Progress};
use loci_engine::{Engine, Realm};
use loci_rules::plot::{InstanceId, Plot};
use loci_rules::{SettlementId, ThingId, Time};
use serde::Serialize;

use crate::time::since_start;
use crate::{Prop, format_duration};

/// With the settlement that runs it, if one does.
pub(crate) type Running<'a> = (InstanceId, &'a Progress, Option<SettlementId>);

/// One run of a plot, with tokens and a cast of its own. It displays as a sentence.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct PlotInstance {
    /// Which plot.
    pub plot: String,
    /// The area, thing or actor that it runs for, if its plot has `each`.
    pub site: Option<String>,
    /// Those that a transition `opens` are numbered from 1, at each site.
    pub number: Option<u64>,
    /// The settlement on whose thread it runs. None while it reaches beyond one.
    pub runs_in: Option<String>,
    /// The places that hold tokens, with how many.
    pub places: BTreeMap<String, u32>,
    /// Who plays each part. One that has not been cast, or has been released, is not listed.
    pub cast: BTreeMap<String, Vec<String>>,
    /// What it has kept from events.
    pub values: BTreeMap<String, Prop>,
    /// Each transition that has its tokens, and in words, what keeps it from firing.
    pub waiting: BTreeMap<String, String>,
    /// Why it last failed.
    pub failure: Option<String>,
}

// A plot's values are always finite.
impl Eq for PlotInstance {}

pub(super) fn by_part(
    realm: &Realm,
    plot: &Plot,
    cast: impl Iterator<Item = (usize, ThingId)>,
) -> BTreeMap<String, Vec<String>> {
    let mut parts = BTreeMap::<_, Vec<_>>::new();
    for (part, thing) in cast {
        parts.entry(plot.parts[part].name.clone()).or_default().push(realm.world().atlas.name(thing));
    }
    parts
}

impl PlotInstance {
    /// Those of which a thing is the site, or in which it plays a part.
    pub(crate) fn involving(engine: &Engine, thing: ThingId) -> Vec<Self> {
        let plots = &engine.realm().world().rules.repertoire.plots;
        let involves = |&(id, progress, _): &Running| {
            id.site == thing && progress.has_run(&plots[id.plot]) || progress.engaged().any(|(_, it)| it.thing == thing)
        };
        engine.instances().into_iter().filter(involves).map(|running| Self::new(engine.realm(), &running)).collect()
    }

    pub(crate) fn new(realm: &Realm, &(id, progress, shard): &Running) -> Self {
        let (atlas, plot) = (&realm.world().atlas, &realm.world().rules.repertoire.plots[id.plot]);
        let places = plot.places.iter().zip(&progress.tokens).filter(|(_, tokens)| **tokens > 0);
        let values = plot.values.iter().zip(&progress.values);
        let waits = (0..plot.transitions.len()).filter_map(|nth| Some((nth, wait_of(realm, id, progress, nth)?)));
        Self {
            plot: plot.name.clone(),
            site: id.site.some().map(|site| atlas.name(site)),
            number: (id.serial > 0).then_some(id.serial),
            runs_in: shard.map(|id| atlas.name(ThingId::new(id, 0))),
            places: places.map(|(place, &tokens)| (place.clone(), tokens)).collect(),
            cast: by_part(realm, plot, progress.engaged().map(|(part, member)| (part, member.thing))),
            values: values.map(|(it, &value)| (it.name.clone(), Prop::of_type(realm, it.value_type, value))).collect(),
            waiting: waits.map(|(nth, wait)| (plot.transitions[nth].name.clone(), wait)).collect(),
            failure: progress.failure.clone(),
        }
    }
}

/// `None` for a transition that lacks its tokens.
fn wait_of(realm: &Realm, id: InstanceId, progress: &Progress, nth: usize) -> Option<String> {
    let (world, standing) = (realm.world(), &progress.transitions[nth]);
    let left =
        |until: Time| format_duration(since_start(until.round_up(BEAT).max(realm.now())) - since_start(realm.now()));
    if let Some(scene) = &standing.gathering {
        return Some(format!("gathering at {} with {} left", world.atlas.name(scene.site), left(scene.deadline)));
    }
    standing.enabled?;
    let ready = ready_at(world, id, nth, standing, realm.seed());
    let keys = world.rules.repertoire.plots[id.plot].transitions[nth].waits.iter();
    let others = keys.filter(|wait| !wait.starts_with("after ")).cloned();
    let waits: Vec<_> =
        (ready > realm.now()).then(|| format!("in {}", left(ready))).into_iter().chain(others).collect();
    Some(if waits.is_empty() { "at the next meeting".into() } else { waits.join(", ") })
}

impl fmt::Display for PlotInstance {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.plot)?;
        self.number.iter().try_for_each(|number| write!(out, " #{number}"))?;
        self.site.iter().try_for_each(|site| write!(out, " at {site}"))?;
        let cast = self.cast.iter().map(|(part, things)| format!("{part} {}", things.join(" and ")));
        let known: Vec<_> = cast.chain(self.values.iter().map(|(name, value)| format!("{name} {value}"))).collect();
        if !known.is_empty() {
            write!(out, " ({})", known.join(", "))?;
        }
        let places: Vec<_> = self.places.keys().map(String::as_str).collect();
        match places.is_empty() {
            true => out.write_str(" has no tokens")?,
            false => write!(out, " is in {}", places.join(" and "))?,
        }
        self.waiting.iter().try_for_each(|(transition, wait)| write!(out, "; {transition} {wait}"))
    }
}
