//! The membrane as one settlement has it: which of its areas are expanded.

use loci_lod::Layout;
use loci_rules::Spot;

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
