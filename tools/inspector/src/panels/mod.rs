//! What the page's panels show beside the map. All of it only reads.

mod extent;
mod mind;
mod place;
mod rumours;
mod sample;
mod tree;

use loci_rules::syntax::is_name;
use loci_rules::{Geography, KindId, ThingId, ValueType};
use serde_json::{Value, json};

use super::ask::Extra;
use super::files::Authoring;
use super::map::Chart;
use super::{Refusal, player};
use crate::{Action, Prop, Recall, Simulation};
use extent::Extent;

pub use sample::Sample;
pub use tree::tree;

const MATCHES_WEIGHED: usize = 400;
const MATCHES_SHOWN: usize = 12;
const CONTENTS_SHOWN: usize = 60;

/// All that holds until the world is next patched.
pub fn world(simulation: &Simulation, chart: &Chart, authoring: &Authoring, edition: u32) -> Value {
    let (world, rules) = (simulation.world(), &chart.world.rules);
    let kind = |(index, kind): (usize, &loci_rules::Kind)| {
        let mut lineage: Vec<_> = rules
            .kinds
            .iter()
            .filter(|above| !above.is_abstract && above.family.binary_search(&KindId::at(index)).is_ok())
            .collect();
        lineage.sort_by_key(|above| above.family.len());
        json!({
            "name": if is_name(&kind.name) { kind.name.as_str() } else { "" },
            "lineage": lineage.iter().map(|above| &above.name).collect::<Vec<_>>(),
            "actor": kind.persona.is_some(),
            "player": kind.player,
            "concrete": !kind.is_abstract && is_name(&kind.name),
        })
    };
    json!({
        "edition": edition,
        "name": world.name(),
        "start": rules.start.0,
        "bounds": chart.bounds,
        "counts": world.counts(),
        "kinds": rules.kinds.iter().enumerate().map(kind).collect::<Vec<_>>(),
        "goods": rules.goods,
        "folder": authoring.folder(),
    })
}

fn entry(simulation: &Simulation, thing: ThingId) -> Value {
    let (engine, atlas) = (simulation.engine(), &simulation.engine().world().atlas);
    // An area's kind never changes, and asking the engine would fill in a dormant settlement.
    let (sort, kind) = match atlas.is_area(thing) {
        true => ("area", atlas.kind_of(thing)),
        false => {
            (if engine.actor(thing).is_some() { "actor" } else { "thing" }, loci_rules::Facts::kind_of(engine, thing))
        }
    };
    json!({ "name": atlas.name(thing), "kind": kind.0, "sort": sort })
}

/// Each word must be somewhere in the full name. Those whose own name is most like a word come first.
pub fn search(simulation: &Simulation, text: &str) -> Value {
    let (engine, world, lower) = (simulation.engine(), simulation.engine().world(), text.to_lowercase());
    let words: Vec<&str> = lower.split(['/', ' ']).filter(|word| !word.is_empty()).collect();
    let is_match = |&thing: &ThingId| {
        let kind = engine.state(thing).map_or("", |state| &world.rules.kind(state.kind).name);
        let name = format!("{} {kind}", world.atlas.name(thing)).to_lowercase();
        !words.is_empty() && words.iter().all(|word| name.contains(word))
    };
    let mut found = world.atlas.search(&words, MATCHES_WEIGHED);
    found.extend(engine.spawned_things().filter(is_match).take(MATCHES_SHOWN));
    found.extend(world.atlas.find(text.trim()).filter(|thing| engine.has_had(*thing) && !found.contains(thing)));
    found.sort_by_cached_key(|&thing| {
        let name = world.atlas.name(thing).to_lowercase();
        let own = name.rsplit('/').next().unwrap_or_default();
        let whole_words = words.iter().filter(|word| name.split('/').any(|part| part == **word)).count();
        (name != lower.trim(), std::cmp::Reverse(whole_words), !words.iter().any(|word| own.starts_with(word)))
    });
    let present = found.into_iter().filter(|&thing| engine.state(thing).is_some());
    present.take(MATCHES_SHOWN).map(|thing| entry(simulation, thing)).collect()
}

