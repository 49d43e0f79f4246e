//! Areas, things and instances of prefabs, flattened into one run in which each instance is a block.

use std::collections::HashSet;

use loci_lod::directory::{Entry as Listed, Listing};
use loci_lod::layout::Ground;
use loci_rules::Dice;
use loci_rules::facts::NESTING_MAX;
use loci_rules::spelling::suggest;
use loci_rules::syntax::is_name;

use crate::declarations::Declarer;
use crate::document::{Document, is_extension, overlay};
use crate::entities::Entity;
use crate::fields::{Fields, NAME_BYTES_MAX};
use crate::format::places::{AREA, LISTED_MAX, PREFAB, THING};
use crate::kinds::own_kind_name;
use crate::node::{Entry, Node, Value};
use crate::paths::PathSpec;
use crate::problem::{Report, Span};
use crate::scopes::{Block, Flat, Scope, Template};
use crate::tiled::{Drawn, Importer};

const ENTITIES_MAX: u64 = 200_000_000;
const TEMPLATES_MAX: usize = 100_000;
const PREFAB_DEPTH_MAX: usize = 16;
pub const AREA_DEPTH_MAX: usize = 256;

/// `None` past a limit, or if a Tiled map cannot be read.
pub fn flatten(document: &Document, mut declarer: Declarer, importer: &mut Importer, report: &Report) -> Option<Flat> {
    let drawn = importer.draw(&document.root, None, &mut declarer.grids)?;
    let mut builder =
        Builder { document, report, declarer, importer, flat: Flat::default(), open: Vec::new(), listed: 0 };
    builder.template("", &document.root, None, &drawn)?;
    let Builder { declarer: Declarer { declarations, particulars, personas, grids, .. }, flat, .. } = builder;
    Some(Flat { declarations, particulars, personas, grids, ..flat })
}

/// A prefab's file with each `"$name"` replaced by the parameter's default.
pub fn with_default_params(file: &Node) -> Node {
    let (mut file, defaults) =
        (file.clone(), file.get("prefab").and_then(|own| own.get("params")).unwrap_or(Node::EMPTY));
    substitute(&mut file, defaults, &Report::default());
    file
}

fn substitute(node: &mut Node, params: &Node, report: &Report) {
    match &mut node.value {
        Value::List(items) => items.iter_mut().for_each(|item| substitute(item, params, report)),
        Value::Table(entries) => {
            let open = entries.iter_mut().filter(|entry| entry.key != "host");
            open.for_each(|entry| substitute(&mut entry.node, params, report));
        }
        Value::Text(text) => {
            let Some(name) = text.strip_prefix('$').filter(|name| is_name(name)) else { return };
            match params.get(name) {
                Some(value) => *node = value.clone(),
                None => drop(report.find(
                    name,
                    node.span,
                    "parameter",
                    params.entries().iter().map(|entry| entry.key.as_str()),
                )),
            }
        }
        Value::Truth(_) | Value::Integer(_) | Value::Float(_) => {}
    }
}

struct Builder<'a, 'i> {
    document: &'a Document,
    report: &'a Report,
    declarer: Declarer<'a>,
    importer: &'a mut Importer<'i>,
    flat: Flat,
    /// The prefabs that are being built, outermost first.
    open: Vec<String>,
    /// How many areas and things the tables have named.
    listed: u64,
}

/// One table's instances within a block.
struct Batch<'a> {
    table: &'a Entry,
    offsets: Vec<u32>,
}

