//! Who witnesses a notable event: whoever could perceive it, at either level of detail.

use std::sync::Arc;

use loci_genii::Surroundings;
use loci_rules::hearsay::Tale;
use loci_rules::{Geography, Place, ThingId, Time};

use crate::senses::Senses;
use crate::shard::{Run, Shard};
use crate::spreading::Bystander;

/// A notable event as it happens.
#[derive(Debug)]
pub struct Incident {
    pub tale: Arc<Tale>,
    /// What there is to see: the actor that caused it, or else the thing or area where it happens.
    pub source: ThingId,
    /// How far it can be heard.
    pub noise_tiles: u32,
}

impl Shard {
    /// In order of id.
    pub(super) fn witnesses(&mut self, run @ Run { world, .. }: Run, now: Time, incident: &Incident) -> Vec<ThingId> {
        let Incident { ref tale, source, noise_tiles } = *incident;
        let is_area = world.atlas.is_area(source);
        let mut near = match noise_tiles > 0 || is_area {
            true => self.present.actors.ids(),
            false => self.actors_on_map(run, incident),
        };
        let when = &world.rules.notable(tale.notable).when;
        near.retain(|&id| {
            let Some(Bystander { senses, actor, .. }) = self.bystander(run, now, id) else { return false };
            let hears = || noise_tiles > 0 && senses.hears(source, tale.at, noise_tiles);
            let with = tale.bindings(id, ThingId::NONE);
            actor.asleep.is_none()
                && (id == source || sees(&senses, incident) || hears())
                && (id == tale.parts[0].0 || when.as_ref().is_none_or(|when| when.holds(senses.truth(), &with)))
        });
        near
    }

    /// With those who are inside something.
    fn actors_on_map(&self, Run { world, .. }: Run, Incident { tale, source, .. }: &Incident) -> Vec<ThingId> {
        let (things, floor) = (&self.present.things, world.atlas.layout(self.id).floor_at(tale.at.spot));
        let mut found = self.occupants_of_map(world, tale.at.spot).into_vec();
        found.extend(floor.areas.iter().flat_map(|&area| things.contents(ThingId::new(self.id, area as usize))));
        let mut done = 0;
        while let Some(&holder) = found.get(done) {
            found.extend_from_slice(things.contents(holder));
            done += 1;
        }
        found.push(*source);
        found.retain(|&thing| things.is_actor(world, thing));
        found.sort_unstable();
        found.dedup();
        found
    }
}

fn sees(senses: &Senses, &Incident { ref tale, source, .. }: &Incident) -> bool {
    let truth = senses.truth();
    match truth.things.place(source) {
        Place::At(_) if truth.world.atlas.is_area(source) && senses.perceived(source).is_some() => true,
        // Those who are shut in together see each other.
        place @ Place::In(_) if truth.things.location(source) == Some(tale.at) => {
            place == truth.things.place(truth.actor) || senses.in_view(source, place)
        }
        // The same deed may have moved or removed its doer.
        _ => senses.in_view(source, Place::At(tale.at)),
    }
}
