//! A world's files as one document: the roots and packs merged, the prefabs set aside, and the settings applied.

use std::collections::{BTreeMap, BTreeSet};

use loci_rules::spelling::{composed, suggest};

use super::files::{FileStore, resolve_path};
use super::set_props::{self, DeclaredProp};
use super::{helping, shipped};
use crate::format::Key;
use crate::format::files::{PATHS, PLACES, PREFAB_FILE, RULES, SETTABLE, SETTINGS, WORLD_FILE};
use crate::parse::{Entry, Fields, Node, Problem, Report, Span, Value, parse_toml};

pub struct Document {
    pub root: Node,
    /// Each prefab's file, without its rules, which have joined the root's.
    pub prefabs: BTreeMap<String, Node>,
    pub default_name: String,
    /// The props that settings have added.
    pub set_props: Vec<DeclaredProp>,
    /// The name of each file that a span can be in.
    files: Vec<String>,
}

struct DocumentReader<'a> {
    store: &'a mut FileStore,
    report: &'a Report,
    document: Document,
    opened: BTreeSet<String>,
    /// The tables that say `extend = true`, each with the table that it is in.
    extensions: Vec<(String, Entry)>,
    unreadable: bool,
}

impl Document {
    /// `None` if some file could not be read, since all that it defines would then seem to be missing.
    pub fn read(store: &mut FileStore, settings: &[String], report: &Report) -> Option<Self> {
        let document = Self {
            root: Node::EMPTY.clone(),
            prefabs: BTreeMap::new(),
            default_name: store.roots.first().map_or("world", |main| main.trim_end_matches(".toml")).into(),
            set_props: Vec::new(),
            files: Vec::new(),
        };
        let mut reader = DocumentReader {
            store,
            report,
            document,
            opened: BTreeSet::new(),
            extensions: Vec::new(),
            unreadable: false,
        };
        for root in reader.store.roots.clone() {
            reader.open(&root, None);
        }
        // Settings come after the files that they may change, and may name further files.
        reader.follow_references();
        reader.extend();
        let are_new = !settings.is_empty() && !reader.store.has_old_settings;
        let before = are_new.then(|| set_props::declared(&reader.document.root));
        settings.iter().for_each(|setting| reader.set(&composed(setting)));
        if let Some(before) = before {
            reader.document.set_props = set_props::added(&reader.document.root, &before).collect();
        }
        reader.follow_references();
        reader.extend();
        helping::spell_out(&mut reader.document.root, report);
        (!reader.unreadable).then_some(reader.document)
    }

    pub fn is_from_pack(&self, span: Span) -> bool {
        let file = &self.files[span.file as usize];
        shipped::pack(file).is_some() || self.packs().iter().any(|pack| self.file_named_by(pack).as_ref() == Some(file))
    }

    /// As `world.use` names them.
    fn packs(&self) -> &[Node] {
        self.root.get("world").map_or(&[], |world| world.list("use"))
    }

    /// The name of the file that a `prefab` or `use` value refers to.
    pub fn file_named_by(&self, node: &Node) -> Option<String> {
        Some(resolve_path(&self.files[node.span.file as usize], node.text()?))
    }
}