impl Builder<'_, '_> {
    /// Builds one file's block. `own` is the prefab's own area, which is the block's first entity.
    fn template(&mut self, name: &str, file: &Node, own: Option<u32>, drawn: &Drawn) -> Option<usize> {
        let mut block = Block { scopes: vec![Scope::outermost()], ..Block::default() };
        block.entities.extend(own.map(|declaration| Entity::new(declaration, 0)));
        let written = |sort| file.under(sort).iter().filter(|table| !is_extension(&table.node));
        // Counted first, so that too many are refused before any is made.
        for table in written("area").chain(written("thing")) {
            let count = table.node.get("count").and_then(Node::integer).and_then(|count| u64::try_from(count).ok());
            self.enlist(table, count.unwrap_or(1))?;
        }
        let areas: Vec<Batch> = written("area")
            .chain(&drawn.areas)
            .map(|table| self.add_areas(name, table, drawn.grounds.get(&table.key).copied(), &mut block))
            .collect::<Option<_>>()?;
        list_groups(drawn, &mut block.listing);
        areas.iter().for_each(|batch| self.place_areas(batch, &mut block, own.is_some()));
        self.break_circles(&areas, &mut block, AREA_DEPTH_MAX);
        areas.iter().for_each(|batch| self.check_rects(batch, &mut block));
        let things: Vec<Batch> = written("thing")
            .chain(&drawn.things)
            .map(|table| self.add_things(table, drawn.generic.contains(&table.key), &mut block, own.is_some()))
            .collect::<Option<_>>()?;
        list_groups(drawn, &mut block.listing);
        things.iter().for_each(|batch| self.place_things(batch, &mut block, own.is_some()));
        self.break_circles(&things, &mut block, NESTING_MAX);
        let paths = file
            .get("path")
            .map_or(&[][..], Node::items)
            .iter()
            .filter_map(|path| PathSpec::read(path, &mut self.flat.tolls, self.report));
        let (paths, index) = (paths.collect(), self.flat.templates.len());
        block.scopes[0].template = index;
        self.flat.directory.listings.push(block.listing);
        self.flat.templates.push(Template { entities: block.entities, scopes: block.scopes, paths });
        Some(index)
    }

    fn enlist(&mut self, table: &Entry, more: u64) -> Option<()> {
        self.listed = self.listed.saturating_add(more);
        if table.key.len() > NAME_BYTES_MAX {
            self.report.check_name(&table.key, table.key_span, true);
        } else if self.listed > LISTED_MAX {
            let message = format!("a world's tables may name at most {LISTED_MAX} areas and things");
            let help = "put them in a prefab: what is inside one counts once, however many instances it has";
            self.report.error(
                table.node.get("count").map_or(table.key_span, |count| count.span),
                message,
                Some(help.into()),
            );
        } else if !self.report.is_full() {
            return Some(());
        }
        None
    }

    /// Reports a block that would grow past the limit.
    fn has_room(&self, block: &Block, more: u64, span: Span) -> Option<()> {
        if block.entities.len() as u64 + more > ENTITIES_MAX || self.flat.templates.len() > TEMPLATES_MAX {
            let message = format!(
                "a world may have at most {ENTITIES_MAX} areas and things, and {TEMPLATES_MAX} uses of a prefab"
            );
            self.report.error(span, message, None);
            return None;
        }
        Some(())
    }

    /// Lists the names of one table's instances, each of which takes `size` entities.
    fn list(
        &self,
        table: &Entry,
        names: Vec<String>,
        inner: Option<usize>,
        size: usize,
        block: &mut Block,
    ) -> Vec<u32> {
        self.report.check_name(&table.key, table.key_span, true);
        let Listing { entries, groups } = &mut block.listing;
        let (first, mut taken) = (entries.len(), None);
        let is_group = names != [table.key.clone()];
        let offsets: Vec<u32> = (0..names.len()).map(|nth| (block.entities.len() + nth * size) as u32).collect();
        for (name, &offset) in names.into_iter().zip(&offsets) {
            if groups.insert(name.clone(), entries.len()..entries.len() + 1).is_some() {
                taken = Some(name.clone());
            }
            entries.push(Listed { name, offset, inner });
        }
        if is_group && groups.insert(table.key.clone(), first..entries.len()).is_some() {
            taken = Some(table.key.clone());
        }
        if let Some(name) = taken {
            self.report.error(
                table.key_span,
                format!("`{name}` is defined twice"),
                Some("areas and things share their names".into()),
            );
        }
        offsets
    }

