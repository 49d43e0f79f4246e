//! Tiled's JSON formats, brought into the shape of its XML formats.

use std::collections::BTreeMap;

use serde_json::value::RawValue;

use super::element::{DEPTH_MAX, Element, Word, span_at, span_in, too_deep};
use crate::parse::{Report, Span};

type Members<'a> = BTreeMap<String, &'a RawValue>;

/// `tag` is what the file is taken for, if it does not say.
pub fn read(text: &str, file: u32, tag: &str, report: &Report) -> Option<Element> {
    let (converter, root) = (Converter { text, file, report }, parse(text, file, report)?);
    if let Some(other) = foreign(&converter.members(root)?) {
        return Some(Element::new(other, converter.span(root)));
    }
    let mut root = converter.element(root, tag, 0)?;
    root.tag = root.text("type").unwrap_or(tag).into();
    Some(root)
}

/// The classes and enums of a project. A class has a `member` for each default, and a child named after each of its uses.
pub fn property_types(text: &str, file: u32, report: &Report) -> Option<Vec<Element>> {
    let converter = Converter { text, file, report };
    let project = converter.members(parse(text, file, report)?)?;
    let Some(&types) = project.get("propertyTypes") else { return Some(Vec::new()) };
    converter.items(types)?.into_iter().map(|item| converter.property_type(item)).collect()
}

fn parse<'a>(text: &'a str, file: u32, report: &Report) -> Option<&'a RawValue> {
    match serde_json::from_str::<&RawValue>(text) {
        Ok(root) => Some(root),
        Err(error) if error.is_eof() => {
            report.error(span_at(file, text, usize::MAX, 1), "this file is cut short", None);
            None
        }
        Err(error) => {
            report.error(
                span_at(file, text, error.line(), error.column()),
                format!("this is not valid JSON: {error}"),
                None,
            );
            None
        }
    }
}

/// What a file is, if it is one that is easily taken for a map. None of these has a `type` to say so.
fn foreign(root: &Members) -> Option<&'static str> {
    let has = |key: &str| root.contains_key(key);
    let is_ldtk = root.get("__header__").is_some_and(|header| header.get().contains("LDtk"));
    let marks = [
        (has("layerInstances"), "an LDtk level"),
        (is_ldtk || has("jsonVersion") && has("levels"), "an LDtk project"),
        (has("uniqueIdentifer") && has("neighbourLevels"), "a simplified export from LDtk"),
        (has("ogmoVersion"), "a file of the Ogmo editor"),
        (has("automappingRulesFile") || has("folders") && has("extensionsPath"), "a Tiled project"),
    ];
    marks.into_iter().find_map(|(is_so, what)| is_so.then_some(what))
}

/// Values are parsed a level at a time, since a raw value is a slice of the text and so knows its place.
struct Converter<'a> {
    text: &'a str,
    file: u32,
    report: &'a Report,
}

impl<'a> Converter<'a> {
    fn span(&self, value: &RawValue) -> Span {
        let start = value.get().as_ptr().addr() - self.text.as_ptr().addr();
        span_in(self.file, start..start + value.get().len())
    }

    fn expect<T>(&self, parsed: serde_json::Result<T>, value: &RawValue, wanted: &str) -> Option<T> {
        parsed.map_err(|_| self.report.error(self.span(value), format!("expected {wanted} here"), None)).ok()
    }

