//! What an `area` or `thing` table says of each of its instances: kind, props, goods, goals and ground.

use std::collections::HashMap;

use loci_lod::design::Declaration;
use loci_lod::layout::{Grids, Ground};
use loci_lod::space::Space;
use loci_lod::tile_map::{Rect, TileMap};
use loci_rules::spelling::suggest;
use loci_rules::{KindId, PropId, Rulebook};

use super::anchors;
use super::points::Siting;
use crate::format::rules::START;
use crate::kinds::personas::Personas;
use crate::kinds::props;
use crate::kinds::{KindNotes, PLAIN_AREA};
use crate::parse::{Entry, Fields, Node, Report, Span};
use crate::texts::TextTable;

/// What the loader keeps about a declaration, beyond what the atlas does.
#[derive(Clone, Debug)]
pub struct DeclarationNotes {
    pub span: Span,
    /// For an area.
    pub ground: Option<Ground>,
    /// For an area that has an origin.
    pub siting: Option<Siting>,
    pub is_gate: bool,
    /// How many of its instances have names of their own.
    pub named: u32,
    /// False if its kind is wrong, so that no further mistake is blamed on that.
    pub has_kind: bool,
    /// Each ref, with the kind that it refers to and the names that it is dealt.
    pub refs: Vec<(PropId, KindId, Node)>,
}

pub struct DeclarationReader<'a> {
    rules: &'a Rulebook,
    kinds: &'a [KindNotes],
    texts: &'a mut TextTable,
    report: &'a Report,
    space: Space,
    pub declarations: Vec<Declaration>,
    pub notes: Vec<DeclarationNotes>,
    pub personas: Personas,
    pub grids: Grids,
    kind_ids: HashMap<&'a str, KindId>,
    map_ids: HashMap<String, usize>,
}

impl<'a> DeclarationReader<'a> {
    pub fn new(
        rules: &'a Rulebook,
        kinds: &'a [KindNotes],
        texts: &'a mut TextTable,
        space: Space,
        report: &'a Report,
    ) -> Self {
        let kind_ids =
            rules.kinds.iter().enumerate().map(|(index, kind)| (kind.name.as_str(), KindId::at(index))).collect();
        let (declarations, notes, personas, grids, map_ids) = Default::default();
        Self { rules, kinds, texts, report, space, declarations, notes, personas, grids, kind_ids, map_ids }
    }

    /// `own_kind` names the kind that the area has if it names none and has props.
    /// `drawn` is the ground that a Tiled map gives it.
    pub fn area(&mut self, fields: Fields, span: Span, own_kind: &str, drawn: Option<Ground>) -> u32 {
        let kind = match fields.get("kind") {
            Some(kind) => self.kind(kind),
            None => self.kind_ids.get(own_kind).or(self.kind_ids.get(PLAIN_AREA)).copied(),
        };
        if let Some(node) =
            fields.get("kind").filter(|_| kind.is_some_and(|kind| self.kinds[kind.index()].passable.is_some()))
        {
            let help = "put things of this kind on the tiles, or give the paths into the area a `when`";
            self.report.error(node.span, "this kind has `passable`, which only a thing can have", Some(help.into()));
        }
        let ground = self.ground(fields, drawn);
        let declaration = self.declare(fields, span, kind, Some(ground), fields.get("kind").is_none());
        self.notes[declaration as usize].siting = self.siting(fields, ground);
        declaration
    }

    fn siting(&self, fields: Fields, ground: Ground) -> Option<Siting> {
        match ground {
            Ground::Map(map) => {
                let tiled = self.grids.maps[map].lies_at.map(|[east, south]| self.space.from_tiles([east, 0.0, south]));
                Siting::read(fields, tiled, self.report)
            }
            Ground::Rect(_) | Ground::Shape(_) => {
                let (node, help) = (fields.get("origin").or(fields.get("spacing"))?, "give that map's area the origin");
                self.report.error(
                    node.span,
                    "this area is part of another's map, and lies with that",
                    Some(help.into()),
                );
                None
            }
            Ground::Point | Ground::Group => Siting::read(fields, None, self.report),
        }
    }

    pub fn thing(&mut self, fields: Fields, span: Span) -> u32 {
        let kind = fields.require("kind", span).and_then(|kind| self.kind(kind));
        self.declare(fields, span, kind, None, false)
    }

    fn kind(&self, node: &Node) -> Option<KindId> {
        let kind = node
            .text()
            .and_then(|name| self.kind_ids.get(name))
            .copied()
            .or_else(|| self.report.kind(node, self.rules))?;
        if self.rules.kind(kind).is_abstract {
            let help = format!("make a kind with `specialists = [\"{}\"]`", self.rules.kind(kind).name);
            self.report.error(node.span, "this is a specialist, and not a kind", Some(help));
            return None;
        }
        Some(kind)
    }

