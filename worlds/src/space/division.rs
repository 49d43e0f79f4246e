//! Which settlement each area and thing of the flattened world is in, and what its number is there.

use std::collections::HashMap;
use std::sync::Arc;

use loci_lod::directory::{Address, Register};
use loci_lod::layout::{Ground, Position};
use loci_rules::{Duration, NATIVES_MAX, SETTLEMENTS_MAX, SettlementId, ThingId};
use petgraph::unionfind::UnionFind;

use super::paths::{Link, PathEnd};
use super::scopes::FlatWorld;
use crate::parse::Report;

/// Keeps one settlement's spots within 32 bits, and its tables within memory.
const SPOTS_MAX: usize = 1 << 26;

/// Each member's set, and how many sets there are. They are numbered in the order of their lowest members, so that no
/// id depends on which member the union-find has made a set's root.
pub fn number_sets(sets: UnionFind<u32>) -> (Vec<u32>, usize) {
    let mut labels = sets.into_labeling();
    let (mut numbers, mut count) = (vec![u32::MAX; labels.len()], 0);
    for label in &mut labels {
        let number = &mut numbers[*label as usize];
        if *number == u32::MAX {
            (*number, count) = (count, count + 1);
        }
        *label = *number;
    }
    (labels, count as usize)
}

pub struct Division {
    /// The settlement of each entity, and its number there.
    homes: Vec<u32>,
    locals: Vec<u32>,
    /// Each settlement's entities: its areas, parents first, and then its things.
    members: Vec<u32>,
    /// Where each settlement's members start, and where the last one's end.
    starts: Vec<u32>,
    /// The areas without tiles that only gather the areas in them.
    pub is_group: Vec<bool>,
}

impl Division {
    pub fn new(flat: &FlatWorld, links: &[Link], min_crossing: Duration, report: &Report) -> Option<Self> {
        let (entities, terrain) = (&flat.world().entities, flat.terrain());
        let (mut sets, mut is_group, mut areas) =
            (UnionFind::new(entities.len()), vec![false; entities.len()], Vec::<[u32; 3]>::new());
        for (offset, entity) in (0..).zip(entities.iter()) {
            let ground = flat.notes[entity.declaration as usize].ground;
            if let (None | Some(Ground::Rect(_) | Ground::Shape(_)), Some(parent)) = (ground, entity.parent) {
                sets.union(offset, parent);
            }
            if let Some(ground) = ground {
                let above = std::iter::successors(entity.parent, |&above| entities.get(above).parent);
                // An area mostly comes just after its parent, or after a sibling.
                let depth = match (areas.last(), entity.parent) {
                    (Some(&[depth, last_parent, _]), Some(parent)) if parent == last_parent => depth,
                    (Some(&[depth, _, last]), Some(parent)) if parent == last => depth + 1,
                    _ => above.count() as u32,
                };
                // Only those at depth 0 have no parent.
                areas.push([depth, entity.parent.unwrap_or(u32::MAX), offset]);
                is_group[offset as usize] = ground == Ground::Point;
            }
        }
        for link in links {
            (is_group[link.from.area as usize], is_group[link.to.area as usize]) = (false, false);
            if link.takes < min_crossing {
                sets.union(link.from.area, link.to.area);
            }
        }
        areas.sort_by_key(|&[depth, parent, _]| u64::from(depth) << 32 | u64::from(parent));
        gather(&areas, &mut sets, &mut is_group);
        let (homes, settlements) = number_sets(sets);
        let (mut locals, mut sizes) = (vec![u32::MAX; entities.len()], vec![0; settlements]);
        let mut spots = vec![0; settlements];
        let mut enter = |entity: u32, tiles: usize, locals: &mut [u32]| {
            let home = homes[entity as usize] as usize;
            spots[home] += tiles;
            if home >= SETTLEMENTS_MAX || sizes[home] as usize == NATIVES_MAX || spots[home] > SPOTS_MAX {
                let message = format!(
                    "the limits are {SETTLEMENTS_MAX} settlements, each of {NATIVES_MAX} things and {SPOTS_MAX} tiles"
                );
                report.error(terrain.notes(entity).span, message, None);
                return None;
            }
            locals[entity as usize] = sizes[home];
            sizes[home] += 1;
            Some(())
        };
        for [.., area] in areas {
            let map = if let Some(Ground::Map(map)) = terrain.notes(area).ground { Some(map) } else { None };
            enter(area, map.map_or(0, |map| flat.grids.maps[map].floor.len()), &mut locals)?;
        }
        for entity in 0..entities.len() {
            if locals[entity] == u32::MAX {
                enter(entity as u32, 0, &mut locals)?;
            }
        }
        let mut starts = vec![0];
        sizes.iter().for_each(|size| starts.push(starts[starts.len() - 1] + size));
        let mut members = vec![0; entities.len()];
        for (entity, (&home, &local)) in (0..).zip(homes.iter().zip(&locals)) {
            members[(starts[home as usize] + local) as usize] = entity;
        }
        Some(Self { homes, locals, members, starts, is_group })
    }

