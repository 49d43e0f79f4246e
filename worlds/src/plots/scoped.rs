//! The names that a plot with sites takes from each site's own prefab, as `pub` is each village's own.
//!
//! The atlas must know of them when it is made, which is before any plot is compiled.

use std::collections::BTreeMap;

use loci_lod::atlas::directory::Directory;
use loci_rules::syntax::words_in;
use loci_rules::{KindId, NameId};

use crate::parse::{Node, Value};
use crate::source::document::Document;
use crate::space::scopes::FlatWorld;

/// The keys whose texts are expressions, effects or selectors.
const RULE_KEYS: [&str; 10] = ["each", "who", "in", "suitability", "when", "at", "join", "then", "pin", "unpin"];

#[derive(Default)]
pub struct ScopedNames {
    /// Each with the kinds that it may have.
    found: BTreeMap<String, (NameId, Vec<KindId>)>,
    /// Kept only if some plot has sites, to suggest names from.
    directory: Option<Directory>,
}

impl ScopedNames {
    /// Adds them to `used`, the names of things that the other rules use.
    pub fn gather(document: &Document, flat: &FlatWorld, used: &mut Vec<String>) -> Self {
        let (mut names, mut texts) = (Self::default(), Vec::new());
        for plot in document.root.under("plot").iter().filter(|plot| plot.node.get("each").is_some()) {
            names.directory.get_or_insert_with(|| flat.directory.clone());
            let entries = plot.node.under("part").iter().chain(plot.node.under("transition")).chain([plot]);
            for node in entries.map(|entry| &entry.node) {
                texts.extend(node.text());
                RULE_KEYS.iter().filter_map(|key| node.get(key)).for_each(|rule| texts_in(rule, &mut texts));
            }
        }
        for word in texts.into_iter().flat_map(subjects_in) {
            if !names.found.contains_key(word)
                && let Some(kinds) = kinds_in_prefabs(flat, word)
            {
                let position = used.iter().position(|name| name == word).unwrap_or(used.len());
                used.extend((position == used.len()).then(|| word.to_owned()));
                names.found.insert(word.into(), (NameId::at(position), kinds));
            }
        }
        names
    }

    pub fn find(&self, name: &str) -> Option<(NameId, Vec<KindId>)> {
        self.found.get(name).cloned()
    }

    pub fn like(&self, name: &str) -> Vec<String> {
        let Some(directory) = &self.directory else { return Vec::new() };
        directory.listings.iter().flat_map(|listing| directory.names_like(listing, name, false)).collect()
    }
}

fn texts_in<'a>(node: &'a Node, texts: &mut Vec<&'a str>) {
    match &node.value {
        Value::Text(text) => texts.push(text),
        Value::List(items) => items.iter().for_each(|item| texts_in(item, texts)),
        Value::Table(entries) => entries.iter().for_each(|entry| texts_in(&entry.node, texts)),
        _ => {}
    }
}

/// The words that could name a thing, which one that follows a dot cannot.
fn subjects_in(text: &str) -> impl Iterator<Item = &str> {
    let stands_alone = move |word: &&str| text.match_indices(*word).any(|(at, _)| !text[..at].ends_with('.'));
    words_in(text).unwrap_or_default().into_iter().filter(stands_alone)
}

/// `None` unless a prefab has the name. One that only the world has means the same from every site.
fn kinds_in_prefabs(flat: &FlatWorld, name: &str) -> Option<Vec<KindId>> {
    let FlatWorld { directory, templates, declarations, notes, .. } = flat;
    let scopes = directory.listings.iter().zip(templates).enumerate();
    let found = scopes.filter_map(|(scope, (listing, template))| {
        Some((scope, template.entities.get(directory.find(listing, 0, name)?).declaration as usize))
    });
    let found: Vec<(usize, usize)> = found.collect();
    let all_known = found.iter().all(|&(_, declared)| notes[declared].has_kind);
    let kinds = found.iter().filter(|_| all_known).map(|&(_, declared)| declarations[declared].kind);
    found.iter().any(|&(scope, _)| scope != directory.root()).then(|| kinds.collect())
}
