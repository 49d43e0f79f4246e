//! Reads one table's keys by type. A wrong key or value is reported and read as absent, so that checking goes on.

use std::ops::RangeInclusive;

use loci_lod::atlas::SPAWNED;
use loci_rules::spelling::suggest;
use loci_rules::syntax::{RESERVED_WORDS, is_name};

use crate::node::{Entry, Node, Value};
use crate::problem::{Report, Span};

#[derive(Clone, Copy)]
pub struct Fields<'a> {
    pub node: &'a Node,
    report: &'a Report,
}

impl<'a> Fields<'a> {
    /// `what` names the table in messages. Any table may also have `host`.
    pub fn new(node: &'a Node, what: &str, keys: &[&str], report: &'a Report) -> Self {
        if !node.is_table() {
            report.mismatch::<()>(node, "a table");
        }
        for entry in node.entries().iter().filter(|entry| entry.key != "host" && !keys.contains(&entry.key.as_str())) {
            let help = suggest(&entry.key, keys.iter().chain(&["host"]));
            report.error(entry.key_span, format!("{what} has no key `{}`", entry.key), help);
        }
        Self { node, report }
    }

    pub fn get(&self, key: &str) -> Option<&'a Node> {
        self.node.get(key)
    }

    /// `at` is where the lack is reported.
    pub fn require(&self, key: &str, at: Span, example: &str) -> Option<&'a Node> {
        if self.get(key).is_none() && self.node.is_table() {
            self.report.error(
                at,
                format!("`{key}` is missing here"),
                Some(format!("add a line such as `{key} = {example}`")),
            );
        }
        self.get(key)
    }

    pub fn text(&self, key: &str) -> Option<&'a str> {
        self.report.text(self.get(key)?)
    }

    pub fn truth(&self, key: &str) -> Option<bool> {
        let node = self.get(key)?;
        if let Value::Truth(truth) = node.value { Some(truth) } else { self.report.mismatch(node, "true or false") }
    }

    pub fn number(&self, key: &str, range: RangeInclusive<f64>) -> Option<f64> {
        self.report.number(self.get(key)?, range)
    }

    pub fn whole(&self, key: &str, range: RangeInclusive<u64>) -> Option<u64> {
        self.report.whole(self.get(key)?, range)
    }

    pub fn parsed<T>(&self, key: &str, parse: impl FnOnce(&str) -> Result<T, String>) -> Option<T> {
        let node = self.get(key)?;
        let written = node.number().map(|number| number.to_string());
        let text = written.as_deref().or_else(|| self.report.text(node))?;
        parse(text).map_err(|message| self.report.error(node.span, message, None)).ok()
    }

    /// One of a few words, as its position among them.
    pub fn choice(&self, key: &str, words: &[&str]) -> Option<usize> {
        self.report.known(self.get(key)?, &format!("`{key}`"), words.iter().copied())
    }

    pub fn list(&self, key: &str) -> &'a [Node] {
        self.get(key).map_or(&[], Node::items)
    }

    pub fn table(&self, key: &str) -> &'a [Entry] {
        let Some(node) = self.get(key) else { return &[] };
        if node.is_table() { node.entries() } else { self.report.mismatch(node, "a table").unwrap_or_default() }
    }

    /// The game's own data, as JSON.
    pub fn host(&self) -> Option<String> {
        self.get("host").map(|host| host.to_json().to_string())
    }
}

/// Reading single values.
impl Report {
    pub fn mismatch<T>(&self, node: &Node, wanted: &str) -> Option<T> {
        self.error(node.span, format!("expected {wanted}, found {}", node.described()), None);
        None
    }

    pub fn text<'a>(&self, node: &'a Node) -> Option<&'a str> {
        node.text().or_else(|| self.mismatch(node, "a text in quotes"))
    }

    pub fn number(&self, node: &Node, range: RangeInclusive<f64>) -> Option<f64> {
        let number = node.number().or_else(|| self.mismatch(node, "a number"))?;
        if !range.contains(&number) {
            let upper = if *range.end() == f64::MAX { String::new() } else { format!(" and at most {}", range.end()) };
            self.error(node.span, format!("this must be at least {}{upper}", range.start()), None);
        }
        range.contains(&number).then_some(number)
    }

    pub fn whole(&self, node: &Node, range: RangeInclusive<u64>) -> Option<u64> {
        let number = node.integer().or_else(|| self.mismatch(node, "a whole number"))?;
        self.number(node, *range.start() as f64..=*range.end() as f64).map(|_| number as u64)
    }

    /// The position of a text among the valid names.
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
        let found = names.clone().position(|other| other == name);
        if found.is_none() {
            let help = suggest(name, names.filter(|name| is_name(name)))
                .unwrap_or_else(|| "there is none to choose from".into());
            self.error(span, format!("unknown {what} `{name}`"), Some(help));
        }
        found
    }

    /// Checks that rules could spell a name. `is_subject` is for things and participants, which stand alone in rules.
    pub fn check_name(&self, name: &str, span: Span, is_subject: bool) {
        if !is_name(name) {
            let help = "a name starts with a letter, and goes on with letters, digits, `_` and `-`";
            self.error(span, format!("`{name}` cannot be a name"), Some(help.into()));
        } else if is_subject
            && (RESERVED_WORDS.contains(&name) || name == SPAWNED || name.starts_with(&format!("{SPAWNED}-")))
        {
            self.error(span, format!("`{name}` has a meaning of its own in rules"), Some("choose another name".into()));
        }
    }
}
