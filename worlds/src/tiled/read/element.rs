//! A Tiled file as a tree that remembers where each part was written. It has the shape of the XML formats, and JSON is
//! brought into that shape, so that all else is read by one piece of code.

use std::ops::{Range, RangeInclusive};

use crate::parse::{Report, Span};

/// Far deeper than groups of layers or classes of properties go, and shallow enough to recurse over.
pub const DEPTH_MAX: usize = 64;

/// A text, and where it was written.
#[derive(Clone, Debug)]
pub struct Word {
    pub text: String,
    pub span: Span,
}

#[derive(Debug)]
pub struct Element {
    pub tag: String,
    pub span: Span,
    pub attributes: Vec<(String, Word)>,
    pub children: Vec<Element>,
    pub content: Option<Word>,
}

pub fn span_in(file: u32, bytes: Range<usize>) -> Span {
    Span { file, start: bytes.start as u32, end: bytes.end as u32 }
}

/// The start of a line and column, both counted from 1, or the end of the text if it has no such place.
pub fn span_at(file: u32, text: &str, line: usize, column: usize) -> Span {
    let before: usize = text.split_inclusive('\n').take(line.saturating_sub(1)).map(str::len).sum();
    let within = text[before..].char_indices().nth(column.saturating_sub(1));
    let start = within.map_or(text.trim_end().len(), |(at, _)| before + at);
    span_in(file, start..start)
}

pub fn too_deep<T>(span: Span, report: &Report) -> Option<T> {
    report.error(span, format!("this is nested over {DEPTH_MAX} deep"), None);
    None
}

impl Element {
    pub fn new(tag: &str, span: Span) -> Self {
        Self { tag: tag.into(), span, attributes: Vec::new(), children: Vec::new(), content: None }
    }

    pub fn from_xml(text: &str, file: u32, report: &Report) -> Option<Self> {
        // Old maps name a DTD. None declares entities, with which a small file could fill the memory.
        let options = roxmltree::ParsingOptions { allow_dtd: !text.contains("<!ENTITY"), ..Default::default() };
        match roxmltree::Document::parse_with_options(text, options) {
            Ok(document) => Self::from_node(document.root_element(), file, 0, report),
            Err(roxmltree::Error::UnexpectedEndOfStream | roxmltree::Error::UnclosedRootNode) => {
                report.error(span_at(file, text, usize::MAX, 1), "this file is cut short", None);
                None
            }
            Err(error) => {
                let span = span_at(file, text, error.pos().row as usize, error.pos().col as usize);
                report.error(span, format!("this is not valid XML: {error}"), None);
                None
            }
        }
    }

    fn from_node(node: roxmltree::Node, file: u32, depth: usize, report: &Report) -> Option<Self> {
        let mut element = Self::new(node.tag_name().name(), span_in(file, node.range()));
        if depth > DEPTH_MAX {
            return too_deep(element.span, report);
        }
        for attribute in node.attributes() {
            let value = Word { text: attribute.value().into(), span: span_in(file, attribute.range()) };
            element.attributes.push((attribute.name().into(), value));
        }
        for child in node.children() {
            if child.is_element() {
                element.children.push(Self::from_node(child, file, depth + 1, report)?);
            } else if let Some(text) = child.text().filter(|text| child.is_text() && !text.trim().is_empty()) {
                let span = element.span;
                element.content.get_or_insert(Word { text: String::new(), span }).text.push_str(text);
            }
        }
        Some(element)
    }

    /// Tiled writes an empty text for one that is not set.
    pub fn get(&self, name: &str) -> Option<&Word> {
        self.attributes.iter().find(|(other, value)| other == name && !value.text.is_empty()).map(|(_, value)| value)
    }

    pub fn text(&self, name: &str) -> Option<&str> {
        self.get(name).map(|word| word.text.as_str())
    }

    pub fn is_set(&self, name: &str) -> bool {
        matches!(self.text(name), Some("1" | "true"))
    }

    /// Tiled 1.9 wrote `class`, and the versions before and after it `type`.
    pub fn class(&self) -> Option<&Word> {
        self.get("class").or(self.get("type"))
    }

    pub fn all<'a>(&'a self, tag: &'a str) -> impl Iterator<Item = &'a Self> {
        self.children.iter().filter(move |child| child.tag == tag)
    }

    pub fn child(&self, tag: &str) -> Option<&Self> {
        self.children.iter().find(|child| child.tag == tag)
    }

    /// `None` after a mistake. With no `default`, leaving it out is one.
    pub fn number(&self, name: &str, default: Option<f64>, range: RangeInclusive<f64>, report: &Report) -> Option<f64> {
        let Some(word) = self.get(name) else {
            if default.is_none() {
                report.error(self.span, format!("this {} has no `{name}`", self.tag), None);
            }
            return default;
        };
        let number = word.text.trim().parse().ok().filter(|number| range.contains(number));
        if number.is_none() {
            report.error(
                word.span,
                format!("`{name}` must be a number from {} to {}", range.start(), range.end()),
                None,
            );
        }
        number
    }

    /// An id, or a size in tiles.
    pub fn whole(&self, name: &str, default: Option<u32>, report: &Report) -> Option<u32> {
        self.number(name, default.map(f64::from), 0.0..=u32::MAX.into(), report).map(|number| number as u32)
    }
}
