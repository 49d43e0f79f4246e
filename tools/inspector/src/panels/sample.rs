//! One instant's figures for the charts of an actor or a place.

use std::collections::BTreeMap;
use std::time::Duration;

use loci_api::inspect::{Census, GoodFlow, Kind};
use loci_api::{Error, Id, Prop, ScoredAlternative, Simulation, Thing};
use serde::{Serialize, Serializer};

use crate::prices::{market_kinds, markets_in, quotes};
use crate::protocol::millis;

type Figures = BTreeMap<String, f64>;

/// Members and prices are sampled only for what lies in so few settlements.
const SETTLEMENTS_COUNTED_MAX: usize = 64;
const MARKETS_CHARTED_MAX: usize = 12;

#[derive(Clone, Default, Serialize)]
pub struct Sample {
    #[serde(serialize_with = "as_millis")]
    pub time: Duration,
    /// `made` and `used` are totals. Only those of samples with the same epoch can be subtracted.
    pub epoch: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    chosen: Option<String>,
    /// Under `scores`, `needs`, `stocks`, `made`, `used`, `members` and `prices`.
    figures: BTreeMap<&'static str, Figures>,
}

fn as_millis<S: Serializer>(time: &Duration, out: S) -> Result<S::Ok, S::Error> {
    out.serialize_u64(millis(*time))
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
    pub fn take(simulation: &mut Simulation, subject: Option<&str>, epoch: u32) -> Option<Self> {
        let thing = subject.map(|name| simulation.thing(name)).transpose().ok()?;
        let mut sample = Self { time: simulation.now(), epoch, ..Self::default() };
        match thing {
            Some(actor) if actor.is_actor() => sample.read_mind(simulation, &actor),
            _ => {
                let place = thing.map(|thing| thing.id());
                sample.read_place(simulation, place).ok()?;
            }
        }
        Some(sample)
    }

    fn add(&mut self, chart: &'static str, name: &str, value: f64) {
        *self.figures.entry(chart).or_default().entry(name.into()).or_default() += value;
    }

    fn read_mind(&mut self, simulation: &Simulation, actor: &Thing) {
        // The best come first, and stand for the others of the same curve.
        for alternative in simulation.why(actor.id()).iter().flat_map(|why| &why.alternatives) {
            self.figures.entry("scores").or_default().entry(curve_of(alternative)).or_insert(alternative.score);
            self.chosen = self.chosen.take().or(alternative.chosen.then(|| curve_of(alternative)));
        }
        for spec in Kind::of(actor).props().filter(|spec| spec.per_hour != 0.0) {
            if let Some(Prop::Number(value)) = actor.prop(spec.name) {
                self.add("needs", spec.name, value);
            }
        }
    }

    fn read_place(&mut self, simulation: &mut Simulation, place: Option<Id>) -> Result<(), Error> {
        let (flows, census) = (GoodFlow::read(simulation, place)?, Census::of(simulation, place)?);
        for ((good, held), flow) in simulation.world().goods().iter().zip(census.stocks()).zip(flows) {
            self.add("stocks", good, held as f64);
            self.add("made", good, flow.made as f64);
            self.add("used", good, flow.used as f64);
        }
        if census.settlements() <= SETTLEMENTS_COUNTED_MAX {
            for roster in census.posts().iter().flat_map(|post| &post.roles).filter(|it| !it.members.is_empty()) {
                self.add("members", roster.role, roster.members.len() as f64);
            }
            for market in markets_in(&census, &market_kinds(simulation.world())).iter().take(MARKETS_CHARTED_MAX) {
                for (name, price) in quotes(simulation, market) {
                    self.add("prices", &format!("{}.{name}", market.name()), price);
                }
            }
        }
        Ok(())
    }
}
