//! Reading names. One that stands for nothing is reported with the nearest that does.

use loci_lod::Atlas;
use loci_lod::atlas::SPAWNED;
use loci_rules::spelling::suggest;
use loci_rules::syntax::{RESERVED_WORDS, is_name};
use loci_rules::{Geography, GoodId, KindId, Rulebook, ThingId};

use super::Report;
use crate::format::rules::STOCK;
use crate::parse::lookup::{self, Named};
use crate::parse::node::{Entry, Node, Span};

pub const NAME_BYTES_MAX: usize = 255;

impl Report {
    /// The position of a text among a few valid names. Rules, which may be many, are for [`crate::parse::lookup`].
    pub fn known<'n>(&self, node: &Node, what: &str, names: impl Iterator<Item = &'n str> + Clone) -> Option<usize> {
        self.find(self.text(node)?, node.span, what, names)
    }

    pub fn find<'n>(
        &self,
        name: &str,
        span: Span,
        what: &str,
        names: impl Iterator<Item = &'n str> + Clone,
    ) -> Option<usize> {
        names.clone().position(|other| other == name).or_else(|| self.unknown(name, span, what, names))
    }

    pub fn unknown<'n, T>(
        &self,
        name: &str,
        span: Span,
        what: &str,
        names: impl Iterator<Item = &'n str>,
    ) -> Option<T> {
        if !self.is_full() {
            let help = suggest(name, names.filter(|name| is_name(name)))
                .unwrap_or_else(|| "there is none to choose from".into());
            self.error(span, format!("unknown {what} `{name}`"), Some(help));
        }
        None
    }

    /// Checks that rules could spell a name. `is_subject` is for things and participants, which stand alone in rules.
    pub fn check_name(&self, name: &str, span: Span, is_subject: bool) {
        if name.len() > NAME_BYTES_MAX {
            self.error(span, format!("a name may have at most {NAME_BYTES_MAX} bytes"), None);
        } else if !is_name(name) {
            let help = "a name starts with a letter, and goes on with letters, digits, `_` and `-`";
            self.error(span, format!("`{name}` cannot be a name"), Some(help.into()));
        } else if is_subject
            && (RESERVED_WORDS.contains(&name) || name == SPAWNED || name.starts_with(&format!("{SPAWNED}-")))
        {
            self.error(span, format!("`{name}` has a meaning of its own in rules"), Some("choose another name".into()));
        }
    }

    pub fn rule_called(&self, name: &str, span: Span, what: &str, table: &[impl Named]) -> Option<usize> {
        lookup::position(name, table)
            .or_else(|| self.unknown(name, span, what, table.iter().map(|it| it.name().as_str())))
    }

    pub fn rule(&self, node: &Node, what: &str, table: &[impl Named]) -> Option<usize> {
        self.rule_called(self.text(node)?, node.span, what, table)
    }

    pub fn rules(&self, nodes: &[Node], what: &str, table: &[impl Named]) -> impl Iterator<Item = usize> {
        nodes.iter().filter_map(move |node| self.rule(node, what, table))
    }

    pub fn good(&self, name: &str, span: Span, rules: &Rulebook) -> Option<GoodId> {
        self.rule_called(name, span, "good", &rules.goods).map(GoodId::at)
    }

    /// A table of goods and whole amounts.
    pub fn amounts<'a>(
        &self,
        entries: &'a [Entry],
        rules: &Rulebook,
    ) -> impl Iterator<Item = (GoodId, u64, &'a Entry)> {
        entries.iter().filter_map(move |entry| {
            let (good, amount) = self.good(&entry.key, entry.key_span, rules).zip(self.whole(&entry.node, STOCK))?;
            Some((good, amount, entry))
        })
    }

    /// It may be a specialist.
    pub fn kind(&self, node: &Node, rules: &Rulebook) -> Option<KindId> {
        let name = self.text(node)?;
        lookup::kind(name, rules)
            .or_else(|| self.unknown(name, node.span, "kind", rules.kinds.iter().map(|it| it.name.as_str())))
    }

    /// The kinds that are named and their descendants, sorted.
    pub fn families(&self, names: &[Node], rules: &Rulebook) -> Vec<KindId> {
        let named = names.iter().filter_map(|name| self.kind(name, rules));
        let mut kinds: Vec<KindId> = named.flat_map(|kind| &rules.kind(kind).family).copied().collect();
        kinds.sort_unstable();
        kinds
    }

    /// An area or thing by its full name.
    pub fn thing(&self, name: &str, span: Span, atlas: &Atlas) -> Option<ThingId> {
        let found = atlas.find(name);
        if found.is_none() {
            self.error(span, format!("unknown area or thing `{name}`"), suggest(name, atlas.names_like(name)));
        }
        found
    }

    pub fn area(&self, node: &Node, atlas: &Atlas) -> Option<ThingId> {
        let found = self.thing(self.text(node)?, node.span, atlas)?;
        if atlas.is_area(found) { Some(found) } else { self.mismatch(node, "the name of an area, not of a thing") }
    }
}
