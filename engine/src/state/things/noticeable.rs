//! The objects that could be news to somebody who knows how the settlement began. Most of a large map is furniture that
//! has never changed, and whoever crosses it need not go over that.

use loci_lod::Blueprint;
use loci_lod::layout::{Floor, Local};
use loci_rules::{Geography, Lasting, Location, Place, ThingId};

use super::Things;

/// A map with fewer areas and objects keeps no list.
const ITEMS_MIN: usize = 24;

impl Things {
    /// Among the objects that lie on a map, in order of id. `None` for a map that is as quick to go over whole.
    #[inline]
    pub fn noticeable_on(&self, floor: &Floor) -> Option<&[ThingId]> {
        let listed = &self.noticeable[self.noticeable_position(floor.owner).ok()?].1;
        debug_assert!(self.find_noticeable(floor).iter().all(|object| listed.binary_search(object).is_ok()));
        Some(listed)
    }

    #[inline(always)]
    fn is_noticeable(&self, object: ThingId) -> bool {
        self.natives().get(object).is_none_or(|it| it.changes != 0 || it.is_tracked || it.may_hold)
    }

    #[inline]
    fn noticeable_position(&self, map: Local) -> Result<usize, usize> {
        self.noticeable.binary_search_by_key(&map, |(map, _)| *map)
    }

    /// The position of the list of the map that a place is on, if that has one.
    #[inline]
    fn listing_at(&self, world: &Blueprint, place: Place) -> Option<usize> {
        match place {
            Place::At(at) if !self.noticeable.is_empty() && at.settlement == self.home => {
                self.noticeable_position(floor_at(world, at).owner).ok()
            }
            _ => None,
        }
    }

    /// For an object that has just come, changed for the first time, or been given something to hold.
    #[inline]
    pub(super) fn list_if_noticeable(&mut self, world: &Blueprint, object: ThingId) {
        if let Some(position) = self.listing_at(world, self.place(object))
            && let Err(gap) = self.noticeable[position].1.binary_search(&object)
            && self.is_noticeable(object)
            && !self.is_actor(world, object)
            && !world.atlas.is_area(object)
        {
            self.noticeable[position].1.with_room().insert(gap, object);
        }
    }

    /// For a thing that has left a place.
    #[inline]
    pub(super) fn strike_from_noticeable(&mut self, world: &Blueprint, thing: ThingId, was: Place) {
        if let Some(position) = self.listing_at(world, was)
            && let Ok(found) = self.noticeable[position].1.binary_search(&thing)
        {
            self.noticeable[position].1.remove(found);
        }
    }

    /// For the map of an object that has just been taken in.
    pub(super) fn start_listing_noticeable(&mut self, world: &Blueprint, object: ThingId) {
        let Place::At(at) = self.place(object) else { return };
        let floor = floor_at(world, at);
        if let Err(gap) = self.noticeable_position(floor.owner)
            && self.lists_of(floor).map(|objects| 1 + objects.len()).sum::<usize>() >= ITEMS_MIN
        {
            self.noticeable.insert(gap, (floor.owner, self.find_noticeable(floor)));
        }
    }

    fn find_noticeable(&self, floor: &Floor) -> Vec<ThingId> {
        let mut found: Vec<_> = self.lists_of(floor).flatten().copied().filter(|&it| self.is_noticeable(it)).collect();
        found.sort_unstable();
        found
    }

    /// The objects in each area of a map.
    #[inline]
    pub fn lists_of(&self, floor: &Floor) -> impl Iterator<Item = &[ThingId]> {
        floor.areas.iter().map(|&area| self.contents(ThingId::new(self.home, area as usize)))
    }
}

#[inline]
fn floor_at(world: &Blueprint, at: Location) -> &Floor {
    world.atlas.layout(at.settlement).floor_at(at.spot)
}
