//! The `area` or `thing` table that an author would have written for a piece of a map.

use std::collections::{HashMap, HashSet};

use loci_rules::spelling::suggest;
use loci_rules::{KindId, ValueType};

use super::Vocabulary;
use super::naming::{bare, slug};
use super::plan::{Piece, Place};
use super::read::properties::{self, Property};
use crate::parse::{Entry, Node, Report, Value};
use crate::source::document::overlay;

/// Shorter names are too often one letter apart by chance.
const MISSPELLING_LETTERS_MIN: usize = 5;
/// The keys that would take an area off the ground that its map gives it.
const GROUND_KEYS: [&str; 7] = ["in", "map", "rect", "anchors", "count", "prefab", "params"];

pub struct TableWriter<'a> {
    pub vocabulary: Vocabulary<'a>,
    pub report: &'a Report,
    /// The name of each object of this map, by its id.
    pub objects: HashMap<u32, String>,
    /// All names on the maps of this file.
    pub names: &'a HashSet<String>,
    /// The classes that have been faulted. A map may have thousands of objects of one.
    pub unknown_classes: HashSet<String>,
}

impl TableWriter<'_> {
    /// `extensions` are the world's own tables for it.
    pub fn table(&mut self, piece: &Piece, name: &str, holder: Option<&str>, extensions: &[&Entry]) -> Entry {
        let span = piece.feature.span;
        let mut table = Entry::empty_table(name, span);
        let stated = |key| extensions.iter().rev().find_map(|extension| extension.node.get(key));
        let kind = match stated("kind") {
            Some(kind) => kind.text().and_then(|name| self.vocabulary.kind(name)),
            None => self.kind_of(piece, name),
        };
        let text = |text: &str| Value::Text(text.into());
        if let Some(kind) = kind {
            table.node.put(Entry::new("kind", text(&self.vocabulary.rules.kind(kind).name), span));
        }
        holder.into_iter().for_each(|holder| table.node.put(Entry::new("in", text(holder), span)));
        if let (Place::Thing(tile), None) = (piece.place, stated("in")) {
            let at = tile.map(|along| Node { value: Value::Integer(along.into()), span });
            table.node.put(Entry::new("at", Value::List(at.into()), span));
        }
        piece.feature.properties.iter().for_each(|property| self.add(property, piece, kind, &mut table.node));
        for extension in extensions {
            let mut node = extension.node.clone();
            node.remove("extend");
            let misplaced = GROUND_KEYS.iter().filter(|_| matches!(piece.place, Place::Area(_)));
            for Entry { key, key_span, .. } in misplaced.filter_map(|key| node.remove(key)) {
                self.report.error(key_span, format!("`{name}` is drawn on a map, and so cannot have `{key}`"), None);
            }
            overlay(&mut table.node, node, true);
        }
        table
    }

    /// A thing without a class may have its kind for a name.
    fn kind_of(&mut self, piece: &Piece, name: &str) -> Option<KindId> {
        let kind = match (piece.place, &piece.feature.class) {
            (Place::Area(_), None) => return None,
            _ => self.vocabulary.kind_of(&piece.feature),
        };
        match (kind, &piece.feature.class) {
            (None, Some(class)) if self.unknown_classes.insert(class.text.clone()) => {
                let wanted = slug(&class.text);
                let nearest = suggest(&wanted, self.vocabulary.kind_names()).filter(|hint| hint.starts_with("did"));
                let help =
                    nearest.unwrap_or(format!("add `[kind.{wanted}]` to the world, or leave these out with `only`"));
                self.report.error(class.span, format!("unknown kind `{}`", class.text), Some(help));
            }
            (None, None) => {
                let help = format!("give it one in Tiled, or write `[thing.{name}]` with `extend = true` and a `kind`");
                self.report.error(
                    piece.feature.span,
                    format!("`{name}` has no class to say what kind it is"),
                    Some(help),
                );
            }
            _ => {}
        }
        kind
    }

    /// A property is a prop, a good, goals or profiles if its name says so. Any other is the game's own.
    fn add(&self, property: &Property, piece: &Piece, kind: Option<KindId>, table: &mut Node) {
        let (Entry { key, key_span, node }, Vocabulary { rules, kinds, .. }) = (&property.entry, self.vocabulary);
        let props = || kind.into_iter().flat_map(|kind| &kinds[kind.index()].props);
        let is_meant = |name: &str| bare(name) == bare(key);
        let mut put = |section: &str, key: &str, value: Value| {
            let mut addition = Entry::empty_table(section, node.span);
            addition.node.put(Entry { key_span: *key_span, ..Entry::new(key, value, node.span) });
            match table.get_mut(section) {
                Some(present) => overlay(present, addition.node, false),
                None => table.put(addition),
            }
        };
        let list =
            ["goals", "profiles"].into_iter().find(|list| is_meant(list) && matches!(piece.place, Place::Thing(_)));
        if let Some((name, draft)) =
            props().find(|(name, _)| *name == key).or_else(|| props().find(|(name, _)| is_meant(name)))
        {
            self.value_as(draft.value_type, property).into_iter().for_each(|value| put("props", name, value));
        } else if let Some(good) = rules.goods.iter().find(|good| is_meant(good)) {
            self.value_as(ValueType::Number, property).into_iter().for_each(|value| put("goods", good, value));
        } else if let Some(list) = list {
            let names = |text: &str| {
                let names = text.split([',', ' ', '\n']).filter(|name| !name.is_empty());
                Value::List(names.map(|name| Node { value: Value::Text(name.into()), span: node.span }).collect())
            };
            table.put(Entry::new(list, node.text().map_or(node.value.clone(), names), node.span));
        } else {
            let linked = self.linked(property).map(|name| Value::Text(name.into()));
            put("host", key, linked.unwrap_or(node.value.clone()));
            let nearest = suggest(key, props().map(|(name, _)| name).chain(&rules.goods));
            if let Some(hint) = nearest.filter(|hint| hint.starts_with("did") && key.len() >= MISSPELLING_LETTERS_MIN) {
                self.report.warn(
                    *key_span,
                    format!("`{key}` is no prop or good, and is kept as host data"),
                    Some(hint),
                );
            }
        }
    }

    fn linked(&self, property: &Property) -> Option<&str> {
        let id = u32::try_from(property.entry.node.integer().filter(|_| property.is_link)?).ok()?;
        self.objects.get(&id).map(String::as_str)
    }

    /// A value of the wrong type is left as it is, to be faulted as one in a world's file would be.
    fn value_as(&self, wanted: ValueType, property: &Property) -> Option<Value> {
        let node = &property.entry.node;
        Some(match (wanted, &node.value) {
            (ValueType::Thing, Value::Integer(0)) if property.is_link => Value::Text("none".into()),
            (ValueType::Thing, Value::Integer(id)) if property.is_link => {
                let name = self.linked(property);
                if name.is_none() {
                    let message =
                        format!("this refers to object {id}, which is none of the map's `areas` and `things`");
                    self.report.error(node.span, message, None);
                }
                Value::Text(name?.into())
            }
            (ValueType::Thing, Value::Text(name)) if name.is_empty() => Value::Text("none".into()),
            (ValueType::Thing, Value::Text(name)) if self.names.contains(&slug(name)) => Value::Text(slug(name)),
            (ValueType::Number, Value::Text(text)) => properties::number(text).unwrap_or(node.value.clone()),
            (ValueType::Truth, Value::Text(text)) => text.parse().map_or(node.value.clone(), Value::Truth),
            (_, value) => value.clone(),
        })
    }
}
