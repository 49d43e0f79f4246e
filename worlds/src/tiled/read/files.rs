//! Reads Tiled's files and legends from the world's file store, each once, so that a snapshot carries them.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use super::classes::Defaults;
use super::element::{Element, span_in};
use super::json;
use crate::parse::{Report, Span};
use crate::source::files::FileStore;

pub const LDTK_HELP: &str =
    "LDtk's own files are not read; turn on its export to Tiled, and name a `.tmx` that it writes";

/// A file's text, and its number in the report.
pub struct Text {
    pub file: u32,
    pub text: String,
}

pub struct Files<'a> {
    store: RefCell<&'a mut FileStore>,
    pub defaults: Defaults<'a>,
    pub report: &'a Report,
    texts: RefCell<HashMap<String, Rc<Text>>>,
    trees: RefCell<HashMap<String, Option<Rc<Element>>>>,
}

impl<'a> Files<'a> {
    pub fn new(store: &'a mut FileStore, defaults: Defaults<'a>, report: &'a Report) -> Self {
        Self { store: store.into(), defaults, report, texts: RefCell::default(), trees: RefCell::default() }
    }

    pub fn text(&self, name: &str, named_at: Span) -> Option<Rc<Text>> {
        if let Some(known) = self.texts.borrow().get(name) {
            return Some(known.clone());
        }
        let mut store = self.store.borrow_mut();
        let label = store.label(name);
        let text = store.read(name);
        let text =
            text.map_err(|cause| self.report.error(named_at, format!("cannot read {label}: {cause}"), None)).ok()?;
        let text = Rc::new(Text { file: self.report.add_file(label, &text), text });
        self.texts.borrow_mut().insert(name.into(), text.clone());
        Some(text)
    }

    /// The project that is nearest to a map, with its name as the report has it.
    pub fn project_of(&self, map: &str, needed_at: Span) -> Option<(String, Rc<Text>)> {
        let names = self.store.borrow().projects_over(map);
        let name = names.first()?;
        let label = self.store.borrow().label(name);
        let text = self.text(name, needed_at)?;
        if let Some(other) = names.get(1) {
            let message = format!("{other} is in the same folder, and only this project's classes are read");
            self.report.warn(span_in(text.file, 0..0), message, Some("keep one project in a folder".into()));
        }
        Some((label, text))
    }

    /// A `map`, `tileset` or `template`, in XML or JSON whatever its name ends in.
    pub fn tree(&self, name: &str, tag: &str, named_at: Span) -> Option<Rc<Element>> {
        let Text { file, text } = &*self.text(name, named_at)?;
        let parse = || match text.trim_start().as_bytes() {
            [b'<', ..] => Element::from_xml(text, *file, self.report),
            [b'{', ..] => json::read(text, *file, tag, self.report),
            [] => Some(Element::new("nothing", span_in(*file, 0..0))),
            _ => Some(Element::new("neither XML nor JSON", span_in(*file, 0..0))),
        };
        let root = self.trees.borrow_mut().entry(name.into()).or_insert_with(|| parse().map(Rc::new)).clone()?;
        if root.tag != tag {
            let message = format!("expected a Tiled {tag} in {name}, found {}", described(&root.tag));
            self.report.error(named_at, message, root.tag.contains("LDtk").then(|| LDTK_HELP.into()));
            return None;
        }
        Some(root)
    }
}

fn described(tag: &str) -> String {
    if tag == "nothing" || tag.contains(' ') { tag.into() } else { format!("a `{tag}`") }
}
