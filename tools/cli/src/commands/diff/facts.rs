//! A snapshot as plain facts to compare, under the names that the command's JSON has for them.

use std::collections::BTreeMap;

use loci_api::{Episode, Error, Experience, Recall, Simulation, State, format_duration};
use serde::Serialize;
use serde_json::{Value, json};

/// The tables in which what is not listed is 0.
const COUNTS: [&str; 5] = ["emitted", "goods", "folded", "inbound", "opinions"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Sort {
    Run,
    Good,
    Activity,
    Plot,
    Area,
    Thing,
}

/// For each subject, its facts by name, such as `in` and `goods.coal`.
pub type Facts = BTreeMap<(Sort, String), BTreeMap<String, Value>>;

pub fn unlisted(about: &str) -> Value {
    if about.split_once('.').is_some_and(|(table, _)| COUNTS.contains(&table)) { 0.into() } else { Value::Null }
}

pub fn of_world(simulation: &Simulation) -> Facts {
    let (summary, mut facts) = (simulation.summary(), of_state(simulation, simulation.state()));
    let run = json!({
        "actors": summary.actors,
        "decisions": summary.decisions,
        "emitted": summary.emitted,
        "detail": format!("{:?}", simulation.detail()).to_lowercase(),
        "observers": simulation.observers(),
        "pins": simulation.pins(),
    });
    add(&mut facts, Sort::Run, "", run);
    summary.goods.iter().for_each(|(name, ledger)| add(&mut facts, Sort::Good, name, json!(ledger)));
    for (name, counts) in &summary.activities {
        let counts = json!({ "rounds": counts.rounds, "done": counts.done, "failed": counts.failed, "interrupted": counts.interrupted });
        add(&mut facts, Sort::Activity, name, counts);
    }
    for stall in &summary.stalled {
        add(&mut facts, Sort::Thing, &stall.actor, json!({ "stalled": { &stall.goal: stall.why } }));
    }
    facts
}

/// An area or a thing with its contents, and the mind of an actor.
pub fn of_part(simulation: &Simulation, id: &str) -> Result<Facts, Error> {
    let mut facts = of_state(simulation, simulation.state_of(id)?);
    if let Ok(mind) = simulation.why(id) {
        let goals: BTreeMap<_, _> = mind.goals.iter().map(|goal| (&goal.goal, goal.state)).collect();
        let beliefs = mind.beliefs.iter().map(|belief| (format!("{}.{}", belief.thing, belief.about), &belief.value));
        let beliefs: BTreeMap<_, _> = beliefs.collect();
        let mind = json!({ "profiles": mind.profiles, "plan": mind.plan, "goals": goals, "beliefs": beliefs });
        add(&mut facts, Sort::Thing, id, mind);
        let episodes = simulation.recall(id, &Recall::all())?.episodes;
        let spent = episodes.iter().filter(|episode| episode.how == Experience::Did).map(|episode| {
            let (from, span) = (format_duration(episode.from), format_duration(episode.to - episode.from));
            (
                format!("at {from}"),
                format!("{} in {} for {span}", episode.what.as_deref().unwrap_or("was"), episode.area),
            )
        });
        add(&mut facts, Sort::Thing, id, json!({ "remembers": spent.collect::<BTreeMap<_, _>>() }));
    }
    Ok(facts)
}

fn of_state(simulation: &Simulation, state: State) -> Facts {
    let mut facts = Facts::new();
    for (name, plot) in state.plots {
        let transitions = || plot.transitions.iter();
        let fired: BTreeMap<_, _> = transitions().map(|(name, it)| (name, it.firings)).collect();
        let scenes = transitions().filter_map(|(name, it)| Some((name, it.gathering_at.as_ref()?)));
        let fields = json!({
            "tokens": plot.places,
            "fired": fired,
            "gathering": scenes.collect::<BTreeMap<_, _>>(),
            "cast": plot.cast,
            "over": plot.over,
            "failure": plot.failure,
        });
        add(&mut facts, Sort::Plot, &name, fields);
    }
    state.areas.into_iter().for_each(|(name, area)| add(&mut facts, Sort::Area, &name, json!(area)));
    for (name, thing) in state.things {
        let mut fields = json!(thing);
        fields["roles"] = thing.roles.iter().map(ToString::to_string).collect();
        fields["action"] = json!(thing.action.map(|action| {
            let what =
                action.what.zip(action.target).map_or("walk".into(), |(what, target)| format!("{what} {target}"));
            format!("{what}, {:.0}% done", action.progress * 100.0)
        }));
        add(&mut facts, Sort::Thing, &name, fields);
        if let Ok(past) = simulation.recall(&name, &Recall::all()) {
            let news: BTreeMap<_, _> = past.episodes.iter().filter_map(news).collect();
            add(&mut facts, Sort::Thing, &name, json!({ "opinions": past.opinions, "knows": news }));
        }
    }
    facts
}

/// A notable event that an actor knows of, and how it does.
fn news(episode: &Episode) -> Option<(String, String)> {
    let fact = episode.fact.as_ref()?;
    let source = episode.told_by.first().map_or("saw it".into(), |teller| format!("told by {teller}"));
    Some((format!("{}, at {}", fact.says, format_duration(fact.at)), source))
}

/// A table among the fields gives a fact for each of its entries.
fn add(facts: &mut Facts, what: Sort, name: &str, fields: Value) {
    let (facts, Value::Object(fields)) = (facts.entry((what, name.into())).or_default(), fields) else { return };
    for (field, value) in fields {
        match value {
            Value::Object(table) => {
                facts.extend(table.into_iter().map(|(key, value)| (format!("{field}.{key}"), value)))
            }
            Value::Array(items) if items.is_empty() => {}
            Value::Null => {}
            value => _ = facts.insert(field, value),
        }
    }
}
