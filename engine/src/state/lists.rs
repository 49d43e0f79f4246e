//! A sorted list for each thing. Most are empty or short, and each would cost more as a block of its own than its items
//! do. So the lists of things that are numbered together share one, a *rack*, until they outgrow it.

use std::ops::Range;

use loci_rules::{Lasting, SettlementId, ThingId};
use rustc_hash::FxHashMap;
use thin_vec::ThinVec;

const LISTS_IN_A_RACK: usize = 32;
const ITEMS_IN_A_RACK_MAX: usize = u8::MAX as usize;

#[derive(Clone, Debug)]
pub struct Lists<T> {
    first: ThingId,
    /// For the things that a settlement begins with.
    racks: Box<[Rack<T>]>,
    /// For all others, and for those whose rack is disused. None of them is empty.
    others: FxHashMap<ThingId, ThinVec<T>>,
}

#[derive(Clone, Debug)]
struct Rack<T> {
    /// Where each list starts, and the last one ends.
    bounds: [u8; LISTS_IN_A_RACK + 1],
    items: Vec<T>,
}

impl<T> Rack<T> {
    /// Every list lies beyond the items, so reading needs no test for it.
    const DISUSED: Self = Self { bounds: [1; _], items: Vec::new() };

    #[inline(always)]
    fn is_in_use(&self) -> bool {
        self.bounds[0] == 0
    }

    #[inline(always)]
    fn range(&self, list: usize) -> Range<usize> {
        self.bounds[list] as usize..self.bounds[list + 1] as usize
    }

    #[inline]
    fn lengthen(&mut self, list: usize, by: u8) {
        self.bounds[list + 1..].iter_mut().for_each(|bound| *bound = bound.wrapping_add(by));
    }

    #[inline]
    fn take_out(&mut self, list: usize, positions: Range<usize>) {
        self.lengthen(list, (positions.len() as u8).wrapping_neg());
        self.items.drain(positions);
        let ample = self.items.len() / 8 + 2;
        if self.items.capacity() > self.items.len() + 2 * ample {
            self.items.refit(ample);
        }
    }
}

impl<T: Copy + Ord> Lists<T> {
    /// With racks for so many of a settlement's things.
    pub fn new(home: SettlementId, things: usize) -> Self {
        let rack = Rack { bounds: [0; _], items: Vec::new() };
        let racks = vec![rack; things.div_ceil(LISTS_IN_A_RACK)].into();
        Self { first: ThingId::new(home, 0), racks, others: FxHashMap::default() }
    }

    /// The ids of other settlements fall beyond the racks, on one side or the other.
    #[inline(always)]
    fn position(&self, thing: ThingId) -> (usize, usize) {
        let number = usize::try_from(thing.to_bits().wrapping_sub(self.first.to_bits())).unwrap_or(usize::MAX);
        (number / LISTS_IN_A_RACK, number % LISTS_IN_A_RACK)
    }

    #[inline(always)]
    pub fn get(&self, thing: ThingId) -> &[T] {
        let (rack, list) = self.position(thing);
        self.racks.get(rack).and_then(|rack| rack.items.get(rack.range(list))).unwrap_or_else(|| self.other(thing))
    }

    #[inline(never)]
    fn other(&self, thing: ThingId) -> &[T] {
        self.others.get(&thing).map_or(&[], |list| list)
    }

    /// In no order that may matter.
    pub fn iter(&self) -> impl Iterator<Item = (ThingId, T)> {
        let filled = (0..self.racks.len()).filter(|&rack| !self.racks[rack].items.is_empty());
        let things = filled.flat_map(|rack| self.things_of(rack)).chain(self.others.keys().copied());
        things.flat_map(|thing| self.get(thing).iter().map(move |&it| (thing, it)))
    }

    /// The things with a list that were never on a rack, in no order that may matter.
    pub fn beyond_racks(&self) -> impl Iterator<Item = ThingId> {
        self.others.keys().copied().filter(|&thing| self.position(thing).0 >= self.racks.len())
    }

    /// How many of the settlement's things the racks were made for, which may be a few more than were asked for.
    pub fn racked(&self) -> usize {
        self.racks.len() * LISTS_IN_A_RACK
    }

    fn things_of(&self, rack: usize) -> impl Iterator<Item = ThingId> + use<T> {
        let home = self.first.home();
        (0..LISTS_IN_A_RACK).map(move |list| ThingId::new(home, rack * LISTS_IN_A_RACK + list))
    }

    /// False if it was there already.
    #[inline]
    pub fn insert(&mut self, thing: ThingId, item: T) -> bool {
        self.get(thing).binary_search(&item).map_err(|gap| self.insert_at(thing, gap, item)).is_err()
    }

    /// Even if its like is there already.
    #[inline]
    pub fn add(&mut self, thing: ThingId, item: T) {
        self.insert_at(thing, self.get(thing).partition_point(|&other| other < item), item);
    }

    #[inline]
    fn insert_at(&mut self, thing: ThingId, gap: usize, item: T) {
        let (rack, list) = self.position(thing);
        match self.racks.get_mut(rack).filter(|rack| rack.is_in_use() && rack.items.len() < ITEMS_IN_A_RACK_MAX) {
            Some(rack) => {
                rack.items.with_room().insert(rack.bounds[list] as usize + gap, item);
                rack.lengthen(list, 1);
            }
            None => self.unrack(thing).with_room().insert(gap, item),
        }
    }

