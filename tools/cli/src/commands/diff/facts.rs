//! A snapshot as plain facts to compare, under the names that the command's JSON has for them.

use std::collections::{BTreeMap, HashSet};

use loci_api::{
    Episode, Error, Experience, Listing, PlotInstance, Query, Recall, Simulation, Summary, ThingState, format_duration,
};
use serde::Serialize;
use serde_json::{Map, Value, json};

use super::marked;

/// Ends a subject's name, and then its facts. Neither has one of its own.
const END: char = '\0';

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Sort {
    Run,
    Good,
    Activity,
    Plot,
    Area,
    Thing,
}

impl Sort {
    pub const ALL: [Self; 6] = [Self::Run, Self::Good, Self::Activity, Self::Plot, Self::Area, Self::Thing];
}

/// The subjects of each sort in order of name, each with a [`marked`] table.
///
/// As text they take a small part of what the simulation does, so only one of those need be loaded at a time.
#[derive(Debug, Default)]
pub struct Facts([Vec<u8>; Sort::ALL.len()]);

/// A thing's state, with the fields that are put otherwise or that it lacks.
#[derive(Serialize)]
struct ThingFacts {
    #[serde(flatten)]
    state: ThingState,
    #[serde(flatten)]
    more: Map<String, Value>,
}

impl Facts {
    pub fn of_world(simulation: &Simulation, summary: &Summary) -> Result<Self, Error> {
        let mut stalls = BTreeMap::<&str, BTreeMap<_, _>>::new();
        for stall in &summary.stalled {
            stalls.entry(&stall.actor).or_default().insert(&stall.goal, &stall.why);
        }
        let stalled = |name: &str| stalls.get(name).map(|goals| json!({ "stalled": goals }));
        let mut facts = Self::of_listing(simulation, simulation.listing(), stalled)?;
        let run = json!({
            "actors": summary.actors,
            "decisions": summary.decisions,
            "emitted": summary.emitted,
            "detail": format!("{:?}", simulation.detail()).to_lowercase(),
            "observers": simulation.observers(),
            "pins": simulation.pins(),
        });
        facts.add(Sort::Run, "", &run);
        summary.goods.iter().for_each(|(name, ledger)| facts.add(Sort::Good, name, ledger));
        for (name, counts) in &summary.activities {
            let counts = json!({ "rounds": counts.rounds, "done": counts.done, "failed": counts.failed, "interrupted": counts.interrupted });
            facts.add(Sort::Activity, name, &counts);
        }
        Ok(facts)
    }

    /// An area or a thing with its contents, and the mind of an actor.
    pub fn of_part(simulation: &Simulation, id: &str) -> Result<Self, Error> {
        let (own, mind) = (simulation.thing(id)?.name(), mind(simulation, id));
        Self::of_listing(simulation, simulation.listing_of(id)?, |name| mind.as_ref().filter(|_| name == own).cloned())
    }