/// An area, an actor or a thing, or with no name, the whole world.
pub fn subject(
    simulation: &Simulation,
    chart: &Chart,
    name: Option<&str>,
    player: Option<&str>,
    extra: Option<Extra>,
) -> Result<Value, Refusal> {
    let thing = name.map(|name| simulation.thing(name)).transpose()?.map(|thing| thing.id);
    let mind = thing.and_then(|thing| mind::describe(simulation, chart, thing));
    let place = mind.is_none().then(|| place::describe(simulation, &Extent::of(simulation.engine(), thing)));
    let mut subject = json!({
        "name": name,
        "time": simulation.now().as_millis() as u64,
        "state": thing.and_then(|thing| state(simulation, thing)),
        "mind": mind,
        "place": place,
        "player": player.and_then(|player| player::choices(simulation, player).ok()),
    });
    match extra {
        Some(Extra::Memory {}) => {
            subject["memory"] = json!(name.and_then(|name| simulation.recall(name, &Recall::all()).ok()));
        }
        Some(Extra::Rumours { tale }) => {
            let extent = Extent::of(simulation.engine(), thing);
            subject["rumours"] = rumours::describe(simulation, chart, &extent, tale.as_deref());
        }
        Some(Extra::Plots {}) => subject["plots"] = plots(simulation),
        None => {}
    }
    Ok(subject)
}

/// Each with the places that it starts in, from which the page lays its net out.
fn plots(simulation: &Simulation) -> Value {
    let plots = simulation.plots();
    let describe = |plot: &loci_rules::plot::Plot| {
        let start: Vec<_> = plot.start.iter().map(|&place| &plot.places[place]).collect();
        json!({ "name": plot.name, "start": start, "state": plots[&plot.name] })
    };
    simulation.world().blueprint.rules.repertoire.plots.iter().map(describe).collect()
}

fn state(simulation: &Simulation, thing: ThingId) -> Option<Value> {
    let (engine, world) = (simulation.engine(), simulation.engine().world());
    let (rules, state, roles) = (&world.rules, engine.state(thing)?, engine.roles(thing));
    let kind = rules.kind(state.kind);
    let specs =
        kind.props.iter().filter(|spec| spec.role.is_none_or(|role| roles.iter().any(|held| held.role == role)));
    let props = specs.map(|spec| {
        let prop = rules.prop(spec.id);
        json!({
            "name": prop.name,
            "value": Prop::new(engine, spec.id, state.read(spec).at(engine.drifted_until(thing, spec))),
            "type": match prop.value_type {
                ValueType::Truth => "truth",
                ValueType::Number => "number",
                ValueType::Text => "text",
                ValueType::Thing => "ref",
            },
            "per_hour": spec.drift.per_hour,
            "min": spec.drift.min,
            "max": spec.drift.max,
            "hidden": spec.hidden,
        })
    });
    let goods = state.stocks().filter(|&(_, amount)| amount > 0).map(|(good, amount)| {
        json!({ "name": rules.good(good), "amount": amount, "capacity": kind.is_limited(good).then(|| kind.capacity(good)) })
    });
    let contents = engine.contents(thing);
    let whereabouts = engine.whereabouts(thing);
    let membrane = engine.membrane();
    Some(json!({
        "entry": entry(simulation, thing),
        "holder": whereabouts.holder.map(|holder| world.atlas.name(holder)),
        "bound_for": whereabouts.bound_for.map(|area| world.atlas.name(area)),
        "detailed": simulation.thing(simulation.names().id(thing)).is_ok_and(|thing| thing.is_expanded()),
        "dormant": engine.is_dormant(engine.settlement_of(thing)),
        "pinned": membrane.pins.contains(&thing),
        "action": Action::of(engine, thing),
        "props": props.collect::<Vec<_>>(),
        "goods": goods.collect::<Vec<_>>(),
        "contents": contents.iter().take(CONTENTS_SHOWN).map(|&held| entry(simulation, held)).collect::<Vec<_>>(),
        "more_contents": contents.len().saturating_sub(CONTENTS_SHOWN),
    }))
}
