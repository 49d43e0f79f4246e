//! The flattened world, and what a name means in each instance of a prefab: the nearest scope that has it decides.

use loci_lod::anchors::tile_of_anchor;
use loci_lod::design::Declaration;
use loci_lod::directory::{Directory, Listing};
use loci_lod::layout::{Grids, Ground};
use loci_lod::tile_map::{Extent, TileMap};
use loci_rules::Dice;
use loci_rules::spelling::suggest;

use super::declarations::DeclarationNotes;
use super::entities::Entities;
use super::paths::PathSpec;
use crate::kinds::personas::Personas;
use crate::parse::{Node, Report, Value};
use crate::tiled::slug;

/// One instance of a prefab, or the world itself.
#[derive(Clone, Copy, Debug)]
pub struct Scope {
    pub template: usize,
    pub base: u32,
    pub outer: Option<u32>,
    /// For one of a `count`: which, and of how many.
    pub siblings: Option<(u32, u32)>,
}

impl Scope {
    pub fn outermost() -> Self {
        Self { template: 0, base: 0, outer: None, siblings: None }
    }
}

/// A file's entities while they are being gathered.
#[derive(Debug, Default)]
pub struct Block {
    pub listing: Listing,
    pub entities: Entities,
    pub scopes: Vec<Scope>,
}

impl Block {
    pub fn terrain<'a>(&'a self, notes: &'a [DeclarationNotes], grids: &'a Grids) -> Terrain<'a> {
        Terrain { entities: &self.entities, notes, grids }
    }
}

/// A finished block. Its listing has the same position in the directory.
#[derive(Debug, Default)]
pub struct Template {
    pub entities: Entities,
    pub scopes: Vec<Scope>,
    pub paths: Vec<PathSpec>,
}

impl Template {
    /// Appends an instance for each of `dice` to a block, as part of that block's own scope.
    pub fn add_to(&self, block: &mut Block, dice: Vec<Dice>, count: Option<u32>) {
        let (first, size, instances) = (block.entities.len() as u32, self.entities.len() as u32, dice.len() as u32);
        block.entities.add_instances(&self.entities, dice, block.scopes.len() as u32, self.scopes.len() as u32);
        for nth in 0..instances {
            let (base, first_scope) = (first + nth * size, block.scopes.len() as u32);
            block.scopes.extend(self.scopes.iter().map(|scope| match scope.outer {
                None => Scope { base, outer: Some(0), siblings: count.map(|count| (nth, count)), ..*scope },
                Some(outer) => Scope { base: base + scope.base, outer: Some(first_scope + outer), ..*scope },
            }));
        }
    }
}

#[derive(Debug, Default)]
pub struct FlatWorld {
    /// The last is the world's own.
    pub templates: Vec<Template>,
    pub directory: Directory,
    pub declarations: Vec<Declaration>,
    pub notes: Vec<DeclarationNotes>,
    pub personas: Personas,
    pub grids: Grids,
    /// The `when` of each path that has one.
    pub tolls: Vec<Node>,
}

impl FlatWorld {
    pub fn world(&self) -> &Template {
        &self.templates[self.directory.root()]
    }

    pub fn terrain(&self) -> Terrain<'_> {
        Terrain { entities: &self.world().entities, notes: &self.notes, grids: &self.grids }
    }

    /// A scope and those around it, nearest first.
    pub fn outward(&self, scope: u32) -> impl Iterator<Item = &Scope> {
        let scopes = &self.world().scopes;
        std::iter::successors(scopes.get(scope as usize), |scope| scopes.get(scope.outer? as usize))
    }

    /// The one thing that a name in a rule stands for.
    pub fn named(&self, scope: u32, name: &str) -> Option<u32> {
        self.outward(scope)
            .find_map(|scope| self.directory.find(&self.directory.listings[scope.template], scope.base, name))
    }

    /// All that a name or a list of names stands for in a ref or a path.
    /// `self` is the instance, and `next` and `previous` are its neighbours in a ring.
    pub fn resolve(&self, scope: u32, names: &Node, report: &Report) -> Vec<u32> {
        let mut found = Vec::new();
        for (node, name) in report.texts(names.items()) {
            let (before, (head, rest)) =
                (found.len(), name.split_once('/').map_or((name, None), |(head, rest)| (head, Some(rest))));
            let mut is_empty_group = false;
            for scope in self.outward(scope) {
                let listing = &self.directory.listings[scope.template];
                self.directory.find_all(listing, scope.base, name, &mut found);
                is_empty_group = listing.groups.get(head).is_some_and(|group| group.is_empty());
                match (self.instance_called(head, scope).filter(|_| found.len() == before), rest) {
                    (Some(base), Some(rest)) => self.directory.find_all(listing, base, rest, &mut found),
                    (instance, _) => found.extend(instance),
                }
                if found.len() > before || is_empty_group {
                    break;
                }
            }
            if found.len() == before && !is_empty_group && !report.has_error_at(node.span) {
                let valid = self.outward(scope).flat_map(|scope| {
                    let listing = &self.directory.listings[scope.template];
                    match self.instance_called(head, scope).and(rest) {
                        Some(rest) => self
                            .directory
                            .names_like(listing, rest, true)
                            .iter()
                            .map(|tail| format!("{head}/{tail}"))
                            .collect(),
                        None => self.directory.names_like(listing, name, true),
                    }
                });
                report.error(node.span, format!("unknown area or thing `{name}`"), suggest(name, valid));
            }
        }
        found
    }

    fn instance_called(&self, word: &str, scope: &Scope) -> Option<u32> {
        let size = self.templates[scope.template].entities.len() as u32;
        let sibling = |ahead: fn(u32) -> u32| {
            scope.siblings.map(|(nth, count)| scope.base - nth * size + (nth + ahead(count)) % count * size)
        };
        match word {
            "self" => scope.outer.map(|_| scope.base),
            "next" => sibling(|_| 1),
            "previous" => sibling(|count| count - 1),
            _ => None,
        }
    }
}

