//! The membrane as one settlement has it: which of its areas are expanded.

use loci_lod::{Blueprint, Layout};
use loci_rules::{Geography, Location, Spot, ThingId};

use crate::things::Things;

#[derive(Clone, Debug, Default)]
pub struct Expansion {
    /// Empty while none is.
    areas: Vec<bool>,
}

impl Expansion {
    pub fn set(&mut self, layout: &Layout, area: usize, expanded: bool) {
        self.areas.resize(layout.area_count(), false);
        self.areas[area] = expanded;
        if !self.areas.contains(&true) {
            self.areas = Vec::new();
        }
    }

    #[inline]
    pub fn any(&self) -> bool {
        !self.areas.is_empty()
    }

    #[inline]
    pub fn has(&self, area: usize) -> bool {
        self.areas.get(area).is_some_and(|&expanded| expanded)
    }

    /// Whether the smallest area at a spot is expanded, so that interactions there happen one by one.
    #[inline]
    pub fn at(&self, layout: &Layout, spot: Spot) -> bool {
        self.any() && self.has(layout.area_at(spot) as usize)
    }

    /// Whether the area that owns a spot's map is expanded.
    #[inline]
    pub fn on_map(&self, layout: &Layout, spot: Spot) -> bool {
        self.any() && self.has(layout.floor_at(spot).owner as usize)
    }
}

/// An activity's site, which without one of its own is where the actor is, and whether that is not expanded.
pub fn stage(
    world: &Blueprint,
    things: &Things,
    expansion: &Expansion,
    here: Location,
    site: ThingId,
) -> (ThingId, bool) {
    let site = site.some().unwrap_or(world.atlas.area_at(here));
    let expanded = match things.location(site) {
        Some(_) if world.atlas.is_area(site) => expansion.has(site.local()),
        // Another settlement's detail is not known here, and the activity starts where the actor is.
        there => expansion.at(world.atlas.layout(here.settlement), there.unwrap_or(here).spot),
    };
    (site, !expanded)
}