    /// A thing's list as a block of its own. The others in its rack get theirs too.
    #[inline(never)]
    fn unrack(&mut self, thing: ThingId) -> &mut ThinVec<T> {
        let rack = self.position(thing).0;
        if let Some(full) = self.racks.get_mut(rack).filter(|rack| rack.is_in_use()) {
            let full = std::mem::replace(full, Rack::DISUSED);
            let lists = self.things_of(rack).enumerate().map(|(list, thing)| (thing, &full.items[full.range(list)]));
            self.others.extend(lists.filter(|(_, list)| !list.is_empty()).map(|(thing, list)| (thing, list.into())));
        }
        self.others.entry(thing).or_default()
    }

    /// Each rack grows once for all of them.
    pub fn insert_all(&mut self, items: &mut [(ThingId, T)]) {
        items.sort_unstable();
        let mut rest = &*items;
        while let Some(&(thing, _)) = rest.first() {
            let rack = self.position(thing).0;
            let together;
            (together, rest) = rest.split_at(rest.iter().take_while(|it| self.position(it.0).0 == rack).count());
            if let Some(rack) = self.racks.get_mut(rack).filter(|rack| rack.is_in_use())
                && (rack.items.len() / 8 + 1..=ITEMS_IN_A_RACK_MAX).contains(&together.len())
            {
                rack.items.reserve_exact(together.len());
            }
            together.iter().for_each(|&(thing, item)| _ = self.insert(thing, item));
        }
    }

    #[inline]
    pub fn remove(&mut self, thing: ThingId, item: T) {
        if let Ok(found) = self.get(thing).binary_search(&item) {
            self.take_out(thing, found..found + 1);
        }
    }

    pub fn clear(&mut self, thing: ThingId) {
        self.take_out(thing, 0..self.get(thing).len());
    }

    #[inline]
    pub fn retain(&mut self, thing: ThingId, keeps: impl Fn(T) -> bool) {
        let (rack, list) = self.position(thing);
        let items = match self.racks.get_mut(rack).filter(|rack| rack.is_in_use()) {
            Some(Rack { bounds, items }) => &mut items[bounds[list] as usize..bounds[list + 1] as usize],
            None => self.others.get_mut(&thing).map_or(&mut [][..], |list| list),
        };
        let (mut kept, all) = (0, items.len());
        for position in 0..all {
            if keeps(items[position]) {
                items[kept] = items[position];
                kept += 1;
            }
        }
        self.take_out(thing, kept..all);
    }

    #[inline]
    pub fn take_out(&mut self, thing: ThingId, positions: Range<usize>) {
        let (rack, list) = self.position(thing);
        if positions.is_empty() {
            return;
        }
        if let Some(rack) = self.racks.get_mut(rack).filter(|rack| rack.is_in_use()) {
            let start = rack.bounds[list] as usize;
            rack.take_out(list, start + positions.start..start + positions.end);
        } else if positions.len() == self.other(thing).len() {
            self.others.remove(&thing);
        } else if let Some(list) = self.others.get_mut(&thing) {
            list.drain(positions);
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use loci_rules::Dice;

    use super::*;

    #[test]
    fn each_list_is_its_own_on_a_rack_or_off() {
        let (mut lists, mut model) = (Lists::new(SettlementId(1), 40), BTreeSet::new());
        let things = [(0, 3), (1, 0), (1, 1), (1, 31), (1, 32), (1, 63), (1, 64), (2, 0)];
        let things = things.map(|(home, local)| ThingId::new(SettlementId(home), local));
        for turn in 0..5000 {
            let pick = |salt, options| Dice(turn).with(salt).below(options);
            let (thing, item) = (things[pick(0, 8) as usize], pick(1, 12));
            if turn == 2500 {
                let mut crowd: Vec<_> = (0..=ITEMS_IN_A_RACK_MAX as u64).map(|item| (things[2], item)).collect();
                lists.insert_all(&mut crowd);
                model.extend(crowd);
                assert!(!lists.racks[0].is_in_use() && lists.racks[1].is_in_use());
            }
            match pick(2, 16) {
                0 => {
                    lists.clear(thing);
                    model.retain(|&(other, _)| other != thing);
                }
                1 => {
                    lists.retain(thing, |it| it % 3 != item % 3);
                    model.retain(|&(other, it)| other != thing || it % 3 != item % 3);
                }
                2 => {
                    let mut several = things.map(|thing| (thing, item));
                    lists.insert_all(&mut several);
                    model.extend(several);
                }
                3..8 => {
                    lists.remove(thing, item);
                    model.remove(&(thing, item));
                }
                _ => assert_eq!(lists.insert(thing, item), model.insert((thing, item))),
            }
            let all = things.iter().flat_map(|&thing| lists.get(thing).iter().map(move |&item| (thing, item)));
            assert!(all.eq(model.iter().copied()));
            assert!(lists.iter().count() == model.len() && lists.iter().all(|it| model.contains(&it)));
        }
    }
}
