//! One instant's figures for the charts of an actor or a place.

use std::collections::BTreeMap;
use std::time::Duration;

use loci_rules::{Geography, ThingId};
use serde::Serialize;

use super::extent::Extent;
use super::place::rosters;
use crate::event::as_millis;
use crate::{ScoredAlternative, Simulation};

type Figures = BTreeMap<String, f64>;

/// Members are counted only for what lies in so few settlements.
const SETTLEMENTS_COUNTED_MAX: usize = 64;

#[derive(Default, Serialize)]
pub struct Sample {
    #[serde(serialize_with = "as_millis")]
    pub time: Duration,
    /// `made` and `used` are totals. Only those of samples with the same epoch can be subtracted.
    #[serde(serialize_with = "as_millis")]
    epoch: Duration,
    #[serde(skip_serializing_if = "Option::is_none")]
    chosen: Option<String>,
    /// Under `scores`, `needs`, `stocks`, `made`, `used` and `members`.
    figures: BTreeMap<&'static str, Figures>,
}

/// What an alternative's curve is called. It stays the same while its plan is worked through.
fn curve_of(alternative: &ScoredAlternative) -> String {
    let deed = alternative.steps.iter().find(|step| !step.starts_with("walk "));
    match (&alternative.activity, deed.and_then(|deed| deed.split(' ').next())) {
        (Some(activity), _) => activity.clone(),
        (None, Some(verb)) => format!("{}: {verb}", alternative.goal),
        (None, None) => alternative.goal.clone(),
    }
}

impl Sample {
    /// `None` for a subject that is not there.
    pub fn take(simulation: &mut Simulation, subject: Option<&str>, epoch: Duration) -> Option<Self> {
        let thing = subject.map(|name| simulation.thing(name).map(|thing| thing.id)).transpose().ok()?;
        let mut sample = Self { time: simulation.now(), epoch, ..Self::default() };
        match thing.filter(|&thing| simulation.engine().actor(thing).is_some()).zip(subject) {
            Some((actor, name)) => sample.read_mind(simulation, actor, name),
            None => sample.read_place(simulation, thing),
        }
        Some(sample)
    }

    fn add(&mut self, chart: &'static str, name: &str, value: f64) {
        *self.figures.entry(chart).or_default().entry(name.into()).or_default() += value;
    }

    fn read_mind(&mut self, simulation: &Simulation, actor: ThingId, name: &str) {
        let (engine, rules) = (simulation.engine(), &simulation.world().blueprint.rules);
        // The best come first, and stand for the others of the same curve.
        for alternative in simulation.why(name).iter().flat_map(|why| &why.alternatives) {
            self.figures.entry("scores").or_default().entry(curve_of(alternative)).or_insert(alternative.score);
            self.chosen = self.chosen.take().or(alternative.chosen.then(|| curve_of(alternative)));
        }
        let Some(state) = engine.state(actor) else { return };
        for spec in rules.kind(state.kind).props.iter().filter(|spec| spec.drift.moves()) {
            self.add("needs", &rules.prop(spec.id).name, state.read(spec).at(engine.drifted_until(actor, spec)));
        }
    }

    fn read_place(&mut self, simulation: &mut Simulation, place: Option<ThingId>) {
        let world = simulation.engine().world().clone();
        let extent = Extent::of(simulation.engine(), place);
        let mut flows = vec![[0_u64; 2]; world.rules.goods.len()];
        let mut add_flow = |good: usize, amounts: [u64; 2]| {
            flows[good] = [0, 1].map(|way| flows[good][way].saturating_add(amounts[way]));
        };
        world.rules.goods.iter().zip(extent.stocks()).for_each(|(good, held)| self.add("stocks", good, held as f64));
        for &part in extent.parts.iter().filter(|_| extent.parts.len() <= SETTLEMENTS_COUNTED_MAX) {
            for ((_, role), members) in rosters(&extent, part) {
                self.add("members", &world.rules.role(role).name, members.len() as f64);
            }
        }
        for part in extent.parts {
            let Some(root) = part.root else {
                let accounts = simulation.engine().ledger_of(part.settlement).accounts().iter();
                accounts.enumerate().for_each(|(good, account)| add_flow(good, [account.made, account.used]));
                continue;
            };
            for (&([area, target], good), &amounts) in &simulation.engine_mut().meter(part.settlement).places {
                if [area, target].contains(&root) || world.atlas.is_area(root) && world.atlas.area_encloses(root, area)
                {
                    add_flow(good.index(), amounts);
                }
            }
        }
        for (good, [made, used]) in world.rules.goods.iter().zip(flows) {
            self.add("made", good, made as f64);
            self.add("used", good, used as f64);
        }
    }
}
