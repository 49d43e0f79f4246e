//! The objects that could be news to somebody who knows how the settlement began. Most of a large map is furniture that
//! has never changed, and whoever crosses it need not go over that.

use loci_lod::Blueprint;
use loci_rules::{Geography, Lasting, Place, ThingId};

use super::Things;

/// An area that is filled with fewer objects keeps no second list.
const OBJECTS_MIN: usize = 24;

impl Things {
    /// Among the objects that lie in an area, in order of id.
    #[inline]
    pub fn noticeable_in(&self, area: ThingId) -> impl Iterator<Item = ThingId> {
        let listed = self.noticeable_position(area).map_or(self.contents(area), |it| &self.noticeable[it].1);
        debug_assert!(
            self.contents(area).iter().all(|&it| !self.is_noticeable(it) || listed.binary_search(&it).is_ok())
        );
        listed.iter().copied().filter(|&object| self.is_noticeable(object))
    }

    #[inline(always)]
    fn is_noticeable(&self, object: ThingId) -> bool {
        self.natives().get(object).is_none_or(|it| it.changes != 0 || it.is_tracked || it.may_hold)
    }

    #[inline]
    fn noticeable_position(&self, area: ThingId) -> Option<usize> {
        self.noticeable.binary_search_by_key(&area, |(area, _)| *area).ok()
    }

    /// For an object that has just come, changed for the first time, or been given something to hold.
    #[inline]
    pub(super) fn list_if_noticeable(&mut self, world: &Blueprint, object: ThingId) {
        if !self.noticeable.is_empty()
            && let Place::At(at) = self.place(object)
            && let Some(position) = self.noticeable_position(world.atlas.area_at(at))
            && let Err(gap) = self.noticeable[position].1.binary_search(&object)
            && self.is_noticeable(object)
            && !self.is_actor(world, object)
            && !world.atlas.is_area(object)
        {
            self.noticeable[position].1.with_room().insert(gap, object);
        }
    }

    /// For an object that has left an area.
    #[inline]
    pub(super) fn strike_from_noticeable(&mut self, area: ThingId, object: ThingId) {
        if let Some(position) = self.noticeable_position(area)
            && let Ok(found) = self.noticeable[position].1.binary_search(&object)
        {
            self.noticeable[position].1.remove(found);
        }
    }

    /// For an area that has just been given more objects.
    pub(super) fn start_listing_noticeable(&mut self, area: ThingId) {
        if self.contents(area).len() >= OBJECTS_MIN
            && let Err(gap) = self.noticeable.binary_search_by_key(&area, |(area, _)| *area)
        {
            self.noticeable.insert(gap, (area, self.noticeable_in(area).collect()));
        }
    }
}
