//! Where a block's areas and things are put, by their tables' `in`, `at` and `rect`.

use loci_lod::directory::Directory;
use loci_lod::layout::{Grids, Ground};
use loci_rules::facts::NESTING_MAX;
use loci_rules::spelling::suggest;

use super::declarations::DeclarationNotes;
use super::scopes::Block;
use crate::format::places::AREA_DEPTH_MAX;
use crate::parse::{Entry, Report};

/// One table's instances within a block.
pub struct Batch<'a> {
    pub table: &'a Entry,
    pub offsets: Vec<u32>,
}

pub struct Placer<'a> {
    pub directory: &'a Directory,
    pub notes: &'a [DeclarationNotes],
    pub grids: &'a Grids,
    pub report: &'a Report,
    /// The block is a prefab's, and begins with that prefab's own area.
    pub in_prefab: bool,
}

impl Placer<'_> {
    pub fn place_areas(&self, batches: &[Batch], block: &mut Block) {
        batches.iter().for_each(|batch| self.deal_areas(batch, block));
        self.break_circles(batches, block, AREA_DEPTH_MAX);
        batches.iter().for_each(|batch| self.check_rects(batch, block));
    }

    pub fn place_things(&self, batches: &[Batch], block: &mut Block) {
        batches.iter().for_each(|batch| self.deal_things(batch, block));
        self.break_circles(batches, block, NESTING_MAX);
    }

    /// How many places a table's `in` stands for so far. A holder may be a thing that is not listed yet, so it reports nothing.
    pub fn count_places(&self, table: &Entry, block: &Block) -> u64 {
        self.holders(table, block, &Report::muted()).len() as u64
    }

    /// How many tiles a table's `at` stands for in its one area, or else 1. It reports nothing either.
    pub fn count_marks(&self, table: &Entry, block: &Block) -> u64 {
        match (&self.holders(table, block, &Report::muted())[..], table.node.get("at")) {
            (&[area], Some(at)) => {
                block.terrain(self.notes, self.grids).tiles(area, at, &Report::default()).len() as u64
            }
            _ => 1,
        }
    }

    /// All that a table's `in` stands for. Inside a prefab it may be left out, and then means the prefab's own area.
    fn holders(&self, table: &Entry, block: &Block, report: &Report) -> Vec<u32> {
        let Some(names) = table.node.get("in") else { return if self.in_prefab { vec![0] } else { Vec::new() } };
        let (directory, mut found) = (self.directory, Vec::new());
        for (node, name) in report.texts(names.items()) {
            let before = found.len();
            if name == "self" && self.in_prefab {
                found.push(0)
            } else {
                directory.find_all(&block.listing, 0, name, &mut found)
            }
            if found.len() == before && !block.listing.groups.contains_key(name) && !report.is_full() {
                report.error(
                    node.span,
                    format!("unknown area or thing `{name}`"),
                    suggest(name, directory.names_like(&block.listing, name, true)),
                );
            }
        }
        found
    }

    fn deal_areas(&self, batch: &Batch, block: &mut Block) {
        let parents = self.holders(batch.table, block, self.report);
        self.check_dealing(batch, &parents);
        for (&offset, &parent) in batch.offsets.iter().zip(parents.iter().cycle()) {
            if self.ground(block, parent).is_some() {
                block.entities.own_mut(offset).parent = Some(parent);
            } else if let Some(node) = batch.table.node.get("in") {
                self.report.error(node.span, "an area can only be in an area", None);
            }
        }
    }

    fn check_dealing(&self, batch: &Batch, holders: &[u32]) {
        let is_counted = ["count", "names", "per_place"].iter().any(|key| batch.table.node.get(key).is_some());
        match batch
            .table
            .node
            .get("in")
            .filter(|node| !node.items().iter().any(|name| self.report.has_error_at(name.span)))
        {
            Some(node) if holders.len() > 1 && !is_counted => {
                let help = format!("name one of them, or add `count = {}` for one in each", holders.len());
                self.report.error(node.span, format!("this stands for {} places", holders.len()), Some(help));
            }
            Some(node) if holders.is_empty() && !batch.offsets.is_empty() => {
                self.report.error(node.span, "this stands for no place", None)
            }
            _ => {}
        }
    }

    /// An area's ground. `None` for a thing.
    fn ground(&self, block: &Block, offset: u32) -> Option<Ground> {
        self.notes[block.entities.get(offset).declaration as usize].ground
    }

    fn break_circles(&self, batches: &[Batch], block: &mut Block, limit: usize) {
        for (batch, &offset) in batches.iter().flat_map(|batch| batch.offsets.iter().map(move |offset| (batch, offset)))
        {
            let is_area = |offset: &u32| self.ground(block, *offset).is_some();
            let chain = std::iter::successors(Some(offset), |&offset| block.entities.get(offset).parent);
            if chain.take_while(|above| is_area(above) == is_area(&offset)).nth(limit).is_some() {
                let span = batch.table.node.get("in").map_or(batch.table.key_span, |node| node.span);
                self.report.error(
                    span,
                    format!("`{}` is inside itself, or nested over {limit} deep", batch.table.key),
                    None,
                );
                block.entities.own_mut(offset).parent = None;
            }
        }
    }

    fn check_rects(&self, batch: &Batch, block: &Block) {
        let Some(node) = batch.table.node.get("rect") else { return };
        let terrain = block.terrain(self.notes, self.grids);
        for &offset in &batch.offsets {
            let Some(Ground::Rect(rect)) = self.ground(block, offset) else { continue };
            let fault = match block.entities.get(offset).parent.and_then(|parent| terrain.map_of(parent)) {
                None if batch.table.node.get("in").is_some_and(|name| self.report.has_error_at(name.span)) => continue,
                None => "a `rect` needs an area around it that has a `map` or a `rect`".into(),
                Some((map, _)) if !map.anchors.is_empty() => "a `rect` cannot lie in an area with `anchors`".into(),
                Some((_, extent)) if !extent.bounds().encloses(rect) => {
                    let bounds = extent.bounds();
                    format!(
                        "this does not lie within the area around it, [{}, {}, {}, {}]",
                        bounds.x, bounds.y, bounds.width, bounds.height
                    )
                }
                Some((map, _)) if !rect.tiles().any(|tile| map.is_floor(tile)) => "this has no floor in it".into(),
                Some((map, extent)) if rect.tiles().any(|tile| map.is_floor(tile) && !extent.contains(tile)) => {
                    "this does not lie within the area around it".into()
                }
                Some(_) => continue,
            };
            self.report.error(node.span, fault, None);
        }
    }

    /// The scope of the instance that a table's `scope` names.
    fn stated_scope(&self, table: &Entry, block: &Block) -> Option<u32> {
        let node = table.node.get("scope")?;
        let name = self.report.text(node)?;
        let named =
            self.directory.find(&block.listing, 0, name).map(|offset| (offset, block.entities.get(offset).scope));
        let instance = named.filter(|&(offset, scope)| scope > 0 && block.scopes[scope as usize].base == offset);
        if instance.is_none() {
            let help =
                suggest(name, self.directory.names_like(&block.listing, name, false)).filter(|_| named.is_none());
            self.report.error(node.span, format!("`{name}` is not an instance of a prefab"), help);
        }
        instance.map(|(_, scope)| scope)
    }

    /// Deals the things out over their holders, and those in one area over its marks.
    fn deal_things(&self, batch: &Batch, block: &mut Block) {
        let holders = self.holders(batch.table, block, self.report);
        self.check_dealing(batch, &holders);
        let scope = self.stated_scope(batch.table, block).unwrap_or(0);
        for (turn, &holder) in holders.iter().enumerate() {
            let terrain = block.terrain(self.notes, self.grids);
            let tiles = batch.table.node.get("at").map_or(Vec::new(), |at| terrain.tiles(holder, at, self.report));
            let needs_tile = terrain.map_of(holder).is_some() && batch.table.node.get("at").is_none();
            for (nth, &offset) in batch.offsets.iter().skip(turn).step_by(holders.len()).enumerate() {
                let entity = block.entities.own_mut(offset);
                (entity.parent, entity.tile) = (Some(holder), tiles.get(nth % tiles.len().max(1)).copied());
                entity.scope = scope;
                if needs_tile && self.notes[entity.declaration as usize].is_gate {
                    self.report.error(
                        batch.table.key_span,
                        "a thing with `passable` needs `at`, to say which tile it bars",
                        None,
                    );
                }
            }
        }
    }
}