    pub fn settlements(&self) -> usize {
        self.starts.len() - 1
    }

    pub fn members(&self, home: SettlementId) -> &[u32] {
        &self.members[self.starts[home.index()] as usize..self.starts[home.index() + 1] as usize]
    }

    pub fn id(&self, entity: u32) -> ThingId {
        ThingId::new(self.home(entity), self.locals[entity as usize] as usize)
    }

    pub fn home(&self, entity: u32) -> SettlementId {
        SettlementId(self.homes[entity as usize])
    }

    pub fn position(&self, PathEnd { area, tile }: PathEnd) -> Position {
        Position { area: self.locals[area as usize], tile }
    }

    /// Where each settlement stands in the declared order.
    pub fn addresses(&self, flat: &FlatWorld) -> impl Iterator<Item = Address> {
        let (entities, mut shared) = (&flat.world().entities, HashMap::<_, Arc<Register>>::new());
        let mut previous: Option<(u32, Arc<Register>)> = None;
        (0..self.settlements()).map(SettlementId::at).map(move |home| {
            let members = self.members(home);
            let instance = entities.instance_with(members[0]).filter(|instance| {
                members.iter().all(|member| (member.wrapping_sub(instance.base) as usize) < instance.entities.len())
            });
            let Some(instance) = instance else {
                let dice = members.iter().map(|&member| entities.get(member).dice).collect();
                return Address { instance: None, register: Arc::new(Register::new(members.to_vec(), dice)) };
            };
            let offsets = || members.iter().map(|member| member - instance.base);
            let is_like = |(first, register): &(u32, Arc<Register>)| {
                *first == instance.first && offsets().eq(register.offsets().iter().copied())
            };
            let register = previous.take().filter(is_like).map(|(_, register)| register).unwrap_or_else(|| {
                let dice = offsets().map(|offset| instance.entities[offset as usize].dice).collect();
                let new = || Arc::new(Register::new(offsets().collect(), dice));
                shared.entry((instance.first, offsets().collect::<Vec<_>>())).or_insert_with(new).clone()
            });
            previous = Some((instance.first, register.clone()));
            Address { instance: Some((instance.base, instance.dice)), register }
        })
    }
}

/// Joins each area that could be a group to its children, if they are all in one settlement. Any other is no group.
/// `areas` has the depth, parent and offset of each, sorted.
fn gather(areas: &[[u32; 3]], sets: &mut UnionFind<u32>, is_group: &mut [bool]) {
    let mut has_children = vec![false; is_group.len()];
    for children in areas.chunk_by(|a, b| a[1] == b[1]).rev() {
        let [(1..), parent, eldest] = children[0] else { continue };
        let first = sets.find_mut(eldest);
        has_children[parent as usize] = true;
        is_group[parent as usize] &= children.iter().all(|&[.., child]| sets.find_mut(child) == first);
        if is_group[parent as usize] {
            sets.union(parent, first);
        }
    }
    is_group.iter_mut().zip(has_children).for_each(|(is_group, has_children)| *is_group &= has_children);
}
