//! Notable events and talk, as an effect gives rise to them.

use std::sync::Arc;

use loci_rules::rumours::Tale;
use loci_rules::{Location, NotableId, Place, Rulebook, TextId, ThingId, ValueType};

use super::Cause;
use crate::events::Emission;
use crate::state::Things;

/// A notable event as it happens.
#[derive(Debug)]
pub struct Incident {
    pub tale: Arc<Tale>,
    /// What there is to see: the actor that caused it, or else the thing or area where it happens.
    pub source: ThingId,
    /// How far it can be heard.
    pub noise_tiles: u32,
}

/// Something that spreads news, and how many reactions have led to it.
#[derive(Debug)]
pub enum Gossip {
    Event(Incident, u8),
    /// With `NONE`, to somebody in the room.
    Talk([ThingId; 2], u8),
}

/// The notable event that an `emit` is, if any.
pub fn notable_of(rules: &Rulebook, what: TextId) -> Option<NotableId> {
    rules.notables.iter().position(|notable| notable.text == what).map(NotableId::at)
}

impl Gossip {
    /// The tale of an emission, if that is notable.
    pub fn of(cause: &Cause, things: &Things, emission: &Emission) -> Option<Self> {
        let (world, time, at) = (cause.cx.world, cause.cx.now, cause.at);
        let rules = &world.rules;
        let notable = notable_of(rules, emission.what)?;
        let value = |name| {
            let mut values =
                emission.values.iter().filter(|&&(own, value_type, _)| (own, value_type) == (name, ValueType::Thing));
            values.next().map(|&(.., value)| ThingId::from_value(value))
        };
        let parts = rules.notable(notable).parts.iter().enumerate().map(|(nth, part)| {
            let thing = value(part.text).unwrap_or(if nth == 0 { emission.actor } else { ThingId::NONE });
            // What lies in another room is not seen, though the event names it.
            let is_there = |there: Location| world.atlas.area_at(there) == world.atlas.area_at(at);
            (
                thing,
                thing
                    .some()
                    .filter(|&thing| things.location(thing).is_some_and(is_there))
                    .map_or(Place::Unknown, |it| cause.place(things, it)),
            )
        });
        let tale = Arc::new(Tale { notable, time, at, parts: parts.collect() });
        let named = emission.values.iter().filter(|value| value.1 == ValueType::Thing);
        let mut sources =
            named.map(|value| ThingId::from_value(value.2)).filter(|&it| cause.location(things, it) == Some(at));
        let source = emission.actor.some().or_else(|| sources.next()).unwrap_or(world.atlas.area_at(at));
        Some(Self::Event(Incident { tale, source, noise_tiles: 0 }, 0))
    }
}
