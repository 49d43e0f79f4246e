//! What the page's panels show beside the map. All of it only reads.

mod mind;
mod place;
mod rumours;
mod sample;
mod tree;

use loci_api::inspect::{self, Census, Kind, Settlement};
use loci_api::{Id, Prop, Recall, Simulation, Thing};
use serde_json::{Value, json};

use crate::map::WorldLayout;
use crate::player;
use crate::protocol::Extra;
use crate::refusal::Refusal;

pub use sample::Sample;
pub use tree::tree;

const MATCHES_SHOWN: usize = 12;
const CONTENTS_SHOWN: usize = 60;

/// All that holds until the world is next patched.
pub fn world(simulation: &Simulation, layout: &WorldLayout, folder: Option<String>, edition: u32) -> Value {
    let world = simulation.world();
    let mut ancestors: Vec<Kind> = Kind::all(world).filter(|kind| !kind.is_abstract()).collect();
    ancestors.sort_by_key(|kind| kind.family().len());
    let mut lineages = vec![Vec::new(); Kind::all(world).len()];
    for ancestor in ancestors {
        ancestor.family().for_each(|kind| lineages[kind.index()].push(ancestor.name()));
    }
    let kind = |kind: Kind| {
        json!({
            "name": kind.name(),
            "lineage": lineages[kind.index()],
            "actor": kind.is_actor(),
            "player": kind.is_player(),
            "concrete": !kind.is_abstract() && !kind.name().is_empty(),
        })
    };
    json!({
        "edition": edition,
        "name": world.name(),
        "start": (simulation.clock() - simulation.now()).as_millis() as u64,
        "bounds": layout.bounds,
        "counts": world.counts(),
        "kinds": Kind::all(world).map(kind).collect::<Vec<_>>(),
        "goods": world.goods(),
        "folder": folder,
    })
}

fn entry(thing: &Thing) -> Value {
    let sort = match thing {
        _ if thing.is_area() => "area",
        _ if thing.is_actor() => "actor",
        _ => "thing",
    };
    json!({ "name": thing.name(), "kind": Kind::of(thing).index(), "sort": sort })
}

fn name(simulation: &Simulation, thing: Id) -> Option<String> {
    simulation.name_of(thing).ok()
}

pub fn search(simulation: &Simulation, text: &str) -> Value {
    inspect::search(simulation, text, MATCHES_SHOWN).iter().map(entry).collect()
}

/// An area, an actor or a thing, or with no name, the whole world.
pub fn subject(
    simulation: &Simulation,
    layout: &WorldLayout,
    name: Option<&str>,
    player: Option<&str>,
    extra: Option<Extra>,
) -> Result<Value, Refusal> {
    let thing = name.map(|name| simulation.thing(name)).transpose()?;
    let census = Census::of(simulation, thing.map(|thing| thing.id()))?;
    let mind = thing.and_then(|thing| mind::describe(simulation, layout, &thing));
    let place = mind.is_none().then(|| place::describe(simulation, &census));
    let mut subject = json!({
        "name": name,
        "time": simulation.now().as_millis() as u64,
        "state": thing.map(|thing| state(simulation, &thing)),
        "mind": mind,
        "place": place,
        "player": player.and_then(|player| player::choices(simulation, player).ok()),
    });
    match extra {
        Some(Extra::Memory {}) => {
            subject["memory"] = json!(name.and_then(|name| simulation.recall(name, &Recall::all()).ok()));
        }
        Some(Extra::Rumours { tale }) => {
            subject["rumours"] = rumours::describe(simulation, layout, &census, tale.as_deref());
        }
        Some(Extra::Plots {}) => subject["plots"] = plots(simulation),
        None => {}
    }
    Ok(subject)
}

/// Each with the places that it starts in, from which the page lays its net out.
fn plots(simulation: &Simulation) -> Value {
    let plots = simulation.plots();
    let describe = |name: &str| json!({ "name": name, "start": plots[name].start, "state": plots[name] });
    simulation.world().plots().map(describe).collect()
}

fn state(simulation: &Simulation, thing: &Thing) -> Value {
    let kind = Kind::of(thing);
    let props = kind.props().filter_map(|spec| {
        let value = thing.prop(spec.name)?;
        Some(json!({
            "name": spec.name,
            "value": value,
            "type": match value {
                Prop::Truth(_) => "truth",
                Prop::Number(_) => "number",
                Prop::Ref(_) => "ref",
                _ => "text",
            },
            "per_hour": spec.per_hour,
            "min": spec.min,
            "max": spec.max,
            "hidden": spec.hidden,
        }))
    });
    let goods =
        thing.stocks().map(|(good, amount)| json!({ "name": good, "amount": amount, "capacity": kind.capacity(good) }));
    json!({
        "entry": entry(thing),
        "holder": thing.holder().and_then(|holder| name(simulation, holder)),
        "bound_for": thing.bound_for().and_then(|area| name(simulation, area)),
        "detailed": thing.is_expanded(),
        "dormant": Settlement::of(thing).is_dormant(),
        "pinned": simulation.pins().contains(&thing.name()),
        "action": thing.action(),
        "props": props.collect::<Vec<_>>(),
        "goods": goods.collect::<Vec<_>>(),
        "contents": thing.contents().take(CONTENTS_SHOWN).map(|held| entry(&held)).collect::<Vec<_>>(),
        "more_contents": thing.contents().count().saturating_sub(CONTENTS_SHOWN),
    })
}
