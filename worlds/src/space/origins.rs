//! Lays the areas out in the game's space, and each named path along the line between its ends.

use std::collections::BTreeMap;

use loci_lod::Atlas;
use loci_lod::origins::{Origins, owner_at};
use loci_lod::space::{Placement, Point, Space, between, minus, plus};
use loci_rules::{Duration, Location, SettlementId, ThingId};

use super::division::Division;
use super::paths::{NamedPath, PathEnd};
use super::scopes::FlatWorld;
use crate::parse::Report;

/// The origin of each area that has one.
pub fn of_areas(flat: &FlatWorld, division: &Division, report: &Report) -> Option<BTreeMap<ThingId, Point>> {
    let (entities, terrain, mut origins) = (&flat.world().entities, flat.terrain(), BTreeMap::new());
    if flat.notes.iter().all(|notes| notes.siting.is_none()) {
        return Some(origins);
    }
    for home in (0..division.settlements()).map(SettlementId::at) {
        for &area in division.members(home).iter().filter(|&&member| terrain.notes(member).siting.is_some()) {
            let (mut origin, mut tiled) = ([0.0; 3], None);
            for above in std::iter::successors(Some(area), |&inner| entities.get(inner).parent) {
                let Some(siting) = &terrain.notes(above).siting else { continue };
                origin = plus(origin, siting.origin(entities.get(above).nth, report)?);
                tiled = tiled.or(siting.tiled);
            }
            origins.insert(division.id(area), plus(origin, tiled.unwrap_or_default()));
        }
    }
    Some(origins)
}

pub fn lay_out(
    space: Space,
    areas: BTreeMap<ThingId, Point>,
    mut paths: Vec<NamedPath>,
    (atlas, division): (&Atlas, &Division),
) -> Origins {
    let mut origins = Origins::new(space);
    areas.into_iter().for_each(|(area, origin)| origins.set(area, Placement::new(&space, origin)));
    let locate = |end: PathEnd| {
        let settlement = division.home(end.area);
        atlas.layout(settlement).locate(division.position(end)).map(|spot| Location { settlement, spot })
    };
    // A path may end on another, which must then be laid first.
    let mut unlaid = usize::MAX;
    while paths.len() < std::mem::replace(&mut unlaid, paths.len()) {
        paths.retain(|path| {
            let point = |end| {
                let at = locate(end).filter(|&at| origins.is_placed(atlas, owner_at(atlas, at)))?;
                Some(origins.point(atlas, at))
            };
            let [Some(from), Some(to)] = path.ends.map(point) else { return true };
            origins.set(division.id(path.area), along(path, from, to));
            false
        });
    }
    origins
}

/// Its one row of tiles takes the same share of the line as of the path's time.
fn along(NamedPath { stretches, .. }: &NamedPath, from: Point, to: Point) -> Placement {
    let [lead, tail] = stretches.ends.map(|span| span.0 as f64 / Duration::SECOND.0 as f64);
    let seconds = lead + f64::from(stretches.steps) + tail;
    let stride = minus(to, from).map(|along| along / seconds);
    Placement { origin: between(from, to, (lead - 0.5) / seconds), strides: [stride, [0.0; 3]] }
}
