//! What the page's panels show beside the map. All of it only reads.

mod family;
mod history;
mod markets;
mod mind;
mod people;
mod place;
mod plots;
mod rumours;
mod sample;
mod state;
mod tree;

use std::path::Path;

use loci_api::inspect::{Census, Kind, Search, Vocabulary};
use loci_api::{Id, Recall, Simulation, Thing};
use serde_json::{Value, json};

use crate::map::WorldLayout;
use crate::protocol::{Extra, PeopleQuery, Sought, millis};
use crate::refusal::Refusal;
use crate::{player, prices};

pub use people::people;
pub use sample::Sample;
pub use tree::tree;

/// However many the page asks for.
const ROWS_MAX: usize = 2000;
const PEOPLE_OF_A_PLACE_SHOWN: usize = 150;

/// All that holds until the world is next patched.
pub fn world(simulation: &Simulation, layout: &WorldLayout, folder: Option<&Path>, edition: String) -> Value {
    let world = simulation.world();
    let mut ancestors: Vec<Kind> = Kind::all(world).filter(|kind| !kind.is_abstract()).collect();
    ancestors.sort_by_key(|kind| kind.family().len());
    let mut lineages = vec![Vec::new(); Kind::all(world).len()];
    for ancestor in ancestors {
        ancestor.family().for_each(|kind| lineages[kind.index()].push(ancestor.name()));
    }
    let has_props = |area: Thing| Kind::of(&area).props().next().is_some();
    let kind = |kind: Kind| {
        json!({
            "name": kind.name(),
            "lineage": lineages[kind.index()],
            "actor": kind.is_actor(),
            "player": kind.is_player(),
            "props": kind.props().map(|spec| spec.name).collect::<Vec<_>>(),
            "needs": kind.props().filter(|spec| spec.per_hour != 0.0).map(|spec| spec.name).collect::<Vec<_>>(),
            "concrete": !kind.is_abstract() && !kind.name().is_empty(),
        })
    };
    json!({
        "edition": edition,
        "name": world.name(),
        "start": millis(simulation.clock() - simulation.now()),
        "bounds": layout.bounds,
        "counts": world.counts(),
        "kinds": Kind::all(world).map(kind).collect::<Vec<_>>(),
        "goods": world.goods(),
        "rules": Vocabulary::of(world),
        "has_prices": !prices::market_kinds(world).is_empty(),
        "has_plots": world.plots().next().is_some(),
        "has_shared": layout.regions.iter().any(|region| simulation.thing(&region.name).is_ok_and(has_props)),
        "folder": folder.map(|folder| folder.display().to_string()),
    })
}

fn entry(thing: &Thing) -> Value {
    let sort = match thing {
        _ if thing.is_area() => "area",
        _ if thing.is_actor() => "actor",
        _ => "thing",
    };
    json!({ "name": thing.name(), "given": thing.given_name(), "kind": Kind::of(thing).index(), "sort": sort })
}

fn name(simulation: &Simulation, thing: Id) -> Option<String> {
    simulation.name_of(thing).ok()
}

pub fn search(simulation: &Simulation, text: &str, shown: usize) -> Value {
    let Search { best, count, .. } = Search::new(simulation, text, shown.min(ROWS_MAX));
    json!({ "best": best.iter().map(entry).collect::<Value>(), "count": count })
}

/// An area, an actor or a thing, or with no name, the whole world.
pub fn subject(
    simulation: &Simulation,
    layout: &WorldLayout,
    name: Option<&str>,
    extra: Option<Extra>,
) -> Result<Value, Refusal> {
    let thing = name.map(|name| simulation.thing(name)).transpose()?;
    let census = Census::of(simulation, thing.map(|thing| thing.id()))?;
    let mind = thing.and_then(|thing| mind::describe(simulation, layout, &thing));
    let place = mind.is_none().then(|| place::describe(simulation, &census));
    let mut subject = json!({
        "name": name,
        "time": millis(simulation.now()),
        "state": thing.map(|thing| state::describe(simulation, &thing)),
        "mind": mind,
        "place": place,
        "player": player::in_hand(simulation, thing).map(|player| player::choices(simulation, &player)),
    });
    let (part, value) = match extra {
        None => return Ok(subject),
        Some(Extra::Memory {}) => ("memory", json!(name.and_then(|name| simulation.recall(name, &Recall::all()).ok()))),
        Some(Extra::Rumours { tale }) => ("rumours", rumours::describe(simulation, layout, &census, tale.as_deref())),
        Some(Extra::Plots { plot, shown }) => {
            ("plots", plots::describe(simulation, thing.map(|_| &census), plot.as_deref(), shown.min(ROWS_MAX)))
        }
        Some(Extra::People {}) => {
            let sought = Sought { place: name.map(String::from), ..Sought::default() };
            let query = PeopleQuery { sought, shown: PEOPLE_OF_A_PLACE_SHOWN, ..PeopleQuery::default() };
            ("people", people(simulation, layout, &query)?)
        }
        Some(Extra::Family {}) => ("family", json!(thing.map(|thing| family::tree_of(simulation, &thing)))),
        Some(Extra::Prices {}) => ("prices", markets::describe(simulation, &census)),
        Some(Extra::Shared {}) => ("shared", state::shared(simulation, layout, &census, thing)),
        Some(Extra::History { only, shown }) => {
            ("history", history::feed(simulation, layout, thing, only.as_deref(), shown.min(ROWS_MAX))?)
        }
    };
    subject[part] = value;
    Ok(subject)
}