impl DocumentReader<'_> {
    fn parse(&mut self, name: &str, label: String, text: &str) -> Option<Node> {
        self.document.files.push(name.into());
        let node = parse_toml(text, self.report.add_file(label, text), self.report);
        self.unreadable |= node.is_none();
        node
    }

    fn open(&mut self, name: &str, named_at: Option<Span>) {
        if !self.opened.insert(name.into()) {
            return;
        }
        let label = self.store.label(name);
        let text = match self.store.read(name) {
            Ok(text) => text,
            Err(cause) => {
                self.unreadable = true;
                return match named_at {
                    Some(span) => self.report.error(span, format!("cannot read {label}: {cause}"), None),
                    None => {
                        self.report.unplaced(Problem::in_file(&label, format!("cannot read this file: {cause}"), None))
                    }
                };
            }
        };
        let Some(mut file) = self.parse(name, label, &composed(&text)) else { return };
        self.refuse_if_empty(name, &text, &file);
        let is_prefab = file.get("prefab").is_some();
        Fields::new(&file, if is_prefab { &PREFAB_FILE } else { &WORLD_FILE }, self.report);
        let shared: &[&[Key]] = if is_prefab { &[RULES] } else { &[RULES, PLACES, PATHS, SETTINGS] };
        for table in shared.iter().copied().flatten() {
            if let Some(entry) = file.remove(table.name) {
                self.merge(entry);
            }
        }
        if is_prefab {
            self.document.prefabs.insert(name.into(), file);
        }
    }

    /// An empty file is what a failed save or copy leaves. Any but the main one may have all its text commented out,
    /// and an empty bake is only one that is yet to be made.
    fn refuse_if_empty(&mut self, name: &str, text: &str, file: &Node) {
        let is_main = self.store.roots.first().is_some_and(|main| main == name);
        let is_bake = name == "bake.toml" || name.ends_with(".bake.toml");
        if file.entries().is_empty() && (is_main || text.trim().is_empty() && !is_bake) && self.store.is_new(name) {
            let help = if is_main { "`loci new` makes a world to start from" } else { "restore it, or do without it" };
            let message =
                format!("this file is empty{}", if text.trim().is_empty() { "" } else { " but for comments" });
            self.report.unplaced(Problem::in_file(&self.store.label(name), message, Some(help.into())));
            self.unreadable = true;
        }
    }

    fn merge(&mut self, Entry { key: table, key_span, node }: Entry) {
        let root = &mut self.document.root;
        if root.get(&table).is_none() {
            let value =
                if table == "path" || table == "renamed" { Value::List(Vec::new()) } else { Value::Table(Vec::new()) };
            root.put(Entry { key: table.clone(), key_span, node: Node { value, span: node.span } });
        }
        let Some(merged) = root.get_mut(&table) else { return };
        if let Value::List(tables) = &mut merged.value {
            return tables.extend_from_slice(node.items());
        }
        if !node.is_table() {
            self.report.mismatch::<()>(&node, &format!("tables such as `[{table}.NAME]`"));
        }
        for mut entry in node.into_entries() {
            let extends = is_extension(&entry.node);
            entry.node.remove("extend");
            match merged.get_mut(&entry.key) {
                _ if extends => self.extensions.push((table.clone(), entry)),
                None => merged.put(entry),
                Some(first) if table == "world" && entry.key == "use" => overlay(first, entry.node, true),
                Some(first) if table == "world" && first.value == entry.node.value => {}
                Some(first) => {
                    let advice = if SETTINGS.iter().any(|key| key.name == table) {
                        ""
                    } else {
                        "; to add to it, write `extend = true` here"
                    };
                    let help = format!("it is also at {}{advice}", self.report.place(first.span));
                    self.report.error(entry.key_span, format!("`{table}.{}` is defined twice", entry.key), Some(help));
                }
            }
        }
    }

    /// Opens the packs and prefabs that are named, and those that they name.
    fn follow_references(&mut self) {
        loop {
            let document = &self.document;
            let mut wanted = Vec::new();
            for pack in document.packs() {
                let file = match self.report.text(pack) {
                    Some(name) if name.ends_with(".toml") => document.file_named_by(pack),
                    Some(name) => {
                        self.report.known(pack, "pack", shipped::pack_names()).map(|_| shipped::pack_file(name))
                    }
                    None => None,
                };
                self.unreadable |= file.is_none();
                wanted.extend(file.map(|file| (file, pack.span)));
            }
            let areas = document.prefabs.values().chain([&document.root]).flat_map(|file| file.under("area"));
            let prefabs = areas.filter_map(|area| area.node.get("prefab"));
            wanted.extend(prefabs.filter_map(|prefab| Some((document.file_named_by(prefab)?, prefab.span))));
            wanted.retain(|(file, _)| !self.opened.contains(file));
            if wanted.is_empty() {
                return;
            }
            wanted.into_iter().for_each(|(file, span)| self.open(&file, Some(span)));
        }
    }

    /// A file extends the packs that it uses, which are read after it, so the last to be read goes first.
    fn extend(&mut self) {
        while let Some((table, entry)) = self.extensions.pop() {
            let root = &mut self.document.root;
            match root.get_mut(&table).and_then(|table| table.get_mut(&entry.key)) {
                Some(base) => overlay(base, entry.node, true),
                None if self.unreadable => {}
                // It may be on a Tiled map, and those are read later.
                None if PLACES.iter().any(|key| key.name == table) => {
                    root.get_mut(&table).into_iter().for_each(|table| table.put(as_extension(entry.clone())))
                }
                None => {
                    let help = suggest(&entry.key, root.under(&table).iter().map(|entry| &entry.key));
                    self.report.error(entry.key_span, format!("there is no `{table}.{}` to extend", entry.key), help);
                }
            }
        }
    }

    /// `KEY=VALUE`, where the value is TOML or a bare text.
    fn set(&mut self, setting: &str) {
        let (key, value) = setting.split_once('=').unwrap_or((setting, ""));
        let is_toml = toml::de::DeTable::parse(&format!("value={value}")).is_ok()
            || value.trim().starts_with(['[', '{', '"', '\'']);
        let text = if is_toml || value.is_empty() {
            setting.to_owned()
        } else {
            format!("{key}={}", toml::Value::from(value.trim()))
        };
        let Some(mut change) = self.parse("", "--set".into(), &text) else { return };
        if let Some(path) = change.entries().iter().find(|entry| entry.key == "path") {
            let help = "change the `[[path]]` in its file".to_owned();
            return self.report.error(path.key_span, "paths have no names, so `--set` cannot reach them", Some(help));
        }
        Fields::new(&change, &SETTABLE, self.report);
        let Some(key_end) = text.find('=').map(|at| at as u32) else { return };
        let is_tiled = |area: &Entry| area.node.get("map").is_some_and(Node::is_table);
        let may_be_drawn = self.document.root.under("area").iter().any(is_tiled)
            && PLACES.iter().any(|table| change.get(table.name).is_some());
        let mut table = &mut self.document.root;
        for depth in 0.. {
            let Some(entry) = change.into_entries().pop() else { return };
            let is_last = !entry.node.entries().iter().any(|inner| inner.key_span.start < key_end);
            if !is_last && depth == 1 && table.get(&entry.key).is_none() && may_be_drawn {
                table.put(as_extension(Entry::empty_table(&entry.key, entry.key_span)));
            } else if !is_last && depth == 1 && table.get(&entry.key).is_none() {
                // Most likely a typing mistake, which would otherwise add an area in silence.
                let nearest = suggest(&entry.key, table.entries().iter().map(|entry| &entry.key))
                    .map_or(String::new(), |hint| hint + " ");
                let help = format!(
                    "{nearest}(To add a table, set it whole: `….{}={{…}}`. A prefab is changed through its `params`.)",
                    entry.key
                );
                return self.report.error(entry.key_span, format!("the world has no `{}` here", entry.key), Some(help));
            }
            if is_last && depth == 0 {
                return self.report.error(
                    entry.key_span,
                    "name a key inside this table, such as `membrane.keep`",
                    None,
                );
            }
            if is_last {
                return table.put(entry);
            }
            if !table.get(&entry.key).is_some_and(Node::is_table) {
                table.put(Entry::empty_table(&entry.key, entry.key_span));
            }
            let Some(inner) = table.get_mut(&entry.key) else { return };
            (table, change) = (inner, entry.node);
        }
    }
}

/// Whether a table changes one that is defined elsewhere.
pub fn is_extension(table: &Node) -> bool {
    table.get("extend").is_some_and(|extend| extend.value != Value::Truth(false))
}

fn as_extension(mut table: Entry) -> Entry {
    table.node.put(Entry::new("extend", Value::Truth(true), table.key_span));
    table
}

/// The lists whose order means something, so that they are replaced and never added to.
const SEQUENCES: &[&str] =
    &["at", "rect", "position", "origin", "spacing", "between", "pick", "steps", "finally", "cast", "host"];

/// Lays one value over another: tables merge key by key, and lists add up if asked to. Anything else is replaced.
pub fn overlay(base: &mut Node, over: Node, lists_add: bool) {
    match (&mut base.value, over.value) {
        (Value::List(items), Value::List(more)) if lists_add => items.extend(more),
        (Value::Table(_), Value::Table(entries)) => {
            for entry in entries {
                let is_sequence = SEQUENCES.contains(&entry.key.as_str());
                match base.get_mut(&entry.key) {
                    Some(inner) => overlay(inner, entry.node, lists_add && !is_sequence),
                    None => base.put(entry),
                }
            }
        }
        (_, value) => *base = Node { value, span: over.span },
    }
}
