//! Reads one table's keys as the format declares them. A wrong key or value is reported and read as absent, so that
//! checking goes on.

use std::ops::RangeInclusive;

use loci_lod::atlas::SPAWNED;
use loci_rules::spelling::suggest;
use loci_rules::syntax::{RESERVED_WORDS, SyntaxError, is_name};

use crate::format::{Form, Table};
use crate::node::{Entry, Node, Value};
use crate::problem::{Report, Span};

pub const NAME_BYTES_MAX: usize = 255;

#[derive(Clone, Copy)]
pub struct Fields<'a> {
    pub node: &'a Node,
    table: &'static Table,
    report: &'a Report,
}

impl<'a> Fields<'a> {
    pub fn new(node: &'a Node, table: &'static Table, report: &'a Report) -> Self {
        if !node.is_table() {
            report.mismatch::<()>(node, "a table");
        }
        for entry in node.entries().iter().filter(|entry| table.key(&entry.key).is_none() && !report.is_full()) {
            let help = suggest(&entry.key, table.keys().map(|key| key.name));
            report.error(entry.key_span, format!("{} has no key `{}`", table.what, entry.key), help);
        }
        Self { node, table, report }
    }

    pub fn get(&self, key: &str) -> Option<&'a Node> {
        debug_assert!(self.table.key(key).is_some(), "the format gives {} no key `{key}`", self.table.what);
        self.node.get(key)
    }

    /// A key's value, and what `declared` takes from the form that the format gives it.
    fn with_form<T>(&self, key: &str, declared: impl Fn(&'static Form) -> Option<T>) -> Option<(&'a Node, T)> {
        let form = self.table.key(key).and_then(|key| declared(&key.form));
        debug_assert!(form.is_some(), "the format gives `{key}` of {} another form", self.table.what);
        self.node.get(key).zip(form)
    }

    /// `at` is where the lack is reported.
    pub fn require(&self, key: &str, at: Span) -> Option<&'a Node> {
        if self.get(key).is_none() && self.node.is_table() {
            let example = self.table.key(key).and_then(|key| key.example);
            let help = example.map(|example| format!("add a line such as `{key} = {example}`"));
            self.report.error(at, format!("`{key}` is missing here"), help);
        }
        self.get(key)
    }

    pub fn text(&self, key: &str) -> Option<&'a str> {
        self.report.text(self.get(key)?)
    }

    pub fn truth(&self, key: &str) -> Option<bool> {
        let (node, ()) = self.with_form(key, |form| matches!(form, Form::Truth).then_some(()))?;
        if let Value::Truth(truth) = node.value { Some(truth) } else { self.report.mismatch(node, "true or false") }
    }

    pub fn number(&self, key: &str) -> Option<f64> {
        let (node, range) =
            self.with_form(key, |form| if let Form::Number(range) = form { Some(range) } else { None })?;
        self.report.number(node, range.clone())
    }

    pub fn whole(&self, key: &str) -> Option<u64> {
        let (node, range) =
            self.with_form(key, |form| if let Form::Whole(range) = form { Some(range) } else { None })?;
        self.report.whole(node, range.clone())
    }

    pub fn parsed<T>(&self, key: &str, parse: impl FnOnce(&str) -> Result<T, String>) -> Option<T> {
        let node = self.get(key)?;
        let written = node.number().map(|number| number.to_string());
        let text = written.as_deref().or_else(|| self.report.text(node))?;
        parse(text).map_err(|message| self.report.error(node.span, message, None)).ok()
    }

    pub fn choice(&self, key: &str) -> Option<&'static str> {
        let (node, words) =
            self.with_form(key, |form| if let Form::Choice(words) = form { Some(words) } else { None })?;
        self.report.known(node, &format!("`{key}`"), words.iter().copied()).map(|position| words[position])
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

    /// Those of the nodes that are texts, each with its text.
    pub fn texts<'a>(&self, nodes: &'a [Node]) -> impl Iterator<Item = (&'a Node, &'a str)> {
        nodes.iter().filter_map(|node| Some((node, self.text(node)?)))
    }

    /// Compiles a text from byte `from` on, and reports a mistake at its place in the file.
    pub fn compiled<T>(
        &self,
        node: &Node,
        from: usize,
        compile: impl FnOnce(&str) -> Result<T, SyntaxError>,
    ) -> Option<T> {
        let text = self.text(node)?;
        let fault = |SyntaxError { message, span, help }| {
            self.error(self.narrow(node.span, text, from + span.start..from + span.end), message, help);
        };
        compile(&text[from..]).map_err(fault).ok()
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

    /// The position of a text among a few valid names. Rules, which may be many, are for [`crate::lookup`].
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
}