    /// `more` gives any further fields of a thing.
    fn of_listing(
        simulation: &Simulation,
        listing: Listing,
        more: impl Fn(&str) -> Option<Value>,
    ) -> Result<Self, Error> {
        let mut facts = Self::default();
        let mut plots = BTreeMap::new();
        for (name, plot) in listing.plots() {
            let transitions = || plot.transitions.iter();
            let fired: BTreeMap<_, _> = transitions().map(|(name, it)| (name, it.firings)).collect();
            let scenes = transitions().filter_map(|(name, it)| Some((name, it.gathering_at.as_ref()?)));
            let mut fields = json!({
                "tokens": plot.places,
                "fired": fired,
                "gathering": scenes.collect::<BTreeMap<_, _>>(),
                "cast": plot.cast,
                "over": plot.over,
                "failure": plot.failure,
            });
            if plot.has_instances() {
                (fields["ended"], fields["turned_away"]) = (plot.ended.into(), plot.turned_away.into());
            }
            plots.insert(name.clone(), fields);
            for PlotInstance { site, number, places, cast, values, failure, .. } in &plot.instances {
                let number = number.map_or(String::new(), |number| format!(" #{number}"));
                let site = site.as_ref().map_or(String::new(), |site| format!(" at {site}"));
                let fields = json!({ "tokens": places, "cast": cast, "values": values, "failure": failure });
                plots.insert(format!("{name}{number}{site}"), fields);
            }
        }
        plots.iter().for_each(|(name, fields)| facts.add(Sort::Plot, name, fields));
        listing.areas().for_each(|(name, area)| facts.add(Sort::Area, &name, &area));
        let actors = simulation.select(&Query::all().actors())?.into_iter().map(|actor| simulation.name_of(actor));
        let actors: HashSet<String> = actors.collect::<Result<_, _>>()?;
        for (name, state) in listing.things() {
            let mut thing = ThingFacts::new(state);
            if actors.contains(&name) {
                let past = simulation.recall(&name, &Recall::all().news())?;
                let news: BTreeMap<_, _> = past.episodes.iter().filter_map(news).collect();
                thing.extend(json!({ "opinions": past.opinions, "knows": news }));
            }
            more(&name).into_iter().for_each(|fields| thing.extend(fields));
            facts.add(Sort::Thing, &name, &thing);
        }
        Ok(facts)
    }

    fn add(&mut self, what: Sort, name: &str, fields: &impl Serialize) {
        let text = &mut self.0[what as usize];
        text.extend_from_slice(name.as_bytes());
        text.push(END as u8);
        marked::write(text, fields);
        text.push(END as u8);
    }

    /// Each name, with its table.
    pub fn subjects(&self, what: Sort) -> impl Iterator<Item = (&str, &str)> {
        let mut parts = str::from_utf8(&self.0[what as usize]).expect("only texts are added").split(END);
        std::iter::from_fn(move || parts.next().zip(parts.next()))
    }
}

impl ThingFacts {
    fn new(mut state: ThingState) -> Self {
        let mut more = Map::new();
        if !state.roles.is_empty() {
            more.insert("roles".into(), state.roles.drain(..).map(|role| role.to_string()).collect());
        }
        if let Some(action) = state.action.take() {
            let what =
                action.what.zip(action.target).map_or("walk".into(), |(what, target)| format!("{what} {target}"));
            more.insert("action".into(), format!("{what}, {:.0}% done", action.progress * 100.0).into());
        }
        Self { state, more }
    }

    fn extend(&mut self, fields: Value) {
        if let Value::Object(fields) = fields {
            self.more.extend(fields);
        }
    }
}

/// `None` for what is no actor.
fn mind(simulation: &Simulation, id: &str) -> Option<Value> {
    let (mind, past) = (simulation.why(id).ok()?, simulation.recall(id, &Recall::all()).ok()?);
    let goals: BTreeMap<_, _> = mind.goals.iter().map(|goal| (&goal.goal, goal.state)).collect();
    let beliefs = mind.beliefs.iter().map(|belief| (format!("{}.{}", belief.thing, belief.about), &belief.value));
    let spent = past.episodes.iter().filter(|episode| episode.how == Experience::Did).map(|episode| {
        let (from, span) = (format_duration(episode.from), format_duration(episode.to - episode.from));
        (format!("at {from}"), format!("{} in {} for {span}", episode.what.as_deref().unwrap_or("was"), episode.area))
    });
    let (beliefs, spent): (BTreeMap<_, _>, BTreeMap<_, _>) = (beliefs.collect(), spent.collect());
    Some(
        json!({ "profiles": mind.profiles, "plan": mind.plan, "goals": goals, "beliefs": beliefs, "remembers": spent }),
    )
}

/// A notable event that an actor knows of, and how it does.
fn news(episode: &Episode) -> Option<(String, String)> {
    let fact = episode.fact.as_ref()?;
    let source = episode.told_by.first().map_or("saw it".into(), |teller| format!("told by {teller}"));
    Some((format!("{}, at {}", fact.says, format_duration(fact.at)), source))
}