/// Answers questions about the ground under a run of entities.
#[derive(Clone, Copy)]
pub struct Terrain<'a> {
    entities: &'a Entities,
    notes: &'a [DeclarationNotes],
    grids: &'a Grids,
}

impl<'a> Terrain<'a> {
    #[inline]
    pub fn notes(&self, entity: u32) -> &'a DeclarationNotes {
        &self.notes[self.entities.get(entity).declaration as usize]
    }

    /// The area whose map an area is drawn on, which may be itself.
    pub fn map_owner(&self, mut area: u32) -> u32 {
        while let (Some(Ground::Rect(_) | Ground::Shape(_)), Some(parent)) =
            (self.notes(area).ground, self.entities.get(area).parent)
        {
            area = parent;
        }
        area
    }

    /// The map that an area is on, and the part of it that is the area's.
    pub fn map_of(&self, area: u32) -> Option<(&'a TileMap, Extent<'a>)> {
        let Some(Ground::Map(map)) = self.notes(self.map_owner(area)).ground else { return None };
        let map = &self.grids.maps[map];
        Some((map, self.grids.extent(self.notes(area).ground?).unwrap_or(Extent::Rect(map.bounds()))))
    }

    /// The tiles of an area that an `at` stands for: each with a mark, or the one at `[x, y]`.
    pub fn tiles(&self, area: u32, at: &Node, report: &Report) -> Vec<[u32; 2]> {
        let fault = |message: String, help| {
            report.error(at.span, message, help);
            Vec::new()
        };
        let Some((map, bounds)) = self.map_of(area) else {
            return fault(
                "`at` needs an area with a map, and this is not in one".into(),
                Some("leave `at` out".into()),
            );
        };
        if !map.anchors.is_empty() {
            let names = || map.anchors.iter().map(|anchor| anchor.name.as_str());
            return at
                .items()
                .iter()
                .filter_map(|name| report.known(name, "anchor", names()))
                .map(tile_of_anchor)
                .collect();
        }
        let marked =
            |tiles: &Vec<[u32; 2]>| tiles.iter().copied().filter(|&tile| bounds.contains(tile)).collect::<Vec<_>>();
        let mark = match (&at.value, at.coordinates().as_deref()) {
            (Value::List(_), Some(&[x, y])) if map.is_floor([x, y]) && bounds.contains([x, y]) => return vec![[x, y]],
            (Value::List(_), Some(&[x, y])) => {
                return fault(
                    format!("[{x}, {y}] is not a floor tile of this area"),
                    Some("x and y count from 0".into()),
                );
            }
            (Value::Integer(digit), _) => digit.to_string(),
            (Value::Text(mark), _) => mark.clone(),
            _ => return fault("expected a mark such as \"a\", or [x, y]".into(), None),
        };
        // A Tiled map's marks may be written as they are there. Those of one character tell capitals apart.
        let is_word = mark.chars().count() > 1;
        let tiles = map
            .marks
            .get(&mark)
            .or_else(|| map.marks.get(&slug(&mark)).filter(|_| is_word))
            .map(marked)
            .unwrap_or_default();
        if tiles.is_empty() {
            let marks: Vec<String> = map
                .marks
                .iter()
                .filter(|(_, tiles)| !marked(tiles).is_empty())
                .map(|(mark, _)| mark.to_string())
                .collect();
            let help =
                if marks.is_empty() { "it has no marks".into() } else { format!("its marks are: {}", marks.join(" ")) };
            return fault(format!("this area has no mark `{mark}`"), Some(help));
        }
        tiles
    }
}