    fn add_areas<'n>(
        &mut self,
        file: &str,
        table: &'n Entry,
        drawn: Option<Ground>,
        block: &mut Block,
    ) -> Option<Batch<'n>> {
        let fields = Fields::new(&table.node, &AREA, self.report);
        let count = fields.whole("count");
        let inner = match fields.get("prefab") {
            Some(prefab) => self.instantiate(prefab, table)?,
            None => None,
        };
        let size = inner.map_or(1, |inner| self.flat.templates[inner].entities.len());
        self.has_room(
            block,
            count.unwrap_or(1) * size as u64,
            fields.get("count").map_or(table.key_span, |count| count.span),
        )?;
        let (first, offsets) =
            (block.listing.entries.len(), self.list(table, numbered(&table.key, count), inner, size, block));
        let own = inner
            .is_none()
            .then(|| self.declarer.area(fields, table.key_span, &own_kind_name(file, &table.key), drawn));
        let dice = block.listing.entries[first..].iter().map(|listed| Dice::named(&listed.name));
        if let Some(own) = own {
            block.entities.extend((0..).zip(dice).map(|(nth, dice)| Entity { dice, ..Entity::new(own, nth) }));
        } else if let Some(inner) = inner {
            let dice = dice.collect();
            self.flat.templates[inner].add_to(block, dice, count.map(|count| count as u32));
        }
        Some(Batch { table, offsets })
    }

    /// Builds a prefab as one table uses it. The inner `None` is a mistake that checking can go on from.
    fn instantiate(&mut self, prefab: &Node, table: &Entry) -> Option<Option<usize>> {
        let report = self.report;
        let Some(name) = report.text(prefab).and(self.document.file_named_by(prefab)) else { return Some(None) };
        let Some(source) = self.document.prefabs.get(&name) else {
            report.error(
                prefab.span,
                format!("{name} is not a prefab"),
                Some("a prefab's file has a `[prefab]` table".into()),
            );
            return Some(None);
        };
        if self.open.contains(&name) || self.open.len() == PREFAB_DEPTH_MAX {
            report.error(
                prefab.span,
                format!("{name} contains itself, or prefabs nest over {PREFAB_DEPTH_MAX} deep"),
                None,
            );
            return Some(None);
        }
        if let Some(rect) = table.node.get("rect") {
            report.error(
                rect.span,
                "an instance of a prefab cannot be a `rect`",
                Some("join it to the map with a `[[path]]`".into()),
            );
        }
        let mut file = source.clone();
        let mut params = file.get_mut("prefab")?.remove("params").map_or(Node::EMPTY.clone(), |params| params.node);
        for given in table.node.under("params") {
            if params.get(&given.key).is_none() {
                let help = suggest(&given.key, params.entries().iter().map(|entry| &entry.key));
                report.error(given.key_span, format!("{name} has no parameter `{}`", given.key), help);
            }
            params.put(given.clone());
        }
        substitute(&mut file, &params, report);
        let mut own = file.remove("prefab")?.node;
        let mut given = table.node.clone();
        table
            .node
            .entries()
            .iter()
            .filter(|entry| PREFAB.key(&entry.key).is_none())
            .for_each(|entry| drop(given.remove(&entry.key)));
        overlay(&mut own, given, false);
        let drawn = self.importer.draw(&file, Some(&own), &mut self.declarer.grids)?;
        let own = self.declarer.area(
            Fields::new(&own, &PREFAB, report),
            table.key_span,
            &own_kind_name(&name, "prefab"),
            drawn.own,
        );
        self.open.push(name.clone());
        let template = self.template(&name, &file, Some(own), &drawn);
        self.open.pop();
        template.map(Some)
    }

    /// All that a table's `in` stands for. Inside a prefab it may be left out, and then means the prefab's own area.
    fn holders(&self, table: &Entry, block: &Block, in_prefab: bool, report: &Report) -> Vec<u32> {
        let Some(names) = table.node.get("in") else { return if in_prefab { vec![0] } else { Vec::new() } };
        let (directory, mut found) = (&self.flat.directory, Vec::new());
        for (node, name) in names.items().iter().filter_map(|node| Some((node, report.text(node)?))) {
            let before = found.len();
            if name == "self" && in_prefab {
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

    fn place_areas(&self, batch: &Batch, block: &mut Block, in_prefab: bool) {
        let parents = self.holders(batch.table, block, in_prefab, self.report);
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
        self.declarer.particulars[block.entities.get(offset).declaration as usize].ground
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

    fn check_rects(&self, batch: &Batch, block: &mut Block) {
        let Some(node) = batch.table.node.get("rect") else { return };
        let survey = block.survey(&self.declarer.particulars, &self.declarer.grids);
        for &offset in &batch.offsets {
            let Some(Ground::Rect(rect)) = self.ground(block, offset) else { continue };
            let fault = match block.entities.get(offset).parent.and_then(|parent| survey.map_of(parent)) {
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

    /// `is_generic` says that the table's name is not the thing's own.
    fn add_things<'n>(
        &mut self,
        table: &'n Entry,
        is_generic: bool,
        block: &mut Block,
        in_prefab: bool,
    ) -> Option<Batch<'n>> {
        let report = self.report;
        let fields = Fields::new(&table.node, &THING, report);
        if !in_prefab {
            fields.require("in", table.key_span);
        }
        let declaration = self.declarer.thing(fields, table.key_span);
        let mut names = Vec::new();
        let mut seen = HashSet::new();
        for (node, name) in fields.list("names").iter().filter_map(|node| Some((node, report.text(node)?))) {
            report.check_name(name, node.span, true);
            if seen.insert(name) {
                names.push(name.to_owned())
            } else {
                report.error(node.span, format!("`{name}` is listed twice"), None)
            }
        }
        let count = fields.whole("count").or(fields.get("names").map(|_| names.len() as u64));
        let per_place = fields.whole("per_place");
        if let Some(both) = fields.get("per_place").and(fields.get("count")) {
            report.error(both.span, "a thing has `count` or `per_place`, not both", None);
        }
        let places = || self.holders(table, block, in_prefab, &Report::deaf()).len() as u64;
        let count = per_place.map(|each| each * places()).or(count);
        // A holder may be a thing that is not listed yet, so `in` is checked later. Only areas have marks.
        let marks = || match (&self.holders(table, block, in_prefab, &Report::deaf())[..], fields.get("at")) {
            (&[area], Some(at)) => {
                block.survey(&self.declarer.particulars, &self.declarer.grids).tiles(area, at, &Report::default()).len()
                    as u64
            }
            _ => 1,
        };
        let count = count.or_else(|| Some(marks()).filter(|&marks| marks > 1));
        self.enlist(table, count.filter(|_| fields.get("count").is_none()).unwrap_or(0))?;
        self.has_room(block, count.unwrap_or(1), table.key_span)?;
        if count.is_some() || is_generic {
            self.declarer.particulars[declaration as usize].named = names.len() as u32;
        }
        let mut all = numbered(&table.key, count);
        all.iter_mut().zip(names).for_each(|(numbered, name)| *numbered = name);
        let (first, offsets) = (block.listing.entries.len(), self.list(table, all, None, 1, block));
        let listed = (0..).zip(&block.listing.entries[first..]);
        block.entities.extend(
            listed.map(|(nth, listed)| Entity { dice: Dice::named(&listed.name), ..Entity::new(declaration, nth) }),
        );
        Some(Batch { table, offsets })
    }

    /// Deals the things out over their holders, and those in one area over its marks.
    fn place_things(&self, batch: &Batch, block: &mut Block, in_prefab: bool) {
        let holders = self.holders(batch.table, block, in_prefab, self.report);
        self.check_dealing(batch, &holders);
        for (turn, &holder) in holders.iter().enumerate() {
            let survey = block.survey(&self.declarer.particulars, &self.declarer.grids);
            let tiles = batch.table.node.get("at").map_or(Vec::new(), |at| survey.tiles(holder, at, self.report));
            let needs_tile = survey.map_of(holder).is_some() && batch.table.node.get("at").is_none();
            for (nth, &offset) in batch.offsets.iter().skip(turn).step_by(holders.len()).enumerate() {
                let entity = block.entities.own_mut(offset);
                (entity.parent, entity.tile) = (Some(holder), tiles.get(nth % tiles.len().max(1)).copied());
                if needs_tile && self.declarer.particulars[entity.declaration as usize].is_gate {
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

/// Lets one name stand for its numbered namesakes on a Tiled map, once they are listed.
fn list_groups(drawn: &Drawn, listing: &mut Listing) {
    for (name, ends) in &drawn.groups {
        if let [Some(first), Some(last)] = ends.each_ref().map(|end| listing.groups.get(end).cloned()) {
            listing.groups.entry(name.clone()).or_insert(first.start..last.end);
        }
    }
}

/// `NAME-1` to `NAME-n`, or with no count, the name itself.
fn numbered(name: &str, count: Option<u64>) -> Vec<String> {
    count.map_or(vec![name.into()], |count| (1..=count).map(|number| format!("{name}-{number}")).collect())
}
