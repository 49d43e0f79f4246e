//! Areas, things and instances of prefabs, flattened into one run in which each instance is a block.

use std::collections::HashSet;

use loci_lod::directory::{Entry as Listed, Listing};
use loci_lod::layout::Ground;
use loci_rules::spelling::suggest;
use loci_rules::{Dice, Duration};

use super::declarations::DeclarationReader;
use super::entities::Entity;
use super::paths::PathSpec;
use super::placement::{Batch, Placer};
use super::roads;
use super::scopes::{Block, FlatWorld, Scope, Template};
use crate::format::places::{AREA, LISTED_MAX, PREFAB, THING};
use crate::kinds::own_kind_name;
use crate::parse::{Entry, Fields, NAME_BYTES_MAX, Node, Report, Span};
use crate::source::document::{Document, is_extension, overlay};
use crate::source::params::substitute;
use crate::tiled::{Drawn, Importer};

const ENTITIES_MAX: u64 = 200_000_000;
const TEMPLATES_MAX: usize = 100_000;
const PREFAB_DEPTH_MAX: usize = 16;

/// `None` past a limit, or if a Tiled map cannot be read.
pub fn flatten(
    document: &Document,
    mut reader: DeclarationReader,
    importer: &mut Importer,
    min_crossing: Duration,
    report: &Report,
) -> Option<FlatWorld> {
    let drawn = importer.draw(&document.root, None, &mut reader.grids)?;
    let (flat, open, listed) = Default::default();
    let mut builder = Flattener { document, report, reader, importer, min_crossing, flat, open, listed };
    builder.template("", &document.root, None, &drawn)?;
    let Flattener { reader: DeclarationReader { declarations, notes, personas, grids, .. }, flat, .. } = builder;
    Some(FlatWorld { declarations, notes, personas, grids, ..flat })
}

struct Flattener<'a, 'i> {
    document: &'a Document,
    report: &'a Report,
    reader: DeclarationReader<'a>,
    importer: &'a mut Importer<'i>,
    min_crossing: Duration,
    flat: FlatWorld,
    /// The prefabs that are being built, outermost first.
    open: Vec<String>,
    /// How many areas and things the tables have named.
    listed: u64,
}

impl Flattener<'_, '_> {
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
        let roads = roads::areas(file, self.min_crossing, self.report);
        let mut areas: Vec<Batch> = written("area")
            .chain(&drawn.areas)
            .map(|table| self.add_areas(name, table, drawn.grounds.get(&table.key).copied(), &mut block))
            .collect::<Option<_>>()?;
        for road in &roads {
            areas.push(self.add_areas(name, road, None, &mut block)?);
            self.reader.declarations.last_mut()?.is_road = true;
        }
        list_groups(drawn, &mut block.listing);
        self.placer(own.is_some()).place_areas(&areas, &mut block);
        let things: Vec<Batch> = written("thing")
            .chain(&drawn.things)
            .map(|table| self.add_things(table, drawn.generic.contains(&table.key), &mut block, own.is_some()))
            .collect::<Option<_>>()?;
        list_groups(drawn, &mut block.listing);
        self.placer(own.is_some()).place_things(&things, &mut block);
        let read = |path| PathSpec::read(path, self.min_crossing, &mut self.flat.tolls, self.report);
        let paths = file.list("path").iter().filter_map(read);
        let (paths, index) = (paths.collect(), self.flat.templates.len());
        block.scopes[0].template = index;
        self.flat.directory.listings.push(block.listing);
        self.flat.templates.push(Template { entities: block.entities, scopes: block.scopes, paths });
        Some(index)
    }

    fn placer(&self, in_prefab: bool) -> Placer<'_> {
        let DeclarationReader { notes, grids, .. } = &self.reader;
        Placer { directory: &self.flat.directory, notes, grids, report: self.report, in_prefab }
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
        if let (Some(params), None) = (fields.get("params"), fields.get("prefab")) {
            self.report.error(params.span, "`params` are for a `prefab`, and this area has none", None);
        }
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
        let own =
            inner.is_none().then(|| self.reader.area(fields, table.key_span, &own_kind_name(file, &table.key), drawn));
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
        let drawn = self.importer.draw(&file, Some(&own), &mut self.reader.grids)?;
        let own = self.reader.area(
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
        let declaration = self.reader.thing(fields, table.key_span);
        let mut names = Vec::new();
        let mut seen = HashSet::new();
        for (node, name) in report.texts(fields.list("names")) {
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
        let placer = self.placer(in_prefab);
        let count = per_place.map(|each| each * placer.count_places(table, block)).or(count);
        let count = count.or_else(|| Some(placer.count_marks(table, block)).filter(|&marks| marks > 1));
        self.enlist(table, count.filter(|_| fields.get("count").is_none()).unwrap_or(0))?;
        self.has_room(block, count.unwrap_or(1), table.key_span)?;
        if count.is_some() || is_generic {
            self.reader.notes[declaration as usize].named = names.len() as u32;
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
