//! Finding things by area, kind and distance.

use loci_engine::query::{places, probe};
use loci_rules::{Geography, KindId, Location, ThingId};

use crate::names::{Names, misread, position_of};
use crate::{Error, Id, Place, Ref};

/// Which things to [`select`](crate::Simulation::select). Each condition narrows it. Areas are never among them.
#[derive(Clone, Debug, Default, PartialEq)]
#[must_use]
pub struct Query {
    holder: Option<Ref>,
    kind: Option<String>,
    near: Option<(Place, f64)>,
    condition: Option<String>,
    actors: bool,
    expanded: bool,
}

impl Query {
    /// Every thing in the world.
    pub fn all() -> Self {
        Self::default()
    }

    /// Those in an area or a thing, however deep. A traveller is in the areas that hold both ends of its road.
    pub fn inside(self, holder: impl Into<Ref>) -> Self {
        Self { holder: Some(holder.into()), ..self }
    }

    /// Those of a kind, or of one that descends from it.
    pub fn of_kind(self, kind: &str) -> Self {
        Self { kind: Some(kind.into()), ..self }
    }

    /// Those within so many tiles of a thing or a place, along the route and in the same settlement. The nearest come first.
    pub fn near(self, centre: impl Into<Place>, tiles: f64) -> Self {
        Self { near: Some((centre.into(), tiles)), ..self }
    }

    /// Those for which a condition holds. It calls the thing `self`, as in `self.hunger > 50 and self.coins < 5`.
    pub fn matching(self, condition: &str) -> Self {
        Self { condition: Some(condition.into()), ..self }
    }

    /// Only actors, players included.
    pub fn actors(self) -> Self {
        Self { actors: true, ..self }
    }

    /// Only those in expanded areas.
    pub fn expanded(self) -> Self {
        Self { expanded: true, ..self }
    }

    pub(crate) fn run(&self, names: Names) -> Result<Vec<Id>, Error> {
        Ok(self.things(names)?.into_iter().map(|thing| names.id(thing)).collect())
    }

    pub(crate) fn things(&self, names: Names) -> Result<Vec<ThingId>, Error> {
        let (realm, atlas, rules) = (names.realm, names.atlas(), &names.realm.world().rules);
        let kind = self
            .kind
            .as_ref()
            .map(|kind| position_of("kind", kind, rules.kinds.iter().map(|kind| &kind.name)))
            .transpose()?;
        let holder = self.holder.as_ref().map(|holder| names.present(holder, "area or thing")).transpose()?;
        let near = self.near.as_ref().map(|(centre, tiles)| circle(names, centre, *tiles)).transpose()?;
        let sieve = self.condition.as_ref().map(|condition| probe::sieve(realm, condition)).transpose();
        let sieve = sieve.map_err(misread)?;
        let is_wanted = |own| kind.is_none_or(|kind| rules.is_a(own, KindId::at(kind)));
        // With no area to start from, there are lists that need no sifting by kind, or by being an actor.
        let is_anywhere = holder.is_none() && near.is_none() && !self.expanded;
        let (mut found, sifts_kinds, sifts_actors) = match kind {
            Some(kind) if is_anywhere => (places::of_kinds(realm, &rules.kinds[kind].family), false, self.actors),
            None if is_anywhere && self.actors => (places::all_actors(realm), false, false),
            _ => (self.candidates(names, holder, near.map(|(centre, _)| centre)), true, self.actors),
        };
        found.retain(|&thing| {
            (!sifts_kinds || realm.state(thing).is_some_and(|state| is_wanted(state.kind)))
                && sieve.as_ref().is_none_or(|passes| passes(thing))
                && (!sifts_actors || realm.actor(thing).is_some())
                && (!self.expanded
                    || realm.location_now(thing).is_some_and(|at| realm.membrane().is_expanded(atlas.area_at(at))))
        });
        found.sort_unstable();
        if let Some((centre, tiles)) = near {
            let length = |&thing: &ThingId| {
                atlas.length(centre, realm.location_now(thing).filter(|at| at.settlement == centre.settlement)?)
            };
            found.retain(|thing| length(thing).is_some_and(|length| length as f64 <= tiles * 1000.0));
            found.sort_by_cached_key(length);
        }
        Ok(found)
    }

    /// Starts from as few areas as the query allows, so that its cost does not grow with the world.
    fn candidates(&self, names: Names, holder: Option<ThingId>, centre: Option<Location>) -> Vec<ThingId> {
        let (realm, atlas) = (names.realm, names.atlas());
        let areas: Vec<ThingId> = match (holder, centre) {
            (Some(holder), _) if atlas.is_area(holder) => atlas.subtree(holder),
            (Some(holder), _) => return places::with_contents(realm, holder).split_off(1),
            (None, Some(Location { settlement, .. })) => {
                (0..atlas.layout(settlement).area_count()).map(|area| ThingId::new(settlement, area)).collect()
            }
            (None, None) if self.expanded => realm.membrane().expanded().collect(),
            (None, None) => return realm.all_things().filter(|&thing| !atlas.is_area(thing)).collect(),
        };
        let mut things: Vec<ThingId> =
            areas.into_iter().flat_map(|area| places::on_the_ground(realm, area)).flatten().copied().collect();
        things.extend(holder.into_iter().flat_map(|area| places::on_the_roads(realm, area)));
        let mut done = 0;
        while let Some(&thing) = things.get(done) {
            things.extend_from_slice(realm.contents(thing));
            done += 1;
        }
        things
    }
}

fn circle(names: Names, centre: &Place, tiles: f64) -> Result<(Location, f64), Error> {
    if tiles.is_nan() || tiles < 0.0 {
        return Err(Error::Command(format!("{tiles} is not a distance")));
    }
    match centre.resolve(names)? {
        loci_rules::Place::At(at) => Ok((at, tiles)),
        _ => {
            let thing = names.present(&centre.holder, "thing")?;
            Ok((names.realm.location_now(thing).ok_or_else(|| names.fault(thing, "is on the road"))?, tiles))
        }
    }
}