    /// `declares_props` says that the table's props have also made its kind.
    fn declare(
        &mut self,
        fields: Fields,
        span: Span,
        kind: Option<KindId>,
        ground: Option<Ground>,
        declares_props: bool,
    ) -> u32 {
        let (rules, report) = (self.rules, self.report);
        let has_kind = kind.is_some();
        let kind = kind.unwrap_or(self.kind_ids[PLAIN_AREA]);
        let kind_notes = &self.kinds[kind.index()];
        let mut declaration = Declaration { kind, host: fields.host(), ..Declaration::default() };
        let specs = || kind_notes.props.values().zip(&rules.kind(kind).props);
        let refs =
            specs().filter_map(|(draft, spec)| Some((spec.id, draft.refers_to?, draft.first_ref.clone()?))).collect();
        let mut notes =
            DeclarationNotes { span, ground, siting: None, is_gate: false, named: u32::MAX, has_kind, refs };
        for entry in fields.table("props").iter().filter(|entry| has_kind && !(declares_props && entry.node.is_table()))
        {
            self.own_prop(entry, &mut declaration, &mut notes);
        }
        for (good, amount, entry) in report.amounts(fields.table("goods"), rules) {
            let capacity = rules.kind(kind).capacity(good);
            if amount > capacity {
                report.error(
                    entry.node.span,
                    format!("`{}` holds at most {capacity} {}", rules.kind(kind).name, entry.key),
                    None,
                );
            }
            declaration.goods.push((good, amount));
        }
        if ground.is_none() {
            let mut persona = kind_notes.persona.clone();
            persona.add(fields, rules, report);
            declaration.persona = self.personas.id_for(rules.kind(kind), persona);
            notes.is_gate = kind_notes.can_bar() && declaration.persona.is_none();
        }
        self.declarations.push(declaration);
        self.notes.push(notes);
        self.declarations.len() as u32 - 1
    }

    fn own_prop(&mut self, entry: &Entry, declaration: &mut Declaration, notes: &mut DeclarationNotes) {
        let (kind, report, node) = (self.rules.kind(declaration.kind), self.report, &entry.node);
        let found = kind.props.binary_search_by(|spec| self.rules.prop(spec.id).name.cmp(&entry.key));
        let Ok(spec) = found.map(|position| &kind.props[position]) else {
            let help = suggest(&entry.key, self.kinds[declaration.kind.index()].props.keys());
            let help = help.unwrap_or_else(|| "a kind declares a prop, and a thing only gives it a start".into());
            return report.error(entry.key_span, format!("`{}` has no prop `{}`", kind.name, entry.key), Some(help));
        };
        if let Some(role) = spec.role {
            let message = format!(
                "`{}` comes with the role `{}`, and starts when that is taken",
                entry.key,
                self.rules.role(role).name
            );
            return report.error(entry.key_span, message, None);
        }
        if node.is_table() {
            Fields::new(node, &START, report);
        }
        if let Some(referent) = spec.refers_to {
            notes.refs.retain(|(id, ..)| *id != spec.id);
            return notes.refs.push((spec.id, referent, node.get("start").unwrap_or(node).clone()));
        }
        let wanted = self.rules.prop(spec.id).value_type;
        match props::start(node, self.texts, report) {
            Some((start, value_type)) if value_type == wanted => {
                props::check_range(&start, spec.drift, node, report);
                declaration.starts.push((spec.id, start));
            }
            Some((_, found)) => report.error(
                node.span,
                format!("`{}` is {}, and this is {}", entry.key, wanted.described(), found.described()),
                None,
            ),
            None => {}
        }
    }

    fn ground(&mut self, fields: Fields, drawn: Option<Ground>) -> Ground {
        // A prefab's own area has no such key.
        let rect = fields.node.get("rect");
        if let Some(node) = fields.get("anchors") {
            if fields.get("map").or(rect).is_some() {
                self.report.error(node.span, "an area has a `map`, a `rect` or `anchors`, and only one of them", None);
            }
            let Some(map) = anchors::read(fields, node.span, &self.space, self.report) else { return Ground::Point };
            self.grids.maps.push(map);
            return Ground::Map(self.grids.maps.len() - 1);
        }
        if let Some(rect) = rect {
            if fields.get("map").is_some() {
                self.report.error(rect.span, "an area has a `map` or a `rect`, not both", None);
            }
            let Some(&[x, y, width @ (1..), height @ (1..)]) = rect.coordinates().as_deref() else {
                self.report.error(
                    rect.span,
                    "expected [x, y, width, height] in whole numbers, with a size above 0",
                    None,
                );
                return Ground::Point;
            };
            return Ground::Rect(Rect { x, y, width, height });
        }
        if let Some(ground) = drawn {
            return ground;
        }
        if let Some((node, file)) =
            fields.get("map").and_then(|node| Some((node, file_ending(node.text()?, &["tmx", "tmj", "json"])?)))
        {
            let help = format!("write `map = {{ file = \"{file}\", walls = \"LAYER\" }}`");
            self.report.error(node.span, "this is a file's name, and not a drawing of tiles", Some(help));
            return Ground::Point;
        }
        if let Some(node) = fields.get("map")
            && node.text().and_then(|text| file_ending(text, &["ldtk", "ldtkl"])).is_some()
        {
            let message = "this is the name of an LDtk file, and not a drawing of tiles";
            self.report.error(node.span, message, Some(crate::tiled::LDTK_HELP.into()));
            return Ground::Point;
        }
        let known = fields.text("map").and_then(|text| self.map_ids.get(text)).copied();
        let parse = |text: &str| {
            self.grids.maps.push(TileMap::parse(text)?);
            self.map_ids.insert(text.into(), self.grids.maps.len() - 1);
            Ok(self.grids.maps.len() - 1)
        };
        known.or_else(|| fields.parsed("map", parse)).map_or(Ground::Point, Ground::Map)
    }
}

/// As a drawing, such a name would be a row of marks.
fn file_ending<'a>(map: &'a str, endings: &[&str]) -> Option<&'a str> {
    let (_, ending) = map.trim().rsplit_once('.').filter(|_| !map.trim().contains('\n'))?;
    endings.contains(&ending.to_lowercase().as_str()).then_some(map.trim())
}