    fn members(&self, value: &'a RawValue) -> Option<Members<'a>> {
        self.expect(serde_json::from_str(value.get()), value, "a JSON object")
    }

    fn items(&self, value: &'a RawValue) -> Option<Vec<&'a RawValue>> {
        self.expect(serde_json::from_str(value.get()), value, "a JSON array")
    }

    fn word(&self, value: &RawValue) -> Word {
        Word { text: serde_json::from_str(value.get()).unwrap_or_else(|_| value.get().into()), span: self.span(value) }
    }

    fn element(&self, value: &'a RawValue, tag: &str, depth: usize) -> Option<Element> {
        let mut element = Element::new(tag, self.span(value));
        if depth > DEPTH_MAX {
            return too_deep(element.span, self.report);
        }
        for (key, member) in self.members(value)? {
            let children = &mut element.children;
            match (key.as_str(), member.get().as_bytes()) {
                (_, b"null") | ("ellipse" | "capsule" | "point", b"false") => {}
                ("data", _) => element.content = Some(self.word(member)),
                ("layers", _) => {
                    for item in self.items(member)? {
                        let mut layer = self.element(item, "layer", depth + 1)?;
                        layer.tag = layer.text("type").filter(|&sort| sort != "tilelayer").unwrap_or("layer").into();
                        children.push(layer);
                    }
                }
                // Before Tiled 1.2, tiles were listed by id and properties by name.
                ("tiles" | "tileproperties", [b'{', ..]) => {
                    for (id, item) in self.members(member)? {
                        let mut tile = Element::new("tile", self.span(item));
                        match key.as_str() {
                            "tiles" => tile = self.element(item, "tile", depth + 1)?,
                            _ => tile.children.push(self.properties(item, depth + 1)?),
                        }
                        tile.attributes.push(("id".into(), Word { text: id, span: tile.span }));
                        children.push(tile);
                    }
                }
                ("properties", [b'{', ..]) | ("value", [b'{', ..]) => {
                    children.push(self.properties(member, depth + 1)?)
                }
                ("properties", _) => {
                    let mut properties = Element::new("properties", self.span(member));
                    properties.children = self.list(member, "property", depth)?;
                    children.push(properties);
                }
                ("value", [b'[', ..]) => children.extend(self.list_items(member, depth)?),
                ("tilesets" | "tiles" | "objects" | "chunks", _) | ("maps" | "patterns", [b'[', ..]) => {
                    children.extend(self.list(member, key.trim_end_matches('s'), depth)?)
                }
                ("object" | "tileset" | "objectgroup" | "text", [b'{', ..]) => {
                    children.push(self.element(member, &key, depth + 1)?)
                }
                ("ellipse" | "capsule" | "point", _) => children.push(Element::new(&key, self.span(member))),
                ("polygon" | "polyline", _) => children.push(self.line(member, &key)?),
                (_, [b'{' | b'[', ..]) => {}
                _ => element.attributes.push((key, self.word(member))),
            }
        }
        Some(element)
    }

    fn property_type(&self, value: &'a RawValue) -> Option<Element> {
        let (mut element, keys) = (self.element(value, "type", 0)?, self.members(value)?);
        if let Some(&members) = keys.get("members") {
            element.children.extend(self.list(members, "member", 0)?);
        }
        if let Some(&uses) = keys.get("useAs") {
            let uses = self.items(uses)?.into_iter().map(|item| self.word(item));
            element.children.extend(uses.map(|word| Element::new(&word.text, word.span)));
        }
        Some(element)
    }

    fn list(&self, value: &'a RawValue, tag: &str, depth: usize) -> Option<Vec<Element>> {
        self.items(value)?.into_iter().map(|item| self.element(item, tag, depth + 1)).collect()
    }

    fn line(&self, value: &'a RawValue, tag: &str) -> Option<Element> {
        let mut points = Word { text: String::new(), span: self.span(value) };
        for point in self.items(value)? {
            let members = self.members(point)?;
            let [x, y] = ["x", "y"].map(|axis| members.get(axis).map_or("", |along| along.get()));
            points.text.push_str(&format!("{x},{y} "));
        }
        Some(Element { attributes: vec![("points".into(), points)], ..Element::new(tag, self.span(value)) })
    }

    /// Properties that are written as `name: value`, and whose values show their types.
    fn properties(&self, value: &'a RawValue, depth: usize) -> Option<Element> {
        let mut properties = Element::new("properties", self.span(value));
        if depth > DEPTH_MAX {
            return too_deep(properties.span, self.report);
        }
        for (name, member) in self.members(value)? {
            let mut property = self.bare_value(member, "property", depth)?;
            property.attributes.push(("name".into(), Word { text: name, span: property.span }));
            properties.children.push(property);
        }
        Some(properties)
    }

    /// A property or an item of a list, whose value must show its type.
    fn bare_value(&self, value: &'a RawValue, tag: &str, depth: usize) -> Option<Element> {
        let mut element = Element::new(tag, self.span(value));
        let sort = match value.get().as_bytes() {
            [b'{', ..] => "class",
            [b'[', ..] => "list",
            b"true" | b"false" => "bool",
            [b'-' | b'0'..=b'9', ..] => "float",
            _ => "string",
        };
        match sort {
            "class" => element.children.push(self.properties(value, depth + 1)?),
            "list" => element.children = self.list_items(value, depth + 1)?,
            _ => element.attributes.push(("value".into(), self.word(value))),
        }
        element.attributes.push(("type".into(), Word { text: sort.into(), span: element.span }));
        Some(element)
    }

    /// Tiled gives each item of a list its type and value, even inside a class. Its older JSON format has only values.
    fn list_items(&self, list: &'a RawValue, depth: usize) -> Option<Vec<Element>> {
        if depth > DEPTH_MAX {
            return too_deep(self.span(list), self.report);
        }
        let is_typed = |item: Members| {
            ["type", "value"].iter().all(|&key| item.contains_key(key))
                && item.keys().all(|key| ["type", "propertytype", "value"].contains(&key.as_str()))
        };
        let item = |item: &'a RawValue| match serde_json::from_str(item.get()).is_ok_and(is_typed) {
            true => self.element(item, "item", depth + 1),
            false => self.bare_value(item, "item", depth),
        };
        self.items(list)?.into_iter().map(item).collect()
    }
}
