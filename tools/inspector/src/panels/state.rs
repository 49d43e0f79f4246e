//! A thing's props, goods and contents, and the props that a whole land shares.

use loci_api::inspect::{Area, Census, Kind, PropSpec, Settlement};
use loci_api::{Prop, Simulation, Thing};
use serde_json::{Value, json};

use super::{entry, name};
use crate::map::WorldLayout;
use crate::protocol::millis;

const CONTENTS_SHOWN: usize = 60;
const SHARERS_SHOWN: usize = 40;

fn props(thing: &Thing, is_wanted: impl Fn(&PropSpec) -> bool) -> Vec<Value> {
    let describe = |spec: PropSpec| {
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
    };
    Kind::of(thing).props().filter(is_wanted).filter_map(describe).collect()
}

pub fn describe(simulation: &Simulation, thing: &Thing) -> Value {
    let kind = Kind::of(thing);
    let goods =
        thing.stocks().map(|(good, amount)| json!({ "name": good, "amount": amount, "capacity": kind.capacity(good) }));
    // One that needs an actor to read it has no value here.
    let derived = kind.beliefs().filter_map(|belief| {
        Some(json!({ "name": belief, "value": simulation.evaluate(&format!("{}.{belief}", thing.name())).ok()?? }))
    });
    json!({
        "entry": entry(thing),
        "holder": thing.holder().and_then(|holder| name(simulation, holder)),
        "bound_for": thing.bound_for().and_then(|area| name(simulation, area)),
        "arrives": thing.journey().map(|journey| millis(journey.arrives)),
        "detailed": thing.is_expanded(),
        "dormant": Settlement::of(thing).is_dormant(),
        "pinned": simulation.pins().contains(&thing.name()),
        "is_region": Area::find(simulation, thing.id()).is_ok_and(|area| area.spans_settlements()),
        "action": thing.action(),
        "props": props(thing, |_| true),
        "derived": derived.collect::<Vec<_>>(),
        "goods": goods.collect::<Vec<_>>(),
        "contents": thing.contents().take(CONTENTS_SHOWN).map(|held| entry(&held)).collect::<Vec<_>>(),
        "more_contents": thing.contents().count().saturating_sub(CONTENTS_SHOWN),
    })
}

/// The props of each region in a place, and then the `common` ones of its other areas.
pub fn shared(simulation: &Simulation, layout: &WorldLayout, census: &Census, place: Option<Thing>) -> Value {
    let takes_in = census.membership();
    let regions = layout.regions.iter().filter_map(|region| simulation.thing(&region.name).ok());
    let mut sharers: Vec<Thing> = place.into_iter().collect();
    sharers.extend(regions.filter(|it| takes_in(it) && place.is_none_or(|place| place.id() != it.id())));
    let regions = sharers.len();
    let has_common_props = |kind: &Kind| !kind.is_actor() && kind.props().any(|spec| spec.common);
    let kinds: Vec<_> = Kind::all(simulation.world()).filter(has_common_props).collect();
    let is_local = |it: &Thing| Area::find(simulation, it.id()).is_ok_and(|area| !area.spans_settlements());
    sharers.extend(census.clone().awake().natives(&kinds).filter(is_local));
    let described = sharers.iter().enumerate().map(|(nth, area)| (area, props(area, |it| nth < regions || it.common)));
    let mut described = described.filter(|(_, props)| !props.is_empty());
    let shown =
        described.by_ref().take(SHARERS_SHOWN).map(|(area, props)| json!({ "name": area.name(), "props": props }));
    json!({ "areas": shown.collect::<Vec<_>>(), "has_more": described.next().is_some() })
}
