//! The observers, pins and barriers.

use loci_lod::{Detail, Observer};
use loci_rules::{Geography, Location, Time};
use loci_save::NameReader;
use loci_save::records::*;
use loci_save::writer::id;

use super::Writer;
use crate::realm::Realm;

impl Writer<'_> {
    pub(super) fn membrane(self) -> MembraneRecord {
        let membrane = &self.realm.membrane;
        MembraneRecord {
            detail: match membrane.detail {
                Detail::Auto => DetailRecord::Auto,
                Detail::Full => DetailRecord::Full,
                Detail::Abstract => DetailRecord::Abstract,
            },
            observers: membrane
                .observers()
                .map(|observer| ObserverRecord {
                    area: id(observer.area),
                    at: self.names.point(observer.at),
                    radius: observer.radius_tiles,
                    since: observer.since.0,
                })
                .collect(),
            pins: membrane.pins().map(id).collect(),
            lingering: membrane.lingering().map(|areas| areas.map(id).collect()).collect(),
            over_budget: membrane.over_budget,
            barriers: self.realm.barriers.iter().map(|barrier| (id(barrier.0), barrier.1.some().map(id))).collect(),
        }
    }
}

/// Under a patch, what was in an area that is gone is left out.
pub fn read_membrane(reader: &NameReader, record: &MembraneRecord, realm: &mut Realm) -> Option<()> {
    let (atlas, membrane) = (&reader.world.atlas, &mut realm.membrane);

    membrane.detail = match record.detail {
        DetailRecord::Auto => Detail::Auto,
        DetailRecord::Full => Detail::Full,
        DetailRecord::Abstract => Detail::Abstract,
    };
    let areas = |ids: &Vec<Id>| {
        ids.iter()
            .map(|&id| reader.area(id))
            .filter(|area| area.is_some() || !reader.patched)
            .collect::<Option<Vec<_>>>()
    };
    for saved in record.observers.iter().filter(|saved| !reader.patched || reader.area(saved.area).is_some()) {
        let area = reader.area(saved.area)?;
        let middle = Location { settlement: area.home(), spot: atlas.native(area).spot };
        let at = reader.location(saved.at).filter(|&at| !reader.patched || atlas.area_contains(area, at));
        let reach = (at.or(reader.patched.then_some(middle))?, saved.radius);
        let since = Time(saved.since).min(reader.now);
        membrane.enter(atlas, Observer::new(atlas, &reader.world.membrane, area, reach, since));
    }
    membrane.replace_pins(atlas, areas(&record.pins)?);
    membrane.over_budget = record.over_budget;
    for saved in &record.lingering {
        membrane.let_linger(atlas, areas(saved)?);
    }
    membrane.survey(atlas, &reader.world.membrane, reader.now);
    let may_rest = membrane.detail == Detail::Auto;
    realm.shards.iter_mut().for_each(|shard| shard.rest.allowed = may_rest);
    for (area, expanded) in membrane.reshape(atlas) {
        realm.shards[area.home().index()].state.expansion.set(atlas.layout(area.home()), area.local(), expanded);
        realm.book(area.home());
    }
    Some(())
}
